//! Warnings about a society that is valid, but has a part that will do nothing.

use std::collections::BTreeSet;

use greenroom_agents::runtime::{Blueprint, Directory, Offer, Profile};
use greenroom_ontology::Matching;
use greenroom_world::{Event, Name, Time};

use super::Society;

pub(super) fn warnings(society: &Society) -> Vec<String> {
    let mut warnings = Vec::new();
    idle_helpers(society, &mut warnings);
    hopeless_requests(society, &mut warnings);
    let setting = &society.setting;
    let is_late = |agent: &&Blueprint| agent.presence.join >= Time::START + setting.duration;
    let late: BTreeSet<Name> =
        society.cast.agents.iter().filter(is_late).map(|agent| agent.profile.group).collect();
    warnings.extend(late.iter().map(|group| format!("the run ends before some of the group `{group}` join")));

    if society.agents().any(|agent| agent.offers.contains(&Offer::READER))
        && !everybody(society).any(|agent| agent.offers.contains(&Offer::EDITOR))
    {
        warnings.push("there is no editor, so whoever relies on the press will hear nothing".into());
    }
    let by_kills = setting
        .requests
        .values()
        .any(|request| [request.success, request.failure].contains(&Some(Event::KILL)));
    let is_in_the_dark =
        |agent: &Profile| agent.offers.contains(&Offer::MEDIATOR) && !agent.offers.contains(&Offer::TRUTH);
    if by_kills && society.agents().any(is_in_the_dark) {
        warnings.push("no built-in role claims a `kill`, so a mediator will not hear of kills unless its evidence is \"truth\"".into());
    }
    if setting.stage.rulebook.key_events().any(|kind| kind == Event::KILL) {
        warnings.push("no built-in role claims a `kill`, so kills will go unreported".into());
    }
    warnings
}

/// Editors that no reporter turns to, and mediators that nobody does.
fn idle_helpers(society: &Society, warnings: &mut Vec<String>) {
    // Where agents come and go, one that is idle now may stand in later.
    if society.cast.agents.iter().any(|agent| agent.presence != Default::default()) {
        return;
    }
    let helpers = society
        .agents()
        .filter(|agent| [Offer::EDITOR, Offer::MEDIATOR].iter().any(|offer| agent.offers.contains(offer)));
    let directory = Directory::listing(helpers.cloned());
    let is_provider = |agent: &Profile| {
        agent.offers.iter().any(|offer| society.setting.ontology.role_id(offer.as_str()).is_some())
    };
    let is_reporter = |agent: &Profile| agent.offers.contains(&Offer::REPORTER);
    for (offer, is_client) in
        [(Offer::EDITOR, &is_reporter as &dyn Fn(&Profile) -> bool), (Offer::MEDIATOR, &is_provider)]
    {
        let clients: Vec<&Profile> = everybody(society).filter(|agent| is_client(agent)).collect();
        let busy: BTreeSet<_> =
            clients.iter().filter_map(|client| directory.contact(client, offer)).collect();
        for idle in directory
            .offering(offer)
            .iter()
            .filter(|helper| !clients.is_empty() && !busy.contains(&helper.id))
        {
            let remedy = format!(
                "give each {offer} a group of its own that is green or on its clients' side, and choose with `{offer} = \"GROUP\"`"
            );
            warnings.push(format!("nobody turns to the {offer} `{}`: {remedy}", idle.id));
        }
    }
}

/// A society's own requests for something that nobody offers.
fn hopeless_requests(society: &Society, warnings: &mut Vec<String>) {
    let setting = &society.setting;
    let offered: BTreeSet<_> = everybody(society)
        .flat_map(|agent| &agent.offers)
        .filter_map(|offer| setting.ontology.role_id(offer.as_str()))
        .collect();
    let is_supplied = |output: &str| {
        let concept = setting.ontology.concepts().id(output);
        concept.is_some_and(|concept| offered.iter().any(|&role| setting.ontology.supplies(role, concept)))
    };
    for (name, request) in &setting.requests {
        let is_standard = setting
            .stage
            .rulebook
            .requests
            .get(name.as_str())
            .is_some_and(|standard| standard.outputs == request.outputs);
        let needs_all = !is_standard && !matches!(request.strategy, Matching::Partial | Matching::Constraint);
        if let Some(output) = request.outputs.iter().find(|output| needs_all && !is_supplied(output)) {
            warnings.push(format!("no team can form for the request `{name}`, since no group offers a role that supplies `{output}`"));
        }
    }
}

fn everybody(society: &Society) -> impl Iterator<Item = &Profile> {
    let newcomers = society.cast.nurseries.iter().flat_map(|nursery| &nursery.patterns);
    society.agents().chain(newcomers.map(|pattern| &pattern.profile))
}
