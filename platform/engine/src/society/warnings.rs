//! Warnings about a society that is valid, but has a part that will do nothing.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_agents::mediator::MediatorConfig;
use greenroom_agents::runtime::{Blueprint, Directory, Network, Offer, Presence, Profile};
use greenroom_config::files::is_script;
use greenroom_ontology::Matching;
use greenroom_world::bodies::Weapon;
use greenroom_world::games::Incident;
use greenroom_world::{AgentId, Name, Side, Span, Time, central_address};
use serde_json::Value;

use super::Society;

/// It takes this many sources to confirm a story, and this many reporters to make a crew.
const MIN_REPORTERS: usize = 2;

/// If incidents keep more than this share of their sites in use, a notable share of them finds none free.
const MAX_SHARE_OF_SITES: f64 = 0.6;

/// Adds the warnings of one sort.
type Check = fn(&Society, &mut Vec<String>);

const CHECKS: [Check; 13] = [
    idle_network_keys,
    empty_sides,
    idle_editors_and_mediators,
    unfillable_requests,
    late_groups,
    readers_without_editor,
    embargoes_too_long,
    understaffed_editors,
    late_mutators,
    unobtainable_weapons,
    mediator_without_dispatcher,
    too_few_sites,
    missing_destinations,
];

/// All the warnings about a society.
pub(super) fn find(society: &Society) -> Vec<String> {
    let mut warnings = society.ontology_warnings.clone();
    for check in CHECKS {
        check(society, &mut warnings);
    }
    warnings
}

/// Editors that no reporter turns to, and mediators that no provider of a team role turns to.
fn idle_editors_and_mediators(society: &Society, warnings: &mut Vec<String>) {
    // Where agents come and go, one that is idle now may stand in later.
    if society.cast.agents.iter().any(|agent| agent.presence != Presence::default()) {
        return;
    }
    let directory = directory_of(society, society.agents().filter(|agent| is_editor_or_mediator(agent)));
    let is_team_role = |offer: &Name| society.setting.ontology.role_id(offer.as_str()).is_some();
    let reporters: Vec<&Profile> = offering(society, Offer::REPORTER).collect();
    let providers: Vec<&Profile> =
        everybody(society).filter(|agent| agent.offers.iter().any(is_team_role)).collect();
    idle_servers(&directory, Offer::EDITOR, &reporters, warnings);
    idle_servers(&directory, Offer::MEDIATOR, &providers, warnings);
}

/// Agents that make `offer`, and that none of its `clients` turns to.
fn idle_servers(directory: &Directory, offer: Name, clients: &[&Profile], warnings: &mut Vec<String>) {
    if clients.is_empty() {
        return;
    }
    let busy: BTreeSet<AgentId> =
        clients.iter().filter_map(|client| directory.contact(client, offer)).collect();
    let busy_groups: BTreeSet<Name> =
        busy.iter().filter_map(|&id| directory.profile(id)).map(|server| server.group).collect();
    // Players are shared out among a group's mediators by the seed, so any of that group may get some.
    let are_clients_shared =
        offer == Offer::MEDIATOR && clients.iter().any(|client| client.side != Side::Green);
    for server in directory.offering(offer).iter() {
        let has_clients =
            busy.contains(&server.id) || (are_clients_shared && busy_groups.contains(&server.group));
        if !has_clients && server.sources.is_empty() {
            warnings.push(format!(
                "nobody turns to the {offer} `{}`: give each {offer} a group of its own that is green or on its \
                 clients' side, and choose with `{offer} = \"GROUP\"`",
                server.id
            ));
        }
    }
}

/// The society's own requests for something that nobody offers.
fn unfillable_requests(society: &Society, warnings: &mut Vec<String>) {
    let setting = &society.setting;
    let ontology = &setting.ontology;
    let offered_roles: BTreeSet<_> = everybody(society)
        .flat_map(|agent| &agent.offers)
        .filter_map(|offer| ontology.role_id(offer.as_str()))
        .collect();
    let is_supplied = |output: &str| {
        let Some(concept) = ontology.concepts().id(output) else { return false };
        offered_roles.iter().any(|&role| ontology.supplies(role, concept))
    };
    for (name, request) in &setting.requests {
        let games_request = setting.stage.rulebook.requests.get(name.as_str());
        let is_the_games = games_request.is_some_and(|standard| standard.wanted().eq(request.wanted()));
        let accepts_part = matches!(request.strategy, Matching::Partial | Matching::Constraint);
        if is_the_games || accepts_part {
            continue;
        }
        if let Some(output) = request.wanted().find(|output| !is_supplied(output)) {
            warnings.push(format!(
                "no team can form for the request `{name}`, since no group offers a role that supplies `{output}`"
            ));
        }
    }
}

