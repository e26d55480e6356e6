//! Writing and opening `behaviour.csv`, which has a row for each player in each second.
//!
//! A row holds only what a spectator of the whole match could note. `greenroom infer` and `greenroom compare` read it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;
use greenroom_agents::runtime::MAX_LISTED_AGENTS;
use greenroom_config::files;
use greenroom_config::spreadsheet::{Layout, Spreadsheet};
use greenroom_world::bodies::Body;
use greenroom_world::games::{Goal, Objective};
use greenroom_world::spaces::Mark;
use greenroom_world::{AgentId, Name, Object, ObjectState, Problem, Scene, Side, Stage};

use crate::records::{Observer, Records, RunFolder};
use crate::society::Society;

const FILE: &str = "behaviour.csv";
/// One second.
const TICKS_PER_ROW: u64 = 10;
/// The columns after `time`, `agent` and `side`.
const OWN_COLUMNS: [&str; 9] = ["x", "y", "health", "points", "score", "shots", "using", "carrying", "foes"];
/// The last columns: the length of the route to the nearest target of each kind, and then to the two bases.
pub const DISTANCE_COLUMNS: [&str; 10] = [
    "to_attack",
    "to_defend",
    "to_escort",
    "to_chase",
    "to_return",
    "to_use",
    "to_foe",
    "to_item",
    "to_own_base",
    "to_foe_base",
];
// Indices in `DISTANCE_COLUMNS`.
const ATTACK: usize = 0;
const DEFEND: usize = 1;
const ESCORT: usize = 2;
const CHASE: usize = 3;
const RETURN: usize = 4;
const USE: usize = 5;
const FOE: usize = 6;
const ITEM: usize = 7;
/// The index of `to_own_base` in [`DISTANCE_COLUMNS`]. The columns before it are the targets that a player chooses between.
pub const OWN_BASE: usize = 8;
const FOE_BASE: usize = 9;

/// The `behaviour.csv` in `path` if that is a folder, or else `path` itself. A run of a newer format is refused.
pub fn file_at(path: &Path) -> Result<PathBuf, Problem> {
    RunFolder::open(path)?;
    Ok(if path.is_dir() { path.join(FILE) } else { path.to_owned() })
}

/// Opens a CSV file, or the `behaviour.csv` of a run's folder.
pub fn open(path: &Path, layout: &Layout) -> Result<Spreadsheet, Problem> {
    let path = file_at(path)?;
    if let Some(run) = RunFolder::open(&path)? {
        run.warn_if_incomplete();
    }
    let mut text = files::read_text(&path)?;
    if let Some(start) = torn_row_start(&text) {
        let source = files::printable(&path.display().to_string());
        tracing::warn!("{source}: the last row is left out, as the run ended while writing it");
        text.truncate(start);
    }
    Spreadsheet::new(path.display(), text, layout)
}

fn heading_line() -> String {
    format!("time,agent,side,{},{}\n", OWN_COLUMNS.join(","), DISTANCE_COLUMNS.join(","))
}

/// Where the last row starts, if a run wrote the file and was killed in the middle of that row.
fn torn_row_start(text: &str) -> Option<usize> {
    let headings = heading_line();
    let start = text.rfind('\n')? + 1;
    let row = &text[start..];
    if row.is_empty() || !text.starts_with(&headings) {
        return None;
    }
    // A text editor may only have dropped the last line break. A whole row ends with the distances to the two
    // bases, which have one decimal, or are both empty.
    let has_every_cell = row.matches(',').count() >= headings.matches(',').count();
    let ends_well = matches!(row.as_bytes(), [.., b'.', b'0'..=b'9'] | [.., b',', b',']);
    if has_every_cell && ends_well { None } else { Some(start) }
}

/// The objects that are not stowed, by id.
type ObjectsInPlay<'a> = BTreeMap<Name, &'a Object>;

/// The observer that writes `behaviour.csv`.
pub struct Behaviour {
    stage: Arc<Stage>,
    /// False in a society that is too large to list, for which nothing is written.
    is_listed: bool,
    /// The shots that each player has fired since its last row.
    shots: BTreeMap<AgentId, u32>,
    /// The text that is still to be written. Reused between seconds, to avoid an allocation.
    rows: String,
}

impl Behaviour {
    /// The observer for one run of `society`.
    pub fn new(society: &Society) -> Self {
        let is_listed = society.agents().count() <= MAX_LISTED_AGENTS;
        Self { stage: society.setting.stage.clone(), is_listed, shots: BTreeMap::new(), rows: heading_line() }
    }

    fn add_row(&mut self, body: &Body, scene: &Scene, objects: &ObjectsInPlay) {
        let second = scene.time.tick() / TICKS_PER_ROW;
        let health_percent = (body.health * 100.0).ceil() as i64;
        let shots = self.shots.remove(&body.id).unwrap_or(0);
        let is_carrying = scene.objects.iter().any(|object| object.carrier == Some(body.id));
        let whole_numbers = [
            health_percent,
            body.points,
            scene.scores.of(body.side),
            shots.into(),
            body.deed.is_some().into(),
            is_carrying.into(),
            self.count_foes_in_view(body, scene) as i64,
        ];
        let distances = self.distances_to_targets(body, scene, objects);

        let rows = &mut self.rows;
        rows.push_str(itoa::Buffer::new().format(second));
        rows.extend([",", body.id.as_str(), ",", body.side.name().as_str()]);
        add_metres_cell(rows, body.position.x);
        add_metres_cell(rows, body.position.y);
        for number in whole_numbers {
            rows.extend([",", itoa::Buffer::new().format(number)]);
        }
        for metres in distances {
            add_metres_cell(rows, metres);
        }
        rows.push('\n');
    }

