//! The embodied reporter of Fielding et al., "Extending Game Participation with Embodied Reporting
//! Agents", section 5.2.
//!
//! In each tick a reporter infers events from what it sees ([`Inference`]) and reports them to its editor. It then
//! moves as its assignment requires (`Movement`), unless it has to look after itself (`Safety`), and sends its
//! status and notes when they are due. Among incidents it roams by its `Patrol`. `Errors` can make it unreliable, and
//! `Rest` tells when it can sleep.

mod errors;
mod extra_reports;
mod fight_finder;
mod inference;
mod movement;
mod notes;
mod omniscient;
mod patrol;
mod rest;
mod safety;

use std::sync::Arc;

use glam::Vec3;
use greenroom_world::bodies::{BodyPlan, Skill};
use greenroom_world::games::Crew;
use greenroom_world::{AgentId, Name, Problem, Side, Span, Stage, Time};
pub use inference::{
    BombInference, CtfInference, DeathInference, DominationInference, IncidentInference, Inference, Plain,
};
pub use omniscient::{Omniscient, OmniscientConfig};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::errors::Errors;
use self::extra_reports::ExtraReports;
use self::movement::Movement;
use self::notes::NoteTaker;
use self::patrol::Patrol;
use self::rest::Rest;
use self::safety::Safety;
use crate::messages::{Assign, Assignment, Brief, Claim, Notes, Report, Status, Sweep};
use crate::runtime::{Context, Maker, Offer, OfferRule, On, Prepared, Role, Routes, Setup, Thoughts};
use crate::{Membership, Teammate};

/// A status is sent at least this often, as a heartbeat by which the editor knows that the reporter is in touch.
const STATUS_EVERY: Span = Span::seconds(2);
/// The upper bound on the `keeps_clear` key, which only guards against absurd values.
const MAX_KEEPS_CLEAR_METRES: f32 = 100.0;
/// The upper bound on `lies`, which is one in each second.
const MAX_LIES_PER_MINUTE: f64 = 60.0;

/// Walks the world on the green side, works out events from what it sees, and reports them.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ReporterConfig {
    /// Whether it leaves a base that it is watching, to follow a flag taken from there.
    pub watchers_pursue: bool,
    /// Whether it steps out of a line of fire.
    pub avoids_fire: bool,
    /// The share of its health below which it takes cover until it has healed.
    pub falls_back_at: f32,
    /// How near it lets a player come before it gives way, in metres.
    pub keeps_clear: f32,
    /// Whether it takes its editor's assignments. If not, it roams.
    pub obeys: bool,
    /// Its speed, as a multiple of the world's.
    pub pace: f32,
    /// The share of a mediator's invitations to a crew that it answers.
    pub reliability: f64,
    /// The share of what it sees that it leaves out.
    pub misses: f64,
    /// The share of its reports that have the wrong kind, subject or player.
    pub mistakes: f64,
    /// How many reports it makes up in a minute, on average.
    pub lies: f64,
    #[serde(skip)]
    stage: Prepared<Arc<Stage>>,
    #[serde(skip)]
    inference: Prepared<Maker<dyn Inference>>,
    #[serde(skip)]
    game_reports_deaths: bool,
}

impl Default for ReporterConfig {
    fn default() -> Self {
        Self {
            watchers_pursue: true,
            avoids_fire: false,
            falls_back_at: 0.0,
            keeps_clear: 0.0,
            obeys: true,
            pace: 1.0,
            reliability: 1.0,
            misses: 0.0,
            mistakes: 0.0,
            lies: 0.0,
            stage: Prepared::default(),
            inference: Prepared::default(),
            game_reports_deaths: false,
        }
    }
}

impl ReporterConfig {
    /// Refuses a key that is set but that a game of incidents would ignore.
    fn check_keys_are_used(&self, setup: &Setup) -> Result<(), Problem> {
        if setup.setting.stage.rulebook.incidents.is_empty() {
            return Ok(());
        }
        let usual = Self::default();
        let is_team_role = |offer: &Name| setup.setting.ontology.role_id(offer.as_str()).is_some();
        let may_be_invited = setup.offers.iter().chain(&setup.group_offers).any(is_team_role);
        let (key, reason) = if self.watchers_pursue != usual.watchers_pursue {
            ("watchers_pursue", "incidents stay where they are")
        } else if self.avoids_fire {
            ("avoids_fire", "it is about gunfire, and nobody is armed")
        } else if self.reliability != usual.reliability && !may_be_invited {
            let problem =
                Problem::new("`reliability` would not be used, since no mediator invites these reporters");
            return Err(problem
                .help("for unreliable reports, set `misses`, `mistakes` or `lies`")
                .at_key("reliability"));
        } else {
            return Ok(());
        };
        Err(Problem::new(format!("`{key}` would not be used, since {reason}")).help("remove it").at_key(key))
    }
}

