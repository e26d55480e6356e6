//! The stock orders of Gamebots. They are lines of chat, so that a person, a bot or a script can give them.

use glam::Vec3;
use greenroom_world::games::Goal;
use greenroom_world::{AgentId, Channel, Span, Time};

use super::choice::Situation;
use crate::Navigator;
use crate::runtime::Context;

const STANDS_FOR: Span = Span::seconds(60);

/// A stock order.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Order {
    /// Go to the nearest place that the side must hold.
    Defend,
    /// Stay put.
    Hold,
    /// Stay with the speaker.
    Cover,
    /// Choose freely again.
    CarryOn,
}

impl Order {
    /// The order that a line of chat gives, if it is one.
    pub fn given_by(text: &str) -> Option<Self> {
        look_up(text).map(|(order, ..)| order)
    }
}

fn look_up(text: &str) -> Option<(Order, &'static str, &'static str)> {
    let said = text.trim().trim_end_matches(['!', '.']);
    ORDERS.into_iter().find(|(_, words, _)| said.eq_ignore_ascii_case(words))
}

/// Each order's words, and the answer to it.
const ORDERS: [(Order, &str, &str); 5] = [
    (Order::Defend, "defend the base", "Defending."),
    (Order::Hold, "hold position", "Holding here."),
    (Order::Hold, "hold your position", "Holding here."),
    (Order::Cover, "cover me", "I have your back."),
    (Order::CarryOn, "carry on", "Back to it."),
];

#[derive(Debug, Default)]
pub(super) struct Orders {
    standing: Option<Standing>,
    navigator: Navigator,
}

#[derive(Debug, Clone, Copy)]
struct Standing {
    order: Order,
    words: &'static str,
    giver: AgentId,
    /// Where to be, if that is known.
    place: Option<Vec3>,
    until: Time,
}

impl Orders {
    /// The order in force, and who gave it.
    pub(super) fn standing(&self) -> Option<(&'static str, AgentId)> {
        self.standing.map(|standing| (standing.words, standing.giver))
    }

    /// Overrules where its task would take it, unless it has something to deliver. It fights as ever.
    pub(super) fn heed(&mut self, cx: &mut Context, situation: &Situation) {
        self.listen(cx, situation);
        self.standing.take_if(|standing| {
            situation.now >= standing.until || cx.directory().profile(standing.giver).is_none()
        });
        let Some(standing) = &mut self.standing else { return };
        if situation.percept.objects.iter().any(|object| object.carrier == Some(situation.body.id)) {
            return;
        }
        if standing.order == Order::Cover {
            let seen = situation.percept.sightings.iter().find(|other| other.id == Some(standing.giver));
            let called = situation.beliefs.mates(situation.now).find(|(mate, _)| *mate == standing.giver);
            standing.place =
                seen.map(|giver| giver.position).or(called.map(|(_, mate)| mate.position)).or(standing.place);
        }
        let within = if standing.order == Order::Hold { 1.0 } else { 3.5 };
        if standing.place.is_some_and(|place| self.navigator.go_to(cx, place, within)) {
            cx.move_along(Vec3::ZERO);
        }
    }

    fn listen(
        &mut self,
        cx: &mut Context,
        Situation { percept, body, stage, playbook, space, now, .. }: &Situation,
    ) {
        for remark in percept.chat.iter().filter(|remark| {
            remark.channel == Channel::Side && stage.rulebook.are_allies(remark.side, body.side)
        }) {
            let Some((order, words, answer)) = look_up(&remark.text) else { continue };
            let to_keep = playbook
                .errands
                .iter()
                .filter(|errand| matches!(errand.objective.goal, Goal::Hold { .. } | Goal::Control { .. }));
            let way = |place: &Vec3| space.distance(*place, body.position);
            let place = match order {
                Order::Defend => to_keep
                    .filter_map(|errand| Some(errand.target?.home))
                    .min_by(|a, b| way(a).total_cmp(&way(b)))
                    .or(Some(body.position)),
                Order::Hold => Some(body.position),
                Order::Cover | Order::CarryOn => remark.place,
            };
            self.standing = (order != Order::CarryOn).then_some(Standing {
                order,
                words,
                giver: remark.speaker,
                place,
                until: *now + STANDS_FOR,
            });
            cx.say_to_side(answer);
        }
    }
}
