//! Parsing a script's text, within limits that keep Rhai's parser fast.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use greenroom_agents::runtime::Document;
use greenroom_world::{Location, Problem};
use rhai::{AST, Engine, LexError, OptimizationLevel, Position, Token};

use crate::budget::KILOBYTE;
use crate::printing::shortened;
use crate::source::location_at;

// Parts of Rhai's parser take time that grows with the square of these.
const MAX_SOURCE_BYTES: usize = 256 * KILOBYTE;
const MAX_FUNCTIONS: usize = 1000;
const MAX_IDENTIFIERS: usize = 20_000;
const MAX_LITERAL_ENTRIES: usize = 10_000;
const MAX_IDENTIFIER_BYTES: usize = 256;
/// Rhai's own default differs between debug and release builds.
const MAX_EXPRESSION_DEPTH: usize = 64;

/// An engine that has no functions and is only for parsing.
pub(crate) fn bare_parser() -> Engine {
    let mut parser = Engine::new_raw();
    // The optimiser would call functions outside the budget.
    parser.set_optimization_level(OptimizationLevel::None);
    parser
}

pub(crate) struct Parsed {
    pub(crate) ast: AST,
    /// The script's names, and its texts in quotes.
    pub(crate) words: BTreeSet<String>,
}

pub(crate) fn parse(source: &Document) -> Result<Parsed, Problem> {
    if source.text.len() > MAX_SOURCE_BYTES {
        let cause = format!("a script may have at most {} kB", MAX_SOURCE_BYTES / KILOBYTE);
        return Err(Problem::new(cause)
            .help("move its data into the society's keys")
            .at(Location::whole(&source.source)));
    }
    let mut parser = bare_parser();
    parser.set_max_expr_depths(MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_DEPTH);
    parser.set_max_functions(MAX_FUNCTIONS);
    parser.set_max_map_size(MAX_LITERAL_ENTRIES);
    parser.disable_symbol("eval").disable_symbol("curry");
    let tokens = watch_tokens(&mut parser);
    let compiled = parser.compile(&source.text);
    let tokens = tokens.take();
    let error = match compiled {
        Ok(ast) => return Ok(Parsed { ast, words: tokens.words }),
        Err(error) => error,
    };
    let mut cause = tokens.first_error.unwrap_or_else(|| shortened(&error.err_type().to_string()));
    if let Some(column) = error.position().position() {
        cause = format!("{cause}, in column {column}");
    }
    let problem = Problem::new(cause).at(location_at(source, error.position()));
    Err(match keyword_hint(source, error.position()) {
        Some(hint) => problem.help(hint),
        None => problem,
    })
}

/// What to write instead, if the parser stopped at a keyword that is used as a field, as in `terms.until`.
fn keyword_hint(source: &Document, position: Position) -> Option<String> {
    let line = source.text.lines().nth(position.line()? - 1)?;
    let (start, _) = line.char_indices().nth(position.position()? - 1)?;
    let (before, rest) = line.split_at(start);
    let word = rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next()?;
    let is_keyword = !word.is_empty() && bare_parser().compile(format!("let {word} = 1;")).is_err();
    if !is_keyword || !word.starts_with(char::is_alphabetic) {
        None
    } else if before.trim_end().ends_with('.') {
        Some(format!("`{word}` is a keyword of Rhai, so write [\"{word}\"] in place of .{word}"))
    } else if rest[word.len()..].trim_start().starts_with(':') {
        Some(format!("`{word}` is a keyword of Rhai, so write it in quotes: \"{word}\":"))
    } else {
        None
    }
}

/// What a parser has seen of a script's tokens.
#[derive(Default)]
struct Tokens {
    words: BTreeSet<String>,
    identifiers: usize,
    /// The first name that was refused. In some places the parser reports words of its own instead.
    first_error: Option<String>,
}

/// Makes a parser note the words of a script, and refuse names that are too long or too many.
#[expect(deprecated, reason = "Rhai marks what may change between versions as deprecated")]
fn watch_tokens(parser: &mut Engine) -> Rc<RefCell<Tokens>> {
    let shared = Rc::new(RefCell::new(Tokens::default()));
    let returned = shared.clone();
    parser.on_parse_token(move |token, _, _| {
        let mut tokens = shared.borrow_mut();
        if let Token::Identifier(word) | Token::StringConstant(word) | Token::Reserved(word) = &token
            && word.len() <= MAX_IDENTIFIER_BYTES
        {
            tokens.words.insert(word.to_string());
        }
        let Token::Identifier(name) = &token else { return token };
        tokens.identifiers += 1;
        let cause = if name.len() > MAX_IDENTIFIER_BYTES {
            format!("a name may have at most {MAX_IDENTIFIER_BYTES} bytes")
        } else if tokens.identifiers > MAX_IDENTIFIERS {
            format!("a script may mention at most {MAX_IDENTIFIERS} names")
        } else {
            return token;
        };
        tokens.first_error.get_or_insert_with(|| cause.clone());
        Token::LexError(LexError::ImproperSymbol(String::new(), cause).into())
    });
    returned
}
