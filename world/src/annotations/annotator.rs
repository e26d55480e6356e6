//! Gives each agent that has asked the annotations of where it is. It runs after all other rules.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use glam::Vec3;

use super::Advisor;
use super::knowledge::Knowledge;
use crate::advice::{Act, Advice, Annotation, Counsellor, Meaning, Move, Reading};
use crate::bodies::{Body, Insight};
use crate::event::Event;
use crate::field::{Field, Rules};
use crate::mark::Mark;
use crate::name::{AgentId, Name};
use crate::object::{Object, ObjectState};
use crate::percept::Percept;
use crate::rng::Rng;
use crate::scene::Scene;
use crate::side::Side;
use crate::spaces::Exit;
use crate::stage::Stage;
use crate::time::Time;

const POST_METRES: f32 = 1.0;

/// The annotations of a run.
pub struct Annotator {
    annotations: BTreeMap<Name, Annotation>,
    /// By the name of their annotation.
    advisors: BTreeMap<Name, Box<dyn Advisor>>,
    /// What they were made from.
    counsellors: BTreeMap<Name, Counsellor>,
    /// Those who have asked, with what each has seen since.
    listeners: BTreeMap<AgentId, Knowledge>,
    is_adventure: bool,
}

/// One body in one scene.
struct Visitor<'a> {
    body: &'a Body,
    scene: &'a Scene,
    stage: &'a Stage,
    insight: Insight,
    /// The objects as far as it may know them. Nothing here reads the scene's own.
    objects: &'a [Object],
}

impl Annotator {
    /// The annotations must have passed their [check](Annotation::check).
    pub fn new(annotations: BTreeMap<Name, Annotation>, advisors: BTreeMap<Name, Box<dyn Advisor>>) -> Self {
        let counsellors = annotations.iter().filter_map(|(&id, own)| Some((id, own.game.clone()?))).collect();
        Self { annotations, advisors, counsellors, listeners: BTreeMap::new(), is_adventure: false }
    }

    /// In an adventure everybody travels together, and nothing changes but by their own deeds. They know how
    /// things stand, then, even in a place that they have left.
    pub fn for_adventure(self, is_adventure: bool) -> Self {
        Self { is_adventure, ..self }
    }

    fn edit(&mut self, id: Name, annotation: Option<Annotation>, stage: &Stage) -> Result<(), String> {
        let Some(annotation) = annotation else {
            self.annotations.remove(&id);
            return Ok(());
        };
        annotation.check(stage).map_err(|problem| format!("the annotation `{id}`: {problem}"))?;
        if annotation.game.as_ref().is_some_and(|game| self.counsellors.get(&id) != Some(game)) {
            return Err(format!("the annotation `{id}` cannot get a new `game` during a run"));
        }
        self.annotations.insert(id, annotation);
        Ok(())
    }

    fn read(&mut self, visitor: &Visitor, field: &Field) -> Result<Vec<Reading>, String> {
        let Visitor { body, scene, stage, .. } = visitor;
        let mut readings = Vec::new();
        for (&id, annotation) in
            self.annotations.iter().filter(|(_, annotation)| visitor.is_meant_by(annotation))
        {
            let Some(anchor) = visitor.anchor(annotation, field) else { continue };
            let mut add =
                |advice| readings.push(Reading { id, is_passing: annotation.event.is_some(), advice });
            visitor.declared(annotation, anchor, &mut add);
            let is_asked = annotation.game.is_some() && field.askers.contains(&body.id);
            if let Some(advisor) = self.advisors.get_mut(&id).filter(|_| is_asked) {
                let mut percept = Percept::default();
                scene.perceive(body.id, stage, &mut percept);
                let luck = Rng::glimpse(scene.seed, body.id.as_str(), id.as_str(), scene.time.tick()).unit();
                let mut counsel = advisor.advise(&percept, stage, luck)?;
                for (act, appeal, risk) in std::mem::take(&mut counsel.acts) {
                    super::check::act(act, stage)
                        .map_err(|problem| format!("the advisor of `{id}` suggests `{act}`: {problem}"))?;
                    counsel.moves.extend(visitor.resolve(act, anchor).map(|next| next.rated(appeal, risk)));
                }
                add(Advice::Game(counsel));
            }
        }
        Ok(readings)
    }

