//! Domination, as in Adobbati et al., "Gamebots: A 3D Virtual World Test-Bed for Multi-Agent Research".

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Game;
use crate::field::{Field, Rules};
use crate::mark::Mark;
use crate::name::Name;
use crate::object::Object;
use crate::problem::Problem;
use crate::rulebook::{EventKind, Fixture, Goal, Objective, RequestSpec, Rulebook};
use crate::side::Side;
use crate::time::Span;

/// What taking a control point adds to the player's own points.
const POINTS_FOR_CAPTURE: i64 = 2;

/// Domination: stand on control points to take them, and score for as long as they are yours.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DominationConfig {
    /// How long a side must own a control point to score 1.
    pub score_every: Span,
}

impl Default for DominationConfig {
    fn default() -> Self {
        Self { score_every: Span::seconds(5) }
    }
}

/// The rules of Domination. A point's state is `home` until it is taken, and then its owner's name.
#[derive(Debug)]
pub struct Domination {
    score_every: Span,
    /// For each side, the ticks of owning a point that have not scored yet.
    ticks_owned: BTreeMap<Side, u64>,
}

impl Domination {
    /// How near a player must stand to take a point or to keep it, in metres.
    pub const RADIUS: f32 = 2.0;
    /// A point changed hands. The subject is the point, and `side` in the data its new owner.
    pub const CAPTURE: Name = Name::fixed("point-capture");

    /// A point goes to the side that has players on it, unless another has too.
    fn contest(field: &mut Field, index: usize) {
        let Object { id, position, state, .. } = field.objects()[index];
        let Some((player, side)) = field.nearest_player(position, Self::RADIUS, |_| true) else { return };
        let is_contested = || field.players_near(position, Self::RADIUS).any(|(body, _)| body.side != side);
        if state == side.name() || is_contested() {
            return;
        }
        field.objects()[index].state = side.name();
        field.happened(Self::CAPTURE, id, Some(player), position).data = json!({ "side": side });
        if let Some(body) = field.body(player) {
            body.points += POINTS_FOR_CAPTURE;
        }
    }
}

impl Rules for Domination {
    fn tick(&mut self, field: &mut Field) {
        for index in 0..field.objects().len() {
            if field.objects()[index].kind == Mark::POINT {
                Self::contest(field, index);
            }
        }
        for &side in field.scene().scores.sides() {
            let ticks_owned = self.ticks_owned.entry(side).or_default();
            let is_owned = |object: &&Object| object.kind == Mark::POINT && object.state == side.name();
            *ticks_owned += field.objects().iter().filter(is_owned).count() as u64;
            field.score(side, (*ticks_owned / self.score_every.ticks()) as i64);
            *ticks_owned %= self.score_every.ticks();
        }
    }
}

impl Game for Domination {
    type Config = DominationConfig;

    fn check(config: &DominationConfig) -> Result<(), Problem> {
        Problem::check_range("score_every", config.score_every, Span::TICK..=Span::LONGEST_RUN)
    }

    fn new(config: &DominationConfig) -> Self {
        Self { score_every: config.score_every, ticks_owned: BTreeMap::new() }
    }

    fn rulebook(config: &DominationConfig) -> Rulebook {
        Self::rulebook_for(config, &Side::PLAYING)
    }

    fn rulebook_for(_: &DominationConfig, sides: &[Side]) -> Rulebook {
        let mut rulebook = Rulebook::new("Domination", sides);
        let points = Fixture::new(Mark::POINT, None, Mark::POINT);
        rulebook.fixtures.push(points);
        rulebook.watch.push(points.id());
        rulebook.score_every = Span::seconds(60);
        let control = Goal::Control { object: points.id(), radius: Self::RADIUS };
        for (goal, concept) in [(control, "point-held"), (Goal::Support, "holder-covered")] {
            for &side in sides {
                rulebook.objectives.push(Objective::new(side, goal, Some(concept.into())));
            }
        }
        rulebook.events.push(
            EventKind::new(Self::CAPTURE).fleeting().changing("any".into(), "side".into()).worded(
                &[
                    "{player} takes {subject} for {side}.",
                    "{Subject} turns {side}, thanks to {player}.",
                    "{player} steps onto {subject}, and it turns {side}.",
                ],
                &["{Subject} is {side} now.", "{Subject} has gone over to {side}."],
            ),
        );
        rulebook.add_role("holder", &[], &["point-held"]);
        rulebook.add_role("wingman", &["point-held"], &["holder-covered"]);
        let assault =
            RequestSpec::to_achieve(Self::CAPTURE, &["point-held", "holder-covered"], Span::seconds(30));
        // Asking only those at hand would pin each capturer to its point, when it should go on to the next.
        let defence = RequestSpec::to_prevent(Self::CAPTURE, &["point-held"], Span::seconds(30));
        rulebook.requests.extend([("assault".into(), assault), ("defence".into(), defence)]);
        rulebook
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use glam::Vec3;

    use super::*;
    use crate::scores::Scores;
    use crate::testing::{Pitch, arena, at};

    fn pitch(bodies: &[(&str, Vec3)]) -> Pitch {
        let map = arena("P = point\nR....P.........P....B");
        Pitch::playing::<Domination>(&DominationConfig::default(), Arc::new(map), bodies)
    }

    #[test]
    fn each_point_scores_for_its_owner_after_the_owner_has_gone() {
        let mut pitch = pitch(&[("red-1", at(5, 0)), ("green-1", at(15, 0))]);
        assert_eq!(pitch.act(&[]), ["point-capture point-1 red-1"]);
        pitch.wait(49);
        assert_eq!(pitch.world.scene().scores, Scores::new(1, 0));
        pitch.world.body_mut("red-1").position = at(14, 0);
        assert_eq!(pitch.wait(50), ["point-capture point-2 red-1"]);
        assert_eq!(pitch.world.scene().scores, Scores::new(3, 0));
    }

    #[test]
    fn a_point_is_not_taken_through_a_wall() {
        let map = Arc::new(arena("P = point\nR...#P....B\n..........."));
        let bodies = [("red-1", at(3, 0) + Vec3::X * 0.25)];
        assert_eq!(Pitch::playing::<Domination>(&DominationConfig::default(), map, &bodies).wait(2), [""; 0]);
    }

    #[test]
    fn a_point_with_both_sides_on_it_stays_as_it_is() {
        let mut pitch = pitch(&[("red-1", at(4, 0)), ("blue-1", at(10, 0))]);
        pitch.act(&[]);
        pitch.world.body_mut("blue-1").position = at(5, 0);
        assert_eq!(pitch.wait(5), [""; 0]);
        pitch.world.body_mut("red-1").health = 0.0;
        assert_eq!(pitch.act(&[]), ["point-capture point-1 blue-1"]);
    }
}
