//! Settling evidence that cannot all be true, by how many say so and by their records.

use std::collections::BTreeSet;

use glam::Vec3;
use greenroom_world::{AgentId, ObjectState, Span};

use super::Checks;
use super::timeline::Look;

/// A report is only an inference from what its reporter saw.
const WEIGHT_OF_A_REPORT: f32 = 0.5;
/// A mistaken return shows within this time, or not at all.
const AFTERMATH: Span = Span::seconds(2);

/// For each look, a spell that refutes it, if the reporters against it outweigh those for it. `looks` are in order
/// of `since`, and `home` is the object's.
pub(super) fn refutations<'a>(looks: &'a [Look], home: Vec3, checks: Checks) -> Vec<Option<&'a Look>> {
    let mut against: Vec<Vec<&Look>> = vec![Vec::new(); looks.len()];
    for (first, look) in looks.iter().enumerate() {
        let later = looks.iter().enumerate().skip(first + 1);
        for (second, other) in later.take_while(|(_, other)| other.since <= look.until + AFTERMATH) {
            for (place, one, spell) in [(first, look, other), (second, other, look)] {
                against[place].extend(contradicts(spell, one, home, checks).then_some(spell));
            }
        }
    }
    let settle = |(look, against): (&Look, Vec<&'a Look>)| {
        let first = *against.first()?;
        let agrees =
            |other: &&Look| other.report.is_none() && other.state == look.state && overlap(look, other);
        let weight = |spells: &mut dyn Iterator<Item = &Look>| {
            let reporters: BTreeSet<AgentId> = spells.map(|spell| spell.reporter).collect();
            reporters.into_iter().map(|reporter| checks.records.credit(reporter)).sum::<f32>()
        };
        let support = weight(&mut looks.iter().filter(agrees))
            .max(WEIGHT_OF_A_REPORT * checks.records.credit(look.reporter));
        (weight(&mut against.into_iter()) >= support).then_some(first)
    };
    looks.iter().zip(against).map(settle).collect()
}

fn overlap(one: &Look, other: &Look) -> bool {
    one.since <= other.until && other.since <= one.until
}

/// Whether a spell shows the object in another state at the same time. A report that it went home is also
/// contradicted by finding it where it lay, or further from home than it could have been carried since.
fn contradicts(spell: &Look, look: &Look, home: Vec3, checks: Checks) -> bool {
    let differs = match (spell.state, look.state) {
        (Some(one), Some(other)) => one != other,
        (one, other) => one.or(other) == Some(ObjectState::HOME),
    };
    if !differs || spell.report.is_some() || !checks.records.trusts(spell.reporter) {
        return false;
    }
    let Some(claim) = &look.report else { return overlap(spell, look) };
    let place = spell.places.map(|[place, _]| place);
    let lies_there = || spell.state == Some(ObjectState::DROPPED) && place == claim.place;
    let is_too_far = || spell.since - look.since < checks.travel(Some(home), place);
    let never_went_home = || {
        look.state == Some(ObjectState::HOME) && spell.since > look.since && (lies_there() || is_too_far())
    };
    // The scoreboard has vouched for a claim that scores.
    checks.stage.rulebook.event(claim.kind).is_some_and(|kind| !kind.scores)
        && (overlap(spell, look) || never_went_home())
}
