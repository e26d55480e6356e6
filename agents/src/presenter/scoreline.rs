//! Sentences about the scoreboard: a change of score, and the final result.

use std::cmp::Reverse;

use greenroom_world::games::Rulebook;
use greenroom_world::{Leader, Name, Scores};

use super::templates::capitalise;
use super::wording::Wording;

/// How a match ended.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Ending {
    FullTime,
    /// The score limit or the game's own rules ended it early.
    Decided,
    /// The run was stopped before there was a result.
    CutShort,
}

/// The side that is ahead, or in a free-for-all the player.
pub(super) fn leader(scores: Scores, rulebook: &Rulebook) -> Option<Name> {
    if rulebook.free_for_all {
        scores.best.map(|best| best.player.name())
    } else {
        scores.side_ahead().map(|side| side.name())
    }
}

pub(super) fn has_new_leader(before: Scores, now: Scores, rulebook: &Rulebook) -> bool {
    leader(now, rulebook).is_some() && leader(now, rulebook) != leader(before, rulebook)
}

impl Wording {
    /// A sentence on how the score has changed.
    pub(super) fn score_update(&mut self, before: Scores, now: Scores) -> String {
        if self.stage.rulebook.free_for_all {
            return self.top_player_update(before, now);
        }
        if let [only_side] = self.stage.rulebook.sides[..] {
            return self.line("running-total", &[("points", &now.of(only_side))]);
        }
        let Some(leader) = now.side_ahead() else {
            let key = if is_all_square(now) { "level" } else { "level-at-top" };
            return self.line(key, &[("points", &now.top()), ("sides", &self.leaders(now))]);
        };
        let margin = |scores: Scores| scores.lead_of(leader);
        let key = match before.side_ahead() {
            None if before == Scores::default() => "first-score",
            Some(old_leader) if old_leader == leader && margin(now) > margin(before) => "lead-grows",
            Some(old_leader) if old_leader == leader => "lead-shrinks",
            _ => "lead-taken",
        };
        self.line(key, &[("side", &leader), ("tally", &self.tally(now))])
    }

    /// The two highest scores, such as "3-1". Among more than two sides, it says who is second if only one is.
    fn tally(&self, scores: Scores) -> String {
        let mut sides = scores.sides().to_vec();
        sides.sort_by_key(|&side| Reverse(scores.of(side)));
        let top_two: Vec<String> = sides.iter().take(2).map(|&side| scores.of(side).to_string()).collect();
        match sides[..] {
            [_, second, third, ..] if scores.of(second) > scores.of(third) => {
                self.phrase("tally-over", &[("tally", &top_two.join("-")), ("side", &second)])
            }
            _ => top_two.join("-"),
        }
    }

    /// The sides that share the lead.
    fn leaders(&self, scores: Scores) -> String {
        let leaders = scores.sides().iter().filter(|&&side| scores.of(side) == scores.top());
        Vec::from_iter(leaders.map(ToString::to_string)).join(", ")
    }

    fn top_player_update(&mut self, before: Scores, now: Scores) -> String {
        let Some(Leader { player, points }) = now.best else { return self.line("nobody-top", &[]) };
        let key = if has_new_leader(before, now, &self.stage.rulebook) { "goes-top" } else { "stays-top" };
        let sentence = self.line(key, &[("player", &self.player_name(player)), ("points", &points)]);
        // A player's name keeps its case at the start of a sentence, but the words that replace one do not.
        if self.anonymous.contains(&player) { capitalise(&sentence) } else { sentence }
    }

    /// The presenter's last words, with the result.
    pub(super) fn closing(&mut self, ending: Ending) -> String {
        let result = self.result(ending);
        let key = match ending {
            Ending::FullTime if self.stage.rulebook.sides.len() < 2 => "time-up",
            Ending::FullTime => "full-time",
            Ending::Decided => "decided",
            Ending::CutShort => "cut-short",
        };
        self.line(key, &[("result", &result)])
    }

    fn result(&mut self, ending: Ending) -> String {
        let scores = self.scores;
        let is_finished = ending != Ending::CutShort;
        if let Some(Leader { player, points }) = scores.best {
            let key = if is_finished { "player-wins" } else { "player-leads" };
            return self.line(key, &[("player", &self.player_name(player)), ("points", &points)]);
        }
        if self.stage.rulebook.free_for_all {
            return self.line("nobody-wins", &[]);
        }
        if self.stage.rulebook.sides.is_empty() {
            return String::new();
        }
        if let [only_side] = self.stage.rulebook.sides[..] {
            return self.line("total", &[("points", &scores.of(only_side))]);
        }
        if !is_finished {
            return self.line("unfinished", &[]);
        }
        match scores.side_ahead() {
            Some(winner) => self.line("side-wins", &[("side", &winner), ("tally", &self.tally(scores))]),
            None if is_all_square(scores) => self.line("drawn", &[("points", &scores.top())]),
            None => self.line("drawn-at-top", &[("points", &scores.top()), ("sides", &self.leaders(scores))]),
        }
    }
}

fn is_all_square(scores: Scores) -> bool {
    scores.sides().iter().all(|&side| scores.of(side) == scores.top())
}
