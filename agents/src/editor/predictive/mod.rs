//! The `predictive` strategy. Twice a second it lists the jobs that are worth doing, and assigns all of them at once.
//!
//! The jobs are to watch a place from one of its [`viewpoints`], and to pursue an object to where [`search`]
//! predicts it. [`supervision`] says which reporters can be relied on, and [`jobs`] assigns the jobs to those.

mod jobs;
mod search;
mod supervision;
mod viewpoints;

use glam::Vec3;
use greenroom_world::{Name, ObjectState, Span, Stage, Time};

use self::jobs::{Job, assign_jobs};
use self::search::Search;
use self::supervision::Supervisor;
use self::viewpoints::MAX_VIEWPOINTS;
use super::picture::Belief;
use super::strategy::{Correspondent, Newsroom, Strategy};
use crate::messages::{Assignment, Directions};
use crate::subjects::{Subject, subjects};

/// Jobs are reassigned this often, and at once when an object changes state.
const PLAN_EVERY: Span = Span::millis(500);

/// The values of an object's first and second pursuer. The unit of value is watching an object at its home.
const PURSUIT_VALUES: [f32; 2] = [2.0, 0.7];
/// A pursuer within this distance of its object is already doing its job.
const PURSUIT_REACH_METRES: f32 = 6.0;
/// A drop and its return are soon over, so a pursuit loses value quickly with the time needed to get there.
const PURSUIT_HALF_VALUE_SECONDS: f32 = 8.0;
/// The time out of sight that halves the value of a pursuit, since the object may be anywhere, or home again.
const UNSEEN_HALF_VALUE_SECONDS: f32 = 15.0;

/// The values of a place's best and second-best viewpoint. The sooner its object may be back, the higher they are.
const WATCH_VALUES_WHILE_HOME: [f32; MAX_VIEWPOINTS] = [1.0, 0.15];
const WATCH_VALUES_WHILE_DROPPED: [f32; MAX_VIEWPOINTS] = [0.7, 0.02];
const WATCH_VALUES_WHILE_CARRIED: [f32; MAX_VIEWPOINTS] = [0.5, 0.02];
/// A take can be inferred for as long as the carrier runs, so a watcher may arrive late.
const WATCH_HALF_VALUE_SECONDS: f32 = 25.0;

/// Players within this distance of the first of them are one group, which one reporter can cover.
const GROUP_METRES: f32 = 8.0;
/// What each sighting of a player adds to the value of covering its group.
const GROUP_VALUE_PER_PLAYER: f32 = 0.5;
/// Players soon move on, so only a reporter nearby is worth sending.
const GROUP_HALF_VALUE_SECONDS: f32 = 6.0;
/// This bounds the size of the assignment problem.
const MAX_GROUPS: usize = 16;

/// Keeps a belief of where the action is, and gives each job to whoever can make most of it.
#[derive(Default)]
pub struct Predictive {
    /// In the order of the picture's objects. They are made on first use, since that needs the stage.
    objects: Option<Vec<TrackedObject>>,
    supervisor: Supervisor,
    planned_at: Option<Time>,
}

/// One object, and what is needed to make jobs for it.
struct TrackedObject {
    subject: Subject,
    /// Where to watch its home from, best first.
    viewpoints: Vec<Directions>,
    search: Search,
    state_at_last_plan: Name,
}

