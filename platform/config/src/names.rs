//! The names that a user may give to groups, agents, annotations and the like.

use greenroom_world::Problem;

const MAX_NAME_BYTES: usize = 64;

/// Checks a name. Names go into file names, metrics and team expressions, so they may hold no punctuation that has
/// a meaning there.
pub fn check_name(name: &str) -> Result<(), Problem> {
    let is_allowed = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
    if name.starts_with(char::is_alphanumeric) && name.chars().all(is_allowed) && name.len() <= MAX_NAME_BYTES
    {
        return Ok(());
    }
    let help =
        format!("use up to {MAX_NAME_BYTES} letters, digits, `-` and `_`, starting with a letter or digit");
    Err(Problem::new(format!("`{name}` will not do as a name")).help(help))
}
