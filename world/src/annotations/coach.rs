//! The advisor for any game that states its objectives.

use std::collections::BTreeMap;

use glam::Vec3;

use super::Advisor;
use crate::advice::{Act, Counsel, Move, Standing};
use crate::name::{AgentId, Name};
use crate::object::ObjectState;
use crate::percept::{OwnBody, Percept, SeenObject};
use crate::rulebook::{Goal, Objective};
use crate::stage::Stage;
use crate::time::{Span, Time};

/// What an asker saw longer ago than this may have changed.
const TRUSTED_FOR: Span = Span::seconds(20);
const TOUCH_METRES: f32 = 0.6;
const FOLLOW_METRES: f32 = 3.0;
const GUARD_METRES: f32 = 5.0;
/// At this distance a goal has lost half of the appeal that nearness gives it.
const FAR_METRES: f32 = 40.0;

/// Suggests a move for each objective of the asker's side, from what the asker has seen.
#[derive(Debug, Default)]
pub struct Coach(BTreeMap<AgentId, Memory>);

#[derive(Debug, Default)]
struct Memory {
    seen: BTreeMap<Name, (SeenObject, Time)>,
    /// Where it has been sent to look for opponents, or for a scattered object.
    beat: Option<Vec3>,
}

impl Advisor for Coach {
    fn advise(&mut self, percept: &Percept, stage: &Stage, luck: f64) -> Result<Counsel, String> {
        let Some(body) = &percept.body else { return Ok(Counsel::default()) };
        let memory = self.0.entry(body.id).or_default();
        let since = percept.phase.map_or(Time::START, |phase| phase.since);
        memory.seen.retain(|_, (object, time)| {
            let should_show = object.carrier.is_some() || object.position.distance(body.position) < 1.0;
            percept.time - *time < TRUSTED_FOR && *time >= since && !should_show
        });
        memory.seen.extend(percept.objects.iter().map(|object| (object.id, (*object, percept.time))));
        let points = stage.space.points();
        memory.beat = (memory.beat.filter(|beat| beat.distance(body.position) > FOLLOW_METRES))
            .or_else(|| points.get((luck * points.len() as f64) as usize).copied());

        let is_in_force =
            |objective: &&Objective| objective.side == body.side && objective.applies_in(percept.phase);
        let objectives = stage.rulebook.objectives.iter().filter(is_in_force);
        let is_hunt = objectives.clone().any(|objective| objective.goal == Goal::Eliminate);
        let moves = objectives.filter_map(|objective| memory.suggest(objective, body, percept, stage));
        let scouting =
            memory.beat.map(|beat| Move::to(beat, 1.0).rated(if is_hunt { 0.3 } else { 0.2 }, 0.3));
        Ok(Counsel::new(standing(percept, body, stage), moves.chain(scouting).collect()))
    }
}

impl Memory {
    fn suggest(
        &self,
        objective: &Objective,
        body: &OwnBody,
        percept: &Percept,
        stage: &Stage,
    ) -> Option<Move> {
        let Some(id) = objective.goal.object() else {
            let foe = percept.sightings.iter().find(|other| stage.rulebook.are_foes(body.side, other.side));
            return foe
                .filter(|_| objective.goal == Goal::Eliminate)
                .map(|foe| Move::to(foe.position, 8.0).rated(0.5, 1.0));
        };
        let seen = self.seen.get(&id).map(|(object, _)| object);
        let at_first = stage.object(id).filter(|object| object.state != ObjectState::STOWED);
        let (place, state) = (
            seen.map(|object| object.position).or(at_first.map(|object| object.home))?,
            seen.map(|object| object.state),
        );
        if objective.state.zip(state).is_some_and(|(wanted, state)| wanted != state) {
            return None;
        }
        let near = 0.2 * FAR_METRES / (FAR_METRES + stage.space.distance(place, body.position));
        let holds = |load| percept.object(load).is_some_and(|object| object.carrier == Some(body.id));
        let is_carried = state == Some(ObjectState::CARRIED);
        Some(match objective.goal {
            Goal::Carry { to, .. } if holds(id) => Move::to(stage.object(to)?.home, TOUCH_METRES),
            Goal::Carry { .. } if !is_carried => Move::to(place, TOUCH_METRES).rated(0.55 + near, 0.8),
            Goal::Escort { .. } if is_carried && !holds(id) => Move::to(place, FOLLOW_METRES).rated(0.7, 0.5),
            Goal::Hold { .. } if is_carried => Move::to(place, FOLLOW_METRES).rated(0.9, 0.6),
            Goal::Hold { .. } => Move::to(place, GUARD_METRES).rated(0.25 + near, 0.1),
            Goal::Reach { when, .. } if state == Some(when) => Move::to(place, TOUCH_METRES).rated(0.95, 0.4),
            Goal::Control { radius, .. } if state == Some(body.side.name()) => {
                Move::to(place, 0.6 * radius).rated(0.3 + near, 0.2)
            }
            Goal::Control { radius, .. } => Move::to(place, 0.6 * radius).rated(0.6 + near, 0.6),
            Goal::Use { verb, holding, .. } if holding.is_none_or(holds) => {
                Move { is_sustained: true, ..Move::act(Act { verb, target: id }, place, stage) }
                    .rated(0.75 + near, 0.4)
            }
            _ => return None,
        })
    }
}

fn standing(percept: &Percept, body: &OwnBody, stage: &Stage) -> Option<Standing> {
    let lead = match percept.scores.best {
        Some(best) => {
            if best.player == body.id {
                1
            } else {
                -1
            }
        }
        None if stage.rulebook.free_for_all => 0,
        None => percept.scores.of(body.side).saturating_sub(percept.scores.of(body.side.opponent()?)),
    };
    Some([Standing::Behind, Standing::Even, Standing::Ahead][(lead.signum() + 1) as usize])
}
