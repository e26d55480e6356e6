//! The wanted cells of one CSV file, stored by column and indexed by agent, match and time.

use std::collections::BTreeMap;
use std::rc::Rc;

use greenroom_config::spreadsheet::{Label, Spreadsheet};
use greenroom_world::Problem;

use super::series::Series;

pub(super) struct Table {
    pub(super) file_name: Rc<str>,
    pub(super) columns: Vec<Column>,
    /// The rows that have a value, by agent and match. They are in order of time after `sort_by_time`.
    pub(super) matches: BTreeMap<(Label, Label), Vec<TimedRow>>,
}

/// One indicator's value in each row.
pub(super) struct Column {
    pub(super) name: String,
    /// A missing value is NaN, which takes half the memory of `None`.
    pub(super) values: Vec<f64>,
}

pub(super) struct TimedRow {
    pub(super) time: f64,
    /// The row's index in each column's `values`.
    pub(super) index: usize,
}

impl Table {
    /// An empty table for these columns of a sheet, with room for `row_count` rows.
    pub(super) fn new(sheet: &Spreadsheet, columns: &[usize], row_count: usize) -> Self {
        let empty_column = |&column: &usize| Column {
            name: sheet.headings[column].name.clone(),
            values: Vec::with_capacity(row_count),
        };
        Self {
            file_name: sheet.source.clone(),
            columns: columns.iter().map(empty_column).collect(),
            matches: BTreeMap::new(),
        }
    }

    pub(super) fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// Sorts each match's rows, and refuses two for one time. `line_numbers` has each row's line in the file.
    pub(super) fn sort_by_time(&mut self, sheet: &Spreadsheet, line_numbers: &[u32]) -> Result<(), Problem> {
        for ((agent, _), rows) in &mut self.matches {
            rows.sort_unstable_by(|one, other| {
                one.time.total_cmp(&other.time).then(one.index.cmp(&other.index))
            });
            if let Some(duplicates) = rows.windows(2).find(|pair| pair[0].time == pair[1].time) {
                let earlier = line_numbers[duplicates[0].index];
                let later = line_numbers[duplicates[1].index];
                let message =
                    format!("`{agent}` has two rows for this time of one match, here and on line {earlier}");
                return Err(sheet
                    .problem_on_line(later as usize, message)
                    .help("remove one, or name the column that tells matches apart with --match-column")
                    .also(sheet.list_headings()));
            }
        }
        Ok(())
    }
}

impl Column {
    pub(super) fn has_values(&self) -> bool {
        self.values.iter().any(|value| !value.is_nan())
    }

    /// The column's values in these rows, without the missing ones.
    pub(super) fn series(&self, rows: &[TimedRow]) -> Series {
        let filled_rows = rows.iter().filter(|row| !self.values[row.index].is_nan());
        let mut series = Series::with_capacity(filled_rows.clone().count());
        series.extend(filled_rows.map(|row| (row.time, self.values[row.index])));
        series
    }
}
