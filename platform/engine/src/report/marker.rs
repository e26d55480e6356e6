//! The marker of an event: its shape is the kind, its colour a side, and its fill the credit earned.

use greenroom_charts::chart::SHAPES;
use greenroom_world::Side;
use maud::{Markup, html};

use super::ReportData;
use crate::records::coverage::{Entry, FULL_CREDIT};

/// The index of the circle in `SHAPES`, with which the legend explains fills and colours.
pub(super) const CIRCLE: usize = 4;

/// The marker of the key event at `index`.
pub(super) fn draw(data: &ReportData, index: usize, x: f32, y: f32) -> Markup {
    let event = &data.events[index];
    let shape = data.kinds.iter().position(|kind| *kind == event.kind).unwrap_or(0);
    let (fill, verdict) = match data.by_stories.credits[index] {
        FULL_CREDIT => ("full", "covered"),
        0.0 => ("missed", "missed"),
        _ => ("half", "covered without the right name"),
    };
    html! {
        path class={ "marker " (colour_class(data, event)) " " (fill) } d=(SHAPES[shape % SHAPES.len()])
            transform=(format!("translate({x:.1} {y:.1})")) {
            title {
                (event.time) " " (event.kind) ", " (event.subject)
                @if let Some(player) = event.player { ", by " (player) }
                ": " (verdict)
            }
        }
    }
}

/// An event has the colour of its subject if that is a side, or else of its player's side. Incidents have none.
fn colour_class(data: &ReportData, event: &Entry) -> &'static str {
    if !data.society.setting.stage.rulebook.incidents.is_empty() {
        return "other";
    }
    let player = event.player.and_then(|player| data.society.agent(player));
    match Side::named(event.subject.as_str()).or(player.map(|player| player.side)) {
        None | Some(Side::Green) => "other",
        Some(side) => side.name().as_str(),
    }
}

/// One entry of a legend.
pub(super) fn key(shape: usize, class: &str, label: &str) -> Markup {
    html! {
        li {
            svg viewBox="-8 -8 16 16" aria-hidden="true" {
                path class={ "marker " (class) } d=(SHAPES[shape % SHAPES.len()]) {}
            }
            (label)
        }
    }
}

pub(super) fn legend(data: &ReportData) -> Markup {
    let is_by_subject = data.events.iter().any(|event| Side::named(event.subject.as_str()).is_some());
    let whose = if is_by_subject { "subject" } else { "player" };
    html! {
        ul.legend {
            @for (shape, kind) in data.kinds.iter().enumerate() { (key(shape, "other full", kind.as_str())) }
        }
        ul.legend {
            (key(CIRCLE, "other full", "covered"))
            (key(CIRCLE, "other half", "without the right name"))
            (key(CIRCLE, "other missed", "missed"))
            @if data.society.setting.stage.rulebook.incidents.is_empty() {
                (key(CIRCLE, "red full", &format!("{whose} is red")))
                (key(CIRCLE, "blue full", &format!("{whose} is blue")))
            }
        }
    }
}
