//! The `cx` that a script is given. It reads a copy of the percept, and gathers commands.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec3;
use greenroom_agents::Command;
use greenroom_agents::messages::{Bulletin, Learned, Report, Story, TeamLog};
use greenroom_agents::runtime::{
    AnyMessage, Context, Directory, MAX_MESSAGES_PER_TICK, Message, Offer, Profile, Setting,
};
use greenroom_world::{AgentId, Name, Percept, Rng, Time};
use rhai::{Array, Dynamic, EvalAltResult, FLOAT, FuncRegistration, INT, Module};
use serde::Serialize;
use serde_json::Value;

use crate::allowance::{Allowance, Parcel, for_each_text};
use crate::meter::{charge, charge_value};
use crate::sandbox::to_json;

/// Enough to go over the cap on messages, so that it is the one that a storm meets.
const MAX_COMMANDS: usize = 100 * MAX_MESSAGES_PER_TICK;
/// The kinds of message that the run keeps, or writes to its records.
const RECORDED_KINDS: [&str; 5] = [Report::KIND, Story::KIND, Bulletin::KIND, TeamLog::KIND, Learned::KIND];
/// What a command other than a message leaves in the outbox.
const COMMAND_BYTES: usize = 32;
/// The work that is charged for finding a route to a new goal.
const ROUTE_BYTES: usize = 256 << 10;
/// Converting a value takes so many times as long as copying it.
const CONVERSION_FACTOR: usize = 2;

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
    /// Where it last asked to go.
    goal: Option<Vec3>,
    allowance: Rc<Allowance>,
}

impl Handle {
    pub(super) fn new(cx: &mut Context, params: &Value, allowance: Rc<Allowance>) -> Self {
        Self(Rc::new(RefCell::new(Frame {
            me: cx.me().clone(),
            setting: cx.setting().clone(),
            directory: cx.directory().clone(),
            params: given(params),
            rng: Rng::stream(cx.rng().bits(), "script", ""),
            percept: Percept::default(),
            has_arrived: false,
            last_number: 0,
            commands: Vec::new(),
            goal: None,
            allowance,
        })))
    }

