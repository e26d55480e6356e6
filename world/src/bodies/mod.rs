//! Bodies and their equipment, as plain data.
//!
//! The `mechanics` module moves them and fires their weapons, and `senses` works out what they perceive.

mod impacts;
mod item;
mod physics;
mod projectile;
mod weapon;

use glam::Vec3;
pub use impacts::{Hurt, Strike, Warning};
pub use item::Item;
pub use physics::Physics;
pub use projectile::Projectile;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use weapon::{Weapon, WeaponKeys};

use crate::action::Deed;
use crate::name::{AgentId, Name};
use crate::problem::Problem;
use crate::side::Side;
use crate::time::{Span, Time};

/// A body as it really is: an upright cylinder.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Body {
    /// Whose it is.
    pub id: AgentId,
    /// Its side.
    pub side: Side,
    /// How well it aims.
    pub skill: Skill,
    /// Its speed, as a multiple of the world's.
    pub pace: f32,
    /// The probability that its part of the work on an incident goes well. No sense shows it.
    pub quality: f32,
    /// Its class, where the rules have classes.
    pub class: Option<Name>,
    /// What the damage that weapons do to it is divided by.
    pub toughness: f32,
    /// What the time that it takes to use a verb is divided by, where the game gives the verb a time.
    pub work_rate: f32,
    /// Where its feet are, in metres. `z` is up.
    pub position: Vec3,
    /// How it moved in the last tick, in metres a second.
    pub velocity: Vec3,
    /// The level direction that it faces, of length 1.
    pub facing: Vec3,
    /// How it is getting about.
    pub gait: Gait,
    /// From 1, unhurt, down to 0, dead.
    pub health: f32,
    /// From 0 to 1. It takes half of a weapon's damage.
    pub armour: f32,
    /// The weapon in its hand.
    pub weapon: Option<Name>,
    /// Its own points, which are not its side's score.
    pub points: i64,
    /// The direction from which it was hit in the last tick.
    pub hit_from: Option<Vec3>,
    /// The harm that it came to in the last tick.
    pub hurt: Option<Hurt>,
    /// The kind of item that it picked up in the last tick.
    pub took: Option<Name>,
    /// Whether it fired in the last tick.
    pub is_firing: bool,
    /// Whether it jumped in the last tick.
    pub has_jumped: bool,
    /// Whom it hit in the last tick.
    pub struck: Option<Strike>,
    /// Whether it hit an opponent in the last tick.
    pub hit_a_foe: bool,
    /// The verb that it used in the last tick, on a target within reach.
    pub deed: Option<Deed>,
    /// How many times it has tried to move for five seconds on end and got nowhere.
    pub times_stuck: u32,
    /// When it died, while it is dead.
    pub died_at: Option<Time>,
    /// What it ran into in the last tick.
    pub knock: Option<Warning>,
    /// Its shots for each of the rulebook's weapons. One that never runs out stays at 1.
    pub(crate) ammo: [u16; Weapon::MAX_KINDS],
    /// What annotations may tell it.
    pub(crate) insight: Insight,
}

impl Body {
    /// In metres. Two bodies can just pass in a corridor one cell wide.
    pub const RADIUS: f32 = 0.24;
    /// In metres.
    pub const HEIGHT: f32 = 1.8;
    /// From the feet to the eyes, where sight and shots start.
    pub const EYE: Vec3 = Vec3::new(0.0, 0.0, 1.6);
    /// From the feet to the best place to aim at. It is only just above low cover.
    pub const CHEST: Vec3 = Vec3::new(0.0, 0.0, 1.25);
    /// The greatest rise that a body can walk up, in metres.
    pub const STEP: f32 = 0.55;
    /// Within this many metres a body notices things whichever way it faces.
    pub const AWARENESS: f32 = 2.0;
    /// How long a dead body lies where it fell.
    pub const LIES_FOR: Span = Span::seconds(5);

    pub(crate) fn new(id: AgentId, side: Side, BodyPlan { skill, pace, quality, insight }: BodyPlan) -> Self {
        Self {
            id,
            side,
            skill,
            pace,
            quality,
            class: None,
            toughness: 1.0,
            work_rate: 1.0,
            position: Vec3::ZERO,
            velocity: Vec3::ZERO,
            facing: Vec3::X,
            gait: Gait::Stand,
            health: 1.0,
            armour: 0.0,
            weapon: None,
            points: 0,
            hit_from: None,
            hurt: None,
            took: None,
            is_firing: false,
            has_jumped: false,
            struck: None,
            hit_a_foe: false,
            deed: None,
            times_stuck: 0,
            died_at: None,
            knock: None,
            ammo: [0; Weapon::MAX_KINDS],
            insight,
        }
    }

