//! The role `language-model`, whose decisions a language model makes.
//!
//! What its group offers decides its job: `editor`, `presenter`, `dispatcher`, or else `player`. A job gathers what
//! such an agent knows into a briefing, says what shape the answer must have, and acts on that answer. The shape
//! lists the names that the answer may use, so no text in a report or in chat can make the agent do anything else.
//! `scorer` does the same for a mediator.

mod conversation;
mod dispatcher;
mod editor;
mod keys;
mod player;
mod presenter;
mod scorer;
mod shape;

use std::sync::Arc;

pub use conversation::{Endpoint, EndpointLoader, Model, Question};
use greenroom_world::bodies::BodyPlan;
use greenroom_world::{AgentId, Name, Problem, Span, Time};
pub use keys::ModelKeys;
pub(crate) use scorer::load_scorer;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
pub use shape::Shape;

use self::conversation::{Briefing, Conversation, Pending};
use self::dispatcher::DispatcherJob;
use self::editor::EditorJob;
use self::player::PlayerJob;
use self::presenter::PresenterJob;
use crate::messages::{
    Advertise, Brief, Bulletin, Callout, Cancel, Claim, Intent, Invite, Muster, Report, Status, Story, Sweep,
};
use crate::participant::{Participant, ParticipantConfig};
use crate::runtime::{Context, Message, Offer, On, Role, Routes, Setup, Thoughts, Waiting, WithPrepared};
use crate::{Membership, Teammate};

const DEFAULT_EVERY: Span = Span::seconds(5);
const DESK_JOBS: [Name; 3] = [Offer::EDITOR, Offer::PRESENTER, Offer::DISPATCHER];

/// What `prepare` makes of a group's keys.
pub struct Assignment {
    model: Arc<Model>,
    /// One of `DESK_JOBS`, or `None` for a player.
    desk_job: Option<Name>,
    /// The keys of the participant that carries out a player's choices.
    participant: ParticipantConfig,
}

/// The `language-model` role.
pub struct LanguageModel {
    job: Job,
    conversation: Conversation,
    every: Span,
    /// The earliest time for the next question.
    ask_from: Time,
    /// The question that this step will put.
    pending: Option<Pending>,
    /// Only a player joins teams, but the protocol needs a membership in any job.
    unused_membership: Membership,
}

enum Job {
    Editor(EditorJob),
    Presenter(PresenterJob),
    Dispatcher(DispatcherJob),
    Player(Box<PlayerJob>),
}

impl Role for LanguageModel {
    type Config = WithPrepared<ModelKeys, Assignment>;

    fn prepare(config: &mut Self::Config, setup: &mut Setup) -> Result<(), Problem> {
        let keys = &config.keys;
        let desk_job = choose_desk_job(&setup.group_offers).map_err(|problem| problem.at_key("offers"))?;
        keys.check(desk_job.is_none())?;
        let mut participant = ParticipantConfig::default();
        let prompt = match desk_job {
            Some(job) if job == Offer::EDITOR => EditorJob::prepare(setup),
            Some(job) if job == Offer::PRESENTER => presenter::PROMPT,
            Some(_) => DispatcherJob::prepare(setup)?,
            None => PlayerJob::prepare(keys, &mut participant, setup)?,
        };
        let model = Model::load(keys, prompt, "", setup.parts, setup.loader)?;
        config.prepared.set(Assignment { model, desk_job, participant });
        Ok(())
    }

    fn body(config: &Self::Config) -> Option<BodyPlan> {
        let Assignment { desk_job, participant, .. } = config.prepared.get();
        if desk_job.is_some() { None } else { Participant::body(participant) }
    }

    fn new(config: &Self::Config) -> Self {
        let Assignment { model, desk_job, participant } = config.prepared.get();
        let job = match *desk_job {
            Some(job) if job == Offer::EDITOR => Job::Editor(EditorJob::default()),
            Some(job) if job == Offer::PRESENTER => Job::Presenter(PresenterJob::default()),
            Some(_) => Job::Dispatcher(DispatcherJob::default()),
            None => Job::Player(Box::new(PlayerJob::new(participant))),
        };
        Self {
            job,
            conversation: Conversation::new(model.clone()),
            every: config.keys.every.unwrap_or(DEFAULT_EVERY),
            ask_from: Time::START,
            pending: None,
            unused_membership: Membership::default(),
        }
    }

    fn routes(routes: &mut Routes<Self>) {
        routes.on::<Report>().on::<Sweep>().on::<Status>().on::<Story>();
        routes.sends::<Story>().sends::<Brief>().sends::<Bulletin>().sends::<Cancel>();
        routes.teams().on::<Callout>().on::<Intent>();
        routes.sends::<Callout>().sends::<Intent>().sends::<Advertise>().sends::<Report>().sends::<Sweep>();
    }

