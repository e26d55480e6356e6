//! Reading the players that were asked for from a `behaviour.csv`.
//!
//! A teammate's rows are read only for when it was at home, and other players' rows are not read at all.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_config::spreadsheet::{AgentFilter, Decimal, Label, Labels, PERCENT, Row, Spreadsheet};
use greenroom_engine::observers::behaviour::{DISTANCE_COLUMNS, OWN_BASE};
use greenroom_world::Problem;

use super::sample::{Sample, is_at_home};
use super::summary::Summary;

// These limits keep the command within 4 GB of memory.
const MAX_ROWS: usize = 6_000_000;
const MAX_PLAYERS: usize = 10_000;
/// What the file has for a health of 100%.
const FULL_HEALTH: f64 = 100.0;
const ONE_MATCH_HELP: &str = "give one match at a time, with one row for each player and second";

/// The index of each column that is read.
struct Columns {
    side: usize,
    time: usize,
    x: usize,
    y: usize,
    health: usize,
    using: usize,
    carrying: usize,
    foes: usize,
    distances: [usize; DISTANCE_COLUMNS.len()],
}

/// Who is on each side, and when.
#[derive(Default)]
struct Sides {
    members: BTreeMap<Label, BTreeSet<Label>>,
    /// For a side and a second, one or two of the players who were at home. Two are enough to show that
    /// every player has a teammate there.
    at_home: BTreeMap<(Label, i64), (Label, Option<Label>)>,
}

/// Summarises the named players, or all if none is named.
pub fn summarise(sheet: &Spreadsheet, asked: &[String]) -> Result<BTreeMap<String, Summary>, Problem> {
    let columns = Columns::of(sheet).map_err(|problem| {
        problem.also("this takes a run's behaviour.csv, and `greenroom compare` any other series")
    })?;
    let mut filter = AgentFilter::new(asked);
    let mut side_labels = Labels::default();
    let side_of = sides_of_players(sheet, &columns, &mut filter, &mut side_labels)?;
    filter.check_all_found("player")?;
    let decimal_mark = sheet.decimal(&columns.numeric(), &mut filter)?;
    let (samples_by_player, sides) =
        read_samples(sheet, &columns, decimal_mark, &mut filter, &mut side_labels)?;

    let mut summaries = BTreeMap::new();
    for (player, mut samples) in samples_by_player {
        samples.sort_unstable_by_key(|sample| (sample.second, sample.line));
        if let Some(duplicates) = samples.windows(2).find(|pair| pair[0].second == pair[1].second) {
            let message = format!("`{player}` has two rows for second {}", duplicates[1].second);
            return Err(sheet.problem_on_line(duplicates[1].line, message).help(ONE_MATCH_HELP));
        }
        let side = &side_of[&player];
        let teammates = sides.members[side].len() - 1;
        let is_guarded = |sample: &Sample| sides.has_teammate_at_home(side, &player, sample.second);
        summaries.insert(player.to_string(), Summary::of(side, &samples, teammates, is_guarded));
    }
    Ok(summaries)
}

/// Reads the samples of each wanted player, and who was at home on the sides in `side_labels`.
fn read_samples(
    sheet: &Spreadsheet,
    columns: &Columns,
    decimal_mark: Decimal,
    filter: &mut AgentFilter,
    side_labels: &mut Labels,
) -> Result<(BTreeMap<Label, Vec<Sample>>, Sides), Problem> {
    let mut samples_by_player = BTreeMap::<Label, Vec<Sample>>::new();
    let mut sides = Sides::default();
    let mut teammate_names = Labels::default();
    let mut match_names = Labels::default();
    let mut first_match = None;
    let mut row_count = 0;
    let mut rows = sheet.rows();
    while let Some(row) = rows.next_row()? {
        let wanted_player = filter.select(&row)?;
        if wanted_player.is_none() && !side_labels.may_include(row.text(columns.side)) {
            continue;
        }
        row.check_width()?;
        row_count += 1;
        check_limit(sheet, row_count, MAX_ROWS, "rows")?;
        if let Some(column) = sheet.keys.game {
            let match_name = match_names.read(&row, column)?;
            if *first_match.get_or_insert_with(|| match_name.clone()) != match_name {
                return Err(row
                    .problem(format!("a second match, `{match_name}`, starts here"))
                    .help(ONE_MATCH_HELP));
            }
        }
        let player = match &wanted_player {
            Some(player) => player.clone(),
            None => teammate_names.read(&row, sheet.keys.agent)?,
        };
        let cells = Cells { row: &row, columns, decimal_mark };
        let is_home = is_at_home(cells.optional(columns.distances[OWN_BASE])?);
        sides.add(side_labels.read(&row, columns.side)?, &player, cells.second()?, is_home);
        if wanted_player.is_some() {
            samples_by_player.entry(player).or_default().push(cells.sample()?);
        }
    }
    Ok((samples_by_player, sides))
}

