//! The `dispatcher` role, which turns an editor's stories into requests for teams.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use greenroom_world::bodies::BodyPlan;
use greenroom_world::games::{Judge, RequestSpec};
use greenroom_world::{AgentId, Name, Problem, Span, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::messages::{Cancel, Deliver, Muster, Recruit, Sorry, Story};
use crate::requests::Scope;
use crate::runtime::{Context, Offer, On, Role, Routes, Setup};

/// A request for which no team has been mustered is sent again this often, in case the mediator has restarted
/// or could not be reached.
const REPEAT_EVERY: Span = Span::seconds(5);

/// Asks the mediator for a team from its own side when a story calls for one, and cancels when it no longer does.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DispatcherConfig {
    /// What it asks for on each kind of story. By default, it makes a request when a story shows that its work is needed.
    pub on: BTreeMap<Name, Response>,
    /// The least `confidence` of a story that it acts on. A request's value is also multiplied by the confidence.
    pub least_confidence: f64,
    /// The part of the map whose stories it acts on, in metres: [LEFT, TOP, RIGHT, BOTTOM]. By default all of it.
    pub area: Option<[f32; 4]>,
}

/// What a dispatcher does about one kind of story.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Response {
    /// The request to make.
    pub request: Name,
    /// How long after the event was noticed the work must be done, if not the request's `deadline`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Span>,
    /// What success is worth, if not the request's `value`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// The kinds of later story on the subject that overtake this one. By default, any that changes its state.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Vec<Name>>,
}

/// The `dispatcher` role.
pub struct Dispatcher {
    responses: BTreeMap<Name, Response>,
    least_confidence: f64,
    area: Option<[f32; 4]>,
    /// The stories that stand and may still matter, by subject and then by id.
    news: BTreeMap<Name, BTreeMap<u64, News>>,
    /// For each subject, the stories on which it has made a request that it has not cancelled.
    asked: BTreeMap<Name, Vec<News>>,
    repeater: Repeater,
    has_lacked_mediator: bool,
    has_had_mediator: bool,
    /// Whether any story has had a `confidence`, or `None` before the first story.
    has_had_confidence: Option<bool>,
}

/// Sends requests to the mediator until they have a team.
#[derive(Default)]
pub(crate) struct Repeater {
    /// The requests that have had no `Muster` yet, by subject and name, each with when to send it again.
    unanswered: BTreeMap<(Name, Name), (Recruit, Time)>,
}

impl Repeater {
    pub(crate) fn send(&mut self, subject: Name, recruit: Recruit, cx: &mut Context) {
        self.unanswered.insert((subject, recruit.request), (recruit.clone(), cx.time() + REPEAT_EVERY));
        cx.send_all(cx.mediator(), recruit);
    }

    pub(crate) fn remove(&mut self, subject: Name, request: Name) {
        self.unanswered.remove(&(subject, request));
    }

    /// Repeats the requests that are due, and returns when the next one is.
    pub(crate) fn step(&mut self, cx: &mut Context) -> Option<Time> {
        let now = cx.time();
        self.unanswered.retain(|_, (recruit, _)| recruit.deadline.is_some_and(|deadline| now < deadline));
        for (recruit, repeat_at) in self.unanswered.values_mut().filter(|(_, repeat_at)| now >= *repeat_at) {
            *repeat_at = now + REPEAT_EVERY;
            recruit.is_repeat = true;
            cx.send_all(cx.mediator(), recruit.clone());
        }
        self.unanswered.values().map(|&(_, repeat_at)| repeat_at).min()
    }
}

/// What a dispatcher keeps of a story.
#[derive(Clone, Copy)]
struct News {
    story: u64,
    kind: Name,
    noticed_at: Time,
    place: Option<Vec3>,
    confidence: Option<f64>,
}

impl Role for Dispatcher {
    type Config = DispatcherConfig;

