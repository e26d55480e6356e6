//! One side's objectives, with their places, roles and requests looked up.

use glam::Vec3;
use greenroom_world::games::{Goal, Objective};
use greenroom_world::{Name, Object, Side};

use super::choice::Plan;
use crate::runtime::Setting;

/// An object that an objective is about.
#[derive(Debug, Clone, Copy)]
pub(super) struct Target {
    pub(super) id: Name,
    /// What events about it give as their subject.
    pub(super) subject: Name,
    pub(super) home: Vec3,
    pub(super) first_state: Name,
    /// Whether any side's players carry it about.
    pub(super) is_portable: bool,
    /// Whether only one side carries it, and that side nothing else, so that a score shows it delivered.
    pub(super) is_sole_prize: bool,
    /// Whether its place is known from the start. A scattered object must be found.
    pub(super) is_known: bool,
    /// Where whoever takes it will bring it, and that side. Of an errand to carry it, this is the errand's own.
    pub(super) destination: Option<(Vec3, Side)>,
}

/// One objective, ready to play.
#[derive(Debug)]
pub(super) struct Errand {
    pub(super) objective: Objective,
    pub(super) target: Option<Target>,
    /// The roles whose players work on it.
    pub(super) roles: Vec<Name>,
    /// The requests for teams that work on it, each with whether it is to prevent something.
    pub(super) requests: Vec<(Name, bool)>,
}

#[derive(Debug)]
pub(super) struct Playbook {
    pub(super) errands: Vec<Errand>,
    /// Every object that the errands name, once.
    pub(super) targets: Vec<Target>,
}

impl Playbook {
    pub(super) fn new(setting: &Setting, side: Side) -> Self {
        let own = setting.stage.rulebook.objectives.iter().filter(|objective| objective.side == side);
        let errands: Vec<Errand> = own.filter_map(|objective| errand(setting, objective)).collect();
        let mut targets: Vec<Target> = Vec::new();
        for goal in errands.iter().map(|errand| errand.objective.goal) {
            for id in [goal.object(), goal.load()].into_iter().flatten() {
                targets.extend(target(setting, id).filter(|_| targets.iter().all(|known| known.id != id)));
            }
        }
        Self { errands, targets }
    }

    pub(super) fn errand(&self, plan: Plan) -> Option<&Errand> {
        plan.errand.map(|number| &self.errands[number])
    }

    /// The roles of the ontology that a participant knows how to play.
    pub(super) fn roles(&self) -> impl Iterator<Item = Name> {
        self.errands.iter().flat_map(|errand| errand.roles.iter().copied())
    }
}

fn target(setting: &Setting, id: Name) -> Option<Target> {
    let (stage, at_start) = (&setting.stage, setting.stage.object(id));
    let unknown = || stage.is_scattered(id).then(|| Object::new(id, id, None, Vec3::ZERO));
    let (is_known, at_start) = (at_start.is_some(), at_start.copied().or_else(unknown)?);
    let objectives = || stage.rulebook.objectives.iter();
    let destination = objectives().find_map(|objective| match objective.goal {
        Goal::Carry { object, to } if object == id => Some((stage.object(to)?.home, objective.side)),
        _ => None,
    });
    Some(Target {
        id,
        subject: at_start.subject(),
        home: at_start.home,
        first_state: at_start.state,
        is_portable: objectives().any(|objective| objective.goal.load() == Some(id)),
        is_sole_prize: destination.is_some_and(|(_, side)| {
            objectives()
                .filter(|other| other.goal.load().is_some_and(|load| load == id || other.side == side))
                .count()
                == 1
        }),
        is_known,
        destination,
    })
}

fn errand(setting: &Setting, objective: &Objective) -> Option<Errand> {
    let concepts = setting.ontology.concepts();
    let concept = objective.concept.and_then(|concept| concepts.id(concept.as_str()));
    let works_on_it = |output| concept.is_some_and(|concept| concepts.satisfies(output, concept));
    let roles = setting.ontology.roles().filter(|role| role.outputs.iter().copied().any(works_on_it));
    let requests = (setting.requests.iter()).filter(|(_, request)| {
        request.outputs.iter().filter_map(|output| concepts.id(output)).any(works_on_it)
    });
    Some(Errand {
        objective: objective.clone(),
        target: match (objective.goal, objective.goal.object()) {
            (Goal::Carry { object, to }, _) => Some(Target {
                destination: Some((setting.stage.object(to)?.home, objective.side)),
                ..target(setting, object)?
            }),
            (_, Some(object)) => Some(target(setting, object)?),
            (_, None) => None,
        },
        roles: roles.map(|role| Name::new(&role.name)).collect(),
        requests: requests.map(|(name, request)| (*name, request.success.is_none())).collect(),
    })
}
