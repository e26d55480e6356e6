//! `greenroom plan`: who does which of a market's tasks, and when.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use greenroom_config::Error;
use greenroom_engine::registry::Registry;
use greenroom_lab::market::{MarketPlan, PlannedTask, plan_drawing};
use serde_json::{Map, Value, json};

use super::Changes;
use super::output::{Output, table};
use super::team::{create_svg, open_market};

#[derive(Args)]
pub(super) struct PlanArgs {
    /// A market file with tasks, or the name of a built-in market
    market: PathBuf,
    #[command(flatten)]
    changes: Changes,
    /// Also draw a timeline and the routes in a new SVG file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

pub(super) fn plan(registry: &Registry, args: &PlanArgs) -> Result<Output, Error> {
    let market = open_market(registry, &args.market, &args.changes)?;
    let plan = market.plan()?;
    let mut lines = to_lines(&plan);
    let mut json = to_json(&plan);
    json["warnings"] = json!(market.warnings);
    if let Some(path) = &args.svg {
        create_svg(path)?.write_all(plan_drawing::draw(&plan).as_bytes()).map_err(Error::writing(path))?;
        lines.push(format!("Drew the plan in {}", path.display()));
        json["file"] = json!(path.to_string_lossy());
    }
    Ok(Output::new(lines, json))
}

/// A table of the tasks, a table of the routes, the dropped tasks, and a summary.
fn to_lines(plan: &MarketPlan) -> Vec<String> {
    let mut lines = Vec::new();
    let planned = plan.planned_tasks();
    if !planned.is_empty() {
        lines.extend(task_table(&planned));
        lines.push(String::new());
        lines.extend(route_table(plan));
        lines.push(String::new());
    }
    for &(task, reason) in &plan.plan.dropped {
        lines.push(format!("Dropped {}: {}.", plan.task_name(task), plan.explain(reason)));
    }
    let all_value: f64 = plan.problem.tasks.iter().map(|task| task.value).sum();
    lines.push(format!(
        "Tasks done: {} of {}. Expected value: {} of {}. Makespan: {}.",
        planned.len(),
        plan.problem.tasks.len(),
        rounded(plan.plan.expected_value),
        rounded(all_value),
        seconds(plan.plan.makespan),
    ));
    let verdict = if plan.plan.is_optimal {
        "No plan is better: this is proved."
    } else {
        "This is the best plan found. More `plan_steps` may find a better one."
    };
    lines.push(verdict.to_owned());
    lines
}

fn task_table(planned: &[PlannedTask]) -> Vec<String> {
    let mut rows = vec![["task", "start", "finish", "members"].map(str::to_owned).to_vec()];
    for task in planned {
        let needs: Vec<String> =
            task.needs.iter().map(|(need, members)| format!("{} ({need})", members.join(", "))).collect();
        rows.push(vec![task.name.to_owned(), seconds(task.start), seconds(task.finish), needs.join("; ")]);
    }
    table("", &rows)
}

fn route_table(plan: &MarketPlan) -> Vec<String> {
    let mut rows = vec![vec!["provider".to_owned(), "route".to_owned()]];
    for (provider, route) in routes(plan) {
        if !route.is_empty() {
            rows.push(vec![provider.to_owned(), route.join(" → ")]);
        }
    }
    table("", &rows)
}

/// The name of each provider, and of its tasks in order.
fn routes<'a>(plan: &MarketPlan<'a>) -> Vec<(&'a str, Vec<&'a str>)> {
    let names_of = |route: &Vec<usize>| route.iter().map(|&task| plan.task_name(task)).collect();
    plan.provider_names.iter().copied().zip(plan.plan.routes.iter().map(names_of)).collect()
}

fn seconds(seconds: f64) -> String {
    format!("{seconds:.1} s")
}

/// A value to three decimals, without zeros at the end.
fn rounded(value: f64) -> f64 {
    (value * 1e3).round() / 1e3
}

fn to_json(plan: &MarketPlan) -> Value {
    let mut tasks = Map::new();
    for PlannedTask { name, start, finish, needs } in plan.planned_tasks() {
        let members: Vec<&str> = needs.iter().flat_map(|(_, members)| members).copied().collect();
        let needs = object(needs);
        tasks.insert(
            name.to_owned(),
            json!({ "start": start, "members": members, "finish": finish, "needs": needs }),
        );
    }
    let mut dropped = Vec::new();
    let mut reasons = Map::new();
    for &(task, reason) in &plan.plan.dropped {
        dropped.push(plan.task_name(task));
        reasons.insert(plan.task_name(task).to_owned(), json!(plan.explain(reason)));
    }
    json!({
        "makespan": plan.plan.makespan,
        "tasks": tasks,
        "dropped": dropped,
        "reasons": reasons,
        "routes": object(routes(plan)),
        "value": plan.plan.expected_value,
        "proved": plan.plan.is_optimal,
    })
}

/// A JSON object of lists of names.
fn object(lists: Vec<(&str, Vec<&str>)>) -> Map<String, Value> {
    lists.into_iter().map(|(key, names)| (key.to_owned(), json!(names))).collect()
}
