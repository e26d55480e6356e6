//! The `predictive` strategy: works out which jobs are worth doing now, and shares them out all at once.

mod chase;
mod fitness;
mod posts;

use glam::Vec3;
use greenroom_world::{Name, ObjectState, Span, Time};
use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;

use self::chase::Chase;
use self::fitness::Fitness;
use super::{Belief, Correspondent, Newsroom, Strategy};
use crate::messages::{Assignment, Directions};
use crate::subjects::{Subject, subjects};

const PLAN_EVERY: Span = Span::millis(500);
/// For the first and the second pursuer, where watching an object at home is worth 1.
const PURSUIT_WORTHS: [f32; 2] = [2.0, 0.7];
const PURSUIT_METRES: f32 = 6.0;
/// A drop and its return are soon over, while a take can be inferred for as long as the carrier runs.
const PURSUIT_WINDOW: f32 = 8.0;
const WATCH_WINDOW: f32 = 25.0;
/// The time out of sight that halves the worth of a pursuit.
const TRAIL_SECONDS: f32 = 15.0;
/// These keep reporters from swapping jobs for next to no gain.
const BONUS_FOR_OWN_JOB: f32 = 0.05;
const BONUS_FOR_SIGHT: f32 = 0.1;
/// Players within this distance of one another are one scene to cover.
const SCENE_METRES: f32 = 8.0;
const MAX_SCENES: usize = 16;

/// Keeps a belief of where the action is, and gives each job to whoever can make most of it.
#[derive(Default)]
pub struct Predictive {
    beats: Option<Vec<Beat>>,
    fitness: Fitness,
    planned_at: Option<Time>,
}

/// One object, and all that it takes to cover it.
struct Beat {
    subject: Subject,
    /// Where to watch its home from, best first.
    posts: Vec<Directions>,
    chase: Chase,
    /// Its state at the last plan.
    state: Name,
}

/// Something for one reporter to do.
#[derive(Debug, Clone, Copy)]
struct Job {
    assignment: Assignment,
    directions: Directions,
    /// What it is worth to a reporter that is there already.
    worth: f32,
    /// The seconds of travel that halve it, since what there is to see does not last.
    window: f32,
    /// How near is near enough to be doing it, in metres.
    reach: f32,
}

impl Strategy for Predictive {
    fn deploy(&mut self, newsroom: &mut Newsroom) {
        let Newsroom { time, stage, picture, .. } = *newsroom;
        let beats = self.beats.get_or_insert_with(|| {
            let beat = |subject: Subject| Beat {
                subject,
                posts: posts::choose(stage, &subject),
                chase: Chase::default(),
                state: subject.object.state,
            };
            subjects(stage).into_iter().map(beat).collect()
        });
        let is_able = self.fitness.review(newsroom.reporters, time);
        let has_news = beats.iter().zip(picture.objects()).any(|(beat, belief)| beat.state != belief.state);
        if !has_news && self.planned_at.is_some_and(|planned| time - planned < PLAN_EVERY) {
            return;
        }
        self.planned_at = Some(time);
        let able: Vec<Correspondent> = newsroom
            .reporters
            .iter()
            .zip(&is_able)
            .filter(|(_, is_able)| **is_able)
            .map(|(reporter, _)| *reporter)
            .collect();
        let mut jobs = Vec::new();
        for (beat, belief) in beats.iter_mut().zip(picture.objects()) {
            beat.add_jobs(belief, newsroom, &able, &mut jobs);
        }
        if beats.iter().all(|beat| beat.subject.place.is_none()) {
            jobs.extend(scenes(picture.players()));
        }
        let mut shares = share_out(&jobs, &able, newsroom).into_iter();
        for (reporter, is_able) in newsroom.reporters.iter_mut().zip(is_able) {
            let job = is_able.then(|| shares.next()).flatten().flatten();
            (reporter.assignment, reporter.directions) =
                job.map_or((Assignment::Roam, None), |job| (job.assignment, Some(job.directions)));
        }
    }

    fn wants_notes(&self) -> bool {
        true
    }
}

