//! The embodied reporter of Fielding et al., "Extending Game Participation with Embodied Reporting
//! Agents", section 5.2.

mod inference;
mod legwork;
mod shadowing;

use greenroom_world::games::Crew;
use greenroom_world::{AgentId, Name, Problem, Side, Span, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use inference::{BombInference, CtfInference, DeathInference, DominationInference, Inference, Plain};

use self::legwork::Legwork;
use crate::messages::{Assign, Report, Status};
use crate::runtime::{Context, Maker, On, Prepared, Role, Routes, Setup};
use crate::{Membership, Teammate};

const STATUS_EVERY: Span = Span::seconds(2);

/// Walks the world on the green side, works out events from what it sees, and reports them.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ReporterConfig {
    /// Whether it leaves a base that it is watching, to follow a flag taken from there.
    pub watchers_pursue: bool,
    /// The share of a mediator's invitations to a crew that it answers.
    pub reliability: f64,
    #[serde(skip)]
    inference: Prepared<Maker<dyn Inference>>,
}

impl Default for ReporterConfig {
    fn default() -> Self {
        Self { watchers_pursue: true, reliability: 1.0, inference: Prepared::default() }
    }
}

/// The `reporter` role.
pub struct Reporter {
    inference: Box<dyn Inference>,
    legwork: Legwork,
    reliability: f64,
    membership: Membership,
    was_alive: bool,
    last_status: Option<(Status, Time)>,
}

impl Role for Reporter {
    type Config = ReporterConfig;

    fn prepare(config: &mut ReporterConfig, setup: &mut Setup) -> Result<(), Problem> {
        if setup.side != Side::Green {
            let problem = Problem::new(format!("a reporter cannot be on the {} side", setup.side));
            return Err(problem.help("leave `side` out, or make it \"green\"").at_key("side"));
        }
        Problem::unless_within("reliability", config.reliability, 0.0..=1.0)?;
        let is_described = |role: &Name| setup.setting.ontology.role_id(role.as_str()).is_some();
        setup.offers.extend([Crew::WATCHER, Crew::PURSUER].into_iter().filter(is_described));
        config.inference.set(setup.inference());
        Ok(())
    }

    fn new(config: &ReporterConfig) -> Self {
        let legwork = Legwork::new(config.watchers_pursue);
        let (inference, membership) = (config.inference.get()(), Membership::default());
        Self {
            inference,
            legwork,
            reliability: config.reliability,
            membership,
            was_alive: false,
            last_status: None,
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Assign>().sends::<Report>().sends::<Status>().teams();
    }

    fn step(&mut self, cx: &mut Context) {
        let body = cx.percept().body;
        if std::mem::replace(&mut self.was_alive, body.is_some()) && body.is_none() {
            self.inference.forget();
            self.legwork.forget();
        }
        let mut claims = Vec::new();
        self.inference.observe(cx.percept(), &cx.setting().stage, &mut claims);
        claims.into_iter().for_each(|claim| cx.report(claim));
        self.legwork.step(cx);
        self.membership.report_death(cx);

        let position = body.map(|body| body.position);
        let status = Status { position, assigned: self.legwork.assigned(), doing: self.legwork.doing() };
        let gist = |status: Status| (status.position.is_some(), status.assigned, status.doing);
        if self
            .last_status
            .is_none_or(|(last, sent)| gist(last) != gist(status) || cx.time() - sent >= STATUS_EVERY)
        {
            self.last_status = Some((status, cx.time()));
            cx.send_all(cx.editor(), status);
        }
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
        self.legwork.assign(order.assignment);
    }
}

#[cfg(test)]
mod tests;
