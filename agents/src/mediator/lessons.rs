//! Reads an earlier run's `experience.jsonl`, so that a mediator can start from what was learned there.

use std::fmt::Display;

use greenroom_ontology::scoring::Experience;
use greenroom_world::{AgentId, Location, Problem};
use serde::Deserialize;

use crate::messages::Learned;
use crate::runtime::Document;

/// What the mediators of an earlier run learned.
#[derive(Default)]
pub struct Lessons(Vec<Lesson>);

/// One line of the file: what one mediator had learned when it finished.
struct Lesson {
    mediator: AgentId,
    experience: Experience,
}

impl Lessons {
    /// Reads an `experience.jsonl`.
    pub fn read(file: &Document) -> Result<Self, Problem> {
        let mut lessons = Vec::new();
        for (index, line) in file.text.lines().enumerate() {
            if line.trim().is_empty() {
                continue;
            }
            let lesson = Lesson::parse(line)
                .map_err(|problem| problem.at(Location::line(&file.source, index + 1, line)))?;
            lessons.push(lesson);
        }
        if lessons.is_empty() {
            return Err(Problem::new("the file is empty")
                .help("give that of a run with a mediator")
                .at(Location::whole(&file.source)));
        }
        Ok(Self(lessons))
    }

    /// What the mediator of this name learned. If the file has no such mediator, it is the sum of what all learned.
    pub fn of(&self, mediator: Option<AgentId>) -> Experience {
        let is_own = |lesson: &Lesson| Some(lesson.mediator) == mediator;
        let has_own = self.0.iter().any(is_own);
        let mut experience = Experience::default();
        for lesson in &self.0 {
            if is_own(lesson) || !has_own {
                experience.absorb(&lesson.experience);
            }
        }
        experience
    }
}

impl Lesson {
    fn parse(line: &str) -> Result<Self, Problem> {
        // The format is read first, so that a newer file is reported as newer rather than as malformed.
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let Versioned { format } = serde_json::from_str(line).map_err(malformed)?;
        if format > Learned::FORMAT {
            let message =
                format!("this has format {format}, and this program reads up to {}", Learned::FORMAT);
            return Err(Problem::new(message).help("use a later version of Greenroom"));
        }
        let learned: Learned = serde_json::from_str(line).map_err(malformed)?;
        let experience = learned.experience.if_sound().ok_or_else(|| malformed("a count is out of range"))?;
        Ok(Self { mediator: learned.source, experience })
    }
}

fn malformed(why: impl Display) -> Problem {
    Problem::new(format!("this is not what a mediator learned: {why}"))
        .help("give the experience.jsonl of a run's folder")
}
