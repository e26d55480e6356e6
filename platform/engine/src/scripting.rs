//! The seam through which a scripting language supplies games, mutators and advisors.

use greenroom_agents::runtime::{Document, Maker};
use greenroom_config::keys::Keys;
use greenroom_config::tree::Node;
use greenroom_world::annotations::Advisor;
use greenroom_world::games::Rulebook;
use greenroom_world::{Problem, Side};

use crate::society::RulesMaker;

/// Compiles the scripts that a society names.
pub trait Language: Send + Sync {
    /// Compiles a game or a mutator.
    fn rules(&self, source: Document) -> Result<Box<dyn RulesScript>, Problem>;

    /// Compiles the advisor of a game-playing annotation.
    fn advisor(&self, source: Document) -> Result<Maker<dyn Advisor>, Problem>;
}

/// A game or a mutator that has been compiled.
pub trait RulesScript {
    /// The keys that the script declares.
    fn keys(&self) -> Keys;

    /// Checks a society's `keys`, and returns the rulebook and the rules of the script as a game. `sides`
    /// is the society's `world.sides`.
    fn prepare_game(&self, keys: &Node, sides: Option<&[Side]>) -> Result<(Rulebook, RulesMaker), Problem>;

    /// Checks a society's `keys`, amends the game's rulebook, and returns the rules of the script as a mutator.
    fn prepare_mutator(&self, keys: &Node, rulebook: &mut Rulebook) -> Result<RulesMaker, Problem>;
}
