//! A model as an editor. It is shown the latest reports, and publishes, corrects and withdraws stories.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use greenroom_world::{AgentId, Name, Time};
use serde_json::{Map, Value, json};

use super::conversation::Briefing;
use super::shape::{Field, Shape};
use super::{describe_claim, read_list};
use crate::messages::{Claim, Story, Sweep};
use crate::runtime::{Context, Offer, Setup};

const PROMPT: &str = include_str!("prompts/editor.txt");
/// These bound the length of a question. New reports beyond the first wait for the next one.
const MAX_NEW_REPORTS: usize = 30;
const MAX_EARLIER_ITEMS: usize = 12;
/// How many reports and stories it remembers, from which to show those on the same subjects.
const MAX_REMEMBERED: usize = 200;
const CONFIDENCES: [f64; 6] = [0.5, 0.6, 0.7, 0.8, 0.9, 1.0];

#[derive(Default)]
pub(super) struct EditorJob {
    /// The reports that the model has not been shown, oldest first.
    new_reports: VecDeque<Heard>,
    /// Those that it has, oldest first.
    earlier_reports: VecDeque<Heard>,
    /// Who has seen nothing wrong at a site of which there was a report, and when. The model has not been shown these.
    all_clear: BTreeMap<(Name, AgentId), Time>,
    /// The stories that stand, by id.
    stories: BTreeMap<u64, Story>,
}

struct Heard {
    source: AgentId,
    claim: Claim,
}

impl Heard {
    fn describe(&self) -> Value {
        let mut described = describe_claim(&self.claim);
        described["source"] = json!(self.source);
        described["basis"] = json!(self.claim.basis);
        described
    }
}

impl EditorJob {
    /// Subscribes to sweeps where there are any, and gives the standard prompt.
    pub(super) fn prepare(setup: &mut Setup) -> &'static str {
        if !setup.setting.stage.rulebook.incidents.is_empty() {
            setup.offers.push(Offer::SWEEPS);
        }
        PROMPT
    }

    pub(super) fn hear_report(&mut self, claim: &Claim, source: AgentId, now: Time) {
        let claim = Claim { at: Some(claim.noticed(now)), ..claim.clone() };
        self.new_reports.push_back(Heard { source, claim });
    }

    /// Keeps a sweep only where it contradicts the last report of a site, which was that something is wrong there.
    pub(super) fn hear_sweep(&mut self, sweep: &Sweep, source: AgentId, cx: &Context) {
        let incidents = &cx.setting().stage.rulebook.incidents;
        for &site in &sweep.clear {
            let latest = self.reports().rev().find(|heard| heard.claim.subject == site);
            let is_contradicted = latest.is_some_and(|heard| {
                incidents.contains_key(&heard.claim.kind) && heard.claim.at < Some(sweep.since)
            });
            if is_contradicted && self.all_clear.len() < MAX_EARLIER_ITEMS {
                self.all_clear.entry((site, source)).or_insert(sweep.since);
            }
        }
    }

    pub(super) fn has_news(&self) -> bool {
        !self.new_reports.is_empty()
    }

    fn reports(&self) -> impl DoubleEndedIterator<Item = &Heard> {
        self.earlier_reports.iter().chain(&self.new_reports)
    }

    pub(super) fn brief(&mut self, cx: &Context) -> Briefing {
        let count = if cx.is_run_over() { MAX_REMEMBERED } else { MAX_NEW_REPORTS };
        let new: Vec<Heard> = self.new_reports.drain(..count.min(self.new_reports.len())).collect();
        let all_clear = std::mem::take(&mut self.all_clear);
        let mut subjects: BTreeSet<Name> = new.iter().map(|heard| heard.claim.subject).collect();
        subjects.extend(all_clear.keys().map(|&(site, _)| site));
        let is_relevant = |claim: &Claim| subjects.contains(&claim.subject);
        let earlier = latest(self.earlier_reports.iter().filter(|heard| is_relevant(&heard.claim)));
        let stories = latest(self.stories.values().filter(|story| is_relevant(&story.claim)));

        let describe_story = |story: &&Story| {
            let mut described = describe_claim(&story.claim);
            described["id"] = story.id.into();
            described
        };
        let describe_clear =
            |(&(site, source), at): (_, &Time)| json!({ "at": at, "subject": site, "source": source });
        let mut data = json!({
            "kinds_of_event": describe_kinds(cx),
            "your_stories": Vec::from_iter(stories.iter().map(describe_story)),
            "earlier_reports": Vec::from_iter(earlier.iter().map(|heard| heard.describe())),
            "new_reports": Vec::from_iter(new.iter().map(Heard::describe)),
        });
        if !all_clear.is_empty() {
            data["saw_nothing_there"] = all_clear.iter().map(describe_clear).collect();
        }
        let claims: Vec<&Claim> = earlier.into_iter().chain(&new).map(|heard| &heard.claim).collect();
        let ids: Vec<u64> = stories.iter().map(|story| story.id).collect();
        let fields = answer_fields(&claims, &ids, new.len(), cx);

        self.earlier_reports.extend(new);
        self.earlier_reports.drain(..self.earlier_reports.len().saturating_sub(MAX_REMEMBERED));
        Briefing { data, fields }
    }

    pub(super) fn obey(&mut self, answer: &Value, cx: &mut Context) -> Result<(), String> {
        for mut fields in read_list::<Map<String, Value>>(answer, "stories")? {
            let id =
                fields.get("id").and_then(Value::as_f64).map_or_else(|| cx.next_number(), |id| id as u64);
            fields.insert("id".into(), id.into());
            let mut story: Story =
                serde_json::from_value(fields.into()).map_err(|error| error.to_string())?;
            self.add_sources(&mut story);
            self.stories.insert(id, story.clone());
            cx.publish(story);
        }
        for id in read_list::<f64>(answer, "withdraw")? {
            if let Some(story) = self.stories.remove(&(id as u64)) {
                cx.publish(Story { withdrawn: true, ..story });
            }
        }
        while self.stories.len() > MAX_REMEMBERED {
            self.stories.pop_first();
        }
        Ok(())
    }

    /// Gives a story the place, the data and the basis of the report that it repeats, if it repeats one.
    fn add_sources(&self, story: &mut Story) {
        let Claim { kind, subject, at, .. } = story.claim;
        let is_same = |heard: &&Heard| heard.claim.kind == kind && heard.claim.subject == subject;
        let gap =
            |heard: &Heard| heard.claim.at.unwrap_or_default().tick().abs_diff(at.unwrap_or_default().tick());
        let Some(nearest) = self.earlier_reports.iter().filter(is_same).min_by_key(|heard| gap(heard)) else {
            return;
        };
        story.claim = Claim { at, player: story.claim.player, ..nearest.claim.clone() };
        story.reporters = vec![nearest.source];
    }
}

