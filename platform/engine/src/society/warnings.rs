//! Warnings about a society that is valid, but has a part that will do nothing.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_agents::mediator::MediatorConfig;
use greenroom_agents::runtime::{Blueprint, Directory, Offer, Profile};
use greenroom_config::files::is_script;
use greenroom_ontology::Matching;
use greenroom_world::bodies::Weapon;
use greenroom_world::{Name, Span, Time};

use super::Society;

pub(super) fn warnings(society: &Society) -> Vec<String> {
    let mut warnings = society.ontology_warnings.clone();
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
    late_news(society, &mut warnings);
    understaffed_editors(society, &mut warnings);
    idle_world_keys(society, &mut warnings);
    warnings
}

/// Editors whose `verification` or `strategy` needs agents that the society lacks.
fn understaffed_editors(society: &Society, warnings: &mut Vec<String>) {
    let is_contact =
        |agent: &&Profile| [Offer::EDITOR, Offer::MEDIATOR].iter().any(|offer| agent.offers.contains(offer));
    let directory =
        Directory::listing(everybody(society).filter(is_contact).cloned(), &society.setting.offer_rules);
    let newcomers = |agent: &Profile| {
        let nursery = society.cast.nurseries.iter().find(|nursery| nursery.group == agent.group);
        nursery.map_or(0, |nursery| nursery.limit)
    };
    let mut reporters_by_editor = BTreeMap::new();
    for reporter in everybody(society).filter(|agent| agent.offers.contains(&Offer::REPORTER)) {
        let count = reporters_by_editor.entry(directory.contact(reporter, Offer::EDITOR)).or_insert(0);
        *count += newcomers(reporter).max(1);
    }
    let editors = directory.offering(Offer::EDITOR);
    let mut found = BTreeSet::new();
    for editor in editors.iter() {
        let group = editor.group;
        let keys = &society.resolved["agents"][group.as_str()];
        let reporters = reporters_by_editor.get(&Some(editor.id)).copied().unwrap_or(0);
        let relays = || editors.iter().filter(|other| editor.sources.contains(&other.group)).count();
        if keys["verification"] == "confirmation" && reporters + relays() < 2 {
            found.insert(format!(
                "`{group}` will publish nothing, since `confirmation` takes two reporters and it has {reporters}: \
                 add reporters, or choose another `verification`"
            ));
        }
        if keys["strategy"] == "mediated" {
            if directory.contact(editor, Offer::MEDIATOR).is_none() {
                found.insert(format!(
                    "`{group}` will get no crews, since the strategy `mediated` takes a green mediator and it has \
                     none: add one, or choose another `strategy`"
                ));
            } else if reporters < 2 {
                found.insert(format!(
                    "`{group}` will get no crews, since one takes two reporters and it has {reporters}: \
                     add reporters, or choose another `strategy`"
                ));
            }
        }
    }
    warnings.extend(found);
}

/// Editors that hold their stories for longer than a mediator waits for them.
fn late_news(society: &Society, warnings: &mut Vec<String>) {
    let directory = Directory::listing(
        society.agents().filter(|agent| agent.offers.contains(&Offer::EDITOR)).cloned(),
        &society.setting.offer_rules,
    );
    let learners = society
        .agents()
        .filter(|agent| [Offer::MEDIATOR, Offer::READER].iter().all(|offer| agent.offers.contains(offer)));
    let editors: BTreeSet<Name> = learners
        .filter_map(|learner| Some(directory.profile(directory.contact(learner, Offer::EDITOR)?)?.group))
        .collect();
    let grace = MediatorConfig::PRESS_GRACE;
    for group in editors {
        let embargo = society.resolved["agents"][group.as_str()]["embargo"].as_str();
        if embargo.and_then(|embargo| embargo.parse::<Span>().ok()) > Some(grace) {
            warnings.push(format!(
                "a mediator waits only {grace} for the press, so it will misjudge teams whose story `{group}` \
                 still holds: shorten the `embargo`, or give the mediator an `editor` without one"
            ));
        }
    }
}

/// Mutators that never start, and weapons that nobody can get.
fn idle_world_keys(society: &Society, warnings: &mut Vec<String>) {
    let (world, stage) = (&society.resolved["world"], &society.setting.stage);
    let mutators = || world["mutators"].as_object().into_iter().flatten();
    for (name, keys) in mutators() {
        if keys["start"].as_str().and_then(|start| start.parse::<Span>().ok())
            > Some(society.setting.duration)
        {
            warnings.push(format!("the run ends before the mutator `{name}` starts"));
        }
    }
    // A script may hand weapons out.
    let has_own_script = is_script(society.setting.game.as_str().as_ref())
        || mutators().any(|(_, keys)| keys.get("file").is_some());
    for name in world["weapons"].as_object().into_iter().flat_map(|weapons| weapons.keys()) {
        let is_found =
            Weapon::PISTOL.name == name.as_str() || stage.items.iter().any(|item| item.kind == name.as_str());
        if !stage.rulebook.armed || !is_found && !has_own_script {
            warnings.push(format!("nobody can get the weapon `{name}`: that takes a game with weapons, and a `{name}` mark on the map"));
        }
    }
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
    let directory = Directory::listing(helpers.cloned(), &society.setting.offer_rules);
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
        // Which of a group's mediators get clients is up to the seed.
        let busy_groups: BTreeSet<_> =
            busy.iter().filter_map(|&id| directory.profile(id)).map(|own| own.group).collect();
        let is_shared = offer == Offer::MEDIATOR
            && clients.iter().any(|client| client.side != greenroom_world::Side::Green);
        let is_busy =
            |helper: &Profile| busy.contains(&helper.id) || is_shared && busy_groups.contains(&helper.group);
        for idle in directory
            .offering(offer)
            .iter()
            .filter(|helper| !clients.is_empty() && !is_busy(helper) && helper.sources.is_empty())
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
