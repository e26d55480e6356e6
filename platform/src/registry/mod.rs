//! Everything that a society file can name. Built-ins come in by the same doors as a user's.

mod built_in;
mod keys;
mod schema;

use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use greenroom_agents::editor::Strategy;
use greenroom_agents::reporter::Inference;
use greenroom_agents::runtime::{
    Blueprint, Catalogue, Document, Lexicon, Link, Loader, Maker, Parts, Profile, Remote, Role, Routes, Setup,
};
use greenroom_ontology::scoring::Scorer;
use greenroom_world::annotations::Advisor;
use greenroom_world::games::{Game, Mutator, Rulebook, Rules};
use greenroom_world::spaces::Space;
use greenroom_world::{Name, Problem};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

pub(crate) use keys::{Key, Keys};

use crate::outlets::{Outlet, OutletEntry};
use crate::records::Observer;
use crate::script::RulesScript;
use crate::society::tree::{Node, Source};
use crate::society::{BUILT_IN, Reader};
use crate::{Recipe, Society};

/// The registry of roles, games and the rest, and the way into the command line.
///
/// ```no_run
/// # use greenroom::prelude::*;
/// # struct Idler;
/// # impl Role for Idler { type Config = (); fn new(_: &()) -> Self { Idler } }
/// fn main() -> std::process::ExitCode {
///     Platform::new().role::<Idler>("idler").main()
/// }
/// ```
///
/// Registering a name that is taken replaces what had it.
pub struct Platform {
    pub(crate) roles: Catalogue<RoleEntry>,
    pub(crate) games: Catalogue<GameEntry>,
    pub(crate) mutators: Catalogue<MutatorEntry>,
    pub(crate) spaces: Catalogue<SpaceEntry>,
    pub(crate) parts: Parts,
    pub(crate) advisors: Catalogue<Maker<dyn Advisor>>,
    pub(crate) outlets: Catalogue<OutletEntry>,
    pub(crate) observers: Vec<ObserverMaker>,
    pub(crate) maps: Catalogue<&'static str>,
    pub(crate) themes: Catalogue<&'static str>,
    /// The source of each game and mutator that is a script.
    pub(crate) scripts: Catalogue<&'static str>,
    pub(crate) societies: Catalogue<&'static str>,
    pub(crate) studies: Catalogue<&'static str>,
    pub(crate) tournaments: Catalogue<&'static str>,
    pub(crate) wordings: Catalogue<&'static str>,
    pub(crate) markets: Catalogue<&'static str>,
    pub(crate) default_society: Name,
}

pub(crate) type ObserverMaker = Arc<dyn Fn(&Society) -> Box<dyn Observer> + Send + Sync>;
pub(crate) type RulesMaker = Maker<dyn Rules>;
type GameBuilder = Box<dyn Fn(&Node) -> Result<(Rulebook, RulesMaker), Problem> + Send + Sync>;
type MutatorBuilder = Box<dyn Fn(&Node, &mut Rulebook) -> Result<RulesMaker, Problem> + Send + Sync>;
/// A script is compiled only when it is used or listed.
type Lazy<T> = LazyLock<T, Box<dyn FnOnce() -> T + Send>>;
type SpaceBuilder = Box<dyn Fn(Reader, &dyn Loader, u64) -> Result<Arc<dyn Space>, Problem> + Send + Sync>;

pub(crate) struct RoleEntry {
    pub(crate) keys: Keys,
    pub(crate) takes: Vec<Name>,
    pub(crate) sends: Vec<Name>,
    pub(crate) lexicon: Lexicon,
    /// Reads the role's keys without preparing it.
    pub(crate) check: fn(Reader) -> Result<(), Problem>,
    pub(crate) prepare: fn(Reader, &mut Setup, Profile) -> Result<Blueprint, Problem>,
}

pub(crate) struct GameEntry {
    pub(crate) keys: Lazy<Keys>,
    /// The rulebook under the default keys.
    pub(crate) standard: Lazy<Rulebook>,
    pub(crate) prepare: GameBuilder,
}

pub(crate) struct MutatorEntry {
    pub(crate) keys: Lazy<Keys>,
    pub(crate) prepare: MutatorBuilder,
}

pub(crate) struct SpaceEntry {
    pub(crate) keys: Keys,
    pub(crate) build: SpaceBuilder,
}

impl Default for Platform {
    fn default() -> Self {
        Self::new()
    }
}

