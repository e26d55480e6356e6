//! The presenter: turns stories and the scoreboard into commentary for an outlet.

mod scoreline;
mod wording;

use std::collections::VecDeque;

use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Name, Problem, Scores, Span, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::scoreline::Ending;
use self::wording::Wording;
use crate::messages::{Bulletin, Story};
use crate::runtime::{Context, On, Role, Routes, Setup};

/// The presenter speaks this often, which gives the reports of one moment time to merge.
const SPEAK_EVERY: Span = Span::seconds(1);
/// A story is corrected only while listeners may still remember it.
const RECALL_STORIES: usize = 8;

/// Words the editor's stories as running commentary, and delivers it to an outlet.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PresenterConfig {
    /// Where it delivers. See `greenroom list outlets`.
    pub outlet: Name,
}

impl Default for PresenterConfig {
    fn default() -> Self {
        Self { outlet: Name::fixed("console") }
    }
}

/// The `presenter` role.
pub struct Presenter {
    outlet: Name,
    wording: Wording,
    waiting: Vec<Story>,
    told: VecDeque<Story>,
    speak_at: Time,
    announced: Scores,
    announced_at: Option<Time>,
    /// The scoreboard when it last spoke. A score is announced a turn late, after the story behind it.
    last_seen: Scores,
}

impl Role for Presenter {
    type Config = PresenterConfig;

    fn prepare(config: &mut PresenterConfig, setup: &mut Setup) -> Result<(), Problem> {
        setup.parts.outlets.get(config.outlet.as_str()).copied().map_err(|problem| problem.at_key("outlet"))
    }

    fn body(_: &PresenterConfig) -> Option<BodyPlan> {
        None
    }

    fn new(config: &PresenterConfig) -> Self {
        Self {
            outlet: config.outlet,
            wording: Wording::default(),
            waiting: Vec::new(),
            told: VecDeque::new(),
            speak_at: Time::START,
            announced: Scores::default(),
            announced_at: None,
            last_seen: Scores::default(),
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Story>().sends::<Bulletin>();
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.time() == Time::START {
            self.say(wording::opening(cx.setting()), cx);
        }
        if cx.time() >= self.speak_at {
            self.speak_at = cx.time() + SPEAK_EVERY;
            self.tell_stories(cx);
            self.tell_score(cx);
            self.last_seen = cx.percept().scores;
        }
        cx.sleep_until(self.speak_at);
    }

    fn finish(&mut self, cx: &mut Context) {
        self.tell_stories(cx);
        let ending = match cx.time() >= Time::START + cx.setting().duration {
            true => Ending::FullTime,
            false if cx.percept().is_over => Ending::Decided,
            false => Ending::CutShort,
        };
        self.say(scoreline::closing(cx.percept().scores, &cx.setting().stage.rulebook, ending), cx);
    }
}

impl Presenter {
    fn tell_stories(&mut self, cx: &mut Context) {
        for story in std::mem::take(&mut self.waiting) {
            // A change to a story that has slipped from memory is not news.
            let is_old = self.told.len() == RECALL_STORIES
                && self.told.iter().all(|told| told.claim.at > story.claim.at);
            let sentence = match self.told.iter_mut().find(|told| told.id == story.id) {
                Some(told) => self.wording.correction(&std::mem::replace(told, story.clone()), &story, cx),
                None if is_old || story.withdrawn => None,
                None => {
                    self.told.truncate(RECALL_STORIES - 1);
                    self.told.push_front(story.clone());
                    Some(self.wording.story(&story, cx))
                }
            };
            sentence.into_iter().for_each(|sentence| self.say(sentence, cx));
        }
    }

    fn tell_score(&mut self, cx: &mut Context) {
        let (rulebook, before, now) = (&cx.setting().stage.rulebook, self.announced, self.last_seen);
        let is_due = self.announced_at.is_none_or(|time| cx.time() - time >= rulebook.score_every);
        if now != before && (is_due || scoreline::has_new_leader(before, now, rulebook)) {
            self.say(scoreline::update(before, now, rulebook), cx);
            (self.announced, self.announced_at) = (now, Some(cx.time()));
        }
    }

    fn say(&self, text: String, cx: &mut Context) {
        cx.record(Bulletin::new(self.outlet, text));
    }
}

impl On<Story> for Presenter {
    fn on(&mut self, story: &Story, _: AgentId, _: &mut Context) {
        match self.waiting.iter_mut().find(|waiting| waiting.id == story.id) {
            Some(waiting) => *waiting = story.clone(),
            None => self.waiting.push(story.clone()),
        }
    }
}

#[cfg(test)]
mod tests;
