//! `greenroom team`: forms and ranks the teams of a market, or shows the market's relations, providers or ontology.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use greenroom_config::Error;
use greenroom_config::files::printable;
use greenroom_engine::registry::Registry;
use greenroom_lab::market::{Appraisal, Market, ontology_drawing, shortage, team_tree, wording};
use greenroom_ontology::scoring::{Candidate, Rate};
use greenroom_ontology::{Cheapest, Need};
use greenroom_world::Problem;
use serde_json::json;

use super::Changes;
use super::output::{Output, table};

/// The relations to list grow with the cube of the number of roles.
const MAX_RELATED_ROLES: usize = 500;
/// The most concepts and roles, together, in a drawing.
const MAX_DRAWN: usize = 2_000;
/// Teams larger than this get a tree only if they are the best.
const MAX_SLOTS_IN_TREES: usize = 8;
/// A team whose expression is longer is headed by its size.
const MAX_HEADING_CHARS: usize = 100;
/// A smaller probability is printed with an exponent.
const MIN_PLAIN_PROBABILITY: f64 = 1e-3;

#[derive(Args)]
pub(super) struct TeamArgs {
    /// A market file, or the name of a built-in market
    market: PathBuf,
    #[command(flatten)]
    changes: Changes,
    /// Print the relations between the roles instead
    #[arg(long, group = "instead")]
    relations: bool,
    /// Print what is known of each provider instead
    #[arg(long, group = "instead")]
    providers: bool,
    /// Draw the concepts and roles in a new SVG file instead
    #[arg(long, value_name = "FILE", group = "instead")]
    draw: Option<PathBuf>,
}

/// Reads a market with the command line's changes, and logs its warnings.
pub(super) fn open_market(registry: &Registry, path: &Path, changes: &Changes) -> Result<Market, Problem> {
    let mut flags = changes.settings.clone();
    if let Some(seed) = changes.seed {
        flags.push(("seed".to_owned(), seed.to_string()));
    }
    let market = Market::open(registry, path, &flags, changes.trust)?;
    for warning in &market.warnings {
        tracing::warn!("{}", printable(warning));
    }
    Ok(market)
}

/// `greenroom check`, for a market.
pub(super) fn check(registry: &Registry, path: &Path, changes: &Changes) -> Result<Output, Error> {
    let market = open_market(registry, path, changes)?;
    if market.has_listed_teams() {
        market.solve()?;
    }
    let tasks = market.task_count();
    if tasks > 0 {
        market.check_tasks()?;
    }
    let concepts = market.ontology.concepts().all().len();
    let roles = market.ontology.roles().len();
    let providers = market.providers().chunk_by(|one, other| one.name == other.name).count();
    let mut line = format!(
        "{} is a valid market. Concepts: {concepts}, roles: {roles}, providers: {providers}",
        path.display()
    );
    if tasks > 0 {
        line += &format!(", tasks: {tasks}");
    }
    let json = json!({
        "valid": true,
        "warnings": market.warnings,
        "concepts": concepts,
        "roles": roles,
        "providers": providers,
        "tasks": tasks,
    });
    Ok(Output::new(vec![line], json))
}

pub(super) fn team(registry: &Registry, args: &TeamArgs) -> Result<Output, Error> {
    let market = open_market(registry, &args.market, &args.changes)?;
    match args {
        TeamArgs { relations: true, .. } => Ok(list_relations(&market)?),
        TeamArgs { providers: true, .. } => Ok(list_providers(&market)),
        TeamArgs { draw: Some(file), .. } => draw_ontology(&market, file),
        _ => Ok(rank_teams(&market)?),
    }
}

fn rank_teams(market: &Market) -> Result<Output, Problem> {
    let (found, teams) = market.solve()?;
    let json = json!({
        "teams": teams.iter().map(team_json).collect::<Vec<_>>(),
        "missing": found.missing,
        "cheapest": found.cheapest,
        "warnings": market.warnings,
    });
    let mut lines = Vec::new();
    if let Some(need) = &market.need {
        for (index, team) in teams.iter().enumerate() {
            lines.extend(team_lines(market, need, index + 1, team));
        }
        if teams.is_empty() {
            lines.extend(shortage::explain(market, need, &found));
        }
    }
    if let Some(cheapest) = &found.cheapest {
        lines.push(describe_cheapest(cheapest));
    }
    Ok(Output { lines, json, is_success: !teams.is_empty() })
}

