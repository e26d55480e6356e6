//! The objects that a game's news is about, read from its rulebook.

use glam::Vec3;
use greenroom_world::games::Goal;
use greenroom_world::{Name, Object, Stage};

/// An object that reporters keep notes on.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Subject {
    /// As it starts.
    pub(crate) object: Object,
    /// Whether players carry it about.
    pub(crate) is_load: bool,
    /// The place worth watching that is its home, which may be the object itself.
    pub(crate) place: Option<Name>,
    /// Where it is to be carried.
    pub(crate) destination: Option<Vec3>,
}

/// Whatever players carry, then each place worth watching that is not just the home of such a thing.
pub(crate) fn subjects(stage: &Stage) -> Vec<Subject> {
    let places = || stage.rulebook.watch.iter().filter_map(|&id| stage.object(id));
    let is_load = |object: &&Object| {
        stage.rulebook.objectives.iter().any(|objective| objective.goal.load() == Some(object.id))
    };
    let load = |&object: &Object| Subject {
        object,
        is_load: true,
        place: places().find(|place| place.home == object.home).map(|place| place.id),
        destination: stage.rulebook.objectives.iter().find_map(|objective| match objective.goal {
            Goal::Carry { object: carried, to } if carried == object.id => Some(stage.object(to)?.home),
            _ => None,
        }),
    };
    let mut subjects: Vec<Subject> = stage.objects.iter().filter(is_load).map(load).collect();
    for &object in places() {
        if subjects.iter().all(|subject| subject.place != Some(object.id)) {
            subjects.push(Subject { object, is_load: false, place: Some(object.id), destination: None });
        }
    }
    subjects
}
