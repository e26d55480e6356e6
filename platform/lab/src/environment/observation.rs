//! Encoding a percept as an observation: a feature vector of fixed length, relative to the body and its side.

use std::f32::consts::FRAC_PI_4;
use std::fmt::Display;

use glam::Vec3;
use greenroom_agents::outsider::TeamView;
use greenroom_agents::runtime::Setting;
use greenroom_world::bodies::Item;
use greenroom_world::games::Goal;
use greenroom_world::{
    Name, Object, ObjectState, OwnBody, Percept, SeenObject, Side, Sighting, Sound, Stage,
};

use super::features::{FeatureVector, HALF_AT_METRES, HALF_AT_SCORE, HALF_AT_SHOTS, squash};
use super::route_cache::RouteCache;
use super::sides::{RelativeSide, first_side, label_objects};

/// The distances at which a body's room to walk is probed, in each of the `DIRECTIONS`.
const PROBE_METRES: [f32; 5] = [0.5, 1.0, 2.0, 4.0, 8.0];
/// Each is an eighth of a turn to the right of the last.
const DIRECTIONS: [&str; 8] =
    ["ahead", "ahead-right", "right", "back-right", "back", "back-left", "left", "ahead-left"];
const FAINT_SOUNDS: [Name; 3] = [Sound::STEP, Sound::JUMP, Sound::PICK_UP];

/// The layout of one side's observations.
#[derive(Clone)]
pub(super) struct ObservationLayout {
    side: Side,
    /// How many bodies, scattered objects or items of each sort there is room for.
    nearest: usize,
    /// The map's objects by label. One that this episode's map lacks is `None`.
    map_objects: Vec<(String, Option<Object>)>,
    has_scattered_objects: bool,
    /// For a player that joins teams: the roles that it may be asked to play.
    team_roles: Option<Vec<Name>>,
}

impl ObservationLayout {
    pub(super) fn new(stage: &Stage, side: Side, nearest: usize) -> Self {
        let labelled = label_objects(stage, side);
        let map_objects = labelled.into_iter().map(|(label, object)| (label, Some(object))).collect();
        let has_scattered_objects =
            stage.rulebook.fixtures.iter().any(|fixture| fixture.scattered_ids().next().is_some());
        Self { side, nearest, map_objects, has_scattered_objects, team_roles: None }
    }

    /// Adds the features of an invitation and of a team.
    pub(super) fn add_teams(&mut self, roles: Vec<Name>) {
        self.team_roles = Some(roles);
    }

    /// The same layout on another seed's stage, whose map may have other objects.
    pub(super) fn on_stage(&self, stage: &Stage) -> Self {
        let labelled = label_objects(stage, self.side);
        let mut view = self.clone();
        for (label, object) in &mut view.map_objects {
            *object = labelled.iter().find(|(other, _)| other == label).map(|(_, object)| *object);
        }
        view
    }

    /// The name of each feature.
    pub(super) fn features(&self, setting: &Setting) -> Vec<String> {
        let mut features = FeatureVector::with_names();
        self.observe(
            &Percept::default(),
            &TeamView::default(),
            setting,
            &mut RouteCache::default(),
            &mut features,
        );
        features.into_names()
    }

    /// Appends the observation of a percept to `features`.
    pub(super) fn observe(
        &self,
        percept: &Percept,
        teams: &TeamView,
        setting: &Setting,
        route_cache: &mut RouteCache,
        features: &mut FeatureVector,
    ) {
        features.push_clock(percept.time, percept.phase, setting);
        let mut encoder = Encoder { percept, stage: &setting.stage, side: self.side, features };
        encoder.push_scores();
        encoder.push_own_body();
        encoder.push_other_bodies(self.nearest);
        for (label, object) in &self.map_objects {
            encoder.push_map_knowledge(label, *object, route_cache);
            encoder.push_object(label, object.and_then(|object| percept.object(object.id)));
        }
        if self.has_scattered_objects {
            encoder.push_scattered_objects(self.nearest);
        }
        encoder.push_items(self.nearest);
        encoder.push_sounds();
        if let Some(roles) = &self.team_roles {
            encoder.push_teams(teams, roles, route_cache);
        }
    }
}

/// Writes the parts of one observation. Whatever is not sensed still gets its features, as zeros.
struct Encoder<'a> {
    percept: &'a Percept,
    stage: &'a Stage,
    side: Side,
    features: &'a mut FeatureVector,
}

