//! Judges a run's log as it comes, so that the page has nothing to score for itself.
//!
//! It adds two kinds of entry. A `verdict` says which event a report or story is about, and what it earned. `figures`
//! has the run's main metrics as they stand. Neither is stored, so a replay of any age gets them.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_world::games::Incident;
use greenroom_world::{AgentId, Name, Span, Time};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::log::{self, LogEntry, TeamEnding};
use crate::records::coverage::{Entry, RunningScore};

/// The scorer of one run's log.
pub struct Scorekeeper {
    key_kinds: BTreeSet<Name>,
    incident_kinds: BTreeSet<Name>,
    /// The tick of the latest entry.
    tick: u64,
    event_count: u64,
    report_count: u64,
    /// The number of each key event, among all events.
    event_numbers: Vec<u64>,
    reports: Claims,
    stories: Claims,
    /// When each editor's story with each id was first published, and its index in `stories` once it is of a key event.
    known_stories: BTreeMap<(Name, u64), (Time, Option<usize>)>,
    figures: Figures,
    published_figures: Option<Figures>,
    /// The entries that it has made since they were last taken.
    additions: Vec<String>,
}

/// The reports or the stories of key events.
#[derive(Default)]
struct Claims {
    score: RunningScore,
    /// By index in `score`: a report's number among all reports, or a story's id.
    numbers: Vec<u64>,
}

/// Metrics under the names that they have in `run.json`.
#[derive(Clone, Default, PartialEq, Serialize)]
struct Figures {
    #[serde(rename = "events.key")]
    key_events: usize,
    #[serde(rename = "coverage.reports")]
    coverage_by_reports: Option<f64>,
    #[serde(rename = "coverage.stories")]
    coverage_by_stories: Option<f64>,
    #[serde(rename = "false.reports")]
    false_reports: usize,
    #[serde(rename = "false.stories")]
    false_stories: usize,
    #[serde(rename = "teams.requested")]
    requests: usize,
    #[serde(rename = "teams.formed")]
    teams_formed: usize,
    #[serde(rename = "teams.succeeded")]
    teams_succeeded: usize,
    #[serde(rename = "incidents.total")]
    incidents: usize,
    #[serde(rename = "incidents.resolved")]
    incidents_resolved: usize,
    #[serde(rename = "incidents.lost")]
    incidents_lost: usize,
}

/// What scoring needs of a report or a story in the log.
#[derive(Deserialize)]
struct LoggedClaim {
    #[serde(default)]
    id: u64,
    at: Option<Time>,
    kind: Name,
    subject: Name,
    player: Option<AgentId>,
    #[serde(default)]
    withdrawn: bool,
}

impl Scorekeeper {
    /// The scorer for the run that has this header.
    pub fn new(header: &Value) -> Self {
        let kinds = header["kinds"].as_array().into_iter().flatten();
        let key_kinds = kinds.filter(|kind| kind["key"] == true).filter_map(|kind| kind["kind"].as_str());
        let incident_kinds = header["incidents"].as_object().into_iter().flat_map(|kinds| kinds.keys());
        Self {
            key_kinds: key_kinds.map(Name::new).collect(),
            incident_kinds: incident_kinds.map(|kind| Name::new(kind)).collect(),
            tick: 0,
            event_count: 0,
            report_count: 0,
            event_numbers: Vec::new(),
            reports: Claims::default(),
            stories: Claims::default(),
            known_stories: BTreeMap::new(),
            figures: Figures::default(),
            published_figures: None,
            additions: Vec::new(),
        }
    }

    /// Takes the next entry of the log. For an event or a report, it gives the number by which verdicts know it,
    /// which is how many of its kind came before.
    pub fn read(&mut self, entry: &LogEntry) -> Option<u64> {
        if entry.tick > self.tick {
            self.settle();
            self.tick = entry.tick;
        }
        match entry.kind.as_str() {
            log::EVENT => {
                self.read_event(entry);
                self.event_count += 1;
                return Some(self.event_count - 1);
            }
            log::REPORT => {
                self.read_report(entry);
                self.report_count += 1;
                return Some(self.report_count - 1);
            }
            log::STORY => self.read_story(entry),
            log::TEAM_OUTCOME => self.read_team_ending(entry),
            _ => {}
        }
        None
    }

