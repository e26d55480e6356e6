//! Explaining why no team meets a market's request.

use std::collections::BTreeSet;

use greenroom_ontology::{ConceptId, Matching, Need, Recommendation, RoleId};

use super::Market;
use super::wording::short_list;

/// Lines that say which concepts are missing, and which constraints stand in the way.
pub fn explain(market: &Market, need: &Need, found: &Recommendation) -> Vec<String> {
    if found.gave_up {
        return vec!["No team was found. More `search_steps` may find one.".to_owned()];
    }
    let concepts = market.ontology.concepts();
    let is_wanted = |name: &String| concepts.id(name).is_some_and(|concept| need.outputs.contains(&concept));
    let (wanted, on_the_way): (Vec<String>, Vec<String>) = found.missing.iter().cloned().partition(is_wanted);
    let mut lines = vec!["No team can meet the request.".to_owned()];
    if !wanted.is_empty() {
        lines.push(format!("  Wanted, and not to be had: {}", wanted.join(", ")));
    }
    if !on_the_way.is_empty() {
        lines.push(format!("  Needed on the way, and supplied by nobody: {}", on_the_way.join(", ")));
    }
    lines.extend(ruled_out(market, need, &found.missing));
    if found.missing.is_empty() {
        let cause = match need.strategy {
            Matching::Cooperative => {
                "Every concept has a supplier, but one provider would have to fill two slots."
            }
            _ => "No one provider matches. Try strategy = \"cooperative\" or \"partial\".",
        };
        lines.push(format!("  {cause}"));
    }
    lines
}

/// A line for each constraint that bars a role which is on offer and could have helped.
fn ruled_out(market: &Market, need: &Need, missing: &[String]) -> Vec<String> {
    if matches!(need.strategy, Matching::Io | Matching::Partial) {
        return Vec::new();
    }
    let helpful = helpful_roles(market, need, missing);
    let must_be_stated = need.strategy != Matching::Cooperative;
    let mut lines = Vec::new();
    for (name, wanted) in &need.constraints {
        let mut barred = Vec::new();
        for role in helpful.iter().map(|&role| market.ontology.role(role)) {
            let is_barred = match role.constraints.get(name) {
                Some(own) => !own.meets(wanted),
                None => must_be_stated,
            };
            if is_barred {
                barred.push(role.name.clone());
            }
        }
        if !barred.is_empty() {
            lines.push(format!("  Ruled out by {name} {wanted}: {}", short_list(&barred)));
        }
    }
    lines
}

/// The roles on offer that supply a missing concept, or with none missing, an output of the request.
fn helpful_roles(market: &Market, need: &Need, missing: &[String]) -> BTreeSet<RoleId> {
    let ontology = &market.ontology;
    let wanted: Vec<ConceptId> = match missing {
        [] => need.outputs.clone(),
        _ => missing.iter().filter_map(|name| ontology.concepts().id(name)).collect(),
    };
    let is_helpful = |&role: &RoleId| {
        need.strategy == Matching::Constraint
            || wanted.iter().any(|&concept| ontology.supplies(role, concept))
    };
    market.offers.iter().map(|offer| offer.role).filter(is_helpful).collect()
}
