//! Studies that are killed, changed, crowded out or short of room.

#[cfg(unix)]
mod hangups;
#[cfg(unix)]
mod role_code;
mod role_failures;

use std::fs;
use std::process::{Child, Stdio};
use std::time::Duration;

use greenroom::world::Rng;

use crate::desk::{Desk, wait_for};
use crate::studies::{SMALL, desk};

fn start(desk: &Desk, arguments: &str) -> Child {
    desk.command(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn stored(desk: &Desk, folder: &str) -> u64 {
    let path = desk.path(&format!("{folder}/study.sqlite"));
    let count =
        || rusqlite::Connection::open(&path)?.query_row("SELECT count(*) FROM runs", [], |row| row.get(0));
    if path.exists() { count().unwrap_or(0) } else { 0 }
}

#[test]
fn a_study_killed_at_random_moments_and_resumed_gives_the_same_results() {
    let desk = desk();
    let mut rng = Rng::stream(1, "kills", "");
    desk.run("study small.toml --seeds 40 --out calm");
    let mut before = 0;
    let mut kills_midway = 0;
    for round in 0..8 {
        let mut study = start(&desk, "study small.toml --seeds 40 --jobs 1 --out killed");
        wait_for(|| {
            round % 2 == 0 || stored(&desk, "killed") > before || study.try_wait().unwrap().is_some()
        });
        std::thread::sleep(Duration::from_millis(rng.below(120) as u64));
        study.kill().unwrap();
        study.wait().unwrap();
        let now = stored(&desk, "killed");
        assert!(now >= before);
        if (1..240).contains(&now) {
            kills_midway += 1;
        }
        before = now;
    }
    assert!(kills_midway > 0);
    desk.run("study small.toml --seeds 40 --out killed");
    assert_eq!(desk.read("killed/results.csv"), desk.read("calm/results.csv"));
}

#[cfg(unix)]
#[test]
fn a_folder_in_use_is_refused_and_an_interrupt_leaves_a_report_that_says_so() {
    let desk = desk();
    let mut study = start(&desk, "study small.toml --seeds 10000 --jobs 1 --out busy");
    wait_for(|| stored(&desk, "busy") > 0);
    let rivals = ["study small.toml --out busy", "merge busy --out other"].map(|rival| desk.attempt(rival));
    desk.shell(&format!("kill -INT {}", study.id()));
    assert_eq!(study.wait().unwrap().code(), Some(1));
    assert!(
        rivals
            .iter()
            .all(|rival| rival.status == Some(2) && rival.stderr.contains("in use by another study"))
    );
    assert_eq!(desk.rows("busy/results.csv").len() as u64, stored(&desk, "busy"));
    assert!(desk.read("busy/report.html").contains("The study was stopped with"));
    desk.refuses("merge busy --out other", &["`busy` is unfinished", "runs to go"]);
}

#[cfg(unix)]
#[test]
fn running_out_of_room_is_a_clear_error_and_loses_no_stored_run() {
    let desk = desk();
    desk.run("study small.toml --seeds 1 --out tight");
    let blocks = fs::metadata(desk.path("tight/study.sqlite")).unwrap().len() / 512;
    let full =
        desk.shell(&format!("ulimit -f {blocks}; exec $GREENROOM study small.toml --seeds 9 --out tight"));
    assert_eq!(full.status, Some(1), "{}", full.stderr);
    assert!(
        full.stderr.contains("tight/study.sqlite") && full.stderr.contains("make room"),
        "{}",
        full.stderr
    );
    assert!((6..54).contains(&stored(&desk, "tight")) && desk.rows("tight/results.csv").len() == 6);
    desk.run("study small.toml --seeds 9 --out tight");
    desk.run("study small.toml --seeds 9 --out roomy");
    assert_eq!(desk.read("tight/results.csv"), desk.read("roomy/results.csv"));
}

#[test]
fn a_changed_study_map_script_or_program_is_not_mixed_in() {
    let desk = Desk::new();
    let study = "seeds = 1\nvary.'agents.red.count' = [1, 2]\n[set]\nworld = { duration = '1s', map = 'own.map' }\n\
                 agents.own = { role = 'script', file = 'own.rhai' }";
    desk.write("study.toml", study).write("own.rhai", "fn step(cx) {}").run("new own.map");
    desk.run("study study.toml --out out");
    let results = desk.read("out/results.csv");
    let again = "study study.toml --seeds 2 --out out";
    for (file, old, new, reason) in [
        (
            "study.toml",
            "[1, 2]",
            "[1, 3]",
            "they had `agents.red.count = [1, 2]`, not `agents.red.count = [1, 3]`",
        ),
        ("study.toml", "1s", "2s", "world.duration=1s"),
        ("own.map", "//", "// new", "`own.map` has changed"),
        ("own.rhai", "{}", "{ 1; }", "`own.rhai` has changed"),
    ] {
        let before = desk.read(file);
        desk.write(file, before.replace(old, new)).refuses(again, &[reason, "another --out"]);
        desk.write(file, before);
    }
    desk.refuses(&format!("{again} --set network.loss=0.1"), &["they did not have `network.loss=0.1`"]);
    desk.refuses(&format!("{again} --shard 1/2"), &["they are the whole study, not shard 1/2"]);

    let database = rusqlite::Connection::open(desk.path("out/study.sqlite")).unwrap();
    let forge = |change: &str| database.execute_batch(&format!("UPDATE study SET {change}")).unwrap();
    forge("provenance = json_set(provenance, '$.build', 'other')");
    desk.refuses(again, &["another build", "--mix-builds"]);
    assert_eq!(desk.read("out/results.csv"), results);
    database.execute("INSERT INTO builds VALUES ('other')", []).unwrap();
    assert!(desk.run(&format!("{again} --mix-builds")).contains("from 2 builds"));
    forge("provenance = json_set(provenance, '$.version', '0.0.1')");
    desk.refuses(&format!("{again} --mix-builds"), &["version 0.0.1"]);
    desk.run("merge out --out reopened");
    assert_eq!(desk.read("reopened/results.csv"), desk.read("out/results.csv"));
    forge("format = 99");
    desk.refuses(again, &["format 99", "later version"]);
}

#[test]
fn merge_names_a_shard_that_is_missing_repeated_foreign_or_damaged() {
    let desk = desk();
    desk.write("other.toml", SMALL.replace("40s", "41s"))
        .write("junk/study.sqlite", "not a database, but long enough");
    for (folder, arguments) in [
        ("a", "small.toml --seeds 1 --shard 1/2"),
        ("b", "small.toml --seeds 1 --shard 2/2"),
        ("twin", "small.toml --seeds 1 --shard 1/2"),
        ("third", "small.toml --seeds 1 --shard 2/3"),
        ("longer", "small.toml --seeds 2 --shard 2/2"),
        ("foreign", "other.toml --seeds 1 --shard 2/2"),
    ] {
        assert!(desk.run(&format!("study {arguments} --out {folder}")).contains("This is only shard"));
    }
    for (folders, reason) in [
        ("a", "shard 2/2 is missing"),
        ("third", "2 shards are missing: 1/3, 3/3"),
        ("a b twin", "shard 1/2 is given twice: in `a` and in `twin`"),
        ("a third", "one of 3 shards, not of 2"),
        ("a longer", "seeds 1 to 2, not 1 to 1"),
        ("a foreign", "world.duration=41s"),
        ("a nowhere", "no study in `nowhere`"),
        ("a junk", "damaged"),
    ] {
        desk.refuses(&format!("merge {folders} --out whole"), &[reason]);
        assert!(!desk.path("whole").exists());
    }
    desk.refuses("merge a b --out a", &["a folder of its own"]);
    desk.write("notes/mine.txt", "").refuses("merge a b --out notes", &["holds files, but no study"]);
    assert_eq!(desk.json("merge a b --out whole")["runs"]["ok"], 6);
}

#[test]
fn a_failed_run_is_recorded_with_its_cause_left_out_of_the_means_and_can_be_retried() {
    let desk = Desk::new();
    desk.write("good.rhai", "fn step(cx) {}").write("bad.rhai", "fn step(cx) { throw \"=oops\"; }").write(
        "study.toml",
        r#"
        seeds = 2
        outcomes = ["ticks.attack"]
        set = { "world.duration" = "5s", "agents.own.role" = "script" }
        vary."agents.own.file" = ["bad.rhai", "good.rhai"]"#,
    );
    let finished = desk.attempt("study study.toml --out out");
    assert_eq!(finished.status, Some(1));
    assert!(
        finished.stdout.contains("leave out 2 runs that failed")
            && finished.stdout.contains("own was retired")
    );
    let rows = desk.rows("out/results.csv");
    let states: Vec<_> =
        rows.iter().map(|row| (row["status"].as_str(), row["ticks.attack"].is_empty())).collect();
    assert_eq!(states, [("failed", true), ("failed", true), ("ok", false), ("ok", false)]);
    let failure = &desk.rows("out/failures.csv")[1];
    assert!(failure["cause"].contains("oops") && failure["command"].contains("--seed 2"), "{failure:?}");
    assert!(desk.attempt("study study.toml --out out").stderr.contains("Runs to play: 0"));
    assert!(desk.attempt("study study.toml --out out --retry").stderr.contains("Runs to play: 2"));
}

#[test]
fn a_file_that_changes_midway_stops_the_study_and_spoils_no_run() {
    let desk = Desk::new();
    let study = "seeds = 20000\nfiles = ['data.bin']\nset = { 'world.duration' = '1s', agents.own = { role = 'script', file = 'own.rhai' } }";
    for file in ["data.bin", "own.rhai"] {
        desk.write("study.toml", study).write("data.bin", [0, 159]).write("own.rhai", "fn step(cx) {}");
        let running = desk
            .command(&format!("study study.toml --out {file}.out"))
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        wait_for(|| stored(&desk, &format!("{file}.out")) > 0);
        // It keeps its old time, as a file does for a moment while it is being overwritten.
        let time = std::fs::metadata(desk.path(file)).unwrap().modified().unwrap();
        std::fs::File::create(desk.path("empty")).unwrap().set_modified(time).unwrap();
        std::fs::rename(desk.path("empty"), desk.path(file)).unwrap();
        let stopped = running.wait_with_output().unwrap();
        assert!(
            String::from_utf8_lossy(&stopped.stderr)
                .contains(&format!("`{file}` changed while the study was running"))
        );
        assert_eq!(
            desk.json_of_any(&format!("merge {file}.out --partial --out {file}.seen"))["runs"]["failed"],
            0
        );
    }
}

#[test]
fn two_files_of_one_name_that_change_places_are_noticed() {
    let desk = Desk::new();
    let study = "seeds = 1\nset = { 'world.duration' = '1s', 'agents.own.role' = 'script' }\nvary.'agents.own.file' = ['a/own.rhai', 'b/own.rhai']";
    let [one, other] = ["fn step(cx) {}", "fn step(cx) { 1; }"];
    desk.write("study.toml", study)
        .write("a/own.rhai", one)
        .write("b/own.rhai", other)
        .run("study study.toml --out out");
    desk.write("a/own.rhai", other)
        .write("b/own.rhai", one)
        .refuses("study study.toml --out out", &["a/own.rhai` has changed"]);
}
