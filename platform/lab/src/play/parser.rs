//! A verb-noun parser, as text adventures have: from a typed line to a command. Where the line makes no command, the
//! error is a reply that helps the person on.

use std::collections::BTreeSet;

use greenroom_world::annotations::Act;
use greenroom_world::games::{Adventure, Rule};
use greenroom_world::{Deed, Name, Problem};

use super::english::listed;
use super::nouns::{best_matches, find_by_description, find_exit, find_thing, is_direction, shortened};
use super::surroundings::Surroundings;

/// Words that are ignored.
const STOP_WORDS: [&str; 6] = ["the", "a", "an", "at", "my", "please"];
/// Words that stand between two things, or between a verb and its thing.
const PREPOSITIONS: [&str; 7] = ["to", "on", "in", "into", "with", "up", "from"];
/// The verbs that every adventure has.
const BUILT_IN_VERBS: [Name; 5] =
    [Act::GO, Adventure::EXAMINE, Adventure::TAKE, Adventure::DROP, Adventure::GIVE];
const SYNONYMS: [(Name, &[&str]); 4] = [
    (Act::GO, &["walk", "head", "climb", "run"]),
    (Adventure::EXAMINE, &["x", "look", "l", "read", "inspect", "search"]),
    (Adventure::TAKE, &["get", "grab", "pick"]),
    (Adventure::GIVE, &["hand"]),
];
/// The commands that are not verbs of the game, for suggestions after a misspelling.
const OTHER_COMMANDS: [&str; 8] = ["look", "inventory", "wait", "hint", "say", "ask", "help", "quit"];

/// What the person has asked for.
pub(super) enum Command {
    Look,
    Inventory,
    Help,
    Quit,
    Wait,
    Say(String),
    Do(Deed),
}

/// Parses a line, in which the word "it" stands for `last_thing`.
pub(super) fn parse(line: &str, here: &Surroundings, last_thing: Option<Name>) -> Result<Command, String> {
    let lower_case = line.to_lowercase();
    let mut words = Vec::new();
    for word in lower_case.split(|letter: char| !letter.is_alphanumeric() && letter != '-') {
        if word.is_empty() || STOP_WORDS.contains(&word) {
            continue;
        }
        match last_thing {
            Some(thing) if word == "it" => words.push(thing.as_str()),
            _ => words.push(word),
        }
    }
    parse_words(line, &words, here)
}

/// The answer to `help`.
pub(super) fn help(here: &Surroundings) -> Vec<String> {
    let mut lines = vec![
        "Get about with `look` and `go north` (or just `n`). `inventory` shows who has what.".to_owned(),
        "You can examine, take, drop or give a thing, or `ask for` one that a companion has.".to_owned(),
        "`hint` asks your companion, `wait` lets a turn pass, and `quit` ends the game.".to_owned(),
    ];
    let own_verbs = verbs(here).filter(|verb| !BUILT_IN_VERBS.contains(verb));
    if let Some(own_verbs) = listed(own_verbs.map(|verb| verb.to_string()), "or") {
        lines.push(format!("Here you can also {own_verbs} things."));
    }
    lines
}

/// Tries each form of sentence in turn.
fn parse_words(line: &str, words: &[&str], here: &Surroundings) -> Result<Command, String> {
    let names_a_thing = |words: &[&str]| !best_matches(words, here).is_empty();
    match *words {
        [] if line.contains('?') => Ok(Command::Help),
        [] => Err("Type a command, such as `look` or `help`.".into()),
        ["put", "down", ref nouns @ ..] | ["put", ref nouns @ .., "down"] => put_down(nouns, here),
        ["get", "on" | "in" | "into", ref nouns @ ..] => {
            parse_words(line, &[&["enter"], nouns].concat(), here)
        }
        ["ask", .., "back"] => parse_words(line, &words[..words.len() - 1], here),
        // An adventure may have a verb of its own that is spelled as one of the commands below.
        [first, ref nouns @ ..] if is_verb_of_a_rule(first, here) && names_a_thing(nouns) => {
            act_on_things(find_verb(first, here), nouns, here)
        }
        ["look" | "l"] | ["look", "around"] => Ok(Command::Look),
        ["inventory" | "inv" | "i"] => Ok(Command::Inventory),
        ["help", ..] => Ok(Command::Help),
        ["quit" | "q" | "exit"] => Ok(Command::Quit),
        ["wait" | "z" | "think"] => Ok(Command::Wait),
        ["look" | "l", direction] if is_direction(direction, here) => Err(here.describe_exits()),
        ["ask", .., "for", last] | ["ask", .., "for", _, last] if names_a_thing(&[last]) => {
            let nouns = words.rsplit(|word| *word == "for").next().unwrap_or_default();
            act_on_things(Some(Adventure::TAKE), nouns, here)
        }
        ["enter", ref nouns @ ..] if find_exit(nouns, here).is_ok() => go(nouns, here),
        ["hint" | "hints" | "ask" | "talk" | "say", ..] => Ok(Command::Say(line.trim().to_owned())),
        [first, ref nouns @ ..] => match find_verb(first, here) {
            Some(Act::GO) => go(nouns, here),
            Some(verb) => act_on_things(Some(verb), nouns, here),
            None if nouns.is_empty() && is_direction(first, here) => go(words, here),
            None if first == "enter" => go(nouns, here),
            None if first == "use" || first == "put" => act_on_things(None, nouns, here),
            None => Err(unknown_verb_reply(first, here)),
        },
    }
}

