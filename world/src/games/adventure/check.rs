//! Refuses an adventure that names what it does not have.

use super::Adventure;
use crate::advice::{Act, Conditions};
use crate::event::Event;
use crate::mark::Mark;
use crate::name::Name;
use crate::object::ObjectState;
use crate::problem::Problem;

const MAX_PLACES: usize = 500;
const MAX_THINGS: usize = 1000;

impl Adventure {
    pub(super) fn check(&self) -> Result<(), Problem> {
        for (key, count, most) in
            [("places", self.places.len(), MAX_PLACES), ("things", self.things.len(), MAX_THINGS)]
        {
            if count > most {
                return Err(Problem::new(format!("there are {count} {key}"))
                    .help(format!("an adventure may have {most}"))
                    .at_key(key));
            }
        }
        self.check_place(self.start).map_err(|problem| problem.at_key("start"))?;
        if self.goal.is_empty() {
            return Err(Problem::new("the goal is empty")
                .help("name a thing and the state that solves it")
                .at_key("goal"));
        }
        self.check_conditions(&self.goal).map_err(|problem| problem.at_key("goal"))?;
        for (id, place) in &self.places {
            let at = |key: String| move |problem: Problem| problem.at_key(&format!("places.{id}{key}"));
            self.check_id(*id).map_err(at(String::new()))?;
            for (direction, to) in &place.exits {
                check_word(*direction)
                    .and_then(|()| self.check_place(*to))
                    .map_err(at(format!(".exits.{direction}")))?;
            }
            for (direction, lock) in &place.locks {
                let exit = place
                    .exits
                    .get(direction)
                    .ok_or_else(|| Problem::unknown("exit", direction.as_str(), place.exits.keys()));
                exit.and_then(|_| self.check_conditions(&lock.opens))
                    .map_err(at(format!(".locks.{direction}")))?;
            }
        }
        for (&id, thing) in &self.things {
            let at = |key: &'static str| move |problem: Problem| problem.at_key(&format!("things.{id}{key}"));
            self.check_id(id).map_err(at(""))?;
            (if thing.place == Conditions::HELD { Ok(()) } else { self.check_place(thing.place) })
                .map_err(at(".place"))?;
            thing
                .texts
                .keys()
                .try_for_each(|state| self.check_state(id, state.as_str()))
                .map_err(at(".texts"))?;
        }
        for (rule, number) in self.rules.iter().zip(1..) {
            let at =
                |key: &'static str| move |problem: Problem| problem.at_key(&format!("rules.{number}.{key}"));
            if rule.r#do.verb == Act::GO {
                return Err(at("do")(
                    Problem::new("`go` is for exits").help("use another verb, or give the exit a lock"),
                ));
            }
            if rule.event.is_some_and(|kind| [Self::DEED, Self::SOLVED, Event::KILL].contains(&kind)) {
                return Err(at("event")(
                    Problem::new("this kind of event is built in").help("choose another name"),
                ));
            }
            check_word(rule.r#do.verb).and_then(|()| self.check_thing(rule.r#do.target)).map_err(at("do"))?;
            self.check_conditions(&rule.when).map_err(at("when"))?;
            rule.set.keys().try_for_each(|&thing| self.check_thing(thing)).map_err(at("set"))?;
        }
        for (verb, words) in &self.synonyms {
            let checked = words.iter().try_for_each(|word| check_word(Name::new(&word.to_lowercase())));
            checked.map_err(|problem| problem.at_key(&format!("synonyms.{verb}")))?;
        }
        let verbs = self.verbs();
        let stray = self.synonyms.keys().find(|verb| !verbs.contains(verb));
        stray.map_or(Ok(()), |verb| {
            Err(Problem::unknown("verb", verb.as_str(), verbs).at_key(&format!("synonyms.{verb}")))
        })
    }

    pub(super) fn check_conditions(&self, conditions: &Conditions) -> Result<(), Problem> {
        conditions.named().try_for_each(|(thing, state)| {
            self.check_thing(thing).and_then(|()| self.check_state(thing, state))
        })
    }

    fn check_id(&self, id: Name) -> Result<(), Problem> {
        let is_taken = self.places.contains_key(&id) && self.things.contains_key(&id);
        if is_taken || [Conditions::HELD, Self::EXIT, Mark::SPAWN, Mark::BASE].contains(&id) {
            return Err(Problem::new(format!("the id `{id}` means something else too"))
                .help("choose another; its `name` can stay"));
        }
        check_word(id)
    }

    fn check_place(&self, place: Name) -> Result<(), Problem> {
        self.places
            .get(&place)
            .map(drop)
            .ok_or_else(|| Problem::unknown("place", place.as_str(), self.places.keys()))
    }

    fn check_thing(&self, thing: Name) -> Result<(), Problem> {
        self.things
            .get(&thing)
            .map(drop)
            .ok_or_else(|| Problem::unknown("thing", thing.as_str(), self.things.keys()))
    }

    /// A state that the thing neither starts in nor is ever put in is a slip.
    fn check_state(&self, thing: Name, state: &str) -> Result<(), Problem> {
        let set = self.rules.iter().filter_map(|rule| rule.set.get(&thing).copied());
        let mut states: Vec<Name> = set.chain([self.things[&thing].state, Conditions::HELD]).collect();
        states.extend(states.contains(&ObjectState::STOWED).then_some(ObjectState::HOME));
        states.sort();
        states.dedup();
        let is_known = states.iter().any(|known| *known == state);
        is_known.then_some(()).ok_or_else(|| Problem::unknown(&format!("state of `{thing}`"), state, states))
    }
}

/// What a player must type is one word in lower case.
fn check_word(word: Name) -> Result<(), Problem> {
    let fits = |letter: char| letter.is_alphanumeric() && !letter.is_uppercase() || letter == '-';
    let wrong = || {
        Problem::new(format!("`{word}` will not do here"))
            .help("use one word of lower-case letters, digits and `-`")
    };
    (!word.as_str().is_empty() && word.as_str().chars().all(fits)).then_some(()).ok_or_else(wrong)
}
