//! Reading a CSV file as any spreadsheet saves it. What could mean two things is refused, never guessed.
//!
//! Only the file's text is kept, and its rows are parsed again on each pass. A command therefore holds only
//! the cells that it was asked about, and a fault in any other cell does not stop it.

mod decimal_mark;
mod headings;
mod labels;
mod number;
mod quotes;
mod rows;

use std::fmt::Display;
use std::rc::Rc;

use clap::Args;
use greenroom_world::{Location, Problem};

pub(crate) use self::headings::Heading;
pub use self::labels::{AgentFilter, Label, Labels};
pub use self::number::{Decimal, Number, PERCENT, is_missing, is_number};
pub use self::rows::Row;
use self::rows::Rows;
use crate::files;

/// This is as many columns as Excel has.
const MAX_COLUMNS: usize = 16_384;
const MAX_LISTED_HEADINGS: usize = 40;

/// What a user may say about how a file is laid out.
#[derive(Args, Default)]
pub struct Layout {
    /// The column that names the agent, if it is not `agent`
    #[arg(long, value_name = "HEADING")]
    agent_column: Option<String>,
    /// The column that names the match, if it is not `match`, `match_id` or `game_id`
    #[arg(long, value_name = "HEADING")]
    match_column: Option<String>,
    /// The column that gives the time, if it is not `time` or `turn`
    #[arg(long, value_name = "HEADING")]
    time_column: Option<String>,
    /// The decimal mark, where a file leaves that in doubt
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
}

impl Layout {
    fn agent_headings(&self) -> Vec<&str> {
        given_or_usual(&self.agent_column, &["agent"])
    }

    fn match_headings(&self) -> Vec<&str> {
        given_or_usual(&self.match_column, &["match", "match_id", "matchid", "game_id", "gameid"])
    }

    fn time_headings(&self) -> Vec<&str> {
        given_or_usual(&self.time_column, &["time", "turn"])
    }
}

