//! Steps one role by hand, with scripted percepts and messages, and no actor system.

use std::sync::Arc;

use glam::Vec3;
use greenroom_world::{Action, AgentId, HeldWeapon, Name, OwnBody, Percept, Rng, Side, Span};

use crate::runtime::{Context, Directory, Envelope, Message, On, Outbox, Profile, Role, Setting};

/// One agent, alone on a stage.
pub struct Rehearsal<R: Role> {
    /// The role under test.
    pub role: R,
    /// What it senses. Change it between steps; the time advances by itself.
    pub percept: Percept,
    profile: Arc<Profile>,
    setting: Arc<Setting>,
    directory: Arc<Directory>,
    rng: Rng,
    numbers: u64,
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
        percept.body = R::body(config).map(|_| OwnBody::new(profile.id, profile.side, start));
        let first_weapon = setting.stage.rulebook.weapons.first().filter(|_| percept.body.is_some());
        percept.weapons.extend(first_weapon.map(|weapon| HeldWeapon::new(weapon.name, None)));
        percept.friendly_fire = setting.stage.physics.friendly_fire;
        profile.has_body = percept.body.is_some();
        let (profile, directory) = (Arc::new(profile), Arc::new(Directory::default()));
        directory.add(&profile);
        let rng = Rng::stream(0, "agent", profile.id.as_str());
        let (outbox, action, sent, counts) = Default::default();
        Self {
            role: R::new(config),
            percept,
            profile,
            setting,
            directory,
            rng,
            numbers: 0,
            outbox,
            action,
            sent,
            counts,
        }
    }

    /// Lists another agent in the directory.
    pub fn meet(&mut self, name: &str, role: Name, side: Side) -> &mut Self {
        self.meet_profile(Profile::new(0, AgentId::new(name), Name::new(name), role, side));
        self
    }

    /// The same for an agent with a full profile.
    pub fn meet_profile(&mut self, profile: Profile) {
        self.directory.add(&Arc::new(profile));
    }

    /// Takes an agent out of the directory, as if it had left.
    pub fn lose(&mut self, name: &str) -> &mut Self {
        self.directory
            .profile(AgentId::new(name))
            .into_iter()
            .for_each(|profile| self.directory.remove(&profile));
        self
    }

    /// Hands the role a message, ahead of its next step.
    pub fn receive<M: Message>(&mut self, from: &str, message: M) -> &mut Self
    where
        R: On<M>,
    {
        self.play(|role, cx| role.on(&message, AgentId::new(from), cx));
        self
    }

    /// Lets the role take one step.
    pub fn step(&mut self) -> &mut Self {
        self.play(R::step);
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
        self.play(R::finish);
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

    fn play(&mut self, part: impl FnOnce(&mut R, &mut Context)) {
        let Self { role, percept, profile, setting, directory, rng, numbers, outbox, .. } = self;
        part(role, &mut Context { me: profile, percept, setting, directory, rng, numbers, outbox });
        assert!(self.outbox.failure.is_none(), "the role failed: {:?}", self.outbox.failure);
        self.sent.append(&mut self.outbox.mail);
        self.counts.append(&mut self.outbox.counts);
    }
}

#[cfg(test)]
pub(crate) use fixtures::{hall, hall_with_points, rehearse, rehearse_in};

#[cfg(test)]
mod fixtures {
    use greenroom_ontology::scoring::NaiveBayes;
    use greenroom_ontology::{Concepts, Ontology};
    use greenroom_world::bodies::Physics;
    use greenroom_world::games::{
        Crew, Ctf, CtfConfig, Domination, DominationConfig, Game, Judge, RequestSpec, Rulebook,
    };
    use greenroom_world::spaces::Arena;
    use greenroom_world::{Problem, Stage, maps};

    use super::*;
    use crate::editor::{Dynamic, Predictive, Roam};
    use crate::reporter::CtfInference;
    use crate::runtime::{Document, Loader, Parts, Setup};

