//! Checking the names that one group gives for another's agents, once all groups are known.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_agents::runtime::{Blueprint, Cast, Offer, Profile};
use greenroom_world::{Name, Problem, Side};

/// A name that a group's key gives as a player's: the group, the key and the name.
pub(super) type Mention = (Name, &'static str, Name);

pub(super) fn check(cast: &Cast, mentions: &BTreeSet<Mention>) -> Result<(), Problem> {
    check_collisions(&cast.agents)?;
    check_contacts(&cast.agents)?;
    let newcomers = cast.nurseries.iter().flat_map(|nursery| &nursery.patterns);
    let everybody: Vec<&Profile> = cast.agents.iter().chain(newcomers).map(|agent| &agent.profile).collect();
    check_sources(&everybody)?;
    let players = everybody.iter().filter(|agent| agent.side != Side::Green && !mentions.is_empty());
    let known: BTreeSet<Name> = players.flat_map(|player| [player.id.name(), player.group]).collect();
    match mentions.iter().find(|(.., name)| !known.contains(name)) {
        Some((group, key, name)) => {
            Err(Problem::unknown("player", name.as_str(), known).at_key(&format!("{group}.{key}")))
        }
        None => Ok(()),
    }
}

/// Each name that the rules give, with their key, is that of a side that plays, or of a player or its group.
pub(super) fn check_players(cast: &Cast, named: &[(String, Name)]) -> Result<(), Problem> {
    if named.is_empty() {
        return Ok(());
    }
    let mut known = BTreeSet::from(Side::PLAYING.map(Side::name));
    let newcomers = cast.nurseries.iter().flat_map(|nursery| &nursery.patterns);
    for Blueprint { profile, .. } in cast.agents.iter().chain(newcomers) {
        if profile.has_body && profile.side != Side::Green {
            known.extend([profile.id.name(), profile.group]);
        }
    }
    match named.iter().find(|(_, name)| !known.contains(name)) {
        Some((key, name)) => Err(Problem::unknown("side, group or player", name.as_str(), known).at_key(key)),
        None => Ok(()),
    }
}

/// Each source is a group of editors, and no story can come round to the editor that published it.
fn check_sources(everybody: &[&Profile]) -> Result<(), Problem> {
    let mut editors: BTreeMap<Name, BTreeSet<Name>> = BTreeMap::new();
    for editor in everybody.iter().filter(|agent| agent.offers.contains(&Offer::EDITOR)) {
        editors.entry(editor.group).or_default().extend(&editor.sources);
    }
    for (&group, sources) in &editors {
        let at_key = |problem: Problem| Err(problem.at_key(&format!("{group}.sources")));
        if let Some(source) = sources.iter().find(|source| !editors.contains_key(source)) {
            return at_key(Problem::unknown(
                "group of editors",
                source.as_str(),
                editors.keys().filter(|other| **other != group),
            ));
        }
        let (mut reached, mut next) = (BTreeSet::new(), Vec::from_iter(sources.iter().copied()));
        while let Some(source) = next.pop() {
            next.extend(editors.get(&source).filter(|_| reached.insert(source)).into_iter().flatten());
        }
        if reached.contains(&group) {
            return at_key(
                Problem::new(format!("the stories of `{group}` would come back to it"))
                    .help("take one editor out of the ring"),
            );
        }
    }
    Ok(())
}

/// No agent may have the name of another, nor of another group.
fn check_collisions(agents: &[Blueprint]) -> Result<(), Problem> {
    let groups: std::collections::BTreeSet<Name> = agents.iter().map(|agent| agent.profile.group).collect();
    let collides =
        |profile: &&Profile| profile.id.name() != profile.group && groups.contains(&profile.id.name());
    match agents.iter().map(|agent| &agent.profile).find(collides) {
        Some(Profile { id, group, .. }) => {
            let problem =
                Problem::new(format!("the name `{id}` collides with an agent of the group `{group}`"));
            Err(problem.help("rename one of the two groups").at_key(id.as_str()))
        }
        None => Ok(()),
    }
}

fn check_contacts(agents: &[Blueprint]) -> Result<(), Problem> {
    let profiles = || agents.iter().map(|agent| &agent.profile);
    for offer in [Offer::EDITOR, Offer::MEDIATOR] {
        let offering: Vec<&Profile> = profiles().filter(|profile| profile.offers.contains(&offer)).collect();
        for client in profiles() {
            let Some(chosen) = client.contacts.get(&offer) else { continue };
            if offering.iter().any(|profile| profile.can_serve(client, offer)) {
                continue;
            }
            let sides: BTreeMap<Name, Side> =
                offering.iter().map(|profile| (profile.group, profile.side)).collect();
            let problem = match sides.get(chosen) {
                Some(side) => Problem::new(format!(
                    "`{chosen}` serves only {side}, and {} is {}",
                    client.id, client.side
                ))
                .help(format!("choose another group, or remove the `side` of `{chosen}`")),
                None => Problem::unknown(&format!("group of {offer}s"), chosen.as_str(), sides.keys()),
            };
            return Err(problem.at_key(&format!("{}.{offer}", client.group)));
        }
    }
    Ok(())
}
