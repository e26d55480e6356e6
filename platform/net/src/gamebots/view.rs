//! What one bot has been shown: its latest percept, an id for each body in it, and what it last saw of the game.
//!
//! A percept does not name a body that is too far away to recognise, but a client needs an id to aim at. Such bodies
//! are followed from tick to tick by greedy nearest-neighbour tracking.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use greenroom_world::bodies::Body;
use greenroom_world::{AgentId, Name, ObjectState, OwnBody, Percept, SeenObject, Side, Sighting, Span};

use super::classes::ObjectRole;
use super::ids::{Entity, FEET_TO_MIDDLE, IdTable, Player};

/// A body that is further than this from where it is expected is taken for another.
const SAME_BODY_METRES: f32 = 1.5;
/// The cost of matching a sighting to a track with the same name. It is less than any distance.
const SAME_NAME_COST: f32 = -1.0;
/// Keeps a point on the very edge of the field of view in sight, despite rounding.
const COSINE_TOLERANCE: f32 = 1e-6;

pub(super) struct BotView {
    pub(super) ids: Arc<IdTable>,
    pub(super) percept: Percept,
    pub(super) tracks: Vec<Track>,
    next_track_number: usize,
    /// The owner of each control point, as last seen.
    pub(super) point_owners: BTreeMap<Name, Option<Side>>,
    /// Whether the bot has reason to think that an opponent has its side's flag.
    pub(super) is_own_flag_taken: bool,
    /// The steps of the last path that the bot asked for.
    pub(super) waypoints: Vec<Waypoint>,
}

/// A body, for as long as it stays in sight.
#[derive(Clone)]
pub(super) struct Track {
    number: usize,
    /// An unrecognised body gets an id that only this bot has, and that says nothing of who it is.
    pub(super) player: Player,
    pub(super) seen: Sighting,
    /// Whether it came into sight in this tick.
    pub(super) is_new: bool,
}

pub(super) struct Waypoint {
    pub(super) id: String,
    pub(super) position: Vec3,
}

/// Something that a command has named.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Target {
    Position(Vec3),
    Object(Name),
    Body { track_number: usize, agent: Option<AgentId> },
}

impl BotView {
    pub(super) fn new(ids: Arc<IdTable>) -> Self {
        let mut point_owners = BTreeMap::new();
        for object in &ids.stage.objects {
            if ids.has_role(object.id, ObjectRole::ControlPoint) {
                point_owners.insert(object.id, None);
            }
        }
        Self {
            ids,
            percept: Percept::default(),
            tracks: Vec::new(),
            next_track_number: 0,
            point_owners,
            is_own_flag_taken: false,
            waypoints: Vec::new(),
        }
    }

    /// Moves on to a new percept. Returns the tracks of the bodies that are no longer in sight.
    pub(super) fn update(&mut self, percept: &Percept) -> Vec<Track> {
        let mut unmatched = std::mem::take(&mut self.tracks);
        for &seen in &percept.sightings {
            let track = self.continue_track(seen, &mut unmatched);
            self.tracks.push(track);
        }
        for object in &percept.objects {
            if let Some(owner) = self.point_owners.get_mut(&object.id) {
                *owner = self.ids.stage.rulebook.side_named(object.state.as_str());
            }
        }
        if let Some(body) = &percept.body {
            self.is_own_flag_taken = self.seems_flag_taken(body.side, percept);
        }
        self.percept.clone_from(percept);
        unmatched
    }

    /// The track for a sighting. It continues the best match in `candidates`, which is removed, or else is new.
    pub(super) fn continue_track(&mut self, seen: Sighting, candidates: &mut Vec<Track>) -> Track {
        let Some(index) = best_match(&seen, candidates) else {
            let number = self.next_track_number;
            self.next_track_number += 1;
            return Track { number, player: self.identify(&seen, number), seen, is_new: true };
        };
        let previous = candidates.swap_remove(index);
        let player =
            if previous.seen.id == seen.id { previous.player } else { self.identify(&seen, previous.number) };
        Track { number: previous.number, player, seen, is_new: false }
    }

    fn identify(&self, seen: &Sighting, track_number: usize) -> Player {
        match seen.id {
            Some(agent) => self.ids.player(agent),
            None => Player { id: self.ids.id("Stranger", track_number).into(), name: "Unknown".into() },
        }
    }

    /// Judges by the flag if that is in sight, or else by its empty base. Otherwise the last judgement stands until
    /// the opponents score.
    fn seems_flag_taken(&self, side: Side, new_percept: &Percept) -> bool {
        let find_own = |role| {
            new_percept
                .objects
                .iter()
                .find(|object| object.side == Some(side) && self.ids.has_role(object.id, role))
        };
        if let Some(flag) = find_own(ObjectRole::Flag) {
            return flag.state == ObjectState::CARRIED;
        }
        if find_own(ObjectRole::FlagBase { is_home_of_flag: true }).is_some() {
            return true;
        }
        let have_opponents_scored = self
            .ids
            .stage
            .rulebook
            .rivals(side)
            .any(|foe| new_percept.scores.of(foe) != self.percept.scores.of(foe));
        self.is_own_flag_taken && !have_opponents_scored
    }

    /// The indices of the navigation points in sight.
    pub(super) fn visible_nodes(&self, body: &OwnBody) -> impl Iterator<Item = usize> {
        let nodes = &self.ids.nodes;
        let sight = self.ids.stage.physics.sight;
        // The nodes are in order of `y`, so only one run of them can be near enough.
        let start = nodes.partition_point(|node| node.y < body.position.y - sight);
        let end = nodes.partition_point(|node| node.y < body.position.y + sight);
        let is_visible = self.visibility_test(body);
        (start..end).filter(move |&index| is_visible(nodes[index]))
    }

