//! Sentences about the scoreboard.

use greenroom_world::games::Rulebook;
use greenroom_world::{Leader, Name, Scores};

use super::templates::capital;
use super::wording::Wording;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Ending {
    FullTime,
    /// By the score limit, or by the game's own rules.
    Decided,
    CutShort,
}

/// The side that is ahead, or in a free-for-all the player.
pub(super) fn leader(scores: Scores, rulebook: &Rulebook) -> Option<Name> {
    match rulebook.free_for_all {
        true => scores.best.map(|best| best.player.name()),
        false => scores.side_ahead().map(|side| side.name()),
    }
}

pub(super) fn has_new_leader(before: Scores, now: Scores, rulebook: &Rulebook) -> bool {
    leader(now, rulebook).is_some() && leader(now, rulebook) != leader(before, rulebook)
}

impl Wording {
    pub(super) fn score_update(&mut self, before: Scores, now: Scores) -> String {
        let stage = self.stage.clone();
        if stage.rulebook.free_for_all {
            let Some(Leader { player, points }) = now.best else { return self.line("nobody-top", &[]) };
            let line = if has_new_leader(before, now, &stage.rulebook) { "goes-top" } else { "stays-top" };
            let sentence = self.line(line, &[("player", &self.name(player)), ("points", &points)]);
            return if self.anonymous.contains(&player) { capital(&sentence) } else { sentence };
        }
        if let [only] = stage.rulebook.sides[..] {
            return self.line("running-total", &[("points", &now.of(only))]);
        }
        let Some(leader) = now.side_ahead() else { return self.line("level", &[("points", &now.red)]) };
        let margin = |scores: Scores| scores.red.abs_diff(scores.blue);
        let line = match before.side_ahead() {
            None if before == Scores::default() => "first-score",
            Some(same) if same == leader && margin(now) > margin(before) => "lead-grows",
            Some(same) if same == leader => "lead-shrinks",
            _ => "lead-taken",
        };
        self.line(line, &[("side", &leader), ("tally", &tally(now))])
    }

    pub(super) fn closing(&mut self, ending: Ending) -> String {
        let (scores, stage) = (self.scores, self.stage.clone());
        let (rulebook, is_whole) = (&stage.rulebook, ending != Ending::CutShort);
        let result = match (&rulebook.sides[..], scores.best, scores.side_ahead()) {
            (_, Some(Leader { player, points }), _) => {
                let line = if is_whole { "player-wins" } else { "player-leads" };
                self.line(line, &[("player", &self.name(player)), ("points", &points)])
            }
            _ if rulebook.free_for_all => self.line("nobody-wins", &[]),
            ([], ..) => String::new(),
            ([only], ..) => self.line("total", &[("points", &scores.of(*only))]),
            _ if !is_whole => self.line("unfinished", &[]),
            (.., Some(winner)) => self.line("side-wins", &[("side", &winner), ("tally", &tally(scores))]),
            (.., None) => self.line("drawn", &[("points", &scores.red)]),
        };
        let line = match ending {
            Ending::FullTime if rulebook.sides.len() < 2 => "time-up",
            Ending::FullTime => "full-time",
            Ending::Decided => "decided",
            Ending::CutShort => "cut-short",
        };
        self.line(line, &[("result", &result)])
    }
}

fn tally(scores: Scores) -> String {
    format!("{}-{}", scores.red.max(scores.blue), scores.red.min(scores.blue))
}