    fn step(&mut self, cx: &mut Context) {
        let now = cx.time();
        let mut wake_at = None;
        match &mut self.job {
            Job::Player(player) => {
                player.step(cx);
                // Players are asked in the same ticks, so that their requests overlap.
                if now.tick().is_multiple_of(self.every.ticks()) {
                    self.ask(cx);
                }
                // This overrules a dead participant's sleep, since its question must be ready when it is back.
                return cx.sleep_until(now + Span::TICK);
            }
            Job::Dispatcher(dispatcher) => wake_at = dispatcher.repeat_requests(cx),
            Job::Editor(_) | Job::Presenter(_) => {}
        }
        if self.job.has_news() && now >= self.ask_from {
            self.ask(cx);
            self.ask_from = now + self.every;
            // The answer may leave a request to repeat.
            wake_at = Some(now + Span::TICK);
        } else if self.job.has_news() {
            wake_at = Some(wake_at.map_or(self.ask_from, |time| time.min(self.ask_from)));
        }
        match wake_at {
            Some(time) => cx.sleep_until(time),
            None => cx.sleep(),
        }
    }

    fn finish(&mut self, cx: &mut Context) {
        match &mut self.job {
            Job::Player(player) => player.participant.finish(cx),
            // It is too late for a team.
            Job::Dispatcher(_) => {}
            job if job.has_news() => self.ask(cx),
            Job::Editor(_) | Job::Presenter(_) => {}
        }
    }

    fn explain(&self, cx: &Context) -> Thoughts {
        let mut thoughts = match &self.job {
            Job::Player(player) => player.participant.explain(cx),
            _ => Thoughts::doing("waiting for news"),
        };
        if !self.conversation.notes.is_empty() {
            thoughts.doing = format!("{}; its notes say: {}", thoughts.doing, self.conversation.notes);
        }
        thoughts
    }

    fn wait(&mut self) -> Option<Waiting<Self>> {
        let pending = self.pending.take()?;
        Some(Box::pin(async move {
            let answer = pending.ask().await;
            Box::new(move |agent: &mut Self, cx: &mut Context| {
                if let Err(cause) = answer.and_then(|answer| agent.obey(&answer, cx)) {
                    cx.fail(cause);
                }
            }) as Box<dyn FnOnce(&mut Self, &mut Context)>
        }))
    }
}

/// The one job without a body that a group offers, if it offers any.
fn choose_desk_job(offers: &[Name]) -> Result<Option<Name>, Problem> {
    if offers.contains(&Offer::MEDIATOR) {
        let help = "keep the mediator, and give it scorer = { language-model = { url = ..., model = ... } }";
        return Err(Problem::new("a language model cannot be a mediator").help(help));
    }
    if offers.contains(&Offer::REPORTER) {
        let help = "offer editor, presenter or dispatcher, or leave the key out to have it play";
        return Err(Problem::new("a language model cannot be a reporter").help(help));
    }
    match Vec::from_iter(DESK_JOBS.into_iter().filter(|job| offers.contains(job)))[..] {
        [] => Ok(None),
        [job] => Ok(Some(job)),
        [one, other, ..] => {
            let problem = Problem::new(format!("a language model cannot be both {one} and {other}"));
            Err(problem.help("make a group for each"))
        }
    }
}

impl Job {
    /// Whether a desk job has heard something that the model has not been told.
    fn has_news(&self) -> bool {
        match self {
            Self::Editor(editor) => editor.has_news(),
            Self::Presenter(presenter) => presenter.has_news(),
            Self::Dispatcher(dispatcher) => dispatcher.has_news(),
            Self::Player(_) => false,
        }
    }
}

impl LanguageModel {
    fn ask(&mut self, cx: &mut Context) {
        let briefing = match &mut self.job {
            Job::Editor(editor) => Some(editor.brief(cx)),
            Job::Presenter(presenter) => Some(presenter.brief(cx)),
            Job::Dispatcher(dispatcher) => Some(dispatcher.brief(cx)),
            Job::Player(player) => player.brief(cx),
        };
        let Some(Briefing { data, fields }) = briefing else { return };
        let mut known = common_knowledge(cx);
        known.extend(data.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value.clone())));
        self.pending = Some(self.conversation.prepare(Briefing { data: known.into(), fields }, cx.asker()));
    }

    fn obey(&mut self, answer: &Value, cx: &mut Context) -> Result<(), String> {
        self.conversation.keep_notes(answer);
        match &mut self.job {
            Job::Editor(editor) => editor.obey(answer, cx),
            Job::Presenter(presenter) => presenter.obey(answer, cx),
            Job::Dispatcher(dispatcher) => dispatcher.obey(answer, cx),
            Job::Player(player) => player.obey(answer, cx),
        }
    }

    /// Hands a message to a player's participant. No other job has a use for it.
    fn pass_to_player<M: Message>(&mut self, message: &M, from: AgentId, cx: &mut Context)
    where
        Participant: On<M>,
    {
        match &mut self.job {
            Job::Player(player) => player.participant.on(message, from, cx),
            _ => cx.ignore(Name::fixed(M::KIND), from),
        }
    }
}

