//! Capture the Flag, with the five flag events of Fielding et al., section 5.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Game;
use crate::bodies::Body;
use crate::field::{Field, Rules};
use crate::mark::Mark;
use crate::name::{AgentId, Name};
use crate::object::{Object, ObjectState};
use crate::rulebook::{EventKind, Fixture, Goal, Objective, RequestSpec, Rulebook};
use crate::side::Side;
use crate::time::{Span, Time};

// A player's own points. A capture is worth several kills, since it is what wins the game.
const POINTS_FOR_CAPTURE: i64 = 5;
const POINTS_FOR_RETURN: i64 = 1;

/// Capture the Flag: carry another side's flag to your own, while your own is at home.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CtfConfig {
    /// How long a dropped flag lies before it goes home by itself.
    pub flag_timeout: Span,
}

impl Default for CtfConfig {
    fn default() -> Self {
        Self { flag_timeout: Span::seconds(25) }
    }
}

/// The rules of Capture the Flag. The subject of each event is the flag's owner.
#[derive(Debug)]
pub struct Ctf {
    flag_timeout: Span,
    /// When each side's flag last changed state. Each does so at most once a tick, so that
    /// every state can be seen.
    changed_at: BTreeMap<Side, Time>,
}

impl Ctf {
    /// The kind of a flag.
    pub const FLAG: Name = Name::fixed("flag");
    /// The kind of the stand that is a flag's home.
    pub const BASE: Name = Name::fixed("base");
    /// How near a player must come to touch a flag, in metres.
    pub const TOUCH: f32 = 1.0;
    /// An opponent took the flag from its base.
    pub const TAKE: Name = Name::fixed("flag-take");
    /// The flag's carrier died or left.
    pub const DROP: Name = Name::fixed("flag-drop");
    /// An opponent took the flag from where it lay.
    pub const PICKUP: Name = Name::fixed("flag-pickup");
    /// A dropped flag went home, touched by its own side or after lying too long.
    pub const RETURN: Name = Name::fixed("flag-return");
    /// The flag was carried to the opponents' flag at their base.
    pub const CAPTURE: Name = Name::fixed("flag-capture");

    /// The flag of `owner`. The rulebook lists each side's flag and then its base.
    fn flag(field: &mut Field, owner: Side) -> &mut Object {
        let index = field.stage().rulebook.sides.iter().position(|&side| side == owner).unwrap_or(0);
        &mut field.objects()[2 * index]
    }

    /// Records an event of `kind`, puts the flag in the state that follows, and gives the player any points.
    fn change_flag(&mut self, field: &mut Field, owner: Side, kind: Name, player: Option<AgentId>) {
        let before = *Self::flag(field, owner);
        field.happened(kind, before.subject(), player, before.position);
        self.changed_at.insert(owner, field.time());
        let flag = Self::flag(field, owner);
        match (kind, player) {
            (Self::DROP, _) => flag.drop_here(),
            (Self::TAKE | Self::PICKUP, Some(player)) => flag.give_to(player),
            _ => flag.send_home(),
        }
        if let Some(body) = player.and_then(|player| field.body(player)) {
            body.points += match kind {
                Self::CAPTURE => POINTS_FOR_CAPTURE,
                Self::RETURN => POINTS_FOR_RETURN,
                _ => 0,
            };
        }
    }

    /// A carried flag is dropped if its carrier is gone, and captured if it has reached the carrier's own flag at home.
    fn check_carried_flag(&mut self, field: &mut Field, owner: Side) {
        let flag = *Self::flag(field, owner);
        let Some(carrier) = flag.carrier else { return };
        let Some(side) = field.body(carrier).map(|body| body.side) else {
            return self.change_flag(field, owner, Self::DROP, Some(carrier));
        };
        let own_flag = *Self::flag(field, side);
        if own_flag.state == ObjectState::HOME && flag.position.distance(own_flag.home) <= Self::TOUCH {
            field.score(side, 1);
            self.change_flag(field, owner, Self::CAPTURE, Some(carrier));
        }
    }

    /// A flag that nobody carries is taken or returned by whoever touches it, or goes home after lying too long.
    fn check_loose_flag(&mut self, field: &mut Field, owner: Side) {
        let flag = *Self::flag(field, owner);
        let changed_at = self.changed_at.get(&owner).copied().unwrap_or_default();
        if flag.carrier.is_some() || changed_at == field.time() {
            return;
        }
        let is_at_home = flag.state == ObjectState::HOME;
        let flags = field.objects().iter().filter(|object| object.kind == Self::FLAG);
        let carriers: Vec<AgentId> = flags.filter_map(|flag| flag.carrier).collect();
        // A player carries one flag at a time.
        let may_touch =
            |body: &Body| if body.side == owner { !is_at_home } else { !carriers.contains(&body.id) };
        if let Some((player, side)) = field.nearest_player(flag.position, Self::TOUCH, may_touch) {
            let kind = if is_at_home {
                Self::TAKE
            } else if Some(side) == flag.side {
                Self::RETURN
            } else {
                Self::PICKUP
            };
            self.change_flag(field, owner, kind, Some(player));
        } else if !is_at_home && field.time() - changed_at >= self.flag_timeout {
            self.change_flag(field, owner, Self::RETURN, None);
        }
    }
}

