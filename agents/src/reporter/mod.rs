//! The embodied reporter of Fielding et al., "Extending Game Participation with Embodied Reporting
//! Agents", section 5.2.

mod caution;
mod colour;
mod inference;
mod legwork;
mod notebook;
mod omniscient;
mod shadowing;

use greenroom_world::bodies::{BodyPlan, Skill};
use greenroom_world::games::Crew;
use greenroom_world::{AgentId, Name, Problem, Side, Span, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use inference::{BombInference, CtfInference, DeathInference, DominationInference, Inference, Plain};
pub use omniscient::{Omniscient, OmniscientConfig};

use self::caution::Caution;
use self::colour::Colour;
use self::legwork::Legwork;
use self::notebook::Notebook;
use crate::messages::{Assign, Assignment, Brief, Notes, Report, Status};
use crate::runtime::{Context, Maker, Offer, OfferRule, On, Prepared, Role, Routes, Setup, Thoughts};
use crate::{Membership, Teammate};

const STATUS_EVERY: Span = Span::seconds(2);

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
    #[serde(skip)]
    inference: Prepared<Maker<dyn Inference>>,
    #[serde(skip)]
    kills_are_told: bool,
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
            inference: Prepared::default(),
            kills_are_told: false,
        }
    }
}

/// The `reporter` role.
pub struct Reporter {
    inference: Box<dyn Inference>,
    colour: Colour,
    legwork: Legwork,
    caution: Caution,
    obeys: bool,
    /// With the editor that gave it.
    brief: Option<(Brief, AgentId)>,
    notebook: Option<Notebook>,
    reliability: f64,
    membership: Membership,
    was_alive: bool,
    last_status: Option<(Status, Time)>,
}

impl Role for Reporter {
    type Config = ReporterConfig;
    const OFFER_RULES: &'static [OfferRule] = &[OfferRule::new(Offer::REPORTER).without_event_annotations()];

    fn prepare(config: &mut ReporterConfig, setup: &mut Setup) -> Result<(), Problem> {
        if setup.side != Side::Green {
            let problem = Problem::new(format!("a reporter cannot be on the {} side", setup.side));
            return Err(problem.help("leave `side` out, or make it \"green\"").at_key("side"));
        }
        Problem::check_range("reliability", config.reliability, 0.0..=1.0)?;
        Problem::check_range("falls_back_at", config.falls_back_at, 0.0..=1.0)?;
        Problem::check_range("keeps_clear", config.keeps_clear, 0.0..=100.0)?;
        BodyPlan::check_pace(config.pace)?;
        let deaths_are_key = setup.setting.stage.rulebook.events.iter().any(|kind| kind.key && kind.is_death);
        config.kills_are_told = deaths_are_key || setup.setting.kills_matter();
        let is_described = |role: &Name| setup.setting.ontology.role_id(role.as_str()).is_some();
        setup.offers.extend([Crew::WATCHER, Crew::PURSUER].into_iter().filter(is_described));
        config.inference.set(setup.inference());
        Ok(())
    }

    fn body(config: &ReporterConfig) -> Option<BodyPlan> {
        Some(BodyPlan::new(Skill::default(), config.pace))
    }

    fn new(config: &ReporterConfig) -> Self {
        let legwork = Legwork::new(config.watchers_pursue);
        let (inference, membership) = (config.inference.get()(), Membership::default());
        Self {
            inference,
            colour: Colour::new(config.kills_are_told),
            legwork,
            caution: Caution::new(config.avoids_fire, config.falls_back_at, config.keeps_clear),
            obeys: config.obeys,
            brief: None,
            notebook: None,
            reliability: config.reliability,
            membership,
            was_alive: false,
            last_status: None,
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Assign>().on::<Brief>().sends::<Report>().sends::<Notes>().sends::<Status>().teams();
    }

    fn step(&mut self, cx: &mut Context) {
        let body = cx.percept().body;
        if std::mem::replace(&mut self.was_alive, body.is_some()) && body.is_none() {
            self.inference.forget();
            self.colour.forget();
            self.legwork.forget();
        }
        self.file_reports(cx);
        if !self.caution.is_recovering() {
            self.legwork.step(cx);
        }
        self.caution.step(cx);
        self.membership.report_death(cx);
        let has_sent_status = self.send_status(cx);
        if let Some(notes) =
            self.notebook.as_mut().and_then(|book| book.observe(cx.percept(), has_sent_status))
        {
            cx.send_all(cx.editor(), notes);
        }
    }

    fn explain(&self, cx: &Context) -> Thoughts {
        let (assigned, doing) = (self.legwork.assigned(), self.legwork.doing());
        let doing = match () {
            () if cx.percept().body.is_none() => "waiting to come back".into(),
            () if self.caution.is_recovering() => "falling back to heal".into(),
            () if doing == assigned => format!("{assigned}, as assigned"),
            () => format!("{doing}, since it saw it go, though assigned to {assigned}"),
        };
        Thoughts { beliefs: self.inference.beliefs(&cx.setting().stage), ..Thoughts::doing(doing) }
    }
}

impl Reporter {
    fn file_reports(&mut self, cx: &mut Context) {
        let (percept, stage, mut claims) = (cx.percept(), &cx.setting().stage, Vec::new());
        self.inference.observe(percept, stage, &mut claims);
        if let Some((brief, _)) = &self.brief {
            claims.retain(|claim| {
                brief.kinds.as_ref().is_none_or(|kinds| kinds.contains(&claim.kind))
                    || stage.rulebook.event(claim.kind).is_some_and(|kind| kind.is_death)
                        && brief.players.contains(&claim.subject.into())
            });
            let is_pursuing = matches!(self.legwork.doing(), Assignment::Pursue(_));
            claims.extend(self.colour.observe(percept, stage, brief, is_pursuing));
        }
        claims.into_iter().for_each(|claim| cx.report(claim));
    }

    fn send_status(&mut self, cx: &mut Context) -> bool {
        let status = Status {
            position: cx.percept().body.map(|body| body.position),
            assigned: self.legwork.assigned(),
            doing: self.legwork.doing(),
            is_recovering: self.caution.is_recovering(),
            needs_brief: false,
        };
        let gist =
            |status: Status| Status { position: status.position.map(|_| Default::default()), ..status };
        let is_due = |(last, sent)| gist(last) != gist(status) || cx.time() - sent >= STATUS_EVERY;
        if !self.last_status.is_none_or(is_due) {
            return false;
        }
        self.last_status = Some((status, cx.time()));
        let editor = cx.editor();
        let needs_brief = self.brief.as_ref().map(|(_, from)| *from) != editor;
        cx.send_all(editor, Status { needs_brief, ..status });
        true
    }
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
            self.legwork.assign(*order);
        }
    }
}

impl On<Brief> for Reporter {
    fn on(&mut self, brief: &Brief, from: AgentId, cx: &mut Context) {
        let notebook = || self.notebook.take().unwrap_or_else(|| Notebook::new(&cx.setting().stage));
        self.notebook = brief.notes.then(notebook);
        self.brief = Some((brief.clone(), from));
    }
}

#[cfg(test)]
mod tests;
