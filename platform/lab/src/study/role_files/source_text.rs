//! Splitting source code of any language into lines, words and strings, without parsing it.

/// Calls and shell commands that list a folder.
const LISTING_CALLS: [&str; 10] = [
    "listdir",
    "scandir",
    "iterdir",
    "os.walk",
    "readdir",
    "read_dir",
    "ReadDir",
    "list.files",
    "glob(\"*\")",
    "glob('*')",
];
const LISTING_COMMANDS: [&str; 2] = ["ls", "find"];
const QUOTES: [char; 3] = ['"', '\'', '`'];
const LONG_QUOTE: &str = "\"\"\"";

pub(super) fn is_listing(line: &str, is_shell: bool) -> bool {
    if is_shell {
        return words(line).any(|word| LISTING_COMMANDS.contains(&word));
    }
    LISTING_CALLS.iter().any(|call| line.contains(call))
}

/// The parts of a line that may be globs or format strings: a shell's words, or another language's strings.
/// Strings that are joined with `+` are given as one, with `{}` for what comes between them.
pub(super) fn templates(line: &str, is_shell: bool) -> Vec<String> {
    if is_shell {
        let unquoted = line.replace(QUOTES, "");
        let is_separator = |letter: char| letter.is_whitespace() || ";|&<>()=".contains(letter);
        return unquoted.split(is_separator).map(str::to_owned).collect();
    }
    let mut templates = Vec::new();
    for quote in QUOTES {
        let pieces: Vec<&str> = line.split(quote).collect();
        let mut template = String::new();
        for index in (1..pieces.len()).step_by(2) {
            if pieces[index - 1].trim_end().ends_with('+') && !template.ends_with("{}") {
                template.push_str("{}");
            }
            template.push_str(pieces[index]);
            let after = pieces.get(index + 1).map_or("", |code| code.trim());
            if after.starts_with('+') {
                template.push_str("{}");
            }
            if !(after.starts_with('+') && after.ends_with('+')) {
                templates.push(std::mem::take(&mut template));
            }
        }
    }
    templates
}

/// Whether a string in a binary ends as a file's name does. Machine code seldom does by chance.
pub(super) fn has_data_extension(string: &str) -> bool {
    let extension = string.rsplit_once('.').map_or("", |(_, extension)| extension);
    (3..=5).contains(&extension.len()) && extension.bytes().all(|byte| byte.is_ascii_lowercase())
}

/// How the name in a call's first argument begins. `None` if the whole name is written out.
pub(super) fn known_prefix(arguments: &str) -> Option<&str> {
    let argument = arguments.trim_start();
    let Some(string) = argument.strip_prefix('f').unwrap_or(argument).strip_prefix(QUOTES) else {
        return Some("");
    };
    let end = string.find(|letter| !is_name_letter(letter) && letter != ':').unwrap_or(string.len());
    let (name, rest) = string.split_at(end);
    let is_whole = rest.strip_prefix(QUOTES).is_some_and(|rest| rest.trim_start().starts_with([')', ',']));
    if is_whole { None } else { name.rsplit('/').next() }
}

/// The lines that are neither comments nor Python's docstrings, which often name files that are not read.
pub(super) fn code_lines(text: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut is_in_long_string = false;
    let mut is_docstring = false;
    for line in text.lines().map(str::trim) {
        if !is_in_long_string {
            if is_comment(line) {
                continue;
            }
            is_docstring = line.starts_with(LONG_QUOTE);
        }
        if !is_docstring {
            lines.push(line);
        }
        is_in_long_string ^= line.matches(LONG_QUOTE).count() % 2 == 1;
    }
    lines
}

pub(super) fn quoted_part(line: &str) -> &str {
    match (line.find(QUOTES), line.rfind(QUOTES)) {
        (Some(first), Some(last)) => &line[first..last],
        _ => "",
    }
}

fn is_comment(line: &str) -> bool {
    let is_directive = line.starts_with("#!") || line.starts_with("#include");
    (line.starts_with('#') && !is_directive) || line.starts_with("//")
}

pub(super) fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || "._-/+@".contains(letter)
}

pub(super) fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|letter| !is_name_letter(letter)).filter(|word| !word.is_empty())
}

pub(super) fn strings(line: &str) -> impl Iterator<Item = &str> {
    QUOTES.into_iter().flat_map(|quote| line.split(quote).skip(1).step_by(2))
}
