//! One role that plays whichever part of a sortie its group offers.

use greenroom::messages::{Claim, Muster, Recruit};
use greenroom::prelude::*;

use super::game::{CAMP, CASUALTY, REACH_METRES, RESCUE, STEPS};

const ROLES: [&str; 3] = ["scout", "digger", "carrier"];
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
    /// The one that its team is working on.
    casualty: Option<Casualty>,
    carrying: Option<Name>,
    searching: Option<Vec3>,
    ask_at: Time,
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
        let duty = self
            .membership
            .duty(cx.time())
            .and_then(|(role, _)| ROLES.iter().position(|known| role == *known));
        match (duty, self.casualty) {
            (Some(part), Some(casualty)) => self.work(cx, part, casualty),
            (Some(0), None) => self.search(cx),
            (Some(_), None) => {}
            (None, _) => self.ask(cx),
        }
    }
}

impl Rescuer {
    fn ask(&mut self, cx: &mut Context) {
        let is_scout = cx.me().offers.contains(&Name::fixed(ROLES[0]));
        if let Some(mediator) = cx.mediator().filter(|_| is_scout && cx.time() >= self.ask_at) {
            self.ask_at = cx.time() + ASK_EVERY;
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
        let spot = *self.searching.get_or_insert_with(|| cx.space().anywhere(cx.rng()));
        if self.navigator.go_to(cx, spot, REACH_METRES) {
            self.searching = None;
        }
    }

    /// Goes to the casualty, and does its own part when the one before is done.
    fn work(&mut self, cx: &mut Context, part: usize, casualty: Casualty) {
        if !self.navigator.go_to(cx, casualty.place, REACH_METRES - 0.5) {
            return;
        }
        let (verb, ready, _) = STEPS[part];
        match cx.percept().object(casualty.id).map(|object| object.state) {
            Some(state) if state == ready => cx.use_verb(verb, casualty.id),
            Some(state) if needs_work(state) => {}
            // It is on its way in. A scout carries on looking, in case that is with another team.
            _ => self.casualty = None,
        }
    }

    /// Carries a casualty to the camp, and tells the mediator when it is safe. True while carrying.
    fn bring_in(&mut self, cx: &mut Context) -> bool {
        let in_hand = cx
            .percept()
            .objects
            .iter()
            .find(|object| object.carrier == Some(cx.id()))
            .map(|object| object.id);
        match (std::mem::replace(&mut self.carrying, in_hand), in_hand.and(cx.setting().stage.object(CAMP))) {
            (_, Some(camp)) => _ = self.navigator.go_to(cx, camp.home, 0.5),
            (Some(delivered), None) => {
                self.membership.witnessed(&Claim::new(RESCUE, delivered, Some(cx.id())), cx)
            }
            (None, None) => {}
        }
        in_hand.is_some()
    }
}

fn needs_work(state: Name) -> bool {
    STEPS.iter().any(|&(_, ready, _)| ready == state)
}

impl Teammate for Rescuer {
    fn membership(&mut self) -> &mut Membership {
        &mut self.membership
    }

    fn mustered(&mut self, muster: &Muster, cx: &mut Context) {
        self.casualty = self.casualty.filter(|_| muster.terms.role_of(cx.id()).is_none());
    }
}

impl On<Casualty> for Rescuer {
    fn on(&mut self, casualty: &Casualty, _: AgentId, _: &mut Context) {
        self.casualty = Some(*casualty);
    }
}
