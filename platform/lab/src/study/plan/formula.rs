//! The arithmetic of derived metrics. A metric's name has dots and hyphens in it, which no ready-made
//! expression language allows.

use std::iter::Peekable;
use std::vec;

use greenroom_world::Problem;

/// It bounds how deep a formula can nest.
const MAX_TOKENS: usize = 400;

type Operation = fn(f64, f64) -> f64;

/// Each with how tightly it binds. Two-letter ones come first, so that they are matched whole.
const OPERATORS: [(&str, u8, Operation); 10] = [
    ("==", 1, |left, right| f64::from(left == right)),
    ("!=", 1, |left, right| f64::from(left != right)),
    ("<=", 1, |left, right| f64::from(left <= right)),
    (">=", 1, |left, right| f64::from(left >= right)),
    ("<", 1, |left, right| f64::from(left < right)),
    (">", 1, |left, right| f64::from(left > right)),
    ("+", 2, |left, right| left + right),
    ("-", 2, |left, right| left - right),
    ("*", 3, |left, right| left * right),
    ("/", 3, |left, right| left / right),
];
const TIGHTEST: u8 = 4;

/// Each with how many arguments it takes.
const FUNCTIONS: [(&str, usize, Operation); 5] = [
    ("abs", 1, |value, _| value.abs()),
    ("sqrt", 1, |value, _| value.sqrt()),
    ("ln", 1, |value, _| libm::log(value)),
    ("min", 2, f64::min),
    ("max", 2, f64::max),
];

#[derive(Debug, Clone)]
pub(crate) enum Formula {
    Number(f64),
    Metric(String),
    Apply(Operation, Box<[Formula; 2]>),
    /// Set apart from other operations, since a difference is no share even where its values look like one.
    Subtract(Box<[Formula; 2]>),
}

type Tokens<'a> = Peekable<vec::IntoIter<&'a str>>;

impl Formula {
    pub(super) fn parse(text: &str) -> Result<Self, Problem> {
        let mut tokens = split(text)?.into_iter().peekable();
        let formula = expression(&mut tokens, 1)?;
        tokens.next().map_or(Ok(formula), |extra| Err(unexpected(Some(extra), "an operator")))
    }

    /// `None` where a metric has no value, or a step has no finite result.
    pub(crate) fn value(&self, metric: &impl Fn(&str) -> Option<f64>) -> Option<f64> {
        let value = match self {
            Self::Number(number) => *number,
            Self::Metric(name) => metric(name)?,
            Self::Apply(operation, terms) => operation(terms[0].value(metric)?, terms[1].value(metric)?),
            Self::Subtract(terms) => terms[0].value(metric)? - terms[1].value(metric)?,
        };
        value.is_finite().then_some(value + 0.0)
    }

    pub(crate) fn metrics(&self) -> Vec<&str> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Metric(name) => vec![name],
            Self::Apply(_, terms) | Self::Subtract(terms) => terms.iter().flat_map(Self::metrics).collect(),
        }
    }
}

fn split(text: &str) -> Result<Vec<&str>, Problem> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let span = |fits: fn(char) -> bool| rest.find(|letter| !fits(letter)).unwrap_or(rest.len());
        let length = match OPERATORS.iter().find(|(symbol, ..)| rest.starts_with(symbol)) {
            Some((symbol, ..)) => symbol.len(),
            None if first.is_ascii_digit() || first == '.' => {
                let is_end = |&(at, letter): &(usize, char)| {
                    !(letter.is_ascii_digit()
                        || ".e".contains(letter)
                        || (letter == '-' && rest[..at].ends_with('e')))
                };
                rest.char_indices().find(is_end).map_or(rest.len(), |(at, _)| at)
            }
            None if starts_name(first) => {
                let name = &rest[..span(|letter| letter.is_alphanumeric() || "._-".contains(letter))];
                name.trim_end_matches('-').len()
            }
            None => first.len_utf8(),
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    match tokens.len() {
        ..=MAX_TOKENS => Ok(tokens),
        _ => Err(Problem::new("this formula is too long").help("split it into several metrics")),
    }
}

fn starts_name(letter: char) -> bool {
    letter.is_alphabetic() || letter == '_'
}

fn expression(tokens: &mut Tokens, loosest: u8) -> Result<Formula, Problem> {
    let mut left = term(tokens)?;
    while let Some(&(symbol, binding, operation)) =
        OPERATORS.iter().find(|(symbol, binding, _)| *binding >= loosest && tokens.peek() == Some(symbol))
    {
        tokens.next();
        let terms = Box::new([left, expression(tokens, binding + 1)?]);
        left = if symbol == "-" { Formula::Subtract(terms) } else { Formula::Apply(operation, terms) };
    }
    Ok(left)
}

fn term(tokens: &mut Tokens) -> Result<Formula, Problem> {
    match tokens.next() {
        Some("-") => Ok(Formula::Apply(
            |value, _| -value,
            Box::new([expression(tokens, TIGHTEST)?, Formula::Number(0.0)]),
        )),
        Some("(") => closed_by(")", tokens),
        Some(name) if name.starts_with(starts_name) && tokens.next_if_eq(&"(").is_some() => {
            call(name, tokens)
        }
        Some(name) if name.starts_with(starts_name) => Ok(Formula::Metric(name.to_owned())),
        other => (other.and_then(|number| number.parse().ok()).map(Formula::Number))
            .ok_or_else(|| unexpected(other, "a metric or a number")),
    }
}

fn call(name: &str, tokens: &mut Tokens) -> Result<Formula, Problem> {
    let known = FUNCTIONS.iter().find(|(known, ..)| *known == name);
    let &(_, arguments, operation) =
        known.ok_or_else(|| Problem::unknown("function", name, FUNCTIONS.map(|(name, ..)| name)))?;
    let terms = match arguments {
        1 => [closed_by(")", tokens)?, Formula::Number(0.0)],
        _ => [closed_by(",", tokens)?, closed_by(")", tokens)?],
    };
    Ok(Formula::Apply(operation, Box::new(terms)))
}

fn closed_by(end: &str, tokens: &mut Tokens) -> Result<Formula, Problem> {
    let inner = expression(tokens, 1)?;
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
        let metric = |name: &str| {
            [("score.red", 7.0), ("events.flag-take", 4.0)]
                .into_iter()
                .find(|(known, _)| *known == name)
                .map(|(_, value)| value)
        };
        for (text, expected) in [
            ("score.red - events.flag-take - 1", Some(2.0)),
            ("score.red- 1", Some(6.0)),
            ("1+2*3/4", Some(2.5)),
            ("1e3*.5-25e-1", Some(497.5)),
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
