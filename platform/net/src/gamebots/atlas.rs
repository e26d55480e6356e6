//! The protocol's ids and units for all that is in a run. Nothing here tells where anybody is.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock};

use glam::Vec3;
use greenroom_engine::society::Society;
use greenroom_world::bodies::{Body, Item};
use greenroom_world::games::{Ctf, Goal};
use greenroom_world::{AgentId, Name, Object, Scene, Stage};

use super::wire;
use super::wire::{Lines, Vector};

/// At the default speed a bot then runs 400 units a second, as in the original.
const UNITS_PER_METRE: f32 = 100.0;
/// A body's place is its middle. All else is put as high, since clients measure their way to it in three dimensions.
pub(super) const MIDDLE: Vec3 = Vec3::new(0.0, 0.0, Body::HEIGHT / 2.0);

pub(super) struct Atlas {
    pub(super) stage: Arc<Stage>,
    pub(super) level: String,
    /// The middle of the map, where the original viewer looks.
    origin: Vec3,
    /// In order of `y`.
    pub(super) nodes: Vec<Vec3>,
    things: BTreeMap<Name, Thing>,
    items: BTreeMap<Name, String>,
    /// By id, in lower case.
    index: HashMap<String, Entry>,
    players: RwLock<BTreeMap<AgentId, Player>>,
}

/// One of the game's objects.
pub(super) struct Thing {
    pub(super) id: String,
    pub(super) shape: Shape,
    pub(super) subject: Name,
}

/// Which message lists an object.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Flag,
    ControlPoint,
    Load,
    Landmark,
}

#[derive(Clone)]
pub(super) struct Player {
    pub(super) id: Arc<str>,
    pub(super) name: Arc<str>,
}

/// What an id stands for, players aside.
#[derive(Clone, Copy)]
pub(super) enum Entry {
    Node(Vec3),
    Object(Name),
    Item(Name),
}

impl Atlas {
    pub(super) fn new(society: &Society, scene: &Scene) -> Self {
        let stage = society.setting.stage.clone();
        let map =
            society.resolved["world"]["map"].as_str().and_then(|map| Path::new(map).file_stem()?.to_str());
        let level = map.map(wire::word).filter(|level| !level.is_empty()).unwrap_or_else(|| "level".into());
        let (mut counts, mut index) = (BTreeMap::<String, usize>::new(), HashMap::new());
        let mut enter = |class: String, first: usize, entry| {
            let next = counts.entry(class.clone()).or_insert(first);
            let id = format!("{level}.{class}{next}");
            *next += 1;
            index.insert(id.to_ascii_lowercase(), entry);
            id
        };
        let mut thing = |object: &Object| {
            let shape = shape(object, &stage);
            let class = match shape {
                Shape::Flag => "CTFFlag".into(),
                Shape::ControlPoint => "ControlPoint".into(),
                _ if object.kind == Ctf::BASE => "FlagBase".into(),
                _ => class_name(object.kind),
            };
            (
                object.id,
                Thing { id: enter(class, 0, Entry::Object(object.id)), shape, subject: object.subject() },
            )
        };
        let things = scene.objects.iter().map(&mut thing).collect();
        // Number 0 is the one in a bot's hands.
        let item = |item: &Item| (item.id, enter(class_name(item.kind), 1, Entry::Item(item.id)));
        let items = stage.items.iter().map(item).collect();
        let mut nodes = stage.space.points().to_vec();
        nodes.sort_by(|a, b| a.y.total_cmp(&b.y));
        let origin =
            stage.space.extent().map_or(Vec3::ZERO, |extent| (extent.size / 2.0).extend(0.0)) - MIDDLE;
        Self { stage, level, origin, nodes, things, items, index, players: RwLock::default() }
    }

    pub(super) fn greeting(&self, society: &Society, most_bots: usize) -> Lines {
        let (rulebook, mut lines) = (&self.stage.rulebook, Lines::default());
        let has = |shape| self.things.values().any(|thing| thing.shape == shape);
        let game = match () {
            () if rulebook.free_for_all => "BotDeathMatchPlus",
            () if has(Shape::Flag) => "BotCTF",
            () if has(Shape::ControlPoint) => "BotDomination",
            () => "BotTeamGame",
        };
        let (minutes, limit) =
            ((society.setting.duration.as_seconds() / 60.0).ceil(), rulebook.score_limit.unwrap_or(0));
        let mut line = lines.add("NFO");
        line.with("Gametype", game).with("Level", &self.level).with("TimeLimit", minutes);
        if rulebook.free_for_all {
            line.with("FragLimit", limit);
        } else {
            line.with("GoalTeamScore", limit)
                .with("MaxTeams", rulebook.sides.len())
                .with("MaxTeamSize", most_bots);
        }
        drop(line);
        lines
    }