/// The headings to look for, in order of preference.
fn given_or_usual<'a>(given: &'a Option<String>, usual: &[&'a str]) -> Vec<&'a str> {
    match given {
        Some(heading) => vec![heading],
        None => usual.to_vec(),
    }
}

/// The indices of the columns that identify a row.
#[derive(Clone, Copy, Default)]
pub struct KeyColumns {
    /// The column of the agent's name.
    pub agent: usize,
    /// The column that names the match, if the file has one.
    pub game: Option<usize>,
    /// The column of the time.
    pub time: usize,
}

impl KeyColumns {
    /// Whether a column is one of these.
    pub fn contains(self, column: usize) -> bool {
        column == self.agent || column == self.time || Some(column) == self.game
    }
}

/// A CSV file whose delimiter, headings and key columns have been found.
pub struct Spreadsheet {
    /// What errors call the file.
    pub source: Rc<str>,
    /// The heading of each column.
    pub headings: Vec<Heading>,
    /// The columns of the agent, the match and the time.
    pub keys: KeyColumns,
    /// The two columns by whose headings a row of headings is told from a row of data.
    telling_columns: [usize; 2],
    text: String,
    delimiter: u8,
    /// Where the row of headings starts in `text`.
    start: usize,
    given_decimal: Option<Decimal>,
}

impl Spreadsheet {
    /// Finds the headings in the text of a file, and checks that its quotes are sound and that it has data.
    pub fn new(source: impl Display, text: String, layout: &Layout) -> Result<Self, Problem> {
        let mut sheet = Self::open(source, text, [&layout.agent_headings(), &layout.time_headings()])?;
        sheet.given_decimal = layout.decimal;
        sheet.keys = sheet.find_keys(layout)?;
        sheet.telling_columns = [sheet.keys.agent, sheet.keys.time];
        sheet.if_not_empty()
    }

    /// The same for a file that is not about agents and times, but must have these headings.
    pub fn with_headings(source: impl Display, text: String, wanted: [&str; 2]) -> Result<Self, Problem> {
        let mut sheet = Self::open(source, text, [&wanted[..1], &wanted[1..]])?;
        sheet.telling_columns = [sheet.column(wanted[0])?, sheet.column(wanted[1])?];
        sheet.if_not_empty()
    }

    /// Finds the row of headings, which has one of each of the `wanted` lists.
    fn open(source: impl Display, text: String, wanted: [&[&str]; 2]) -> Result<Self, Problem> {
        let source: Rc<str> = source.to_string().into();
        let found = headings::find(&text, wanted);
        // If the first heading was not found, a quote in a title may have swallowed it.
        let checked_from = if found.has_first { found.start } else { 0 };
        quotes::check(&text, checked_from, found.delimiter, found.cells.len())
            .map_err(|(offset, problem)| problem.at(files::locate(&source, &text, offset)))?;
        let sheet = Self {
            source,
            headings: found.cells.iter().take(MAX_COLUMNS).map(Heading::new).collect(),
            keys: KeyColumns::default(),
            text,
            delimiter: found.delimiter,
            start: found.start,
            given_decimal: None,
            telling_columns: [0; 2],
        };
        if found.cells.len() > MAX_COLUMNS {
            let problem = sheet.problem(format!("a file may have at most {MAX_COLUMNS} columns"));
            return Err(problem.help("remove those that are not needed"));
        }
        if found.cells.len() < 2 {
            let problem = sheet.problem("there is no row of headings");
            let [first, second] = wanted.map(|headings| headings[0]);
            return Err(problem
                .help(format!("save it as CSV, with a row of headings that has `{first}` and `{second}`")));
        }
        Ok(sheet)
    }

    fn if_not_empty(self) -> Result<Self, Problem> {
        if self.rows().next_row()?.is_none() {
            return Err(self.problem("there are headings, but no rows").help("give a file with data"));
        }
        Ok(self)
    }

    fn find_keys(&self, layout: &Layout) -> Result<KeyColumns, Problem> {
        let no_column = |names: Vec<&str>| {
            self.problem(format!("no column has the heading `{}`", names.join("` or `")))
                .help(self.list_headings())
                .also("say which is which with --agent-column, --time-column and --match-column")
        };
        let agent =
            self.first_of(&layout.agent_headings())?.ok_or_else(|| no_column(layout.agent_headings()))?;
        let time =
            self.first_of(&layout.time_headings())?.ok_or_else(|| no_column(layout.time_headings()))?;
        let game = self.first_of(&layout.match_headings())?;
        if game.is_none() && layout.match_column.is_some() {
            return Err(no_column(layout.match_headings()));
        }
        if agent == time || game == Some(agent) || game == Some(time) {
            let problem = self.problem("the agent, the match and the time each need a column of their own");
            return Err(problem.help(self.list_headings()));
        }
        Ok(KeyColumns { agent, game, time })
    }

    /// The column with the first of these headings that the file has.
    fn first_of(&self, names: &[&str]) -> Result<Option<usize>, Problem> {
        for name in names {
            let wanted = Heading::new(name).name;
            let mut columns = (0..self.headings.len()).filter(|&column| self.headings[column].name == wanted);
            let Some(column) = columns.next() else { continue };
            if columns.next().is_some() {
                let problem = self.problem(format!("two columns are called `{wanted}`"));
                return Err(problem.help("rename or remove one"));
            }
            return Ok(Some(column));
        }
        Ok(None)
    }

    /// The index of the column that has this heading. It is an error if none has, or several have.
    pub fn column(&self, name: &str) -> Result<usize, Problem> {
        self.first_of(&[name])?.ok_or_else(|| {
            let known = self.headings.iter().map(|heading| &heading.name).filter(|name| !name.is_empty());
            Problem::unknown("column", name, known).at(Location::whole(&self.source))
        })
    }

    /// A sentence that lists the headings, for an error's help.
    pub fn list_headings(&self) -> String {
        let named = self.headings.iter().filter(|heading| !heading.name.is_empty());
        let mut listed: Vec<String> = named.map(|heading| format!("`{}`", heading.written)).collect();
        if listed.len() > MAX_LISTED_HEADINGS {
            let others = listed.split_off(MAX_LISTED_HEADINGS);
            listed.push(format!("and {} more", others.len()));
        }
        format!("the headings are {}", listed.join(", "))
    }

    /// The rows of data, without empty rows and repeated headings.
    pub fn rows(&self) -> Rows<'_> {
        Rows::new(self)
    }

    /// An error about the whole file.
    pub fn problem(&self, message: impl Display) -> Problem {
        Problem::new(message).at(Location::whole(&self.source))
    }

    /// An error about one line, counted from 1.
    pub fn problem_on_line(&self, line: usize, message: impl Display) -> Problem {
        let excerpt = self.text.lines().nth(line - 1).unwrap_or_default();
        Problem::new(message).at(Location::line(&self.source, line, excerpt))
    }
}
