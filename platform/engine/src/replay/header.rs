//! What the viewer is told before the first frame.

use greenroom_agents::runtime::{Directory, Offer};
use greenroom_world::games::EventKind;
use greenroom_world::maps::{Cell, Map};
use serde_json::{Value, json};

use crate::society::Society;

/// What any agent may know: the map and the rules.
pub fn stage_header(society: &Society) -> Value {
    let (setting, stage) = (&society.setting, &society.setting.stage);
    let rulebook = &stage.rulebook;
    let extent = stage.space.extent().map(|extent| extent.size);
    let objects = stage.objects.iter().map(|object| json!({ "id": object.id, "kind": object.kind, "side": object.side, "home": object.home, "name": rulebook.call(object.id) }));
    let is = |kind, test: fn(&EventKind) -> bool| rulebook.event(kind).is_some_and(test);
    let kinds = setting.story_kinds().map(|kind| json!({ "kind": kind, "name": rulebook.call(kind), "key": is(kind, |event| event.key), "scores": is(kind, |event| event.scores), "death": is(kind, |event| event.is_death) }));
    json!({
        "format": super::FORMAT,
        "version": env!("CARGO_PKG_VERSION"),
        "title": rulebook.title,
        "ticks": setting.duration.ticks(),
        "sides": rulebook.sides,
        "free_for_all": rulebook.free_for_all,
        "kinds": kinds.collect::<Vec<_>>(),
        "size": extent,
        "map": stage.space.map().map(rows),
        "objects": objects.collect::<Vec<_>>(),
        "sight": stage.physics.sight,
        "field_of_view": stage.physics.field_of_view,
    })
}

/// With the seed and the agents, for those who see all.
pub fn header(society: &Society) -> Value {
    let mut header = stage_header(society);
    // The editor whom the audience hears, or else the one at the top.
    let directory = Directory::listing(
        society.agents().filter(|agent| agent.offers.contains(&Offer::EDITOR)).cloned(),
        &society.setting.offer_rules,
    );
    let presenter = society.agents().find(|agent| agent.offers.contains(&Offer::PRESENTER));
    let top = || {
        directory.everybody().iter().rev().max_by_key(|editor| editor.sources.len()).map(|editor| editor.id)
    };
    header["editor"] =
        json!(presenter.and_then(|presenter| directory.contact(presenter, Offer::EDITOR)).or_else(top));
    (header["name"], header["seed"]) = (json!(society.name), json!(society.seed));
    let agents = society.agents().map(
        |agent| json!({ "name": agent.id, "role": agent.role, "side": agent.side, "offers": agent.offers, "anonymous": agent.is_anonymous }),
    );
    header["agents"] = agents.collect();
    header
}

/// The part of a header that the audience gets.
pub fn public_header(header: &Value) -> Value {
    ["title", "ticks", "sides", "free_for_all", "kinds"]
        .into_iter()
        .map(|key| (key.to_owned(), header[key].clone()))
        .collect()
}

fn rows(map: &Map) -> Vec<String> {
    let letter = |first: u8, cell: Cell| char::from(first + ((cell.height * 4.0).round() as u8).min(25));
    let symbol = |cell: Cell| match cell {
        _ if cell.walkable => letter(b'a', cell),
        _ if cell.is_cover() => letter(b'A', cell),
        _ if cell.height.is_finite() => '~',
        _ => '#',
    };
    (0..map.rows() as i32)
        .map(|row| (0..map.columns() as i32).map(|column| symbol(map.cell(column, row))).collect())
        .collect()
}