    /// Forgets what lasts only one tick.
    pub(crate) fn begin_tick(&mut self) {
        self.hit_from = None;
        self.hurt = None;
        self.took = None;
        self.struck = None;
        self.knock = None;
        self.is_firing = false;
        self.has_jumped = false;
        self.hit_a_foe = false;
    }

    /// How fast it runs, in metres a second.
    pub fn top_speed(&self, physics: &Physics) -> f32 {
        (physics.speed * self.pace).clamp(0.0, Physics::MAX_SPEED)
    }

    /// A dead body is not in the way of anything, and cannot be seen.
    pub fn is_alive(&self) -> bool {
        self.health > 0.0
    }

    pub(crate) fn eye(&self) -> Vec3 {
        self.position + Self::EYE
    }

    /// The share of `ray` after which it enters a body whose feet are at `offset` from the ray's start.
    /// This is the intersection of a ray with an upright cylinder.
    #[inline]
    pub(crate) fn ray_entry(ray: Vec3, offset: Vec3) -> Option<f32> {
        let level = ray.truncate();
        let centre = offset.truncate();
        let side_share = first_contact(centre, level, Self::RADIUS)?;
        let heights = offset.z..=offset.z + Self::HEIGHT;
        if heights.contains(&(ray.z * side_share)) {
            return Some(side_share);
        }
        // A steep ray may yet come in by the head or the feet.
        let share = (ray.z * side_share).clamp(*heights.start(), *heights.end()) / ray.z;
        let is_hit = (side_share..=1.0).contains(&share) && (level * share).distance(centre) <= Self::RADIUS;
        is_hit.then_some(share)
    }
}

/// The share of `step` after which a point, heading for a circle at `offset`, touches it.
/// It is the smaller root of the quadratic for the intersection of a line with a circle.
#[inline]
pub(crate) fn first_contact(offset: glam::Vec2, step: glam::Vec2, radius: f32) -> Option<f32> {
    let approach = offset.dot(step);
    let discriminant =
        approach * approach - step.length_squared() * (offset.length_squared() - radius * radius);
    if approach <= 0.0 || discriminant < 0.0 {
        return None;
    }
    let share = ((approach - discriminant.sqrt()) / step.length_squared()).max(0.0);
    (share <= 1.0).then_some(share)
}

/// How a body is getting about.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Gait {
    /// Not trying to move.
    #[default]
    Stand,
    /// At up to half its top speed, without a sound.
    Walk,
    /// Faster, the way that it faces.
    Run,
    /// As fast, but sideways or backwards.
    Strafe,
    /// Jumping or falling.
    Air,
}

/// How well a body aims.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Skill {
    /// Off by 3.6 degrees, as a standard deviation.
    Novice,
    /// Off by 2.8 degrees.
    Average,
    /// Off by 2.2 degrees.
    #[default]
    Adept,
    /// Off by 1.5 degrees.
    Expert,
}

impl Skill {
    pub(crate) fn aim_error_radians(self) -> f32 {
        f32::to_radians(match self {
            Self::Novice => 3.6,
            Self::Average => 2.8,
            Self::Adept => 2.2,
            Self::Expert => 1.5,
        })
    }
}

/// How far the world's annotations may go beyond what an agent has seen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Insight {
    /// Annotations go by the states that it has seen, and those on events never reach it. This is for the press,
    /// whose task is to infer the events.
    States,
    /// Annotations go by the states that it has seen, and those on an event reach it if it witnessed the event.
    #[default]
    Witness,
    /// Annotations go by the true scene.
    Truth,
}

/// The body that a role asks for.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct BodyPlan {
    /// How well it aims.
    pub skill: Skill,
    /// Its speed, as a multiple of the world's.
    pub pace: f32,
    /// The probability that its part of the work on an incident goes well. No sense shows it.
    pub quality: f32,
    /// What annotations may tell it. The runtime sets it from what the agent offers, whatever the role asks for.
    #[doc(hidden)]
    pub insight: Insight,
}

impl BodyPlan {
    /// A body of this skill and pace.
    pub fn new(skill: Skill, pace: f32) -> Self {
        Self { skill, pace, quality: 1.0, insight: Insight::default() }
    }

    /// Refuses a pace that no body may have.
    pub fn check_pace(pace: f32) -> Result<(), Problem> {
        Problem::check_range("pace", pace, 0.25..=2.5)
    }
}

impl Default for BodyPlan {
    fn default() -> Self {
        Skill::default().into()
    }
}

impl From<Skill> for BodyPlan {
    fn from(skill: Skill) -> Self {
        Self::new(skill, 1.0)
    }
}
