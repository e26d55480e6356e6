//! Pictures of a map from above, in SVG and in text.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use greenroom_world::Side;
use greenroom_world::bodies::{Item, Weapon};
use greenroom_world::maps::{self, Cell, Map};
use greenroom_world::spaces::{Arena, Mark, Space};
use maud::{Markup, html};

/// The length of the map's longer side, unless that would make a cell larger than `MAX_CELL_PIXELS`.
const LONGER_SIDE_PIXELS: f32 = 1200.0;
const MAX_CELL_PIXELS: f32 = 32.0;
/// The space around the map, for the labels of marks at its edge.
const MARGIN_PIXELS: f32 = 24.0;
/// The size of a mark, of which its dot takes a share.
const MARK_PIXELS: f32 = 9.0;
const DOT_RADIUS_PIXELS: f32 = MARK_PIXELS * 0.8;
const SPAWN_DOT_RADIUS_PIXELS: f32 = MARK_PIXELS * 0.45;
/// How far down from a mark its label's baseline is.
const LABEL_BELOW_PIXELS: f32 = MARK_PIXELS + 11.0;
const LABEL_ABOVE_PIXELS: f32 = -MARK_PIXELS - 3.0;
/// How far below the map the baseline of its credit is.
const CREDIT_BELOW_PIXELS: f32 = 15.0;

const WALL_COLOUR: &str = "#4a5059";
const WATER_COLOUR: &str = "#b5d3e3";
const COVER_COLOUR: &str = "#a4896b";
const UNREACHABLE_COLOUR: &str = "#e9b8c4";
const LABEL_COLOUR: &str = "#20242a";
const RED_MARK_COLOUR: &str = "#c8372d";
const BLUE_MARK_COLOUR: &str = "#2b62c9";
/// A map does not know the colours of a society's own sides, so their marks are told apart by their labels.
const CUSTOM_MARK_COLOUR: &str = "#20242a";
const SITE_COLOUR: &str = "#d9770b";
const ITEM_COLOUR: &str = "#2e8b57";
const OTHER_MARK_COLOUR: &str = "#7a4fb3";
/// Floor is darker the higher it is. These are percentages of lightness.
const GROUND_LIGHTNESS: f32 = 96.0;
const LIGHTNESS_LOST_PER_METRE: f32 = 10.0;
const MIN_LIGHTNESS: f32 = 55.0;

/// The widest picture that suits a terminal.
const MAX_TEXT_COLUMNS: usize = 170;
/// The one letter of the text format that is terrain, and not a mark.
const COVER_SYMBOL: char = 'o';

/// Walls, floor, cover and water, as SVG elements at one unit a metre.
pub(crate) fn terrain(map: &Map) -> Markup {
    html! {
        rect width=(map.columns()) height=(map.rows()) fill=(WALL_COLOUR) {}
        (fill_cells(map, |column, row| cell_colour(map.cell(column, row))))
    }
}

/// A whole SVG file. Floor that cannot be walked to and back from is pink.
pub fn svg(arena: &Arena, map: &Map) -> String {
    let longer_side = map.columns().max(map.rows()) as f32;
    let scale = (LONGER_SIDE_PIXELS / longer_side).min(MAX_CELL_PIXELS);
    let width = map.columns() as f32 * scale + 2.0 * MARGIN_PIXELS;
    let height = map.rows() as f32 * scale + 2.0 * MARGIN_PIXELS;
    let unreachable_colour = |column, row| {
        let is_unreachable = map.cell(column, row).walkable && !arena.is_playable(column, row);
        is_unreachable.then(|| UNREACHABLE_COLOUR.to_owned())
    };
    let picture = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
            viewBox={ (-MARGIN_PIXELS) " " (-MARGIN_PIXELS) " " (width) " " (height) }
            font-family="system-ui, sans-serif" font-size="11" text-anchor="middle" {
            g transform={ "scale(" (scale) ")" } shape-rendering="crispEdges" {
                (terrain(map))
                (fill_cells(map, unreachable_colour))
            }
            @for mark in arena.marks() { (draw_mark(mark, scale)) }
            @if let Some(credit) = map.credit() {
                text x=(map.columns() as f32 * scale) y=(map.rows() as f32 * scale + CREDIT_BELOW_PIXELS)
                    text-anchor="end" fill=(LABEL_COLOUR) { (credit) }
            }
        }
    };
    picture.into_string() + "\n"
}

