//! The commands that look things up: `GETPATH`, `CHECKREACH`, and the names in a `REPORT`.

use glam::Vec3;
use greenroom_agents::messages::{Basis, Claim};
use greenroom_world::{AgentId, Rng, Side};

use super::atlas::{Atlas, Entry};
use super::command;
use super::command::Aim;
use super::outlook::Outlook;
use super::wire::{Lines, NONE, truth};

/// Clients ask again when the steps run out.
const MAX_STEPS: usize = 16;

/// It always answers, since clients wait for that. Without a way there, the answer has no steps.
pub(super) fn path(
    id: &str,
    aim: &Aim,
    outlook: &mut Outlook,
    answer: &mut Lines,
) -> Result<(), &'static str> {
    let (atlas, mut line) = (outlook.atlas.clone(), answer.add("PTH"));
    line.with("ID", id);
    let (space, start) = (&atlas.stage.space, outlook.percept.body.ok_or("the bot is dead")?.position);
    let target = aim.target.as_deref().and_then(|id| outlook.find_on_map(id));
    let goal = target.or(aim.location.map(|location| atlas.feet(location)));
    let goal = goal.ok_or("it has no valid Location, and no Target on the map")?;
    let cell = |place: Vec3| (place.x.floor() as i32, place.y.floor() as i32);
    let ground = space.map().map(|map| map.cell(cell(goal).0, cell(goal).1)).filter(|cell| cell.walkable);
    // A stream of its own for each question makes a repeat give the same answer.
    let route = space.route(
        start,
        goal.with_z(ground.map_or(0.0, |cell| cell.height)),
        &mut Rng::stream(0, "path", ""),
    );
    let columns = space.map().map_or(0, |map| map.columns());
    let name = |step: Vec3| {
        (atlas.id("Waypoint", cell(step).1.max(0) as usize * columns + cell(step).0.max(0) as usize), step)
    };
    outlook.waypoints = route.ok_or("there is no way there")?.into_iter().take(MAX_STEPS).map(name).collect();
    for (number, (id, step)) in outlook.waypoints.iter().enumerate() {
        line.with(number, format_args!("{id} {}", atlas.location(*step)));
    }
    Ok(())
}

pub(super) fn reach(id: &str, aim: &Aim, outlook: &Outlook, answer: &mut Lines) -> Result<(), &'static str> {
    let (atlas, body) = (&outlook.atlas, outlook.percept.body.ok_or("the bot is dead")?);
    let target = aim.target.as_deref().and_then(|id| outlook.find_on_map(id));
    let goal = target.or(aim.location.map(|location| atlas.feet(location)));
    let is_reachable = outlook.can_reach(goal.ok_or("it has no Target on the map, and no valid Location")?);
    answer
        .add("RCH")
        .with("ID", id)
        .with("Reachable", truth(is_reachable))
        .with("From", atlas.location(body.position));
    Ok(())
}

/// Names are kept for the life of the process, so a claim takes only those that the run has.
pub(super) fn claim(
    kind: &str,
    subject: &str,
    player: Option<&str>,
    atlas: &Atlas,
) -> Result<Claim, &'static str> {
    let mut kinds = atlas.stage.rulebook.events.iter().map(|event| event.name);
    let kind = kinds
        .find(|own| own.as_str().eq_ignore_ascii_case(kind))
        .ok_or("the game has no such Kind of event")?;
    let object = || match atlas.look_up(subject) {
        Some(Entry::Object(object)) => atlas.thing(object).map(|thing| thing.subject),
        _ => atlas.stage.objects.iter().find(|object| object.id == subject).map(|object| object.subject()),
    };
    let subject = (command::side(subject).map(Side::name).or_else(object))
        .or_else(|| atlas.player_called(subject).map(AgentId::name))
        .ok_or("its Subject is no team, object or known player")?;
    let is_nameless = |text: &&str| *text == NONE || text.starts_with(&format!("{}.Stranger", atlas.level));
    let player = player
        .filter(|text| !is_nameless(text))
        .map(|text| atlas.player_called(text).ok_or("there is no such Player"));
    let mut claim = Claim::new(kind, subject, player.transpose()?);
    // An editor prints a name only from one who saw.
    claim.basis = if claim.player.is_some() { Basis::Witnessed } else { Basis::Inferred };
    Ok(claim)
}
