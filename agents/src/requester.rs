//! The `requester` role, which is the interface agent of Lu, "Team Formation in Agent-Based Computer Games". It sends
//! one request to the mediator at a fixed interval on a user's behalf, and may choose among the recommended teams itself.

use greenroom_world::bodies::BodyPlan;
use greenroom_world::games::{Judge, RequestSpec};
use greenroom_world::{AgentId, Name, Problem, Span, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::messages::{Bulletin, Deliver, Muster, Recommend, Recruit, Shortlist, Sorry};
use crate::provider::check_concept_keys;
use crate::runtime::{Context, On, Role, Routes, Setup};

/// The longest interval between requests: 30 days.
const MAX_INTERVAL: Span = Span::seconds(30 * 86_400);

/// Makes one request of the mediator again and again, and can pass the answers to an outlet.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RequesterConfig {
    /// The request to make. By default it is the first, in alphabetical order, that the requester need not judge.
    pub request: Option<Name>,
    /// The time from one request to the next.
    pub every: Span,
    /// The values of the request's inputs, by concept.
    pub given: Map<String, Value>,
    /// Who chooses the team, or how the requester does.
    pub choose: Choose,
    /// Whether it tells its group's `outlet` of each team that forms, what it delivers, and each refusal.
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
    /// When the next request is due. It is `None` before the first step.
    next_request_at: Option<Time>,
    /// Whether it has ever had a mediator to ask.
    has_asked: bool,
}

impl Role for Requester {
    type Config = RequesterConfig;

    fn prepare(config: &mut RequesterConfig, setup: &mut Setup) -> Result<(), Problem> {
        Problem::check_range("every", config.every, Span::TICK..=MAX_INTERVAL)?;
        let (name, request) =
            find_request(config.request, setup).map_err(|problem| problem.at_key("request"))?;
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
        Self { config: config.clone(), next_request_at: None, has_asked: false }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Shortlist>().on::<Muster>().on::<Deliver>().on::<Sorry>();
        routes.sends::<Recommend>().sends::<Recruit>().sends::<Bulletin>();
    }

    fn step(&mut self, cx: &mut Context) {
        // The first request waits a tick, because adverts go out as their agents join and must arrive first.
        let mut due = self.next_request_at.unwrap_or(cx.time() + Span::TICK);
        if cx.time() >= due {
            due = cx.time() + self.config.every;
            self.make_request(cx);
        }
        self.next_request_at = Some(due);
        cx.sleep_until(due);
    }

    fn finish(&mut self, cx: &mut Context) {
        if cx.is_run_over() && !self.has_asked && cx.mediator().is_none() {
            tracing::warn!("{} had no mediator to ask: add one on its side", cx.id());
        }
    }
}

/// The request named `wanted`, or by default the first by name. A requester gives no verdicts, so a request that it
/// would have to judge is ruled out.
fn find_request<'a>(wanted: Option<Name>, setup: &'a Setup) -> Result<(Name, &'a RequestSpec), Problem> {
    let requests = &setup.setting.requests;
    let usable = || requests.iter().filter(|(_, request)| request.judge != Judge::Requester);
    for (&name, request) in usable() {
        if wanted.is_none() || wanted == Some(name) {
            return Ok((name, request));
        }
    }
    if let Some(name) = wanted.or_else(|| requests.keys().next().copied())
        && requests.get(&name).is_some_and(|request| request.judge == Judge::Requester)
    {
        let problem = Problem::new(format!("`{name}` needs verdicts, and this role gives none"));
        return Err(problem.help("give the request another `judge`, or ask from a role of your own"));
    }
    let problem =
        Problem::unknown("request", wanted.map_or("", Name::as_str), usable().map(|(name, _)| name));
    Err(problem.also("or declare one under [requests]"))
}

impl Requester {
    fn make_request(&mut self, cx: &mut Context) {
        self.has_asked |= cx.mediator().is_some();
        let (Some(mediator), Some(request)) = (cx.mediator(), self.config.request) else {
            self.announce("There is no mediator to ask.".into(), cx);
            return;
        };
        if self.config.choose == Choose::Mediator {
            self.recruit(mediator, request, None, cx);
        } else {
            tracing::debug!(%request, %mediator, "asks for a shortlist");
            cx.send(mediator, Recommend { request });
        }
    }

    /// Asks for a team. `choice` is an index into the shortlist, or `None` to let the mediator choose.
    fn recruit(&self, mediator: AgentId, request: Name, choice: Option<usize>, cx: &mut Context) {
        tracing::debug!(%request, %mediator, choice, "asks for a team");
        let mut recruit = Recruit::new(request);
        recruit.choice = choice;
        recruit.given = self.config.given.clone();
        cx.send(mediator, recruit);
    }

    /// Passes a line to the group's outlet, if the requester is set to.
    fn announce(&self, text: String, cx: &mut Context) {
        if self.config.announces {
            cx.record(Bulletin::new(&text));
        }
    }
}

impl On<Shortlist> for Requester {
    fn on(&mut self, shortlist: &Shortlist, from: AgentId, cx: &mut Context) {
        if Some(shortlist.request) != self.config.request {
            return;
        }
        // The shortlist is sorted with the likeliest team first.
        let mut choice = 0;
        if self.config.choose == Choose::Cheapest {
            let teams = shortlist.teams.iter().enumerate();
            if let Some((index, _)) = teams.min_by(|(_, one), (_, other)| one.cost.total_cmp(&other.cost)) {
                choice = index;
            }
        }
        self.recruit(from, shortlist.request, Some(choice), cx);
    }
}

impl On<Muster> for Requester {
    fn on(&mut self, muster: &Muster, from: AgentId, cx: &mut Context) {
        tracing::debug!(
            team = muster.team,
            request = %muster.recruit.request,
            mediator = %from,
            "hears that its team has formed"
        );
        let members: Vec<String> = muster
            .terms
            .members
            .iter()
            .map(|member| format!("{} as {}", member.agent, member.role))
            .collect();
        self.announce(format!("For {}: {}.", muster.recruit.request, members.join(", ")), cx);
    }
}

impl On<Deliver> for Requester {
    fn on(&mut self, delivery: &Deliver, from: AgentId, cx: &mut Context) {
        tracing::debug!(team = delivery.team, mediator = %from, "receives its team's outputs");
        for (concept, value) in &delivery.outputs {
            // A string is announced without JSON's quotation marks.
            let text = match value {
                Value::String(text) => text.clone(),
                other => other.to_string(),
            };
            self.announce(format!("{concept}: {text}"), cx);
        }
    }
}

impl On<Sorry> for Requester {
    fn on(&mut self, sorry: &Sorry, from: AgentId, cx: &mut Context) {
        tracing::debug!(team = sorry.team, mediator = %from, "hears that its request failed");
        self.announce("No answer this time.".into(), cx);
    }
}
