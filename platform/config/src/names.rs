//! The names that a user may give to groups, agents, annotations and the like.

use greenroom_world::Problem;

/// Names go into file names, metrics and team expressions, so they hold no punctuation that means
/// anything there.
pub fn check_name(name: &str) -> Result<(), Problem> {
    let fits = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
    if name.starts_with(char::is_alphanumeric) && name.chars().all(fits) && name.len() <= 64 {
        return Ok(());
    }
    let help = "use up to 64 letters, digits, `-` and `_`, starting with a letter or digit";
    Err(Problem::new(format!("`{name}` will not do as a name")).help(help))
}
