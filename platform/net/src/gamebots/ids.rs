//! Translates between a run and the protocol: ids such as `bastion.CTFFlag0`, and Unreal's units of length.
//!
//! All bots share one table. It holds only what is on the map, so it cannot tell a bot where anybody is.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock};

use glam::Vec3;
use greenroom_engine::society::Society;
use greenroom_world::bodies::Body;
use greenroom_world::{AgentId, Name, Scene, Stage};

use super::classes::{ObjectRole, class_name};
use super::wire::{self, Lines, Vector};

/// At the default speed a bot then runs 400 units a second, as in the original.
const UNITS_PER_METRE: f32 = 100.0;
/// From a body's feet to its middle, which is its `Location`. Everything else is raised as much, because clients
/// measure distances in three dimensions.
pub(super) const FEET_TO_MIDDLE: Vec3 = Vec3::new(0.0, 0.0, Body::HEIGHT / 2.0);
/// The number in the id of an item that a bot holds. Those on the map are numbered from the next.
const HELD_ITEM_NUMBER: usize = 0;

/// The protocol's id for everything in a run.
pub(super) struct IdTable {
    pub(super) stage: Arc<Stage>,
    /// The map's name, with which every id begins.
    pub(super) level: String,
    /// The position whose `Location` is zero. It is the middle of the map, where the original viewer looks.
    origin: Vec3,
    /// The navigation points, in order of `y`. A point's index is the number in its id.
    pub(super) nodes: Vec<Vec3>,
    objects: BTreeMap<Name, ObjectInfo>,
    item_ids: BTreeMap<Name, String>,
    /// The objects and pick-ups, by id in lower case.
    entities: HashMap<String, Entity>,
    players: RwLock<BTreeMap<AgentId, Player>>,
}

/// One of the game's objects, as clients know it.
pub(super) struct ObjectInfo {
    pub(super) id: String,
    pub(super) role: ObjectRole,
    /// The subject of events about the object.
    pub(super) subject: Name,
}

/// A body, as clients know it.
#[derive(Clone)]
pub(super) struct Player {
    pub(super) id: Arc<str>,
    pub(super) name: Arc<str>,
}

/// What an id stands for, if it is not a player's.
#[derive(Clone, Copy)]
pub(super) enum Entity {
    Node(Vec3),
    Object(Name),
    Item(Name),
}

/// Gives out ids of the form `LEVEL.CLASSn`, and counts each class separately.
struct IdAllocator<'a> {
    level: &'a str,
    next_numbers: BTreeMap<String, usize>,
    entities: HashMap<String, Entity>,
}

impl IdAllocator<'_> {
    fn allocate(&mut self, class: String, first_number: usize, entity: Entity) -> String {
        let number = self.next_numbers.entry(class.clone()).or_insert(first_number);
        let id = format!("{}.{class}{number}", self.level);
        *number += 1;
        self.entities.insert(id.to_ascii_lowercase(), entity);
        id
    }
}

impl IdTable {
    pub(super) fn new(society: &Society, scene: &Scene) -> Self {
        let stage = society.setting.stage.clone();
        let level = level_name(society);
        let mut ids = IdAllocator { level: &level, next_numbers: BTreeMap::new(), entities: HashMap::new() };
        let mut objects = BTreeMap::new();
        for object in &scene.objects {
            let role = ObjectRole::of(object, &scene.objects, &stage.rulebook);
            let id = ids.allocate(role.class_name(object.kind), 0, Entity::Object(object.id));
            objects.insert(object.id, ObjectInfo { id, role, subject: object.subject() });
        }
        let mut item_ids = BTreeMap::new();
        for item in &stage.items {
            let id = ids.allocate(class_name(item.kind), HELD_ITEM_NUMBER + 1, Entity::Item(item.id));
            item_ids.insert(item.id, id);
        }
        let entities = ids.entities;
        let mut nodes = stage.space.points().to_vec();
        nodes.sort_by(|a, b| a.y.total_cmp(&b.y));
        let centre = stage.space.extent().map_or(Vec3::ZERO, |extent| (extent.size / 2.0).extend(0.0));
        let origin = centre - FEET_TO_MIDDLE;
        Self { stage, level, origin, nodes, objects, item_ids, entities, players: RwLock::default() }
    }

    /// The `NFO` message that every client gets first.
    pub(super) fn greeting(&self, society: &Society, max_bots: usize) -> Lines {
        let rulebook = &self.stage.rulebook;
        let minutes = (society.setting.duration.as_seconds() / 60.0).ceil();
        let score_limit = rulebook.score_limit.unwrap_or(0);
        let mut lines = Lines::default();
        let mut line = lines.add("NFO");
        line.with("Gametype", self.game_type()).with("Level", &self.level).with("TimeLimit", minutes);
        if rulebook.free_for_all {
            line.with("FragLimit", score_limit);
        } else {
            line.with("GoalTeamScore", score_limit)
                .with("MaxTeams", rulebook.sides.len())
                .with("MaxTeamSize", max_bots);
        }
        drop(line);
        lines
    }

