//! Scenarios: top-level tables of a society file that describe a whole world, with its own space and rules.

use std::any::Any;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;

use greenroom_config::keys::Keys;
use greenroom_config::tree::Reader;
use greenroom_world::annotations::Annotation;
use greenroom_world::bodies::Physics;
use greenroom_world::games::Rules;
use greenroom_world::{Name, Problem, Stage};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

/// A kind of world that a society describes in a top-level table of its own, in place of a game and a space.
///
/// The table has the scenario's registered name, which is also the name of the game. A society that has the table
/// may give only `duration` in `[world]`.
pub trait Scenario: 'static {
    /// The keys of the table. Its doc comment describes the scenario in `greenroom list scenarios`.
    type Config: DeserializeOwned + JsonSchema + Send + Sync + 'static;

    /// Whether the agents witness every change in the world. Their annotations then go by the true scene.
    const IS_ALL_WITNESSED: bool = false;

    /// Checks the table, and lays out the space, the rulebook and the objects.
    fn stage(config: &Self::Config, physics: Physics) -> Result<Stage, Problem>;

    /// The rules at the start of a run.
    fn rules(config: &Arc<Self::Config>) -> Box<dyn Rules>;

    /// Checks the society's annotations against the table, and returns a warning if there is cause for one.
    /// A problem's key starts from the top of the society file.
    fn check_annotations(
        _config: &Self::Config,
        _annotations: &BTreeMap<Name, Annotation>,
    ) -> Result<Option<String>, Problem> {
        Ok(None)
    }
}

/// A registered [`Scenario`], with its type hidden.
pub struct ScenarioEntry {
    /// The keys of its table.
    pub keys: Keys,
    pub(crate) read: fn(Reader) -> Result<Arc<dyn ConfiguredScenario>, Problem>,
}

impl ScenarioEntry {
    /// The entry for `S`.
    pub fn of<S: Scenario>() -> Self {
        Self {
            keys: Keys::of::<S::Config>(),
            read: |reader| Ok(Arc::new(Configured::<S>(Arc::new(reader.read()?), PhantomData))),
        }
    }
}

/// A scenario together with one society's table. The methods are those of [`Scenario`].
pub(crate) trait ConfiguredScenario: Send + Sync {
    fn config(&self) -> Arc<dyn Any + Send + Sync>;
    fn is_all_witnessed(&self) -> bool;
    fn stage(&self, physics: Physics) -> Result<Stage, Problem>;
    fn rules(&self) -> Box<dyn Rules>;
    fn check_annotations(&self, annotations: &BTreeMap<Name, Annotation>) -> Result<Option<String>, Problem>;
}

struct Configured<S: Scenario>(Arc<S::Config>, PhantomData<fn() -> S>);

impl<S: Scenario> ConfiguredScenario for Configured<S> {
    fn config(&self) -> Arc<dyn Any + Send + Sync> {
        self.0.clone()
    }

    fn is_all_witnessed(&self) -> bool {
        S::IS_ALL_WITNESSED
    }

    fn stage(&self, physics: Physics) -> Result<Stage, Problem> {
        S::stage(&self.0, physics)
    }

    fn rules(&self) -> Box<dyn Rules> {
        S::rules(&self.0)
    }

    fn check_annotations(&self, annotations: &BTreeMap<Name, Annotation>) -> Result<Option<String>, Problem> {
        S::check_annotations(&self.0, annotations)
    }
}
