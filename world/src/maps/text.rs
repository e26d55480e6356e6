//! Greenroom's own map format: a grid of characters that a person can edit. `docs/maps.md` describes it.

use std::collections::BTreeMap;

use super::lines::{Line, read_grid};
use super::{Cell, METRES_PER_LEVEL, Map};
use crate::mark::Mark;
use crate::name::Name;
use crate::problem::Problem;
use crate::side::Side;

/// The letters that built-in and generated maps give to marks.
pub(super) const STANDARD_LEGEND: [(char, &str); 7] = [
    ('P', "point"),
    ('S', "site"),
    ('H', "hill"),
    ('h', "health"),
    ('a', "armour"),
    ('f', "rifle"),
    ('l', "launcher"),
];

/// The kind and any side of the mark that each letter stands for.
type Legend = BTreeMap<char, (Name, Option<Side>)>;

/// What a character of the grid stands for. Cover and marks take their height from the floor beside them.
#[derive(Debug, Clone, Copy)]
enum Symbol {
    Plain(Cell),
    Cover,
    Mark(Name, Option<Side>),
}

pub(super) fn parse(source: &str, lines: &[Line]) -> Result<Map, Problem> {
    let (annotations, rest): (Vec<Line>, Vec<Line>) = lines
        .iter()
        .filter(|line| !line.text.starts_with("//"))
        .partition(|line| line.text.starts_with('@') && line.text.contains('='));
    let (definitions, rows): (Vec<Line>, Vec<Line>) =
        rest.into_iter().partition(|line| line.text.contains('='));
    let legend = legend(&definitions)?;
    let Some(columns) = usual_length(&rows) else {
        return Err(Problem::new("the map has no grid")
            .help("`greenroom new my.map --from bastion` writes one to edit"));
    };
    let letters: String = legend.keys().collect();
    let known = format!(
        "`#` wall, `.` floor, `0` to `9` floor by level, `o` low cover, `~` water, or a mark: {letters}; a line such as `X = hill` defines another"
    );
    let symbols = read_grid(&rows, columns, &known, |symbol| match symbol {
        '#' => Some(Symbol::Plain(Cell::WALL)),
        '~' => Some(Symbol::Plain(Cell::WATER)),
        '.' => Some(Symbol::Plain(Cell::floor(0.0))),
        'o' => Some(Symbol::Cover),
        '0'..='9' => {
            symbol.to_digit(10).map(|level| Symbol::Plain(Cell::floor(level as f32 * METRES_PER_LEVEL)))
        }
        _ => legend.get(&symbol).map(|&(kind, side)| Symbol::Mark(kind, side)),
    })?;

    let plain =
        symbols.iter().map(|symbol| if let Symbol::Plain(cell) = symbol { *cell } else { Cell::WALL });
    let floors = Map::new(source, columns, plain.collect());
    let mut map = floors.clone();
    map.annotations = annotation_text(&annotations);
    for (index, symbol) in symbols.into_iter().enumerate() {
        match symbol {
            Symbol::Plain(_) => {}
            Symbol::Cover => map.cells[index] = Cell::cover(floor_beside(&floors, index)),
            Symbol::Mark(kind, side) => {
                if kind == Mark::BASE && map.marks.iter().any(|mark| mark.kind == kind && mark.side == side) {
                    let problem = rows[index / columns]
                        .problem(format!("a second base, in column {}", index % columns + 1));
                    return Err(problem.help("give each side one base"));
                }
                map.cells[index] = Cell::floor(floor_beside(&floors, index));
                map.marks.push(Mark::new(kind, side, map.centre(index)));
            }
        }
    }
    Ok(map)
}

/// The `@` lines without their `@`, padded with blank lines so that each keeps the number that it has in the file.
fn annotation_text(lines: &[Line]) -> String {
    let mut text = String::new();
    let mut last_number = 1;
    for line in lines {
        text += &"\n".repeat(line.number - last_number);
        text += line.text[1..].trim_start();
        last_number = line.number;
    }
    text
}

/// Whether a letter may stand for a mark. `o` is low cover.
fn is_mark_letter(letter: char) -> bool {
    letter.is_alphabetic() && letter != 'o'
}

