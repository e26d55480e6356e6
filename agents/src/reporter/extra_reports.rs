//! What a reporter reports besides the game's own events, if its editor asks: deaths, quotes and gatherings.

use glam::Vec3;
use greenroom_world::{Event, Name, Percept, Side, Sighting, Span, Stage, Time};
use serde_json::json;

use super::inference::{DeathInference, Inference};
use crate::messages::{Basis, Brief, Claim};

/// A gathering is at least this many players within this distance of one of them.
const GATHERING_PLAYERS: usize = 3;
const GATHERING_METRES: f32 = 4.0;
/// Players who are together for less than this were only passing.
const GATHERED_AFTER: Span = Span::seconds(2);
/// After reporting a gathering, a reporter takes any that it sees within this time for the same one.
const SAME_GATHERING_FOR: Span = Span::seconds(30);

#[derive(Debug, Default)]
pub(super) struct ExtraReports {
    /// `None` where the game's own inference reports every death anyway.
    deaths: Option<DeathInference>,
    /// Since when enough players have been seen together, with no break.
    together_since: Option<Time>,
    gathering_reported_at: Option<Time>,
}

impl ExtraReports {
    pub(super) fn new(game_reports_deaths: bool) -> Self {
        let deaths = if game_reports_deaths { None } else { Some(DeathInference::of_kills()) };
        Self { deaths, ..Self::default() }
    }

    /// The reporter was killed, and forgets the deaths and shots that it had seen.
    pub(super) fn forget(&mut self) {
        if let Some(deaths) = &mut self.deaths {
            deaths.forget();
        }
    }

    /// Takes in one tick, and returns the claims of the kinds that the brief asks for.
    pub(super) fn observe(
        &mut self,
        percept: &Percept,
        stage: &Stage,
        brief: &Brief,
        is_pursuing: bool,
    ) -> Vec<Claim> {
        let mut claims = self.deaths(percept, stage, brief, is_pursuing);
        if asks_for(brief, Claim::QUOTE) {
            claims.extend(quotes(percept));
        }
        if asks_for(brief, Claim::GATHERING) {
            claims.extend(self.gathering(percept));
        }
        claims
    }

    fn deaths(&mut self, percept: &Percept, stage: &Stage, brief: &Brief, is_pursuing: bool) -> Vec<Claim> {
        let Some(inference) = &mut self.deaths else { return Vec::new() };
        let wants_kills = asks_for(brief, Event::KILL);
        if !wants_kills && brief.players.is_empty() {
            return Vec::new();
        }
        let mut deaths = Vec::new();
        inference.observe(percept, stage, &mut deaths);
        // An ordinary player's death is news only during a pursuit (Fielding et al., section 5.2.4), or in a game
        // that has nothing to pursue.
        deaths.retain(|death| {
            let is_of_interest = brief.players.contains(&death.subject.into());
            is_of_interest || (wants_kills && (is_pursuing || !has_carryable_objects(stage)))
        });
        deaths
    }

    fn gathering(&mut self, percept: &Percept) -> Option<Claim> {
        let now = percept.time;
        let is_centre =
            |player: &Sighting| players_around(player.position, percept).count() >= GATHERING_PLAYERS;
        let Some(centre) = players(percept).find(|player| is_centre(player)) else {
            self.together_since = None;
            return None;
        };
        let together_since = *self.together_since.get_or_insert(now);
        let is_reported = self.gathering_reported_at.is_some_and(|time| now - time <= SAME_GATHERING_FOR);
        if is_reported || now - together_since < GATHERED_AFTER {
            return None;
        }
        self.gathering_reported_at = Some(now);

        let members = || players_around(centre.position, percept);
        let count = members().count();
        let is_one_side = members().all(|member| member.side == centre.side);
        let subject = if is_one_side { centre.side.name() } else { Name::fixed("rival") };
        let mean_position = members().map(|member| member.position).sum::<Vec3>() / count as f32;
        Some(Claim {
            place: Some(mean_position),
            data: json!({ "count": count }),
            ..Claim::new(Claim::GATHERING, subject, None)
        })
    }
}

/// Whether the brief lists this kind. A brief with no list asks only for the game's own events.
fn asks_for(brief: &Brief, kind: Name) -> bool {
    brief.kinds.as_ref().is_some_and(|kinds| kinds.contains(&kind))
}

fn has_carryable_objects(stage: &Stage) -> bool {
    stage.rulebook.objectives.iter().any(|objective| objective.goal.load().is_some())
}

/// A claim for each remark by a player that was heard in this tick.
fn quotes(percept: &Percept) -> impl Iterator<Item = Claim> {
    let by_players = percept.chat.iter().filter(|remark| remark.side != Side::Green);
    by_players.map(|remark| Claim {
        basis: Basis::Witnessed,
        place: remark.place,
        data: json!({ "text": remark.text, "channel": remark.channel }),
        ..Claim::new(Claim::QUOTE, remark.side.name(), Some(remark.speaker))
    })
}

fn players(percept: &Percept) -> impl Iterator<Item = &Sighting> {
    percept.sightings.iter().filter(|other| other.side != Side::Green)
}

fn players_around(centre: Vec3, percept: &Percept) -> impl Iterator<Item = &Sighting> {
    players(percept).filter(move |player| player.position.distance(centre) <= GATHERING_METRES)
}
