//! The presenter: turns stories and the scoreboard into words for an audience (Fielding et al., section 3.3).
//!
//! Stories from editors wait until the presenter next speaks. Those that its `audience` cares for are put into
//! words by `wording`, in one of four formats, and are recorded as bulletins, which outlets deliver.

mod account;
mod alerts;
mod audience;
mod config;
mod narrator;
mod pending;
mod recap;
mod scoreline;
mod templates;
mod ticker;
mod wording;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

pub(crate) use account::{Account, Deeds};
pub use config::{Format, PresenterConfig, When};
use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Problem, Rng, Scores, Span, Time};
pub use narrator::Narrator;
pub use templates::STANDARD_WORDING;
pub(crate) use templates::Templates;
pub(crate) use wording::Wording;

use self::alerts::RateLimiter;
use self::audience::{Audience, importance};
use self::pending::{PendingStory, StoryKey};
use self::scoreline::Ending;
use crate::messages::{Bulletin, Story};
use crate::runtime::{Context, FinishOrder, Offer, OfferRule, On, Role, Routes, Setup};

/// The presenter speaks this often, which gives the reports of one moment time to merge.
const SPEAK_EVERY: Span = Span::seconds(1);
/// Only this many of the latest stories are corrected, since listeners will have forgotten older ones.
const CORRECTABLE_STORIES: usize = 16;
/// An older story is told with its time, and is not worth an alert.
const FRESH_FOR: Span = Span::seconds(10);

/// The `presenter` role.
pub struct Presenter {
    format: Format,
    is_live: bool,
    audience: Audience,
    templates: Arc<Templates>,
    /// This is made in the first step, since it needs the agent's random stream.
    wording: Option<Wording>,
    /// The latest version of each story that is yet to be dealt with.
    waiting: BTreeMap<StoryKey, Story>,
    told: BTreeSet<StoryKey>,
    /// The last few stories as they were told, newest first.
    recently_told: VecDeque<(StoryKey, Story)>,
    /// Only the `alerts` format has a rate limit.
    limiter: Option<RateLimiter>,
    speak_at: Time,
    announced_scores: Scores,
    scores_announced_at: Option<Time>,
    /// The scoreboard when the presenter last spoke. A score is announced a second late, so that the story
    /// behind it comes first.
    last_scores: Scores,
    /// Each change of the scoreboard. It is kept only by a presenter that speaks after the match.
    score_history: Vec<(Time, Scores)>,
}

impl Role for Presenter {
    type Config = PresenterConfig;
    const OFFER_RULES: &'static [OfferRule] = &[
        OfferRule::new(Offer::PRESENTER)
            .requiring::<Story>()
            .searched_by_clients()
            .without_body()
            .finishing(FinishOrder::Last),
        OfferRule::new(Offer::READER).requiring::<Story>().finishing(FinishOrder::Last),
    ];

    fn prepare(config: &mut PresenterConfig, setup: &mut Setup) -> Result<(), Problem> {
        config.prepare(setup)
    }

    fn body(_: &PresenterConfig) -> Option<BodyPlan> {
        None
    }

    fn new(config: &PresenterConfig) -> Self {
        Self {
            format: config.format,
            is_live: config.is_live(),
            audience: config.audience(),
            templates: config.templates.get().clone(),
            wording: None,
            waiting: BTreeMap::new(),
            told: BTreeSet::new(),
            recently_told: VecDeque::new(),
            limiter: config.alert_every().map(RateLimiter::new),
            speak_at: Time::START,
            announced_scores: Scores::default(),
            scores_announced_at: None,
            last_scores: Scores::default(),
            score_history: Vec::new(),
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Story>().sends::<Bulletin>();
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.time() >= self.speak_at {
            self.speak_at = cx.time() + SPEAK_EVERY;
            let mut wording = self.take_wording(cx);
            if self.is_live {
                self.speak_live(&mut wording, cx);
            } else {
                self.record_score(cx);
            }
            self.wording = Some(wording);
        }
        cx.sleep_until(self.speak_at);
    }

    fn finish(&mut self, cx: &mut Context) {
        let mut wording = self.take_wording(cx);
        if self.is_live {
            self.tell_waiting_stories(&mut wording, cx);
        } else {
            self.speak_after_match(&mut wording, cx);
        }
        let ending = if cx.time() >= Time::START + cx.setting().duration {
            Ending::FullTime
        } else if cx.percept().is_over {
            Ending::Decided
        } else {
            Ending::CutShort
        };
        self.say(&wording.closing(ending), None, cx);
        self.wording = Some(wording);
    }
}

