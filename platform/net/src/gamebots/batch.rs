//! Writes the protocol's synchronous messages: the batch, from `BEG` to `END`, that lists all that a bot sees.

use greenroom_world::bodies::Item;
use greenroom_world::{AgentId, Name, ObjectState, OwnBody, Scores, SeenObject, Side, Sighting};

use super::classes::{ObjectRole, qualified_class};
use super::ids::{IdTable, Player};
use super::view::BotView;
use super::wire::{self, Decimal, Line, Lines, NONE, Rotation};

/// The `CurrentAmmo` of a weapon that never runs out.
const ENDLESS_AMMO: u16 = 999;

/// Writes a living bot's batch.
pub(super) fn write(view: &BotView, body: &OwnBody, pitch: f32, lines: &mut Lines) {
    let BotView { ids, percept, tracks, .. } = view;
    let time = Decimal(percept.time.as_seconds());
    lines.add("BEG").with("Time", time);
    write_self(view, body, pitch, lines);
    write_game(view, body, lines);
    for track in tracks {
        let is_reachable = view.can_reach(track.seen.position);
        describe_player(&mut lines.add("PLR"), ids, &track.player, &track.seen, is_reachable);
    }
    for index in view.visible_nodes(body) {
        write_node(lines, ids, index, view.can_reach(ids.nodes[index]));
    }
    for object in &percept.objects {
        write_object(lines, ids, object, view.holder_of(object), view.can_reach(object.position));
    }
    for item in percept.items.iter().filter(|item| item.is_there) {
        write_item(lines, ids, item, view.can_reach(item.position));
    }
    lines.add("END").with("Time", time);
}

fn write_self(BotView { ids, percept, .. }: &BotView, body: &OwnBody, pitch: f32, lines: &mut Lines) {
    let me = ids.player(body.id);
    let weapon = percept.weapons.iter().find(|weapon| Some(weapon.name) == body.weapon);
    lines
        .add("SLF")
        .with("Id", &me.id)
        .with("Rotation", Rotation { pitch, ..Rotation::along(body.facing) })
        .with("Location", ids.location(body.position))
        .with("Velocity", IdTable::velocity(body.velocity))
        .with("Name", &me.name)
        .with("Team", wire::team(Some(body.side), &ids.stage.rulebook))
        .with("Health", wire::percent(body.health))
        .with("Weapon", weapon.map_or(NONE.into(), |weapon| ids.held_id(weapon.name)))
        .with("CurrentAmmo", weapon.map_or(0, |weapon| weapon.ammo.unwrap_or(ENDLESS_AMMO)))
        .with("Armor", wire::percent(body.armour))
        .with("AltFiring", 0);
}

fn write_game(view: &BotView, body: &OwnBody, lines: &mut Lines) {
    let BotView { ids, percept, .. } = view;
    let mut player_points = vec![(body.id, body.points)];
    if let Some(leader) = percept.scores.best
        && leader.player != body.id
    {
        player_points.push((leader.player, leader.points));
    }
    let point_owners = view.point_owners.iter().map(|(point, owner)| (*point, *owner));
    let mut line = lines.add("GAM");
    describe_scores(&mut line, ids, percept.scores, player_points, point_owners);

    // Clients go by whether these two attributes are present, so neither is ever written as `False`.
    let has_flag = percept
        .objects
        .iter()
        .any(|object| object.carrier == Some(body.id) && ids.has_role(object.id, ObjectRole::Flag));
    if has_flag {
        line.with("HaveFlag", "True");
    }
    if view.is_own_flag_taken {
        line.with("EnemyHasFlag", "True");
    }
}

/// Adds the three lists of a `GAM` message.
pub(super) fn describe_scores(
    line: &mut Line,
    ids: &IdTable,
    scores: Scores,
    player_points: impl IntoIterator<Item = (AgentId, i64)>,
    point_owners: impl Iterator<Item = (Name, Option<Side>)>,
) {
    let rulebook = &ids.stage.rulebook;
    let players = player_points.into_iter().map(|(agent, points)| (ids.player(agent).id, points));
    line.with_list("PlayerScores", players);
    if !rulebook.free_for_all {
        let teams =
            rulebook.sides.iter().map(|&side| (wire::team(Some(side), &ids.stage.rulebook), scores.of(side)));
        line.with_list("TeamScores", teams);
    }
    let points = point_owners
        .filter_map(|(point, owner)| Some((&ids.object(point)?.id, wire::team(owner, &ids.stage.rulebook))));
    line.with_list("DomPoints", points);
}

/// Adds the attributes of a `PLR` or `SEE` message.
pub(super) fn describe_player(
    line: &mut Line,
    ids: &IdTable,
    player: &Player,
    seen: &Sighting,
    is_reachable: bool,
) {
    line.with("Id", &player.id)
        .with("Rotation", Rotation::along(seen.facing))
        .with("Location", ids.location(seen.position))
        .with("Velocity", IdTable::velocity(seen.velocity))
        .with("Name", &player.name)
        .with("Team", wire::team(Some(seen.side), &ids.stage.rulebook))
        .with("Reachable", wire::boolean(is_reachable))
        .with("Weapon", seen.weapon.map_or(NONE.into(), qualified_class))
        .with("Firing", u8::from(seen.is_firing));
}

pub(super) fn write_node(lines: &mut Lines, ids: &IdTable, index: usize, is_reachable: bool) {
    lines
        .add("NAV")
        .with("Id", ids.node_id(index))
        .with("Location", ids.location(ids.nodes[index]))
        .with("Reachable", wire::boolean(is_reachable));
}

pub(super) fn write_item(lines: &mut Lines, ids: &IdTable, item: &Item, is_reachable: bool) {
    lines
        .add("INV")
        .with("Id", ids.item_id(item.id))
        .with("Location", ids.location(item.position))
        .with("Reachable", wire::boolean(is_reachable))
        .with("Class", qualified_class(item.kind));
}

pub(super) fn write_object(
    lines: &mut Lines,
    ids: &IdTable,
    seen: &SeenObject,
    holder: Option<Player>,
    is_reachable: bool,
) {
    let Some(info) = ids.object(seen.id) else { return };
    let mut line = lines.add(match info.role {
        ObjectRole::Flag => "FLG",
        ObjectRole::ControlPoint => "DOM",
        ObjectRole::Load => "INV",
        ObjectRole::FlagBase { .. } | ObjectRole::Landmark => "NAV",
    });
    line.with("Id", &info.id)
        .with("Location", ids.location(seen.position))
        .with("Reachable", wire::boolean(is_reachable))
        .with_optional("Holder", holder.map(|holder| holder.id));
    match info.role {
        ObjectRole::Flag => {
            line.with("Team", wire::team(seen.side, &ids.stage.rulebook))
                .with("State", flag_state(seen.state));
        }
        ObjectRole::ControlPoint => {
            line.with(
                "Controller",
                wire::team(ids.stage.rulebook.side_named(seen.state.as_str()), &ids.stage.rulebook),
            );
        }
        ObjectRole::Load => {
            line.with("Class", qualified_class(seen.kind));
        }
        ObjectRole::FlagBase { .. } | ObjectRole::Landmark => {
            if seen.state != ObjectState::HOME {
                line.with("State", wire::word(seen.state.as_str()));
            }
        }
    }
}

fn flag_state(state: Name) -> &'static str {
    match state {
        // The client BODbot learns where a base is only from `home` in lower case.
        ObjectState::HOME => "home",
        ObjectState::CARRIED => "Held",
        _ => "Dropped",
    }
}
