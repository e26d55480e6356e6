//! Playing a tournament's matches on a pool of threads, and handing them to the chief editor in order.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, SyncSender};

use greenroom_agents::editor::{Chief, MatchFile};
use greenroom_agents::messages::Story;
use greenroom_config::Error;
use greenroom_engine::observers::ScoreLine;
use greenroom_engine::records::Folder;
use greenroom_engine::records::lines::StoryLine;
use greenroom_engine::registry::Registry;
use greenroom_engine::run::{Run, RunOptions};
use greenroom_world::{Name, Side};

use super::file::{ScheduledMatch, Tournament};
use super::page;
use super::results::{Match, Results};

/// Where and how a tournament is played.
pub struct PlayOptions<'a> {
    /// A new or empty folder for the records.
    pub folder: &'a Path,
    /// How many matches to play at once.
    pub jobs: usize,
    /// Asked after every tick. Once it is true, the running matches end and no more are started.
    pub is_interrupted: fn() -> bool,
}

/// What came of one match.
enum Outcome {
    Finished { file: MatchFile, digest: String },
    Failed { cause: String },
}

/// What the threads that play matches share.
struct Runner<'a> {
    registry: &'a Registry,
    tournament: &'a Tournament,
    options: &'a PlayOptions<'a>,
    schedule: Vec<ScheduledMatch>,
    /// The index in `schedule` of the first match that no thread has taken.
    next_index: AtomicUsize,
}

/// Plays a tournament, and writes `tournament.json`, `report.html` and each match's records. `announce` is given
/// the matches in the order of the schedule, whichever ends first.
pub fn play(
    registry: &Registry,
    tournament: &Tournament,
    options: &PlayOptions,
    mut announce: impl FnMut(&Match),
) -> Result<Results, Error> {
    let folder = Folder::claim(options.folder)?;
    let runner = Runner {
        registry,
        tournament,
        options,
        schedule: tournament.schedule(),
        next_index: AtomicUsize::new(0),
    };
    let mut chief = Chief::new(tournament.lineups.iter().map(|lineup| lineup.name.clone()));
    let mut matches = Vec::new();
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::sync_channel(options.jobs);
        for _ in 0..options.jobs.min(runner.schedule.len()) {
            let sender = sender.clone();
            let runner = &runner;
            scope.spawn(move || runner.play_until_done(&sender));
        }
        drop(sender);
        // An outcome waits here, by index, until all earlier matches have been recorded.
        let mut waiting = BTreeMap::new();
        for (index, outcome) in receiver {
            waiting.insert(index, outcome);
            while let Some(outcome) = waiting.remove(&matches.len()) {
                let recorded = runner.record(matches.len(), outcome, &mut chief);
                announce(&recorded);
                matches.push(recorded);
            }
        }
    });
    let results = Results::new(tournament.name.clone(), runner.schedule.len(), &mut chief, matches);
    folder.write("tournament.json", &format!("{:#}\n", serde_json::json!(results)))?;
    folder.write("report.html", &page::page(&results))?;
    Ok(results)
}

impl Runner<'_> {
    /// One thread's work: plays the next match that is not taken, until none is left.
    fn play_until_done(&self, outcomes: &SyncSender<(usize, Outcome)>) {
        while !(self.options.is_interrupted)() {
            let index = self.next_index.fetch_add(1, Ordering::Relaxed);
            if index >= self.schedule.len() {
                return;
            }
            let outcome =
                self.play_match(index).unwrap_or_else(|error| Outcome::Failed { cause: error.to_string() });
            // The receiver outlives every thread.
            let _ = outcomes.send((index, outcome));
        }
    }

    fn play_match(&self, index: usize) -> Result<Outcome, Error> {
        let path = self.options.folder.join(self.match_folder(index));
        let mut society = self.tournament.society_of(self.registry, self.schedule[index])?;
        let lineups = self.tournament.lineup_names(self.schedule[index]);
        society.lineups = Side::PLAYING.into_iter().zip(lineups.iter().map(|name| Name::new(name))).collect();
        let mut run = Run::start(&society, RunOptions::new().out(&path))?;
        while run.tick()? && !(self.options.is_interrupted)() {}
        let summary = run.finish()?;
        if !summary.is_whole() {
            let cause =
                summary.failures.first().map_or("it was cut short".into(), |failure| failure.cause.clone());
            return Ok(Outcome::Failed { cause });
        }
        if let Some(cause) = summary.role_failure() {
            return Ok(Outcome::Failed { cause });
        }
        let folder = Folder::existing(&path);
        let stories: Vec<StoryLine> = folder.read("stories")?;
        let scores: Vec<ScoreLine> = folder.read("scores")?;
        let file = MatchFile {
            number: index + 1,
            lineups,
            stage: society.setting.stage.clone(),
            stories: stories_of_busiest_editor(stories),
            scores: scores.into_iter().map(|line| (line.time, line.scores)).collect(),
        };
        Ok(Outcome::Finished { file, digest: summary.digest })
    }

    /// The folder of a match's records, within the tournament's. Numbers are padded, so that folders sort in order.
    fn match_folder(&self, index: usize) -> String {
        let [red, blue] = self.tournament.lineup_names(self.schedule[index]);
        let width = self.schedule.len().to_string().len();
        format!("matches/{:0width$}-{red}-{blue}", index + 1)
    }

    /// Makes a match's entry in the results, and gives the match to the chief editor if it counts.
    fn record(&self, index: usize, outcome: Outcome, chief: &mut Chief) -> Match {
        let scheduled = self.schedule[index];
        let [red, blue] = self.tournament.lineup_names(scheduled);
        let mut entry = Match {
            number: index + 1,
            red,
            blue,
            seed: scheduled.seed,
            folder: self.match_folder(index),
            digest: None,
            score: None,
            result: String::new(),
        };
        match outcome {
            Outcome::Finished { file, digest } => {
                let scores = file.scores.last().map(|(_, scores)| *scores).unwrap_or_default();
                entry.digest = Some(digest);
                entry.score = Some([scores.red, scores.blue]);
                entry.result = chief.take(&file);
            }
            Outcome::Failed { cause } => {
                entry.result = format!("{} against {} does not count: {cause}", entry.red, entry.blue);
            }
        }
        entry
    }
}

/// Where a match has several editors, only one's stories are used, or the same event would count twice.
fn stories_of_busiest_editor(lines: Vec<StoryLine>) -> Vec<Story> {
    let mut counts: BTreeMap<Name, usize> = BTreeMap::new();
    for line in &lines {
        *counts.entry(line.source).or_default() += 1;
    }
    let Some((busiest, _)) = counts.into_iter().max_by_key(|(_, count)| *count) else { return Vec::new() };
    lines.into_iter().filter(|line| line.source == busiest).map(|line| line.story).collect()
}
