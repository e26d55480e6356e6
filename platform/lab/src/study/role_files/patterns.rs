//! Glob patterns: making them from the computed file names in a role's code, and matching paths against them.
//!
//! `*` stands for any part of one name, and `**` for any number of folders.

pub(super) const ANY_DEPTH: &str = "**";
/// A format string with no dot or slash and fewer fixed bytes than this, such as `{seconds}s`, is no file's name.
const MIN_BARE_NAME_BYTES: usize = 4;

/// The pattern for all that a glob or a format string can name, such as `w-*.csv` for `w-{seed}.csv`, `w-$1.csv`
/// or `w-%d.csv`. `None` if nothing in the text varies, or if everything does.
pub(super) fn from_template(template: &str) -> Option<String> {
    let mut pattern = String::new();
    let mut rest = template;
    while let Some(letter) = rest.chars().next() {
        let Some(length) = placeholder_length(rest) else {
            pattern.push(letter);
            rest = &rest[letter.len_utf8()..];
            continue;
        };
        rest = &rest[length..];
        if pattern.is_empty() && letter != '?' && letter != '[' && rest.starts_with('/') {
            // In `$HERE/*.csv`, the first part stands for a folder that is searched anyway.
            rest = &rest[1..];
        } else if !pattern.ends_with('*') {
            pattern.push('*');
        }
    }
    let may_be_name = template.contains(['*', '.', '/']) || specificity(&pattern) >= MIN_BARE_NAME_BYTES;
    (may_be_name && pattern.contains('*') && pattern.contains(char::is_alphanumeric)).then_some(pattern)
}

/// The length in bytes of the variable, format field or character class with which `text` begins.
fn placeholder_length(text: &str) -> Option<usize> {
    let through = |end: fn(char) -> bool| text.find(end).map(|index| index + 1);
    match text.as_bytes() {
        [b'{', ..] | [b'$' | b'#', b'{', ..] => through(|letter| letter == '}'),
        [b'[', ..] => through(|letter| letter == ']'),
        [b'%', ..] => through(|letter| letter.is_ascii_alphabetic()),
        [b'?', ..] => Some(1),
        [b'$', ..] => {
            let after =
                text[1..].trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
            Some(text.len() - after.len())
        }
        _ => None,
    }
}

/// How narrowly a pattern names its files: the number of its bytes that are not wildcards.
pub(super) fn specificity(pattern: &str) -> usize {
    pattern.bytes().filter(|&byte| byte != b'*').count()
}

pub(super) fn matches_path(pattern: &str, path: &str) -> bool {
    let parts: Vec<&str> = pattern.split('/').filter(|part| *part != ".").collect();
    let names: Vec<&str> = path.split('/').collect();
    matches_names(&parts, &names)
}

fn matches_names(parts: &[&str], names: &[&str]) -> bool {
    match (parts, names) {
        ([], _) => names.is_empty(),
        ([ANY_DEPTH, rest @ ..], _) => {
            (0..=names.len()).any(|skipped| matches_names(rest, &names[skipped..]))
        }
        ([part, parts @ ..], [name, names @ ..]) => matches_name(part, name) && matches_names(parts, names),
        (_, []) => false,
    }
}

/// Matches one name of a path.
pub(super) fn matches_name(pattern: &str, name: &str) -> bool {
    let Some((prefix, after_prefix)) = pattern.split_once('*') else { return pattern == name };
    let (middle, suffix) = after_prefix.rsplit_once('*').unwrap_or(("", after_prefix));
    let Some(mut rest) = name.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix)) else {
        return false;
    };
    for piece in middle.split('*') {
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_placeholder_becomes_a_wildcard() {
        for template in
            ["w-*.csv", "w-{seed:03}.csv", "w-$1.csv", "w-${n}.csv", "w-%03d.csv", "$HERE/w-[0-9]?.csv"]
        {
            assert_eq!(from_template(template).as_deref(), Some("w-*.csv"), "{template}");
        }
        for template in ["w.csv", "{a}.{b}", "$1", "100%", "{seconds}s", "{"] {
            assert_eq!(from_template(template), None, "{template}");
        }
    }

    #[test]
    fn a_star_stays_within_one_name_and_two_stars_cross_folders() {
        assert!(matches_path("data/w-*-*.csv", "data/w-1-2.csv"));
        assert!(matches_path("**/w.csv", "w.csv"));
        assert!(matches_path("data/**", "data/deep/w.csv"));
        assert!(!matches_path("*.csv", "data/w.csv"));
        assert!(!matches_path("a*a", "a"));
    }
}
