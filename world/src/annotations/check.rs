//! Refuses an annotation that refers to nothing, or says nothing.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use glam::Vec3;

use crate::advice::{Act, Annotation, Conditions, Job, Meaning, Response, Step};
use crate::name::Name;
use crate::object::ObjectState;
use crate::problem::Problem;
use crate::rulebook::{Fixture, Goal, Rulebook};
use crate::stage::Stage;

/// The range of `within`, in metres: from less than a body to more than any map.
const WITHIN_METRES: RangeInclusive<f32> = 0.1..=1e6;

impl Annotation {
    /// Checks it against the map and the rules.
    pub fn check(&self, stage: &Stage) -> Result<(), Problem> {
        if self.emotion.is_empty()
            && self.response.is_none()
            && self.problem.is_empty()
            && self.role.is_none()
            && self.game.is_none()
        {
            return Err(Problem::new("this annotation says nothing")
                .help("give it an `emotion`, `response`, `problem`, `role` or `game`"));
        }
        self.check_anchor(stage)?;
        self.check_each_condition(|conditions| check_conditions(conditions, stage))?;
        for (emotion, &intensity) in &self.emotion {
            Problem::check_range(&format!("emotion.{}", emotion.name()), intensity, 0.0..=1.0)?;
        }
        if let Some(response) = &self.response {
            check_response(response, stage).map_err(at("response"))?;
        }
        for (step, number) in self.problem.iter().zip(1..) {
            check_step(step, stage).map_err(at(&format!("problem.{number}")))?;
        }
        if let Some(job) = &self.role {
            check_job(job, stage).map_err(at("role"))?;
        }
        Ok(())
    }

    /// Runs `check` on each set of conditions, and gives any problem the key of the set that has it.
    pub(crate) fn check_each_condition(
        &self,
        check: impl Fn(&Conditions) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        check(&self.when).map_err(at("when"))?;
        check(&self.unless).map_err(at("unless"))?;
        for (step, number) in self.problem.iter().zip(1..) {
            check(&step.done).map_err(at(&format!("problem.{number}.done")))?;
        }
        if let Some(job) = &self.role {
            for (duty, number) in job.duties.iter().zip(1..) {
                check(&duty.when).map_err(at(&format!("role.duties.{number}.when")))?;
            }
        }
        Ok(())
    }

    /// Checks the keys that say where and when the annotation applies.
    fn check_anchor(&self, stage: &Stage) -> Result<(), Problem> {
        if let Some(name) = self.on {
            check_place_or_object(name, stage).map_err(at("on"))?;
        }
        if let Some(metres) = self.within {
            Problem::check_range("within", metres, WITHIN_METRES)?;
        }
        if let Some([x, y]) = self.at {
            if self.on.is_some() {
                return Err(Problem::new("this is both `on` something and `at` a point")
                    .help("keep one")
                    .at_key("at"));
            }
            // A body that comes from high above keeps its height only where there is no floor.
            if stage.space.travel(Vec3::new(x, y, f32::MAX), Vec3::ZERO).z == f32::MAX {
                return Err(Problem::new("there is no floor at this point")
                    .help("give [x, y] in metres from the map's top left corner")
                    .at_key("at"));
            }
        }
        let is_everywhere = self.on.is_none() && self.at.is_none() && self.event.is_none();
        if is_everywhere && self.within.is_some() {
            return Err(Problem::new("this is everywhere, so it has no `within`")
                .help("remove that, or add `on`, `at` or `event`")
                .at_key("within"));
        }
        if let Some(kind) = self.event {
            if stage.rulebook.event(kind).is_none() {
                let known = stage.rulebook.events.iter().map(|event| event.name);
                return Err(Problem::unknown("kind of event", kind.as_str(), known).at_key("event"));
            }
            if !self.problem.is_empty() || self.game.is_some() {
                return Err(Problem::new("an event is over too soon for a `problem` or a `game`")
                    .help("put those on a place or an object")
                    .at_key("event"));
            }
        }
        if self.until.is_some_and(|until| self.from.unwrap_or_default() >= until) {
            return Err(Problem::new("this lapses before it comes into force")
                .help("give a later time")
                .at_key("until"));
        }
        Ok(())
    }
}

/// Gives a problem the key at fault.
fn at(key: &str) -> impl Fn(Problem) -> Problem {
    move |problem| problem.at_key(key)
}

fn check_response(response: &Response, stage: &Stage) -> Result<(), Problem> {
    Problem::check_range("appeal", response.appeal, 0.0..=1.0)?;
    if response.r#do.is_none() && response.say.is_none() {
        return Err(Problem::new("this response is empty").help("give it `do` or `say`"));
    }
    if let Some(act) = response.r#do {
        check_act(act, stage).map_err(at("do"))?;
    }
    if let Some(meaning) = &response.say {
        check_meaning(meaning, stage).map_err(at("say"))?;
    }
    Ok(())
}

