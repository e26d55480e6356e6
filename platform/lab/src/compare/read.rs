//! Reading indicators by agent, match and time from CSV files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use greenroom_config::spreadsheet::{AgentFilter, Label, Labels, Layout, Spreadsheet};
use greenroom_engine::observers::behaviour;
use greenroom_world::Problem;

use super::columns::Survey;
use super::series::{Indicator, MatchId, Series};
use super::units::Units;

/// As many as a chart has colours.
const MAX_AGENTS: usize = 8;
// These limits are on what was asked for, in all files together. They keep a comparison within 4 GB of
// memory.
const MAX_ROWS: usize = 20_000_000;
/// Rows times indicators.
const MAX_VALUES: usize = 100_000_000;
/// A match counts once for each agent in it.
const MAX_MATCHES: usize = 1_000_000;
/// Indicators times periods.
const MAX_FINDINGS: usize = 1_000;

/// Empty lists mean all.
pub struct Wanted<'a> {
    pub indicators: &'a [String],
    pub agents: &'a [String],
    pub periods: usize,
}

/// What was asked for of all the files.
#[derive(Default)]
pub struct Data {
    /// The indicators, in the order in which they were found.
    names: Vec<String>,
    units: BTreeMap<String, Units>,
    tables: Vec<Table>,
    rows: usize,
    values: usize,
    matches: usize,
}

/// What was asked for of one file.
struct Table {
    /// Each indicator's name, and its value in each row. A missing value is NaN, which takes half the memory
    /// of `None`.
    columns: Vec<(String, Vec<f64>)>,
    /// For each agent and match, the time and the index of each of its rows, in order of time.
    matches: BTreeMap<(Label, Label), Vec<(f64, usize)>>,
}

/// Each file's matches are its own. One with no column for the match is one match.
pub fn read(files: &[PathBuf], layout: &Layout, wanted: &Wanted) -> Result<Data, Problem> {
    check_different(files)?;
    let mut data = Data::default();
    let mut agents = AgentFilter::new(wanted.agents);
    for file in files {
        let sheet = behaviour::open(file, layout)?;
        let survey = Survey::of(&sheet, &mut agents)?;
        if agents.found().len() > MAX_AGENTS {
            return Err(wrong_number_of(&agents));
        }
        if survey.wanted_rows == 0 {
            continue;
        }
        let columns = indicator_columns(&sheet, &survey, wanted)?;
        data.make_room(&sheet, &columns, survey.wanted_rows, wanted.periods)?;
        let table = data.read_table(&sheet, &columns, survey.wanted_rows, &mut agents)?;
        data.tables.push(table);
    }
    agents.check_all_found("agent")?;
    if agents.found().len() < 2 {
        return Err(wrong_number_of(&agents));
    }
    for (name, units) in &data.units {
        units.check(name)?;
    }
    if data.matches == 0 {
        let problem = Problem::new("there are no numbers to compare");
        return Err(problem
            .help("add a column of them beside `agent`, `match` and `time`, or name one with --indicator"));
    }
    Ok(data)
}

/// A match that was counted twice would make the tests too sure.
fn check_different(files: &[PathBuf]) -> Result<(), Problem> {
    let mut seen = BTreeSet::new();
    for file in files {
        let path = behaviour::file_at(file)?;
        if !seen.insert(path.canonicalize().unwrap_or(path)) {
            return Err(
                Problem::new(format!("`{}` is named twice", file.display())).help("name each file once")
            );
        }
    }
    Ok(())
}

fn wrong_number_of(agents: &AgentFilter) -> Problem {
    let count = agents.found().len();
    let some: Vec<&str> = agents.found().iter().take(2 * MAX_AGENTS).map(|name| &**name).collect();
    let remedy =
        if count > MAX_AGENTS { "name each with --agent" } else { "give the rows of another agent too" };
    Problem::new(format!("it takes from 2 to {MAX_AGENTS} agents to compare, and there are {count}")).help(
        format!("{remedy}; found: {}{}", some.join(", "), if count > some.len() { ", ..." } else { "" }),
    )
}

fn indicator_columns(sheet: &Spreadsheet, survey: &Survey, wanted: &Wanted) -> Result<Vec<usize>, Problem> {
    let mut columns = Vec::new();
    for name in wanted.indicators {
        columns.push(sheet.column(name)?);
    }
    if wanted.indicators.is_empty() {
        columns = survey.indicators(sheet);
        for &column in columns.iter().take(MAX_FINDINGS) {
            // Looking a column up by its heading refuses one that has a twin.
            let name = &sheet.headings[column].name;
            sheet.column(name).map_err(|problem| problem.also("or name the others with --indicator"))?;
        }
    }
    columns.sort_unstable();
    columns.dedup();
    Ok(columns)
}

