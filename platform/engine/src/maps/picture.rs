//! A map from above, in SVG and in text.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use greenroom_world::Side;
use greenroom_world::bodies::{Item, Weapon};
use greenroom_world::maps::{self, Cell, Map};
use greenroom_world::spaces::{Arena, Mark, Space};
use maud::{Markup, html};

const WIDTH_PIXELS: f32 = 1200.0;
const MARK_PIXELS: f32 = 9.0;
/// Around the map, for the labels of marks at its edge.
const MARGIN_PIXELS: f32 = 24.0;
const MAX_TEXT_COLUMNS: usize = 170;

/// Walls, floor, cover and water, at one unit a metre.
pub(crate) fn terrain(map: &Map) -> Markup {
    html! {
        rect width=(map.columns()) height=(map.rows()) fill="#4a5059" {}
        @for (colour, outline) in outlines(map, |column, row| colour(map.cell(column, row))) { path fill=(colour) d=(outline) {} }
    }
}

/// A whole SVG file. Floor that cannot be walked to and back from is pink.
pub fn svg(arena: &Arena, map: &Map) -> String {
    let scale = (WIDTH_PIXELS / map.columns().max(map.rows()) as f32).min(32.0);
    let (width, height) =
        (map.columns() as f32 * scale + 2.0 * MARGIN_PIXELS, map.rows() as f32 * scale + 2.0 * MARGIN_PIXELS);
    let cut_off = |column, row| {
        (map.cell(column, row).walkable && !arena.is_playable(column, row)).then(|| "#e9b8c4".to_owned())
    };
    let picture = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ (-MARGIN_PIXELS) " " (-MARGIN_PIXELS) " " (width) " " (height) }
            font-family="system-ui, sans-serif" font-size="11" text-anchor="middle" {
            g transform={ "scale(" (scale) ")" } shape-rendering="crispEdges" {
                (terrain(map))
                @for (colour, outline) in outlines(map, cut_off) { path fill=(colour) d=(outline) {} }
            }
            @for mark in arena.marks() {
                @let (x, y, is_spawn) = (mark.position.x * scale, mark.position.y * scale, mark.kind == Mark::SPAWN);
                circle cx=(x) cy=(y) r=(MARK_PIXELS * if is_spawn { 0.45 } else { 0.8 }) fill=(tint(mark)) stroke="white" { title { (mark.label()) } }
                @if !is_spawn {
                    // A hill often lies beside a point, so its label goes on the other side.
                    @let shift = if mark.kind == Mark::HILL { -MARK_PIXELS - 3.0 } else { MARK_PIXELS + 11.0 };
                    text x=(x) y=(y + shift) fill="#20242a" stroke="white" stroke-width="3" paint-order="stroke" { (mark.kind) }
                }
            }
        }
    };
    picture.into_string() + "\n"
}

/// The map in its own text format, at a smaller scale if it is too wide for a terminal.
pub fn text(map: &Map) -> Vec<String> {
    let (whole, step) = (maps::to_text(map), map.columns().div_ceil(MAX_TEXT_COLUMNS));
    let (legend, rows): (Vec<&str>, Vec<&str>) =
        whole.lines().filter(|line| !line.is_empty()).partition(|line| line.contains('='));
    let rows: Vec<Vec<char>> = rows.into_iter().map(|row| row.chars().collect()).collect();
    let shrink = |band: &[Vec<char>]| -> String {
        let block = |left: usize| {
            let mut counts = BTreeMap::<char, usize>::new();
            for &symbol in band.iter().flat_map(|row| row[left..].iter().take(step)) {
                *counts.entry(symbol).or_default() += 1;
            }
            let mark = counts.keys().find(|&&symbol| symbol.is_alphabetic() && symbol != 'o');
            // Walls come first in the order of characters, and so win a tie.
            let commonest = counts.iter().min_by_key(|&(_, &count)| Reverse(count)).map(|(symbol, _)| symbol);
            mark.or(commonest).copied()
        };
        (0..map.columns()).step_by(step).filter_map(block).collect()
    };
    let scale = (step > 1).then(|| format!("each character is {step} by {step} cells"));
    let key = ["# wall, o cover, ~ water, 1-9 raised, R B bases, r b spawns".to_owned()]
        .into_iter()
        .chain(legend.iter().map(|line| line.replace(" = ", " ")));
    rows.chunks(step).map(shrink).chain([key.chain(scale).collect::<Vec<_>>().join(", ")]).collect()
}

fn tint(mark: &Mark) -> &'static str {
    let is_item = [Item::HEALTH, Item::ARMOUR].contains(&mark.kind)
        || Weapon::STANDARD.iter().any(|weapon| weapon.name == mark.kind);
    match (mark.side, mark.kind) {
        (Some(Side::Red), _) => "#c8372d",
        (Some(Side::Blue), _) => "#2b62c9",
        (_, Mark::SITE) => "#d9770b",
        _ if is_item => "#2e8b57",
        _ => "#7a4fb3",
    }
}

/// One path for each colour, with a rectangle for each run of like cells in a row.
fn outlines(map: &Map, colour: impl Fn(i32, i32) -> Option<String>) -> BTreeMap<String, String> {
    let mut outlines: BTreeMap<String, String> = BTreeMap::new();
    for row in 0..map.rows() as i32 {
        let colours: Vec<Option<String>> =
            (0..map.columns() as i32).map(|column| colour(column, row)).collect();
        let mut column = 0;
        for run in colours.chunk_by(PartialEq::eq) {
            if let Some(colour) = run[0].clone() {
                let _ = write!(outlines.entry(colour).or_default(), "M{column} {row}h{0}v1h-{0}z", run.len());
            }
            column += run.len();
        }
    }
    outlines
}

/// `None` for a wall, which is the background.
fn colour(cell: Cell) -> Option<String> {
    match cell {
        Cell { walkable: true, height, .. } => {
            Some(format!("hsl(45,35%,{:.0}%)", (96.0 - 10.0 * height).max(55.0)))
        }
        Cell { height: 0.0, .. } => Some("#b5d3e3".into()),
        _ => cell.is_cover().then(|| "#a4896b".into()),
    }
}
