//! The learning environment's action space, and the `learner` role, which takes over a controlled agent and carries
//! out the actions that the policy chooses.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::Vec3;
use greenroom_agents::messages::{
    Advertise, Assignment, Basis, Callout, Claim, Dismiss, Invite, Recruit, Report,
};
use greenroom_agents::outsider::{self, Liaison, Reply, TeamView, Volunteer};
use greenroom_agents::reporter::Inference;
use greenroom_agents::runtime::{
    AnyMessage, Context, Maker, Message, Offer, On, Prepared, Profile, Role, Routes, Setup, Thoughts,
};
use greenroom_agents::{Membership, Teammate};
use greenroom_engine::registry::{GuestRole, Registry};
use greenroom_engine::run::Guests;
use greenroom_engine::society::Society;
use greenroom_ontology::Advert;
use greenroom_world::bodies::Body;
use greenroom_world::{AgentId, Name, OwnBody, Problem, Side, Span};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::EnvironmentOptions;
use super::observation::ObservationLayout;

/// The options for moving along one axis. In each of these tables, the first option does nothing.
const MOVES: [f32; 3] = [0.0, 1.0, -1.0];
/// The options for turning, in degrees a tick to the right.
const TURNS: [f32; 5] = [0.0, 10.0, -10.0, 45.0, -45.0];
const PLAYER_ACTIONS: [PlayerAction; 4] =
    [PlayerAction::Nothing, PlayerAction::Fire, PlayerAction::Use, PlayerAction::Jump];
const REPLIES: [Option<Reply>; 3] = [None, Some(Reply::Accept), Some(Reply::Decline)];
/// An invitation is seen at the end of one step, and answered in the next.
const STEPS_TO_ANSWER: u64 = 2;
/// A shot is aimed at an opponent within the angle that has this cosine, which is as far off as a body can shoot.
const AIM_ASSIST_COSINE: f32 = 0.9;

#[derive(Clone, Copy)]
enum PlayerAction {
    Nothing,
    Fire,
    Use,
    Jump,
}

/// A multi-discrete action: the indices of a move ahead, a move to the right, a turn, a player's action or a
/// reporter's claim, and a reply to the mediator. For a reporter, 0 is no claim, and 1 is the first of its possible claims.
pub(super) type Choice = [usize; 5];

/// A claim that a reporter can choose: its kind of event, and its subject.
type ClaimOption = (Name, Name);

/// A controlled agent, as it is through all episodes.
#[derive(Clone)]
pub(super) struct ControlledAgent {
    pub(super) agent: AgentId,
    pub(super) side: Side,
    pub(super) view: ObservationLayout,
    /// The name of each number in its observations.
    features: Vec<String>,
    /// The possible claims, for a reporter whose policy chooses them.
    claims: Option<Arc<[ClaimOption]>>,
    /// The latest action, which the environment writes and the agent reads.
    choice: Arc<Mutex<Choice>>,
    /// For a player that joins teams: its invitation and team, which the agent writes and the environment reads.
    teams: Option<Arc<Mutex<TeamView>>>,
    /// How long a mediator is asked to wait for its answers.
    answers_within: Span,
}

/// The guest role of a controlled agent, for the platform to register.
pub fn learner_role() -> GuestRole {
    GuestRole::of::<Learner>()
}

/// The agents that have a body and are in one of the options' groups, in order of name.
pub(super) fn controlled_agents(
    registry: &Registry,
    society: &Society,
    options: &EnvironmentOptions,
) -> Result<Vec<ControlledAgent>, Problem> {
    check_groups(society, &options.groups)?;
    let is_in_groups = |agent: &Profile| options.groups.iter().any(|group| agent.group == group.as_str());
    let controlled: Vec<&Profile> =
        society.agents().filter(|agent| agent.has_body && is_in_groups(agent)).collect();
    if options.claims && controlled.iter().all(|agent| agent.side != Side::Green) {
        return Err(Problem::new("`claims` is for reporters, and none is controlled")
            .help("leave it out, or name a green group"));
    }
    let answers_within = Span::TICK * (u64::from(options.repeat) * STEPS_TO_ANSWER + 1);
    if options.teams {
        check_teams(registry, &controlled, answers_within, society)?;
    }
    let reporters_claims = options.claims.then(|| possible_claims(society));
    // All players have the same features, so that one policy can play any of them.
    let offers = controlled.iter().filter(|agent| agent.side != Side::Green).flat_map(|agent| &agent.offers);
    let team_roles: BTreeSet<Name> =
        offers.copied().filter(|&offer| society.setting.is_team_role(offer)).collect();
    let mut learners = Vec::new();
    for agent in controlled {
        let joins_teams = options.teams && agent.side != Side::Green;
        let mut view = ObservationLayout::new(&society.setting.stage, agent.side, options.nearest);
        if joins_teams {
            view.add_teams(team_roles.iter().copied().collect());
        }
        let features = view.features(&society.setting);
        let claims = if agent.side == Side::Green { reporters_claims.clone() } else { None };
        learners.push(ControlledAgent {
            agent: agent.id,
            side: agent.side,
            view,
            features,
            claims,
            choice: Arc::default(),
            teams: joins_teams.then(Arc::default),
            answers_within,
        });
    }
    Ok(learners)
}

