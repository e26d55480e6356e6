//! Choosing a weapon, aiming and firing.

use glam::Vec3;

use super::projectiles;
use crate::action::Action;
use crate::bodies::{Body, Projectile, Weapon};
use crate::field::{Field, Wound, wounds};
use crate::name::AgentId;
use crate::scene::Scene;
use crate::side::Side;
use crate::sound::Sound;
use crate::spaces::Space;

/// The cosine of the widest angle between facing and aim, about 25 degrees.
const AIM_CONE: f32 = 0.9;

/// All shots fly before any wound counts, so two bodies can kill each other.
pub(crate) fn resolve(field: &mut Field, actions: &[&Action]) {
    let (stage, mut wounds) = (field.stage.clone(), Vec::new());
    projectiles::fly(field, &mut wounds);
    for (shooter, action) in actions.iter().enumerate().filter(|_| stage.rulebook.armed) {
        let Some((weapon, direction)) = pull_trigger(field, shooter, action) else { continue };
        let Body { id, side, position, .. } = field.scene.bodies[shooter];
        let (eye, range, space) = (position + Body::EYE, field.scene.physics.sight, stage.space.as_ref());
        field.scene.sounds.push(Sound::by(id, Sound::SHOT, position));
        if weapon.speed > 0.0 {
            let velocity = direction * weapon.speed;
            let shot = Projectile { shooter: id, side, weapon, position: eye, velocity, metres_left: range };
            field.scene.projectiles.push(shot);
        } else if let Some((share, victim)) = first_in_line(&field.scene, space, id, eye, direction * range)
            && space.is_clear(eye, eye + direction * range * share)
        {
            let Weapon { name: cause, damage, .. } = weapon;
            wounds.push(Wound { victim, by: Some((id, side)), cause, damage, from: -direction });
        }
    }
    wounds::by_weapons(field, wounds);
}

/// Fires if the body can, and gives the direction in which the shot really flies.
fn pull_trigger(field: &mut Field, shooter: usize, action: &Action) -> Option<(Weapon, Vec3)> {
    let Field { scene, inner, stage, .. } = field;
    let (body, inner, weapons) = (&mut scene.bodies[shooter], &mut inner[shooter], &stage.rulebook.weapons);
    let loaded = |ammo: [u16; Weapon::MAX_KINDS]| (0..weapons.len()).filter(move |&kind| ammo[kind] > 0);
    let find = |ammo, name| loaded(ammo).find(|&kind| weapons[kind].name == name);
    if let Some(wanted) = action.weapon.filter(|&wanted| find(body.ammo, wanted).is_some()) {
        body.weapon = Some(wanted);
    }
    let target = action.fire.filter(|_| body.side != Side::Green && body.deed.is_none())?;
    let wanted = stage.space.offset(body.eye(), target).try_normalize()?;
    let across = wanted.cross(Vec3::Z).try_normalize()?;
    if scene.time < inner.reloaded_at || Vec3::Z.cross(across).dot(body.facing) < AIM_CONE {
        return None;
    }
    let kind = body.weapon.and_then(|held| find(body.ammo, held)).or_else(|| loaded(body.ammo).next())?;
    let weapon = weapons[kind];
    body.ammo[kind] -= u16::from(weapon.ammo > 0);
    let next = Some(kind).filter(|&kind| body.ammo[kind] > 0).or_else(|| loaded(body.ammo).next());
    (body.weapon, body.is_firing) = (next.map(|kind| weapons[kind].name), true);
    inner.reloaded_at = scene.time + weapon.reload;

    let spread = body.skill.aim_error_radians() * scene.physics.aim_noise;
    let mut error = || inner.rng.normal() as f32 * spread;
    Some((weapon, (wanted + across * error() + across.cross(wanted) * error()).normalize()))
}

