//! A role's whole view of the run, and the outbox in which it answers.

use std::sync::Arc;

use glam::Vec3;
use greenroom_world::spaces::Space;
use greenroom_world::{Action, AgentId, Channel, Deed, Name, Percept, Rng, Span, Time, Utterance};

use crate::directory::{Directory, Profile};
use crate::message::{AnyMessage, Message};
use crate::messages::{Claim, Report, Story};
use crate::offers::Offer;
use crate::outbox::{Outbox, Wake};
use crate::outside::{Asker, Outside};
use crate::post::Envelope;
use crate::privacy;
use crate::setting::Setting;

/// What a role knows and can do in one tick. There is no way from here to the scene.
pub struct Context<'a> {
    pub(crate) me: &'a Arc<Profile>,
    pub(crate) percept: &'a Percept,
    pub(crate) setting: &'a Arc<Setting>,
    pub(crate) directory: &'a Arc<Directory>,
    pub(crate) rng: &'a mut Rng,
    pub(crate) last_number: &'a mut u64,
    pub(crate) outbox: &'a mut Outbox,
    pub(crate) outside: &'a Arc<Outside>,
    /// It is made when it is first needed, since most agents never ask anything outside.
    pub(crate) asker: &'a mut Option<Asker>,
}

/// What the agent knows.
impl<'a> Context<'a> {
    /// The agent's name.
    pub fn id(&self) -> AgentId {
        self.me.id
    }

    /// The agent's own profile.
    pub fn me(&self) -> &'a Arc<Profile> {
        self.me
    }

    /// The simulated time of this tick.
    pub fn time(&self) -> Time {
        self.percept.time
    }

    /// In [`finish`](crate::Role::finish), whether the whole run is ending, rather than this agent leaving.
    pub fn is_run_over(&self) -> bool {
        self.outbox.is_run_over
    }

    /// What the agent senses in this tick.
    pub fn percept(&self) -> &'a Percept {
        self.percept
    }

    /// The map, the rules and the vocabulary.
    pub fn setting(&self) -> &'a Arc<Setting> {
        self.setting
    }

    /// The geometry of the world.
    pub fn space(&self) -> &'a dyn Space {
        self.setting.stage.space.as_ref()
    }

    /// Who is in the society.
    pub fn directory(&self) -> &'a Arc<Directory> {
        self.directory
    }

    /// The agent's own random stream. Any other source of chance breaks reproducibility.
    pub fn rng(&mut self) -> &mut Rng {
        self.rng
    }

    /// The next of 1, 2, 3 and so on, to number a story or a team. A restart does not set it back.
    pub fn next_number(&mut self) -> u64 {
        *self.last_number += 1;
        *self.last_number
    }

    /// The longest that the network may hold up a message to or from an agent. Add it to a timeout.
    pub fn latency(&self, other: AgentId) -> Span {
        self.directory.profile(other).map_or(self.me.latency, |other| other.latency.max(self.me.latency))
    }

    /// Those whom a link or their nearness joins to this agent now, in order of name. Where the network has neither
    /// `links` nor a `range` for this agent, they are all the others whom it can reach.
    pub fn neighbours(&self) -> Vec<AgentId> {
        self.directory.neighbours(self.id())
    }

    /// The editor that this agent works with.
    pub fn editor(&self) -> Option<AgentId> {
        self.directory.contact(self.me, Offer::EDITOR)
    }

    /// The mediator that serves this agent.
    pub fn mediator(&self) -> Option<AgentId> {
        self.directory.contact(self.me, Offer::MEDIATOR)
    }

    /// Those who make `offer` and have this agent as their editor, in order of name.
    pub fn staff(&self, offer: Name) -> Vec<AgentId> {
        let has_me_as_editor =
            |profile: &Profile| self.directory.contact(profile, Offer::EDITOR) == Some(self.id());
        let offering = self.directory.offering(offer);
        offering.iter().filter(|profile| has_me_as_editor(profile)).map(|profile| profile.id).collect()
    }
}