fn check_step(step: &Step, stage: &Stage) -> Result<(), Problem> {
    if step.done.is_empty() {
        return Err(Problem::new("nothing shows that this step is done").help("name a state in `done`"));
    }
    check_act(step.r#do, stage).map_err(at("do"))?;
    for hint in step.hints.iter() {
        check_meaning(hint, stage).map_err(at("hints"))?;
    }
    Ok(())
}

fn check_job(job: &Job, stage: &Stage) -> Result<(), Problem> {
    if job.duties.is_empty() {
        return Err(Problem::new("this role has no duties").help("give it one"));
    }
    for (duty, number) in job.duties.iter().zip(1..) {
        check_act(duty.r#do, stage).map_err(at(&format!("duties.{number}.do")))?;
    }
    Ok(())
}

fn check_conditions(conditions: &Conditions, stage: &Stage) -> Result<(), Problem> {
    for (id, state) in conditions.named() {
        check_object(id, stage)?;
        check_state(state, stage)?;
    }
    Ok(())
}

fn object_ids(stage: &Stage) -> impl Iterator<Item = Name> {
    let scattered = stage.rulebook.fixtures.iter().flat_map(Fixture::scattered_ids);
    stage.objects.iter().map(|object| object.id).chain(scattered)
}

fn object_ids_and_kinds(stage: &Stage) -> impl Iterator<Item = Name> {
    object_ids(stage).chain(stage.rulebook.fixtures.iter().map(Fixture::kind))
}

fn check_object(id: Name, stage: &Stage) -> Result<(), Problem> {
    if object_ids(stage).all(|known| known != id) {
        return Err(Problem::unknown("object", id.as_str(), object_ids(stage)));
    }
    Ok(())
}

/// Any state passes in a space without a map, since an adventure checks its own, thing by thing.
fn check_state(state: &str, stage: &Stage) -> Result<(), Problem> {
    let known = known_states(&stage.rulebook);
    if stage.space.map().is_some() && known.iter().all(|known| *known != state) {
        return Err(Problem::unknown("state", state, &known)
            .also("a game's own must be named by one of its events or objectives"));
    }
    Ok(())
}

/// The built-in states, and those that the game's events and objectives name.
fn known_states(rulebook: &Rulebook) -> BTreeSet<Name> {
    let mut states = BTreeSet::from([
        ObjectState::HOME,
        ObjectState::CARRIED,
        ObjectState::DROPPED,
        ObjectState::STOWED,
        Conditions::HELD,
    ]);
    for (before, after) in rulebook.events.iter().filter_map(|event| event.change) {
        states.extend([before, after]);
    }
    for objective in &rulebook.objectives {
        let awaited = match objective.goal {
            Goal::Reach { when, .. } => Some(when),
            Goal::Control { .. } => Some(objective.side.name()),
            _ => None,
        };
        states.extend(objective.state);
        states.extend(awaited);
    }
    states
}

fn check_place_or_object(name: Name, stage: &Stage) -> Result<(), Problem> {
    let marks = stage.space.marks();
    let known: BTreeSet<Name> =
        object_ids_and_kinds(stage).chain(marks.iter().map(|mark| mark.kind)).collect();
    if !known.contains(&name) && !marks.iter().any(|mark| mark.is_called(name)) {
        return Err(Problem::unknown("place or object", name.as_str(), known));
    }
    Ok(())
}

/// `go` and `watch` may name a mark too. The game's own verbs need an object, or a kind of object.
pub(super) fn check_act(Act { verb, target }: Act, stage: &Stage) -> Result<(), Problem> {
    if verb == Act::GO || verb == Act::WATCH {
        return check_place_or_object(target, stage);
    }
    if stage.rulebook.verb(verb).is_none() {
        let game_verbs = stage.rulebook.verbs.iter().map(|verb| verb.name).filter(|verb| *verb != Act::GO);
        return Err(Problem::unknown("verb", verb.as_str(), game_verbs.chain([Act::GO, Act::WATCH])));
    }
    if object_ids_and_kinds(stage).any(|known| known == target) {
        return Ok(());
    }
    check_object(target, stage)
}

fn check_meaning(meaning: &Meaning, stage: &Stage) -> Result<(), Problem> {
    match *meaning {
        Meaning::Clue(name) | Meaning::Warning(name) => check_place_or_object(name, stage),
        Meaning::Try(act) => check_act(act, stage),
        Meaning::Fact(_) => Ok(()),
    }
}
