//! The commands that look things up: `GETPATH`, `CHECKREACH`, and the names in a `REPORT`.

use glam::Vec3;
use greenroom_agents::messages::{Basis, Claim};
use greenroom_world::{AgentId, Name, Rng};

use super::command::{Aim, Outcome};
use super::ids::{Entity, IdTable};
use super::view::{BotView, Waypoint};
use super::wire::{self, Lines, NONE};

/// The longest path in a `PTH`. Clients ask again when the steps run out.
const MAX_STEPS: usize = 16;

/// Answers `GETPATH`. Clients wait for the `PTH`, so it is written even on failure, and then has no steps.
pub(super) fn get_path(id: &str, aim: &Aim, view: &mut BotView, answer: &mut Lines) -> Outcome {
    let mut line = answer.add("PTH");
    line.with("ID", id);
    let body = view.percept.body.ok_or("the bot is dead")?;
    let goal = position_on_map(aim, view).ok_or("it has no valid Location, and no Target on the map")?;
    view.waypoints = plan_path(body.position, goal, &view.ids).ok_or("there is no way there")?;
    for (index, waypoint) in view.waypoints.iter().enumerate() {
        line.with(index, format_args!("{} {}", waypoint.id, view.ids.location(waypoint.position)));
    }
    Ok(())
}

fn plan_path(start: Vec3, goal: Vec3, ids: &IdTable) -> Option<Vec<Waypoint>> {
    let space = &ids.stage.space;
    let (column, row) = cell_of(goal);
    let floor_height = match space.map().map(|map| map.cell(column, row)) {
        Some(cell) if cell.walkable => cell.height,
        _ => 0.0,
    };
    // Each query starts the random stream afresh, so that a repeat gets the same answer.
    let mut rng = Rng::stream(0, "path", "");
    let route = space.route(start, goal.with_z(floor_height), &mut rng)?;
    Some(route.into_iter().take(MAX_STEPS).map(|position| waypoint_at(position, ids)).collect())
}

/// The number in a waypoint's id is the index of its cell of the map.
fn waypoint_at(position: Vec3, ids: &IdTable) -> Waypoint {
    let columns = ids.stage.space.map().map_or(0, |map| map.columns());
    let (column, row) = cell_of(position);
    let index = row.max(0) as usize * columns + column.max(0) as usize;
    Waypoint { id: ids.id("Waypoint", index), position }
}

/// A position's column and row.
fn cell_of(position: Vec3) -> (i32, i32) {
    (position.x.floor() as i32, position.y.floor() as i32)
}

/// Answers `CHECKREACH`.
pub(super) fn check_reach(id: &str, aim: &Aim, view: &BotView, answer: &mut Lines) -> Outcome {
    let body = view.percept.body.ok_or("the bot is dead")?;
    let goal = position_on_map(aim, view).ok_or("it has no Target on the map, and no valid Location")?;
    answer
        .add("RCH")
        .with("ID", id)
        .with("Reachable", wire::boolean(view.can_reach(goal)))
        .with("From", view.ids.location(body.position));
    Ok(())
}

/// The position of the target, in sight or not, or else of the location.
fn position_on_map(aim: &Aim, view: &BotView) -> Option<Vec3> {
    let of_target = aim.target.as_deref().and_then(|id| view.find_on_map(id));
    of_target.or(aim.location.map(|location| view.ids.position(location)))
}

/// The claim that a `REPORT` makes. A [`Name`] is never freed, so only names that the run already has are accepted.
pub(super) fn resolve_claim(
    kind: &str,
    subject: &str,
    player: Option<&str>,
    ids: &IdTable,
) -> Outcome<Claim> {
    let events = &ids.stage.rulebook.events;
    let event = events.iter().find(|event| event.name.as_str().eq_ignore_ascii_case(kind));
    let event = event.ok_or("the game has no such Kind of event")?;
    let subject = resolve_subject(subject, ids).ok_or("its Subject is no team, object or known player")?;
    let player = match player {
        Some(player) if !names_nobody(player, ids) => {
            Some(ids.find_player(player).ok_or("there is no such Player")?)
        }
        _ => None,
    };
    let mut claim = Claim::new(event.name, subject, player);
    // An editor prints a player's name only on the word of a witness.
    claim.basis = if player.is_some() { Basis::Witnessed } else { Basis::Inferred };
    Ok(claim)
}

/// A subject is a team; an object, by the protocol's id or the game's; or a player.
fn resolve_subject(text: &str, ids: &IdTable) -> Option<Name> {
    if let Some(side) = wire::parse_side(text, &ids.stage.rulebook) {
        return Some(side.name());
    }
    if let Some(Entity::Object(object)) = ids.look_up(text) {
        return Some(ids.object(object)?.subject);
    }
    if let Some(object) = ids.stage.objects.iter().find(|object| object.id == text) {
        return Some(object.subject());
    }
    ids.find_player(text).map(AgentId::name)
}

fn names_nobody(player: &str, ids: &IdTable) -> bool {
    player == NONE || player.starts_with(&format!("{}.Stranger", ids.level))
}