    /// Capture the Flag in a hall of 41 by 9, with the bases at either end, one wall to hide behind and one pick-up.
    pub(crate) fn hall() -> Arc<Setting> {
        let mut rows = vec![".".repeat(41); 9];
        rows[4] = format!("R{}B", ".".repeat(39));
        rows[5].replace_range(18..19, "h");
        (0..3).for_each(|row| rows[row].replace_range(22..23, "#"));
        let mut rulebook = Ctf::rulebook(&CtfConfig::default());
        Crew::add_to(&mut rulebook);
        let mut errand = RequestSpec::default();
        (errand.outputs, errand.judge) = (vec!["carrier-covered".into()], Judge::Deliveries);
        let mut patrol = rulebook.requests["defence"].clone();
        patrol.roll_call = Some(Span::seconds(5));
        rulebook.requests.extend([("errand".into(), errand), ("patrol".into(), patrol)]);
        setting("ctf", &format!("h = health\n{}", rows.join("\n")), rulebook)
    }

    /// Domination in an empty hall of that size, with points 10 and 30 metres from the red end.
    pub(crate) fn hall_with_points() -> Arc<Setting> {
        let mut rows = vec![".".repeat(41); 9];
        rows[4] = format!("R{0}P{0}.{0}P{0}B", ".".repeat(9));
        let rulebook = Domination::rulebook(&DominationConfig::default());
        setting("domination", &format!("P = point\n{}", rows.join("\n")), rulebook)
    }

    fn setting(game: &'static str, map: &str, rulebook: Rulebook) -> Arc<Setting> {
        let arena = Arena::new(maps::parse("hall", map).unwrap()).unwrap();
        let concepts = Concepts::new(&rulebook.concepts, &Default::default()).unwrap();
        let ontology = Ontology::new(concepts, &rulebook.roles).unwrap();
        let requests =
            rulebook.requests.iter().map(|(name, request)| (Name::new(name), request.clone())).collect();
        let stage = Arc::new(Stage::new(Arc::new(arena), Physics::default(), rulebook).unwrap());
        Arc::new(Setting::new(Name::fixed(game), stage, Span::seconds(600), ontology, requests))
    }

    /// A built-in role in the hall, with its keys as JSON.
    pub(crate) fn rehearse<R: Role>(name: &str, side: Side, keys: serde_json::Value) -> Rehearsal<R> {
        rehearse_in(hall(), name, side, keys)
    }

    pub(crate) fn rehearse_in<R: Role>(
        setting: Arc<Setting>,
        name: &str,
        side: Side,
        keys: serde_json::Value,
    ) -> Rehearsal<R> {
        struct NoFiles;
        impl Loader for NoFiles {
            fn read(&self, _: &str, name: &str) -> Result<Document, Problem> {
                Err(Problem::new(format!("no file named `{name}`")))
            }

            fn command(&self, _: &str, _: &[String]) -> Result<crate::runtime::Launch, Problem> {
                Err(Problem::new("no commands"))
            }
        }
        let mut parts = Parts::default();
        parts.inferences.add("ctf", "", Arc::new(|| Box::new(CtfInference::default())));
        parts.scorers.add("naive-bayes", "", Arc::new(|| Box::new(NaiveBayes)));
        parts.strategies.add("roam", "", Arc::new(|| Box::new(Roam)));
        parts.strategies.add("dynamic", "", Arc::new(|| Box::new(Dynamic)));
        parts.strategies.add("predictive", "", Arc::new(|| Box::new(Predictive::default())));
        let mut config = serde_json::from_value(keys).unwrap();
        R::prepare(&mut config, &mut Setup::new(&setting, side, &parts, &NoFiles)).unwrap();
        Rehearsal::new(
            setting,
            Profile::new(0, AgentId::new(name), Name::new(name), Name::new(name), side),
            &config,
        )
    }
}
