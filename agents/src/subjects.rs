//! The objects that a game's news is about, read from its rulebook.

use glam::Vec3;
use greenroom_world::games::Goal;
use greenroom_world::{Name, Object, Stage};

/// An object that reporters keep notes on and editors track, such as a flag or a control point.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Subject {
    /// The object as it is at the start of a run.
    pub(crate) object: Object,
    /// Whether players carry it about.
    pub(crate) is_carryable: bool,
    /// The place worth watching that is its home, such as a flag's base. It may be the object itself.
    pub(crate) watched_place: Option<Name>,
    /// Where players try to carry it to, if that is one place. Several rivals each want a flag at their own base.
    pub(crate) destination: Option<Vec3>,
}

/// Whatever players carry, then each place worth watching that is not just the home of such an object.
pub(crate) fn subjects(stage: &Stage) -> Vec<Subject> {
    let mut subjects = Vec::new();
    for &object in stage.objects.iter().filter(|object| is_carryable(object.id, stage)) {
        let home = watched_places(stage).find(|place| place.home == object.home);
        subjects.push(Subject {
            object,
            is_carryable: true,
            watched_place: home.map(|place| place.id),
            destination: destination_of(object.id, stage),
        });
    }
    for &place in watched_places(stage) {
        if subjects.iter().all(|subject| subject.watched_place != Some(place.id)) {
            subjects.push(Subject {
                object: place,
                is_carryable: false,
                watched_place: Some(place.id),
                destination: None,
            });
        }
    }
    subjects
}

fn watched_places(stage: &Stage) -> impl Iterator<Item = &Object> {
    stage.rulebook.watch.iter().filter_map(|&id| stage.object(id))
}

/// Whether some objective needs a player to carry the object.
fn is_carryable(object: Name, stage: &Stage) -> bool {
    stage.rulebook.objectives.iter().any(|objective| objective.goal.load() == Some(object))
}

fn destination_of(object: Name, stage: &Stage) -> Option<Vec3> {
    let mut places = stage.rulebook.objectives.iter().filter_map(|objective| match objective.goal {
        Goal::Carry { object: carried, to } if carried == object => stage.object(to).map(|place| place.home),
        _ => None,
    });
    let first = places.next()?;
    if places.all(|place| place == first) { Some(first) } else { None }
}
