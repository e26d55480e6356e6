//! The manual's tables of keys, messages and flags, which are generated from the registry and the command line.
//!
//! A page marks each with `<!-- generated: WHAT -->` and `<!-- end -->`. After a change to a key or a flag, run
//! `GREENROOM_UPDATE_MANUAL=1 cargo test --test end-to-end reference` to write them again.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use greenroom_config::keys::Keys;
use serde_json::{Value, json};

use crate::desk::Desk;

const START: &str = "<!-- generated: ";
const END: &str = "<!-- end -->";
/// The rest of a wrapped line of help is indented further than any flag.
const WRAPPED_INDENT: &str = "        ";
/// The kinds of registered part that have keys.
const PARTS_WITH_KEYS: [&str; 6] = ["roles", "games", "mutators", "spaces", "outlets", "scenarios"];

/// What the program says of itself.
struct Source {
    desk: Desk,
    parts: Value,
    schema: Value,
}

impl Source {
    fn new() -> Self {
        let desk = Desk::new();
        Self { parts: desk.json("list"), schema: desk.json("schema"), desk }
    }

    fn parts(&self, kind: &str) -> &[Value] {
        self.parts[kind].as_array().unwrap_or_else(|| panic!("`greenroom list` has no `{kind}`"))
    }

    fn generate(&self, what: &str) -> String {
        match what.split(' ').collect::<Vec<_>>()[..] {
            ["commands"] => self.commands(),
            ["messages"] => self.messages(),
            ["names", kind] => self.names(kind),
            ["table", path, ref left_out @ ..] => self.table(path, left_out),
            [kind, name] => {
                let part = self.parts(kind).iter().find(|part| part["name"] == name);
                key_table(part.unwrap_or_else(|| panic!("no `{what}`"))["keys"].as_array().unwrap())
            }
            _ => panic!("`{what}` cannot be generated"),
        }
    }

    fn names(&self, kind: &str) -> String {
        let rows =
            self.parts(kind).iter().map(|part| [code(text(&part["name"])), text(&part["about"]).into()]);
        markdown_table(["Name", "Description"], rows)
    }

    /// The keys of a table of the society file, such as `requests.*`. Each of `left_out` is a key with a `-` before it.
    fn table(&self, path: &str, left_out: &[&str]) -> String {
        let mut schemas = alternatives(&self.schema);
        for key in path.split('.') {
            let inner = schemas.iter().flat_map(|schema| match key {
                "*" => vec![&schema["additionalProperties"], &schema["items"]],
                _ => vec![&schema["properties"][key]],
            });
            schemas = inner.flat_map(alternatives).collect();
        }
        let schema = schemas.into_iter().find(|schema| schema["properties"].is_object());
        let mut keys =
            Keys::from_schema(schema.unwrap_or_else(|| panic!("no table `{path}`")).clone()).list();
        keys.retain(|key| !left_out.contains(&format!("-{}", key.name.split('.').next().unwrap()).as_str()));
        key_table(json!(keys).as_array().unwrap())
    }

    fn messages(&self) -> String {
        let list = |kinds: &Value| {
            let kinds = kinds.as_array().into_iter().flatten().map(text);
            kinds
                .map(|kind| if kind == "*" { "any".into() } else { code(kind) })
                .collect::<Vec<_>>()
                .join(", ")
        };
        let roles = self.parts("roles").iter().chain(self.parts("guests"));
        let rows = roles.map(|role| [code(text(&role["name"])), list(&role["takes"]), list(&role["sends"])]);
        markdown_table(["Role", "Takes", "Sends"], rows.filter(|[_, takes, _]| !takes.is_empty()))
    }

    /// A section for each command, with its arguments and flags. A flag is described only where it first comes.
    fn commands(&self) -> String {
        let mut described = BTreeSet::new();
        let mut sections = Vec::new();
        for (command, about) in help_rows(&self.desk.run("--help")) {
            if command.starts_with('-') || command == "help" {
                continue;
            }
            let mut rows = Vec::new();
            let mut repeated = Vec::new();
            for (flag, meaning) in help_rows(&self.desk.run(&format!("{command} --help"))) {
                if flag == "--json" || flag == "-h, --help" {
                    continue;
                }
                if described.insert((flag.clone(), meaning.clone())) {
                    rows.push([code(&flag), meaning]);
                } else {
                    repeated.push(code(flag.split(" <").next().unwrap()));
                }
            }
            if !repeated.is_empty() {
                rows.push([repeated.join(", "), "As above".into()]);
            }
            let mut section = format!("## `{command}`\n\n{about}.\n");
            if !rows.is_empty() {
                section += &format!("\n{}", markdown_table(["Argument", "Meaning"], rows.into_iter()));
            }
            sections.push(section);
        }
        sections.join("\n")
    }
}

