//! The table that `greenroom run` and `greenroom serve` print when a run ends.

use std::path::Path;

use greenroom_agents::runtime::Offer;
use greenroom_engine::metrics::{Metrics, Owner, is_roles_metric};
use greenroom_engine::replay;
use greenroom_engine::report::{clock, percent, seconds, standings};
use greenroom_engine::society::Society;
use greenroom_engine::summary::{RepeatsFrom, Summary};
use greenroom_world::Name;
use serde_json::{Value, json};

use super::output::{Output, table};

/// How many of the metrics that plug-ins made are shown.
const MAX_ROLE_METRICS: usize = 12;
/// Those metrics are rounded to four decimals.
const ROUNDING_FACTOR: f64 = 1e4;
/// The label and metric of each count that is shown only if it is not 0.
const RARE_COUNTS: [(&str, &str); 9] = [
    ("Restarts", "agents.restarts"),
    ("Joined", "agents.joined"),
    ("Left", "agents.left"),
    ("Refused", "agents.rejected"),
    ("Undeliverable", "messages.undeliverable"),
    ("Over the cap", "messages.dropped"),
    ("Lost in transit", "messages.lost"),
    ("Out of reach", "messages.unreachable"),
    ("Not delivered", "bulletins.undelivered"),
];

/// The output of a finished run whose records are in `folder`.
pub(super) fn output(society: &Society, summary: &Summary, folder: &Path, prints_json: bool) -> Output {
    let mut rows = Rows::default();
    rows.add_result(society, summary);
    rows.add_news(society, &summary.metrics);
    rows.add_teams(&summary.metrics);
    rows.add_models(&summary.metrics);
    rows.add_mishaps(summary);
    rows.add_role_metrics(&summary.metrics);
    let with_answers =
        if summary.repeats_from == Some(RepeatsFrom::Answers) { ", with its recorded answers" } else { "" };
    rows.add("Digest", format!("{} (seed {}{with_answers})", summary.digest, summary.seed));
    let replay_hint =
        if folder.join(replay::FILE).exists() { ", or give it to `greenroom replay`" } else { "" };
    rows.add("Records", format!("{} (open report.html{replay_hint})", folder.display()));

    let mut lines = vec![String::new()];
    lines.extend(table("", &rows.0));
    // As a JSON value, the summary of a large society takes several times the memory of the run.
    let json = if prints_json { json!(summary) } else { Value::Null };
    Output { lines, json, is_success: summary.is_whole() }
}

/// Rows of a label and a value.
#[derive(Default)]
struct Rows(Vec<Vec<String>>);

impl Rows {
    fn add(&mut self, label: &str, value: String) {
        self.0.push(vec![label.to_owned(), value]);
    }

    fn add_result(&mut self, society: &Society, summary: &Summary) {
        let warning = if summary.cut_short { ", CUT SHORT" } else { "" };
        self.add("Played", format!("{}{warning}", clock(summary)));
        let has_incidents = !society.setting().stage.rulebook.incidents.is_empty();
        if has_incidents {
            self.add_incidents(&summary.metrics);
        }
        let scores: Vec<String> = match &standings(society, summary)[..] {
            [(_, only)] if has_incidents => vec![only.to_string()],
            standings => standings.iter().map(|(name, score)| format!("{name} {score}")).collect(),
        };
        if !scores.is_empty() {
            self.add("Score", scores.join(", "));
        }
    }

    fn add_incidents(&mut self, metrics: &Metrics) {
        let [total, resolved, lost, botched, reported] = ["total", "resolved", "lost", "botched", "reported"]
            .map(|count| metrics.count(&format!("incidents.{count}")));
        let open = total - resolved - lost;
        let expired = lost - botched;
        self.add(
            "Incidents",
            format!("{total}: {resolved} resolved, {botched} botched, {expired} expired, {open} open"),
        );
        let [to_story, to_team] =
            ["story", "team"].map(|step| seconds(metrics.get(&format!("incidents.seconds_to_{step}"))));
        self.add(
            "Response",
            format!("{reported} reported; on average {to_story} to a story and {to_team} to a team"),
        );
    }

