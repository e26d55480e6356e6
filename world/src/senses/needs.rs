//! Which senses a role reads, so that the others need not be worked out.

/// The parts of a [`Percept`](crate::Percept) that are to be filled in. The others stay empty.
///
/// Leaving a sense out never changes what the rest of the percept holds, except that an attacker who is not among the
/// sightings is not named. The agent's own body, what it carries, chat, warnings and annotations are always there.
///
/// ```
/// # use greenroom_world::Senses;
/// let for_avoiding_collisions = Senses::ALL.bodies_within(2.0).without_sounds().without_items();
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Senses {
    pub(super) bodies_within: f32,
    pub(super) is_nearest_first: bool,
    pub(super) has_objects: bool,
    pub(super) has_items: bool,
    pub(super) has_sounds: bool,
}

impl Senses {
    /// The whole percept.
    pub const ALL: Self = Self {
        bodies_within: f32::INFINITY,
        is_nearest_first: true,
        has_objects: true,
        has_items: true,
        has_sounds: true,
    };

    /// The bodies in sight, with what they carry, and no other objects, items or sounds.
    pub const BODIES: Self = Self::ALL.without_objects().without_items().without_sounds();

    /// Leaves out the bodies that are more than so many metres away, and what they carry. Where positions are seen
    /// with noise, any body may seem nearer than it is, so none is left out.
    pub const fn bodies_within(self, metres: f32) -> Self {
        Self { bodies_within: metres, ..self }
    }

    /// Spares the sorting of bodies and their footsteps by distance. Their order is still the same for each seed.
    pub const fn in_any_order(self) -> Self {
        Self { is_nearest_first: false, ..self }
    }

    /// Leaves out the objects that nobody carries.
    pub const fn without_objects(self) -> Self {
        Self { has_objects: false, ..self }
    }

    /// Leaves out the pick-ups.
    pub const fn without_items(self) -> Self {
        Self { has_items: false, ..self }
    }

    /// Leaves out shots, footsteps and other sounds.
    pub const fn without_sounds(self) -> Self {
        Self { has_sounds: false, ..self }
    }
}
