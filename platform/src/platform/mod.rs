//! [`Platform`]: where parts are registered, and the way into the command line.

mod built_in;

use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use greenroom_agents::editor::Strategy;
use greenroom_agents::reporter::Inference;
use greenroom_agents::runtime::{Blueprint, Document, Link, Loader, Remote, Role, Routes};
use greenroom_config::keys::Keys;
use greenroom_config::tree::{Node, Reader, Source};
use greenroom_engine::loading::{BUILT_IN, Recipe};
use greenroom_engine::outlets::{Outlet, OutletEntry};
use greenroom_engine::records::Observer;
use greenroom_engine::registry::{
    GameEntry, Lazy, MutatorBuilder, MutatorEntry, Registry, RoleEntry, SpaceBuilder, SpaceEntry,
};
use greenroom_engine::scripting::{Language, RulesScript};
use greenroom_engine::society::Society;
use greenroom_ontology::scoring::Scorer;
use greenroom_script::Rhai;
use greenroom_world::annotations::Advisor;
use greenroom_world::games::{Game, Mutator};
use greenroom_world::spaces::Space;
use greenroom_world::{Name, Problem};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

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
    pub(crate) registry: Registry,
}

impl Default for Platform {
    fn default() -> Self {
        Self::new()
    }
}

impl Platform {
    /// A platform with everything built in.
    pub fn new() -> Self {
        built_in::register(Self { registry: Registry::new(Arc::new(Rhai)) })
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
        self.registry.parts.offer_rules.add(R::OFFER_RULES);
        self.registry.roles.add(name, &keys.about, entry);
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
        self.registry.games.add(name, &entry.keys.about.clone(), entry);
        self
    }

    /// Adds a game that is written in Rhai. A first line that is a comment describes it.
    pub fn game_script(mut self, name: &str, text: &'static str) -> Self {
        let (keys, load) = built_in_script(name, text);
        let prepare = move |table: &Node| load()?.prepare_game(table);
        let (by_default, no_keys) =
            (prepare.clone(), || Node::from_json(&serde_json::json!({}), &Source::trusted(String::new())));
        let standard = lazy(move || by_default(&no_keys()).map(|(rulebook, _)| rulebook).unwrap_or_default());
        self.registry.games.add(
            name,
            headline(text, "//"),
            GameEntry { keys, standard, prepare: Box::new(prepare) },
        );
        self.registry.scripts.add(name, "", text);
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
        self.registry.mutators.add(name, &entry.keys.about.clone(), entry);
        self
    }

    /// Adds a mutator that is written in Rhai. A first line that is a comment describes it.
    pub fn mutator_script(mut self, name: &str, text: &'static str) -> Self {
        let (keys, load) = built_in_script(name, text);
        let prepare: MutatorBuilder =
            Box::new(move |table, rulebook| load()?.prepare_mutator(table, rulebook));
        self.registry.mutators.add(name, headline(text, "//"), MutatorEntry { keys, prepare });
        self.registry.scripts.add(name, "", text);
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
        self.registry.spaces.add(name, &keys.about.clone(), SpaceEntry { keys, build });
        self
    }