/// What every agent can see.
fn common_knowledge(cx: &Context) -> Map<String, Value> {
    let mut scores = cx.percept().scores;
    // A free-for-all's leader may have opted out of being named.
    scores.best.take_if(|best| cx.directory().anonymous().contains(&best.player));
    let mut known = Map::new();
    known.insert("game".into(), json!(cx.setting().stage.rulebook.title));
    known.insert("time".into(), json!(cx.time()));
    known.insert("scores".into(), json!(scores));
    known
}

/// A claim in few tokens. Its place is left out, since coordinates say nothing to a model.
fn describe_claim(claim: &Claim) -> Value {
    let mut described =
        json!({ "at": claim.at, "kind": claim.kind, "subject": claim.subject, "player": claim.player });
    if !claim.data.is_null() {
        described["data"] = claim.data.clone();
    }
    described
}

/// Reads a field of an answer as messages. A field that was not asked for gives none.
fn read_list<M: DeserializeOwned>(answer: &Value, field: &str) -> Result<Vec<M>, String> {
    let Some(list) = answer.get(field) else { return Ok(Vec::new()) };
    serde_json::from_value(list.clone())
        .map_err(|error| format!("the model's `{field}` make no sense: {error}"))
}

impl On<Report> for LanguageModel {
    fn on(&mut self, Report(claim): &Report, from: AgentId, cx: &mut Context) {
        match &mut self.job {
            Job::Editor(editor) => editor.hear_report(claim, from, cx.time()),
            _ => cx.ignore(Name::fixed(Report::KIND), from),
        }
    }
}

impl On<Sweep> for LanguageModel {
    fn on(&mut self, sweep: &Sweep, from: AgentId, cx: &mut Context) {
        match &mut self.job {
            Job::Editor(editor) => editor.hear_sweep(sweep, from, cx),
            _ => cx.ignore(Name::fixed(Sweep::KIND), from),
        }
    }
}

impl On<Status> for LanguageModel {
    fn on(&mut self, status: &Status, from: AgentId, cx: &mut Context) {
        match self.job {
            Job::Editor(_) if status.needs_brief => cx.send(from, Brief::default()),
            Job::Editor(_) => {}
            _ => cx.ignore(Name::fixed(Status::KIND), from),
        }
    }
}

impl On<Story> for LanguageModel {
    fn on(&mut self, story: &Story, from: AgentId, cx: &mut Context) {
        match &mut self.job {
            Job::Presenter(presenter) => presenter.hear_story(story, from),
            Job::Dispatcher(dispatcher) if cx.editor() == Some(from) => dispatcher.hear_story(story, cx),
            _ => self.pass_to_player(story, from, cx),
        }
    }
}

impl On<Callout> for LanguageModel {
    fn on(&mut self, callout: &Callout, from: AgentId, cx: &mut Context) {
        self.pass_to_player(callout, from, cx);
    }
}

impl On<Intent> for LanguageModel {
    fn on(&mut self, intent: &Intent, from: AgentId, cx: &mut Context) {
        self.pass_to_player(intent, from, cx);
    }
}

impl Teammate for LanguageModel {
    fn membership(&mut self) -> &mut Membership {
        match &mut self.job {
            Job::Player(player) => player.participant.membership(),
            _ => &mut self.unused_membership,
        }
    }

    fn is_willing(&self, invite: &Invite, cx: &Context) -> bool {
        matches!(&self.job, Job::Player(player) if player.participant.is_willing(invite, cx))
    }

    fn mustered(&mut self, muster: &Muster, cx: &mut Context) {
        match &mut self.job {
            Job::Player(player) => player.participant.mustered(muster, cx),
            Job::Dispatcher(dispatcher) => dispatcher.hear_muster(muster),
            Job::Editor(_) | Job::Presenter(_) => {}
        }
    }

    fn refused(&mut self, cx: &mut Context) {
        if let Job::Player(player) = &mut self.job {
            player.participant.refused(cx);
        }
    }
}
