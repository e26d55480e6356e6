//! The tuning values of a participant's choice of task.
//!
//! Each option has an *appeal* from 0 to 1, which is multiplied by the participant's weight for that task.
//! Most appeals rise linearly with *closeness*, which is 1 at the target and 0 far from it. Many fall with
//! *crowding*, the number of allies who are already on the job, so that a side spreads over its objectives.

use greenroom_world::Span;

/// An appeal that rises linearly with closeness to the target.
#[derive(Debug, Clone, Copy)]
pub(super) struct Appeal {
    /// The appeal far from the target.
    base: f32,
    /// What is added at the target itself.
    closeness_bonus: f32,
}

impl Appeal {
    pub(super) fn at(self, closeness: f32) -> f32 {
        self.base + self.closeness_bonus * closeness
    }
}

/// How fast a value falls with each ally on the same job: `value / (1 + per_ally * allies)`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Crowding {
    per_ally: f32,
}

impl Crowding {
    pub(super) fn reduce(self, value: f32, allies: usize) -> f32 {
        value / (1.0 + self.per_ally * allies as f32)
    }
}

// Choosing.

/// The current plan counts this share more than the others, so that a participant does not dither.
pub(super) const INERTIA: f32 = 0.1;
/// Closeness falls to 0 at this distance. For an object with a destination, the length of that trip is used.
pub(super) const CLOSENESS_RANGE_METRES: f32 = 60.0;

// Objects that are carried, such as flags.

/// Taking an object from where it belongs is the usual way to score.
pub(super) const TAKE_OBJECT: Appeal = Appeal { base: 0.6, closeness_bonus: 0.4 };
/// A dropped object is more urgent, since the enemy may return it at any moment.
pub(super) const TAKE_DROPPED_OBJECT: Appeal = Appeal { base: 0.8, closeness_bonus: 0.2 };
/// Guarding an object at its home has little appeal, unless it earns [`GUARD_OBJECT_BONUS`].
pub(super) const GUARD_OBJECT: Appeal = Appeal { base: 0.3, closeness_bonus: 0.2 };
/// The bonus for an unguarded object. It falls steeply, since one guard is usually enough.
pub(super) const GUARD_OBJECT_BONUS: f32 = 0.4;
pub(super) const GUARD_OBJECT_CROWDING: Crowding = Crowding { per_ally: 3.0 };
/// An enemy carrier is about to score, so it is worth chasing from anywhere.
pub(super) const CHASE_CARRIER: Appeal = Appeal { base: 0.8, closeness_bonus: 0.2 };
/// Touching an object, such as the side's own dropped flag, is urgent wherever the participant is.
pub(super) const TOUCH_OBJECT: Appeal = Appeal { base: 0.7, closeness_bonus: 0.3 };
/// An escort is of most use when it is already close.
pub(super) const ESCORT: Appeal = Appeal { base: 0.5, closeness_bonus: 0.5 };

// Objects that stay in one place, such as control points and bomb sites.

/// Capturing a point scores. Crowding is mild, since a contested point takes several players.
pub(super) const CAPTURE_POINT: Appeal = Appeal { base: 0.6, closeness_bonus: 0.4 };
pub(super) const CAPTURE_POINT_CROWDING: Crowding = Crowding { per_ally: 0.25 };
/// A point that the side holds has little appeal, but for the bonus that its first guard earns.
pub(super) const GUARD_POINT: Appeal = Appeal { base: 0.25, closeness_bonus: 0.2 };
pub(super) const GUARD_POINT_BONUS: f32 = 0.3;
pub(super) const GUARD_POINT_CROWDING: Crowding = Crowding { per_ally: 3.0 };
/// A point of the side's own that nobody has seen for this long may have been lost.
pub(super) const DOUBT_POINT_AFTER: Span = Span::seconds(15);
/// Checking on such a point ranks between guarding and capturing.
pub(super) const CHECK_POINT: Appeal = Appeal { base: 0.4, closeness_bonus: 0.3 };
pub(super) const CHECK_POINT_CROWDING: Crowding = Crowding { per_ally: 0.5 };
/// Guarding a site that the side must hold. The large bonus spreads the guards over the sites.
pub(super) const GUARD_SITE: Appeal = Appeal { base: 0.35, closeness_bonus: 0.2 };
pub(super) const GUARD_SITE_BONUS: f32 = 0.45;
pub(super) const GUARD_SITE_CROWDING: Crowding = Crowding { per_ally: 2.0 };
/// One touch is enough, so the first ally ahead halves [`TOUCH_OBJECT`] for a fixed object.
pub(super) const TOUCH_CROWDING: Crowding = Crowding { per_ally: 1.0 };
/// Using a verb, such as defusing a bomb, often decides the round.
pub(super) const USE_VERB: Appeal = Appeal { base: 0.75, closeness_bonus: 0.25 };
/// Multiplies [`USE_VERB`] while an enemy is in sight, since the work leaves a player exposed.
pub(super) const USE_VERB_IN_DANGER_FACTOR: f32 = 0.7;
/// Multiplies the appeal of an errand whose object was last seen in another state than the errand needs.
pub(super) const UNCERTAIN_STATE_FACTOR: f32 = 0.8;

// Hunting. Its appeal rises with what is known of an enemy's position.

pub(super) const HUNT_VISIBLE_ENEMY: f32 = 1.0;
pub(super) const HUNT_WITH_CLUE: Appeal = Appeal { base: 0.4, closeness_bonus: 0.4 };
pub(super) const HUNT_WITHOUT_CLUE: f32 = 0.3;

// Collecting items. The appeal is the need for the item, and falls with the square of its distance.

/// No item is worth a longer detour than this.
pub(super) const COLLECT_WITHIN_METRES: f32 = 14.0;
/// An item that is needed no more than this is ignored.
pub(super) const NEGLIGIBLE_NEED: f32 = 0.3;
/// These multiply the share of health or armour that is missing. Health matters more.
pub(super) const NEED_PER_MISSING_HEALTH: f32 = 1.4;
pub(super) const NEED_PER_MISSING_ARMOUR: f32 = 0.8;
/// A weapon that the body lacks is needed more than ammunition for one that it has.
pub(super) const NEED_FOR_NEW_WEAPON: f32 = 0.9;
pub(super) const NEED_FOR_AMMO: f32 = 0.6;
/// With fewer shots than this, a weapon needs ammunition.
pub(super) const LOW_AMMO: u16 = 5;

// Taking cover.

/// With this share of its health or more, a participant fights on.
pub(super) const COVER_BELOW_HEALTH: f32 = 0.6;
/// The appeal of cover reaches 1 when this share of health is missing.
pub(super) const FULL_COVER_AT_MISSING_HEALTH: f32 = 0.75;

// Teams.

/// Reduces the `team` feature for each non-member who is nearer to the team's target and heading there.
/// One such ally reduces it to 0.25.
pub(super) const NON_MEMBER_CROWDING: Crowding = Crowding { per_ally: 3.0 };
