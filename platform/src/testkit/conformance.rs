//! The conformance check: one test of what every role must do, run over the whole registry.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use greenroom_agents::messages::{Advertise, Spawned};
use greenroom_agents::runtime::{Blueprint, Envelope, Message, Profile};
use greenroom_engine::loading::Recipe;
use greenroom_engine::records::{Observer, Records};
use greenroom_engine::run::{Run, RunOptions};
use greenroom_engine::society::Society;
use greenroom_engine::summary::Summary;
use greenroom_world::{Name, Problem, Side};
use xxhash_rust::xxh3::Xxh3Default;

use super::SUBJECT;
use super::fuzzer::Fuzzer;
use crate::Platform;

const DURATION: &str = "40s";
const SUBJECT_COUNT: usize = 2;
/// The first run has one thread, and the second has this many.
const SECOND_RUN_THREADS: usize = 3;
/// The metrics that count what the runtime refused to do for an agent.
const REFUSAL_METRICS: [&str; 2] = ["agents.rejected", "messages.dropped"];
/// The kinds of message that the runtime sends on an agent's behalf, and that its role need not list.
const RUNTIME_MESSAGES: [&str; 2] = [Advertise::KIND, Spawned::KIND];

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

impl<'a> Conformance<'a> {
    /// A check of the platform's roles. A role that [needs a program](crate::RoleOptions::needing_program), as
    /// `script` and `process` do, is checked only if it is given one with [`Conformance::with`].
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
        let mut roles: BTreeSet<&str> = self.recipes.keys().map(String::as_str).collect();
        for (name, _, role) in self.platform.registry.roles.iter() {
            if !role.needs_program() {
                roles.insert(name.as_str());
            }
        }
        let mut findings = Vec::new();
        for role in roles {
            if let Err(fault) = self.check(role) {
                findings.push(format!("{role}: {fault}"));
            }
        }
        findings
    }

    /// Runs the check in a test.
    ///
    /// # Panics
    /// With the [findings](Conformance::findings), if there are any.
    #[track_caller]
    pub fn assert(&self) {
        let findings = self.findings();
        assert!(findings.is_empty(), "roles that do not conform:\n{}", findings.join("\n"));
    }

    fn check(&self, role: &str) -> Result<(), String> {
        let first = self.play(role, 1)?;
        check_no_failure(&first.summary)?;
        self.check_sends_listed(role, &first.transcript)?;
        let second = self.play(role, SECOND_RUN_THREADS)?;
        if !first.is_same_as(&second) {
            let fault = "two runs with one seed differed; take chance from `cx.rng()`, and keep hash order and \
                         shared state out";
            return Err(fault.into());
        }
        Ok(())
    }

    fn check_sends_listed(&self, role: &str, transcript: &Transcript) -> Result<(), String> {
        let entry = self.platform.registry.roles.get(role).map_err(|problem| problem.to_string())?;
        for &kind in &transcript.kinds {
            if !entry.may_send(kind) && !RUNTIME_MESSAGES.contains(&kind.as_str()) {
                return Err(format!("it sent `{kind}`, which its `routes` does not list with `sends`"));
            }
        }
        Ok(())
    }

    /// Prepares the role's society with the subjects in it, on the green side or else the red.
    fn prepare(&self, role: &str) -> Result<Society, Problem> {
        let recipe = match self.recipes.get(role) {
            Some(recipe) => recipe.clone(),
            None => Recipe::new(self.platform.registry.default_society.as_str()),
        };
        let recipe = recipe
            .set("world.duration", DURATION)
            .set(&format!("agents.{SUBJECT}.role"), role)
            .set(&format!("agents.{SUBJECT}.count"), SUBJECT_COUNT);
        self.platform.prepare(&recipe).or_else(|first_problem| {
            let on_red = recipe.set(&format!("agents.{SUBJECT}.side"), "red");
            self.platform.prepare(&on_red).map_err(|_| first_problem)
        })
    }

    /// Plays the role's society, with the fuzzer added and the outlets off.
    fn play(&self, role: &str, threads: usize) -> Result<Outcome, String> {
        let mut society = self.prepare(role).map_err(|problem| format!("it does not load: {problem}"))?;
        let name = Fuzzer::NAME;
        let profile = Profile::new(society.seed, name.into(), name, name, Side::Green);
        society.cast.agents.push(Blueprint::new::<Fuzzer>(profile, ()));
        // With no restarts, the first failure shows in the summary, with its cause.
        for agent in &mut society.cast.agents {
            agent.max_restarts = 0;
        }
        society.routes.clear();

        let recorder = TranscriptRecorder::default();
        let observer = recorder.clone();
        society.observers.push(Arc::new(move |_| Box::new(observer.clone())));
        let summary = Run::start(&society, RunOptions::new().threads(threads))
            .and_then(Run::play)
            .map_err(|error| error.to_string())?;
        let transcript = std::mem::take(&mut *recorder.transcript());
        Ok(Outcome { summary, transcript })
    }
}

/// Checks that no agent failed, and that the runtime refused nothing.
fn check_no_failure(summary: &Summary) -> Result<(), String> {
    if let Some(failure) = summary.failures.first() {
        return Err(format!("it failed at tick {}: {}", failure.tick, failure.cause));
    }
    for metric in REFUSAL_METRICS {
        let count = summary.metrics.count(metric);
        if count > 0.0 {
            return Err(format!("the runtime had to refuse it: `{metric}` is {count}"));
        }
    }
    Ok(())
}

/// What came of one run.
struct Outcome {
    summary: Summary,
    transcript: Transcript,
}

impl Outcome {
    fn is_same_as(&self, other: &Self) -> bool {
        self.summary.digest == other.summary.digest
            && self.summary.metrics == other.summary.metrics
            && self.transcript.hash.digest() == other.transcript.hash.digest()
    }
}

/// The kinds of message that the subjects sent, and a hash of all those messages.
#[derive(Default)]
struct Transcript {
    kinds: BTreeSet<Name>,
    hash: Xxh3Default,
}

/// The observer that writes the transcript.
#[derive(Clone, Default)]
struct TranscriptRecorder(Arc<Mutex<Transcript>>);

impl TranscriptRecorder {
    fn transcript(&self) -> MutexGuard<'_, Transcript> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for TranscriptRecorder {
    fn message(&mut self, envelope: &Envelope, _: &mut Records) {
        if envelope.from.group != SUBJECT {
            return;
        }
        let text = format!("{:?}", (envelope.time, &envelope.to, envelope.to_json().ok()));
        let mut transcript = self.transcript();
        transcript.kinds.insert(envelope.kind);
        transcript.hash.update(text.as_bytes());
    }
}
