//! Steps one role by hand, with scripted percepts and messages, and no actor system.

use std::sync::Arc;

use glam::Vec3;
use greenroom_world::{Action, AgentId, HeldWeapon, Name, OwnBody, Percept, Rng, Side, Span};

use crate::context::Context;
use crate::directory::{Directory, Profile};
use crate::message::Message;
use crate::outbox::Outbox;
use crate::post::Envelope;
use crate::role::{On, Role};
use crate::setting::Setting;

/// A test harness for one agent. No other agent runs, and the world does not move.
pub struct Rehearsal<R: Role> {
    /// The role under test.
    pub role: R,
    /// What it senses. Change it between steps; the time advances by itself.
    pub percept: Percept,
    profile: Arc<Profile>,
    setting: Arc<Setting>,
    directory: Arc<Directory>,
    rng: Rng,
    last_number: u64,
    outbox: Outbox,
    action: Action,
    sent: Vec<Envelope>,
    counts: Vec<(Name, f64)>,
}

impl<R: Role> Rehearsal<R> {
    /// An agent whose config has been through [`Role::prepare`]. Any body stands at the first point of the map.
    #[doc(hidden)]
    pub fn new(setting: Arc<Setting>, mut profile: Profile, config: &R::Config) -> Self {
        let mut percept = Percept::default();
        let start = setting.stage.space.points().first().copied().unwrap_or(Vec3::ZERO);
        if R::body(config).is_some() {
            percept.body = Some(OwnBody::new(profile.id, profile.side, start));
            if let Some(weapon) = setting.stage.rulebook.weapons.first() {
                percept.weapons.push(HeldWeapon::new(weapon.name, None));
            }
        }
        percept.friendly_fire = setting.stage.physics.friendly_fire;
        profile.has_body = percept.body.is_some();
        let profile = Arc::new(profile);
        let directory = Arc::new(Directory::new(&setting.offer_rules));
        directory.add(&profile);
        let rng = Rng::stream(0, "agent", profile.id.as_str());
        Self {
            role: R::new(config),
            percept,
            profile,
            setting,
            directory,
            rng,
            last_number: 0,
            outbox: Outbox::default(),
            action: Action::default(),
            sent: Vec::new(),
            counts: Vec::new(),
        }
    }

    /// Lists another agent in the directory.
    pub fn meet(&mut self, name: &str, role: Name, side: Side) -> &mut Self {
        self.meet_profile(Profile::new(0, AgentId::new(name), Name::new(name), role, side));
        self
    }

    /// Lists another agent in the directory, by its full profile.
    pub fn meet_profile(&mut self, profile: Profile) {
        self.directory.add(&Arc::new(profile));
    }

    /// Takes an agent out of the directory, as if it had left.
    pub fn lose(&mut self, name: &str) -> &mut Self {
        if let Some(profile) = self.directory.profile(AgentId::new(name)) {
            self.directory.remove(&profile);
        }
        self
    }

    /// Hands the role a message, ahead of its next step.
    pub fn receive<M: Message>(&mut self, from: &str, message: M) -> &mut Self
    where
        R: On<M>,
    {
        self.call_role(|role, cx| role.on(&message, AgentId::new(from), cx));
        self
    }

    /// Lets the role take one step.
    pub fn step(&mut self) -> &mut Self {
        self.call_role(R::step);
        self.action = std::mem::take(&mut self.outbox).action;
        self.percept.time = self.percept.time + Span::TICK;
        self
    }

    /// Steps for so long.
    pub fn wait(&mut self, span: Span) -> &mut Self {
        let until = self.percept.time + span;
        while self.percept.time < until {
            self.step();
        }
        self
    }

    /// Ends the run.
    pub fn finish(&mut self) -> &mut Self {
        self.outbox.is_run_over = true;
        self.call_role(R::finish);
        self
    }

    /// What the body tried to do in the last step.
    pub fn action(&self) -> Action {
        self.action.clone()
    }

    /// Takes the messages of type `M` that were sent since this was last asked, each with its receivers.
    pub fn sent<M: Message + Clone>(&mut self) -> Vec<(Vec<AgentId>, M)> {
        let taken = self.sent.extract_if(.., |envelope| envelope.open::<M>().is_some());
        taken.filter_map(|envelope| Some((envelope.to.clone(), envelope.open::<M>()?.clone()))).collect()
    }

    /// What the role has added to a metric so far.
    pub fn counted(&self, metric: &str) -> f64 {
        self.counts.iter().filter(|(name, _)| *name == metric).map(|(_, amount)| amount).sum()
    }

    fn call_role(&mut self, call: impl FnOnce(&mut R, &mut Context)) {
        let Self { role, percept, profile, setting, directory, rng, last_number, outbox, .. } = self;
        let outside = &Arc::default();
        let asker = &mut None;
        call(
            role,
            &mut Context {
                me: profile,
                percept,
                setting,
                directory,
                rng,
                last_number,
                outbox,
                outside,
                asker,
            },
        );
        assert!(self.outbox.failure.is_none(), "the role failed: {:?}", self.outbox.failure);
        self.sent.append(&mut self.outbox.mail);
        self.counts.append(&mut self.outbox.counts);
    }
}
