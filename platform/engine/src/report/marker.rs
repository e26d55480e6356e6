//! The marker of an event: its shape is the kind, its colour a side, and its fill the credit earned.

use greenroom_charts::chart::SHAPES;
use greenroom_world::Side;
use maud::{Markup, html};

use super::Account;
use crate::records::coverage::Entry;

/// The marker of the event at `place` among the key events.
pub(super) fn draw(account: &Account, place: usize, x: f32, y: f32) -> Markup {
    let (Entry { time, kind, subject, player, .. }, credit) =
        (&account.events[place], account.by_stories.credits[place]);
    let shape = account.kinds.iter().position(|known| known == kind).unwrap_or(0);
    let of_player = || account.society.agent((*player)?).map(|agent| agent.side);
    let colour = Side::named(subject.as_str()).or_else(of_player).filter(|&side| side != Side::Green);
    let colour = colour.map_or("other", |side| side.name().as_str());
    let (fill, verdict) = match credit {
        1.0 => ("full", "covered"),
        0.0 => ("missed", "missed"),
        _ => ("half", "covered without the right name"),
    };
    html! {
        path class={ "marker " (colour) " " (fill) } d=(SHAPES[shape % SHAPES.len()]) transform=(format!("translate({x:.1} {y:.1})")) {
            title { (time) " " (kind) ", " (subject) @if let Some(player) = player { ", by " (player) } ": " (verdict) }
        }
    }
}

pub(super) fn legend(account: &Account) -> Markup {
    let key = |shape: usize, class: &str, label: &str| {
        html! { li { svg viewBox="-8 -8 16 16" aria-hidden="true" { path class={ "marker " (class) } d=(SHAPES[shape % SHAPES.len()]) {} } (label) } }
    };
    let is_by_subject = account.events.iter().any(|event| Side::named(event.subject.as_str()).is_some());
    let whose = if is_by_subject { "subject" } else { "player" };
    html! {
        ul.legend { @for (shape, kind) in account.kinds.iter().enumerate() { (key(shape, "other full", kind.as_str())) } }
        ul.legend {
            (key(4, "other full", "covered"))
            (key(4, "other half", "without the right name"))
            (key(4, "other missed", "missed"))
            (key(4, "red full", &format!("{whose} is red")))
            (key(4, "blue full", &format!("{whose} is blue")))
        }
    }
}