/// The side on which each wanted player starts.
fn sides_of_players(
    sheet: &Spreadsheet,
    columns: &Columns,
    filter: &mut AgentFilter,
    side_labels: &mut Labels,
) -> Result<BTreeMap<Label, Label>, Problem> {
    let mut side_of = BTreeMap::new();
    let mut row_count = 0;
    let mut rows = sheet.rows();
    while let Some(row) = rows.next_row()? {
        let Some(player) = filter.select(&row)? else { continue };
        side_of.entry(player).or_insert(side_labels.read(&row, columns.side)?);
        row_count += 1;
        check_limit(sheet, row_count, MAX_ROWS, "rows")?;
        check_limit(sheet, side_of.len(), MAX_PLAYERS, "players")?;
    }
    Ok(side_of)
}

fn check_limit(sheet: &Spreadsheet, count: usize, limit: usize, what: &str) -> Result<(), Problem> {
    if count > limit {
        let problem = sheet.problem(format!("`infer` reads at most {limit} {what}"));
        return Err(problem.help("name fewer players with --agent, or give a part of the file"));
    }
    Ok(())
}

impl Columns {
    fn of(sheet: &Spreadsheet) -> Result<Self, Problem> {
        let mut columns = Self {
            time: sheet.keys.time,
            x: sheet.column("x")?,
            y: sheet.column("y")?,
            health: sheet.column("health")?,
            using: sheet.column("using")?,
            carrying: sheet.column("carrying")?,
            foes: sheet.column("foes")?,
            side: sheet.column("side")?,
            distances: [0; DISTANCE_COLUMNS.len()],
        };
        for (column, name) in columns.distances.iter_mut().zip(DISTANCE_COLUMNS) {
            *column = sheet.column(name)?;
        }
        Ok(columns)
    }

    fn numeric(&self) -> Vec<usize> {
        let mut columns = vec![self.time, self.x, self.y, self.health, self.using, self.carrying, self.foes];
        columns.extend(self.distances);
        columns
    }
}

/// The numbers of one row.
struct Cells<'a> {
    row: &'a Row<'a>,
    columns: &'a Columns,
    decimal_mark: Decimal,
}

impl Cells<'_> {
    fn optional(&self, column: usize) -> Result<Option<f64>, Problem> {
        let Some(number) = self.row.number(column, self.decimal_mark)? else { return Ok(None) };
        if number.symbol != Some(PERCENT) {
            return Ok(Some(number.value));
        }
        if column == self.columns.health {
            return Ok(Some(number.value * FULL_HEALTH));
        }
        let problem = self.row.problem(format!("`{}` cannot be a percentage", self.row.heading(column)));
        Err(problem.help("give the plain number that the run wrote"))
    }

    fn required(&self, column: usize) -> Result<f64, Problem> {
        self.optional(column)?.ok_or_else(|| self.row.lacks(column))
    }

    fn second(&self) -> Result<i64, Problem> {
        Ok(self.required(self.columns.time)?.round() as i64)
    }

    fn sample(&self) -> Result<Sample, Problem> {
        let columns = self.columns;
        let mut distances = [None; DISTANCE_COLUMNS.len()];
        for (metres, column) in distances.iter_mut().zip(columns.distances) {
            *metres = self.optional(column)?;
        }
        Ok(Sample {
            line: self.row.line,
            second: self.second()?,
            position: [self.required(columns.x)?, self.required(columns.y)?],
            health: self.required(columns.health)?,
            is_using: self.required(columns.using)? > 0.0,
            is_carrying: self.required(columns.carrying)? > 0.0,
            sees_foes: self.required(columns.foes)? > 0.0,
            distances,
        })
    }
}

impl Sides {
    fn add(&mut self, side: Label, player: &Label, second: i64, is_at_home: bool) {
        self.members.entry(side.clone()).or_default().insert(player.clone());
        if is_at_home {
            let (first, another) = self.at_home.entry((side, second)).or_insert((player.clone(), None));
            if first != player {
                *another = Some(player.clone());
            }
        }
    }

    fn has_teammate_at_home(&self, side: &Label, player: &Label, second: i64) -> bool {
        self.at_home
            .get(&(side.clone(), second))
            .is_some_and(|(first, another)| first != player || another.is_some())
    }
}
