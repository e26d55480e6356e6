//! [`Platform`]: where parts are registered, and the way into the command line.

mod built_in;
#[cfg(test)]
mod sleep_tests;
#[cfg(test)]
mod tests;

use std::process::ExitCode;
use std::sync::{Arc, LazyLock};

use greenroom_agents::editor::Strategy;
use greenroom_agents::language_model::{EndpointLoader, Model};
use greenroom_agents::mediator::ScorerLoader;
use greenroom_agents::reporter::Inference;
use greenroom_agents::runtime::{Document, Link, Loader, Remote, Role};
use greenroom_config::keys::Keys;
use greenroom_config::tree::{Node, Reader, Source};
use greenroom_engine::loading::{BUILT_IN, Recipe};
use greenroom_engine::outlets::{Outlet, OutletEntry};
use greenroom_engine::records::Observer;
use greenroom_engine::registry::{
    GameEntry, GuestRole, Lazy, MutatorEntry, Registry, RoleEntry, RoleOptions, SpaceBuilder, SpaceEntry,
};
use greenroom_engine::scenario::{Scenario, ScenarioEntry};
use greenroom_engine::scripting::{Language, RulesScript};
use greenroom_engine::society::Society;
use greenroom_ontology::scoring::Scorer;
use greenroom_script::Rhai;
use greenroom_world::annotations::Advisor;
use greenroom_world::games::{Game, Mutator, Rulebook};
use greenroom_world::spaces::Space;
use greenroom_world::{Name, Problem, Side};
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
    pub fn role<R: Role>(self, name: &str) -> Self {
        self.role_with::<R>(name, RoleOptions::new())
    }

    /// Adds a role, with choices that the role cannot make for itself.
    pub fn role_with<R: Role>(mut self, name: &str, options: RoleOptions) -> Self {
        self.registry.add_role(name, RoleEntry::of::<R>(options));
        self
    }

    /// Adds a role whose thinking is done at the far end of a link.
    pub fn link<L: Link>(self, name: &str) -> Self {
        self.role::<Remote<L>>(name)
    }

    /// Adds a role whose agents join from outside the society file. This is private because only Greenroom's own
    /// commands can admit such agents to a run.
    fn guest_role(mut self, name: &str, role: GuestRole) -> Self {
        self.registry.add_guest_role(name, role);
        self
    }

    /// Adds a game, for `world.game`.
    pub fn game<G: Game>(mut self, name: &str) -> Self {
        let entry = GameEntry {
            keys: lazy(Keys::of::<G::Config>),
            standard: lazy(|| G::rulebook(&G::Config::default())),
            prepare: Box::new(|table, sides| {
                let config: G::Config = Reader::new(table).read()?;
                G::check(&config)?;
                let rulebook = match sides {
                    Some(sides) => G::rulebook_for(&config, sides),
                    None => G::rulebook(&config),
                };
                Ok((rulebook, Arc::new(move || Box::new(G::new(&config)))))
            }),
        };
        self.registry.games.add(name, &entry.keys.about.clone(), entry);
        self
    }

    /// Adds a game that is written in Rhai. A first line that is a comment describes it.
    pub fn game_script(mut self, name: &str, text: &'static str) -> Self {
        let script = BuiltInScript { name: Name::new(name), text };
        let entry = GameEntry {
            keys: lazy(move || script.keys()),
            standard: lazy(move || script.default_rulebook().unwrap_or_default()),
            prepare: Box::new(move |table, sides| script.compile()?.prepare_game(table, sides)),
        };
        self.registry.games.add(name, first_comment(text, "//"), entry);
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
        let script = BuiltInScript { name: Name::new(name), text };
        let entry = MutatorEntry {
            keys: lazy(move || script.keys()),
            prepare: Box::new(move |table, rulebook| script.compile()?.prepare_mutator(table, rulebook)),
        };
        self.registry.mutators.add(name, first_comment(text, "//"), entry);
        self.registry.scripts.add(name, "", text);
        self
    }

    /// Adds a scenario, which a society chooses by having a top-level table called `name`. That must not be one of
    /// the society file's own keys, such as `world` or `roles`.
    pub fn scenario<S: Scenario>(mut self, name: &str) -> Self {
        let entry = ScenarioEntry::of::<S>();
        self.registry.scenarios.add(name, &entry.keys.about.clone(), entry);
        self
    }

    /// Adds a space, for `world.space`. `build` gets the other keys of `[world]`, and the run's seed.
    pub fn space<C: DeserializeOwned + JsonSchema, S: Space>(
        self,
        name: &str,
        build: impl Fn(C, &dyn Loader, u64) -> Result<S, Problem> + Send + Sync + 'static,
    ) -> Self {
        self.space_for_sides(name, move |config, loader, seed, _| build(config, loader, seed))
    }

    /// Adds a space whose `build` is also told the sides that play, so that it can give each a base.
    pub fn space_for_sides<C: DeserializeOwned + JsonSchema, S: Space>(
        mut self,
        name: &str,
        build: impl Fn(C, &dyn Loader, u64, &[Side]) -> Result<S, Problem> + Send + Sync + 'static,
    ) -> Self {
        let keys = Keys::of::<C>();
        let build: SpaceBuilder = Box::new(move |reader, loader, seed, sides| {
            Ok(Arc::new(build(reader.read()?, loader, seed, sides)?))
        });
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

    /// Adds a sort of users' program that a `scorer` can name.
    fn scorer_loader<L: ScorerLoader + Default + 'static>(mut self, name: &str) -> Self {
        self.registry.parts.add::<dyn ScorerLoader>(name, "", Arc::new(|| Box::new(L::default())));
        self
    }

    /// Adds the client through which language models are asked.
    fn model_client<L: EndpointLoader + Default + 'static>(mut self) -> Self {
        self.registry.parts.add::<dyn EndpointLoader>(
            Model::PROTOCOL,
            "",
            Arc::new(|| Box::new(L::default())),
        );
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
        self.registry.maps.add(name, first_comment(text, "//"), text);
        self
    }

    /// Adds a built-in theme, for `world.theme`. A first line that is a comment describes it.
    pub fn theme(mut self, name: &str, text: &'static str) -> Self {
        self.registry.themes.add(name, first_comment(text, "#"), text);
        self
    }

    /// Adds a built-in society. A first line that is a comment describes it.
    pub fn society(mut self, name: &str, text: &'static str) -> Self {
        self.registry.societies.add(name, first_comment(text, "#"), text);
        self
    }

    /// Adds a built-in study. A first line that is a comment describes it.
    pub fn study(mut self, name: &str, text: &'static str) -> Self {
        self.registry.studies.add(name, first_comment(text, "#"), text);
        self
    }

    /// Adds a built-in tournament. A first line that is a comment describes it.
    pub fn tournament(mut self, name: &str, text: &'static str) -> Self {
        self.registry.tournaments.add(name, first_comment(text, "#"), text);
        self
    }

    /// Adds built-in templates, for a presenter's `wording`. A first line that is a comment describes them.
    pub fn wording(mut self, name: &str, text: &'static str) -> Self {
        self.registry.wordings.add(name, first_comment(text, "#"), text);
        self
    }

    /// Adds a built-in market. A first line that is a comment describes it.
    pub fn market(mut self, name: &str, text: &'static str) -> Self {
        self.registry.markets.add(name, first_comment(text, "#"), text);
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

/// A game or a mutator in Rhai that is part of the program. It is compiled only when it is used or listed.
#[derive(Clone, Copy)]
struct BuiltInScript {
    name: Name,
    text: &'static str,
}

impl BuiltInScript {
    fn compile(self) -> Result<Box<dyn RulesScript>, Problem> {
        Rhai.rules(Document::new(format!("{}{BUILT_IN}", self.name), self.text.to_owned()))
    }

    /// A script that does not compile is listed with no keys. Its error is reported when a society uses it.
    fn keys(self) -> Keys {
        match self.compile() {
            Ok(script) => script.keys(),
            Err(_) => Keys::of::<()>(),
        }
    }

    /// The rulebook of the script as a game, under its default keys.
    fn default_rulebook(self) -> Result<Rulebook, Problem> {
        let no_keys = Node::from_json(&serde_json::json!({}), &Source::trusted(String::new()));
        let (rulebook, _) = self.compile()?.prepare_game(&no_keys, None)?;
        Ok(rulebook)
    }
}

/// The first line of a text, without its comment `marker`. It is empty if that line is not a comment.
fn first_comment<'a>(text: &'a str, marker: &str) -> &'a str {
    let first_line = text.lines().next().unwrap_or_default();
    first_line.strip_prefix(marker).unwrap_or_default().trim()
}
