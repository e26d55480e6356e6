//! What one bot has been shown: its latest percept, with an id for each body in it, and what it last saw of the game.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use greenroom_world::bodies::Body;
use greenroom_world::games::Ctf;
use greenroom_world::{AgentId, Name, ObjectState, OwnBody, Percept, Side, Sighting, Span};

use super::atlas::{Atlas, Entry, MIDDLE, Player, Shape};

/// A body that seems to have come further than this in a tick is taken for another.
const SAME_BODY_METRES: f32 = 1.5;

pub(super) struct Outlook {
    pub(super) atlas: Arc<Atlas>,
    pub(super) percept: Percept,
    pub(super) tracks: Vec<Track>,
    tracks_begun: usize,
    /// The owner of each control point, as last seen.
    pub(super) owners: BTreeMap<Name, Option<Side>>,
    pub(super) misses_its_flag: bool,
    /// The steps of its last path.
    pub(super) waypoints: Vec<(String, Vec3)>,
}

/// A body, for as long as it stays in sight.
#[derive(Clone)]
pub(super) struct Track {
    number: usize,
    /// A stranger's id is the bot's own, and says nothing of who it is.
    pub(super) player: Player,
    pub(super) seen: Sighting,
    pub(super) is_new: bool,
}

/// Something that a command has named.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Target {
    Place(Vec3),
    Object(Name),
    Body { track: usize, id: Option<AgentId> },
}

impl Outlook {
    pub(super) fn new(atlas: Arc<Atlas>) -> Self {
        let is_point = |id: &Name| atlas.thing(*id).is_some_and(|thing| thing.shape == Shape::ControlPoint);
        let owners = atlas
            .stage
            .objects
            .iter()
            .map(|object| object.id)
            .filter(is_point)
            .map(|id| (id, None))
            .collect();
        let (percept, tracks, waypoints) = Default::default();
        Self { atlas, percept, tracks, tracks_begun: 0, owners, misses_its_flag: false, waypoints }
    }

    /// Takes in a new percept, and gives the tracks that it ends.
    pub(super) fn update(&mut self, percept: &Percept) -> Vec<Track> {
        let mut ended = std::mem::take(&mut self.tracks);
        self.tracks = percept.sightings.iter().map(|&seen| self.follow(seen, &mut ended)).collect();
        for object in &percept.objects {
            self.owners.entry(object.id).and_modify(|owner| *owner = Side::named(object.state.as_str()));
        }
        percept.body.iter().for_each(|body| self.mind_flag(body.side, percept));
        self.percept.clone_from(percept);
        ended
    }

