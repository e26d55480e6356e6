//! What an agent has seen of the world's objects. Its annotations are worked out from that and not from the scene,
//! so that they cannot tell it of anything that it has not seen.

use crate::name::Name;
use crate::object::{Object, ObjectState};
use crate::percept::Percept;
use crate::stage::Stage;

/// The state of an object that has never been seen. No condition can name it, since conditions are trimmed.
const UNSEEN: Name = Name::fixed(" unseen");

/// The objects as one agent knows them.
pub(super) struct Knowledge {
    /// Each has the state in which it was last seen. One that is out of sight is taken to be at its home.
    pub(super) objects: Vec<Object>,
}

impl Knowledge {
    /// At first an agent knows only where the map puts each object. Scattered ones must be found.
    pub(super) fn new(stage: &Stage) -> Self {
        let mut objects = stage.objects.clone();
        for object in objects.iter_mut().filter(|object| object.state != ObjectState::STOWED) {
            object.state = UNSEEN;
        }
        Self { objects }
    }

    pub(super) fn take_in(&mut self, percept: &Percept, stage: &Stage) {
        for object in &mut self.objects {
            object.position = object.home;
        }
        for seen in &percept.objects {
            let known = self.objects.iter().position(|object| object.id == seen.id);
            let index = known.unwrap_or_else(|| {
                self.objects.push(Object::new(seen.id, seen.kind, seen.side, seen.position));
                self.objects.len() - 1
            });
            let object = &mut self.objects[index];
            object.position = seen.position;
            object.state = seen.state;
            object.carrier = seen.carrier;
            let has_known_home = index < stage.objects.len();
            if !has_known_home {
                object.home = seen.position;
            }
        }
    }
}
