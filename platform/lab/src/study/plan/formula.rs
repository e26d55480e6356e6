//! The formulas of derived metrics: a precedence-climbing parser, evaluation, and bounds by interval arithmetic.
//!
//! A metric's name has dots and hyphens in it, which no ready-made expression language allows.

use std::iter::Peekable;
use std::vec;

use greenroom_world::Problem;

/// Limits how deeply a formula can nest, and so how deep the parser recurses.
const MAX_TOKENS: usize = 400;

/// Precedences, from the loosest binding to the tightest.
const COMPARISON: u8 = 1;
const SUM: u8 = 2;
const PRODUCT: u8 = 3;
const NEGATION: u8 = 4;

/// Each infix operator with its precedence. Two-letter symbols come first, so that they are matched whole.
const OPERATORS: [(&str, u8, Operator); 10] = [
    ("==", COMPARISON, Operator::Compare(f64::eq)),
    ("!=", COMPARISON, Operator::Compare(f64::ne)),
    ("<=", COMPARISON, Operator::Compare(f64::le)),
    (">=", COMPARISON, Operator::Compare(f64::ge)),
    ("<", COMPARISON, Operator::Compare(f64::lt)),
    (">", COMPARISON, Operator::Compare(f64::gt)),
    ("+", SUM, Operator::Add),
    ("-", SUM, Operator::Subtract),
    ("*", PRODUCT, Operator::Multiply),
    ("/", PRODUCT, Operator::Divide),
];
const FUNCTION_NAMES: [&str; 5] = ["abs", "sqrt", "ln", "min", "max"];

#[derive(Debug, Clone)]
pub(crate) enum Formula {
    Number(f64),
    Metric(String),
    Unary(Function, Box<Formula>),
    Binary(Operator, Box<Formula>, Box<Formula>),
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Function {
    Negate,
    Abs,
    Sqrt,
    Ln,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Operator {
    /// Gives 1 or 0.
    Compare(fn(&f64, &f64) -> bool),
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
}

impl Function {
    fn apply(self, value: f64) -> f64 {
        match self {
            Self::Negate => -value,
            Self::Abs => value.abs(),
            Self::Sqrt => value.sqrt(),
            Self::Ln => libm::log(value),
        }
    }
}

impl Operator {
    fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Compare(holds) => f64::from(holds(&left, &right)),
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Min => left.min(right),
            Self::Max => left.max(right),
        }
    }
}

type Tokens<'a> = Peekable<vec::IntoIter<&'a str>>;

impl Formula {
    pub(crate) fn parse(text: &str) -> Result<Self, Problem> {
        let mut tokens = tokenize(text)?.into_iter().peekable();
        let formula = expression(&mut tokens, COMPARISON)?;
        match tokens.next() {
            Some(extra) => Err(unexpected(Some(extra), "an operator")),
            None => Ok(formula),
        }
    }

    /// `None` where a metric has no value, or a step has no finite result.
    pub(crate) fn value(&self, metric: &impl Fn(&str) -> Option<f64>) -> Option<f64> {
        let value = match self {
            Self::Number(number) => *number,
            Self::Metric(name) => metric(name)?,
            Self::Unary(function, argument) => function.apply(argument.value(metric)?),
            Self::Binary(operator, left, right) => operator.apply(left.value(metric)?, right.value(metric)?),
        };
        // Adding zero turns -0 into 0.
        value.is_finite().then_some(value + 0.0)
    }

    /// The least and the most that the formula can be, given the same for each metric. A ratio of two measured
    /// quantities is taken for a part of a whole, which the caller must check against the values.
    pub(crate) fn bounds(&self, metric: &impl Fn(&str) -> (f64, f64)) -> (f64, f64) {
        match self {
            Self::Number(number) => (*number, *number),
            Self::Metric(name) => metric(name),
            Self::Unary(function, argument) => {
                let (low, high) = argument.bounds(metric);
                extremes([low, 0.0_f64.max(low).min(high), high].map(|value| function.apply(value)))
            }
            Self::Binary(Operator::Compare(_), ..) => (0.0, 1.0),
            Self::Binary(operator, left, right) => {
                let (left_low, left_high) = left.bounds(metric);
                let (right_low, right_high) = right.bounds(metric);
                if matches!(operator, Operator::Divide) && !right.metrics().is_empty() {
                    let is_ratio = !left.metrics().is_empty() && left_low >= 0.0 && right_low >= 0.0;
                    return if is_ratio { (0.0, 1.0) } else { (f64::NEG_INFINITY, f64::INFINITY) };
                }
                extremes([
                    operator.apply(left_low, right_low),
                    operator.apply(left_low, right_high),
                    operator.apply(left_high, right_low),
                    operator.apply(left_high, right_high),
                ])
            }
        }
    }

    pub(crate) fn metrics(&self) -> Vec<&str> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Metric(name) => vec![name],
            Self::Unary(_, argument) => argument.metrics(),
            Self::Binary(_, left, right) => [left.metrics(), right.metrics()].concat(),
        }
    }
}

/// The least and the greatest of some values, leaving out any that is not a number.
fn extremes<const N: usize>(values: [f64; N]) -> (f64, f64) {
    (values.into_iter().fold(f64::NAN, f64::min), values.into_iter().fold(f64::NAN, f64::max))
}

