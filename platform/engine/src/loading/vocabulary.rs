//! The `[concepts]`, `[roles]` and `[requests]` tables, laid over the game's own.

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

const MAX_DEADLINE: Span = Span::seconds(30 * 86_400);

pub(super) struct Vocabulary {
    pub(super) ontology: Ontology,
    pub(super) requests: BTreeMap<Name, RequestSpec>,
    pub(super) warnings: Vec<String>,
    pub(super) resolved: Vec<(&'static str, Value)>,
}

pub(super) fn prepare(tree: &Node, loader: &dyn Loader, rulebook: &Rulebook) -> Result<Vocabulary, Problem> {
    let concepts: BTreeMap<String, Vec<String>> = section(tree, "concepts", &json!(rulebook.concepts))?;
    let roles: BTreeMap<String, RoleSpec> = section(tree, "roles", &json!(rulebook.roles))?;
    let requests: BTreeMap<String, RequestSpec> = section(tree, "requests", &json!(rulebook.requests))?;

    let needs: Vec<NeedSpec> = requests.values().map(RequestSpec::need).collect();
    let built = ontologies::build(tree, loader, &concepts, &roles, &needs)?;
    for (name, request) in &requests {
        let key = format!("requests.{name}");
        let need = built.need(&key, &request.need())?;
        let is_brought = built.ontology.concepts().cover(&need.inputs, &need.outputs);
        if need.strategy == Matching::Cooperative && is_brought {
            let problem = Problem::new("the requester brings all that it asks for, so no team is needed");
            return Err(problem.help("remove an input, or ask for more").at_key(&format!("{key}.outputs")));
        }
        check_request(request, rulebook).map_err(|problem| problem.at_key(&key))?;
    }
    let mut resolved =
        vec![("concepts", json!(concepts)), ("roles", json!(roles)), ("requests", json!(requests))];
    resolved.extend(
        ["ontologies", "synonyms"].into_iter().filter_map(|key| Some((key, tree.get(key)?.to_json()))),
    );
    Ok(Vocabulary {
        resolved,
        requests: requests.into_iter().map(|(name, request)| (Name::new(&name), request)).collect(),
        ontology: built.ontology,
        warnings: built.warnings,
    })
}

fn section<T: DeserializeOwned>(
    tree: &Node,
    key: &str,
    standard: &Value,
) -> Result<BTreeMap<String, T>, Problem> {
    let table = merge(Node::from_json(standard, &Source::trusted("the game".into())), tree.table(key));
    // A concept may be one of an ontology's, whose names are not ours to limit.
    if key != "concepts" || tree.get("ontologies").is_none() {
        for (name, node) in table.entries() {
            check_name(name).map_err(|problem| problem.at_key(key).at(node.location()))?;
        }
    }
    Reader::new(&table).read().map_err(|problem| problem.at_key(key))
}

fn check_request(request: &RequestSpec, rulebook: &Rulebook) -> Result<(), Problem> {
    match (request.judge, request.success.or(request.failure)) {
        (Judge::Events, None) => {
            let help =
                "give `success`, a kind of event that names a member, or `failure`, one that must not happen";
            let problem = Problem::new("nothing says how a team for this request has done").help(help);
            return Err(problem.also("or, outside a game, judge = \"deliveries\""));
        }
        (Judge::Events, _) | (_, None) => {}
        _ => {
            let problem = Problem::new("this request names events that would not be used");
            return Err(problem.help("remove `judge`, or `success` and `failure`").at_key("judge"));
        }
    }
    if request.judge == Judge::Deliveries && request.roll_call.is_some() {
        let problem = Problem::new("members who are asked to deliver get no roll call");
        return Err(problem
            .help("remove it: one that is silent for `answer_within` is replaced")
            .at_key("roll_call"));
    }
    Problem::check_range("answer_within", request.answer_within, Span::TICK * 3..=MAX_DEADLINE)?;
    Problem::check_range("roll_call", request.roll_call.unwrap_or(MAX_DEADLINE), Span::TICK..=MAX_DEADLINE)?;
    for (key, kind) in [("success", request.success), ("failure", request.failure)] {
        kind.map_or(Ok(()), |kind| check_event(rulebook, kind)).map_err(|problem| problem.at_key(key))?;
    }
    Problem::check_range("deadline", request.deadline, Span::TICK..=MAX_DEADLINE)
}
