//! What is done for a body that is steered from outside the society: by a person, a bot or a learner.

use greenroom_world::games::Goal;
use greenroom_world::{Name, Percept, Side, Span, Stage, Time};

use crate::messages::{Assignment, Callout, Claim, Status};
use crate::participant::{Task, squad};
use crate::reporter::Inference;
use crate::runtime::Context;

const CALL_EVERY: Span = Span::seconds(1);

/// Keeps an outsider in touch with the built-in agents, whose messages it does not speak.
pub struct Liaison {
    inference: Box<dyn Inference>,
    call_at: Time,
}

impl Liaison {
    /// One that reasons as the game's reporters do.
    pub fn new(inference: Box<dyn Inference>) -> Self {
        Self { inference, call_at: Time::START }
    }

    /// What a reporter would make of this tick's percept.
    pub fn notice(&mut self, cx: &Context) -> Vec<Claim> {
        let mut claims = Vec::new();
        if cx.percept().body.is_none() {
            self.inference.forget();
        }
        self.inference.observe(cx.percept(), &cx.setting().stage, &mut claims);
        claims
    }

    /// Now and then says where the body is: a reporter to its editor, which then deploys it, and a player to its side.
    pub fn call_in(&mut self, cx: &mut Context, assigned: Assignment) {
        if cx.time() < self.call_at {
            return;
        }
        self.call_at = cx.time() + CALL_EVERY;
        let (position, side) = (cx.percept().body.map(|body| body.position), cx.me().side);
        if side == Side::Green {
            return cx
                .send_all(cx.editor(), Status { position, assigned, doing: assigned, ..Status::default() });
        }
        let allies = squad::of_outsider(cx);
        if !allies.is_empty() {
            cx.send_all(allies, Callout::new(position, Task::Roam));
        }
    }
}

/// Uses the nearest thing that one of its side's objectives has a verb for, or else the game's first verb on the nearest body.
pub fn use_nearest(cx: &mut Context) {
    let (percept, rulebook) = (cx.percept(), &cx.setting().stage.rulebook);
    let Some(body) = percept.body else { return };
    let in_force =
        rulebook.objectives.iter().filter(|own| own.side == body.side && own.applies_in(percept.phase));
    let uses = in_force.filter_map(|objective| match objective.goal {
        Goal::Use { verb, object, .. } => {
            Some((percept.object(object)?.position.distance(body.position), verb, object))
        }
        _ => None,
    });
    let nearest = uses.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, verb, object)| (verb, object));
    if let Some((verb, target)) =
        nearest.or_else(|| Some((rulebook.verbs.first()?.name, percept.nearest_known()?.name())))
    {
        cx.use_verb(verb, target);
    }
}

/// Of the weapons that the body can fire, the one that does most harm in a second.
pub fn best_weapon(percept: &Percept, stage: &Stage) -> Option<Name> {
    let held = stage
        .rulebook
        .weapons
        .iter()
        .filter(|weapon| percept.weapons.iter().any(|own| own.name == weapon.name));
    let rated = held.map(|weapon| (weapon.damage / weapon.reload.as_seconds() as f32, weapon.name));
    rated.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}
