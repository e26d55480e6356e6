//! The viewer port: the whole scene, in the bots' syntax.

use std::sync::Arc;
use std::time::{Duration, Instant};

use greenroom_world::{ObjectState, Scene, Side, Sighting, Time};

use super::atlas::{Atlas, Shape};
use super::batch;
use super::connection::Connection;
use super::wire::{Decimal, Lines};

/// However fast the run, a viewer needs no more than this.
const SHOW_EVERY: Duration = Duration::from_millis(45);
const MAX_NODES: usize = 10_000;

#[derive(Default)]
pub(super) struct Viewers {
    known: Vec<Viewer>,
    shown_at: Option<Instant>,
}

struct Viewer {
    connection: Arc<Connection>,
    /// The time of its last batch, and its last `GAM`.
    has: Option<Time>,
    scores: String,
}

impl Viewers {
    pub(super) fn show(&mut self, open: Vec<Arc<Connection>>, scene: &Scene, atlas: &Atlas, is_last: bool) {
        self.known.retain(|viewer| !viewer.connection.is_closing());
        for connection in open {
            if !self.known.iter().any(|viewer| Arc::ptr_eq(&viewer.connection, &connection)) {
                self.known.push(Viewer { connection, has: None, scores: String::new() });
            }
        }
        let is_behind = |viewer: &Viewer| viewer.has != Some(scene.time) && viewer.connection.is_keeping_up();
        if !self.known.iter().any(is_behind)
            || !is_last && self.shown_at.is_some_and(|time| time.elapsed() < SHOW_EVERY)
        {
            return;
        }
        self.shown_at = Some(Instant::now());
        let (usual, scores) = (write(scene, atlas, false), scoreboard(scene, atlas));
        for viewer in self.known.iter_mut().filter(|viewer| is_behind(viewer)) {
            // The original viewer fails on a message in a batch that has no `Id`.
            if viewer.scores != scores.0 {
                viewer.connection.send(&scores);
                viewer.scores.clone_from(&scores.0);
            }
            // It keeps the nodes that it has been sent.
            let first = viewer.has.replace(scene.time).is_none().then(|| write(scene, atlas, true));
            viewer.connection.send_batch(first.as_ref().unwrap_or(&usual));
        }
    }
}

fn write(scene: &Scene, atlas: &Atlas, with_nodes: bool) -> Lines {
    let (mut lines, time) = (Lines::default(), Decimal(scene.time.as_seconds()));
    lines.add("BEG").with("Time", time);
    for body in scene.bodies.iter().filter(|body| body.is_alive()) {
        let mut seen = Sighting::new(Some(body.id), body.side, body.position, body.position);
        (seen.velocity, seen.facing, seen.weapon, seen.is_firing) =
            (body.velocity, body.facing, body.weapon, body.is_firing);
        batch::player(&mut lines.add("PLR"), atlas, &atlas.player(body.id), &seen, false);
    }
    for number in (0..atlas.nodes.len()).step_by(atlas.nodes.len() / MAX_NODES + 1).filter(|_| with_nodes) {
        batch::node(&mut lines, atlas, number, false);
    }
    for object in scene.objects.iter().filter(|object| object.state != ObjectState::STOWED) {
        batch::object(
            &mut lines,
            atlas,
            &object.into(),
            object.carrier.map(|agent| atlas.player(agent)),
            false,
        );
    }
    scene
        .items
        .iter()
        .filter(|item| item.is_there)
        .for_each(|item| batch::item(&mut lines, atlas, item, false));
    lines.add("END").with("Time", time);
    lines
}

fn scoreboard(scene: &Scene, atlas: &Atlas) -> Lines {
    let mut lines = Lines::default();
    let players =
        scene.bodies.iter().filter(|body| body.side != Side::Green).map(|body| (body.id, body.points));
    let points = scene
        .objects
        .iter()
        .filter(|object| atlas.thing(object.id).is_some_and(|thing| thing.shape == Shape::ControlPoint));
    let owners = points.map(|point| (point.id, Side::named(point.state.as_str())));
    batch::scoreboard(&mut lines.add("GAM"), atlas, scene.scores, players, owners);
    lines
}
