//! Telling from a file's cells whether its decimal mark is a point or a comma.

use greenroom_world::Problem;

use super::{AgentFilter, Decimal, Number, Spreadsheet};

/// What one cell shows about the decimal mark.
enum Evidence {
    Nothing,
    /// The cell is a number by this mark alone, as `1,5` is.
    Mark(Decimal),
    /// The cell is a different number by each mark, as `1,234` is.
    Ambiguous {
        by_point: f64,
        by_comma: f64,
    },
}

impl Spreadsheet {
    /// The decimal mark that these columns share. The wanted agents' rows decide if they can. If they have only
    /// ambiguous numbers, the other rows decide, and if those cannot either, the file is refused.
    pub fn decimal(&self, columns: &[usize], agents: &mut AgentFilter) -> Result<Decimal, Problem> {
        if let Some(given) = self.given_decimal {
            return Ok(given);
        }
        let mut mark_in_other_rows = None;
        let mut first_ambiguity = None;
        let mut rows = self.rows();
        while let Some(row) = rows.next_row()? {
            let is_wanted = agents.select(&row)?.is_some();
            for &column in columns {
                let cell = row.text(column);
                match evidence_of(cell, self.delimiter) {
                    Evidence::Mark(mark) if is_wanted => return Ok(mark),
                    Evidence::Mark(mark) if mark_in_other_rows.is_none() => mark_in_other_rows = Some(mark),
                    Evidence::Ambiguous { by_point, by_comma } if is_wanted && first_ambiguity.is_none() => {
                        first_ambiguity =
                            Some(row.problem(format!("`{cell}` could be {by_point} or {by_comma}")));
                    }
                    _ => {}
                }
            }
        }
        match first_ambiguity {
            Some(problem) => {
                mark_in_other_rows.ok_or(problem.help("pass --decimal point or --decimal comma"))
            }
            None => Ok(Decimal::Point),
        }
    }
}

fn evidence_of(cell: &str, delimiter: u8) -> Evidence {
    // Most cells have no mark, and need not be parsed.
    if !cell.bytes().any(|byte| byte == b'.' || byte == b',') {
        return Evidence::Nothing;
    }
    match (Number::parse(cell, Decimal::Point), Number::parse(cell, Decimal::Comma)) {
        (Some(_), None) => Evidence::Mark(Decimal::Point),
        (None, Some(_)) => Evidence::Mark(Decimal::Comma),
        (Some(by_point), Some(by_comma)) => {
            // In a file whose cells are separated by commas, a point is taken as a decimal point.
            let is_plain_point = delimiter == b',' && !cell.contains(',');
            if by_point == by_comma || is_plain_point {
                return Evidence::Nothing;
            }
            Evidence::Ambiguous { by_point: by_point.value, by_comma: by_comma.value }
        }
        (None, None) => Evidence::Nothing,
    }
}
