//! Everything that a society file can name: roles, games, spaces, outlets and the built-in texts.

use std::sync::{Arc, LazyLock};

use greenroom_agents::runtime::{Blueprint, Catalogue, Lexicon, Loader, Maker, Offer, Parts, Profile, Setup};
use greenroom_config::keys::Keys;
use greenroom_config::tree::{Node, Reader};
use greenroom_world::annotations::Advisor;
use greenroom_world::games::Rulebook;
use greenroom_world::spaces::Space;
use greenroom_world::{Name, Problem};

use crate::outlets::OutletEntry;
use crate::scripting::Language;
use crate::society::{ObserverMaker, RulesMaker};

/// The registered parts, by name. It starts empty, and built-in parts are added as a user's are.
pub struct Registry {
    pub roles: Catalogue<RoleEntry>,
    pub games: Catalogue<GameEntry>,
    pub mutators: Catalogue<MutatorEntry>,
    pub spaces: Catalogue<SpaceEntry>,
    pub parts: Parts,
    pub advisors: Catalogue<Maker<dyn Advisor>>,
    pub outlets: Catalogue<OutletEntry>,
    pub observers: Vec<ObserverMaker>,
    pub maps: Catalogue<&'static str>,
    pub themes: Catalogue<&'static str>,
    /// The source of each game and mutator that is a script.
    pub scripts: Catalogue<&'static str>,
    pub societies: Catalogue<&'static str>,
    pub studies: Catalogue<&'static str>,
    pub tournaments: Catalogue<&'static str>,
    pub wordings: Catalogue<&'static str>,
    pub markets: Catalogue<&'static str>,
    /// What compiles the scripts that societies name.
    pub(crate) language: Arc<dyn Language>,
    pub default_society: Name,
}

pub(crate) type GameBuilder = Box<dyn Fn(&Node) -> Result<(Rulebook, RulesMaker), Problem> + Send + Sync>;
pub type MutatorBuilder = Box<dyn Fn(&Node, &mut Rulebook) -> Result<RulesMaker, Problem> + Send + Sync>;
/// A script is compiled only when it is used or listed.
pub type Lazy<T> = LazyLock<T, Box<dyn FnOnce() -> T + Send>>;
pub type SpaceBuilder =
    Box<dyn Fn(Reader, &dyn Loader, u64) -> Result<Arc<dyn Space>, Problem> + Send + Sync>;

pub struct RoleEntry {
    pub keys: Keys,
    pub takes: Vec<Name>,
    pub sends: Vec<Name>,
    pub lexicon: Lexicon,
    /// Reads the role's keys without preparing it.
    pub check: fn(Reader) -> Result<(), Problem>,
    pub prepare: fn(Reader, &mut Setup, Profile) -> Result<Blueprint, Problem>,
}

pub struct GameEntry {
    pub keys: Lazy<Keys>,
    /// The rulebook under the default keys.
    pub standard: Lazy<Rulebook>,
    pub prepare: GameBuilder,
}

pub struct MutatorEntry {
    pub keys: Lazy<Keys>,
    pub prepare: MutatorBuilder,
}

pub struct SpaceEntry {
    pub keys: Keys,
    pub build: SpaceBuilder,
}

impl Registry {
    /// A registry with nothing in it.
    pub fn new(language: Arc<dyn Language>) -> Self {
        Self {
            language,
            roles: Catalogue::new("role"),
            games: Catalogue::new("game"),
            mutators: Catalogue::new("mutator"),
            spaces: Catalogue::new("space"),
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
            default_society: Name::fixed("newsroom"),
        }
    }
}

/// Whether a script or a process has a body where its group does not say: not if it stands in for a
/// built-in role that has none.
pub fn has_body_by_default(setup: &Setup) -> bool {
    ![Offer::EDITOR, Offer::MEDIATOR, Offer::PRESENTER].iter().any(|offer| setup.group_offers.contains(offer))
}
