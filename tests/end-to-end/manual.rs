//! What the manual shows is what the tests run.

use std::fs;
use std::path::Path;

use crate::desk::Desk;

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)).unwrap()
}

pub fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = read(&format!("docs/{page}.md"));
    let blocks: Vec<String> = text
        .split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(&format!("{language}\n")))
        .map(str::to_owned)
        .collect();
    assert!(!blocks.is_empty());
    blocks
}

#[test]
fn the_tutorial_shows_its_files_as_they_are_and_each_role_has_at_most_thirty_lines() {
    let tutorial = read("docs/tutorial.md");
    for name in
        ["gossip.rs", "gossip.rhai", "gossip.py", "main.rs", "rust.toml", "script.toml", "python.toml"]
    {
        let file = read(&format!("platform/examples/gossip/{name}"));
        assert!(tutorial.contains(&file), "the tutorial's copy of {name} is out of date");
        assert!(file.lines().count() <= 30, "{name}");
    }
}

#[test]
fn the_manuals_files_are_valid_and_draw_no_warning() {
    let desk = Desk::new();
    for society in [
        "societies",
        "studies",
        "teams",
        "world",
        "games",
        "newsroom",
        "presenters",
        "models",
        "characters",
        "incidents",
        "networks",
        "tables",
        "language-models",
    ]
    .map(|page| blocks(page, "toml"))
    .concat()
    {
        let finished = desk.write("my.toml", &society).attempt("check my.toml --trust");
        assert_eq!((finished.status, finished.stderr.as_str()), (Some(0), ""), "{society}");
    }
    let [wording, outlets] = &blocks("presenters", "text")[..] else { panic!("the page has changed") };
    desk.write("words.toml", wording).run("check newsroom --set agents.commentary.wording=words.toml");
    desk.write("my.toml", format!("extends = 'newsroom'\n{outlets}"))
        .refuses("check my.toml --trust", &["`DISCORD_WEBHOOK` is not set"]);
    desk.write("my.map", &blocks("maps", "text")[0]).run("check newsroom --set world.map=my.map");
    desk.write("vampires.rhai", &blocks("games", "rhai")[0]);
    desk.run("run -q --set world.mutators.vampires.file=vampires.rhai --set world.duration=2m");
}

/// Runs a page's commands in turn, in one folder. Those that serve, or take other programs, have tests of their own.
fn follow(page: &str, desk: &Desk) {
    let text = read(page);
    let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let lines =
        blocks.flat_map(str::lines).filter_map(|line| line.split('#').next()?.strip_prefix("greenroom "));
    let commands: Vec<&str> =
        lines.filter(|line| !line.starts_with("serve") && !line.contains('$')).collect();
    assert!(!commands.is_empty());
    for command in commands {
        let brief = match command.split(' ').next() {
            Some("study") if command.contains("--seeds") => "--set world.duration=2s",
            Some("study") => "--set world.duration=2s --seeds 2",
            Some("run" | "tournament") => "--set world.duration=10s",
            _ => "",
        };
        desk.run(&format!("{command} {brief}"));
    }
}

#[test]
fn the_commands_of_the_readme_and_the_manual_work() {
    follow("README.md", &Desk::new());
    for page in ["characters", "games", "incidents", "maps", "models", "studies", "teams"] {
        let desk = Desk::new();
        desk.write("games.csv", &blocks("models", "csv")[0])
            .write("arena.map", "type octile\nheight 1\nwidth 6\nmap\n......")
            .write("arena.map.scen", "version 1\n0\tarena.map\t6\t1\t0\t0\t5\t0\t5");
        for run in (1..=3).filter(|_| page == "models") {
            desk.run(&format!("run --set world.duration=10s --seed {run} --out match{run}"));
        }
        follow(&format!("docs/{page}.md"), &desk);
    }
}

/// A command of the guide, what it really prints, and the lines that the guide shows of that.
struct Transcript {
    command: String,
    output: String,
    shown: String,
}

/// Saves the guide's files and runs its commands, as a reader would. `shorten` changes a command before it is run.
fn follow_the_guide(shorten: impl Fn(&str) -> String) -> Vec<Transcript> {
    let desk = Desk::new();
    let text =
        ["first-run", "society", "role", "study"].map(|page| read(&format!("docs/guide/{page}.md"))).concat();
    let mut transcripts: Vec<Transcript> = Vec::new();
    for block in text.split("```").skip(1).step_by(2) {
        let (heading, body) = block.split_once('\n').unwrap();
        if let Some((_, name)) = heading.split_once(" file=") {
            desk.write(name, body);
        } else if heading == "text" {
            transcripts.last_mut().unwrap().shown = body.to_owned();
        } else {
            let commands = body.lines().filter_map(|line| line.strip_prefix("greenroom "));
            // The server has tests of its own.
            for command in commands.filter(|command| !command.starts_with("replay")) {
                let output = desk.run(&shorten(command));
                transcripts.push(Transcript { command: command.to_owned(), output, shown: String::new() });
            }
        }
    }
    for row in text.lines().filter(|line| line.starts_with("| `agents.") || line.starts_with("| `network.")) {
        desk.run(&format!("check floods.toml --set {}", row.split('`').nth(1).unwrap()));
    }
    transcripts
}

fn assert_shows_real_output(Transcript { command, output, shown }: &Transcript) {
    let mut lines = output.lines();
    for line in shown.lines().filter(|line| *line != "...") {
        assert!(
            lines.any(|real| real.trim_end() == line),
            "`{command}` does not print `{line}`, but:\n{output}"
        );
    }
}

#[test]
fn the_guides_commands_work_and_its_runs_print_what_it_shows() {
    let is_study = |command: &str| command.starts_with("study");
    let transcripts = follow_the_guide(|command| {
        format!("{command} {}", if is_study(command) { "--seeds 2 --set world.duration=20s" } else { "" })
    });
    let shown: Vec<_> =
        transcripts.iter().filter(|one| !is_study(&one.command) && !one.shown.is_empty()).collect();
    assert_eq!(shown.len(), 5);
    shown.into_iter().for_each(assert_shows_real_output);
}

/// It plays 80 whole runs, so it is left to `cargo test --release`.
#[test]
#[cfg(not(debug_assertions))]
fn the_guides_study_prints_what_it_shows() {
    assert_shows_real_output(follow_the_guide(str::to_owned).last().unwrap());
}

#[test]
fn every_command_has_an_example_in_its_help_and_is_completed() {
    let desk = Desk::new();
    let (help, script) = (desk.run("--help"), desk.run("completions bash"));
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed.filter_map(|line| line.split_whitespace().next()).collect();
    assert!(commands.len() > 15 && script.contains("--no-replay") && !script.contains("-worker"));
    for command in commands.into_iter().filter(|command| *command != "help") {
        assert!(desk.run(&format!("{command} --help")).contains("Example"));
        assert!(script.contains(command), "{command}");
    }
}
