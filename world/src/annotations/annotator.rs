//! Gives each agent that has asked the annotations of where it is. It runs after all other rules.

use std::collections::BTreeMap;

use glam::Vec3;

use super::Advisor;
use super::check::check_act;
use super::knowledge::Knowledge;
use super::visitor::Visitor;
use crate::advice::{Advice, Annotation, Counsel, Counsellor, Reading};
use crate::bodies::Insight;
use crate::field::{Field, Rules};
use crate::name::{AgentId, Name};
use crate::percept::Percept;
use crate::rng::Rng;
use crate::stage::Stage;

/// The annotations of a run.
pub struct Annotator {
    annotations: BTreeMap<Name, Annotation>,
    /// The advisors, by the name of their annotation.
    advisors: BTreeMap<Name, Box<dyn Advisor>>,
    /// What each advisor was made from, which an edit may not change.
    counsellors: BTreeMap<Name, Counsellor>,
    /// Those who have asked, with what each has seen since.
    listeners: BTreeMap<AgentId, Knowledge>,
    is_all_witnessed: bool,
}

impl Annotator {
    /// The annotations must have passed their [check](Annotation::check).
    pub fn new(annotations: BTreeMap<Name, Annotation>, advisors: BTreeMap<Name, Box<dyn Advisor>>) -> Self {
        let counsellors = annotations.iter().filter_map(|(&id, own)| Some((id, own.game.clone()?))).collect();
        Self { annotations, advisors, counsellors, listeners: BTreeMap::new(), is_all_witnessed: false }
    }

    /// Says whether the agents witness every change, as in an adventure, where everybody travels together. If so,
    /// they know how things stand even in a place that they have left.
    pub fn witnessing_everything(self, is_all_witnessed: bool) -> Self {
        Self { is_all_witnessed, ..self }
    }

    /// Adds, replaces or removes an annotation, as the rules have asked.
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

    /// The readings of every annotation that applies to the visitor.
    fn read(&mut self, visitor: &Visitor, field: &Field) -> Result<Vec<Reading>, String> {
        let mut readings = Vec::new();
        for (&id, annotation) in &self.annotations {
            if !visitor.is_meant_by(annotation) {
                continue;
            }
            let Some(anchor) = visitor.anchor(annotation, field) else { continue };
            let mut add =
                |advice| readings.push(Reading { id, is_passing: annotation.event.is_some(), advice });
            visitor.add_written_advice(annotation, anchor, &mut add);
            let is_asked = annotation.game.is_some() && field.askers.contains(&visitor.body.id);
            if is_asked && let Some(advisor) = self.advisors.get_mut(&id) {
                add(Advice::Game(consult(advisor.as_mut(), id, visitor, anchor)?));
            }
        }
        Ok(readings)
    }

    /// Applies the edits, and puts each listener's readings in the scene.
    fn deliver(&mut self, field: &mut Field) -> Result<(), String> {
        for (id, annotation) in std::mem::take(&mut field.annotation_edits) {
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
                Insight::Witness if self.is_all_witnessed => Insight::Truth,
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
        if let Err(cause) = self.deliver(field) {
            field.fail(cause);
        }
    }
}

/// Asks the advisor of the annotation `id`, and turns the acts that it suggests into moves.
fn consult(advisor: &mut dyn Advisor, id: Name, visitor: &Visitor, anchor: Vec3) -> Result<Counsel, String> {
    let Visitor { body, scene, stage, .. } = visitor;
    let mut percept = Percept::default();
    scene.perceive(body.id, stage, &mut percept);
    let luck = Rng::for_perception(scene.seed, body.id.as_str(), id.as_str(), scene.time.tick()).unit();
    let mut counsel = advisor.advise(&percept, stage, luck)?;
    for suggestion in std::mem::take(&mut counsel.suggestions) {
        let act = suggestion.act;
        check_act(act, stage)
            .map_err(|problem| format!("the advisor of `{id}` suggests `{act}`: {problem}"))?;
        if let Some(next) = visitor.move_for(act, anchor) {
            counsel.moves.push(next.rated(suggestion.appeal, suggestion.risk));
        }
    }
    Ok(counsel)
}
