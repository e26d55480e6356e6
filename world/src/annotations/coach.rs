//! The advisor for any game that states its objectives.

use std::cmp::Ordering;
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
/// An asker this near to where it saw an object would see the object, if that were still there.
const IN_PLAIN_SIGHT_METRES: f32 = 1.0;

// How near each kind of move brings the asker to its target.
const TOUCH_METRES: f32 = 0.6;
const SCOUT_METRES: f32 = 1.0;
const FOLLOW_METRES: f32 = 3.0;
const GUARD_METRES: f32 = 5.0;
const FIGHT_METRES: f32 = 8.0;
/// The asker is sent within this share of a control point's radius, so that it is safely inside.
const SHARE_OF_RADIUS: f32 = 0.6;

/// The most that nearness adds to the appeal of a goal.
const NEARNESS_BONUS: f32 = 0.2;
/// At this distance a goal has lost half of that bonus.
const FAR_METRES: f32 = 40.0;

/// How good and how dangerous a kind of move is, each from 0 to 1.
#[derive(Clone, Copy)]
struct Rating {
    appeal: f32,
    risk: f32,
}

// The kinds of move, most urgent first. Saving an object comes before winning one, and that before standing guard.
const REACH: Rating = Rating { appeal: 0.95, risk: 0.4 };
const CHASE_CARRIER: Rating = Rating { appeal: 0.9, risk: 0.6 };
const USE: Rating = Rating { appeal: 0.75, risk: 0.4 };
const ESCORT: Rating = Rating { appeal: 0.7, risk: 0.5 };
const TAKE_CONTROL: Rating = Rating { appeal: 0.6, risk: 0.6 };
const FETCH: Rating = Rating { appeal: 0.55, risk: 0.8 };
const FIGHT: Rating = Rating { appeal: 0.5, risk: 1.0 };
const KEEP_CONTROL: Rating = Rating { appeal: 0.3, risk: 0.2 };
const HUNT: Rating = Rating { appeal: 0.3, risk: 0.3 };
const GUARD: Rating = Rating { appeal: 0.25, risk: 0.1 };
const SCOUT: Rating = Rating { appeal: 0.2, risk: 0.3 };

impl Rating {
    fn plus(self, bonus: f32) -> Self {
        Self { appeal: self.appeal + bonus, ..self }
    }

    /// A move with this rating, to within so many metres of `position`.
    fn move_to(self, position: Vec3, within: f32) -> Move {
        Move::to(position, within).rated(self.appeal, self.risk)
    }
}

/// Suggests a move for each objective of the asker's side, from what the asker has seen.
#[derive(Debug, Default)]
pub struct Coach(BTreeMap<AgentId, Memory>);

/// What the coach remembers for one asker.
#[derive(Debug, Default)]
struct Memory {
    /// Each object as the asker last saw it, and when that was.
    seen: BTreeMap<Name, (SeenObject, Time)>,
    /// Where it has been sent to look for opponents, or for a scattered object.
    scouting_target: Option<Vec3>,
}

impl Advisor for Coach {
    fn advise(&mut self, percept: &Percept, stage: &Stage, luck: f64) -> Result<Counsel, String> {
        let Some(body) = &percept.body else { return Ok(Counsel::default()) };
        let memory = self.0.entry(body.id).or_default();
        memory.update_objects(percept, body);
        memory.update_scouting_target(body, stage.space.points(), luck);

        let is_in_force =
            |objective: &&Objective| objective.side == body.side && objective.applies_in(percept.phase);
        let objectives = stage.rulebook.objectives.iter().filter(is_in_force);
        let is_hunt = objectives.clone().any(|objective| objective.goal == Goal::Eliminate);
        let mut moves: Vec<Move> =
            objectives.filter_map(|objective| memory.suggest(objective, body, percept, stage)).collect();
        if let Some(target) = memory.scouting_target {
            let rating = if is_hunt { HUNT } else { SCOUT };
            moves.push(rating.move_to(target, SCOUT_METRES));
        }
        Ok(Counsel::new(standing(percept, body, stage), moves))
    }
}