/// The `reporter` role.
pub struct Reporter {
    inference: Box<dyn Inference>,
    extra_reports: ExtraReports,
    errors: Errors,
    movement: Movement,
    /// `None` in a game without incidents.
    patrol: Option<Patrol>,
    safety: Safety,
    rest: Rest,
    obeys: bool,
    /// What the editor has asked for.
    brief: Option<Brief>,
    /// The editor that sent the brief. If the reporter's editor changes, it asks for a new one.
    briefed_by: Option<AgentId>,
    /// `None` unless the brief asks for notes.
    note_taker: Option<NoteTaker>,
    reliability: f64,
    membership: Membership,
    was_alive: bool,
    /// The last status that was sent, and when.
    last_status: Option<(Status, Time)>,
}

impl Role for Reporter {
    type Config = ReporterConfig;
    const OFFER_RULES: &'static [OfferRule] = &[OfferRule::new(Offer::REPORTER).without_event_annotations()];

    fn prepare(config: &mut ReporterConfig, setup: &mut Setup) -> Result<(), Problem> {
        if setup.side != Side::Green {
            let problem = Problem::new(format!("a reporter cannot be on the {} side", setup.side));
            let help = "leave `side` out, since reporters are green; to have it work for one side's editor, \
                        name that group in `editor`";
            return Err(problem.help(help).at_key("side"));
        }
        Problem::check_range("reliability", config.reliability, 0.0..=1.0)?;
        Problem::check_range("misses", config.misses, 0.0..=1.0)?;
        Problem::check_range("mistakes", config.mistakes, 0.0..=1.0)?;
        Problem::check_range("lies", config.lies, 0.0..=MAX_LIES_PER_MINUTE)?;
        let stage = &setup.setting.stage;
        if config.lies > 0.0 && stage.rulebook.key_events().next().is_none() {
            let problem = Problem::new(format!("{} has no key events to lie about", stage.rulebook.title));
            return Err(problem.help("remove the key, or set `world.key_events`").at_key("lies"));
        }
        if !stage.rulebook.incidents.is_empty() {
            setup.offers.push(Offer::SWEEPS);
        }
        config.stage.set(stage.clone());
        Problem::check_range("falls_back_at", config.falls_back_at, 0.0..=1.0)?;
        Problem::check_range("keeps_clear", config.keeps_clear, 0.0..=MAX_KEEPS_CLEAR_METRES)?;
        BodyPlan::check_pace(config.pace)?;
        let deaths_are_key = setup.setting.stage.rulebook.events.iter().any(|kind| kind.key && kind.is_death);
        config.game_reports_deaths = deaths_are_key || setup.setting.kills_matter();
        for role in [Crew::WATCHER, Crew::PURSUER] {
            let is_in_ontology = setup.setting.ontology.role_id(role.as_str()).is_some();
            if is_in_ontology {
                setup.offers.push(role);
            }
        }
        config.inference.set(setup.inference());
        config.check_keys_are_used(setup)
    }

    fn body(config: &ReporterConfig) -> Option<BodyPlan> {
        Some(BodyPlan::new(Skill::default(), config.pace))
    }

    fn new(config: &ReporterConfig) -> Self {
        let stage = config.stage.get();
        Self {
            errors: Errors::new(config.misses, config.mistakes, config.lies),
            patrol: (!stage.rulebook.incidents.is_empty()).then(|| Patrol::new(stage)),
            inference: config.inference.get()(),
            extra_reports: ExtraReports::new(config.game_reports_deaths),
            movement: Movement::new(config.watchers_pursue),
            safety: Safety::new(config.avoids_fire, config.falls_back_at, config.keeps_clear),
            rest: Rest::default(),
            obeys: config.obeys,
            brief: None,
            briefed_by: None,
            note_taker: None,
            reliability: config.reliability,
            membership: Membership::default(),
            was_alive: false,
            last_status: None,
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Assign>().on::<Brief>().sends::<Report>().sends::<Notes>().sends::<Status>().teams();
        routes.on::<Sweep>().sends::<Sweep>();
    }

    fn step(&mut self, cx: &mut Context) {
        self.catch_up(cx);
        let is_alive = cx.percept().body.is_some();
        if self.was_alive && !is_alive {
            self.inference.forget();
            self.extra_reports.forget();
            self.movement.forget();
        }
        self.was_alive = is_alive;

        self.send_reports(cx);
        if let Some(patrol) = &mut self.patrol {
            patrol.look_round(cx);
        }
        if !self.safety.is_recovering() {
            self.movement.step(self.patrol.as_mut(), cx);
        }
        self.safety.step(cx);
        self.membership.step(cx);
        let has_sent_status = self.send_status_if_due(cx);
        if let Some(note_taker) = &mut self.note_taker
            && let Some(mut notes) = note_taker.observe(cx.percept(), has_sent_status)
        {
            self.errors.censor(&mut notes, cx.time(), &cx.setting().stage);
            cx.send_all(cx.editor(), notes);
        }
        self.sleep_if_quiet(cx);
    }

    fn explain(&self, cx: &Context) -> Thoughts {
        let assigned = self.movement.assigned();
        let doing = self.movement.doing();
        let description = if cx.percept().body.is_none() {
            "waiting to come back".into()
        } else if self.safety.is_recovering() {
            "falling back to heal".into()
        } else if doing == assigned {
            format!("{assigned}, as assigned")
        } else {
            format!("{doing}, since it saw it go, though assigned to {assigned}")
        };
        Thoughts { beliefs: self.inference.beliefs(&cx.setting().stage), ..Thoughts::doing(description) }
    }
}

impl Reporter {
    /// Dates what it remembers as seen in the last tick, if it has been asleep. A change now is then witnessed.
    fn catch_up(&mut self, cx: &Context) {
        let Some(percept) = self.rest.wake(cx) else { return };
        // The inference was idle, so it has no claim to make.
        self.inference.observe(&percept, &cx.setting().stage, &mut Vec::new());
        if let Some(note_taker) = &mut self.note_taker {
            note_taker.extend_spells(percept.time);
        }
    }

