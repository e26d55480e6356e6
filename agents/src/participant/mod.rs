//! The participant: a utility-based player of whatever game the rulebook describes.
//!
//! It knows only its percepts, its messages and the map. Before the run, `playbook` resolves each of its
//! side's objectives into an *errand*. Then, in each tick:
//!
//! 1. `beliefs` takes in the percept.
//! 2. `choice` picks a plan by a weighted sum of features, if that is due. The features come from `appeal`
//!    and `duty`, and their numbers from `tuning`.
//! 3. `tactics` and `combat` turn the plan into an action, which `press` and `orders` may overrule.
//! 4. The participant sends a callout to its `squad`, and `recruiting` may ask the mediator for a team.
//!
//! A game of incidents has no objectives and no fighting, and the participant plays it by `response` instead.

mod appeal;
mod beliefs;
mod chat;
mod choice;
mod combat;
mod config;
mod direction;
mod duty;
mod orders;
mod plan;
mod playbook;
mod press;
mod recruiting;
mod response;
mod situation;
pub(crate) mod squad;
mod tactics;
mod tasks;
mod tracking;
mod tuning;

use std::sync::Arc;

pub use config::ParticipantConfig;
use glam::Vec3;
use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Name, Problem, Senses, Span, Time};
pub use orders::Order;
pub use press::Attitude;
pub use tasks::{Player, Task};

use self::beliefs::Beliefs;
use self::chat::Chat;
use self::choice::Weighing;
pub(crate) use self::direction::Opening;
use self::orders::Orders;
use self::plan::Plan;
use self::playbook::Playbook;
use self::press::PressReaction;
use self::recruiting::Recruiter;
use self::response::Responder;
pub(crate) use self::response::load_destination;
use self::situation::Situation;
use self::tactics::Tactics;
use crate::availability::Availability;
use crate::messages::{Advertise, Callout, Claim, Intent, Invite, Muster, Report, SetOut, Story, Sweep};
use crate::reporter::Inference;
use crate::runtime::{Context, Message, Offer, OfferRule, On, Role, Routes, Setup, Thoughts};
use crate::weights::{Choice, KeepEven, Weights};
use crate::{Membership, Teammate};

/// The longest time between two choices of plan, and between two callouts. News brings both forward.
const RETHINK_EVERY: Span = Span::millis(500);
const CALL_OUT_EVERY: Span = Span::seconds(1);

/// The `participant` role.
pub struct Participant {
    /// `None` in a game without incidents.
    responder: Option<Responder>,
    reliability: f64,
    weights: Weights<Player>,
    keep_even: Option<KeepEven>,
    playbook: Arc<Playbook>,
    beliefs: Beliefs,
    /// Works out what happened, as a reporter would, to tell the mediator how the team has done.
    inference: Box<dyn Inference>,
    membership: Membership,
    availability: Availability,
    recruiter: Recruiter,
    tactics: Tactics,
    chat: Option<Chat>,
    press: PressReaction,
    orders: Orders,
    plan: Plan,
    /// The plan that another has chosen for it, if it does not choose for itself.
    directed_to: Option<Plan>,
    /// How the plan was last chosen, if the weights decided.
    weighing: Option<Weighing>,
    rethink_at: Time,
    call_out_at: Time,
    ticks_by_task: [u32; Task::NAMES.len()],
}

