//! The `.map` format of the Moving AI Lab's grid benchmarks.

use super::lines::{Line, read_grid};
use super::{Cell, Map};
use crate::problem::Problem;

const HEADER: &str = "a Moving AI map begins with the lines `type octile`, `height H`, `width W` and `map`";

pub(super) fn parse(source: &str, lines: &[Line]) -> Result<Map, Problem> {
    let [kind, first, second, start, rows @ ..] = lines else {
        return Err(Problem::new("the header is cut short").help(HEADER));
    };
    // Some files give the width first.
    let (height, width) = if size(first, "width").is_ok() { (second, first) } else { (first, second) };
    for (line, expected) in [(kind, "type octile"), (start, "map")] {
        if !line.text.to_lowercase().split_whitespace().eq(expected.split(' ')) {
            return Err(line.problem(format!("expected `{expected}`")).help(HEADER));
        }
    }
    let stated_rows = size(height, "height")?;
    let columns = size(width, "width")?;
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

#[cfg(test)]
mod tests {
    use crate::maps::{Cell, parse};

    const SAMPLE: &str = "type octile\nheight 2\nwidth 4\nmap\n.GSW\nT@O.\n";

    #[test]
    fn every_kind_of_cell_is_read() {
        let ground = Cell::floor(0.0);
        let wall = Cell::WALL;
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
