//! How a mediator that learns from the press has the press look at its teams.

use greenroom_world::{Name, Time};
use serde::{Deserialize, Serialize};

super::kinds!(resent: Tip => "team-tip", Watched => "subject-watched");

/// From a mediator to an editor that offers `tips`: a team is at work on this subject, so there may be news of it.
/// It replaces my last tip on the team, and one whose time is up withdraws that.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tip {
    /// The mediator's number for the team.
    pub team: u64,
    /// The team's subject.
    pub subject: Name,
    /// The team's deadline.
    pub until: Time,
}

impl Tip {
    /// A tip on this subject.
    pub fn new(team: u64, subject: Name, until: Time) -> Self {
        Self { team, subject, until }
    }
}

/// From an editor, as a [`Tip`] runs out: a reporter has the subject in view, so no story means that nothing happened.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Watched {
    /// The subject.
    pub subject: Name,
}

impl Watched {
    /// Word that this subject is in view.
    pub fn new(subject: Name) -> Self {
        Self { subject }
    }
}
