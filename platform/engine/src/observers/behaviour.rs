//! `behaviour.csv`: what somebody who watched the whole match could note of each player, once a second.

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
use greenroom_world::{AgentId, ObjectState, Problem, Scene, Side, Stage};

use crate::records::{Observer, Records, RunFolder};
use crate::society::Society;

const FILE: &str = "behaviour.csv";
const EVERY_TICKS: u64 = 10;
/// The columns after `time`, `agent` and `side`.
const OWN_COLUMNS: [&str; 9] = ["x", "y", "health", "points", "score", "shots", "using", "carrying", "foes"];
/// What there is to go for, and then the two bases.
pub const WAYS: [&str; 10] = [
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
const ATTACK: usize = 0;
const DEFEND: usize = 1;
const ESCORT: usize = 2;
const CHASE: usize = 3;
const RETURN: usize = 4;
const USE: usize = 5;
pub const OWN_BASE: usize = 8;

/// The path itself, or if it is a run's folder, the file in that.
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
    if let Some(start) = torn_row(&text) {
        let source = files::printable(&path.display().to_string());
        tracing::warn!("{source}: the last row is left out, as the run ended while writing it");
        text.truncate(start);
    }
    Spreadsheet::new(path.display(), text, layout)
}

fn heading_line() -> String {
    format!("time,agent,side,{},{}\n", OWN_COLUMNS.join(","), WAYS.join(","))
}

/// Where the last row starts, if a run wrote the file and was killed in the middle of that row.
fn torn_row(text: &str) -> Option<usize> {
    let headings = heading_line();
    let start = text.rfind('\n')? + 1;
    let row = &text[start..];
    if row.is_empty() || !text.starts_with(&headings) {
        return None;
    }
    // An editor may only have dropped the last line break. A whole row ends with the distances to the two
    // bases, which have one decimal, or are both empty.
    let has_every_cell = row.matches(',').count() >= headings.matches(',').count();
    let ends_well = matches!(row.as_bytes(), [.., b'.', b'0'..=b'9'] | [.., b',', b',']);
    if has_every_cell && ends_well { None } else { Some(start) }
}

pub struct Behaviour {
    stage: Arc<Stage>,
    is_listed: bool,
    /// Each player's since its last row.
    shots: BTreeMap<AgentId, u32>,
    rows: String,
}

impl Behaviour {
    pub fn new(society: &Society) -> Self {
        let is_listed = society.agents().count() <= MAX_LISTED_AGENTS;
        Self { stage: society.setting.stage.clone(), is_listed, shots: BTreeMap::new(), rows: heading_line() }
    }

    fn add_row(&mut self, body: &Body, scene: &Scene) {
        let (Stage { space, rulebook, .. }, here) = (&*self.stage, body.position);
        let foes = scene.bodies.iter().filter(|other| {
            other.id != body.id && other.is_alive() && rulebook.are_foes(body.side, other.side)
        });
        let is_in_view = |place: Vec3| {
            space.offset(here, place).length() <= scene.physics.sight
                && space.is_clear(here + Body::EYE, place + Body::EYE)
        };
        let is_carrying = scene.objects.iter().any(|object| object.carrier == Some(body.id));
        let rows = &mut self.rows;
        rows.extend([
            itoa::Buffer::new().format(scene.time.tick() / EVERY_TICKS),
            ",",
            body.id.as_str(),
            ",",
            body.side.name().as_str(),
        ]);
        [here.x, here.y].into_iter().for_each(|metres| add_tenths(rows, metres));
        for number in [
            (body.health * 100.0).ceil() as i64,
            body.points,
            scene.scores.of(body.side),
            self.shots.remove(&body.id).unwrap_or(0).into(),
            body.deed.is_some().into(),
            is_carrying.into(),
            foes.clone().filter(|foe| body.is_alive() && is_in_view(foe.position)).count() as i64,
        ] {
            rows.extend([",", itoa::Buffer::new().format(number)]);
        }
        let mut ways = [f32::INFINITY; WAYS.len()];
        let mut note = |(way, place): (usize, Vec3)| {
            // No route is shorter than the straight line.
            if space.offset(place, here).length() < ways[way] {
                ways[way] = ways[way].min(space.distance(place, here));
            }
        };
        if body.is_alive() {
            let own = rulebook.objectives.iter().filter(|objective| objective.side == body.side);
            own.filter_map(|objective| opening(objective, body, scene)).for_each(&mut note);
            foes.for_each(|foe| note((USE + 1, foe.position)));
            scene.items.iter().filter(|item| item.is_there).for_each(|item| note((USE + 2, item.position)));
            let bases = space.marks().iter().filter(|mark| mark.kind == Mark::BASE);
            bases
                .for_each(|base| note((OWN_BASE + usize::from(base.side != Some(body.side)), base.position)));
        }
        ways.into_iter().for_each(|metres| add_tenths(rows, metres));
        rows.push('\n');
    }
}

/// What an objective gives a player to go for now, and where that is.
fn opening(objective: &Objective, body: &Body, scene: &Scene) -> Option<(usize, Vec3)> {
    let find =
        |id| scene.objects.iter().find(|object| object.id == id && object.state != ObjectState::STOWED);
    let object = find(objective.goal.object()?)?;
    let is_in_force =
        objective.applies_in(scene.phase) && objective.state.is_none_or(|state| state == object.state);
    let way = match (objective.goal, object.carrier) {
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
    is_in_force.then_some((way, object.position))
}

/// Adds a cell, which is empty for infinity. This is much quicker than formatting a float.
fn add_tenths(rows: &mut String, metres: f32) {
    rows.push_str(if metres <= -0.05 { ",-" } else { "," });
    if metres.is_finite() {
        let tenths = (f64::from(metres.abs() * 10.0) + 0.5) as u64;
        rows.extend([itoa::Buffer::new().format(tenths / 10), "."]);
        rows.push(char::from(b'0' + (tenths % 10) as u8));
    }
}

impl Observer for Behaviour {
    fn scene(&mut self, scene: &Scene, records: &mut Records) {
        if !self.is_listed || !records.are_kept() {
            return;
        }
        scene
            .bodies
            .iter()
            .filter(|body| body.is_firing)
            .for_each(|body| *self.shots.entry(body.id).or_default() += 1);
        if scene.time.tick().is_multiple_of(EVERY_TICKS) {
            scene
                .bodies
                .iter()
                .filter(|body| body.side != Side::Green)
                .for_each(|body| self.add_row(body, scene));
            records.append(FILE, self.rows.as_bytes());
            self.rows.clear();
        }
    }
}
