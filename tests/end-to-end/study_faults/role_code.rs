//! The code of process roles is found without being declared. The roles are shell scripts, so that no Python is needed.

use std::fs;
use std::process::Stdio;

use super::stored;
use crate::desk::{Desk, wait_for};

/// Counts `$amount` once, and lists `$modules` as loaded.
const ANSWER: &str = r#"tick=0
commands="{\"count\": {\"metric\": \"x\", \"amount\": ${amount:-1}}}"
while read -r cue; do
  echo "{\"tick\": $tick, \"commands\": [$commands], \"modules\": {$modules}}"
  tick=$((tick + 1)) commands=
done
"#;
const STUDY: &str = "study lab/study.toml --trust";

fn desk_with_role(keys: &str) -> Desk {
    let desk = Desk::new();
    let society = "world = { game = 'free', space = 'plane', size = 40, duration = '200ms' }\n\
                   [agents.own]\nrole = 'process'\ntimeout = '1m'\n";
    desk.write("lab/society.toml", format!("{society}{keys}"));
    desk.write("lab/study.toml", "society = 'society.toml'\nseeds = 2\noutcomes = ['x']\n");
    desk
}

/// Bytes after the end of a compiled program change nothing but its hash.
fn append_newline(desk: &Desk, name: &str) {
    let mut contents = fs::read(desk.path(name)).unwrap();
    contents.push(b'\n');
    fs::write(desk.path(name), contents).unwrap();
}

/// Checks that a change to `file` is refused by a resume and by a merge, and that undoing it is enough.
#[track_caller]
fn assert_guarded(desk: &Desk, file: &str) {
    let greenroom = |arguments: &str| desk.shell(&format!("PATH=$PATH:$PWD/bin $GREENROOM {arguments}"));
    let succeeds = |arguments: &str| {
        let finished = greenroom(arguments);
        assert_eq!(finished.status, Some(0), "{}{}", finished.stdout, finished.stderr);
    };
    let is_refused = |arguments: &str| {
        let finished = greenroom(arguments);
        let reason = format!("{}` has changed", file.rsplit('/').next().unwrap());
        assert!(finished.status == Some(2) && finished.stderr.contains(&reason), "{}", finished.stderr);
    };
    succeeds(&format!("{STUDY} --shard 1/2 --out first"));
    let before = fs::read(desk.path(file)).unwrap();
    append_newline(desk, file);
    is_refused(&format!("{STUDY} --shard 1/2 --out first --seeds 4 --mix-builds"));
    succeeds(&format!("{STUDY} --shard 2/2 --out second"));
    is_refused("merge first second --out whole");
    desk.write(file, before);
    succeeds(&format!("{STUDY} --shard 1/2 --out first --seeds 4"));
    let files = greenroom(&format!("{STUDY} --dry-run --json")).stdout;
    assert!(files.contains(&format!("{file}\"")), "it would not travel: {files}");
}

#[test]
fn a_compiled_role_is_guarded_beside_its_society_on_the_path_and_behind_a_wrapper() {
    for (command, file) in [
        ("['./compiled', 'role.sh']", "lab/compiled"),
        ("['my-compiled-role', 'role.sh']", "bin/my-compiled-role"),
        ("['sh', 'wrapper.sh']", "lab/build/compiled"),
        ("['sh', '-c', 'exec my-compiled-role role.sh']", "bin/my-compiled-role"),
    ] {
        let desk = desk_with_role(&format!("command = {command}"));
        desk.write("lab/role.sh", ANSWER).write(file, "");
        desk.write("lab/wrapper.sh", "exec \"$(dirname \"$0\")/build/compiled\" role.sh");
        desk.shell(&format!("cat /bin/sh > {file} && chmod +x {file}"));
        assert_guarded(&desk, file);
    }
}

