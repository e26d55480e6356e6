//! Reading the bodies back from a replay's frames, a line at a time.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use greenroom_config::Error;
use greenroom_world::{AgentId, Problem, Span, Time};
use serde::Deserialize;

use super::FILE;
use super::frames::{NUMBERS_PER_BODY, UNITS_PER_METRE};

/// A body as a frame has it.
pub struct BodySample {
    /// Whose it is.
    pub agent: AgentId,
    /// Where it is, to a tenth of a metre.
    pub position: [f64; 3],
    /// The way that it faces, from the `x` axis towards `y`.
    pub facing_degrees: i32,
    /// From 0, dead, to 1.
    pub health: f64,
}

/// Any line of a replay. Only a stretch has frames.
#[derive(Deserialize)]
struct Line {
    #[serde(default)]
    frames: Vec<Frame>,
}

#[derive(Deserialize)]
struct Frame {
    tick: u64,
    cast: Option<Vec<AgentId>>,
    bodies: Vec<i32>,
}

/// Goes through the frames of the replay in a run's folder, each with its time and its bodies.
pub fn each_frame(
    folder: &Path,
    mut visit: impl FnMut(Time, &mut dyn Iterator<Item = BodySample>) -> Result<(), Error>,
) -> Result<(), Error> {
    let path = folder.join(FILE);
    let unreadable = |why: &dyn std::fmt::Display| {
        Problem::new(format!("`{}` cannot be read: {why}", path.display()))
            .help("restore the file as the run wrote it")
    };
    let file = File::open(&path).map_err(|error| unreadable(&error))?;
    let mut cast = Vec::new();
    let mut numbers: Vec<i32> = Vec::new();
    for line in BufReader::new(MultiGzDecoder::new(file)).lines() {
        let line = line.map_err(|error| unreadable(&error))?;
        for frame in serde_json::from_str::<Line>(&line).map_err(|error| unreadable(&error))?.frames {
            if let Some(new_cast) = frame.cast {
                cast = new_cast;
                numbers = frame.bodies;
            } else {
                for (number, difference) in numbers.iter_mut().zip(frame.bodies) {
                    *number = number.wrapping_add(difference);
                }
            }
            let mut bodies = cast.iter().zip(numbers.as_chunks().0).map(|(&agent, own)| sample(agent, own));
            visit(Time::START + Span::TICK * frame.tick, &mut bodies)?;
        }
    }
    Ok(())
}

fn sample(
    agent: AgentId,
    &[x, y, z, facing_degrees, health_percent, _]: &[i32; NUMBERS_PER_BODY],
) -> BodySample {
    let position = [x, y, z].map(|units| f64::from(units) / f64::from(UNITS_PER_METRE));
    BodySample { agent, position, facing_degrees, health: f64::from(health_percent.max(0)) / 100.0 }
}