/// What the agent's body does in this tick.
impl Context<'_> {
    /// What the body has been told to do so far in this tick.
    #[doc(hidden)]
    pub fn action(&self) -> &Action {
        &self.outbox.action
    }

    /// The body's action, for a role that passes on an action from outside the run.
    #[doc(hidden)]
    pub fn action_mut(&mut self) -> &mut Action {
        &mut self.outbox.action
    }

    /// Moves in a direction. A length of 1 or more is top speed.
    pub fn move_along(&mut self, direction: Vec3) {
        self.outbox.action.movement = direction;
    }

    /// Makes this tick's move a walk: at half speed, without a sound, and stopping at a ledge.
    pub fn walk(&mut self) {
        self.outbox.action.walk = true;
    }

    /// Jumps, unless the body is in the air.
    pub fn jump(&mut self) {
        self.outbox.action.jump = true;
    }

    /// Takes a weapon in hand, if the body has it.
    pub fn wield(&mut self, weapon: Name) {
        self.outbox.action.weapon = Some(weapon);
    }

    /// Says a line to everybody within earshot. A body says one line a tick, the last.
    pub fn say(&mut self, text: &str) {
        self.outbox.action.say = Some(Utterance::new(Channel::Global, text.into()));
    }

    /// Says a line to its side, anywhere. Whoever is within earshot overhears it.
    pub fn say_to_side(&mut self, text: &str) {
        self.outbox.action.say = Some(Utterance::new(Channel::Side, text.into()));
    }

    /// Asks for the annotations of where the body is. They are in every percept from the next on, except that
    /// game-playing annotations are in the next percept only.
    pub fn ask_world(&mut self) {
        self.outbox.action.ask = true;
    }

    /// Turns towards a direction, whichever way the body moves.
    pub fn look_along(&mut self, direction: Vec3) {
        self.outbox.action.look = Some(direction);
    }

    /// Turns towards a point.
    pub fn look_at(&mut self, point: Vec3) {
        self.outbox.action.look = self.percept.body.map(|body| self.space().offset(body.position, point));
    }

    /// Turns towards a point, and shoots at it once facing it and reloaded.
    pub fn fire_at(&mut self, point: Vec3) {
        self.look_at(point);
        self.outbox.action.fire = Some(point);
    }

    /// Uses one of the game's verbs on an agent or an object. Out of reach, nothing happens.
    pub fn use_verb(&mut self, verb: Name, target: Name) {
        self.outbox.action.deed = Some(Deed { verb, target });
    }
}

