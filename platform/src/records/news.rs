//! Records every report and story, whoever sent it, and scores them against the events.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_agents::messages::{Report, Story};
use greenroom_agents::runtime::{Envelope, MAX_LISTED_AGENTS, Offer};
use greenroom_world::{Event, Name, Scene, Side};

use super::coverage::{self, Coverage, Entry};
use super::lines::{ReportLine, StoryLine};
use super::{Observer, Records};
use crate::Society;

pub(crate) struct News {
    key_kinds: Vec<Name>,
    events: Vec<Entry>,
    reports: Vec<Entry>,
    /// In order of first publication. Written at the end, since any may still be reworded.
    stories: Vec<StoryLine>,
    story_places: BTreeMap<(Name, u64), usize>,
    /// How often a story's kind or player had to be changed.
    corrections: usize,
    /// For each player, the stories that name it. Empty in a society that is too large to list.
    named: BTreeMap<Name, usize>,
    /// The group of each source, and of each agent that is meant to be one.
    reporters: BTreeMap<Name, Name>,
    editors: BTreeMap<Name, Name>,
}

impl News {
    pub(crate) fn new(society: &Society) -> Self {
        let groups = |offer| {
            let offering = society.agents().filter(|agent| agent.offers.contains(&offer));
            offering.map(|agent| (agent.id.name(), agent.group)).collect()
        };
        let is_listed = society.agents().count() <= MAX_LISTED_AGENTS;
        let players =
            society.agents().filter(|agent| is_listed && agent.has_body && agent.side != Side::Green);
        Self {
            key_kinds: society.setting.stage.rulebook.key_events().collect(),
            events: Vec::new(),
            reports: Vec::new(),
            stories: Vec::new(),
            story_places: BTreeMap::new(),
            corrections: 0,
            named: players.map(|player| (player.id.name(), 0)).collect(),
            reporters: groups(Offer::REPORTER),
            editors: groups(Offer::EDITOR),
        }
    }

    fn score(&self, stream: &str, claims: &[Entry], groups: &BTreeMap<Name, Name>, records: &mut Records) {
        let score =
            |claims: &[Entry]| coverage::score(&self.events, claims, &self.key_kinds, coverage::WINDOW);
        let whole = score(claims);
        put(&whole, stream, records);
        for (kind, tally) in &whole.by_kind {
            records.set(&format!("events.{kind}"), tally.events as f64);
            records.set(&format!("coverage.{kind}.{stream}"), tally.coverage);
        }
        records.set(stream, claims.len() as f64);
        let distinct: BTreeSet<Name> = groups.values().copied().collect();
        for group in distinct.iter().filter(|_| distinct.len() > 1) {
            let own = |claim: &&Entry| claim.source.and_then(|source| groups.get(&source)) == Some(group);
            let (own, suffix) =
                (Vec::from_iter(claims.iter().filter(own).copied()), format!("{stream}.{group}"));
            put(&score(&own), &suffix, records);
            records.set(&suffix, own.len() as f64);
        }
    }
}

fn put(coverage: &Coverage, suffix: &str, records: &mut Records) {
    let all = &coverage.all;
    records.set(&format!("coverage.{suffix}"), all.coverage);
    records.set(&format!("net.{suffix}"), all.net);
    records.set(&format!("false.{suffix}"), all.r#false as f64);
    records.set(&format!("misnamed.{suffix}"), all.misnamed as f64);
    records.set(&format!("delay.{suffix}"), coverage.delay);
}

impl Observer for News {
    fn event(&mut self, event: &Event, _: &mut Records) {
        self.events.extend(self.key_kinds.contains(&event.kind).then(|| Entry::from(event)));
    }

    fn message(&mut self, envelope: &Envelope, records: &mut Records) {
        let (source, group) = (envelope.from.id.name(), envelope.from.group);
        if let Some(Report(claim)) = envelope.open() {
            let line = ReportLine::new(claim, envelope);
            records.write("reports", &line);
            self.reports.push(Entry::from(&line));
            self.reporters.insert(source, group);
        } else if let Some(story) = envelope.open::<Story>() {
            let place = *self.story_places.entry((source, story.id)).or_insert(self.stories.len());
            match self.stories.get_mut(place) {
                Some(line) => {
                    let (before, now) = (&line.story.claim, &story.claim);
                    let is_wrong =
                        before.kind != now.kind || before.player.is_some() && before.player != now.player;
                    self.corrections += usize::from(is_wrong);
                    *line = StoryLine::new(story, line.time, source);
                }
                None => self.stories.push(StoryLine::new(story, envelope.time, source)),
            }
            self.editors.insert(source, group);
        }
    }

    fn finish(&mut self, _: &Scene, records: &mut Records) {
        self.stories.iter().for_each(|line| records.write("stories", line));
        for Story { claim, .. } in self.stories.iter().map(|line| &line.story) {
            for name in claim.player.map(|player| player.name()).into_iter().chain([claim.subject]) {
                self.named.entry(name).and_modify(|count| *count += 1);
            }
        }
        self.named.iter().for_each(|(player, &count)| records.set(&format!("named.{player}"), count as f64));
        records.set("stories.corrected", self.corrections as f64);
        records
            .set("stories.withdrawn", self.stories.iter().filter(|line| line.story.withdrawn).count() as f64);
        records.set("events.key", self.events.len() as f64);
        self.score("reports", &self.reports, &self.reporters, records);
        self.score(
            "stories",
            &self.stories.iter().map(Entry::from).collect::<Vec<_>>(),
            &self.editors,
            records,
        );
    }
}
