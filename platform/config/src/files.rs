//! Reading, hashing and creating users' files, with errors that name the file and the remedy.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use greenroom_world::{Location, Problem};
use xxhash_rust::xxh3::Xxh3Default;

use crate::Error;

const MAX_FILE_BYTES: u64 = 256 << 20;
/// The environment variable that names the folder beneath which a study's files were unpacked on another machine.
const ROOT_VARIABLE: &str = "GREENROOM_ROOT";

/// Reads a text file, however its editor saved it: as UTF-8, as UTF-16 with a byte order mark, or as XML in the
/// encoding that it declares. The result has no byte order mark, and its line breaks are `\n`.
pub fn read_text(path: &Path) -> Result<String, Problem> {
    decode(path, &read_bytes(path)?)
}

/// Reads a file of any kind.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Problem> {
    if size_of_file(path)? > MAX_FILE_BYTES {
        let limit = format!("a file may hold at most {} MB", MAX_FILE_BYTES >> 20);
        return Err(cannot_read(path, "it is too large").help(limit));
    }
    fs::read(path).map_err(|error| cannot_read(path, error))
}

fn decode(path: &Path, bytes: &[u8]) -> Result<String, Problem> {
    // An editor that saves a file as UTF-8 leaves its XML declaration as it was. Text in another encoding is hardly
    // ever valid UTF-8, so the declaration is used only for bytes that are not.
    let encoding = match declared_xml_encoding(bytes) {
        Some(declared) if str::from_utf8(bytes).is_err() => declared,
        _ => UTF_8,
    };
    // A byte order mark overrides `encoding`.
    let (text, _, is_malformed) = encoding.decode(bytes);
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let is_not_text = |letter| letter == '\0' || (is_malformed && letter == char::REPLACEMENT_CHARACTER);
    if let Some(offset) = text.find(is_not_text) {
        let problem = Problem::new("this is not UTF-8 text, nor UTF-16 with a byte order mark");
        return Err(problem.help("save the file as UTF-8").at(locate(path.display(), &text, offset)));
    }
    Ok(text)
}

/// The encoding that a file names in a declaration such as `<?xml version="1.0" encoding="ISO-8859-1"?>`.
fn declared_xml_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let rest = bytes.trim_ascii_start().strip_prefix(b"<?xml")?;
    let declaration = rest.split(|&byte| byte == b'>').next()?;
    let (_, after_name) = str::from_utf8(declaration).ok()?.split_once("encoding")?;
    let label = after_name.split(['"', '\'']).nth(1)?;
    // The declaration was just read as ASCII, so a label of UTF-16 is wrong. `output_encoding` turns it into UTF-8.
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}

/// Writes a new file. It is an error if the file exists already.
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

/// Whether a path has the `wanted` extension, in any case.
pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Whether a path names a Rhai script.
pub fn is_script(path: &Path) -> bool {
    has_extension(path, "rhai")
}

/// Whether this process is a cluster's worker, which reads copies of a study's files. See [`rooted`].
pub fn is_cluster_worker() -> bool {
    std::env::var_os(ROOT_VARIABLE).is_some()
}

/// Where to find a file on this machine. On a cluster's worker, a study's files are unpacked beneath
/// `GREENROOM_ROOT`, each at its own full path. Elsewhere the path is unchanged.
pub fn rooted(path: &Path) -> PathBuf {
    if let Some(root) = std::env::var_os(ROOT_VARIABLE)
        && !path.starts_with(&root)
        && let Ok(relative) = path.strip_prefix("/")
    {
        return Path::new(&root).join(relative);
    }
    path.to_owned()
}

/// The XXH3 hash of a file of any kind and size, as 32 hexadecimal digits.
pub fn hash_file(path: &Path) -> Result<String, Problem> {
    // The size is not needed, but asking for it refuses anything that is not an ordinary file.
    size_of_file(path)?;
    let mut file = fs::File::open(path).map_err(|error| cannot_read(path, error))?;
    let mut hasher = Xxh3Default::new();
    io::copy(&mut file, &mut hasher).map_err(|error| cannot_read(path, error))?;
    Ok(format!("{:032x}", hasher.digest128()))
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
    let line_index = text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    let line = text.lines().nth(line_index).unwrap_or_default();
    Location::line(source, line_index + 1, line)
}

/// Spells out control characters, so that a user's text cannot act on a terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() && character != '\t' {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Like [`printable`], but keeps line breaks.
pub fn printable_lines(text: &str) -> String {
    text.lines().map(printable).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn xml(label: &str, content: &[u8]) -> Result<String, Problem> {
        let declaration = format!("<?xml version='1.0' encoding = \"{label}\"?>\r\n");
        decode(Path::new("my.owl"), &[declaration.as_bytes(), content].concat())
    }

    #[test]
    fn xml_is_decoded_by_the_encoding_that_it_declares() {
        assert!(xml("ISO-8859-1", b"Sp\xe4her").unwrap().ends_with("?>\nSpäher"));
        assert!(xml("windows-1251", b"\xe4\xe0").unwrap().ends_with("да"));
    }

    #[test]
    fn xml_that_was_saved_again_as_utf_8_is_read_as_that() {
        assert!(xml("ISO-8859-1", "Späher".as_bytes()).unwrap().ends_with("Späher"));
    }

    #[test]
    fn other_bytes_that_are_not_utf_8_are_refused() {
        for label in ["UTF-8", "UTF-16", "no-such-encoding"] {
            let message = xml(label, b"Sp\xe4her").unwrap_err().to_string();
            assert!(message.starts_with("my.owl:2: this is not UTF-8"), "{message}");
        }
        assert!(decode(Path::new("my.toml"), b"encoding = 'latin1' # caf\xe9").is_err());
    }
}
