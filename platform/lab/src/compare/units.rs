//! Checking that the values of one indicator, in all files, are in one unit.

use std::rc::Rc;

use greenroom_config::spreadsheet::{Number, PERCENT, Row};
use greenroom_world::{Location, Problem};

/// A plain number that is so many times the largest percentage is nearer to being a percentage without its
/// sign than to being a share: beside 22%, 2.2 is as far from 22 as from 0.22.
const UNSIGNED_PERCENTAGE_RATIO: f64 = 10.0;

#[derive(Default)]
pub(super) struct Units {
    currency: Option<char>,
    /// As a share of 1.
    largest_percentage: Option<f64>,
    largest_plain: f64,
    /// The file and line of `largest_plain`.
    largest_plain_at: Option<(Rc<str>, usize)>,
}

impl Units {
    pub(super) fn add(
        &mut self,
        number: Number,
        source: &Rc<str>,
        row: &Row,
        column: usize,
    ) -> Result<(), Problem> {
        let size = number.value.abs();
        match number.symbol {
            Some(PERCENT) => self.largest_percentage = Some(size.max(self.largest_percentage.unwrap_or(0.0))),
            Some(currency) => {
                let first = *self.currency.get_or_insert(currency);
                if first != currency {
                    let message =
                        format!("the column `{}` has both {first} and {currency}", row.heading(column));
                    return Err(row.problem(message).help("convert its values to one currency"));
                }
            }
            None if size > self.largest_plain => {
                self.largest_plain = size;
                self.largest_plain_at = Some((source.clone(), row.line));
            }
            None => {}
        }
        Ok(())
    }

    /// Percentages may stand beside shares, but not beside money, or numbers that may have lost their `%`.
    pub(super) fn check(&self, indicator: &str) -> Result<(), Problem> {
        let Some(percentage) = self.largest_percentage else { return Ok(()) };
        if let Some(currency) = self.currency {
            let problem = Problem::new(format!("the column `{indicator}` has both % and {currency}"));
            return Err(problem.help("give all of its values in one unit"));
        }
        let plain = self.largest_plain;
        if let Some((source, line)) = &self.largest_plain_at
            && plain > (UNSIGNED_PERCENTAGE_RATIO * percentage).max(1.0)
        {
            let problem = Problem::new(format!(
                "the column `{indicator}` has percentages, so {plain} could be {plain}% or a hundred times that"
            ));
            let location = Location::whole(format!("{source}:{line}"));
            return Err(problem.at(location).help("write % after each of its values, or after none"));
        }
        Ok(())
    }
}
