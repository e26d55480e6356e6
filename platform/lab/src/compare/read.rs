//! Reading indicators by agent, match and time from CSV files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use greenroom_config::files::printable;
use greenroom_config::spreadsheet::{AgentFilter, Label, Labels, Layout, Spreadsheet};
use greenroom_engine::observers::behaviour;
use greenroom_world::Problem;

use super::columns::Survey;
use super::finding::Finding;
use super::series::{Indicator, MatchId};
use super::table::{Table, TimedRow};
use super::units::Units;

/// As many as a chart has colours.
const MAX_AGENTS: usize = 8;
/// How many agents' names an error lists.
const MAX_LISTED_AGENTS: usize = 2 * MAX_AGENTS;
// These limits are on what was asked for, in all files together. They keep a comparison within 4 GB of
// memory.
const MAX_ROWS: usize = 20_000_000;
/// Rows times indicators.
const MAX_VALUES: usize = 100_000_000;
/// A match counts once for each agent in it.
const MAX_MATCHES: usize = 1_000_000;
/// Indicators times periods.
const MAX_FINDINGS: usize = 1_000;

/// The part of the files that a user asked to compare.
pub struct Wanted<'a> {
    /// The indicators' headings. If there are none, every column of numbers is wanted but for identifiers.
    pub indicators: &'a [String],
    /// The agents' names. If there are none, every agent is wanted.
    pub agents: &'a [String],
    /// The number of periods into which time is split.
    pub periods: usize,
}

/// The wanted part of all the files.
#[derive(Default)]
pub struct Data {
    /// The indicators, in the order in which they were found.
    indicator_names: Vec<String>,
    /// Every wanted agent that has a row, even if all its cells are empty.
    agents: Vec<Label>,
    tables: Vec<Table>,
}

/// Reads CSV files or runs' folders. Each file's matches are its own, and a file with no column for the match
/// is one match.
pub fn read(files: &[PathBuf], layout: &Layout, wanted: &Wanted) -> Result<Data, Problem> {
    check_no_file_repeats(files)?;
    let mut reader = Reader::new(wanted);
    for file in files {
        reader.add(&behaviour::open(file, layout)?)?;
    }
    reader.finish()
}

/// A match that was counted twice would make the p-values too small.
fn check_no_file_repeats(files: &[PathBuf]) -> Result<(), Problem> {
    let mut seen = BTreeSet::new();
    for file in files {
        let path = behaviour::file_at(file)?;
        if !seen.insert(path.canonicalize().unwrap_or(path)) {
            let problem = Problem::new(format!("`{}` is named twice", file.display()));
            return Err(problem.help("name each file once"));
        }
    }
    Ok(())
}

impl Data {
    /// A finding for each indicator and period that has data. A period ends at each of `splits`, which are in
    /// order.
    pub fn findings(&self, splits: &[f64]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for name in &self.indicator_names {
            // Indicators are built one at a time, since each takes more memory than its column.
            findings.extend(Finding::for_each_period(&self.indicator(name), splits));
        }
        findings
    }

    fn indicator(&self, name: &str) -> Indicator {
        let mut agents: BTreeMap<_, _> =
            self.agents.iter().map(|agent| (agent.clone(), Vec::new())).collect();
        for (file_index, table) in self.tables.iter().enumerate() {
            let Some(column) = table.column(name) else { continue };
            for ((agent, match_name), rows) in &table.matches {
                let needs_file_name = self.tables.len() > 1 || match_name.is_empty();
                let file_name = needs_file_name.then(|| table.file_name.clone());
                let id = MatchId { file_index, name: match_name.clone(), file_name };
                agents.entry(agent.clone()).or_default().push((id, column.series(rows)));
            }
        }
        Indicator { name: name.to_owned(), agents }
    }

    fn warn_of_empty_indicators(&self) {
        for name in &self.indicator_names {
            let mut columns = self.tables.iter().filter_map(|table| table.column(name));
            if !columns.any(|column| column.has_values()) {
                tracing::warn!("the column `{}` is left out, as it has no values", printable(name));
            }
        }
    }
}

