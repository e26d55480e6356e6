//! Reading a CSV file as any spreadsheet saves it. What could mean two things is refused, never guessed.

use std::collections::BTreeMap;
use std::path::Path;

use clap::ValueEnum;
use csv::{ReaderBuilder, StringRecord};
use greenroom_world::{Location, Problem};

use crate::files::read_text;

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// The heading row is looked for among so many.
const MAX_TITLE_ROWS: usize = 50;
const TOTALS: [&str; 6] = ["total", "totals", "grand total", "sum", "average", "mean"];
const MISSING: [&str; 7] = ["", "na", "n/a", "#n/a", "nan", "null", "-"];

/// What parts a number from its fraction.
#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Decimal {
    Point,
    Comma,
}

pub(crate) struct Spreadsheet {
    pub(crate) source: String,
    text: String,
    delimiter: u8,
    /// In lower case, with `_` for a space.
    pub(crate) headings: Vec<String>,
    rows: Vec<StringRecord>,
}

fn heading(cell: &str) -> String {
    cell.split_whitespace().collect::<Vec<_>>().join("_").to_lowercase()
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(text.as_bytes());
    reader
        .into_records()
        .map_while(Result::ok)
        .filter(|record| record.iter().any(|cell| !cell.trim().is_empty()))
}

impl Spreadsheet {
    /// The heading row is the first that has `agent`.
    pub(crate) fn read(path: &Path) -> Result<Self, Problem> {
        let (source, text) = (path.display().to_string(), read_text(path)?);
        let is_heading =
            |record: &StringRecord| record.len() > 1 && record.iter().any(|cell| heading(cell) == "agent");
        let find = |delimiter| {
            Some((
                delimiter,
                records(&text, delimiter).take(MAX_TITLE_ROWS).position(|record| is_heading(&record))?,
            ))
        };
        let Some((delimiter, titles)) = DELIMITERS.into_iter().find_map(find) else {
            let problem = Problem::new("no row has the heading `agent`").at(Location::whole(&source));
            return Err(problem.help("save it as CSV, with a row of headings that has `agent` and `time`"));
        };
        let mut rest = records(&text, delimiter).skip(titles);
        let headings: Vec<String> = rest.next().iter().flatten().map(heading).collect();
        let rows = rest
            .filter(|record| !record.iter().map(heading).eq(headings.iter().map(String::as_str)))
            .collect();
        let sheet = Self { source, text, delimiter, headings, rows };
        sheet.check_shape().map(|()| sheet)
    }

