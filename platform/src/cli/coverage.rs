//! `greenroom coverage`, which scores a file of reports or stories against a file of events.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use clap::Args;
use greenroom_config::Error;
use greenroom_engine::records::coverage::{Entry, Measures};
use greenroom_engine::records::{RunFolder, coverage, lines};
use greenroom_engine::registry::Registry;
use greenroom_engine::report::percent;
use greenroom_world::games::Rulebook;
use greenroom_world::{Name, Problem, Span, Time};
use serde_json::json;

use super::output::{Output, table};

#[derive(Args)]
pub(super) struct CoverageArgs {
    /// What happened: a run's events.jsonl
    events: PathBuf,
    /// What was claimed: its reports.jsonl or stories.jsonl
    claims: PathBuf,
    /// How long after an event a claim may first notice it [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, allow_negative_numbers = true)]
    window: Option<Span>,
    /// The kinds of event to count, with commas between [default: the run's key events, or else the games']
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    kinds: Option<Vec<String>>,
}

fn parse_seconds(text: &str) -> Result<Span, &'static str> {
    let time = text.parse().ok().and_then(Time::from_seconds).ok_or("give a number of seconds, 0 or more")?;
    Ok(time - Time::START)
}

pub(super) fn coverage(registry: &Registry, args: &CoverageArgs) -> Result<Output, Error> {
    let events_run = RunFolder::open(&args.events)?;
    let claims_run = RunFolder::open(&args.claims)?;
    // A run that is still playing writes each event before the claims about it, so the claims are read first.
    let claims = lines::read_claims(&args.claims, claims_run.as_ref())?;
    let events = lines::read_events(&args.events, events_run.as_ref())?;

    let mut runs: Vec<&RunFolder> = events_run.iter().chain(&claims_run).collect();
    runs.dedup_by_key(|run| &run.path);
    for run in &runs {
        run.warn_if_incomplete();
    }
    let present: BTreeSet<Name> = events.iter().chain(&claims).map(|entry| entry.kind).collect();
    let key_kinds = match runs.iter().find_map(|run| run.key_events.clone()) {
        Some(kinds) => kinds,
        None => key_kinds_of_games(registry, &present),
    };
    let kinds = match &args.kinds {
        Some(listed) => listed_kinds(listed)?,
        None => key_kinds.clone(),
    };
    warn_of_look_alikes(&events, &claims);
    for kind in kinds.iter().filter(|kind| !key_kinds.contains(kind) && !present.contains(kind)) {
        tracing::warn!(
            "neither file has anything of the kind `{}`",
            greenroom_config::files::printable(kind.as_str())
        );
    }

    let window = args.window.unwrap_or(coverage::WINDOW);
    let score = |claims: &[Entry]| coverage::score(&events, claims, &kinds, window);
    let scored = score(&claims);
    let mut json = json!(scored);
    let mut rows =
        vec![["kind", "events", "coverage", "false", "misnamed", "net"].map(String::from).to_vec()];
    rows.extend(scored.by_kind.iter().map(|(kind, measures)| row(kind.as_str(), measures)));
    rows.push(row("all", &scored.all));
    if let Some(run) = &claims_run {
        for (group, group_claims) in split_by_group(&claims, run) {
            let measures = score(&group_claims).all;
            rows.push(row(&format!("all, by {group}"), &measures));
            json["by_group"][group.as_str()] = json!(measures);
        }
    }
    if !runs.is_empty() {
        json["complete"] = runs.iter().all(|run| run.is_complete).into();
    }
    Ok(Output::new(table("", &rows), json))
}

/// For files that come from no run's folder: the key events of each game of which they have one.
fn key_kinds_of_games(registry: &Registry, present: &BTreeSet<Name>) -> Vec<Name> {
    let mut games: Vec<&Rulebook> = registry.games.iter().map(|(.., game)| &*game.standard).collect();
    let is_played = |game: &&Rulebook| game.key_events().any(|kind| present.contains(&kind));
    // A game of which neither file has anything would add only empty rows.
    if games.iter().any(is_played) {
        games.retain(is_played);
    }
    games.into_iter().flat_map(Rulebook::key_events).collect()
}

fn listed_kinds(listed: &[String]) -> Result<Vec<Name>, Problem> {
    let kinds: Vec<Name> =
        listed.iter().map(|kind| kind.trim()).filter(|kind| !kind.is_empty()).map(Name::new).collect();
    if kinds.is_empty() {
        return Err(Problem::new("--kinds lists no kind").help("give some, such as flag-take,flag-capture"));
    }
    Ok(kinds)
}

/// The claims of each group of sources, which the run also scores apart. Empty unless there are several.
fn split_by_group(claims: &[Entry], run: &RunFolder) -> BTreeMap<Name, Vec<Entry>> {
    let sources: BTreeSet<Name> = claims.iter().filter_map(|claim| claim.source).collect();
    let groups = run.groups_of(&sources);
    let mut by_group: BTreeMap<Name, Vec<Entry>> = BTreeMap::new();
    for claim in claims {
        if let Some(group) = claim.source.and_then(|source| groups.get(&source)) {
            by_group.entry(*group).or_default().push(claim.clone());
        }
    }
    if by_group.len() < 2 {
        by_group.clear();
    }
    by_group
}

fn row(name: &str, measures: &Measures) -> Vec<String> {
    let Measures { events, coverage, r#false, misnamed, net, .. } = measures;
    vec![
        name.to_owned(),
        events.to_string(),
        percent(*coverage),
        r#false.to_string(),
        misnamed.to_string(),
        percent(*net),
    ]
}

/// Names must agree exactly, so a slip of case or spacing would silently cost credit.
fn warn_of_look_alikes(events: &[Entry], claims: &[Entry]) {
    let normalise =
        |name: &Name| name.as_str().to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    let event_names = names_in(events);
    let by_normal_form: BTreeMap<String, &Name> =
        event_names.iter().map(|name| (normalise(name), name)).collect();
    for claimed in names_in(claims).difference(&event_names) {
        if let Some(meant) = by_normal_form.get(&normalise(claimed)) {
            tracing::warn!(
                "the claims have {claimed:?} where the events have {meant:?}, and those do not match"
            );
        }
    }
}

/// Every kind, subject and player that the entries name.
fn names_in(entries: &[Entry]) -> BTreeSet<Name> {
    let mut names = BTreeSet::new();
    for entry in entries {
        names.insert(entry.kind);
        names.insert(entry.subject);
        if let Some(player) = entry.player {
            names.insert(player.name());
        }
    }
    names
}
