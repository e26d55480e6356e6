//! Records every report and story, whoever sent it, and scores them against the events.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_agents::messages::{Report, Story};
use greenroom_agents::runtime::{Envelope, MAX_LISTED_AGENTS, Offer};
use greenroom_world::{AgentId, Event, Name, Scene, Side};

use crate::metrics::Owner;
use crate::records::coverage::{Coverage, Entry};
use crate::records::lines::{ReportLine, StoryLine};
use crate::records::{Observer, Records, Revision, coverage};
use crate::society::Society;

/// The observer that writes `reports.jsonl` and `stories.jsonl`, and the metrics of their coverage.
pub struct News {
    /// The kinds of event that are scored.
    key_kinds: Vec<Name>,
    /// The kinds of event whose subject is a body that died.
    death_kinds: Vec<Name>,
    /// The names of the sides and objects. Except in a death, a subject with such a name is not an agent.
    non_agent_subjects: BTreeSet<Name>,
    events: Vec<Entry>,
    reports: Vec<Entry>,
    /// The stories as last worded, in order of first publication.
    stories: Vec<Entry>,
    /// The last wording of each of `stories`.
    wordings: Vec<Revision>,
    /// The index in `stories` of each editor's story with each id.
    story_indices: BTreeMap<(Name, u64), usize>,
    /// How often a story's kind or player had to be changed.
    corrections: usize,
    /// How many stories name each player. Empty in a society that is too large to list.
    named: BTreeMap<Name, usize>,
    /// The group of each agent that has sent a report, or that offers the reporter's role.
    reporters: BTreeMap<Name, Name>,
    /// The group of each agent that has sent a story, or that offers the editor's role.
    editors: BTreeMap<Name, Name>,
}

impl News {
    /// The observer for one run of `society`.
    pub fn new(society: &Society) -> Self {
        let stage = &society.setting.stage;
        let groups = |offer| {
            let offering = society.agents().filter(|agent| agent.offers.contains(&offer));
            offering.map(|agent| (agent.id.name(), agent.group)).collect()
        };
        let is_listed = society.agents().count() <= MAX_LISTED_AGENTS;
        let players =
            society.agents().filter(|agent| is_listed && agent.has_body && agent.side != Side::Green);
        let deaths = stage.rulebook.events.iter().filter(|event| event.is_death);
        let objects = stage.objects.iter().map(|object| object.subject());
        Self {
            key_kinds: stage.rulebook.key_events().collect(),
            death_kinds: deaths.map(|event| event.name).collect(),
            non_agent_subjects: objects
                .chain(Side::PLAYING.iter().chain(&stage.rulebook.sides).map(|side| side.name()))
                .collect(),
            events: Vec::new(),
            reports: Vec::new(),
            stories: Vec::new(),
            wordings: Vec::new(),
            story_indices: BTreeMap::new(),
            corrections: 0,
            named: players.map(|player| (player.id.name(), 0)).collect(),
            reporters: groups(Offer::REPORTER),
            editors: groups(Offer::EDITOR),
        }
    }

    /// Records a new story, or a new wording of one that the same editor has published.
    fn record_story(&mut self, story: &Story, envelope: &Envelope, records: &mut Records) {
        let source = envelope.from.id.name();
        let index = *self.story_indices.entry((source, story.id)).or_insert(self.stories.len());
        let earlier = self.stories.get(index).cloned();
        let first_published = earlier.as_ref().map_or(envelope.time, |earlier| earlier.time);
        let line = StoryLine::new(story, first_published, source);
        let entry = Entry::from(&line);
        let wording = records.write_revision("stories", &line);
        if let Some(earlier) = earlier {
            let was_misnamed = earlier.player.is_some() && earlier.player != entry.player;
            if earlier.kind != entry.kind || was_misnamed {
                self.corrections += 1;
            }
            self.stories[index] = entry;
            self.wordings[index] = wording;
        } else {
            self.stories.push(entry);
            self.wordings.push(wording);
        }
    }

