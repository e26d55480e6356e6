//! What must hold in every run, whatever goes wrong in it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use greenroom::messages::{Dismiss, Learned, Muster, SetOut, Story};
use greenroom::prelude::*;
use greenroom::seams::{Envelope, Incident, Observer, Records};
use greenroom::serde_json::{self, Value};
use greenroom::world::{Body, Event, ObjectState, Scene, Setting};
use greenroom::{Society, Summary};

macro_rules! holds {
    ($name:literal, $condition:expr, $culprit:expr) => {
        assert!($condition, "broken: {}: {:?}", $name, $culprit)
    };
}

/// The metric for how often a mediator's plan sent somebody ahead of its team.
pub const SENT_AHEAD: &str = "sent_ahead";

pub struct Referee {
    setting: Arc<Setting>,
    anonymous: BTreeSet<AgentId>,
    last: Option<Scene>,
    /// The team in which each mediator has each agent, and until when.
    bookings: BTreeMap<(AgentId, AgentId), (u64, Time)>,
    /// The kind of the incident that is open at each site.
    open_incidents: BTreeMap<Name, Name>,
    sent_ahead: u32,
}

impl Referee {
    pub fn new(society: &Society) -> Self {
        let anonymous = society.agents().filter(|agent| agent.is_anonymous).map(|agent| agent.id).collect();
        Self {
            setting: society.setting().clone(),
            anonymous,
            last: None,
            bookings: BTreeMap::new(),
            open_incidents: BTreeMap::new(),
            sent_ahead: 0,
        }
    }
}

impl Observer for Referee {
    fn message(&mut self, envelope: &Envelope, _: &mut Records) {
        let (from, now) = (envelope.from.id, envelope.time);
        holds!(
            "no message arrives before the next tick",
            envelope.arrivals.iter().flatten().all(|at| *at > now),
            from
        );
        if let Some(story) = envelope.open::<Story>() {
            let names =
                |agent: &&AgentId| story.claim.player == Some(**agent) || story.claim.subject == agent.name();
            holds!("no story names one who opted out", self.anonymous.iter().find(names).is_none(), story);
        }
        if envelope.from.role != "mediator" {
            return;
        }
        self.sent_ahead += u32::from(envelope.open::<SetOut>().is_some());
        // It sends this as it leaves, and if it comes back it remembers nothing.
        if envelope.open::<Learned>().is_some() {
            self.bookings.retain(|(by, _), _| *by != from);
        }
        if let Some(dismissal) = envelope.open::<Dismiss>() {
            self.bookings.retain(|(by, agent), (team, _)| {
                (*by, *team) != (from, dismissal.team) || !envelope.to.contains(agent)
            });
        }
        if let Some(muster) = envelope.open::<Muster>() {
            let members: BTreeSet<AgentId> = muster.terms.members.iter().map(|member| member.agent).collect();
            holds!("nobody has two slots of one team", members.len() == muster.terms.members.len(), muster);
            self.bookings
                .retain(|(by, _), (team, until)| (*by, *team) != (from, muster.team) && now < *until);
            for agent in members {
                let other = self.bookings.insert((from, agent), (muster.team, muster.terms.until));
                holds!("nobody is booked twice", other.is_none(), (agent, other, muster));
            }
        }
    }

    fn event(&mut self, event: &Event, _: &mut Records) {
        let kinds = &self.setting.stage.rulebook.events;
        holds!(
            "every event is of a kind that the game declares",
            kinds.iter().any(|kind| kind.name == event.kind),
            event
        );
        let rulebook = &self.setting.stage.rulebook;
        let Some((kind, state)) = rulebook.incident_event(event.kind) else { return };
        if state == kind {
            let earlier = self.open_incidents.insert(event.subject, kind);
            holds!("a site has one incident at a time", earlier.is_none(), event);
            return;
        }
        let open = self.open_incidents.remove(&event.subject);
        holds!("only an open incident ends", open == Some(kind), event);
        if state == Incident::RESOLVED {
            let crew = BTreeSet::from_iter(event.players.iter().chain(&event.player));
            let needed: usize = rulebook.incidents[&kind].needs.values().sum();
            holds!("an incident is resolved only by a whole crew", crew.len() == needed, event);
        }
    }

