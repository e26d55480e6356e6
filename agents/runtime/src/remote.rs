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
use crate::outside::{Asker, Fault};
use crate::role::{On, Role, Routes, Waiting};
use crate::setup::{Setup, WithPrepared};

/// Not every language can read a JSON number of more bits than this exactly.
const JSON_INTEGER_BITS: u32 = 53;

/// An agent whose thinking is done elsewhere, such as in a process. All links are awaited at once.
///
/// Each reply is recorded. A run that is played from those makes no link.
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

    /// The keys that the far end's replies depend on. Recorded replies are refused to an agent that has others.
    fn recorded_keys(_config: &Self::Config) -> Value {
        Value::Null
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

/// All that a reply depends on.
#[derive(Serialize)]
struct Question<'a> {
    #[serde(flatten)]
    cue: &'a Cue,
    #[serde(skip_serializing_if = "Option::is_none")]
    keys: Option<Value>,
}

/// The far end's answer to a [`Cue`].
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reply {
    /// What the agent does, in order.
    pub commands: Vec<Command>,
    /// In the last step: the `params` that the far end never read, if it can tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unread: Option<Vec<String>>,
}

impl From<Vec<Command>> for Reply {
    fn from(commands: Vec<Command>) -> Self {
        Self { commands, unread: None }
    }
}

/// The role of an agent that a [`Link`] speaks for. Register it as `Remote<YourLink>`.
pub struct Remote<L: Link> {
    /// This is `None` in a run that is played from recorded answers, and while a future that awaits a reply owns it.
    link: Option<L>,
    /// The link's [recorded keys](Link::recorded_keys), which are a part of the first question.
    keys: Option<Value>,
    puppet: Puppet,
    inbox: Vec<Value>,
    /// The cue that this step will send.
    cue: Option<(Cue, Asker)>,
    /// The edition of the directory that the far end has, or `None` before the first step.
    directory_edition: Option<usize>,
    /// The neighbours that the far end was last told of.
    neighbours: Option<Vec<AgentId>>,
}

impl<L: Link> Role for Remote<L> {
    /// The link's keys, and whether the run is played from recorded answers.
    type Config = WithPrepared<L::Config, bool>;
    const OFFER_RULES: &'static [OfferRule] = L::OFFER_RULES;
    const NEEDS_IO: bool = true;

    fn prepare(config: &mut Self::Config, setup: &mut Setup) -> Result<(), Problem> {
        config.prepared.set(setup.loader.is_replay());
        L::prepare(&mut config.keys, setup)
    }

    fn body(config: &Self::Config) -> Option<BodyPlan> {
        L::body(&config.keys)
    }

    fn new(config: &Self::Config) -> Self {
        let is_replay = *config.prepared.get();
        Self {
            link: if is_replay { None } else { Some(L::new(&config.keys)) },
            keys: Some(L::recorded_keys(&config.keys)),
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
        self.cue = Some((self.next_cue(cx, false), cx.asker()));
    }

    fn finish(&mut self, cx: &mut Context) {
        self.cue = Some((self.next_cue(cx, true), cx.asker()));
    }

    fn wait(&mut self) -> Option<Waiting<Self>> {
        let (cue, asker) = self.cue.take()?;
        let asked = asker.describe(&Question { cue: &cue, keys: self.keys.take() });
        let mut link = self.link.take();
        Some(Box::pin(async move {
            let live = async {
                match &mut link {
                    Some(link) => (link.exchange(cue).await, None),
                    None => (Err(Fault::Final("it was loaded for recorded answers alone".into())), None),
                }
            };
            let answer = asker.ask_async(asked, live).await;
            Box::new(move |remote: &mut Self, cx: &mut Context| {
                remote.link = link;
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
            Err(fault) => cx.fail(fault.into_cause()),
        }
    }
}

impl<L: Link> On<AnyMessage> for Remote<L> {
    fn on(&mut self, message: &AnyMessage, from: AgentId, _: &mut Context) {
        self.inbox.push(json!({ "from": from, "kind": message.kind, "body": message.body }));
    }
}