/// What the agent says and counts.
impl Context<'_> {
    /// Sends a message, which arrives in the next tick.
    pub fn send<M: Message>(&mut self, to: AgentId, message: M) {
        self.send_all([to], message);
    }

    /// Sends one message to several agents. Observers see it once, even if it goes to nobody.
    pub fn send_all<M: Message>(&mut self, to: impl IntoIterator<Item = AgentId>, message: M) {
        let envelope = Envelope::new(self.time(), self.me.clone(), to.into_iter().collect(), message);
        self.post(envelope);
    }

    /// Sends a message that is given as JSON. It fails if the kind has a Rust type that the body does not fit.
    pub fn send_json(&mut self, to: Vec<AgentId>, message: AnyMessage) -> Result<(), String> {
        let mut envelope =
            Envelope::from_json(self.time(), self.me.clone(), to, message, &self.setting.lexicon)?;
        envelope.is_record = envelope.to.is_empty();
        self.post(envelope);
        Ok(())
    }

    /// Puts a message in the outbox. The names of anonymous agents are taken out of any story, however it is sent.
    fn post(&mut self, mut envelope: Envelope) {
        if let Some(story) = envelope.open::<Story>() {
            let Some(redacted) = privacy::redact(story.clone(), &self.directory.anonymous()) else {
                tracing::debug!(story = story.id, "withheld a story about an anonymous agent");
                return;
            };
            envelope = Envelope::new(envelope.time, envelope.from, envelope.to, redacted);
        }
        self.outbox.post(envelope, self.directory.population());
    }

    /// Says that a message which came as an [`AnyMessage`] was of no use, so that it counts as undeliverable.
    pub fn ignore(&mut self, kind: Name, from: AgentId) {
        self.outbox.ignored.push((kind, from));
    }

    /// Appends a row to `KIND.jsonl` in the run's folder. Observers see it as a message to nobody.
    pub fn record<M: Message>(&mut self, message: M) {
        let mut envelope = Envelope::new(self.time(), self.me.clone(), Vec::new(), message);
        envelope.is_record = true;
        self.post(envelope);
    }

    /// Files a report, which is scored and goes to this agent's editor.
    pub fn report(&mut self, claim: Claim) {
        // The editor gets it a tick later at best, and could not tell when it was noticed.
        let at = Some(claim.noticed(self.time()));
        let editor = self.editor();
        tracing::debug!(kind = %claim.kind, subject = %claim.subject, to = editor.map(AgentId::as_str), "sends a report");
        self.send_all(editor, Report(Claim { at, ..claim }));
    }

    /// Publishes a story, or rewords the one with the same id. It is scored, and goes to presenters, readers and
    /// the editors that have this one as a source.
    pub fn publish(&mut self, story: Story) {
        let mut readers = [self.staff(Offer::PRESENTER), self.staff(Offer::READER)].concat();
        for editor in self.directory.offering(Offer::EDITOR).iter() {
            if editor.sources.contains(&self.me.group) {
                readers.push(editor.id);
            }
        }
        readers.sort();
        readers.dedup();
        tracing::debug!(
            story = story.id,
            kind = %story.claim.kind,
            subject = %story.claim.subject,
            readers = readers.len(),
            "sends a story"
        );
        self.send_all(readers, story);
    }

    /// Adds to one of the run's metrics.
    pub fn count(&mut self, metric: &str, amount: f64) {
        self.outbox.count(metric, amount);
    }

    /// Takes no more steps until a message comes.
    pub fn sleep(&mut self) {
        self.outbox.wake = Wake::OnMessage;
    }

    /// Takes no more steps until `time`, or until a message comes.
    pub fn sleep_until(&mut self, time: Time) {
        self.outbox.wake = Wake::At(time);
    }

    /// Takes no more steps until its percept differs from this one in more than the time, until a message comes, or
    /// until `latest`. It suits a body that is dead, or that stands watch.
    pub fn sleep_until_change(&mut self, latest: Option<Time>) {
        self.outbox.wake = Wake::OnChange(latest);
    }
}

/// Who is in the society. All of this takes effect between ticks.
impl Context<'_> {
    /// Adds an agent to a group that has room under its `spawn_limit`. This agent gets a
    /// [`Spawned`](crate::messages::Spawned) message from the newcomer, if it takes those.
    pub fn spawn_agent(&mut self, group: &str) {
        self.outbox.spawns.push(Name::new(group));
    }

    /// Makes an agent leave for good after one last step: this one, or one of a group with a `spawn_limit`.
    pub fn retire(&mut self, agent: AgentId) {
        self.outbox.retirements.push(agent);
    }

    /// Fails as a panic would: what the agent did in this tick is dropped, and it is restarted or retired.
    pub fn fail(&mut self, cause: impl std::fmt::Display) {
        self.outbox.failure.get_or_insert_with(|| cause.to_string());
    }

    /// The agent's way to a process or a language model, which records their answers.
    #[doc(hidden)]
    pub fn asker(&mut self) -> Asker {
        self.asker.get_or_insert_with(|| Asker::new(self.me.id, self.outside.clone())).clone()
    }
}
