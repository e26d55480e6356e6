//! Mistakes in a study file, which are all found before the first run.

use crate::desk::Desk;

#[test]
fn each_mistake_is_named_with_its_line_and_a_remedy() {
    let desk = Desk::new();
    let varied = "vary.'agents.red.count' = [1, 2]\n";
    for (lines, parts) in [
        ("sedes = 3", &["study.toml:2", "did you mean `seeds`"][..]),
        ("society = 'nope.toml'", &["study.toml:2", "no such file"]),
        ("[vary]\n'agents.red.skil' = ['expert']", &["study.toml:3", "did you mean `skill`"]),
        (
            "[vary]\n'agents.red.count' = [1,\n-2]",
            &["study.toml:4", "in the condition: agents.red.count = -2"],
        ),
        (
            "[conditions.a]\n[conditions.b]\n'world.map' = 'bastoin'",
            &["study.toml:4", "`bastion`", "condition: b"],
        ),
        ("vary.'agents.red.count' = 3", &["study.toml:2", "under [set]"]),
        ("vary.'agents.red.count' = []", &["a list of values"]),
        ("vary.'network.loss' = [0.1, 0.10]", &["`0.1` comes twice"]),
        ("vary.'network.loss' = { from = 0.1, to = 0.5 }", &["no `step`"]),
        ("vary.'network.loss' = { from = 0.1, to = 0.5, step = 0 }", &["a step above 0"]),
        ("vary.'network.loss' = { from = 0.5, to = 0.1, step = 0.1 }", &["less than its `to`"]),
        ("vary.'network.loss' = { from = 0, to = inf, step = 1 }", &["less than its `to`"]),
        (
            "vary.a = { from = 1, to = 9999 }\nvary.b = { from = 1, to = 9999 }",
            &["99980001 conditions", "[sample]"],
        ),
        ("vary.seed = [1, 2]", &["`first_seed`"]),
        ("sample.'network.loss' = { from = 0.1, to = 0.5 }", &["needs a `size`"]),
        ("baseline = 'plian'\n[conditions.plain]", &["study.toml:2", "did you mean `plain`"]),
        (&format!("{varied}vary.'agents.blue.count' = [1, 2]\nbaseline = 1"), &["several keys", "say which"]),
        (&format!("{varied}set.agents.red.count = 4"), &["study.toml:3", "would never be used"]),
        ("metrics.a = '1 +'", &["study.toml:2", "metrics.a", "the formula ends"]),
        ("metrics.a = 'b'\nmetrics.b = '1'", &["`b` is not worked out yet"]),
        ("metrics.seed = '1'", &["name is taken"]),
        ("[figures]\nx = 'a'", &["two brackets"]),
        (
            &format!("{varied}[[figures]]\ny = 'a'\nx = 'agents.red.cuont'"),
            &["study.toml:5", "did you mean `agents.red.count`"],
        ),
        (&format!("{varied}[[figures]]\nx = 'agents.red.count'"), &["study.toml:3", "needs `x` and `y`"]),
        (
            &format!("{varied}[[figures]]\nx = 'metric'\ny = 'a'\nwhere.agents.red.count = 9"),
            &["study.toml:6", "1, 2"],
        ),
        ("[conditions.a]\nbaseline = 'a'", &["study.toml:3", "top of the file"]),
        (
            &format!("{varied}set.agents.blue.count = 1\nset.agents.red = {{ count = 4 }}"),
            &["would never be used"],
        ),
        (
            "vary.'agents.red' = [{ count = 1 }, { count = 2 }]\nset.'agents.red.count' = 4",
            &["would never be used"],
        ),
        ("sample = { size = 4, 'network.loss' = { from = 0, to = 1 } }", &["from = 0.0, to = 1.0"]),
        ("files = ['gone.py']", &["study.toml:2", "no such file"]),
    ] {
        desk.write("study.toml", format!("seeds = 2\n{lines}")).refuses("study study.toml", parts);
    }
}

#[test]
fn flags_and_commands_that_do_not_fit_say_what_would() {
    let desk = Desk::new();
    desk.refuses("study coverage --seeds 0", &["--seeds 0", "from 1 to"]);
    desk.refuses("study coverage --shard 0/2", &["I from 1 to N"]);
    desk.refuses("study coverage --set agents.reporters.count=2", &["varied by the study"]);
    desk.refuses("study coverage --set agents.editor.strategy=roam", &["set by every condition"]);
    desk.refuses("study covrage", &["did you mean `coverage`"]);
    desk.refuses("run coverage", &["greenroom study coverage"]);
    desk.write("society.toml", "extends = 'newsroom'").refuses("study society.toml", &["society = \"FILE\""]);
}

#[test]
fn a_study_from_a_stranger_starts_no_command_and_reads_nothing_outside() {
    let desk = Desk::new();
    let outside = Desk::new();
    outside.write("far.toml", "extends = 'newsroom'").run("new far.map");
    let map = outside.path("far.map");
    let society = outside.path("far.toml");
    for line in [
        format!("vary.'world.map' = ['bastion', '{}']", map.display()),
        format!("society = '{}'", society.display()),
        format!("files = ['{}']", map.display()),
        "set.agents.own = { role = 'process', command = ['cargo'] }".to_owned(),
    ] {
        desk.write("study.toml", format!("seeds = 1\n{line}")).refuses("study study.toml", &["--trust"]);
        assert!(desk.run("study study.toml --dry-run --trust").contains("--trust"));
    }
}
