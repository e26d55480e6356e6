//! Shots, wounds and deaths. Shots hit at once, and hit friends too.

use glam::Vec3;
use serde_json::json;

use super::{Body, Inner, Physics};
use crate::{Action, Event, Rng, Scene, Side, Sound, Span, Stage, Time};

/// The cosine of the widest angle between facing and aim, about 25 degrees.
const AIM_CONE: f32 = 0.9;
const RECOVERY_DELAY: Span = Span::seconds(4);
const POINTS_FOR_OPPONENT: i64 = 1;
const POINTS_FOR_FRIEND: i64 = -1;
const POINTS_FOR_NEUTRAL: i64 = -3;

struct Hit {
    shooter: usize,
    victim: usize,
    direction: Vec3,
}

/// All shots fly before any wound counts, so two bodies can kill each other.
pub(crate) fn resolve(
    scene: &mut Scene,
    inner: &mut [Inner],
    actions: &[Action],
    stage: &Stage,
    referee: &mut Rng,
    events: &mut Vec<Event>,
) {
    scene.sounds.clear();
    let mut hits = Vec::new();
    for (shooter, action) in actions.iter().enumerate() {
        scene.bodies[shooter].hit_from = None;
        let body = &scene.bodies[shooter];
        let Some(direction) =
            action.fire.and_then(|target| aim(body, &mut inner[shooter], target, scene.time, stage))
        else {
            continue;
        };
        scene.sounds.push(Sound { kind: Sound::SHOT, position: body.position });
        hits.extend(first_in_line(scene, shooter, direction, stage).map(|victim| Hit {
            shooter,
            victim,
            direction,
        }));
    }
    hits.sort_by_key(|hit| hit.victim);
    for volley in hits.chunk_by(|a, b| a.victim == b.victim) {
        let Some(credited) = referee.pick(volley) else { continue };
        let victim = &mut scene.bodies[credited.victim];
        // Without the margin, rounding would let ten hits of a tenth leave a body alive.
        let left = victim.health - stage.physics.damage * volley.len() as f32;
        victim.health = if left > 1e-4 { left } else { 0.0 };
        victim.hit_from = Some(-credited.direction);
        inner[credited.victim].last_hit_at = scene.time;
        if !victim.is_alive() {
            events.push(credit_kill(scene, credited));
        }
    }
}

/// Pulls the trigger if the body can, and gives the direction in which the shot really flies.
fn aim(body: &Body, inner: &mut Inner, target: Vec3, now: Time, stage: &Stage) -> Option<Vec3> {
    let wanted = stage.space.offset(body.eye(), target).try_normalize()?;
    let across = wanted.cross(Vec3::Z).try_normalize()?;
    let facing_it = Vec3::Z.cross(across).dot(body.facing) >= AIM_CONE;
    if body.side == Side::Green || !stage.rulebook.armed || now < inner.reloaded_at || !facing_it {
        return None;
    }
    inner.reloaded_at = now + stage.physics.reload;
    let mut error = || inner.rng.normal() as f32 * inner.skill.aim_error_radians();
    Some((wanted + across * error() + across.cross(wanted) * error()).normalize())
}

fn first_in_line(scene: &Scene, shooter: usize, direction: Vec3, stage: &Stage) -> Option<usize> {
    let (body, range) = (&scene.bodies[shooter], stage.physics.sight);
    let ray = direction * range;
    let (share, victim) = (scene.near(stage, body.position, range).filter(|(place, _)| *place != shooter))
        .filter_map(|(place, offset)| Some((Body::met_by(ray, offset - Body::EYE)?, place)))
        .min_by(|a, b| a.0.total_cmp(&b.0))?;
    stage.space.is_clear(body.eye(), body.eye() + ray * share).then_some(victim)
}

fn credit_kill(scene: &mut Scene, hit: &Hit) -> Event {
    let Body { id, side, position, .. } = scene.bodies[hit.victim];
    let killer = &mut scene.bodies[hit.shooter];
    killer.points += match side {
        Side::Green => POINTS_FOR_NEUTRAL,
        _ if side == killer.side => POINTS_FOR_FRIEND,
        _ => POINTS_FOR_OPPONENT,
    };
    let kill = Event::new(scene.time, Event::KILL, id.name(), Some(killer.id));
    Event { place: Some(position), data: json!({ "side": side }), ..kill }
}