fn team_json(appraisal: &Appraisal) -> serde_json::Value {
    let mut team = json!(appraisal.team);
    team["reason"] = json!(appraisal.reason);
    team
}

fn describe_cheapest(Cheapest { cost, proved, bound, .. }: &Cheapest) -> String {
    if *proved {
        return format!("No team costs less than {cost}: this is proved.");
    }
    format!(
        "The least cost found is {cost}, which is not proved cheapest. \
         None costs less than {bound:.2}; more `search_steps` may settle it."
    )
}

/// A team's heading, the scorer's probability that it is the right team to choose, and its tree. The best team has `rank` 1.
fn team_lines(market: &Market, need: &Need, rank: usize, appraisal: &Appraisal) -> Vec<String> {
    let Appraisal { team, slots, reason } = appraisal;
    let name = if team.expression.chars().count() > MAX_HEADING_CHARS {
        format!("A team of {}", slots.len())
    } else {
        team.expression.clone()
    };
    let degree = team.degree.map(|degree| format!(", degree {degree:.2}")).unwrap_or_default();
    let reason = if reason.is_empty() { String::new() } else { format!(": {reason}") };
    let accept = if team.accept > 0.0 && team.accept < MIN_PLAIN_PROBABILITY {
        format!("{:.2e}", team.accept)
    } else {
        format!("{:.4}", team.accept)
    };
    let mut lines =
        vec![format!("{rank}. {name}, cost {}{degree}", team.cost), format!("   accept {accept}{reason}")];
    if rank == 1 || slots.len() <= MAX_SLOTS_IN_TREES {
        for line in team_tree::lines(&market.ontology, need, appraisal) {
            lines.push(format!("   {line}"));
        }
    }
    lines.push(String::new());
    lines
}

fn list_relations(market: &Market) -> Result<Output, Problem> {
    let roles = market.ontology.roles().len();
    if roles > MAX_RELATED_ROLES {
        let problem = Problem::new(format!("{roles} roles have too many relations to list"));
        return Err(problem.help(format!("use a market of at most {MAX_RELATED_ROLES} roles")));
    }
    let relations = market.ontology.relations();
    let mut rows: Vec<Vec<String>> =
        relations.iter().filter_map(wording::describe_relation).map(Vec::from).collect();
    rows.sort();
    if relations.is_empty() {
        rows.push(vec!["No two roles are related.".to_owned()]);
    }
    Ok(Output::new(table("", &rows), json!({ "relations": relations })))
}

fn list_providers(market: &Market) -> Output {
    let (_, candidates) = market.candidates();
    let describe = |rate: &Rate| format!("{:.3} from {:.0} trials", rate.estimate, rate.weight);
    let mut rows = vec![["provider", "role", "cost", "reliability", "quality"].map(str::to_owned).to_vec()];
    let mut providers = Vec::new();
    for Candidate { name, role, advert, reliability, quality, .. } in &candidates {
        rows.push(vec![
            name.to_string(),
            role.to_string(),
            advert.cost.to_string(),
            describe(reliability),
            describe(quality),
        ]);
        providers.push(json!({
            "name": name,
            "role": role,
            "cost": advert.cost,
            "reliability": reliability.estimate,
            "reliability_trials": reliability.weight,
            "quality": quality.estimate,
            "quality_trials": quality.weight,
        }));
    }
    Output::new(table("", &rows), json!({ "providers": providers }))
}

fn draw_ontology(market: &Market, path: &Path) -> Result<Output, Error> {
    let size = market.ontology.concepts().all().len() + market.ontology.roles().len();
    if size > MAX_DRAWN {
        let problem = Problem::new(format!("{size} concepts and roles are too many to draw"));
        return Err(problem.help(format!("use a market with at most {MAX_DRAWN}")).into());
    }
    let mut file = create_svg(path)?;
    file.write_all(ontology_drawing::draw(&market.ontology).as_bytes()).map_err(Error::writing(path))?;
    let line = format!("Drew the ontology in {}", path.display());
    Ok(Output::new(vec![line], json!({ "file": path.to_string_lossy() })))
}

/// Creates an empty SVG file. A file that exists is never overwritten.
pub(super) fn create_svg(path: &Path) -> Result<File, Problem> {
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
        let problem = Problem::new(format!("`{}` is not the name of an SVG file", path.display()));
        return Err(problem.help("end it in .svg"));
    }
    File::create_new(path).map_err(|error| {
        Problem::new(format!("cannot make `{}`: {error}", path.display())).help("give the name of a new file")
    })
}
