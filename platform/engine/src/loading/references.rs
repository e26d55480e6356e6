//! Checks of the names by which one part of a society refers to agents or groups. They can be made only once all
//! the groups are known.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_agents::runtime::{Cast, Offer, Profile};
use greenroom_world::{Name, Problem, Side};

/// A name that a key gives as that of a player, or of a group of players.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PlayerMention {
    pub(super) key: String,
    pub(super) player: Name,
}

/// The groups that each group of editors takes stories from.
type SourceGraph = BTreeMap<Name, BTreeSet<Name>>;

/// Checks the names in the groups' keys. Each of `mentions` comes with the group whose key it is.
pub(super) fn check(cast: &Cast, mentions: &BTreeSet<(Name, PlayerMention)>) -> Result<(), Problem> {
    let agents: Vec<&Profile> = cast.agents.iter().map(|agent| &agent.profile).collect();
    check_name_collisions(&agents)?;
    check_contacts(&agents)?;
    check_sources(cast)?;
    check_players_in_groups(cast, mentions)
}

/// Checks that each name in the rules is that of a side that plays, or of a player with a body, or of its group.
pub(super) fn check_players_in_rules(
    cast: &Cast,
    mentions: &[PlayerMention],
    sides: &[Side],
) -> Result<(), Problem> {
    if mentions.is_empty() {
        return Ok(());
    }
    let mut known = BTreeSet::from_iter(Side::PLAYING.iter().chain(sides).map(|side| side.name()));
    for player in players(cast).filter(|player| player.has_body) {
        known.extend([player.id.name(), player.group]);
    }
    for PlayerMention { key, player } in mentions {
        if !known.contains(player) {
            return Err(Problem::unknown("side, group or player", player.as_str(), known).at_key(key));
        }
    }
    Ok(())
}

fn check_players_in_groups(cast: &Cast, mentions: &BTreeSet<(Name, PlayerMention)>) -> Result<(), Problem> {
    if mentions.is_empty() {
        return Ok(());
    }
    let known: BTreeSet<Name> = players(cast).flat_map(|player| [player.id.name(), player.group]).collect();
    for (group, PlayerMention { key, player }) in mentions {
        if !known.contains(player) {
            return Err(Problem::unknown("player", player.as_str(), known).at_key(&format!("{group}.{key}")));
        }
    }
    Ok(())
}

/// The agents that are not neutral, with the patterns of those that may be spawned.
fn players(cast: &Cast) -> impl Iterator<Item = &Profile> {
    cast.everybody().map(|agent| &agent.profile).filter(|agent| agent.side != Side::Green)
}

/// Checks that each source is a group of editors, and that no story can come back to the editor that published it.
fn check_sources(cast: &Cast) -> Result<(), Problem> {
    let mut graph = SourceGraph::new();
    for agent in cast.everybody().map(|agent| &agent.profile) {
        if agent.offers.contains(&Offer::EDITOR) {
            graph.entry(agent.group).or_default().extend(&agent.sources);
        }
    }
    for (&group, sources) in &graph {
        let key = format!("{group}.sources");
        if let Some(source) = sources.iter().find(|source| !graph.contains_key(source)) {
            let others = graph.keys().filter(|other| **other != group);
            return Err(Problem::unknown("group of editors", source.as_str(), others).at_key(&key));
        }
        if is_on_cycle(group, &graph) {
            let problem = Problem::new(format!("the stories of `{group}` would come back to it"));
            return Err(problem.help("take one editor out of the ring").at_key(&key));
        }
    }
    Ok(())
}

/// Whether a depth-first search from a group's sources reaches the group itself.
fn is_on_cycle(group: Name, graph: &SourceGraph) -> bool {
    let mut reached = BTreeSet::new();
    let mut stack = vec![group];
    while let Some(current) = stack.pop() {
        for &source in graph.get(&current).into_iter().flatten() {
            if reached.insert(source) {
                stack.push(source);
            }
        }
    }
    reached.contains(&group)
}

/// Checks that no agent has the name of another group, as `red-1` of the group `red` would beside a group `red-1`.
fn check_name_collisions(agents: &[&Profile]) -> Result<(), Problem> {
    let groups: BTreeSet<Name> = agents.iter().map(|agent| agent.group).collect();
    for Profile { id, group, .. } in agents {
        if id.name() != *group && groups.contains(&id.name()) {
            let problem =
                Problem::new(format!("the name `{id}` collides with an agent of the group `{group}`"));
            return Err(problem.help("rename one of the two groups").at_key(id.as_str()));
        }
    }
    Ok(())
}

/// Checks that a group which an agent chooses for an offer, as with `editor = "GROUP"`, can serve that agent.
fn check_contacts(agents: &[&Profile]) -> Result<(), Problem> {
    let offers: BTreeSet<Name> = agents.iter().flat_map(|agent| agent.contacts.keys().copied()).collect();
    for offer in offers {
        let servers: Vec<&Profile> =
            agents.iter().copied().filter(|agent| agent.offers.contains(&offer)).collect();
        for client in agents {
            if let Some(&chosen) = client.contacts.get(&offer)
                && !servers.iter().any(|server| server.can_serve(client, offer))
            {
                let problem = unusable_contact(client, offer, chosen, &servers);
                return Err(problem.at_key(&format!("{}.{offer}", client.group)));
            }
        }
    }
    Ok(())
}

/// Says why the `chosen` group cannot serve a client: it is on another side, or it does not make the offer.
fn unusable_contact(client: &Profile, offer: Name, chosen: Name, servers: &[&Profile]) -> Problem {
    let sides: BTreeMap<Name, Side> = servers.iter().map(|server| (server.group, server.side)).collect();
    let Some(side) = sides.get(&chosen) else {
        return Problem::unknown(&format!("group of {offer}s"), chosen.as_str(), sides.keys());
    };
    Problem::new(format!("`{chosen}` serves only {side}, and {} is {}", client.id, client.side))
        .help(format!("choose another group, or remove the `side` of `{chosen}`"))
}
