//! The `cx` that a role's script is given. It reads a copy of the agent's percept, and gathers commands.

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
use rhai::{Array, Dynamic, FLOAT, FuncRegistration, INT, Module};
use serde_json::{Value, json};

use crate::allowance::{Allowance, JsonSize};
use crate::budget::KILOBYTE;
use crate::convert::{
    charged, for_each_text, from_json, to_dynamic, to_dynamic_charged, to_json, to_json_charged, to_number,
    to_vector,
};
use crate::meter::{ScriptResult, charge};
use crate::register::add_functions;

/// This is far above the cap on messages, so a script that sends too many meets that cap first.
const MAX_COMMANDS: usize = 100 * MAX_MESSAGES_PER_TICK;
/// The kinds of message that the run keeps, or writes to its records.
const RECORDED_KINDS: [&str; 5] = [Report::KIND, Story::KIND, Bulletin::KIND, TeamLog::KIND, Learned::KIND];
/// The offers of those who may be sent a story.
const STORY_AUDIENCE: [Name; 3] = [Offer::PRESENTER, Offer::READER, Offer::EDITOR];
/// What a command other than a message leaves in the outbox.
const COMMAND_BYTES: usize = 32;
/// The work that is charged for finding a route to a new goal.
const ROUTE_BYTES: usize = 256 * KILOBYTE;
/// How near to its goal `go_to` comes if the script does not say.
const DEFAULT_GOAL_METRES: f32 = 1.0;
/// `next_number` starts from the tick times this. No tick has room for so many stories, and a restart comes in a
/// later tick, so no number is used twice.
const NUMBERS_PER_TICK: INT = 1000;

#[derive(Clone)]
pub(crate) struct ContextHandle(Rc<RefCell<ContextState>>);

struct ContextState {
    me: Arc<Profile>,
    setting: Arc<Setting>,
    directory: Arc<Directory>,
    params: Dynamic,
    rng: Rng,
    percept: Percept,
    has_arrived: bool,
    /// What `next_number` last returned.
    last_number: INT,
    commands: Vec<Command>,
    /// Where the script last asked to go.
    goal: Option<Vec3>,
    allowance: Rc<Allowance>,
}

impl ContextHandle {
    pub(crate) fn new(cx: &mut Context, params: &Value, allowance: Rc<Allowance>) -> Self {
        Self(Rc::new(RefCell::new(ContextState {
            me: cx.me().clone(),
            setting: cx.setting().clone(),
            directory: cx.directory().clone(),
            params: to_dynamic(params),
            rng: Rng::stream(cx.rng().bits(), "script", ""),
            percept: Percept::default(),
            has_arrived: false,
            last_number: 0,
            commands: Vec::new(),
            goal: None,
            allowance,
        })))
    }

    pub(crate) fn begin_tick(&self, percept: &Percept, has_arrived: bool) {
        let mut state = self.0.borrow_mut();
        state.percept = percept.clone();
        state.has_arrived = has_arrived;
    }

    pub(crate) fn take_commands(&self) -> Vec<Command> {
        std::mem::take(&mut self.0.borrow_mut().commands)
    }

    fn profile(&self, agent: &str) -> Option<Arc<Profile>> {
        self.0.borrow().directory.profile(Name::existing(agent)?.into())
    }

    /// Charges for text that becomes a name, unless it is an agent's name already.
    fn charge_name(&self, text: &str) -> ScriptResult<()> {
        if self.profile(text).is_some() { Ok(()) } else { self.0.borrow().allowance.charge_name(text) }
    }

    fn to_name(&self, text: &str) -> ScriptResult<Name> {
        self.charge_name(text)?;
        Ok(Name::checked(text)?)
    }

    fn offering(&mut self, offer: &str) -> ScriptResult<Dynamic> {
        self.charge_name(offer)?;
        let agents = self.0.borrow().directory.offering(Name::new(offer));
        charged(agents.iter().map(|agent| name_or_unit(Some(agent.id))).collect())
    }

    fn next_number(&mut self) -> INT {
        let mut state = self.0.borrow_mut();
        let first_of_tick = state.percept.time.tick() as INT * NUMBERS_PER_TICK;
        state.last_number = (state.last_number + 1).max(first_of_tick);
        state.last_number
    }

    fn anywhere(&mut self) -> ScriptResult<Dynamic> {
        let ContextState { setting, rng, .. } = &mut *self.0.borrow_mut();
        to_dynamic_charged(&setting.stage.space.anywhere(rng))
    }

    fn distance(&mut self, from: Array, to: Array) -> ScriptResult<FLOAT> {
        let offset = self.0.borrow().setting.stage.space.offset(to_vector(&from)?, to_vector(&to)?);
        Ok(offset.length().into())
    }

