//! Finding a file's row of headings, and with it the character that separates its cells.

use csv::StringRecord;
use unicode_normalization::UnicodeNormalization;

use super::is_number;
use super::rows::{MAX_ROW_BYTES, reader, trim};

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// The row of headings is looked for among so many rows that are not empty.
const MAX_TITLE_ROWS: usize = 50;

/// The heading of a column.
pub struct Heading {
    /// The heading as the file has it, for messages.
    pub written: String,
    /// The form by which headings are compared: in Unicode's composed form and in lower case, with `_` for a
    /// space.
    pub name: String,
}

impl Heading {
    pub(super) fn new(cell: &str) -> Self {
        let written: String = trim(cell).nfc().collect();
        let name = written.split_whitespace().collect::<Vec<_>>().join("_").to_lowercase();
        Self { written, name }
    }
}

#[derive(Default)]
pub(super) struct HeadingRow {
    pub(super) cells: StringRecord,
    pub(super) delimiter: u8,
    /// The offset in the text at which the row starts.
    pub(super) start: usize,
    pub(super) has_first: bool,
}

/// The first row with a heading for each of two columns, such as the agent and the time. Failing that, it is the likeliest row, so
/// that an error can list its headings.
pub(super) fn find(text: &str, [first, second]: [&[&str]; 2]) -> HeadingRow {
    // The size of the rows has not been checked yet, so only the start of the file is parsed.
    let searched = &text[..text.floor_char_boundary(2 * MAX_ROW_BYTES)];
    let mut best = HeadingRow { delimiter: b',', ..HeadingRow::default() };
    // A row with one of the two headings is likelier than any with neither. After that, more words are likelier.
    let mut best_score = (false, 0);
    for delimiter in DELIMITERS {
        let records = reader(searched, delimiter).into_records().map_while(Result::ok);
        let filled = records.filter(|cells| cells.iter().any(|cell| !trim(cell).is_empty()));
        for cells in filled.take(MAX_TITLE_ROWS).filter(|cells| cells.len() > 1) {
            let has_first = has_any(&cells, first);
            let has_second = has_any(&cells, second);
            let words = cells.iter().map(trim).filter(|cell| !cell.is_empty() && !is_number(cell)).count();
            let start = cells.position().map_or(0, |position| position.byte() as usize);
            let row = HeadingRow { cells, delimiter, start, has_first };
            if has_first && has_second {
                return row;
            }
            let score = (has_first || has_second, words);
            if score > best_score {
                best = row;
                best_score = score;
            }
        }
    }
    best
}

fn has_any(cells: &StringRecord, wanted: &[&str]) -> bool {
    let wanted: Vec<String> = wanted.iter().map(|name| Heading::new(name).name).collect();
    cells.iter().any(|cell| wanted.contains(&Heading::new(cell).name))
}