    fn living_foes<'a>(&'a self, body: &'a Body, scene: &'a Scene) -> impl Iterator<Item = &'a Body> {
        scene.bodies.iter().filter(move |other| {
            other.id != body.id && other.is_alive() && self.stage.rulebook.are_foes(body.side, other.side)
        })
    }

    /// The foes that are within sight and not behind anything, whichever way the body faces.
    fn count_foes_in_view(&self, body: &Body, scene: &Scene) -> usize {
        if !body.is_alive() {
            return 0;
        }
        let space = &self.stage.space;
        let is_in_view = |foe: &&Body| {
            space.offset(body.position, foe.position).length() <= scene.physics.sight
                && space.is_clear(body.position + Body::EYE, foe.position + Body::EYE)
        };
        self.living_foes(body, scene).filter(is_in_view).count()
    }

    /// The value of each of `DISTANCE_COLUMNS`, in metres. It is infinite where there is no such target, or the body is dead.
    fn distances_to_targets(
        &self,
        body: &Body,
        scene: &Scene,
        objects: &ObjectsInPlay,
    ) -> [f32; DISTANCE_COLUMNS.len()] {
        let mut distances = [f32::INFINITY; DISTANCE_COLUMNS.len()];
        if !body.is_alive() {
            return distances;
        }
        let Stage { space, rulebook, .. } = &*self.stage;
        let mut add_target = |column: usize, place: Vec3| {
            // No route is shorter than the straight line, so most targets need no search.
            if space.offset(place, body.position).length() < distances[column] {
                distances[column] = distances[column].min(space.distance(place, body.position));
            }
        };
        for objective in rulebook.objectives.iter().filter(|objective| objective.side == body.side) {
            if let Some((column, place)) = target_of(objective, body, scene, objects) {
                add_target(column, place);
            }
        }
        for foe in self.living_foes(body, scene) {
            add_target(FOE, foe.position);
        }
        for item in scene.items.iter().filter(|item| item.is_there) {
            add_target(ITEM, item.position);
        }
        for base in space.marks().iter().filter(|mark| mark.kind == Mark::BASE) {
            let column = if base.side == Some(body.side) { OWN_BASE } else { FOE_BASE };
            add_target(column, base.position);
        }
        distances
    }
}

/// The target that an objective gives a player now: its index in `DISTANCE_COLUMNS`, and its place.
fn target_of(
    objective: &Objective,
    body: &Body,
    scene: &Scene,
    objects: &ObjectsInPlay,
) -> Option<(usize, Vec3)> {
    let object = objects.get(&objective.goal.object()?)?;
    let is_in_force =
        objective.applies_in(scene.phase) && objective.state.is_none_or(|state| state == object.state);
    if !is_in_force {
        return None;
    }
    let column = match (objective.goal, object.carrier) {
        (Goal::Carry { .. }, None) => ATTACK,
        (Goal::Escort { .. }, Some(carrier)) if carrier != body.id => ESCORT,
        (Goal::Hold { .. }, Some(_)) => CHASE,
        (Goal::Hold { .. }, None) if object.state != ObjectState::DROPPED => DEFEND,
        (Goal::Reach { when, .. }, _) if object.state == when => RETURN,
        (Goal::Control { .. }, _) if object.state == body.side.name() => DEFEND,
        (Goal::Control { .. }, _) => ATTACK,
        (Goal::Use { holding: None, .. }, _) => USE,
        _ => return None,
    };
    Some((column, object.position))
}

/// Adds a cell with one decimal, or an empty one for infinity. This is much quicker than formatting a float.
fn add_metres_cell(rows: &mut String, metres: f32) {
    let rounds_below_zero = metres <= -0.05;
    rows.push_str(if rounds_below_zero { ",-" } else { "," });
    if metres.is_finite() {
        let tenths = (f64::from(metres.abs() * 10.0) + 0.5) as u64;
        rows.extend([itoa::Buffer::new().format(tenths / 10), "."]);
        rows.push(char::from(b'0' + (tenths % 10) as u8));
    }
}

impl Observer for Behaviour {
    fn scene(&mut self, scene: &Scene, records: &mut Records) {
        if !self.is_listed || !records.has_folder() {
            return;
        }
        for body in scene.bodies.iter().filter(|body| body.is_firing) {
            *self.shots.entry(body.id).or_default() += 1;
        }
        if scene.time.tick().is_multiple_of(TICKS_PER_ROW) {
            let in_play = scene.objects.iter().filter(|object| object.state != ObjectState::STOWED);
            let objects = in_play.map(|object| (object.id, object)).collect();
            for player in scene.bodies.iter().filter(|body| body.side != Side::Green) {
                self.add_row(player, scene, &objects);
            }
            records.append(FILE, self.rows.as_bytes());
            self.rows.clear();
        }
    }
}
