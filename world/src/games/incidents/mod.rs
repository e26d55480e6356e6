//! Incidents, after RoboCup Rescue: trouble breaks out at sites across a map, and each needs a crew with several
//! capabilities there at once, before it is too late.
//!
//! `schedule` decides when and where. This file plays each incident out, and `rulebook` describes the game to roles.

mod rulebook;
mod schedule;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::schedule::{Outbreak, Schedule};
use super::Game;
use crate::action::Deed;
use crate::bodies::Body;
use crate::event::Event;
use crate::field::{Field, Rules};
use crate::name::{AgentId, Name};
use crate::object::{Object, ObjectState};
use crate::problem::Problem;
use crate::rulebook::{Incident, IncidentKind, Rulebook, fill_slots};
use crate::side::Side;
use crate::time::{Span, Time};

/// Every report is weighed against each kind, so their number is bounded.
const MAX_KINDS: usize = 100;
const MAX_NAME_BYTES: usize = 50;

/// Incidents: they break out across the map, and each needs a team at its place before it is too late.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct IncidentsConfig {
    /// The kinds of incident. Each [world.rules.kinds.NAME] takes needs, every, work and lasts, and optionally value,
    /// seen_from, seen_over_walls, at, hot_spots, carry and spreads. Join the words of a NAME with hyphens.
    pub kinds: BTreeMap<Name, IncidentKind>,
}

/// The rules of the game `incidents`.
#[derive(Default)]
pub struct Incidents {
    /// It is made in the first tick, when the map and the seed are known.
    schedule: Option<Schedule>,
    open: Vec<OpenIncident>,
    /// The sites of the incidents that have ended, each with the time at which nothing more is to be seen there.
    aftermaths: Vec<(Name, Time)>,
    loads: Vec<Load>,
}

struct OpenIncident {
    outbreak: Outbreak,
    site: Name,
    position: Vec3,
    /// How long each side's whole crews have worked on it. Work that is broken off need not be done again.
    worked: BTreeMap<Side, Span>,
}

/// What a member is carrying away from a resolved incident.
struct Load {
    id: Name,
    from_site: Name,
    carrier: AgentId,
    /// The kind of mark that it must be brought to.
    to: Name,
}

impl Rules for Incidents {
    fn tick(&mut self, field: &mut Field) {
        let now = field.time();
        for (site, _) in self.aftermaths.extract_if(.., |(_, until)| *until <= now) {
            field.remove_object(site);
        }
        self.deliver_loads(field);

        let mut out_of_time = Vec::new();
        for mut incident in std::mem::take(&mut self.open) {
            if let Some((side, crew)) = self.first_to_finish(&mut incident, field) {
                self.finish_work(&incident, side, crew, field);
            } else if now >= incident.outbreak.lost_at {
                out_of_time.push(incident.outbreak.number);
                self.end(&incident, Incident::LOST, field).data = json!({ "cause": "time" });
            } else {
                self.open.push(incident);
            }
        }

        let seed = field.scene().seed;
        let schedule = self.schedule.get_or_insert_with(|| Schedule::new(field.stage(), seed));
        for outbreak in schedule.take_due(now, field.stage()) {
            if outbreak.parent.is_none_or(|parent| out_of_time.contains(&parent)) {
                self.begin(outbreak, field);
            }
        }
    }
}

impl Incidents {
    fn begin(&mut self, outbreak: Outbreak, field: &mut Field) {
        let kind = outbreak.kind;
        let site = field.stage().sites.all()[outbreak.site];
        let needs = field.stage().rulebook.incidents[&kind].needs_in_words();
        field.add_object(Object { state: kind, ..Object::new(site.id, kind, None, site.position) });
        field.happened(kind, site.id, None, site.position).data =
            json!({ "needs": needs, "until": outbreak.lost_at, "spread": outbreak.parent.is_some() });
        self.open.push(OpenIncident {
            outbreak,
            site: site.id,
            position: site.position,
            worked: BTreeMap::new(),
        });
    }

