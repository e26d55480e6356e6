//! Tournaments: line-ups play one another in parallel, and a chief editor reports.

mod draw;
mod page;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

pub use draw::{Draw, Overrides};
use greenroom_agents::editor::{Chief, MatchFile, Placing};
use greenroom_config::Error;
use greenroom_engine::observers::ScoreLine;
use greenroom_engine::records::Folder;
use greenroom_engine::records::lines::StoryLine;
use greenroom_engine::registry::Registry;
use greenroom_engine::run::{Run, RunOptions};
use greenroom_world::Name;
use serde::Serialize;

use self::draw::Tie;

const FORMAT: u32 = 1;

/// What `tournament.json` holds.
#[derive(Serialize)]
pub struct Results {
    format: u32,
    version: &'static str,
    name: String,
    /// How many matches were to be played.
    pub(crate) planned: usize,
    pub standings: Vec<Placing>,
    pub highlights: Vec<String>,
    pub(crate) matches: Vec<Match>,
}

#[derive(Serialize)]
pub struct Match {
    pub number: usize,
    red: String,
    blue: String,
    pub seed: u64,
    /// Its run's folder, within the tournament's.
    folder: String,
    digest: Option<String>,
    /// Red's and blue's, unless it failed.
    score: Option<[i64; 2]>,
    /// The chief editor's line on it, or why it failed. One that failed is left out of the standings.
    pub result: String,
}

impl Results {
    pub fn is_whole(&self) -> bool {
        self.matches.iter().filter(|played| played.score.is_some()).count() == self.planned
    }
}

/// A match that was played to its end, with its digest, or why it was not.
type Played = Result<(MatchFile, String), String>;

/// Plays the matches on `jobs` threads. They are told to `announce` in their order, whichever ends first.
pub fn play(
    registry: &Registry,
    draw: &Draw,
    (path, jobs): (&Path, usize),
    is_interrupted: fn() -> bool,
    mut announce: impl FnMut(&Match),
) -> Result<Results, Error> {
    let (folder, ties, next) = (Folder::claim(path)?, draw.ties(), AtomicUsize::new(0));
    let place_of = |place: usize| {
        let ([red, blue], width) = (draw.names(ties[place]), ties.len().to_string().len());
        format!("matches/{:0width$}-{red}-{blue}", place + 1)
    };
    let (mut chief, mut matches) =
        (Chief::new(draw.lineups.iter().map(|(name, _)| name.clone())), Vec::new());
    std::thread::scope(|scope| {
        let (sender, finished) = mpsc::sync_channel::<(usize, Played)>(jobs);
        for _ in 0..jobs.min(ties.len()) {
            let (sender, next, ties, place_of) = (sender.clone(), &next, &ties, &place_of);
            scope.spawn(move || {
                let places =
                    std::iter::from_fn(|| (!is_interrupted()).then(|| next.fetch_add(1, Ordering::Relaxed)));
                for place in places.take_while(|&place| place < ties.len()) {
                    let played = play_one(
                        registry,
                        draw,
                        (place, ties[place]),
                        &path.join(place_of(place)),
                        is_interrupted,
                    );
                    let _ = sender.send((place, played.unwrap_or_else(|error| Err(error.to_string()))));
                }
            });
        }
        drop(sender);
        let mut early = BTreeMap::new();
        for (place, played) in finished {
            early.insert(place, played);
            while let Some((place, played)) = early.remove_entry(&matches.len()) {
                let [red, blue] = draw.names(ties[place]);
                let (result, score, digest) = match played {
                    Ok((file, digest)) => {
                        let scores = file.scores.last().map(|(_, scores)| *scores).unwrap_or_default();
                        (chief.take(&file), Some([scores.red, scores.blue]), Some(digest))
                    }
                    Err(cause) => (format!("{red} against {blue} does not count: {cause}"), None, None),
                };
                matches.push(Match {
                    number: place + 1,
                    red,
                    blue,
                    seed: ties[place].seed,
                    folder: place_of(place),
                    digest,
                    score,
                    result,
                });
                announce(&matches[place]);
            }
        }
    });
    let (standings, highlights, name) = (chief.standings(), chief.highlights(), draw.name.clone());
    let results = Results {
        format: FORMAT,
        version: env!("CARGO_PKG_VERSION"),
        name,
        planned: ties.len(),
        standings,
        highlights,
        matches,
    };
    folder.write("tournament.json", &format!("{:#}\n", serde_json::json!(results)))?;
    folder.write("report.html", &page::page(&results))?;
    Ok(results)
}

fn play_one(
    registry: &Registry,
    draw: &Draw,
    (place, tie): (usize, Tie),
    path: &Path,
    is_interrupted: fn() -> bool,
) -> Result<Played, Error> {
    let society = draw.society(registry, tie)?;
    let mut run = Run::start(&society, RunOptions::new().out(path))?;
    while run.tick()? && !is_interrupted() {}
    let summary = run.finish()?;
    if !summary.is_whole() {
        return Ok(Err(summary
            .failures
            .first()
            .map_or("it was cut short".into(), |failure| failure.cause.clone())));
    }
    if let Some(cause) = summary.role_failure() {
        return Ok(Err(cause));
    }
    let folder = Folder::existing(path);
    let (stories, scores): (Vec<StoryLine>, Vec<ScoreLine>) =
        (folder.read("stories")?, folder.read("scores")?);
    // Where a match has several editors, one of them speaks for it, or the same deed would count twice.
    let mut counts: BTreeMap<Name, usize> = BTreeMap::new();
    stories.iter().for_each(|line| *counts.entry(line.source).or_default() += 1);
    let editor = counts.into_iter().max_by_key(|(_, count)| *count).map(|(editor, _)| editor);
    let file = MatchFile {
        number: place + 1,
        lineups: draw.names(tie),
        stage: society.setting.stage.clone(),
        stories: stories
            .into_iter()
            .filter(|line| Some(line.source) == editor)
            .map(|line| line.story)
            .collect(),
        scores: scores.into_iter().map(|line| (line.time, line.scores)).collect(),
    };
    Ok(Ok((file, summary.digest)))
}