    fn deliver(&mut self, field: &mut Field) -> Result<(), String> {
        for (id, annotation) in std::mem::take(&mut field.edits) {
            self.edit(id, annotation, &field.stage)?;
        }
        let mut listeners = std::mem::take(&mut self.listeners);
        for &asker in &field.askers {
            listeners.entry(asker).or_insert_with(|| Knowledge::new(&field.stage));
        }
        listeners.retain(|&agent, _| field.scene.body(agent).is_some());
        field.scene.readings.clear();
        let mut percept = Percept::default();
        for (&agent, knowledge) in &mut listeners {
            let Field { scene, stage, .. } = &*field;
            let Some(body) = scene.body(agent).filter(|body| body.is_alive()) else { continue };
            let insight = match body.insight {
                Insight::Witness if self.is_adventure => Insight::Truth,
                insight => insight,
            };
            let objects = if insight == Insight::Truth {
                &scene.objects
            } else {
                scene.perceive(agent, stage, &mut percept);
                knowledge.take_in(&percept, stage);
                &knowledge.objects
            };
            let readings = self.read(&Visitor { body, scene, stage, insight, objects }, field)?;
            if !readings.is_empty() {
                field.scene.readings.insert(agent, readings.into());
            }
        }
        self.listeners = listeners;
        Ok(())
    }
}

impl Rules for Annotator {
    fn tick(&mut self, field: &mut Field) {
        self.deliver(field).unwrap_or_else(|cause| field.fail(cause));
    }
}

/// Whether a mark goes by this name, as `base` or `red-base`.
pub(super) fn is_called(mark: &Mark, name: Name) -> bool {
    let sided = |side: Side| name.as_str().strip_prefix(side.name().as_str())?.strip_prefix('-');
    mark.kind == name || mark.side.and_then(sided) == Some(mark.kind.as_str())
}

