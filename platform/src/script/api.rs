//! The `cx` that a script is given. It reads a copy of the percept, and gathers commands.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec3;
use greenroom_agents::Command;
use greenroom_agents::runtime::{
    AnyMessage, Context, Directory, MAX_MESSAGES_PER_TICK, Offer, Profile, Setting,
};
use greenroom_world::{AgentId, Name, Percept, Rng, Time};
use rhai::{Array, Dynamic, EvalAltResult, FLOAT, FuncRegistration, INT, Module};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::sandbox::to_json;

/// Enough to go over the cap on messages, so that it is the one that a storm meets.
const MAX_COMMANDS: usize = 100 * MAX_MESSAGES_PER_TICK;
const MAX_BYTES_SENT_PER_TICK: usize = 4 << 20;

pub(super) type Outcome<T> = Result<T, Box<EvalAltResult>>;

#[derive(Clone)]
pub(super) struct Handle(Rc<RefCell<Frame>>);

struct Frame {
    me: Arc<Profile>,
    setting: Arc<Setting>,
    directory: Arc<Directory>,
    params: Dynamic,
    rng: Rng,
    percept: Percept,
    has_arrived: bool,
    last_number: INT,
    commands: Vec<Command>,
    /// The size of what it has sent in this tick, as JSON.
    bytes_sent: usize,
}

impl Handle {
    pub(super) fn new(cx: &mut Context, params: &Value) -> Self {
        Self(Rc::new(RefCell::new(Frame {
            me: cx.me().clone(),
            setting: cx.setting().clone(),
            directory: cx.directory().clone(),
            params: to_dynamic(params),
            rng: Rng::stream(cx.rng().bits(), "script", ""),
            percept: Percept::default(),
            has_arrived: false,
            last_number: 0,
            commands: Vec::new(),
            bytes_sent: 0,
        })))
    }

    pub(super) fn begin_tick(&self, percept: &Percept, has_arrived: bool) {
        let mut frame = self.0.borrow_mut();
        (frame.percept, frame.has_arrived, frame.bytes_sent) = (percept.clone(), has_arrived, 0);
    }

    pub(super) fn take_commands(&self) -> Vec<Command> {
        std::mem::take(&mut self.0.borrow_mut().commands)
    }

    fn command(&self, command: Command) -> Outcome<()> {
        let commands = &mut self.0.borrow_mut().commands;
        commands.push(command);
        if commands.len() > MAX_COMMANDS {
            Err(format!("more than {MAX_COMMANDS} commands in one call").into())
        } else {
            Ok(())
        }
    }

    fn outgoing<T: DeserializeOwned>(&self, value: &Dynamic) -> Outcome<T> {
        let json = to_json(value)?;
        let sent = &mut self.0.borrow_mut().bytes_sent;
        *sent += json.to_string().len();
        if *sent > MAX_BYTES_SENT_PER_TICK {
            return Err(format!(
                "the script sent more than {} MB in one tick",
                MAX_BYTES_SENT_PER_TICK >> 20
            )
            .into());
        }
        serde_json::from_value(json).map_err(|error| error.to_string().into())
    }

    fn claim(&self, command: &str, claim: Dynamic) -> Outcome<()> {
        self.command(self.outgoing(&rhai::Map::from([(command.into(), claim)]).into())?)
    }

    /// Checks the body now, while the error can still name the script's line.
    fn send(&self, to: Vec<String>, kind: &str, body: &Dynamic) -> Outcome<()> {
        let body: Value = self.outgoing(body)?;
        self.0.borrow().setting.lexicon.admits(&AnyMessage { kind: Name::new(kind), body: body.clone() })?;
        self.command(Command::Send { to, kind: kind.to_owned(), body })
    }
}

/// Anything that JSON can hold has a form in Rhai, so this cannot fail.
pub(super) fn to_dynamic(value: &impl Serialize) -> Dynamic {
    rhai::serde::to_dynamic(value).unwrap_or_default()
}

pub(super) fn number(value: &Dynamic) -> Outcome<FLOAT> {
    let either = value.as_float().or_else(|_| value.as_int().map(|whole| whole as FLOAT));
    either.map_err(|given| format!("expected a number, not {given}").into())
}

pub(super) fn vector(parts: &Array) -> Outcome<Vec3> {
    match parts.iter().map(|part| number(part).map(|part| part as f32)).collect::<Outcome<Vec<f32>>>()?[..] {
        [x, y] => Ok(Vec3::new(x, y, 0.0)),
        [x, y, z] => Ok(Vec3::new(x, y, z)),
        _ => Err("expected a point or direction: [x, y] or [x, y, z]".into()),
    }
}

fn name(agent: Option<AgentId>) -> Dynamic {
    agent.map_or(Dynamic::UNIT, |agent| agent.as_str().to_owned().into())
}

pub(super) fn module() -> Module {
    let mut module = Module::new();
    module.set_custom_type::<Handle>("Context");
    add_knowledge(&mut module);
    add_commands(&mut module);
    // Rhai's own `sleep` would stall the run by the wall clock, outside any budget.
    let no_sleep =
        || -> Outcome<()> { Err("`sleep` is not allowed; use cx.sleep() or cx.sleep_until(seconds)".into()) };
    FuncRegistration::new("sleep")
        .with_volatility(true)
        .set_into_module(&mut module, move |_: INT| no_sleep());
    FuncRegistration::new("sleep")
        .with_volatility(true)
        .set_into_module(&mut module, move |_: FLOAT| no_sleep());
    module
}

