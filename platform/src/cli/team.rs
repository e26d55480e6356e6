//! `greenroom team`.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use greenroom_config::Error;
use greenroom_config::files::printable;
use greenroom_engine::registry::Registry;
use greenroom_lab::market::{Appraisal, Market, drawing, reasons};
use greenroom_ontology::scoring::{Candidate, Rate};
use greenroom_ontology::{Cheapest, Need};
use greenroom_world::Problem;
use serde_json::json;

use super::Changes;
use super::output::{Output, table};

const MAX_RELATED_ROLES: usize = 500;
const MAX_DRAWN: usize = 2_000;
/// Teams larger than this get a tree only if they are the best.
const MAX_SLOTS_IN_TREES: usize = 8;
const MAX_HEADING_CHARS: usize = 100;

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

fn open(registry: &Registry, path: &Path, changes: &Changes) -> Result<Market, Problem> {
    let seed = changes.seed.map(|seed| ("seed".to_owned(), seed.to_string()));
    let flags: Vec<_> = changes.settings.iter().cloned().chain(seed).collect();
    let market = Market::open(registry, path, &flags, changes.trust)?;
    for warning in &market.warnings {
        tracing::warn!("{}", printable(warning));
    }
    Ok(market)
}

pub(super) fn check(registry: &Registry, path: &Path, changes: &Changes) -> Result<Output, Error> {
    let market = open(registry, path, changes)?;
    if market.has_listed_teams() {
        market.solve()?;
    }
    let (concepts, roles, providers) =
        (market.ontology.concepts().all().len(), market.ontology.roles().len(), market.providers().len());
    let line = format!(
        "{} is a valid market. Concepts: {concepts}, roles: {roles}, providers: {providers}",
        path.display()
    );
    Ok(Output::new(
        vec![line],
        json!({ "valid": true, "warnings": market.warnings, "concepts": concepts, "roles": roles, "providers": providers }),
    ))
}

pub(super) fn team(registry: &Registry, args: &TeamArgs) -> Result<Output, Error> {
    let market = open(registry, &args.market, &args.changes)?;
    match args {
        TeamArgs { relations: true, .. } => Ok(relations(&market)?),
        TeamArgs { providers: true, .. } => Ok(providers(&market)),
        TeamArgs { draw: Some(file), .. } => draw(&market, file),
        _ => Ok(teams(&market)?),
    }
}

fn teams(market: &Market) -> Result<Output, Problem> {
    let (found, teams) = market.solve()?;
    let with_reason = |Appraisal { team, reason, .. }: &Appraisal| {
        let mut team = json!(team);
        team["reason"] = json!(reason);
        team
    };
    let json = json!({ "teams": teams.iter().map(with_reason).collect::<Vec<_>>(), "missing": found.missing, "cheapest": found.cheapest, "warnings": market.warnings });
    let mut lines = Vec::new();
    if let Some(need) = &market.need {
        lines.extend(teams.iter().enumerate().flat_map(|(place, team)| describe(market, need, place, team)));
        lines.extend(
            teams.is_empty().then(|| reasons::of_shortage(market, need, &found)).into_iter().flatten(),
        );
    }
    lines.extend(found.cheapest.map(|Cheapest { cost, proved, bound, .. }| match proved {
        true => format!("No team costs less than {cost}: this is proved."),
        false => format!("The least cost found is {cost}, which is not proved cheapest. None costs less than {bound:.2}; more `search_steps` may settle it."),
    }));
    Ok(Output { lines, json, is_success: !teams.is_empty() })
}

fn describe(market: &Market, need: &Need, place: usize, appraisal: &Appraisal) -> Vec<String> {
    let Appraisal { team, slots, reason } = appraisal;
    let name = if team.expression.chars().count() > MAX_HEADING_CHARS {
        format!("A team of {}", slots.len())
    } else {
        team.expression.clone()
    };
    let degree = team.degree.map(|degree| format!(", degree {degree:.2}")).unwrap_or_default();
    let reason = if reason.is_empty() { String::new() } else { format!(": {reason}") };
    let accept = if team.accept > 0.0 && team.accept < 1e-3 {
        format!("{:.2e}", team.accept)
    } else {
        format!("{:.4}", team.accept)
    };
    let mut lines = vec![
        format!("{}. {name}, cost {}{degree}", place + 1, team.cost),
        format!("   accept {accept}{reason}"),
    ];
    if place == 0 || slots.len() <= MAX_SLOTS_IN_TREES {
        lines
            .extend(reasons::tree(&market.ontology, need, appraisal).iter().map(|line| format!("   {line}")));
    }
    lines.push(String::new());
    lines
}

fn relations(market: &Market) -> Result<Output, Problem> {
    if market.ontology.roles().len() > MAX_RELATED_ROLES {
        let problem =
            Problem::new(format!("{} roles have too many relations to list", market.ontology.roles().len()));
        return Err(problem.help(format!("use a market of at most {MAX_RELATED_ROLES} roles")));
    }
    let relations = market.ontology.relations();
    let mut rows: Vec<Vec<String>> =
        relations.iter().filter_map(reasons::of_relation).map(Vec::from).collect();
    rows.sort();
    rows.extend(relations.is_empty().then(|| vec!["No two roles are related.".to_owned()]));
    Ok(Output::new(table("", &rows), json!({ "relations": relations })))
}

fn providers(market: &Market) -> Output {
    let (_, candidates) = market.candidates();
    let row = |Candidate { name, role, advert, reliability, quality, .. }: &Candidate| {
        let rate = |rate: &Rate| format!("{:.3} from {:.0} trials", rate.estimate, rate.weight);
        vec![name.to_string(), role.to_string(), advert.cost.to_string(), rate(reliability), rate(quality)]
    };
    let data = |Candidate { name, role, advert, reliability, quality, .. }: &Candidate| json!({ "name": name, "role": role, "cost": advert.cost, "reliability": reliability.estimate, "reliability_trials": reliability.weight, "quality": quality.estimate, "quality_trials": quality.weight });
    let headings = ["provider", "role", "cost", "reliability", "quality"].map(str::to_owned).to_vec();
    let rows: Vec<_> = [headings].into_iter().chain(candidates.iter().map(row)).collect();
    Output::new(table("", &rows), json!({ "providers": candidates.iter().map(data).collect::<Vec<_>>() }))
}

fn draw(market: &Market, path: &Path) -> Result<Output, Error> {
    let size = market.ontology.concepts().all().len() + market.ontology.roles().len();
    if size > MAX_DRAWN {
        let problem = Problem::new(format!("{size} concepts and roles are too many to draw"));
        return Err(problem.help(format!("use a market with at most {MAX_DRAWN}")).into());
    }
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
        let problem = Problem::new(format!("`{}` is not the name of an SVG file", path.display()));
        return Err(problem.help("end it in .svg").into());
    }
    let refused = |error| {
        Problem::new(format!("cannot make `{}`: {error}", path.display())).help("give the name of a new file")
    };
    File::create_new(path)
        .map_err(refused)?
        .write_all(drawing::draw(&market.ontology).as_bytes())
        .map_err(Error::writing(path))?;
    Ok(Output::new(
        vec![format!("Drew the ontology in {}", path.display())],
        json!({ "file": path.to_string_lossy() }),
    ))
}
