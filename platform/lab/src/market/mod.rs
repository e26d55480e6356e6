//! Market files: matchmaking and team formation without a world.

pub mod drawing;
mod listed;
pub mod reasons;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use greenroom_agents::mediator::{Lessons, MediatorConfig};
use greenroom_agents::runtime::Loader;
use greenroom_config::ontologies;
use greenroom_config::ontologies::optional;
use greenroom_config::tree::{Change, Node, Reader, Value};
use greenroom_engine::loading::{Files, Recipe};
use greenroom_engine::registry::Registry;
use greenroom_ontology::scoring::{Candidate, Experience, Inquiry, Learning, Scorer, Slot};
use greenroom_ontology::{Advert, Broker, Need, NeedSpec, Ontology, Provider, Recommendation, RoleId, Team};
use greenroom_world::{Problem, Rng};
use serde::Deserialize;

const TABLES: [&str; 7] = ["ontologies", "concepts", "synonyms", "roles", "providers", "request", "teams"];
const SETTINGS: [&str; 8] =
    ["scorer", "prior", "smoothing", "experience", "alternates", "best", "search_steps", "seed"];
const MAX_OFFERS: usize = 100_000;

#[derive(Deserialize)]
#[serde(default)]
struct Settings {
    scorer: String,
    prior: f64,
    smoothing: f64,
    experience: Option<String>,
    alternates: usize,
    best: usize,
    search_steps: usize,
    seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        let (MediatorConfig { scorer, prior, smoothing, .. }, search_steps) =
            (MediatorConfig::default(), 400_000_000);
        Self { scorer, prior, smoothing, experience: None, alternates: 7, best: 5, search_steps, seed: 1 }
    }
}

pub struct Market {
    pub ontology: Ontology,
    /// What its ontology files say that the hierarchy may not reflect.
    pub warnings: Vec<String>,
    pub need: Option<Need>,
    /// In the order written, which is the order of `first-fit`.
    offers: Vec<(String, RoleId, Advert)>,
    settings: Settings,
    scorer: Box<dyn Scorer>,
    experience: Experience,
    tree: Node,
}

/// A team with all that its scorer knew.
pub struct Appraisal<'a> {
    pub team: Team,
    pub slots: Vec<Slot<'a>>,
    pub reason: String,
}

