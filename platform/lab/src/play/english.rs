//! The little English grammar that the narrator and the parser's replies need.

/// The endings after which a verb takes "es" rather than "s".
const ENDINGS_TAKING_ES: [&str; 6] = ["s", "sh", "ch", "x", "z", "o"];

pub(super) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    let Some(first) = letters.next() else { return String::new() };
    first.to_uppercase().chain(letters).collect()
}

/// Joins items as in "a, b and c". It is `None` if there are no items.
pub(super) fn listed(items: impl IntoIterator<Item = String>, conjunction: &str) -> Option<String> {
    let mut items: Vec<String> = items.into_iter().collect();
    let last = items.pop()?;
    if items.is_empty() {
        return Some(last);
    }
    Some(format!("{} {conjunction} {last}", items.join(", ")))
}

/// A regular verb in the third person singular: "takes", "pushes", "pries".
pub(super) fn third_person(verb: &str) -> String {
    if let Some(stem) = verb.strip_suffix('y')
        && !stem.ends_with(['a', 'e', 'o', 'u'])
    {
        format!("{stem}ies")
    } else if ENDINGS_TAKING_ES.iter().any(|ending| verb.ends_with(ending)) {
        format!("{verb}es")
    } else {
        format!("{verb}s")
    }
}

/// Whether `text` has a word that is `lower_case_word`, in any case.
pub(super) fn has_word(text: &str, lower_case_word: &str) -> bool {
    text.split(|letter: char| !letter.is_alphabetic()).any(|word| word.to_lowercase() == lower_case_word)
}
