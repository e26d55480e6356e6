//! One side's objectives from the rulebook, resolved against the map and the ontology before the run starts.
//!
//! A resolved objective is an [`Errand`]. All the participants of a group share one [`Playbook`] of them.

use glam::Vec3;
use greenroom_world::games::{Goal, Objective, Rulebook, Verb};
use greenroom_world::{Name, Object, Side, Stage};
use rustc_hash::FxHashMap;

use super::plan::Plan;
use crate::runtime::Setting;

/// All that one side can work on.
#[derive(Debug)]
pub(super) struct Playbook {
    pub(super) errands: Vec<Errand>,
    /// Every object that the errands name, once each.
    pub(super) targets: Vec<Target>,
    /// Each of those objects' index in `targets`, by its id.
    pub(super) target_indices: FxHashMap<Name, usize>,
    /// Whether the participant's class heals those who are near it.
    pub(super) is_healer: bool,
}

/// One objective, with its object, roles and team requests looked up.
#[derive(Debug)]
pub(super) struct Errand {
    pub(super) objective: Objective,
    pub(super) target: Option<Target>,
    /// How many players must be at it at once.
    pub(super) crew: usize,
    /// The ontology's roles that work on this objective.
    pub(super) roles: Vec<Name>,
    /// The requests for teams that work on this objective.
    pub(super) requests: Vec<TeamRequest>,
}

/// A request that a participant can send to the mediator.
#[derive(Debug, Clone, Copy)]
pub(super) struct TeamRequest {
    pub(super) name: Name,
    /// Whether the team is to prevent an event, as a defence is, and not to bring one about.
    pub(super) is_preventive: bool,
}

/// An object that an objective is about.
#[derive(Debug, Clone, Copy)]
pub(super) struct Target {
    pub(super) id: Name,
    /// The subject of events about this object.
    pub(super) subject: Name,
    pub(super) home: Vec3,
    pub(super) initial_state: Name,
    /// Whether any side's players carry the object about.
    pub(super) is_portable: bool,
    /// Whether only one side carries the object, and that side carries nothing else. A rise in that side's
    /// score then shows that the object has been delivered.
    pub(super) is_sole_prize: bool,
    /// Whether the object's home is known from the start. A scattered object must be found.
    pub(super) is_home_known: bool,
    /// Where a carrier will bring the object. In an errand to carry it, this is that errand's destination.
    pub(super) destination: Option<Destination>,
}

/// Where an object is to be delivered, and by which side.
#[derive(Debug, Clone, Copy)]
pub(super) struct Destination {
    pub(super) position: Vec3,
    pub(super) side: Side,
}

impl Playbook {
    pub(super) fn new(setting: &Setting, side: Side) -> Self {
        let objectives = setting.stage.rulebook.objectives.iter().filter(|objective| objective.side == side);
        let errands: Vec<Errand> =
            objectives.filter_map(|objective| Errand::resolve(setting, objective)).collect();

        let mut targets: Vec<Target> = Vec::new();
        let mut target_indices = FxHashMap::default();
        for errand in &errands {
            let goal = errand.objective.goal;
            for id in [goal.object(), goal.load()].into_iter().flatten() {
                if !target_indices.contains_key(&id)
                    && let Some(target) = Target::resolve(&setting.stage, id, side)
                {
                    target_indices.insert(id, targets.len());
                    targets.push(target);
                }
            }
        }
        Self { errands, targets, target_indices, is_healer: false }
    }

    /// Drops the errands whose objective or verb needs a concept that is not among `capabilities`.
    pub(super) fn keep_errands_within(&mut self, capabilities: &[Name], rulebook: &Rulebook) {
        self.errands.retain(|errand| {
            let of_verb = verb_of(&errand.objective, rulebook).and_then(|verb| verb.needs);
            errand.objective.needs.iter().chain(&of_verb).all(|concept| capabilities.contains(concept))
        });
    }