fn go(words: &[&str], here: &Surroundings) -> Result<Command, String> {
    Ok(Command::Do(Deed { verb: Act::GO, target: find_exit(words, here)? }))
}

/// "Put down" is the adventure's own `put` where that applies, and else `drop`.
fn put_down(nouns: &[&str], here: &Surroundings) -> Result<Command, String> {
    if is_verb_of_a_rule("put", here)
        && let Some(put) = find_verb("put", here)
        && let Ok(command) = act_on_things(Some(put), nouns, here)
    {
        return Ok(command);
    }
    act_on_things(Some(Adventure::DROP), nouns, here)
}

/// A sentence about one or two things, such as "give fish to heron".
struct Sentence {
    /// `None` for a vague verb such as "use", which leaves the rules to say what is done.
    verb: Option<Name>,
    /// The direct object.
    thing: Name,
    /// Whether the sentence has a second noun, even one that names nothing in sight.
    has_second_noun: bool,
    /// The thing that the second noun names.
    second_thing: Option<Name>,
}

/// The deed that a verb and the words after it ask for. The adventure's rules come before the built-in verbs.
fn act_on_things(verb: Option<Name>, words: &[&str], here: &Surroundings) -> Result<Command, String> {
    let sentence = Sentence::parse(verb, words, here)?;
    let Act { verb, target } = match sentence.stated_act(here).or_else(|| sentence.implied_act(here)) {
        Some(act) => act,
        None => sentence.built_in_act(here)?,
    };
    Ok(Command::Do(Deed { verb, target }))
}

impl Sentence {
    fn parse(verb: Option<Name>, words: &[&str], here: &Surroundings) -> Result<Self, String> {
        let is_companion =
            |word: &&str| here.companions().any(|companion| companion.as_str().eq_ignore_ascii_case(word));
        let mut nouns = words
            .split(|word| PREPOSITIONS.contains(word) || is_companion(word))
            .filter(|noun| !noun.is_empty());
        let first_noun = nouns.next().unwrap_or_default();
        let second_noun = nouns.next();
        if first_noun.is_empty() && words.iter().any(is_companion) && verb != Some(Adventure::GIVE) {
            return Err("Your companion is with you wherever you go. Try `hint`, or `inventory`.".into());
        }
        let thing = if words.is_empty()
            && let Some(verb) = verb
            && let Some(only) = only_thing_for(verb, here)
        {
            only
        } else {
            find_thing(verb.map_or("use", Name::as_str), first_noun, here)?
        };
        let second_thing = second_noun.and_then(|noun| {
            let named = best_matches(noun, here).first().copied();
            named.or_else(|| find_by_description(noun, thing, here))
        });
        Ok(Self { verb, thing, has_second_noun: second_noun.is_some(), second_thing })
    }

    /// The verb applied to one of the sentence's things, if the adventure has a rule for that.
    fn stated_act(&self, here: &Surroundings) -> Option<Act> {
        let verb = self.verb?;
        let things = [Some(self.thing), self.second_thing];
        let target = things.into_iter().flatten().find(|&thing| has_rule(verb, thing, here))?;
        Some(Act { verb, target })
    }

