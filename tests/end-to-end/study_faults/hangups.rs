//! Stopping a study, and not stopping one that `nohup` protects.

use std::process::{Child, Command, Stdio};

use super::{start, stored};
use crate::desk::{Desk, wait_for};

const TEN_MILLION_RUNS: &str = "seeds = 100000\nbaseline = 0.0\nset.'world.duration' = '100ms'\n\
                                vary.'network.loss' = { from = 0.0, to = 0.99, step = 0.01 }";
const STUDY: &str = "study study.toml --jobs 1 --out out";

fn signal(desk: &Desk, name: &str, study: &Child) {
    assert_eq!(desk.shell(&format!("kill -{name} {}", study.id())).status, Some(0));
}

#[test]
fn a_study_under_nohup_outlives_a_hangup() {
    let desk = Desk::new();
    desk.write("study.toml", TEN_MILLION_RUNS);
    let mut nohup = Command::new("nohup");
    nohup.arg(env!("CARGO_BIN_EXE_greenroom")).args(STUDY.split(' ')).current_dir(desk.path(""));
    let mut study = nohup.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_for(|| stored(&desk, "out") > 0);
    signal(&desk, "HUP", &study);
    // A study that is stopping commits at most twice more.
    for _ in 0..3 {
        let before = stored(&desk, "out");
        wait_for(|| stored(&desk, "out") > before || study.try_wait().unwrap().is_some());
    }
    assert_eq!(study.try_wait().unwrap(), None);
    signal(&desk, "TERM", &study);
    assert_eq!(study.wait().unwrap().code(), Some(1));
}

#[test]
fn a_study_of_ten_million_runs_stops_with_the_right_counts_and_goes_on() {
    let desk = Desk::new();
    desk.write("study.toml", TEN_MILLION_RUNS);
    let mut played = 0;
    for name in ["TERM", "INT"] {
        let mut study = start(&desk, STUDY);
        wait_for(|| stored(&desk, "out") > played);
        signal(&desk, name, &study);
        assert_eq!(study.wait().unwrap().code(), Some(1));
        played = stored(&desk, "out");
        assert_eq!(desk.rows("out/results.csv").len() as u64, played);
        assert!(desk.read("out/report.html").contains(&format!("with {} runs to go", 10_000_000 - played)));
    }
    let first = desk.shell("$GREENROOM study study.toml --out out --dry-run | head -n 1");
    assert!(first.stdout.contains("--seed 1 ") && first.stderr.contains("of these 10000000"));
}