/// A schema, and each that it offers as a choice or makes conditional.
fn alternatives(schema: &Value) -> Vec<&Value> {
    let listed =
        ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|keyword| schema[keyword].as_array()).flatten();
    [schema].into_iter().chain(listed.chain(schema.get("then")).flat_map(alternatives)).collect()
}

/// The two columns of a help text, as far as its examples. Lines that were wrapped are joined again.
fn help_rows(help: &str) -> Vec<(String, String)> {
    let mut rows: Vec<(String, String)> = Vec::new();
    for line in help.lines().take_while(|line| !line.starts_with("Example")) {
        if line.starts_with(WRAPPED_INDENT) {
            let (_, meaning) = rows.last_mut().unwrap();
            *meaning = format!("{meaning} {}", line.trim()).trim().to_owned();
        } else if line.starts_with("  ") {
            let (name, meaning) = line.trim().split_once("  ").unwrap_or((line.trim(), ""));
            rows.push((name.to_owned(), meaning.trim().to_owned()));
        }
    }
    rows
}

fn key_table(keys: &[Value]) -> String {
    let row = |key: &Value| {
        let default = match &key["default"] {
            Value::Null => String::new(),
            default if [json!(""), json!([]), json!({})].contains(default) => String::new(),
            default => code(&default.to_string()),
        };
        let mut about = text(&key["about"]).to_owned();
        let choices: Vec<String> = key["choices"].as_array().unwrap().iter().map(text).map(code).collect();
        if !choices.is_empty() {
            about += &format!(" Choices: {}.", choices.join(", "));
        }
        [code(text(&key["name"])), default, about]
    };
    markdown_table(["Key", "Default", "Meaning"], keys.iter().map(row))
}

fn markdown_table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let mut table = format!("| {} |\n{}|\n", headings.join(" | "), "|---".repeat(N));
    for row in rows {
        table += &format!("| {} |\n", row.map(|cell| cell.replace('|', "\\|")).join(" | "));
    }
    table
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn code(text: &str) -> String {
    format!("`{text}`")
}

/// Each page of the manual, with its text.
fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let folders = ["docs", "docs/guide"].map(|folder| fs::read_dir(root.join(folder)).unwrap());
    let paths =
        folders.into_iter().flatten().map(|entry| entry.unwrap().path()).chain([root.join("README.md")]);
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap().replace("\r\n", "\n"))).collect()
}

fn regenerate(page: &str, source: &Source) -> String {
    let mut pieces = page.split(START);
    let mut fresh = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let (what, rest) = piece.split_once(" -->").unwrap();
        let (_, after) = rest.split_once(END).unwrap_or_else(|| panic!("`{what}` has no {END}"));
        fresh += &format!("{START}{what} -->\n\n{}\n{END}{after}", source.generate(what));
    }
    fresh
}

#[test]
fn no_generated_table_is_stale() {
    let source = Source::new();
    for (path, page) in pages() {
        let fresh = regenerate(&page, &source);
        if std::env::var_os("GREENROOM_UPDATE_MANUAL").is_some() {
            fs::write(&path, &fresh).unwrap();
        } else {
            assert!(
                fresh == page,
                "{} is stale: run this test with GREENROOM_UPDATE_MANUAL=1",
                path.display()
            );
        }
    }
}

#[test]
fn every_part_with_keys_has_its_table_and_every_message_its_body() {
    let source = Source::new();
    let manual: String = pages().into_iter().map(|(_, page)| page).collect();
    for kind in PARTS_WITH_KEYS {
        for part in source.parts(kind) {
            let name = text(&part["name"]);
            let has_table = manual.contains(&format!("{START}{kind} {name} -->"));
            assert!(has_table || part["keys"].is_null(), "no page has the keys of `{name}`");
            let messages = ["takes", "sends"].into_iter().filter_map(|list| part[list].as_array()).flatten();
            for message in messages.map(text).filter(|message| *message != "*") {
                assert!(
                    manual.contains(&format!("\n| `{message}` |")),
                    "no page has the body of `{message}`"
                );
            }
        }
    }
}

/// The anchors that a page's headings get, as on GitHub.
fn anchors(page: &str) -> Vec<String> {
    let headings =
        page.lines().filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches('#').trim());
    let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
    headings
        .map(|heading| heading.chars().filter(is_kept).collect::<String>().to_lowercase().replace(' ', "-"))
        .collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for (path, page) in pages() {
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for target in targets.filter(|target| !target.starts_with("https://")) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let file = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor = || anchors(&fs::read_to_string(&file).unwrap()).iter().any(|one| one == anchor);
            if !file.exists() || !(anchor.is_empty() || has_anchor()) {
                broken.push(format!("{}: {target}", path.file_name().unwrap().display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
