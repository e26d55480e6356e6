//! The participant: plays whatever game the rulebook describes, from percepts and messages alone.

mod beliefs;
mod choice;
mod combat;
mod duty;
mod listing;
mod orders;
mod playbook;
mod press;
pub(crate) mod squad;
mod tactics;
mod talk;
mod tasks;

use std::sync::Arc;

use greenroom_ontology::Advert;
use greenroom_world::bodies::{BodyPlan, Skill};
use greenroom_world::{AgentId, ObjectState, Problem, Span, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use orders::Order;
pub use press::Attitude;
pub use tasks::{Player, Task};

use self::beliefs::Beliefs;
use self::choice::{Plan, Situation};
use self::listing::Listing;
use self::orders::Orders;
use self::playbook::Playbook;
use self::press::Press;
use self::tactics::Tactics;
use self::talk::Talk;
use crate::messages::{Advertise, Callout, Claim, Muster, Recruit};
use crate::reporter::Inference;
use crate::runtime::{Context, Maker, On, Prepared, Role, Routes, Setup, Thoughts};
use crate::weights::{Choice, KeepEven, Weights};
use crate::{Membership, Teammate};

const RETHINK_EVERY: Span = Span::millis(500);
const CALL_EVERY: Span = Span::seconds(1);
/// A free participant waits between these many seconds before it asks for a team, by chance, so that
/// a side's requests do not all come at once.
const ASK_AFTER_SECONDS: (f32, f32) = (1.0, 15.0);

/// Plays any game by its objectives: attacks, defends, escorts, hunts, collects and so on, by its weights.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ParticipantConfig {
    /// How well it aims.
    pub skill: Skill,
    /// Its speed, as a multiple of the world's.
    pub pace: f32,
    /// How much it cares for each feature of a choice.
    pub weights: Weights<Player>,
    /// The lead at which it stops trying to win, so that the match stays even. Its `drive` falls on the way there.
    pub keeps_even: Option<f32>,
    /// The share of a mediator's invitations that it answers.
    pub reliability: f64,
    /// Whether it chats about its plans and its kills.
    pub chats: bool,
    /// What it does about a reporter that it sees.
    pub press: Attitude,
    #[serde(skip)]
    advert: Advert,
    #[serde(skip)]
    playbook: Prepared<Arc<Playbook>>,
    #[serde(skip)]
    inference: Prepared<Maker<dyn Inference>>,
}

impl Default for ParticipantConfig {
    fn default() -> Self {
        let (skill, weights, press, advert, playbook, inference) = Default::default();
        Self {
            skill,
            pace: 1.0,
            weights,
            keeps_even: None,
            reliability: 1.0,
            chats: true,
            press,
            advert,
            playbook,
            inference,
        }
    }
}

/// The `participant` role.
pub struct Participant {
    reliability: f64,
    weights: Weights<Player>,
    adapter: Option<KeepEven>,
    /// Why it took up its plan.
    reason: Option<Choice<Plan>>,
    playbook: Arc<Playbook>,
    beliefs: Beliefs,
    /// Works out what happened, as a reporter would, to tell the mediator how the team has done.
    inference: Box<dyn Inference>,
    membership: Membership,
    listing: Listing,
    tactics: Tactics,
    talk: Option<Talk>,
    press: Press,
    orders: Orders,
    plan: Plan,
    rethink_at: Time,
    call_at: Time,
    ask_at: Option<Time>,
    ticks_by_task: [u32; Task::NAMES.len()],
}

impl Role for Participant {
    type Config = ParticipantConfig;

