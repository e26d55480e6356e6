//! How sides look on a page: their colours, and a scoreline.

use csscolorparser::Color;
use greenroom_world::Side;
use greenroom_world::games::Rulebook;
use maud::{Markup, html};

// Red and blue are from Okabe and Ito's palette, which colour-blind readers can tell apart.
const RED: [u8; 3] = [0xc8, 0x50, 0x0a];
const BLUE: [u8; 3] = [0x00, 0x72, 0xb2];
const GREEN: [u8; 3] = [0x00, 0x79, 0x5a];

/// Text needs a contrast of 3 to 1. It has that on white up to the first luminance, and on the viewer's dark page
/// from the second.
const MAX_LUMINANCE_ON_LIGHT: f32 = 0.3;
const MIN_LUMINANCE_ON_DARK: f32 = 0.18;
/// A colour that lacks that contrast is mixed with black or white, by this share at a time.
const MIX_STEP: f32 = 0.05;

/// A side's colour on a light page, as CSS writes it.
pub fn colour(side: Side, rulebook: &Rulebook) -> String {
    let own = match side {
        Side::Red => RED,
        Side::Blue => BLUE,
        _ => rulebook.colours.get(&side).copied().unwrap_or(GREEN),
    };
    mix_until(own, 0, |luminance| luminance <= MAX_LUMINANCE_ON_LIGHT)
}

/// One of a society's own colours as the viewer's dark pages show it.
pub(crate) fn colour_on_dark(own: [u8; 3]) -> String {
    mix_until(own, u8::MAX, |luminance| luminance >= MIN_LUMINANCE_ON_DARK)
}

/// Mixes a colour with a grey until its relative luminance, as WCAG defines that, is readable.
fn mix_until([red, green, blue]: [u8; 3], grey: u8, is_readable: impl Fn(f32) -> bool) -> String {
    let mut colour = Color::from_rgba8(red, green, blue, u8::MAX);
    loop {
        let [red, green, blue, _] = colour.to_linear_rgba();
        if is_readable(0.2126 * red + 0.7152 * green + 0.0722 * blue) {
            return colour.to_css_hex().to_string();
        }
        colour = colour.interpolate_rgb(&Color::from_rgba8(grey, grey, grey, u8::MAX), MIX_STEP);
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colour_is_changed_only_where_it_could_not_be_read() {
        let mut rulebook = Rulebook::new("Game", &[]);
        let side = Side::new("wolves").unwrap();
        rulebook.colours.insert(side, [255; 3]);
        assert_eq!([colour(side, &rulebook), colour_on_dark([255; 3])], ["#919191", "#ffffff"]);
        rulebook.colours.insert(side, [0, 0, 128]);
        assert_eq!(colour(side, &rulebook), "#000080");
        assert!(colour_on_dark([0, 0, 128]).as_str() > "#6");
    }
}
