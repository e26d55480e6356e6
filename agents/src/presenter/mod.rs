//! The presenter: turns stories and the scoreboard into words for an audience (Fielding et al., section 3.3).

mod alerts;
mod audience;
mod config;
mod recap;
mod scoreline;
mod templates;
mod wording;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Problem, Rng, Scores, Span, Time};

pub use config::{Format, PresenterConfig, When};
pub(crate) use recap::{Account, Deeds};
pub use templates::STANDARD_WORDING;
pub(crate) use templates::Templates;
pub use wording::Narrator;
pub(crate) use wording::Wording;

use self::alerts::Limiter;
use self::audience::{Audience, importance};
use self::scoreline::Ending;
use crate::messages::{Bulletin, Story};
use crate::runtime::{Context, FinishOrder, Offer, OfferRule, On, Role, Routes, Setup};

/// The presenter speaks this often, which gives the reports of one moment time to merge.
const SPEAK_EVERY: Span = Span::seconds(1);
/// A story is corrected only while listeners may still remember it.
const RECALL_STORIES: usize = 16;
/// An older story is told with its time.
const FRESH_FOR: Span = Span::seconds(10);

/// The `presenter` role.
pub struct Presenter {
    format: Format,
    is_live: bool,
    audience: Audience,
    templates: Arc<Templates>,
    /// Made in its first step.
    wording: Option<Wording>,
    /// The latest version of each story that is yet to be dealt with.
    waiting: BTreeMap<Key, Story>,
    told: BTreeSet<Key>,
    /// The last few that it told, as it told them.
    recent: VecDeque<(Key, Story)>,
    limiter: Option<Limiter>,
    speak_at: Time,
    announced: Scores,
    announced_at: Option<Time>,
    /// The scoreboard when it last spoke. A score is announced a turn late, after the story behind it.
    last_seen: Scores,
    /// Each change of the scoreboard, if it speaks after the match.
    history: Vec<(Time, Scores)>,
}

/// A story's editor and id.
type Key = (AgentId, u64);

/// A story to tell, with the version of it that the audience has heard.
struct Item {
    key: Key,
    story: Story,
    earlier: Option<Story>,
    importance: f32,
    /// When it is no longer worth an alert. A score always is.
    stale_at: Option<Time>,
}

impl Item {
    /// Whether it says anything that the audience does not know.
    fn is_news(&self) -> bool {
        let facts = |story: &Story| {
            (!story.withdrawn).then_some((story.claim.kind, story.claim.subject, story.claim.player))
        };
        facts(&self.story) != self.earlier.as_ref().and_then(facts)
    }
}

impl Role for Presenter {
    type Config = PresenterConfig;
    const OFFER_RULES: &'static [OfferRule] = &[
        OfferRule::new(Offer::PRESENTER).finishing(FinishOrder::Last),
        OfferRule::new(Offer::READER).finishing(FinishOrder::Last),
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
            recent: VecDeque::new(),
            limiter: config.alert_every().map(Limiter::new),
            speak_at: Time::START,
            announced: Scores::default(),
            announced_at: None,
            last_seen: Scores::default(),
            history: Vec::new(),
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Story>().sends::<Bulletin>();
    }

    fn step(&mut self, cx: &mut Context) {
        if cx.time() >= self.speak_at {
            self.speak_at = cx.time() + SPEAK_EVERY;
            self.speak(cx, |presenter, wording, cx| match presenter.is_live {
                true => presenter.tell_live(wording, cx),
                false => presenter.note_score(cx),
            });
        }
        cx.sleep_until(self.speak_at);
    }

    fn finish(&mut self, cx: &mut Context) {
        self.speak(cx, |presenter, wording, cx| {
            match presenter.is_live {
                true => presenter.tell_stories(wording, cx),
                false => presenter.tell_afterwards(wording, cx),
            }
            let ending = match cx.time() >= Time::START + cx.setting().duration {
                true => Ending::FullTime,
                false if cx.percept().is_over => Ending::Decided,
                false => Ending::CutShort,
            };
            presenter.say(&wording.closing(ending), None, cx);
        });
    }
}

impl Presenter {
    /// Does something with its wording, brought up to date.
    fn speak(&mut self, cx: &mut Context, work: impl FnOnce(&mut Self, &mut Wording, &mut Context)) {
        let mut wording = self.wording.take().unwrap_or_else(|| {
            let rng = Rng::stream(cx.rng().bits(), "wording", "");
            Wording::new(self.templates.clone(), cx.setting().stage.clone(), rng)
        });
        (wording.now, wording.scores) = (cx.time(), cx.percept().scores);
        wording.anonymous = cx.directory().anonymous();
        work(self, &mut wording, cx);
        self.wording = Some(wording);
    }

    fn tell_live(&mut self, wording: &mut Wording, cx: &mut Context) {
        if cx.time() == Time::START && self.format == Format::Commentary {
            self.say(
                &wording.line("opening", &[("duration", &(Time::START + cx.setting().duration))]),
                None,
                cx,
            );
        }
        self.tell_stories(wording, cx);
        let (rulebook, before, now) = (&cx.setting().stage.rulebook, self.announced, self.last_seen);
        let is_due = self.announced_at.is_none_or(|time| cx.time() - time >= rulebook.score_every);
        if self.format == Format::Commentary
            && now != before
            && (is_due || scoreline::has_new_leader(before, now, rulebook))
        {
            self.say(&wording.score_update(before, now), None, cx);
            (self.announced, self.announced_at) = (now, Some(cx.time()));
        }
        self.last_seen = cx.percept().scores;
    }

