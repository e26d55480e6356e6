//! One side's objectives, with their places, roles and requests looked up.

use glam::Vec3;
use greenroom_world::games::{Goal, Objective};
use greenroom_world::{Name, Side};

use super::choice::Plan;
use crate::runtime::Setting;

/// One objective, ready to play.
#[derive(Debug)]
pub(super) struct Errand {
    pub(super) goal: Goal,
    pub(super) object: Name,
    /// What events about the object give as their subject.
    pub(super) subject: Name,
    pub(super) home: Vec3,
    /// Where whoever takes the object will bring it, and that side.
    pub(super) destination: Option<(Vec3, Side)>,
    /// The roles whose players work on it.
    pub(super) roles: Vec<Name>,
    /// The requests for teams that work on it.
    pub(super) requests: Vec<Name>,
}

#[derive(Debug)]
pub(super) struct Playbook {
    pub(super) errands: Vec<Errand>,
}

impl Playbook {
    pub(super) fn new(setting: &Setting, side: Side) -> Self {
        let own = setting.stage.rulebook.objectives.iter().filter(|objective| objective.side == side);
        Self { errands: own.filter_map(|objective| errand(setting, objective)).collect() }
    }

    pub(super) fn errand(&self, plan: Plan) -> Option<&Errand> {
        plan.errand.map(|number| &self.errands[number])
    }

    /// The roles of the ontology that a participant knows how to play.
    pub(super) fn roles(&self) -> impl Iterator<Item = Name> {
        self.errands.iter().flat_map(|errand| errand.roles.iter().copied())
    }
}

fn errand(setting: &Setting, objective: &Objective) -> Option<Errand> {
    let (stage, concepts) = (&setting.stage, setting.ontology.concepts());
    let (Goal::Carry { object, .. }
    | Goal::Escort { object }
    | Goal::Hold { object }
    | Goal::Reach { object, .. }) = objective.goal
    else {
        return None;
    };
    let destination = stage.rulebook.objectives.iter().find_map(|other| match other.goal {
        Goal::Carry { object: carried, to } if carried == object => {
            Some((stage.object(to)?.home, other.side))
        }
        _ => None,
    });
    let concept = objective.concept.and_then(|concept| concepts.id(concept.as_str()));
    let works_on_it = |output| concept.is_some_and(|concept| concepts.satisfies(output, concept));
    let roles = setting.ontology.roles().filter(|role| role.outputs.iter().copied().any(works_on_it));
    let requests = (setting.requests.iter()).filter(|(_, request)| {
        request.outputs.iter().filter_map(|output| concepts.id(output)).any(works_on_it)
    });
    let at_start = stage.object(object)?;
    Some(Errand {
        goal: objective.goal,
        object,
        subject: at_start.subject(),
        home: at_start.home,
        destination,
        roles: roles.map(|role| Name::new(&role.name)).collect(),
        requests: requests.map(|(name, _)| *name).collect(),
    })
}
