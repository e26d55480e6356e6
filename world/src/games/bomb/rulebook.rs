//! The rulebook of Bomb: its objects, objectives, events and requests for teams.

use greenroom_ontology::Constraint;

use super::Bomb;
use crate::mark::Mark;
use crate::name::Name;
use crate::object::ObjectState;
use crate::rulebook::{EventKind, Fixture, Goal, Objective, RequestSpec, Rulebook};
use crate::side::Side;
use crate::time::Span;

/// Defenders wait for each other this far from a planted bomb, which is beyond where its guards stand.
const GATHER_FOR_RETAKE_METRES: f32 = 18.0;

pub(super) fn build() -> Rulebook {
    let mut rulebook = Rulebook::new("Bomb", &Side::PLAYING);
    rulebook.in_rounds = true;
    rulebook.fixtures = vec![Fixture::stowed(Bomb::BOMB), Fixture::new(Mark::SITE, None, Mark::SITE)];
    rulebook.watch.push(Mark::SITE);
    rulebook.verbs.extend([Bomb::PLANT, Bomb::DEFUSE]);
    rulebook.objectives.extend(objectives(Side::Red, Side::Blue));
    rulebook.objectives.extend(objectives(Side::Blue, Side::Red));
    rulebook.events.extend(events().map(EventKind::fleeting));
    rulebook.add_role("planter", &[], &["bomb-planted"]);
    rulebook.require("planter", "holding", Constraint::Word(Bomb::BOMB.to_string()));
    rulebook.add_role("escort", &["bomb-planted"], &["carrier-covered"]);
    rulebook.add_role("guard", &[], &["site-held"]);
    rulebook.add_role("defuser", &[], &["bomb-defused"]);
    rulebook.add_role("wingman", &["bomb-defused"], &["defuser-covered"]);
    let deadline = Span::seconds(30);
    let push = RequestSpec::to_achieve(Bomb::PLANTING, &["bomb-planted", "carrier-covered"], deadline);
    let defence = RequestSpec::to_prevent_nearby(Bomb::PLANTING, &["site-held"], deadline);
    let mut retake = RequestSpec::to_achieve(Bomb::DEFUSAL, &["bomb-defused", "defuser-covered"], deadline);
    retake.gather = Some(GATHER_FOR_RETAKE_METRES);
    rulebook.requests.extend([("push".into(), push), ("defence".into(), defence), ("retake".into(), retake)]);
    rulebook
}

/// The objectives of both sides in a round with these attackers, before and after the planting.
fn objectives(attackers: Side, defenders: Side) -> Vec<Objective> {
    let [before, after] = Bomb::phases(attackers);
    let site = Mark::SITE;
    let bomb = Bomb::BOMB;
    let new =
        |side, goal, concept: Option<&'static str>| Objective::new(side, goal, concept.map(Name::fixed));
    let plant = Goal::Use { verb: Bomb::PLANT.name, object: site, holding: Some(bomb) };
    let defuse = Goal::Use { verb: Bomb::DEFUSE.name, object: site, holding: None };
    vec![
        new(attackers, plant, Some("bomb-planted")).during(before),
        new(attackers, Goal::Escort { object: bomb }, Some("carrier-covered")).during(before),
        new(attackers, Goal::Reach { object: bomb, when: ObjectState::DROPPED }, None).during(before),
        new(attackers, Goal::Hold { object: site }, None).during(after).while_in(Bomb::PLANTED),
        new(attackers, Goal::Eliminate, None),
        new(defenders, Goal::Hold { object: site }, Some("site-held")).during(before),
        new(defenders, defuse, Some("bomb-defused")).during(after).while_in(Bomb::PLANTED),
        new(defenders, Goal::Support, Some("defuser-covered")).during(after),
    ]
}

fn events() -> [EventKind; 6] {
    let home = ObjectState::HOME;
    let carried = ObjectState::CARRIED;
    let dropped = ObjectState::DROPPED;
    [
        EventKind::new(Bomb::DROP).changing(carried, dropped).worded(
            &[
                "{player} is down, and the bomb lies {place}.",
                "{player} falls {place}, and the bomb is loose.",
            ],
            &["The bomb is on the ground {place}."],
        ),
        EventKind::new(Bomb::PICKUP).changing(dropped, carried).worded(
            &["{player} picks the bomb up {place}.", "The bomb is moving again, with {player}."],
            &["Somebody has picked the bomb up."],
        ),
        EventKind::new(Bomb::PLANTING).changing(home, Bomb::PLANTED).of_importance(0.7).worded(
            &["{player} plants the bomb at {subject}!", "The bomb is ticking at {subject}, set by {player}."],
            &["The bomb has been planted at {subject}!"],
        ),
        EventKind::new(Bomb::DEFUSAL).changing(Bomb::PLANTED, home).scoring().worded(
            &[
                "{player} defuses the bomb at {subject}!",
                "{player} cuts the right wire, and {subject} is safe.",
            ],
            &["The bomb at {subject} has been defused!"],
        ),
        EventKind::new(Bomb::EXPLOSION).changing(Bomb::PLANTED, home).scoring().worded(
            &["The bomb that {player} planted goes off at {subject}!"],
            &["The bomb goes off at {subject}!", "Nobody could stop it, and {subject} goes up!"],
        ),
        EventKind::new(Bomb::ROUND)
            .scoring()
            .minor()
            .worded(&[], &["{Subject} take the round, by {by}.", "That round goes to {subject}, by {by}."]),
    ]
}
