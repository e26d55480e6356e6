//! Choosing where to watch a place from, by what can be seen from there.

use glam::Vec3;
use greenroom_world::Stage;
use greenroom_world::bodies::Body;

use crate::messages::Directions;
use crate::subjects::Subject;
use crate::terrain::GROUND;

const POSTS: usize = 2;
/// Any nearer, and it would be in the fight.
const NEAREST_METRES: f32 = 2.5;
/// Of the range of recognition.
const FURTHEST_SHARE: f32 = 0.6;
/// Against a merit of 1 for seeing all the ground around the place.
const MERIT_OF_A_METRE_AHEAD: f32 = 0.07;
const COST_OF_A_METRE_AWAY: f32 = 0.05;
const APART_METRES: f32 = 3.0;

/// The best few posts. Each has the place in view, and as much as it can of the ground on which players come
/// and go. Where something will be carried off, a post on its way gives the pursuit a head start.
pub(super) fn choose(stage: &Stage, subject: &Subject) -> Vec<Directions> {
    let (space, home, physics) = (stage.space.as_ref(), subject.object.home, &stage.physics);
    if subject.place.is_none() {
        return Vec::new();
    }
    let reach = physics.recognition.min(physics.sight);
    let is_near = |point: &Vec3| point.distance(home) <= reach && space.distance(home, *point) <= 1.5 * reach;
    let mut ground: Vec<Vec3> = space.points().iter().copied().filter(is_near).collect();
    ground.sort_by(|a, b| a.distance(home).total_cmp(&b.distance(home)));
    ground.truncate(200);
    let edge = libm::cosf((physics.field_of_view / 2.0).to_radians());
    let merit = |post: Vec3| {
        let facing = (home - post).normalize_or_zero();
        let sees = |point: &&Vec3| {
            point.distance(post) <= reach
                && (**point - post).normalize_or(facing).dot(facing) >= edge
                && space.is_clear(post + Body::EYE, **point + Body::EYE)
        };
        let view = ground.iter().filter(sees).count() as f32 / ground.len() as f32;
        let head_start =
            subject.destination.map_or(0.0, |goal| space.distance(home, goal) - space.distance(post, goal));
        view + MERIT_OF_A_METRE_AHEAD * head_start - COST_OF_A_METRE_AWAY * post.distance(home)
    };
    let suits = |point: &&Vec3| {
        (NEAREST_METRES..=FURTHEST_SHARE * reach).contains(&point.distance(home))
            && space.is_clear(**point + Body::EYE, home + GROUND)
    };
    let mut ranked: Vec<(f32, Vec3)> = ground.iter().filter(suits).map(|&post| (merit(post), post)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut posts: Vec<Directions> = Vec::new();
    for (_, post) in ranked {
        if posts.len() < POSTS && posts.iter().all(|other| other.go.distance(post) >= APART_METRES) {
            posts.push(Directions::new(post, home));
        }
    }
    // A space with no navigation points is open ground.
    let beside =
        || Some(home + Vec3::X * reach / 3.0).filter(|&post| space.can_walk(home, post)).unwrap_or(home);
    posts.extend(posts.is_empty().then(|| Directions::new(beside(), home)));
    posts
}