impl Role for Participant {
    type Config = ParticipantConfig;
    const OFFER_RULES: &'static [OfferRule] = &[
        OfferRule::new(Offer::INTENTS).requiring::<Intent>(),
        OfferRule::new(Offer::SETS_OUT).requiring::<SetOut>(),
    ];

    fn prepare(config: &mut ParticipantConfig, setup: &mut Setup) -> Result<(), Problem> {
        let rulebook = &setup.setting.stage.rulebook;
        config.check(&setup.setting.stage, setup.side)?;
        config.plays_incidents = !rulebook.incidents.is_empty();
        if config.plays_incidents {
            setup.offers.extend([Offer::READER, Offer::INTENTS, Offer::SETS_OUT]);
        }
        if config.disclose {
            setup.advert.reliability = Some(config.reliability);
            setup.advert.quality = Some(config.quality.into());
        }
        let mut playbook = Playbook::new(setup.setting, setup.side);
        playbook.is_healer =
            setup.class.and_then(|name| rulebook.class(name)).is_some_and(|class| class.heals > 0.0);
        setup.offers.extend(setup.setting.player_roles(setup.side));
        let chosen = if setup.group_offers.is_empty() { None } else { Some(setup.group_offers.as_slice()) };
        let team_roles = setup.setting.team_roles(&setup.offers, chosen, setup.class);
        playbook.keep_errands_within(&setup.setting.capabilities(&team_roles), rulebook);
        config.playbook.set(Arc::new(playbook));
        config.advert = setup.advert.clone();
        config.inference.set(setup.inference());
        Ok(())
    }

    fn body(config: &ParticipantConfig) -> Option<BodyPlan> {
        let mut plan = BodyPlan::new(config.skill, config.pace);
        plan.quality = config.quality;
        Some(plan)
    }

    fn new(config: &ParticipantConfig) -> Self {
        Self {
            responder: config.plays_incidents.then(|| Responder::new(config.response_keys())),
            reliability: config.reliability,
            weights: config.weights.clone(),
            keep_even: config.keeps_even.map(|margin| KeepEven::new(&config.weights, "drive", margin)),
            playbook: config.playbook.get().clone(),
            beliefs: Beliefs::new(config.playbook.get()),
            inference: config.inference.get()(),
            membership: Membership::default(),
            availability: Availability::new(Advertise::new(Vec::new()).saying(config.advert.clone())),
            recruiter: Recruiter::default(),
            tactics: Tactics::default(),
            chat: config.chats.then(Chat::default),
            press: PressReaction::new(config.press),
            orders: Orders::default(),
            plan: Plan::IDLE,
            directed_to: None,
            weighing: None,
            rethink_at: Time::START,
            call_out_at: Time::START,
            ticks_by_task: Default::default(),
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Callout>().sends::<Callout>().sends::<Advertise>().teams();
        routes
            .on::<Story>()
            .on::<SetOut>()
            .on::<Intent>()
            .sends::<Intent>()
            .sends::<Report>()
            .sends::<Sweep>();
    }

    fn senses(&self) -> Senses {
        if self.responder.is_some() { Responder::SENSES } else { Senses::ALL }
    }

    fn step(&mut self, cx: &mut Context) {
        if let Some(responder) = &mut self.responder {
            responder.step(&self.membership, cx);
            self.membership.step(cx);
            self.availability.update(is_available(cx), cx);
            return;
        }
        self.play_objectives(cx);
        let is_dead = cx.percept().body.is_none();
        // The counts go out as each second ends, so that a series of them is up to date, and before it sleeps.
        if is_dead || (cx.time().tick() + 1).is_multiple_of(Span::seconds(1).ticks()) {
            self.count_ticks(1, cx);
        }
        if is_dead && self.inference.is_idle() {
            cx.sleep_until_change(self.beliefs.next_due(self.plan, cx.time()));
        }
    }

    fn explain(&self, cx: &Context) -> Thoughts {
        let Some(body) = cx.percept().body else { return Thoughts::doing("waiting to come back") };
        if let Some(responder) = &self.responder {
            return responder.explain(cx);
        }
        let situation = Situation::new(cx, body, &self.playbook, &self.beliefs, &self.membership);
        let mut thoughts = if situation.delivery(self.plan).is_some() {
            Thoughts::doing("delivering what it carries, as a carrier always does")
        } else if let Some((order, giver)) = self.orders.active() {
            Thoughts::doing(format!("heeding {giver}: {order}"))
        } else if let Some(weighing) = &self.weighing {
            weighing.explain(&self.weights, |plan| self.describe(plan))
        } else {
            Thoughts::doing(self.describe(self.plan))
        };
        thoughts.beliefs = self.beliefs.notions(cx.time());
        thoughts
    }

    fn finish(&mut self, cx: &mut Context) {
        if self.responder.is_none() {
            // A task that it never took up is counted too, as 0.
            self.count_ticks(0, cx);
        }
    }
}

impl Participant {
    /// One step of a game that has objectives.
    fn play_objectives(&mut self, cx: &mut Context) {
        let has_news = self.beliefs.observe(cx, self.plan);
        self.inform_mediator(cx);
        let Some(body) = cx.percept().body else {
            if has_news {
                self.tactics = Tactics::default();
                self.call_out(cx);
            }
            return;
        };

        let situation = Situation::new(cx, body, &self.playbook, &self.beliefs, &self.membership);
        let previous_plan = self.plan;
        if has_news || cx.time() >= self.rethink_at {
            if let Some(keep_even) = &self.keep_even {
                keep_even.adapt(&mut self.weights, cx.percept());
            }
            let (plan, weighing) = match self.directed_to {
                Some(wanted) => (situation.carry_on(wanted, self.plan), None),
                None => situation.choose(&self.weights, self.plan),
            };
            if plan != previous_plan {
                tracing::debug!(
                    task = ?plan.task,
                    why = weighing.as_ref().and_then(|weighing| weighing.choice.as_ref()).map(Choice::to_string),
                    "takes up a task"
                );
                self.plan = plan;
            }
            self.weighing = weighing;
            self.rethink_at = cx.time() + RETHINK_EVERY;
        }
        let is_new_plan = self.plan != previous_plan;

        // Each of these may overrule what those before it have put into the action.
        self.tactics.act(cx, self.plan, &situation);
        if self.membership.should_wait(cx) && situation.serves_team(self.plan) {
            cx.move_along(Vec3::ZERO);
        }
        self.press.react(cx, self.plan.task, &situation);
        if let Some(chat) = &mut self.chat
            && !self.press.keeps_quiet(cx.time())
        {
            chat.remark(cx, self.plan, is_new_plan, &situation);
        }
        self.orders.obey(cx, &situation);

        self.ticks_by_task[self.plan.task as usize] += 1;
        if has_news || is_new_plan || cx.time() >= self.call_out_at {
            self.call_out(cx);
        }
        self.recruiter.step(cx, self.plan, &self.playbook, &self.beliefs, &self.membership);
    }

