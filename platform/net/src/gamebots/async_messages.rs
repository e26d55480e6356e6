//! Writes the protocol's asynchronous messages, which tell a bot of events: `DAM`, `KIL`, `SEE`, `VMS` and the rest.
//!
//! A percept has no list of events, so most are found by comparing one percept with the last.

use glam::{Vec2, Vec3};
use greenroom_agents::messages::{Assign, Assignment};
use greenroom_agents::participant::Order;
use greenroom_agents::runtime::Context;
use greenroom_world::bodies::Body;
use greenroom_world::{AgentId, Channel, Name, OwnBody, Percept, Remark, Sound, Time, Warning};

use super::batch;
use super::classes::qualified_class;
use super::ids::IdTable;
use super::view::{BotView, Track};
use super::wire::{self, Decimal, Lines, NONE, Rotation, Vector};

/// What a bot has been told already, so that it hears of each thing once.
#[derive(Default)]
pub(super) struct AsyncMessages {
    corpses: Vec<Corpse>,
    roster: Option<Roster>,
}

struct Corpse {
    position: Vec2,
    first_seen: Time,
}

/// The agents that had a body in one edition of the directory.
struct Roster {
    edition: usize,
    /// In order.
    players: Vec<AgentId>,
}

impl AsyncMessages {
    /// Moves `view` on to this tick's percept, and writes a message for everything that is new in it.
    pub(super) fn update_view_and_write(&mut self, view: &mut BotView, cx: &Context, lines: &mut Lines) {
        let ids = view.ids.clone();
        let percept = cx.percept();
        self.write_joins_and_leaves(&ids, cx, lines);

        // These compare the new percept with the old view.
        let victim = percept.body.and_then(|body| view.victim_id(&body));
        let victim = victim.as_deref().unwrap_or(NONE);
        write_damage_taken(&ids, &view.percept, percept, lines);
        if let Some(body) = &percept.body {
            write_hit(&ids, body, victim, lines);
            write_inventory_changes(&ids, &view.percept, percept, body, lines);
        }

        let ended_tracks = view.update(percept);
        let Some(body) = &percept.body else { return };
        self.write_kills(view, body, victim, ended_tracks, lines);
        for track in view.tracks.iter().filter(|track| track.is_new) {
            let is_reachable = view.can_reach(track.seen.position);
            batch::describe_player(&mut lines.add("SEE"), &ids, &track.player, &track.seen, is_reachable);
        }
        for &warning in &percept.warnings {
            write_warning(view, body, warning, lines);
        }
        write_sounds(view, body, lines);
        for remark in &percept.chat {
            write_remark(&ids, body, remark, lines);
        }
    }

    fn write_joins_and_leaves(&mut self, ids: &IdTable, cx: &Context, lines: &mut Lines) {
        let edition = cx.directory().edition();
        if self.roster.as_ref().is_some_and(|roster| roster.edition == edition) {
            return;
        }
        let players: Vec<AgentId> =
            cx.directory().everybody().iter().filter(|agent| agent.has_body).map(|agent| agent.id).collect();
        if let Some(Roster { players: before, .. }) = &self.roster {
            for &agent in before.iter().filter(|agent| players.binary_search(agent).is_err()) {
                lines.announce(format_args!("{} left the game.", ids.player(agent).name));
            }
            for &agent in players.iter().filter(|agent| before.binary_search(agent).is_err()) {
                lines.announce(format_args!("{} entered the game.", ids.player(agent).name));
            }
        }
        self.roster = Some(Roster { edition, players });
    }

    /// Writes `KIL` for the bot's own kill, and for each other corpse that it sees for the first time.
    fn write_kills(
        &mut self,
        view: &mut BotView,
        body: &OwnBody,
        victim: &str,
        mut ended_tracks: Vec<Track>,
        lines: &mut Lines,
    ) {
        let mut own_kill = body.struck.filter(|strike| strike.killed);
        if let Some(strike) = own_kill {
            lines
                .add("KIL")
                .with("Id", victim)
                .with("Killer", view.ids.player(body.id).id)
                .with("DamageType", view.ids.damage_type(strike.cause));
        }
        let now = view.percept.time;
        self.corpses.retain(|corpse| now - corpse.first_seen <= Body::LIES_FOR);
        for fallen in view.percept.fallen.clone() {
            let position = fallen.position.truncate();
            if self.corpses.iter().any(|corpse| corpse.position == position) {
                continue;
            }
            self.corpses.push(Corpse { position, first_seen: now });
            let is_own_kill = own_kill.is_some_and(|strike| match fallen.id {
                Some(id) => id == strike.id,
                None => fallen.side == strike.side,
            });
            if is_own_kill {
                own_kill = None;
                continue;
            }
            let id = view.continue_track(fallen, &mut ended_tracks).player.id;
            lines.add("KIL").with("Id", id).with("Killer", NONE).with("DamageType", NONE);
        }
    }
}

/// Writes `DAM` if the bot has been hurt, and `DIE` if it has died.
fn write_damage_taken(ids: &IdTable, before: &Percept, now: &Percept, lines: &mut Lines) {
    let attacker = now.hurt.and_then(|hurt| hurt.by).map(|agent| ids.player(agent).id);
    let damage_type = now.hurt.map_or(NONE.into(), |hurt| ids.damage_type(hurt.cause));
    if let Some(hurt) = now.hurt
        && hurt.damage > 0.0
    {
        lines
            .add("DAM")
            .with("Damage", wire::percent(hurt.damage))
            .with("DamageType", &damage_type)
            .with_optional("Instigator", attacker.as_ref());
    }
    if before.body.is_some() && now.body.is_none() {
        lines.add("DIE").with("Killer", attacker.as_deref().unwrap_or(NONE)).with("DamageType", damage_type);
    }
}