/// Keys of the network that no agent would feel.
fn idle_network_keys(society: &Society, warnings: &mut Vec<String>) {
    let cast = &society.cast;
    let is_placed = |agent: &Blueprint| agent.profile.has_body || agent.network.at.is_some();
    let has_range = cast.everybody().any(|agent| is_placed(agent) && agent.network.range.is_some());
    let has_placed_mediator = cast
        .everybody()
        .any(|agent| agent.network.at.is_some() && agent.profile.offers.contains(&Offer::MEDIATOR));
    let mut found = BTreeSet::new();
    for agent in cast.everybody() {
        let Network { range, at, relays, outages, .. } = &agent.network;
        let group = agent.profile.group;
        let has_own_range = !society.resolved["agents"][group.as_str()]["network"]["range"].is_null();
        if has_own_range && !is_placed(agent) {
            found.insert(format!(
                "the `network.range` of `{group}` does nothing, since it has no body: give it a `network.at`"
            ));
        } else if range.is_some() && !has_range {
            found.insert(
                "`network.range` does nothing, since no agent has a body or a `network.at`".to_owned(),
            );
        }
        if at.is_some() && !has_range && !has_placed_mediator {
            found.insert(format!("the `network.at` of `{group}` does nothing without a `network.range`"));
        }
        if *relays > 0 && !has_range && cast.links.is_none() {
            found.insert(
                "`network.relays` does nothing without a `network.range` or `network.links`".to_owned(),
            );
        }
        if let Some(late) = outages.iter().find(|outage| outage.from >= society.setting.duration) {
            found.insert(format!("the run ends before the outage from {} begins", late.from));
        }
    }
    warnings.extend(found);
}

/// Groups with agents that would join after the end.
fn late_groups(society: &Society, warnings: &mut Vec<String>) {
    let end = Time::START + society.setting.duration;
    let late_agents = society.cast.agents.iter().filter(|agent| agent.presence.join >= end);
    let groups: BTreeSet<Name> = late_agents.map(|agent| agent.profile.group).collect();
    for group in groups {
        warnings.push(format!("the run ends before some of the group `{group}` join"));
    }
}

fn readers_without_editor(society: &Society, warnings: &mut Vec<String>) {
    let has_reader = society.agents().any(|agent| agent.offers.contains(&Offer::READER));
    if has_reader && offering(society, Offer::EDITOR).next().is_none() {
        warnings.push("there is no editor, so whoever relies on the press will hear nothing".into());
    }
}

/// Editors that hold their stories for longer than a mediator waits for them.
fn embargoes_too_long(society: &Society, warnings: &mut Vec<String>) {
    let directory =
        directory_of(society, society.agents().filter(|agent| agent.offers.contains(&Offer::EDITOR)));
    let mut editor_groups = BTreeSet::new();
    for agent in society.agents() {
        let learns_from_press =
            agent.offers.contains(&Offer::MEDIATOR) && agent.offers.contains(&Offer::READER);
        if learns_from_press
            && let Some(id) = directory.contact(agent, Offer::EDITOR)
            && let Some(editor) = directory.profile(id)
        {
            editor_groups.insert(editor.group);
        }
    }
    let has_incidents = !society.setting.stage.rulebook.incidents.is_empty();
    let grace =
        if has_incidents { MediatorConfig::PRESS_GRACE_AFTER_WORK } else { MediatorConfig::PRESS_GRACE };
    for group in editor_groups {
        if is_longer_than(&society.resolved["agents"][group.as_str()]["embargo"], grace) {
            warnings.push(format!(
                "a mediator waits only {grace} for the press, so it will misjudge teams whose story `{group}` \
                 still holds: shorten the `embargo`, or give the mediator an `editor` without one"
            ));
        }
    }
}

