//! `greenroom coverage`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use clap::Args;
use greenroom_world::games::Rulebook;
use greenroom_world::{AgentId, Name, Problem, Span, Time};
use serde_json::json;

use super::output::{Output, table};
use crate::records::coverage::{self, Entry, Measures};
use crate::records::lines;
use crate::report::percent;
use crate::{Error, Platform};

#[derive(Args)]
pub(super) struct CoverageArgs {
    /// What happened: a run's events.jsonl
    events: PathBuf,
    /// What was claimed: its reports.jsonl or stories.jsonl
    claims: PathBuf,
    /// How long after an event a claim may first notice it [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    window: Option<Span>,
    /// The kinds of event to count, with commas between [default: the games' key events]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    kinds: Option<Vec<String>>,
}

fn seconds(text: &str) -> Result<Span, &'static str> {
    let time = text.parse().ok().and_then(Time::from_seconds).ok_or("give a number of seconds, 0 or more")?;
    Ok(time - Time::START)
}

pub(super) fn coverage(platform: &Platform, args: &CoverageArgs) -> Result<Output, Error> {
    let events: Vec<Entry> = lines::read(&args.events, |_| Ok(()))?;
    let claims =
        lines::read(&args.claims, |claim: &Entry| match claim.noticed() <= claim.time {
            true => Ok(()),
            false => Err(Problem::new("`at` is later than `time`")
                .help("a thing is noticed no later than it is claimed")),
        })?;
    let is_there = |kind: Name| events.iter().chain(&claims).any(|entry| entry.kind == kind);
    let games = || platform.games.iter().map(|(.., game)| &*game.standard);
    let key_kinds: Vec<Name> = games().flat_map(Rulebook::key_events).collect();
    let kinds: Vec<Name> = match &args.kinds {
        Some(kinds) => {
            kinds.iter().map(|kind| kind.trim()).filter(|kind| !kind.is_empty()).map(Name::new).collect()
        }
        // A game of which neither file has anything would add only empty rows.
        None if key_kinds.iter().copied().any(is_there) => {
            games().filter(|game| game.key_events().any(is_there)).flat_map(Rulebook::key_events).collect()
        }
        None => key_kinds.clone(),
    };
    if kinds.is_empty() {
        return Err(Problem::new("--kinds lists no kind")
            .help("give some, such as flag-take,flag-capture")
            .into());
    }
    warn_of_look_alikes(&events, &claims);
    for kind in kinds.iter().filter(|&&kind| !key_kinds.contains(&kind) && !is_there(kind)) {
        tracing::warn!("neither file has anything of the kind `{}`", crate::files::printable(kind.as_str()));
    }
    let scored = coverage::score(&events, &claims, &kinds, args.window.unwrap_or(coverage::WINDOW));

    let row = |name: &str, measures: &Measures| {
        let Measures { events, coverage, r#false, misnamed, net, .. } = measures;
        vec![
            name.to_owned(),
            events.to_string(),
            percent(*coverage),
            r#false.to_string(),
            misnamed.to_string(),
            percent(*net),
        ]
    };
    let mut rows =
        vec![["kind", "events", "coverage", "false", "misnamed", "net"].map(String::from).to_vec()];
    rows.extend(scored.by_kind.iter().map(|(kind, measures)| row(kind.as_str(), measures)));
    rows.push(row("all", &scored.all));
    Ok(Output::new(table("", &rows), json!(scored)))
}

/// Names must agree exactly, so a slip of case or spacing would cost credit without a word.
fn warn_of_look_alikes(events: &[Entry], claims: &[Entry]) {
    let names = |entries: &[Entry]| -> BTreeSet<Name> {
        entries
            .iter()
            .flat_map(|entry| [Some(entry.kind), Some(entry.subject), entry.player.map(AgentId::name)])
            .flatten()
            .collect()
    };
    let gist =
        |name: &Name| name.as_str().to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    let real = names(events);
    let by_gist: BTreeMap<String, &Name> = real.iter().map(|name| (gist(name), name)).collect();
    for claimed in names(claims).difference(&real) {
        if let Some(meant) = by_gist.get(&gist(claimed)) {
            tracing::warn!(
                "the claims have {claimed:?} where the events have {meant:?}, and those do not match"
            );
        }
    }
}
