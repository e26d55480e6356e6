//! Themes: other names for things, and other sentences for events. A theme changes nothing that happens in a run.

use std::collections::{BTreeMap, BTreeSet};

use greenroom_agents::runtime::Document;
use greenroom_config::tree::Reader;
use greenroom_world::games::Rulebook;
use greenroom_world::{Name, Problem};
use serde::Deserialize;

use super::parse_text;
use crate::registry::Registry;

/// A theme's file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Theme {
    /// Each word of the game, with the word to use in its place.
    names: BTreeMap<String, String>,
    /// New sentences, by kind of event.
    events: BTreeMap<String, Sentences>,
}

/// The ways of telling one kind of event, with the player's name and without it.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Sentences {
    named: Option<Vec<String>>,
    unnamed: Option<Vec<String>>,
}

/// Reads a theme, and rewords the rulebook with it.
pub(super) fn apply(registry: &Registry, file: Document, rulebook: &mut Rulebook) -> Result<(), Problem> {
    let tree = parse_text(file.source, file.text, false)?;
    let theme: Theme = Reader::new(&tree).read()?;
    theme.check(registry, rulebook).map_err(|problem| tree.locate(problem))?;
    theme.reword_rulebook(rulebook).map_err(|problem| tree.locate(problem))
}

impl Theme {
    fn check(&self, registry: &Registry, rulebook: &Rulebook) -> Result<(), Problem> {
        // One theme serves every game, so it may word any game's events. The other games come last and are looked
        // at only if need be, since a game that is a script must be compiled to give its events.
        let known_kinds = || {
            let of_other_games = registry.games.iter().flat_map(|(.., game)| &game.standard.events);
            rulebook.events.iter().chain(of_other_games).map(|event| event.name)
        };
        for kind in self.events.keys() {
            if !known_kinds().any(|known| known == kind.as_str()) {
                let known: BTreeSet<Name> = known_kinds().collect();
                return Err(Problem::unknown("kind of event", kind, known).at_key(kind).at_key("events"));
            }
        }
        if let Some(side) = self.names.keys().find(|word| rulebook.side_named(word).is_some()) {
            return Err(Problem::new("a side cannot be renamed")
                .help("name the groups instead, as in [agents.pirates]")
                .at_key(side)
                .at_key("names"));
        }
        Ok(())
    }

    fn reword_rulebook(self, rulebook: &mut Rulebook) -> Result<(), Problem> {
        rulebook.title = self.reword(&rulebook.title);
        let no_sentences = Sentences::default();
        for event in &mut rulebook.events {
            let new = self.events.get(event.name.as_str()).unwrap_or(&no_sentences);
            event.named = new.named.clone().unwrap_or_else(|| self.reword_all(&event.named));
            event.unnamed = new.unnamed.clone().unwrap_or_else(|| self.reword_all(&event.unnamed));
            event
                .check_sentences()
                .map_err(|problem| problem.at_key(event.name.as_str()).at_key("events"))?;
        }
        rulebook.names.extend(self.names);
        Ok(())
    }

    fn reword_all(&self, sentences: &[String]) -> Vec<String> {
        sentences.iter().map(|sentence| self.reword(sentence)).collect()
    }

    /// Replaces whole words, keeping an initial capital, and leaves `{blanks}` alone.
    fn reword(&self, text: &str) -> String {
        let is_separator = |letter: char| !letter.is_alphabetic();
        let mut reworded = String::new();
        for piece in text.split_inclusive(is_separator) {
            let word = piece.trim_end_matches(is_separator);
            let separator = &piece[word.len()..];
            let is_blank = separator == "}";
            match self.names.get(&word.to_lowercase()) {
                Some(new) if !is_blank && word.starts_with(char::is_uppercase) => {
                    reworded.push_str(&capitalised(new));
                }
                Some(new) if !is_blank => reworded.push_str(new),
                _ => reworded.push_str(word),
            }
            reworded.push_str(separator);
        }
        reworded
    }
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    let Some(first) = letters.next() else { return String::new() };
    first.to_uppercase().chain(letters).collect()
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
