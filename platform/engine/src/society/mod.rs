//! A society that has been loaded and checked, and is ready to run.

mod warnings;

use std::any::Any;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use greenroom_agents::runtime::{Cast, Maker, ModelLimits, Profile, Setting};
use greenroom_world::games::Rules;
use greenroom_world::{AgentId, Name, Side};
use serde_json::Value;

use crate::outlets::Route;
use crate::records::{Observer, RecordKeys};

/// Makes an observer for each run.
pub(crate) type ObserverMaker = Arc<dyn Fn(&Society) -> Box<dyn Observer> + Send + Sync>;
/// Makes a game's or a mutator's rules for each run.
pub type RulesMaker = Maker<dyn Rules>;

/// A world and its agents, checked and ready to run with one seed.
pub struct Society {
    /// The built-in name, or the file's name without its extension.
    #[doc(hidden)]
    pub name: String,
    /// In a tournament's match, the line-up that plays each side.
    #[doc(hidden)]
    pub lineups: BTreeMap<Side, Name>,
    /// The source of all chance in the run.
    #[doc(hidden)]
    pub seed: u64,
    /// The map, the rules and the vocabulary.
    #[doc(hidden)]
    pub setting: Arc<Setting>,
    /// The game's rules, each mutator's, and those of the annotations, in the order in which they run.
    pub(crate) rules: Vec<RulesMaker>,
    /// The table of the society's scenario, if it has one, as that scenario's `Config`.
    pub(crate) scenario_config: Option<Arc<dyn Any + Send + Sync>>,
    /// The agents, and the groups that agents can be spawned into.
    #[doc(hidden)]
    pub cast: Cast,
    /// What to sample during the run.
    #[doc(hidden)]
    pub record: RecordKeys,
    /// What its language models may spend.
    pub(crate) model_limits: ModelLimits,
    /// The folder of the run whose recorded answers it is to be played from, if any.
    pub(crate) answers: Option<PathBuf>,
    /// Whether a guest has taken over any of its agents.
    pub(crate) has_guests: bool,
    /// Every key with its value, after `extends`, `--set` and defaults.
    #[doc(hidden)]
    pub resolved: Value,
    /// The hash of each file that was read.
    #[doc(hidden)]
    pub inputs: BTreeMap<String, String>,
    /// The commands that the roles will start.
    #[doc(hidden)]
    pub commands: Vec<RoleCommand>,
    /// Warnings from reading the ontology files.
    pub(crate) ontology_warnings: Vec<String>,
    /// The observers that each run gets.
    #[doc(hidden)]
    pub observers: Vec<ObserverMaker>,
    /// Where the groups' bulletins go.
    #[doc(hidden)]
    pub routes: Vec<Route>,
}

impl Society {
    /// The seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The map, the rules and the vocabulary.
    pub fn setting(&self) -> &Arc<Setting> {
        &self.setting
    }

    /// The agents that the society names, in order of name, whenever they join.
    pub fn agents(&self) -> impl Iterator<Item = &Profile> {
        self.cast.agents.iter().map(|agent| &agent.profile)
    }

    /// The table of the society's scenario, if the society has a scenario whose `Config` is `C`.
    pub fn scenario<C: Send + Sync + 'static>(&self) -> Option<Arc<C>> {
        self.scenario_config.clone()?.downcast().ok()
    }

    /// Warnings about what is allowed, but most likely not what was meant.
    pub fn warnings(&self) -> Vec<String> {
        warnings::find(self)
    }

    /// Where an agent is in the cast's `agents`.
    pub(crate) fn agent_index(&self, id: AgentId) -> Option<usize> {
        self.cast.agents.binary_search_by_key(&id, |agent| agent.profile.id).ok()
    }
}

/// A command that a role starts, as its society gives it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct RoleCommand {
    /// The folder in which the command starts.
    pub folder: PathBuf,
    /// The program and its arguments.
    pub words: Vec<String>,
    /// The texts among the role's keys, any of which may name a file.
    pub texts: Vec<String>,
}