    fn prepare(config: &mut DispatcherConfig, setup: &mut Setup) -> Result<(), Problem> {
        Problem::check_range("least_confidence", config.least_confidence, 0.0..=1.0)?;
        if config.area.is_some_and(|[left, top, right, bottom]| left >= right || top >= bottom) {
            let problem = Problem::new("the area is empty");
            return Err(problem
                .help("give [LEFT, TOP, RIGHT, BOTTOM], with the two smaller first")
                .at_key("area"));
        }
        // An entry for one kind of incident leaves the others as they were.
        let has_table = !config.on.is_empty();
        for (kind, response) in responses_from_rulebook(setup) {
            if !has_table || setup.setting.stage.rulebook.incidents.contains_key(&kind) {
                config.on.entry(kind).or_insert(response);
            }
        }
        if config.on.is_empty() {
            tracing::warn!(
                "a dispatcher will ask for nothing, since the game's rules do not say which stories call for a team: \
                 say so, as in `on.KIND.request = \"NAME\"`"
            );
        }
        for (&kind, response) in &config.on {
            check(kind, response, setup).map_err(|problem| problem.at_key(kind.as_str()).at_key("on"))?;
        }
        setup.offers.push(Offer::READER);
        Ok(())
    }

    fn body(_: &DispatcherConfig) -> Option<BodyPlan> {
        None
    }

    fn new(config: &DispatcherConfig) -> Self {
        Self {
            responses: config.on.clone(),
            least_confidence: config.least_confidence,
            area: config.area,
            news: BTreeMap::new(),
            asked: BTreeMap::new(),
            repeater: Repeater::default(),
            has_lacked_mediator: false,
            has_had_mediator: false,
            has_had_confidence: None,
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes
            .on::<Story>()
            .on::<Muster>()
            .on::<Sorry>()
            .on::<Deliver>()
            .sends::<Recruit>()
            .sends::<Cancel>();
    }

    fn step(&mut self, cx: &mut Context) {
        match self.repeater.step(cx) {
            Some(time) => cx.sleep_until(time),
            None => cx.sleep(),
        }
    }

    fn finish(&mut self, cx: &mut Context) {
        // Among incidents, participants that have no mediator dispatch themselves.
        let needs_mediator = cx.setting().stage.rulebook.incidents.is_empty();
        if cx.is_run_over() && needs_mediator && self.has_lacked_mediator && !self.has_had_mediator {
            tracing::warn!("{} had no mediator to ask: add one on its side", cx.id());
        }
        if cx.is_run_over() && self.least_confidence > 0.0 && self.has_had_confidence == Some(false) {
            tracing::warn!(
                "{}'s `least_confidence` did nothing, since no story had a confidence: set its editor's \
                 `verification` to \"weighed\"",
                cx.id()
            );
        }
    }
}

impl On<Story> for Dispatcher {
    fn on(&mut self, story: &Story, from: AgentId, cx: &mut Context) {
        if cx.editor() != Some(from) {
            return;
        }
        *self.has_had_confidence.get_or_insert(false) |= story.confidence.is_some();
        self.forget_old_news(cx);
        // A story with an id that it has had before is a correction, which may be of its subject.
        let mut subjects = BTreeSet::from([story.claim.subject]);
        for (&subject, stories) in &mut self.news {
            if stories.remove(&story.id).is_some() {
                subjects.insert(subject);
            }
        }
        if !story.withdrawn && story.confidence.is_none_or(|confidence| confidence >= self.least_confidence) {
            let claim = &story.claim;
            let news = News {
                story: story.id,
                kind: claim.kind,
                noticed_at: claim.noticed(cx.time()),
                place: claim.place,
                confidence: story.confidence,
            };
            self.news.entry(claim.subject).or_default().insert(story.id, news);
        }
        for subject in subjects {
            self.revise_requests(subject, cx);
        }
    }
}

impl Dispatcher {
    /// Whether a story of the kind `later` makes one of the kind `earlier`, on the same subject, out of date.
    fn overtakes(&self, later: Name, earlier: Name, cx: &Context) -> bool {
        match self.responses.get(&earlier).map(|response| &response.until) {
            Some(Some(kinds)) => kinds.contains(&later),
            Some(None) => {
                later != earlier
                    && cx.setting().stage.rulebook.event(later).is_some_and(|kind| kind.change.is_some())
            }
            None => false,
        }
    }

