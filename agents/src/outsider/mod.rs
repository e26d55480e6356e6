//! Support for an outsider: a body that is steered from outside the society, by a person, a bot or a learner.

mod volunteer;

use greenroom_world::bodies::Weapon;
use greenroom_world::games::{Goal, Incident};
use greenroom_world::{Name, OwnBody, Percept, Side, Span, Stage, Time};
pub use volunteer::{Delivery, Duty, OpenInvitation, Reply, TeamView, Volunteer};

use crate::messages::{Assignment, Callout, Claim, Status};
use crate::participant::{Task, squad};
use crate::reporter::Inference;
use crate::runtime::Context;

/// An outsider gives its position as often as a participant does, so that its allies do not think it lost.
const CALL_EVERY: Span = Span::seconds(1);

/// Sends the messages that built-in agents expect of a player or a reporter, on an outsider's behalf.
pub struct Liaison {
    /// The outsider's part in teams.
    pub volunteer: Volunteer,
    inference: Box<dyn Inference>,
    call_at: Time,
}

impl Liaison {
    /// A liaison that works out events with `inference`, as the game's reporters do.
    pub fn new(inference: Box<dyn Inference>, volunteer: Volunteer) -> Self {
        Self { volunteer, inference, call_at: Time::START }
    }

    /// Keeps the mediator told of a player that offers team roles, and of what it sees of its team's outcome.
    pub fn inform_mediator(&mut self, cx: &mut Context) {
        if Volunteer::is_listed(cx) {
            let claims = self.notice(cx);
            self.volunteer.step(&claims, cx);
        }
    }

    /// The claims that a reporter would infer from this tick's percept.
    pub fn notice(&mut self, cx: &Context) -> Vec<Claim> {
        let mut claims = Vec::new();
        if cx.percept().body.is_none() {
            self.inference.forget();
        }
        self.inference.observe(cx.percept(), &cx.setting().stage, &mut claims);
        claims
    }

    /// Says where the body is, once a second. A reporter tells its editor, which can then give it assignments,
    /// and a player tells its side.
    pub fn announce_position(&mut self, cx: &mut Context, assigned: Assignment) {
        if cx.time() < self.call_at {
            return;
        }
        self.call_at = cx.time() + CALL_EVERY;
        let position = cx.percept().body.map(|body| body.position);
        if cx.me().side == Side::Green {
            let status = Status { position, assigned, doing: assigned, ..Status::default() };
            cx.send_all(cx.editor(), status);
            return;
        }
        let allies = squad::listeners_of_outsider(cx);
        if !allies.is_empty() {
            cx.send_all(allies, Callout::new(position, Task::Roam));
        }
    }
}

/// Acts on a plain "use" button. It uses the nearest object in sight that one of the side's objectives has a
/// verb for, or works on the nearest incident, or else uses the game's first verb on the nearest known body.
pub fn use_nearest(cx: &mut Context) {
    let percept = cx.percept();
    let Some(body) = &percept.body else { return };
    let stage = &cx.setting().stage;
    if let Some(usable) = nearest_usable(body, percept, stage) {
        cx.use_verb(usable.verb, usable.object);
    } else if let Some(verb) = stage.rulebook.verbs.first()
        && let Some(other) = percept.nearest_known()
    {
        cx.use_verb(verb.name, other.name());
    }
}

/// An object in sight with the verb to use on it.
struct Usable {
    verb: Name,
    object: Name,
    metres: f32,
}

fn nearest_usable(body: &OwnBody, percept: &Percept, stage: &Stage) -> Option<Usable> {
    let objectives = stage.rulebook.objectives.iter();
    let in_force =
        objectives.filter(|objective| objective.side == body.side && objective.applies_in(percept.phase));
    let usables = in_force.filter_map(|objective| {
        let Goal::Use { verb, object, .. } = objective.goal else { return None };
        let metres = percept.object(object)?.position.distance(body.position);
        Some(Usable { verb, object, metres })
    });
    let incidents =
        percept.objects.iter().filter(|object| stage.rulebook.incidents.contains_key(&object.state));
    let work = incidents.map(|incident| Usable {
        verb: Incident::WORK,
        object: incident.id,
        metres: incident.position.distance(body.position),
    });
    usables.chain(work).min_by(|a, b| a.metres.total_cmp(&b.metres))
}

/// Of the weapons that the body can fire, the one that does most damage in a second.
pub fn best_weapon(percept: &Percept, stage: &Stage) -> Option<Name> {
    let is_held = |weapon: &&Weapon| percept.weapons.iter().any(|held| held.name == weapon.name);
    let damage_rate = |weapon: &Weapon| weapon.damage / weapon.reload.as_seconds() as f32;
    let held = stage.rulebook.weapons.iter().filter(is_held);
    held.max_by(|a, b| damage_rate(a).total_cmp(&damage_rate(b))).map(|weapon| weapon.name)
}