    /// The act of a rule that needs the sentence's thing, but is done to another. So "give fish to heron" may mean
    /// `feed heron`, and "bet penny" may mean `bet table`.
    fn implied_act(&self, here: &Surroundings) -> Option<Act> {
        if !self.may_imply_an_act() {
            return None;
        }
        let is_meant = |rule: &Rule| {
            if self.has_second_noun {
                self.second_thing == Some(rule.r#do.target)
            } else {
                self.verb == Some(rule.r#do.verb)
            }
        };
        let rule = here.adventure.rules.iter().find(|rule| is_meant(rule) && rule.when.names(self.thing))?;
        let is_in_sight = here.percept.object(rule.r#do.target).is_some();
        is_in_sight.then_some(rule.r#do)
    }

    /// A built-in verb means only itself, except for giving a thing to, or dropping it on, another.
    fn may_imply_an_act(&self) -> bool {
        match self.verb {
            Some(Adventure::GIVE | Adventure::DROP) => self.has_second_noun,
            Some(verb) => !BUILT_IN_VERBS.contains(&verb),
            None => true,
        }
    }

    /// The act for a sentence that fits no rule. Only a built-in verb gives one.
    fn built_in_act(&self, here: &Surroundings) -> Result<Act, String> {
        let the_thing = here.stage.rulebook.call_the(self.thing);
        let carrier = here.percept.object(self.thing).and_then(|thing| thing.carrier);
        let is_with_companion = carrier.is_some_and(|carrier| carrier != here.player);
        match self.verb {
            Some(Adventure::GIVE | Adventure::DROP) if is_with_companion => {
                Err(format!("Your companion has {the_thing}. You can `ask for` it."))
            }
            Some(Adventure::GIVE) if self.has_second_noun => {
                Err(format!("Only your companion would take {the_thing}."))
            }
            Some(verb) if BUILT_IN_VERBS.contains(&verb) => Ok(Act { verb, target: self.thing }),
            _ => {
                let mut useful_verbs = BTreeSet::from([Adventure::EXAMINE.to_string()]);
                for rule in &here.adventure.rules {
                    if rule.r#do.target == self.thing {
                        useful_verbs.insert(rule.r#do.verb.to_string());
                    }
                }
                let useful_verbs = listed(useful_verbs, "or").unwrap_or_default();
                Err(format!("That gets you nowhere. You could {useful_verbs} {the_thing}."))
            }
        }
    }
}

/// The thing that one of the adventure's own verbs must mean when typed alone, if only one in sight has a rule for it.
fn only_thing_for(verb: Name, here: &Surroundings) -> Option<Name> {
    let things: Vec<Name> = here.things().filter(|&thing| has_rule(verb, thing, here)).collect();
    match things[..] {
        [only] if !BUILT_IN_VERBS.contains(&verb) => Some(only),
        _ => None,
    }
}

fn has_rule(verb: Name, target: Name, here: &Surroundings) -> bool {
    here.adventure.rules.iter().any(|rule| rule.r#do.verb == verb && rule.r#do.target == target)
}

fn is_verb_of_a_rule(word: &str, here: &Surroundings) -> bool {
    here.adventure.rules.iter().any(|rule| rule.r#do.verb == word)
}

/// The built-in verbs and the adventure's own.
fn verbs(here: &Surroundings) -> impl Iterator<Item = Name> {
    here.stage.rulebook.verbs.iter().map(|verb| verb.name)
}

/// The verb that a word means. An adventure's own verbs and synonyms come before the usual synonyms.
fn find_verb(word: &str, here: &Surroundings) -> Option<Name> {
    if let Some(verb) = verbs(here).find(|verb| *verb == word) {
        return Some(verb);
    }
    for (&verb, synonyms) in &here.adventure.synonyms {
        if synonyms.iter().any(|synonym| synonym.to_lowercase() == word) {
            return Some(verb);
        }
    }
    SYNONYMS.into_iter().find(|(_, synonyms)| synonyms.contains(&word)).map(|(verb, _)| verb)
}

fn unknown_verb_reply(word: &str, here: &Surroundings) -> String {
    let word = shortened(word);
    let known: Vec<String> = verbs(here).map(Name::as_str).chain(OTHER_COMMANDS).map(str::to_owned).collect();
    let suggestion = match Problem::nearest(&word, &known) {
        Some(nearest) => format!(" Did you mean `{nearest}`?"),
        None => String::new(),
    };
    format!(
        "I don't know how to `{word}`.{suggestion} Try `look`, `examine` a thing or `go` somewhere, or type `help` \
         for all the commands."
    )
}