impl Rules for Ctf {
    /// All carriers are settled before any flag is touched, so that no side goes first.
    fn tick(&mut self, field: &mut Field) {
        let sides = field.scene().scores.sides();
        for &owner in sides {
            self.check_carried_flag(field, owner);
        }
        for &owner in sides {
            self.check_loose_flag(field, owner);
        }
    }
}

impl Game for Ctf {
    type Config = CtfConfig;

    fn new(config: &CtfConfig) -> Self {
        Self { flag_timeout: config.flag_timeout, changed_at: BTreeMap::new() }
    }

    fn rulebook(config: &CtfConfig) -> Rulebook {
        Self::rulebook_for(config, &Side::PLAYING)
    }

    fn rulebook_for(_: &CtfConfig, sides: &[Side]) -> Rulebook {
        // With one side there is no flag to capture, so the society gets the usual sides and is refused.
        let sides = if sides.len() < 2 { &Side::PLAYING } else { sides };
        let mut rulebook = Rulebook::new("Capture the Flag", sides);
        let fixture = |kind, side| Fixture::new(kind, Some(side), Mark::BASE);
        for &side in sides {
            let flag = fixture(Self::FLAG, side);
            let base = fixture(Self::BASE, side);
            rulebook.fixtures.extend([flag, base]);
            rulebook.watch.push(base.id());
            let mut goals = Vec::new();
            for rival in rulebook.rivals(side) {
                let rivals_flag = fixture(Self::FLAG, rival).id();
                goals.push((Goal::Carry { object: rivals_flag, to: base.id() }, Some("flag-carried")));
                goals.push((Goal::Escort { object: rivals_flag }, Some("carrier-covered")));
            }
            goals.extend([
                (Goal::Hold { object: flag.id() }, Some("base-held")),
                (Goal::Reach { object: flag.id(), when: ObjectState::DROPPED }, None),
            ]);
            for (goal, concept) in goals {
                rulebook.objectives.push(Objective::new(side, goal, concept.map(Name::fixed)));
            }
        }
        rulebook.events.extend(flag_events().map(EventKind::fleeting));
        if sides.len() > 2 {
            // With no player named, nobody can say which rival it was.
            for capture in rulebook.events.iter_mut().filter(|kind| kind.name == Self::CAPTURE) {
                capture.unnamed.push("Somebody has captured the {subject} flag!".into());
            }
        }
        rulebook.add_role("runner", &[], &["flag-carried"]);
        rulebook.add_role("escort", &["flag-carried"], &["carrier-covered"]);
        rulebook.add_role("guard", &[], &["base-held"]);
        let raid =
            RequestSpec::to_achieve(Self::CAPTURE, &["flag-carried", "carrier-covered"], Span::seconds(90));
        let defence = RequestSpec::to_prevent_nearby(Self::CAPTURE, &["base-held"], Span::seconds(60));
        rulebook.requests.extend([("raid".into(), raid), ("defence".into(), defence)]);
        rulebook
    }
}

