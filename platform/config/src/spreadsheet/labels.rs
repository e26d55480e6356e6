//! The texts that say which rows belong together: the names of agents, matches and sides.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use greenroom_world::Problem;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_width::UnicodeWidthChar;
use xxhash_rust::xxh3::xxh3_128;

use super::Row;

const MAX_LABELS: usize = 1_000_000;
const MAX_LABEL_BYTES: usize = 500;
/// So many of the agents that were not asked for are remembered, to be suggested after a misspelling.
const MAX_SUGGESTIONS: usize = 1_000;
const TOTALS: [&str; 6] = ["total", "totals", "grand total", "sum", "average", "mean"];

/// A name in Unicode's composed form, in which `é` is one character however it was typed.
pub type Label = Rc<str>;

fn composed(text: &str) -> Label {
    text.nfc().collect::<String>().into()
}

/// A name without the differences that are likely to be slips: case, width, spacing, invisible characters, a
/// last full stop, and the ways to write one whole number.
fn folded(text: &str) -> String {
    let visible: String = text.nfkc().filter(|&letter| !is_invisible(letter)).collect();
    let words = visible.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let whole = words.strip_suffix(".0").unwrap_or(&words);
    if whole.bytes().all(|byte| byte.is_ascii_digit()) {
        return whole.trim_start_matches('0').to_owned();
    }
    words.trim_end_matches('.').to_owned()
}

/// Accents and vowel signs have no width of their own either, but they tell names apart.
fn is_invisible(letter: char) -> bool {
    letter.width().unwrap_or(0) == 0 && !letter.is_whitespace() && !is_combining_mark(letter)
}

fn similar_names_error(row: &Row, one: &str, other: &str) -> Problem {
    let mut problem = row.problem(format!("`{one}` may or may not be the same as `{other}`"));
    problem = problem.help("spell them alike, or rename one");
    if one.to_lowercase() != other.to_lowercase() && !(one.is_ascii() && other.is_ascii()) {
        problem =
            problem.also(format!("they are `{}` and `{}`", one.escape_default(), other.escape_default()));
    }
    problem
}

/// The different labels of one column.
#[derive(Default)]
pub struct Labels {
    known: BTreeSet<Label>,
    /// The first spelling of each, by a hash of its folded form.
    spellings: BTreeMap<u128, Label>,
}

impl Labels {
    /// The label in a cell. It may not be empty, or differ from another by a typing slip.
    pub fn read(&mut self, row: &Row, column: usize) -> Result<Label, Problem> {
        let text = row.text(column);
        if let Some(label) = self.known.get(text) {
            return Ok(label.clone());
        }
        if text.is_empty() {
            return Err(row.lacks(column));
        }
        if text.len() > MAX_LABEL_BYTES {
            return Err(row
                .problem(format!("a name may have at most {MAX_LABEL_BYTES} bytes"))
                .help("shorten it"));
        }
        let label = composed(text);
        if let Some(label) = self.known.get(&label) {
            return Ok(label.clone());
        }
        if self.known.len() == MAX_LABELS {
            let message =
                format!("the column `{}` may have at most {MAX_LABELS} different names", row.heading(column));
            return Err(row.problem(message).help("check that it is the right column, or use fewer rows"));
        }
        let folded = folded(text);
        if TOTALS.contains(&folded.as_str()) && row.is_last() {
            return Err(row.problem("this row looks like a total").help("remove it"));
        }
        let first = self.spellings.entry(xxh3_128(folded.as_bytes())).or_insert_with(|| label.clone());
        if *first != label {
            return Err(similar_names_error(row, &label, first));
        }
        self.known.insert(label.clone());
        Ok(label)
    }

    /// Whether a cell may stand for one of the labels read so far: it is empty, or the same but for a typing
    /// slip.
    pub fn may_include(&self, text: &str) -> bool {
        text.is_empty()
            || self.known.contains(text)
            || self.spellings.contains_key(&xxh3_128(folded(text).as_bytes()))
    }
}

/// Picks out the rows of the agents that were asked for, in one file or several.
pub struct AgentFilter {
    /// Each name with its folded form. If there are none, all agents are wanted.
    asked: Vec<(Label, String)>,
    found: Labels,
    others: BTreeSet<Label>,
}

impl AgentFilter {
    /// A filter for the agents with these names. With no names, it wants every agent.
    pub fn new(asked: &[String]) -> Self {
        let asked = asked.iter().map(|name| (composed(name.trim()), folded(name))).collect();
        Self { asked, found: Labels::default(), others: BTreeSet::new() }
    }

    /// The row's agent, if it is wanted.
    pub fn select(&mut self, row: &Row) -> Result<Option<Label>, Problem> {
        let column = row.agent_column();
        let text = row.text(column);
        // A row with no agent could be anybody's, and reading its label refuses it.
        if self.asked.is_empty() || text.is_empty() || self.found.known.contains(text) {
            row.check_width()?;
            return self.found.read(row, column).map(Some);
        }
        // In a row that is too wide, the agent may have slid into another column.
        if row.is_too_wide() && row.texts().any(|cell| self.is_asked(&composed(cell))) {
            row.check_width()?;
        }
        if self.others.contains(text) {
            return Ok(None);
        }
        let label = composed(text);
        if self.is_asked(&label) {
            row.check_width()?;
            // Names that were each asked for are different on purpose, however alike they are.
            self.found.known.insert(label.clone());
            return Ok(Some(label));
        }
        let folded = folded(text);
        if let Some((asked, _)) = self.asked.iter().find(|(_, own)| *own == folded) {
            return Err(similar_names_error(row, &label, asked));
        }
        if self.others.len() < MAX_SUGGESTIONS && label.len() <= MAX_LABEL_BYTES {
            self.others.insert(label);
        }
        Ok(None)
    }

    fn is_asked(&self, label: &str) -> bool {
        self.asked.iter().any(|(asked, _)| **asked == *label)
    }

    /// The wanted agents that have had a row so far.
    pub fn found(&self) -> &BTreeSet<Label> {
        &self.found.known
    }

    /// Refuses a name that was asked for and is in no row. `what` is the command's word for an agent.
    pub fn check_all_found(&self, what: &str) -> Result<(), Problem> {
        match self.asked.iter().find(|(asked, _)| !self.found().contains(asked)) {
            Some((name, _)) => Err(Problem::unknown(what, name, self.found().union(&self.others))),
            None => Ok(()),
        }
    }
}
