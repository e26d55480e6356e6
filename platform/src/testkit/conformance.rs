//! What every role must do.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use greenroom_agents::messages::{Advertise, Spawned};
use greenroom_agents::runtime::{AnyMessage, Blueprint, Envelope, Message, Profile};
use greenroom_engine::loading::Recipe;
use greenroom_engine::records::{Observer, Records};
use greenroom_engine::run::{Run, RunOptions};
use greenroom_engine::society::Society;
use greenroom_engine::summary::Summary;
use greenroom_world::{Name, Side};
use xxhash_rust::xxh3::Xxh3Default;

use super::heckler;
use super::heckler::Heckler;
use crate::Platform;

pub(super) const GROUP: &str = "subject";
const DURATION: &str = "40s";

/// Checks every role that a platform has, the built-in ones included.
///
/// Two agents of each role join a short run of the default society, as the group `subject`. The role must:
/// - load with its default keys, on the green side or else the red;
/// - survive every built-in message, sent out of turn and about things that do not exist;
/// - act and count only with finite numbers, and stay under the caps;
/// - send only the kinds that it lists in [`Role::routes`](crate::prelude::Role::routes);
/// - say and do exactly the same in a second run with the same seed, on more threads.
///
/// ```no_run
/// # use greenroom::{Platform, testkit::Conformance};
/// Conformance::new(&Platform::new()).assert();
/// ```
pub struct Conformance<'a> {
    platform: &'a Platform,
    recipes: BTreeMap<String, Recipe>,
}

/// All that the subjects sent.
#[derive(Default)]
struct Transcript {
    kinds: BTreeSet<Name>,
    hash: Xxh3Default,
}

struct Scribe(Arc<Mutex<Transcript>>);

impl<'a> Conformance<'a> {
    /// A check of the platform's roles. `script` and `process` have no behaviour of their own, so they are
    /// checked only if they are given a file or a command with [`Conformance::with`].
    pub fn new(platform: &'a Platform) -> Self {
        Self { platform, recipes: BTreeMap::new() }
    }

    /// Checks a role in another society, or with keys set under `agents.subject`.
    pub fn with(mut self, role: &str, recipe: Recipe) -> Self {
        self.recipes.insert(role.to_owned(), recipe);
        self
    }

    /// What is wrong, a line for each role that fails.
    pub fn findings(&self) -> Vec<String> {
        let is_checked =
            |role: &&str| self.recipes.contains_key(*role) || !["script", "process"].contains(role);
        let registered =
            self.platform.registry.roles.iter().map(|(name, ..)| name.as_str()).filter(is_checked);
        let roles: BTreeSet<&str> = registered.chain(self.recipes.keys().map(String::as_str)).collect();
        roles
            .into_iter()
            .filter_map(|role| self.check(role).err().map(|fault| format!("{role}: {fault}")))
            .collect()
    }

    /// # Panics
    /// With the [findings](Conformance::findings), if there are any.
    #[track_caller]
    pub fn assert(&self) {
        let findings = self.findings();
        assert!(findings.is_empty(), "roles that do not conform:\n{}", findings.join("\n"));
    }

    fn check(&self, role: &str) -> Result<(), String> {
        let usual = || Recipe::new(self.platform.registry.default_society.as_str());
        let recipe = self.recipes.get(role).cloned().unwrap_or_else(usual).set("world.duration", DURATION);
        let recipe =
            recipe.set(&format!("agents.{GROUP}.role"), role).set(&format!("agents.{GROUP}.count"), 2);
        let on_red = |problem| {
            self.platform
                .prepare(&recipe.clone().set(&format!("agents.{GROUP}.side"), "red"))
                .map_err(|_| problem)
        };
        let prepare = || {
            self.platform
                .prepare(&recipe)
                .or_else(on_red)
                .map_err(|problem| format!("it does not load: {problem}"))
        };

        let (first, said) = play(prepare()?, 1)?;
        if let Some(failure) = first.failures.first() {
            return Err(format!("it failed at tick {}: {}", failure.tick, failure.cause));
        }
        if let Some(metric) = ["agents.rejected", "messages.dropped"]
            .into_iter()
            .find(|metric| first.metrics.count(metric) > 0.0)
        {
            return Err(format!(
                "the runtime had to refuse it: `{metric}` is {}",
                first.metrics.count(metric)
            ));
        }
        let entry = self.platform.registry.roles.get(role).map_err(|problem| problem.to_string())?;
        let is_declared = |kind: &&Name| {
            entry.sends.contains(kind)
                || entry.takes.contains(&Name::fixed(AnyMessage::KIND))
                || [Advertise::KIND, Spawned::KIND].contains(&kind.as_str())
        };
        if let Some(kind) = said.kinds.iter().find(|kind| !is_declared(kind)) {
            return Err(format!("it sent `{kind}`, which its `routes` does not list with `sends`"));
        }
        let (second, said_again) = play(prepare()?, 3)?;
        if (first.digest, first.metrics, said.hash.digest())
            != (second.digest, second.metrics, said_again.hash.digest())
        {
            return Err("two runs with one seed differed; take chance from `cx.rng()`, and keep hash order and shared state out".into());
        }
        Ok(())
    }
}

fn play(mut society: Society, threads: usize) -> Result<(Summary, Transcript), String> {
    let profile = Profile::new(society.seed, heckler::NAME.into(), heckler::NAME, heckler::NAME, Side::Green);
    society.cast.agents.push(Blueprint::new::<Heckler>(profile, ()));
    // The first failure then shows in the summary, with its cause.
    society.cast.agents.iter_mut().for_each(|agent| agent.max_restarts = 0);
    society.routes.clear();
    let transcript = Arc::new(Mutex::new(Transcript::default()));
    let shared = transcript.clone();
    society.observers.push(Arc::new(move |_| Box::new(Scribe(shared.clone()))));
    let summary = Run::start(&society, RunOptions::new().threads(threads))
        .and_then(Run::play)
        .map_err(|error| error.to_string())?;
    Ok((summary, std::mem::take(&mut transcript.lock().unwrap_or_else(PoisonError::into_inner))))
}

impl Observer for Scribe {
    fn message(&mut self, envelope: &Envelope, _: &mut Records) {
        if envelope.from.group == GROUP {
            let mut transcript = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            transcript.kinds.insert(envelope.kind);
            transcript
                .hash
                .update(format!("{:?}", (envelope.time, &envelope.to, envelope.to_json().ok())).as_bytes());
        }
    }
}