    fn command(&self, command: Command) -> ScriptResult<()> {
        let commands = &mut self.0.borrow_mut().commands;
        commands.push(command);
        if commands.len() > MAX_COMMANDS {
            return Err(format!("more than {MAX_COMMANDS} commands in one call").into());
        }
        Ok(())
    }

    /// Gives a command that may be given many times in a tick, and charges for it and for the names in it.
    fn command_with_names(&self, names: &[&str], command: Command) -> ScriptResult<()> {
        for name in names {
            self.to_name(name)?;
        }
        self.0.borrow().allowance.charge_post(COMMAND_BYTES)?;
        self.command(command)
    }

    fn go_to(&self, to: &Array, within: f32) -> ScriptResult<()> {
        let to = to_vector(to)?;
        let last_goal = self.0.borrow_mut().goal.replace(to);
        if last_goal != Some(to) {
            charge(ROUTE_BYTES)?;
        }
        self.command(Command::GoTo { to, within: Some(within) })
    }

    fn say(&self, text: &Dynamic, to_command: fn(String) -> Command) -> ScriptResult<()> {
        let text = to_json_charged(text)?;
        self.0.borrow().allowance.charge_message(JsonSize::of(&text), 1)?;
        self.command(to_command(from_json(text)?))
    }

    /// Gives the `report` or `publish` command. `audience` has the offers of those who may be sent the claim.
    fn claim(&self, command: &str, claim: &Dynamic, audience: &[Name]) -> ScriptResult<()> {
        let claim = to_json_charged(claim)?;
        let size = JsonSize::of(&claim);
        {
            let ContextState { allowance, directory, .. } = &*self.0.borrow();
            let receivers = audience.iter().map(|&offer| directory.offering(offer).len()).sum();
            allowance.charge_record(size.bytes_on_record())?;
            allowance.charge_message(size, receivers)?;
        }
        let json = serde_json::Map::from_iter([(command.to_owned(), claim)]);
        self.command(from_json(json.into())?)
    }

    /// Sends a message. Its body is checked now, while an error can still name the script's line.
    fn send(&self, to: Vec<String>, kind: &str, body: &Dynamic) -> ScriptResult<()> {
        let body = to_json_charged(body)?;
        let size = JsonSize::of(&body);
        let kind = self.to_name(kind)?;
        for receiver in &to {
            self.to_name(receiver)?;
        }
        {
            let ContextState { allowance, setting, .. } = &*self.0.borrow();
            allowance.charge_message(size, to.len())?;
            if RECORDED_KINDS.contains(&kind.as_str()) {
                allowance.charge_record(size.bytes_on_record())?;
            } else if setting.lexicon.has(kind) {
                for_each_text(&body, &|text| self.charge_name(text))?;
            }
            if to.is_empty() && !RECORDED_KINDS.contains(&kind.as_str()) {
                allowance.charge_record(size.bytes_in_file())?;
            }
            setting.lexicon.admits(&AnyMessage { kind, body: body.clone() })?;
        }
        self.command(Command::Send { to, kind: kind.as_str().to_owned(), body })
    }

    fn send_to_list(&mut self, to: Array, kind: &str, body: Dynamic) -> ScriptResult<()> {
        let receivers = from_json(to_json(&to.into())?)?;
        self.send(receivers, kind, &body)
    }

    fn use_verb(&mut self, verb: &str, target: &str) -> ScriptResult<()> {
        self.command_with_names(
            &[verb, target],
            Command::UseVerb { verb: verb.into(), target: target.into() },
        )
    }

    fn count(&mut self, metric: &str, amount: Dynamic) -> ScriptResult<()> {
        let amount = Some(to_number(&amount)?);
        self.command_with_names(&[metric], Command::Count { metric: metric.into(), amount })
    }

    fn sleep_until(&mut self, seconds: Dynamic) -> ScriptResult<()> {
        self.command(Command::Sleep(Some(to_time(&seconds)?)))
    }

    fn sleep_until_change(&mut self, latest: Dynamic) -> ScriptResult<()> {
        self.command(Command::SleepUntilChange(Some(to_time(&latest)?)))
    }
}

fn to_time(seconds: &Dynamic) -> ScriptResult<Time> {
    Ok(Time::from_seconds(to_number(seconds)?).ok_or("expected a time in seconds, 0 or more")?)
}

fn name_or_unit(agent: Option<AgentId>) -> Dynamic {
    agent.map_or(Dynamic::UNIT, |agent| agent.as_str().to_owned().into())
}

/// The properties and methods of `cx`.
pub(crate) fn module() -> Module {
    let mut module = Module::new();
    module.set_custom_type::<ContextHandle>("Context");
    add_properties(&mut module);
    add_queries(&mut module);
    add_commands(&mut module);
    module
}