    fn take_waiting(&mut self) -> Vec<(Key, Story)> {
        let mut stories = Vec::from_iter(std::mem::take(&mut self.waiting));
        stories.sort_by_key(|(_, story)| story.claim.at);
        stories
    }

    fn tell_stories(&mut self, wording: &mut Wording, cx: &mut Context) {
        for (key, story) in self.take_waiting() {
            let earlier = self.recent.iter().find(|(told, _)| *told == key).map(|(_, story)| story.clone());
            // A change to a story that has slipped from memory is not news.
            if earlier.is_none() && (self.told.contains(&key) || !self.audience.cares_for(&story.claim, cx)) {
                continue;
            }
            let importance = importance(&story.claim, &cx.setting().stage);
            let stale_at = (importance < 1.0 && earlier.is_none()).then(|| cx.time() + FRESH_FOR);
            let item = Item { key, story, earlier, importance, stale_at };
            match &mut self.limiter {
                Some(limiter) => limiter.offer(item),
                None => self.tell(item, wording, cx),
            }
        }
        if let Some(item) = self.limiter.as_mut().and_then(|limiter| limiter.take(cx.time())) {
            self.tell(item, wording, cx);
        }
    }

    fn tell(&mut self, item: Item, wording: &mut Wording, cx: &mut Context) {
        if !item.is_news() {
            return;
        }
        let Item { key, story, earlier, .. } = item;
        let time = story.claim.noticed(cx.time());
        let mut sentence = match &earlier {
            _ if self.format == Format::Ticker => ticker_line(&story, earlier.is_some(), time, wording),
            Some(earlier) => wording.correction(earlier, &story),
            None => wording.story(&story),
        };
        if self.format != Format::Ticker
            && earlier.is_none()
            && !sentence.is_empty()
            && (!self.is_live || cx.time() - time > FRESH_FOR)
        {
            let line = if self.is_live { "earlier" } else { "logged" };
            sentence = wording.line(line, &[("time", &time), ("sentence", &sentence)]);
        }
        if self.format == Format::Alerts && !sentence.is_empty() {
            let room =
                alerts::MAX_CHARS.saturating_sub(wording.line("alert", &[("sentence", &"")]).chars().count());
            sentence = wording.line("alert", &[("sentence", &alerts::shorten(&sentence, room))]);
        }
        self.say(&sentence, Some(&story), cx);
        self.told.insert(key);
        self.recent.retain(|(told, _)| *told != key);
        self.recent.truncate(RECALL_STORIES - 1);
        self.recent.push_front((key, story));
    }

    fn note_score(&mut self, cx: &Context) {
        if std::mem::replace(&mut self.last_seen, cx.percept().scores) != self.last_seen {
            self.history.push((cx.time(), self.last_seen));
        }
    }

    fn tell_afterwards(&mut self, wording: &mut Wording, cx: &mut Context) {
        self.note_score(cx);
        let mut stories = self.take_waiting();
        stories.retain(|(_, story)| !story.withdrawn && self.audience.cares_for(&story.claim, cx));
        if self.format == Format::Recap {
            let (stage, stories) =
                (&cx.setting().stage, stories.iter().map(|(_, story)| &story.claim).collect());
            let title = wording.line("recap-title", &[]);
            let paragraphs = wording.recap(&Account { stage, stories, scores: &self.history });
            return [title].into_iter().chain(paragraphs).for_each(|text| self.say(&text, None, cx));
        }
        for (key, story) in stories {
            let known = self
                .history
                .partition_point(|(time, _)| *time < story.claim.noticed(cx.time()) + SPEAK_EVERY);
            wording.scores = known.checked_sub(1).map(|last| self.history[last].1).unwrap_or_default();
            self.tell(Item { key, story, earlier: None, importance: 0.0, stale_at: None }, wording, cx);
        }
        wording.scores = cx.percept().scores;
    }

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

fn ticker_line(story: &Story, is_correction: bool, time: Time, wording: &mut Wording) -> String {
    let claim = &story.claim;
    // A few words do for what befalls an object. They would not say who killed whom, or what was said.
    let is_simple =
        claim.data.is_null() && wording.stage.objects.iter().any(|object| object.subject() == claim.subject);
    let (what, sentence) =
        (wording.what(claim), if is_simple { String::new() } else { wording.sentence(claim) });
    let line = match claim.player {
        _ if !is_simple => "ticker-sentence",
        Some(_) => "ticker",
        None => "ticker-unnamed",
    };
    let player = claim.player.map_or("", AgentId::as_str);
    let sentence =
        wording.line(line, &[("time", &time), ("what", &what), ("player", &player), ("sentence", &sentence)]);
    match (story.withdrawn, is_correction) {
        (true, _) => wording.line("ticker-withdrawal", &[("sentence", &sentence)]),
        (false, true) => wording.line("ticker-correction", &[("sentence", &sentence)]),
        (false, false) => sentence,
    }
}

impl On<Story> for Presenter {
    fn on(&mut self, story: &Story, editor: AgentId, cx: &mut Context) {
        let key = (editor, story.id);
        let known =
            self.waiting.get(&key).or_else(|| Some(&self.recent.iter().find(|(told, _)| *told == key)?.1));
        let mut story = story.clone();
        story.claim.at = story.claim.at.or(known.and_then(|known| known.claim.at)).or(Some(cx.time()));
        self.waiting.insert(key, story);
    }
}

#[cfg(test)]
mod tests;
