//! Logging in to IRC, being refused, and reconnecting.

use super::mock_irc::{HANG_UP, MockIrc};
use super::{assert_hidden, herald, play, tally};

const PASSWORD: &str = "open-sesame";
/// "\0ada\0open-sesame" in Base64.
const ENCODED: &str = "AGFkYQBvcGVuLXNlc2FtZQ==";
const ACCOUNT: &str = "sasl_user = 'ada', sasl_password_env = 'PASS'";

#[test]
fn it_logs_in_with_sasl_plain_before_it_joins() {
    let server = MockIrc::start(|_| None);
    let desk = herald(&["news"], &server.keys(ACCOUNT));
    let (printed, summary) = play(&desk, &[("PASS", PASSWORD), ("RUST_LOG", "trace")]);
    assert_eq!(tally(&summary), [1, 0]);
    assert_eq!(
        server.heard("")[..9],
        [
            "CAP REQ :sasl",
            "NICK greenroom",
            "USER greenroom 0 * :Greenroom",
            "AUTHENTICATE PLAIN",
            "PONG :cookie",
            &format!("AUTHENTICATE {ENCODED}"),
            "CAP END",
            "JOIN #match",
            "PRIVMSG #match :00:00 news",
        ]
    );
    assert_hidden(PASSWORD, &desk, &printed);
    assert_hidden(ENCODED, &desk, &printed);
}

#[test]
fn a_permanent_refusal_is_explained_and_not_tried_again() {
    for (command, answer, shown) in [
        ("AUTHENTICATE AG", ":mock 904 * :AGFkYQBvcGVuLXNlc2FtZQ== is wrong", "[secret] is wrong"),
        ("AUTHENTICATE AG", ":mock 902 * :Account held", "Account held"),
        ("AUTHENTICATE PLAIN", ":mock 908 * EXTERNAL :are available", "does not offer SASL PLAIN"),
        ("CAP REQ", ":mock CAP * NAK :sasl", "does not offer SASL"),
        ("CAP REQ", ":mock 421 * CAP :Unknown command", "does not offer SASL"),
        ("NICK", ":mock 464 * :open-sesame is wrong", "[secret] is wrong"),
        ("NICK", ":mock 465 * :You are banned", "You are banned"),
        ("NICK", ":mock 463 * :Your host is not allowed", "not allowed"),
        ("NICK", "ERROR :Closing Link: somewhere (K-Lined)", "K-Lined"),
        ("JOIN", ":mock 474 greenroom #match :Cannot join channel (+b)", "(+b)"),
        ("JOIN", ":mock 475 greenroom #Match :Cannot join channel (+k)", "channel_key_env"),
    ] {
        let server = MockIrc::start(move |line| line.starts_with(command).then_some(answer));
        let (printed, summary) = play(&herald(&["news"], &server.keys(ACCOUNT)), &[("PASS", PASSWORD)]);
        assert_eq!(tally(&summary), [0, 1], "{answer}");
        assert_eq!(server.heard("NICK").len(), 1, "{answer}");
        assert!(printed.contains(shown) && !printed.contains(PASSWORD), "{printed}");
    }
}

#[test]
fn after_a_lost_connection_a_long_line_goes_on_from_the_part_that_was_lost() {
    let mut messages = 0;
    let server = MockIrc::start(move |line| {
        if !line.starts_with("PRIVMSG") {
            return None;
        }
        messages += 1;
        (messages == 3).then_some(HANG_UP)
    });
    let parts = ["a", "b", "c"].map(|letter| letter.repeat(300));
    let desk = herald(&["first", &parts.join(" ")], &server.keys(""));
    assert_eq!(tally(&play(&desk, &[]).1), [2, 0]);
    assert_eq!(server.heard("PRIVMSG #match :00:00 "), ["first", &parts[0], &parts[1], &parts[1], &parts[2]]);
}
