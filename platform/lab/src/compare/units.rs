//! Checking that the values of one indicator, in all files, are in one unit.

use std::rc::Rc;

use greenroom_config::spreadsheet::{Number, PERCENT, Row};
use greenroom_world::{Location, Problem};

/// A plain number that is over so many times the largest percentage is nearer to being a percentage without its
/// sign than to being a share: beside 2%, 0.2 is as far from 2 as from 0.02.
const UNSIGNED_PERCENTAGE_RATIO: f64 = 10.0;

/// The units that an indicator's cells have shown so far.
#[derive(Default)]
pub(super) struct Units {
    currency: Option<char>,
    /// The largest magnitude of a percentage, as a share of 1.
    largest_percentage: Option<f64>,
    /// The cell with the largest magnitude among those that have no symbol.
    largest_plain: Option<PlainCell>,
}

struct PlainCell {
    value: f64,
    file: Rc<str>,
    line: usize,
}

impl Units {
    /// Notes the unit of one cell, and refuses a second currency.
    pub(super) fn add(
        &mut self,
        number: Number,
        file: &Rc<str>,
        row: &Row,
        column: usize,
    ) -> Result<(), Problem> {
        let magnitude = number.value.abs();
        match number.symbol {
            Some(PERCENT) => {
                self.largest_percentage = Some(magnitude.max(self.largest_percentage.unwrap_or(0.0)))
            }
            Some(currency) => {
                let first = *self.currency.get_or_insert(currency);
                if first != currency {
                    let message =
                        format!("the column `{}` has both {first} and {currency}", row.heading(column));
                    return Err(row.problem(message).help("convert its values to one currency"));
                }
            }
            None => {
                if self.largest_plain.as_ref().is_none_or(|largest| magnitude > largest.value.abs()) {
                    self.largest_plain =
                        Some(PlainCell { value: number.value, file: file.clone(), line: row.line });
                }
            }
        }
        Ok(())
    }

    /// Percentages may stand beside shares of 1, but not beside money, or numbers that may have lost their `%`.
    pub(super) fn check(&self, indicator: &str) -> Result<(), Problem> {
        let Some(largest_percentage) = self.largest_percentage else { return Ok(()) };
        if let Some(currency) = self.currency {
            let problem = Problem::new(format!("the column `{indicator}` has both % and {currency}"));
            return Err(problem.help("give all of its values in one unit"));
        }
        let largest_credible_share = (UNSIGNED_PERCENTAGE_RATIO * largest_percentage).min(1.0);
        if let Some(PlainCell { value, file, line }) = &self.largest_plain
            && value.abs() > largest_credible_share
        {
            let problem = Problem::new(format!(
                "the column `{indicator}` has percentages, so {value} could be {value}% or a hundred times that"
            ));
            let location = Location::whole(format!("{file}:{line}"));
            return Err(problem.at(location).help("write % after each of its values, or after none"));
        }
        Ok(())
    }
}