fn flag_events() -> [EventKind; 5] {
    let home = ObjectState::HOME;
    let carried = ObjectState::CARRIED;
    let dropped = ObjectState::DROPPED;
    [
        EventKind::new(Ctf::TAKE).changing(home, carried).of_importance(0.7).worded(
            &[
                "{player} has the {subject} flag!",
                "{player} snatches the {subject} flag and turns for home.",
                "The {subject} flag is off its stand, and {player} is running with it.",
                "{player} gets through the {subject} defence and takes the flag.",
            ],
            &[
                "Somebody has taken the {subject} flag.",
                "The {subject} flag is on the move, in {opponent} hands.",
            ],
        ),
        EventKind::new(Ctf::DROP).changing(carried, dropped).worded(
            &[
                "{player} is down, and the {subject} flag lies {place}.",
                "{player} falls {place}, dropping the {subject} flag.",
                "That is as far as {player} gets: the {subject} flag is loose {place}.",
            ],
            &["The {subject} flag is on the ground {place}.", "The {subject} flag lies unattended {place}."],
        ),
        EventKind::new(Ctf::PICKUP).changing(dropped, carried).worded(
            &[
                "{player} scoops up the {subject} flag {place}.",
                "{player} is first to the loose {subject} flag, and the run goes on.",
                "The {subject} flag is moving again, now with {player}.",
            ],
            &[
                "{Opponent} have picked the {subject} flag up again.",
                "Somebody has gathered the {subject} flag {place}.",
            ],
        ),
        EventKind::new(Ctf::RETURN).changing(dropped, home).worded(
            &[
                "{player} sends the {subject} flag home.",
                "Relief for {subject}: {player} returns their flag.",
                "{player} reaches the {subject} flag first, and back it goes.",
            ],
            &["The {subject} flag is back on its stand.", "{Subject} have their flag back."],
        ),
        EventKind::new(Ctf::CAPTURE).changing(carried, home).scoring().worded(
            &[
                "{player} captures the {subject} flag!",
                "{player} brings it all the way home for {opponent}!",
                "A capture for {opponent}, and it belongs to {player}!",
            ],
            &[
                "{Opponent} capture the {subject} flag!",
                "{Opponent} bring the {subject} flag all the way home!",
            ],
        ),
    ]
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use glam::Vec3;

    use super::*;
    use crate::scores::Scores;
    use crate::testing::{Pitch, arena, at};

    const RED_BASE: Vec3 = Vec3::new(0.5, 0.5, 0.0);
    const BLUE_BASE: Vec3 = Vec3::new(19.5, 0.5, 0.0);

    fn pitch() -> Pitch {
        let bodies = [("red-1", at(3, 2)), ("red-2", at(5, 2)), ("blue-1", at(7, 2)), ("green-1", at(9, 2))];
        Pitch::new("R..................B\n....................\n....................", &bodies)
    }

    fn put(pitch: &mut Pitch, name: &str, position: Vec3) -> Vec<String> {
        pitch.world.body_mut(name).position = position;
        pitch.act(&[])
    }

    fn with_blue_flag_dropped() -> Pitch {
        let mut pitch = pitch();
        put(&mut pitch, "red-1", BLUE_BASE);
        put(&mut pitch, "red-1", at(12, 0));
        pitch.world.body_mut("red-1").health = 0.0;
        assert_eq!(pitch.act(&[]), ["flag-drop blue red-1"]);
        pitch
    }

    #[test]
    fn a_flag_carried_home_scores() {
        let mut pitch = pitch();
        assert_eq!(put(&mut pitch, "red-1", BLUE_BASE), ["flag-take blue red-1"]);
        assert_eq!(put(&mut pitch, "red-1", RED_BASE), ["flag-capture blue red-1"]);
        assert_eq!(pitch.world.scene().scores, Scores::new(1, 0));
        assert_eq!(pitch.world.scene().objects[2].position, BLUE_BASE);
    }

    #[test]
    fn nobody_captures_while_their_own_flag_is_away() {
        let mut pitch = pitch();
        put(&mut pitch, "red-1", BLUE_BASE);
        put(&mut pitch, "blue-1", RED_BASE);
        put(&mut pitch, "blue-1", at(10, 0));
        assert_eq!(put(&mut pitch, "red-1", RED_BASE), [""; 0]);
    }

    #[test]
    fn a_dropped_flag_goes_to_whichever_side_touches_it() {
        assert_eq!(put(&mut with_blue_flag_dropped(), "red-2", at(12, 0)), ["flag-pickup blue red-2"]);
        assert_eq!(put(&mut with_blue_flag_dropped(), "blue-1", at(12, 0)), ["flag-return blue blue-1"]);
    }

    #[test]
    fn a_flag_left_lying_returns_with_no_player() {
        let mut pitch = with_blue_flag_dropped();
        pitch.world.leave(AgentId::new("red-1"));
        assert!((0..249).all(|_| pitch.act(&[]).is_empty()));
        assert_eq!(pitch.act(&[]), ["flag-return blue -"]);
    }

    #[test]
    fn a_carrier_that_leaves_drops_the_flag() {
        let mut pitch = pitch();
        put(&mut pitch, "red-1", BLUE_BASE);
        pitch.world.leave(AgentId::new("red-1"));
        assert_eq!(pitch.act(&[]), ["flag-drop blue red-1"]);
    }

    #[test]
    fn with_three_sides_a_player_carries_one_flag_and_scores_for_its_own_side() {
        let map = arena("N = base north\nR.........N........B\n....................");
        let north = Side::new("north").unwrap();
        let rulebook = Ctf::rulebook_for(&CtfConfig::default(), &[Side::Red, Side::Blue, north]);
        let rules = Ctf::new(&CtfConfig::default());
        let mut pitch = Pitch::with_rules(rulebook, rules, Arc::new(map), &[("north-1", at(5, 1))]);
        assert_eq!(put(&mut pitch, "north-1", BLUE_BASE), ["flag-take blue north-1"]);
        assert_eq!(put(&mut pitch, "north-1", RED_BASE), [""; 0]);
        assert_eq!(put(&mut pitch, "north-1", at(10, 0)), ["flag-capture blue north-1"]);
        assert_eq!(pitch.world.scene().scores.side_ahead(), Some(north));
    }

    #[test]
    fn green_takes_nothing() {
        assert_eq!(put(&mut pitch(), "green-1", BLUE_BASE), [""; 0]);
        assert_eq!(put(&mut with_blue_flag_dropped(), "green-1", at(12, 0)), [""; 0]);
    }
}