    /// The `Location` of what stands at `feet`.
    pub(super) fn location(&self, feet: Vec3) -> Vector {
        Vector((feet - self.origin) * UNITS_PER_METRE)
    }

    /// Where the feet are of what is at a `Location`.
    pub(super) fn feet(&self, location: Vec3) -> Vec3 {
        location / UNITS_PER_METRE + self.origin
    }

    pub(super) fn velocity(velocity: Vec3) -> Vector {
        Vector(velocity * UNITS_PER_METRE)
    }

    pub(super) fn id(&self, class: &str, number: usize) -> String {
        format!("{}.{class}{number}", self.level)
    }

    pub(super) fn node_id(&self, number: usize) -> String {
        self.id("PathNode", number)
    }

    pub(super) fn thing(&self, object: Name) -> Option<&Thing> {
        self.things.get(&object)
    }

    pub(super) fn item_id(&self, item: Name) -> &str {
        self.items.get(&item).map_or(wire::NONE, String::as_str)
    }

    /// The id of a weapon or another item that a bot has.
    pub(super) fn held_id(&self, kind: Name) -> String {
        self.id(&class_name(kind), 0)
    }

    pub(super) fn look_up(&self, id: &str) -> Option<Entry> {
        let id = id.to_ascii_lowercase();
        let node = || {
            id.strip_prefix(&self.level.to_ascii_lowercase())?
                .strip_prefix(".pathnode")?
                .parse::<usize>()
                .ok()
        };
        self.index.get(&id).copied().or_else(|| self.nodes.get(node()?).copied().map(Entry::Node))
    }

    /// Numbers any bodies that are new. Done between ticks, it gives the same numbers on any threads.
    pub(super) fn enrol(&self, scene: &Scene) {
        let mut players = self.players.write().unwrap_or_else(PoisonError::into_inner);
        for body in &scene.bodies {
            let number = players.len();
            players.entry(body.id).or_insert_with(|| {
                let name = Some(wire::word(body.id.as_str())).filter(|name| !name.is_empty());
                let name = name.unwrap_or_else(|| format!("player{number}")).into();
                Player { id: self.id("RemoteBot", number).into(), name }
            });
        }
    }

    pub(super) fn player(&self, agent: AgentId) -> Player {
        let known = self.players.read().unwrap_or_else(PoisonError::into_inner).get(&agent).cloned();
        known.unwrap_or_else(|| Player { id: wire::NONE.into(), name: wire::word(agent.as_str()).into() })
    }

    /// The player with this id or name.
    pub(super) fn player_called(&self, text: &str) -> Option<AgentId> {
        let players = self.players.read().unwrap_or_else(PoisonError::into_inner);
        let is_meant = |player: &Player| player.id.eq_ignore_ascii_case(text) || *player.name == *text;
        players.iter().find(|(_, player)| is_meant(player)).map(|(agent, _)| *agent)
    }

    /// The nearest of the engine's types of damage.
    pub(super) fn damage_type(&self, cause: Name) -> String {
        match self.stage.rulebook.weapons.iter().find(|weapon| weapon.name == cause) {
            Some(weapon) if weapon.speed > 0.0 => "RocketDeath".into(),
            Some(_) => "shot".into(),
            None if cause == "fall" => "Fell".into(),
            None => wire::word(cause.as_str()),
        }
    }
}

fn shape(object: &Object, stage: &Stage) -> Shape {
    let mut goals = stage.rulebook.objectives.iter().map(|objective| objective.goal);
    match () {
        () if object.kind == Ctf::FLAG && object.side.is_some() => Shape::Flag,
        () if goals
            .clone()
            .any(|goal| matches!(goal, Goal::Control { object: own, .. } if own == object.id)) =>
        {
            Shape::ControlPoint
        }
        () if goals.any(|goal| goal.load() == Some(object.id)) => Shape::Load,
        () => Shape::Landmark,
    }
}

/// The original clients know a weapon by `Bubble` or `Goo` in its id, whatever our theme.
fn class_name(kind: Name) -> String {
    let capitalised = |part: &str| part[..1].to_ascii_uppercase() + &part[1..];
    match kind.as_str() {
        "pistol" => "BubblePistol".into(),
        "rifle" => "BubbleRifle".into(),
        "launcher" => "GooWand".into(),
        other => {
            let parts =
                other.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
            let name = wire::word(&parts.map(capitalised).collect::<String>());
            if name.ends_with(|letter: char| letter.is_ascii_alphabetic()) { name } else { name + "Thing" }
        }
    }
}

/// BODbot seeks `goowand` in lower case.
pub(super) fn class(kind: Name) -> String {
    format!("Greenroom.{}", class_name(kind).replace("GooWand", "goowand"))
}