/// The first body that `ray` meets, walls or not, with the share of the ray before it.
pub(super) fn first_in_line(
    scene: &Scene,
    space: &dyn Space,
    shooter: AgentId,
    start: Vec3,
    ray: Vec3,
) -> Option<(f32, usize)> {
    (scene.near(space, start, ray.length() + Body::HEIGHT + Body::RADIUS).into_iter())
        .filter_map(|(place, offset)| Some((Body::met_by(ray, offset)?, place)))
        .filter(|&(_, place)| scene.bodies[place].id != shooter)
        .min_by(|a, b| a.0.total_cmp(&b.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bodies::{BodyPlan, Skill, Warning};
    use crate::name::Name;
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
    fn without_friendly_fire_a_friend_stops_a_shot_unhurt() {
        for (friendly_fire, health) in [(true, 0.75), (false, 1.0)] {
            let bodies = [("red-1", at(3, 1)), ("red-2", at(4, 1)), ("blue-1", at(6, 1))];
            let mut pitch = Pitch::new(RANGE, &bodies);
            pitch.physics().friendly_fire = friendly_fire;
            duel(&mut pitch, &[("red-1", "blue-1")], 1);
            assert_eq!((pitch.body("red-2").health, pitch.body("blue-1").health), (health, 1.0));
        }
    }

    #[test]
    fn armour_takes_half_of_each_hit_while_it_lasts() {
        let mut pitch = Pitch::new(RANGE, &[("red-1", at(3, 1)), ("blue-1", at(4, 1))]);
        pitch.world.body_mut("blue-1").armour = 0.125;
        duel(&mut pitch, &[("red-1", "blue-1")], 5);
        assert_eq!((pitch.body("blue-1").health, pitch.body("blue-1").armour), (0.625, 0.0));
    }

    #[test]
    fn aim_is_perfect_without_noise_and_follows_a_change_of_skill() {
        let hits = |noise, skill| {
            let mut pitch = Pitch::new(RANGE, &[("red-1", at(0, 1)), ("blue-1", at(15, 1))]);
            (pitch.physics().aim_noise, pitch.physics().damage) = (noise, 0.0);
            pitch.world.body_mut("red-1").skill = skill;
            let mut shot = || (duel(&mut pitch, &[("red-1", "blue-1")], 1), pitch.body("red-1").struck).1;
            (0..800).filter_map(|_| shot()).count()
        };
        assert_eq!(hits(0.0, Skill::Novice), 200);
        assert!(hits(1.0, Skill::Novice) + 20 < hits(1.0, Skill::Expert));
    }

    fn armed_with(weapon: &'static str, bodies: &[(&str, Vec3)]) -> Pitch {
        let (mut pitch, weapon) = (Pitch::new(RANGE, bodies), Name::fixed(weapon));
        pitch.physics().aim_noise = 0.0;
        assert!(pitch.field().give(AgentId::new("red-1"), weapon));
        pitch.act(&[("red-1", Action { weapon: Some(weapon), ..Action::default() })]);
        pitch
    }

    #[test]
    fn an_empty_weapon_gives_way_to_the_pistol() {
        let mut pitch = armed_with("rifle", &[("red-1", at(3, 1)), ("blue-1", at(9, 1))]);
        pitch.physics().damage = 0.0;
        duel(&mut pitch, &[("red-1", "blue-1")], 4 * 19);
        assert_eq!(pitch.percept("red-1").weapons[1].ammo, Some(1));
        duel(&mut pitch, &[("red-1", "blue-1")], 1);
        assert_eq!(pitch.body("red-1").weapon, Some(Weapon::PISTOL.name));
    }

    #[test]
    fn a_projectile_gives_warning_takes_its_time_and_hurts_those_around() {
        let bodies = [("red-1", at(1, 1)), ("blue-1", at(9, 1)), ("blue-2", at(9, 0)), ("blue-3", at(13, 1))];
        let mut pitch = armed_with("launcher", &bodies);
        pitch.world.body_mut("blue-1").facing = -Vec3::X;
        duel(&mut pitch, &[("red-1", "blue-1")], 1);
        let [Warning::Incoming { from, seconds }] = pitch.percept("blue-1").warnings[..] else { panic!() };
        assert!(from.x < -0.99 && (seconds - 0.5).abs() < 0.01);
        assert_eq!(pitch.percept("blue-2").warnings, [], "it has its back turned");
        pitch.wait(4);
        assert_eq!(pitch.body("blue-1").health, 1.0);
        pitch.wait(1);
        let [direct, near, far] = ["blue-1", "blue-2", "blue-3"].map(|name| pitch.body(name).health);
        assert!((direct - 0.2).abs() < 1e-6 && near > direct && near < 1.0 && far == 1.0, "{near} {far}");
    }

    #[test]
    fn a_projectile_can_be_sidestepped_and_a_wall_shields_from_its_blast() {
        let mut pitch = armed_with("launcher", &[("red-1", at(1, 1)), ("blue-1", at(9, 1))]);
        duel(&mut pitch, &[("red-1", "blue-1")], 1);
        (0..20).for_each(|_| drop(pitch.act(&[("blue-1", crate::testing::walk(-Vec3::Y))])));
        assert!(pitch.body("blue-1").health == 1.0 && pitch.world.scene().projectiles.is_empty());

        let mut pitch = armed_with("launcher", &[("red-1", at(9, 2)), ("blue-1", at(11, 2))]);
        duel(&mut pitch, &[("red-1", "blue-1")], 2);
        assert!(pitch.body("blue-1").health == 1.0 && pitch.body("red-1").health < 0.5);
    }

    #[test]
    fn a_shot_from_above_hits_and_is_heard_by_all_but_its_shooter() {
        let mut pitch = Pitch::new(
            "R.....B\n999....",
            &[("red-1", at(2, 1).with_z(4.5) + Vec3::X * 0.6), ("blue-1", at(4, 1))],
        );
        pitch.physics().aim_noise = 0.0;
        let (name, fire) = shoot(&pitch, "red-1", "blue-1");
        pitch.act(&[(name, Action { movement: -Vec3::X, ..fire })]);
        assert_eq!(pitch.body("blue-1").health, 0.75);
        assert_eq!(
            (pitch.percept("red-1").sounds.len(), pitch.percept("blue-1").sounds[0].kind),
            (0, Sound::SHOT)
        );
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
