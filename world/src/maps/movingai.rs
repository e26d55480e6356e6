//! The `.map` and `.scen` formats of the Moving AI Lab's grid benchmarks.

use super::{Cell, Line, Map, lines, read_grid};
use crate::{Location, Problem};

const HEADER: &str = "a Moving AI map begins with the lines `type octile`, `height H`, `width W` and `map`";

const ROW: &str = "each row is: bucket, map, width, height, start x, start y, goal x, goal y, length";

pub(super) fn parse(source: &str, lines: &[Line]) -> Result<Map, Problem> {
    let [kind, first, second, start, rows @ ..] = lines else {
        return Err(Problem::new("the header is cut short").help(HEADER));
    };
    let (height, width) = if size(first, "width").is_ok() { (second, first) } else { (first, second) };
    for (line, expected) in [(kind, "type octile"), (start, "map")] {
        if !line.text.to_lowercase().split_whitespace().eq(expected.split(' ')) {
            return Err(line.problem(format!("expected `{expected}`")).help(HEADER));
        }
    }
    let (stated_rows, columns) = (size(height, "height")?, size(width, "width")?);
    let legend = "`.`, `G` or `S` for ground, `W` for water, and `T`, `@` or `O` for walls";
    let cells = read_grid(rows, columns, legend, |symbol| match symbol {
        '.' | 'G' | 'S' => Some(Cell::floor(0.0)),
        'W' => Some(Cell::WATER),
        'T' | '@' | 'O' => Some(Cell::WALL),
        _ => None,
    })?;
    if rows.len() != stated_rows {
        let problem = height.problem(format!("the height is {stated_rows}, but {} rows follow", rows.len()));
        return Err(problem.help("correct the height, or the rows"));
    }
    Ok(Map::new(source, columns, cells))
}

fn size(line: &Line, name: &str) -> Result<usize, Problem> {
    let number = line.text.to_lowercase().strip_prefix(name).and_then(|number| number.trim().parse().ok());
    let problem = || line.problem(format!("expected `{name}` and a whole number above 0")).help(HEADER);
    number.filter(|&size| size > 0).ok_or_else(problem)
}

/// One row of a scenario. Places are a column and a row, from 0.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Journey {
    /// Where it starts.
    pub from: (i32, i32),
    /// Where it ends.
    pub to: (i32, i32),
    /// The length of the shortest route, if the scenario gives one.
    pub length: Option<f64>,
    /// The columns and rows of the map that it was made for.
    pub map_size: (i32, i32),
}

/// Reads a scenario for `map`.
pub fn parse_scenario(source: &str, text: &str, map: &Map) -> Result<Vec<Journey>, Problem> {
    let mut rows = lines(source, text);
    if rows.is_empty() {
        return Err(Problem::new("the scenario is empty").help(ROW).at(Location::whole(source)));
    }
    rows.retain(|row| !row.text.to_lowercase().starts_with("version"));
    rows.iter().map(|row| journey(row, map)).collect()
}

/// A map's name may have spaces in it, so the numbers are counted from the end.
fn journey(row: &Line, map: &Map) -> Result<Journey, Problem> {
    let fields: Vec<&str> = row.text.split_whitespace().collect();
    let [_bucket, _name, .., width, height, x, y, to_x, to_y, length] = fields[..] else {
        return Err(row.problem(format!("this row has {} fields, and not 9", fields.len())).help(ROW));
    };
    let wrong = |field: &str| row.problem(format!("`{field}` is not a number that fits here")).help(ROW);
    let pair = |a: &str, b: &str| Ok((a.parse().map_err(|_| wrong(a))?, b.parse().map_err(|_| wrong(b))?));
    let length: f64 = length.parse().map_err(|_| wrong(length))?;
    let (from, to, map_size) = (pair(x, y)?, pair(to_x, to_y)?, pair(width, height)?);
    if let Some((x, y)) = [from, to].into_iter().find(|&(x, y)| map.index(x, y).is_none()) {
        let message = format!("{x}, {y} is outside the map, which is {} by {}", map.columns(), map.rows());
        return Err(row.problem(message).help("give the map that the scenario was made for"));
    }
    Ok(Journey { from, to, map_size, length: Some(length).filter(|&length| length > 0.0 || from == to) })
}

#[cfg(test)]
mod tests {
    use crate::maps::{Cell, parse};

    const SAMPLE: &str = "type octile\nheight 2\nwidth 4\nmap\n.GSW\nT@O.\n";

    #[test]
    fn every_kind_of_cell_is_read() {
        let (ground, wall) = (Cell::floor(0.0), Cell::WALL);
        let map = parse("sample.map", SAMPLE).unwrap();
        assert_eq!(map.cells, [ground, ground, ground, Cell::WATER, wall, wall, wall, ground]);
        assert_eq!((map.columns(), map.rows()), (4, 2));
    }

    #[test]
    fn a_bom_and_crlf_change_nothing() {
        let windows = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
        assert_eq!(parse("sample.map", &windows), parse("sample.map", SAMPLE));
    }

    #[test]
    fn a_header_that_disagrees_with_the_grid_is_refused() {
        let error = |from, to| parse("sample.map", &SAMPLE.replace(from, to)).unwrap_err().to_string();
        assert!(
            error("height 2", "height 3").starts_with("sample.map:2: the height is 3, but 2 rows follow")
        );
        assert!(
            error("T@O.", "T@O").starts_with("sample.map:6: this row has 3 cells, but the map is 4 wide")
        );
        assert!(error("width 4", "width four").starts_with("sample.map:3: expected `width`"));
        assert!(error("width 4", "width 99999999999").contains("too large"));
    }
}