    /// A test of whether `body` sees a point of the map. Other bodies do not hide one.
    fn visibility_test(&self, body: &OwnBody) -> impl Fn(Vec3) -> bool {
        let space = &self.ids.stage.space;
        let physics = self.ids.stage.physics;
        let min_cosine = libm::cosf((physics.field_of_view / 2.0).to_radians()) - COSINE_TOLERANCE;
        move |position| {
            let offset = space.offset(body.position, position);
            let ground_distance = offset.truncate().length();
            let is_in_field_of_view = offset.dot(body.facing) >= min_cosine * ground_distance;
            offset.length() <= physics.sight
                && (ground_distance <= Body::AWARENESS || is_in_field_of_view)
                && space.is_clear(body.position + Body::EYE, position + FEET_TO_MIDDLE)
        }
    }

    /// What has this id, if it is in sight or is a step of the last path.
    pub(super) fn find(&self, id: &str) -> Option<Target> {
        if let Some(track) = self.tracks.iter().find(|track| track.player.id.eq_ignore_ascii_case(id)) {
            return Some(Target::Body { track_number: track.number, agent: track.seen.id });
        }
        if let Some(waypoint) = self.waypoints.iter().find(|waypoint| waypoint.id.eq_ignore_ascii_case(id)) {
            return Some(Target::Position(waypoint.position));
        }
        match self.ids.look_up(id)? {
            Entity::Node(position) => {
                let is_visible = self.visibility_test(self.percept.body.as_ref()?);
                is_visible(position).then_some(Target::Position(position))
            }
            Entity::Object(object) => self.percept.object(object).map(|_| Target::Object(object)),
            Entity::Item(name) => {
                let item = self.percept.items.iter().find(|item| item.id == name)?;
                Some(Target::Position(item.position))
            }
        }
    }

    /// Where the thing with this id is if it is in sight, or else where the map has it.
    pub(super) fn find_on_map(&self, id: &str) -> Option<Vec3> {
        if let Some(position) = self.find(id).and_then(|target| self.locate(target)) {
            return Some(position);
        }
        let stage = &self.ids.stage;
        match self.ids.look_up(id)? {
            Entity::Node(position) => Some(position),
            Entity::Object(name) => {
                let object = stage.object(name)?;
                if object.state == ObjectState::STOWED { None } else { Some(object.home) }
            }
            Entity::Item(name) => Some(stage.items.iter().find(|item| item.id == name)?.position),
        }
    }

    /// Where a target's feet are now, unless it has gone out of sight.
    pub(super) fn locate(&self, target: Target) -> Option<Vec3> {
        match target {
            Target::Position(position) => Some(position),
            Target::Object(object) => Some(self.percept.object(object)?.position),
            Target::Body { track_number, agent } => {
                let is_target = |track: &&Track| {
                    track.number == track_number || (agent.is_some() && track.seen.id == agent)
                };
                Some(self.tracks.iter().find(is_target)?.seen.position)
            }
        }
    }

    /// The id that the last batch gave to the body that the bot has just hit. If that body was not recognised,
    /// it is taken to be the stranger of its side who is nearest to the line of fire.
    pub(super) fn victim_id(&self, body: &OwnBody) -> Option<Arc<str>> {
        let strike = body.struck?;
        if let Some(track) = self.tracks.iter().find(|track| track.seen.id == Some(strike.id)) {
            return Some(track.player.id.clone());
        }
        let alignment = |track: &Track| track.seen.offset.normalize_or_zero().dot(body.facing);
        let stranger = self
            .tracks
            .iter()
            .filter(|track| track.seen.id.is_none() && track.seen.side == strike.side)
            .max_by(|a, b| alignment(a).total_cmp(&alignment(b)))?;
        Some(stranger.player.id.clone())
    }

    /// Who carries an object: the player that the percept names, or else the stranger at its position.
    pub(super) fn holder_of(&self, object: &SeenObject) -> Option<Player> {
        if object.state != ObjectState::CARRIED {
            return None;
        }
        match object.carrier {
            Some(agent) => Some(self.ids.player(agent)),
            None => Some(self.body_at(object.position)?.player.clone()),
        }
    }

    /// Whether the bot can get to a position by running straight.
    pub(super) fn can_reach(&self, position: Vec3) -> bool {
        self.percept.body.is_some_and(|body| self.ids.stage.space.can_walk(body.position, position))
    }

    /// The body in sight that is nearest to a position, if it is within [`SAME_BODY_METRES`].
    pub(super) fn body_at(&self, position: Vec3) -> Option<&Track> {
        let metres = |track: &Track| track.seen.position.distance(position);
        self.tracks
            .iter()
            .filter(|track| metres(track) <= SAME_BODY_METRES)
            .min_by(|a, b| metres(a).total_cmp(&metres(b)))
    }
}

/// The index of the track that a sighting most likely continues.
fn best_match(seen: &Sighting, tracks: &[Track]) -> Option<usize> {
    let (index, _) = tracks
        .iter()
        .enumerate()
        .filter_map(|(index, track)| Some((index, match_cost(&track.seen, seen)?)))
        .min_by(|(_, a), (_, b)| a.total_cmp(b))?;
    Some(index)
}

/// How unlikely it is that two sightings, a tick apart, are of one body. `None` if they cannot be.
fn match_cost(before: &Sighting, now: &Sighting) -> Option<f32> {
    if before.id.is_some() && now.id.is_some() {
        return (before.id == now.id).then_some(SAME_NAME_COST);
    }
    let came_from = now.position - now.velocity * Span::TICK.as_seconds() as f32;
    let metres = before.position.distance(came_from);
    (before.side == now.side && metres <= SAME_BODY_METRES).then_some(metres)
}
