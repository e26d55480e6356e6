//! The built-in datatypes of OWL 2: which of them lie within which, and which of them hold a given literal.
//!
//! Datatypes are named in short here, as in `xsd:integer`.

use std::ops::RangeInclusive;

use oxrdf::Literal;

use super::iri;

const DECIMAL: &str = "xsd:decimal";

/// The datatypes of whole numbers, with their values. The ends of `i128` stand for no bound.
const INTEGER_TYPES: [(&str, RangeInclusive<i128>); 13] = [
    ("xsd:integer", i128::MIN..=i128::MAX),
    ("xsd:nonNegativeInteger", 0..=i128::MAX),
    ("xsd:positiveInteger", 1..=i128::MAX),
    ("xsd:nonPositiveInteger", i128::MIN..=0),
    ("xsd:negativeInteger", i128::MIN..=-1),
    ("xsd:long", i64::MIN as i128..=i64::MAX as i128),
    ("xsd:int", i32::MIN as i128..=i32::MAX as i128),
    ("xsd:short", i16::MIN as i128..=i16::MAX as i128),
    ("xsd:byte", i8::MIN as i128..=i8::MAX as i128),
    ("xsd:unsignedLong", 0..=u64::MAX as i128),
    ("xsd:unsignedInt", 0..=u32::MAX as i128),
    ("xsd:unsignedShort", 0..=u16::MAX as i128),
    ("xsd:unsignedByte", 0..=u8::MAX as i128),
];

/// Each other datatype that lies within a wider one, with the next wider one.
const SUPERTYPES: [(&str, &str); 11] = [
    (DECIMAL, "owl:rational"),
    ("owl:rational", "owl:real"),
    ("xsd:language", "xsd:NCName"),
    ("xsd:NCName", "xsd:Name"),
    ("xsd:Name", "xsd:NMTOKEN"),
    ("xsd:NMTOKEN", "xsd:token"),
    ("xsd:token", "xsd:normalizedString"),
    ("xsd:normalizedString", "xsd:string"),
    ("xsd:string", "rdf:PlainLiteral"),
    ("rdf:langString", "rdf:PlainLiteral"),
    ("xsd:dateTimeStamp", "xsd:dateTime"),
];

fn integer_range(datatype: &str) -> Option<RangeInclusive<i128>> {
    INTEGER_TYPES.into_iter().find(|(name, _)| *name == datatype).map(|(_, range)| range)
}

fn supertype(datatype: &str) -> Option<&'static str> {
    if integer_range(datatype).is_some() {
        return Some(DECIMAL);
    }
    SUPERTYPES.into_iter().find(|(name, _)| *name == datatype).map(|(_, wider)| wider)
}

/// The datatypes that lie within another or have another within them. A name may come more than once.
pub(super) fn in_hierarchy() -> impl Iterator<Item = &'static str> {
    let integers = INTEGER_TYPES.into_iter().map(|(name, _)| name);
    integers.chain(SUPERTYPES.into_iter().flat_map(|(narrow, wide)| [narrow, wide]))
}

/// Whether every value of the datatype `narrow` is a value of `wide`.
pub(super) fn is_within(narrow: &str, wide: &str) -> bool {
    if let Some(narrow) = integer_range(narrow)
        && let Some(wide) = integer_range(wide)
    {
        return wide.contains(narrow.start()) && wide.contains(narrow.end());
    }
    narrow == wide || supertype(narrow).is_some_and(|next| is_within(next, wide))
}

/// A literal in canonical form, so that two ways to write one value, such as `5` and `5.0`, are equal.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct DataValue {
    /// The short name of a built-in datatype, or the IRI of another. Every exact number is an `xsd:decimal`.
    pub(super) datatype: String,
    text: String,
}

impl DataValue {
    pub(super) fn new(literal: &Literal) -> Self {
        let iri = literal.datatype().as_str();
        let datatype = iri::short_name(iri).unwrap_or_else(|| iri.to_owned());
        let written = literal.value();
        if is_within(&datatype, DECIMAL) {
            return Self { datatype: DECIMAL.to_owned(), text: canonical_decimal(written.trim()) };
        }
        let text = match (datatype.as_str(), written.trim()) {
            ("xsd:boolean", "1") => "true".to_owned(),
            ("xsd:boolean", "0") => "false".to_owned(),
            ("xsd:float" | "xsd:double", number) => match number.parse::<f64>() {
                Ok(number) => format!("{number:e}"),
                Err(_) => written.to_owned(),
            },
            ("rdf:langString", _) => format!("{written}@{}", literal.language().unwrap_or_default()),
            _ => written.to_owned(),
        };
        Self { datatype, text }
    }

    /// Whether the value belongs to a datatype. `None` if that is not known, as for a string and `xsd:token`.
    pub(super) fn is_in(&self, datatype: &str) -> Option<bool> {
        if is_within(&self.datatype, datatype) {
            return Some(true);
        }
        if !is_within(datatype, &self.datatype) {
            return Some(false);
        }
        let range = integer_range(datatype)?;
        if self.text.contains('.') {
            return Some(false);
        }
        Some(range.contains(&self.text.parse().ok()?))
    }
}

/// A decimal number with no plus sign and no needless zeros.
fn canonical_decimal(written: &str) -> String {
    let digits = written.trim_start_matches(['+', '-']);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let whole = whole.trim_start_matches('0');
    let fraction = fraction.trim_end_matches('0');
    let sign = if written.starts_with('-') { "-" } else { "" };
    match (whole, fraction) {
        ("", "") => "0".to_owned(),
        (_, "") => format!("{sign}{whole}"),
        _ => format!("{sign}{whole}.{fraction}"),
    }
}
