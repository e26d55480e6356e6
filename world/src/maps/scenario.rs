//! The `.scen` format of the Moving AI Lab's grid benchmarks: routes to find on a map.

use super::lines::{Line, filled_lines};
use super::{Cell, Map};
use crate::problem::{Location, Problem};

const ROW: &str = "each row is: bucket, map, width, height, start x, start y, goal x, goal y, length";
/// This bounds the searches that one file can ask for.
const MAX_JOURNEYS: usize = 100_000;

/// The routes that a file asks for.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Scenario {
    /// One for each row, in order.
    pub journeys: Vec<Journey>,
    /// Says so if a row names another map, or gives another size.
    pub mismatch: Option<String>,
}

/// One row of a scenario. Places are a column and a row, from 0.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Journey {
    /// The number of its line in the file.
    pub line: usize,
    /// Where it starts.
    pub from: (i32, i32),
    /// Where it ends.
    pub to: (i32, i32),
    /// The length of the shortest route, if the scenario gives one.
    pub length: Option<f64>,
    /// Says so if its start or its goal cannot be stood on.
    pub obstacle: Option<String>,
}

/// Reads a scenario for `map`.
pub fn parse_scenario(source: &str, text: &str, map: &Map) -> Result<Scenario, Problem> {
    let mut rows = filled_lines(source, text)?;
    if rows.is_empty() {
        return Err(Problem::new("the scenario is empty").help(ROW).at(Location::whole(source)));
    }
    rows.retain(|row| {
        !row.text.get(.."version".len()).is_some_and(|word| word.eq_ignore_ascii_case("version"))
    });
    if let Some(extra) = rows.get(MAX_JOURNEYS) {
        let problem = extra.problem(format!("the scenario has more than {MAX_JOURNEYS} routes"));
        return Err(problem.help("split it into several files"));
    }
    let mut scenario = Scenario { journeys: Vec::new(), mismatch: None };
    for row in &rows {
        let (journey, mismatch) = read_row(row, map)?;
        scenario.journeys.push(journey);
        scenario.mismatch = scenario.mismatch.or(mismatch);
    }
    Ok(scenario)
}

/// Gives the row's journey, and how the map that it names differs from `map`, if it does.
fn read_row(row: &Line, map: &Map) -> Result<(Journey, Option<String>), Problem> {
    // A map's name may have spaces in it, so the numbers are counted from the end.
    let mut numbers = [""; 7];
    let mut rest = row.text;
    for number in numbers.iter_mut().rev() {
        let (before, last) = rest.trim_end().rsplit_once(char::is_whitespace).unwrap_or_default();
        *number = last;
        rest = before;
    }
    let Some((_bucket, name)) = rest.trim_end().split_once(char::is_whitespace) else {
        let count = row.text.split_whitespace().count();
        return Err(row.problem(format!("this row has {count} fields, and not 9")).help(ROW));
    };
    let [width, height, x, y, to_x, to_y, length] = numbers;
    let wrong = |field: &str| row.problem(format!("`{field:.20}` is not a number that fits here")).help(ROW);
    let pair = |a: &str, b: &str| Ok((a.parse().map_err(|_| wrong(a))?, b.parse().map_err(|_| wrong(b))?));
    let stated =
        length.parse().ok().filter(|length: &f64| length.is_finite()).ok_or_else(|| wrong(length))?;
    let from = pair(x, y)?;
    let to = pair(to_x, to_y)?;
    let mismatch = mismatch(name.trim(), pair(width, height)?, map);

    let mut obstacles = Vec::new();
    for (end, (x, y)) in [("start", from), ("goal", to)] {
        if map.index(x, y).is_none() {
            let size = format!("{} by {}", map.columns(), map.rows());
            let problem = row.problem(format!("the {end} {x}, {y} is outside the map, which is {size}"));
            return Err(match mismatch {
                Some(mismatch) => problem.help(mismatch).also("give the map that it was made for"),
                None => problem.help("count columns and rows from 0"),
            });
        }
        match map.cell(x, y) {
            Cell { walkable: true, .. } => {}
            Cell::WALL => obstacles.push(format!("the {end} is a wall")),
            Cell::WATER => obstacles.push(format!("the {end} is water")),
            _ => obstacles.push(format!("the {end} is cover")),
        }
    }
    // A length of 0 between two different cells means that none is given.
    let length = (stated > 0.0 || from == to).then_some(stated);
    let obstacle = if obstacles.is_empty() { None } else { Some(obstacles.join(", and ")) };
    Ok((Journey { line: row.number, from, to, length, obstacle }, mismatch))
}

fn mismatch(name: &str, (columns, rows): (i32, i32), map: &Map) -> Option<String> {
    let has_same_size =
        usize::try_from(columns) == Ok(map.columns()) && usize::try_from(rows) == Ok(map.rows());
    if has_same_size && stem(name).eq_ignore_ascii_case(stem(&map.source)) {
        return None;
    }
    let stated = format!("`{name:.100}`, {columns} by {rows}");
    let given = format!("`{}`, {} by {}", map.source, map.columns(), map.rows());
    Some(format!("the scenario is for another map: it names {stated}, and this is {given}"))
}

/// A map's name without its folder or extension, since it may have been moved or converted.
fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).trim_end_matches(" (built in)");
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