fn write_hit(ids: &IdTable, body: &OwnBody, victim: &str, lines: &mut Lines) {
    let Some(strike) = body.struck else { return };
    lines
        .add("HIT")
        .with("Id", victim)
        .with("Damage", wire::percent(strike.damage))
        .with("DamageType", ids.damage_type(strike.cause));
}

/// Writes `AIN` for each item that the bot has gained, and `CWP` if it holds another weapon.
fn write_inventory_changes(
    ids: &IdTable,
    before: &Percept,
    now: &Percept,
    body: &OwnBody,
    lines: &mut Lines,
) {
    let mut write_item = |message_type: &str, kind: Name| {
        lines.add(message_type).with("Id", ids.held_id(kind)).with("Class", qualified_class(kind));
    };
    for weapon in &now.weapons {
        let was_held = before.weapons.iter().any(|held| held.name == weapon.name);
        if !was_held && body.took != Some(weapon.name) {
            write_item("AIN", weapon.name);
        }
    }
    if let Some(pick_up) = body.took {
        write_item("AIN", pick_up);
    }
    if let Some(weapon) = body.weapon
        && before.body.and_then(|body| body.weapon) != Some(weapon)
    {
        write_item("CWP", weapon);
    }
}

fn write_warning(view: &BotView, body: &OwnBody, warning: Warning, lines: &mut Lines) {
    let ids = &view.ids;
    let here = ids.location(body.position);
    match warning {
        Warning::Wall { direction } => {
            lines
                .add("WAL")
                .with("Id", ids.id("LevelInfo", 0))
                .with("Normal", Vector(-direction))
                .with("Location", here);
        }
        Warning::Bump { direction, .. } => {
            let touching = body.position + direction * 2.0 * Body::RADIUS;
            let other = view.body_at(touching);
            lines
                .add("BMP")
                .with("Id", other.map_or(NONE, |track| &track.player.id))
                .with("Location", ids.location(other.map_or(touching, |track| track.seen.position)));
        }
        Warning::Ledge { fell } => {
            lines.add("FAL").with("Fell", wire::boolean(fell)).with("Location", here);
        }
        Warning::Incoming { from, seconds } => {
            lines.add("PRJ").with("Time", Decimal(seconds.into())).with("Direction", Rotation::along(from));
        }
        _ => {}
    }
}

/// Writes only the nearest sound of each kind, since a crowd makes hundreds.
fn write_sounds(view: &BotView, body: &OwnBody, lines: &mut Lines) {
    let offset = |sound: &Sound| -> Vec3 { view.ids.stage.space.offset(body.position, sound.position) };
    let mut sounds = view.percept.sounds.clone();
    sounds.sort_by(|a, b| a.kind.cmp(&b.kind).then(offset(a).length().total_cmp(&offset(b).length())));
    sounds.dedup_by_key(|sound| sound.kind);
    for sound in &sounds {
        let direction = Rotation::along(offset(sound));
        if sound.kind == Sound::PICK_UP {
            let player = view.body_at(sound.position).map_or(NONE, |track| &track.player.id);
            lines.add("HRP").with("Player", player).with("Rotation", direction);
        } else {
            lines.add("HRN").with("SourceClass", wire::word(sound.kind.as_str())).with("Rotation", direction);
        }
    }
}

/// Writes a line of chat that the bot hears, and `VMG` too if that is a stock order to its side.
fn write_remark(ids: &IdTable, body: &OwnBody, remark: &Remark, lines: &mut Lines) {
    let is_for_side =
        remark.channel == Channel::Side && ids.stage.rulebook.are_allies(remark.side, body.side);
    write_chat(ids, remark.speaker, is_for_side, &remark.text, lines);
    if is_for_side && let Some(order) = Order::given_by(&remark.text) {
        let sender = ids.player(remark.speaker).id;
        lines.add("VMG").with("Sender", sender).with("Type", "ORDER").with("Id", order_number(order));
    }
}

pub(super) fn write_chat(ids: &IdTable, speaker: AgentId, is_for_side: bool, text: &str, lines: &mut Lines) {
    let name = ids.player(speaker).name;
    let message_type = if is_for_side { "VMT" } else { "VMS" };
    lines.add(message_type).with("String", format_args!("{name}: {text}"));
}

/// The number that the protocol has for a stock order.
fn order_number(order: Order) -> u8 {
    match order {
        Order::Defend => 0,
        Order::Hold => 1,
        Order::Cover => 3,
        Order::CarryOn => 4,
    }
}

/// Writes `ASG`, Greenroom's own message for an editor's assignment to a reporter.
pub(super) fn write_assignment(ids: &IdTable, order: &Assign, lines: &mut Lines) {
    let (job, object) = match order.assignment {
        Assignment::Watch(object) => ("Watch", Some(object)),
        Assignment::Pursue(object) => ("Pursue", Some(object)),
        _ => ("Roam", None),
    };
    let mut line = lines.add("ASG");
    line.with("Type", job);
    if let Some(info) = object.and_then(|object| ids.object(object)) {
        line.with("Id", &info.id);
    }
    if let Some(directions) = order.directions {
        line.with("Location", ids.location(directions.go));
    } else if let Some(object) = object.and_then(|object| ids.stage.object(object)) {
        line.with("Location", ids.location(object.home));
    }
}