    fn check_shape(&self) -> Result<(), Problem> {
        let named = || self.headings.iter().filter(|name| !name.is_empty());
        if let Some(name) = named()
            .enumerate()
            .find(|(place, name)| named().take(*place).any(|other| other == *name))
            .map(|(_, name)| name)
        {
            return Err(self
                .problem(format!("two columns are called `{name}`"))
                .help("rename or remove one"));
        }
        let overflows = |record: &StringRecord| {
            record.iter().skip(self.headings.len()).any(|cell| !cell.trim().is_empty())
        };
        match self.rows.iter().position(overflows) {
            Some(row) => Err(self
                .problem_at(row, "this row has more cells than there are headings")
                .help("put quotes round any cell that has the separator in it, as a decimal comma")),
            None if self.rows.is_empty() => {
                Err(self.problem("there are headings, but no rows").help("give a file with data"))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn problem(&self, message: impl std::fmt::Display) -> Problem {
        Problem::new(message).at(Location::whole(&self.source))
    }

    pub(crate) fn problem_at(&self, row: usize, message: impl std::fmt::Display) -> Problem {
        // A record's position is that of any blank lines before it.
        let start = self.rows[row].position().map_or(0, |position| position.byte() as usize);
        let blank = self.text.bytes().skip(start).take_while(|byte| *byte == b'\n').count();
        Problem::new(message).at(crate::files::locate(&self.source, &self.text, start + blank))
    }

    pub(crate) fn column(&self, name: &str) -> Result<usize, Problem> {
        let unknown = || Problem::unknown("column", name, &self.headings).at(Location::whole(&self.source));
        self.headings.iter().position(|own| *own == heading(name)).ok_or_else(unknown)
    }

    pub(crate) fn texts(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().map(move |record| record.get(column).unwrap_or_default().trim())
    }

    /// Texts that say which rows belong together. None may be empty, or differ from another by a slip.
    pub(crate) fn labels(&self, column: usize) -> Result<Vec<&str>, Problem> {
        let mut spellings = BTreeMap::new();
        for (row, label) in self.texts(column).enumerate() {
            let folded = label.trim_end_matches('.').to_lowercase();
            let is_total =
                row + 1 == self.rows.len() && TOTALS.contains(&&*folded) && !spellings.contains_key(&folded);
            let first = *spellings.entry(folded).or_insert(label);
            if label.is_empty() {
                return Err(self.lacks(row, column));
            } else if is_total {
                return Err(self.problem_at(row, "this row looks like a total").help("remove it"));
            } else if first != label {
                let problem =
                    self.problem_at(row, format!("`{label}` may or may not be the same as `{first}`"));
                return Err(problem.help("spell them alike, or rename one"));
            }
        }
        Ok(self.texts(column).collect())
    }

    pub(crate) fn lacks(&self, row: usize, column: usize) -> Problem {
        self.problem_at(row, format!("this row has no `{}`", self.headings[column]))
            .help("fill it in, or remove the row")
    }

    /// Whether at least half of what the column holds is numbers.
    pub(crate) fn has_numbers(&self, column: usize) -> bool {
        let filled = || self.texts(column).filter(|cell| !is_missing(cell));
        let is_number = |cell: &&str| number(cell, Decimal::Point).or(number(cell, Decimal::Comma)).is_some();
        2 * filled().filter(is_number).count() >= filled().count().max(1)
    }

    /// Each column's numbers. They share one decimal mark, which any cell may show unless it is given.
    pub(crate) fn numbers(
        &self,
        columns: &[usize],
        given: Option<Decimal>,
    ) -> Result<Vec<Vec<Option<f64>>>, Problem> {
        let mark = given.map_or_else(|| self.decimal(columns), Ok)?;
        let read = |&column: &usize| {
            let cell = |(row, text): (usize, &str)| {
                let wrong = || {
                    let problem = self.problem_at(
                        row,
                        format!("`{text}` in the column `{}` is not a number", self.headings[column]),
                    );
                    problem.help(format!(
                        "give a plain one, as in {}, or leave the cell empty",
                        if mark == Decimal::Comma { "1,5" } else { "1.5" }
                    ))
                };
                (!is_missing(text)).then(|| number(text, mark).ok_or_else(wrong)).transpose()
            };
            self.texts(column).enumerate().map(cell).collect()
        };
        columns.iter().map(read).collect()
    }

    fn decimal(&self, columns: &[usize]) -> Result<Decimal, Problem> {
        let mut doubtful = None;
        for (row, text) in columns.iter().flat_map(|&column| self.texts(column).enumerate()) {
            match [Decimal::Point, Decimal::Comma].map(|mark| number(text, mark)) {
                [Some(_), None] => return Ok(Decimal::Point),
                [None, Some(_)] => return Ok(Decimal::Comma),
                [Some(one), Some(other)] if one != other => {
                    doubtful = doubtful.or(Some((row, text, [one, other])))
                }
                _ => {}
            }
        }
        match doubtful.filter(|(_, text, _)| self.delimiter != b',' || text.contains(',')) {
            Some((row, text, [one, other])) => Err(self
                .problem_at(row, format!("`{text}` could be {one} or {other}"))
                .help("pass --decimal point or --decimal comma")),
            None => Ok(Decimal::Point),
        }
    }
}

fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|missing| cell.eq_ignore_ascii_case(missing))
}

fn plain(cell: &str) -> String {
    let spaced = cell.replace('\u{2212}', "-").replace(['\u{a0}', '\u{202f}', '\'', '\u{2019}'], " ");
    let bare = spaced.replace(['%', '$', '€', '£', '¥'], "").trim().to_owned();
    // Accounts put a loss in brackets.
    let loss = bare.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    loss.map(|loss| format!("-{}", loss.trim())).unwrap_or(bare)
}

/// Thousands may be set off by the other mark, a space or an apostrophe, but only in threes.
fn number(cell: &str, mark: Decimal) -> Option<f64> {
    let (point, other) = if mark == Decimal::Comma { (',', '.') } else { ('.', ',') };
    let text = plain(cell);
    let (whole, fraction) = text.split_at(text.find(point).unwrap_or(text.len()));
    let mut groups = whole.trim_start_matches(['-', '+']).split([other, ' ']);
    let (first, mut rest) = (groups.next()?, groups.peekable());
    let is_grouped = |group: &str| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
    let is_sound = rest.peek().is_none()
        || (1..=3).contains(&first.len()) && !first.starts_with('0') && rest.all(is_grouped);
    let parsed: f64 =
        format!("{}{}", whole.replace([other, ' '], ""), fraction.replacen(point, ".", 1)).parse().ok()?;
    Some(parsed).filter(|number| is_sound && number.abs() < 1e100)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_by_one_mark_or_both_or_neither() {
        let cases = [
            ("1,5", [None, Some(1.5)]),
            ("0.123", [Some(0.123), None]),
            ("1.234", [Some(1.234), Some(1234.0)]),
            ("−1.234,5", [None, Some(-1234.5)]),
            ("1,234,567.5", [Some(1_234_567.5), None]),
            ("1\u{a0}234", [Some(1234.0); 2]),
            ("1,5E-3", [None, Some(0.0015)]),
            ("1,2,3", [None; 2]),
            ("inf", [None; 2]),
            ("12 %", [Some(12.0); 2]),
            ("-$5", [Some(-5.0); 2]),
            ("$(398.66)", [Some(-398.66), None]),
            ("(-1)", [None; 2]),
            ("2024-01-05", [None; 2]),
        ];
        for (cell, expected) in cases {
            assert_eq!([Decimal::Point, Decimal::Comma].map(|mark| number(cell, mark)), expected, "{cell}");
        }
    }
}