impl Beat {
    fn add_jobs(
        &mut self,
        belief: &Belief,
        newsroom: &Newsroom,
        able: &[Correspondent],
        jobs: &mut Vec<Job>,
    ) {
        self.state = belief.state;
        let is_away =
            self.subject.is_load && [ObjectState::CARRIED, ObjectState::DROPPED].contains(&belief.state);
        let unseen = (newsroom.time - belief.time).as_seconds() as f32;
        if is_away {
            let assignment = Assignment::Pursue(belief.object);
            let directions = self.chase.directions(&self.subject, belief, newsroom, able);
            // A trail goes cold, and the object may be home again.
            let warmth = 1.0 / (1.0 + unseen / TRAIL_SECONDS);
            let job = Job {
                assignment,
                directions,
                worth: PURSUIT_WORTHS[0] * warmth,
                window: PURSUIT_WINDOW,
                reach: PURSUIT_METRES,
            };
            jobs.extend([job, Job { worth: PURSUIT_WORTHS[1] * warmth, ..job }]);
        }
        let Some(place) = self.subject.place else { return };
        // The sooner it may be back, the more its home is worth.
        let worths = match belief.state {
            ObjectState::CARRIED if is_away => [0.5, 0.02],
            ObjectState::DROPPED if is_away => [0.7, 0.02],
            _ => [1.0, 0.15],
        };
        for (&directions, worth) in self.posts.iter().zip(worths) {
            jobs.push(Job {
                assignment: Assignment::Watch(place),
                directions,
                worth,
                window: WATCH_WINDOW,
                reach: 0.0,
            });
        }
    }
}

/// Where no place matters more than another, the action is where players were last seen.
fn scenes(players: impl Iterator<Item = Vec3>) -> Vec<Job> {
    let mut jobs: Vec<Job> = Vec::new();
    for place in players {
        let has_room = jobs.len() < MAX_SCENES;
        match jobs.iter_mut().find(|job| job.directions.go.distance(place) < SCENE_METRES) {
            Some(job) => job.worth += 0.5,
            None if has_room => jobs.push(Job {
                assignment: Assignment::Roam,
                directions: Directions::new(place, place),
                worth: 0.5,
                window: 6.0,
                reach: SCENE_METRES,
            }),
            None => {}
        }
    }
    jobs
}

/// A job for each reporter, so that the sum of what they make of them is greatest.
fn share_out(jobs: &[Job], reporters: &[Correspondent], newsroom: &Newsroom) -> Vec<Option<Job>> {
    let stage = newsroom.stage;
    let gain = |job: &Job, reporter: &Correspondent| {
        let Some(here) = reporter.status.position else { return 0 };
        let metres = stage.space.distance(here, job.directions.go);
        let seconds = (metres - job.reach).max(0.1 * metres) / stage.physics.speed;
        let is_own = reporter.assignment == job.assignment
            && (job.reach > 0.0 || reporter.directions == Some(job.directions));
        let has_it_in_sight =
            matches!(job.assignment, Assignment::Pursue(_)) && reporter.status.doing == job.assignment;
        let bonus = 1.0
            + BONUS_FOR_OWN_JOB * f32::from(u8::from(is_own))
            + BONUS_FOR_SIGHT * f32::from(u8::from(has_it_in_sight));
        (1e6 * job.worth * bonus / (1.0 + seconds / job.window)) as i64
    };
    let mut shares = vec![None; reporters.len()];
    // The method needs no more rows than columns.
    if reporters.len() <= jobs.len() {
        let gains = Matrix::from_fn(reporters.len(), jobs.len(), |(reporter, job)| {
            gain(&jobs[job], &reporters[reporter])
        });
        shares.iter_mut().zip(kuhn_munkres(&gains).1).for_each(|(share, job)| *share = Some(jobs[job]));
    } else if !jobs.is_empty() {
        let gains = Matrix::from_fn(jobs.len(), reporters.len(), |(job, reporter)| {
            gain(&jobs[job], &reporters[reporter])
        });
        kuhn_munkres(&gains)
            .1
            .into_iter()
            .zip(jobs)
            .for_each(|(reporter, job)| shares[reporter] = Some(*job));
    }
    shares
}
