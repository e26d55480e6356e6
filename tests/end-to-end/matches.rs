//! A few seeds of what `docs/results.md` measures over many.

use greenroom::Metrics;

use crate::referee::{mean, play};

fn assert_playable(runs: &[Metrics]) {
    for run in runs {
        assert!(run.get("events.flag-capture") > Some(0.0), "{run:?}");
        assert!(run.get("bodies.stuck") == Some(0.0) && run.get("longest-stay") < Some(60.0), "{run:?}");
    }
}

#[test]
fn bastion_plays_at_the_scale_of_the_paper() {
    let runs = play(10, &[("agents.editor.strategy", "roam")]);
    assert_playable(&runs);
    assert!((60.0..=120.0).contains(&mean(&runs, "events.key")));
    assert!((0.5..=0.7).contains(&mean(&runs, "coverage.reports")));
    for name in ["take", "drop", "pickup", "return", "capture"] {
        assert!(mean(&runs, &format!("events.flag-{name}")) >= 1.0, "{name}");
    }
    for task in ["attack", "defend", "escort", "chase", "return", "cover"] {
        assert!(mean(&runs, &format!("ticks.{task}")) >= 100.0, "{task}");
    }
}

#[test]
fn experts_beat_novices_from_either_side() {
    for (strong, weak) in [("red", "blue"), ("blue", "red")] {
        let runs = play(
            2,
            &[(&format!("agents.{strong}.skill"), "expert"), (&format!("agents.{weak}.skill"), "novice")],
        );
        assert!(mean(&runs, &format!("score.{strong}")) > mean(&runs, &format!("score.{weak}")));
    }
}

#[test]
fn posting_watchers_covers_more_than_roaming() {
    let net = |strategy| mean(&play(2, &[("agents.editor.strategy", strategy)]), "net.stories");
    let roaming = net("roam");
    assert!(net("static") > roaming && net("dynamic") > roaming);
}

#[test]
#[ignore = "needs the Moving AI maps in ../shared/data/movingai"]
fn moving_ai_maps_have_captures_and_no_stuck_bodies() {
    for map in ["den312d", "arena"] {
        let path = format!("{}/../../shared/data/movingai/{map}.map", env!("CARGO_MANIFEST_DIR"));
        assert_playable(&play(5, &[("world.map", &path)]));
    }
}
