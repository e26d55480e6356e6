//! The asynchronous messages, worked out from a bot's percepts.

use glam::{Vec2, Vec3};
use greenroom_agents::messages::{Assign, Assignment};
use greenroom_agents::participant::Order;
use greenroom_agents::runtime::Context;
use greenroom_world::bodies::Body;
use greenroom_world::{AgentId, Channel, Name, OwnBody, Percept, Remark, Sound, Time, Warning};

use super::atlas::Atlas;
use super::outlook::{Outlook, Track};
use super::wire::{Decimal, Lines, NONE, Rotation, Vector, truth};
use super::{atlas, batch, wire};

#[derive(Default)]
pub(super) struct Notices {
    /// Where it has seen the dead lie, and when, so that it is told of each once.
    corpses: Vec<(Vec2, Time)>,
    /// Who had a body at this edition of the directory.
    company: Option<(usize, Vec<AgentId>)>,
}

impl Notices {
    /// Brings the outlook up to date, and tells what is new in it.
    pub(super) fn tell(&mut self, outlook: &mut Outlook, cx: &Context, lines: &mut Lines) {
        let (atlas, percept) = (outlook.atlas.clone(), cx.percept());
        self.comings_and_goings(&atlas, cx, lines);
        let victim = percept.body.and_then(|body| outlook.victim(&body));
        let victim = victim.as_deref().unwrap_or(NONE);
        own_fortunes(&atlas, &outlook.percept, percept, victim, lines);
        let ended = outlook.update(percept);
        let Some(body) = &percept.body else { return };
        self.deaths(outlook, body, victim, ended, lines);
        for track in outlook.tracks.iter().filter(|track| track.is_new) {
            batch::player(
                &mut lines.add("SEE"),
                &atlas,
                &track.player,
                &track.seen,
                outlook.can_reach(track.seen.position),
            );
        }
        percept.warnings.iter().for_each(|&one| warning(outlook, body, one, lines));
        sounds(outlook, body, lines);
        for Remark { speaker, side, channel, text, .. } in &percept.chat {
            let is_for_it = *channel == Channel::Side && atlas.stage.rulebook.are_allies(*side, body.side);
            chat(&atlas, *speaker, is_for_it, text, lines);
            if let Some(order) = Order::given_by(text).filter(|_| is_for_it) {
                let sender = atlas.player(*speaker).id;
                lines.add("VMG").with("Sender", sender).with("Type", "ORDER").with("Id", order_number(order));
            }
        }
    }

    fn comings_and_goings(&mut self, atlas: &Atlas, cx: &Context, lines: &mut Lines) {
        let edition = cx.directory().edition();
        if self.company.as_ref().is_some_and(|(known, _)| *known == edition) {
            return;
        }
        let now: Vec<AgentId> =
            cx.directory().everybody().iter().filter(|agent| agent.has_body).map(|agent| agent.id).collect();
        if let Some((_, before)) = &self.company {
            for (some, others, deed) in [(before, &now, "left"), (&now, before, "entered")] {
                for &agent in some.iter().filter(|agent| others.binary_search(agent).is_err()) {
                    lines.announce(format_args!("{} {deed} the game.", atlas.player(agent).name));
                }
            }
        }
        self.company = Some((edition, now));
    }

    fn deaths(
        &mut self,
        outlook: &mut Outlook,
        body: &OwnBody,
        victim: &str,
        mut ended: Vec<Track>,
        lines: &mut Lines,
    ) {
        let (atlas, now, mut own_kill) =
            (outlook.atlas.clone(), outlook.percept.time, body.struck.filter(|strike| strike.killed));
        if let Some(strike) = own_kill {
            let killer = atlas.player(body.id).id;
            lines
                .add("KIL")
                .with("Id", victim)
                .with("Killer", killer)
                .with("DamageType", atlas.damage_type(strike.cause));
        }
        self.corpses.retain(|(_, seen_at)| now - *seen_at <= Body::LIES_FOR);
        for fallen in outlook.percept.fallen.clone() {
            if self.corpses.iter().any(|(place, _)| *place == fallen.position.truncate()) {
                continue;
            }
            self.corpses.push((fallen.position.truncate(), now));
            if own_kill
                .take_if(|strike| fallen.id.map_or(fallen.side == strike.side, |id| id == strike.id))
                .is_none()
            {
                let victim = outlook.follow(fallen, &mut ended).player.id;
                lines.add("KIL").with("Id", victim).with("Killer", NONE).with("DamageType", NONE);
            }
        }
    }
}