#[test]
fn what_a_script_loads_is_guarded_however_it_is_named_and_even_if_no_run_has_loaded_it() {
    for (load, file) in [
        (". ./amount.sh", "lab/amount.sh"),
        (". ./middle.sh", "shared/amount.sh"),
        ("if false; then . ./rare.sh; fi", "lab/rare.sh"),
        ("number=7; . \"./plan-$number.sh\"", "lab/plan-7.sh"),
        ("for part in parts/*.sh; do . \"$part\"; done", "lab/parts/one.sh"),
        ("false && python3 -m pack", "lab/pack/deep/part.py"),
        ("amount=$(wc -c < 'my weights.csv')", "lab/my weights.csv"),
        ("amount=$(wc -c < weights.out)", "lab/weights.out"),
        ("amount=$(cat data/*.csv | wc -c)", "lab/data/one.csv"),
        ("number=7; amount=$(wc -c < w-$number.csv)", "lab/w-7.csv"),
        ("", "lab/named-by-params.json"),
    ] {
        let desk = desk_with_role("command = ['sh', 'role.sh']\nparams.file = 'named-by-params.json'");
        desk.write("lab/role.sh", format!("{load}\n{ANSWER}")).write(file, "amount=2\n");
        desk.write("lab/middle.sh", ". ../shared/amount.sh");
        assert_guarded(&desk, file);
    }
}

#[test]
fn a_script_that_only_other_seeds_draw_is_guarded() {
    for file in ["one.rhai", "other.rhai"] {
        let desk = Desk::new();
        let group = "agents.own = { role = 'script', file = { choice = ['one.rhai', 'other.rhai'] } }";
        desk.write("study.toml", format!("seeds = 1\n[set]\nworld.duration = '100ms'\n{group}"));
        desk.write("one.rhai", "fn step(cx) {}").write("other.rhai", "fn step(cx) {}");
        desk.run("study study.toml --out out");
        append_newline(&desk, file);
        desk.refuses("study study.toml --out out", &[&format!("`{file}` has changed")]);
    }
}

#[test]
fn a_module_that_only_the_role_knows_of_is_guarded_once_the_role_has_listed_it() {
    let desk = desk_with_role("command = ['sh', 'role.sh']");
    let list = r#"modules="\"far\": \"$MODULE\"""#;
    desk.write("lab/role.sh", format!("{list}\n{ANSWER}")).write("old/far", "1").write("new/far", "2");
    let study = |folder: &str, flags: &str| {
        desk.shell(&format!("MODULE=$PWD/{folder}/far $GREENROOM {STUDY} --shard {flags}"))
    };
    assert_eq!(study("old", "1/2 --out first").status, Some(0));
    assert_eq!(study("new", "2/2 --out second").status, Some(0));
    desk.refuses("merge first second --out whole", &["the module `far`, which `sh role.sh` loads"]);
    assert!(study("new", "1/2 --out first --seeds 4").stderr.contains("the module `far`"));
    assert_eq!(stored(&desk, "first"), 1);
    desk.write("old/far", "3");
    assert!(study("old", "1/2 --out first").stderr.contains("old/far` has changed"));
}

#[test]
fn logs_caches_results_and_files_that_no_role_names_may_change() {
    let desk = desk_with_role("command = ['sh', 'role.sh', 'given.txt', 'given.log']");
    let writes = "for file in \"$1\" \"$2\" diary.txt new.txt; do echo $$ >> $file; done\n\
                  echo $$ > latest.json\n\
                  false && python3 -m pack study.toml";
    desk.write("lab/role.sh", format!("{writes}\n{ANSWER}"));
    for file in
        ["given.txt", "given.log", "diary.txt", "latest.json", "pack/part.py", "pack/__pycache__/part.py"]
    {
        desk.write(&format!("lab/{file}"), "old");
    }
    desk.run(&format!("{STUDY} --out lab/out"));
    desk.write("lab/study.toml", desk.read("lab/study.toml") + "metrics.twice = 'x * 2'");
    desk.write("lab/pack/__pycache__/part.py", "new");
    desk.write("lab/analysis.py", "import pack").write("lab/submit.sh", "").write("lab/notes.txt", "");
    desk.run(&format!("{STUDY} --out lab/out"));
    desk.run("run lab/society.toml --trust --out lab/run");
    assert_eq!(desk.json(&format!("{STUDY} --out lab/out --seeds 3"))["runs"]["ok"], 3);

    fs::remove_file(desk.path("lab/new.txt")).unwrap();
    for shard in 1..=2 {
        desk.run(&format!("{STUDY} --shard {shard}/2 --out shard-{shard}"));
    }
    assert_eq!(desk.json("merge shard-2 shard-1 --out whole")["runs"]["ok"], 2);
}

