//! Incidents in the report: their markers on the map, how each kind fared, and each one from outbreak to end.

use greenroom_charts::chart::SHAPES;
use greenroom_world::Time;
use maud::{Markup, html};

use super::marker::{CIRCLE, key};
use super::tables::{folded_table, variant_name};
use super::{ReportData, seconds};
use crate::observers::{IncidentLine, IncidentOutcome};

/// The classes of the marker for an outcome.
fn class_of(outcome: IncidentOutcome) -> &'static str {
    match outcome {
        IncidentOutcome::Resolved => "blue half",
        IncidentOutcome::Botched => "red half",
        IncidentOutcome::Expired => "red full",
        IncidentOutcome::Open => "other missed",
    }
}

/// The marker of the incident at `index`. Its shape is the kind, and its colour the outcome.
pub(super) fn marker(data: &ReportData, index: usize, x: f32, y: f32) -> Markup {
    let rulebook = &data.society.setting.stage.rulebook;
    let IncidentLine { time, kind, site, outcome, .. } = data.incidents[index];
    let shape = rulebook.incidents.keys().position(|&name| name == kind).unwrap_or(0);
    html! {
        path class={ "marker " (class_of(outcome)) } d=(SHAPES[shape % SHAPES.len()])
            transform=(format!("translate({x:.1} {y:.1})")) {
            title { (time) " " (rulebook.call(kind)) " at " (rulebook.call(site)) ": " (variant_name(&outcome)) }
        }
    }
}

pub(super) fn legend(data: &ReportData) -> Markup {
    let rulebook = &data.society.setting.stage.rulebook;
    let outcomes = [
        IncidentOutcome::Resolved,
        IncidentOutcome::Botched,
        IncidentOutcome::Expired,
        IncidentOutcome::Open,
    ];
    html! {
        ul.legend {
            @for (shape, &kind) in rulebook.incidents.keys().enumerate() { (key(shape, "other full", &rulebook.call(kind))) }
            @for outcome in outcomes { (key(CIRCLE, class_of(outcome), &variant_name(&outcome))) }
        }
    }
}

pub(super) fn tables(data: &ReportData) -> Markup {
    let rulebook = &data.society.setting.stage.rulebook;
    let metrics = &data.summary.metrics;
    let counts = |suffix: &str| {
        let [total, resolved, lost, botched] = ["total", "resolved", "lost", "botched"]
            .map(|count| metrics.count(&format!("incidents.{count}{suffix}")));
        html! {
            @for count in [total, resolved, botched, lost - botched, total - resolved - lost] { td.number { (count) } }
        }
    };
    let row = |incident: &IncidentLine| {
        let after = |time: Option<Time>| match time {
            Some(time) => seconds(Some((time - incident.time).as_seconds())),
            None => "never".to_owned(),
        };
        html! {
            td { (incident.time) } td { (rulebook.call(incident.kind)) } td { (rulebook.call(incident.site)) }
            td { (after(incident.story)) } td { (after(incident.team)) }
            td { (variant_name(&incident.outcome)) @if incident.ended.is_some() { " after " (after(incident.ended)) } }
            td { @for member in &incident.crew { div { (member) } } }
        }
    };
    let headings = ["Time", "Kind", "Place", "Story after", "Team after", "Outcome", "Crew"];
    html! {
        p.note {
            "An incident is botched if its crew's work fails, and expires if its time runs out. On average it took "
            (seconds(metrics.get("incidents.seconds_to_story"))) " to a story, and "
            (seconds(metrics.get("incidents.seconds_to_team"))) " to a team."
        }
        div.scroll { table {
            thead { tr {
                th { "Kind" }
                @for heading in ["Broke out", "Resolved", "Botched", "Expired", "Open"] { th.number { (heading) } }
                th { "Needs" }
            } }
            tbody { @for (&name, kind) in &rulebook.incidents { tr {
                th scope="row" { (rulebook.call(name)) } (counts(&format!(".{name}"))) td { (kind.needs_in_words()) }
            } } }
            tfoot { tr { th scope="row" { "All" } (counts("")) td {} } }
        } }
        (folded_table("incident", "incidents.jsonl", &headings, data.incidents.len(), data.incidents.iter().map(row)))
    }
}
