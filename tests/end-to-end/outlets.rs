//! The console, the page, and the webhook against a server on the loopback address.

mod chat_services;
mod irc_login;
mod mock_irc;
#[cfg(target_os = "linux")]
pub mod mock_proxy;
mod mock_webhook;
#[cfg(target_os = "linux")]
mod proxies;
mod waiting;

use std::process::Command;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use serde_json::Value;

use self::mock_webhook::Request;
use crate::desk::{Desk, Finished, text_of};

const SECRET: &str = "s3cret-token";
/// What the rascal says, as it is to be read.
pub const MISCHIEF: &str = "<b>&</b> *x* [a](b) <!everyone> @everyone  QUIT :bye  [31m  end";
const RASCAL: &str = r#"fn step(cx) { if cx.tick == 10 { cx.say("<b>&</b> *x* [a](b) <!everyone> @everyone\r\nQUIT :bye \x1b[31m\u202e\x01end"); } }"#;

/// A short match in which a reporter overhears mischief. The keys go to the group `commentary`.
pub fn desk(keys: &str) -> Desk {
    let desk = Desk::new();
    let society = "extends = 'newsroom'\nworld = { duration = '5s', bodies.earshot = 1000 }\n[agents]\nred.chats = false\nblue.chats = false\n\
                   rascal = { role = 'script', file = 'rascal.rhai', side = 'red' }\neditor.wants = ['key', 'quote']\n[agents.commentary]\n";
    desk.write("rascal.rhai", RASCAL).write("my.toml", format!("{society}{keys}"));
    desk
}

/// A command with these variables, and with none of the proxies of whoever runs the tests.
fn command_with(desk: &Desk, arguments: &str, variables: &[(&str, &str)]) -> Command {
    let mut command = desk.command(arguments);
    for name in ["all_proxy", "http_proxy", "https_proxy", "no_proxy"] {
        command.env_remove(name).env_remove(name.to_uppercase());
    }
    command.envs(variables.iter().copied());
    command
}

/// A match whose only bulletins are these lines. The keys go to the group that says them.
fn herald(lines: &[&str], keys: &str) -> Desk {
    let desk = desk(&format!("count = 0\n[agents.herald]\nrole = 'script'\nfile = 'herald.rhai'\n{keys}"));
    let calls: Vec<String> =
        lines.iter().map(|line| format!("cx.record(\"bulletin\", #{{ text: \"{line}\" }});")).collect();
    desk.write("herald.rhai", format!("fn step(cx) {{ if cx.tick == 1 {{ {} }} }}", calls.concat()));
    desk
}

/// Checks that a secret is neither in what the run printed nor in its records.
#[track_caller]
fn assert_hidden(secret: &str, desk: &Desk, printed: &str) {
    assert!(!printed.contains(secret), "{printed}");
    for file in std::fs::read_dir(desk.path("run")).unwrap() {
        assert!(!text_of(&file.unwrap().path()).contains(secret));
    }
}

/// What the run printed to standard error, and its summary.
pub fn play(desk: &Desk, variables: &[(&str, &str)]) -> (String, Value) {
    let _ = std::fs::remove_dir_all(desk.path("run"));
    let command = command_with(desk, "run my.toml --trust --json --trace --out run", variables);
    let Finished { status, stdout, stderr } = Desk::finish(command);
    assert_eq!(status, Some(0), "{stderr}");
    (stderr, serde_json::from_str(&stdout).unwrap())
}

/// The bulletins that were delivered, and those that were not.
pub fn tally(summary: &Value) -> [u64; 2] {
    ["bulletins.delivered", "bulletins.undelivered"].map(|name| summary["metrics"][name].as_u64().unwrap())
}

/// A webhook's address, and the requests that it gets.
fn serve(answers: &'static [&'static str]) -> (String, Receiver<Request>) {
    let (port, requests) = mock_webhook::serve(answers);
    (format!("http://127.0.0.1:{port}/hook/{SECRET}"), requests)
}

/// What was printed, the summary, and the requests. The secret is in none of the run's output.
fn post(delivery: &str, answers: &'static [&'static str]) -> (String, Value, Vec<Request>) {
    let (desk, (url, requests)) =
        (desk(&format!("outlet = 'webhook'\ndelivery = {{ {delivery} }}")), serve(answers));
    let (printed, summary) = play(&desk, &[("GREENROOM_WEBHOOK", &url), ("RUST_LOG", "trace")]);
    assert_hidden(SECRET, &desk, &printed);
    (printed, summary, requests.try_iter().collect())
}

fn texts(requests: &[Request], key: &str) -> String {
    requests.iter().map(|request| format!("{}\n", request.body[key].as_str().unwrap())).collect()
}

#[test]
fn mischief_stays_one_line_of_plain_text_in_every_format_on_the_console() {
    for format in ["format = 'commentary'", "format = 'alerts'\nkinds = ['quote']", "when = 'after'"] {
        let printed = desk(format).run("run my.toml");
        assert!(printed.contains(MISCHIEF) && !printed.contains(['\x1b', '\r', '\x01']), "{printed}");
    }
}

