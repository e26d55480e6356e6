//! A model as a dispatcher. It is shown the latest stories, and asks the mediator for teams or cancels them.

use std::collections::{BTreeMap, VecDeque};

use greenroom_world::games::{Judge, RequestSpec};
use greenroom_world::{Name, Problem, Time};
use serde_json::{Map, Value, json};

use super::conversation::Briefing;
use super::shape::{Field, Shape};
use super::{describe_claim, read_list};
use crate::dispatcher::Repeater;
use crate::messages::{Cancel, Muster, Recruit, Story};
use crate::runtime::{Context, Offer, Setting, Setup};

const PROMPT: &str = include_str!("prompts/dispatcher.txt");
/// Further stories wait for the next question.
const MAX_STORIES: usize = 30;

#[derive(Default)]
pub(super) struct DispatcherJob {
    /// The stories that the model has not been shown, oldest first.
    waiting: VecDeque<Story>,
    /// Those of the last question.
    shown: Vec<Story>,
    /// The requests that it has made and not cancelled, by subject and name, until their deadlines.
    asked: BTreeMap<(Name, Name), Asked>,
    repeater: Repeater,
}

struct Asked {
    deadline: Time,
    has_team: bool,
}

/// The requests that a dispatcher can make. It gives no verdicts.
fn requests(setting: &Setting) -> impl Iterator<Item = (Name, &RequestSpec)> {
    setting
        .requests
        .iter()
        .filter(|(_, spec)| spec.judge != Judge::Requester)
        .map(|(&name, spec)| (name, spec))
}

impl DispatcherJob {
    /// Subscribes to stories, and gives the standard prompt.
    pub(super) fn prepare(setup: &mut Setup) -> Result<&'static str, Problem> {
        if requests(setup.setting).next().is_none() {
            let problem = Problem::new("there is no request that a dispatcher could make");
            return Err(problem.help("add one under [requests]").at_key("offers"));
        }
        setup.offers.push(Offer::READER);
        Ok(PROMPT)
    }

    pub(super) fn hear_story(&mut self, story: &Story, cx: &Context) {
        self.waiting.retain(|earlier| earlier.id != story.id);
        let mut story = story.clone();
        story.claim.at = Some(story.claim.noticed(cx.time()));
        self.waiting.push_back(story);
    }

    pub(super) fn hear_muster(&mut self, muster: &Muster) {
        let Some(subject) = muster.recruit.subject else { return };
        self.repeater.remove(subject, muster.recruit.request);
        if let Some(asked) = self.asked.get_mut(&(subject, muster.recruit.request)) {
            asked.has_team = true;
        }
    }

    /// Sends again the requests that have no team yet. Returns when to do so next.
    pub(super) fn repeat_requests(&mut self, cx: &mut Context) -> Option<Time> {
        self.repeater.step(cx)
    }

    pub(super) fn has_news(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub(super) fn brief(&mut self, cx: &Context) -> Briefing {
        self.asked.retain(|_, asked| cx.time() < asked.deadline);
        self.shown = self.waiting.drain(..MAX_STORIES.min(self.waiting.len())).collect();

        let mut kinds = Map::new();
        for (name, spec) in requests(cx.setting()) {
            let about = json!({
                "needs": Vec::from_iter(spec.wanted()),
                "succeeds_by": spec.success,
                "seconds": spec.deadline.as_seconds(),
                "value": spec.value,
            });
            kinds.insert(name.to_string(), about);
        }
        let describe_story = |story: &Story| {
            let mut described = describe_claim(&story.claim);
            described["confidence"] = json!(story.confidence);
            described["withdrawn"] = story.withdrawn.into();
            described
        };
        let describe_asked = |(&(subject, request), asked): (_, &Asked)| json!({ "request": request, "subject": subject, "has_team": asked.has_team });
        let data = json!({
            "your_side": cx.me().side,
            "kinds_of_request": kinds,
            "your_requests": Vec::from_iter(self.asked.iter().map(describe_asked)),
            "stories": Vec::from_iter(self.shown.iter().map(describe_story)),
        });

        let recruit = Shape::of_message::<Recruit>([
            ("request", Shape::one_of(requests(cx.setting()).map(|(name, _)| name))),
            ("subject", Shape::one_of(self.shown.iter().map(|story| story.claim.subject))),
        ]);
        let mut fields = vec![Field::new("requests", Shape::list(recruit, self.shown.len()))];
        if !self.asked.is_empty() {
            let cancel = Shape::of_message::<Cancel>([
                ("request", Shape::one_of(self.asked.keys().map(|&(_, request)| request))),
                ("subject", Shape::one_of(self.asked.keys().map(|&(subject, _)| subject))),
            ]);
            fields.push(Field::new("cancel", Shape::list(cancel, self.asked.len())));
        }
        Briefing { data, fields }
    }

    pub(super) fn obey(&mut self, answer: &Value, cx: &mut Context) -> Result<(), String> {
        for cancel in read_list::<Cancel>(answer, "cancel")? {
            if let Some(subject) = cancel.subject
                && self.asked.remove(&(subject, cancel.request)).is_some()
            {
                self.repeater.remove(subject, cancel.request);
                cx.send_all(cx.mediator(), cancel);
            }
        }
        for mut recruit in read_list::<Recruit>(answer, "requests")? {
            let is_about_it = |story: &&Story| Some(story.claim.subject) == recruit.subject;
            let Some(Story { claim, .. }) = self.shown.iter().rfind(is_about_it) else { continue };
            let stage = &cx.setting().stage;
            let home = stage.object_of(claim.subject).map(|object| object.home);
            let deadline = claim.noticed(cx.time()) + cx.setting().requests[&recruit.request].deadline;
            recruit.place = claim.place.or(home).or(stage.place_of(claim.subject));
            recruit.deadline = Some(deadline);
            self.asked.insert((claim.subject, recruit.request), Asked { deadline, has_team: false });
            self.repeater.send(claim.subject, recruit, cx);
        }
        Ok(())
    }
}
