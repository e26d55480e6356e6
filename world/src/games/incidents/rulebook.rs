//! The rulebook that follows from a society's kinds of incident: three kinds of event and one request for each.

use std::collections::BTreeMap;

use crate::name::Name;
use crate::object::ObjectState;
use crate::rulebook::{EventKind, Incident, IncidentKind, RequestSpec, Rulebook, Verb};
use crate::side::Side;
use crate::time::Span;

/// A load was brought to its mark. The subject is the site that it came from.
pub(super) const DELIVERY: Name = Name::fixed("delivery");

/// An incident is found some way into its life, so only this share of its shortest lifetime is counted on.
const SAFE_SHARE: f64 = 0.5;
const OUTBREAK_IMPORTANCE: f32 = 0.7;
const LOSS_IMPORTANCE: f32 = 0.8;
const SCORE_EVERY: Span = Span::seconds(300);

pub(super) fn of(kinds: &BTreeMap<Name, IncidentKind>, sides: &[Side]) -> Rulebook {
    let mut rulebook = Rulebook::new("Incidents", sides);
    rulebook.armed = false;
    rulebook.score_every = SCORE_EVERY;
    rulebook.incidents = kinds.clone();
    rulebook.verbs.push(Verb::new(Incident::WORK, Incident::REACH));
    for (&name, kind) in kinds {
        rulebook.events.extend(events(name));
        // A role of each need's own name spares a simple society its `[roles]`.
        for concept in kind.needs.keys() {
            rulebook.add_role(concept.as_str(), &[], &[concept.as_str()]);
        }
        rulebook.requests.insert(name.to_string(), request(name, kind));
    }
    if kinds.values().any(|kind| kind.carry.is_some()) {
        let delivery = EventKind::new(DELIVERY).minor();
        rulebook.events.push(delivery.worded(
            &["{player} has brought in the load from {subject}."],
            &["The load from {subject} is in."],
        ));
    }
    rulebook
}

/// The events in which an incident breaks out, is resolved, and is lost.
fn events(kind: Name) -> [EventKind; 3] {
    let words = kind.as_str().replace('-', " ");
    let outbreak = [
        &format!("{{Subject}}: {words}. It needs {{needs}}.")[..],
        &format!("News from {{subject}}: {words}, which needs {{needs}}."),
    ];
    let resolved_by = [
        &format!("A crew with {{player}} has dealt with the {words} at {{subject}}.")[..],
        &format!("The {words} at {{subject}} is over, thanks to a crew with {{player}}."),
    ];
    let resolved = [
        &format!("The {words} at {{subject}} has been dealt with.")[..],
        &format!("The {words} at {{subject}} is over, and all is well."),
    ];
    let lost = [
        &format!("The {words} at {{subject}} has ended badly.")[..],
        &format!("Bad news from {{subject}}: the {words} there was not dealt with."),
    ];
    let ending = |state| EventKind::new(Incident::ending(kind, state)).changing(kind, state);
    [
        EventKind::new(kind)
            .changing(ObjectState::HOME, kind)
            .of_importance(OUTBREAK_IMPORTANCE)
            .worded(&outbreak, &outbreak),
        ending(Incident::RESOLVED).scoring().worded(&resolved_by, &resolved),
        ending(Incident::LOST).of_importance(LOSS_IMPORTANCE).worded(&lost, &lost),
    ]
}

/// Nobody knows how old an incident is when it is found, so its request stays open for as long as it could last.
fn request(name: Name, kind: &IncidentKind) -> RequestSpec {
    RequestSpec {
        needs: kind.needs.iter().map(|(concept, &count)| (concept.to_string(), count)).collect(),
        success: Some(Incident::ending(name, Incident::RESOLVED)),
        deadline: kind.lasts.longest,
        safe_for: Some(kind.lasts.shortest.scaled(SAFE_SHARE)),
        value: kind.value.into(),
        work: kind.work,
        radius: Incident::REACH,
        ..RequestSpec::default()
    }
}