#[test]
fn a_name_that_a_reporter_makes_up_stays_plain_text_too() {
    let desk =
        desk("format = 'ticker'\n[agents.page]\nrole = 'presenter'\nformat = 'recap'\noutlet = 'page'");
    desk.write("rascal.rhai", r#"fn step(cx) { if cx.tick == 1 { cx.report(#{ kind: "flag-take", subject: "blue", basis: "witnessed", player: "<i>\n\x1b[2J" }); } }"#);
    let printed = desk.run("run my.toml --set agents.editor.verification=at-once --out run");
    assert!(
        printed.contains("take: <i>  [2J\n")
            && desk.read("run/live.html").contains("is &lt;i&gt;  [2J, with 1 flag take"),
        "{printed}"
    );
}

#[test]
fn the_page_reloads_itself_while_the_match_is_live_and_keeps_text_as_text() {
    let desk = desk("outlet = 'page'");
    let mut running = desk
        .command("run my.toml --out live --speed 1 --set world.duration=1h")
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    crate::desk::wait_for(|| {
        std::fs::read_to_string(desk.path("live/live.html")).is_ok_and(|page| page.contains("rascal"))
    });
    assert!(desk.read("live/live.html").contains("http-equiv=\"refresh\""));
    running.kill().and_then(|()| running.wait()).unwrap();
    desk.run("run my.toml --out run");
    let page = desk.read("run/live.html");
    assert!(
        page.contains("&lt;b&gt;&amp;&lt;/b&gt; *x*") && !page.contains("<b>") && !page.contains("refresh")
    );
    assert!(page.find("Full time").unwrap() < page.find("Welcome").unwrap());
}

#[test]
fn a_page_elsewhere_takes_trust_and_replaces_only_its_own_kind() {
    let desk = desk("outlet = 'page'\ndelivery.file = './site.html'");
    desk.refuses("run my.toml", &["write `./site.html`", "--trust"]);
    desk.write("site.html", "mine")
        .refuses("run my.toml --trust", &["delivery.file", "not a page of Greenroom's"]);
    std::fs::remove_file(desk.path("site.html")).unwrap();
    assert_eq!([tally(&play(&desk, &[]).1), tally(&play(&desk, &[]).1)], [[3, 0]; 2]);
}

#[test]
fn the_webhook_posts_each_shape_with_mischief_kept_plain() {
    let (_, summary, own) = post("", &[]);
    assert_eq!(tally(&summary), [3, 0]);
    assert_eq!(own[0].target, format!("/hook/{SECRET}"));
    assert!(
        texts(&own, "text").contains(MISCHIEF)
            && own[1].body["story"]["player"] == "rascal"
            && own[2].body["number"] == 3
    );

    let slack = post("shape = 'slack'", &[]).2;
    let text = texts(&slack, "text");
    assert!(
        text.contains("&lt;b&gt;&amp;&lt;/b&gt; *x* [a](b) &lt;!everyone&gt; @everyone")
            && text.lines().count() == 3,
        "{text}"
    );
    assert!(
        slack.iter().all(|request| request.body["mrkdwn"] == false && request.body["link_names"] == false)
    );

    let discord = post("shape = 'discord'", &[]).2;
    let text = texts(&discord, "content");
    assert!(
        text.contains(r"\<b\>&\</b\> \*x\* \[a\](b) \<!everyone\> \@everyone") && text.lines().count() == 3,
        "{text}"
    );
    assert!(
        discord.iter().all(|request| request.body["allowed_mentions"] == serde_json::json!({ "parse": [] }))
    );
}

#[test]
fn a_webhook_that_asks_for_a_pause_fails_or_is_slow_is_tried_again_and_loses_nothing() {
    let answers = &[
        "429 Too Many Requests\r\nRetry-After: 1\r\n\r\n",
        "429 Too Many Requests\r\nContent-Length: 20\r\n\r\n{\"retry_after\": 1.5}",
        "502 Bad Gateway\r\n\r\n",
        "",
    ];
    let (printed, summary, requests) = post("timeout = '2s', patience = '2m'", answers);
    let mut numbers: Vec<&Value> = requests.iter().map(|request| &request.body["number"]).collect();
    assert_eq!(numbers[..5], [1; 5]);
    numbers.dedup();
    assert!(
        numbers == [1, 2, 3] && tally(&summary) == [3, 0] && printed.contains("502"),
        "{numbers:?} {printed}"
    );
    assert!(
        requests[1].at - requests[0].at >= Duration::from_secs(1)
            && requests[2].at - requests[1].at >= Duration::from_millis(1500)
    );
}

#[test]
fn what_a_webhook_refuses_or_never_takes_is_counted_and_the_run_is_the_same() {
    let digest = &play(&desk(""), &[]).1["digest"];
    for (delivery, answers, counts, cause) in [
        ("", &["400 Bad Request\r\n\r\n"][..], [2, 1], "400"),
        ("", &["404 Not Found\r\n\r\n"], [0, 3], "check the address"),
        ("", &["302 Found\r\nLocation: /elsewhere\r\n\r\n"], [0, 3], "302"),
        ("patience = '0s', timeout = '10m'", &[""], [0, 3], "delivery.patience"),
        (
            "patience = '3s'",
            &["429 Too Many Requests\r\nRetry-After: 3000\r\n\r\n"],
            [0, 3],
            "delivery.patience",
        ),
    ] {
        let (printed, summary, _) = post(delivery, answers);
        assert!(
            tally(&summary) == counts && summary["digest"] == *digest && printed.contains(cause),
            "{answers:?}: {printed}"
        );
    }
}

#[test]
fn the_summary_counts_what_a_silent_server_or_a_full_queue_has_cost() {
    let (desk, (url, _requests)) = (desk("outlet = 'webhook'\ndelivery.patience = '0s'"), serve(&[""]));
    let mut command = desk.command("run my.toml --trust --set world.duration=3m");
    command.env("GREENROOM_WEBHOOK", url);
    let Finished { status, stdout, stderr } = Desk::finish(command);
    assert!(
        status == Some(0) && stdout.contains("Not delivered") && stderr.contains("did not get"),
        "{stdout}{stderr}"
    );

    let (url, _requests) = serve(&["429 Too Many Requests\r\nRetry-After: 5\r\n\r\n"]);
    let desk = self::desk("outlet = 'webhook'\ndelivery = { queue = 1, patience = '2m' }");
    desk.write("rascal.rhai", "fn step(cx) { cx.say(`line ${cx.tick}`); }");
    let (printed, summary) = play(&desk, &[("GREENROOM_WEBHOOK", &url)]);
    assert!(
        tally(&summary)[0] >= 1 && tally(&summary)[1] > 10 && printed.contains("delivery.queue"),
        "{printed}"
    );
}

#[test]
fn network_outlets_take_trust_and_a_secret_and_stay_off_in_studies_and_tournaments() {
    let (desk, (url, requests)) = (desk("outlet = 'webhook'\ndelivery.url_env = 'HOOK'"), serve(&[]));
    desk.refuses("run my.toml", &["my.toml:", "webhook", "--trust"]);
    desk.refuses("run --set agents.commentary.outlet=webhook", &["--trust"]);
    desk.refuses("run my.toml --trust", &["`HOOK` is not set", "export HOOK="]);
    desk.write("study.toml", "society = 'my.toml'\nseeds = 1")
        .write("cup.toml", "society = 'my.toml'\n[lineups.a]\n[lineups.b]");
    for (arguments, value, status) in [
        ("study study.toml --trust", url.as_str(), 0),
        ("tournament cup.toml --trust", &url, 0),
        ("study study.toml --out other", "", 0),
        ("run my.toml --trust", SECRET, 2),
    ] {
        let mut command = desk.command(arguments);
        command.env("HOOK", value);
        let finished = Desk::finish(command);
        assert!(
            finished.status == Some(status) && !finished.stderr.contains(SECRET),
            "{arguments}: {}",
            finished.stderr
        );
    }
    assert_eq!(requests.try_iter().count(), 0);
}

#[test]
fn each_mistake_about_an_outlet_is_named_with_a_remedy() {
    for (keys, parts) in [
        ("outlet = 'ticker'", ["outlet", "format = \"ticker\""]),
        ("outlet = 'page'\ndelivery.fil = 'a.html'", ["delivery", "`file`"]),
        ("outlet = 'page'\ndelivery.file = 'run.json'", ["delivery.file", ".html"]),
        ("outlet = 'page'\ndelivery.file = 'report.html'", ["delivery.file", "another name"]),
        ("delivery.shape = 'slack'", ["shape", "patience"]),
        ("delivery.queue = 0", ["delivery.queue", "1"]),
        ("outlet = 'webhook'\ndelivery.url_env = 'https://example.org/x'", ["url_env", "only its name"]),
        ("outlet = 'irc'", ["server", "6697"]),
        (
            "outlet = 'irc'\ndelivery = { server = '127.0.0.1:1', channel = '#a b' }",
            ["delivery.channel", "no space"],
        ),
        (
            "outlet = 'irc'\ndelivery = { server = '127.0.0.1:1', channel = '#a', nick = \"a\\r\\nQUIT\" }",
            ["delivery.nick", "letters"],
        ),
        (
            "outlet = 'irc'\ndelivery = { server = 'irc://127.0.0.1:1', channel = '#a' }",
            ["delivery.server", "6697"],
        ),
        (
            "outlet = 'irc'\ndelivery = { server = '127.0.0.1:1', channel = '#a', sasl_user = 'ada' }",
            ["delivery.sasl_user", "sasl_password_env"],
        ),
        ("[agents.reporters]\noutlet = 'page'", ["agents.reporters.outlet", "presenters"]),
    ] {
        desk(keys).refuses("check my.toml --trust", &parts);
    }
}
