//! A percept as a row of numbers from -1 to 1, as seen from the body and from its side.

use std::fmt::Display;

use glam::Vec3;
use greenroom_agents::runtime::Setting;
use greenroom_world::bodies::Item;
use greenroom_world::spaces::Mark;
use greenroom_world::{
    Name, Object, ObjectState, OwnBody, Percept, SeenObject, Side, Sighting, Sound, Stage,
};

use super::compass::Compass;

/// The distances at which the floor is tried, in each of the directions.
const PROBES_METRES: [f32; 5] = [0.5, 1.0, 2.0, 4.0, 8.0];
const DIRECTIONS: [&str; 8] =
    ["ahead", "ahead-right", "right", "back-right", "back", "back-left", "left", "ahead-left"];
/// What has no upper bound is a half at these.
pub(super) const HALF_AT_SCORE: f32 = 10.0;
pub(super) const HALF_AT_METRES: f32 = 20.0;
const HALF_AT_SHOTS: f32 = 10.0;

/// One code writes both the numbers and their names, so that the two cannot differ.
#[derive(Default)]
pub(super) struct Sheet {
    values: Vec<f32>,
    names: Option<Vec<String>>,
}

impl Sheet {
    /// A sheet that keeps the name of each number.
    pub(super) fn named() -> Self {
        Self { values: Vec::new(), names: Some(Vec::new()) }
    }

    pub(super) fn put(&mut self, whose: impl Display, what: impl Display, value: impl Into<f32>) {
        let value: f32 = value.into();
        self.values.push(if value.is_nan() { 0.0 } else { value.clamp(-1.0, 1.0) });
        if let Some(names) = &mut self.names {
            names.push(format!("{whose}.{what}"));
        }
    }

    pub(super) fn into_names(self) -> Vec<String> {
        self.names.unwrap_or_default()
    }

    /// The numbers, as little-endian floats.
    pub(super) fn into_bytes(self) -> Vec<u8> {
        self.values.into_iter().flat_map(f32::to_le_bytes).collect()
    }
}

/// The layout of one side's observations.
#[derive(Clone)]
pub(super) struct View {
    side: Side,
    nearest: usize,
    /// The map's objects, each under a label that means the same to either side.
    landmarks: Vec<(String, Option<Object>)>,
    has_scattered: bool,
}

/// One observation in the making.
struct Glance<'a> {
    percept: &'a Percept,
    stage: &'a Stage,
    side: Side,
    sheet: &'a mut Sheet,
}

impl View {
    pub(super) fn new(stage: &Stage, side: Side, nearest: usize) -> Self {
        let landmarks = label(stage, side).into_iter().map(|(label, object)| (label, Some(object))).collect();
        let has_scattered =
            stage.rulebook.fixtures.iter().any(|fixture| fixture.scattered_ids().next().is_some());
        Self { side, nearest, landmarks, has_scattered }
    }

    /// The same layout on another seed's stage, whose map may have other objects.
    pub(super) fn on(&self, stage: &Stage) -> Self {
        let now = label(stage, self.side);
        let find = |label: &String| now.iter().find(|(own, _)| own == label).map(|(_, object)| *object);
        Self {
            landmarks: self.landmarks.iter().map(|(label, _)| (label.clone(), find(label))).collect(),
            ..*self
        }
    }

    pub(super) fn features(&self, setting: &Setting) -> Vec<String> {
        let mut sheet = Sheet::named();
        self.observe(&Percept::default(), setting, &mut Compass::default(), &mut sheet);
        sheet.into_names()
    }

    pub(super) fn observe(
        &self,
        percept: &Percept,
        setting: &Setting,
        compass: &mut Compass,
        sheet: &mut Sheet,
    ) {
        let (stage, side) = (&*setting.stage, self.side);
        let mut glance = Glance { percept, stage, side, sheet };
        glance.game(setting);
        glance.own_body();
        for (sort, name) in sorts(side).into_iter().enumerate() {
            let mut seen = percept.sightings.iter().filter(|other| sort_of(stage, side, other.side) == sort);
            (1..=self.nearest).for_each(|rank| glance.other_body(format_args!("{name}-{rank}"), seen.next()));
        }
        for (label, object) in &self.landmarks {
            glance.landmark(label, *object, compass);
            glance.object(label, object.and_then(|object| percept.object(object.id)));
        }
        let loose =
            percept.objects.iter().filter(|object| self.has_scattered && stage.object(object.id).is_none());
        let mut loose = glance.nearest_first(loose, |object| object.position);
        (1..=self.nearest)
            .filter(|_| self.has_scattered)
            .for_each(|rank| glance.object(format_args!("object-{rank}"), loose.next()));
        let mut items =
            glance.nearest_first(percept.items.iter().filter(|item| item.is_there), |item| item.position);
        (1..=self.nearest).for_each(|rank| glance.item(format_args!("item-{rank}"), items.next()));
        for (name, is_faint) in [("noise", false), ("rustle", true)] {
            let faint = [Sound::STEP, Sound::JUMP, Sound::PICK_UP];
            let sounds = percept.sounds.iter().filter(|sound| faint.contains(&sound.kind) == is_faint);
            let nearest = glance.nearest_first(sounds, |sound| sound.position).next();
            glance.place(name, "heard", nearest.map(|sound| sound.position));
        }
    }
}