/// Gathers [`Data`] from one file after another, and checks it against the limits.
pub(super) struct Reader<'a> {
    wanted: &'a Wanted<'a>,
    agent_filter: AgentFilter,
    data: Data,
    units_by_indicator: BTreeMap<String, Units>,
    row_count: usize,
    value_count: usize,
    match_count: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn new(wanted: &'a Wanted<'a>) -> Self {
        Self {
            wanted,
            agent_filter: AgentFilter::new(wanted.agents),
            data: Data::default(),
            units_by_indicator: BTreeMap::new(),
            row_count: 0,
            value_count: 0,
            match_count: 0,
        }
    }

    pub(super) fn add(&mut self, sheet: &Spreadsheet) -> Result<(), Problem> {
        let survey = Survey::of(sheet, &mut self.agent_filter)?;
        if self.agent_filter.found().len() > MAX_AGENTS {
            return Err(self.wrong_number_of_agents());
        }
        if survey.wanted_rows == 0 {
            return Ok(());
        }
        let columns = self.indicator_columns(sheet, &survey)?;
        self.add_indicator_names(sheet, &columns)?;
        self.count_cells(sheet, survey.wanted_rows, columns.len())?;
        let table = self.read_table(sheet, &columns, survey.wanted_rows)?;
        self.data.tables.push(table);
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<Data, Problem> {
        self.agent_filter.check_all_found("agent")?;
        if self.agent_filter.found().len() < 2 {
            return Err(self.wrong_number_of_agents());
        }
        for (name, units) in &self.units_by_indicator {
            units.check(name)?;
        }
        if self.match_count == 0 {
            let problem = Problem::new("there are no numbers to compare");
            return Err(problem.help(
                "add a column of them beside `agent`, `match` and `time`, or name one with --indicator",
            ));
        }
        self.data.agents = self.agent_filter.found().iter().cloned().collect();
        self.data.warn_of_empty_indicators();
        Ok(self.data)
    }

    fn wrong_number_of_agents(&self) -> Problem {
        let found = self.agent_filter.found();
        let count = found.len();
        let mut listed: Vec<&str> = found.iter().take(MAX_LISTED_AGENTS).map(|name| &**name).collect();
        if count > MAX_LISTED_AGENTS {
            listed.push("...");
        }
        let remedy =
            if count > MAX_AGENTS { "name each with --agent" } else { "give the rows of another agent too" };
        let problem =
            Problem::new(format!("it takes from 2 to {MAX_AGENTS} agents to compare, and there are {count}"));
        problem.help(format!("{remedy}; found: {}", listed.join(", ")))
    }

    fn indicator_columns(&self, sheet: &Spreadsheet, survey: &Survey) -> Result<Vec<usize>, Problem> {
        let mut columns = Vec::new();
        for name in self.wanted.indicators {
            columns.push(sheet.column(name)?);
        }
        if self.wanted.indicators.is_empty() {
            columns = survey.indicators(sheet);
            for &column in columns.iter().take(MAX_FINDINGS) {
                // Looking a column up by its heading fails if another column has the same heading.
                let name = &sheet.headings[column].name;
                sheet.column(name).map_err(|problem| problem.also("or name the others with --indicator"))?;
            }
        }
        columns.sort_unstable();
        columns.dedup();
        Ok(columns)
    }

    fn add_indicator_names(&mut self, sheet: &Spreadsheet, columns: &[usize]) -> Result<(), Problem> {
        let names = &mut self.data.indicator_names;
        for &column in columns {
            let name = &sheet.headings[column].name;
            if !names.contains(name) {
                names.push(name.clone());
            }
            if names.len() * self.wanted.periods > MAX_FINDINGS {
                return Err(too_many(sheet, MAX_FINDINGS, "indicators, each counted once for each period"));
            }
        }
        Ok(())
    }

    /// Counts a file's rows and values against the limits, before any memory is taken for them.
    fn count_cells(&mut self, sheet: &Spreadsheet, rows: usize, columns: usize) -> Result<(), Problem> {
        self.row_count += rows;
        self.value_count += rows * columns;
        if self.row_count > MAX_ROWS {
            return Err(too_many(sheet, MAX_ROWS, "rows"));
        }
        if self.value_count > MAX_VALUES {
            return Err(too_many(sheet, MAX_VALUES, "values, which is its rows times its indicators"));
        }
        Ok(())
    }

    fn read_table(
        &mut self,
        sheet: &Spreadsheet,
        columns: &[usize],
        row_count: usize,
    ) -> Result<Table, Problem> {
        let time_column = sheet.keys.time;
        let decimal_mark = sheet.decimal(&[&[time_column], columns].concat(), &mut self.agent_filter)?;
        let mut table = Table::new(sheet, columns, row_count);
        // The units are taken out of their map while the file is read, to spare a look-up for each cell.
        let mut units = Vec::new();
        for column in &table.columns {
            units.push(self.units_by_indicator.remove(&column.name).unwrap_or_default());
        }
        let mut line_numbers = Vec::with_capacity(row_count);
        let mut match_names = Labels::default();
        let unnamed_match = Label::default();
        let mut rows = sheet.rows();
        while let Some(row) = rows.next_row()? {
            let Some(agent) = self.agent_filter.select(&row)? else { continue };
            let row_index = line_numbers.len();
            line_numbers.push(row.line as u32);
            let mut has_value = false;
            for (index, &column) in columns.iter().enumerate() {
                let number = row.number(column, decimal_mark)?;
                if let Some(number) = number {
                    units[index].add(number, &sheet.source, &row, column)?;
                    has_value = true;
                }
                table.columns[index].values.push(number.map_or(f64::NAN, |number| number.value));
            }
            // A row with no value is about other indicators, so its match and time need not be valid.
            if !has_value {
                continue;
            }
            let match_name = match sheet.keys.game {
                Some(column) => match_names.read(&row, column)?,
                None => unnamed_match.clone(),
            };
            let time = row.number(time_column, decimal_mark)?.ok_or_else(|| row.lacks(time_column))?;
            table
                .matches
                .entry((agent, match_name))
                .or_default()
                .push(TimedRow { time: time.value, index: row_index });
            if self.match_count + table.matches.len() > MAX_MATCHES {
                return Err(too_many(sheet, MAX_MATCHES, "matches, each counted once for each agent"));
            }
        }
        self.match_count += table.matches.len();
        for (column, units) in table.columns.iter().zip(units) {
            self.units_by_indicator.insert(column.name.clone(), units);
        }
        table.sort_by_time(sheet, &line_numbers)?;
        Ok(table)
    }
}

fn too_many(sheet: &Spreadsheet, limit: usize, what: &str) -> Problem {
    sheet
        .problem(format!("a comparison may have at most {limit} {what}"))
        .help("ask for less with --agent or --indicator, or give less data")
}
