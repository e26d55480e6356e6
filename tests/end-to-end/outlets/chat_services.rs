//! The rules of Discord's and Slack's webhooks.

use super::mock_webhook::{self, ACCEPTED};
use super::{SECRET, assert_hidden, herald, play, serve, tally, texts};

#[test]
fn discord_is_asked_in_version_10_to_confirm_each_message_in_the_users_thread() {
    let (port, requests) = mock_webhook::serve(&[]);
    let url = format!("http://127.0.0.1:{port}/api/webhooks/12/{SECRET}?thread_id=34");
    play(
        &herald(&["news"], "outlet = 'webhook'\ndelivery.shape = 'discord'"),
        &[("GREENROOM_WEBHOOK", &url)],
    );
    let request = requests.try_recv().unwrap();
    assert_eq!(request.target, format!("/api/v10/webhooks/12/{SECRET}?thread_id=34&wait=true"));
    assert!(request.user_agent.starts_with("DiscordBot (https://"));
    assert!(request.user_agent.ends_with(concat!(", ", env!("CARGO_PKG_VERSION"), ")")));
}

#[test]
fn a_long_line_is_split_and_a_retry_repeats_no_part_that_was_delivered() {
    let words: Vec<String> = (0..900).map(|number| format!("w{number}")).collect();
    let line = words.join(" ");
    for (shape, key) in [("discord", "content"), ("slack", "text")] {
        let (url, requests) = serve(&[ACCEPTED, "502 Bad Gateway\r\n\r\n"]);
        let desk = herald(&[&line], &format!("outlet = 'webhook'\ndelivery.shape = '{shape}'"));
        assert_eq!(tally(&play(&desk, &[("GREENROOM_WEBHOOK", &url)]).1), [1, 0]);
        let mut requests: Vec<_> = requests.try_iter().collect();
        let _failed = requests.remove(1);
        let taken = texts(&requests, key);
        let parts: Vec<&str> = taken.lines().map(|part| part.strip_prefix("00:00 ").unwrap()).collect();
        assert_eq!(parts.join(" "), line);
        assert!(taken.lines().all(|part| part.len() <= 2000));
    }
}

#[test]
fn a_refusal_is_not_retried_and_its_text_is_shown_as_text_without_the_secret() {
    let cases: [(&str, &[&str], &str); 5] = [
        (
            "discord",
            &["404 Not Found\r\n\r\n{\"message\": \"Unknown Webhook\", \"code\": 10015}"],
            "\"Unknown Webhook (code 10015)\"",
        ),
        (
            "discord",
            &["400 Bad Request\r\n\r\n{\"message\": \"Invalid Form Body\", \"code\": 50035, \
               \"errors\": {\"content\": {\"_errors\": [{\"message\": \"Too long.\"}]}}}"],
            "Invalid Form Body (code 50035); Too long.",
        ),
        (
            "discord",
            &["401 Unauthorized\r\n\r\n{\"message\": \"Bad\\n\\u001b[2J s3cret\\u002dtoken\"}"],
            "\"Bad  [2J [secret]\"",
        ),
        ("slack", &["410 Gone\r\n\r\nchannel_is_archived"], "\"channel_is_archived\""),
        ("json", &["422 No\r\n\r\nCannot POST /hook/s3cret-token"], "\"Cannot POST /hook/[secret]\""),
    ];
    for (shape, answers, shown) in cases {
        let (url, requests) = serve(answers);
        let desk = herald(&["news"], &format!("outlet = 'webhook'\ndelivery.shape = '{shape}'"));
        let (printed, summary) = play(&desk, &[("GREENROOM_WEBHOOK", &url)]);
        assert_eq!(tally(&summary), [0, 1]);
        assert_eq!(requests.try_iter().count(), 1);
        assert!(printed.contains(shown), "{printed}");
        assert_hidden(SECRET, &desk, &printed);
    }
}
