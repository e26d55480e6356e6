//! Lu's interface agent: it asks the mediator on a user's behalf, and may choose among the teams itself.

use greenroom_world::bodies::BodyPlan;
use greenroom_world::games::Judge;
use greenroom_world::{AgentId, Name, Problem, Span, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::messages::{Bulletin, Deliver, Muster, Recommend, Recruit, Shortlist, Sorry};
use crate::provider::check_concept_keys;
use crate::runtime::{Context, On, Role, Routes, Setup};

/// Makes one request of the mediator again and again, and can pass the answers to an outlet.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RequesterConfig {
    /// The request to make. By default it is the society's first that the requester need not judge.
    pub request: Option<Name>,
    /// The time from one request to the next.
    pub every: Span,
    /// The values of the request's inputs, by concept.
    pub given: Map<String, Value>,
    /// Who chooses the team, or how the requester does.
    pub choose: Choose,
    /// Whether it tells its group's `outlet` what was delivered.
    pub announces: bool,
}

impl Default for RequesterConfig {
    fn default() -> Self {
        Self {
            request: None,
            every: Span::seconds(10),
            given: Map::new(),
            choose: Choose::Mediator,
            announces: false,
        }
    }
}

/// How a team is chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Choose {
    /// The mediator chooses, and may explore.
    Mediator,
    /// The requester takes the team of the shortlist that is most likely to be accepted, as in Lu's section 5.2.
    Likeliest,
    /// The requester takes the cheapest of the shortlist.
    Cheapest,
}

/// The `requester` role.
pub struct Requester {
    config: RequesterConfig,
    ask_at: Option<Time>,
    has_asked: bool,
}

impl Role for Requester {
    type Config = RequesterConfig;

    fn prepare(config: &mut RequesterConfig, setup: &mut Setup) -> Result<(), Problem> {
        Problem::check_range("every", config.every, Span::TICK..=Span::seconds(30 * 86_400))?;
        let needs_verdicts = |name: &Name| {
            setup.setting.requests.get(name).is_some_and(|request| request.judge == Judge::Requester)
        };
        let requests =
            || setup.setting.requests.iter().filter(|(_, request)| request.judge != Judge::Requester);
        let Some((&name, request)) =
            requests().find(|(name, _)| config.request.is_none_or(|wanted| wanted == **name))
        else {
            let named = config.request.or_else(|| setup.setting.requests.keys().next().copied());
            if let Some(name) = named.filter(needs_verdicts) {
                let problem = Problem::new(format!("`{name}` needs verdicts, and this role gives none"));
                let remedy = "give the request another `judge`, or ask from a role of your own";
                return Err(problem.help(remedy).at_key("request"));
            }
            let problem = Problem::unknown(
                "request",
                config.request.map_or("", Name::as_str),
                requests().map(|(name, _)| name),
            );
            return Err(problem.also("or declare one under [requests]").at_key("request"));
        };
        config.request = Some(name);
        let ontology = &setup.setting.ontology;
        let inputs: Vec<_> =
            request.inputs.iter().filter_map(|input| ontology.concepts().id(input)).collect();
        check_concept_keys(ontology, &config.given, &inputs, "input of the request")
            .map_err(|problem| problem.at_key("given"))
    }

    fn body(_: &RequesterConfig) -> Option<BodyPlan> {
        None
    }

    fn new(config: &RequesterConfig) -> Self {
        Self { config: config.clone(), ask_at: None, has_asked: false }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Shortlist>().on::<Muster>().on::<Deliver>().on::<Sorry>();
        routes.sends::<Recommend>().sends::<Recruit>().sends::<Bulletin>();
    }

    fn step(&mut self, cx: &mut Context) {
        // Adverts go out as their agents join, and must get there first.
        let mut ask_at = self.ask_at.unwrap_or(cx.time() + Span::TICK);
        if cx.time() >= ask_at {
            ask_at = cx.time() + self.config.every;
            self.has_asked |= cx.mediator().is_some();
            match (cx.mediator().zip(self.config.request), self.config.choose) {
                (Some((mediator, request)), Choose::Mediator) => self.recruit(mediator, request, None, cx),
                (Some((mediator, request)), _) => cx.send(mediator, Recommend { request }),
                (None, _) => self.say("There is no mediator to ask.".into(), cx),
            }
        }
        self.ask_at = Some(ask_at);
        cx.sleep_until(ask_at);
    }

    fn finish(&mut self, cx: &mut Context) {
        if cx.is_run_over() && !self.has_asked && cx.mediator().is_none() {
            tracing::warn!("{} had no mediator to ask: add one on its side", cx.id());
        }
    }
}

impl Requester {
    fn recruit(&self, mediator: AgentId, request: Name, choice: Option<usize>, cx: &mut Context) {
        cx.send(mediator, Recruit { choice, given: self.config.given.clone(), ..Recruit::new(request) });
    }

    fn say(&self, text: String, cx: &mut Context) {
        if self.config.announces {
            cx.record(Bulletin::new(&text));
        }
    }
}

impl On<Shortlist> for Requester {
    fn on(&mut self, shortlist: &Shortlist, from: AgentId, cx: &mut Context) {
        let teams = shortlist.teams.iter().enumerate();
        let cheapest = teams.min_by(|one, other| one.1.cost.total_cmp(&other.1.cost)).map(|(place, _)| place);
        let choice = cheapest.filter(|_| self.config.choose == Choose::Cheapest).unwrap_or(0);
        if Some(shortlist.request) == self.config.request {
            self.recruit(from, shortlist.request, Some(choice), cx);
        }
    }
}

impl On<Muster> for Requester {
    fn on(&mut self, muster: &Muster, _: AgentId, cx: &mut Context) {
        let members: Vec<String> = muster
            .terms
            .members
            .iter()
            .map(|member| format!("{} as {}", member.agent, member.role))
            .collect();
        self.say(format!("For {}: {}.", muster.recruit.request, members.join(", ")), cx);
    }
}

impl On<Deliver> for Requester {
    fn on(&mut self, delivery: &Deliver, _: AgentId, cx: &mut Context) {
        for (concept, value) in &delivery.outputs {
            self.say(
                format!("{concept}: {}", value.as_str().map_or_else(|| value.to_string(), str::to_owned)),
                cx,
            );
        }
    }
}

impl On<Sorry> for Requester {
    fn on(&mut self, _: &Sorry, _: AgentId, cx: &mut Context) {
        self.say("No answer this time.".into(), cx);
    }
}
