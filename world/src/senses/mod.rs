//! From the scene to one body's percept: sight, hearing, chat and warnings.

mod noise;

use std::cell::RefCell;

use glam::Vec3;

use crate::bodies::{Body, Gait, Hurt, Projectile, Warning};
use crate::chat::{Channel, Remark};
use crate::name::AgentId;
use crate::neighbours::Grid;
use crate::object::ObjectState;
use crate::percept::{HeldWeapon, OwnBody, Percept, SeenObject, Sighting};
use crate::scene::Scene;
use crate::side::Side;
use crate::sound::Sound;
use crate::stage::Stage;

/// From the ground to the middle of an object, which low cover can hide.
const OBJECT_MIDDLE: Vec3 = Vec3::new(0.0, 0.0, 0.5);
/// Among more bodies than this, one of them is likelier than a wall to be in the way.
const CROWD: usize = 64;
const FAINT_SHARE: f32 = 1.0 / 3.0;
/// A projectile is a threat if it will pass this near, besides its blast.
const CLOSE_SHAVE_METRES: f32 = 1.0;

#[derive(Default)]
struct Buffers {
    found: Vec<(usize, Vec3)>,
    /// Each one's distance and then its place in `found`, as one number that is quick to sort.
    ranks: Vec<u64>,
    around: Vec<Neighbour>,
}

#[derive(Clone, Copy)]
struct Neighbour {
    place: usize,
    offset: Vec3,
    distance: f32,
}

thread_local! {
    /// They are kept, since every body needs them in every tick.
    static AROUND: RefCell<Buffers> = RefCell::default();
}

/// One body's senses for one tick.
struct View<'a> {
    scene: &'a Scene,
    stage: &'a Stage,
    viewer: &'a Body,
    /// The cosine of half the field of view.
    edge: f32,
    /// The other bodies that are near enough to see or hear, the dead too, nearest first.
    around: &'a [Neighbour],
}

impl Scene {
    /// Fills `percept` with what the agent senses, reusing its buffers.
    pub fn perceive(&self, agent: AgentId, stage: &Stage, percept: &mut Percept) {
        self.perceive_again(agent, &mut 0, stage, percept);
    }

    /// The same, but quicker for a caller that keeps `place` from one tick to the next.
    #[doc(hidden)]
    pub fn perceive_again(&self, agent: AgentId, place: &mut usize, stage: &Stage, percept: &mut Percept) {
        percept.clear();
        (percept.time, percept.scores) = (self.time, self.scores);
        (percept.phase, percept.is_over) = (self.phase, self.is_over);
        percept.friendly_fire = self.physics.friendly_fire;
        let found = self.place_from(agent, *place).ok().inspect(|found| *place = *found);
        let Some(viewer) =
            found.map(|place| &self.bodies[place]).filter(|body| body.is_alive() || body.hurt.is_some())
        else {
            return;
        };
        percept.body = Some(OwnBody::of(viewer, &self.physics));
        self.readings
            .get(&agent)
            .into_iter()
            .for_each(|readings| percept.annotations.extend_from_slice(readings));
        let loaded = stage.rulebook.weapons.iter().zip(viewer.ammo).filter(|(_, ammo)| *ammo > 0);
        percept.weapons.extend(
            loaded.map(|(weapon, ammo)| HeldWeapon {
                name: weapon.name,
                ammo: (weapon.ammo > 0).then_some(ammo),
            }),
        );

        let edge = self.edge_of_view();
        let reach = self.physics.sight.max(self.physics.hearing * FAINT_SHARE);
        AROUND.with_borrow_mut(|Buffers { found, ranks, around }| {
            found.clear();
            self.gather(stage.space.as_ref(), viewer.position, reach, found);
            ranks.clear();
            ranks.extend(
                found
                    .iter()
                    .zip(0..)
                    .map(|((_, offset), entry)| u64::from(offset.length().to_bits()) << 32 | entry),
            );
            ranks.sort_unstable();
            around.clear();
            let neighbour = |&rank: &u64| {
                let (place, offset) = found[rank as u32 as usize];
                Neighbour { place, offset, distance: f32::from_bits((rank >> 32) as u32) }
            };
            around.extend(ranks.iter().map(neighbour).filter(|other| other.place != *place));
            let view = View { scene: self, stage, viewer, edge, around };
            view.see_bodies(percept);
            view.see_things(percept);
            view.listen(percept);
            percept.warnings.extend(viewer.knock);
            percept.warnings.extend(self.projectiles.iter().filter_map(|shot| view.incoming(shot)));
        });
        let is_seen = |agent: &AgentId| {
            *agent == viewer.id
                || percept.sightings.iter().chain(&percept.fallen).any(|seen| seen.id == Some(*agent))
        };
        let hurt = viewer.hurt.map(|hurt| Hurt { by: hurt.by.filter(is_seen), ..hurt });
        if !viewer.is_alive() {
            percept.clear();
        }
        percept.hurt = hurt;
    }

