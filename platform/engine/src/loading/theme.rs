//! Themes: other names for things, and other sentences for events. They change nothing that happens.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use greenroom_agents::runtime::Document;
use greenroom_config::tree::{Node, Reader, Source};
use greenroom_world::games::Rulebook;
use greenroom_world::{Name, Problem, Side};
use serde::Deserialize;

use crate::registry::Registry;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Theme {
    names: BTreeMap<String, String>,
    events: BTreeMap<String, Sentences>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Sentences {
    named: Option<Vec<String>>,
    unnamed: Option<Vec<String>>,
}

pub(super) fn apply(registry: &Registry, file: Document, rulebook: &mut Rulebook) -> Result<(), Problem> {
    let source =
        Source { label: file.source, text: Some(file.text), folder: PathBuf::new(), is_trusted: false };
    let tree = Node::parse(&Arc::new(source))?;
    let theme: Theme = Reader::new(&tree).read()?;
    // One theme serves every game, so it may word any game's events.
    let known = || {
        let others = registry.games.iter().flat_map(|(.., game)| &game.standard.events);
        rulebook.events.iter().chain(others).map(|event| event.name)
    };
    if let Some(kind) = theme.events.keys().find(|kind| !known().any(|known| known == kind.as_str())) {
        let known: std::collections::BTreeSet<Name> = known().collect();
        return Err(tree.locate(Problem::unknown("kind of event", kind, known).at_key(kind).at_key("events")));
    }
    if let Some(side) = theme.names.keys().find(|word| Side::named(word).is_some()) {
        let problem =
            Problem::new("a side cannot be renamed").help("name the groups instead, as in [agents.pirates]");
        return Err(tree.locate(problem.at_key(side).at_key("names")));
    }
    rulebook.title = theme.reword(&rulebook.title);
    for event in &mut rulebook.events {
        let own = theme.events.get(event.name.as_str());
        let reworded =
            |sentences: &[String]| sentences.iter().map(|sentence| theme.reword(sentence)).collect();
        event.named = own.and_then(|own| own.named.clone()).unwrap_or_else(|| reworded(&event.named));
        event.unnamed = own.and_then(|own| own.unnamed.clone()).unwrap_or_else(|| reworded(&event.unnamed));
        event
            .check_sentences()
            .map_err(|problem| tree.locate(problem.at_key(event.name.as_str()).at_key("events")))?;
    }
    rulebook.names.extend(theme.names);
    Ok(())
}

impl Theme {
    /// Replaces whole words, keeping a capital, and leaves `{blanks}` alone.
    fn reword(&self, text: &str) -> String {
        let piece = |piece: &str| {
            let word = piece.trim_end_matches(|letter: char| !letter.is_alphabetic());
            let (new, after) = (self.names.get(&word.to_lowercase()), &piece[word.len()..]);
            let Some(mut letters) = new.filter(|_| after != "}").map(|new| new.chars()) else {
                return piece.to_owned();
            };
            let first = word.starts_with(char::is_uppercase).then(|| letters.next()).flatten();
            first.into_iter().flat_map(char::to_uppercase).chain(letters).chain(after.chars()).collect()
        };
        text.split_inclusive(|letter: char| !letter.is_alphabetic()).map(piece).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_outside_blanks_are_replaced() {
        let names =
            [("flag", "banner"), ("place", "glade")].map(|(old, new)| (old.to_owned(), new.to_owned()));
        let theme = Theme { names: names.into(), ..Theme::default() };
        assert_eq!(
            theme.reword("Flag, flags, a flag {place} in place"),
            "Banner, flags, a banner {place} in glade"
        );
    }
}
