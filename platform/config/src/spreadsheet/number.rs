//! Numbers as spreadsheets write them.

use clap::ValueEnum;

/// The [`Number::symbol`] of a percentage.
pub const PERCENT: char = '%';
const SYMBOLS: [char; 5] = [PERCENT, '$', '€', '£', '¥'];
const MISSING: [&str; 8] = ["", "na", "<na>", "n/a", "#n/a", "nan", "null", "-"];
/// Squares of larger numbers could overflow.
const LARGEST: f64 = 1e100;

/// The decimal mark: `1.5` has a point, and `1,5` a comma.
#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
#[allow(missing_docs, reason = "clap would show a variant's doc comment in `--help`")]
pub enum Decimal {
    Point,
    Comma,
}

/// The number in a cell.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Number {
    /// A percentage is a share of 1, as in a spreadsheet: 22% is 0.22.
    pub value: f64,
    /// The cell's percent sign or currency sign.
    pub symbol: Option<char>,
}

/// Whether a cell is empty, or has a word for a missing value such as `NA`.
pub fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|missing| cell.eq_ignore_ascii_case(missing))
}

/// Whether the cell is a number by either decimal mark.
pub fn is_number(cell: &str) -> bool {
    Number::parse(cell, Decimal::Point).is_some() || Number::parse(cell, Decimal::Comma).is_some()
}

impl Number {
    pub(super) fn parse(cell: &str, mark: Decimal) -> Option<Self> {
        let is_digit = |letter: char| letter.is_ascii_digit();
        if !cell.contains(is_digit) {
            return None;
        }
        // Most cells are already in Rust's own form, and need no rewriting.
        if (mark == Decimal::Point || !cell.contains('.'))
            && let Ok(value) = cell.parse()
        {
            return Self::checked(value, None);
        }
        // Unicode's minus and wide percent become ASCII, and each separator of thousands but `.` and `,` a space.
        let mut text = cell
            .replace('\u{2212}', "-")
            .replace('\u{ff05}', "%")
            .replace(['\u{a0}', '\u{2009}', '\u{202f}', '\'', '\u{2019}'], " ");
        let mut symbol = None;
        if let Some(offset) = text.find(SYMBOLS) {
            symbol = Some(text.remove(offset));
            if text[..offset].contains(is_digit) && text[offset..].contains(is_digit) {
                return None;
            }
        }
        let plain = without_grouping(&without_brackets(text.trim()), mark)?;
        if symbol != Some(PERCENT) {
            return Self::checked(plain.parse().ok()?, symbol);
        }
        // Lowering the exponent gives exactly the number that 0.207 does, where 20.7 / 100 may not.
        let (digits, exponent) = plain.split_once(['e', 'E']).unwrap_or((&plain, "0"));
        let exponent = exponent.parse::<i32>().ok()?.checked_sub(2)?;
        Self::checked(format!("{digits}e{exponent}").parse().ok()?, symbol)
    }

    fn checked(value: f64, symbol: Option<char>) -> Option<Self> {
        // Adding zero turns -0 into 0, so that the two are one time.
        (value.abs() < LARGEST).then_some(Self { value: value + 0.0, symbol })
    }
}

/// Turns `(5)` into `-5`, since accounts put a loss in brackets.
fn without_brackets(text: &str) -> String {
    match text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        Some(loss) => format!("-{}", loss.trim()),
        None => text.to_owned(),
    }
}

/// The number with a decimal point. Its thousands may be set off by the other mark or a space, but only in
/// threes.
fn without_grouping(text: &str, mark: Decimal) -> Option<String> {
    let point = if mark == Decimal::Comma { ',' } else { '.' };
    let separators = if mark == Decimal::Comma { ['.', ' '] } else { [',', ' '] };
    let (whole, fraction) = text.split_at(text.find(point).unwrap_or(text.len()));
    if let Some((first, rest)) = whole.trim_start_matches(['-', '+']).split_once(separators) {
        let is_three_digits =
            |group: &str| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
        let starts_well = (1..=3).contains(&first.len()) && !first.starts_with('0');
        if !starts_well || !rest.split(separators).all(is_three_digits) {
            return None;
        }
    }
    Some([whole.replace(separators, ""), fraction.replacen(point, ".", 1)].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_by_one_mark_or_both_or_neither() {
        let cases = [
            ("1,5", [None, Some(1.5)]),
            ("0.123", [Some(0.123), None]),
            ("1.234", [Some(1.234), Some(1234.0)]),
            ("−1.234,5", [None, Some(-1234.5)]),
            ("1,234,567.5", [Some(1_234_567.5), None]),
            ("1\u{a0}234", [Some(1234.0); 2]),
            ("1,5E-3", [None, Some(0.0015)]),
            ("1,2,3", [None; 2]),
            ("inf", [None; 2]),
            ("1e400", [None; 2]),
            ("12 %", [Some(0.12); 2]),
            ("%12", [Some(0.12); 2]),
            ("12％", [Some(0.12); 2]),
            ("20.7%", [Some(0.207), None]),
            ("-20,7\u{202f}%", [None, Some(-0.207)]),
            ("(5%)", [Some(-0.05); 2]),
            ("2E1%", [Some(0.2); 2]),
            ("1%2", [None; 2]),
            ("5%%", [None; 2]),
            ("$5%", [None; 2]),
            ("12€50", [None; 2]),
            ("-$5", [Some(-5.0); 2]),
            ("$(398.66)", [Some(-398.66), None]),
            ("(-1)", [None; 2]),
            ("2024-01-05", [None; 2]),
        ];
        for (cell, expected) in cases {
            let read = |mark| Number::parse(cell, mark).map(|number| number.value);
            assert_eq!([Decimal::Point, Decimal::Comma].map(read), expected, "{cell}");
        }
    }
}
