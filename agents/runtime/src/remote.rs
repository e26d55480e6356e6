//! Remote agents, whose decisions are made outside the run, as in a child process. The run sends a [`Cue`] over a
//! [`Link`] in each step, and waits for the [`Reply`].

use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Percept, Problem};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::command::{Command, Puppet};
use crate::context::Context;
use crate::message::AnyMessage;
use crate::offers::OfferRule;
use crate::role::{On, Role, Routes, Waiting};
use crate::setup::Setup;

/// Not every language can read a JSON number of more bits than this exactly.
const JSON_INTEGER_BITS: u32 = 53;

/// An agent whose thinking is done elsewhere, such as in a process. All links are awaited at once.
pub trait Link: Sized + 'static {
    /// The keys of its groups, as for a [`Role`].
    type Config: DeserializeOwned + JsonSchema + Send + Sync + 'static;

    /// As [`Role::OFFER_RULES`].
    const OFFER_RULES: &'static [OfferRule] = &[];

    /// As [`Role::prepare`].
    fn prepare(_config: &mut Self::Config, _setup: &mut Setup) -> Result<(), Problem> {
        Ok(())
    }

    /// As [`Role::body`].
    fn body(_config: &Self::Config) -> Option<BodyPlan> {
        Some(BodyPlan::default())
    }

    /// Makes the link, for each agent and again at each restart. Dropping it must close it.
    fn new(config: &Self::Config) -> Self;

    /// Tells the far end of one step, and waits for its answer. It runs inside a tokio runtime.
    fn exchange(&mut self, cue: Cue) -> impl Future<Output = Result<Reply, Fault>>;
}

/// What the far end is told in one step.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Cue {
    /// The tick's number.
    pub tick: u64,
    /// What the agent senses.
    pub percept: Percept,
    /// Each message's `from`, `kind` and `body`.
    pub messages: Vec<Value>,
    /// Whether the last `go_to` had nothing left to do.
    pub arrived: bool,
    /// In the first step: the `agent`'s profile, a `seed` of its own, and the `world`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<Value>,
    /// In the first step, and when somebody has joined or left: the `agents`, `editor` and `mediator`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub directory: Option<Value>,
    /// Where the network limits who can reach whom: its neighbours, in the first step and whenever they have changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub neighbours: Option<Vec<AgentId>>,
    /// Whether this is the agent's last step.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub last: bool,
}

/// The far end's answer to a [`Cue`].
#[derive(Debug, Clone, Default, Deserialize)]
#[non_exhaustive]
pub struct Reply {
    /// What the agent does, in order.
    pub commands: Vec<Command>,
    /// In the last step: the `params` that the far end never read, if it can tell.
    #[serde(default)]
    pub unread: Option<Vec<String>>,
}

impl From<Vec<Command>> for Reply {
    fn from(commands: Vec<Command>) -> Self {
        Self { commands, unread: None }
    }
}

/// Why there was no answer.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Fault {
    /// The far end broke, and the agent is restarted.
    Broke(String),
    /// It missed a deadline of the wall clock, so the run may not repeat. The agent is restarted.
    Late(String),
    /// The far end cannot work with the agent's keys, and the agent is retired.
    WrongKeys(String),
}

/// The role of an agent that a [`Link`] speaks for. Register it as `Remote<YourLink>`.
pub struct Remote<L: Link> {
    /// This is `None` while a reply is awaited, because the future owns the link then.
    link: Option<L>,
    puppet: Puppet,
    inbox: Vec<Value>,
    /// The cue that this step will send.
    cue: Option<Cue>,
    /// The edition of the directory that the far end has, or `None` before the first step.
    directory_edition: Option<usize>,
    /// The neighbours that the far end was last told of.
    neighbours: Option<Vec<AgentId>>,
}

impl<L: Link> Role for Remote<L> {
    type Config = L::Config;
    const OFFER_RULES: &'static [OfferRule] = L::OFFER_RULES;
    const NEEDS_IO: bool = true;

    fn prepare(config: &mut L::Config, setup: &mut Setup) -> Result<(), Problem> {
        L::prepare(config, setup)
    }

    fn body(config: &L::Config) -> Option<BodyPlan> {
        L::body(config)
    }

    fn new(config: &L::Config) -> Self {
        Self {
            link: Some(L::new(config)),
            puppet: Puppet::default(),
            inbox: Vec::new(),
            cue: None,
            directory_edition: None,
            neighbours: None,
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on_any();
    }

    fn step(&mut self, cx: &mut Context) {
        self.cue = Some(self.next_cue(cx, false));
    }

    fn finish(&mut self, cx: &mut Context) {
        self.cue = Some(self.next_cue(cx, true));
    }

    fn wait(&mut self) -> Option<Waiting<Self>> {
        let mut link = self.link.take()?;
        let cue = self.cue.take()?;
        Some(Box::pin(async move {
            let answer = link.exchange(cue).await;
            Box::new(move |remote: &mut Self, cx: &mut Context| {
                remote.link = Some(link);
                remote.obey(answer, cx);
            }) as Box<dyn FnOnce(&mut Self, &mut Context)>
        }))
    }
}

impl<L: Link> Remote<L> {
    fn next_cue(&mut self, cx: &mut Context, last: bool) -> Cue {
        let mut cue = Cue {
            tick: cx.time().tick(),
            percept: cx.percept().clone(),
            messages: std::mem::take(&mut self.inbox),
            arrived: self.puppet.has_arrived(),
            start: None,
            directory: None,
            neighbours: None,
            last,
        };
        let is_first_step = self.directory_edition.is_none();
        if is_first_step {
            let seed = cx.rng().bits() >> (u64::BITS - JSON_INTEGER_BITS);
            cue.start = Some(json!({ "agent": cx.me(), "seed": seed, "world": cx.setting().describe() }));
        }
        let edition = Some(cx.directory().edition());
        if edition != self.directory_edition {
            self.directory_edition = edition;
            let agents = cx.directory().everybody();
            cue.directory =
                Some(json!({ "agents": agents, "editor": cx.editor(), "mediator": cx.mediator() }));
        }
        let neighbours = cx.directory().reach().map(|reach| reach.neighbours(cx.id()));
        if neighbours != self.neighbours {
            cue.neighbours.clone_from(&neighbours);
            self.neighbours = neighbours;
        }
        cue
    }

    fn obey(&mut self, answer: Result<Reply, Fault>, cx: &mut Context) {
        match answer {
            Ok(reply) => {
                cx.outbox.unread_params = reply.unread;
                if let Err(cause) = self.puppet.obey(reply.commands, cx) {
                    cx.fail(cause);
                }
            }
            Err(Fault::Broke(cause)) => cx.fail(cause),
            Err(Fault::Late(cause)) => cx.fail_late(cause),
            Err(Fault::WrongKeys(cause)) => cx.fail_for_good(cause),
        }
    }
}

impl<L: Link> On<AnyMessage> for Remote<L> {
    fn on(&mut self, message: &AnyMessage, from: AgentId, _: &mut Context) {
        self.inbox.push(json!({ "from": from, "kind": message.kind, "body": message.body }));
    }
}