    fn prepare(config: &mut ParticipantConfig, setup: &mut Setup) -> Result<(), Problem> {
        let rulebook = &setup.setting.stage.rulebook;
        if !rulebook.sides.contains(&setup.side) {
            let sides: Vec<String> = rulebook.sides.iter().map(|side| format!("side = \"{side}\"")).collect();
            let problem =
                Problem::new(format!("a participant cannot play {} as {}", rulebook.title, setup.side));
            let help = if sides.is_empty() {
                "this game has no sides: set the group's `count` to 0, or give it another role".into()
            } else {
                format!("give the group {}", sides.join(" or "))
            };
            return Err(problem.help(help).at_key("side"));
        }
        if config.press == Attitude::Attack && !rulebook.armed {
            let problem =
                Problem::new(format!("nobody can `attack` in {}, which has no weapons", rulebook.title));
            return Err(problem.help("choose ignore, shun or court").at_key("press"));
        }
        config
            .keeps_even
            .into_iter()
            .try_for_each(|lead| Problem::check_range("keeps_even", lead, 1.0..=1e6))?;
        Problem::check_range("reliability", config.reliability, 0.0..=1.0)?;
        BodyPlan::check_pace(config.pace)?;
        let playbook = Playbook::new(setup.setting, setup.side);
        setup.offers.extend(playbook.roles().filter(|role| rulebook.roles.contains_key(role.as_str())));
        config.playbook.set(Arc::new(playbook));
        config.advert = setup.advert.clone();
        config.inference.set(setup.inference());
        Ok(())
    }

    fn body(config: &ParticipantConfig) -> Option<BodyPlan> {
        Some(BodyPlan::new(config.skill, config.pace))
    }

    fn new(config: &ParticipantConfig) -> Self {
        Self {
            reliability: config.reliability,
            weights: config.weights.clone(),
            adapter: config.keeps_even.map(|margin| KeepEven::new(&config.weights, "drive", margin)),
            reason: None,
            playbook: config.playbook.get().clone(),
            beliefs: Beliefs::new(config.playbook.get()),
            inference: config.inference.get()(),
            membership: Membership::default(),
            listing: Listing::new(config.advert.clone()),
            tactics: Tactics::default(),
            talk: config.chats.then(Talk::default),
            press: Press::new(config.press),
            orders: Orders::default(),
            plan: Plan::IDLE,
            rethink_at: Time::START,
            call_at: Time::START,
            ask_at: None,
            ticks_by_task: Default::default(),
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Callout>().sends::<Callout>().sends::<Advertise>().teams();
    }

    fn step(&mut self, cx: &mut Context) {
        let mut claims: Vec<Claim> = Vec::new();
        self.inference.observe(cx.percept(), &cx.setting().stage, &mut claims);
        claims.iter().for_each(|claim| self.membership.witnessed(claim, cx));
        self.membership.report_death(cx);
        self.listing.keep_current(cx);

        let news = self.beliefs.observe(cx, self.plan);
        let Some(body) = cx.percept().body else {
            if news {
                self.tactics = Tactics::default();
                self.call_out(cx);
            }
            return;
        };
        let situation = Situation::new(cx, body, &self.playbook, &self.beliefs, &self.membership);
        let before = self.plan;
        if news || cx.time() >= self.rethink_at {
            self.adapter.iter().for_each(|adapter| adapter.adapt(&mut self.weights, cx.percept()));
            let (plan, reason) = situation.choose(&self.weights, self.plan);
            if plan != before {
                tracing::debug!(task = ?plan.task, why = reason.as_ref().map(Choice::to_string), "takes up a task");
                (self.plan, self.reason) = (plan, reason);
            }
            self.rethink_at = cx.time() + RETHINK_EVERY;
        }
        self.tactics.act(cx, self.plan, &situation);
        self.press.react(cx, self.plan.task, &situation);
        if let Some(talk) = self.talk.as_mut().filter(|_| !self.press.keeps_quiet(cx.time())) {
            talk.remark(cx, self.plan, self.plan != before, &situation);
        }
        self.orders.heed(cx, &situation);
        self.ticks_by_task[self.plan.task as usize] += 1;
        if news || self.plan != before || cx.time() >= self.call_at {
            self.call_out(cx);
        }
        self.ask_for_team(cx);
    }

    fn explain(&self, cx: &Context) -> Thoughts {
        let Some(body) = cx.percept().body else { return Thoughts::doing("waiting to come back") };
        let situation = Situation::new(cx, body, &self.playbook, &self.beliefs, &self.membership);
        let name = |plan: Plan| {
            let target = self
                .playbook
                .errand(plan)
                .and_then(|errand| Some(errand.target?.id))
                .or(plan.item.map(|item| item.name));
            let task = Task::NAMES[plan.task as usize];
            target.map_or(task.to_owned(), |target| format!("{task}: {target}"))
        };
        let mut thoughts = match (situation.delivery(), self.orders.standing()) {
            (Some(_), _) => Thoughts::doing("delivering what it carries, as a carrier always does"),
            (None, Some((order, giver))) => Thoughts::doing(format!("heeding {giver}: {order}")),
            (None, None) => {
                let why = self.reason.as_ref().map(|reason| format!(", for {reason}")).unwrap_or_default();
                let options = situation
                    .options(self.plan)
                    .into_iter()
                    .map(|(plan, features)| (name(plan), self.weights.worth(&features)));
                Thoughts { options: options.collect(), ..Thoughts::doing(name(self.plan) + &why) }
            }
        };
        thoughts.beliefs = self.beliefs.notions(cx.time());
        thoughts
    }

    fn finish(&mut self, cx: &mut Context) {
        for (task, ticks) in Task::NAMES.into_iter().zip(self.ticks_by_task) {
            cx.count(&format!("ticks.{task}"), f64::from(ticks));
        }
    }
}

impl Participant {
    fn call_out(&mut self, cx: &mut Context) {
        let (me, percept, rulebook) = (cx.me(), cx.percept(), &cx.setting().stage.rulebook);
        let callout = Callout {
            position: percept.body.map(|body| body.position),
            task: self.plan.task,
            target: self.playbook.errand(self.plan).and_then(|errand| errand.target).map(|target| target.id),
            foe: percept
                .sightings
                .iter()
                .find(|other| rulebook.are_foes(me.side, other.side))
                .map(|foe| foe.position),
            traces: self.beliefs.take_news(),
        };
        cx.send_all(squad::listeners(cx, &self.membership), callout);
        self.call_at = cx.time() + CALL_EVERY;
    }

