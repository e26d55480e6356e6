//! `world.sides` and `world.colours`, and the check of each group's `side` against them.

use std::collections::BTreeMap;

use csscolorparser::Color;
use greenroom_world::games::Rulebook;
use greenroom_world::{Problem, Side};

/// The colours of custom sides, in turn. They can be read on a dark page and on a light one, and none is near to red's
/// orange, blue's or green's.
const PALETTE: [&str; 8] =
    ["#a35fdb", "#c49a00", "#e0569b", "#1aa3b8", "#7f9c27", "#8a8f99", "#a8683a", "#6673e8"];
/// Further sides get hues that are this far apart, so that no two come close.
const GOLDEN_ANGLE_DEGREES: f32 = 137.5;

/// Checks `world.sides`. Red and blue alone are put in their usual order.
pub(super) fn in_order(sides: &[Side]) -> Result<Vec<Side>, Problem> {
    if sides.is_empty() {
        return Err(Problem::new("the list is empty").help("name the sides that play, or remove the key"));
    }
    Side::check_playing(sides)?;
    Ok(if sides == [Side::Blue, Side::Red] { Side::PLAYING.into() } else { sides.to_vec() })
}

/// Checks that the game has taken the sides that the society names, and that no side has the name of an event.
pub(super) fn check_rulebook(rulebook: &Rulebook, named: Option<&[Side]>) -> Result<(), Problem> {
    if named.is_some_and(|named| named != rulebook.sides) {
        let own: Vec<String> = rulebook.sides.iter().map(Side::to_string).collect();
        let own = if own.is_empty() { "none".to_owned() } else { own.join(", ") };
        let problem =
            Problem::new(format!("{} cannot be played by these sides; its own are {own}", rulebook.title));
        return Err(problem.help("remove the key, or choose another game"));
    }
    Side::check_playing(&rulebook.sides)?;
    for side in rulebook.sides.iter().filter(|side| side.is_custom()) {
        if rulebook.event(side.name()).is_some()
            || rulebook.fixtures.iter().any(|own| own.id() == side.name())
        {
            let problem =
                Problem::new(format!("`{side}` already names an event or an object of {}", rulebook.title));
            return Err(problem.help("call the side something else"));
        }
    }
    Ok(())
}

/// Gives each custom side the colour that the society or the game has chosen, or else the next of the palette.
pub(super) fn paint(rulebook: &mut Rulebook, chosen: &BTreeMap<String, String>) -> Result<(), Problem> {
    let custom: Vec<Side> = rulebook.sides.iter().copied().filter(|side| side.is_custom()).collect();
    for (name, text) in chosen {
        if Side::named(name).is_some() {
            let problem = Problem::new(format!("{name} keeps its colour"));
            return Err(problem.help("name a side of your own in `world.sides`").at_key(name));
        }
        let Some(side) = rulebook.side_named(name) else {
            return Err(unknown_side(name, &custom).at_key(name));
        };
        let Some(colour) = text.parse::<Color>().ok().filter(|colour| colour.a == 1.0) else {
            let problem = Problem::new(format!("`{text}` is not an opaque colour"));
            return Err(problem.help("write it as CSS does, such as \"purple\" or \"#7b3fa0\"").at_key(name));
        };
        rulebook.colours.insert(side, to_bytes(&colour));
    }
    for (index, side) in custom.into_iter().enumerate() {
        let from_palette = PALETTE.get(index).and_then(|text| text.parse().ok());
        let colour =
            from_palette.unwrap_or(Color::from_hsla(index as f32 * GOLDEN_ANGLE_DEGREES, 0.55, 0.5, 1.0));
        rulebook.colours.entry(side).or_insert(to_bytes(&colour));
    }
    Ok(())
}

fn to_bytes(colour: &Color) -> [u8; 3] {
    let [red, green, blue, _] = colour.to_rgba8();
    [red, green, blue]
}

/// Checks a group's `side`. Where no side is custom, red and blue are allowed whether or not they play, so that a game
/// without scores can still tell two groups apart.
pub(super) fn check_of_group(side: Side, rulebook: &Rulebook) -> Result<(), Problem> {
    let mut known = if rulebook.has_custom_sides() { rulebook.sides.clone() } else { Side::PLAYING.into() };
    known.push(Side::Green);
    if known.contains(&side) {
        return Ok(());
    }
    let problem = unknown_side(side.name().as_str(), &known);
    Err(if side.is_custom() {
        problem
    } else {
        problem.also("`count = 0` removes a group that is inherited")
    })
}

fn unknown_side(name: &str, known: &[Side]) -> Problem {
    Problem::unknown("side", name, known.iter().map(|side| side.name())).also("or add it to `world.sides`")
}
