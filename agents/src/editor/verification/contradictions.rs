//! Settling observations that cannot all be true, by a vote in which each reporter is weighted by its credibility.

use std::collections::BTreeSet;

use glam::Vec3;
use greenroom_world::{AgentId, ObjectState, Span};

use super::facts::Facts;
use super::observation::Observation;

/// A report is only an inference from what its reporter saw, so it has this share of the weight of a spell.
const REPORT_WEIGHT: f32 = 0.5;
/// A mistaken report of a return is contradicted within this time, or not at all.
const CONTRADICTED_WITHIN: Span = Span::seconds(2);

/// For each observation, the first spell that contradicts it, if the vote goes against it.
///
/// `observations` must be in order of `since`. They are about one object, whose home is at `home`.
pub(super) fn refutations<'a>(
    observations: &'a [Observation],
    home: Vec3,
    facts: Facts,
) -> Vec<Option<&'a Observation>> {
    let mut spells_against: Vec<Vec<&Observation>> = vec![Vec::new(); observations.len()];
    for (earlier_index, earlier) in observations.iter().enumerate() {
        for (later_index, later) in observations.iter().enumerate().skip(earlier_index + 1) {
            if later.since > earlier.until + CONTRADICTED_WITHIN {
                break;
            }
            if contradicts(later, earlier, home, facts) {
                spells_against[earlier_index].push(later);
            }
            if contradicts(earlier, later, home, facts) {
                spells_against[later_index].push(earlier);
            }
        }
    }
    observations
        .iter()
        .zip(spells_against)
        .map(|(disputed, against)| vote(disputed, &against, observations, facts))
        .collect()
}

/// Returns the first of the spells `against` an observation, unless they are outweighed by those for it.
fn vote<'a>(
    disputed: &Observation,
    against: &[&'a Observation],
    observations: &[Observation],
    facts: Facts,
) -> Option<&'a Observation> {
    let first_against = *against.first()?;
    let agreeing = observations
        .iter()
        .filter(|other| other.is_spell() && other.state == disputed.state && disputed.overlaps(other));
    let own_weight = REPORT_WEIGHT * facts.reputations.credibility(disputed.reporter);
    let weight_for = total_credibility(agreeing, facts).max(own_weight);
    let weight_against = total_credibility(against.iter().copied(), facts);
    (weight_against >= weight_for).then_some(first_against)
}

/// Each reporter counts once, however many of the spells are its own.
fn total_credibility<'a>(spells: impl Iterator<Item = &'a Observation>, facts: Facts) -> f32 {
    let reporters: BTreeSet<AgentId> = spells.map(|spell| spell.reporter).collect();
    reporters.into_iter().map(|reporter| facts.reputations.credibility(reporter)).sum()
}

/// Whether `spell` is a trusted reporter's spell that shows `disputed` to be wrong.
fn contradicts(spell: &Observation, disputed: &Observation, home: Vec3, facts: Facts) -> bool {
    let states_differ = match (spell.state, disputed.state) {
        (Some(one), Some(other)) => one != other,
        // An empty home agrees with every state but being at home.
        (Some(state), None) | (None, Some(state)) => state == ObjectState::HOME,
        (None, None) => false,
    };
    if !states_differ || !spell.is_spell() || !facts.reputations.trusts(spell.reporter) {
        return false;
    }
    let Some(claim) = &disputed.report else { return spell.overlaps(disputed) };
    // The scoreboard has already confirmed a claim that changes the score.
    let can_be_refuted = facts.stage.rulebook.event(claim.kind).is_some_and(|kind| !kind.scores);
    if !can_be_refuted {
        return false;
    }
    if spell.overlaps(disputed) {
        return true;
    }

    // A report that the object went home is also contradicted by finding it afterwards where it lay, or further
    // from home than it could have been carried since.
    if disputed.state != Some(ObjectState::HOME) || spell.since <= disputed.since {
        return false;
    }
    let found_at = spell.first_position();
    let still_lies_there = spell.state == Some(ObjectState::DROPPED) && found_at == claim.place;
    still_lies_there || spell.since - disputed.since < facts.min_travel_time(Some(home), found_at)
}