    /// How long after its event was noticed a kind of story calls for a team. That is no time for most kinds.
    fn time_allowed(&self, kind: Name, cx: &Context) -> Span {
        let Some(response) = self.responses.get(&kind) else { return Span::default() };
        response.deadline.unwrap_or(cx.setting().requests[&response.request].deadline)
    }

    /// A story with no place is every dispatcher's. Two areas that touch do not share their border.
    fn is_in_area(&self, news: &News) -> bool {
        let Some(([left, top, right, bottom], place)) = self.area.zip(news.place) else { return true };
        (left..right).contains(&place.x) && (top..bottom).contains(&place.y)
    }

    fn deadline(&self, news: &News, cx: &Context) -> Time {
        news.noticed_at + self.time_allowed(news.kind, cx)
    }

    /// Drops the stories that are too old to call for a team, or to overtake one that does.
    fn forget_old_news(&mut self, cx: &Context) {
        let longest =
            self.responses.keys().map(|&kind| self.time_allowed(kind, cx)).max().unwrap_or_default();
        let is_recent = |news: &News| cx.time() < news.noticed_at + longest;
        self.news.retain(|_, stories| stories.values().any(is_recent));
        self.news.values_mut().for_each(|stories| stories.retain(|_, news| is_recent(news)));
        self.asked.retain(|_, stories| stories.iter().any(is_recent));
    }

    /// For each kind that calls for a team, the latest story on a subject, unless it is too old or has been overtaken.
    fn calls_for_teams(&self, subject: Name, cx: &Context) -> Vec<News> {
        let stories = || self.news.get(&subject).into_iter().flat_map(BTreeMap::values);
        let mut calls = Vec::new();
        for &kind in self.responses.keys() {
            let of_kind = stories().filter(|news| news.kind == kind);
            let Some(latest) = of_kind.max_by_key(|news| news.noticed_at) else { continue };
            let overtakes_it = |other: &News| {
                other.story != latest.story
                    && other.noticed_at >= latest.noticed_at
                    && self.overtakes(other.kind, kind, cx)
            };
            if self.is_in_area(latest)
                && cx.time() < self.deadline(latest, cx)
                && !stories().any(overtakes_it)
            {
                calls.push(*latest);
            }
        }
        calls
    }

    /// Brings its requests on a subject into line with the stories that stand.
    fn revise_requests(&mut self, subject: Name, cx: &mut Context) {
        let Some(mediator) = cx.mediator() else {
            self.has_lacked_mediator = true;
            return;
        };
        self.has_had_mediator = true;
        let wanted = self.calls_for_teams(subject, cx);
        let asked = self.asked.remove(&subject).unwrap_or_default();
        for old in &asked {
            // A team that is at work stays on for a later story of the same kind.
            let is_still_wanted = wanted.iter().any(|new| new.kind == old.kind);
            if !is_still_wanted && cx.time() < self.deadline(old, cx) {
                let request = self.responses[&old.kind].request;
                tracing::debug!(story = old.story, %request, %subject, "cancels a request");
                self.repeater.remove(subject, request);
                cx.send(mediator, Cancel::new(request, Some(subject)));
            }
        }
        for new in &wanted {
            if !asked.iter().any(|old| old.story == new.story && old.kind == new.kind) {
                self.ask(new, subject, mediator, cx);
            }
        }
        self.asked.insert(subject, wanted);
    }