impl Market {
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
        let parts =
            Self::read(registry, &tree, &files.within(&tree)).map_err(|problem| tree.locate(problem))?;
        Ok(Self { tree, ..parts })
    }

    fn read(registry: &Registry, tree: &Node, loader: &dyn Loader) -> Result<Self, Problem> {
        if let Some(agents) = tree.get("agents") {
            let problem = Problem::new("this is a society, not a market").at(agents.location());
            return Err(problem.help("give it to `greenroom run`"));
        }
        tree.check_keys(TABLES.into_iter().chain(SETTINGS))?;
        let settings: Settings = Reader::new(&tree.filtered(|key| SETTINGS.contains(&key))).read()?;
        let mut limits = MediatorConfig::default();
        (limits.prior, limits.smoothing, limits.alternates) =
            (settings.prior, settings.smoothing, settings.alternates);
        limits.check()?;
        Problem::check_range("best", settings.best, 1..=100)?;
        let scorer =
            registry.parts.scorers.get(&settings.scorer).map_err(|problem| problem.at_key("scorer"))?();
        let lessons = settings
            .experience
            .as_ref()
            .map(|file| Lessons::read(&loader.read("experience", file)?))
            .transpose()?;

        let request: Option<NeedSpec> = optional(tree, "request")?;
        let concepts = optional(tree, "concepts")?;
        let built =
            ontologies::build(tree, loader, &concepts, &optional(tree, "roles")?, request.as_slice())?;
        let need = request.map(|request| built.need("request", &request)).transpose()?;
        let ontology = built.ontology;
        let warnings = built.warnings;
        let mut offers = Vec::new();
        tree.get("providers")
            .map_or(Ok(()), Node::check_table)
            .map_err(|problem| problem.at_key("providers"))?;
        for (name, table) in tree.get("providers").map_or(&[][..], Node::entries) {
            let (roles, advert) = provider(table, &ontology)
                .map_err(|problem| problem.at_key(name).at_key("providers").at(table.location()))?;
            offers.extend(roles.into_iter().map(|role| (name.clone(), role, advert.clone())));
            if offers.len() > MAX_OFFERS {
                let help =
                    format!("list at most {MAX_OFFERS}, counting a provider once for each of its roles");
                return Err(Problem::new("the market has too many providers").help(help).at_key("providers"));
            }
        }
        let (experience, tree) = (lessons.unwrap_or_default().of(None), tree.with(Value::Table(Vec::new())));
        if let Some(file) = &settings.experience
            && !experience.roles().any(|role| ontology.role_id(role).is_some())
        {
            tracing::warn!("{file:?} has no record of any role of this market");
        }
        Ok(Self { ontology, warnings, need, offers, settings, scorer, experience, tree })
    }

    fn broker(&self) -> Broker<'_> {
        let Settings { prior, smoothing, alternates, best, search_steps, .. } = self.settings;
        Broker {
            ontology: &self.ontology,
            experience: &self.experience,
            learning: Learning { prior, smoothing, ..Learning::default() },
            scorer: self.scorer.as_ref(),
            request: "request",
            shares_outcome: false,
            alternates,
            teams: best,
            search_steps,
            exploration: 0.0,
        }
    }

    pub fn providers(&self) -> Vec<Provider<'_>> {
        self.offers.iter().map(|(name, role, advert)| Provider::new(name, *role, advert)).collect()
    }

    /// What is known of each provider.
    pub fn candidates(&self) -> (Inquiry<'_>, Vec<Candidate<'_>>) {
        self.broker().size_up(&self.providers())
    }

    pub fn has_listed_teams(&self) -> bool {
        self.tree.get("teams").is_some()
    }

    /// Forms and ranks teams, or ranks those that the file lists.
    pub fn solve(&self) -> Result<(Recommendation, Vec<Appraisal<'_>>), Problem> {
        let no_request = || {
            Problem::new("the market has no request").help("add a [request] with the `outputs` that it wants")
        };
        let need = self.need.as_ref().ok_or_else(|| self.tree.locate(no_request()))?;
        if let Some(listed) = self.tree.get("teams") {
            let (inquiry, candidates) = self.candidates();
            let teams = self
                .rank_listed(listed, need, &inquiry, &candidates)
                .map_err(|problem| problem.at_key("teams"))?;
            return Ok((Recommendation::default(), teams));
        }
        let mut rng = Rng::stream(self.settings.seed, "market", "");
        let mut providers = self.providers();
        let found = self.broker().recommend(need, &providers, &mut || rng.unit());
        // An estimate depends on who else is in the running, so the reasons must start from the same field.
        providers.retain(|provider| found.considered.binary_search(&provider.role).is_ok());
        let (inquiry, candidates) = self.broker().size_up(&providers);
        let by_offer: BTreeMap<_, _> =
            candidates.iter().map(|candidate| ((candidate.name, candidate.role), *candidate)).collect();
        let appraise = |team: &Team| {
            let slot = |(names, roles): (&Vec<String>, &Vec<String>)| {
                names
                    .iter()
                    .zip(roles)
                    .map(|(name, role)| by_offer[&(name.as_str(), role.as_str())])
                    .collect()
            };
            let slots: Vec<Slot> = team.slots.iter().zip(&team.roles).map(slot).collect();
            Appraisal { team: team.clone(), reason: self.scorer.explain(&inquiry, &slots), slots }
        };
        let teams = found.teams.iter().map(appraise).collect();
        Ok((found, teams))
    }
}

fn provider(table: &Node, ontology: &Ontology) -> Result<(Vec<RoleId>, Advert), Problem> {
    table.check_keys(["role", "cost", "reliability", "quality", "features", "if_rejected"])?;
    let advert: Advert = Reader::new(&table.filtered(|key| key != "role")).read()?;
    advert.check().map_err(|error| {
        let problem = ontologies::problem_of(error);
        let place = problem.key().and_then(|key| table.get(key)).unwrap_or(table).location();
        problem.at(place)
    })?;
    let role = |node: &Node| {
        let name: String = Reader::new(node).read()?;
        let unknown =
            || Problem::unknown("role", &name, ontology.roles().map(|role| &role.name)).at(node.location());
        ontology.role_id(&name).ok_or_else(unknown)
    };
    let roles: Result<BTreeSet<RoleId>, Problem> = match table.get("role") {
        None => {
            return Err(
                Problem::new("the provider has no `role`").help("name one of [roles], or list several")
            );
        }
        Some(Node { value: Value::List(items), .. }) if !items.is_empty() => items.iter().map(role).collect(),
        Some(node) => [role(node)].into_iter().collect(),
    };
    Ok((roles.map_err(|problem| problem.at_key("role"))?.into_iter().collect(), advert))
}
