//! Refuses an adventure that names what it does not have.

use super::{Adventure, Place, Rule, Thing};
use crate::advice::{Act, Conditions};
use crate::event::Event;
use crate::mark::Mark;
use crate::name::Name;
use crate::object::ObjectState;
use crate::problem::Problem;

// These bound the work of laying an adventure out and of showing it in every tick.
const MAX_PLACES: usize = 500;
const MAX_THINGS: usize = 1000;

impl Adventure {
    pub(super) fn check(&self) -> Result<(), Problem> {
        check_count("places", self.places.len(), MAX_PLACES)?;
        check_count("things", self.things.len(), MAX_THINGS)?;
        self.check_place_exists(self.start).map_err(at("start"))?;
        if self.goal.is_empty() {
            return Err(Problem::new("the goal is empty")
                .help("name a thing and the state that solves it")
                .at_key("goal"));
        }
        self.check_conditions(&self.goal).map_err(at("goal"))?;
        for (&id, place) in &self.places {
            self.check_place(id, place).map_err(at(&format!("places.{id}")))?;
        }
        for (&id, thing) in &self.things {
            self.check_thing(id, thing).map_err(at(&format!("things.{id}")))?;
        }
        for (rule, number) in self.rules.iter().zip(1..) {
            self.check_rule(rule).map_err(at(&format!("rules.{number}")))?;
        }
        self.check_synonyms()
    }

    fn check_place(&self, id: Name, place: &Place) -> Result<(), Problem> {
        self.check_id(id)?;
        for (&direction, &to) in &place.exits {
            let key = format!("exits.{direction}");
            check_word(direction).map_err(at(&key))?;
            self.check_place_exists(to).map_err(at(&key))?;
        }
        for (direction, lock) in &place.locks {
            let key = format!("locks.{direction}");
            if !place.exits.contains_key(direction) {
                return Err(Problem::unknown("exit", direction.as_str(), place.exits.keys()).at_key(&key));
            }
            self.check_conditions(&lock.opens).map_err(at(&key))?;
        }
        Ok(())
    }

    fn check_thing(&self, id: Name, thing: &Thing) -> Result<(), Problem> {
        self.check_id(id)?;
        if thing.place != Conditions::HELD {
            self.check_place_exists(thing.place).map_err(at("place"))?;
        }
        for state in thing.texts.keys() {
            self.check_state(id, state.as_str()).map_err(at("texts"))?;
        }
        Ok(())
    }

    fn check_rule(&self, rule: &Rule) -> Result<(), Problem> {
        if rule.r#do.verb == Act::GO {
            return Err(Problem::new("`go` is for exits")
                .help("use another verb, or give the exit a lock")
                .at_key("do"));
        }
        if rule.event.is_some_and(|kind| [Self::DEED, Self::SOLVED, Event::KILL].contains(&kind)) {
            return Err(Problem::new("this kind of event is built in")
                .help("choose another name")
                .at_key("event"));
        }
        check_word(rule.r#do.verb).map_err(at("do"))?;
        self.check_thing_exists(rule.r#do.target).map_err(at("do"))?;
        self.check_conditions(&rule.when).map_err(at("when"))?;
        for &thing in rule.set.keys() {
            self.check_thing_exists(thing).map_err(at("set"))?;
        }
        Ok(())
    }

    fn check_synonyms(&self) -> Result<(), Problem> {
        for (verb, words) in &self.synonyms {
            for word in words {
                check_word(Name::new(&word.to_lowercase())).map_err(at(&format!("synonyms.{verb}")))?;
            }
        }
        let verbs = self.verbs();
        if let Some(verb) = self.synonyms.keys().find(|verb| !verbs.contains(verb)) {
            return Err(Problem::unknown("verb", verb.as_str(), verbs).at_key(&format!("synonyms.{verb}")));
        }
        Ok(())
    }

    pub(super) fn check_conditions(&self, conditions: &Conditions) -> Result<(), Problem> {
        for (thing, state) in conditions.named() {
            self.check_thing_exists(thing)?;
            self.check_state(thing, state)?;
        }
        Ok(())
    }

    fn check_id(&self, id: Name) -> Result<(), Problem> {
        let is_used_twice = self.places.contains_key(&id) && self.things.contains_key(&id);
        let is_reserved = [Conditions::HELD, Self::EXIT, Mark::SPAWN, Mark::BASE].contains(&id);
        if is_used_twice || is_reserved {
            return Err(Problem::new(format!("the id `{id}` means something else too"))
                .help("choose another; its `name` can stay"));
        }
        check_word(id)
    }

    fn check_place_exists(&self, place: Name) -> Result<(), Problem> {
        if !self.places.contains_key(&place) {
            return Err(Problem::unknown("place", place.as_str(), self.places.keys()));
        }
        Ok(())
    }

    fn check_thing_exists(&self, thing: Name) -> Result<(), Problem> {
        if !self.things.contains_key(&thing) {
            return Err(Problem::unknown("thing", thing.as_str(), self.things.keys()));
        }
        Ok(())
    }

    /// A state that the thing neither starts in nor is ever put in must be a mistake.
    fn check_state(&self, thing: Name, state: &str) -> Result<(), Problem> {
        let set = self.rules.iter().filter_map(|rule| rule.set.get(&thing).copied());
        let mut states: Vec<Name> = set.chain([self.things[&thing].state, Conditions::HELD]).collect();
        // A stowed thing that is put in somebody's hands comes back in the state `home`.
        if states.contains(&ObjectState::STOWED) {
            states.push(ObjectState::HOME);
        }
        states.sort();
        states.dedup();
        if states.iter().all(|known| *known != state) {
            return Err(Problem::unknown(&format!("state of `{thing}`"), state, states));
        }
        Ok(())
    }
}

/// Gives a problem the key at fault.
fn at(key: &str) -> impl Fn(Problem) -> Problem {
    move |problem| problem.at_key(key)
}

fn check_count(key: &str, count: usize, limit: usize) -> Result<(), Problem> {
    if count > limit {
        return Err(Problem::new(format!("there are {count} {key}"))
            .help(format!("an adventure may have {limit}"))
            .at_key(key));
    }
    Ok(())
}

/// What a player must type is one word in lower case.
fn check_word(word: Name) -> Result<(), Problem> {
    let is_allowed = |letter: char| (letter.is_alphanumeric() && !letter.is_uppercase()) || letter == '-';
    if word.as_str().is_empty() || !word.as_str().chars().all(is_allowed) {
        return Err(Problem::new(format!("`{word}` will not do here"))
            .help("use one word of lower-case letters, digits and `-`"));
    }
    Ok(())
}
