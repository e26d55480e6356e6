//! The table `agents`: who each agent is, its keys, what was learned of it, and its metrics.

use std::collections::BTreeMap;
use std::path::Path;

use greenroom_agents::messages::ProviderRating;
use greenroom_agents::runtime::Message;
use greenroom_config::Error;
use greenroom_config::tree::DISTRIBUTIONS;
use greenroom_engine::metrics::is_roles_metric;
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{Row, Visit, add_cells, each_line, each_recorded, items};

/// The first words of the platform's metrics that are given for each agent, as `METRIC.AGENT`.
const AGENT_METRICS: [&str; 9] =
    ["accuracy", "actions", "deaths", "exposure", "kills", "named", "points", "speed", "ticks"];
/// The first words of the table's other columns. A role's key that starts with one is put under `keys`.
const OWN_COLUMNS: [&str; 4] = ["agent", "counts", "group", "learned"];
/// The keys of a group that are columns already, or that say nothing of an agent.
const OMITTED_KEYS: [&str; 8] =
    ["code", "count", "delivery", "max_restarts", "outlet", "role", "side", "spawn_limit"];
/// A longer list is data rather than a setting, and would be repeated in every row.
const MAX_LIST_ITEMS: usize = 16;

pub(super) fn each_row(folder: &Path, summary: &Value, visit: Visit<Row>) -> Result<(), Error> {
    let mut rows: IndexMap<String, Row> = IndexMap::new();
    let mut add_agent = |agent: &Value| {
        let name = agent["name"].as_str().unwrap_or_default();
        rows.entry(name.to_owned()).or_insert_with(|| identity_and_keys(agent, summary));
    };
    for agent in items(&summary["agents"]) {
        add_agent(agent);
    }
    // Those who were spawned, or joined from outside, are not in the summary.
    each_line(folder, "agents", &mut |change| {
        add_agent(&change["agent"]);
        Ok(())
    })?;
    add_ratings(folder, &mut rows)?;
    add_trust(folder, &mut rows)?;
    add_metrics(summary, &mut rows);
    rows.into_values().try_for_each(visit)
}

/// An agent's name and place in the society, and each key that is one value for it.
fn identity_and_keys(agent: &Value, summary: &Value) -> Row {
    let mut row = Row::from_iter([("agent".to_owned(), agent["name"].clone())]);
    row.extend(["group", "role", "side"].map(|key| (key.to_owned(), agent[key].clone())));
    let group = &summary["society"]["agents"][agent["group"].as_str().unwrap_or_default()];
    let mut network = json!({ "network": summary["society"]["network"] });
    if let Some(keys) = network["network"].as_object_mut() {
        keys.shift_remove("links");
    }
    for keys in [shared_values(&network), shared_values(group), agent["keys"].clone()] {
        let Value::Object(keys) = keys else { continue };
        for (key, value) in keys.into_iter().filter(|(key, _)| !OMITTED_KEYS.contains(&key.as_str())) {
            let is_taken = AGENT_METRICS.contains(&key.as_str()) || OWN_COLUMNS.contains(&key.as_str());
            add_cells(&mut row, if is_taken { format!("keys.{key}") } else { key }, value);
        }
    }
    row
}

/// A group's keys without its blanks, its long lists, and the tables from which each agent gets a value of its own.
fn shared_values(keys: &Value) -> Value {
    let Value::Object(entries) = keys else { return keys.clone() };
    let is_shared = |key: &str, value: &Value| match value {
        Value::Array(items) => {
            items.len() <= MAX_LIST_ITEMS && !(entries.len() == 1 && DISTRIBUTIONS.contains(&key))
        }
        other => !other.is_null(),
    };
    let kept = entries.iter().filter(|(key, value)| is_shared(key, value));
    kept.map(|(key, value)| (key.clone(), shared_values(value))).collect()
}

/// Adds what a mediator believes of each provider. Of several ratings, it takes the one that rests on most invitations.
fn add_ratings(folder: &Path, rows: &mut IndexMap<String, Row>) -> Result<(), Error> {
    each_recorded(folder, ProviderRating::KIND, &mut |rating| {
        let rating = Value::from(rating);
        let Some(row) = rating["provider"].as_str().and_then(|provider| rows.get_mut(provider)) else {
            return Ok(());
        };
        if rating["asked"].as_f64() >= row.get("learned.asked").and_then(Value::as_f64) {
            for key in ["reliability", "asked", "quality", "served"] {
                row.insert(format!("learned.{key}"), rating[key].clone());
            }
        }
        Ok(())
    })
}

/// Adds how far each source is trusted, as the mean over the editors that weigh it.
fn add_trust(folder: &Path, rows: &mut IndexMap<String, Row>) -> Result<(), Error> {
    let mut latest: BTreeMap<String, BTreeMap<String, f64>> = BTreeMap::new();
    each_line(folder, "trust", &mut |line| {
        if let (Some(source), Some(accuracy)) = (line["source"].as_str(), line["accuracy"].as_f64()) {
            latest.entry(source.to_owned()).or_default().insert(line["editor"].to_string(), accuracy);
        }
        Ok(())
    })?;
    for (source, by_editor) in latest {
        if let Some(row) = rows.get_mut(&source) {
            let mean = by_editor.values().sum::<f64>() / by_editor.len() as f64;
            row.insert("learned.accuracy".into(), json!(mean));
        }
    }
    Ok(())
}

/// Adds each metric whose name ends in an agent's.
fn add_metrics(summary: &Value, rows: &mut IndexMap<String, Row>) {
    let Some(metrics) = summary["metrics"].as_object() else { return };
    for (name, value) in metrics {
        let Some((start, agent)) = name.rsplit_once('.') else { continue };
        let Some(row) = rows.get_mut(agent) else { continue };
        // An agent that has a side's name has its figure under `METRIC.agent.NAME`.
        if metrics.contains_key(&format!("{start}.agent.{agent}")) || start.ends_with(".group") {
            continue;
        }
        let metric = start.trim_end_matches(".agent");
        if AGENT_METRICS.contains(&metric.split('.').next().unwrap_or_default()) {
            row.insert(metric.to_owned(), value.clone());
        } else if is_roles_metric(name) {
            row.insert(format!("counts.{metric}"), value.clone());
        }
    }
}