impl On<Story> for Presenter {
    fn on(&mut self, story: &Story, editor: AgentId, cx: &mut Context) {
        tracing::debug!(
            story = story.id,
            kind = %story.claim.kind,
            subject = %story.claim.subject,
            from = %editor,
            "receives a story"
        );
        let key = StoryKey { editor, id: story.id };
        let mut story = story.clone();
        // A story without a time is dated by its earlier version, or else by its arrival.
        if story.claim.at.is_none() {
            let earlier = self.waiting.get(&key).or_else(|| self.as_told(key));
            story.claim.at = earlier.and_then(|earlier| earlier.claim.at).or(Some(cx.time()));
        }
        self.waiting.insert(key, story);
    }
}

impl Presenter {
    /// Takes the wording out of `self`, so that both can be borrowed, and brings it up to date. The caller
    /// puts it back.
    fn take_wording(&mut self, cx: &mut Context) -> Wording {
        let mut wording = self.wording.take().unwrap_or_else(|| {
            let rng = Rng::stream(cx.rng().bits(), "wording", "");
            Wording::new(self.templates.clone(), cx.setting().stage.clone(), rng)
        });
        wording.now = cx.time();
        wording.scores = cx.percept().scores;
        wording.directory = Some(cx.directory().clone());
        wording.anonymous = cx.directory().anonymous();
        wording
    }

    fn speak_live(&mut self, wording: &mut Wording, cx: &mut Context) {
        let is_commentary = self.format == Format::Commentary;
        if is_commentary && cx.time() == Time::START {
            let full_time = Time::START + cx.setting().duration;
            self.say(&wording.line("opening", &[("duration", &full_time)]), None, cx);
        }
        self.tell_waiting_stories(wording, cx);
        if is_commentary {
            self.announce_score(wording, cx);
        }
        self.last_scores = cx.percept().scores;
    }

    /// Announces a new leader at once, and other changes of score as often as the game allows.
    fn announce_score(&mut self, wording: &mut Wording, cx: &mut Context) {
        let before = self.announced_scores;
        let now = self.last_scores;
        if now == before {
            return;
        }
        let rulebook = &cx.setting().stage.rulebook;
        let is_due = self.scores_announced_at.is_none_or(|time| cx.time() - time >= rulebook.score_every);
        if is_due || scoreline::has_new_leader(before, now, rulebook) {
            self.say(&wording.score_update(before, now), None, cx);
            self.announced_scores = now;
            self.scores_announced_at = Some(cx.time());
        }
    }

    /// Takes the waiting stories, in the order of their events.
    fn take_waiting(&mut self) -> Vec<(StoryKey, Story)> {
        let mut stories = Vec::from_iter(std::mem::take(&mut self.waiting));
        stories.sort_by_key(|(_, story)| story.claim.at);
        stories
    }

    /// The version of a story that the audience has heard, if that was recently.
    fn as_told(&self, key: StoryKey) -> Option<&Story> {
        self.recently_told.iter().find(|(told, _)| *told == key).map(|(_, story)| story)
    }

    fn tell_waiting_stories(&mut self, wording: &mut Wording, cx: &mut Context) {
        for (key, story) in self.take_waiting() {
            let earlier = self.as_told(key).cloned();
            let is_correction = earlier.is_some();
            if !is_correction && self.told.contains(&key) {
                tracing::debug!(story = key.id, from = %key.editor, "skips a change to a story told long ago");
                continue;
            }
            if !is_correction && !self.audience.cares_for(&story.claim, cx) {
                tracing::debug!(story = key.id, from = %key.editor, "skips a story of no interest");
                continue;
            }
            let importance = importance(&story.claim, &cx.setting().stage);
            let can_go_stale = importance < 1.0 && !is_correction;
            let stale_at = can_go_stale.then(|| cx.time() + FRESH_FOR);
            let pending = PendingStory { key, story, earlier, importance, stale_at };
            if let Some(limiter) = &mut self.limiter {
                tracing::debug!(story = key.id, from = %key.editor, "considers a story for the next alert");
                limiter.offer(pending);
            } else {
                self.tell(pending, wording, cx);
            }
        }
        if let Some(limiter) = &mut self.limiter
            && let Some(pending) = limiter.take(cx.time())
        {
            self.tell(pending, wording, cx);
        }
    }