    fn sleep_if_quiet(&mut self, cx: &mut Context) {
        let is_at_post = self.patrol.is_none() && self.movement.is_at_post();
        let may_rest = (is_at_post || !self.was_alive) && self.inference.is_idle();
        if self.rest.is_quiet(cx) && may_rest {
            self.rest.fall_asleep(cx.percept());
            let status_due = self.last_status.map(|(_, sent_at)| sent_at + STATUS_EVERY);
            let due = [status_due, self.errors.next_lie_at(), self.membership.next_due(cx.time())];
            cx.sleep_until_change(due.into_iter().flatten().min());
        }
    }

    /// Reports the events inferred in this tick: all of them until there is a brief, and then those that it asks for.
    fn send_reports(&mut self, cx: &mut Context) {
        let percept = cx.percept();
        let stage = &cx.setting().stage;
        let mut claims = Vec::new();
        self.inference.observe(percept, stage, &mut claims);
        if let Some(brief) = &self.brief {
            claims.retain(|claim| is_wanted(claim, brief, stage));
            let is_pursuing = matches!(self.movement.doing(), Assignment::Pursue(_));
            claims.extend(self.extra_reports.observe(percept, stage, brief, is_pursuing));
        }
        for claim in self.errors.distort(claims, cx) {
            cx.report(claim);
        }
    }

    /// Sends a status if it has changed or the heartbeat is due. Returns whether it did.
    fn send_status_if_due(&mut self, cx: &mut Context) -> bool {
        let status = Status {
            position: cx.percept().body.map(|body| body.position),
            assigned: self.movement.assigned(),
            doing: self.movement.doing(),
            is_recovering: self.safety.is_recovering(),
            needs_brief: false,
        };
        if let Some((last, sent_at)) = self.last_status
            && is_same_but_for_position(last, status)
            && cx.time() - sent_at < STATUS_EVERY
        {
            return false;
        }
        self.last_status = Some((status, cx.time()));
        let editor = cx.editor();
        cx.send_all(editor, Status { needs_brief: self.briefed_by != editor, ..status });
        true
    }
}

/// Whether a claim is of a kind that the brief asks for, or is the death of a player that it names.
fn is_wanted(claim: &Claim, brief: &Brief, stage: &Stage) -> bool {
    if brief.kinds.as_ref().is_none_or(|kinds| kinds.contains(&claim.kind)) {
        return true;
    }
    let is_death = stage.rulebook.event(claim.kind).is_some_and(|kind| kind.is_death);
    is_death && brief.players.contains(&claim.subject.into())
}

/// Moving is no change of status, but dying or coming back is.
fn is_same_but_for_position(one: Status, other: Status) -> bool {
    let at_origin = |status: Status| Status { position: status.position.and(Some(Vec3::ZERO)), ..status };
    at_origin(one) == at_origin(other)
}

impl Teammate for Reporter {
    fn membership(&mut self) -> &mut Membership {
        &mut self.membership
    }

    fn reliability(&self) -> f64 {
        self.reliability
    }
}

impl On<Assign> for Reporter {
    fn on(&mut self, order: &Assign, _: AgentId, _: &mut Context) {
        if self.obeys {
            self.movement.assign(*order);
        }
    }
}

impl On<Sweep> for Reporter {
    fn on(&mut self, sweep: &Sweep, from: AgentId, cx: &mut Context) {
        if let Some(patrol) = &mut self.patrol {
            patrol.hear(sweep, from, cx);
        }
    }
}

impl On<Brief> for Reporter {
    fn on(&mut self, brief: &Brief, from: AgentId, cx: &mut Context) {
        if !brief.notes {
            self.note_taker = None;
        } else if self.note_taker.is_none() {
            self.note_taker = Some(NoteTaker::new(&cx.setting().stage));
        }
        self.brief = Some(brief.clone());
        self.briefed_by = Some(from);
    }
}

#[cfg(test)]
mod tests;