    fn ask(&mut self, news: &News, subject: Name, mediator: AgentId, cx: &mut Context) {
        let response = &self.responses[&news.kind];
        let stage = &cx.setting().stage;
        let home = stage.object_of(subject).map(|object| object.home).or(stage.place_of(subject));
        let mut recruit = Recruit::new(response.request).about(Some(subject), news.place.or(home));
        recruit.deadline = Some(self.deadline(news, cx));
        recruit.value = response.value;
        if let Some(confidence) = news.confidence {
            let value = response.value.unwrap_or(cx.setting().requests[&response.request].value);
            recruit.value = Some(value * confidence.clamp(0.0, 1.0));
        }
        tracing::debug!(story = news.story, request = %response.request, %subject, %mediator, "asks for a team");
        self.repeater.send(subject, recruit, cx);
    }
}

impl On<Muster> for Dispatcher {
    fn on(&mut self, muster: &Muster, _: AgentId, _: &mut Context) {
        tracing::debug!(team = muster.team, subject = muster.recruit.subject.map(Name::as_str), "has a team");
        if let Some(subject) = muster.recruit.subject {
            self.repeater.remove(subject, muster.recruit.request);
        }
    }
}

// The mediator keeps trying until the deadline, so a refusal needs no handling.
impl On<Sorry> for Dispatcher {
    fn on(&mut self, sorry: &Sorry, _: AgentId, _: &mut Context) {
        tracing::debug!(team = sorry.team, "is refused a team");
    }
}

impl On<Deliver> for Dispatcher {
    fn on(&mut self, delivery: &Deliver, _: AgentId, _: &mut Context) {
        tracing::debug!(team = delivery.team, "gets a team's outputs");
    }
}

/// For each request whose success ends a state of its subject, the kinds of event that begin that state.
fn responses_from_rulebook(setup: &Setup) -> BTreeMap<Name, Response> {
    let setting = setup.setting;
    let mut responses = BTreeMap::new();
    for (&request, spec) in &setting.requests {
        let Some(state) = Scope::of(spec, setup.side, setting).starting_state else { continue };
        for event in &setting.stage.rulebook.events {
            if event.change.is_some_and(|(_, after)| after == state) {
                responses.entry(event.name).or_insert(Response {
                    request,
                    deadline: None,
                    value: None,
                    until: None,
                });
            }
        }
    }
    responses
}

fn check(kind: Name, response: &Response, setup: &Setup) -> Result<(), Problem> {
    let setting = setup.setting;
    let check_kind = |kind: Name| {
        if setting.story_kinds().any(|known| known == kind) {
            return Ok(());
        }
        Err(Problem::unknown("kind of story", kind.as_str(), setting.story_kinds()))
    };
    check_kind(kind)?;
    for &later in response.until.iter().flatten() {
        check_kind(later).map_err(|problem| problem.at_key("until"))?;
    }
    let Some(spec) = setting.requests.get(&response.request) else {
        return Err(
            Problem::unknown("request", response.request.as_str(), setting.requests.keys()).at_key("request")
        );
    };
    if spec.judge == Judge::Requester {
        let problem =
            Problem::new(format!("`{}` needs verdicts, and a dispatcher gives none", response.request));
        return Err(problem.help("choose a request that events judge").at_key("request"));
    }
    let shortest = spec.work + Span::TICK;
    Problem::check_range("deadline", response.deadline.unwrap_or(shortest), shortest..=Span::LONGEST_RUN)?;
    Problem::check_range("value", response.value.unwrap_or(0.0), 0.0..=RequestSpec::MAX_VALUE)
}

#[cfg(test)]
mod tests {
    use greenroom_world::Side;
    use serde_json::json;

    use super::*;
    use crate::messages::Claim;
    use crate::testkit::{self, Rehearsal};