impl Encoder<'_> {
    fn push_scores(&mut self) {
        let Percept { scores, body, .. } = *self.percept;
        let [first, second] = if self.side != Side::Green && self.stage.rulebook.free_for_all {
            [body.map_or(0, |body| body.points), scores.best.map_or(0, |best| best.points)]
        } else {
            let side = first_side(self.side, self.stage);
            [scores.of(side), scores.best_rival(side)]
        };
        for (side, score) in [(RelativeSide::First, first), (RelativeSide::Second, second)] {
            self.features.push("score", side.name(self.side), squash(score as f32, HALF_AT_SCORE));
        }
    }

    fn push_own_body(&mut self) {
        let percept = self.percept;
        let body = percept.body;
        let ammo: f32 = percept.weapons.iter().filter_map(|weapon| weapon.ammo).map(f32::from).sum();
        let is_carrying =
            body.is_some_and(|body| percept.objects.iter().any(|object| object.carrier == Some(body.id)));
        self.features.push("self", "alive", body.is_some());
        self.features.push("self", "health", body.map_or(0.0, |body| body.health));
        self.features.push("self", "armour", body.map_or(0.0, |body| body.armour));
        self.features.push("self", "ammo", squash(ammo, HALF_AT_SHOTS));
        self.features.push("self", "carrying", is_carrying);
        self.push_vector("self", "moving-", body.map(|body| body.velocity / body.top_speed));
        self.push_vector("self", "hit-from-", body.and_then(|body| body.hit_from));
        for (name, eighths) in DIRECTIONS.into_iter().zip(0_u8..) {
            let room = body.map_or(0.0, |body| self.room_to_walk(&body, f32::from(eighths) * FRAC_PI_4));
            self.features.push("room", name, room);
        }
    }

    /// The share of `PROBE_METRES` that a body can walk, at this angle to the right of where it faces.
    fn room_to_walk(&self, body: &OwnBody, radians: f32) -> f32 {
        let direction = body.facing.rotate_z(radians);
        let can_walk =
            |metres: &f32| self.stage.space.can_walk(body.position, body.position + direction * *metres);
        PROBE_METRES.into_iter().take_while(can_walk).count() as f32 / PROBE_METRES.len() as f32
    }

    /// The `count` nearest bodies of each relative side. A percept has its sightings nearest first.
    fn push_other_bodies(&mut self, count: usize) {
        let Self { percept, stage, side: viewer, .. } = *self;
        for side in RelativeSide::ALL {
            let name = side.name(viewer);
            let mut seen = percept
                .sightings
                .iter()
                .filter(|other| RelativeSide::of_body(other.side, viewer, stage) == side);
            for rank in 1..=count {
                self.push_other_body(format_args!("{name}-{rank}"), seen.next());
            }
        }
    }

    fn push_other_body(&mut self, prefix: impl Display, seen: Option<&Sighting>) {
        self.push_position(&prefix, "seen", seen.map(|seen| seen.position));
        self.push_vector(&prefix, "moving-", seen.map(|seen| seen.velocity / self.stage.physics.speed));
        self.push_vector(&prefix, "facing-", seen.map(|seen| seen.facing));
        self.features.push(&prefix, "firing", seen.is_some_and(|seen| seen.is_firing));
        // A carrier that is too far off to recognise has no name, so a carried object is matched by position.
        let mut carried = self.percept.objects.iter().filter(|object| object.state == ObjectState::CARRIED);
        let is_carrying = seen.is_some_and(|seen| carried.any(|object| object.position == seen.position));
        self.features.push(&prefix, "carrying", is_carrying);
    }

    /// What the map and the rules say of an object, seen or not: the route to its home, and whether it is usable.
    fn push_map_knowledge(&mut self, prefix: &str, object: Option<Object>, route_cache: &mut RouteCache) {
        let in_play = object.filter(|object| object.state != ObjectState::STOWED);
        self.push_route(prefix, in_play.map(|object| object.home), route_cache);
        let is_usable = object.is_some_and(|object| self.is_usable(object.id));
        self.features.push(prefix, "usable", is_usable);
    }

    /// The direction in which the route to a place starts, and its length.
    fn push_route(&mut self, prefix: &str, place: Option<Vec3>, route_cache: &mut RouteCache) {
        let ends = self.percept.body.zip(place);
        let route = ends.and_then(|(body, place)| route_cache.route(self.stage, body.position, place));
        self.push_vector(prefix, "route-", route.map(|route| route.direction));
        self.features.push(
            prefix,
            "route-length",
            route.map_or(0.0, |route| squash(route.metres, HALF_AT_METRES)),
        );
    }

    /// The open invitation and the present team: whether there is one, the role in it, and the route to its place.
    fn push_teams(&mut self, teams: &TeamView, roles: &[Name], route_cache: &mut RouteCache) {
        let invitation = teams.invitation.map(|open| (open.invite.role, open.invite.place));
        let duty = teams.duty.as_ref().map(|duty| (duty.role, duty.place));
        for (prefix, job) in [("invitation", invitation), ("team", duty)] {
            self.features.push(prefix, "present", job.is_some());
            for &role in roles {
                self.features.push(
                    prefix,
                    format_args!("as-{role}"),
                    job.is_some_and(|(own, _)| own == role),
                );
            }
            self.push_route(prefix, job.and_then(|(_, place)| place), route_cache);
        }
        self.features.push("team", "wait", teams.duty.as_ref().is_some_and(|duty| duty.should_wait));
        if !self.stage.rulebook.incidents.is_empty() {
            self.push_route("load", teams.delivery.map(|delivery| delivery.place), route_cache);
        }
    }

    /// Whether using the object is now an objective of the viewer's side.
    fn is_usable(&self, id: Name) -> bool {
        self.stage.rulebook.objectives.iter().any(|objective| {
            objective.side == self.side
                && objective.applies_in(self.percept.phase)
                && matches!(objective.goal, Goal::Use { object, .. } if object == id)
        })
    }

    fn push_scattered_objects(&mut self, count: usize) {
        let scattered = self.percept.objects.iter().filter(|object| self.stage.object(object.id).is_none());
        let objects = self.nearest_first(scattered, |object| object.position);
        for index in 0..count {
            self.push_object(format_args!("object-{}", index + 1), objects.get(index).copied());
        }
    }

    /// An object's position, and its state as a one-hot vector.
    fn push_object(&mut self, prefix: impl Display, seen: Option<&SeenObject>) {
        self.push_position(&prefix, "seen", seen.map(|seen| seen.position));
        let state = seen.map(|seen| self.state_name(seen.state));
        let first = RelativeSide::First.name(self.side);
        let second = RelativeSide::Second.name(self.side);
        for name in ["home", "carried", "dropped", first, second, "other"] {
            self.features.push(&prefix, format_args!("is-{name}"), state == Some(name));
        }
    }

    /// What the features call an object's state. A state that is a side's name says who controls the object.
    fn state_name(&self, state: Name) -> &'static str {
        if [ObjectState::HOME, ObjectState::CARRIED, ObjectState::DROPPED].contains(&state) {
            return state.as_str();
        }
        match self.stage.rulebook.side_named(state.as_str()) {
            Some(owner) if owner == first_side(self.side, self.stage) => RelativeSide::First.name(self.side),
            Some(_) => RelativeSide::Second.name(self.side),
            None => "other",
        }
    }

    fn push_items(&mut self, count: usize) {
        let present = self.percept.items.iter().filter(|item| item.is_there);
        let items = self.nearest_first(present, |item| item.position);
        for index in 0..count {
            self.push_item(format_args!("item-{}", index + 1), items.get(index).copied());
        }
    }

    fn push_item(&mut self, prefix: impl Display, seen: Option<&Item>) {
        self.push_position(&prefix, "seen", seen.map(|item| item.position));
        for kind in [Item::HEALTH, Item::ARMOUR] {
            self.features.push(
                &prefix,
                format_args!("is-{kind}"),
                seen.is_some_and(|item| item.kind == kind),
            );
        }
    }

    /// The nearest loud sound, and the nearest faint one.
    fn push_sounds(&mut self) {
        for (prefix, is_faint) in [("noise", false), ("rustle", true)] {
            let sounds =
                self.percept.sounds.iter().filter(|sound| FAINT_SOUNDS.contains(&sound.kind) == is_faint);
            let nearest =
                self.nearest_first(sounds, |sound| sound.position).first().map(|sound| sound.position);
            self.push_position(prefix, "heard", nearest);
        }
    }

    /// Whether a thing is sensed, under the name `sense`, and its offset as a share of the range of sight.
    fn push_position(&mut self, prefix: impl Display, sense: &str, position: Option<Vec3>) {
        self.features.push(&prefix, sense, position.is_some());
        self.push_vector(
            prefix,
            "",
            position.map(|position| self.offset_to(position) / self.stage.physics.sight),
        );
    }

    /// A horizontal vector in the body's frame, as the features `STEMahead` and `STEMright`.
    fn push_vector(&mut self, prefix: impl Display, stem: &str, vector: Option<Vec3>) {
        let facing = self.percept.body.map_or(Vec3::ZERO, |body| body.facing);
        let vector = vector.unwrap_or_default();
        self.features.push(&prefix, format_args!("{stem}ahead"), vector.dot(facing));
        self.features.push(&prefix, format_args!("{stem}right"), vector.dot(Vec3::Z.cross(facing)));
    }

    fn offset_to(&self, position: Vec3) -> Vec3 {
        self.percept.body.map_or(Vec3::ZERO, |body| self.stage.space.offset(body.position, position))
    }

    fn nearest_first<T>(&self, things: impl Iterator<Item = T>, position_of: fn(&T) -> Vec3) -> Vec<T> {
        let metres_to = |thing: &T| self.offset_to(position_of(thing)).length();
        let mut things: Vec<T> = things.collect();
        things.sort_by(|one, other| metres_to(one).total_cmp(&metres_to(other)));
        things
    }
}
