//! Indicators by agent, match and time, from CSV files.

use std::collections::BTreeMap;
use std::path::PathBuf;

use greenroom_world::Problem;

use crate::records::behaviour;
use crate::spreadsheet::{Decimal, Spreadsheet};
use crate::study::stats::Sample;

/// As many as a chart has colours.
const MAX_AGENTS: usize = 8;

/// Times and values, in order of time.
pub(super) type Series = Vec<(f64, f64)>;
pub(super) type Matches = BTreeMap<String, Series>;

pub(crate) struct Indicator {
    pub(super) name: String,
    pub(super) agents: BTreeMap<String, Matches>,
}

/// Empty lists mean all.
pub(crate) struct Wanted<'a> {
    pub(crate) indicators: &'a [String],
    pub(crate) agents: &'a [String],
    pub(crate) decimal: Option<Decimal>,
}

/// Each file's matches are its own. One with no `match` column is one match.
pub(crate) fn read(files: &[PathBuf], wanted: &Wanted) -> Result<Vec<Indicator>, Problem> {
    let (mut indicators, mut everybody) = (Vec::<Indicator>::new(), BTreeMap::new());
    for (number, file) in files.iter().enumerate() {
        if files[..number].contains(file) {
            return Err(
                Problem::new(format!("`{}` is named twice", file.display())).help("name each file once")
            );
        }
        let sheet = Spreadsheet::read(&behaviour::file_at(file)?)?;
        let (agent, game) = (sheet.column("agent")?, sheet.column("match").ok());
        let time = sheet.column("time").or_else(|problem| sheet.column("turn").map_err(|_| problem))?;
        let is_indicator = |column: &usize| {
            ![Some(agent), game, Some(time)].contains(&Some(*column))
                && !sheet.headings[*column].is_empty()
                && sheet.has_numbers(*column)
        };
        let mut columns: Vec<usize> = match wanted.indicators {
            [] => (0..sheet.headings.len()).filter(is_indicator).collect(),
            names => names.iter().map(|name| sheet.column(name)).collect::<Result<_, _>>()?,
        };
        let is_unread = |column: &usize| {
            !columns.contains(column)
                && sheet.texts(*column).any(|cell| cell.contains(|letter: char| letter.is_ascii_digit()))
        };
        for column in (0..sheet.headings.len())
            .filter(|column| {
                wanted.indicators.is_empty() && ![Some(agent), game, Some(time)].contains(&Some(*column))
            })
            .filter(is_unread)
        {
            tracing::warn!(
                "{}: the column `{}` is left out, as it is not of numbers",
                sheet.source,
                sheet.headings[column]
            );
        }
        columns.sort_unstable();
        columns.dedup();
        let numbers = sheet.numbers(&[&[time], &columns[..]].concat(), wanted.decimal)?;
        let (agents, games) = (sheet.labels(agent)?, game.map(|column| sheet.labels(column)).transpose()?);
        let mut rows = BTreeMap::<(&str, &str), Vec<(f64, usize)>>::new();
        for (row, name) in agents.iter().enumerate() {
            let when = numbers[0][row].ok_or_else(|| sheet.lacks(row, time))?;
            rows.entry((name, games.as_ref().map_or("", |games| games[row])))
                .or_default()
                .push((when + 0.0, row));
        }
        for ((name, game), mut rows) in rows {
            let is_wanted = wanted.agents.is_empty() || wanted.agents.iter().any(|own| own == name);
            everybody.insert(name.to_owned(), is_wanted);
            rows.sort_by(|a, b| a.0.total_cmp(&b.0));
            if let Some(pair) = rows.windows(2).find(|pair| pair[0].0 == pair[1].0) {
                let problem =
                    sheet.problem_at(pair[1].1, format!("`{name}` has two rows for this time of one match"));
                return Err(problem.help("remove one, or tell matches apart by a column called `match`"));
            }
            for (&column, values) in columns.iter().zip(&numbers[1..]).filter(|_| is_wanted) {
                let place = indicators
                    .iter()
                    .position(|own| own.name == sheet.headings[column])
                    .unwrap_or_else(|| {
                        indicators.push(Indicator {
                            name: sheet.headings[column].clone(),
                            agents: BTreeMap::new(),
                        });
                        indicators.len() - 1
                    });
                let series = rows.iter().filter_map(|&(time, row)| Some((time, values[row]?))).collect();
                indicators[place]
                    .agents
                    .entry(name.to_owned())
                    .or_default()
                    .insert(format!("{number}/{game}"), series);
            }
        }
    }
    check(&everybody, wanted)?;
    let none = || {
        Problem::new("there is no column of numbers to compare")
            .help("add one beside `agent`, `match` and `time`")
    };
    Some(indicators).filter(|indicators| !indicators.is_empty()).ok_or_else(none)
}

fn check(everybody: &BTreeMap<String, bool>, wanted: &Wanted) -> Result<(), Problem> {
    if let Some(stranger) = wanted.agents.iter().find(|agent| !everybody.contains_key(*agent)) {
        return Err(Problem::unknown("agent", stranger, everybody.keys()));
    }
    match everybody.values().filter(|is_wanted| **is_wanted).count() {
        2..=MAX_AGENTS => Ok(()),
        count => Err(Problem::new(format!(
            "it takes from 2 to {MAX_AGENTS} agents to compare, and there are {count}"
        ))
        .help("name each with --agent")),
    }
}

impl Indicator {
    pub(super) fn between(&self, after: f64, until: f64) -> Self {
        let cut = |series: &Series| {
            series.iter().copied().filter(|(time, _)| after < *time && *time <= until).collect()
        };
        let of_agent =
            |matches: &Matches| matches.iter().map(|(name, series)| (name.clone(), cut(series))).collect();
        Self {
            name: self.name.clone(),
            agents: self.agents.iter().map(|(agent, matches)| (agent.clone(), of_agent(matches))).collect(),
        }
    }

    /// Each agent's mean at each time, over the matches that have it.
    pub(super) fn means(&self) -> Vec<Series> {
        let of_agent = |matches: &Matches| {
            let mut points: Series = matches.values().flatten().copied().collect();
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mean = |alike: &[(f64, f64)]| {
                let mut sample = Sample::default();
                alike.iter().for_each(|(_, value)| sample.add(*value));
                Some((alike[0].0, sample.mean()?))
            };
            points.chunk_by(|a, b| a.0 == b.0).filter_map(mean).collect()
        };
        self.agents.values().map(of_agent).collect()
    }
}
