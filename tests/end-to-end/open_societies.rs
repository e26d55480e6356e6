//! Agents that come and go, and networks that lose and delay messages.

use serde_json::Value;

use crate::desk::Desk;

fn played(keys: &str, flags: &str) -> (Desk, Value) {
    let desk = Desk::new();
    let summary = desk
        .write("my.toml", format!("extends = 'newsroom'\nworld.duration = '3m'\n{keys}"))
        .json(&format!("run my.toml --out run {flags}"));
    (desk, summary)
}

#[test]
fn a_group_is_there_only_between_its_times_and_is_recruited_meanwhile() {
    let keys = "agents.red.count = 0\n[agents.late]\nrole = 'participant'\nside = 'red'\ncount = 2\njoin = ['30s', '40s']\nleave = '2m'";
    let (desk, summary) = played(keys, "--trace");
    let messages = desk.lines("run/messages.jsonl");
    let ticks = |sender: &str| -> Vec<u64> {
        let own =
            messages.iter().filter(|message| message["sender"] == sender && message["kind"] == "callout");
        own.map(|message| message["tick"].as_u64().unwrap()).collect()
    };
    assert_eq!((ticks("late-1")[0], ticks("late-2")[0]), (300, 400));
    assert!(ticks("late-1").last() < Some(&1200));
    assert!(
        desk.lines("run/teams.jsonl")
            .iter()
            .any(|team| team["terms"]["members"].to_string().contains("late-"))
    );
    assert_eq!([&summary["metrics"]["agents.joined"], &summary["metrics"]["agents.left"]], [2, 2]);
    assert!(summary["metrics"]["ticks.attack.late"].as_u64() > Some(0), "those who leave get to finish");
}

#[test]
fn churn_keeps_its_mean_times() {
    let (desk, _) = played("agents.reporters = { count = 10, churn = { stay = '6s', away = '3s' } }", "");
    let changes = desk.lines("run/agents.jsonl");
    let mut lengths = [Vec::new(), Vec::new()];
    for name in (1..=10).map(|number| format!("reporters-{number}")) {
        let times: Vec<f64> = changes
            .iter()
            .filter(|line| line["agent"]["name"] == name)
            .map(|line| line["time"].as_f64().unwrap())
            .collect();
        times.windows(2).enumerate().for_each(|(number, pair)| lengths[number % 2].push(pair[1] - pair[0]));
    }
    let [away, stay] = lengths.map(|lengths| lengths.iter().sum::<f64>() / lengths.len() as f64);
    assert!((2.3..3.7).contains(&away) && (4.8..7.2).contains(&stay), "{away} {stay}");
}

#[test]
fn an_editor_that_comes_back_reuses_no_story_and_a_late_mediator_hears_the_adverts() {
    let (desk, _) =
        played("agents.editor.churn = { stay = '20s', away = '1s' }\nagents.mediator.join = '1m'", "--trace");
    let messages = desk.lines("run/messages.jsonl");
    let mut first_noticed = std::collections::BTreeMap::new();
    for story in messages.iter().filter(|message| message["kind"] == "story").map(|message| &message["body"])
    {
        assert_eq!(
            *first_noticed.entry(story["id"].as_u64()).or_insert(&story["subject"]),
            &story["subject"]
        );
    }
    assert!(first_noticed.len() > 5 && first_noticed.len() == desk.lines("run/stories.jsonl").len());
    assert!(desk.lines("run/teams.jsonl").iter().any(|team| team["terms"].is_object()));
}

#[test]
fn a_network_loses_its_share_and_delays_the_rest() {
    let (desk, summary) =
        played("network = { loss = 0.25, delay = '200ms', jitter = '300ms', retries = 0 }", "--trace");
    let mut sent = desk.lines("run/messages.jsonl");
    sent.retain(|message| !message["receiver"].is_null() && message["tick"] != 1800);
    let lost = sent.iter().filter(|message| message["lost"] == true).count();
    assert!(
        (0.22..0.28).contains(&(lost as f64 / sent.len() as f64))
            && summary["metrics"]["messages.lost"] == lost
    );
    let delay = |message: &Value| Some(message["arrives"].as_u64()? - message["tick"].as_u64()? - 1);
    assert_eq!(sent.iter().filter_map(delay).collect::<std::collections::BTreeSet<_>>(), [3, 4, 5].into());
    assert!(summary["metrics"]["teams.formed"].as_u64() > Some(0));
}

