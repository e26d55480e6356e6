//! The rules: a casualty is found, dug out, lifted, and carried to the camp.

use greenroom::prelude::*;
use greenroom::seams::{EventKind, Field, Fixture, Game, RequestSpec, RoleSpec, Rulebook, Rules, Verb};
use greenroom::world::ObjectState;

pub const CAMP: Name = Name::fixed("camp");
pub const CASUALTY: Name = Name::fixed("casualty");
pub const FOUND: Name = Name::fixed("found");
pub const FREED: Name = Name::fixed("freed");
pub const SAFE: Name = Name::fixed("safe");
pub const RESCUE: Name = Name::fixed("rescue");
pub const REACH_METRES: f32 = 2.0;

/// One step of a rescue: using `verb` on a casualty changes its state.
#[derive(Clone, Copy)]
pub struct Step {
    pub verb: Name,
    pub from: Name,
    pub to: Name,
    /// The concept that its doer must be able to supply.
    pub needs: Name,
}

pub const STEPS: [Step; 3] = [
    Step { verb: Name::fixed("find"), from: ObjectState::HOME, to: FOUND, needs: FOUND },
    Step { verb: Name::fixed("dig"), from: FOUND, to: FREED, needs: FREED },
    Step { verb: Name::fixed("lift"), from: FREED, to: ObjectState::CARRIED, needs: SAFE },
];

config! {
    /// Search and rescue: one point for each casualty that is brought to the camp.
    pub struct RescueConfig {
        /// How many lie buried, at places that nobody knows.
        casualties: u16 = 20,
    }
}

pub struct Rescue;

impl Game for Rescue {
    type Config = RescueConfig;

    fn new(_: &RescueConfig) -> Self {
        Self
    }

    fn rulebook(config: &RescueConfig) -> Rulebook {
        let mut rulebook = Rulebook::new("Search and Rescue", &[Side::Red]);
        rulebook.armed = false;
        rulebook.fixtures =
            vec![Fixture::new(CAMP, None, CAMP), Fixture::scattered(CASUALTY, config.casualties.into())];
        rulebook.watch.push(CAMP);
        let wordings = [
            ("{player} finds {subject} {place}.", "Somebody has found {subject}."),
            ("{player} digs {subject} free.", "{Subject} has been dug free."),
            ("{player} has {subject} on a stretcher.", "{Subject} is on a stretcher."),
        ];
        for (Step { verb, from, to, needs }, (named, unnamed)) in STEPS.into_iter().zip(wordings) {
            rulebook.verbs.push(Verb::new(verb, REACH_METRES).needing(needs));
            rulebook.events.push(EventKind::new(verb).changing(from, to).worded(&[named], &[unnamed]));
        }
        let rescue = EventKind::new(RESCUE).changing(ObjectState::CARRIED, SAFE);
        rulebook
            .events
            .push(rescue.worded(&["{player} brings {subject} safely in!"], &["{Subject} is safe!"]));

        // Each role needs what the one before supplies, so a request for `safe` gets a team of all three.
        rulebook.concepts = ["found", "freed", "safe"].map(|concept| (concept.into(), Vec::new())).into();
        rulebook.roles.extend([
            ("scout".into(), RoleSpec::new(&[], &["found"])),
            ("digger".into(), RoleSpec::new(&["found"], &["freed"])),
            ("carrier".into(), RoleSpec::new(&["freed"], &["safe"])),
        ]);
        rulebook
            .requests
            .insert("sortie".into(), RequestSpec::to_achieve(RESCUE, &["safe"], Span::seconds(90)));
        rulebook
    }
}

impl Rules for Rescue {
    fn tick(&mut self, field: &mut Field) {
        apply_verbs(field);
        score_arrivals(field);
    }
}

/// Takes a casualty one step on for each verb that suits its state.
fn apply_verbs(field: &mut Field) {
    for (player, deed) in field.deeds() {
        let Some(casualty) = field.object(deed.target).filter(|object| object.kind == CASUALTY) else {
            continue;
        };
        let Some(step) = STEPS.iter().find(|step| step.verb == deed.verb && step.from == casualty.state)
        else {
            continue;
        };
        casualty.state = step.to;
        casualty.carrier = if step.to == ObjectState::CARRIED { Some(player) } else { None };
        let position = casualty.position;
        field.happened(deed.verb, deed.target, Some(player), position);
    }
}

/// Scores a point for each casualty that has been carried to the camp.
fn score_arrivals(field: &mut Field) {
    let Some(camp) = field.object(CAMP).map(|camp| camp.home) else { return };
    let mut arrivals = Vec::new();
    for casualty in field.objects().iter_mut() {
        if casualty.carrier.is_some() && casualty.position.distance(camp) <= REACH_METRES {
            casualty.state = SAFE;
            arrivals.push((casualty.id, casualty.carrier.take()));
        }
    }
    for (casualty, carrier) in arrivals {
        field.happened(RESCUE, casualty, carrier, camp);
        field.score(Side::Red, 1);
    }
}
