//! The editor as a whole, in a hall with the red base at 0 metres and the blue one at 40.

use glam::Vec3;
use greenroom_world::{ObjectState, Side, Time};
use serde_json::json;

use super::*;
use crate::messages::{Assignment, Basis, Claim, Spell, Whereabouts};
use crate::testkit::{self, Rehearsal};

const BLUE_FLAG: Name = Name::fixed("blue-flag");
const PURSUE: Assignment = Assignment::Pursue(BLUE_FLAG);
const RED: Assignment = Assignment::Watch(Name::fixed("red-base"));
const BLUE: Assignment = Assignment::Watch(Name::fixed("blue-base"));
const ROAM: Assignment = Assignment::Roam;
const NAMES: [&str; 4] = ["a", "b", "c", "d"];

fn at(x: f32) -> Vec3 {
    Vec3::new(x, 4.5, 0.0)
}

fn editor(keys: serde_json::Value) -> Rehearsal<Editor> {
    let mut editor = testkit::rehearse::<Editor>("editor", Side::Green, keys);
    NAMES.into_iter().for_each(|name| _ = editor.meet(name, Offer::REPORTER, Side::Green));
    editor
}

fn take(player: &str) -> Claim {
    Claim {
        basis: Basis::Witnessed,
        place: Some(at(30.0)),
        ..Claim::new("flag-take".into(), "blue".into(), Some(AgentId::new(player)))
    }
}

fn stories(editor: &mut Rehearsal<Editor>) -> Vec<Story> {
    editor.sent::<Story>().into_iter().map(|(_, story)| story).collect()
}

/// Reporters that an editor deploys. Each second they go where they are told, unless `fault` interferes.
struct Crew {
    editor: Rehearsal<Editor>,
    places: Vec<Vec3>,
    orders: Vec<Assign>,
}

impl Crew {
    fn new(keys: serde_json::Value, places: &[f32]) -> Self {
        Self {
            editor: editor(keys),
            places: places.iter().map(|&x| at(x)).collect(),
            orders: vec![Assign::new(ROAM); places.len()],
        }
    }

    fn predictive(places: &[f32]) -> Self {
        Self::new(json!({ "strategy": "predictive" }), places)
    }

    /// `fault` may change the first reporter's status, or keep it back.
    fn play(&mut self, seconds: u64, fault: impl Fn(Status) -> Option<Status>) -> Vec<Assignment> {
        for _ in 0..seconds {
            for (number, (place, order)) in self.places.iter_mut().zip(&self.orders).enumerate() {
                *place = order.directions.map_or(*place, |directions| place.move_towards(directions.go, 4.0));
                let status =
                    Status { position: Some(*place), assigned: order.assignment, ..Status::default() };
                if let Some(status) = if number == 0 { fault(status) } else { Some(status) } {
                    self.editor.receive(NAMES[number], status);
                }
            }
            for (to, order) in self.editor.wait(Span::seconds(1)).sent::<Assign>() {
                self.orders[NAMES.iter().position(|name| *name == to[0].as_str()).unwrap()] = order;
            }
        }
        self.orders.iter().map(|order| order.assignment).collect()
    }

    fn sees_carrier(&mut self, x: f32) -> &mut Self {
        let seen = Whereabouts { state: ObjectState::CARRIED, position: at(x), carrier: None };
        let spells = vec![Spell::new(BLUE_FLAG, self.editor.percept.time, Some(seen))];
        self.editor.receive("a", Notes { spells, players: Vec::new() });
        self
    }
}

#[test]
fn predictive_posts_see_their_base_from_the_way_out_and_are_shared_out_jointly() {
    // Both are nearer to the blue base, and the one that is less so takes the red.
    let mut crew = Crew::predictive(&[36.0, 25.0]);
    assert_eq!(crew.play(8, Some), [BLUE, RED]);
    let post = crew.orders[0].directions.unwrap();
    assert!(post.look == at(40.5) && (32.0..38.5).contains(&post.go.x), "{post:?}");
}

#[test]
fn predictive_sends_the_watcher_after_a_flag_and_hands_the_pursuit_to_one_that_is_better_placed() {
    let mut crew = Crew::predictive(&[36.0, 4.0]);
    crew.play(2, Some);
    assert_eq!(crew.sees_carrier(38.0).play(1, Some), [PURSUE, RED]);
    crew.places[0] = at(39.0);
    assert_eq!(crew.sees_carrier(8.0).play(1, Some), [RED, PURSUE]);
}

#[test]
fn predictive_heads_off_a_carrier_that_is_out_of_sight() {
    let mut crew = Crew::predictive(&[4.0]);
    crew.play(1, Some);
    assert_eq!(crew.sees_carrier(38.0).play(3, Some), [PURSUE]);
    let meeting = crew.orders[0].directions.unwrap().go.x;
    assert!((10.0..28.0).contains(&meeting), "{meeting}");
}

