//! The stock orders of Gamebots. They are lines of chat, so that a person, a bot or a script can give them.

use glam::Vec3;
use greenroom_world::games::Goal;
use greenroom_world::{AgentId, Channel, Span, Time};

use super::situation::Situation;
use crate::Navigator;
use crate::runtime::Context;

/// An order expires, so that a forgotten one does not take a player out of the match.
const ORDER_LASTS: Span = Span::seconds(60);
/// To hold a position is to stay on the spot. The other orders leave room for other bodies.
const HOLD_WITHIN_METRES: f32 = 1.0;
const STAY_WITHIN_METRES: f32 = 3.5;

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
        Phrase::find(text).map(|phrase| phrase.order)
    }
}

/// The words that give an order, and a participant's answer to them.
#[derive(Debug, Clone, Copy)]
struct Phrase {
    order: Order,
    words: &'static str,
    answer: &'static str,
}

const PHRASES: [Phrase; 5] = [
    Phrase { order: Order::Defend, words: "defend the base", answer: "Defending." },
    Phrase { order: Order::Hold, words: "hold position", answer: "Holding here." },
    Phrase { order: Order::Hold, words: "hold your position", answer: "Holding here." },
    Phrase { order: Order::Cover, words: "cover me", answer: "I have your back." },
    Phrase { order: Order::CarryOn, words: "carry on", answer: "Back to it." },
];

impl Phrase {
    /// Matches a line of chat, ignoring its case and its final punctuation.
    fn find(text: &str) -> Option<Self> {
        let said = text.trim().trim_end_matches(['!', '.']);
        PHRASES.into_iter().find(|phrase| said.eq_ignore_ascii_case(phrase.words))
    }
}

/// Listens for allies' orders, and carries out the latest.
#[derive(Debug, Default)]
pub(super) struct Orders {
    active: Option<ActiveOrder>,
    navigator: Navigator,
}

#[derive(Debug, Clone, Copy)]
struct ActiveOrder {
    phrase: Phrase,
    giver: AgentId,
    /// Where to be, if that is known.
    position: Option<Vec3>,
    expires_at: Time,
}

impl Orders {
    /// The words of the order in force, and who gave it.
    pub(super) fn active(&self) -> Option<(&'static str, AgentId)> {
        self.active.map(|active| (active.phrase.words, active.giver))
    }

    /// Overrules the movement that the task has chosen, unless the body has something to deliver. Fighting
    /// is not affected.
    pub(super) fn obey(&mut self, cx: &mut Context, situation: &Situation) {
        self.listen(cx, situation);
        let Some(active) = &mut self.active else { return };
        let has_giver_left = cx.directory().profile(active.giver).is_none();
        if situation.now >= active.expires_at || has_giver_left {
            self.active = None;
            return;
        }
        if situation.is_carrying() {
            return;
        }
        if active.phrase.order == Order::Cover
            && let Some(position) = position_of_ally(active.giver, situation)
        {
            active.position = Some(position);
        }
        let Some(position) = active.position else { return };
        let within = if active.phrase.order == Order::Hold { HOLD_WITHIN_METRES } else { STAY_WITHIN_METRES };
        let has_arrived = self.navigator.go_to(cx, position, within);
        if has_arrived {
            cx.move_along(Vec3::ZERO);
        }
    }

    /// Accepts and answers each order that an ally has given on the side's channel in this tick.
    fn listen(&mut self, cx: &mut Context, situation: &Situation) {
        let body = &situation.body;
        for remark in &situation.percept.chat {
            if remark.channel != Channel::Side || !situation.stage.rulebook.are_allies(remark.side, body.side)
            {
                continue;
            }
            let Some(phrase) = Phrase::find(&remark.text) else { continue };
            let expires_at = situation.now + ORDER_LASTS;
            let order_at = |position| ActiveOrder { phrase, giver: remark.speaker, position, expires_at };
            self.active = match phrase.order {
                Order::Defend => Some(order_at(Some(nearest_base(situation).unwrap_or(body.position)))),
                Order::Hold => Some(order_at(Some(body.position))),
                Order::Cover => Some(order_at(remark.place)),
                Order::CarryOn => None,
            };
            cx.say_to_side(phrase.answer);
        }
    }
}

/// Where an ally is seen, or else where it last called out from.
fn position_of_ally(id: AgentId, situation: &Situation) -> Option<Vec3> {
    if let Some(seen) = situation.percept.sightings.iter().find(|other| other.id == Some(id)) {
        return Some(seen.position);
    }
    situation.beliefs.allies(situation.now).find(|ally| ally.id == id).map(|ally| ally.position)
}

/// The home of the nearest object that the side must hold or control.
fn nearest_base(situation: &Situation) -> Option<Vec3> {
    situation
        .playbook
        .errands
        .iter()
        .filter(|errand| matches!(errand.objective.goal, Goal::Hold { .. } | Goal::Control { .. }))
        .filter_map(|errand| Some(errand.target?.home))
        .min_by(|a, b| situation.distance_to(*a).total_cmp(&situation.distance_to(*b)))
}
