//! A line from an IRC server, and whether it is a refusal.

use greenroom_engine::outlets::Setback;

use crate::client::secrets::Secrets;

/// An `ERROR` has no code, so only its words tell a refusal from a hang-up that is worth a retry.
const WORDS_OF_REFUSAL: [&str; 12] = [
    "password",
    "banned",
    "-lined",
    "k-line",
    "g-line",
    "z-line",
    "kline",
    "sasl",
    "access denied",
    "not authori",
    "unauthori",
    "not welcome",
];

pub(super) struct Reply {
    pub(super) command: String,
    pub(super) parameters: Vec<String>,
}

impl Reply {
    pub(super) fn parse(line: &str) -> Self {
        let mut line = line.trim_end_matches(['\r', '\n']);
        // Tags and the sender's name come before the command.
        for mark in ['@', ':'] {
            if line.starts_with(mark) {
                line = line.split_once(' ').map_or("", |(_, rest)| rest.trim_start());
            }
        }
        let (words, trailing) = match line.split_once(" :") {
            Some((words, trailing)) => (words, Some(trailing)),
            None => (line, None),
        };
        let mut words = words.split_ascii_whitespace();
        let command = words.next().unwrap_or_default().to_ascii_uppercase();
        let parameters = words.chain(trailing).map(|word| word.replace(char::is_control, " ")).collect();
        Self { command, parameters }
    }

    pub(super) fn parameter(&self, index: usize) -> &str {
        self.parameters.get(index).map_or("", String::as_str)
    }

    /// Whether the reply concerns this nick or channel.
    pub(super) fn is_about(&self, name: &str) -> bool {
        self.parameter(1).eq_ignore_ascii_case(name)
    }

    /// The failure that the reply reports, if any.
    pub(super) fn setback(&self, channel: &str, secrets: &Secrets) -> Option<Setback> {
        let text = self.parameters.last().map_or("", String::as_str);
        let said = || format!("the IRC server says: {}", secrets.quote(text));
        let refusal = |help: &str| Some(Setback::Hopeless(format!("{}; {help}", said())));
        // Numeric replies from 400 to 599 are errors.
        let is_error = self.command.len() == 3 && self.command.starts_with(['4', '5']);
        match self.command.as_str() {
            "ERROR" => {
                let text = text.to_lowercase();
                if WORDS_OF_REFUSAL.iter().any(|words| text.contains(words)) {
                    Some(Setback::Hopeless(said()))
                } else {
                    Some(Setback::Down(said()))
                }
            }
            // Try again; no free nick; the channel is unavailable for now, or is full.
            "263" | "433" | "436" | "437" | "439" | "471" => Some(Setback::Down(said())),
            "432" => refusal("check `delivery.nick`"),
            "464" => refusal("check `delivery.password_env`"),
            "475" => refusal("check `delivery.channel_key_env`"),
            "477" => refusal("log in to an account with `delivery.sasl_password_env`"),
            "902" | "904" | "905" | "906" => {
                refusal("check `delivery.sasl_user` and `delivery.sasl_password_env`")
            }
            "908" => Some(Setback::Hopeless("the IRC server does not offer SASL PLAIN".into())),
            // The host is not allowed, or is banned; or a command has failed, in IRCv3's way of saying so.
            "463" | "465" | "FAIL" => Some(Setback::Hopeless(said())),
            _ if is_error && self.is_about(channel) => Some(Setback::Hopeless(said())),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn setback(line: &str) -> Option<Setback> {
        Reply::parse(line).setback("#match", &Secrets::default())
    }

    #[test]
    fn a_passing_fault_is_retried_and_chat_is_no_fault() {
        for line in [
            "ERROR :Closing Link: urban.invalid (Ping timeout)",
            "ERROR :Reconnecting too fast, throttled",
            ":s 471 me #match :Cannot join channel (+l)",
        ] {
            assert!(matches!(setback(line), Some(Setback::Down(_))), "{line}");
        }
        for line in
            [":a PRIVMSG #match :ERROR :banned", ":s 422 me :No MOTD", ":s 474 me #other :Banned", ":", ""]
        {
            assert_eq!(setback(line), None, "{line}");
        }
    }
}
