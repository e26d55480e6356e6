//! The `[concepts]`, `[roles]` and `[requests]` tables, laid over the game's own.

use std::collections::BTreeMap;

use greenroom_ontology::{Ontology, OntologyError, RoleSpec};
use greenroom_world::games::{RequestSpec, Rulebook};
use greenroom_world::{Name, Problem, Span};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::layers::merge;
use super::tree::{Node, Source};
use super::world::check_event;
use super::{Reader, check_name};

const MAX_DEADLINE: Span = Span::seconds(30 * 86_400);

pub(super) struct Vocabulary {
    pub(super) ontology: Ontology,
    pub(super) requests: BTreeMap<Name, RequestSpec>,
    pub(super) resolved: [(&'static str, Value); 3],
}

pub(super) fn prepare(tree: &Node, rulebook: &Rulebook) -> Result<Vocabulary, Problem> {
    let concepts: BTreeMap<String, Vec<String>> = section(tree, "concepts", &json!(rulebook.concepts))?;
    let roles: BTreeMap<String, RoleSpec> = section(tree, "roles", &json!(rulebook.roles))?;
    let requests: BTreeMap<String, RequestSpec> = section(tree, "requests", &json!(rulebook.requests))?;

    let explain = |error: OntologyError| match &error {
        OntologyError::UnknownConcept { key, name } => Problem::unknown("concept", name, concepts.keys())
            .also("or declare it under [concepts]")
            .at_key(key),
        OntologyError::Cycle(ring) => {
            Problem::new(&error).help("remove one of these parents").at_key(&format!("concepts.{}", ring[0]))
        }
        _ => Problem::new(error),
    };
    let ontology = Ontology::new(&concepts, &roles).map_err(explain)?;
    for (name, request) in &requests {
        let key = format!("requests.{name}");
        ontology.need(&key, &request.inputs, &request.outputs).map_err(explain)?;
        check_request(request, rulebook).map_err(|problem| problem.at_key(&key))?;
    }
    Ok(Vocabulary {
        resolved: [("concepts", json!(concepts)), ("roles", json!(roles)), ("requests", json!(requests))],
        requests: requests.into_iter().map(|(name, request)| (Name::new(&name), request)).collect(),
        ontology,
    })
}

fn section<T: DeserializeOwned>(
    tree: &Node,
    key: &str,
    standard: &Value,
) -> Result<BTreeMap<String, T>, Problem> {
    let table = merge(Node::from_json(standard, &Source::trusted("the game".into())), tree.table(key));
    for (name, node) in table.entries() {
        check_name(name).map_err(|problem| problem.at_key(key).at(node.location()))?;
    }
    Reader::new(&table).read().map_err(|problem| problem.at_key(key))
}

fn check_request(request: &RequestSpec, rulebook: &Rulebook) -> Result<(), Problem> {
    if request.outputs.is_empty() {
        return Err(Problem::new("the request asks for nothing")
            .help("list the concepts that it wants")
            .at_key("outputs"));
    }
    if request.success.is_none() && request.failure.is_none() {
        let help =
            "give `success`, a kind of event that names a member, or `failure`, one that must not happen";
        return Err(Problem::new("nothing says how a team for this request has done").help(help));
    }
    for (key, kind) in [("success", request.success), ("failure", request.failure)] {
        kind.map_or(Ok(()), |kind| check_event(rulebook, kind)).map_err(|problem| problem.at_key(key))?;
    }
    Problem::unless_within("deadline", request.deadline, Span::TICK..=MAX_DEADLINE)
}
