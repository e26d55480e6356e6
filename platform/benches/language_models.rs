//! `cargo bench --bench language_models`: sixteen agents that ask a model against one, as a ratio.

#[allow(dead_code, clippy::unwrap_used)]
#[path = "../../tests/end-to-end/language_models/mock_model.rs"]
mod mock_model;

use std::time::{Duration, Instant};

use greenroom::{Platform, Recipe, Run, RunOptions};

use self::mock_model::{MockModel, Response};

/// How long the server takes over each answer, however many it is asked for.
const ANSWER_TIME: Duration = Duration::from_millis(250);

fn main() {
    let server = MockModel::start(|request| {
        std::thread::sleep(ANSWER_TIME);
        Response::answer(&request.random_answer())
    });
    let platform = Platform::new();
    let [one, sixteen] = [1, 16].map(|count| {
        let group = format!(
            "role = 'language-model', side = 'red', count = {count}, url = '{}', model = 'mock'",
            server.url()
        );
        // A flag's carrier is not asked, so in Capture the Flag one agent would wait in fewer rounds than sixteen.
        let recipe = Recipe::new("empty")
            .set("world.game", "domination")
            .set("world.duration", "1m")
            .set("agents.players", format!("{{ {group} }}"));
        let society = platform.prepare(&recipe.trust(true)).expect("a valid society");
        let start = Instant::now();
        let summary = Run::start(&society, RunOptions::new()).and_then(Run::play).expect("a run");
        (start.elapsed().as_secs_f64(), summary.metrics.count("model.questions"))
    });
    println!(
        "A minute of play: {:.2} s for one agent's {} questions, {:.2} s for sixteen agents' {}: {:.2} times as long",
        one.0,
        one.1,
        sixteen.0,
        sixteen.1,
        sixteen.0 / one.0
    );
}