fn too_many(sheet: &Spreadsheet, limit: usize, what: &str) -> Problem {
    sheet
        .problem(format!("a comparison may have at most {limit} {what}"))
        .help("ask for less with --agent or --indicator, or give less data")
}

impl Data {
    /// Counts a file's data against the limits before it is read.
    fn make_room(
        &mut self,
        sheet: &Spreadsheet,
        columns: &[usize],
        rows: usize,
        periods: usize,
    ) -> Result<(), Problem> {
        for &column in columns {
            let name = &sheet.headings[column].name;
            if !self.names.contains(name) {
                self.names.push(name.clone());
            }
            if self.names.len() * periods > MAX_FINDINGS {
                return Err(too_many(sheet, MAX_FINDINGS, "indicators, each counted once for each period"));
            }
        }
        self.rows += rows;
        self.values += rows * columns.len();
        if self.rows > MAX_ROWS {
            return Err(too_many(sheet, MAX_ROWS, "rows"));
        }
        if self.values > MAX_VALUES {
            return Err(too_many(sheet, MAX_VALUES, "values, which is its rows times its indicators"));
        }
        Ok(())
    }

    fn read_table(
        &mut self,
        sheet: &Spreadsheet,
        columns: &[usize],
        row_count: usize,
        agents: &mut AgentFilter,
    ) -> Result<Table, Problem> {
        let mark = sheet.decimal(&[&[sheet.keys.time], columns].concat(), agents)?;
        let names = columns.iter().map(|&column| sheet.headings[column].name.clone());
        let mut units: Vec<Units> =
            names.clone().map(|name| self.units.remove(&name).unwrap_or_default()).collect();
        let mut table = Table {
            columns: names.clone().map(|name| (name, Vec::with_capacity(row_count))).collect(),
            matches: BTreeMap::new(),
        };
        let mut lines = Vec::with_capacity(row_count);
        let mut games = Labels::default();
        let only_game = Label::default();
        let mut rows = sheet.rows();
        while let Some(row) = rows.next_row()? {
            let Some(agent) = agents.select(&row)? else { continue };
            let index = lines.len();
            lines.push(row.line as u32);
            let mut has_value = false;
            for (place, &column) in columns.iter().enumerate() {
                let number = row.number(column, mark)?;
                if let Some(number) = number {
                    units[place].add(number, &sheet.source, &row, column)?;
                    has_value = true;
                }
                table.columns[place].1.push(number.map_or(f64::NAN, |number| number.value));
            }
            // Such a row is about other indicators, so its match and time do not matter.
            if !has_value {
                continue;
            }
            let game = match sheet.keys.game {
                Some(column) => games.read(&row, column)?,
                None => only_game.clone(),
            };
            let time = row.number(sheet.keys.time, mark)?.ok_or_else(|| row.lacks(sheet.keys.time))?;
            table.matches.entry((agent, game)).or_default().push((time.value, index));
            if self.matches + table.matches.len() > MAX_MATCHES {
                return Err(too_many(sheet, MAX_MATCHES, "matches, each counted once for each agent"));
            }
        }
        self.matches += table.matches.len();
        self.units.extend(names.zip(units));
        table.sort_by_time(sheet, &lines)?;
        Ok(table)
    }

    /// Each is made when it is needed, since it takes more memory than its column.
    pub fn indicators(&self) -> impl Iterator<Item = Indicator> {
        self.names.iter().map(|name| self.indicator(name))
    }

    fn indicator(&self, name: &str) -> Indicator {
        let mut indicator = Indicator { name: name.to_owned(), agents: BTreeMap::new() };
        for (file, table) in self.tables.iter().enumerate() {
            let Some((_, values)) = table.columns.iter().find(|(own, _)| own == name) else { continue };
            for ((agent, game), rows) in &table.matches {
                let filled = || rows.iter().filter(|&&(_, index)| !values[index].is_nan());
                let mut series = Series::with_capacity(filled().count());
                series.extend(filled().map(|&(time, index)| (time, values[index])));
                let id = MatchId { file, name: game.clone() };
                indicator.agents.entry(agent.clone()).or_default().push((id, series));
            }
        }
        indicator
    }
}

impl Table {
    /// `lines` has the line of the file for each row.
    fn sort_by_time(&mut self, sheet: &Spreadsheet, lines: &[u32]) -> Result<(), Problem> {
        for ((agent, _), rows) in &mut self.matches {
            rows.sort_unstable_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(&other.1)));
            if let Some(twins) = rows.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                let earlier = lines[twins[0].1];
                let message =
                    format!("`{agent}` has two rows for this time of one match, here and on line {earlier}");
                return Err(sheet
                    .problem_on_line(lines[twins[1].1] as usize, message)
                    .help("remove one, or name the column that tells matches apart with --match-column")
                    .also(sheet.list_headings()));
            }
        }
        Ok(())
    }
}
