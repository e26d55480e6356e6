//! Runs in which a role failed.

use crate::desk::Desk;

/// The role counts its 10 steps, and in the second condition it fails in the fourth and starts afresh.
const STUDY: &str = r#"
seeds = 2
outcomes = ["steps"]
vary."agents.own.params.fails" = [false, true]
[set]
world.duration = "1s"
agents.own.role = "script"
agents.own.code = '''
fn start(cx) { this.steps = 0; }
fn step(cx) { this.steps += 1; if cx.params.fails && cx.tick == 3 { throw "oops"; } }
fn finish(cx) { cx.count("steps", this.steps); }
'''
"#;

fn statuses(desk: &Desk, folder: &str) -> Vec<String> {
    let rows = desk.rows(&format!("{folder}/results.csv"));
    rows.iter().map(|row| format!("{} {}", row["status"], row["steps"])).collect()
}

#[test]
fn a_run_with_a_restart_has_failed_unless_the_study_keeps_such_runs() {
    let desk = Desk::new();
    let finished = desk.write("study.toml", STUDY).attempt("study study.toml --out out");
    assert_eq!(finished.status, Some(1), "{}", finished.stderr);
    assert_eq!(statuses(&desk, "out"), ["ok 10", "ok 10", "failed ", "failed "]);
    assert!(desk.rows("out/failures.csv")[0]["cause"].contains("was restarted"));

    desk.write("study.toml", format!("keep_role_failures = true\n{STUDY}"));
    let kept = desk.attempt("study study.toml --out out");
    assert!(
        kept.stderr.contains("Runs to play: 0")
            && kept.stdout.contains("include 2 runs in which a role failed")
    );
    assert_eq!(kept.status, Some(0));
    desk.run("study study.toml --out fresh");
    for folder in ["out", "fresh"] {
        assert_eq!(statuses(&desk, folder), ["ok 10", "ok 10", "ok 6", "ok 6"]);
    }

    // The runs are now stored as sound ones, as earlier builds stored all runs with restarts.
    let database = rusqlite::Connection::open(desk.path("fresh/study.sqlite")).unwrap();
    database.execute("UPDATE study SET brief = json_set(brief, '$.text', ?)", [STUDY]).unwrap();
    assert_eq!(desk.json_of_any("merge fresh --out merged")["runs"]["failed"], 2);
    assert_eq!(
        desk.write("study.toml", STUDY).json_of_any("study study.toml --out out")["runs"]["failed"],
        2
    );
}

#[test]
fn agents_that_come_and_go_as_their_society_says_have_not_failed() {
    let desk = Desk::new();
    let study = "seeds = 2\n[set]\nworld.duration = '20s'\nagents.red.churn = { stay = '2s', away = '1s' }";
    assert_eq!(desk.write("study.toml", study).json("study study.toml --out out")["runs"]["ok"], 2);
    assert!(desk.rows("out/results.csv").iter().all(|row| row["agents.left"].parse::<u32>().unwrap() > 0));
}