    /// Counts for each player the stories that have it as their player, their subject or both.
    fn count_names(&self, records: &mut Records) {
        let mut named = self.named.clone();
        for story in &self.stories {
            let mut names = BTreeSet::from_iter(story.player.map(AgentId::name));
            if self.death_kinds.contains(&story.kind) || !self.non_agent_subjects.contains(&story.subject) {
                names.insert(story.subject);
            }
            for name in names {
                named.entry(name).and_modify(|count| *count += 1);
            }
        }
        for (player, &count) in &named {
            records.set_for(Owner::Agent, "named", player.as_str(), count as f64);
        }
    }

    /// Sets the metrics of `stream`, which is `reports` or `stories`: in all, by kind of event, and by the group of
    /// the source where there are several groups.
    fn set_coverage(
        &self,
        stream: &str,
        claims: &[Entry],
        groups: &BTreeMap<Name, Name>,
        records: &mut Records,
    ) {
        let score =
            |claims: &[Entry]| coverage::score(&self.events, claims, &self.key_kinds, coverage::WINDOW);
        let overall = score(claims);
        for (metric, value) in coverage_metrics(stream, claims, &overall) {
            records.set(&metric, value);
        }
        for (kind, measures) in &overall.by_kind {
            records.set_for(Owner::Kind, "events", kind.as_str(), measures.events as f64);
            records.set_for(Owner::Kind, "coverage", &format!("{kind}.{stream}"), measures.coverage);
        }
        let mut by_group: BTreeMap<Name, Vec<Entry>> =
            groups.values().map(|&group| (group, Vec::new())).collect();
        if by_group.len() < 2 {
            return;
        }
        for claim in claims {
            if let Some(group) = claim.source.and_then(|source| groups.get(&source)) {
                by_group.entry(*group).or_default().push(claim.clone());
            }
        }
        for (group, group_claims) in by_group {
            for (metric, value) in coverage_metrics(stream, &group_claims, &score(&group_claims)) {
                records.set_for(Owner::Group, &metric, group.as_str(), value);
            }
        }
    }
}

/// The name and value of each metric of some reports or stories.
fn coverage_metrics(stream: &str, claims: &[Entry], coverage: &Coverage) -> [(String, Option<f64>); 6] {
    [
        (stream.to_owned(), Some(claims.len() as f64)),
        (format!("coverage.{stream}"), coverage.all.coverage),
        (format!("net.{stream}"), coverage.all.net),
        (format!("false.{stream}"), Some(coverage.all.r#false as f64)),
        (format!("misnamed.{stream}"), Some(coverage.all.misnamed as f64)),
        (format!("delay.{stream}"), coverage.delay),
    ]
}

impl Observer for News {
    fn event(&mut self, event: &Event, _: &mut Records) {
        if self.key_kinds.contains(&event.kind) {
            self.events.push(Entry::from(event));
        }
    }

    fn message(&mut self, envelope: &Envelope, records: &mut Records) {
        let sender = &envelope.from;
        if let Some(Report(claim)) = envelope.open() {
            let line = ReportLine::new(claim, envelope);
            records.write("reports", &line);
            self.reports.push(Entry::from(&line));
            self.reporters.insert(sender.id.name(), sender.group);
        } else if let Some(story) = envelope.open::<Story>() {
            self.record_story(story, envelope, records);
            self.editors.insert(sender.id.name(), sender.group);
        }
    }

    fn finish(&mut self, _: &Scene, records: &mut Records) {
        records.keep_revisions("stories", self.wordings.iter());
    }

    fn measure(&self, _: &Scene, records: &mut Records) {
        self.count_names(records);
        records.set("stories.corrected", self.corrections as f64);
        records.set("stories.withdrawn", self.stories.iter().filter(|story| story.withdrawn).count() as f64);
        records.set("events.key", self.events.len() as f64);
        self.set_coverage("reports", &self.reports, &self.reporters, records);
        self.set_coverage("stories", &self.stories, &self.editors, records);
    }
}
