//! Reading the `[tasks]` of a market file.

use std::collections::BTreeMap;

use greenroom_config::ontologies::{BuiltOntology, optional};
use greenroom_config::tree::{Node, Reader, Value};
use greenroom_ontology::planning::{Task, find_circle};
use greenroom_ontology::{ConceptId, NeedSpec};
use greenroom_world::Problem;

use super::providers::{locate_in, read_place};

const KEYS: [&str; 7] = ["at", "needs", "work", "deadline", "earliest", "after", "value"];
/// These bound the memory and time that a file can ask for.
const MAX_TASKS: usize = 10_000;
const MAX_NEEDS: usize = 100;
const MAX_MEMBERS: usize = 1_000;
/// Ten years. A plan's times are then exact to well under a microsecond.
const MAX_SECONDS: f64 = 315_576_000.0;
const MAX_VALUE: f64 = 1e9;
/// A message names this many of the tasks in a circle.
const MAX_NAMED_IN_CIRCLE: usize = 10;

/// A task as the file gives it.
pub(super) struct TaskSpec {
    pub(super) name: String,
    pub(super) at: [f64; 2],
    pub(super) needs: Vec<NeedOfTask>,
    /// The planner's task, as yet without its place and its needs.
    pub(super) task: Task,
}

pub(super) struct NeedOfTask {
    /// The concept's name as it is written.
    pub(super) name: String,
    pub(super) concept: ConceptId,
    pub(super) count: usize,
}

/// One request for every concept that a task of the file names. The ontology is told of these before it is built.
pub(super) fn all_needs(tree: &Node) -> NeedSpec {
    let mut outputs = Vec::new();
    for (_, task) in tree.get("tasks").map_or(&[][..], Node::entries) {
        let needs = task.get("needs").map_or(&[][..], Node::entries);
        outputs.extend(needs.iter().map(|(name, _)| name.clone()));
    }
    NeedSpec { outputs, ..NeedSpec::default() }
}

/// The tasks of a whole market file, in the order written. A problem's key is relative to `tasks`.
pub(super) fn read_tasks(tree: &Node, built: &BuiltOntology) -> Result<Vec<TaskSpec>, Problem> {
    let Some(tables) = tree.get("tasks") else { return Ok(Vec::new()) };
    tables.check_table()?;
    let tables = tables.entries();
    if tables.len() > MAX_TASKS {
        return Err(Problem::new("the market has too many tasks").help(format!("list at most {MAX_TASKS}")));
    }
    let indexes = tables.iter().enumerate().map(|(index, (name, _))| (name.as_str(), index)).collect();
    let mut specs = Vec::new();
    for (name, table) in tables {
        let spec = read_task(name, table, built, &indexes);
        specs.push(spec.map_err(|problem| locate_in(table, problem).at_key(name))?);
    }
    let tasks: Vec<Task> = specs.iter().map(|spec| spec.task.clone()).collect();
    if let Some(circle) = find_circle(&tasks) {
        let (name, table) = &tables[circle[0]];
        return Err(locate_in(table, circle_problem(&circle, &specs)).at_key(name));
    }
    Ok(specs)
}

fn circle_problem(circle: &[usize], specs: &[TaskSpec]) -> Problem {
    let quoted = |&task: &usize| format!("`{}`", specs[task].name);
    let mut names: Vec<String> = circle.iter().take(MAX_NAMED_IN_CIRCLE).map(quoted).collect();
    if circle.len() > MAX_NAMED_IN_CIRCLE {
        names.push(format!("{} more", circle.len() - MAX_NAMED_IN_CIRCLE));
    }
    names.push(quoted(&circle[0]));
    Problem::new(format!("tasks wait for one another in a circle: {}", names.join(" after ")))
        .help("take one of them out of an `after`")
        .at_key("after")
}

fn read_task(
    name: &str,
    table: &Node,
    built: &BuiltOntology,
    indexes: &BTreeMap<&str, usize>,
) -> Result<TaskSpec, Problem> {
    table.check_keys(KEYS)?;
    let missing = |key: &str, example: &str| {
        Problem::new(format!("the task has no `{key}`")).help(format!("add one, such as {key} = {example}"))
    };
    let at = read_place(table.get("at").ok_or_else(|| missing("at", "[120, 40]"))?)?;
    let needs = table.get("needs").ok_or_else(|| missing("needs", "{ first-aid = 2 }"))?;
    let needs = read_needs(needs, built).map_err(|problem| locate_in(needs, problem).at_key("needs"))?;
    let work = read_seconds(table, "work")?.ok_or_else(|| missing("work", "\"90s\""))?;
    let earliest = read_seconds(table, "earliest")?.unwrap_or(0.0);
    let deadline = read_seconds(table, "deadline")?;
    let after = read_after(table, indexes).map_err(|problem| problem.at_key("after"))?;
    let value = optional::<Option<f64>>(table, "value")?.unwrap_or(1.0);
    Problem::check_range("value", value, 0.0..=MAX_VALUE)?;
    let task = Task { work, earliest, deadline, after, value, ..Task::default() };
    Ok(TaskSpec { name: name.to_owned(), at, needs, task })
}

/// Reads a length of time. A `Span` would cut it to whole milliseconds.
fn read_seconds(table: &Node, key: &str) -> Result<Option<f64>, Problem> {
    let Some(node) = table.get(key) else { return Ok(None) };
    let length = node.text().and_then(|text| humantime::parse_duration(text).ok());
    match length.map(|length| length.as_secs_f64()) {
        Some(seconds) if seconds <= MAX_SECONDS => Ok(Some(seconds)),
        Some(_) => Err(node.wrong_type("a length of time of at most ten years").at_key(key)),
        None => Err(node.wrong_type(r#"a length of time with its unit, such as "90s" or "20m""#).at_key(key)),
    }
}

fn read_after(table: &Node, indexes: &BTreeMap<&str, usize>) -> Result<Vec<usize>, Problem> {
    let Some(node) = table.get("after") else { return Ok(Vec::new()) };
    let Value::List(items) = &node.value else { return Err(node.wrong_type("a list of the names of tasks")) };
    let mut after = Vec::new();
    for item in items {
        let name: String = Reader::new(item).read()?;
        let unknown = || Problem::unknown("task", &name, indexes.keys()).at(item.location());
        after.push(*indexes.get(name.as_str()).ok_or_else(unknown)?);
    }
    after.sort_unstable();
    after.dedup();
    Ok(after)
}

fn read_needs(table: &Node, built: &BuiltOntology) -> Result<Vec<NeedOfTask>, Problem> {
    if table.entries().is_empty() {
        return Err(
            table.wrong_type("concepts and how many members must supply each, such as { first-aid = 2 }")
        );
    }
    let mut needs = Vec::new();
    for (name, node) in table.entries() {
        let locate = |problem: Problem| problem.at(node.location()).at_key(name);
        let concept = built.concept(name).map_err(locate)?;
        let count = match node.value {
            Value::Integer(count) if (1..=MAX_MEMBERS as i128).contains(&count) => count as usize,
            _ => {
                return Err(locate(
                    node.wrong_type(format!("a whole number of members from 1 to {MAX_MEMBERS}")),
                ));
            }
        };
        needs.push(NeedOfTask { name: name.clone(), concept, count });
    }
    if needs.len() > MAX_NEEDS || needs.iter().map(|need| need.count).sum::<usize>() > MAX_MEMBERS {
        let help = format!("a task may have {MAX_NEEDS} needs, and {MAX_MEMBERS} members in all");
        return Err(Problem::new("the task needs too much").help(help));
    }
    Ok(needs)
}
