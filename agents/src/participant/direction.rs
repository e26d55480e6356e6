//! A participant whose choices another makes, as a language model does. It lists its options, and follows the one
//! that it is given for as long as that is open. Then it roams or waits, and chooses nothing for itself.

use greenroom_world::Name;
use serde_json::{Value, json};

use super::plan::Plan;
use super::situation::Situation;
use super::{Participant, ParticipantConfig};
use crate::runtime::{Context, Role};

/// Something that a participant could do now.
pub(crate) struct Opening {
    /// A few words, which differ from those of any other.
    pub(crate) name: String,
    /// What the participant knows of it.
    pub(crate) facts: Value,
    pub(super) course: Course,
}

#[derive(Clone, Copy)]
pub(super) enum Course {
    Plan(Plan),
    /// The site of an incident to go to, or `None` to wait.
    Site(Option<Name>),
}

impl Participant {
    /// A participant that does what [`Self::follow`] tells it.
    pub(crate) fn directed(config: &ParticipantConfig) -> Self {
        let mut participant = Self::new(config);
        participant.directed_to = Some(Plan::IDLE);
        if let Some(responder) = &mut participant.responder {
            responder.direct_to(None);
        }
        participant
    }

    /// Its options. It has none while it is dead, or delivers what it carries.
    pub(crate) fn openings(&self, cx: &Context) -> Vec<Opening> {
        let Some(body) = cx.percept().body else { return Vec::new() };
        if let Some(responder) = &self.responder {
            return responder.openings(&body, &self.membership, cx);
        }
        let situation = Situation::new(cx, body, &self.playbook, &self.beliefs, &self.membership);
        if situation.delivery(self.plan).is_some() {
            return Vec::new();
        }
        let mut openings: Vec<Opening> = Vec::new();
        for plan in situation.options(self.plan).into_iter().map(|(plan, _)| plan).chain([Plan::IDLE]) {
            let name = self.describe(plan);
            if openings.iter().all(|opening| opening.name != name) {
                openings.push(Opening {
                    name,
                    facts: self.facts_of(plan, &situation),
                    course: Course::Plan(plan),
                });
            }
        }
        openings
    }

    pub(crate) fn follow(&mut self, opening: &Opening, cx: &Context) {
        match (opening.course, &mut self.responder) {
            (Course::Site(site), Some(responder)) => responder.direct_to(site),
            (Course::Plan(plan), _) => self.directed_to = Some(plan),
            (Course::Site(_), None) => {}
        }
        self.rethink_at = cx.time();
    }

    fn facts_of(&self, plan: Plan, situation: &Situation) -> Value {
        let mut facts = json!({});
        if let Some(target) = self.playbook.target(plan) {
            let position = situation.believed_position(target);
            facts["metres"] = (situation.distance_to(position).round() as u32).into();
            facts["state"] = json!(self.beliefs.whereabouts(target.id).map(|object| object.state));
            facts["allies_ahead"] = situation.allies_ahead(target, position).count().into();
        } else if let Some(item) = plan.item {
            facts["metres"] = (situation.distance_to(item.position).round() as u32).into();
        }
        if situation.serves_team(plan) {
            facts["for_team"] = true.into();
        }
        if plan == self.plan {
            facts["is_current"] = true.into();
        }
        facts
    }
}

impl Situation<'_> {
    /// The plan that carries on what was `wanted`. An errand's task may have changed, as from defending to chasing.
    pub(super) fn carry_on(&self, wanted: Plan, current: Plan) -> Plan {
        if let Some(delivery) = self.delivery(current) {
            return delivery;
        }
        let is_same = |plan: &Plan| {
            *plan == wanted || (plan.errand_index.is_some() && plan.errand_index == wanted.errand_index)
        };
        // An item stays an option for as long as it is sought, even out of sight.
        let sought = if wanted.item.is_some() { wanted } else { current };
        self.options(sought).into_iter().map(|(plan, _)| plan).find(is_same).unwrap_or(Plan::IDLE)
    }
}
