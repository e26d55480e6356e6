//! Parsing a script's text, within limits that keep Rhai's parser fast.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use greenroom_agents::runtime::Document;
use greenroom_world::{Location, Problem};
use rhai::{AST, Engine, LexError, OptimizationLevel, Token};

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

pub(crate) fn parse(source: &Document) -> Result<AST, Problem> {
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
    let identifier_error = limit_identifiers(&mut parser);
    parser.compile(&source.text).map_err(|error| {
        let mut cause = identifier_error.take().unwrap_or_else(|| shortened(&error.err_type().to_string()));
        if let Some(column) = error.position().position() {
            cause = format!("{cause}, in column {column}");
        }
        Problem::new(cause).at(location_at(source, error.position()))
    })
}

/// Makes a parser refuse names that are too long or too many. The first such error is also put in the returned
/// cell, since in some places the parser reports words of its own instead.
#[expect(deprecated, reason = "Rhai marks what may change between versions as deprecated")]
fn limit_identifiers(parser: &mut Engine) -> Rc<RefCell<Option<String>>> {
    let first_error = Rc::new(RefCell::new(None));
    let returned = first_error.clone();
    let identifiers = Cell::new(0);
    parser.on_parse_token(move |token, _, _| {
        let Token::Identifier(name) = &token else { return token };
        identifiers.set(identifiers.get() + 1);
        let cause = if name.len() > MAX_IDENTIFIER_BYTES {
            format!("a name may have at most {MAX_IDENTIFIER_BYTES} bytes")
        } else if identifiers.get() > MAX_IDENTIFIERS {
            format!("a script may mention at most {MAX_IDENTIFIERS} names")
        } else {
            return token;
        };
        first_error.borrow_mut().get_or_insert_with(|| cause.clone());
        Token::LexError(LexError::ImproperSymbol(String::new(), cause).into())
    });
    returned
}