    /// Adds each side's work, and returns a side that has finished, with its crew. A tie is drawn by lot.
    fn first_to_finish(
        &self,
        incident: &mut OpenIncident,
        field: &mut Field,
    ) -> Option<(Side, Vec<AgentId>)> {
        let mut finished = Vec::new();
        for &side in &field.stage().rulebook.sides {
            if let Some(crew) = self.work_on(incident, side, field) {
                finished.push((side, crew));
            }
        }
        if finished.len() > 1 {
            field.rng().shuffle(&mut finished);
        }
        finished.pop()
    }

    /// Adds this tick's work, if a side has a whole crew at it. Once the work is done, returns who filled each slot.
    fn work_on(&self, incident: &mut OpenIncident, side: Side, field: &Field) -> Option<Vec<AgentId>> {
        let deed = Some(Deed { verb: Incident::WORK, target: incident.site });
        let has_hands_free = |body: &Body| self.loads.iter().all(|load| load.carrier != body.id);
        let workers: Vec<AgentId> = field
            .players()
            .filter(|body| body.deed == deed && body.side == side && has_hands_free(body))
            .map(|body| body.id)
            .collect();
        if workers.is_empty() {
            return None;
        }
        let kind = &field.stage().rulebook.incidents[&incident.outbreak.kind];
        let slots: Vec<Name> = kind.slots().collect();
        let can_fill = |slot: usize, worker: usize| {
            field.credentials(workers[worker]).is_some_and(|credentials| credentials.can(slots[slot]))
        };
        let crew = fill_slots(slots.len(), workers.len(), &can_fill)?;
        let worked = incident.worked.entry(side).or_default();
        *worked = *worked + Span::TICK;
        if *worked < kind.work {
            return None;
        }
        Some(crew.into_iter().map(|worker| workers[worker]).collect())
    }

    /// Ends an incident whose work is done. It succeeds with the product of the crew's qualities as its probability.
    fn finish_work(&mut self, incident: &OpenIncident, side: Side, crew: Vec<AgentId>, field: &mut Field) {
        let bodies = crew.iter().filter_map(|&member| field.scene().body(member));
        let quality: f64 = bodies.map(|body| f64::from(body.quality)).product();
        if quality <= incident.outbreak.difficulty {
            self.end(incident, Incident::LOST, field).data = json!({ "cause": "work", "crew": crew });
            return;
        }
        let stage = field.stage().clone();
        let kind = &stage.rulebook.incidents[&incident.outbreak.kind];
        if let Some(carry) = kind.carry
            && let Some((_, &carrier)) = kind.slots().zip(&crew).find(|(need, _)| *need == carry.by)
        {
            let id = Name::new(&format!("load-of-{carrier}"));
            let mut object = Object::new(id, Incident::load(incident.outbreak.kind), None, incident.position);
            object.give_to(carrier);
            field.add_object(object);
            self.loads.push(Load { id, from_site: incident.site, carrier, to: carry.to });
        }
        field.score(side, kind.value.into());
        let event = self.end(incident, Incident::RESOLVED, field);
        event.set_players(crew);
        if stage.rulebook.sides.len() > 1 {
            event.data = json!({ "side": side });
        }
    }

    /// Leaves an incident in its last `state`, and returns the event of that.
    fn end<'a>(&mut self, incident: &OpenIncident, state: Name, field: &'a mut Field) -> &'a mut Event {
        if let Some(object) = field.object(incident.site) {
            object.state = state;
        }
        self.aftermaths.push((incident.site, field.time() + Incident::AFTERMATH));
        field.happened(
            Incident::ending(incident.outbreak.kind, state),
            incident.site,
            None,
            incident.position,
        )
    }

    /// Takes each load from a carrier that has reached its mark, or has left the society or died.
    fn deliver_loads(&mut self, field: &mut Field) {
        self.loads.retain(|load| {
            if let Some(position) = field.body(load.carrier).map(|body| body.position) {
                let stage = field.stage();
                let is_in_reach =
                    |&place: &Vec3| stage.space.offset(position, place).length() <= Incident::REACH;
                if !stage.sites.destinations(load.to).iter().any(is_in_reach) {
                    return true;
                }
                field.happened(rulebook::DELIVERY, load.from_site, Some(load.carrier), position);
            }
            field.remove_object(load.id);
            false
        });
    }
}

