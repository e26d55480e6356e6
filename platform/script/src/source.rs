//! Reading a script's text: slips that Rhai would let pass, and lines that it does not give.

use greenroom_agents::runtime::Document;
use greenroom_world::{Location, Problem};
use rhai::{AST, Position};
use serde_json::Value;

/// The functions that are called in one kind of script, with their parameters.
pub(super) struct Hooks {
    pub(super) named: &'static [(&'static str, &'static [&'static str])],
    /// Those of every `on_KIND`.
    pub(super) handler: &'static [&'static str],
    pub(super) help: &'static str,
}

/// Refuses a `keys.NAME` that is not one of `keys`, since Rhai would quietly give `()`.
pub(super) fn check_keys(source: &Document, keys: &Value) -> Result<(), Problem> {
    let is_in_a_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    for (line, number) in source.text.lines().zip(1..) {
        let code = line.split("//").next().unwrap_or_default();
        for (at, _) in code
            .match_indices("keys.")
            .filter(|(at, _)| !code[..*at].ends_with(|letter| is_in_a_word(letter) || letter == '.'))
        {
            let rest = &code[at + "keys.".len()..];
            let (key, after) = rest.split_at(rest.find(|letter| !is_in_a_word(letter)).unwrap_or(rest.len()));
            if !key.is_empty() && !after.starts_with('(') && keys.get(key).is_none() {
                let known = keys.as_object().into_iter().flat_map(|keys| keys.keys());
                return Err(Problem::unknown("key", key, known).at(Location::line(
                    &source.source,
                    number,
                    line,
                )));
            }
        }
    }
    Ok(())
}

/// A hook with the wrong parameters would otherwise fail only when its first message came.
pub(super) fn check_hooks(ast: &AST, source: &Document, hooks: &Hooks) -> Result<(), Problem> {
    let mut has_hook = false;
    for function in ast.iter_functions() {
        let named =
            hooks.named.iter().find(|(name, _)| *name == function.name).map(|(_, parameters)| *parameters);
        let Some(parameters) = named.or(function.name.starts_with("on_").then_some(hooks.handler)) else {
            check_not_a_slip(function.name, source, hooks)?;
            continue;
        };
        has_hook = true;
        if function.params.len() != parameters.len() {
            let problem =
                Problem::new(format!("`{}` takes {} parameters here", function.name, function.params.len()));
            let help = format!("write fn {}({})", function.name, parameters.join(", "));
            return Err(problem.help(help).at(heading(source, function.name)));
        }
    }
    has_hook.then_some(()).ok_or_else(|| {
        Problem::new("nothing in the script would ever be called")
            .help(hooks.help)
            .at(Location::whole(&source.source))
    })
}

/// A function that nothing calls, and whose name is nearly a hook's, was meant as that hook.
fn check_not_a_slip(function: &str, source: &Document, hooks: &Hooks) -> Result<(), Problem> {
    let names: Vec<String> = hooks.named.iter().map(|(name, _)| (*name).to_owned()).collect();
    match Problem::nearest(function, &names).filter(|_| source.text.matches(function).count() == 1) {
        Some(hook) => Err(Problem::new(format!("nothing calls `{function}`"))
            .help(format!("did you mean `{hook}`?"))
            .at(heading(source, function))),
        None => Ok(()),
    }
}

pub(super) fn heading(source: &Document, function: &str) -> Location {
    let line = line_of(source, function).map(|line| Position::new(line.min(u16::MAX.into()) as u16, 0));
    line_at(source, line.unwrap_or(Position::NONE))
}

pub(super) fn line_of(source: &Document, function: &str) -> Option<usize> {
    let heading = format!("fn {function}(");
    source.text.lines().position(|line| line.contains(&heading)).map(|index| index + 1)
}

/// An empty loop, or else the script's only one.
pub(super) fn line_of_runaway(source: &Document) -> Option<usize> {
    let lines: Vec<&str> =
        source.text.lines().map(|line| line.split("//").next().unwrap_or_default()).collect();
    let has_loop = |line: &str| {
        line.split(|letter: char| !letter.is_alphanumeric())
            .any(|word| ["loop", "while", "for", "do"].contains(&word))
    };
    let is_empty = |index: usize| {
        let next = lines[index + 1..]
            .iter()
            .map(|line| line.trim())
            .find(|line| !line.is_empty())
            .unwrap_or_default();
        let own = lines[index].replace(char::is_whitespace, "");
        own.contains("{}") || own.ends_with('{') && next.starts_with('}')
    };
    let loops: Vec<usize> = (0..lines.len()).filter(|&index| has_loop(lines[index])).collect();
    loops.iter().find(|&&index| loops.len() == 1 || is_empty(index)).map(|index| index + 1)
}

pub(super) fn line_at(source: &Document, position: Position) -> Location {
    match position.line() {
        Some(line) => {
            Location::line(&source.source, line, source.text.lines().nth(line - 1).unwrap_or_default())
        }
        None => Location::whole(&source.source),
    }
}
