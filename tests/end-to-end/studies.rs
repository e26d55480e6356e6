//! Studies that go well: the same results however they are played, and what is made of them.

mod shares;
#[cfg(unix)]
mod slurm;

use std::collections::BTreeSet;

use crate::desk::Desk;

pub const SMALL: &str = r#"
society = "newsroom"
seeds = 4
baseline = "plain"
[set]
"world.duration" = "40s"
[vary]
agents.reporters.count = { from = 1, to = 3 }
[conditions.plain]
[conditions.mismatch]
"agents.red.skill" = "expert"
[metrics]
margin = "ticks.attack.red - ticks.attack.blue"
[[figures]]
x = "agents.reporters.count"
y = "margin"
"#;

pub fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("small.toml", SMALL);
    desk
}

#[test]
fn one_job_two_jobs_shards_and_added_seeds_give_the_same_tables() {
    let desk = desk();
    desk.run("study small.toml --jobs 1 --out one");
    desk.run("study small.toml --jobs 2 --out two");
    for shard in 1..=5 {
        desk.run(&format!("study small.toml --shard {shard}/5 --out s{shard}"));
    }
    desk.run("merge s3 s1 s2 s5 s4 --out merged");
    desk.run("study small.toml --seeds 1 --out grown");
    assert!(desk.attempt("study small.toml --out grown").stderr.contains("18, with 6 in the folder"));
    for folder in ["two", "merged", "grown"] {
        for file in ["results.csv", "summary.csv", "comparisons.csv", "regressions.csv", "figure-1b.svg"] {
            assert_eq!(
                desk.read(&format!("{folder}/{file}")),
                desk.read(&format!("one/{file}")),
                "{folder}/{file}"
            );
        }
    }
    let digests: BTreeSet<_> =
        desk.rows("one/results.csv").into_iter().map(|row| row["digest"].clone()).collect();
    assert!(digests.len() > 18, "only a run with no shot in it is the same at either skill");
    assert!(
        desk.read("one/results.csv")
            .starts_with("condition,agents.reporters.count,agents.red.skill,seed,status,digest,")
    );
    assert!(
        desk.read("one/summary.csv").starts_with(
            "condition,agents.reporters.count,agents.red.skill,metric,n,mean,sd,ci_low,ci_high\n"
        )
    );
    assert!((1..=5).all(|shard| (4..=5).contains(&desk.rows(&format!("s{shard}/results.csv")).len())));
}

#[test]
fn new_metrics_figures_or_fewer_seeds_need_no_run_and_lose_none() {
    let desk = desk();
    desk.run("study small.toml");
    desk.write("small.toml", SMALL.replace("margin", "lead") + "series = 'condition'\n");
    let finished = desk.attempt("study small.toml --seeds 3");
    assert!(
        finished.stderr.contains("Runs to play: 0")
            && finished.stdout.contains("keeps 6 runs of other seeds")
    );
    assert!(
        desk.path("studies/small/figure-1.svg").exists()
            && !desk.path("studies/small/figure-1a.svg").exists()
    );
    assert!(desk.attempt("study small.toml").stderr.contains("Runs to play: 0, with 24"));
    assert!(desk.rows("studies/small/results.csv").iter().all(|row| !row["lead"].is_empty()));
}

#[cfg(unix)]
#[test]
fn each_printed_command_plays_its_row_with_paths_that_start_from_the_studys_folder() {
    let desk = Desk::new();
    desk.write("my lab/base.toml", "extends = 'newsroom'\nworld.duration = '10s'").run("new own.map");
    desk.write("my lab/it's $HOME.map", desk.read("own.map")).write(
        "my lab/study.toml",
        r#"
        society = "base.toml"
        seeds = 1
        first_seed = 31
        vary."world.map" = ["bastion", "it's $HOME.map"]
        vary."agents.red.skill" = [["novice", "adept", "expert"], { choice = ["novice", "expert"] }]"#,
    );
    let study = "$GREENROOM study 'my lab/study.toml' --set agents.reporters.count=2 --out out";
    let commands = desk.shell(&format!("{study} --dry-run")).stdout;
    assert!(!desk.path("out").exists());
    assert_eq!(desk.shell(study).status, Some(0));
    let rows = desk.rows("out/results.csv");
    assert_eq!((commands.lines().count(), rows.len(), rows[0]["seed"].as_str()), (4, 4, "31"));
    for (command, row) in commands.lines().zip(rows) {
        assert!(desk.shell(command).stdout.contains(&row["digest"]), "{command}");
    }
}

#[test]
fn one_seed_no_variance_and_an_absent_metric_get_plain_statements() {
    let desk = desk();
    let metrics = "[metrics]\nglued = 'score.red-score.blue'\nflat = 'agents.restarts'\nslip = 'scor.red'\nvoid = '0 / 0'";
    desk.write("odd.toml", SMALL.replace("[metrics]", metrics));
    assert!(desk.run("study odd.toml --seeds 1 --out out").contains("With one seed there is no spread"));
    assert!(desk.rows("out/summary.csv").iter().all(|row| row["sd"].is_empty() && row["ci_low"].is_empty()));
    let alone = desk.read("out/report.html");
    let printed = desk.run("study odd.toml --seeds 2 --out out");
    for statement in [
        "spaces around a minus",
        "`flat` has no variance",
        "Did you mean `score.red`?",
        "`void` has no value",
    ] {
        assert!(printed.contains(statement), "{printed}");
    }
    assert!(desk.read("out/report.html").contains("no test: the difference is the same for every seed"));
    let files = ["report.html", "summary.csv", "results.csv", "comparisons.csv", "regressions.csv"];
    for text in files.map(|file| desk.read(&format!("out/{file}"))).into_iter().chain([alone, printed]) {
        assert!(
            !text
                .split(|letter: char| !letter.is_alphabetic())
                .any(|word| ["NaN", "inf", "null"].contains(&word))
        );
    }
}

