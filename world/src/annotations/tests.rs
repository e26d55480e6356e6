//! Tests of who gets an annotation, and when.

use std::collections::BTreeMap;

use glam::Vec3;
use serde_json::{Value, json};

use super::*;
use crate::action::Action;
use crate::field::Rules;
use crate::name::{AgentId, Name};
use crate::object::ObjectState;
use crate::testing::{Pitch, at};

const HALL: &str =
    "R............................B\n.....#........................\n.....#........................";

struct Reader {
    pitch: Pitch,
    annotator: Annotator,
}

impl Reader {
    fn new(annotation: Value) -> Self {
        let mut pitch = Pitch::new(HALL, &[("red-1", at(2, 2)), ("blue-1", at(20, 1))]);
        let id = Name::fixed("note");
        let annotation: Annotation = serde_json::from_value(annotation).unwrap();
        annotation.check(&pitch.field().stage).unwrap();
        let coach = BTreeMap::from([(id, Box::new(Coach::default()) as Box<dyn Advisor>)]);
        Self { pitch, annotator: Annotator::new([(id, annotation)].into(), coach) }
    }

    /// What red-1 gets after a tick at a place.
    fn at(&mut self, place: Vec3, asks: bool) -> Vec<Advice> {
        self.pitch.world.body_mut("red-1").position = place;
        self.pitch.act(&[("red-1", Action { ask: asks, ..Action::default() })]);
        self.read()
    }

    fn read(&mut self) -> Vec<Advice> {
        self.pitch.field().run_rules(&mut self.annotator as &mut dyn Rules, Vec::new());
        assert_eq!(self.pitch.percept("blue-1").annotations, [], "it has never asked");
        self.pitch.percept("red-1").annotations.into_iter().map(|reading| reading.advice).collect()
    }
}

#[test]
fn an_agent_gets_an_annotation_once_it_has_asked_and_only_where_that_is() {
    let mut reader = Reader::new(json!({ "at": [3.5, 2.5], "within": 4, "emotion": { "fear": 0.5 } }));
    let counts = [(2, false), (2, true), (4, false), (6, false), (12, true)]
        .map(|(x, asks)| reader.at(at(x, 2), asks).len());
    assert_eq!(counts, [0, 1, 1, 0, 0]);
}

#[test]
fn an_annotation_follows_the_clock_the_objects_and_the_rules() {
    let mut reader = Reader::new(
        json!({ "from": "200ms", "unless": { "blue-flag": "held or dropped" }, "emotion": { "joy": 1 } }),
    );
    assert_eq!([2, 2, 29].map(|x| reader.at(at(x, 0), true).len()), [0, 1, 0]);
    let other = serde_json::from_value(json!({ "emotion": { "anger": 0.25 } })).unwrap();
    reader.pitch.field().annotate(Name::fixed("note"), Some(other));
    assert_eq!(reader.read(), [Advice::Emotion { emotion: Emotion::Anger, intensity: 0.25 }]);
    reader.pitch.field().annotate(Name::fixed("note"), None);
    assert_eq!(reader.read(), []);
}

#[test]
fn an_annotation_on_an_event_reaches_only_those_near_it_who_may_know_of_it() {
    for (column, facing, insight, count) in [
        (15, Vec3::X, Insight::Witness, 1),
        (15, -Vec3::X, Insight::Witness, 0),
        (15, Vec3::X, Insight::States, 0),
        (15, -Vec3::X, Insight::Truth, 1),
        (2, Vec3::X, Insight::Truth, 0),
    ] {
        let mut reader = Reader::new(json!({ "event": "kill", "within": 8, "emotion": { "sorrow": 1 } }));
        assert_eq!(reader.at(at(column, 1), true), []);
        let body = reader.pitch.world.body_mut("red-1");
        body.facing = facing;
        body.insight = insight;
        reader.pitch.field().hurt(AgentId::new("blue-1"), 2.0, Name::fixed("trap"), None);
        assert_eq!(reader.read().len(), count, "{column} {facing} {insight:?}");
    }
}

#[test]
fn a_condition_goes_by_the_state_in_which_an_object_was_last_seen() {
    let mut reader = Reader::new(json!({ "when": { "blue-flag": "dropped" }, "emotion": { "joy": 1 } }));
    let flag = reader.pitch.field().object(Name::fixed("blue-flag")).unwrap();
    flag.position = at(27, 2);
    flag.state = ObjectState::DROPPED;
    reader.pitch.world.body_mut("red-1").facing = Vec3::X;
    let behind_the_wall = at(2, 2);
    assert_eq!(
        [behind_the_wall, at(24, 2), behind_the_wall].map(|place| reader.at(place, true).len()),
        [0, 1, 1]
    );
}

#[test]
fn a_game_is_worked_out_only_on_request_and_from_what_the_asker_senses() {
    let mut reader = Reader::new(json!({ "game": { "advisor": "coach" } }));
    let far_off = reader.pitch.field().object(Name::fixed("blue-flag")).unwrap();
    far_off.position = at(27, 2);
    far_off.state = ObjectState::DROPPED;
    let best = |advice: Vec<Advice>| {
        let [Advice::Game(Counsel { standing: Some(Standing::Even), moves, .. })] = &advice[..] else {
            panic!("{advice:?}")
        };
        moves.iter().max_by(|a, b| a.appeal.total_cmp(&b.appeal)).unwrap().place
    };
    assert_eq!([best(reader.at(at(2, 2), true)), best(reader.at(at(24, 2), true))], [at(29, 0), at(27, 2)]);
    assert_eq!(reader.at(at(24, 2), false), []);
}
