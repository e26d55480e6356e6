//! A presenter of Capture the Flag, which is handed stories and scores directly.

use greenroom_world::Side;
use serde_json::json;

use super::*;
use crate::messages::Claim;
use crate::runtime::Offer;
use crate::testkit::{self, Rehearsal};

const NOTHING: [&str; 0] = [];

/// A commentator that has already said its opening line.
fn presenter() -> Rehearsal<Presenter> {
    let mut presenter = testkit::rehearse::<Presenter>("presenter", Side::Green, json!({}));
    assert!(said(&mut presenter)[0].starts_with("Welcome to Capture the Flag"));
    presenter
}

/// What the presenter says in the next two seconds.
fn said(presenter: &mut Rehearsal<Presenter>) -> Vec<String> {
    presenter
        .wait(Span::seconds(2))
        .sent::<Bulletin>()
        .into_iter()
        .map(|(_, bulletin)| bulletin.text)
        .collect()
}

/// A story about blue's flag.
fn story(id: u64, kind: &str, player: Option<&str>) -> Story {
    Story::new(id, Claim::new(kind.into(), "blue".into(), player.map(AgentId::new)))
}

#[test]
fn every_kind_is_worded_in_full_and_never_the_same_twice_running() {
    let mut presenter = presenter();
    let kinds: Vec<_> = testkit::hall().stage.rulebook.key_events().collect();
    let mut ids = 1..;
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
    assert_eq!(said(presenter.receive("editor", story(1, "flag-take", Some("red-1")))), NOTHING);
    let corrected = said(presenter.receive("editor", story(1, "flag-take", Some("red-2"))));
    assert_eq!(corrected, ["A correction: the blue flag take at 00:02 was red-2, not red-1."]);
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

/// A presenter with these keys, which knows of `red-1` and `blue-1`.
fn presenter_with(keys: serde_json::Value) -> Rehearsal<Presenter> {
    let mut presenter = testkit::rehearse::<Presenter>("presenter", Side::Green, keys);
    presenter.meet("red-1", Offer::PARTICIPANT, Side::Red).meet("blue-1", Offer::PARTICIPANT, Side::Blue);
    said(&mut presenter);
    presenter
}

/// What the presenter says when the run ends.
fn said_at_the_end(presenter: &mut Rehearsal<Presenter>) -> Vec<String> {
    presenter.finish().sent::<Bulletin>().into_iter().map(|(_, bulletin)| bulletin.text).collect()
}

#[test]
fn an_audience_hears_only_what_it_cares_for() {
    let heard = |keys| {
        let mut presenter = presenter_with(keys);
        let news = [("flag-take", "red-1"), ("flag-return", "blue-1"), ("flag-capture", "red-1")];
        for (id, (kind, player)) in (1..).zip(news) {
            presenter.receive("editor", story(id, kind, Some(player)));
        }
        let bulletins = presenter.wait(Span::seconds(2)).sent::<Bulletin>();
        bulletins.into_iter().map(|(_, bulletin)| bulletin.story.unwrap().id).collect::<Vec<_>>()
    };
    assert_eq!(heard(json!({})), [1, 2, 3]);
    assert_eq!(heard(json!({ "sides": ["red"] })), [1, 3]);
    assert_eq!(heard(json!({ "players": ["blue-1"] })), [2]);
    assert_eq!(heard(json!({ "kinds": ["flag-take"] })), [1]);
    assert_eq!(heard(json!({ "least_importance": 0.8 })), [3]);
}

#[test]
fn a_ticker_has_a_line_for_each_story_and_each_change_to_one() {
    let mut ticker = presenter_with(json!({ "format": "ticker" }));
    ticker.percept.scores = Scores::new(2, 1);
    let take = story(1, "flag-take", Some("red-1"));
    let lines = [take.clone(), story(1, "flag-take", None), Story { withdrawn: true, ..take }]
        .map(|story| said(ticker.receive("editor", story)).join("/"));
    let ends = ["take: red-1", "take (corrected)", "take: red-1 (withdrawn)"];
    assert_eq!(lines, ends.map(|end| format!("red 2, blue 1 | 00:02 blue flag {end}")));
}

#[test]
fn alerts_are_short_and_spaced_and_the_most_important_goes_first() {
    let mut alerts = presenter_with(json!({ "format": "alerts", "alert_every": "9s" }));
    let long = said(alerts.receive("editor", story(1, "flag-take", Some(&"é ".repeat(200))))).remove(0);
    assert!(long.chars().count() <= 160 && long.ends_with("... (red 0, blue 0)"), "{long}");
    for (id, kind) in [(2, "flag-capture"), (3, "flag-take"), (4, "flag-drop")] {
        assert_eq!(said(alerts.receive("editor", story(id, kind, Some("red-1")))), NOTHING);
    }
    let later = alerts.wait(Span::seconds(60)).sent::<Bulletin>();
    assert!(matches!(&later[..], [(_, only)] if only.story.as_ref().unwrap().id == 2));
}

#[test]
fn after_the_match_each_story_that_stands_is_told_once_as_last_worded() {
    let mut presenter = presenter_with(json!({ "when": "after" }));
    presenter.receive("editor", story(1, "flag-take", None)).receive("editor", story(2, "flag-drop", None));
    assert_eq!(said(&mut presenter), NOTHING);
    presenter
        .receive("editor", story(1, "flag-take", Some("red-1")))
        .receive("editor", Story { withdrawn: true, ..story(2, "flag-drop", None) });
    assert!(
        matches!(&said_at_the_end(&mut presenter)[..], [take, _] if take.starts_with("At 00:02: ") && take.contains("red-1"))
    );
}

#[test]
fn a_recap_has_the_changes_of_lead_the_comeback_the_turning_point_and_the_best_player() {
    let mut recap = presenter_with(json!({ "format": "recap" }));
    for (id, (red, blue)) in (1..).zip([(1, 0), (1, 1), (1, 2), (1, 3), (2, 3), (3, 3), (4, 3), (5, 3)]) {
        let scorer = if red > recap.percept.scores.red { "red-1" } else { "blue-1" };
        recap.percept.scores = Scores::new(red, blue);
        recap.receive("editor", story(id, "flag-capture", Some(scorer))).wait(Span::seconds(60));
    }
    let paragraphs = said_at_the_end(&mut recap);
    let expected = [
        ("Capture the Flag", "match."),
        ("At 00:02", "Red open the scoring: 1-0."),
        ("At 01:02", "All square at 1 each."),
        ("At 02:02", "Blue go ahead, 2-1."),
        ("Red are 2 down at 03:02", "come back."),
        ("At 05:02", "All square at 3 each."),
        ("The turning point comes at 06:02", "Red go ahead, 4-3. That lead is never lost."),
        ("There are 2 changes of lead", "."),
        ("The best player", "is red-1, with 5 flag captures."),
        ("We must leave it there", "red 5, blue 3."),
    ];
    assert_eq!(paragraphs.len(), expected.len(), "{paragraphs:#?}");
    for (paragraph, (start, end)) in paragraphs.iter().zip(expected) {
        assert!(paragraph.starts_with(start) && paragraph.ends_with(end), "{paragraph}");
    }
    assert!(paragraphs[3].contains("blue-1") && paragraphs[6].contains("red-1"));
}

#[test]
fn a_late_story_is_told_with_its_time() {
    let mut presenter = presenter();
    let mut old = story(1, "flag-take", None);
    old.claim.at = Some(Time::START);
    assert!(
        said(presenter.wait(Span::seconds(30)).receive("editor", old))[0].starts_with("Earlier, at 00:00: ")
    );
}

#[test]
fn a_story_that_comes_after_many_newer_ones_is_still_told() {
    let mut presenter = presenter();
    for id in 2..40 {
        presenter.receive("editor", story(id, "flag-drop", None));
    }
    said(&mut presenter);
    let mut capture = story(1, "flag-capture", Some("red-1"));
    capture.claim.at = Some(Time::START);
    assert_eq!(said(presenter.receive("editor", capture)).len(), 1);
    assert_eq!(said(presenter.receive("editor", story(2, "flag-drop", Some("red-1")))), NOTHING);
}

#[test]
fn neither_a_mere_confirmation_nor_stale_news_takes_up_an_alert() {
    let mut alerts = presenter_with(json!({ "format": "alerts" }));
    let take = story(1, "flag-take", Some("red-1"));
    said(alerts.receive("editor", take.clone()));
    alerts.receive("editor", Story { status: crate::messages::StoryStatus::Confirmed, ..take });
    said(alerts.receive("editor", story(2, "flag-take", Some("blue-1"))));
    assert!(alerts.wait(Span::seconds(30)).sent::<Bulletin>().is_empty());
    assert_eq!(said(alerts.receive("editor", story(3, "flag-capture", None))).len(), 1);
}