/// Checks that some controlled player could be invited, and that its answer would be in time.
fn check_teams(
    registry: &Registry,
    controlled: &[&Profile],
    answers_within: Span,
    society: &Society,
) -> Result<(), Problem> {
    let offers_role = |agent: &&Profile| {
        agent.side != Side::Green && agent.offers.iter().any(|&offer| society.setting.is_team_role(offer))
    };
    if !controlled.iter().any(offers_role) {
        let problem = Problem::new("`teams` is for players that offer team roles, and none is controlled");
        return Err(problem.help("leave it out, or name a group of players in a game with teams"));
    }
    if !society.agents().any(|agent| agent.offers.contains(&Offer::MEDIATOR)) {
        let problem = Problem::new("`teams` needs a mediator, and this society has none");
        return Err(problem.help("leave it out, or add one"));
    }
    let asks_for_teams = |agent: &Profile| {
        controlled.iter().all(|learner| learner.id != agent.id)
            && controlled.iter().any(|learner| learner.side == agent.side && offers_role(learner))
            && registry
                .roles
                .get(agent.role.as_str())
                .is_ok_and(|role| role.may_send(Name::fixed(Recruit::KIND)))
    };
    if !society.agents().any(asks_for_teams) {
        let problem = Problem::new("nobody would ask for a team, since a learner cannot");
        return Err(
            problem.help("leave a participant of that side uncontrolled, or give the side a `requester`")
        );
    }
    if answers_within > Advertise::MAX_ANSWER_TIME {
        let longest = (Advertise::MAX_ANSWER_TIME.ticks() - 1) / STEPS_TO_ANSWER;
        let problem =
            Problem::new("with so long a step, an invitation would lapse before it could be answered");
        return Err(problem.help(format!("with `teams`, give a `repeat` of at most {longest}")));
    }
    Ok(())
}

/// Checks that each group to be controlled has agents with bodies, and a fixed number of them.
fn check_groups(society: &Society, groups: &[String]) -> Result<(), Problem> {
    let embodied: BTreeSet<&str> =
        society.agents().filter(|agent| agent.has_body).map(|agent| agent.group.as_str()).collect();
    if embodied.is_empty() {
        return Err(Problem::new("no agent of this society has a body to control")
            .help("choose one with players or reporters"));
    }
    let help = format!("name some of: {}", Vec::from_iter(embodied.iter().copied()).join(", "));
    if groups.is_empty() {
        return Err(Problem::new("there is no group to control").help(help));
    }
    for group in groups {
        if society.cast.spawn_groups.iter().any(|spawn| spawn.group == group.as_str()) {
            let message = format!("the group `{group}` can grow, and an environment's agents are fixed");
            return Err(Problem::new(message).help("remove its `spawn_limit`"));
        }
        if !embodied.contains(group.as_str()) {
            return Err(Problem::new(format!("there is no group `{group}` of agents with bodies")).help(help));
        }
    }
    Ok(())
}