#[test]
fn a_count_that_a_run_never_adds_to_is_zero_and_not_left_out_of_the_mean() {
    let desk = Desk::new();
    desk.write("lucky.rhai", "fn step(cx) { if cx.random() < 0.5 { cx.count(\"finds\", 1.0); } }").write(
        "study.toml",
        r#"
        seeds = 16
        set."world.duration" = "100ms"
        set.agents.north = { role = "script", file = "lucky.rhai" }
        set.agents.south = { role = "script", file = "lucky.rhai" }"#,
    );
    assert_eq!(desk.json("study study.toml --out out")["summary"][0]["n"], 16);
    let rows = desk.rows("out/results.csv");
    let finds = rows
        .iter()
        .map(|row| ["finds", "finds.north", "finds.south"].map(|name| row[name].as_str()).concat());
    assert_eq!(finds.collect::<BTreeSet<_>>(), ["000", "101", "110", "211"].map(str::to_owned).into());
}

#[test]
fn user_text_is_no_formula_in_a_sheet_and_no_markup_in_the_report() {
    let desk = Desk::new();
    desk.write("sly.rhai", r#"fn step(cx) { cx.count("=SUM(1)", -1.0); cx.count("seed", 1.0); }"#).write(
        "study.toml",
        r#"
        question = "</h1><script>alert(1)</script>\u001b[2J"
        seeds = 2
        baseline = "@home"
        set = { "world.duration" = "1s", "agents.sly" = { role = "script", file = "sly.rhai" } }
        conditions = { "@home" = {}, "+1" = {}, " -<img src=x>" = {} }
        figures = [{ x = "condition", y = "=SUM(1)", title = "</text><script>", x_label = '" onload="x' }]"#,
    );
    assert!(!desk.run("study study.toml --out out").contains('\u{1b}'));
    for file in ["results.csv", "summary.csv", "comparisons.csv"] {
        for cell in desk.rows(&format!("out/{file}")).into_iter().flatten().flat_map(<[String; 2]>::from) {
            assert!(
                !cell.trim().starts_with(['=', '+', '-', '@'])
                    || (cell != "+1" && cell.parse::<f64>().is_ok()),
                "{cell}"
            );
        }
    }
    let row = &desk.rows("out/results.csv")[0];
    assert_eq!([&row["'=SUM(1)"], &row["seed"], &row["metrics.seed"]], ["-10", "1", "10"]);
    for page in ["out/report.html", "out/figure-1.svg"].map(|file| desk.read(file)) {
        assert!(
            page.contains("&lt;img")
                && !["<script", "<img", "\" onload"].iter().any(|markup| page.contains(markup))
        );
    }
}

#[test]
fn every_built_in_study_can_be_copied_and_finds_all_its_metrics() {
    let desk = Desk::new();
    for study in desk.json("list studies").as_array().unwrap() {
        let name = study["name"].as_str().unwrap();
        desk.run(&format!("new {name}.toml --from {name}"));
        // This one needs a model's address, and is played with the tests of language models.
        if name == "editors" {
            continue;
        }
        assert!(desk.run(&format!("check {name}.toml")).contains("is a valid study"));
        let findings = desk.json(&format!("study {name} --seeds 1 --set world.duration=10s"));
        assert!(!findings["notes"].to_string().contains("never appears"), "{findings:#}");
        assert!(desk.read(&format!("studies/{name}/report.html")).contains("<svg"));
    }
}

#[cfg(unix)]
#[test]
fn a_printed_command_starts_a_process_in_the_studys_folder() {
    let desk = Desk::new();
    let role = "test -f here.txt && tick=0 && while read cue; do echo \"{\\\"tick\\\": $tick}\"; tick=$((tick + 1)); done";
    let study = "seeds = 1\nset = { 'world.duration' = '1s', agents.own = { role = 'process', command = ['sh', 'own.sh'] } }";
    desk.write("lab/own.sh", role)
        .write("lab/here.txt", "")
        .write("lab/study.toml", study)
        .run("new own.map");
    let command =
        desk.json("study lab/study.toml --trust --set world.map=own.map --out out")["command"].take();
    assert!(
        desk.shell(command.as_str().unwrap()).stdout.contains(&desk.rows("out/results.csv")[0]["digest"]),
        "{command}"
    );
}

#[test]
fn lengths_of_time_are_called_seconds_only_where_they_are_drawn_as_seconds() {
    let desk = Desk::new();
    let study =
        "seeds = 1\nvary.world.duration = ['2s', '1m']\nvary.agents.reporters.count = [1, 2]\nfigures = [
        { y = 'score.red', x = 'world.duration' },
        { y = 'score.red', x = 'world.duration', kind = 'bar' },
        { y = 'score.red', x = 'agents.reporters.count', series = 'world.duration' },
    ]";
    desk.write("times.toml", study).run("study times.toml --out out");
    assert!(desk.read("out/figure-1a.svg").contains("duration (seconds)"));
    for file in ["out/figure-2a.svg", "out/figure-3.svg"] {
        let figure = desk.read(file);
        assert!(figure.contains(">1m<") && !figure.contains("(seconds)"), "{figure}");
    }
}

#[test]
fn a_value_off_a_figures_scale_is_not_drawn_at_its_edge() {
    let desk = desk();
    desk.write("small.toml", format!("{SMALL}y_range = [1e6, 2e6]"))
        .run("study small.toml --seeds 1 --out out");
    assert!(desk.read("out/figure-1a.svg").contains("Off the scale: 3 values"));
}
