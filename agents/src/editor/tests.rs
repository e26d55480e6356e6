//! Tests of the editor as a whole, in a hall with the red base at 0 metres and the blue one at 40.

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
    for name in NAMES {
        editor.meet(name, Offer::REPORTER, Side::Green);
    }
    editor
}

/// A witness's claim that `player` took the blue flag.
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

/// Changes a reporter's status on its way to the editor, or loses it.
type Fault = fn(Status) -> Option<Status>;

const NO_FAULT: Fault = Some;
const METRES_PER_SECOND: f32 = 4.0;

/// An editor with simulated reporters. Each second they move as they are told, and send a status.
struct Simulation {
    editor: Rehearsal<Editor>,
    positions: Vec<Vec3>,
    orders: Vec<Assign>,
}

impl Simulation {
    /// With a reporter at each of `xs`.
    fn new(keys: serde_json::Value, xs: &[f32]) -> Self {
        Self {
            editor: editor(keys),
            positions: xs.iter().map(|&x| at(x)).collect(),
            orders: vec![Assign::new(ROAM); xs.len()],
        }
    }

    fn predictive(xs: &[f32]) -> Self {
        Self::new(json!({ "strategy": "predictive" }), xs)
    }

    /// Plays for so long, with `fault` applied to the first reporter. Returns each reporter's last assignment.
    fn play(&mut self, seconds: u64, fault: Fault) -> Vec<Assignment> {
        for _ in 0..seconds {
            for (index, order) in self.orders.iter().enumerate() {
                let position = &mut self.positions[index];
                if let Some(directions) = order.directions {
                    *position = position.move_towards(directions.go, METRES_PER_SECOND);
                }
                let status =
                    Status { position: Some(*position), assigned: order.assignment, ..Status::default() };
                let fault = if index == 0 { fault } else { NO_FAULT };
                if let Some(status) = fault(status) {
                    self.editor.receive(NAMES[index], status);
                }
            }
            for (to, order) in self.editor.wait(Span::seconds(1)).sent::<Assign>() {
                let index = NAMES.iter().position(|name| *name == to[0].as_str()).unwrap();
                self.orders[index] = order;
            }
        }
        self.orders.iter().map(|order| order.assignment).collect()
    }

    /// The first reporter sends a note that the blue flag is being carried at `x`.
    fn sees_carrier(&mut self, x: f32) -> &mut Self {
        let seen = Whereabouts { state: ObjectState::CARRIED, position: at(x), carrier: None };
        let spells = vec![Spell::new(BLUE_FLAG, self.editor.percept.time, Some(seen))];
        self.editor.receive("a", Notes { spells, players: Vec::new() });
        self
    }
}

#[test]
fn predictive_viewpoints_see_their_base_from_the_way_out_and_are_shared_out_jointly() {
    // Both are nearer to the blue base, and the one that is less so takes the red.
    let mut simulation = Simulation::predictive(&[36.0, 25.0]);
    assert_eq!(simulation.play(8, NO_FAULT), [BLUE, RED]);
    let viewpoint = simulation.orders[0].directions.unwrap();
    assert_eq!(viewpoint.look, at(40.5));
    assert!((32.0..38.5).contains(&viewpoint.go.x), "{viewpoint:?}");
}

#[test]
fn predictive_sends_the_watcher_after_a_flag_and_hands_the_pursuit_to_one_that_is_better_placed() {
    let mut simulation = Simulation::predictive(&[36.0, 4.0]);
    simulation.play(2, NO_FAULT);
    assert_eq!(simulation.sees_carrier(38.0).play(1, NO_FAULT), [PURSUE, RED]);
    simulation.positions[0] = at(39.0);
    assert_eq!(simulation.sees_carrier(8.0).play(1, NO_FAULT), [RED, PURSUE]);
}

#[test]
fn predictive_heads_off_a_carrier_that_is_out_of_sight() {
    let mut simulation = Simulation::predictive(&[4.0]);
    simulation.play(1, NO_FAULT);
    assert_eq!(simulation.sees_carrier(38.0).play(3, NO_FAULT), [PURSUE]);
    let meeting = simulation.orders[0].directions.unwrap().go.x;
    assert!((10.0..28.0).contains(&meeting), "{meeting}");
}

#[test]
fn predictive_replaces_a_reporter_that_is_dead_silent_stuck_disobedient_or_healing_and_later_tries_it_again()
{
    let faults: [Fault; 5] = [
        |status| Some(Status { position: None, ..status }),
        |_| None,
        |status| Some(Status { position: Some(at(28.0)), ..status }),
        |status| Some(Status { assigned: ROAM, ..status }),
        |status| Some(Status { is_recovering: true, ..status }),
    ];
    for (index, fault) in faults.into_iter().enumerate() {
        let mut simulation = Simulation::predictive(&[36.0, 4.0, 6.0]);
        assert_eq!(simulation.play(2, NO_FAULT), [BLUE, RED, RED]);
        let orders = simulation.play(10, fault);
        assert!(
            orders[0] == ROAM && orders.contains(&BLUE) && orders.contains(&RED),
            "fault {index}: {orders:?}"
        );
        assert_ne!(simulation.play(20, NO_FAULT)[0], ROAM, "fault {index}");
    }
}

#[test]
fn a_conflict_sends_the_nearest_idle_reporter_to_look_for_a_while() {
    let mut simulation =
        Simulation::new(json!({ "strategy": "roam", "verification": "confirmation" }), &[2.0, 20.0, 10.0]);
    simulation.play(1, NO_FAULT);
    simulation.editor.receive("a", Report(take("red-1"))).receive("c", Report(take("red-2")));
    simulation.play(1, NO_FAULT);
    assert_eq!(
        simulation.orders.iter().map(|order| order.directions.map(|to| to.go)).collect::<Vec<_>>(),
        [None, Some(at(30.0)), None]
    );
    simulation.play(10, NO_FAULT);
    assert_eq!(simulation.orders[1].directions, None);
    assert_eq!(simulation.editor.counted("editor.checks"), 1.0);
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
    // Checks the id, player and number of sources of the story that results, and returns whether it is withdrawn.
    let mut relay = |from: &str, story: Story, player: &str, sources: usize| {
        let own = stories(chief.receive(from, story).step()).pop().unwrap();
        assert_eq!(own.id, 1);
        assert_eq!(own.claim.player, Some(AgentId::new(player)));
        assert_eq!(own.reporters.len(), sources);
        own.withdrawn
    };
    let withdrawn = |story: Story| Story { withdrawn: true, ..story };
    assert!(!relay("north", story(7, "red-1"), "red-1", 1));
    assert!(!relay("north", story(7, "red-2"), "red-2", 1));
    assert!(!relay("south", story(3, "red-2"), "red-2", 2));
    assert!(!relay("north", withdrawn(story(7, "red-2")), "red-2", 1));
    assert!(relay("south", withdrawn(story(3, "red-2")), "red-2", 1));
}
