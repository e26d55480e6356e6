//! The fuzz targets of `tests/fuzz/run`: each parser that is written in this project, with the first use of its result.

use std::path::Path;
use std::sync::LazyLock;

use greenroom_agents::language_model::Shape;
use greenroom_agents::runtime::{Context, Role};
use greenroom_agents::{Command, Puppet};
use greenroom_engine::loading::Recipe;
use greenroom_engine::replay::Replay;
use greenroom_engine::run::{ANSWERS_FILE, Run, RunOptions};
use greenroom_engine::society::Society;
use greenroom_lab::market::{Market, plan_drawing};
use greenroom_net::process;
use greenroom_world::spaces::Survey;
use greenroom_world::{AgentId, OwnBody, Side, maps};

use crate::Platform;
use crate::testkit::Rehearsal;

/// A map with more cells than this takes too long to survey for each input.
const MAX_SURVEYED_CELLS: usize = 400;

static PLATFORM: LazyLock<Platform> = LazyLock::new(Platform::new);

/// Gives `bytes` to the parser of that name. Panics only on a bug, or on an unknown `parser`.
pub fn feed(parser: &str, bytes: &[u8]) {
    match parser {
        "maps" => feed_map(&String::from_utf8_lossy(bytes)),
        "extracts" => _ = maps::parse_extract("extract", bytes, None),
        "links" => feed_edge_list(bytes),
        "reports" => with_file(bytes, |path| _ = greenroom_lab::weigh::weigh(path)),
        "markets" => with_file(bytes, feed_market),
        "answers" => feed_answers(bytes),
        "completions" => feed_completion(bytes),
        "gamebots" => _ = greenroom_net::gamebots::is_command(&String::from_utf8_lossy(bytes)),
        "process" => feed_process_reply(bytes),
        "replay" => feed_replay(bytes),
        _ => panic!("there is no parser `{parser}`"),
    }
}

fn feed_map(text: &str) {
    let Ok(map) = maps::parse("map", text) else { return };
    let _ = maps::parse_scenario("scenario", text, &map);
    if map.columns() * map.rows() <= MAX_SURVEYED_CELLS {
        if let Ok(copy) = maps::parse("copy", &maps::to_tiled(&map)) {
            assert_eq!((copy.columns(), copy.rows()), (map.columns(), map.rows()));
        }
        let _ = maps::parse("copy", &maps::to_text(&map));
        let _ = Survey::of(map);
    }
}

fn with_file(bytes: &[u8], read: impl FnOnce(&Path)) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let path = folder.path().join("input.csv");
    std::fs::write(&path, bytes).expect("a temporary file");
    read(&path);
}

/// An edge list is read as part of a society, since it names that society's agents, or with `among`, numbers them.
fn feed_edge_list(bytes: &[u8]) {
    with_file(bytes, |path| {
        let society = path.with_extension("toml");
        for among in ["", ", among = ['crowd']"] {
            let text = format!(
                "world = {{ game = 'free', space = 'plane' }}\n\
                 network.links = {{ file = 'input.csv'{among} }}\n\
                 agents.crowd = {{ role = 'provider', count = 12 }}\n"
            );
            std::fs::write(&society, text).expect("a temporary file");
            if let Err(problem) = PLATFORM.prepare(&Recipe::new(&society)) {
                assert!(problem.to_string().contains("input.csv"), "the list is not named: {problem}");
            }
        }
    });
}

/// Ranks a market's teams and plans its tasks, with searches that are short enough to repeat for each input.
fn feed_market(path: &Path) {
    let flags = ["search_steps", "plan_steps"].map(|key| (key.to_owned(), "20000".to_owned()));
    for flag in flags {
        let Ok(market) = Market::open(&PLATFORM.registry, path, &[flag], false) else { continue };
        let _ = market.solve();
        if let Ok(plan) = market.plan() {
            plan_drawing::draw(&plan);
        }
    }
}

/// Plays a run from the bytes as its `answers.jsonl`. No agent may panic, whatever it is said to have been answered.
fn feed_answers(bytes: &[u8]) {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/samples/format-1/answered-run");
    let folder = tempfile::tempdir().expect("a temporary folder");
    std::fs::copy(sample.join("run.json"), folder.path().join("run.json")).expect("the sample run");
    std::fs::write(folder.path().join(ANSWERS_FILE), bytes).expect("a temporary file");
    let mut recipe = Recipe::new(sample.join("society.toml")).answers(folder.path());
    for group in ["counter", "editor", "presenter", "dispatcher", "player", "mediator"] {
        recipe = recipe.set(&format!("agents.{group}.max_restarts"), 0);
    }
    let society = PLATFORM.prepare(&recipe).expect("the sample society");
    if let Ok(summary) = Run::start(&society, RunOptions::new()).and_then(Run::play) {
        // The runtime catches a role's panic, and a recorded fault could quote one.
        let has_panicked = summary.failures.iter().any(|failure| failure.cause.starts_with("panicked at"));
        assert!(!has_panicked || String::from_utf8_lossy(bytes).contains("panicked at"));
    }
}

/// Reads the bytes as the body of a model's response, both to a request that worked and to one that did not.
fn feed_completion(body: &[u8]) {
    let shape = Shape::List(Box::new(Shape::Text(20)), 3);
    for status in [200, 400, 429] {
        greenroom_net::model::is_answer(status, body, &shape, "secret-key");
    }
}

/// Reads the bytes as a gzip file, and also as the text inside a valid one.
fn feed_replay(bytes: &[u8]) {
    let packed = flate2::read::GzEncoder::new(bytes, flate2::Compression::none());
    let _ = Replay::unpack(bytes, Path::new("replay"));
    let _ = Replay::unpack(packed, Path::new("replay")).map(greenroom_net::web::greet_audience);
}

thread_local! {
    static COMMANDS: std::cell::Cell<Vec<Command>> = std::cell::Cell::default();
}

/// A role that carries out `COMMANDS`, as the role of a process does with its reply.
struct CommandFollower;

impl Role for CommandFollower {
    type Config = ();

    fn new(_: &()) -> Self {
        Self
    }

    fn step(&mut self, cx: &mut Context) {
        let _ = Puppet::default().obey(COMMANDS.take(), cx);
    }
}

fn feed_process_reply(line: &[u8]) {
    static SOCIETY: LazyLock<Society> =
        LazyLock::new(|| PLATFORM.prepare(&Recipe::new("newsroom")).expect("it is built in"));
    let Ok(reply) = process::interpret(line, 0) else { return };
    let Some(profile) = SOCIETY.agents().find(|agent| agent.has_body) else { return };
    let mut agent = Rehearsal::<CommandFollower>::new(SOCIETY.setting.clone(), profile.clone(), &());
    let position = SOCIETY.setting.stage.objects[0].home;
    agent.percept.body = Some(OwnBody::new(AgentId::new("red-1"), Side::Red, position));
    COMMANDS.set(reply.commands);
    agent.step();
}

#[test]
fn no_sample_and_no_past_finding_panics() {
    for folder in
        std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fuzz/samples")).unwrap()
    {
        let folder = folder.unwrap().path();
        let parser = folder.file_name().unwrap().to_str().unwrap();
        let samples: Vec<_> =
            std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
        assert!(!samples.is_empty());
        for sample in samples {
            feed(parser, &std::fs::read(sample).unwrap());
        }
    }
}
