//! How long a run waits for outlets that are slow, busy or dead.

use schemars::JsonSchema;
use serde::Deserialize;

use super::*;
use crate::outlets::{Console, Setback};

/// Answers each call with the next of its answers, and keeps giving the last.
struct Scripted {
    config: Script,
    calls: usize,
}

#[derive(Clone, Deserialize, JsonSchema)]
struct Script {
    #[serde(skip)]
    answers: Vec<Result<usize, Setback>>,
    #[serde(skip)]
    delay: Duration,
}

const PATIENCE: Duration = Duration::from_secs(2);
const DELAY: Duration = Duration::from_millis(100);

impl Outlet for Scripted {
    type Config = Script;

    const PATIENCE: Option<Duration> = Some(PATIENCE);

    fn new(config: &Script, _: &Venue) -> Self {
        Self { config: config.clone(), calls: 0 }
    }

    fn deliver(&mut self, _: &[Dispatch]) -> Result<usize, Setback> {
        thread::sleep(self.config.delay);
        let index = self.calls.min(self.config.answers.len() - 1);
        self.calls += 1;
        self.config.answers[index].clone()
    }
}

/// Sends `count` bulletins to a scripted outlet that takes `delay` over each call, and ends the run.
fn deliver(count: usize, limits: &str, delay: Duration, answers: Vec<Result<usize, Setback>>) -> Receipt {
    let venue = Venue {
        title: String::new(),
        folder: None,
        console: Console::Off,
        is_shared: false,
        has_two_sides: false,
        scoring_sides: Vec::new(),
    };
    let script = Arc::new(Script { answers, delay });
    let limits = toml::from_str(limits).unwrap();
    let mut queue = OutletQueue::start::<Scripted>(script, "the outlet".into(), venue, limits);
    for _ in 0..count {
        queue.send(Dispatch::example(0, "line"));
    }
    queue.close();
    queue.finish(&mut FinalWait::start())
}

#[test]
fn an_outlet_that_keeps_delivering_is_waited_for_past_its_stall_limit() {
    assert_eq!(deliver(30, "", DELAY, vec![Ok(1)]).delivered, 30);
}

#[test]
fn the_parts_of_one_long_bulletin_count_as_progress() {
    let mut answers = vec![Err(Setback::Unfinished); 30];
    answers.push(Ok(1));
    assert_eq!(deliver(1, "", DELAY, answers).delivered, 1);
}

#[test]
fn a_pause_that_the_server_asks_for_is_not_a_stall() {
    let answers = vec![Err(Setback::Busy(PATIENCE + Duration::from_secs(1))), Ok(1)];
    assert_eq!(deliver(2, "", Duration::ZERO, answers).delivered, 2);
}

#[test]
fn a_patience_that_the_user_sets_ends_the_wait_in_spite_of_progress() {
    let receipt = deliver(10_000, "patience = '300ms'", DELAY, vec![Ok(1)]);
    assert!(receipt.undelivered > 0);
    assert!(receipt.causes[0].contains("delivery.patience"));
}

#[test]
fn an_outlet_that_is_down_or_stuck_or_always_busy_is_given_up() {
    let hour = Duration::from_secs(3600);
    let cases = [
        (Duration::ZERO, Err(Setback::Down("no route".into())), "no route"),
        (hour, Ok(1), "did not answer"),
        (Duration::ZERO, Err(Setback::Busy(DELAY)), "pause of 1 s"),
        (Duration::ZERO, Err(Setback::Busy(hour)), "pause of 3600 s"),
    ];
    thread::scope(|scope| {
        for (delay, answer, cause) in cases {
            scope.spawn(move || {
                let receipt = deliver(3, "", delay, vec![answer]);
                assert_eq!(receipt.undelivered, 3);
                assert!(receipt.causes[0].contains(cause), "{:?}", receipt.causes);
            });
        }
    });
}

#[test]
fn a_full_queue_holds_the_run_back_and_loses_nothing() {
    let count = Limits::default().queue() * 2;
    let answers = vec![Err(Setback::Busy(Duration::from_secs(1))), Ok(usize::MAX)];
    assert_eq!(deliver(count, "", Duration::ZERO, answers).delivered, count as u64);
}

#[test]
fn a_full_queue_does_not_hold_the_run_back_for_a_dead_outlet() {
    let count = Limits::default().queue() * 2;
    let receipt = deliver(count, "", Duration::ZERO, vec![Err(Setback::Down("no route".into()))]);
    assert_eq!(receipt.undelivered, count as u64);
    assert_eq!(receipt.causes[0], "no route");
}