    /// Adds the way that reporters get from percepts to claims in the named game.
    pub fn inference<I: Inference + Default + 'static>(mut self, game: &str) -> Self {
        self.registry.parts.inferences.add(game, "", Arc::new(|| Box::new(I::default())));
        self
    }

    /// Adds a way of deploying reporters, for an editor's `strategy`.
    pub fn strategy<S: Strategy + Default + 'static>(mut self, name: &str, about: &str) -> Self {
        self.registry.parts.add::<dyn Strategy>(name, about, Arc::new(|| Box::new(S::default())));
        self
    }

    /// Adds a way of ranking teams, for a mediator's `scorer`.
    pub fn scorer<S: Scorer + Default + 'static>(mut self, name: &str, about: &str) -> Self {
        self.registry.parts.scorers.add(name, about, Arc::new(|| Box::new(S::default())));
        self
    }

    /// Adds a way of working out a game-playing annotation, for its `game.advisor`.
    pub fn advisor<A: Advisor + Default>(mut self, name: &str, about: &str) -> Self {
        self.registry.advisors.add(name, about, Arc::new(|| Box::new(A::default())));
        self
    }

    /// Adds a place to deliver to, for a group's `outlet`.
    pub fn outlet<O: Outlet>(mut self, name: &str) -> Self {
        let entry = OutletEntry::of::<O>();
        self.registry.outlets.add(name, &entry.keys.about.clone(), entry);
        self
    }

    /// Adds an observer to every run.
    pub fn observer<O: Observer + 'static>(
        mut self,
        make: impl Fn(&Society) -> O + Send + Sync + 'static,
    ) -> Self {
        self.registry.observers.push(Arc::new(move |society| Box::new(make(society))));
        self
    }

    /// Adds a built-in map. A first line that is a comment describes it.
    pub fn map(mut self, name: &str, text: &'static str) -> Self {
        self.registry.maps.add(name, headline(text, "//"), text);
        self
    }

    /// Adds a built-in theme, for `world.theme`. A first line that is a comment describes it.
    pub fn theme(mut self, name: &str, text: &'static str) -> Self {
        self.registry.themes.add(name, headline(text, "#"), text);
        self
    }

    /// Adds a built-in society. A first line that is a comment describes it.
    pub fn society(mut self, name: &str, text: &'static str) -> Self {
        self.registry.societies.add(name, headline(text, "#"), text);
        self
    }

    /// Adds a built-in study. A first line that is a comment describes it.
    pub fn study(mut self, name: &str, text: &'static str) -> Self {
        self.registry.studies.add(name, headline(text, "#"), text);
        self
    }

    /// Adds a built-in tournament. A first line that is a comment describes it.
    pub fn tournament(mut self, name: &str, text: &'static str) -> Self {
        self.registry.tournaments.add(name, headline(text, "#"), text);
        self
    }

    /// Adds built-in templates, for a presenter's `wording`. A first line that is a comment describes them.
    pub fn wording(mut self, name: &str, text: &'static str) -> Self {
        self.registry.wordings.add(name, headline(text, "#"), text);
        self
    }

    /// Adds a built-in market. A first line that is a comment describes it.
    pub fn market(mut self, name: &str, text: &'static str) -> Self {
        self.registry.markets.add(name, headline(text, "#"), text);
        self
    }

    /// Names the society that the command line runs when it is given none.
    pub fn default_society(mut self, name: &str) -> Self {
        self.registry.default_society = Name::new(name);
        self
    }

    /// The JSON Schema of society files, with every registered role, game and mutator.
    pub fn schema(&self) -> serde_json::Value {
        self.registry.schema()
    }

    /// Reads and checks a society, and makes it ready to run.
    pub fn prepare(&self, recipe: &Recipe) -> Result<Society, Problem> {
        self.registry.prepare(recipe)
    }

    /// Runs the command line on this program's arguments.
    pub fn main(self) -> ExitCode {
        crate::cli::main(&self.registry)
    }
}

fn lazy<T>(make: impl FnOnce() -> T + Send + 'static) -> Lazy<T> {
    LazyLock::new(Box::new(make))
}

/// A script that does not load is listed with no keys, and says why when a society uses it.
fn built_in_script(
    name: &str,
    text: &'static str,
) -> (Lazy<Keys>, impl Fn() -> Result<Box<dyn RulesScript>, Problem> + Clone + use<>) {
    let name = Name::new(name);
    let load = move || Rhai.rules(Document::new(format!("{name}{BUILT_IN}"), text.to_owned()));
    (lazy(move || load().map_or_else(|_| Keys::of::<()>(), |script| script.keys())), load)
}

fn headline<'a>(text: &'a str, comment: &str) -> &'a str {
    text.lines().next().and_then(|line| line.strip_prefix(comment)).unwrap_or_default().trim()
}
