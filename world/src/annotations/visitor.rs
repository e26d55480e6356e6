//! Works out, for one body, whether an annotation applies to it and what the annotation then says.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::Vec3;

use crate::advice::{Act, Advice, Annotation, Meaning, Move, Step};
use crate::bodies::{Body, Insight};
use crate::event::Event;
use crate::field::Field;
use crate::name::Name;
use crate::object::{Object, ObjectState};
use crate::scene::Scene;
use crate::spaces::Exit;
use crate::stage::Stage;
use crate::time::Time;

/// How near an agent must stand to where it is told to wait or to watch.
const STANDING_METRES: f32 = 1.0;

/// One body in one scene.
pub(super) struct Visitor<'a> {
    pub(super) body: &'a Body,
    pub(super) scene: &'a Scene,
    pub(super) stage: &'a Stage,
    pub(super) insight: Insight,
    /// The objects as far as it may know them. Nothing here reads the scene's own.
    pub(super) objects: &'a [Object],
}

/// The object or mark that a name stands for.
struct Target {
    position: Vec3,
    /// The object's id, or for a mark the name itself.
    id: Name,
}

impl Visitor<'_> {
    /// Whether the annotation is for the visitor's side, and is in force at this time and in these states.
    pub(super) fn is_meant_by(&self, annotation: &Annotation) -> bool {
        let since_start = self.scene.time - Time::START;
        annotation.side.is_none_or(|side| side == self.body.side)
            && annotation.from.is_none_or(|from| since_start >= from)
            && annotation.until.is_none_or(|until| since_start < until)
            && annotation.when.all_hold_among(self.objects)
            && !annotation.unless.any_holds_among(self.objects)
    }

    /// The object of this id or kind that is nearest to `origin`, or else the nearest mark of this name.
    fn find_nearest(&self, name: Name, origin: Vec3) -> Option<Target> {
        let metres = |position: Vec3| self.stage.space.offset(origin, position).length();
        let by_distance = |a: &Target, b: &Target| metres(a.position).total_cmp(&metres(b.position));
        let objects = self
            .objects
            .iter()
            .filter(|object| {
                (object.id == name || object.kind == name) && object.state != ObjectState::STOWED
            })
            .map(|object| Target { position: object.position, id: object.id });
        let marks = self
            .stage
            .space
            .marks()
            .iter()
            .filter(|mark| mark.is_called(name))
            .map(|mark| Target { position: mark.position, id: name });
        objects.min_by(by_distance).or_else(|| marks.min_by(by_distance))
    }

    /// Where the annotation is, if the visitor is near that. One that is on an event is where the event happened.
    pub(super) fn anchor(&self, annotation: &Annotation, field: &Field) -> Option<Vec3> {
        let space = &self.stage.space;
        let here = self.body.position;
        let within = annotation.within.unwrap_or(self.scene.physics.sight);
        let is_near = |one: Vec3, other: Vec3| {
            space.offset(one, other).length() <= within && space.is_clear(one + Body::EYE, other + Body::EYE)
        };
        let Some(kind) = annotation.event else {
            return self.position_of(annotation, here).filter(|&position| is_near(here, position));
        };
        for event in field.events().filter(|event| event.kind == kind && self.may_hear_of(event)) {
            let Some(place) = event.place else { continue };
            if !is_near(here, place) {
                continue;
            }
            let is_about_it = Some(event.subject) == annotation.on;
            if is_about_it
                || self.position_of(annotation, place).is_some_and(|position| is_near(position, place))
            {
                return Some(place);
            }
        }
        None
    }

    /// The position of what the annotation is on, as seen from `origin`. One that is everywhere is at `origin`.
    fn position_of(&self, annotation: &Annotation, origin: Vec3) -> Option<Vec3> {
        match (annotation.at, annotation.on) {
            // A body that comes from high above ends up on the ground there.
            (Some([x, y]), _) => Some(self.stage.space.travel(Vec3::new(x, y, f32::MAX), Vec3::ZERO)),
            (None, Some(name)) => self.find_nearest(name, origin).map(|target| target.position),
            (None, None) => Some(origin),
        }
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

    /// Gives `add` the four kinds of advice that are written down, rather than worked out by an advisor.
    pub(super) fn add_written_advice(
        &self,
        annotation: &Annotation,
        anchor: Vec3,
        add: &mut impl FnMut(Advice),
    ) {
        for (&emotion, &intensity) in &annotation.emotion {
            add(Advice::Emotion { emotion, intensity });
        }
        if let Some(response) = &annotation.response {
            let next = response.r#do.and_then(|act| self.move_for(act, anchor));
            add(Advice::Response { next, say: response.say.clone(), appeal: response.appeal });
        }
        if let Some(index) =
            annotation.problem.iter().position(|step| !step.done.all_hold_among(self.objects))
        {
            add(self.advice_on_step(index, &annotation.problem[index], anchor));
        }
        if let Some(job) = &annotation.role {
            let duty = job.duties.iter().find(|duty| duty.when.all_hold_among(self.objects));
            add(Advice::Role {
                role: job.name,
                next: duty.and_then(|duty| self.move_for(duty.r#do, anchor)),
            });
        }
    }

    fn advice_on_step(&self, index: usize, step: &Step, anchor: Vec3) -> Advice {
        let hints = if step.hints.is_empty() {
            Arc::from([Meaning::Clue(step.r#do.target), Meaning::Try(step.r#do)])
        } else {
            step.hints.clone()
        };
        let is_needed = |next: &Move| {
            next.deed.is_some()
                || next.look.is_some()
                || next.place.distance(self.body.position) > next.within
        };
        Advice::Problem { step: index, hints, next: self.move_for(step.r#do, anchor).filter(is_needed) }
    }

    /// The move that carries out an act. Among linked places, it is the first exit on the way to the target.
    pub(super) fn move_for(&self, act: Act, anchor: Vec3) -> Option<Move> {
        let here = self.body.position;
        let target = self.find_nearest(act.target, here)?;
        if !self.stage.space.exits().is_empty() && target.position != here {
            let go = Act { verb: Act::GO, target: self.first_exit(target.position)? };
            return Some(Move { deed: Some(go), ..Move::to(here, STANDING_METRES) });
        }
        if act.verb == Act::WATCH && self.stage.rulebook.verb(Act::WATCH).is_none() {
            return Some(Move { look: Some(target.position), ..Move::to(anchor, STANDING_METRES) });
        }
        Some(Move::act(Act { verb: act.verb, target: target.id }, target.position, self.stage))
    }

    /// The exit that starts the shortest way to another place, by a breadth-first search through the open exits.
    fn first_exit(&self, goal: Vec3) -> Option<Name> {
        let is_open = |exit: &&Exit| {
            self.objects.iter().all(|object| object.id != exit.id || object.state != Exit::SHUT)
        };
        let mut unused: Vec<&Exit> = self.stage.space.exits().iter().filter(is_open).collect();
        let mut frontier = VecDeque::from([(self.body.position, None)]);
        while let Some((position, first_exit)) = frontier.pop_front() {
            if position == goal {
                return first_exit;
            }
            for exit in unused.extract_if(.., |exit| exit.from == position) {
                frontier.push_back((exit.to, first_exit.or(Some(exit.id))));
            }
        }
        None
    }
}
