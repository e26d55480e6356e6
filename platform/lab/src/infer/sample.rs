//! One player in one second: the situations that it is in, and measures of what it does next.
//!
//! The network was fitted on these definitions in this order, so any change to them needs a new fit.

use greenroom_engine::observers::behaviour::{DISTANCE_COLUMNS, OWN_BASE};

// Indices into `DISTANCE_COLUMNS`, the columns of distances. The first `TASK_COUNT` are to the objects of tasks.
pub(super) const ATTACK: usize = 0;
const DEFEND: usize = 1;
const ESCORT: usize = 2;
const CHASE: usize = 3;
const RETURN: usize = 4;
const USE: usize = 5;
const TASK_COUNT: usize = 6;
const ITEM: usize = 7;
const FOE_BASE: usize = 9;

/// A player within this distance of its base is at home.
const AT_HOME_METRES: f64 = 12.0;
// The distances within which a teammate to escort, a thief to chase and a pick-up count as near.
const NEAR_ESCORT_METRES: f64 = 25.0;
const NEAR_CHASE_METRES: f64 = 15.0;
const NEAR_ITEM_METRES: f64 = 6.0;
/// A player within this distance of a teammate to escort is with that teammate.
const ESCORTING_METRES: f64 = 5.0;
/// The distance at which closeness, which is 1 at no distance, has fallen to a half.
const HALF_CLOSENESS_METRES: f64 = 6.0;
/// How far a player runs in a second.
const RUN_METRES: f64 = 4.0;
/// A player that moves this far in a second has respawned.
const RESPAWN_METRES: f64 = 11.0;
/// A player with less health than this, out of 100, may take cover.
const HURT_HEALTH: f64 = 60.0;

pub(super) const SITUATION_COUNT: usize = 19;
// Indices of the last two situations.
pub(super) const HURT_NEAR_FOES: usize = SITUATION_COUNT - 2;
pub(super) const NEAR_ITEM: usize = SITUATION_COUNT - 1;
/// Four measures of the player itself, and two for each distance.
pub(super) const MEASURE_COUNT: usize = 4 + 2 * DISTANCE_COLUMNS.len();

/// One row of `behaviour.csv`.
pub(super) struct Sample {
    /// The row's line in the file.
    pub(super) line: usize,
    pub(super) second: i64,
    pub(super) position: [f64; 2],
    pub(super) health: f64,
    pub(super) is_using: bool,
    pub(super) is_carrying: bool,
    pub(super) sees_foes: bool,
    /// The metres for each of `DISTANCE_COLUMNS`, or `None` where there is nothing of the kind.
    pub(super) distances: [Option<f64>; DISTANCE_COLUMNS.len()],
}

pub(super) fn is_at_home(metres_to_own_base: Option<f64>) -> bool {
    metres_to_own_base.is_some_and(|metres| metres < AT_HOME_METRES)
}

impl Sample {
    /// Which situations the player is in. Each names options that compete, and what tips the balance between
    /// them. `is_guarded` says whether a teammate is at home.
    pub(super) fn situations(&self, is_guarded: bool) -> [bool; SITUATION_COUNT] {
        let can = |task: usize| self.distances[task].is_some();
        // Every comparison with a missing distance is false.
        let metres = |index: usize| self.distances[index].unwrap_or(f64::NAN);
        let can_attack_or_defend = can(ATTACK) && can(DEFEND);
        let is_near_home = metres(OWN_BASE) < metres(FOE_BASE) / 2.0;
        let is_in_foe_half = metres(FOE_BASE) < metres(OWN_BASE);
        let open_tasks = self.distances[..TASK_COUNT].iter().flatten().count();
        [
            can_attack_or_defend && is_near_home && is_guarded,
            can_attack_or_defend && is_near_home && !is_guarded,
            can_attack_or_defend && !is_near_home && !is_in_foe_half,
            can_attack_or_defend && is_in_foe_half,
            can(ATTACK) && can(CHASE) && !is_in_foe_half,
            can(ATTACK) && can(CHASE) && is_in_foe_half,
            can(ATTACK) && can(RETURN),
            can(DEFEND) && metres(ESCORT) < NEAR_ESCORT_METRES,
            can(DEFEND) && metres(ESCORT) >= NEAR_ESCORT_METRES && is_guarded,
            can(DEFEND) && metres(ESCORT) >= NEAR_ESCORT_METRES && !is_guarded,
            metres(ESCORT) < metres(CHASE),
            metres(ESCORT) >= metres(CHASE),
            can(ATTACK) && metres(CHASE) < NEAR_CHASE_METRES,
            can(ESCORT) && can(RETURN),
            can(USE),
            open_tasks == 1 && !can(USE),
            open_tasks == 0,
            self.health < HURT_HEALTH && self.sees_foes,
            metres(ITEM) < NEAR_ITEM_METRES,
        ]
    }

    /// Whether the player stays alive from this second to the next.
    pub(super) fn survives_until(&self, next: &Self) -> bool {
        self.health > 0.0 && next.health > 0.0 && self.metres_to(next) < RESPAWN_METRES
    }

    fn metres_to(&self, next: &Self) -> f64 {
        libm::hypot(next.position[0] - self.position[0], next.position[1] - self.position[1])
    }

    /// What the player does until the next second, as `MEASURE_COUNT` numbers from -1 to 1.
    pub(super) fn measures(&self, next: &Self) -> Vec<f64> {
        let speed = (self.metres_to(next) / RUN_METRES).min(1.0);
        let is_escorting = next.distances[ESCORT].is_some_and(|metres| metres < ESCORTING_METRES);
        let mut measures = Vec::with_capacity(MEASURE_COUNT);
        measures.extend([speed, self.is_using.into(), next.is_carrying.into(), is_escorting.into()]);
        for (before, after) in self.distances.into_iter().zip(next.distances) {
            let approach = before.zip(after).map_or(0.0, |(before, after)| (before - after) / RUN_METRES);
            measures.push(approach.clamp(-1.0, 1.0));
        }
        for distance in self.distances {
            let closeness =
                distance.map_or(0.0, |metres| 1.0 / (1.0 + metres.max(0.0) / HALF_CLOSENESS_METRES));
            measures.push(closeness);
        }
        measures
    }
}