/// What a side calls the three sorts of body. Green has no side in the game to tell the others by.
fn sorts(viewer: Side) -> [&'static str; 3] {
    if viewer == Side::Green { ["red", "blue", "green"] } else { ["own", "foe", "green"] }
}

fn sort_of(stage: &Stage, viewer: Side, other: Side) -> usize {
    match (viewer, other) {
        (_, Side::Green) => 2,
        (Side::Green, _) => usize::from(other == Side::Blue),
        _ => usize::from(stage.rulebook.are_foes(viewer, other)),
    }
}

/// Objects of one kind and owner are numbered from the viewer's base outwards.
fn label(stage: &Stage, viewer: Side) -> Vec<(String, Object)> {
    let base = stage.space.marks().iter().find(|mark| mark.kind == Mark::BASE && mark.side == Some(viewer));
    let metres = |object: &Object| base.map_or(0.0, |base| stage.space.distance(base.position, object.home));
    let owner = |side: Side| {
        if viewer == Side::Green { usize::from(side == Side::Blue) } else { usize::from(side != viewer) }
    };
    let class = |object: &Object| (object.side.map_or(2, owner), object.kind);
    let mut objects = stage.objects.clone();
    objects.sort_by(|a, b| class(a).cmp(&class(b)).then(metres(a).total_cmp(&metres(b))));
    let name = |(object, rank): (&Object, usize)| {
        let owner = object.side.map(|side| format!("{}-", sorts(viewer)[owner(side)])).unwrap_or_default();
        let rank = if object.side.is_none() || rank > 1 { format!("-{rank}") } else { String::new() };
        (format!("{owner}{}{rank}", object.kind), *object)
    };
    objects.chunk_by(|a, b| class(a) == class(b)).flat_map(|alike| alike.iter().zip(1..).map(name)).collect()
}

pub(super) fn squash(value: f32, half_at: f32) -> f32 {
    value / (value.abs() + half_at)
}

impl<'a> Glance<'a> {
    fn put(&mut self, whose: impl Display, what: impl Display, value: impl Into<f32>) {
        self.sheet.put(whose, what, value);
    }

    /// A level vector, by how much of it is ahead and how much to the right.
    fn vector(&mut self, whose: impl Display, prefix: &str, vector: Option<Vec3>) {
        let (facing, vector) =
            (self.percept.body.map_or(Vec3::ZERO, |body| body.facing), vector.unwrap_or_default());
        self.put(&whose, format_args!("{prefix}ahead"), vector.dot(facing));
        self.put(&whose, format_args!("{prefix}right"), vector.dot(Vec3::Z.cross(facing)));
    }

    fn offset(&self, place: Vec3) -> Vec3 {
        self.percept.body.map_or(Vec3::ZERO, |body| self.stage.space.offset(body.position, place))
    }

    fn place(&mut self, whose: impl Display, sense: &str, place: Option<Vec3>) {
        self.put(&whose, sense, place.is_some());
        self.vector(whose, "", place.map(|place| self.offset(place) / self.stage.physics.sight));
    }

    fn nearest_first<T>(
        &self,
        things: impl Iterator<Item = T>,
        place: fn(&T) -> Vec3,
    ) -> std::vec::IntoIter<T> {
        let mut things: Vec<T> = things.collect();
        things.sort_by(|a, b| self.offset(place(a)).length().total_cmp(&self.offset(place(b)).length()));
        things.into_iter()
    }

    fn game(&mut self, setting: &Setting) {
        let Percept { time, scores, phase, body, .. } = *self.percept;
        self.put("game", "time", (time.as_seconds() / setting.duration.as_seconds()) as f32);
        let part = phase.and_then(|phase| {
            Some((time - phase.since).as_seconds() / (phase.ends? - phase.since).as_seconds())
        });
        self.put("game", "phase-time", part.unwrap_or(0.0) as f32);
        let both = match self.side {
            Side::Red | Side::Blue if self.stage.rulebook.free_for_all => {
                [body.map_or(0, |body| body.points), scores.best.map_or(0, |best| best.points)]
            }
            Side::Blue => [scores.blue, scores.red],
            _ => [scores.red, scores.blue],
        };
        for (name, score) in sorts(self.side).into_iter().zip(both) {
            self.put("score", name, squash(score as f32, HALF_AT_SCORE));
        }
    }