    fn dispatcher(keys: serde_json::Value) -> Rehearsal<Dispatcher> {
        let mut dispatcher = testkit::rehearse_in(testkit::hall_with_houses(), "dispatcher", Side::Red, keys);
        dispatcher.meet("editor", Offer::EDITOR, Side::Green).meet("mediator", Offer::MEDIATOR, Side::Green);
        dispatcher.wait(Span::seconds(100));
        dispatcher
    }

    fn story(id: u64, kind: &str, subject: &str, noticed_seconds: u64) -> Story {
        let mut claim = Claim::new(kind.into(), subject.into(), None);
        claim.at = Some(Time::START + Span::seconds(noticed_seconds));
        Story::new(id, claim)
    }

    fn withdrawn(mut story: Story) -> Story {
        story.withdrawn = true;
        story
    }

    #[track_caller]
    fn check(stories: Vec<Story>, requested: &[&str], cancelled: &[&str]) {
        let mut dispatcher = dispatcher(json!({}));
        for story in stories {
            dispatcher.receive("editor", story);
        }
        let recruits = dispatcher.sent::<Recruit>();
        let cancels = dispatcher.sent::<Cancel>();
        assert_eq!(
            recruits.iter().map(|(_, sent)| sent.subject.unwrap().as_str()).collect::<Vec<_>>(),
            requested
        );
        assert_eq!(
            cancels.iter().map(|(_, sent)| sent.subject.unwrap().as_str()).collect::<Vec<_>>(),
            cancelled
        );
    }

    #[test]
    fn a_story_becomes_a_request_with_its_place_and_a_deadline_from_when_it_was_noticed() {
        let keys = json!({ "on": { "fire": { "request": "fight", "deadline": "45s", "value": 3 } } });
        let mut dispatcher = dispatcher(keys);
        dispatcher.receive("editor", story(1, "fire", "house-2", 90));
        let (_, recruit) = dispatcher.sent::<Recruit>().remove(0);
        assert_eq!((recruit.request.as_str(), recruit.value), ("fight", Some(3.0)));
        assert_eq!(recruit.deadline, Some(Time::START + Span::seconds(135)));
        assert_eq!(recruit.place.unwrap().x, 30.5);
    }

    #[test]
    fn a_request_is_cancelled_when_its_story_is_withdrawn_corrected_or_overtaken() {
        let fire = || story(1, "fire", "house-1", 90);
        check(vec![fire(), withdrawn(fire())], &["house-1"], &["house-1"]);
        check(vec![fire(), story(1, "fire", "house-2", 90)], &["house-1", "house-2"], &["house-1"]);
        check(vec![fire(), story(2, "lost", "house-1", 95)], &["house-1"], &["house-1"]);
    }

    #[test]
    fn it_asks_again_for_a_second_fire_and_when_the_news_of_an_end_is_withdrawn() {
        let fire = || story(1, "fire", "house-1", 90);
        let saved = || story(2, "saved", "house-1", 95);
        check(vec![fire(), story(2, "fire", "house-1", 95)], &["house-1"; 2], &[]);
        check(vec![fire(), saved(), withdrawn(saved())], &["house-1"; 2], &["house-1"]);
    }

    #[test]
    fn repeats_and_news_of_other_subjects_or_of_earlier_times_change_nothing() {
        let fire = || story(1, "fire", "house-1", 90);
        for other in [fire(), story(2, "lost", "house-2", 95), story(2, "saved", "house-1", 80)] {
            check(vec![fire(), other], &["house-1"], &[]);
        }
    }

    #[test]
    fn a_story_that_comes_too_late_or_from_another_agent_asks_for_nothing() {
        check(vec![story(1, "fire", "house-1", 60)], &[], &[]);
        check(vec![story(1, "saved", "house-1", 95), story(2, "fire", "house-1", 90)], &[], &[]);
        assert!(
            dispatcher(json!({}))
                .receive("mediator", story(1, "fire", "house-1", 90))
                .sent::<Recruit>()
                .is_empty()
        );
    }
}
