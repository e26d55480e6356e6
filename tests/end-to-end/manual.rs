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
    for society in
        ["societies", "studies", "teams", "world", "games", "newsroom", "presenters", "models", "characters"]
            .map(|page| blocks(page, "toml"))
            .concat()
    {
        let finished = desk.write("my.toml", &society).attempt("check my.toml");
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