fn add_properties(module: &mut Module) {
    let mut property = |name: &str, read: fn(&ContextState) -> Dynamic| {
        FuncRegistration::new_getter(name)
            .with_volatility(true)
            .set_into_module(module, move |cx: &mut ContextHandle| charged(read(&cx.0.borrow())));
    };
    property("name", |state| name_or_unit(Some(state.me.id)));
    property("me", |state| to_dynamic(&json!(state.me)));
    property("params", |state| state.params.clone());
    property("time", |state| state.percept.time.as_seconds().into());
    property("tick", |state| (state.percept.time.tick() as INT).into());
    property("percept", |state| to_dynamic(&state.percept));
    property("arrived", |state| state.has_arrived.into());
    property("objects", |state| to_dynamic(&state.setting.stage.objects));
    property("world", |state| to_dynamic(&state.setting.describe()));
    property("neighbours", |state| to_dynamic(&state.directory.neighbours(state.me.id)));
    property("editor", |state| name_or_unit(state.directory.contact(&state.me, Offer::EDITOR)));
    property("mediator", |state| name_or_unit(state.directory.contact(&state.me, Offer::MEDIATOR)));
}

fn add_queries(module: &mut Module) {
    add_functions! { module:
        "nearest_known" => |cx: &mut ContextHandle| name_or_unit(cx.0.borrow().percept.nearest_known()),
        "offering" => ContextHandle::offering,
        "profile" => |cx: &mut ContextHandle, agent: &str| to_dynamic_charged(&json!(cx.profile(agent))),
        "next_number" => ContextHandle::next_number,
        "random" => |cx: &mut ContextHandle| cx.0.borrow_mut().rng.unit(),
        "anywhere" => ContextHandle::anywhere,
        "distance" => ContextHandle::distance,
    }
}

fn add_commands(module: &mut Module) {
    add_functions! { module:
        "move_along" => |cx: &mut ContextHandle, direction: Array| {
            cx.command(Command::MoveAlong(to_vector(&direction)?))
        },
        "go_to" => |cx: &mut ContextHandle, to: Array| cx.go_to(&to, DEFAULT_GOAL_METRES),
        "go_to" => |cx: &mut ContextHandle, to: Array, within: Dynamic| cx.go_to(&to, to_number(&within)? as f32),
        "walk" => |cx: &mut ContextHandle| cx.command(Command::Walk),
        "jump" => |cx: &mut ContextHandle| cx.command(Command::Jump),
        "look_along" => |cx: &mut ContextHandle, direction: Array| {
            cx.command(Command::LookAlong(to_vector(&direction)?))
        },
        "look_at" => |cx: &mut ContextHandle, point: Array| cx.command(Command::LookAt(to_vector(&point)?)),
        "fire_at" => |cx: &mut ContextHandle, point: Array| cx.command(Command::FireAt(to_vector(&point)?)),
        "wield" => |cx: &mut ContextHandle, weapon: &str| {
            cx.command_with_names(&[weapon], Command::Wield(weapon.into()))
        },
        "use_verb" => ContextHandle::use_verb,
        "ask_world" => |cx: &mut ContextHandle| cx.command(Command::AskWorld),

        "say" => |cx: &mut ContextHandle, text: Dynamic| cx.say(&text, Command::Say),
        "say_to_side" => |cx: &mut ContextHandle, text: Dynamic| cx.say(&text, Command::SayToSide),
        "send" => |cx: &mut ContextHandle, to: String, kind: &str, body: Dynamic| cx.send(vec![to], kind, &body),
        "send" => ContextHandle::send_to_list,
        "send" => |cx: &mut ContextHandle, _nobody: (), kind: &str, body: Dynamic| cx.send(Vec::new(), kind, &body),
        "record" => |cx: &mut ContextHandle, kind: &str, body: Dynamic| cx.send(Vec::new(), kind, &body),
        "report" => |cx: &mut ContextHandle, claim: Dynamic| cx.claim("report", &claim, &[]),
        "publish" => |cx: &mut ContextHandle, story: Dynamic| cx.claim("publish", &story, &STORY_AUDIENCE),
        "count" => ContextHandle::count,

        "sleep" => |cx: &mut ContextHandle| cx.command(Command::Sleep(None)),
        "sleep_until" => ContextHandle::sleep_until,
        "sleep_until_change" => |cx: &mut ContextHandle| cx.command(Command::SleepUntilChange(None)),
        "sleep_until_change" => ContextHandle::sleep_until_change,
        "spawn_agent" => |cx: &mut ContextHandle, group: &str| {
            cx.command_with_names(&[group], Command::SpawnAgent(group.into()))
        },
        "retire" => |cx: &mut ContextHandle, agent: &str| {
            cx.command_with_names(&[agent], Command::Retire(agent.into()))
        },
    }
}
