//! What a reporter files besides the game's own events, if its editor asks: deaths, quotes and gatherings.

use glam::Vec3;
use greenroom_world::{Event, Name, Percept, Side, Sighting, Span, Stage, Time};
use serde_json::json;

use super::{DeathInference, Inference};
use crate::messages::{Basis, Brief, Claim};

const GATHERING_METRES: f32 = 4.0;
const GATHERING_PLAYERS: usize = 3;
/// Any shorter, and they were only passing.
const GATHERED_AFTER: Span = Span::seconds(2);
const SAME_GATHERING_FOR: Span = Span::seconds(30);

#[derive(Debug, Default)]
pub(super) struct Colour {
    /// `None` where the game's inference tells of every death anyway.
    deaths: Option<DeathInference>,
    together_since: Option<Time>,
    gathering_told_at: Option<Time>,
}

impl Colour {
    pub(super) fn new(kills_are_told: bool) -> Self {
        Self { deaths: (!kills_are_told).then(DeathInference::of_kills), ..Self::default() }
    }

    pub(super) fn forget(&mut self) {
        self.deaths.iter_mut().for_each(Inference::forget);
    }

    pub(super) fn observe(
        &mut self,
        percept: &Percept,
        stage: &Stage,
        brief: &Brief,
        is_pursuing: bool,
    ) -> Vec<Claim> {
        let wants = |kind| brief.kinds.as_ref().is_some_and(|kinds| kinds.contains(&kind));
        let mut claims = Vec::new();
        if let Some(deaths) = self.deaths.as_mut().filter(|_| wants(Event::KILL) || !brief.players.is_empty())
        {
            deaths.observe(percept, stage, &mut claims);
            // Fielding et al., section 5.2.4. Where there is nothing to pursue, any death will do.
            let any_will_do =
                || is_pursuing || stage.rulebook.objectives.iter().all(|own| own.goal.load().is_none());
            claims.retain(|death| {
                brief.players.contains(&death.subject.into()) || wants(Event::KILL) && any_will_do()
            });
        }
        if wants(Claim::QUOTE) {
            let by_players = percept.chat.iter().filter(|remark| remark.side != Side::Green);
            claims.extend(by_players.map(|remark| Claim {
                basis: Basis::Witnessed,
                place: remark.place,
                data: json!({ "text": remark.text, "channel": remark.channel }),
                ..Claim::new(Claim::QUOTE, remark.side.name(), Some(remark.speaker))
            }));
        }
        if wants(Claim::GATHERING) {
            claims.extend(self.gathering(percept));
        }
        claims
    }

    fn gathering(&mut self, percept: &Percept) -> Option<Claim> {
        let players = || percept.sightings.iter().filter(|other| other.side != Side::Green);
        let around = |middle: &Sighting| {
            let middle = middle.position;
            players().filter(move |other| other.position.distance(middle) <= GATHERING_METRES)
        };
        let middle = players().find(|&player| around(player).count() >= GATHERING_PLAYERS);
        self.together_since = middle.and(self.together_since.or(Some(percept.time)));
        let is_fresh = self.gathering_told_at.is_none_or(|time| percept.time - time > SAME_GATHERING_FOR);
        let middle = middle.filter(|_| {
            is_fresh && self.together_since.is_some_and(|since| percept.time - since >= GATHERED_AFTER)
        })?;
        self.gathering_told_at = Some(percept.time);
        let count = around(middle).count();
        let is_one_side = around(middle).all(|other| other.side == middle.side);
        let subject = if is_one_side { middle.side.name() } else { Name::fixed("rival") };
        Some(Claim {
            place: Some(around(middle).map(|other| other.position).sum::<Vec3>() / count as f32),
            data: json!({ "count": count }),
            ..Claim::new(Claim::GATHERING, subject, None)
        })
    }
}