impl Game for Incidents {
    type Config = IncidentsConfig;

    fn check(config: &IncidentsConfig) -> Result<(), Problem> {
        check_kinds(&config.kinds).map_err(|problem| problem.at_key("kinds"))
    }

    fn rulebook(config: &IncidentsConfig) -> Rulebook {
        Self::rulebook_for(config, &[Side::Red])
    }

    fn rulebook_for(config: &IncidentsConfig, sides: &[Side]) -> Rulebook {
        rulebook::of(&config.kinds, sides)
    }

    fn new(_: &IncidentsConfig) -> Self {
        Self::default()
    }
}

fn check_kinds(kinds: &BTreeMap<Name, IncidentKind>) -> Result<(), Problem> {
    if kinds.is_empty() {
        let help = "add a table [world.rules.kinds.NAME] with `needs`, `every`, `work` and `lasts`, or start from \
                    `greenroom new FILE --from town`";
        return Err(Problem::new("the game has no kind of incident").help(help));
    }
    if kinds.len() > MAX_KINDS {
        return Err(Problem::new(format!("there are more than {MAX_KINDS} kinds")).help("join some"));
    }
    for (&name, kind) in kinds {
        let at_kind = |problem: Problem| problem.at_key(name.as_str());
        check_name(name, kinds).map_err(at_kind)?;
        kind.check().map_err(at_kind)?;
        if let Some(successor) = kind.spreads.and_then(|spread| spread.kind)
            && !kinds.contains_key(&successor)
        {
            let problem = Problem::unknown("kind of incident", successor.as_str(), kinds.keys());
            return Err(at_kind(problem.at_key("spreads.kind")));
        }
    }
    let mut possible = BTreeSet::new();
    for (&name, _) in kinds.iter().filter(|(_, kind)| kind.every.is_some()) {
        let mut next = Some(name);
        while let Some(name) = next.filter(|&name| possible.insert(name)) {
            next = kinds[&name].spreads.filter(|spread| spread.chance > 0.0).and_then(|spread| spread.kind);
        }
    }
    match kinds.keys().find(|name| !possible.contains(name)) {
        Some(name) => Err(Problem::new(format!("`{name}` would never break out"))
            .help("give `every`, the mean time between two, or have a kind that has one spread to it")
            .at_key(name.as_str())),
        None => Ok(()),
    }
}

/// A kind's name is also that of an event and of a state, so it must not be one that means something else there.
fn check_name(name: Name, kinds: &BTreeMap<Name, IncidentKind>) -> Result<(), Problem> {
    let text = name.as_str();
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
    if !text.starts_with(char::is_alphanumeric) || !text.chars().all(is_plain) || text.len() > MAX_NAME_BYTES
    {
        let help = format!("use up to {MAX_NAME_BYTES} letters, digits, `-` and `_`, starting with a letter");
        return Err(Problem::new(format!("`{name}` will not do as a name")).help(help));
    }
    let states = [ObjectState::HOME, ObjectState::CARRIED, ObjectState::DROPPED, ObjectState::STOWED];
    let endings = [Incident::RESOLVED, Incident::LOST];
    let is_taken = states.contains(&name)
        || endings.contains(&name)
        || [Event::KILL, rulebook::DELIVERY].contains(&name)
        || ["any", "side", "key", "quote", "gathering"].contains(&text)
        || Side::named(text).is_some()
        || kinds.keys().any(|&other| Incident::load(other) == name)
        || kinds.keys().any(|&other| endings.iter().any(|&state| Incident::ending(other, state) == name));
    if is_taken {
        let problem = Problem::new(format!("`{name}` already names a state, a side or a kind of story"));
        return Err(problem.help(format!("call the kind something else, such as `{name}-call`")));
    }
    Ok(())
}