    /// Whether somebody standing at `place` would be in the viewer's range and field of view, with no wall between.
    pub(crate) fn is_in_view(&self, viewer: &Body, place: Vec3, stage: &Stage) -> bool {
        let view = View { scene: self, stage, viewer, edge: self.edge_of_view(), around: &[] };
        view.sees(view.offset_to(place), Body::EYE, None)
    }

    /// The cosine of half the field of view.
    fn edge_of_view(&self) -> f32 {
        let half_view = self.physics.field_of_view / 2.0;
        // Rounding must not leave a blind spot right behind a body that sees all round.
        if half_view < 180.0 { libm::cosf(half_view.to_radians()) } else { -2.0 }
    }
}

impl View<'_> {
    fn see_bodies(&self, percept: &mut Percept) {
        let Self { scene, viewer, .. } = self;
        let held_by = |agent| scene.objects.iter().filter(move |object| object.carrier == Some(agent));
        percept.objects.extend(held_by(viewer.id).map(SeenObject::from));
        for &Neighbour { place, offset, .. } in self.around {
            let other = &scene.bodies[place];
            if other.is_alive() && self.sees(offset, Body::EYE, Some(place)) {
                let sighting = self.sighting(other, offset, self.blur(other.id.name(), offset));
                let Sighting { id: carrier, position, .. } = sighting;
                percept.sightings.push(sighting);
                for held in held_by(other.id) {
                    percept.objects.push(SeenObject { carrier, position, ..held.into() });
                }
            } else if other.died_at.is_some_and(|time| scene.time - time < Body::LIES_FOR)
                && self.sees(offset, OBJECT_MIDDLE, None)
            {
                percept.fallen.push(self.sighting(other, offset, Vec3::ZERO));
            }
        }
        if scene.physics.position_noise > 0.0 {
            percept.sightings.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        }
    }

    #[inline(always)]
    fn sighting(&self, other: &Body, offset: Vec3, error: Vec3) -> Sighting {
        let is_ally = self.stage.rulebook.are_allies(self.viewer.side, other.side);
        let Body { side, velocity, facing, weapon, is_firing, deed, .. } = *other;
        Sighting {
            id: if is_ally { Some(other.id) } else { self.recognise(other, offset.length()) },
            side,
            position: other.position + error,
            offset: offset + error,
            velocity,
            facing,
            distance: (offset + error).length(),
            health: is_ally.then_some(other.health),
            weapon,
            is_firing,
            deed,
        }
    }

    fn see_things(&self, percept: &mut Percept) {
        // A flag on its base is one look, not two.
        let mut last_look = (Vec3::NAN, false);
        let mut sees = |place: Vec3| {
            if place != last_look.0 {
                last_look = (place, self.sees(self.offset_to(place), OBJECT_MIDDLE, None));
            }
            last_look.1
        };
        let lying = (self.scene.objects.iter())
            .filter(|object| object.carrier.is_none() && object.state != ObjectState::STOWED);
        percept.objects.extend(lying.filter(|object| sees(object.position)).map(SeenObject::from));
        let range = (self.viewer.position, self.scene.physics.sight);
        Grid::sift(&self.stage.item_grid, &self.scene.items, range, |item| {
            if self.sees(self.offset_to(item.position), OBJECT_MIDDLE, None) {
                percept.items.push(*item);
            }
        });
    }

    fn listen(&self, percept: &mut Percept) {
        let Self { scene, stage, viewer, .. } = self;
        let (loud, faint) = (scene.physics.hearing, scene.physics.hearing * FAINT_SHARE);
        let heard = |kind, position: Vec3, offset| Sound::new(kind, position + self.blur(kind, offset));
        Grid::sift(
            &scene.sound_grid,
            &scene.sounds,
            (viewer.position, loud),
            |&Sound { kind, position, maker }| {
                let (offset, is_faint) =
                    (self.offset_to(position), [Sound::JUMP, Sound::PICK_UP].contains(&kind));
                if offset.length() <= if is_faint { faint } else { loud } && maker != Some(viewer.id) {
                    percept.sounds.push(heard(kind, position, offset));
                }
            },
        );
        for &Neighbour { place, offset, .. } in self.around.iter().take_while(|other| other.distance <= faint)
        {
            let Body { side, gait, position, .. } = scene.bodies[place];
            let is_stranger = side != Side::Green && !stage.rulebook.are_allies(viewer.side, side);
            if is_stranger && matches!(gait, Gait::Run | Gait::Strafe) {
                percept.sounds.push(heard(Sound::STEP, position, offset));
            }
        }
        for remark in scene.chat.iter().filter(|remark| remark.speaker != viewer.id) {
            let near = (remark.place.map(|place| (place, self.offset_to(place))))
                .filter(|(_, offset)| offset.length() <= scene.physics.earshot);
            if near.is_some()
                || remark.channel == Channel::Side && stage.rulebook.are_allies(viewer.side, remark.side)
            {
                let place = near.map(|(place, offset)| place + self.blur(remark.speaker.name(), offset));
                percept.chat.push(Remark { place, ..remark.clone() });
            }
        }
    }

    fn incoming(&self, shot: &Projectile) -> Option<Warning> {
        let offset = self.offset_to(shot.position);
        let seconds = (Body::CHEST - offset).dot(shot.velocity) / shot.velocity.length_squared();
        let miss = (offset + shot.velocity * seconds).distance(Body::CHEST);
        let is_threat =
            shot.shooter != self.viewer.id && seconds > 0.0 && miss <= CLOSE_SHAVE_METRES + shot.weapon.blast;
        (is_threat && self.sees(offset, Vec3::ZERO, None))
            .then(|| Warning::Incoming { from: -shot.velocity.normalize(), seconds })
    }

    #[inline]
    fn offset_to(&self, place: Vec3) -> Vec3 {
        self.scene.offset(self.stage.space.as_ref(), self.viewer.position, place)
    }

    /// Whether the point `height` above `offset` is in range and in the field of view, with nothing in between.
    #[inline(always)]
    fn sees(&self, offset: Vec3, height: Vec3, target: Option<usize>) -> bool {
        let Self { scene, stage, viewer, edge, .. } = self;
        let is_behind = || {
            let level_distance = offset.truncate().length();
            level_distance > Body::AWARENESS && offset.dot(viewer.facing) < edge * level_distance
        };
        let is_crowded = self.around.len() > CROWD;
        let is_hidden = || scene.physics.solid && self.is_hidden(offset, height, target);
        let is_clear = || stage.space.is_clear(viewer.eye(), viewer.position + offset + height);
        offset.length_squared() <= scene.physics.sight * scene.physics.sight
            && (*edge < -1.0 || !is_behind())
            && !(is_crowded && is_hidden())
            && is_clear()
            && (is_crowded || !is_hidden())
    }

    /// A body that stands on a thing, or against the viewer, hides nothing. The rule is the same
    /// from either end, which keeps the line of sight symmetric.
    fn is_hidden(&self, offset: Vec3, height: Vec3, target: Option<usize>) -> bool {
        let ray = offset + height - Body::EYE;
        let apart = |between: Vec3| between.truncate().length_squared() > 4.0 * Body::RADIUS * Body::RADIUS;
        let hides = |&Neighbour { place, offset: between, .. }: &Neighbour| {
            Some(place) != target
                && Body::met_by(ray, between - Body::EYE).is_some()
                && apart(between)
                && apart(between - offset)
                && self.scene.bodies[place].is_alive()
        };
        let farthest = ray.length() + Body::HEIGHT + Body::RADIUS;
        self.around.iter().take_while(|other| other.distance <= farthest).any(hides)
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use crate::name::{AgentId, Name};
    use crate::testing::{Pitch, at};

    const FIELD: &str = "\
        R............................B\n\
        ..............................\n\
        .....#........................\n\
        .....o........................";

    fn seen_by_red(bodies: &[(&str, Vec3)]) -> Vec<Option<&'static str>> {
        let percept = Pitch::new(FIELD, bodies).percept("red-1");
        percept.sightings.iter().map(|sighting| sighting.id.map(AgentId::as_str)).collect()
    }

    #[test]
    fn sight_has_a_range_and_recognition_a_shorter_one() {
        assert_eq!(seen_by_red(&[("red-1", at(0, 1)), ("blue-1", at(15, 1))]), [Some("blue-1")]);
        assert_eq!(seen_by_red(&[("red-1", at(0, 1)), ("blue-1", at(16, 1))]), [None]);
        assert_eq!(seen_by_red(&[("red-1", at(0, 1)), ("red-2", at(25, 1))]), [Some("red-2")]);
        assert_eq!(seen_by_red(&[("red-1", at(0, 1)), ("red-2", at(26, 1))]), []);
    }

    #[test]
    fn what_is_behind_is_unseen_unless_it_is_very_close() {
        assert_eq!(seen_by_red(&[("red-1", at(9, 1)), ("blue-1", at(6, 1))]), []);
        assert_eq!(seen_by_red(&[("red-1", at(9, 1)), ("blue-1", at(8, 1))]), [Some("blue-1")]);
    }

    #[test]
    fn walls_and_bodies_block_sight_but_low_cover_does_not() {
        assert_eq!(seen_by_red(&[("red-1", at(2, 2)), ("blue-1", at(8, 2))]), []);
        assert_eq!(seen_by_red(&[("red-1", at(2, 3)), ("blue-1", at(8, 3))]), [Some("blue-1")]);
        let in_line = [("red-1", at(2, 1)), ("green-1", at(5, 1)), ("blue-1", at(8, 1))];
        assert_eq!(seen_by_red(&in_line), [Some("green-1")]);
    }

    #[test]
    fn a_carried_flag_does_not_give_away_a_distant_carrier() {
        let mut pitch = Pitch::new(FIELD, &[("green-1", at(0, 1)), ("red-1", at(29, 0))]);
        pitch.act(&[]);
        pitch.world.body_mut("red-1").position = at(20, 1);
        pitch.act(&[]);
        let carrier_for = |viewer| pitch.percept(viewer).object(Name::fixed("blue-flag")).unwrap().carrier;
        assert_eq!((carrier_for("green-1"), carrier_for("red-1")), (None, Some(AgentId::new("red-1"))));
    }

    #[test]
    fn a_wound_is_felt_even_if_it_kills_but_names_only_an_attacker_in_sight() {
        let felt = |column, damage| {
            let mut pitch = Pitch::new(FIELD, &[("red-1", at(9, 1)), ("blue-1", at(column, 1))]);
            pitch.field().hurt(
                AgentId::new("red-1"),
                damage,
                Name::fixed("trap"),
                Some(AgentId::new("blue-1")),
            );
            let percept = pitch.percept("red-1");
            (percept.hurt.unwrap().damage, percept.hurt.unwrap().by.is_some(), percept.sightings.len())
        };
        assert_eq!(
            [felt(14, 0.5), felt(4, 0.5), felt(25, 0.5)],
            [(0.5, true, 1), (0.5, false, 0), (0.5, false, 1)]
        );
        assert_eq!([felt(14, 2.0), felt(4, 2.0)], [(2.0, true, 0), (2.0, false, 0)]);
    }

    #[test]
    fn the_dead_sense_nothing_and_lie_in_sight_for_a_while() {
        let mut pitch = Pitch::new(FIELD, &[("red-1", at(1, 1)), ("blue-1", at(2, 1))]);
        pitch.world.body_mut("blue-1").health = 0.0;
        assert!(pitch.percept("red-1").sightings.is_empty());
        assert_eq!(pitch.percept("blue-1"), crate::Percept { friendly_fire: true, ..Default::default() });
        pitch.physics().respawn = crate::Span::seconds(60);
        pitch.wait(50);
        assert_eq!(pitch.percept("red-1").fallen[0].id, Some(AgentId::new("blue-1")));
        pitch.wait(1);
        assert_eq!(pitch.percept("red-1").fallen, []);
    }
}