/// Editors whose `verification` or `strategy` needs agents that the society lacks.
fn understaffed_editors(society: &Society, warnings: &mut Vec<String>) {
    let directory = directory_of(society, everybody(society).filter(|agent| is_editor_or_mediator(agent)));
    let reporter_counts = reporters_by_editor(society, &directory);
    let editors = directory.offering(Offer::EDITOR);
    // A set, since the editors of one group would repeat a warning.
    let mut found = BTreeSet::new();
    for editor in editors.iter() {
        let group = editor.group;
        let keys = &society.resolved["agents"][group.as_str()];
        let reporters = reporter_counts.get(&editor.id).copied().unwrap_or(0);
        if keys["verification"] == "confirmation" {
            let source_editors = editors.iter().filter(|other| editor.sources.contains(&other.group)).count();
            if reporters + source_editors < MIN_REPORTERS {
                found.insert(format!(
                    "`{group}` will publish nothing, since `confirmation` takes two reporters and it has \
                     {reporters}: add reporters, or choose another `verification`"
                ));
            }
        }
        let has_incidents = !society.setting.stage.rulebook.incidents.is_empty();
        if has_incidents && (keys["strategy"] == "static" || keys["strategy"] == "mediated") {
            found.insert(format!(
                "the `strategy` of `{group}` will do nothing, since it posts reporters at places worth watching and a \
                 game of incidents has none: remove it"
            ));
        } else if keys["strategy"] == "mediated" {
            if directory.contact(editor, Offer::MEDIATOR).is_none() {
                found.insert(format!(
                    "`{group}` will get no crews, since the strategy `mediated` takes a green mediator and it has \
                     none: add one, or choose another `strategy`"
                ));
            } else if reporters < MIN_REPORTERS {
                found.insert(format!(
                    "`{group}` will get no crews, since one takes two reporters and it has {reporters}: \
                     add reporters, or choose another `strategy`"
                ));
            }
        }
    }
    warnings.extend(found);
}

/// How many reporters turn to each editor. A reporter of a group that can grow counts as its `spawn_limit`.
fn reporters_by_editor(society: &Society, directory: &Directory) -> BTreeMap<AgentId, usize> {
    let mut counts = BTreeMap::new();
    for reporter in offering(society, Offer::REPORTER) {
        let Some(editor) = directory.contact(reporter, Offer::EDITOR) else { continue };
        let spawn_group = society.cast.spawn_groups.iter().find(|spawn| spawn.group == reporter.group);
        *counts.entry(editor).or_insert(0) += spawn_group.map_or(1, |spawn| spawn.limit);
    }
    counts
}

/// Mutators that would start after the end.
fn late_mutators(society: &Society, warnings: &mut Vec<String>) {
    for (name, keys) in entries(&society.resolved["world"]["mutators"]) {
        if is_longer_than(&keys["start"], society.setting.duration) {
            warnings.push(format!("the run ends before the mutator `{name}` starts"));
        }
    }
}

/// Entries of `[world.weapons]` for weapons that nobody can get.
fn unobtainable_weapons(society: &Society, warnings: &mut Vec<String>) {
    let world = &society.resolved["world"];
    let stage = &society.setting.stage;
    // A script may hand out any weapon.
    let has_script = is_script(society.setting.game.as_str().as_ref())
        || entries(&world["mutators"]).any(|(_, keys)| keys.get("file").is_some());
    for (name, _) in entries(&world["weapons"]) {
        let is_on_map = stage.items.iter().any(|item| item.kind == name.as_str());
        let is_supplied = has_script || is_on_map || Weapon::PISTOL.name == name.as_str();
        if !stage.rulebook.armed || !is_supplied {
            warnings.push(format!(
                "nobody can get the weapon `{name}`: that takes a game with weapons, and a `{name}` mark on the map"
            ));
        }
    }
}

