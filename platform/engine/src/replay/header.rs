//! The header of a replay or a live page: what the viewer is told before the first frame.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use greenroom_agents::runtime::{Directory, Offer, Profile};
use greenroom_world::games::Rulebook;
use greenroom_world::maps::{Cell, Map};
use greenroom_world::spaces::Exit;
use greenroom_world::{AgentId, Name, Stage};
use serde_json::{Value, json};

use crate::sides;
use crate::society::Society;

/// A cell's height is a letter, and each letter is a quarter of a metre above the one before.
const LETTERS_PER_METRE: f32 = 4.0;
const HIGHEST_LETTER: u8 = b'z' - b'a';

/// The part of the header that any agent may know: the map and the rules.
pub fn stage_header(society: &Society) -> Value {
    let setting = &society.setting;
    let stage = &setting.stage;
    let rulebook = &stage.rulebook;
    let kinds: Vec<Value> = setting.story_kinds().map(|kind| describe_kind(kind, rulebook)).collect();
    let mut objects = Vec::new();
    for object in &stage.objects {
        objects.push(json!({
            "id": object.id,
            "kind": object.kind,
            "side": object.side,
            "home": object.home,
            "name": rulebook.call(object.id),
        }));
    }
    let mut header = json!({
        "format": super::FORMAT,
        "version": env!("CARGO_PKG_VERSION"),
        "title": rulebook.title,
        "ticks": setting.duration.ticks(),
        "sides": rulebook.sides,
        "free_for_all": rulebook.free_for_all,
        "kinds": kinds,
        "size": stage.space.extent().map(|extent| extent.size),
        "map": stage.space.map().map(map_rows),
        "objects": objects,
        "incidents": rulebook.incidents.keys().map(|&kind| (kind, rulebook.call(kind))).collect::<BTreeMap<_, _>>(),
        "needs": rulebook.incidents.iter().map(|(name, kind)| (name, &kind.needs)).collect::<BTreeMap<_, _>>(),
        "armed": rulebook.armed,
        "landmarks": landmarks(stage),
        "sight": stage.physics.sight,
        "field_of_view": stage.physics.field_of_view,
    });
    // The places of an adventure are far apart, and have neither a map nor bounds.
    if stage.space.extent().is_none() && stage.space.map().is_none() {
        header["places"] =
            stage.space.marks().iter().map(|mark| named(mark.kind, mark.position, stage)).collect();
        let describe_exit = |exit: &Exit| json!({ "id": exit.id, "from": exit.from, "to": exit.to });
        header["exits"] = stage.space.exits().iter().map(describe_exit).collect();
    }
    for (side, &colour) in &rulebook.colours {
        header["colours"][side.name().as_str()] = sides::colour_on_dark(colour).into();
    }
    if let Some(credit) = stage.space.map().and_then(Map::credit) {
        header["credit"] = json!(credit);
    }
    header
}

/// The whole header, with the seed and the agents, for a spectator who sees everything.
pub fn header(society: &Society) -> Value {
    let mut header = stage_header(society);
    header["editor"] = json!(audience_editor(society));
    header["name"] = json!(society.name);
    if !society.lineups.is_empty() {
        header["lineups"] = json!(society.lineups);
    }
    header["seed"] = json!(society.seed);
    header["agents"] = society.agents().map(describe_agent).collect();
    header["roles"] = json!(team_roles(society));
    let stage = &society.setting.stage;
    header["sites"] = stage.sites.all().iter().map(|site| named(site.id, site.position, stage)).collect();
    header
}

/// A place as `[id, what it is called, x, y]`.
fn named(id: Name, position: Vec3, stage: &Stage) -> Value {
    json!([id, stage.rulebook.call(id), position.x, position.y])
}

/// The places to which loads are carried, such as hospitals.
fn landmarks(stage: &Stage) -> Vec<Value> {
    let marks: BTreeSet<Name> =
        stage.rulebook.incidents.values().filter_map(|kind| Some(kind.carry?.to)).collect();
    let mut landmarks = Vec::new();
    for mark in marks {
        for &position in stage.sites.destinations(mark) {
            landmarks.push(named(mark, position, stage));
        }
    }
    landmarks
}

/// Each role in a team that anybody offers or that the game has, with the concepts that it supplies.
fn team_roles(society: &Society) -> BTreeMap<Name, Vec<Name>> {
    let setting = &society.setting;
    let offers = society.cast.everybody().flat_map(|agent| agent.profile.offers.iter().copied());
    let games_roles = setting.stage.rulebook.roles.keys().map(|role| Name::new(role));
    let roles: BTreeSet<Name> = offers.chain(games_roles).collect();
    let team_roles = roles.into_iter().filter(|&role| setting.is_team_role(role));
    team_roles.map(|role| (role, setting.capabilities(&[role]))).collect()
}

/// The editor whose stories the audience gets: the first presenter's, or else the first with the most sources.
fn audience_editor(society: &Society) -> Option<AgentId> {
    let editors = society.agents().filter(|agent| agent.offers.contains(&Offer::EDITOR)).cloned();
    let directory = Directory::listing(editors, &society.setting.offer_rules);
    if let Some(presenter) = society.agents().find(|agent| agent.offers.contains(&Offer::PRESENTER))
        && let Some(editor) = directory.contact(presenter, Offer::EDITOR)
    {
        return Some(editor);
    }
    directory.everybody().iter().rev().max_by_key(|editor| editor.sources.len()).map(|editor| editor.id)
}

fn describe_kind(kind: Name, rulebook: &Rulebook) -> Value {
    let event = rulebook.event(kind);
    json!({
        "kind": kind,
        "name": rulebook.call(kind),
        "key": event.is_some_and(|event| event.key),
        "scores": event.is_some_and(|event| event.scores),
        "death": event.is_some_and(|event| event.is_death),
        "change": event.and_then(|event| event.change),
    })
}

pub(crate) fn describe_agent(agent: &Profile) -> Value {
    json!({
        "name": agent.id,
        "group": agent.group,
        "body": agent.has_body,
        "role": agent.role,
        "side": agent.side,
        "offers": agent.offers,
        "anonymous": agent.is_anonymous,
    })
}

/// The map as text, with one character for each cell.
fn map_rows(map: &Map) -> Vec<String> {
    let row_text = |row| (0..map.columns() as i32).map(|column| cell_symbol(map.cell(column, row))).collect();
    (0..map.rows() as i32).map(row_text).collect()
}

/// A small letter for floor and a capital for cover, by height; `~` for water, and `#` for a wall.
fn cell_symbol(cell: Cell) -> char {
    let level = ((cell.height * LETTERS_PER_METRE).round() as u8).min(HIGHEST_LETTER);
    if cell.walkable {
        char::from(b'a' + level)
    } else if cell.is_cover() {
        char::from(b'A' + level)
    } else if cell.height.is_finite() {
        '~'
    } else {
        '#'
    }
}
