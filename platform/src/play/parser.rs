//! From what the person types to what they mean, or else to a reply that helps.

use greenroom_world::annotations::Act;
use greenroom_world::games::Adventure;
use greenroom_world::{Deed, Name, Problem};

use super::narrator::{Surroundings, listed};

const FILLERS: [&str; 9] = ["the", "a", "an", "at", "to", "on", "into", "my", "please"];
const SHORT_DIRECTIONS: [(&str, &str); 6] =
    [("n", "north"), ("s", "south"), ("e", "east"), ("w", "west"), ("u", "up"), ("d", "down")];
const SYNONYMS: [(Name, &[&str]); 4] = [
    (Act::GO, &["walk", "head"]),
    (Adventure::EXAMINE, &["x", "look", "l", "read", "inspect", "search"]),
    (Adventure::TAKE, &["get", "grab", "pick"]),
    (Adventure::GIVE, &["hand"]),
];
const COMMANDS: [&str; 8] = ["look", "inventory", "wait", "hint", "say", "ask", "help", "quit"];

pub(super) enum Wish {
    Look,
    Inventory,
    Help,
    Quit,
    Wait,
    Say(String),
    Do(Deed),
}

pub(super) fn parse(line: &str, here: &Surroundings) -> Result<Wish, String> {
    let lower = line.to_lowercase();
    let words = lower.split(|letter: char| !letter.is_alphanumeric() && letter != '-');
    let words: Vec<&str> = words.filter(|word| !word.is_empty() && !FILLERS.contains(word)).collect();
    let is_companion = |word: &str| here.companions().any(|other| other.as_str().eq_ignore_ascii_case(word));
    let (verb, nouns) = match words[..] {
        [] if line.contains('?') => return Ok(Wish::Help),
        [] => return Err("Type a command, such as `look` or `help`.".into()),
        ["look" | "l"] | ["look", "around"] => return Ok(Wish::Look),
        ["inventory" | "inv" | "i"] => return Ok(Wish::Inventory),
        ["help"] => return Ok(Wish::Help),
        ["quit" | "q" | "exit"] => return Ok(Wish::Quit),
        ["wait" | "z" | "think"] => return Ok(Wish::Wait),
        ["ask", ref rest @ ..] if rest.contains(&"for") && !matches!(rest, [.., "hint" | "help"]) => {
            (Adventure::TAKE, rest.split(|word| *word == "for").next_back().unwrap_or_default())
        }
        ["hint" | "hints" | "ask" | "talk" | "say", ..] => return Ok(Wish::Say(line.trim().to_owned())),
        [first, ref rest @ ..] => match verb(first, here) {
            Some(verb) => (verb, rest),
            None if rest.is_empty() && is_direction(first, here) => (Act::GO, &words[..]),
            None => return Err(unknown(first, here)),
        },
    };
    if verb == Act::GO {
        let wanted = nouns.first().map(|word| spelled_out(word));
        let exit = here.exits().find(|exit| Some(here.stage.rulebook.call(exit.id).as_str()) == wanted);
        return exit
            .map(|exit| Wish::Do(Deed { verb, target: exit.id }))
            .ok_or_else(|| format!("Not that way. {}", here.ways_out()));
    }
    let named: Vec<&str> = nouns
        .iter()
        .copied()
        .take_while(|word| *word != "with")
        .filter(|word| *word != "up" && !is_companion(word))
        .collect();
    if named.is_empty() && nouns.iter().any(|word| is_companion(word)) && verb != Adventure::GIVE {
        return Err("Your companion is with you wherever you go. Try `hint`, or `inventory`.".into());
    }
    thing(verb, &named, here).map(|target| Wish::Do(Deed { verb, target }))
}

/// An adventure's own verbs and synonyms come before the usual ones.
fn verb(word: &str, here: &Surroundings) -> Option<Name> {
    let own = here.stage.rulebook.verbs.iter().map(|verb| verb.name).find(|verb| *verb == word);
    let written = || {
        here.adventure
            .synonyms
            .iter()
            .find(|(_, others)| others.iter().any(|other| other.to_lowercase() == word))
    };
    let usual = || SYNONYMS.into_iter().find(|(_, others)| others.contains(&word));
    own.or_else(|| written().map(|(verb, _)| *verb)).or_else(|| usual().map(|(verb, _)| verb))
}

fn spelled_out(word: &str) -> &str {
    SHORT_DIRECTIONS.iter().find(|(short, _)| *short == word).map_or(word, |(_, long)| long)
}

fn is_direction(word: &str, here: &Surroundings) -> bool {
    let is_usual = SHORT_DIRECTIONS.iter().any(|(_, long)| *long == spelled_out(word));
    is_usual
        || here.adventure.places.values().any(|place| place.exits.keys().any(|direction| *direction == word))
}

/// The thing in sight that most of the words fit, by its id or its name.
fn thing(verb: Name, words: &[&str], here: &Surroundings) -> Result<Name, String> {
    let rulebook = &here.stage.rulebook;
    let fit = |id: Name| {
        let name = rulebook.call(id).to_lowercase();
        words.iter().filter(|&&word| id == word || name.split([' ', '\'']).any(|own| own == word)).count()
    };
    let best = here.things().map(|thing| fit(thing.id)).max().unwrap_or(0);
    let fitting: Vec<Name> = here.things().map(|thing| thing.id).filter(|&id| fit(id) == best).collect();
    let choices = |joint| listed(fitting.iter().map(|&id| rulebook.call_the(id)), joint);
    match fitting[..] {
        [only] if best > 0 => Ok(only),
        _ if best > 0 => Err(format!("Do you mean {}?", choices("or").unwrap_or_default())),
        _ => {
            let start = if words.is_empty() {
                format!("What do you want to {verb}?")
            } else {
                format!("There is no `{}` here.", brief(&words.join(" ")))
            };
            Err(choices("and").map_or(start.clone(), |things| format!("{start} You can see {things}.")))
        }
    }
}

fn brief(text: &str) -> String {
    text.chars().take(40).collect()
}

fn unknown(word: &str, here: &Surroundings) -> String {
    let verbs = here.stage.rulebook.verbs.iter().map(|verb| verb.name.as_str());
    let known: Vec<String> = verbs.chain(COMMANDS).map(str::to_owned).collect();
    let guess = Problem::nearest(&brief(word), &known)
        .map(|near| format!(" Did you mean `{near}`?"))
        .unwrap_or_default();
    format!(
        "I don't know how to `{}`.{guess} Try `look`, `examine` a thing or `go` somewhere, or type `help` for all the commands.",
        brief(word)
    )
}

pub(super) fn help(here: &Surroundings) -> Vec<String> {
    let built_in = [Act::GO, Adventure::EXAMINE, Adventure::TAKE, Adventure::DROP, Adventure::GIVE];
    let own = here
        .stage
        .rulebook
        .verbs
        .iter()
        .filter(|verb| !built_in.contains(&verb.name))
        .map(|verb| verb.name.to_string());
    let lines = [
        "Get about with `look` and `go north` (or just `n`). `inventory` shows who has what.",
        "You can examine, take, drop or give a thing, or `ask for` one that a companion has.",
        "`hint` asks your companion, `wait` lets a turn pass, and `quit` ends the game.",
    ];
    lines
        .map(str::to_owned)
        .into_iter()
        .chain(listed(own, "or").map(|verbs| format!("Here you can also {verbs} things.")))
        .collect()
}