/// Each kind of key event with each subject that it can have: a player for a death, and else an object or a side.
fn possible_claims(society: &Society) -> Arc<[ClaimOption]> {
    let stage = &society.setting.stage;
    let players: BTreeSet<Name> = society
        .agents()
        .filter(|agent| agent.has_body && agent.side != Side::Green)
        .map(|agent| agent.id.name())
        .collect();
    let mut objects_and_sides: BTreeSet<Name> = stage.objects.iter().map(|object| object.subject()).collect();
    objects_and_sides.extend(stage.rulebook.sides.iter().map(|side| side.name()));

    let mut claims = Vec::new();
    for kind in stage.rulebook.events.iter().filter(|kind| kind.key) {
        let subjects = if kind.is_death { &players } else { &objects_and_sides };
        claims.extend(subjects.iter().map(|&subject| (kind.name, subject)));
    }
    claims.into()
}

/// Gives each controlled agent the learner's role in place of its own.
pub(super) fn take_over(
    registry: &Registry,
    society: &mut Society,
    learners: &[ControlledAgent],
) -> Result<(), Problem> {
    for learner in learners {
        learner.show_teams(TeamView::default());
        let own = society.cast.agents.iter().find(|agent| agent.profile.id == learner.agent);
        let advert = own.map(|agent| agent.advert.clone()).unwrap_or_default();
        Guests::take_over::<Learner>(registry, society, learner.agent, learner.teams.is_some(), |config| {
            config.learner.set(learner.clone());
            config.advert = advert;
        })?;
    }
    Ok(())
}

impl ControlledAgent {
    /// The agent's action space and observation space, for the Python package.
    pub(super) fn describe(&self) -> Value {
        let mut option_counts = vec![MOVES.len(), MOVES.len(), TURNS.len()];
        if self.is_player() {
            option_counts.push(PLAYER_ACTIONS.len());
        } else if let Some(claims) = &self.claims {
            option_counts.push(1 + claims.len());
        }
        if self.teams.is_some() {
            option_counts.push(REPLIES.len());
        }
        json!({ "name": self.agent, "choices": option_counts, "features": self.features, "claims": self.claims })
    }

    /// Sets the action for the next step.
    pub(super) fn choose(&self, choice: Choice) {
        *self.lock_choice() = choice;
    }

    /// The action for this tick. It is repeated in each tick of the step, except that a claim or a reply is made once.
    fn take_choice(&self) -> Choice {
        let mut stored = self.lock_choice();
        let choice = *stored;
        let [.., action_or_claim, reply] = &mut *stored;
        *reply = 0;
        if !self.is_player() {
            *action_or_claim = 0;
        }
        choice
    }

    /// The agent's invitation and team, as of its last tick.
    pub(super) fn team_view(&self) -> TeamView {
        let Some(teams) = &self.teams else { return TeamView::default() };
        teams.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn show_teams(&self, view: TeamView) {
        if let Some(teams) = &self.teams {
            *teams.lock().unwrap_or_else(PoisonError::into_inner) = view;
        }
    }

    fn lock_choice(&self) -> MutexGuard<'_, Choice> {
        self.choice.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_player(&self) -> bool {
        self.side != Side::Green
    }
}

/// An agent that a program is learning to control.
#[derive(Default, Deserialize, JsonSchema)]
struct LearnerConfig {
    #[serde(skip)]
    learner: Prepared<ControlledAgent>,
    #[serde(skip)]
    advert: Advert,
    #[serde(skip)]
    inference: Prepared<Maker<dyn Inference>>,
}

struct Learner {
    learner: ControlledAgent,
    liaison: Liaison,
}

impl Role for Learner {
    type Config = LearnerConfig;

    fn prepare(config: &mut LearnerConfig, setup: &mut Setup) -> Result<(), Problem> {
        config.inference.set(setup.inference());
        Ok(())
    }

    fn new(config: &LearnerConfig) -> Self {
        let learner = config.learner.get().clone();
        let volunteer = Volunteer::new(config.advert.clone(), learner.answers_within);
        Self { learner, liaison: Liaison::new(config.inference.get()(), volunteer) }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on_any().sends::<Report>().sends::<Callout>().sends::<Advertise>().teams();
    }