fn tokenize(text: &str) -> Result<Vec<&str>, Problem> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = match OPERATORS.iter().find(|(symbol, ..)| rest.starts_with(symbol)) {
            Some((symbol, ..)) => symbol.len(),
            None if first.is_ascii_digit() || first == '.' => number_length(rest),
            None if starts_name(first) => name_length(rest),
            None => first.len_utf8(),
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    if tokens.len() > MAX_TOKENS {
        return Err(Problem::new("this formula is too long").help("split it into several metrics"));
    }
    Ok(tokens)
}

fn number_length(text: &str) -> usize {
    for (index, letter) in text.char_indices() {
        let is_exponents_sign = "+-".contains(letter) && text[..index].ends_with(['e', 'E']);
        if !(letter.is_ascii_digit() || ".eE".contains(letter) || is_exponents_sign) {
            return index;
        }
    }
    text.len()
}

fn name_length(text: &str) -> usize {
    let end = text.find(|letter: char| !letter.is_alphanumeric() && !"._-".contains(letter));
    text[..end.unwrap_or(text.len())].trim_end_matches('-').len()
}

fn starts_name(letter: char) -> bool {
    letter.is_alphabetic() || letter == '_'
}

fn expression(tokens: &mut Tokens, min_precedence: u8) -> Result<Formula, Problem> {
    let mut left = term(tokens)?;
    while let Some(&(_, precedence, operator)) =
        OPERATORS.iter().find(|(symbol, ..)| tokens.peek() == Some(symbol))
        && precedence >= min_precedence
    {
        tokens.next();
        let right = expression(tokens, precedence + 1)?;
        left = Formula::Binary(operator, Box::new(left), Box::new(right));
    }
    Ok(left)
}

fn term(tokens: &mut Tokens) -> Result<Formula, Problem> {
    match tokens.next() {
        Some("-") => Ok(Formula::Unary(Function::Negate, Box::new(expression(tokens, NEGATION)?))),
        Some("(") => expression_until(")", tokens),
        Some(name) if name.starts_with(starts_name) => match tokens.next_if_eq(&"(") {
            Some(_) => call(name, tokens),
            None => Ok(Formula::Metric(name.to_owned())),
        },
        other => match other.map(str::parse) {
            Some(Ok(number)) => Ok(Formula::Number(number)),
            _ => Err(unexpected(other, "a metric or a number")),
        },
    }
}

/// Parses a function's arguments, after its opening parenthesis.
fn call(name: &str, tokens: &mut Tokens) -> Result<Formula, Problem> {
    let mut argument = |end| expression_until(end, tokens).map(Box::new);
    Ok(match name {
        "abs" => Formula::Unary(Function::Abs, argument(")")?),
        "sqrt" => Formula::Unary(Function::Sqrt, argument(")")?),
        "ln" => Formula::Unary(Function::Ln, argument(")")?),
        "min" => Formula::Binary(Operator::Min, argument(",")?, argument(")")?),
        "max" => Formula::Binary(Operator::Max, argument(",")?, argument(")")?),
        _ => return Err(Problem::unknown("function", name, FUNCTION_NAMES)),
    })
}

fn expression_until(end: &str, tokens: &mut Tokens) -> Result<Formula, Problem> {
    let inner = expression(tokens, COMPARISON)?;
    match tokens.next() {
        Some(token) if token == end => Ok(inner),
        other => Err(unexpected(other, &format!("`{end}`"))),
    }
}

fn unexpected(token: Option<&str>, wanted: &str) -> Problem {
    let found = token.map_or("ends".to_owned(), |token| format!("has `{token}`"));
    Problem::new(format!("the formula {found} where it needs {wanted}"))
        .help("use metrics, numbers, + - * /, comparisons, parentheses, abs, sqrt, ln, min and max")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_follow_the_usual_rules_and_have_no_value_where_a_step_has_none() {
        let metric = |name: &str| match name {
            "score.red" => Some(7.0),
            "events.flag-take" => Some(4.0),
            _ => None,
        };
        for (text, expected) in [
            ("score.red - events.flag-take - 1", Some(2.0)),
            ("score.red- 1", Some(6.0)),
            ("1+2*3/4", Some(2.5)),
            ("1e3*.5-25e-1", Some(497.5)),
            ("1e+3+1E1", Some(1010.0)),
            ("-(1 + 2) * -2", Some(6.0)),
            ("score.red - 3 >= events.flag-take", Some(1.0)),
            ("max(sqrt(events.flag-take), min(abs(-9), 1.5)) + ln(1)", Some(2.0)),
            ("(1 > 1) / (1 != 1)", None),
            ("min(1 / 0, 1)", None),
            ("0 * absent", None),
        ] {
            assert_eq!(Formula::parse(text).unwrap().value(&metric), expected, "{text}");
        }
    }

    #[test]
    fn a_malformed_formula_says_what_it_needs() {
        for (text, expected) in [
            ("", "ends where it needs a metric"),
            ("a b", "has `b` where it needs an operator"),
            ("(a", "ends where it needs `)`"),
            ("min(a)", "has `)` where it needs `,`"),
            ("1.2.3", "has `1.2.3`"),
            ("a − b", "has `−`"),
            ("sqr(a)", "did you mean `sqrt`"),
            (&"(".repeat(100_000), "too long"),
        ] {
            let problem = Formula::parse(text).unwrap_err().to_string();
            assert!(problem.contains(expected), "{problem}");
        }
    }
}
