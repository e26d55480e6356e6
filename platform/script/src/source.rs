//! Reading a script's text, to find mistakes that Rhai would let pass and line numbers that it does not give.

use greenroom_agents::runtime::Document;
use greenroom_world::{Location, Name, Problem};
use rhai::{AST, Position};
use serde_json::Value;

/// How the name of a function that handles one kind of message or event starts.
pub(crate) const HANDLER_PREFIX: &str = "on_";
const LOOP_KEYWORDS: [&str; 4] = ["loop", "while", "for", "do"];

/// A function of a script that the platform calls.
pub(crate) struct Hook {
    pub(crate) name: &'static str,
    pub(crate) parameters: &'static [&'static str],
}

/// The functions that the platform calls in one kind of script.
pub(crate) struct Hooks {
    pub(crate) named: &'static [Hook],
    /// The parameters of every `on_KIND`.
    pub(crate) handler_parameters: &'static [&'static str],
    /// The advice for a script that has no hook.
    pub(crate) help: &'static str,
}

impl Hooks {
    /// The parameters that a function must have, if it is a hook.
    fn parameters_of(&self, function: &str) -> Option<&'static [&'static str]> {
        if let Some(hook) = self.named.iter().find(|hook| hook.name == function) {
            return Some(hook.parameters);
        }
        function.starts_with(HANDLER_PREFIX).then_some(self.handler_parameters)
    }
}

/// A kind of message or event, as it is spelled in a function's name.
pub(crate) fn as_identifier(kind: Name) -> String {
    kind.as_str().replace('-', "_")
}

/// The name of the function that handles a kind of message or event.
pub(crate) fn handler_name(kind: Name) -> String {
    format!("{HANDLER_PREFIX}{}", as_identifier(kind))
}

/// Refuses a `keys.NAME` that is not one of `keys`, since Rhai would quietly give `()`.
pub(crate) fn check_keys(source: &Document, keys: &Value) -> Result<(), Problem> {
    for (index, line) in source.text.lines().enumerate() {
        for key in keys_read_in(without_comment(line)) {
            if keys.get(key).is_none() {
                let known = keys.as_object().into_iter().flat_map(|keys| keys.keys());
                let location = Location::line(&source.source, index + 1, line);
                return Err(Problem::unknown("key", key, known).at(location));
            }
        }
    }
    Ok(())
}

/// Each `NAME` of a `keys.NAME` in a line of code, unless it is a method's.
fn keys_read_in(code: &str) -> Vec<&str> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut keys = Vec::new();
    for (start, prefix) in code.match_indices("keys.") {
        let is_other_variable = code[..start].ends_with(|letter| is_in_word(letter) || letter == '.');
        if is_other_variable {
            continue;
        }
        let rest = &code[start + prefix.len()..];
        let key_length = rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len());
        let (key, after_key) = rest.split_at(key_length);
        if !key.is_empty() && !after_key.starts_with('(') {
            keys.push(key);
        }
    }
    keys
}

/// Checks that a script has a hook, and that each has the right parameters. A wrong handler would otherwise fail
/// only when its first message came.
pub(crate) fn check_hooks(ast: &AST, source: &Document, hooks: &Hooks) -> Result<(), Problem> {
    let mut has_hook = false;
    for function in ast.iter_functions() {
        let Some(parameters) = hooks.parameters_of(function.name) else {
            check_not_misspelled_hook(function.name, source, hooks)?;
            continue;
        };
        has_hook = true;
        if function.params.len() != parameters.len() {
            let cause = format!(
                "`{}` must take {} parameters, not {}",
                function.name,
                parameters.len(),
                function.params.len()
            );
            let help = format!("write fn {}({})", function.name, parameters.join(", "));
            return Err(Problem::new(cause).help(help).at(location_of_function(source, function.name)));
        }
    }
    if !has_hook {
        return Err(Problem::new("nothing in the script would ever be called")
            .help(hooks.help)
            .at(Location::whole(&source.source)));
    }
    Ok(())
}

/// A function that nothing calls, and whose name is nearly a hook's, was meant as that hook.
fn check_not_misspelled_hook(function: &str, source: &Document, hooks: &Hooks) -> Result<(), Problem> {
    let names: Vec<String> = hooks.named.iter().map(|hook| hook.name.to_owned()).collect();
    let Some(hook) = Problem::nearest(function, &names) else { return Ok(()) };
    let is_mentioned_once = source.text.matches(function).count() == 1;
    if !is_mentioned_once {
        return Ok(());
    }
    Err(Problem::new(format!("nothing calls `{function}`"))
        .help(format!("did you mean `{hook}`?"))
        .at(location_of_function(source, function)))
}

/// The number of the line on which a function is declared.
pub(crate) fn line_of_function(source: &Document, function: &str) -> Option<usize> {
    let declaration = format!("fn {function}(");
    source.text.lines().position(|line| line.contains(&declaration)).map(|index| index + 1)
}

/// Guesses the number of the line on which a script ran out of operations: an empty loop, or else its only loop.
pub(crate) fn line_of_endless_loop(source: &Document) -> Option<usize> {
    let lines: Vec<&str> = source.text.lines().map(without_comment).collect();
    let loops: Vec<usize> = (0..lines.len()).filter(|&index| has_loop(lines[index])).collect();
    let index = match loops[..] {
        [only] => only,
        _ => *loops.iter().find(|&&index| has_empty_block(lines[index], &lines[index + 1..]))?,
    };
    Some(index + 1)
}

fn has_loop(line: &str) -> bool {
    line.split(|letter: char| !letter.is_alphanumeric()).any(|word| LOOP_KEYWORDS.contains(&word))
}

/// Whether a block with nothing in it opens on `line`.
fn has_empty_block(line: &str, later_lines: &[&str]) -> bool {
    let line = line.replace(char::is_whitespace, "");
    let next_line = later_lines.iter().map(|line| line.trim()).find(|line| !line.is_empty());
    line.contains("{}") || (line.ends_with('{') && next_line.is_some_and(|next| next.starts_with('}')))
}

fn without_comment(line: &str) -> &str {
    line.split("//").next().unwrap_or_default()
}

pub(crate) fn location_of_function(source: &Document, function: &str) -> Location {
    location_of_line(source, line_of_function(source, function))
}

pub(crate) fn location_at(source: &Document, position: Position) -> Location {
    location_of_line(source, position.line())
}

fn location_of_line(source: &Document, line: Option<usize>) -> Location {
    let Some(line) = line else { return Location::whole(&source.source) };
    let text = source.text.lines().nth(line - 1).unwrap_or_default();
    Location::line(&source.source, line, text)
}
