//! What a model's server can do wrong. An agent then asks again within its bounds, or fails; it never makes do.

use std::time::Duration;

use serde_json::{Value, json};

use super::mock_model::{MockModel, Request, Response};
use super::with_player;
use crate::desk::Desk;

/// Plays one question with one retry, against a server that always responds so. Checks that the agent is retired for
/// `cause` after so many requests, with no choice made, and that the failure is played again from the record.
#[track_caller]
fn fails(
    respond: impl Fn(&Request) -> Response + Send + Sync + 'static,
    requests: usize,
    cause: &str,
) -> Value {
    let server = MockModel::start(respond);
    let desk = with_player(&server, "0.5s", ", retries = 1, timeout = '2s'");
    let summary = desk.json_of_any("run my.toml --trust --out run");
    let failure = summary["failures"][0]["cause"].as_str().unwrap_or_default();
    assert!(failure.contains(cause), "`{cause}` is not in: {failure}");
    assert_eq!(server.requests().len(), requests);
    assert!(desk.lines("run/answers.jsonl").iter().all(|line| line.get("answer").is_none()));
    drop(server);
    let again = desk.json_of_any("run my.toml --answers run");
    assert_eq!([&again["digest"], &again["failures"]], [&summary["digest"], &summary["failures"]]);
    summary
}

/// Plays one question against a server whose first response is this, and whose next is valid.
#[track_caller]
fn recovers(first: impl Fn() -> Response + Send + Sync + 'static) -> Vec<Request> {
    let server = MockModel::start(move |request| {
        if request.number == 0 { first() } else { Response::answer(&request.random_answer()) }
    });
    let metrics = with_player(&server, "0.5s", "").json("run my.toml --trust")["metrics"].take();
    assert!(
        metrics["model.questions"] == 1 && metrics["model.retries"] == 1 && metrics["agents.retired"] == 0
    );
    server.requests()
}

#[test]
fn a_rate_limit_is_waited_out_for_as_long_as_the_server_asks() {
    let requests = recovers(|| Response::error(429, "retry-after: 2\r\n", json!({ "message": "slow down" })));
    assert!(requests[1].came_at - requests[0].came_at >= Duration::from_secs(2));
    assert_eq!(requests[0].body, requests[1].body);
    fails(
        |_| Response::error(429, "retry-after: 0\r\n", json!({ "message": "slow down" })),
        2,
        "429 Too Many Requests: \"slow down\"",
    );
    fails(|_| Response::error(429, "retry-after: 3000\r\n", json!({})), 1, "a pause of 3000 s");
    fails(|_| Response::error(429, "", json!({ "code": "insufficient_quota" })), 1, "credit");
}

#[test]
fn a_servers_error_is_retried_within_bounds() {
    recovers(|| Response::Http(502, "", "<html>Bad gateway</html>".into()));
    fails(
        |_| Response::error(500, "", json!("out of memory")),
        2,
        "\"out of memory\" (the last of 2 attempts)",
    );
    fails(|_| Response::Http(200, "", "Welcome!".into()), 2, "no chat completion");
}

#[test]
fn a_stall_ends_at_the_timeout_and_is_charged_for() {
    let summary = fails(|_| Response::Stall, 2, "did not answer in time; raise `timeout`");
    assert!(summary["metrics"]["model.prompt_tokens"].as_u64() > Some(0));
}

#[test]
fn a_refusal_is_no_answer() {
    fails(
        |_| Response::choice(json!({ "content": null, "refusal": "I cannot." }), "stop"),
        2,
        "the model refused: I cannot.",
    );
    fails(|_| Response::choice(json!({ "content": "" }), "content_filter"), 2, "content filter");
}

#[test]
fn a_context_that_is_too_long_is_not_sent_again() {
    for error in [
        json!({ "message": "Too long.", "code": "context_length_exceeded" }),
        json!({ "message": "Too long.", "type": "exceed_context_size_error" }),
        json!({ "message": "This model's maximum context length is 512 tokens." }),
    ] {
        fails(move |_| Response::error(400, "", error.clone()), 1, "the question is too long");
    }
}

#[test]
fn an_answer_that_is_cut_off_is_invalid_and_its_tokens_count() {
    let summary = fails(
        |_| Response::choice(json!({ "content": "{\"notes\": \"I will" }), "length"),
        2,
        "raise `max_tokens`",
    );
    assert_eq!(summary["metrics"]["model.tokens"], 220);
}

#[test]
fn an_answer_outside_the_schema_is_asked_for_again_with_the_reason() {
    let unoffered = || Response::answer(&json!({ "notes": "", "option": "win at once", "say": "" }));
    let complaint = recovers(unoffered)[1].data()["your_last_answer_was_invalid"].take();
    assert!(complaint.as_str().unwrap().contains("`answer.option` is \"win at once\""));
    fails(move |_| unoffered(), 2, "must be one of");
    fails(|_| Response::choice(json!({ "content": "Sure! I attack." }), "stop"), 2, "not JSON");
}

#[test]
fn an_answer_in_parts_is_read_and_an_empty_or_endless_one_is_named() {
    let server = MockModel::start(|request| {
        let parts = json!([{ "type": "text", "text": request.random_answer().to_string() }]);
        Response::choice(json!({ "content": parts }), "stop")
    });
    assert_eq!(with_player(&server, "0.5s", "").json("run my.toml --trust")["metrics"]["model.retries"], 0);
    fails(|_| Response::choice(json!({ "content": null }), "stop"), 2, "it has no text");
    fails(|_| Response::Http(200, "", " ".repeat(5 << 20)), 2, "over 4 MB");
}

#[test]
fn a_wrong_key_or_a_redirect_is_final() {
    fails(|_| Response::error(401, "", json!({ "message": "bad key" })), 1, "`key_env`");
    fails(|_| Response::Http(307, "location: /elsewhere\r\n", String::new()), 1, "check `url`");
}

#[test]
fn the_key_is_sent_and_reaches_no_record_or_log_even_if_the_server_repeats_it() {
    const KEY: &str = "sk-very/secret-1234";
    // Some encoders escape a slash, in the answer as in an error.
    let escaped = |json: Value| json.to_string().replace('/', "\\/");
    let server = MockModel::start(move |request| {
        let mut answer = request.random_answer();
        answer["say"] = KEY.into();
        if request.number == 0 {
            Response::choice(json!({ "content": escaped(answer) }), "stop")
        } else {
            Response::Http(401, "", escaped(json!({ "detail": format!("{KEY} is wrong") })))
        }
    });
    let desk = with_player(&server, "2s", ", key_env = 'MY_KEY'");
    let mut command =
        desk.command("run my.toml --trust --trace --out run --set language_models.cache=run-cache");
    command.env("MY_KEY", format!("{KEY}\n")).env("RUST_LOG", "trace");
    let finished = Desk::finish(command);
    assert!(server.requests()[0].head.contains(&format!("authorization: bearer {KEY}\r\n")));
    assert!(finished.stderr.contains("[secret] is wrong"));
    assert!(!finished.stdout.contains("secret-1234") && !finished.stderr.contains("secret-1234"));
    for file in ["run", "run-cache"].into_iter().flat_map(|folder| desk.path(folder).read_dir().unwrap()) {
        assert!(!crate::desk::text_of(&file.unwrap().path()).contains("secret-1234"));
    }
}