    /// The object whose state is the state of a team's subject.
    pub(super) fn target_of(&self, subject: Name, stage: &Stage) -> Option<Target> {
        let id = stage.object_of(subject).map_or(subject, |object| object.id);
        self.target_indices.get(&id).map(|&index| self.targets[index])
    }

    /// Whether the work of a request can be done on this subject. An object that is only escorted, as the bomb is on
    /// its way to a site, is not what the request's events happen to.
    pub(super) fn can_be_subject(&self, subject: Name, request: Name) -> bool {
        self.errands.iter().any(|errand| {
            !matches!(errand.objective.goal, Goal::Escort { .. })
                && errand.target.is_some_and(|target| target.subject == subject)
                && errand.requests.iter().any(|served| served.name == request)
        })
    }

    /// The errand that a plan serves.
    pub(super) fn errand(&self, plan: Plan) -> Option<&Errand> {
        plan.errand_index.map(|index| &self.errands[index])
    }

    /// The object of the errand that a plan serves.
    pub(super) fn target(&self, plan: Plan) -> Option<Target> {
        self.errand(plan)?.target
    }
}

impl Errand {
    /// Returns `None` if the objective names an object that this map lacks.
    fn resolve(setting: &Setting, objective: &Objective) -> Option<Self> {
        let stage = &setting.stage;
        let target = if let Goal::Carry { object, to } = objective.goal {
            let destination = Destination { position: stage.object(to)?.home, side: objective.side };
            Some(Target { destination: Some(destination), ..Target::resolve(stage, object, objective.side)? })
        } else if let Some(object) = objective.goal.object() {
            Some(Target::resolve(stage, object, objective.side)?)
        } else {
            None
        };

        let roles = setting.roles_for(objective);
        let mut requests = Vec::new();
        for (&name, request) in setting.requests.iter() {
            if setting.serves(request, objective) {
                requests.push(TeamRequest { name, is_preventive: request.success.is_none() });
            }
        }
        let crew = objective.crew.or(verb_of(objective, &stage.rulebook).map(|verb| verb.crew)).unwrap_or(1);
        Some(Self { objective: objective.clone(), target, crew, roles, requests })
    }
}

impl Target {
    /// Returns `None` if the object is neither on the map nor scattered during the run.
    ///
    /// Where several sides may carry it, its destination is that of `side`, or else of the next side that has one.
    fn resolve(stage: &Stage, id: Name, side: Side) -> Option<Self> {
        let on_map = stage.object(id);
        let object = match on_map {
            Some(object) => *object,
            None if stage.is_scattered(id) => Object::new(id, id, None, Vec3::ZERO),
            None => return None,
        };
        let objectives = &stage.rulebook.objectives;
        let destination_of = |carriers: Side| {
            objectives.iter().find_map(|objective| match objective.goal {
                Goal::Carry { object, to } if object == id && objective.side == carriers => {
                    Some(Destination { position: stage.object(to)?.home, side: carriers })
                }
                _ => None,
            })
        };
        let destination = [side].into_iter().chain(stage.rulebook.rivals(side)).find_map(destination_of);
        Some(Self {
            id,
            subject: object.subject(),
            home: object.home,
            initial_state: object.state,
            is_portable: objectives.iter().any(|objective| objective.goal.load() == Some(id)),
            is_sole_prize: destination.is_some_and(|destination| is_sole_prize(stage, id, destination.side)),
            is_home_known: on_map.is_some(),
            destination,
        })
    }
}

fn verb_of<'a>(objective: &Objective, rulebook: &'a Rulebook) -> Option<&'a Verb> {
    match objective.goal {
        Goal::Use { verb, .. } => rulebook.verb(verb),
        _ => None,
    }
}

/// Whether exactly one objective either carries this object or has this side carry anything.
fn is_sole_prize(stage: &Stage, object: Name, side: Side) -> bool {
    let is_related = |objective: &&Objective| {
        objective.goal.load().is_some_and(|load| load == object || objective.side == side)
    };
    stage.rulebook.objectives.iter().filter(is_related).count() == 1
}
