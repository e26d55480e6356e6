//! From what the person types to what they mean, or else to a reply that helps.

use std::collections::BTreeSet;

use greenroom_world::annotations::Act;
use greenroom_world::games::{Adventure, Rule};
use greenroom_world::{Deed, Name, Problem};

use super::narrator::{Surroundings, listed};

const FILLERS: [&str; 6] = ["the", "a", "an", "at", "my", "please"];
/// What stands between two things, or between a verb and its thing.
const JOINTS: [&str; 7] = ["to", "on", "in", "into", "with", "up", "from"];
const BUILT_IN: [Name; 5] = [Act::GO, Adventure::EXAMINE, Adventure::TAKE, Adventure::DROP, Adventure::GIVE];
const SHORT_DIRECTIONS: [(&str, &str); 6] =
    [("n", "north"), ("s", "south"), ("e", "east"), ("w", "west"), ("u", "up"), ("d", "down")];
const SYNONYMS: [(Name, &[&str]); 4] = [
    (Act::GO, &["walk", "head", "climb", "run"]),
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

/// `it` is the thing that was last named.
pub(super) fn parse(line: &str, here: &Surroundings, it: Option<Name>) -> Result<Wish, String> {
    let lower = line.to_lowercase();
    let words = lower.split(|letter: char| !letter.is_alphanumeric() && letter != '-');
    let words: Vec<&str> = (words.filter(|word| !word.is_empty() && !FILLERS.contains(word)))
        .map(|word| it.filter(|_| word == "it").map_or(word, |it| it.as_str()))
        .collect();
    understand(line, &words, here)
}

fn understand(line: &str, words: &[&str], here: &Surroundings) -> Result<Wish, String> {
    let is_own = |word: &str| here.adventure.rules.iter().any(|rule| rule.r#do.verb == word);
    match *words {
        [] if line.contains('?') => Ok(Wish::Help),
        [] => Err("Type a command, such as `look` or `help`.".into()),
        ["put", "down", ref nouns @ ..] | ["put", ref nouns @ .., "down"] => {
            let own =
                verb("put", here).filter(|_| is_own("put")).and_then(|put| deed(Some(put), nouns, here).ok());
            own.map_or_else(|| deed(Some(Adventure::DROP), nouns, here), Ok)
        }
        ["get", "on" | "in" | "into", ref nouns @ ..] => {
            understand(line, &[&["enter"], nouns].concat(), here)
        }
        [ref rest @ .., "back"] if rest.first() == Some(&"ask") => understand(line, rest, here),
        [first, ref nouns @ ..] if is_own(first) && !fitting(nouns, here).is_empty() => {
            deed(verb(first, here), nouns, here)
        }
        ["look" | "l"] | ["look", "around"] => Ok(Wish::Look),
        ["inventory" | "inv" | "i"] => Ok(Wish::Inventory),
        ["help", ..] => Ok(Wish::Help),
        ["quit" | "q" | "exit"] => Ok(Wish::Quit),
        ["wait" | "z" | "think"] => Ok(Wish::Wait),
        ["look" | "l", direction] if is_direction(direction, here) => Err(here.ways_out()),
        ["ask", .., "for", last] | ["ask", .., "for", _, last] if !fitting(&[last], here).is_empty() => deed(
            Some(Adventure::TAKE),
            words.split(|word| *word == "for").next_back().unwrap_or_default(),
            here,
        ),
        ["enter", ref nouns @ ..] if way(nouns, here).is_ok() => way(nouns, here),
        ["hint" | "hints" | "ask" | "talk" | "say", ..] => Ok(Wish::Say(line.trim().to_owned())),
        [first, ref nouns @ ..] => match verb(first, here) {
            Some(Act::GO) => way(nouns, here),
            None if nouns.is_empty() && is_direction(first, here) => way(words, here),
            None if first == "enter" => way(nouns, here),
            None if !["use", "put"].contains(&first) => Err(unknown(first, here)),
            verb => deed(verb, nouns, here),
        },
    }
}

/// An exit, by its direction or by the place that it leads to.
fn way(words: &[&str], here: &Surroundings) -> Result<Wish, String> {
    let place = here.percept.body.and_then(|body| here.adventure.place_at(body.position));
    let leads_there = |direction: &str| {
        let to = place.and_then(|place| place.exits.iter().find(|(own, _)| **own == direction));
        words.iter().any(|word| spelled_out(word) == direction)
            || to.is_some_and(|(_, to)| fit(*to, words, here) > 0)
    };
    let exit = here.exits().find(|exit| leads_there(&here.stage.rulebook.call(exit.id)));
    exit.map(|exit| Wish::Do(Deed { verb: Act::GO, target: exit.id }))
        .ok_or_else(|| format!("Not that way. {}", here.ways_out()))
}

/// With no verb, it is to use a thing somehow.
fn deed(verb: Option<Name>, words: &[&str], here: &Surroundings) -> Result<Wish, String> {
    let is_companion = |word: &&str| here.companions().any(|other| other.as_str().eq_ignore_ascii_case(word));
    let mut nouns =
        words.split(|word| JOINTS.contains(word) || is_companion(word)).filter(|noun| !noun.is_empty());
    let (first, second) = (nouns.next().unwrap_or_default(), nouns.next());
    if first.is_empty() && words.iter().any(is_companion) && verb != Some(Adventure::GIVE) {
        return Err("Your companion is with you wherever you go. Try `hint`, or `inventory`.".into());
    }
    let rules = |target: Name| here.adventure.rules.iter().filter(move |rule| rule.r#do.target == target);
    let is_ruled = |target: &Name| rules(*target).any(|rule| Some(rule.r#do.verb) == verb);
    let target = match here.things().map(|thing| thing.id).filter(is_ruled).collect::<Vec<_>>()[..] {
        [only] if words.is_empty() && verb.is_some_and(|verb| !BUILT_IN.contains(&verb)) => only,
        _ => thing(verb.map_or("use", Name::as_str), first, here)?,
    };
    let other =
        second.and_then(|noun| fitting(noun, here).first().copied().or_else(|| owner_of(noun, target, here)));
    // `give fish to heron` and `bet penny` are whatever takes that thing to be in hand.
    let takes_it = |rule: &&Rule| {
        let is_meant =
            if second.is_some() { other == Some(rule.r#do.target) } else { verb == Some(rule.r#do.verb) };
        is_meant
            && rule.when.names(target)
            && verb.is_none_or(|verb| {
                [Adventure::GIVE, Adventure::DROP].contains(&verb) && second.is_some()
                    || !BUILT_IN.contains(&verb)
            })
    };
    let ruled = verb
        .zip([Some(target), other].into_iter().flatten().find(is_ruled))
        .map(|(verb, target)| Act { verb, target });
    let implied = || {
        here.adventure
            .rules
            .iter()
            .find(takes_it)
            .map(|rule| rule.r#do)
            .filter(|act| here.percept.object(act.target).is_some())
    };
    if let Some(Act { verb, target }) = ruled.or_else(implied) {
        return Ok(Wish::Do(Deed { verb, target }));
    }
    let (the, holder) =
        (here.stage.rulebook.call_the(target), here.percept.object(target).and_then(|thing| thing.carrier));
    match verb {
        Some(Adventure::GIVE | Adventure::DROP) if holder.is_some_and(|holder| holder != here.player) => {
            Err(format!("Your companion has {the}. You can `ask for` it."))
        }
        Some(Adventure::GIVE) if second.is_some() => Err(format!("Only your companion would take {the}.")),
        Some(verb) if BUILT_IN.contains(&verb) => Ok(Wish::Do(Deed { verb, target })),
        _ => {
            let verbs: BTreeSet<String> =
                rules(target).map(|rule| rule.r#do.verb.to_string()).chain(["examine".into()]).collect();
            Err(format!(
                "That gets you nowhere. You could {} {the}.",
                listed(verbs, "or").unwrap_or_default()
            ))
        }
    }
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

/// How many of the words fit a thing or a place, by its id or its name.
fn fit(id: Name, words: &[&str], here: &Surroundings) -> usize {
    let name = here.stage.rulebook.call(id).to_lowercase();
    let fits = |word: &str| id == word || name.replace("'s", "").split([' ', '\'']).any(|own| own == word);
    words.iter().filter(|word| fits(word)).count()
}

/// The things in sight that most of the words fit.
fn fitting(words: &[&str], here: &Surroundings) -> Vec<Name> {
    let best = here.things().map(|thing| fit(thing.id, words, here)).max().unwrap_or(0).max(1);
    here.things().map(|thing| thing.id).filter(|&id| fit(id, words, here) == best).collect()
}

/// The thing whose description has the last of these words, as the heron's has her beak.
fn owner_of(words: &[&str], besides: Name, here: &Surroundings) -> Option<Name> {
    let part = words.last()?;
    let has_it = |id: &Name| {
        let text = here.adventure.things.get(id).map_or("", |thing| &thing.text);
        text.split(|letter: char| !letter.is_alphabetic()).any(|word| word.to_lowercase() == *part)
    };
    here.things().map(|thing| thing.id).filter(|id| *id != besides).find(has_it)
}

fn thing(verb: &str, words: &[&str], here: &Surroundings) -> Result<Name, String> {
    let the = |id| here.stage.rulebook.call_the(id);
    let place = here.percept.body.and_then(|body| here.adventure.place_at(body.position));
    let scenery = place.map(|place| place.text.to_lowercase()).unwrap_or_default();
    let start = match (&fitting(words, here)[..], words.last()) {
        (&[only], _) => return Ok(only),
        (several @ [_, ..], _) => {
            return Err(format!(
                "Do you mean {}?",
                listed(several.iter().copied().map(the), "or").unwrap_or_default()
            ));
        }
        (_, None) => format!("What do you want to {verb}?"),
        (_, Some(&"all" | &"everything")) => "One thing at a time.".into(),
        (_, Some(word)) if scenery.split(|letter: char| !letter.is_alphabetic()).any(|own| own == *word) => {
            format!("There is no more to the {word} than you have been told.")
        }
        _ => format!("There is no `{}` here.", brief(&words.join(" "))),
    };
    let things = listed(here.things().map(|thing| the(thing.id)), "and");
    Err(things.map_or(start.clone(), |things| format!("{start} You can see {things}.")))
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
    let own = here
        .stage
        .rulebook
        .verbs
        .iter()
        .filter(|verb| !BUILT_IN.contains(&verb.name))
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