impl Visitor<'_> {
    fn is_meant_by(&self, Annotation { side, from, until, when, unless, .. }: &Annotation) -> bool {
        let since_start = self.scene.time - Time::START;
        side.is_none_or(|side| side == self.body.side)
            && from.is_none_or(|from| since_start >= from)
            && until.is_none_or(|until| since_start < until)
            && when.hold_among(self.objects)
            && !unless.each_among(self.objects).any(|holds| holds)
    }

    /// The nearest object of this id or kind, or else the nearest mark of this name.
    fn find(&self, name: Name, near: Vec3) -> Option<(Vec3, Option<&Object>)> {
        let metres = |place: Vec3| self.stage.space.offset(near, place).length();
        let is_meant = |object: &&Object| {
            (object.id == name || object.kind == name) && object.state != ObjectState::STOWED
        };
        let object = self
            .objects
            .iter()
            .filter(is_meant)
            .min_by(|a, b| metres(a.position).total_cmp(&metres(b.position)));
        let marks =
            self.stage.space.marks().iter().filter(|mark| is_called(mark, name)).map(|mark| mark.position);
        let place = object
            .map(|object| object.position)
            .or_else(|| marks.min_by(|a, b| metres(*a).total_cmp(&metres(*b))));
        Some((place?, object))
    }

    /// Where the annotation is, if the visitor is there too.
    fn anchor(&self, annotation: &Annotation, field: &Field) -> Option<Vec3> {
        let (space, here) = (&self.stage.space, self.body.position);
        let within = annotation.within.unwrap_or(self.scene.physics.sight);
        let is_near = |one: Vec3, other: Vec3| {
            space.offset(one, other).length() <= within && space.is_clear(one + Body::EYE, other + Body::EYE)
        };
        let spot = |near: Vec3| match (annotation.at, annotation.on) {
            (Some([x, y]), _) => Some(space.travel(Vec3::new(x, y, f32::MAX), Vec3::ZERO)),
            (_, Some(name)) => self.find(name, near).map(|(place, _)| place),
            (None, None) => Some(near),
        };
        let Some(kind) = annotation.event else { return spot(here).filter(|&place| is_near(here, place)) };
        let is_about_it = |event: &Event, place| {
            Some(event.subject) == annotation.on || spot(place).is_some_and(|spot| is_near(spot, place))
        };
        let mut events = field.events().filter(|event| event.kind == kind && self.may_hear_of(event));
        events
            .find_map(|event| event.place.filter(|&place| is_near(here, place) && is_about_it(event, place)))
    }

    fn may_hear_of(&self, event: &Event) -> bool {
        match self.insight {
            Insight::States => false,
            Insight::Witness => {
                let is_involved = event.player == Some(self.body.id) || event.subject == self.body.id.name();
                is_involved
                    || event.place.is_some_and(|place| self.scene.is_in_view(self.body, place, self.stage))
            }
            Insight::Truth => true,
        }
    }

    /// The four kinds that are written down, rather than worked out.
    fn declared(&self, annotation: &Annotation, anchor: Vec3, add: &mut impl FnMut(Advice)) {
        let objects = self.objects;
        let resolve = |act| self.resolve(act, anchor);
        annotation
            .emotion
            .iter()
            .for_each(|(&emotion, &intensity)| add(Advice::Emotion { emotion, intensity }));
        if let Some(response) = &annotation.response {
            add(Advice::Response {
                next: response.r#do.and_then(resolve),
                say: response.say.clone(),
                appeal: response.appeal,
            });
        }
        if let Some((step, open)) =
            annotation.problem.iter().enumerate().find(|(_, step)| !step.done.hold_among(objects))
        {
            let usual = || Arc::from([Meaning::Clue(open.r#do.target), Meaning::Try(open.r#do)]);
            let hints = if open.hints.is_empty() { usual() } else { open.hints.clone() };
            let is_needed = |next: &Move| {
                next.deed.is_some()
                    || next.look.is_some()
                    || next.place.distance(self.body.position) > next.within
            };
            add(Advice::Problem { step, hints, next: resolve(open.r#do).filter(is_needed) });
        }
        if let Some(job) = &annotation.role {
            let duty = job.duties.iter().find(|duty| duty.when.hold_among(objects));
            add(Advice::Role { role: job.name, next: duty.and_then(|duty| resolve(duty.r#do)) });
        }
    }

    fn resolve(&self, act: Act, anchor: Vec3) -> Option<Move> {
        let here = self.body.position;
        let (place, object) = self.find(act.target, here)?;
        if !self.stage.space.exits().is_empty() && place != here {
            return Some(Move {
                deed: Some(Act { verb: Act::GO, target: self.first_exit(place)? }),
                ..Move::to(here, POST_METRES)
            });
        }
        Some(match act.verb {
            Act::WATCH if self.stage.rulebook.verb(Act::WATCH).is_none() => {
                Move { look: Some(place), ..Move::to(anchor, POST_METRES) }
            }
            verb => Move::act(
                Act { verb, target: object.map_or(act.target, |object| object.id) },
                place,
                self.stage,
            ),
        })
    }

    /// The exit that starts the shortest way to another place, through those that are open.
    fn first_exit(&self, goal: Vec3) -> Option<Name> {
        let is_open = |exit: &&Exit| {
            self.objects.iter().all(|object| object.id != exit.id || object.state != Exit::SHUT)
        };
        let (mut unvisited, mut frontier): (Vec<&Exit>, _) = (
            self.stage.space.exits().iter().filter(is_open).collect(),
            VecDeque::from([(self.body.position, None)]),
        );
        while let Some((place, first)) = frontier.pop_front() {
            if place == goal {
                return first;
            }
            frontier.extend(
                unvisited
                    .extract_if(.., |exit| exit.from == place)
                    .map(|exit| (exit.to, first.or(Some(exit.id)))),
            );
        }
        None
    }
}
