//! The role that takes the place of a controlled agent's own, and the choices that it can be given.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use glam::Vec3;
use greenroom_agents::messages::{Assignment, Basis, Callout, Claim, Report};
use greenroom_agents::outsider::{self, Liaison};
use greenroom_agents::reporter::Inference;
use greenroom_agents::runtime::{
    AnyMessage, Context, Maker, Offer, On, Prepared, Profile, Role, Routes, Setup, Thoughts,
};
use greenroom_engine::loading::prepare_role;
use greenroom_engine::registry::Registry;
use greenroom_engine::society::Society;
use greenroom_world::bodies::Body;
use greenroom_world::{AgentId, Name, OwnBody, Problem, Side};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Brief;
use super::observation::View;

const ROLE: Name = Name::fixed("learner");
/// Each table starts with doing nothing. Turns are in degrees a tick, to the right.
const MOVES: [f32; 3] = [0.0, 1.0, -1.0];
const TURNS: [f32; 5] = [0.0, 10.0, -10.0, 45.0, -45.0];
const DEEDS: [Deed; 4] = [Deed::Nothing, Deed::Fire, Deed::Use, Deed::Jump];
/// The cosine of the angle within which a shot is aimed at an opponent: as far off as a body can shoot.
const AIM_CONE: f32 = 0.9;

#[derive(Clone, Copy)]
enum Deed {
    Nothing,
    Fire,
    Use,
    Jump,
}

/// Ahead, to the right, the turn, and a player's deed or a reporter's claim.
pub(super) type Choice = [usize; 4];

/// A controlled agent, through all episodes.
#[derive(Clone)]
pub(super) struct Seat {
    pub(super) agent: AgentId,
    pub(super) side: Side,
    pub(super) view: View,
    features: Vec<String>,
    /// The kinds and subjects among which it chooses, for a reporter that does so itself.
    claims: Option<Arc<[(Name, Name)]>>,
    choice: Arc<Mutex<Choice>>,
}

pub(super) fn seats(society: &Society, brief: &Brief) -> Result<Vec<Seat>, Problem> {
    let embodied: BTreeSet<Name> =
        society.agents().filter(|agent| agent.has_body).map(|agent| agent.group).collect();
    let choose = || {
        format!(
            "name some of: {}",
            embodied.iter().map(|group| group.as_str()).collect::<Vec<_>>().join(", ")
        )
    };
    if embodied.is_empty() {
        return Err(Problem::new("no agent of this society has a body to control")
            .help("choose one with players or reporters"));
    } else if brief.groups.is_empty() {
        return Err(Problem::new("there is no group to control").help(choose()));
    }
    for group in &brief.groups {
        if society.cast.nurseries.iter().any(|nursery| nursery.group == group.as_str()) {
            return Err(Problem::new(format!(
                "the group `{group}` can grow, and an environment's agents are fixed"
            ))
            .help("remove its `spawn_limit`"));
        } else if embodied.iter().all(|known| *known != group.as_str()) {
            return Err(
                Problem::new(format!("there is no group `{group}` of agents with bodies")).help(choose())
            );
        }
    }
    let is_controlled =
        |agent: &&Profile| agent.has_body && brief.groups.iter().any(|group| agent.group == group.as_str());
    if brief.claims && society.agents().filter(is_controlled).all(|agent| agent.side != Side::Green) {
        return Err(Problem::new("`claims` is for reporters, and none is controlled")
            .help("leave it out, or name a green group"));
    }
    let claims = brief.claims.then(|| possible_claims(society));
    let seat = |agent: &Profile| {
        let view = View::new(&society.setting.stage, agent.side, brief.nearest);
        let (features, claims) =
            (view.features(&society.setting), claims.clone().filter(|_| agent.side == Side::Green));
        Seat { agent: agent.id, side: agent.side, view, features, claims, choice: Arc::default() }
    };
    Ok(society.agents().filter(is_controlled).map(seat).collect())
}

fn possible_claims(society: &Society) -> Arc<[(Name, Name)]> {
    let stage = &society.setting.stage;
    let players = society.agents().filter(|agent| agent.has_body && agent.side != Side::Green);
    let players: BTreeSet<Name> = players.map(|agent| agent.id.name()).collect();
    let sides = stage.rulebook.sides.iter().map(|side| side.name());
    let things: BTreeSet<Name> = stage.objects.iter().map(|object| object.subject()).chain(sides).collect();
    let kinds = stage.rulebook.events.iter().filter(|kind| kind.key);
    kinds
        .flat_map(|kind| {
            if kind.is_death { &players } else { &things }.iter().map(|&subject| (kind.name, subject))
        })
        .collect()
}

/// Each keeps its name, its body and its times. It offers nothing that it could not make good.
pub(super) fn recast(registry: &Registry, society: &mut Society, seats: &[Seat]) -> Result<(), Problem> {
    for seat in seats {
        let mut config = prepare_role::<Learner>(registry, society, seat.side, "")?;
        config.seat.set(seat.clone());
        if let Some(agent) = society.cast.agents.iter_mut().find(|agent| agent.profile.id == seat.agent) {
            let mut profile = agent.profile.clone();
            profile.role = ROLE;
            profile.offers =
                [ROLE].into_iter().chain((seat.side == Side::Green).then_some(Offer::REPORTER)).collect();
            *agent = agent.recast::<Learner>(profile, config);
        }
    }
    Ok(())
}

