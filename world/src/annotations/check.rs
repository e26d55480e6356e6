//! Refuses an annotation that refers to nothing, or says nothing.

use std::collections::BTreeSet;

use glam::Vec3;

use super::annotator::is_called;
use crate::advice::{Act, Annotation, Conditions, Meaning};
use crate::name::Name;
use crate::object::ObjectState;
use crate::problem::Problem;
use crate::rulebook::Goal;
use crate::stage::Stage;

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
        self.each_condition(|conditions| {
            conditions.named().try_for_each(|(id, own)| object(id, stage).and_then(|()| state(own, stage)))
        })?;
        for (emotion, &intensity) in &self.emotion {
            Problem::check_range(&format!("emotion.{}", emotion.name()), intensity, 0.0..=1.0)?;
        }
        if let Some(response) = &self.response {
            Problem::check_range("response.appeal", response.appeal, 0.0..=1.0)?;
            if response.r#do.is_none() && response.say.is_none() {
                return Err(Problem::new("this response is empty")
                    .help("give it `do` or `say`")
                    .at_key("response"));
            }
            response.r#do.iter().try_for_each(|own| act(*own, stage)).map_err(at("response.do"))?;
            response.say.iter().try_for_each(|own| meaning(own, stage)).map_err(at("response.say"))?;
        }
        for (step, number) in self.problem.iter().zip(1..) {
            if step.done.is_empty() {
                return Err(Problem::new("nothing shows that this step is done")
                    .help("name a state in `done`")
                    .at_key(&format!("problem.{number}")));
            }
            act(step.r#do, stage).map_err(at(&format!("problem.{number}.do")))?;
            step.hints
                .iter()
                .try_for_each(|hint| meaning(hint, stage))
                .map_err(at(&format!("problem.{number}.hints")))?;
        }
        if self.role.as_ref().is_some_and(|job| job.duties.is_empty()) {
            return Err(Problem::new("this role has no duties").help("give it one").at_key("role"));
        }
        let mut duties = self.role.iter().flat_map(|job| &job.duties).zip(1..);
        duties.try_for_each(|(duty, number)| {
            act(duty.r#do, stage).map_err(at(&format!("role.duties.{number}.do")))
        })
    }

    /// Gives any problem the key of the conditions that have it.
    pub(crate) fn each_condition(
        &self,
        check: impl Fn(&Conditions) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let steps =
            self.problem.iter().zip(1..).map(|(step, number)| (format!("problem.{number}.done"), &step.done));
        let duties = self.role.iter().flat_map(|job| &job.duties).zip(1..);
        let duties = duties.map(|(duty, number)| (format!("role.duties.{number}.when"), &duty.when));
        let mut all = [("when".to_owned(), &self.when), ("unless".to_owned(), &self.unless)]
            .into_iter()
            .chain(steps)
            .chain(duties);
        all.try_for_each(|(key, conditions)| check(conditions).map_err(at(&key)))
    }

    fn check_anchor(&self, stage: &Stage) -> Result<(), Problem> {
        self.on.iter().try_for_each(|&name| anything(name, stage)).map_err(at("on"))?;
        self.within.iter().try_for_each(|&metres| Problem::check_range("within", metres, 0.1..=1e6))?;
        let kinds = || stage.rulebook.events.iter().map(|event| event.name);
        let off_the_floor =
            |&[x, y]: &[f32; 2]| stage.space.travel(Vec3::new(x, y, f32::MAX), Vec3::ZERO).z == f32::MAX;
        let problem = match self {
            Self { on: Some(_), at: Some(_), .. } => {
                Problem::new("this is both `on` something and `at` a point").help("keep one").at_key("at")
            }
            Self { at: Some(point), .. } if off_the_floor(point) => {
                Problem::new("there is no floor at this point")
                    .help("give [x, y] in metres from the map's top left corner")
                    .at_key("at")
            }
            Self { on: None, at: None, event: None, within: Some(_), .. } => {
                Problem::new("this is everywhere, so it has no `within`")
                    .help("remove that, or add `on`, `at` or `event`")
                    .at_key("within")
            }
            Self { event: Some(kind), .. } if kinds().all(|known| known != *kind) => {
                Problem::unknown("kind of event", kind.as_str(), kinds()).at_key("event")
            }
            Self { event: Some(_), .. } if !self.problem.is_empty() || self.game.is_some() => {
                Problem::new("an event is over too soon for a `problem` or a `game`")
                    .help("put those on a place or an object")
                    .at_key("event")
            }
            Self { from, until: Some(until), .. } if from.unwrap_or_default() >= *until => {
                Problem::new("this lapses before it comes into force")
                    .help("give a later time")
                    .at_key("until")
            }
            _ => return Ok(()),
        };
        Err(problem)
    }
}

