//! Assigning jobs to reporters so that the total utility is greatest, by the Hungarian method (Kuhn-Munkres).

use greenroom_world::Stage;
use pathfinding::kuhn_munkres::kuhn_munkres;
use pathfinding::matrix::Matrix;

use crate::editor::strategy::Correspondent;
use crate::messages::{Assignment, Directions};

/// These shares are added to the utility of the job that a reporter has, and of pursuing what it has in sight.
/// They keep reporters from swapping jobs for next to no gain.
const BONUS_FOR_OWN_JOB: f32 = 0.05;
const BONUS_FOR_SIGHT: f32 = 0.1;
/// This share of the distance to a job counts even within its reach, so that the nearer reporter still wins.
const MIN_COUNTED_DISTANCE_SHARE: f32 = 0.1;
/// The solver works in integers, so utilities are given to it in millionths.
const UTILITY_SCALE: f32 = 1e6;

/// Something for one reporter to do.
#[derive(Debug, Clone, Copy)]
pub(super) struct Job {
    pub(super) assignment: Assignment,
    pub(super) directions: Directions,
    /// What the job is worth to a reporter that is there already.
    pub(super) value: f32,
    /// The time of travel that halves its value, since what there is to see does not last.
    pub(super) half_value_seconds: f32,
    /// How near is near enough to be doing it. It is zero for a job that is done from one exact viewpoint.
    pub(super) reach_metres: f32,
}

/// The job of each reporter, in the order of `reporters`. Some have none if there are too few jobs.
pub(super) fn assign_jobs(jobs: &[Job], reporters: &[Correspondent], stage: &Stage) -> Vec<Option<Job>> {
    let utility_of = |job: usize, reporter: usize| utility(&jobs[job], &reporters[reporter], stage);
    let mut assigned = vec![None; reporters.len()];
    // The solver needs a matrix with no more rows than columns, so the smaller set gives the rows.
    if reporters.len() <= jobs.len() {
        let utilities =
            Matrix::from_fn(reporters.len(), jobs.len(), |(reporter, job)| utility_of(job, reporter));
        let (_, job_by_reporter) = kuhn_munkres(&utilities);
        for (reporter, job) in job_by_reporter.into_iter().enumerate() {
            assigned[reporter] = Some(jobs[job]);
        }
    } else if !jobs.is_empty() {
        let utilities =
            Matrix::from_fn(jobs.len(), reporters.len(), |(job, reporter)| utility_of(job, reporter));
        let (_, reporter_by_job) = kuhn_munkres(&utilities);
        for (job, reporter) in reporter_by_job.into_iter().enumerate() {
            assigned[reporter] = Some(jobs[job]);
        }
    }
    assigned
}

/// A job's value, discounted hyperbolically by the time that this reporter needs to get there.
fn utility(job: &Job, reporter: &Correspondent, stage: &Stage) -> i64 {
    let Some(position) = reporter.status.position else { return 0 };
    let metres = stage.space.distance(position, job.directions.go);
    let metres_to_go = (metres - job.reach_metres).max(MIN_COUNTED_DISTANCE_SHARE * metres);
    let travel_seconds = metres_to_go / stage.physics.speed;

    // Two viewpoints of one place have the same assignment, and only their directions tell them apart.
    let is_own_job = reporter.assignment == job.assignment
        && (job.reach_metres > 0.0 || reporter.directions == Some(job.directions));
    let has_object_in_sight =
        matches!(job.assignment, Assignment::Pursue(_)) && reporter.status.doing == job.assignment;
    let mut bonus_factor = 1.0;
    if is_own_job {
        bonus_factor += BONUS_FOR_OWN_JOB;
    }
    if has_object_in_sight {
        bonus_factor += BONUS_FOR_SIGHT;
    }
    (UTILITY_SCALE * job.value * bonus_factor / (1.0 + travel_seconds / job.half_value_seconds)) as i64
}