#[test]
fn predictive_replaces_a_reporter_that_is_dead_silent_stuck_disobedient_or_healing_and_later_tries_it_again()
{
    let faults: [fn(Status) -> Option<Status>; 5] = [
        |status| Some(Status { position: None, ..status }),
        |_| None,
        |status| Some(Status { position: Some(at(28.0)), ..status }),
        |status| Some(Status { assigned: ROAM, ..status }),
        |status| Some(Status { is_recovering: true, ..status }),
    ];
    for (number, fault) in faults.into_iter().enumerate() {
        let mut crew = Crew::predictive(&[36.0, 4.0, 6.0]);
        assert_eq!(crew.play(2, Some), [BLUE, RED, RED]);
        let orders = crew.play(10, fault);
        assert!(
            orders[0] == ROAM && orders.contains(&BLUE) && orders.contains(&RED),
            "fault {number}: {orders:?}"
        );
        assert_ne!(crew.play(20, Some)[0], ROAM, "fault {number}");
    }
}

#[test]
fn a_conflict_sends_the_nearest_idle_reporter_to_look_for_a_while() {
    let mut crew =
        Crew::new(json!({ "strategy": "roam", "verification": "confirmation" }), &[2.0, 20.0, 10.0]);
    crew.play(1, Some);
    crew.editor.receive("a", Report(take("red-1"))).receive("c", Report(take("red-2")));
    crew.play(1, Some);
    assert_eq!(
        crew.orders.iter().map(|order| order.directions.map(|to| to.go)).collect::<Vec<_>>(),
        [None, Some(at(30.0)), None]
    );
    crew.play(10, Some);
    assert_eq!((crew.orders[1].directions, crew.editor.counted("editor.checks")), (None, 1.0));
}

#[test]
fn it_briefs_a_reporter_that_asks_and_publishes_only_what_it_wants() {
    let mut editor = editor(
        json!({ "wants": ["flag-capture", "quote"], "players_of_interest": ["red-1"], "verification": "at-once" }),
    );
    editor
        .receive("a", Status { needs_brief: true, ..Status::default() })
        .receive("b", Status::default())
        .step();
    let brief = Brief {
        kinds: Some(vec!["flag-capture".into(), Claim::QUOTE]),
        players: vec![AgentId::new("red-1")],
        notes: false,
    };
    assert_eq!(editor.sent::<Brief>(), [(vec![AgentId::new("a")], brief)]);
    let death = |victim: &str| Report(Claim::new("kill".into(), victim.into(), None));
    editor
        .receive("a", Report(take("red-1")))
        .receive("a", death("red-1"))
        .receive("a", death("red-2"))
        .step();
    assert!(matches!(&stories(&mut editor)[..], [only] if only.claim.subject == "red-1"));
}

#[test]
fn an_embargo_holds_a_story_which_goes_out_as_last_worded_and_at_the_latest_at_the_end() {
    let mut editor = editor(json!({ "embargo": "20s", "verification": "at-once" }));
    editor.receive("a", Report(Claim { player: None, ..take("red-1") })).wait(Span::seconds(5));
    editor.receive("b", Report(Claim { at: Some(Time::START), ..take("red-2") })).wait(Span::seconds(15));
    assert_eq!(stories(&mut editor), []);
    assert!(
        matches!(&stories(editor.step())[..], [only] if only.claim.player == Some(AgentId::new("red-2")))
    );
    assert_eq!(stories(editor.receive("a", Report(take("red-3"))).step()), []);
    assert_eq!(stories(editor.finish()).len(), 1);
}

#[test]
fn other_editors_stories_merge_and_their_corrections_and_withdrawals_carry_through() {
    let mut chief = editor(json!({}));
    assert_eq!(stories(chief.receive("a", Story::new(1, take("red-1"))).step()), [], "it is no source");
    let story = |id, player| Story::new(id, Claim { at: Some(Time::START), ..take(player) });
    let mut told = |from, story| {
        stories(chief.receive(from, story).step())
            .pop()
            .map(|own| (own.id, own.claim.player.unwrap().as_str(), own.reporters.len(), own.withdrawn))
    };
    assert_eq!(told("north", story(7, "red-1")), Some((1, "red-1", 1, false)));
    assert_eq!(told("north", story(7, "red-2")), Some((1, "red-2", 1, false)));
    assert_eq!(told("south", story(3, "red-2")), Some((1, "red-2", 2, false)));
    assert_eq!(told("north", Story { withdrawn: true, ..story(7, "red-2") }), Some((1, "red-2", 1, false)));
    assert_eq!(told("south", Story { withdrawn: true, ..story(3, "red-2") }), Some((1, "red-2", 1, true)));
}
