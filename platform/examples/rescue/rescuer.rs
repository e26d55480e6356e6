//! One role that plays whichever part of a sortie its group offers.

use greenroom::messages::{Claim, Muster, Recruit};
use greenroom::prelude::*;

use super::game::{CAMP, CASUALTY, REACH_METRES, RESCUE, STEPS};

/// The role that does each of the `STEPS`.
const ROLES: [&str; 3] = ["scout", "digger", "carrier"];
const SCOUT_STEP: usize = 0;
/// A rescuer goes a little nearer to a casualty than its verbs need.
const APPROACH_METRES: f32 = REACH_METRES - 0.5;
/// How near to the middle of the camp a carrier goes.
const CAMP_METRES: f32 = 0.5;
/// How often a scout that has no team asks for one.
const ASK_EVERY: Span = Span::seconds(5);

message! { "casualty", #[derive(Copy)] struct Casualty { id: Name, place: Vec3 } }

config! {
    /// Searches, digs or carries, as its team needs. A scout asks for the team.
    pub struct RescuerConfig {}
}

#[derive(Default)]
pub struct Rescuer {
    membership: Membership,
    navigator: Navigator,
    /// The casualty that the rescuer's team is working on.
    casualty: Option<Casualty>,
    carrying: Option<Name>,
    /// Where a scout is heading while it searches.
    search_goal: Option<Vec3>,
    next_request_at: Time,
}

impl Role for Rescuer {
    type Config = RescuerConfig;

    fn new(_: &RescuerConfig) -> Self {
        Self::default()
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Casualty>().sends::<Casualty>().teams();
    }

    fn step(&mut self, cx: &mut Context) {
        if self.bring_in(cx) {
            return;
        }
        let duty = self.membership.duty(cx.time());
        let step_index = duty.and_then(|(role, _)| ROLES.iter().position(|known| role == *known));
        match (step_index, self.casualty) {
            (Some(step_index), Some(casualty)) => self.work(cx, step_index, casualty),
            (Some(SCOUT_STEP), None) => self.search(cx),
            (Some(_), None) => {}
            (None, _) => self.request_team(cx),
        }
    }
}

impl Rescuer {
    fn request_team(&mut self, cx: &mut Context) {
        let is_scout = cx.me().offers.contains(&Name::fixed(ROLES[SCOUT_STEP]));
        if is_scout
            && cx.time() >= self.next_request_at
            && let Some(mediator) = cx.mediator()
        {
            self.next_request_at = cx.time() + ASK_EVERY;
            cx.send(mediator, Recruit::new(Name::fixed("sortie")));
        }
    }

    /// Wanders until it sees somebody who needs help, and calls its team there.
    fn search(&mut self, cx: &mut Context) {
        let buried =
            cx.percept().objects.iter().find(|object| object.kind == CASUALTY && needs_work(object.state));
        if let Some((found, (_, team))) = buried.zip(self.membership.duty(cx.time())) {
            let casualty = Casualty { id: found.id, place: found.position };
            cx.send_all(team.terms.members.iter().map(|member| member.agent), casualty);
        }
        let spot = *self.search_goal.get_or_insert_with(|| cx.space().anywhere(cx.rng()));
        if self.navigator.go_to(cx, spot, REACH_METRES) {
            self.search_goal = None;
        }
    }

    /// Goes to the casualty, and does its own part when the one before is done.
    fn work(&mut self, cx: &mut Context, step_index: usize, casualty: Casualty) {
        if !self.navigator.go_to(cx, casualty.place, APPROACH_METRES) {
            return;
        }
        let step = STEPS[step_index];
        match cx.percept().object(casualty.id).map(|object| object.state) {
            Some(state) if state == step.from => cx.use_verb(step.verb, casualty.id),
            Some(state) if needs_work(state) => {}
            // The casualty is on its way to the camp. A scout carries on looking, in case that is with another team.
            _ => self.casualty = None,
        }
    }

    /// Carries a casualty to the camp, and tells the mediator when it is safe. True while carrying.
    fn bring_in(&mut self, cx: &mut Context) -> bool {
        let in_hand = cx.percept().objects.iter().find(|object| object.carrier == Some(cx.id()));
        let carried_before = self.carrying;
        self.carrying = in_hand.map(|object| object.id);
        if self.carrying.is_some() {
            if let Some(camp) = cx.setting().stage.object(CAMP) {
                self.navigator.go_to(cx, camp.home, CAMP_METRES);
            }
            return true;
        }
        if let Some(delivered) = carried_before {
            self.membership.witnessed(&Claim::new(RESCUE, delivered, Some(cx.id())), cx);
        }
        false
    }
}

fn needs_work(state: Name) -> bool {
    STEPS.iter().any(|step| step.from == state)
}

impl Teammate for Rescuer {
    fn membership(&mut self) -> &mut Membership {
        &mut self.membership
    }

    fn mustered(&mut self, muster: &Muster, cx: &mut Context) {
        let is_member = muster.terms.role_of(cx.id()).is_some();
        if is_member {
            self.casualty = None;
        }
    }
}

impl On<Casualty> for Rescuer {
    fn on(&mut self, casualty: &Casualty, _: AgentId, _: &mut Context) {
        self.casualty = Some(*casualty);
    }
}