impl Seat {
    pub(super) fn describe(&self) -> Value {
        let last = if self.side == Side::Green {
            self.claims.as_ref().map(|claims| 1 + claims.len())
        } else {
            Some(DEEDS.len())
        };
        let choices: Vec<usize> = [MOVES.len(), MOVES.len(), TURNS.len()].into_iter().chain(last).collect();
        json!({ "name": self.agent, "choices": choices, "features": self.features, "claims": self.claims })
    }

    pub(super) fn choose(&self, choice: Choice) {
        *self.choice.lock().unwrap_or_else(PoisonError::into_inner) = choice;
    }

    /// A claim is made once, however many ticks its step lasts.
    fn take_choice(&self) -> Choice {
        let mut held = self.choice.lock().unwrap_or_else(PoisonError::into_inner);
        let choice = *held;
        held[3] = if self.side == Side::Green { 0 } else { held[3] };
        choice
    }
}

/// An agent that a program is learning to control.
#[derive(Default, Deserialize, JsonSchema)]
struct LearnerConfig {
    #[serde(skip)]
    seat: Prepared<Seat>,
    #[serde(skip)]
    inference: Prepared<Maker<dyn Inference>>,
}

struct Learner {
    seat: Seat,
    liaison: Liaison,
}

impl Role for Learner {
    type Config = LearnerConfig;

    fn prepare(config: &mut LearnerConfig, setup: &mut Setup) -> Result<(), Problem> {
        config.inference.set(setup.inference());
        Ok(())
    }

    fn new(config: &LearnerConfig) -> Self {
        Self { seat: config.seat.get().clone(), liaison: Liaison::new(config.inference.get()()) }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on_any().sends::<Report>().sends::<Callout>();
    }

    fn step(&mut self, cx: &mut Context) {
        let ([ahead, right, turn, last], is_player) =
            (self.seat.take_choice(), self.seat.side != Side::Green);
        match &self.seat.claims {
            _ if is_player => self.liaison.call_in(cx, Assignment::default()),
            Some(claims) => last
                .checked_sub(1)
                .filter(|_| cx.percept().body.is_some())
                .and_then(|place| claims.get(place))
                .into_iter()
                .for_each(|&claim| file(claim, cx)),
            None => self.liaison.notice(cx).into_iter().for_each(|claim| cx.report(claim)),
        }
        let Some(body) = &cx.percept().body else { return };
        let pick = |table: &[f32], place: usize| table.get(place).copied().unwrap_or_default();
        let look = body.facing.rotate_z(pick(&TURNS, turn).to_radians());
        cx.move_along(body.facing * pick(&MOVES, ahead) + Vec3::Z.cross(body.facing) * pick(&MOVES, right));
        match DEEDS.get(last).filter(|_| is_player) {
            Some(Deed::Fire) => fire(body, look, cx),
            Some(Deed::Use) => outsider::use_nearest(cx),
            Some(Deed::Jump) => cx.jump(),
            Some(Deed::Nothing) | None => {}
        }
        cx.look_along(look);
    }

    fn explain(&self, _: &Context) -> Thoughts {
        Thoughts::doing("whatever its policy chooses")
    }
}

/// Others may write to it by name, as to the role that it replaces.
impl On<AnyMessage> for Learner {
    fn on(&mut self, _: &AnyMessage, _: AgentId, _: &mut Context) {}
}

fn fire(body: &OwnBody, look: Vec3, cx: &mut Context) {
    let (percept, stage) = (cx.percept(), &cx.setting().stage);
    let foes = percept.sightings.iter().filter(|other| stage.rulebook.are_foes(body.side, other.side));
    let target = foes
        .map(|foe| foe.offset)
        .find(|offset| offset.with_z(0.0).normalize_or_zero().dot(look) >= AIM_CONE);
    outsider::best_weapon(percept, stage).into_iter().for_each(|weapon| cx.wield(weapon));
    cx.fire_at(body.position + Body::CHEST + target.unwrap_or(look * stage.physics.sight));
}

/// It names whoever is seen carrying the subject, or else the nearest player that it recognises.
fn file((kind, subject): (Name, Name), cx: &mut Context) {
    let percept = cx.percept();
    let carrier =
        percept.objects.iter().filter(|object| object.subject() == subject).find_map(|object| object.carrier);
    let players = percept.sightings.iter().filter(|other| other.side != Side::Green);
    let mut claim = Claim::new(
        kind,
        subject,
        carrier.or_else(|| players.filter_map(|other| other.id).find(|id| id.name() != subject)),
    );
    claim.basis = if carrier.is_some() { Basis::Witnessed } else { Basis::Guessed };
    cx.report(claim);
}
