//! Market files: matchmaking, team formation and planning without a world.
//!
//! A [`Market`] is an ontology, the providers of its roles, and a request or tasks. This module reads the file. Its
//! submodules form and rank teams for the request, plan the tasks, and explain the results in words and drawings.

mod listed_teams;
pub mod ontology_drawing;
pub mod plan_drawing;
mod planning;
mod providers;
mod ranking;
mod settings;
pub mod shortage;
mod tasks;
pub mod team_tree;
#[cfg(test)]
mod tests;
pub mod wording;

use std::path::Path;

use greenroom_agents::mediator::Lessons;
use greenroom_agents::runtime::{Loader, Parts};
use greenroom_config::ontologies;
use greenroom_config::ontologies::optional;
use greenroom_config::tree::{Change, Node};
use greenroom_engine::loading::{Files, Recipe};
use greenroom_engine::registry::Registry;
use greenroom_ontology::scoring::{Candidate, Circumstances, Experience, Inquiry, Learning, Scorer};
use greenroom_ontology::{Broker, Need, NeedSpec, Ontology, Provider};
use greenroom_world::Problem;

pub use self::planning::{MarketPlan, PlannedTask};
use self::providers::Offer;
pub use self::ranking::Appraisal;
use self::settings::Settings;
use self::tasks::TaskSpec;

/// The top-level keys of a market file, apart from its [`Settings`].
const TABLES: [&str; 8] =
    ["ontologies", "concepts", "synonyms", "roles", "providers", "request", "teams", "tasks"];

/// A market file that has been read and checked.
pub struct Market {
    /// The concepts and roles.
    pub ontology: Ontology,
    /// What the ontology files say that the hierarchy may not reflect.
    pub warnings: Vec<String>,
    /// The file's `[request]`, if it has one.
    pub need: Option<Need>,
    /// In the order written, which is the order of `first-fit`.
    offers: Vec<Offer>,
    /// In the order written.
    tasks: Vec<TaskSpec>,
    settings: Settings,
    scorer: Box<dyn Scorer>,
    experience: Experience,
    /// The file as parsed, from which later problems get their lines.
    tree: Node,
}

impl Market {
    /// Reads a file or a built-in market, and applies `flags`, each a dotted key and its value. With `trust`, the
    /// market may name files outside its own folder.
    pub fn open(
        registry: &Registry,
        path: &Path,
        flags: &[(String, String)],
        trust: bool,
    ) -> Result<Self, Problem> {
        let files = Files::new(registry, &Recipe::new(path).trust(trust));
        let mut tree = Node::parse(&files.named(path, &registry.markets)?)?;
        for (key, value) in flags {
            tree = Change::from_flag(key, value)?.apply(tree);
        }
        Self::read(&registry.parts, &tree, &files.within(&tree)).map_err(|problem| tree.locate(problem))
    }

    fn read(parts: &Parts, tree: &Node, loader: &dyn Loader) -> Result<Self, Problem> {
        if let Some(agents) = tree.get("agents") {
            let problem = Problem::new("this is a society, not a market").at(agents.location());
            return Err(problem.help("give it to `greenroom run`"));
        }
        tree.check_keys(TABLES.into_iter().chain(Settings::KEYS))?;
        let settings = Settings::read(tree)?;
        let new_scorer = settings.scorer.resolve(parts, loader)?;
        let scorer = new_scorer();
        let lessons = match &settings.experience {
            Some(file) => Lessons::read(&loader.read("experience", file)?)?,
            None => Lessons::default(),
        };

        let request: Option<NeedSpec> = optional(tree, "request")?;
        let concepts = optional(tree, "concepts")?;
        let roles = optional(tree, "roles")?;
        let mut wanted = Vec::from_iter(request.clone());
        wanted.push(tasks::all_needs(tree));
        let built = ontologies::build(tree, loader, &concepts, &roles, &wanted)?;
        let tasks = tasks::read_tasks(tree, &built).map_err(|problem| problem.at_key("tasks"))?;
        let need = request.map(|request| built.need("request", &request)).transpose()?;
        let ontology = built.ontology;
        let offers =
            providers::read_offers(tree, &ontology).map_err(|problem| problem.at_key("providers"))?;

        let experience = lessons.of(None);
        if let Some(file) = &settings.experience
            && !experience.roles().any(|role| ontology.role_id(role).is_some())
        {
            tracing::warn!("{file:?} has no record of any role of this market");
        }
        let warnings = built.warnings;
        Ok(Self { ontology, warnings, need, offers, tasks, settings, scorer, experience, tree: tree.clone() })
    }

    fn broker(&self) -> Broker<'_> {
        let Settings { prior, smoothing, alternates, best, search_steps, .. } = self.settings;
        Broker {
            ontology: &self.ontology,
            experience: &self.experience,
            learning: Learning { prior, smoothing, ..Learning::default() },
            scorer: self.scorer.as_ref(),
            request: "request",
            circumstances: Circumstances::default(),
            shares_outcome: false,
            alternates,
            teams: best,
            search_steps,
            exploration: 0.0,
        }
    }

    /// Each provider, once for each of its roles, in the order written.
    pub fn providers(&self) -> Vec<Provider<'_>> {
        self.offers.iter().map(|offer| Provider::new(&offer.provider, offer.role, &offer.advert)).collect()
    }

    /// What is known of the request, and of each of [`Market::providers`].
    pub fn candidates(&self) -> (Inquiry<'_>, Vec<Candidate<'_>>) {
        self.broker().size_up(&self.providers())
    }

    /// How many `[tasks]` the file has.
    pub fn task_count(&self) -> usize {
        self.tasks.len()
    }

    /// Whether the file gives `[[teams]]` to rank, in place of matchmaking.
    pub fn has_listed_teams(&self) -> bool {
        self.tree.get("teams").is_some()
    }
}
