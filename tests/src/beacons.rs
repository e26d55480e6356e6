//! A game with a verb and no inference of its own: light the beacons, which burn out again.

use std::collections::BTreeMap;

use greenroom::prelude::*;
use greenroom::seams::{EventKind, Field, Fixture, Game, Rulebook, Rules, Verb};
use greenroom::world::ObjectState;

const BEACON: Name = Name::fixed("beacon");
const LIGHT: Name = Name::fixed("light");
const FADE: Name = Name::fixed("fade");
const LIT: Name = Name::fixed("lit");

config! {
    /// Red scores for each beacon that it lights.
    pub struct BeaconsConfig {
        /// How long a beacon burns.
        burns: Span = Span::seconds(10),
    }
}

/// The `beacons` game.
pub struct Beacons {
    burns: Span,
    fades_at: BTreeMap<Name, Time>,
}

impl Game for Beacons {
    type Config = BeaconsConfig;

    fn rulebook(_: &BeaconsConfig) -> Rulebook {
        let mut rulebook = Rulebook::new("Beacons", &[Side::Red]);
        rulebook.fixtures.push(Fixture::new(BEACON, None, BEACON));
        rulebook.verbs.push(Verb::new(LIGHT, 2.0));
        rulebook.events.push(EventKind::new(LIGHT).changing(ObjectState::HOME, LIT));
        rulebook.events.push(EventKind::new(FADE).changing(LIT, ObjectState::HOME));
        rulebook
    }

    fn new(config: &BeaconsConfig) -> Self {
        Self { burns: config.burns, fades_at: BTreeMap::new() }
    }
}

impl Rules for Beacons {
    fn tick(&mut self, field: &mut Field) {
        let now = field.time();
        for (player, deed) in field.deeds() {
            let Some(beacon) = field.object(deed.target).filter(|beacon| beacon.state != LIT) else {
                continue;
            };
            beacon.state = LIT;
            let place = beacon.position;
            self.fades_at.insert(deed.target, now + self.burns);
            field.happened(LIGHT, deed.target, Some(player), place);
            field.score(Side::Red, 1);
        }
        for (&id, _) in self.fades_at.iter().filter(|(_, time)| **time == now) {
            let Some(beacon) = field.object(id) else { continue };
            beacon.send_home();
            let place = beacon.position;
            field.happened(FADE, id, None, place);
        }
    }
}

/// Walks from beacon to beacon, and lights those that are dark.
#[derive(Default)]
pub struct Lamplighter {
    navigator: Navigator,
    visits: usize,
}

impl Role for Lamplighter {
    type Config = ();

    fn new(_: &()) -> Self {
        Self::default()
    }

    fn step(&mut self, cx: &mut Context) {
        let beacons = &cx.setting().stage.objects;
        let beacon = beacons[self.visits % beacons.len()];
        if self.navigator.go_to(cx, beacon.home, 1.5)
            && cx.percept().object(beacon.id).is_some_and(|seen| seen.state != LIT)
        {
            cx.use_verb(LIGHT, beacon.id);
            self.visits += 1;
        }
    }
}