    fn finish(&mut self, _: &Scene, records: &mut Records) {
        records.set(SENT_AHEAD, f64::from(self.sent_ahead));
    }

    fn scene(&mut self, scene: &Scene, _: &mut Records) {
        let stage = &self.setting.stage;
        holds!(
            "bodies are in order of name, each once",
            scene.bodies.is_sorted_by(|a, b| a.id < b.id),
            scene.time
        );
        for body in &scene.bodies {
            let waist = body.position + Vec3::Z * Body::STEP;
            holds!("no body is in a wall or off the map", stage.space.is_clear(waist, waist), body);
            holds!(
                "health and armour are from 0 to 1",
                [body.health, body.armour].iter().all(|own| (0.0..=1.0).contains(own)),
                body
            );
            holds!(
                "nobody outruns its top speed",
                body.velocity.truncate().length() <= body.top_speed(&scene.physics) + 0.01,
                body
            );
            holds!(
                "green neither shoots nor takes",
                body.side != Side::Green || !body.is_firing && body.took.is_none(),
                body
            );
        }
        for object in &scene.objects {
            let carrier = object.carrier.and_then(|agent| scene.body(agent));
            holds!(
                "an object is carried just when it has a carrier",
                object.carrier.is_some() == (object.state == ObjectState::CARRIED),
                object
            );
            holds!(
                "a carrier is a living player",
                object.carrier.is_none()
                    || carrier.is_some_and(|body| body.is_alive() && body.side != Side::Green),
                object
            );
            holds!(
                "an object is with its carrier",
                carrier.is_none_or(|body| body.position == object.position),
                object
            );
        }
        if let Some(last) = self.last.replace(scene.clone()) {
            holds!("time goes on a tick at a time", scene.time == last.time + Span::TICK, scene.time);
            // One that leaves is told nothing.
            self.bookings.retain(|(_, agent), _| scene.body(*agent).is_some());
            holds!(
                "only incidents appear and vanish",
                scene.objects.len() == last.objects.len() || !stage.rulebook.incidents.is_empty(),
                scene.time
            );
        }
    }
}

pub fn check_records(summary: &Summary, folder: &Path) {
    let lines = |name: &str| -> Vec<Value> {
        let text = std::fs::read_to_string(folder.join(format!("{name}.jsonl"))).unwrap();
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let is_gremlin = |agent: AgentId| agent.as_str().starts_with("gremlins");
    holds!(
        "only gremlins fail",
        summary.failures.iter().all(|failure| failure.agent.is_some_and(is_gremlin)),
        summary.failures
    );
    holds!(
        "the run reaches its end, and can be repeated",
        !summary.cut_short && summary.reproducible,
        summary.ticks
    );
    for claim in lines("reports").iter().chain(&lines("stories")) {
        holds!(
            "nothing is noticed after it is claimed",
            claim["at"].as_f64() <= claim["time"].as_f64(),
            claim
        );
    }
    holds!(
        "events are in order of time",
        lines("events").is_sorted_by_key(|event| event["time"].as_f64()),
        folder
    );
    for (stream, key, metric) in [("stories", "id", "stories"), ("teams", "team", "teams.requested")] {
        let ids: BTreeSet<String> =
            lines(stream).iter().map(|line| format!("{}{}", line["source"], line[key])).collect();
        let count = lines(stream).len();
        holds!(
            "each story and team is recorded once, and counted",
            ids.len() == count && summary.metrics.get(metric) == Some(count as f64),
            stream
        );
    }
    for metric in ["coverage.reports", "coverage.stories", "teams.success", "exposure"] {
        holds!(
            "a share is from 0 to 1",
            summary.metrics.get(metric).is_none_or(|share| (0.0..=1.0).contains(&share)),
            metric
        );
    }
}