/// The last few items, in their order.
fn latest<T>(items: impl DoubleEndedIterator<Item = T>) -> Vec<T> {
    let mut last: Vec<T> = items.rev().take(MAX_EARLIER_ITEMS).collect();
    last.reverse();
    last
}

/// Each of the game's kinds of event, with the change that it makes to its subject.
fn describe_kinds(cx: &Context) -> Map<String, Value> {
    let mut kinds = Map::new();
    for kind in cx.setting().stage.rulebook.events.iter().filter(|kind| kind.key) {
        let mut about = kind.change.map(|(from, to)| format!("{from} to {to}")).unwrap_or_default();
        if kind.scores {
            about += " (changes the score)";
        }
        kinds.insert(kind.name.to_string(), about.trim().into());
    }
    kinds
}

/// A story can be of any of the game's kinds, but only of a subject, a player and a time that a report has named.
fn answer_fields(claims: &[&Claim], ids: &[u64], new_count: usize, cx: &Context) -> Vec<Field> {
    let kinds = claims.iter().map(|claim| claim.kind).chain(cx.setting().stage.rulebook.key_events());
    let story = Shape::of_message::<Story>([
        ("kind", Shape::one_of(kinds)),
        ("subject", Shape::one_of(claims.iter().map(|claim| claim.subject))),
        ("player", Shape::one_of_or_null(claims.iter().filter_map(|claim| claim.player))),
        ("at", Shape::one_of(claims.iter().map(|claim| claim.at))),
        ("confidence", Shape::one_of(CONFIDENCES)),
        ("id", Shape::one_of_or_null(ids)),
    ]);
    // A report may show that an event before it went unreported.
    let most_stories = (new_count + 2).min(MAX_NEW_REPORTS);
    let mut fields = vec![Field::new("stories", Shape::list(story, most_stories))];
    if !ids.is_empty() {
        fields.push(Field::new("withdraw", Shape::list(Shape::one_of(ids), ids.len())));
    }
    fields
}
