//! A web page as an outlet: one file, written anew with each bulletin.

use std::collections::VecDeque;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use greenroom_agents::runtime::Loader;
use greenroom_charts::page::document_with_head;
use greenroom_config::files::has_extension;
use greenroom_engine::outlets::{Dispatch, Outlet, Setback, Venue};
use greenroom_engine::sides::scoreline;
use greenroom_world::Problem;
use maud::html;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MAX_LINES: usize = 2000;
/// Marks a page as ours. Only a file that has this in its first [`HEAD_BYTES`] is ever replaced.
const GENERATOR: &str = "greenroom-page";
const HEAD_BYTES: u64 = 1024;

/// A web page that is kept current, and reloads itself until the match is over.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PageConfig {
    /// Its name in the run's folder. Or a path with a folder in it, from the current one, which takes --trust.
    file: PathBuf,
}

impl Default for PageConfig {
    fn default() -> Self {
        Self { file: "live.html".into() }
    }
}

impl PageConfig {
    fn is_in_runs_folder(&self) -> bool {
        self.file.file_name() == Some(self.file.as_os_str())
    }
}

/// The outlet `page`, which keeps the latest bulletins in an HTML file.
pub struct Page {
    /// `None` if the file belongs in the run's folder and the run has none.
    path: Option<PathBuf>,
    venue: Venue,
    lines: VecDeque<Dispatch>,
}

impl Outlet for Page {
    type Config = PageConfig;

    fn prepare(config: &mut PageConfig, loader: &dyn Loader) -> Result<(), Problem> {
        let key = "delivery.file";
        let file = &config.file;
        let refuse = |why: &str, help: &str| {
            Err(Problem::new(format!("`{}` {why}", file.display())).help(help).at_key(key))
        };
        if !has_extension(file, "html") {
            return refuse("is not the name of a web page", "end it in .html");
        }
        if config.is_in_runs_folder() {
            let is_taken = file.as_os_str().eq_ignore_ascii_case("report.html");
            return if is_taken { refuse("is the run's own report", "choose another name") } else { Ok(()) };
        }
        loader.permit(key, &format!("write `{}`", file.display()))?;
        if !file.parent().is_some_and(Path::is_dir) {
            return refuse("is in a folder that does not exist", "make the folder");
        }
        if !may_replace(file) {
            return refuse("exists, and is not a page of Greenroom's", "choose another name");
        }
        Ok(())
    }

    fn new(config: &PageConfig, venue: &Venue) -> Self {
        let path = if config.is_in_runs_folder() {
            venue.folder.as_ref().map(|folder| folder.join(&config.file))
        } else {
            Some(config.file.clone())
        };
        Self { path, venue: venue.clone(), lines: VecDeque::new() }
    }

    fn deliver(&mut self, waiting: &[Dispatch]) -> Result<usize, Setback> {
        let path = self.path.as_ref().ok_or_else(|| Setback::Hopeless("the run has no folder".into()))?;
        // A retry brings bulletins that are already in the list.
        let last_number = self.lines.back().map_or(0, |last| last.number);
        self.lines.extend(waiting.iter().filter(|dispatch| dispatch.number > last_number).cloned());
        self.lines.drain(..self.lines.len().saturating_sub(MAX_LINES));
        self.write(path, true)
            .map_err(|error| Setback::Down(format!("cannot write {}: {error}", path.display())))?;
        Ok(waiting.len())
    }

    fn close(&mut self) {
        // If this fails the page is whole, and merely goes on reloading.
        if let Some(path) = &self.path {
            let _ = self.write(path, false);
        }
    }
}

impl Page {
    /// A reader never sees half a page, since the file is moved into place.
    fn write(&self, path: &Path, is_live: bool) -> io::Result<()> {
        let draft = path.with_extension(format!("{}.part", std::process::id()));
        let result = fs::write(&draft, self.markup(is_live)).and_then(|()| fs::rename(&draft, path));
        if result.is_err() {
            let _ = fs::remove_file(&draft);
        }
        result
    }

    fn markup(&self, is_live: bool) -> String {
        let title = &self.venue.title;
        let last = self.lines.back();
        let scores = if self.venue.scoring_sides.len() > 1 { last.map(|last| last.scores) } else { None };
        let has_several_voices =
            self.lines.iter().any(|line| Some(line.source) != last.map(|last| last.source));
        let moments: Vec<&Dispatch> = self.lines.iter().collect();
        let head = html! {
            meta name="generator" content=(GENERATOR);
            @if is_live { meta http-equiv="refresh" content="2"; }
        };
        let body = html! {
            header {
                p.kicker { (title) " · " (if is_live { "live" } else { "ended" }) @if let Some(last) = last { " · " (last.time) } }
                @match scores {
                    Some(scores) => h1 { (scoreline(&self.venue.scoring_sides, |side| scores.of(side))) },
                    None => h1 { (title) },
                }
            }
            table.feed {
                // The latest moment is on top, and what was said in one moment reads downwards.
                @for line in moments.chunk_by(|a, b| a.time == b.time).rev().flatten() {
                    tr {
                        th scope="row" { (line.time) }
                        @if has_several_voices { td.voice { (line.source) } }
                        td.words { (line.text) }
                    }
                }
            }
        };
        document_with_head(title, &head, &body)
    }
}

/// Whether nothing is at `path`, or only a page that Greenroom wrote.
fn may_replace(path: &Path) -> bool {
    let Ok(metadata) = fs::symlink_metadata(path) else { return true };
    let mut start = Vec::new();
    metadata.is_file()
        && fs::File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut start)).is_ok()
        && String::from_utf8_lossy(&start).contains(GENERATOR)
}