    /// The key events and their coverage. In a society that does not report, the events are counted by kind instead.
    fn add_news(&mut self, society: &Society, metrics: &Metrics) {
        let key_kinds: Vec<Name> = society.setting().stage.rulebook.key_events().collect();
        if key_kinds.is_empty() {
            return;
        }
        let events = metrics.count("events.key");
        if !has_reporting(society, metrics) {
            let events_of = |kind: &Name| metrics.of(Owner::Kind, "events", kind.as_str()).unwrap_or(0.0);
            let by_kind: Vec<String> =
                key_kinds.iter().map(|kind| format!("{} {kind}", events_of(kind))).collect();
            self.add("Key events", format!("{events}: {}", by_kind.join(", ")));
            return;
        }
        self.add("Key events", events.to_string());
        self.add("Reports", describe_coverage(metrics, "reports", None));
        // Together, several editors are scored as the best of them on each event, which no audience hears.
        // Each group of editors therefore gets a row of its own.
        let editor_groups: Vec<&str> =
            metrics.iter().filter_map(|(name, _)| name.strip_prefix("net.stories.")).collect();
        if editor_groups.is_empty() {
            self.add("Stories", describe_coverage(metrics, "stories", None));
        }
        for group in editor_groups {
            self.add("Stories", format!("{} ({group})", describe_coverage(metrics, "stories", Some(group))));
        }
    }

    fn add_teams(&mut self, metrics: &Metrics) {
        let requested = metrics.count("teams.requested");
        let formed = metrics.count("teams.formed");
        let succeeded = metrics.count("teams.succeeded");
        if requested > 0.0 {
            let needless = metrics.count("teams.needless");
            let aside = if needless > 0.0 { format!(" ({needless} needlessly)") } else { String::new() };
            let wasted = metrics
                .get("teams.wasted")
                .map(|wasted| format!(", {wasted} sent to nothing"))
                .unwrap_or_default();
            self.add(
                "Teams",
                format!("{requested} requested{aside}, {formed} formed, {succeeded} succeeded{wasted}"),
            );
        }
    }

    fn add_models(&mut self, metrics: &Metrics) {
        let [questions, retries, tokens, cached] = ["questions", "retries", "tokens", "cached_tokens"]
            .map(|count| metrics.count(&format!("model.{count}")));
        if questions > 0.0 {
            let aside = if cached > 0.0 { format!(" ({cached} from the cache)") } else { String::new() };
            self.add("Models", format!("{questions} questions, {retries} retries, {tokens} tokens{aside}"));
        }
    }

    /// The `RARE_COUNTS`, and the failures.
    fn add_mishaps(&mut self, summary: &Summary) {
        for (label, metric) in RARE_COUNTS {
            let count = summary.metrics.count(metric);
            if count > 0.0 {
                self.add(label, count.to_string());
            }
        }
        for failure in &summary.failures {
            match failure.agent {
                Some(agent) if failure.key.is_none() && !failure.ends_run => {
                    let last_line = failure.cause.lines().last().unwrap_or_default();
                    self.add("Retired", format!("{agent} at tick {}: {last_line}", failure.tick));
                }
                _ => self.add("Failed", failure.cause.clone()),
            }
        }
    }

    fn add_role_metrics(&mut self, metrics: &Metrics) {
        let mut role_metrics = metrics.iter().filter(|(name, _)| is_roles_metric(name));
        for (name, value) in role_metrics.by_ref().take(MAX_ROLE_METRICS) {
            match value {
                Some(value) => {
                    self.add(name, ((value * ROUNDING_FACTOR).round() / ROUNDING_FACTOR).to_string())
                }
                None => self.add(name, "n/a".to_owned()),
            }
        }
        let left_out = role_metrics.count();
        if left_out > 0 {
            self.add("...", format!("{left_out} more metrics in run.json"));
        }
    }
}

/// Whether any report or story was sent, or any agent was meant to send one.
fn has_reporting(society: &Society, metrics: &Metrics) -> bool {
    let is_reporting_role = |offer: &Name| [Offer::REPORTER, Offer::EDITOR].contains(offer);
    metrics.count("reports") + metrics.count("stories") > 0.0
        || society.agents().any(|agent| agent.offers.iter().any(is_reporting_role))
}

/// The number and the measures of `stream`, which is `reports` or `stories`, from one group or from all.
fn describe_coverage(metrics: &Metrics, stream: &str, group: Option<&str>) -> String {
    let value = |metric: &str| match group {
        Some(group) => metrics.of(Owner::Group, metric, group),
        None => metrics.get(metric),
    };
    let measure = |measure: &str| value(&format!("{measure}.{stream}"));
    format!(
        "{}: coverage {}, net {}, {} false, {} misnamed",
        value(stream).unwrap_or(0.0),
        percent(measure("coverage")),
        percent(measure("net")),
        measure("false").unwrap_or(0.0),
        measure("misnamed").unwrap_or(0.0)
    )
}