impl Platform {
    /// A platform with everything built in.
    pub fn new() -> Self {
        built_in::register(Self {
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
        })
    }

    /// Adds a role, for a group's `role`.
    pub fn role<R: Role>(mut self, name: &str) -> Self {
        let (keys, routes) = (Keys::of::<R::Config>(), Routes::<R>::declared());
        let entry = RoleEntry {
            keys: keys.clone(),
            takes: routes.taken(),
            sends: routes.sent().to_vec(),
            lexicon: routes.lexicon().clone(),
            check: |reader| reader.read::<R::Config>().map(drop),
            prepare: |reader, setup, profile| {
                let mut config = reader.read()?;
                R::prepare(&mut config, setup)?;
                Ok(Blueprint::new::<R>(profile, config))
            },
        };
        self.parts.offer_rules.add(R::OFFER_RULES);
        self.roles.add(name, &keys.about, entry);
        self
    }

    /// Adds a game, for `world.game`.
    pub fn game<G: Game>(mut self, name: &str) -> Self {
        let entry = GameEntry {
            keys: lazy(Keys::of::<G::Config>),
            standard: lazy(|| G::rulebook(&G::Config::default())),
            prepare: Box::new(|table| {
                let config: G::Config = Reader::new(table).read()?;
                G::check(&config)?;
                Ok((G::rulebook(&config), Arc::new(move || Box::new(G::new(&config)))))
            }),
        };
        self.games.add(name, &entry.keys.about.clone(), entry);
        self
    }

    /// Adds a game that is written in Rhai. A first line that is a comment describes it.
    pub fn game_script(mut self, name: &str, text: &'static str) -> Self {
        let (keys, load) = built_in_script(name, text);
        let prepare = move |table: &Node| load()?.prepare_game(table);
        let (by_default, no_keys) =
            (prepare.clone(), || Node::from_json(&serde_json::json!({}), &Source::trusted(String::new())));
        let standard = lazy(move || by_default(&no_keys()).map(|(rulebook, _)| rulebook).unwrap_or_default());
        self.games.add(name, headline(text, "//"), GameEntry { keys, standard, prepare: Box::new(prepare) });
        self.scripts.add(name, "", text);
        self
    }

    /// Adds a mutator, for `[world.mutators.NAME]`.
    pub fn mutator<M: Mutator>(mut self, name: &str) -> Self {
        let entry = MutatorEntry {
            keys: lazy(Keys::of::<M::Config>),
            prepare: Box::new(|table, rulebook| {
                let config: M::Config = Reader::new(table).read()?;
                M::check(&config)?;
                M::amend(&config, rulebook);
                Ok(Arc::new(move || Box::new(M::new(&config))))
            }),
        };
        self.mutators.add(name, &entry.keys.about.clone(), entry);
        self
    }

    /// Adds a mutator that is written in Rhai. A first line that is a comment describes it.
    pub fn mutator_script(mut self, name: &str, text: &'static str) -> Self {
        let (keys, load) = built_in_script(name, text);
        let prepare: MutatorBuilder =
            Box::new(move |table, rulebook| load()?.prepare_mutator(table, rulebook));
        self.mutators.add(name, headline(text, "//"), MutatorEntry { keys, prepare });
        self.scripts.add(name, "", text);
        self
    }

    /// Adds a role whose thinking is done at the far end of a link.
    pub fn link<L: Link>(self, name: &str) -> Self {
        self.role::<Remote<L>>(name)
    }

    /// Adds a space, for `world.space`. `build` gets the other keys of `[world]`, and the run's seed.
    pub fn space<C: DeserializeOwned + JsonSchema, S: Space>(
        mut self,
        name: &str,
        build: impl Fn(C, &dyn Loader, u64) -> Result<S, Problem> + Send + Sync + 'static,
    ) -> Self {
        let keys = Keys::of::<C>();
        let build: SpaceBuilder =
            Box::new(move |reader, loader, seed| Ok(Arc::new(build(reader.read()?, loader, seed)?)));
        self.spaces.add(name, &keys.about.clone(), SpaceEntry { keys, build });
        self
    }

