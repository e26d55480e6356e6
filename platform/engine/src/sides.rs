//! How sides look on a light page: their colours, and a scoreline.

use greenroom_world::Side;
use greenroom_world::games::Rulebook;
use maud::{Markup, html};

// Red and blue are from Okabe and Ito's palette, which colour-blind readers can tell apart.
const RED: [u8; 3] = [0xc8, 0x50, 0x0a];
const BLUE: [u8; 3] = [0x00, 0x72, 0xb2];
const GREEN: [u8; 3] = [0x00, 0x79, 0x5a];

/// A side's colour, as CSS writes it.
pub fn colour(side: Side, rulebook: &Rulebook) -> String {
    let [red, green, blue] = match side {
        Side::Red => RED,
        Side::Blue => BLUE,
        _ => rulebook.colours.get(&side).copied().unwrap_or(GREEN),
    };
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// The `style` of an element that is in a side's colour.
pub(crate) fn style(side: Side, rulebook: &Rulebook) -> String {
    format!("color:{}", colour(side, rulebook))
}

/// The sides that play, each with its colour.
pub(crate) fn with_colours(rulebook: &Rulebook) -> Vec<(Side, String)> {
    rulebook.sides.iter().map(|&side| (side, colour(side, rulebook))).collect()
}

/// `Red 2 – 1 Blue` for two sides, and `North 2 · South 1 · East 0` for more.
pub fn scoreline(sides: &[(Side, String)], score_of: impl Fn(Side) -> i64) -> Markup {
    let title = |side: &Side| {
        let mut letters = side.name().as_str().chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    html! {
        @if let [(first, first_colour), (second, second_colour)] = sides {
            span style={ "color:" (first_colour) } { (title(first)) " " (score_of(*first)) }
            " – "
            span style={ "color:" (second_colour) } { (score_of(*second)) " " (title(second)) }
        } @else {
            @for (index, (side, colour)) in sides.iter().enumerate() {
                @if index > 0 { " · " }
                span style={ "color:" (colour) } { (title(side)) "\u{a0}" (score_of(*side)) }
            }
        }
    }
}
