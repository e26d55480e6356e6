//! Reading the players that were asked for from a `behaviour.csv`.
//!
//! Of their teammates it reads only when each was at home, and of everybody else nothing.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_config::spreadsheet::{AgentFilter, Decimal, Label, Labels, PERCENT, Row, Spreadsheet};
use greenroom_engine::observers::behaviour::{OWN_BASE, WAYS};
use greenroom_world::Problem;

use super::summary::{Moment, Summary, is_at_home};

// These limits keep the command within 4 GB of memory.
const MAX_ROWS: usize = 6_000_000;
const MAX_PLAYERS: usize = 10_000;
const FULL_HEALTH: f64 = 100.0;
const ONE_MATCH: &str = "give one match at a time, with one row for each player and second";

struct Columns {
    side: usize,
    time: usize,
    x: usize,
    y: usize,
    health: usize,
    using: usize,
    carrying: usize,
    foes: usize,
    ways: [usize; WAYS.len()],
}

/// Who is on each side, and when.
#[derive(Default)]
struct Sides {
    members: BTreeMap<Label, BTreeSet<Label>>,
    /// For a side and a second, one or two of the players who were at home. Two show that each has a mate
    /// there.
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
    let mark = sheet.decimal(&columns.of_numbers(), &mut filter)?;

    let mut lives = BTreeMap::<Label, Vec<Moment>>::new();
    let mut sides = Sides::default();
    let mut teammates = Labels::default();
    let mut games = Labels::default();
    let mut first_game = None;
    let mut row_count = 0;
    let mut rows = sheet.rows();
    while let Some(row) = rows.next_row()? {
        let chosen = filter.select(&row)?;
        if chosen.is_none() && !side_labels.may_include(row.text(columns.side)) {
            continue;
        }
        row.check_width()?;
        row_count += 1;
        check_limit(sheet, row_count, MAX_ROWS, "rows")?;
        if let Some(column) = sheet.keys.game {
            let game = games.read(&row, column)?;
            if *first_game.get_or_insert_with(|| game.clone()) != game {
                return Err(row.problem(format!("a second match, `{game}`, starts here")).help(ONE_MATCH));
            }
        }
        let player = match &chosen {
            Some(player) => player.clone(),
            None => teammates.read(&row, sheet.keys.agent)?,
        };
        let cells = Cells { row: &row, columns: &columns, mark };
        let is_home = is_at_home(cells.optional(columns.ways[OWN_BASE])?);
        sides.add(side_labels.read(&row, columns.side)?, &player, cells.second()?, is_home);
        if chosen.is_some() {
            lives.entry(player).or_default().push(cells.moment()?);
        }
    }

    let mut summaries = BTreeMap::new();
    for (player, mut moments) in lives {
        moments.sort_unstable_by_key(|moment| (moment.time, moment.line));
        if let Some(twins) = moments.windows(2).find(|pair| pair[0].time == pair[1].time) {
            let message = format!("`{player}` has two rows for second {}", twins[1].time);
            return Err(sheet.problem_on_line(twins[1].line, message).help(ONE_MATCH));
        }
        let side = &side_of[&player];
        let mates = sides.members[side].len() - 1;
        let is_guarded = |moment: &Moment| sides.has_mate_at_home(side, &player, moment.time);
        summaries.insert(player.to_string(), Summary::of(side, &moments, mates, is_guarded));
    }
    Ok(summaries)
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
            ways: [0; WAYS.len()],
        };
        for (column, name) in columns.ways.iter_mut().zip(WAYS) {
            *column = sheet.column(name)?;
        }
        Ok(columns)
    }

    fn of_numbers(&self) -> Vec<usize> {
        [&[self.time, self.x, self.y, self.health, self.using, self.carrying, self.foes][..], &self.ways]
            .concat()
    }
}

/// The numbers of one row.
struct Cells<'a> {
    row: &'a Row<'a>,
    columns: &'a Columns,
    mark: Decimal,
}

impl Cells<'_> {
    fn optional(&self, column: usize) -> Result<Option<f64>, Problem> {
        let Some(number) = self.row.number(column, self.mark)? else { return Ok(None) };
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

    fn moment(&self) -> Result<Moment, Problem> {
        let columns = self.columns;
        let mut ways = [None; WAYS.len()];
        for (metres, column) in ways.iter_mut().zip(columns.ways) {
            *metres = self.optional(column)?;
        }
        Ok(Moment {
            line: self.row.line,
            time: self.second()?,
            place: [self.required(columns.x)?, self.required(columns.y)?],
            health: self.required(columns.health)?,
            is_using: self.required(columns.using)? > 0.0,
            is_carrying: self.required(columns.carrying)? > 0.0,
            sees_foes: self.required(columns.foes)? > 0.0,
            ways,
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

    fn has_mate_at_home(&self, side: &Label, player: &Label, second: i64) -> bool {
        self.at_home
            .get(&(side.clone(), second))
            .is_some_and(|(first, another)| first != player || another.is_some())
    }
}
