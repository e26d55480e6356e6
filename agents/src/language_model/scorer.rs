//! A model as a mediator's scorer. It is told what a scorer in Rhai is, and gives each candidate a score.

use std::sync::Arc;

use greenroom_ontology::scoring::Scorer;
use greenroom_world::Problem;
use serde_json::{Map, Value, json};

use super::conversation::{Briefing, Conversation, Model};
use super::keys::ModelKeys;
use super::shape::{Field, Shape};
use crate::mediator::{ProgramScorer, Question, ScoringProgram};
use crate::runtime::{Asker, Loader, Maker, Parts};

const PROMPT: &str = include_str!("prompts/scorer.txt");
const TABLE: &str = "scorer.language-model";

/// Checks the keys of `scorer = { language-model = {...} }`.
pub(crate) fn load_scorer(
    keys: &ModelKeys,
    parts: &Parts,
    loader: &dyn Loader,
) -> Result<Maker<dyn Scorer>, Problem> {
    keys.check(false).map_err(|problem| problem.at_key(TABLE))?;
    if keys.every.is_some() {
        let problem = Problem::new("a scorer is asked for each request").help("remove the key");
        return Err(problem.at_key("every").at_key(TABLE));
    }
    let model = Model::load(keys, PROMPT, &format!("{TABLE}."), parts, loader)?;
    Ok(Arc::new(move || Box::new(ProgramScorer::new(Conversation::new(model.clone())))))
}

impl ScoringProgram for Conversation {
    fn answer(&mut self, question: &Question, asker: &Asker) -> Result<Vec<Option<f64>>, String> {
        let label = |candidate: &Value| {
            let [name, role] = ["name", "role"].map(|key| candidate[key].as_str().unwrap_or_default());
            format!("{name} as {role}")
        };
        let labels: Vec<String> = question.candidates.iter().map(label).collect();
        let candidates: Map<String, Value> =
            labels.iter().cloned().zip(question.candidates.iter().map(describe_candidate)).collect();
        let scores = candidates.keys().map(|label| Field::new(label, Shape::NumberOrNull)).collect();
        let briefing = Briefing {
            data: json!({ "request": question.request, "outcomes": question.outcomes, "candidates": candidates }),
            fields: vec![Field::new("scores", Shape::Object(scores))],
        };
        let answer = self.prepare(briefing, asker.clone()).ask_now();
        let answer = answer.map_err(|cause| format!("in its scorer, {cause}"))?;
        self.keep_notes(&answer);
        Ok(labels.iter().map(|label| answer["scores"][label].as_f64()).collect())
    }
}

/// A candidate in few tokens: without what its label says, and with its numbers rounded.
fn describe_candidate(candidate: &Value) -> Value {
    let rounded = |number: &Value| number.as_f64().map(|number| (100.0 * number).round() / 100.0);
    let record = |key: &str| json!({ "trials": rounded(&candidate[key]["trials"]), "share": rounded(&candidate[key]["share"]) });
    json!({
        "seconds_away": rounded(&candidate["seconds"]),
        "reliability": record("reliability"),
        "quality": record("quality"),
        "advert": candidate["advert"],
    })
}
