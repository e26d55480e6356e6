//! Sentences about the scoreboard.

use greenroom_world::games::Rulebook;
use greenroom_world::{Leader, Scores};

use super::wording::capital;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Ending {
    FullTime,
    /// By the score limit, or by the game's own rules.
    Decided,
    CutShort,
}

pub(super) fn has_new_leader(before: Scores, now: Scores, rulebook: &Rulebook) -> bool {
    match rulebook.free_for_all {
        true => now.best.is_some_and(|best| before.best.is_none_or(|last| last.player != best.player)),
        false => now.leader().is_some() && now.leader() != before.leader(),
    }
}

pub(super) fn update(before: Scores, now: Scores, rulebook: &Rulebook) -> String {
    if rulebook.free_for_all {
        return match now.best {
            Some(Leader { player, points }) if has_new_leader(before, now, rulebook) => {
                format!("{player} goes top, with {points}.")
            }
            Some(Leader { player, points }) => format!("{player} still leads, with {points}."),
            None => "Nobody is clear at the top.".into(),
        };
    }
    if let [only] = rulebook.sides[..] {
        return format!("That makes {} so far.", now.of(only));
    }
    let Some(leader) = now.leader() else { return format!("All square at {} each.", now.red) };
    let (name, tally) = (capital(leader.name().as_str()), tally(now));
    let margin = |scores: Scores| scores.red.abs_diff(scores.blue);
    match before.leader() {
        None if before == Scores::default() => format!("{name} open the scoring: {tally}."),
        Some(same) if same == leader && margin(now) > margin(before) => {
            format!("{name} stretch their lead to {tally}.")
        }
        Some(same) if same == leader => format!("{name} still lead, but it is {tally} now."),
        _ => format!("{name} go ahead, {tally}."),
    }
}

pub(super) fn closing(scores: Scores, rulebook: &Rulebook, ending: Ending) -> String {
    let (opening, is_whole) = match ending {
        Ending::FullTime if rulebook.sides.len() < 2 => ("Time is up", true),
        Ending::FullTime => ("Full time", true),
        Ending::Decided => ("It is all over", true),
        Ending::CutShort => ("We must leave it there", false),
    };
    let result = match (&rulebook.sides[..], scores.best, scores.leader()) {
        (_, Some(Leader { player, points }), _) => {
            format!(", and {player} {} with {points}", if is_whole { "wins" } else { "leads" })
        }
        _ if rulebook.free_for_all => ", with nobody clear at the top".into(),
        ([], ..) => String::new(),
        ([only], ..) => format!(", with a score of {}", scores.of(*only)),
        _ if !is_whole => format!(", at red {}, blue {}", scores.red, scores.blue),
        (.., Some(winner)) => format!(", and {winner} win it {}", tally(scores)),
        (.., None) => format!(", and it ends level at {} each", scores.red),
    };
    format!("{opening}{result}.")
}

fn tally(scores: Scores) -> String {
    format!("{}-{}", scores.red.max(scores.blue), scores.red.min(scores.blue))
}