    /// The verdicts and figures that are new since this was last called, as entries of the log.
    pub fn take_additions(&mut self) -> Vec<String> {
        self.settle();
        std::mem::take(&mut self.additions)
    }

    fn read_event(&mut self, entry: &LogEntry) {
        let Some(event) = entry.body::<Entry>().filter(|event| self.key_kinds.contains(&event.kind)) else {
            return;
        };
        for &kind in &self.incident_kinds {
            self.figures.incidents += usize::from(event.kind == kind);
            self.figures.incidents_resolved +=
                usize::from(event.kind == Incident::ending(kind, Incident::RESOLVED));
            self.figures.incidents_lost += usize::from(event.kind == Incident::ending(kind, Incident::LOST));
        }
        self.event_numbers.push(self.event_count);
        self.reports.score.add_event(event.clone());
        self.stories.score.add_event(event);
    }

    fn read_report(&mut self, entry: &LogEntry) {
        if let Some(report) = entry.body::<LoggedClaim>()
            && self.key_kinds.contains(&report.kind)
        {
            self.reports.add(report.made(self.now(), entry.source), self.report_count);
        }
    }

    fn read_story(&mut self, entry: &LogEntry) {
        let Some(story) = entry.body::<LoggedClaim>() else { return };
        let now = self.now();
        let (first_published, index) =
            self.known_stories.entry((entry.source, story.id)).or_insert((now, None));
        let claim = story.made(*first_published, entry.source);
        match (*index, self.key_kinds.contains(&story.kind)) {
            (Some(index), true) => self.stories.score.reword(index, claim),
            (Some(index), false) => self.stories.score.remove(index),
            (None, true) => *index = Some(self.stories.add(claim, story.id)),
            (None, false) => {}
        }
    }

    fn read_team_ending(&mut self, entry: &LogEntry) {
        let Some(ending) = entry.body::<TeamEnding>() else { return };
        self.figures.requests += 1;
        self.figures.teams_formed += usize::from(ending.formed);
        self.figures.teams_succeeded += usize::from(ending.has_succeeded());
    }

    fn now(&self) -> Time {
        Time::START + Span::TICK * self.tick.min(Span::LONGEST_RUN.ticks())
    }

    fn settle(&mut self) {
        for (key, claims) in [(log::REPORT, &mut self.reports), (log::STORY, &mut self.stories)] {
            for (index, verdict) in claims.score.settle() {
                let event = verdict.event.map(|event| self.event_numbers[event]);
                let body = json!({ key: claims.numbers[index], "event": event, "credit": verdict.credit });
                let source = claims.score.claim(index).source.unwrap_or(log::WORLD);
                self.additions.push(log::entry(self.tick, "verdict", source, &body));
            }
        }
        self.figures.key_events = self.event_numbers.len();
        self.figures.coverage_by_reports = self.reports.score.coverage();
        self.figures.coverage_by_stories = self.stories.score.coverage();
        self.figures.false_reports = self.reports.score.false_claims();
        self.figures.false_stories = self.stories.score.false_claims();
        if self.published_figures.as_ref() != Some(&self.figures) {
            self.additions.push(log::entry(self.tick, "figures", log::WORLD, &self.figures));
            self.published_figures = Some(self.figures.clone());
        }
    }
}

impl Claims {
    fn add(&mut self, claim: Entry, number: u64) -> usize {
        self.numbers.push(number);
        self.score.add_claim(claim)
    }
}

impl LoggedClaim {
    /// The claim as it is scored. As in the records, it was noticed no later than it was first made.
    fn made(&self, time: Time, source: Name) -> Entry {
        Entry {
            time,
            at: self.at.map(|at| at.min(time)),
            kind: self.kind,
            subject: self.subject,
            player: self.player,
            players: Vec::new(),
            lasts: false,
            source: Some(source),
            withdrawn: self.withdrawn,
        }
    }
}
