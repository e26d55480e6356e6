//! The limits on what models cost: requests at once, the cache, and the budgets of a run and of a study.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};

use serde_json::json;

use super::mock_model::{COMPLETION_TOKENS, MockModel, PROMPT_TOKENS, Response};
use super::with_player;

const TOKENS: u64 = PROMPT_TOKENS + COMPLETION_TOKENS;

#[test]
fn agents_are_asked_at_once_up_to_the_limit() {
    for (limit, flags) in [(16, ""), (4, "--set language_models.at_once=4 --threads 2")] {
        // No request is answered until as many as the limit have come.
        let barrier = Barrier::new(limit);
        let under_way = AtomicUsize::new(0);
        let most = Arc::new(AtomicUsize::new(0));
        let seen_most = most.clone();
        let server = MockModel::start(move |request| {
            seen_most.fetch_max(under_way.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
            barrier.wait();
            under_way.fetch_sub(1, Ordering::SeqCst);
            Response::answer(&request.random_answer())
        });
        with_player(&server, "0.5s", ", count = 32, retries = 0")
            .run(&format!("run my.toml --trust {flags}"));
        assert_eq!((most.load(Ordering::SeqCst), server.requests().len()), (limit, 32));
    }
}

#[test]
fn the_cache_answers_the_same_request_to_the_same_model_endpoint_and_seed() {
    let (server, other_server) = (MockModel::at_random(), MockModel::at_random());
    let desk = with_player(&server, "3s", "");
    let run =
        |flags: &str| desk.json(&format!("run my.toml --trust --set language_models.cache=cache {flags}"));
    let (first, second) = (run(""), run("--set language_models.token_budget=1"));
    assert_eq!((server.requests().len(), &first["digest"]), (3, &second["digest"]));
    assert!(
        first["metrics"]["model.cached_tokens"] == 0
            && second["metrics"]["model.cached_tokens"] == 3 * TOKENS
    );
    assert!(second["metrics"]["model.tokens"] == 3 * TOKENS && second["reproducible"] == false);

    let other_url = format!("--set agents.ada.url={}", other_server.url());
    for change in ["--seed 2", "--set agents.ada.model=other", "--set agents.ada.temperature=0.5", &other_url]
    {
        assert_eq!(run(change)["metrics"]["model.cached_tokens"], 0, "{change}");
    }
}

#[test]
fn a_spent_budget_retires_the_agent_and_no_more_is_sent() {
    let server = MockModel::at_random();
    let desk = with_player(&server, "10s", "");
    let budget = 2 * TOKENS;
    let flags = format!("--set language_models.token_budget={budget} --set agents.ada.max_restarts=5");
    let finished = desk.attempt(&format!("run my.toml --trust {flags}"));
    assert_eq!((finished.status, server.requests().len()), (Some(1), 2));
    assert!(
        finished.stderr.contains("ada is retired at tick 20: the run has spent its budget of 220 tokens")
    );
}

#[test]
fn a_server_that_counts_no_tokens_is_held_to_the_budget_too() {
    let server = MockModel::start(|request| {
        let message = json!({ "content": request.random_answer().to_string() });
        Response::Http(200, "", json!({ "choices": [{ "message": message }] }).to_string())
    });
    let finished =
        with_player(&server, "10s", "").attempt("run my.toml --trust --set language_models.token_budget=100");
    assert_eq!((finished.status, server.requests().len()), (Some(1), 1));
}

#[test]
fn a_study_stops_at_its_budget_and_goes_on_when_that_is_raised() {
    let server = MockModel::at_random();
    let desk = with_player(&server, "2s", "");
    let play = |runs_paid_for: u64| {
        desk.write(
            "study.toml",
            format!("society = 'my.toml'\nseeds = 5\ntoken_budget = {}", runs_paid_for * 2 * TOKENS),
        );
        desk.json_of_any("study study.toml --trust --jobs 1")
    };
    for _ in 0..2 {
        let findings = play(2);
        assert!(
            findings["runs"]["ok"] == 2 && findings["notes"].to_string().contains("Raise `token_budget`")
        );
        assert_eq!(server.requests().len(), 4);
    }
    let findings = play(100);
    assert!(findings["runs"]["ok"] == 5 && findings["spent_tokens"] == 10 * TOKENS);
    assert!(findings["notes"].to_string().contains("may not repeat"));
}

#[test]
fn the_tokens_of_runs_that_are_retried_still_count_against_the_budget() {
    let server = MockModel::start(|_| Response::choice(json!({ "content": "{" }), "length"));
    let desk = with_player(&server, "0.5s", ", retries = 0");
    desk.write("study.toml", format!("society = 'my.toml'\nseeds = 1\ntoken_budget = {}", 3 * TOKENS));
    for _ in 0..4 {
        desk.attempt("study study.toml --trust --retry");
    }
    let findings = desk.json_of_any("study study.toml --trust --retry");
    assert_eq!((server.requests().len(), &findings["spent_tokens"]), (3, &json!(3 * TOKENS)));
    assert!(findings["notes"].to_string().contains("raised the spent `token_budget`"));
}

#[test]
fn waiting_for_a_model_is_no_hang_in_a_study() {
    let server = MockModel::start(|request| match request.number {
        0 => Response::error(503, "retry-after: 4\r\n", json!({})),
        _ => Response::answer(&request.random_answer()),
    });
    let desk = with_player(&server, "0.5s", "");
    desk.write("study.toml", "society = 'my.toml'\nseeds = 1\ntick_timeout = '3s'");
    assert_eq!(desk.json("study study.toml --trust")["runs"]["ok"], 1);
}
