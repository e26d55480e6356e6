//! A scorer whose rule is a user's program. The program gives each candidate a score, and the mediator does the rest.
//! `docs/teams.md` describes the JSON.

use std::any::Any;
use std::cell::RefCell;

use greenroom_ontology::scoring::{Candidate, Inquiry, Luck, Rate, Scorer, Slot, TeamResult};
use serde::Serialize;
use serde_json::{Value, json};

use crate::runtime::Asker;

/// What a program is asked for each request.
#[derive(Debug, Serialize)]
pub struct Question {
    /// The request.
    pub request: Value,
    /// Each provider that could serve, once for each of its roles.
    pub candidates: Vec<Value>,
    /// How each team has done that has ended since the last question.
    pub outcomes: Vec<Value>,
}

/// A user's rule, in whatever language.
pub trait ScoringProgram {
    /// A score for each candidate, where higher is better. A candidate with `None` is not invited. A program
    /// outside the run is asked through `asker`.
    fn answer(&mut self, question: &Question, asker: &Asker) -> Result<Vec<Option<f64>>, String>;
}

/// Makes a [`Scorer`] of a [`ScoringProgram`].
pub struct ProgramScorer<P> {
    // A scorer is asked through a shared reference, and a program has a memory.
    program: RefCell<P>,
    untold_outcomes: RefCell<Vec<Value>>,
    fault: RefCell<Option<String>>,
    asker: Asker,
}

impl<P: ScoringProgram> ProgramScorer<P> {
    /// A scorer that has been told nothing yet.
    pub fn new(program: P) -> Self {
        Self {
            program: RefCell::new(program),
            untold_outcomes: RefCell::default(),
            fault: RefCell::default(),
            asker: Asker::default(),
        }
    }

    fn ask(&self, inquiry: &Inquiry, candidates: &[Candidate], luck: &mut Luck) -> Result<Vec<f64>, String> {
        let question = Question {
            request: describe_request(inquiry),
            candidates: candidates.iter().map(|candidate| describe_candidate(candidate, luck())).collect(),
            outcomes: self.untold_outcomes.take(),
        };
        let scores = self.program.borrow_mut().answer(&question, &self.asker)?;
        if scores.len() != candidates.len() {
            let cause = format!(
                "the scorer gave {} scores for {} candidates; give one for each",
                scores.len(),
                candidates.len()
            );
            return Err(cause);
        }
        if let Some(index) = scores.iter().position(|score| score.is_some_and(f64::is_nan)) {
            let cause = format!(
                "the score of {} is not a number; look for a division of 0 by 0",
                candidates[index].name
            );
            return Err(cause);
        }
        Ok(scores.into_iter().map(|score| score.unwrap_or(f64::NEG_INFINITY)).collect())
    }
}

impl<P: ScoringProgram> Scorer for ProgramScorer<P> {
    fn merits(&self, inquiry: &Inquiry, candidates: &[Candidate], luck: &mut Luck) -> Vec<f64> {
        if self.fault.borrow().is_none() {
            match self.ask(inquiry, candidates, luck) {
                Ok(scores) => return scores,
                Err(fault) => *self.fault.borrow_mut() = Some(fault),
            }
        }
        vec![f64::NEG_INFINITY; candidates.len()]
    }

    fn chooses_by_merit(&self) -> bool {
        true
    }

    fn accept(&self, inquiry: &Inquiry, _: &[Slot]) -> f64 {
        inquiry.prior
    }

    fn learn(&mut self, result: &TeamResult) {
        self.untold_outcomes.get_mut().push(json!(result));
    }

    fn take_fault(&self) -> Option<String> {
        self.fault.take()
    }

    fn connect(&mut self, asker: &dyn Any) {
        if let Some(asker) = asker.downcast_ref::<Asker>() {
            self.asker = asker.clone();
        }
    }
}

fn describe_request(inquiry: &Inquiry) -> Value {
    let circumstances = inquiry.circumstances;
    json!({
        "name": inquiry.request,
        "time": circumstances.time,
        "subject": circumstances.subject,
        "place": circumstances.place,
        "seconds_left": circumstances.seconds_left,
    })
}

fn describe_candidate(candidate: &Candidate, luck: f64) -> Value {
    json!({
        "name": candidate.name,
        "role": candidate.role,
        "position": candidate.trip.map(|trip| trip.from),
        "metres": candidate.trip.map(|trip| trip.metres),
        "seconds": candidate.trip.map(|trip| trip.seconds),
        "advert": candidate.advert,
        "reliability": describe_record(candidate.reliability),
        "quality": describe_record(candidate.quality),
        "luck": luck,
    })
}

fn describe_record(rate: Rate) -> Value {
    json!({ "trials": rate.trials, "share": rate.counted, "estimate": rate.estimate })
}
