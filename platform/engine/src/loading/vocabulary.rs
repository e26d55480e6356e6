//! A society's vocabulary for forming teams: `[concepts]`, `[roles]` and `[requests]`, on top of the game's own.

use std::collections::BTreeMap;

use greenroom_agents::runtime::Loader;
use greenroom_config::names::check_name;
use greenroom_config::ontologies;
use greenroom_config::tree::{Node, Reader, Source, merge};
use greenroom_ontology::{Matching, NeedSpec, Ontology, RoleSpec};
use greenroom_world::games::{Judge, RequestSpec, Rulebook};
use greenroom_world::{Name, Problem, Span};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::world::check_event;

/// The longest that a request may wait for anything.
const MAX_WAIT: Span = Span::seconds(30 * 86_400);
/// A message and its answer take a tick each, so a shorter wait than this would always time out.
const MIN_ANSWER_TICKS: u64 = 3;

/// The ontology and the requests, checked against each other and against the game.
pub(super) struct Vocabulary {
    pub(super) ontology: Ontology,
    pub(super) requests: BTreeMap<Name, RequestSpec>,
    /// Warnings from reading the society's ontology files.
    pub(super) warnings: Vec<String>,
    /// Each top-level key with its value, in which the game's own entries are included.
    pub(super) resolved: Vec<(&'static str, Value)>,
}

/// Reads the vocabulary. `tree` is the whole society.
pub(super) fn prepare(tree: &Node, loader: &dyn Loader, rulebook: &Rulebook) -> Result<Vocabulary, Problem> {
    let concepts: BTreeMap<String, Vec<String>> = read_table(tree, "concepts", &json!(rulebook.concepts))?;
    let roles: BTreeMap<String, RoleSpec> = read_table(tree, "roles", &json!(rulebook.roles))?;
    let requests: BTreeMap<String, RequestSpec> = read_table(tree, "requests", &json!(rulebook.requests))?;

    let needs: Vec<NeedSpec> = requests.values().map(RequestSpec::need).collect();
    let built = ontologies::build(tree, loader, &concepts, &roles, &needs)?;
    for (name, request) in &requests {
        let key = format!("requests.{name}");
        let need = built.need(&key, &request.need())?;
        let inputs_cover_outputs = built.ontology.concepts().cover(&need.inputs, &need.outputs);
        if need.strategy == Matching::Cooperative && inputs_cover_outputs {
            let problem = Problem::new("the requester brings all that it asks for, so no team is needed");
            return Err(problem.help("remove an input, or ask for more").at_key(&format!("{key}.outputs")));
        }
        check_request(request, rulebook).map_err(|problem| problem.at_key(&key))?;
    }

    let mut resolved =
        vec![("concepts", json!(concepts)), ("roles", json!(roles)), ("requests", json!(requests))];
    for key in ["ontologies", "synonyms"] {
        if let Some(value) = tree.get(key) {
            resolved.push((key, value.to_json()));
        }
    }
    Ok(Vocabulary {
        ontology: built.ontology,
        requests: requests.into_iter().map(|(name, request)| (Name::new(&name), request)).collect(),
        warnings: built.warnings,
        resolved,
    })
}

/// Reads the top-level table `key`, merged over the game's own entries.
fn read_table<T: DeserializeOwned>(
    tree: &Node,
    key: &str,
    game_entries: &Value,
) -> Result<BTreeMap<String, T>, Problem> {
    let game_table = Node::from_json(game_entries, &Source::trusted("the game".into()));
    let table = merge(game_table, tree.table(key));
    // A concept may come from an ontology file, whose names need not follow our rules.
    let allows_any_name = key == "concepts" && tree.get("ontologies").is_some();
    if !allows_any_name {
        for (name, node) in table.entries() {
            check_name(name).map_err(|problem| problem.at_key(key).at(node.location()))?;
        }
    }
    Reader::new(&table).read().map_err(|problem| problem.at_key(key))
}

fn check_request(request: &RequestSpec, rulebook: &Rulebook) -> Result<(), Problem> {
    check_judge(request)?;
    Problem::check_range("answer_within", request.answer_within, Span::TICK * MIN_ANSWER_TICKS..=MAX_WAIT)?;
    if let Some(roll_call) = request.roll_call {
        Problem::check_range("roll_call", roll_call, Span::TICK..=MAX_WAIT)?;
    }
    for (key, kind) in [("success", request.success), ("failure", request.failure)] {
        if let Some(kind) = kind {
            check_event(rulebook, kind).map_err(|problem| problem.at_key(key))?;
        }
    }
    Problem::check_range("deadline", request.deadline, Span::TICK..=MAX_WAIT)?;
    request.check()
}

/// Checks that a request has the keys that its `judge` needs, and none that its `judge` would ignore.
fn check_judge(request: &RequestSpec) -> Result<(), Problem> {
    let is_judged_by_events = request.judge == Judge::Events;
    let names_events = request.success.is_some() || request.failure.is_some();
    if is_judged_by_events && !names_events {
        return Err(Problem::new("nothing says how a team for this request has done")
            .help("give `success`, a kind of event that must happen, or `failure`, one that must not happen")
            .also("or, outside a game, judge = \"deliveries\""));
    }
    if !is_judged_by_events && (request.gather.is_some() || request.at_once != 1) {
        let key = if request.gather.is_some() { "gather" } else { "at_once" };
        let problem =
            Problem::new(format!("`{key}` would not be used, since events do not judge this request"));
        return Err(problem.help("remove it").at_key(key));
    }
    if !is_judged_by_events && names_events {
        return Err(Problem::new("this request names events that would not be used")
            .help("remove `judge`, or `success` and `failure`")
            .at_key("judge"));
    }
    if request.judge == Judge::Deliveries && request.roll_call.is_some() {
        return Err(Problem::new("members who are asked to deliver get no roll call")
            .help("remove it: one that is silent for `answer_within` is replaced")
            .at_key("roll_call"));
    }
    Ok(())
}
