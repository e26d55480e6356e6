//! The registry: everything that a society file can name, such as roles, games, spaces, outlets and built-in texts.

mod roles;

use std::any::{TypeId, type_name};
use std::sync::{Arc, LazyLock};

use greenroom_agents::runtime::{Catalogue, Loader, Maker, Parts, Role};
use greenroom_config::keys::Keys;
use greenroom_config::tree::{Node, Reader};
use greenroom_world::annotations::Advisor;
use greenroom_world::games::Rulebook;
use greenroom_world::spaces::Space;
use greenroom_world::{Name, Problem, Side};
pub use roles::{GuestRole, RoleEntry, RoleOptions, has_body_by_default};

use crate::outlets::OutletEntry;
use crate::scenario::ScenarioEntry;
use crate::scripting::Language;
use crate::society::{ObserverMaker, RulesMaker};

/// The registered parts, by name. It starts empty, and built-in parts are added as a user's are.
pub struct Registry {
    /// The values of a group's `role`. Add one with [`Registry::add_role`].
    pub roles: Catalogue<RoleEntry>,
    /// The roles of agents that join from outside the society file, in order of name. Two of these may share a
    /// name, since the code that admits such an agent finds its role by type.
    guests: Vec<(Name, GuestRole)>,
    /// The values of `world.game`.
    pub games: Catalogue<GameEntry>,
    /// The tables of `[world.mutators]`.
    pub mutators: Catalogue<MutatorEntry>,
    /// The values of `world.space`.
    pub spaces: Catalogue<SpaceEntry>,
    /// The top-level tables that take the place of a game and a space.
    pub scenarios: Catalogue<ScenarioEntry>,
    /// The parts that roles choose from, such as scorers, and the roles' rules for offers.
    pub parts: Parts,
    /// The values of an annotation's `game.advisor`.
    pub advisors: Catalogue<Maker<dyn Advisor>>,
    /// The values of a group's `outlet`.
    pub outlets: Catalogue<OutletEntry>,
    /// The observers that every run gets.
    pub observers: Vec<ObserverMaker>,
    /// The text of each built-in map.
    pub maps: Catalogue<&'static str>,
    /// The text of each built-in theme.
    pub themes: Catalogue<&'static str>,
    /// The source of each game and mutator that is a script.
    pub scripts: Catalogue<&'static str>,
    /// The text of each built-in society.
    pub societies: Catalogue<&'static str>,
    /// The text of each built-in study.
    pub studies: Catalogue<&'static str>,
    /// The text of each built-in tournament.
    pub tournaments: Catalogue<&'static str>,
    /// The text of each built-in set of presenters' templates.
    pub wordings: Catalogue<&'static str>,
    /// The text of each built-in market.
    pub markets: Catalogue<&'static str>,
    /// Compiles the scripts that societies name.
    pub(crate) language: Arc<dyn Language>,
    /// The society to run when the user names none.
    pub default_society: Name,
}

/// Checks `[world.rules]`, and returns the game's rulebook and rules, for the society's `world.sides` if it has that.
pub(crate) type GameBuilder =
    Box<dyn Fn(&Node, Option<&[Side]>) -> Result<(Rulebook, RulesMaker), Problem> + Send + Sync>;
/// Checks a mutator's table, amends the game's rulebook, and returns the mutator's rules.
pub type MutatorBuilder = Box<dyn Fn(&Node, &mut Rulebook) -> Result<RulesMaker, Problem> + Send + Sync>;
/// Builds a space from its keys, the run's seed and the sides that play.
pub type SpaceBuilder =
    Box<dyn Fn(Reader, &dyn Loader, u64, &[Side]) -> Result<Arc<dyn Space>, Problem> + Send + Sync>;
/// A value that is computed on first use, so that a script is compiled only when it is used or listed.
pub type Lazy<T> = LazyLock<T, Box<dyn FnOnce() -> T + Send>>;

/// A registered game.
pub struct GameEntry {
    /// The keys of `[world.rules]`.
    pub keys: Lazy<Keys>,
    /// The rulebook under the default keys.
    pub standard: Lazy<Rulebook>,
    /// Prepares the game for one society.
    pub prepare: GameBuilder,
}

/// A registered mutator.
pub struct MutatorEntry {
    /// The keys of its table.
    pub keys: Lazy<Keys>,
    /// Prepares the mutator for one society.
    pub prepare: MutatorBuilder,
}

/// A registered kind of space.
pub struct SpaceEntry {
    /// The keys that it adds to `[world]`.
    pub keys: Keys,
    /// Builds the space for one society.
    pub build: SpaceBuilder,
}

impl Registry {
    /// A registry with nothing in it.
    pub fn new(language: Arc<dyn Language>) -> Self {
        Self {
            language,
            roles: Catalogue::new("role"),
            guests: Vec::new(),
            games: Catalogue::new("game"),
            mutators: Catalogue::new("mutator"),
            spaces: Catalogue::new("space"),
            scenarios: Catalogue::new("scenario"),
            parts: greenroom_agents::base_parts(),
            advisors: Catalogue::new("advisor"),
            outlets: Catalogue::new("outlet"),
            observers: Vec::new(),
            maps: Catalogue::new("built-in map"),
            themes: Catalogue::new("built-in theme"),
            scripts: Catalogue::new("built-in script"),
            societies: Catalogue::new("built-in society"),
            studies: Catalogue::new("built-in study"),
            tournaments: Catalogue::new("built-in tournament"),
            wordings: Catalogue::new("built-in wording"),
            markets: Catalogue::new("built-in market"),
            default_society: Name::fixed(""),
        }
    }

    /// Adds a role that a group can have, and the role's rules for offers.
    pub fn add_role(&mut self, name: &str, role: RoleEntry) {
        self.parts.offer_rules.add(role.offer_rules);
        let about = role.keys.about.clone();
        self.roles.add(name, &about, role);
    }

    /// Adds a role whose agents join from outside the society file, and the role's rules for offers.
    pub fn add_guest_role(&mut self, name: &str, guest: GuestRole) {
        self.parts.offer_rules.add(guest.role.offer_rules);
        self.guests.push((Name::new(name), guest));
        self.guests.sort_by_key(|(name, _)| *name);
    }

    /// Each guest role with its name, in order of name.
    pub fn guest_roles(&self) -> impl Iterator<Item = (Name, &GuestRole)> {
        self.guests.iter().map(|(name, guest)| (*name, guest))
    }

    /// The name and the entry under which `R` is registered as a guest role.
    pub(crate) fn guest_role<R: Role>(&self) -> Result<(Name, &GuestRole), Problem> {
        self.guest_roles()
            .find(|(_, guest)| guest.type_id == TypeId::of::<R>())
            .ok_or_else(|| Problem::new(format!("`{}` is not registered as a guest role", type_name::<R>())))
    }
}
