//! Feeds the viewer port, whose clients are sent the whole scene in the syntax of a bot's batch.

use std::sync::Arc;
use std::time::{Duration, Instant};

use greenroom_world::{ObjectState, Scene, Side, Sighting, Time};

use super::batch;
use super::classes::ObjectRole;
use super::connection::Connection;
use super::ids::IdTable;
use super::wire::{Decimal, Lines};

/// The least real time between two batches, however fast the run.
const MIN_INTERVAL: Duration = Duration::from_millis(45);
/// A map with more navigation points than this has them thinned out evenly.
const MAX_NODES: usize = 10_000;
/// A viewer has no body, so nothing is `Reachable`.
const IS_REACHABLE: bool = false;

#[derive(Default)]
pub(super) struct Viewers {
    viewers: Vec<Viewer>,
    last_sent_at: Option<Instant>,
}

struct Viewer {
    connection: Arc<Connection>,
    /// The time of the last batch that it was sent.
    last_batch: Option<Time>,
    /// The last `GAM` message that it was sent.
    last_scores: String,
}

impl Viewer {
    fn is_due(&self, scene: &Scene) -> bool {
        self.last_batch != Some(scene.time) && self.connection.is_keeping_up()
    }
}

impl Viewers {
    /// Sends the scene to each of the `open` connections that lacks it. The last scene ignores `MIN_INTERVAL`,
    /// but a viewer that is behind misses even that.
    pub(super) fn show(&mut self, open: Vec<Arc<Connection>>, scene: &Scene, ids: &IdTable, is_last: bool) {
        self.update_list(open);
        let is_too_soon = !is_last && self.last_sent_at.is_some_and(|time| time.elapsed() < MIN_INTERVAL);
        if is_too_soon || !self.viewers.iter().any(|viewer| viewer.is_due(scene)) {
            return;
        }
        self.last_sent_at = Some(Instant::now());
        let batch = scene_batch(scene, ids, false);
        let scores = scores_message(scene, ids);
        for viewer in self.viewers.iter_mut().filter(|viewer| viewer.is_due(scene)) {
            // `GAM` goes outside the batch, because the original viewer fails on a message in one that has no `Id`.
            if viewer.last_scores != scores.as_str() {
                viewer.connection.send(&scores);
                viewer.last_scores = scores.as_str().to_owned();
            }
            // The original viewer keeps the navigation points, so only the first batch has them.
            if viewer.last_batch.is_none() {
                viewer.connection.send_batch(&scene_batch(scene, ids, true));
            } else {
                viewer.connection.send_batch(&batch);
            }
            viewer.last_batch = Some(scene.time);
        }
    }

    fn update_list(&mut self, open: Vec<Arc<Connection>>) {
        self.viewers.retain(|viewer| !viewer.connection.is_closing());
        for connection in open {
            if !self.viewers.iter().any(|viewer| Arc::ptr_eq(&viewer.connection, &connection)) {
                self.viewers.push(Viewer { connection, last_batch: None, last_scores: String::new() });
            }
        }
    }
}

fn scene_batch(scene: &Scene, ids: &IdTable, with_nodes: bool) -> Lines {
    let time = Decimal(scene.time.as_seconds());
    let mut lines = Lines::default();
    lines.add("BEG").with("Time", time);
    for body in scene.bodies.iter().filter(|body| body.is_alive()) {
        let mut seen = Sighting::new(Some(body.id), body.side, body.position, body.position);
        seen.velocity = body.velocity;
        seen.facing = body.facing;
        seen.weapon = body.weapon;
        seen.is_firing = body.is_firing;
        batch::describe_player(&mut lines.add("PLR"), ids, &ids.player(body.id), &seen, IS_REACHABLE);
    }
    if with_nodes {
        let stride = ids.nodes.len() / MAX_NODES + 1;
        for index in (0..ids.nodes.len()).step_by(stride) {
            batch::write_node(&mut lines, ids, index, IS_REACHABLE);
        }
    }
    for object in scene.objects.iter().filter(|object| object.state != ObjectState::STOWED) {
        let holder = object.carrier.map(|agent| ids.player(agent));
        batch::write_object(&mut lines, ids, &object.into(), holder, IS_REACHABLE);
    }
    for item in scene.items.iter().filter(|item| item.is_there) {
        batch::write_item(&mut lines, ids, item, IS_REACHABLE);
    }
    lines.add("END").with("Time", time);
    lines
}

fn scores_message(scene: &Scene, ids: &IdTable) -> Lines {
    let player_points =
        scene.bodies.iter().filter(|body| body.side != Side::Green).map(|body| (body.id, body.points));
    let point_owners = scene
        .objects
        .iter()
        .filter(|object| ids.has_role(object.id, ObjectRole::ControlPoint))
        .map(|point| (point.id, ids.stage.rulebook.side_named(point.state.as_str())));
    let mut lines = Lines::default();
    batch::describe_scores(&mut lines.add("GAM"), ids, scene.scores, player_points, point_owners);
    lines
}
