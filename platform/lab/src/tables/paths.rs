//! The table `paths`: where every body was, from the frames of the run's replay.

use std::path::Path;

use greenroom_config::Error;
use greenroom_engine::replay::{self, BodySample};
use greenroom_world::{Problem, Span, Time};
use serde_json::json;

use super::{Row, Visit};

pub(super) const COLUMNS: [&str; 7] = ["time", "agent", "x", "y", "z", "facing", "health"];

/// A row for each body in the first frame, and in each that is at least `every` after the last one taken.
pub(super) fn each_row(folder: &Path, every: Span, visit: Visit<Row>) -> Result<(), Error> {
    let mut next_time = Time::START;
    replay::each_frame(folder, |time, bodies| {
        if time < next_time {
            return Ok(());
        }
        next_time = time + every;
        for BodySample { agent, position: [x, y, z], facing_degrees, health } in bodies {
            let cells = [
                json!(time),
                json!(agent),
                json!(x),
                json!(y),
                json!(z),
                json!(facing_degrees),
                json!(health),
            ];
            visit(COLUMNS.map(String::from).into_iter().zip(cells).collect())?;
        }
        Ok(())
    })
}

pub(super) fn check_has_replay(folder: &Path) -> Result<(), Problem> {
    if folder.join(replay::FILE).is_file() {
        return Ok(());
    }
    let problem =
        Problem::new(format!("the run in `{}` has no replay, which paths come from", folder.display()));
    Err(problem.help("play it without --no-replay"))
}