fn at(key: &str) -> impl Fn(Problem) -> Problem {
    move |problem| problem.at_key(key)
}

fn objects(stage: &Stage) -> impl Iterator<Item = Name> {
    stage
        .objects
        .iter()
        .map(|object| object.id)
        .chain(stage.rulebook.fixtures.iter().flat_map(|fixture| fixture.scattered_ids()))
}

fn object(id: Name, stage: &Stage) -> Result<(), Problem> {
    objects(stage)
        .any(|own| own == id)
        .then_some(())
        .ok_or_else(|| Problem::unknown("object", id.as_str(), objects(stage)))
}

/// An adventure checks its own, thing by thing.
fn state(state: &str, Stage { rulebook, space, .. }: &Stage) -> Result<(), Problem> {
    let usual = [
        ObjectState::HOME,
        ObjectState::CARRIED,
        ObjectState::DROPPED,
        ObjectState::STOWED,
        Conditions::HELD,
    ];
    let changes = rulebook.events.iter().filter_map(|event| event.change).flat_map(<[Name; 2]>::from);
    let awaited = rulebook.objectives.iter().flat_map(|objective| match objective.goal {
        Goal::Reach { when, .. } => [objective.state, Some(when)],
        Goal::Control { .. } => [objective.state, Some(objective.side.name())],
        _ => [objective.state, None],
    });
    let known: BTreeSet<Name> = usual.into_iter().chain(changes).chain(awaited.flatten()).collect();
    let is_known = space.map().is_none() || known.iter().any(|own| *own == state);
    let unknown = || {
        Problem::unknown("state", state, &known)
            .also("a game's own must be named by one of its events or objectives")
    };
    is_known.then_some(()).ok_or_else(unknown)
}

fn anything(name: Name, stage: &Stage) -> Result<(), Problem> {
    let (marks, kinds) = (stage.space.marks(), stage.rulebook.fixtures.iter().map(|fixture| fixture.kind()));
    let mut known: Vec<Name> =
        objects(stage).chain(kinds).chain(marks.iter().map(|mark| mark.kind)).collect();
    known.sort();
    known.dedup();
    let is_there = known.contains(&name) || marks.iter().any(|mark| is_called(mark, name));
    is_there.then_some(()).ok_or_else(|| Problem::unknown("place or object", name.as_str(), known))
}

pub(super) fn act(Act { verb, target }: Act, stage: &Stage) -> Result<(), Problem> {
    let verbs = || {
        stage
            .rulebook
            .verbs
            .iter()
            .map(|verb| verb.name)
            .filter(|verb| *verb != Act::GO)
            .chain([Act::GO, Act::WATCH])
    };
    let is_just_a_mark = objects(stage)
        .chain(stage.rulebook.fixtures.iter().map(|fixture| fixture.kind()))
        .all(|own| own != target);
    match verb {
        Act::GO | Act::WATCH => anything(target, stage),
        _ if verbs().all(|known| known != verb) => Err(Problem::unknown("verb", verb.as_str(), verbs())),
        _ if is_just_a_mark => object(target, stage),
        _ => Ok(()),
    }
}

fn meaning(meaning: &Meaning, stage: &Stage) -> Result<(), Problem> {
    match *meaning {
        Meaning::Clue(name) | Meaning::Warning(name) => anything(name, stage),
        Meaning::Try(own) => act(own, stage),
        Meaning::Fact(_) => Ok(()),
    }
}