pub(crate) fn recover(body: &mut Body, inner: &Inner, now: Time, physics: &Physics) {
    if now - inner.last_hit_at >= RECOVERY_DELAY {
        body.health = (body.health + physics.recovery * Span::TICK.as_seconds() as f32).min(1.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::AgentId;
    use crate::bodies::{BodyPlan, Skill};
    use crate::testing::{Pitch, at};

    const RANGE: &str = "R..............B\n................\n.....o....#.....";

    fn shoot(pitch: &Pitch, shooter: &'static str, target: &str) -> (&'static str, Action) {
        let target = pitch.body(target).position + Body::CHEST;
        let look = Some(target - pitch.body(shooter).position);
        (shooter, Action { look, fire: Some(target), ..Action::default() })
    }

    fn duel(pitch: &mut Pitch, pairs: &[(&'static str, &str)], ticks: usize) -> Vec<String> {
        let actions: Vec<_> = pairs.iter().map(|(shooter, target)| shoot(pitch, shooter, target)).collect();
        (0..ticks).flat_map(|_| pitch.act(&actions)).collect()
    }

    /// The share of shots that hit `target` from the first cell of its row.
    fn accuracy(skill: Skill, target: Vec3) -> f32 {
        let mut pitch = Pitch::new(RANGE, &[("blue-1", target)]);
        pitch.world.join(AgentId::new("red-1"), Side::Red, BodyPlan::from(skill));
        pitch.world.body_mut("red-1").position = target.with_x(0.5);
        let mut hits = 0;
        for _ in 0..4000 {
            pitch.world.body_mut("blue-1").health = 1.0;
            duel(&mut pitch, &[("red-1", "blue-1")], 1);
            hits += usize::from(pitch.body("blue-1").hit_from.is_some());
        }
        hits as f32 / 1000.0
    }

    #[test]
    fn aim_improves_with_each_level_of_skill() {
        let levels = [Skill::Novice, Skill::Average, Skill::Adept, Skill::Expert];
        let shares = levels.map(|skill| accuracy(skill, at(9, 1)));
        assert!(shares.is_sorted_by(|worse, better| worse + 0.03 < *better), "{shares:?}");
    }

    #[test]
    fn low_cover_stops_some_shots_and_a_wall_stops_all() {
        let (open, covered) = (accuracy(Skill::Adept, at(6, 1)), accuracy(Skill::Adept, at(6, 2)));
        assert!(covered > 0.0 && covered < 0.8 * open, "{covered} {open}");
        assert_eq!(accuracy(Skill::Expert, at(11, 2)), 0.0);
    }

    #[test]
    fn two_bodies_can_kill_each_other_in_one_tick() {
        let mut pitch = Pitch::new(RANGE, &[("red-1", at(3, 1)), ("blue-1", at(4, 1))]);
        pitch.world.body_mut("blue-1").facing = -Vec3::X;
        let events = duel(&mut pitch, &[("red-1", "blue-1"), ("blue-1", "red-1")], 13);
        assert_eq!(events, ["kill blue-1 red-1", "kill red-1 blue-1"]);
    }

    #[test]
    fn green_takes_the_shots_meant_for_another_and_costs_its_killer() {
        let mut pitch =
            Pitch::new(RANGE, &[("red-1", at(3, 1)), ("green-1", at(4, 1)), ("blue-1", at(6, 1))]);
        assert_eq!(duel(&mut pitch, &[("red-1", "blue-1")], 13), ["kill green-1 red-1"]);
        assert_eq!((pitch.body("red-1").points, pitch.body("blue-1").health), (-3, 1.0));
    }

    #[test]
    fn green_cannot_shoot() {
        let mut pitch = Pitch::new(RANGE, &[("green-1", at(3, 1)), ("blue-1", at(4, 1))]);
        duel(&mut pitch, &[("green-1", "blue-1")], 20);
        assert_eq!(pitch.body("blue-1").health, 1.0);
    }

    #[test]
    fn the_dead_respawn_whole_near_their_base() {
        let mut pitch = Pitch::new(RANGE, &[("blue-1", at(1, 1))]);
        pitch.world.body_mut("blue-1").health = 0.0;
        duel(&mut pitch, &[], 50);
        assert!(!pitch.body("blue-1").is_alive());
        duel(&mut pitch, &[], 1);
        assert_eq!(pitch.body("blue-1").health, 1.0);
        assert!(pitch.body("blue-1").position.distance(at(15, 0)) < 12.0);
    }
}