    fn own_body(&mut self) {
        let (percept, body) = (self.percept, self.percept.body);
        let of = |part: fn(OwnBody) -> f32| body.map_or(0.0, part);
        self.put("self", "alive", body.is_some());
        self.put("self", "health", of(|body| body.health));
        self.put("self", "armour", of(|body| body.armour));
        self.put(
            "self",
            "ammo",
            squash(percept.weapons.iter().filter_map(|held| held.ammo).map(f32::from).sum(), HALF_AT_SHOTS),
        );
        self.put("self", "carrying", self.is_carrying(body.map(|body| body.id.name())));
        self.vector("self", "moving-", body.map(|body| body.velocity / body.top_speed));
        self.vector("self", "hit-from-", body.and_then(|body| body.hit_from));
        for (name, eighths) in DIRECTIONS.into_iter().zip(0_u8..) {
            let room = body.map_or(0, |body| {
                let way = body.facing.rotate_z(f32::from(eighths) * std::f32::consts::FRAC_PI_4);
                let is_free =
                    |metres: &&f32| self.stage.space.can_walk(body.position, body.position + way * **metres);
                PROBES_METRES.iter().take_while(is_free).count()
            });
            self.put("room", name, room as f32 / PROBES_METRES.len() as f32);
        }
    }

    fn is_carrying(&self, agent: Option<Name>) -> bool {
        agent.is_some()
            && self.percept.objects.iter().any(|object| object.carrier.map(|carrier| carrier.name()) == agent)
    }

    fn other_body(&mut self, whose: impl Display, seen: Option<&Sighting>) {
        self.place(&whose, "seen", seen.map(|seen| seen.position));
        self.vector(&whose, "moving-", seen.map(|seen| seen.velocity / self.stage.physics.speed));
        self.vector(&whose, "facing-", seen.map(|seen| seen.facing));
        self.put(&whose, "firing", seen.is_some_and(|seen| seen.is_firing));
        let is_with = |object: &SeenObject| {
            object.state == ObjectState::CARRIED && seen.is_some_and(|seen| seen.position == object.position)
        };
        self.put(&whose, "carrying", self.percept.objects.iter().any(is_with));
    }

    /// What the map and the rules say of an object, seen or not.
    fn landmark(&mut self, whose: &str, object: Option<Object>, compass: &mut Compass) {
        let (Percept { body, phase, .. }, rulebook) = (self.percept, &self.stage.rulebook);
        let home = object.filter(|object| object.state != ObjectState::STOWED).map(|object| object.home);
        let way = body.zip(home).and_then(|(body, home)| compass.way(self.stage, body.position, home));
        self.vector(whose, "route-", way.map(|(direction, _)| direction));
        self.put(whose, "route-length", way.map_or(0.0, |(_, metres)| squash(metres, HALF_AT_METRES)));
        let mut in_force =
            (rulebook.objectives.iter()).filter(|own| own.side == self.side && own.applies_in(*phase));
        let is_to_use = object.is_some_and(|object| {
            in_force.any(|own| matches!(own.goal, greenroom_world::games::Goal::Use { object: id, .. } if id == object.id))
        });
        self.put(whose, "usable", is_to_use);
    }

    fn object(&mut self, whose: impl Display, seen: Option<&SeenObject>) {
        self.place(&whose, "seen", seen.map(|seen| seen.position));
        let [first, second, _] = sorts(self.side);
        let first_side = if self.side == Side::Green { Side::Red } else { self.side };
        let state = seen.map(|seen| match (seen.state, Side::named(seen.state.as_str())) {
            (ObjectState::HOME | ObjectState::CARRIED | ObjectState::DROPPED, _) => seen.state.as_str(),
            (_, Some(owner)) => {
                if owner == first_side {
                    first
                } else {
                    second
                }
            }
            _ => "other",
        });
        for name in ["home", "carried", "dropped", first, second, "other"] {
            self.put(&whose, format_args!("is-{name}"), state == Some(name));
        }
    }

    fn item(&mut self, whose: impl Display, seen: Option<&Item>) {
        self.place(&whose, "seen", seen.map(|item| item.position));
        for kind in [Item::HEALTH, Item::ARMOUR] {
            self.put(&whose, format_args!("is-{kind}"), seen.is_some_and(|item| item.kind == kind));
        }
    }
}