    /// The track that a sighting carries on, which is taken from `earlier`, or else a new one.
    pub(super) fn follow(&mut self, seen: Sighting, earlier: &mut Vec<Track>) -> Track {
        let came_from = seen.position - seen.velocity * Span::TICK.as_seconds() as f32;
        let doubt = |track: &Track| match track.seen.id.zip(seen.id) {
            Some((before, now)) => (before == now).then_some(-1.0),
            None => Some(track.seen.position.distance(came_from))
                .filter(|metres| track.seen.side == seen.side && *metres <= SAME_BODY_METRES),
        };
        let doubts = earlier.iter().enumerate().filter_map(|(place, track)| Some((doubt(track)?, place)));
        let before = doubts.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, place)| earlier.swap_remove(place));
        let number = before.as_ref().map_or(self.tracks_begun, |track| track.number);
        self.tracks_begun += usize::from(before.is_none());
        let is_new = before.is_none();
        let player = match (before.filter(|track| track.seen.id == seen.id), seen.id) {
            (Some(track), _) => track.player,
            (None, Some(agent)) => self.atlas.player(agent),
            (None, None) => Player { id: self.atlas.id("Stranger", number).into(), name: "Unknown".into() },
        };
        Track { number, player, seen, is_new }
    }

    fn mind_flag(&mut self, side: Side, percept: &Percept) {
        let own =
            |kind| percept.objects.iter().find(|object| object.kind == kind && object.side == Some(side));
        let was_captured =
            side.opponent().is_some_and(|foe| percept.scores.of(foe) != self.percept.scores.of(foe));
        self.misses_its_flag = match own(Ctf::FLAG) {
            Some(flag) => flag.state == ObjectState::CARRIED,
            None => own(Ctf::BASE).is_some() || self.misses_its_flag && !was_captured,
        };
    }

    /// The navigation points in sight, each with its number. They are on the map, so bodies do not hide them.
    pub(super) fn nodes(&self, body: &OwnBody) -> impl Iterator<Item = (usize, Vec3)> {
        let (nodes, sight) = (&self.atlas.nodes, self.atlas.stage.physics.sight);
        let [first, end] =
            [-sight, sight].map(|reach| nodes.partition_point(|node| node.y < body.position.y + reach));
        (first..end).map(|number| (number, nodes[number])).filter(self.view_of(body))
    }

    fn view_of(&self, body: &OwnBody) -> impl Fn(&(usize, Vec3)) -> bool {
        let (space, physics) = (&self.atlas.stage.space, self.atlas.stage.physics);
        let edge = libm::cosf((physics.field_of_view / 2.0).to_radians()) - 1e-6;
        move |&(_, place)| {
            let offset = space.offset(body.position, place);
            let level = offset.truncate().length();
            offset.length() <= physics.sight
                && (level <= Body::AWARENESS || offset.dot(body.facing) >= edge * level)
                && space.is_clear(body.position + Body::EYE, place + MIDDLE)
        }
    }

    /// What has this id, if it is in sight or a step of the last path.
    pub(super) fn find(&self, id: &str) -> Option<Target> {
        if let Some(track) = self.tracks.iter().find(|track| track.player.id.eq_ignore_ascii_case(id)) {
            return Some(Target::Body { track: track.number, id: track.seen.id });
        }
        if let Some((_, place)) = self.waypoints.iter().find(|(own, _)| own.eq_ignore_ascii_case(id)) {
            return Some(Target::Place(*place));
        }
        match self.atlas.look_up(id)? {
            Entry::Node(place) => {
                self.view_of(self.percept.body.as_ref()?)(&(0, place)).then_some(Target::Place(place))
            }
            Entry::Object(object) => self.percept.object(object).map(|_| Target::Object(object)),
            Entry::Item(item) => {
                Some(Target::Place(self.percept.items.iter().find(|own| own.id == item)?.position))
            }
        }
    }

    /// Where a thing is if it is in sight, or else where the map has it.
    pub(super) fn find_on_map(&self, id: &str) -> Option<Vec3> {
        let stage = &self.atlas.stage;
        self.find(id).and_then(|target| self.locate(target)).or_else(|| match self.atlas.look_up(id)? {
            Entry::Node(place) => Some(place),
            Entry::Object(object) => {
                stage.object(object).filter(|own| own.state != ObjectState::STOWED).map(|own| own.home)
            }
            Entry::Item(item) => stage.items.iter().find(|own| own.id == item).map(|own| own.position),
        })
    }

    /// Where its feet are now, unless it has gone out of sight.
    pub(super) fn locate(&self, target: Target) -> Option<Vec3> {
        match target {
            Target::Place(place) => Some(place),
            Target::Object(object) => self.percept.object(object).map(|seen| seen.position),
            Target::Body { track, id } => {
                let is_it = |own: &&Track| own.number == track || id.is_some() && own.seen.id == id;
                self.tracks.iter().find(is_it).map(|own| own.seen.position)
            }
        }
    }

    /// The id that the last batch gave to whom the body has just hit: its own, or that of the stranger most in its line of fire.
    pub(super) fn victim(&self, body: &OwnBody) -> Option<Arc<str>> {
        let strike = body.struck?;
        let known = self.tracks.iter().find(|track| track.seen.id == Some(strike.id));
        let ahead = |track: &&Track| track.seen.offset.normalize_or_zero().dot(body.facing);
        let strangers =
            self.tracks.iter().filter(|track| track.seen.id.is_none() && track.seen.side == strike.side);
        known.or(strangers.max_by(|a, b| ahead(a).total_cmp(&ahead(b)))).map(|track| track.player.id.clone())
    }

    /// Whether a straight run gets there.
    pub(super) fn can_reach(&self, place: Vec3) -> bool {
        let space = &self.atlas.stage.space;
        self.percept.body.is_some_and(|body| space.can_walk(body.position, place))
    }

    /// The body that is nearest to a place, if any in sight is within a step of it.
    pub(super) fn body_at(&self, place: Vec3) -> Option<&Track> {
        let metres = |track: &Track| track.seen.position.distance(place);
        self.tracks
            .iter()
            .filter(|track| metres(track) <= SAME_BODY_METRES)
            .min_by(|a, b| metres(a).total_cmp(&metres(b)))
    }
}