    fn step(&mut self, cx: &mut Context) {
        let [ahead, right, turn, action_or_claim, reply] = self.learner.take_choice();
        if self.learner.teams.is_some() {
            self.serve_teams(REPLIES.get(reply).copied().flatten(), cx);
        }
        if self.learner.is_player() {
            self.liaison.announce_position(cx, Assignment::default());
        } else {
            self.report(action_or_claim, cx);
        }

        let Some(body) = &cx.percept().body else { return };
        let option = |table: &[f32], index: usize| table.get(index).copied().unwrap_or_default();
        let look = body.facing.rotate_z(option(&TURNS, turn).to_radians());
        let rightwards = Vec3::Z.cross(body.facing);
        cx.move_along(body.facing * option(&MOVES, ahead) + rightwards * option(&MOVES, right));
        if self.learner.is_player() {
            match PLAYER_ACTIONS.get(action_or_claim) {
                Some(PlayerAction::Fire) => fire(body, look, cx),
                Some(PlayerAction::Use) => outsider::use_nearest(cx),
                Some(PlayerAction::Jump) => cx.jump(),
                Some(PlayerAction::Nothing) | None => {}
            }
        }
        cx.look_along(look);
    }

    fn explain(&self, _: &Context) -> Thoughts {
        Thoughts::doing("whatever its policy chooses")
    }
}

impl Learner {
    /// Passes the policy's reply on, keeps the mediator informed, and leaves the state of teams for the observation.
    fn serve_teams(&mut self, reply: Option<Reply>, cx: &mut Context) {
        if let Some(reply) = reply {
            // A policy may well reply when there is nothing to answer.
            let _ = self.liaison.volunteer.reply(reply, cx);
        }
        self.liaison.inform_mediator(cx);
        self.learner.show_teams(self.liaison.volunteer.view(cx));
    }

    /// Reports the claim that the policy chose. A reporter whose policy chooses no claims reports all that it notices.
    fn report(&mut self, claim_number: usize, cx: &mut Context) {
        let Some(claims) = &self.learner.claims else {
            for claim in self.liaison.notice(cx) {
                cx.report(claim);
            }
            return;
        };
        if cx.percept().body.is_some()
            && let Some(index) = claim_number.checked_sub(1)
            && let Some(&(kind, subject)) = claims.get(index)
        {
            report_claim(kind, subject, cx);
        }
    }
}

impl Teammate for Learner {
    fn membership(&mut self) -> &mut Membership {
        &mut self.liaison.volunteer.membership
    }

    fn invited(&mut self, invite: &Invite, mediator: AgentId, cx: &mut Context) {
        // A learner that stays out of teams still offers its class, for which a request may ask.
        if self.learner.teams.is_none() {
            self.membership().answer(invite, mediator, false, cx);
            return;
        }
        self.liaison.volunteer.invited(invite, mediator, cx);
    }

    fn dismissed(&mut self, dismiss: &Dismiss, mediator: AgentId, _: &mut Context) {
        self.liaison.volunteer.dismissed(dismiss, mediator);
    }
}

/// Other agents may write to the learner by name, as they would to the role that it replaces. It ignores them.
impl On<AnyMessage> for Learner {
    fn on(&mut self, _: &AnyMessage, _: AgentId, _: &mut Context) {}
}

/// Fires the best weapon at the nearest opponent that is roughly along `look`, or else straight along it.
fn fire(body: &OwnBody, look: Vec3, cx: &mut Context) {
    let percept = cx.percept();
    let stage = &cx.setting().stage;
    let foes = percept.sightings.iter().filter(|other| stage.rulebook.are_foes(body.side, other.side));
    let is_ahead = |offset: &Vec3| offset.with_z(0.0).normalize_or_zero().dot(look) >= AIM_ASSIST_COSINE;
    let target_offset = foes.map(|foe| foe.offset).find(is_ahead).unwrap_or(look * stage.physics.sight);
    if let Some(weapon) = outsider::best_weapon(percept, stage) {
        cx.wield(weapon);
    }
    cx.fire_at(body.position + Body::CHEST + target_offset);
}

/// Reports a claim. It names whoever is seen carrying the subject, or else guesses the nearest recognised player.
fn report_claim(kind: Name, subject: Name, cx: &mut Context) {
    let percept = cx.percept();
    let carrier =
        percept.objects.iter().filter(|object| object.subject() == subject).find_map(|object| object.carrier);
    let players = percept.sightings.iter().filter(|other| other.side != Side::Green);
    let nearest_player = players.filter_map(|player| player.id).find(|id| id.name() != subject);
    let mut claim = Claim::new(kind, subject, carrier.or(nearest_player));
    claim.basis = if carrier.is_some() { Basis::Witnessed } else { Basis::Guessed };
    cx.report(claim);
}