/// Adds methods of `cx` or `field`.
macro_rules! methods {
    ($module:ident: $($name:literal => $function:expr,)+) => {
        $(FuncRegistration::new($name).with_volatility(true).set_into_module($module, $function);)+
    };
}
pub(super) use methods;

fn add_knowledge(module: &mut Module) {
    let mut property = |name: &str, read: fn(&Frame) -> Dynamic| {
        FuncRegistration::new_getter(name)
            .with_volatility(true)
            .set_into_module(module, move |cx: &mut Handle| read(&cx.0.borrow()));
    };
    property("name", |frame| name(Some(frame.me.id)));
    property("me", |frame| to_dynamic(&serde_json::json!(frame.me)));
    property("params", |frame| frame.params.clone());
    property("time", |frame| frame.percept.time.as_seconds().into());
    property("tick", |frame| (frame.percept.time.tick() as INT).into());
    property("percept", |frame| to_dynamic(&frame.percept));
    property("arrived", |frame| frame.has_arrived.into());
    property("objects", |frame| to_dynamic(&frame.setting.stage.objects));
    property("world", |frame| to_dynamic(&frame.setting.describe()));
    property("editor", |frame| name(frame.directory.contact(&frame.me, Offer::EDITOR)));
    property("mediator", |frame| name(frame.directory.contact(&frame.me, Offer::MEDIATOR)));
    methods! { module:
        "nearest_known" => |cx: &mut Handle| name(cx.0.borrow().percept.nearest_known()),
        "offering" => |cx: &mut Handle, offer: &str| -> Array {
            cx.0.borrow().directory.offering(Name::new(offer)).iter().map(|agent| name(Some(agent.id))).collect()
        },
        "profile" => |cx: &mut Handle, agent: &str| to_dynamic(&serde_json::json!(cx.0.borrow().directory.profile(AgentId::new(agent)))),
        "next_number" => |cx: &mut Handle| {
            // A restart comes in a later tick, and no tick has room for a thousand stories.
            let frame = &mut *cx.0.borrow_mut();
            frame.last_number = (frame.last_number + 1).max(frame.percept.time.tick() as INT * 1000);
            frame.last_number
        },
        "random" => |cx: &mut Handle| cx.0.borrow_mut().rng.unit(),
        "anywhere" => |cx: &mut Handle| {
            let Frame { setting, rng, .. } = &mut *cx.0.borrow_mut();
            to_dynamic(&setting.stage.space.anywhere(rng))
        },
        "distance" => |cx: &mut Handle, from: Array, to: Array| -> Outcome<FLOAT> {
            Ok(cx.0.borrow().setting.stage.space.offset(vector(&from)?, vector(&to)?).length().into())
        },
    }
}

fn add_commands(module: &mut Module) {
    methods! { module:
        "move_along" => |cx: &mut Handle, direction: Array| cx.command(Command::MoveAlong(vector(&direction)?)),
        "go_to" => |cx: &mut Handle, to: Array| cx.command(Command::GoTo { to: vector(&to)?, within: Some(1.0) }),
        "go_to" => |cx: &mut Handle, to: Array, within: Dynamic| cx.command(Command::GoTo { to: vector(&to)?, within: Some(number(&within)? as f32) }),
        "walk" => |cx: &mut Handle| cx.command(Command::Walk),
        "jump" => |cx: &mut Handle| cx.command(Command::Jump),
        "ask_world" => |cx: &mut Handle| cx.command(Command::AskWorld),
        "wield" => |cx: &mut Handle, weapon: String| cx.command(Command::Wield(weapon)),
        "say" => |cx: &mut Handle, text: Dynamic| cx.command(Command::Say(cx.outgoing(&text)?)),
        "say_to_side" => |cx: &mut Handle, text: Dynamic| cx.command(Command::SayToSide(cx.outgoing(&text)?)),
        "look_along" => |cx: &mut Handle, direction: Array| cx.command(Command::LookAlong(vector(&direction)?)),
        "look_at" => |cx: &mut Handle, point: Array| cx.command(Command::LookAt(vector(&point)?)),
        "fire_at" => |cx: &mut Handle, point: Array| cx.command(Command::FireAt(vector(&point)?)),
        "use_verb" => |cx: &mut Handle, verb: String, target: String| cx.command(Command::UseVerb { verb, target }),
        "send" => |cx: &mut Handle, to: String, kind: &str, body: Dynamic| cx.send(vec![to], kind, &body),
        "send" => |cx: &mut Handle, to: Array, kind: &str, body: Dynamic| cx.send(cx.outgoing(&to.into())?, kind, &body),
        "send" => |cx: &mut Handle, _nobody: (), kind: &str, body: Dynamic| cx.send(Vec::new(), kind, &body),
        "record" => |cx: &mut Handle, kind: &str, body: Dynamic| cx.send(Vec::new(), kind, &body),
        "report" => |cx: &mut Handle, claim: Dynamic| cx.claim("report", claim),
        "publish" => |cx: &mut Handle, story: Dynamic| cx.claim("publish", story),
        "count" => |cx: &mut Handle, metric: String, amount: Dynamic| cx.command(Command::Count { metric, amount: Some(number(&amount)?) }),
        "sleep" => |cx: &mut Handle| cx.command(Command::Sleep(None)),
        "sleep_until" => |cx: &mut Handle, seconds: Dynamic| {
            cx.command(Command::Sleep(Some(Time::from_seconds(number(&seconds)?).ok_or("expected a time in seconds, 0 or more")?)))
        },
        "spawn_agent" => |cx: &mut Handle, group: String| cx.command(Command::SpawnAgent(group)),
        "retire" => |cx: &mut Handle, agent: String| cx.command(Command::Retire(agent)),
    }
}
