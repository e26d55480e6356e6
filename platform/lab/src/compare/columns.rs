//! Telling a file's indicators from its identifiers, when the user has named no indicator.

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
    number_count: usize,
    /// The cells that hold neither a number nor a missing value.
    text_count: usize,
    has_digits: bool,
    /// The column's whole number in each match, by the match's index among those examined.
    by_match: BTreeMap<usize, i64>,
    /// Whether the column has held anything but one whole number for each match.
    varies_in_a_match: bool,
}

impl Contents {
    fn add(&mut self, cell: &str, match_index: Option<usize>) {
        if is_number(cell) {
            self.number_count += 1;
            self.has_digits = true;
        } else if is_missing(cell) {
            return;
        } else {
            self.text_count += 1;
            self.has_digits |= cell.contains(|letter: char| letter.is_ascii_digit());
        }
        if let Some(match_index) = match_index
            && !self.varies_in_a_match
        {
            self.varies_in_a_match = match cell.parse() {
                Ok(number) => *self.by_match.entry(match_index).or_insert(number) != number,
                Err(_) => true,
            };
        }
    }

    /// Whether the column gives each match a number of its own.
    fn numbers_the_matches(&self) -> bool {
        let distinct: BTreeSet<&i64> = self.by_match.values().collect();
        let has_repeats = self.number_count > self.by_match.len();
        !self.varies_in_a_match && has_repeats && distinct.len() > 1 && distinct.len() == self.by_match.len()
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
            let match_index =
                sheet.keys.game.and_then(|column| examined_match_index(&row, column, &mut matches));
            for (column, (contents, cell)) in survey.contents.iter_mut().zip(row.texts()).enumerate() {
                if !sheet.keys.contains(column) {
                    contents.add(cell, match_index);
                }
            }
        }
        Ok(survey)
    }

    /// Every column of numbers that is not an identifier. There is a warning for each other column that has
    /// digits.
    pub(super) fn indicators(&self, sheet: &Spreadsheet) -> Vec<usize> {
        let mut indicators = Vec::new();
        let mut possible_counters = Vec::new();
        for (column, contents) in self.contents.iter().enumerate() {
            let heading = &sheet.headings[column].written;
            if !contents.has_digits {
                continue;
            }
            if heading.is_empty() {
                warn_left_out(sheet, column, "it has no heading");
            } else if contents.number_count < contents.text_count {
                warn_left_out(sheet, column, "it is not of numbers");
            } else if is_identifier(heading) {
                warn_left_out(
                    sheet,
                    column,
                    "its heading is an identifier's; --indicator or --match-column takes it in",
                );
            } else if (column == 0 && self.starts_with_index) || contents.numbers_the_matches() {
                possible_counters.push(column);
            } else {
                indicators.push(column);
            }
        }
        // A file has something to compare, so a column that only looks like a count is the indicator if
        // nothing else is.
        if indicators.is_empty() && possible_counters.len() == 1 {
            return possible_counters;
        }
        for column in possible_counters {
            warn_left_out(sheet, column, "it only numbers the rows or the matches; --indicator takes it in");
        }
        indicators
    }
}

fn warn_left_out(sheet: &Spreadsheet, column: usize, reason: &str) {
    let heading = &sheet.headings[column].written;
    let name =
        if heading.is_empty() { format!("column {}", column + 1) } else { format!("the column `{heading}`") };
    tracing::warn!("{}", printable(&format!("{}: {name} is left out, as {reason}", sheet.source)));
}

/// The index of the row's match, if that is among the first `MATCHES_EXAMINED` of the file.
fn examined_match_index(row: &Row, column: usize, matches: &mut BTreeMap<String, usize>) -> Option<usize> {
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
    let joined = words.concat();
    if joined.is_empty() {
        return heading == "#";
    }
    // pandas calls an index `level_0` once `index` is taken.
    if joined == "level0" {
        return true;
    }
    let mut endings = NUMBERED_THINGS.iter().filter_map(|thing| joined.strip_prefix(thing));
    endings.any(|ending| NUMBER_WORDS.contains(&ending))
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
