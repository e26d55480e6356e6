//! Checking a file's quotes before it is parsed. The `csv` crate accepts any text, so a quote that was left
//! open would silently make one cell of all the rows after it.

use greenroom_world::Problem;

use super::is_number;
use super::rows::MAX_ROW_BYTES;

const QUOTE: u8 = b'"';
const REMEDY: &str = "close the quote at the end of its cell, or remove it";
/// A row of data has a time and at least one value.
const LEAST_NUMBERS_IN_A_ROW: usize = 2;

/// A problem, with the offset in the text at which it starts.
type Fault = (usize, Problem);

/// Checks the quotes and the size of each row from `start` on. The file has `width` columns.
pub(super) fn check(text: &str, start: usize, delimiter: u8, width: usize) -> Result<(), Fault> {
    let bytes = text.as_bytes();
    let mut row_start = start;
    let mut cell_start = start;
    while cell_start < bytes.len() {
        let mut end = cell_start;
        if bytes[cell_start] == QUOTE {
            end = check_quoted_cell(text, cell_start, delimiter.into(), width)?;
        }
        while end < bytes.len() && bytes[end] != delimiter && bytes[end] != b'\n' {
            end += 1;
        }
        if end - row_start > MAX_ROW_BYTES {
            let problem = Problem::new(format!("a row may hold at most {} MB", MAX_ROW_BYTES >> 20));
            return Err((row_start, problem.help("shorten it, and check that the file is CSV")));
        }
        cell_start = end + 1;
        if bytes.get(end) == Some(&b'\n') {
            row_start = cell_start;
        }
    }
    Ok(())
}

/// Gives the offset after the quote that closes the one at `opening`.
fn check_quoted_cell(text: &str, opening: usize, delimiter: char, width: usize) -> Result<usize, Fault> {
    let Some(closing) = closing_quote(text.as_bytes(), opening) else {
        return Err((opening, Problem::new("a quote opens on this line and is never closed").help(REMEDY)));
    };
    let quoted = &text[opening + 1..closing];
    let rest = &text[closing + 1..];
    let ends_its_cell =
        rest.trim_start_matches(' ').chars().next().is_none_or(|next| next == delimiter || next == '\n');
    // A cell such as `"Big" Bo` is not strict CSV either, but it takes nothing from its neighbours.
    let takes_other_cells = !ends_its_cell && quoted.contains([delimiter, '\n']);
    if takes_other_cells || takes_other_rows(quoted, rest, delimiter, width) {
        let line = 1 + text[..closing].matches('\n').count();
        let message =
            format!("a quote opens on this line and takes in other cells, up to a quote on line {line}");
        return Err((opening, Problem::new(message).help(REMEDY)));
    }
    Ok(closing + 1)
}

/// Two quotes together stand for one, and close nothing.
fn closing_quote(bytes: &[u8], opening: usize) -> Option<usize> {
    let mut from = opening + 1;
    loop {
        let quote = from + bytes[from..].iter().position(|&byte| byte == QUOTE)?;
        if bytes.get(quote + 1) != Some(&QUOTE) {
            return Some(quote);
        }
        from = quote + 2;
    }
}

/// Two stray quotes, such as ditto marks, make a valid cell of the rows between them. Unlike a note of
/// several lines, that cell has a row's worth of separators and numbers, and ends on a line that is as wide
/// as a row.
fn takes_other_rows(quoted: &str, rest: &str, delimiter: char, width: usize) -> bool {
    let Some((_, last_line)) = quoted.rsplit_once('\n') else { return false };
    let separators = |text: &str| text.matches(delimiter).count();
    let rest_of_line = rest.lines().next().unwrap_or_default();
    let mut numbers = quoted.split([delimiter, '\n']).filter(|cell| is_number(cell.trim()));
    separators(quoted) + 1 >= width
        && separators(last_line) + separators(rest_of_line) + 1 >= width
        && numbers.nth(LEAST_NUMBERS_IN_A_ROW - 1).is_some()
}
