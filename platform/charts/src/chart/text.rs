//! Fitting text into a chart. The reader's fonts cannot be measured, so widths are estimated from the letters.

use greenroom_config::files::printable;
use unicode_width::UnicodeWidthStr;

/// A generous width of one letter, which keeps labels from touching.
const LETTER_WIDTH: f64 = 7.2;
/// A closer estimate, so that a text is not shortened before it has to be.
const MEAN_LETTER_WIDTH: f64 = 0.9 * LETTER_WIDTH;

pub(super) fn text_width(text: &str) -> f64 {
    LETTER_WIDTH * text.width() as f64
}

/// The text without the control characters that XML forbids, and without its middle if it is wider than `room`.
pub(super) fn shorten(text: &str, room: f64) -> String {
    let letters: Vec<char> = printable(text).chars().collect();
    let max_letters = (room / MEAN_LETTER_WIDTH) as usize;
    if letters.len() <= max_letters {
        return String::from_iter(letters);
    }
    let start = String::from_iter(&letters[..max_letters / 2]);
    let end = String::from_iter(&letters[letters.len() - (max_letters - 1) / 2..]);
    format!("{start}…{end}")
}

/// Breaks a text into lines no wider than `room`, by greedy word wrap.
pub(super) fn wrap(text: &str, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if text_width(line) + text_width(word) < room => {
                line.push(' ');
                line.push_str(&shorten(word, room));
            }
            _ => lines.push(shorten(word, room)),
        }
    }
    lines
}
