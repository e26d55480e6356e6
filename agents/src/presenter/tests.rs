use greenroom_world::Side;
use serde_json::json;

use super::*;
use crate::messages::Claim;
use crate::testkit::{self, Rehearsal};

fn presenter() -> Rehearsal<Presenter> {
    let mut presenter = testkit::rehearse::<Presenter>("presenter", Side::Green, json!({}));
    assert!(said(&mut presenter)[0].starts_with("Welcome to Capture the Flag"));
    presenter
}

fn said(presenter: &mut Rehearsal<Presenter>) -> Vec<String> {
    presenter
        .wait(Span::seconds(2))
        .sent::<Bulletin>()
        .into_iter()
        .map(|(_, bulletin)| bulletin.text)
        .collect()
}

fn story(id: u64, kind: &str, player: Option<&str>) -> Story {
    Story::new(id, Claim::new(kind.into(), "blue".into(), player.map(AgentId::new)))
}

#[test]
fn every_kind_is_worded_in_full_and_never_the_same_twice_running() {
    let mut presenter = presenter();
    let (kinds, mut ids) = (testkit::hall().stage.rulebook.key_events().collect::<Vec<_>>(), 1..);
    for (kind, player) in kinds.into_iter().flat_map(|kind| [(kind, None), (kind, Some("red-1"))]) {
        let tell = |id| said(presenter.receive("editor", story(id, kind.as_str(), player))).remove(0);
        let sentences: Vec<String> = ids.by_ref().take(12).map(tell).collect();
        assert!(sentences.windows(2).all(|pair| pair[0] != pair[1]), "{sentences:?}");
        assert!(
            sentences.iter().all(|text| !text.contains('{') && text.contains("red-1") == player.is_some())
        );
    }
}

#[test]
fn a_story_is_told_once_and_corrected_only_if_its_facts_change() {
    let mut presenter = presenter();
    presenter
        .receive("editor", story(1, "flag-take", None))
        .receive("editor", story(1, "flag-take", Some("red-1")));
    assert!(matches!(&said(&mut presenter)[..], [only] if only.contains("red-1")));
    assert_eq!(said(presenter.receive("editor", story(1, "flag-take", Some("red-1")))), [""; 0]);
    let corrected = said(presenter.receive("editor", story(1, "flag-take", Some("red-2"))));
    assert_eq!(corrected, ["A correction: that blue flag take was red-2, not red-1."]);
}

#[test]
fn the_score_is_told_even_with_no_stories() {
    let mut presenter = presenter();
    let mut score = |red, blue| {
        presenter.percept.scores = Scores::new(red, blue);
        said(&mut presenter)
    };
    assert_eq!(score(1, 0), ["Red open the scoring: 1-0."]);
    assert_eq!(score(1, 1), ["All square at 1 each."]);
    assert_eq!(score(1, 2), ["Blue go ahead, 2-1."]);
}

#[test]
fn a_name_that_looks_like_a_blank_stays_as_it_is() {
    assert!(
        said(presenter().receive("editor", story(1, "flag-take", Some("{subject}"))))[0]
            .contains("{subject}")
    );
}
