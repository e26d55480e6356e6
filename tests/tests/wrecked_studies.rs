//! A plug-in's own program runs studies, and they outlive what its roles do.

#![allow(clippy::unwrap_used)]

use std::fs;
use std::process::Command;

use greenroom::serde_json::{self, Value};

#[test]
fn a_run_that_hangs_overflows_or_exits_is_recorded_and_the_rest_are_played() {
    // `cargo test` builds examples beside the folder of the tests.
    let program =
        std::env::current_exe().unwrap().parent().unwrap().with_file_name("examples").join("plug_in");
    let desk = tempfile::tempdir().unwrap();
    let study = r#"
        seeds = 1
        tick_timeout = "3s"
        set = { "world.duration" = "5s", "agents.bad.role" = "wrecker" }
        vary."agents.bad.fault" = ["hang", "overflow", "chatter", "exit", "none"]"#;
    fs::write(desk.path().join("study.toml"), study).unwrap();
    let output =
        Command::new(program).args(["study", "study.toml", "--json"]).current_dir(&desk).output().unwrap();

    let findings: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &findings["runs"]["ok"]), (Some(1), &2.into()), "{findings:#}");
    let failures = findings["failures"].as_array().unwrap();
    let expected =
        [("hang", "tick 20 took longer"), ("overflow", "overflowed its stack"), ("exit", "crashed")];
    assert_eq!(failures.len(), expected.len());
    for (failure, (fault, cause)) in failures.iter().zip(expected) {
        assert!(failure["cause"].as_str().unwrap().contains(cause), "{failure}");
        assert!(failure["command"].as_str().unwrap().ends_with(&format!("agents.bad.fault={fault}")));
    }
}
