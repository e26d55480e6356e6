//! An agent that sends the subject of a conformance check every built-in message, out of turn and about
//! things that do not exist.

use greenroom_agents::runtime::{AnyMessage, Context, On, Role, Routes};
use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Name};
use serde_json::{Value, json};

use super::SUBJECT;

/// The fuzzer sends its messages once in this many ticks. It is prime, so that they meet the subject in every phase
/// of whatever the subject does at regular intervals.
const INTERVAL_TICKS: u64 = 97;

/// The role of the agent that sends the messages.
pub(super) struct Fuzzer;

impl Fuzzer {
    /// The agent's name, group and role.
    pub(super) const NAME: Name = Name::fixed("fuzzer");
}

/// Each message's kind and body.
fn stray_messages() -> Vec<(&'static str, Value)> {
    let claim = json!({ "at": 1e6, "kind": "nothing", "subject": "nothing", "player": "nobody" });
    let terms =
        json!({ "members": [], "from": 5, "until": 1, "success": null, "failure": null, "subject": null });
    vec![
        ("report", claim.clone()),
        ("story", json!({ "id": 0, "kind": "nothing", "subject": "nothing" })),
        ("assign", json!({ "assignment": { "watch": "nothing" } })),
        ("assign", json!({ "assignment": { "pursue": "nothing" } })),
        ("status", json!({ "position": [-1e9, 1e9, 0], "doing": { "watch": "nothing" } })),
        (
            "callout",
            json!({ "position": [-1e9, 1e9, 0], "task": "chase", "traces": [{ "object": "nothing", "time": 1, "whereabouts": null }] }),
        ),
        ("advertise", json!({ "roles": ["nothing"] })),
        ("recruit", json!({ "request": "nothing" })),
        ("invite", json!({ "team": 999, "request": "nothing", "role": "nothing" })),
        ("muster", json!({ "team": 999, "recruit": { "request": "nothing" }, "terms": terms })),
        ("accept", json!({ "team": 999 })),
        ("sorry", json!({ "team": 999 })),
        ("tell", json!({ "team": 999, "claim": claim })),
        ("dismiss", json!({ "team": 999, "outcome": "failed" })),
        ("recommend", json!({ "request": "nothing" })),
        ("recruit", json!({ "request": "raid", "choice": 999 })),
        ("shortlist", json!({ "request": "nothing", "teams": [] })),
        ("ask", json!({ "team": 999, "role": "nothing" })),
        ("deliver", json!({ "team": 999, "outputs": { "nothing": null } })),
        ("verdict", json!({ "team": 1, "members": { "nobody": true } })),
        ("event", json!({ "time": 1, "kind": "nothing", "subject": "nothing", "player": null })),
        ("spawned", json!({ "group": "nothing" })),
        ("unheard-of", json!(null)),
    ]
}

impl Role for Fuzzer {
    type Config = ();

    fn body(_: &()) -> Option<BodyPlan> {
        None
    }

    fn new(_: &()) -> Self {
        Self
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on_any();
    }

    fn step(&mut self, cx: &mut Context) {
        if !cx.time().tick().is_multiple_of(INTERVAL_TICKS) {
            return;
        }
        let everybody = cx.directory().everybody();
        let subjects: Vec<AgentId> =
            everybody.iter().filter(|agent| agent.group == SUBJECT).map(|agent| agent.id).collect();
        for (kind, body) in stray_messages() {
            if let Err(cause) = cx.send_json(subjects.clone(), AnyMessage { kind: Name::fixed(kind), body }) {
                cx.fail(cause);
            }
        }
    }
}

/// The subject's answers are ignored.
impl On<AnyMessage> for Fuzzer {
    fn on(&mut self, _: &AnyMessage, _: AgentId, _: &mut Context) {}
}