impl Strategy for Predictive {
    fn deploy(&mut self, newsroom: &mut Newsroom) {
        let Newsroom { time, stage, picture, .. } = *newsroom;
        let objects = self.objects.get_or_insert_with(|| {
            subjects(stage).into_iter().map(|subject| TrackedObject::new(subject, stage)).collect()
        });
        let reliable_indices = self.supervisor.review(newsroom.reporters, time);

        let has_state_changed = objects
            .iter()
            .zip(picture.objects())
            .any(|(object, belief)| object.state_at_last_plan != belief.state);
        let is_plan_fresh = self.planned_at.is_some_and(|planned_at| time - planned_at < PLAN_EVERY);
        if is_plan_fresh && !has_state_changed {
            return;
        }
        self.planned_at = Some(time);

        let reliable: Vec<Correspondent> =
            reliable_indices.iter().map(|&index| newsroom.reporters[index]).collect();
        let mut jobs = Vec::new();
        for (object, belief) in objects.iter_mut().zip(picture.objects()) {
            object.state_at_last_plan = belief.state;
            if object.is_away(belief) {
                object.add_pursuit_jobs(belief, newsroom, &reliable, &mut jobs);
            }
            object.add_watch_jobs(belief, &mut jobs);
        }
        if objects.iter().all(|object| object.subject.watched_place.is_none()) {
            jobs.extend(group_jobs(picture.players()));
        }

        // Whoever gets no job roams.
        for reporter in newsroom.reporters.iter_mut() {
            reporter.assignment = Assignment::Roam;
            reporter.directions = None;
        }
        for (index, job) in reliable_indices.into_iter().zip(assign_jobs(&jobs, &reliable, stage)) {
            if let Some(job) = job {
                newsroom.reporters[index].assignment = job.assignment;
                newsroom.reporters[index].directions = Some(job.directions);
            }
        }
    }

    fn wants_notes(&self) -> bool {
        true
    }
}

impl TrackedObject {
    fn new(subject: Subject, stage: &Stage) -> Self {
        Self {
            subject,
            viewpoints: viewpoints::choose(stage, &subject),
            search: Search::default(),
            state_at_last_plan: subject.object.state,
        }
    }

    fn is_away(&self, belief: &Belief) -> bool {
        self.subject.is_carryable && [ObjectState::CARRIED, ObjectState::DROPPED].contains(&belief.state)
    }

    fn add_pursuit_jobs(
        &mut self,
        belief: &Belief,
        newsroom: &Newsroom,
        reliable: &[Correspondent],
        jobs: &mut Vec<Job>,
    ) {
        let directions = self.search.directions(&self.subject, belief, newsroom, reliable);
        let unseen_seconds = (newsroom.time - belief.time).as_seconds() as f32;
        let freshness = 1.0 / (1.0 + unseen_seconds / UNSEEN_HALF_VALUE_SECONDS);
        for value in PURSUIT_VALUES {
            jobs.push(Job {
                assignment: Assignment::Pursue(belief.object),
                directions,
                value: value * freshness,
                half_value_seconds: PURSUIT_HALF_VALUE_SECONDS,
                reach_metres: PURSUIT_REACH_METRES,
            });
        }
    }

    fn add_watch_jobs(&self, belief: &Belief, jobs: &mut Vec<Job>) {
        let Some(place) = self.subject.watched_place else { return };
        let values = if !self.is_away(belief) {
            WATCH_VALUES_WHILE_HOME
        } else if belief.state == ObjectState::DROPPED {
            WATCH_VALUES_WHILE_DROPPED
        } else {
            WATCH_VALUES_WHILE_CARRIED
        };
        for (&directions, value) in self.viewpoints.iter().zip(values) {
            jobs.push(Job {
                assignment: Assignment::Watch(place),
                directions,
                value,
                half_value_seconds: WATCH_HALF_VALUE_SECONDS,
                reach_metres: 0.0,
            });
        }
    }
}

/// A job for each group of players, for a game in which no place matters more than another. The groups come from
/// leader clustering: each player joins the first group that is near enough, or starts a new one.
fn group_jobs(players: impl Iterator<Item = Vec3>) -> Vec<Job> {
    let mut jobs: Vec<Job> = Vec::new();
    for position in players {
        if let Some(job) = jobs.iter_mut().find(|job| job.directions.go.distance(position) < GROUP_METRES) {
            job.value += GROUP_VALUE_PER_PLAYER;
        } else if jobs.len() < MAX_GROUPS {
            jobs.push(Job {
                assignment: Assignment::Roam,
                directions: Directions::new(position, position),
                value: GROUP_VALUE_PER_PLAYER,
                half_value_seconds: GROUP_HALF_VALUE_SECONDS,
                reach_metres: GROUP_METRES,
            });
        }
    }
    jobs
}