/// Among incidents, participants that have a mediator wait for its call.
fn mediator_without_dispatcher(society: &Society, warnings: &mut Vec<String>) {
    let rulebook = &society.setting.stage.rulebook;
    if rulebook.incidents.is_empty() {
        return;
    }
    for &side in &rulebook.sides {
        let could_ask = |agent: &Profile| {
            agent.side == side
                && !agent.offers.contains(&Offer::INTENTS)
                && !agent.offers.contains(&Offer::MEDIATOR)
        };
        let has_mediator =
            offering(society, Offer::MEDIATOR).any(|own| [side, Side::Green].contains(&own.side));
        if has_mediator && !everybody(society).any(could_ask) {
            warnings.push(format!(
                "nobody will ask the mediator for a team, so nobody will go to an incident: add a `dispatcher` with \
                 side = \"{side}\", or set the mediator's `count` to 0"
            ));
        }
    }
}

/// Sides that the society names, and that no agent is on.
fn empty_sides(society: &Society, warnings: &mut Vec<String>) {
    for &side in society.setting.stage.rulebook.sides.iter().filter(|side| side.is_custom()) {
        if everybody(society).all(|agent| agent.side != side) {
            warnings.push(format!("nobody is on the side `{side}`: give a group side = \"{side}\""));
        }
    }
}

/// Incidents that come so often that many would find no site free, and so not happen.
fn too_few_sites(society: &Society, warnings: &mut Vec<String>) {
    let stage = &society.setting.stage;
    // By Little's law, the mean number of sites in use is the rate of incidents times how long each holds its site.
    let mut in_use_by_mark: BTreeMap<Option<Name>, f64> = BTreeMap::new();
    for kind in stage.rulebook.incidents.values() {
        let held = (kind.lasts.mean() + Incident::AFTERMATH).as_seconds();
        *in_use_by_mark.entry(kind.at).or_default() +=
            kind.every.map_or(0.0, |every| held / every.as_seconds());
    }
    for (mark, in_use) in in_use_by_mark {
        let sites = stage.sites.all().iter().filter(|site| site.mark == mark).count();
        if in_use > MAX_SHARE_OF_SITES * sites as f64 {
            let what = mark.map_or("places".to_owned(), |mark| format!("`{mark}` marks"));
            warnings.push(format!(
                "incidents will come less often than `every` says, since they would keep {in_use:.0} of the map's \
                 {sites} {what} in use, each until {aftermath} after it ends: use a map with more, or a longer `every`",
                aftermath = Incident::AFTERMATH
            ));
        }
    }
}

/// Loads that are for a kind of mark which the town lacks.
fn missing_destinations(society: &Society, warnings: &mut Vec<String>) {
    let stage = &society.setting.stage;
    let wanted: BTreeSet<Name> =
        stage.rulebook.incidents.values().filter_map(|kind| Some(kind.carry?.to)).collect();
    for kind in wanted {
        if stage.space.marks().iter().all(|mark| mark.kind != kind)
            && let Some(address) = central_address(stage.space.as_ref())
        {
            warnings.push(format!(
                "the map has no `{kind}` mark, so loads are carried to {}, in its middle: `greenroom map` lists its marks",
                address.name
            ));
        }
    }
}

/// The agents, and the patterns of those that may be spawned.
fn everybody(society: &Society) -> impl Iterator<Item = &Profile> {
    society.cast.everybody().map(|agent| &agent.profile)
}

fn offering(society: &Society, offer: Name) -> impl Iterator<Item = &Profile> {
    everybody(society).filter(move |agent| agent.offers.contains(&offer))
}

fn is_editor_or_mediator(agent: &Profile) -> bool {
    agent.offers.contains(&Offer::EDITOR) || agent.offers.contains(&Offer::MEDIATOR)
}

/// A directory of these agents alone, which says whom a client would turn to during the run.
fn directory_of<'a>(society: &Society, agents: impl Iterator<Item = &'a Profile>) -> Directory {
    Directory::listing(agents.cloned(), &society.setting.offer_rules)
}

/// Whether a key's value is one span of time, and a longer one than `limit`.
fn is_longer_than(value: &Value, limit: Span) -> bool {
    let span = value.as_str().and_then(|text| text.parse::<Span>().ok());
    span.is_some_and(|span| span > limit)
}

/// A table's entries. Any other value has none.
fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}