fn own_fortunes(atlas: &Atlas, before: &Percept, now: &Percept, victim: &str, lines: &mut Lines) {
    let attacker = now.hurt.and_then(|hurt| hurt.by).map(|agent| atlas.player(agent).id);
    let damage_type = now.hurt.map_or(NONE.into(), |hurt| atlas.damage_type(hurt.cause));
    if let Some(hurt) = now.hurt.filter(|hurt| hurt.damage > 0.0) {
        let damage = wire::points(hurt.damage);
        lines
            .add("DAM")
            .with("Damage", damage)
            .with("DamageType", &damage_type)
            .with_any("Instigator", attacker.as_ref());
    }
    let Some(body) = now.body else {
        if before.body.is_some() {
            lines
                .add("DIE")
                .with("Killer", attacker.as_deref().unwrap_or(NONE))
                .with("DamageType", damage_type);
        }
        return;
    };
    if let Some(strike) = body.struck {
        let damage = wire::points(strike.damage);
        lines
            .add("HIT")
            .with("Id", victim)
            .with("Damage", damage)
            .with("DamageType", atlas.damage_type(strike.cause));
    }
    let mut item = |kind: &str, name: Name| {
        _ = lines.add(kind).with("Id", atlas.held_id(name)).with("Class", atlas::class(name))
    };
    let is_new =
        |name: &Name| body.took != Some(*name) && before.weapons.iter().all(|held| held.name != *name);
    now.weapons
        .iter()
        .map(|held| held.name)
        .filter(is_new)
        .chain(body.took)
        .for_each(|name| item("AIN", name));
    if let Some(weapon) = body.weapon.filter(|_| before.body.map(|body| body.weapon) != Some(body.weapon)) {
        item("CWP", weapon);
    }
}

fn warning(outlook: &Outlook, body: &OwnBody, warning: Warning, lines: &mut Lines) {
    let (atlas, here) = (&outlook.atlas, outlook.atlas.location(body.position));
    match warning {
        Warning::Wall { direction } => {
            lines
                .add("WAL")
                .with("Id", atlas.id("LevelInfo", 0))
                .with("Normal", Vector(-direction))
                .with("Location", here);
        }
        Warning::Bump { direction, .. } => {
            let touching = body.position + direction * 2.0 * Body::RADIUS;
            let other = outlook.body_at(touching);
            let location = atlas.location(other.map_or(touching, |track| track.seen.position));
            lines
                .add("BMP")
                .with("Id", other.map_or(NONE, |track| &track.player.id))
                .with("Location", location);
        }
        Warning::Ledge { fell } => _ = lines.add("FAL").with("Fell", truth(fell)).with("Location", here),
        Warning::Incoming { from, seconds } => {
            lines.add("PRJ").with("Time", Decimal(seconds.into())).with("Direction", Rotation::along(from));
        }
        _ => {}
    }
}

/// The nearest of each kind, since a crowd makes hundreds.
fn sounds(outlook: &Outlook, body: &OwnBody, lines: &mut Lines) {
    let (atlas, mut heard) = (&outlook.atlas, outlook.percept.sounds.clone());
    let offset = |sound: &Sound| -> Vec3 { atlas.stage.space.offset(body.position, sound.position) };
    heard.sort_by(|a, b| a.kind.cmp(&b.kind).then(offset(a).length().total_cmp(&offset(b).length())));
    heard.dedup_by_key(|sound| sound.kind);
    for sound in &heard {
        let mut line = lines.add(if sound.kind == Sound::PICK_UP { "HRP" } else { "HRN" });
        if sound.kind == Sound::PICK_UP {
            line.with("Player", outlook.body_at(sound.position).map_or(NONE, |track| &track.player.id));
        } else {
            line.with("SourceClass", wire::word(sound.kind.as_str()));
        }
        line.with("Rotation", Rotation::along(offset(sound)));
    }
}

pub(super) fn chat(atlas: &Atlas, speaker: AgentId, is_for_side: bool, text: &str, lines: &mut Lines) {
    let name = atlas.player(speaker).name;
    lines.add(if is_for_side { "VMT" } else { "VMS" }).with("String", format_args!("{name}: {text}"));
}

fn order_number(order: Order) -> u8 {
    match order {
        Order::Defend => 0,
        Order::Hold => 1,
        Order::Cover => 3,
        Order::CarryOn => 4,
    }
}

pub(super) fn assignment(atlas: &Atlas, order: &Assign, lines: &mut Lines) {
    let (job, object) = match order.assignment {
        Assignment::Watch(object) => ("Watch", Some(object)),
        Assignment::Pursue(object) => ("Pursue", Some(object)),
        _ => ("Roam", None),
    };
    let home = || Some(atlas.stage.object(object?)?.home);
    let place = order.directions.map(|directions| directions.go).or_else(home);
    lines
        .add("ASG")
        .with("Type", job)
        .with_any("Id", object.and_then(|object| atlas.thing(object)).map(|thing| &thing.id))
        .with_any("Location", place.map(|place| atlas.location(place)));
}