/// A map in this format. Heights go to the nearest level, and a cell shows only the last of its marks.
pub fn to_text(map: &Map) -> String {
    let symbol = |&cell: &Cell| match cell {
        Cell::WALL => '#',
        Cell::WATER => '~',
        _ if cell.is_cover() => 'o',
        _ => char::from_digit(cell.level() as u32, 10).filter(|&digit| digit != '0').unwrap_or('.'),
    };
    let mut symbols: Vec<char> = map.cells.iter().map(symbol).collect();
    let fixed = [('R', "base red"), ('B', "base blue"), ('r', "spawn red"), ('b', "spawn blue")];
    let mut letters: Vec<(char, String)> =
        fixed.into_iter().chain(STANDARD_LEGEND).map(|(letter, label)| (letter, label.to_owned())).collect();
    let mut text = map.credit.map(|credit| format!("// {credit}\n")).unwrap_or_default();
    let mut defined = fixed.map(|(letter, _)| letter).to_vec();
    for mark in map.marks.iter().chain(&map.loose_marks) {
        let label = mark.label();
        let is_free =
            |letter: &char| is_mark_letter(*letter) && letters.iter().all(|(taken, _)| taken != letter);
        let known = letters.iter().find(|(_, known)| *known == label).map(|(letter, _)| *letter);
        let Some(letter) = known.or_else(|| ('A'..).find(is_free)) else { continue };
        let Some(cell) = map.index_at(mark.position) else { continue };
        if !defined.contains(&letter) {
            text.push_str(&format!("{letter} = {label}\n"));
            defined.push(letter);
            letters.push((letter, label));
        }
        symbols[cell] = letter;
    }
    text.extend(map.annotations.lines().filter(|line| !line.is_empty()).map(|line| format!("@ {line}\n")));
    if !text.is_empty() {
        text.push('\n');
    }
    text.extend(symbols.chunks(map.columns).flat_map(|row| row.iter().copied().chain(['\n'])));
    text
}

fn legend(definitions: &[Line]) -> Result<Legend, Problem> {
    let mut legend = Legend::from([
        ('R', (Mark::BASE, Some(Side::Red))),
        ('B', (Mark::BASE, Some(Side::Blue))),
        ('r', (Mark::SPAWN, Some(Side::Red))),
        ('b', (Mark::SPAWN, Some(Side::Blue))),
    ]);
    for line in definitions {
        let wrong = |message: String| {
            line.problem(message)
                .help("define a mark as a free letter, `=`, a kind and perhaps a side: `W = well red`")
        };
        let (symbol, meaning) = line.text.split_once('=').unwrap_or_default();
        let letter = match symbol.trim().parse::<char>() {
            Ok(letter) if is_mark_letter(letter) && !legend.contains_key(&letter) => letter,
            _ => return Err(wrong(format!("`{}` is not a free letter", symbol.trim()))),
        };
        let mark = match meaning.split_whitespace().collect::<Vec<_>>()[..] {
            [kind] => (Name::new(kind), None),
            [kind, side] => {
                let side = Side::new(side).map_err(|_| wrong(format!("`{side}` cannot be a side's name")))?;
                (Name::new(kind), Some(side))
            }
            _ => return Err(wrong(format!("`{}` is not a kind and a side", meaning.trim()))),
        };
        legend.insert(letter, mark);
    }
    Ok(legend)
}

/// The commonest length, so that the odd row is the one blamed even if it comes first.
fn usual_length(rows: &[Line]) -> Option<usize> {
    let mut counts = BTreeMap::<usize, usize>::new();
    for row in rows {
        *counts.entry(row.text.chars().count()).or_default() += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(length, _)| length)
}

/// A letter has no height of its own, so it stands on the lowest floor that it touches.
fn floor_beside(floors: &Map, index: usize) -> f32 {
    let (column, row) = floors.column_and_row(index);
    let beside =
        [(1, 0), (-1, 0), (0, 1), (0, -1)].map(|(right, down)| floors.cell(column + right, row + down));
    beside.iter().filter(|cell| cell.walkable).map(|cell| cell.height).min_by(f32::total_cmp).unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::maps::parse;

    fn error(text: &str) -> String {
        parse("my.map", text).unwrap_err().to_string()
    }

    #[test]
    fn heights_cover_and_marks_are_read() {
        let map = parse("my.map", "// A hill.\nH = hill\n\n#.12H\n~o222\n").unwrap();
        let heights: Vec<f32> = map.cells.iter().map(|cell| cell.height).collect();
        assert_eq!(heights, [f32::INFINITY, 0.0, 0.5, 1.0, 1.0, 0.0, 1.2, 1.0, 1.0, 1.0]);
        assert!(!map.cell(0, 1).walkable && !map.cell(1, 1).walkable);
        assert_eq!(map.marks, [Mark::new(Name::fixed("hill"), None, Vec3::new(4.5, 0.5, 1.0))]);
    }

    #[test]
    fn the_odd_row_is_blamed_even_if_it_is_the_first() {
        assert!(
            error("...\n....\n....").starts_with("my.map:1: this row has 3 cells, but the map is 4 wide")
        );
    }

    #[test]
    fn other_mistakes_name_their_line() {
        assert!(error("....\n..?.").starts_with("my.map:2: `?` in column 3 is not a kind of cell"));
        assert!(error("R..B\n..R.").starts_with("my.map:2: a second base, in column 3"));
        assert!(error("R = hill\n....").starts_with("my.map:1: `R` is not a free letter"));
        assert!(error("H = hill 7\n....").starts_with("my.map:1: `7` cannot be a side's name"));
        assert!(error("// nothing").starts_with("my.map: the map has no grid"));
    }
}
