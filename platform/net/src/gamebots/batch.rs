//! The synchronous messages, from `BEG` to `END`.

use greenroom_world::bodies::Item;
use greenroom_world::games::Ctf;
use greenroom_world::{AgentId, Name, ObjectState, OwnBody, Scores, SeenObject, Side, Sighting};

use super::atlas::{Atlas, Player, Shape};
use super::outlook::Outlook;
use super::wire::{Decimal, Line, Lines, NONE, Rotation, truth};
use super::{atlas, wire};

/// What `CurrentAmmo` says of a weapon that never runs out.
const ENDLESS_AMMO: u16 = 999;

/// A living bot's batch.
pub(super) fn write(outlook: &Outlook, body: &OwnBody, pitch: f32, lines: &mut Lines) {
    let Outlook { atlas, percept, tracks, .. } = outlook;
    let (time, me) = (Decimal(percept.time.as_seconds()), atlas.player(body.id));
    lines.add("BEG").with("Time", time);
    let held = percept.weapons.iter().find(|held| Some(held.name) == body.weapon);
    lines
        .add("SLF")
        .with("Id", &me.id)
        .with("Rotation", Rotation { pitch, ..Rotation::along(body.facing) })
        .with("Location", atlas.location(body.position))
        .with("Velocity", Atlas::velocity(body.velocity))
        .with("Name", &me.name)
        .with("Team", wire::team(Some(body.side)))
        .with("Health", wire::points(body.health))
        .with("Weapon", held.map_or(NONE.into(), |held| atlas.held_id(held.name)))
        .with("CurrentAmmo", held.map_or(0, |held| held.ammo.unwrap_or(ENDLESS_AMMO)))
        .with("Armor", wire::points(body.armour))
        .with("AltFiring", 0);

    let leader =
        percept.scores.best.filter(|best| best.player != body.id).map(|best| (best.player, best.points));
    let has_flag =
        percept.objects.iter().any(|object| object.kind == Ctf::FLAG && object.carrier == Some(body.id));
    let (points, owners) = (
        [(body.id, body.points)].into_iter().chain(leader),
        outlook.owners.iter().map(|(id, owner)| (*id, *owner)),
    );
    // Clients go by whether these two are there, whatever their values.
    scoreboard(&mut lines.add("GAM"), atlas, percept.scores, points, owners)
        .with_any("HaveFlag", has_flag.then_some("True"))
        .with_any("EnemyHasFlag", outlook.misses_its_flag.then_some("True"));

    for track in tracks {
        player(
            &mut lines.add("PLR"),
            atlas,
            &track.player,
            &track.seen,
            outlook.can_reach(track.seen.position),
        );
    }
    for (number, place) in outlook.nodes(body) {
        node(lines, atlas, number, outlook.can_reach(place));
    }
    for seen in &percept.objects {
        let stranger = || outlook.body_at(seen.position).map(|track| track.player.clone());
        let holder = (seen.state == ObjectState::CARRIED)
            .then(|| seen.carrier.map(|agent| atlas.player(agent)).or_else(stranger));
        object(lines, atlas, seen, holder.flatten(), outlook.can_reach(seen.position));
    }
    for seen in percept.items.iter().filter(|item| item.is_there) {
        item(lines, atlas, seen, outlook.can_reach(seen.position));
    }
    lines.add("END").with("Time", time);
}

pub(super) fn scoreboard<'a, 'b>(
    line: &'a mut Line<'b>,
    atlas: &Atlas,
    scores: Scores,
    points: impl Iterator<Item = (AgentId, i64)>,
    owners: impl Iterator<Item = (Name, Option<Side>)>,
) -> &'a mut Line<'b> {
    let rulebook = &atlas.stage.rulebook;
    let sides = rulebook.sides.iter().filter(|_| !rulebook.free_for_all);
    line.with_list("PlayerScores", points.map(|(agent, points)| (atlas.player(agent).id, points)))
        .with_list("TeamScores", sides.map(|&side| (wire::team(Some(side)), scores.of(side))))
        .with_list(
            "DomPoints",
            owners.filter_map(|(id, owner)| Some((&atlas.thing(id)?.id, wire::team(owner)))),
        )
}

pub(super) fn player(line: &mut Line, atlas: &Atlas, who: &Player, seen: &Sighting, is_reachable: bool) {
    line.with("Id", &who.id)
        .with("Rotation", Rotation::along(seen.facing))
        .with("Location", atlas.location(seen.position))
        .with("Velocity", Atlas::velocity(seen.velocity))
        .with("Name", &who.name)
        .with("Team", wire::team(Some(seen.side)))
        .with("Reachable", truth(is_reachable))
        .with("Weapon", seen.weapon.map_or(NONE.into(), atlas::class))
        .with("Firing", u8::from(seen.is_firing));
}

pub(super) fn node(lines: &mut Lines, atlas: &Atlas, number: usize, is_reachable: bool) {
    let location = atlas.location(atlas.nodes[number]);
    lines
        .add("NAV")
        .with("Id", atlas.node_id(number))
        .with("Location", location)
        .with("Reachable", truth(is_reachable));
}

pub(super) fn item(lines: &mut Lines, atlas: &Atlas, item: &Item, is_reachable: bool) {
    lines
        .add("INV")
        .with("Id", atlas.item_id(item.id))
        .with("Location", atlas.location(item.position))
        .with("Reachable", truth(is_reachable))
        .with("Class", atlas::class(item.kind));
}

pub(super) fn object(
    lines: &mut Lines,
    atlas: &Atlas,
    seen: &SeenObject,
    holder: Option<Player>,
    is_reachable: bool,
) {
    let Some(thing) = atlas.thing(seen.id) else { return };
    let mut line = lines.add(match thing.shape {
        Shape::Flag => "FLG",
        Shape::ControlPoint => "DOM",
        Shape::Load => "INV",
        Shape::Landmark => "NAV",
    });
    line.with("Id", &thing.id)
        .with("Location", atlas.location(seen.position))
        .with("Reachable", truth(is_reachable));
    line.with_any("Holder", holder.map(|holder| holder.id));
    match thing.shape {
        // BODbot learns where a base is only from `home` in lower case.
        Shape::Flag => line.with("Team", wire::team(seen.side)).with(
            "State",
            match seen.state {
                ObjectState::HOME => "home",
                ObjectState::CARRIED => "Held",
                _ => "Dropped",
            },
        ),
        Shape::ControlPoint => line.with("Controller", wire::team(Side::named(seen.state.as_str()))),
        Shape::Load => line.with("Class", atlas::class(seen.kind)),
        Shape::Landmark => {
            line.with_any("State", (seen.state != ObjectState::HOME).then(|| wire::word(seen.state.as_str())))
        }
    };
}
