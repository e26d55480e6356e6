//! Finding the thing or the exit that some typed words mean. A thing is chosen by counting the words that match its
//! id or its name. Where none can be chosen, the error is the reply to give the person.

use greenroom_world::Name;

use super::english::has_word;
use super::surroundings::Surroundings;

const SHORT_DIRECTIONS: [(&str, &str); 6] =
    [("n", "north"), ("s", "south"), ("e", "east"), ("w", "west"), ("u", "up"), ("d", "down")];
/// A reply quotes at most this much of what was typed.
const MAX_QUOTED_CHARS: usize = 40;

/// The exit that the words name, by its direction or by the place that it leads to.
pub(super) fn find_exit(words: &[&str], here: &Surroundings) -> Result<Name, String> {
    for exit in here.exits() {
        let direction = here.stage.rulebook.call(exit.id);
        let names_direction = words.iter().any(|word| spelled_out(word) == direction);
        let names_destination =
            destination(&direction, here).is_some_and(|place| matching_words(place, words, here) > 0);
        if names_direction || names_destination {
            return Ok(exit.id);
        }
    }
    Err(format!("Not that way. {}", here.describe_exits()))
}

fn destination(direction: &str, here: &Surroundings) -> Option<Name> {
    let (_, place) = here.place()?.exits.iter().find(|(exit, _)| **exit == direction)?;
    Some(*place)
}

/// Whether a word is a usual direction, or one that an exit has anywhere in the adventure.
pub(super) fn is_direction(word: &str, here: &Surroundings) -> bool {
    let is_usual = SHORT_DIRECTIONS.iter().any(|&(short, long)| word == short || word == long);
    let mut own_directions = here.adventure.places.values().flat_map(|place| place.exits.keys());
    is_usual || own_directions.any(|direction| *direction == word)
}

fn spelled_out(word: &str) -> &str {
    SHORT_DIRECTIONS.iter().find(|(short, _)| *short == word).map_or(word, |(_, long)| long)
}

/// The one thing in sight that the words name. `verb` is used to ask for a thing if there are no words.
pub(super) fn find_thing(verb: &str, words: &[&str], here: &Surroundings) -> Result<Name, String> {
    let matches = best_matches(words, here);
    if let [only] = matches[..] {
        return Ok(only);
    }
    if let Some(choices) = here.list_things(matches.into_iter(), "or") {
        return Err(format!("Do you mean {choices}?"));
    }
    let is_scenery = |word: &str| here.place().is_some_and(|place| has_word(&place.text, word));
    let reply = match words.last() {
        None => format!("What do you want to {verb}?"),
        Some(&"all" | &"everything") => "One thing at a time.".into(),
        Some(word) if is_scenery(word) => format!("There is no more to the {word} than you have been told."),
        Some(_) => format!("There is no `{}` here.", shortened(&words.join(" "))),
    };
    match here.list_things(here.things(), "and") {
        Some(things) => Err(format!("{reply} You can see {things}.")),
        None => Err(reply),
    }
}

/// The things in sight that match most of the words, and at least one.
pub(super) fn best_matches(words: &[&str], here: &Surroundings) -> Vec<Name> {
    let best = here.things().map(|id| matching_words(id, words, here)).max().unwrap_or(0);
    if best == 0 {
        return Vec::new();
    }
    here.things().filter(|&id| matching_words(id, words, here) == best).collect()
}

/// How many of the words are the id of a thing or a place, or are in its name.
fn matching_words(id: Name, words: &[&str], here: &Surroundings) -> usize {
    let name = here.stage.rulebook.call(id).to_lowercase().replace("'s", "");
    let is_in_name = |word: &str| name.split([' ', '\'']).any(|part| part == word);
    words.iter().filter(|&&word| id == word || is_in_name(word)).count()
}

/// A thing other than `excluded` whose description has the last of the words, so that "beak" can mean a heron.
pub(super) fn find_by_description(words: &[&str], excluded: Name, here: &Surroundings) -> Option<Name> {
    let word = words.last()?;
    let is_described =
        |id: Name| here.adventure.things.get(&id).is_some_and(|thing| has_word(&thing.text, word));
    here.things().find(|&id| id != excluded && is_described(id))
}

/// Typed text, cut to a length that suits a reply.
pub(super) fn shortened(text: &str) -> String {
    text.chars().take(MAX_QUOTED_CHARS).collect()
}