    /// Adds the way that reporters get from percepts to claims in the named game.
    pub fn inference<I: Inference + Default + 'static>(mut self, game: &str) -> Self {
        self.parts.inferences.add(game, "", Arc::new(|| Box::new(I::default())));
        self
    }

    /// Adds a way of deploying reporters, for an editor's `strategy`.
    pub fn strategy<S: Strategy + Default + 'static>(mut self, name: &str, about: &str) -> Self {
        self.parts.add::<dyn Strategy>(name, about, Arc::new(|| Box::new(S::default())));
        self
    }

    /// Adds a way of ranking teams, for a mediator's `scorer`.
    pub fn scorer<S: Scorer + Default + 'static>(mut self, name: &str, about: &str) -> Self {
        self.parts.scorers.add(name, about, Arc::new(|| Box::new(S::default())));
        self
    }

    /// Adds a way of working out a game-playing annotation, for its `game.advisor`.
    pub fn advisor<A: Advisor + Default>(mut self, name: &str, about: &str) -> Self {
        self.advisors.add(name, about, Arc::new(|| Box::new(A::default())));
        self
    }

    /// Adds a place to deliver to, for a group's `outlet`.
    pub fn outlet<O: Outlet>(mut self, name: &str) -> Self {
        let entry = OutletEntry::of::<O>();
        self.outlets.add(name, &entry.keys.about.clone(), entry);
        self
    }

    /// Adds an observer to every run.
    pub fn observer<O: Observer + 'static>(
        mut self,
        make: impl Fn(&Society) -> O + Send + Sync + 'static,
    ) -> Self {
        self.observers.push(Arc::new(move |society| Box::new(make(society))));
        self
    }

    /// Adds a built-in map. A first line that is a comment describes it.
    pub fn map(mut self, name: &str, text: &'static str) -> Self {
        self.maps.add(name, headline(text, "//"), text);
        self
    }

    /// Adds a built-in theme, for `world.theme`. A first line that is a comment describes it.
    pub fn theme(mut self, name: &str, text: &'static str) -> Self {
        self.themes.add(name, headline(text, "#"), text);
        self
    }

    /// Adds a built-in society. A first line that is a comment describes it.
    pub fn society(mut self, name: &str, text: &'static str) -> Self {
        self.societies.add(name, headline(text, "#"), text);
        self
    }

    /// Adds a built-in study. A first line that is a comment describes it.
    pub fn study(mut self, name: &str, text: &'static str) -> Self {
        self.studies.add(name, headline(text, "#"), text);
        self
    }

    /// Adds a built-in tournament. A first line that is a comment describes it.
    pub fn tournament(mut self, name: &str, text: &'static str) -> Self {
        self.tournaments.add(name, headline(text, "#"), text);
        self
    }

    /// Adds built-in templates, for a presenter's `wording`. A first line that is a comment describes them.
    pub fn wording(mut self, name: &str, text: &'static str) -> Self {
        self.wordings.add(name, headline(text, "#"), text);
        self
    }

    /// Adds a built-in market. A first line that is a comment describes it.
    pub fn market(mut self, name: &str, text: &'static str) -> Self {
        self.markets.add(name, headline(text, "#"), text);
        self
    }

    /// Names the society that the command line runs when it is given none.
    pub fn default_society(mut self, name: &str) -> Self {
        self.default_society = Name::new(name);
        self
    }

    /// The JSON Schema of society files, with every registered role, game and mutator.
    pub fn schema(&self) -> serde_json::Value {
        schema::society(self)
    }

    /// Reads and checks a society, and makes it ready to run.
    pub fn prepare(&self, recipe: &Recipe) -> Result<Society, Problem> {
        Society::prepare(self, recipe)
    }

    /// Runs the command line on this program's arguments.
    pub fn main(self) -> ExitCode {
        crate::cli::main(&self)
    }
}

fn lazy<T>(make: impl FnOnce() -> T + Send + 'static) -> Lazy<T> {
    LazyLock::new(Box::new(make))
}

/// A script that does not load is listed with no keys, and says why when a society uses it.
fn built_in_script(
    name: &str,
    text: &'static str,
) -> (Lazy<Keys>, impl Fn() -> Result<RulesScript, Problem> + Clone + use<>) {
    let name = Name::new(name);
    let load = move || RulesScript::load(Document::new(format!("{name}{BUILT_IN}"), text.to_owned()));
    (lazy(move || load().map_or_else(|_| Keys::of::<()>(), |script| script.keys())), load)
}

fn headline<'a>(text: &'a str, comment: &str) -> &'a str {
    text.lines().next().and_then(|line| line.strip_prefix(comment)).unwrap_or_default().trim()
}
