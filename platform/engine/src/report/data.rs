//! Reading what the report needs from a run's records. They are read a line at a time, and their `data` is not kept.

use std::collections::BTreeMap;

use glam::Vec3;
use greenroom_agents::messages::{StoryStatus, TeamOutcome};
use greenroom_agents::runtime::Offer;
use greenroom_config::Error;
use greenroom_world::{AgentId, Event, Name, Side, Time};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::observers::{IncidentLine, ScoreLine, TeamLine};
use crate::records::coverage::{Coverage, Entry};
use crate::records::lines::StoryLine;
use crate::records::{Folder, coverage};
use crate::sides;
use crate::society::Society;
use crate::summary::Summary;

/// A long run has more rows than anybody reads in a page. The records have them all.
pub(super) const MAX_ROWS: usize = 500;

/// A run as its folder has it. The report is made from the records, so it can show nothing that they lack.
pub(super) struct ReportData<'a> {
    pub(super) society: &'a Society,
    pub(super) summary: &'a Summary,
    /// The kinds of key event, in the game's order.
    pub(super) kinds: Vec<Name>,
    /// The key events.
    pub(super) events: Vec<Entry>,
    /// Where each of `events` happened.
    pub(super) places: Vec<Option<Vec3>>,
    pub(super) stories: Vec<StoryRow>,
    pub(super) scores: Vec<ScoreLine>,
    pub(super) teams: TeamData,
    /// In order of outbreak.
    pub(super) incidents: Vec<IncidentLine>,
    /// How well the reports cover the key events.
    pub(super) by_reports: Coverage,
    /// How well the stories cover the key events.
    pub(super) by_stories: Coverage,
    /// Whether anybody is there to report or publish, or has done so.
    pub(super) has_news: bool,
    /// The side of each agent, including people, bots and others who joined from outside the society's file.
    pub(super) sides: BTreeMap<AgentId, Side>,
    /// The first `MAX_ROWS` events that tell of themselves in words, as an adventure's deeds do, and how many do.
    pub(super) deeds: Vec<Event>,
    pub(super) deed_count: usize,
}

/// A line of `agents.jsonl`.
#[derive(Deserialize)]
struct AgentLine {
    agent: Newcomer,
}

#[derive(Deserialize)]
struct Newcomer {
    name: AgentId,
    side: Side,
}

pub(super) struct StoryRow {
    pub(super) entry: Entry,
    pub(super) status: StoryStatus,
    /// How many reporters the story rests on.
    pub(super) reporters: usize,
}

/// The run's requests for teams.
#[derive(Default)]
pub(super) struct TeamData {
    pub(super) count: usize,
    /// The earliest `MAX_ROWS` requests, by their time and then their line in the file.
    pub(super) earliest: BTreeMap<(Time, usize), TeamLine>,
    pub(super) by_request: BTreeMap<(Side, Name), Outcomes>,
    /// For each request, what the last team that delivered anything delivered.
    pub(super) deliveries: BTreeMap<Name, Map<String, Value>>,
}

/// What came of one side's requests of one kind.
#[derive(Default)]
pub(super) struct Outcomes {
    pub(super) asked: usize,
    pub(super) nobody_free: usize,
    /// Those for which no team was formed because it was needless, not worth it or called off.
    pub(super) not_needed: usize,
    pub(super) declined: usize,
    pub(super) formed: usize,
    pub(super) succeeded: usize,
}

impl<'a> ReportData<'a> {
    /// The `style` of an element that is in a side's colour.
    pub(super) fn style_of(&self, side: Side) -> String {
        sides::style(side, &self.society.setting.stage.rulebook)
    }

    pub(super) fn read(folder: &Folder, society: &'a Society, summary: &'a Summary) -> Result<Self, Error> {
        let kinds: Vec<Name> = society.setting.stage.rulebook.key_events().collect();
        let mut events = Vec::new();
        let mut places = Vec::new();
        let mut deeds = Vec::new();
        let mut deed_count = 0;
        folder.read_each("events", |event: Event| {
            if kinds.contains(&event.kind) {
                events.push(Entry::from(&event));
                places.push(event.place);
            }
            if event.data["text"].is_string() {
                deed_count += 1;
                if deeds.len() < MAX_ROWS {
                    deeds.push(event);
                }
            }
        })?;
        let mut stories = Vec::new();
        folder.read_each("stories", |line: StoryLine| {
            let reporters = line.story.reporters.len();
            stories.push(StoryRow { entry: Entry::from(&line), status: line.story.status, reporters });
        })?;
        let mut teams = TeamData::default();
        folder.read_each("teams", |team| teams.add(team))?;

        let score = |claims: Vec<Entry>| coverage::score(&events, &claims, &kinds, coverage::WINDOW);
        let by_reports = score(folder.read("reports")?);
        let by_stories = score(stories.iter().map(|story| story.entry.clone()).collect());
        let scores = folder.read("scores")?;
        // A run without incidents has no such file.
        let mut incidents: Vec<IncidentLine> = if summary.metrics.count("incidents.total") > 0.0
            && !society.setting.stage.rulebook.incidents.is_empty()
        {
            folder.read("incidents")?
        } else {
            Vec::new()
        };
        incidents.sort_by_key(|incident| incident.time);
        let mut sides: BTreeMap<AgentId, Side> =
            society.agents().map(|agent| (agent.id, agent.side)).collect();
        if summary.metrics.count("agents.joined") > 0.0 {
            folder.read_each("agents", |AgentLine { agent }| _ = sides.insert(agent.name, agent.side))?;
        }
        let has_news = society.agents().any(|agent| agent.offers.contains(&Offer::REPORTER))
            || summary.metrics.count("reports") + summary.metrics.count("stories") > 0.0;
        Ok(Self {
            has_news,
            sides,
            deeds,
            deed_count,
            society,
            summary,
            kinds,
            events,
            places,
            stories,
            scores,
            teams,
            incidents,
            by_reports,
            by_stories,
        })
    }
}

impl TeamData {
    fn add(&mut self, team: TeamLine) {
        let outcomes = self.by_request.entry((team.log.side, team.log.recruit.request)).or_default();
        outcomes.asked += 1;
        outcomes.nobody_free += usize::from(team.outcome == TeamOutcome::NoTeam);
        outcomes.not_needed += usize::from(
            team.log.terms.is_none()
                && matches!(
                    team.outcome,
                    TeamOutcome::NotWorthIt | TeamOutcome::Needless | TeamOutcome::Cancelled
                ),
        );
        outcomes.declined += usize::from(team.outcome == TeamOutcome::Declined);
        outcomes.formed += usize::from(team.log.terms.is_some());
        outcomes.succeeded += usize::from(team.outcome == TeamOutcome::Succeeded);
        if !team.log.outputs.is_empty() {
            self.deliveries.insert(team.log.recruit.request, team.log.outputs.clone());
        }
        self.earliest.insert((team.log.time, self.count), team);
        self.count += 1;
        if self.earliest.len() > MAX_ROWS {
            self.earliest.pop_last();
        }
    }
}