    /// Tells a story or its correction, unless the audience already knows its facts.
    fn tell(&mut self, pending: PendingStory, wording: &mut Wording, cx: &mut Context) {
        if !pending.is_news() {
            return;
        }
        let text = self.put_into_words(&pending, wording, cx.time());
        let PendingStory { key, story, .. } = pending;
        tracing::debug!(
            story = story.id,
            kind = %story.claim.kind,
            subject = %story.claim.subject,
            from = %key.editor,
            "tells a story"
        );
        self.say(&text, Some(&story), cx);
        self.told.insert(key);
        self.recently_told.retain(|(told, _)| *told != key);
        self.recently_told.push_front((key, story));
        self.recently_told.truncate(CORRECTABLE_STORIES);
    }

    /// The text for a story in this presenter's format. It is empty if the templates silence the story.
    fn put_into_words(&self, pending: &PendingStory, wording: &mut Wording, now: Time) -> String {
        let PendingStory { story, earlier, .. } = pending;
        let time = story.claim.noticed(now);
        if self.format == Format::Ticker {
            return wording.ticker_line(story, earlier.is_some(), time);
        }
        let mut text = match earlier {
            Some(earlier) => wording.correction(earlier, story),
            None => wording.story(story),
        };
        let needs_its_time = earlier.is_none() && (!self.is_live || now - time > FRESH_FOR);
        if needs_its_time && !text.is_empty() {
            let key = if self.is_live { "earlier" } else { "logged" };
            text = wording.line(key, &[("time", &time), ("sentence", &text)]);
        }
        if self.format == Format::Alerts && !text.is_empty() {
            text = wording.alert(&text);
        }
        text
    }

    fn record_score(&mut self, cx: &Context) {
        let scores = cx.percept().scores;
        if scores != self.last_scores {
            self.last_scores = scores;
            self.score_history.push((cx.time(), scores));
        }
    }

    /// The last scores that were recorded before `time`.
    fn scores_before(&self, time: Time) -> Scores {
        let count = self.score_history.partition_point(|(changed_at, _)| *changed_at < time);
        self.score_history[..count].last().map(|(_, scores)| *scores).unwrap_or_default()
    }

    /// Tells the whole match: as a recap, or else each story in its final version.
    fn speak_after_match(&mut self, wording: &mut Wording, cx: &mut Context) {
        self.record_score(cx);
        let mut stories = self.take_waiting();
        stories.retain(|(_, story)| !story.withdrawn && self.audience.cares_for(&story.claim, cx));
        if self.format == Format::Recap {
            let account = Account {
                stage: &cx.setting().stage,
                stories: stories.iter().map(|(_, story)| &story.claim).collect(),
                scores: &self.score_history,
            };
            let has_incidents = !account.stage.rulebook.incidents.is_empty();
            let title = if has_incidents { "recap-incidents-title" } else { "recap-title" };
            self.say(&wording.line(title, &[]), None, cx);
            for paragraph in wording.recap(&account) {
                self.say(&paragraph, None, cx);
            }
            return;
        }
        for (key, story) in stories {
            // A story is told with the score just after its event. The score was recorded up to a second late.
            wording.scores = self.scores_before(story.claim.noticed(cx.time()) + SPEAK_EVERY);
            self.tell(
                PendingStory { key, story, earlier: None, importance: 0.0, stale_at: None },
                wording,
                cx,
            );
        }
        wording.scores = cx.percept().scores;
    }

    /// Records a bulletin, unless the text is empty.
    fn say(&self, text: &str, story: Option<&Story>, cx: &mut Context) {
        let mut bulletin = Bulletin::new(text);
        if self.format == Format::Alerts {
            bulletin.text = alerts::shorten(&bulletin.text, alerts::MAX_CHARS);
        }
        if !bulletin.text.is_empty() {
            cx.record(Bulletin { story: story.cloned(), ..bulletin });
        }
    }
}

#[cfg(test)]
mod tests;
