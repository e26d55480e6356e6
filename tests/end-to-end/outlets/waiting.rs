//! The wait for an outlet at the end of a run.

use super::mock_irc::MockIrc;
use super::{command_with, desk, tally};
use crate::desk::Desk;

#[test]
fn irc_gets_every_line_of_a_match_at_full_speed_with_the_result_last() {
    let server = MockIrc::start(|_| None);
    let desk = Desk::new();
    let keys = server.keys("").replace("'0s'", "'20ms'");
    desk.write(
        "my.toml",
        format!("extends = 'newsroom'\nworld.duration = '2m'\n[agents.commentary]\n{keys}"),
    );
    let summary = desk.json("run my.toml --trust");
    let heard = server.heard("PRIVMSG #match :");
    assert_eq!(tally(&summary), [heard.len() as u64, 0]);
    assert!(heard.last().unwrap().contains("Full time"), "{heard:?}");
}

#[test]
#[cfg(unix)]
fn the_run_says_that_it_waits_and_ctrl_c_ends_the_wait_with_whole_records() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    let server = MockIrc::start(|_| None);
    let desk = super::herald(&["news"; 20], &server.keys("").replace("'0s'", "'1m'"));
    let mut command = command_with(&desk, "run my.toml --trust --out run", &[]);
    let mut running = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(running.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(
        log.any(|line| line.contains("waiting for the outlet `irc` of `herald`") && line.contains("Ctrl-C"))
    );
    crate::desk::wait_for(|| server.heard("PING").len() >= 4);
    desk.shell(&format!("kill -INT {}", running.id()));
    assert!(log.any(|line| line.contains("of 20 bulletins: the wait was interrupted")));
    assert!(running.wait().unwrap().success());

    let summary = serde_json::from_str(&desk.read("run/run.json")).unwrap();
    let [delivered, undelivered] = tally(&summary);
    assert!(delivered >= 4 && delivered + undelivered == 20);
    assert_eq!(summary["cut_short"], false);
}

#[test]
fn a_study_never_opens_an_outlet_and_so_never_waits_for_one() {
    let server = MockIrc::start(|_| Some(""));
    let desk = desk(&server.keys(""));
    desk.write("study.toml", "society = 'my.toml'\nseeds = 1");
    let finished = Desk::finish(command_with(&desk, "study study.toml --trust --out study", &[]));
    assert_eq!(finished.status, Some(0), "{}", finished.stderr);
    assert_eq!(desk.rows("study/results.csv")[0]["status"], "ok");
    assert!(server.heard("").is_empty());
}