    /// Adds to `ticks.TASK` for each task that has had at least so many ticks since it was last counted.
    fn count_ticks(&mut self, least: u32, cx: &mut Context) {
        for (task, ticks) in Task::NAMES.into_iter().zip(std::mem::take(&mut self.ticks_by_task)) {
            if ticks >= least {
                cx.count(&["ticks.", task].concat(), f64::from(ticks));
            }
        }
    }

    /// Tells the mediator of events that settle how the team has done, and of how the participant stands.
    fn inform_mediator(&mut self, cx: &mut Context) {
        let mut claims: Vec<Claim> = Vec::new();
        self.inference.observe(cx.percept(), &cx.setting().stage, &mut claims);
        for claim in &claims {
            self.membership.witnessed(claim, cx);
        }
        // What allies have called out counts too, since the team's subject may be out of this participant's sight.
        if let Some(subject) = self.membership.subject(cx.time())
            && let Some(target) = self.playbook.target_of(subject, &cx.setting().stage)
            && let Some((object, seen_at)) = self.beliefs.dated_whereabouts(target.id)
        {
            self.membership.learn_of_subject(object.state, seen_at);
        }
        self.membership.step(cx);
        self.availability.update(is_available(cx), cx);
    }

    /// Tells allies where this participant is, what it is doing and what it has seen.
    fn call_out(&mut self, cx: &mut Context) {
        let percept = cx.percept();
        let rulebook = &cx.setting().stage.rulebook;
        let enemy = percept.sightings.iter().find(|other| rulebook.are_foes(cx.me().side, other.side));
        let callout = Callout {
            position: percept.body.map(|body| body.position),
            task: self.plan.task,
            target: self.playbook.target(self.plan).map(|target| target.id),
            foe: enemy.map(|enemy| enemy.position),
            traces: self.beliefs.take_unreported(),
        };
        cx.send_all(squad::listeners(cx, &self.membership), callout);
        self.call_out_at = cx.time() + CALL_OUT_EVERY;
    }

    /// A plan in a few words, such as `attack: blue-flag`.
    fn describe(&self, plan: Plan) -> String {
        let task = Task::NAMES[plan.task as usize];
        if let Some(target) = self.playbook.target(plan) {
            [task, ": ", target.id.as_str()].concat()
        } else if let Some(item) = plan.item {
            format!("{task}: {}", item.name)
        } else {
            task.to_owned()
        }
    }
}

/// Whether the participant can take work on.
pub(crate) fn is_available(cx: &Context) -> bool {
    cx.percept().body.is_some() && load_destination(cx).is_none()
}

impl On<Story> for Participant {
    fn on(&mut self, story: &Story, from: AgentId, cx: &mut Context) {
        match &mut self.responder {
            Some(responder) if cx.editor() == Some(from) => responder.hear_story(story, cx),
            _ => cx.ignore(Name::fixed(Story::KIND), from),
        }
    }
}

impl On<Intent> for Participant {
    fn on(&mut self, intent: &Intent, from: AgentId, cx: &mut Context) {
        match &mut self.responder {
            Some(responder) => responder.hear_intent(intent, from, cx),
            None => cx.ignore(Name::fixed(Intent::KIND), from),
        }
    }
}

impl On<SetOut> for Participant {
    fn on(&mut self, set_out: &SetOut, from: AgentId, cx: &mut Context) {
        match &mut self.responder {
            Some(responder) if cx.mediator() == Some(from) => responder.hear_set_out(*set_out),
            _ => cx.ignore(Name::fixed(SetOut::KIND), from),
        }
    }
}

impl On<Callout> for Participant {
    fn on(&mut self, callout: &Callout, from: AgentId, cx: &mut Context) {
        let has_news = self.beliefs.hear(callout, from, cx.time());
        if has_news {
            self.rethink_at = cx.time();
        }
    }
}

impl Teammate for Participant {
    fn membership(&mut self) -> &mut Membership {
        &mut self.membership
    }

    fn is_willing(&self, _: &Invite, cx: &Context) -> bool {
        is_available(cx)
    }

    /// Among incidents an unreliable participant answers, and then does not come.
    fn reliability(&self) -> f64 {
        if self.responder.is_some() { 1.0 } else { self.reliability }
    }

    fn mustered(&mut self, muster: &Muster, cx: &mut Context) {
        tracing::debug!(team = muster.team, request = %muster.recruit.request, "reconsiders its task");
        self.rethink_at = cx.time();
    }

    fn refused(&mut self, cx: &mut Context) {
        tracing::debug!("was refused a team, and will ask again later");
        self.recruiter.back_off(cx.time());
    }
}

#[cfg(test)]
mod bomb_tests;
#[cfg(test)]
mod tests;