#[test]
fn code_or_data_that_changes_midway_stops_the_study_and_spoils_no_run() {
    for (file, old, new) in [("amount.sh", "amount=1", "amount=9"), ("amount.txt", "1", "9")] {
        let desk = desk_with_role("command = ['sh', 'role.sh']");
        let load = if file.ends_with(".sh") { ". ./amount.sh" } else { "amount=$(cat amount.txt)" };
        desk.write("lab/role.sh", format!("{load}\n{ANSWER}")).write(&format!("lab/{file}"), old);
        // With many conditions, the change comes before each has been played.
        let vary = "vary.'network.loss' = { from = 0.0, to = 0.99, step = 0.01 }";
        desk.write("lab/study.toml", desk.read("lab/study.toml") + vary);
        let mut command = desk.command(&format!("{STUDY} --seeds 100000 --jobs 1 --out out"));
        let running = command.stderr(Stdio::piped()).spawn().unwrap();
        wait_for(|| stored(&desk, "out") > 0);
        desk.write(&format!("lab/{file}"), new);
        let said = String::from_utf8(running.wait_with_output().unwrap().stderr).unwrap();
        assert!(said.contains(&format!("`{file}` changed while the study was running")), "{said}");
        desk.attempt("merge out --partial --out seen");
        let amounts: Vec<String> = desk.rows("seen/results.csv").iter().map(|row| row["x"].clone()).collect();
        assert!(!amounts.is_empty() && amounts.iter().all(|amount| amount == "1"), "{amounts:?}");
    }
}

#[test]
fn data_that_appears_later_is_refused_until_the_study_ignores_it() {
    let desk = desk_with_role("command = ['sh', 'role.sh']");
    desk.write("lab/role.sh", format!("test -f late.txt && amount=$(cat late.txt)\n{ANSWER}"));
    desk.run(&format!("{STUDY} --shard 1/2 --out first"));
    desk.write("lab/late.txt", "9").run(&format!("{STUDY} --shard 2/2 --out second"));
    let resume = format!("{STUDY} --shard 1/2 --out first --seeds 4");
    for command in [resume.as_str(), "merge first second --out whole"] {
        desk.refuses(command, &["`late.txt` has changed", "ignore_files"]);
    }
    desk.write("lab/study.toml", desk.read("lab/study.toml") + "ignore_files = ['late.txt']").run(&resume);
}

#[test]
fn a_role_may_write_a_new_file_and_a_scratch_file_in_every_run() {
    let desk = desk_with_role("command = ['sh', 'role.sh']");
    let writes = "echo > trace-$$.txt; echo > scratch-$$.txt; sleep 0.05; rm scratch-$$.txt";
    desk.write("lab/role.sh", format!("{writes}\n{ANSWER}"));
    for seeds in [10, 20] {
        assert_eq!(desk.json(&format!("{STUDY} --jobs 2 --seeds {seeds} --out out"))["runs"]["ok"], seeds);
    }
}

#[test]
fn runs_whose_code_was_not_recorded_open_but_are_added_to_only_on_the_users_word() {
    let desk = desk_with_role("command = ['sh', 'role.sh']");
    desk.write("lab/role.sh", ANSWER).run(&format!("{STUDY} --out out"));
    let database = rusqlite::Connection::open(desk.path("out/study.sqlite")).unwrap();
    database.execute("UPDATE study SET provenance = json_remove(provenance, '$.role_files')", []).unwrap();
    assert_eq!(desk.json("merge out --out again")["runs"]["ok"], 2);
    desk.refuses(&format!("{STUDY} --out out"), &["no record of their roles' code", "--mix-builds"]);
    desk.run(&format!("{STUDY} --out out --mix-builds"));
}