#[test]
fn a_lost_message_of_the_team_protocol_is_sent_again_and_a_callout_is_not() {
    let (desk, _) = played("network = { loss = 0.5, retries = 2 }", "--trace");
    let mut sent = desk.lines("run/messages.jsonl");
    sent.retain(|message| !message["receiver"].is_null() && message["tick"] != 1800);
    let share_lost = |kind: &str| {
        let of_kind = || sent.iter().filter(|message| message["kind"] == kind);
        of_kind().filter(|message| message["lost"] == true).count() as f64 / of_kind().count() as f64
    };
    assert!((0.09..0.16).contains(&share_lost("provider-situation")));
    assert!((0.45..0.55).contains(&share_lost("callout")));
    let delay = |message: &Value| Some(message["arrives"].as_u64()? - message["tick"].as_u64()? - 1);
    assert_eq!(sent.iter().filter_map(delay).max(), Some(4));

    let from_mediator = |message: &&Value| message["sender"] == "mediator" && message["receiver"] == "red-1";
    let arrival = |message: &Value| Some(message["tick"].as_u64()? + delay(message).unwrap_or(0));
    let arrived = sent.iter().filter(from_mediator).filter(|message| message["lost"] != true);
    let arrivals: Vec<u64> = arrived.filter_map(arrival).collect();
    assert!(arrivals.len() > 10 && arrivals.is_sorted(), "{arrivals:?}");
}

#[test]
fn a_delayed_message_is_answered_only_after_it_arrives() {
    let (desk, _) = played("agents.editor.network.delay = '2s'", "");
    let lag = |story: &Value| story["time"].as_f64().unwrap() - story["at"].as_f64().unwrap();
    assert!(
        desk.lines("run/stories.jsonl")
            .iter()
            .map(lag)
            .min_by(f64::total_cmp)
            .is_some_and(|lag| (lag - 2.1).abs() < 0.01)
    );
}

#[test]
fn a_groups_network_touches_only_its_own_messages() {
    let (_, cut_off) = played("agents.editor.network.loss = 1", "");
    let metrics = &cut_off["metrics"];
    assert!(
        metrics["stories"] == 0
            && metrics["reports"].as_u64() > Some(0)
            && metrics["teams.formed"].as_u64() > Some(0)
    );
    assert_eq!(played("agents.commentary.network.loss = 0.5", "").1["digest"], played("", "").1["digest"]);
}

#[test]
fn churn_and_faults_repeat_at_any_thread_count() {
    let keys = "network = { loss = 0.1, jitter = '1s' }\n[agents]\nred.churn = { stay = '30s', away = '5s' }\nmediator.churn = { stay = '1m', away = '5s' }";
    let [one, four] = [1, 4].map(|threads| played(keys, &format!("--trace --threads {threads}")).0);
    assert!(
        ["run/run.json", "run/messages.jsonl", "run/agents.jsonl"]
            .iter()
            .all(|file| one.read(file) == four.read(file))
    );
}

#[test]
fn times_and_faults_that_make_no_sense_are_refused_and_idle_parts_draw_a_warning() {
    let desk = Desk::new();
    desk.refuses("run --set agents.red.join=2m --set agents.red.leave=1m", &["agents.red.leave", "later"]);
    desk.refuses("run --set agents.red.churn.stay=1m", &["`away` is missing"]);
    desk.refuses("run --set network.loss=1.5", &["network.loss", "from 0 to 1"]);
    desk.refuses("run --set world.mutators.healing={}", &["no mutator named `healing`"]);
    for (change, warning) in [
        ("agents.red.join=1h", "ends before"),
        ("agents.desk.role=editor", "nobody turns to the editor `editor`"),
        ("agents.office.role=mediator", "nobody turns to the mediator `office`"),
        ("world.mutators.low-gravity.start=1h", "ends before the mutator `low-gravity` starts"),
        ("world.weapons.rifel.damage=1", "nobody can get the weapon `rifel`"),
    ] {
        assert!(desk.attempt(&format!("check newsroom --set {change}")).stderr.contains(warning), "{change}");
    }
}

#[test]
fn teams_still_form_over_a_slow_network() {
    assert!(played("network.delay = '2s'", "").1["metrics"]["teams.formed"].as_u64() > Some(2));
}
