//! Choosing a weapon, aiming and firing.

use glam::Vec3;

use super::hits::first_hit;
use super::projectiles;
use crate::action::Action;
use crate::bodies::{Body, Projectile, Weapon};
use crate::field::{Field, Wound, wounds};
use crate::name::Name;
use crate::side::Side;
use crate::sound::Sound;

/// The cosine of the widest angle between facing and aim, about 25 degrees.
const AIM_CONE: f32 = 0.9;

/// Resolves the shots of one tick. All fly before any wound counts, so two bodies can kill each other.
pub(crate) fn resolve(field: &mut Field, actions: &[&Action]) {
    let mut wounds = Vec::new();
    projectiles::fly(field, &mut wounds);
    if field.stage.rulebook.armed {
        for (shooter, action) in actions.iter().enumerate() {
            if let Some((weapon, direction)) = pull_trigger(field, shooter, action) {
                launch(field, shooter, weapon, direction, &mut wounds);
            }
        }
    }
    wounds::inflict_by_weapons(field, wounds);
}

/// Starts a projectile, or for a weapon that hits at once, adds any wound that it makes to `wounds`.
fn launch(field: &mut Field, shooter: usize, weapon: Weapon, direction: Vec3, wounds: &mut Vec<Wound>) {
    let Field { scene, stage, .. } = field;
    let space = stage.space.as_ref();
    let Body { id, side, position, .. } = scene.bodies[shooter];
    let eye = position + Body::EYE;
    let range = scene.physics.sight;
    scene.sounds.push(Sound::by(id, Sound::SHOT, position));
    if weapon.speed > 0.0 {
        let velocity = direction * weapon.speed;
        scene.projectiles.push(Projectile {
            shooter: id,
            side,
            weapon,
            position: eye,
            velocity,
            metres_left: range,
        });
    } else if let Some(hit) = first_hit(scene, space, id, eye, direction * range)
        && space.is_clear(eye, eye + direction * range * hit.share)
    {
        wounds.push(Wound {
            victim: hit.victim,
            by: Some((id, side)),
            cause: weapon.name,
            damage: weapon.damage,
            from: -direction,
        });
    }
}

/// Changes weapon if the action asks to, and fires if the body can. Gives the weapon that fired, and the
/// direction in which the shot flies after the error of aim.
fn pull_trigger(field: &mut Field, shooter: usize, action: &Action) -> Option<(Weapon, Vec3)> {
    let Field { scene, body_states, stage, .. } = field;
    let body = &mut scene.bodies[shooter];
    let state = &mut body_states[shooter];
    let weapons = &stage.rulebook.weapons;
    if let Some(wanted) = action.weapon
        && find_loaded(body, weapons, wanted).is_some()
    {
        body.weapon = Some(wanted);
    }

    let target = action.fire?;
    if body.side == Side::Green || body.deed.is_some() {
        return None;
    }
    let aim = stage.space.offset(body.eye(), target).try_normalize()?;
    let sideways = aim.cross(Vec3::Z).try_normalize()?;
    let level_aim = Vec3::Z.cross(sideways);
    if scene.time < state.reloaded_at || level_aim.dot(body.facing) < AIM_CONE {
        return None;
    }
    let weapon = spend_shot(body, weapons)?;
    body.is_firing = true;
    state.reloaded_at = scene.time + weapon.reload;

    let spread = body.skill.aim_error_radians() * scene.physics.aim_noise;
    let sideways_error = state.rng.normal() as f32 * spread;
    let upward_error = state.rng.normal() as f32 * spread;
    let direction = aim + sideways * sideways_error + sideways.cross(aim) * upward_error;
    Some((weapon, direction.normalize()))
}

/// Takes a shot from the weapon in hand, or else from the first that is loaded, and gives that weapon.
/// If it is then empty, the body changes to the first that is loaded.
fn spend_shot(body: &mut Body, weapons: &[Weapon]) -> Option<Weapon> {
    let in_hand = body.weapon.and_then(|name| find_loaded(body, weapons, name));
    let index = in_hand.or_else(|| first_loaded(body, weapons))?;
    let weapon = weapons[index];
    let can_run_out = weapon.ammo > 0;
    if can_run_out {
        body.ammo[index] -= 1;
    }
    let next = if body.ammo[index] > 0 { Some(index) } else { first_loaded(body, weapons) };
    body.weapon = next.map(|next| weapons[next].name);
    Some(weapon)
}

/// The index of the weapon called `name`, if the body has shots for it.
fn find_loaded(body: &Body, weapons: &[Weapon], name: Name) -> Option<usize> {
    (0..weapons.len()).find(|&index| body.ammo[index] > 0 && weapons[index].name == name)
}

fn first_loaded(body: &Body, weapons: &[Weapon]) -> Option<usize> {
    (0..weapons.len()).find(|&index| body.ammo[index] > 0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bodies::{BodyPlan, Skill, Warning};
    use crate::name::AgentId;
    use crate::testing::{Pitch, at};

    const RANGE: &str = "R..............B\n................\n.....o....#.....";

    fn shoot(pitch: &Pitch, shooter: &'static str, target: &str) -> (&'static str, Action) {
        let target = pitch.body(target).position + Body::CHEST;
        let look = Some(target - pitch.body(shooter).position);
        (shooter, Action { look, fire: Some(target), ..Action::default() })
    }

    fn duel(pitch: &mut Pitch, pairs: &[(&'static str, &str)], ticks: usize) -> Vec<String> {
        let actions: Vec<_> = pairs.iter().map(|(shooter, target)| shoot(pitch, shooter, target)).collect();
        pitch.repeat(&actions, ticks)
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
        // The weapon fires in every fourth tick.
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
        let open = accuracy(Skill::Adept, at(6, 1));
        let covered = accuracy(Skill::Adept, at(6, 2));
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
            pitch.physics().aim_noise = noise;
            pitch.physics().damage = 0.0;
            pitch.world.body_mut("red-1").skill = skill;
            let mut hits = 0;
            for _ in 0..800 {
                duel(&mut pitch, &[("red-1", "blue-1")], 1);
                hits += usize::from(pitch.body("red-1").struck.is_some());
            }
            hits
        };
        assert_eq!(hits(0.0, Skill::Novice), 200);
        assert!(hits(1.0, Skill::Novice) + 20 < hits(1.0, Skill::Expert));
    }

    fn armed_with(weapon: &'static str, bodies: &[(&str, Vec3)]) -> Pitch {
        let mut pitch = Pitch::new(RANGE, bodies);
        let weapon = Name::fixed(weapon);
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
        pitch.repeat(&[("blue-1", crate::testing::walk(-Vec3::Y))], 20);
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
