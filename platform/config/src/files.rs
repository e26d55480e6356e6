//! Reading the text files that users write, however their editors save them.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use greenroom_world::{Location, Problem};
use xxhash_rust::xxh3::Xxh3Default;

use crate::Error;

const MAX_FILE_BYTES: u64 = 256 << 20;
/// The variable that names the folder beneath which a study's files were unpacked on another machine.
const ROOT_VARIABLE: &str = "GREENROOM_ROOT";

/// Reads UTF-8, or UTF-16 with a byte order mark, and drops the mark. Every line ends in `\n`.
pub fn read_text(path: &Path) -> Result<String, Problem> {
    if size_of_file(path)? > MAX_FILE_BYTES {
        let limit = format!("a file may hold at most {} MB", MAX_FILE_BYTES >> 20);
        return Err(cannot_read(path, "it is too large").help(limit));
    }
    let bytes = fs::read(path).map_err(|error| cannot_read(path, error))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let is_not_text = |letter| letter == '\0' || is_malformed && letter == char::REPLACEMENT_CHARACTER;
    if let Some(offset) = text.find(is_not_text) {
        let problem = Problem::new("this is not UTF-8 text, nor UTF-16 with a byte order mark");
        return Err(problem.help("save the file as UTF-8").at(locate(path.display(), &text, offset)));
    }
    Ok(text)
}

/// Writes a file that must not be there yet.
pub fn create(path: &Path, contents: &[u8]) -> Result<(), Error> {
    let mut file = fs::File::create_new(path).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => {
            Problem::new(format!("`{}` already exists", path.display())).help("choose another name")
        }
        _ => Problem::new(format!("cannot make `{}`: {error}", path.display()))
            .help("choose a folder that exists and can be written"),
    })?;
    file.write_all(contents).map_err(Error::writing(path))
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Whether this names a script in Rhai.
pub fn is_script(path: &Path) -> bool {
    has_extension(path, "rhai")
}

/// Whether this is a cluster's worker, to which a study's files were sent.
pub fn have_travelled() -> bool {
    std::env::var_os(ROOT_VARIABLE).is_some()
}

/// On another machine, a study's files are unpacked beneath `GREENROOM_ROOT`, each at its own full path.
pub fn rooted(path: &Path) -> PathBuf {
    match (std::env::var_os(ROOT_VARIABLE), path.strip_prefix("/")) {
        (Some(root), Ok(rest)) if !path.starts_with(&root) => Path::new(&root).join(rest),
        _ => path.to_owned(),
    }
}

/// Hashes a file of any kind and size.
pub fn hash_file(path: &Path) -> Result<String, Problem> {
    size_of_file(path)?;
    let mut hash = Xxh3Default::new();
    fs::File::open(path)
        .and_then(|mut file| io::copy(&mut file, &mut hash))
        .map_err(|error| cannot_read(path, error))?;
    Ok(format!("{:032x}", hash.digest128()))
}

fn size_of_file(path: &Path) -> Result<u64, Problem> {
    let metadata = fs::metadata(path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => {
            cannot_read(path, "there is no such file").help("check the path and its spelling")
        }
        _ => cannot_read(path, error),
    })?;
    // A pipe or a device might never end.
    if !metadata.is_file() {
        return Err(cannot_read(path, "it is not an ordinary file").help("give the path of a file"));
    }
    Ok(metadata.len())
}

fn cannot_read(path: &Path, why: impl std::fmt::Display) -> Problem {
    Problem::new(format!("cannot read `{}`: {why}", path.display()))
}

/// The line of `text` that holds the byte at `offset`.
pub(crate) fn locate(source: impl std::fmt::Display, text: &str, offset: usize) -> Location {
    let before = text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    Location::line(source, before + 1, text.lines().nth(before).unwrap_or_default())
}

/// Spells out control characters, so that a user's text cannot act on a terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character.is_control() && character != '\t' {
            true => shown.extend(character.escape_default()),
            false => shown.push(character),
        }
    }
    shown
}

/// The same for text that is meant to have several lines.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}
