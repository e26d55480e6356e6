//! Which of a file's columns are indicators, when the user has named none.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_config::files::printable;
use greenroom_config::spreadsheet::{AgentFilter, Row, Spreadsheet, is_missing, is_number};
use greenroom_world::Problem;

/// A heading that starts or ends with one of these words is an identifier's, as in `player_id`.
const IDENTIFIER_WORDS: [&str; 7] = ["id", "uid", "uuid", "guid", "seed", "timestamp", "unnamed"];
/// What data sets number. Each is an identifier's heading by itself, or with one of the `NUMBER_WORDS`.
const NUMBERED_THINGS: [&str; 33] = [
    "",
    "agent",
    "player",
    "user",
    "subject",
    "participant",
    "team",
    "side",
    "group",
    "map",
    "match",
    "game",
    "run",
    "episode",
    "trial",
    "session",
    "replicate",
    "replication",
    "rep",
    "iteration",
    "row",
    "line",
    "record",
    "time",
    "turn",
    "tick",
    "step",
    "frame",
    "round",
    "date",
    "day",
    "month",
    "year",
];
const NUMBER_WORDS: [&str; 9] = ["", "id", "no", "nr", "num", "number", "idx", "index", "key"];
/// So many matches are enough to show that a column numbers them.
const MATCHES_EXAMINED: usize = 1_000;

/// What the wanted rows hold in one column.
#[derive(Default)]
struct Contents {
    numbers: usize,
    others: usize,
    has_digits: bool,
    /// Its whole number in each match, by the match's place among those examined.
    by_match: BTreeMap<usize, i64>,
    /// Whether it has held anything but one whole number for each match.
    varies_in_a_match: bool,
}

impl Contents {
    fn add(&mut self, cell: &str, game: Option<usize>) {
        if is_number(cell) {
            self.numbers += 1;
            self.has_digits = true;
        } else if is_missing(cell) {
            return;
        } else {
            self.others += 1;
            self.has_digits |= cell.contains(|letter: char| letter.is_ascii_digit());
        }
        if let Some(game) = game
            && !self.varies_in_a_match
        {
            let is_same =
                cell.parse().is_ok_and(|number| *self.by_match.entry(game).or_insert(number) == number);
            self.varies_in_a_match = !is_same;
        }
    }

    /// Whether it gives each match a number of its own.
    fn numbers_the_matches(&self) -> bool {
        let different: BTreeSet<&i64> = self.by_match.values().collect();
        let has_repeats = self.numbers > self.by_match.len();
        !self.varies_in_a_match
            && has_repeats
            && different.len() > 1
            && different.len() == self.by_match.len()
    }
}

/// What one pass over a file has found.
pub(super) struct Survey {
    /// The rows of the agents that were asked for.
    pub(super) wanted_rows: usize,
    contents: Vec<Contents>,
    /// Whether the first column counts the rows, as the index that pandas or R writes does.
    starts_with_index: bool,
}

impl Survey {
    pub(super) fn of(sheet: &Spreadsheet, agents: &mut AgentFilter) -> Result<Self, Problem> {
        let contents = sheet.headings.iter().map(|_| Contents::default()).collect();
        let mut survey = Self { wanted_rows: 0, contents, starts_with_index: true };
        let mut matches = BTreeMap::new();
        let mut last_index: Option<u32> = None;
        let mut rows = sheet.rows();
        while let Some(row) = rows.next_row()? {
            if survey.starts_with_index {
                let index = row.text(0).parse().ok();
                let expected = last_index.map_or(0..=1, |last| last + 1..=last + 1);
                survey.starts_with_index = index.is_some_and(|index| expected.contains(&index));
                last_index = index;
            }
            if agents.select(&row)?.is_none() {
                continue;
            }
            survey.wanted_rows += 1;
            let game = sheet.keys.game.and_then(|column| examined_match(&row, column, &mut matches));
            for (column, (contents, cell)) in survey.contents.iter_mut().zip(row.texts()).enumerate() {
                if !sheet.keys.contains(column) {
                    contents.add(cell, game);
                }
            }
        }
        Ok(survey)
    }

    /// Every column of numbers that is not an identifier. There is a warning for each other column that has
    /// digits.
    pub(super) fn indicators(&self, sheet: &Spreadsheet) -> Vec<usize> {
        let mut indicators = Vec::new();
        let mut suspects = Vec::new();
        let leave_out = |column: usize, reason: &str| {
            let heading = &sheet.headings[column].written;
            let name = if heading.is_empty() {
                format!("column {}", column + 1)
            } else {
                format!("the column `{heading}`")
            };
            tracing::warn!("{}", printable(&format!("{}: {name} is left out, as {reason}", sheet.source)));
        };
        for (column, contents) in self.contents.iter().enumerate() {
            let heading = &sheet.headings[column].written;
            if !contents.has_digits {
                continue;
            } else if heading.is_empty() {
                leave_out(column, "it has no heading");
            } else if contents.numbers < contents.others {
                leave_out(column, "it is not of numbers");
            } else if is_identifier(heading) {
                leave_out(
                    column,
                    "its heading is an identifier's; --indicator or --match-column takes it in",
                );
            } else if (column == 0 && self.starts_with_index) || contents.numbers_the_matches() {
                suspects.push(column);
            } else {
                indicators.push(column);
            }
        }
        // A file has something to compare, so a column that only looks like a count is the indicator if
        // nothing else is.
        if indicators.is_empty() && suspects.len() == 1 {
            return suspects;
        }
        for column in suspects {
            leave_out(column, "it only numbers the rows or the matches; --indicator takes it in");
        }
        indicators
    }
}

/// The place of the row's match among the first few of the file.
fn examined_match(row: &Row, column: usize, matches: &mut BTreeMap<String, usize>) -> Option<usize> {
    let name = row.text(column);
    if matches.len() < MATCHES_EXAMINED && !matches.contains_key(name) {
        matches.insert(name.to_owned(), matches.len());
    }
    matches.get(name).copied()
}

fn is_identifier(heading: &str) -> bool {
    let words = words_of(heading);
    let mut ends = words.first().into_iter().chain(words.last());
    if ends.any(|word| IDENTIFIER_WORDS.contains(&word.as_str())) {
        return true;
    }
    // pandas calls an index `level_0` once `index` is taken.
    let joined = words.concat();
    let is_numbered =
        |thing: &&str| joined.strip_prefix(*thing).is_some_and(|rest| NUMBER_WORDS.contains(&rest));
    if joined.is_empty() {
        heading == "#"
    } else {
        joined == "level0" || NUMBERED_THINGS.iter().any(is_numbered)
    }
}

/// The words of `match_id`, `Match ID` or `matchId`, in lower case.
fn words_of(heading: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for letter in heading.chars() {
        if follows_lower_case && letter.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
        follows_lower_case = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_are_told_from_quantities_by_their_headings() {
        let identifiers = "id|ID|match_id|Lobby ID|lobbyId|playerid|id_partie|Game No.|Match #|#|seed|map seed|\
                           run|index|Unnamed: 0|level_0|row_number|turn|Timestamp";
        for heading in identifiers.split('|') {
            assert!(is_identifier(heading), "{heading}");
        }
        let quantities = "gold|paid|grid|idle|bids|happiness_index|number_of_cities|num_units|runs|steps|\
                          team_score|game_points|time_alive|level|seeds|x|%|金";
        for heading in quantities.split('|') {
            assert!(!is_identifier(heading), "{heading}");
        }
    }
}