    /// The nearest of the original's four games.
    fn game_type(&self) -> &'static str {
        let has = |role| self.objects.values().any(|object| object.role == role);
        if self.stage.rulebook.free_for_all {
            "BotDeathMatchPlus"
        } else if has(ObjectRole::Flag) {
            "BotCTF"
        } else if has(ObjectRole::ControlPoint) {
            "BotDomination"
        } else {
            "BotTeamGame"
        }
    }

    /// The `Location` of something whose feet are at `position`.
    pub(super) fn location(&self, position: Vec3) -> Vector {
        Vector((position - self.origin) * UNITS_PER_METRE)
    }

    /// The inverse of [`Self::location`].
    pub(super) fn position(&self, location: Vec3) -> Vec3 {
        location / UNITS_PER_METRE + self.origin
    }

    pub(super) fn length(metres: f32) -> f32 {
        metres * UNITS_PER_METRE
    }

    pub(super) fn velocity(metres_per_second: Vec3) -> Vector {
        Vector(metres_per_second * UNITS_PER_METRE)
    }

    pub(super) fn id(&self, class: &str, number: usize) -> String {
        format!("{}.{class}{number}", self.level)
    }

    pub(super) fn node_id(&self, index: usize) -> String {
        self.id("PathNode", index)
    }

    pub(super) fn object(&self, object: Name) -> Option<&ObjectInfo> {
        self.objects.get(&object)
    }

    pub(super) fn has_role(&self, object: Name, role: ObjectRole) -> bool {
        self.object(object).is_some_and(|info| info.role == role)
    }

    pub(super) fn item_id(&self, item: Name) -> &str {
        self.item_ids.get(&item).map_or(wire::NONE, String::as_str)
    }

    /// The id of a weapon or another item that a bot holds.
    pub(super) fn held_id(&self, kind: Name) -> String {
        self.id(&class_name(kind), HELD_ITEM_NUMBER)
    }

    /// What has this id, in any letter case.
    pub(super) fn look_up(&self, id: &str) -> Option<Entity> {
        let id = id.to_ascii_lowercase();
        if let Some(&entity) = self.entities.get(&id) {
            return Some(entity);
        }
        let number = id.strip_prefix(&self.level.to_ascii_lowercase())?.strip_prefix(".pathnode")?;
        let index: usize = number.parse().ok()?;
        self.nodes.get(index).copied().map(Entity::Node)
    }

    /// Gives an id to each body that is new. Call it between ticks, so that the ids do not depend on thread timing.
    pub(super) fn add_new_players(&self, scene: &Scene) {
        let mut players = self.players.write().unwrap_or_else(PoisonError::into_inner);
        for body in &scene.bodies {
            let number = players.len();
            players.entry(body.id).or_insert_with(|| self.new_player(body.id, number));
        }
    }

    fn new_player(&self, agent: AgentId, number: usize) -> Player {
        let mut name = wire::word(agent.as_str());
        if name.is_empty() {
            name = format!("player{number}");
        }
        Player { id: self.id("RemoteBot", number).into(), name: name.into() }
    }

    /// An agent's id and name. The id is `None` if the agent has never had a body.
    pub(super) fn player(&self, agent: AgentId) -> Player {
        match self.players.read().unwrap_or_else(PoisonError::into_inner).get(&agent) {
            Some(player) => player.clone(),
            None => Player { id: wire::NONE.into(), name: wire::word(agent.as_str()).into() },
        }
    }

    pub(super) fn find_player(&self, id_or_name: &str) -> Option<AgentId> {
        let players = self.players.read().unwrap_or_else(PoisonError::into_inner);
        let (agent, _) = players
            .iter()
            .find(|(_, player)| player.id.eq_ignore_ascii_case(id_or_name) || *player.name == *id_or_name)?;
        Some(*agent)
    }

    /// The nearest of Unreal's types of damage.
    pub(super) fn damage_type(&self, cause: Name) -> String {
        match self.stage.rulebook.weapons.iter().find(|weapon| weapon.name == cause) {
            Some(weapon) if weapon.speed > 0.0 => "RocketDeath".into(),
            Some(_) => "shot".into(),
            None if cause == "fall" => "Fell".into(),
            None => wire::word(cause.as_str()),
        }
    }
}

/// The stem of the map's file name, as one word.
fn level_name(society: &Society) -> String {
    let map = society.resolved["world"]["map"].as_str().unwrap_or_default();
    let stem = Path::new(map).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
    let name = wire::word(stem);
    if name.is_empty() { "level".into() } else { name }
}
