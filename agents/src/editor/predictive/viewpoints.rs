//! Choosing where to watch a place from. Each navigation point nearby is scored by what can be seen from it, and
//! the best are picked greedily.

use glam::Vec3;
use greenroom_world::Stage;
use greenroom_world::bodies::Body;

use crate::messages::Directions;
use crate::subjects::Subject;
use crate::terrain::GROUND;

pub(super) const MAX_VIEWPOINTS: usize = 2;
/// A viewpoint any nearer to the place would be in the fight.
const MIN_DISTANCE_METRES: f32 = 2.5;
/// A viewpoint is within this share of the range of recognition, so that players beyond the place can be named too.
const MAX_SHARE_OF_RANGE: f32 = 0.6;
/// Two viewpoints any closer together would show the same.
const MIN_SEPARATION_METRES: f32 = 3.0;
/// Points that take more than this multiple of the range to walk to are behind a wall, and are not surroundings.
const MAX_WALK_IN_RANGES: f32 = 1.5;
/// Scoring takes time in the square of the number of surrounding points, so only the nearest are used.
const MAX_SURROUNDING_POINTS: usize = 200;
/// These two adjust a score in which seeing all the surroundings is worth 1.
const SCORE_PER_METRE_OF_HEAD_START: f32 = 0.07;
const PENALTY_PER_METRE_AWAY: f32 = 0.05;
/// Where no point will do, the watcher stands at the range divided by this.
const FALLBACK_RANGE_DIVISOR: f32 = 3.0;

/// The best viewpoints of a subject's home, best first. There are none if its home is not worth watching.
pub(super) fn choose(stage: &Stage, subject: &Subject) -> Vec<Directions> {
    if subject.watched_place.is_none() {
        return Vec::new();
    }
    let site = Site::new(stage, subject);
    let mut ranked: Vec<(Vec3, f32)> = site
        .surroundings
        .iter()
        .filter(|&&point| site.can_be_watched_from(point))
        .map(|&point| (point, site.score(point)))
        .collect();
    ranked.sort_by(|(_, one), (_, other)| other.total_cmp(one));

    let mut viewpoints: Vec<Directions> = Vec::new();
    for (point, _) in ranked {
        let is_apart = viewpoints.iter().all(|chosen| chosen.go.distance(point) >= MIN_SEPARATION_METRES);
        if is_apart && viewpoints.len() < MAX_VIEWPOINTS {
            viewpoints.push(Directions::new(point, site.home));
        }
    }
    if viewpoints.is_empty() {
        viewpoints.push(Directions::new(site.fallback_viewpoint(), site.home));
    }
    viewpoints
}

/// A place to watch, and the ground around it.
struct Site<'a> {
    stage: &'a Stage,
    home: Vec3,
    /// Where the place's object will be carried off to, if anywhere.
    destination: Option<Vec3>,
    /// How far away a reporter can see and recognise a player.
    range_metres: f32,
    /// The navigation points on which players come and go, nearest first.
    surroundings: Vec<Vec3>,
}

impl<'a> Site<'a> {
    fn new(stage: &'a Stage, subject: &Subject) -> Self {
        let home = subject.object.home;
        let range_metres = stage.physics.recognition.min(stage.physics.sight);
        let is_near = |point: &Vec3| {
            point.distance(home) <= range_metres
                && stage.space.distance(home, *point) <= MAX_WALK_IN_RANGES * range_metres
        };
        let mut surroundings: Vec<Vec3> = stage.space.points().iter().copied().filter(is_near).collect();
        surroundings.sort_by(|a, b| a.distance(home).total_cmp(&b.distance(home)));
        surroundings.truncate(MAX_SURROUNDING_POINTS);
        Self { stage, home, destination: subject.destination, range_metres, surroundings }
    }

    fn can_be_watched_from(&self, point: Vec3) -> bool {
        let distances = MIN_DISTANCE_METRES..=MAX_SHARE_OF_RANGE * self.range_metres;
        distances.contains(&point.distance(self.home))
            && self.stage.space.is_clear(point + Body::EYE, self.home + GROUND)
    }

    /// A good viewpoint sees much of the surroundings and is near the place. If something will be carried off, it
    /// also lies on the way, which gives the pursuit a head start.
    fn score(&self, viewpoint: Vec3) -> f32 {
        let space = &self.stage.space;
        let head_start_metres = match self.destination {
            Some(destination) => {
                space.distance(self.home, destination) - space.distance(viewpoint, destination)
            }
            None => 0.0,
        };
        self.share_visible_from(viewpoint) + SCORE_PER_METRE_OF_HEAD_START * head_start_metres
            - PENALTY_PER_METRE_AWAY * viewpoint.distance(self.home)
    }

    /// The share of the surroundings that a reporter sees while it faces the place.
    fn share_visible_from(&self, viewpoint: Vec3) -> f32 {
        let facing = (self.home - viewpoint).normalize_or_zero();
        let min_cosine = libm::cosf((self.stage.physics.field_of_view / 2.0).to_radians());
        let is_visible = |point: Vec3| {
            point.distance(viewpoint) <= self.range_metres
                && (point - viewpoint).normalize_or(facing).dot(facing) >= min_cosine
                && self.stage.space.is_clear(viewpoint + Body::EYE, point + Body::EYE)
        };
        let visible = self.surroundings.iter().filter(|&&point| is_visible(point)).count();
        visible as f32 / self.surroundings.len() as f32
    }

    /// A space with no navigation points is open ground, where any point beside the place will do.
    fn fallback_viewpoint(&self) -> Vec3 {
        let beside = self.home + Vec3::X * self.range_metres / FALLBACK_RANGE_DIVISOR;
        if self.stage.space.can_walk(self.home, beside) { beside } else { self.home }
    }
}