    /// Asks for a team to help with what it is doing anyway.
    fn ask_for_team(&mut self, cx: &mut Context) {
        let now = cx.time();
        if !self.membership.is_free(now) {
            self.ask_at = None;
            return;
        }
        let wait = |cx: &mut Context| {
            Span::millis((1000.0 * cx.rng().between(ASK_AFTER_SECONDS.0, ASK_AFTER_SECONDS.1)) as u64)
        };
        if now < *self.ask_at.get_or_insert_with(|| now + wait(cx)) {
            return;
        }
        self.ask_at = None;
        let Some((errand, mediator)) = self.playbook.errand(self.plan).zip(cx.mediator()) else { return };
        let suits = |&&(_, is_to_prevent): &&(_, bool)| is_to_prevent == (self.plan.task == Task::Defend);
        let suitable: Vec<_> = errand.requests.iter().filter(suits).copied().collect();
        // A guard who is booked after the theft comes too late, and is then one too many at home.
        if suitable.is_empty() && self.plan.task == Task::Chase {
            return;
        }
        if let Some(&(request, _)) =
            cx.rng().pick(if suitable.is_empty() { &errand.requests } else { &suitable })
        {
            let place = errand
                .target
                .filter(|target| target.first_state != ObjectState::STOWED)
                .map(|target| target.home);
            cx.send(
                mediator,
                Recruit {
                    subject: errand.target.map(|target| target.subject),
                    place,
                    ..Recruit::new(request)
                },
            );
        }
    }
}

impl On<Callout> for Participant {
    fn on(&mut self, callout: &Callout, from: AgentId, cx: &mut Context) {
        if self.beliefs.hear(callout, from, cx.time()) {
            self.rethink_at = cx.time();
        }
    }
}

impl Teammate for Participant {
    fn membership(&mut self) -> &mut Membership {
        &mut self.membership
    }

    fn reliability(&self) -> f64 {
        self.reliability
    }

    fn mustered(&mut self, _: &Muster, cx: &mut Context) {
        self.rethink_at = cx.time();
    }

    /// Asking again at once would get the same answer.
    fn refused(&mut self, cx: &mut Context) {
        self.ask_at = Some(cx.time() + Span::seconds(ASK_AFTER_SECONDS.1 as u64));
    }
}

#[cfg(test)]
mod tests;
