//! Deathmatch, by sides or free for all.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Game;
use crate::event::Event;
use crate::field::{Field, Rules};
use crate::name::Name;
use crate::rulebook::{EventKind, Goal, Objective, RequestSpec, Rulebook};
use crate::side::Side;
use crate::time::Span;

/// Deathmatch: a point for each opponent killed.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DeathmatchConfig {
    /// Whether every player is against every other, and the one with most points wins.
    pub free_for_all: bool,
}

/// The rules of Deathmatch.
#[derive(Debug)]
pub struct Deathmatch;

impl Deathmatch {
    /// A kill that scores, being of an opponent. The subject is the victim. It is an event of its own because every
    /// game has `kill`, and only here does one score.
    pub const FRAG: Name = Name::fixed("frag");
}

impl Rules for Deathmatch {
    fn tick(&mut self, field: &mut Field) {
        let kills: Vec<Event> = field.events().filter(|event| event.kind == Event::KILL).cloned().collect();
        for kill in kills {
            let body = |agent| field.scene().body(agent);
            let Some(killer) = kill.player.and_then(body) else { continue };
            let Some(victim) = body(kill.subject.into()) else { continue };
            if killer.id != victim.id && field.stage().rulebook.are_foes(killer.side, victim.side) {
                let side = killer.side;
                let place = kill.place.unwrap_or(victim.position);
                field.score(side, 1);
                field.happened(Self::FRAG, kill.subject, kill.player, place).data = kill.data;
            }
        }
    }
}

impl Game for Deathmatch {
    type Config = DeathmatchConfig;

    fn new(_: &DeathmatchConfig) -> Self {
        Self
    }

    fn rulebook(config: &DeathmatchConfig) -> Rulebook {
        Self::rulebook_for(config, &Side::PLAYING)
    }

    fn rulebook_for(config: &DeathmatchConfig, sides: &[Side]) -> Rulebook {
        let mut rulebook = Rulebook::new("Deathmatch", sides);
        rulebook.free_for_all = config.free_for_all;
        rulebook.score_every = Span::seconds(60);
        rulebook.events.push(EventKind::new(Self::FRAG).deadly().scoring().of_importance(0.5).worded(
            &[
                "{player} takes out {subject}.",
                "{subject} is down, and that is one for {player}.",
                "{player} gets the better of {subject}.",
                "{player} finishes {subject} with the {cause}.",
            ],
            &["{subject} is down.", "Somebody has got {subject}."],
        ));
        if config.free_for_all {
            rulebook.objectives.extend(sides.iter().map(|&side| Objective::new(side, Goal::Eliminate, None)));
            return rulebook;
        }
        for (goal, concept) in [(Goal::Eliminate, "foe-engaged"), (Goal::Support, "hunter-covered")] {
            for &side in sides {
                rulebook.objectives.push(Objective::new(side, goal, Some(concept.into())));
            }
        }
        rulebook.add_role("hunter", &[], &["foe-engaged"]);
        rulebook.add_role("wingman", &["foe-engaged"], &["hunter-covered"]);
        let hunt = RequestSpec::to_achieve(Self::FRAG, &["foe-engaged", "hunter-covered"], Span::seconds(45));
        rulebook.requests.insert("hunt".into(), hunt);
        rulebook
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::action::Action;
    use crate::bodies::Body;
    use crate::name::AgentId;
    use crate::scores::{Leader, Scores};
    use crate::testing::{Pitch, arena, at};

    /// `red-1` shoots whoever stands next to it.
    fn kill(free_for_all: bool, victim: &str) -> (Vec<String>, Scores) {
        let bodies = [("red-1", at(3, 0)), (victim, at(4, 0))];
        let config = DeathmatchConfig { free_for_all };
        let mut pitch = Pitch::playing::<Deathmatch>(&config, Arc::new(arena("R.......B")), &bodies);
        let fire = Action { fire: Some(at(4, 0) + Body::CHEST), ..Action::default() };
        let events = pitch.repeat(&[("red-1", fire)], 13);
        (events, pitch.world.scene().scores)
    }

    #[test]
    fn only_the_killing_of_an_opponent_scores() {
        assert_eq!(
            kill(false, "blue-1"),
            (vec!["kill blue-1 red-1".into(), "frag blue-1 red-1".into()], Scores::new(1, 0))
        );
        assert_eq!(kill(false, "red-2"), (vec!["kill red-2 red-1".into()], Scores::new(0, 0)));
        assert_eq!(kill(true, "green-1").0, ["kill green-1 red-1"]);
    }

    #[test]
    fn in_a_free_for_all_a_player_leads_whatever_the_sides() {
        let (events, scores) = kill(true, "red-2");
        assert_eq!(events[1], "frag red-2 red-1");
        assert_eq!(scores.best, Some(Leader { player: AgentId::new("red-1"), points: 1 }));
    }
}
