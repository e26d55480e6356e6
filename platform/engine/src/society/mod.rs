//! A society that has been loaded and checked, and is ready to run.

mod warnings;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use greenroom_agents::runtime::{Cast, Maker, Profile, Setting};
use greenroom_world::AgentId;
use greenroom_world::games::{Adventure, Rules};
use serde_json::Value;

use crate::outlets::Route;
use crate::records::Observer;

/// Makes an observer for each run.
pub(crate) type ObserverMaker = Arc<dyn Fn(&Society) -> Box<dyn Observer> + Send + Sync>;
/// Makes a game's or a mutator's rules for each run.
pub type RulesMaker = Maker<dyn Rules>;

/// A world and its agents, checked and ready to run with one seed.
pub struct Society {
    pub name: String,
    pub seed: u64,
    pub setting: Arc<Setting>,
    pub(crate) rules: Vec<RulesMaker>,
    pub adventure: Option<Arc<Adventure>>,
    pub cast: Cast,
    /// Every key with its value, after `extends`, `--set` and defaults.
    pub resolved: Value,
    /// The hash of each file that was read.
    pub inputs: BTreeMap<String, String>,
    /// The commands that its roles will start.
    pub commands: Vec<RoleCommand>,
    /// What its ontologies gave cause to say.
    pub(crate) ontology_warnings: Vec<String>,
    pub observers: Vec<ObserverMaker>,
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

    pub(crate) fn agent(&self, id: AgentId) -> Option<&Profile> {
        let place = self.cast.agents.binary_search_by_key(&id, |agent| agent.profile.id).ok()?;
        Some(&self.cast.agents[place].profile)
    }

    /// What is allowed, but most likely not what was meant.
    pub fn warnings(&self) -> Vec<String> {
        warnings::warnings(self)
    }
}

/// A command that a role starts, as its society gives it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct RoleCommand {
    /// Where it starts.
    pub folder: PathBuf,
    pub words: Vec<String>,
    /// The texts among the role's keys, any of which may name a file.
    pub texts: Vec<String>,
}
