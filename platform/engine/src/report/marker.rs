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
        _ if !data.has_news => ("full", ""),
        FULL_CREDIT => ("full", ": covered"),
        0.0 => ("missed", ": missed"),
        _ => ("half", ": covered without the right name"),
    };
    html! {
        path class={ "marker other " (fill) } style=[side_of(data, event).map(|side| data.style_of(side))]
            d=(SHAPES[shape % SHAPES.len()])
            transform=(format!("translate({x:.1} {y:.1})")) {
            title {
                (event.time) " " (event.kind) ", " (event.subject)
                @if let Some(player) = event.player { ", by " (player) }
                (verdict)
            }
        }
    }
}

/// An event has the colour of the side that did it, and none if nobody did.
fn side_of(data: &ReportData, event: &Entry) -> Option<Side> {
    if !has_coloured_events(data) {
        return None;
    }
    data.sides.get(&event.player?).copied().filter(|&side| side != Side::Green)
}

/// Colour would say nothing where only one side plays.
fn has_coloured_events(data: &ReportData) -> bool {
    data.society.setting.stage.rulebook.sides.len() > 1
}

/// One entry of a legend.
pub(super) fn key(shape: usize, class: &str, label: &str) -> Markup {
    styled_key(shape, class, None, label)
}

fn styled_key(shape: usize, class: &str, style: Option<String>, label: &str) -> Markup {
    html! {
        li {
            svg viewBox="-8 -8 16 16" aria-hidden="true" {
                path class={ "marker " (class) } style=[style] d=(SHAPES[shape % SHAPES.len()]) {}
            }
            (label)
        }
    }
}

pub(super) fn legend(data: &ReportData) -> Markup {
    let rulebook = &data.society.setting.stage.rulebook;
    html! {
        ul.legend {
            @for (shape, kind) in data.kinds.iter().enumerate() { (key(shape, "other full", kind.as_str())) }
        }
        ul.legend {
            @if data.has_news {
                (key(CIRCLE, "other full", "covered"))
                (key(CIRCLE, "other half", "without the right name"))
                (key(CIRCLE, "other missed", "missed"))
            }
            @if has_coloured_events(data) {
                @for &side in &rulebook.sides {
                    (styled_key(CIRCLE, "full", Some(data.style_of(side)), &format!("by {side}")))
                }
            }
        }
    }
}