    pub(super) fn begin_tick(&self, percept: &Percept, has_arrived: bool) {
        let mut frame = self.0.borrow_mut();
        frame.percept = percept.clone();
        frame.has_arrived = has_arrived;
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

    /// Pays for the names in a command that may be given many times in a tick.
    fn command_with(&self, names: &[&str], command: Command) -> Outcome<()> {
        for name in names {
            self.name(name)?;
        }
        self.0.borrow().allowance.hold(COMMAND_BYTES)?;
        self.command(command)
    }

    fn agent(&self, name: &str) -> Option<Arc<Profile>> {
        self.0.borrow().directory.profile(Name::existing(name)?.into())
    }

    /// Pays for text that becomes a name, unless it is an agent's.
    fn coin(&self, text: &str) -> Outcome<()> {
        if self.agent(text).is_some() { Ok(()) } else { self.0.borrow().allowance.coin(text) }
    }

    fn name(&self, text: &str) -> Outcome<Name> {
        self.coin(text)?;
        Ok(Name::checked(text)?)
    }

    fn go_to(&self, to: &Array, within: f32) -> Outcome<()> {
        let to = vector(to)?;
        if self.0.borrow_mut().goal.replace(to) != Some(to) {
            charge(ROUTE_BYTES)?;
        }
        self.command(Command::GoTo { to, within: Some(within) })
    }

    fn say(&self, text: &Dynamic, command: fn(String) -> Command) -> Outcome<()> {
        let text = passed_on(text)?;
        self.0.borrow().allowance.send(Parcel::of(&text), 1)?;
        self.command(command(serde_json::from_value(text).map_err(|error| error.to_string())?))
    }

    /// `audience` has the offers of those who may be sent the claim.
    fn claim(&self, command: &str, claim: &Dynamic, audience: &[Name]) -> Outcome<()> {
        let claim = passed_on(claim)?;
        let parcel = Parcel::of(&claim);
        {
            let Frame { allowance, directory, .. } = &*self.0.borrow();
            allowance.record(parcel.bytes_on_record())?;
            allowance.send(parcel, audience.iter().map(|&offer| directory.offering(offer).len()).sum())?;
        }
        let keys = serde_json::Map::from_iter([(command.to_owned(), claim)]);
        self.command(serde_json::from_value(keys.into()).map_err(|error| error.to_string())?)
    }

    /// Checks the body now, while the error can still name the script's line.
    fn send(&self, to: Vec<String>, kind: &str, body: &Dynamic) -> Outcome<()> {
        let body = passed_on(body)?;
        let parcel = Parcel::of(&body);
        let kind = self.name(kind)?;
        for receiver in &to {
            self.name(receiver)?;
        }
        {
            let Frame { allowance, setting, .. } = &*self.0.borrow();
            allowance.send(parcel, to.len())?;
            if RECORDED_KINDS.contains(&kind.as_str()) {
                allowance.record(parcel.bytes_on_record())?;
            } else if setting.lexicon.has(kind) {
                for_each_text(&body, &|text| self.coin(text))?;
            }
            setting.lexicon.admits(&AnyMessage { kind, body: body.clone() })?;
        }
        self.command(Command::Send { to, kind: kind.as_str().to_owned(), body })
    }
}

/// A value that the platform hands to a script unasked. Anything that JSON can hold has a form in Rhai.
pub(super) fn given(value: &impl Serialize) -> Dynamic {
    rhai::serde::to_dynamic(value).unwrap_or_default()
}

/// A value that a script has asked for, and is charged for.
pub(super) fn to_dynamic(value: &impl Serialize) -> Outcome<Dynamic> {
    charged(given(value))
}

pub(super) fn charged(value: Dynamic) -> Outcome<Dynamic> {
    charge_value(&value)?;
    Ok(value)
}

/// A value that a script passes to the platform, as JSON.
pub(super) fn passed_on(value: &Dynamic) -> Outcome<Value> {
    let size = charge_value(value)?;
    charge(size.bytes * CONVERSION_FACTOR + size.items() * size_of::<Value>())?;
    Ok(to_json(value)?)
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
            .set_into_module(module, move |cx: &mut Handle| charged(read(&cx.0.borrow())));
    };
    property("name", |frame| name(Some(frame.me.id)));
    property("me", |frame| given(&serde_json::json!(frame.me)));
    property("params", |frame| frame.params.clone());
    property("time", |frame| frame.percept.time.as_seconds().into());
    property("tick", |frame| (frame.percept.time.tick() as INT).into());
    property("percept", |frame| given(&frame.percept));
    property("arrived", |frame| frame.has_arrived.into());
    property("objects", |frame| given(&frame.setting.stage.objects));
    property("world", |frame| given(&frame.setting.describe()));
    property("editor", |frame| name(frame.directory.contact(&frame.me, Offer::EDITOR)));
    property("mediator", |frame| name(frame.directory.contact(&frame.me, Offer::MEDIATOR)));
    methods! { module:
        "nearest_known" => |cx: &mut Handle| name(cx.0.borrow().percept.nearest_known()),
        "offering" => |cx: &mut Handle, offer: &str| -> Outcome<Dynamic> {
            cx.coin(offer)?;
            charged(cx.0.borrow().directory.offering(Name::new(offer)).iter().map(|agent| name(Some(agent.id))).collect())
        },
        "profile" => |cx: &mut Handle, agent: &str| to_dynamic(&serde_json::json!(cx.agent(agent))),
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
        "go_to" => |cx: &mut Handle, to: Array| cx.go_to(&to, 1.0),
        "go_to" => |cx: &mut Handle, to: Array, within: Dynamic| cx.go_to(&to, number(&within)? as f32),
        "walk" => |cx: &mut Handle| cx.command(Command::Walk),
        "jump" => |cx: &mut Handle| cx.command(Command::Jump),
        "ask_world" => |cx: &mut Handle| cx.command(Command::AskWorld),
        "wield" => |cx: &mut Handle, weapon: &str| cx.command_with(&[weapon], Command::Wield(weapon.into())),
        "say" => |cx: &mut Handle, text: Dynamic| cx.say(&text, Command::Say),
        "say_to_side" => |cx: &mut Handle, text: Dynamic| cx.say(&text, Command::SayToSide),
        "look_along" => |cx: &mut Handle, direction: Array| cx.command(Command::LookAlong(vector(&direction)?)),
        "look_at" => |cx: &mut Handle, point: Array| cx.command(Command::LookAt(vector(&point)?)),
        "fire_at" => |cx: &mut Handle, point: Array| cx.command(Command::FireAt(vector(&point)?)),
        "use_verb" => |cx: &mut Handle, verb: &str, target: &str| {
            cx.command_with(&[verb, target], Command::UseVerb { verb: verb.into(), target: target.into() })
        },
        "send" => |cx: &mut Handle, to: String, kind: &str, body: Dynamic| cx.send(vec![to], kind, &body),
        "send" => |cx: &mut Handle, to: Array, kind: &str, body: Dynamic| {
            let to = serde_json::from_value(to_json(&to.into())?).map_err(|error| error.to_string())?;
            cx.send(to, kind, &body)
        },
        "send" => |cx: &mut Handle, _nobody: (), kind: &str, body: Dynamic| cx.send(Vec::new(), kind, &body),
        "record" => |cx: &mut Handle, kind: &str, body: Dynamic| cx.send(Vec::new(), kind, &body),
        "report" => |cx: &mut Handle, claim: Dynamic| cx.claim("report", &claim, &[]),
        "publish" => |cx: &mut Handle, story: Dynamic| cx.claim("publish", &story, &[Offer::PRESENTER, Offer::READER, Offer::EDITOR]),
        "count" => |cx: &mut Handle, metric: &str, amount: Dynamic| {
            let amount = Some(number(&amount)?);
            cx.command_with(&[metric], Command::Count { metric: metric.into(), amount })
        },
        "sleep" => |cx: &mut Handle| cx.command(Command::Sleep(None)),
        "sleep_until" => |cx: &mut Handle, seconds: Dynamic| {
            cx.command(Command::Sleep(Some(Time::from_seconds(number(&seconds)?).ok_or("expected a time in seconds, 0 or more")?)))
        },
        "spawn_agent" => |cx: &mut Handle, group: &str| cx.command_with(&[group], Command::SpawnAgent(group.into())),
        "retire" => |cx: &mut Handle, agent: &str| cx.command_with(&[agent], Command::Retire(agent.into())),
    }
}
