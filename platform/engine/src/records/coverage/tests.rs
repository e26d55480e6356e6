//! One test for each clause of the scoring rules.

use super::*;

/// Each entry is `seconds kind subject player source`, with `?` for no player.
fn entries(lines: &[&str]) -> Vec<Entry> {
    let entry = |line: &&str| {
        let words: Vec<&str> = line.split(' ').collect();
        Entry {
            time: Time::from_seconds(words[0].parse().unwrap()).unwrap(),
            at: None,
            players: Vec::new(),
            lasts: false,
            kind: words[1].into(),
            subject: words[2].into(),
            player: (words[3] != "?").then(|| AgentId::new(words[3])),
            source: words.get(4).copied().map(Name::new),
            withdrawn: false,
        }
    };
    lines.iter().map(entry).collect()
}

fn scored(events: &[&str], claims: &[Entry]) -> Coverage {
    score(&entries(events), claims, &["take".into(), "drop".into()], WINDOW)
}

/// Each event's credit, then the numbers of false and of misnamed claims.
fn check(events: &[&str], claims: &[&str]) -> (Vec<f64>, usize, usize) {
    let coverage = scored(events, &entries(claims));
    (coverage.credits, coverage.all.r#false, coverage.all.misnamed)
}

#[test]
fn the_same_player_earns_one_and_any_other_answer_a_half() {
    assert_eq!(check(&["10 take blue ada"], &["11 take blue ada x"]), (vec![1.0], 0, 0));
    assert_eq!(check(&["10 take blue ada"], &["11 take blue ? x"]), (vec![0.5], 0, 0));
    assert_eq!(check(&["10 take blue ada"], &["11 take blue bo x"]), (vec![0.5], 0, 1));
}

#[test]
fn null_equals_null() {
    assert_eq!(check(&["10 drop blue ?"], &["11 drop blue ? x"]), (vec![1.0], 0, 0));
    assert_eq!(check(&["10 drop blue ?"], &["11 drop blue ada x"]), (vec![0.5], 0, 1));
}

#[test]
fn kind_and_subject_must_both_agree() {
    assert_eq!(check(&["10 take blue ada"], &["11 drop blue ada x", "11 take red ada x"]), (vec![0.0], 2, 0));
}

#[test]
fn the_window_is_inclusive_at_both_ends_in_whole_milliseconds() {
    let matches = |at: &str| {
        let (_, false_claims, _) = check(&["10.1 take blue ada"], &[&format!("{at} take blue ada x")]);
        false_claims == 0
    };
    assert_eq!(
        ["10.099", "10.1", "40.1", "40.1004", "40.101"].map(matches),
        [false, true, true, true, false]
    );
}

#[test]
fn the_window_runs_back_from_when_a_thing_was_noticed_not_from_when_it_was_told() {
    let mut claims = entries(&["100 take blue ada x"]);
    claims[0].at = Time::from_seconds(12.0);
    assert_eq!(scored(&["10 take blue ada", "90 take blue ada"], &claims).credits, [1.0, 0.0]);
}

#[test]
fn a_source_matches_an_event_only_once() {
    assert_eq!(
        check(&["10 take blue ada"], &["11 take blue ada x", "12 take blue ada x"]),
        (vec![1.0], 1, 0)
    );
}

#[test]
fn an_event_gets_the_best_credit_of_any_source() {
    assert_eq!(check(&["10 take blue ada"], &["11 take blue ada x", "12 take blue ? y"]), (vec![1.0], 0, 0));
}

#[test]
fn a_claim_takes_the_latest_event_with_its_player_or_else_the_latest() {
    let events = ["10 take blue ada", "12 take blue ada", "14 take blue bo"];
    assert_eq!(check(&events, &["20 take blue ada x"]).0, [0.0, 1.0, 0.0]);
    assert_eq!(check(&events, &["20 take blue cy x"]).0, [0.0, 0.0, 0.5]);
}

#[test]
fn claims_go_in_order_of_noticing_whatever_the_order_of_the_files() {
    assert_eq!(check(&["10 take blue ada"], &["12 take blue ada x", "11 take blue ? x"]), (vec![0.5], 1, 0));
    assert_eq!(check(&["14 take blue bo", "10 take blue ada"], &["20 take blue ? x"]).0, [0.5, 0.0]);
}

#[test]
fn on_a_tie_named_claims_go_first_and_then_file_order() {
    assert_eq!(check(&["10 take blue ada"], &["11 take blue ? x", "11 take blue ada x"]), (vec![1.0], 1, 0));
    assert_eq!(check(&["10 take blue ada"], &["11 take blue bo x", "11 take blue ada x"]), (vec![0.5], 1, 1));
}

#[test]
fn only_key_kinds_count() {
    let all = scored(
        &["10 take blue ada", "10 kill bo ada"],
        &entries(&["11 take blue ada x", "50 kill cy ada x"]),
    )
    .all;
    assert_eq!((all.events, all.coverage, all.r#false), (1, Some(1.0), 0));
}

#[test]
fn a_withdrawn_story_earns_nothing_and_can_still_be_false() {
    let mut claims = entries(&["11 take blue ada x", "11 drop blue ada x"]);
    for claim in &mut claims {
        claim.withdrawn = true;
    }
    let all = scored(&["10 take blue ada"], &claims).all;
    assert_eq!((all.coverage, all.r#false), (Some(0.0), 1));
}

#[test]
fn coverage_is_the_mean_credit_and_net_takes_off_the_false_claims() {
    let events = ["10 take blue ada", "20 drop blue ada", "30 take red bo", "40 drop red bo"];
    let coverage = scored(&events, &entries(&["11 take blue ada x", "31 take red ? x", "99 drop red bo x"]));
    assert_eq!((coverage.all.coverage, coverage.all.net), (Some(0.375), Some(0.125)));
    assert_eq!(coverage.by_kind[&"take".into()].coverage, Some(0.75));
    assert_eq!(coverage.by_kind[&"drop".into()].net, Some(-0.5));
}

#[test]
fn without_events_there_is_no_coverage() {
    let all = scored(&[], &entries(&["11 take blue ada x"])).all;
    assert_eq!((all.coverage, all.net, all.r#false), (None, None, 1));
}

/// The rule of matching, written plainly and slowly.
fn match_by_brute_force(events: &[Entry], claims: &[Entry], window: Span) -> Vec<Option<usize>> {
    let mut taken = Vec::new();
    let mut matches = Vec::new();
    for claim in claims {
        let is_open = |&index: &usize| {
            let event = &events[index];
            (event.kind, event.subject) == (claim.kind, claim.subject)
                && event.time <= claim.noticed()
                && claim.noticed() - event.time <= window
                && !taken.contains(&(claim.source, index))
        };
        let open = (0..events.len()).filter(is_open);
        let best =
            open.max_by_key(|&index| (events[index].player == claim.player, events[index].time, index));
        if let Some(index) = best {
            taken.push((claim.source, index));
        }
        matches.push(best);
    }
    matches
}

#[test]
fn the_matcher_agrees_with_the_plain_rule_on_crowded_events() {
    for seed in 0..200 {
        let mut rng = greenroom_world::Rng::stream(seed, "matching", "");
        let mut draw = |count: usize| {
            let mut line = || {
                let subject = ["red", "blue"][rng.below(2)];
                let player = ["ada", "bo", "?"][rng.below(3)];
                let source = ["x", "y"][rng.below(2)];
                format!("{} take {subject} {player} {source}", rng.below(12))
            };
            let lines: Vec<String> = (0..count).map(|_| line()).collect();
            entries(&lines.iter().map(String::as_str).collect::<Vec<_>>())
        };
        let events = draw(40);
        let claims = draw(90);
        let window = Span::seconds(seed % 8);
        let mut matcher = Matcher::new(&events, window);
        let matches: Vec<_> = claims.iter().map(|claim| matcher.take(claim)).collect();
        assert_eq!(matches, match_by_brute_force(&events, &claims, window), "seed {seed}");
    }
}

#[test]
fn tens_of_thousands_of_claims_about_one_subject_each_find_an_event() {
    let events = vec![entries(&["10 take blue ada"]).remove(0); 30_000];
    let claims = vec![entries(&["11 take blue bo x"]).remove(0); 30_001];
    let all = score(&events, &claims, &["take".into()], WINDOW).all;
    assert_eq!((all.coverage, all.misnamed, all.r#false), (Some(0.5), 30_000, 1));
}