impl Memory {
    /// Forgets what may have changed, and adds what is in sight.
    fn update_objects(&mut self, percept: &Percept, body: &OwnBody) {
        let phase_began = percept.phase.map_or(Time::START, |phase| phase.since);
        self.seen.retain(|_, (object, seen_at)| {
            let is_recent = percept.time - *seen_at < TRUSTED_FOR && *seen_at >= phase_began;
            let must_be_seen_again =
                object.carrier.is_some() || object.position.distance(body.position) < IN_PLAIN_SIGHT_METRES;
            is_recent && !must_be_seen_again
        });
        self.seen.extend(percept.objects.iter().map(|object| (object.id, (*object, percept.time))));
    }

    /// Draws a new navigation point once the asker has come near the last.
    fn update_scouting_target(&mut self, body: &OwnBody, points: &[Vec3], luck: f64) {
        let is_under_way =
            self.scouting_target.is_some_and(|target| target.distance(body.position) > FOLLOW_METRES);
        if !is_under_way {
            self.scouting_target = points.get((luck * points.len() as f64) as usize).copied();
        }
    }

    /// The move that serves an objective now, if there is one.
    fn suggest(
        &self,
        objective: &Objective,
        body: &OwnBody,
        percept: &Percept,
        stage: &Stage,
    ) -> Option<Move> {
        if objective.goal == Goal::Eliminate {
            let foe =
                percept.sightings.iter().find(|other| stage.rulebook.are_foes(body.side, other.side))?;
            return Some(FIGHT.move_to(foe.position, FIGHT_METRES));
        }
        let id = objective.goal.object()?;
        let seen = self.seen.get(&id).map(|(object, _)| object);
        let position = match seen {
            Some(object) => object.position,
            None => stage.object(id).filter(|object| object.state != ObjectState::STOWED)?.home,
        };
        let state = seen.map(|object| object.state);
        if let Some(wanted) = objective.state
            && state.is_some_and(|state| state != wanted)
        {
            return None;
        }
        let bonus =
            NEARNESS_BONUS * FAR_METRES / (FAR_METRES + stage.space.distance(position, body.position));
        let holds = |load| percept.object(load).is_some_and(|object| object.carrier == Some(body.id));
        let is_carried = state == Some(ObjectState::CARRIED);
        Some(match objective.goal {
            Goal::Carry { to, .. } if holds(id) => Move::to(stage.object(to)?.home, TOUCH_METRES),
            Goal::Carry { .. } if !is_carried => FETCH.plus(bonus).move_to(position, TOUCH_METRES),
            Goal::Escort { .. } if is_carried && !holds(id) => ESCORT.move_to(position, FOLLOW_METRES),
            Goal::Hold { .. } if is_carried => CHASE_CARRIER.move_to(position, FOLLOW_METRES),
            Goal::Hold { .. } => GUARD.plus(bonus).move_to(position, GUARD_METRES),
            Goal::Reach { when, .. } if state == Some(when) => REACH.move_to(position, TOUCH_METRES),
            Goal::Control { radius, .. } => {
                let rating = if state == Some(body.side.name()) { KEEP_CONTROL } else { TAKE_CONTROL };
                rating.plus(bonus).move_to(position, SHARE_OF_RADIUS * radius)
            }
            Goal::Use { verb, holding, .. } if holding.is_none_or(holds) => {
                let once = Move::act(Act { verb, target: id }, position, stage);
                Move { is_sustained: true, ..once }.rated(USE.appeal + bonus, USE.risk)
            }
            _ => return None,
        })
    }
}

/// How the game stands for the asker. A neutral body has no standing in a game of sides.
fn standing(percept: &Percept, body: &OwnBody, stage: &Stage) -> Option<Standing> {
    let scores = percept.scores;
    if let Some(leader) = scores.best {
        return Some(if leader.player == body.id { Standing::Ahead } else { Standing::Behind });
    }
    if stage.rulebook.free_for_all {
        return Some(Standing::Even);
    }
    if !scores.sides().contains(&body.side) {
        return None;
    }
    Some(match scores.lead_of(body.side).cmp(&0) {
        Ordering::Greater => Standing::Ahead,
        Ordering::Equal => Standing::Even,
        Ordering::Less => Standing::Behind,
    })
}