/// A dot with a label. A spawn has a smaller dot and no label.
fn draw_mark(mark: &Mark, scale: f32) -> Markup {
    let x = mark.position.x * scale;
    let y = mark.position.y * scale;
    let is_spawn = mark.kind == Mark::SPAWN;
    let radius = if is_spawn { SPAWN_DOT_RADIUS_PIXELS } else { DOT_RADIUS_PIXELS };
    // A hill often lies beside a point, so its label goes on the other side.
    let label_offset = if mark.kind == Mark::HILL { LABEL_ABOVE_PIXELS } else { LABEL_BELOW_PIXELS };
    html! {
        circle cx=(x) cy=(y) r=(radius) fill=(mark_colour(mark)) stroke="white" { title { (mark.label()) } }
        @if !is_spawn {
            text x=(x) y=(y + label_offset) fill=(LABEL_COLOUR) stroke="white" stroke-width="3" paint-order="stroke" {
                @if mark.side.is_some_and(Side::is_custom) { (mark.label()) } @else { (mark.kind) }
            }
        }
    }
}

fn mark_colour(mark: &Mark) -> &'static str {
    let is_item = [Item::HEALTH, Item::ARMOUR].contains(&mark.kind)
        || Weapon::STANDARD.iter().any(|weapon| weapon.name == mark.kind);
    match mark.side {
        Some(Side::Red) => RED_MARK_COLOUR,
        Some(Side::Blue) => BLUE_MARK_COLOUR,
        Some(side) if side.is_custom() => CUSTOM_MARK_COLOUR,
        _ if mark.kind == Mark::SITE => SITE_COLOUR,
        _ if is_item => ITEM_COLOUR,
        _ => OTHER_MARK_COLOUR,
    }
}

/// Fills the cells that `colour_at` gives a colour. There is one path for each colour, and each row is run-length
/// encoded as a rectangle for each run of cells of one colour.
fn fill_cells(map: &Map, colour_at: impl Fn(i32, i32) -> Option<String>) -> Markup {
    let mut paths: BTreeMap<String, String> = BTreeMap::new();
    for row in 0..map.rows() as i32 {
        let colours: Vec<Option<String>> =
            (0..map.columns() as i32).map(|column| colour_at(column, row)).collect();
        let mut column = 0;
        for run in colours.chunk_by(PartialEq::eq) {
            let length = run.len();
            if let Some(colour) = &run[0] {
                let path = paths.entry(colour.clone()).or_default();
                let _ = write!(path, "M{column} {row}h{length}v1h-{length}z");
            }
            column += length;
        }
    }
    html! {
        @for (colour, path) in paths { path fill=(colour) d=(path) {} }
    }
}

/// `None` for a wall, which is the background.
fn cell_colour(cell: Cell) -> Option<String> {
    if cell.walkable {
        let lightness = (GROUND_LIGHTNESS - LIGHTNESS_LOST_PER_METRE * cell.height).max(MIN_LIGHTNESS);
        Some(format!("hsl(45,35%,{lightness:.0}%)"))
    } else if cell.height == 0.0 {
        Some(WATER_COLOUR.into())
    } else if cell.is_cover() {
        Some(COVER_COLOUR.into())
    } else {
        None
    }
}

/// The lines of the map in its own text format, and a legend. A map that is too wide for a terminal is scaled down,
/// with one character for each square block of cells.
pub fn text(map: &Map) -> Vec<String> {
    let block_size = map.columns().div_ceil(MAX_TEXT_COLUMNS);
    let mut legend = vec!["# wall, o cover, ~ water, 1-9 raised, R B bases, r b spawns".to_owned()];
    let mut rows: Vec<Vec<char>> = Vec::new();
    for line in maps::to_text(map).lines() {
        if line.contains('=') {
            legend.push(line.replace(" = ", " "));
        } else if !line.is_empty() && !line.starts_with("//") {
            rows.push(line.chars().collect());
        }
    }
    if block_size > 1 {
        legend.push(format!("each character is {block_size} by {block_size} cells"));
    }
    let mut lines = Vec::new();
    for band in rows.chunks(block_size) {
        let left_edges = (0..map.columns()).step_by(block_size);
        lines.push(left_edges.filter_map(|left| block_symbol(band, left, block_size)).collect());
    }
    lines.push(legend.join(", "));
    lines.extend(map.credit().map(String::from));
    lines
}

/// The symbol for a block of cells: a mark if the block has one, and else its commonest terrain.
fn block_symbol(rows: &[Vec<char>], left: usize, width: usize) -> Option<char> {
    let mut counts = BTreeMap::<char, usize>::new();
    for row in rows {
        for &symbol in row[left..].iter().take(width) {
            *counts.entry(symbol).or_default() += 1;
        }
    }
    if let Some(&mark) = counts.keys().find(|&&symbol| symbol.is_alphabetic() && symbol != COVER_SYMBOL) {
        return Some(mark);
    }
    // Walls come first in the order of characters, and so win a tie.
    counts.into_iter().min_by_key(|&(_, count)| Reverse(count)).map(|(symbol, _)| symbol)
}
