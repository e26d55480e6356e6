//! Finding the line of a mistake in Turtle, or in a syntax that is built on it.

use oxrdfio::TextPosition;

/// The index of the line to show for an error that the parser reports at `start`.
///
/// A parser notices a missing full stop only where the next statement begins, so the line to mend is above.
pub(super) fn line_of_mistake(text: &str, start: TextPosition, message: &str) -> usize {
    let reported = start.line as usize;
    if start.column > 0 || !message.contains("dot is expected") {
        return reported;
    }
    let is_statement = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let above = text.lines().enumerate().take(reported).filter(|(_, line)| is_statement(line));
    above.last().map_or(reported, |(index, _)| index)
}
