//! A webhook's address: reading it, completing it for Discord, and finding the credentials and secrets in it.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use ureq::http::Uri;

use crate::client::network::has_host_and_valid_port;
use crate::client::secrets::Secrets;

/// An address without a version means version 6, which gives its pauses in milliseconds rather than seconds.
const DISCORD_VERSION: &str = "v10";
const DISCORD_DOMAINS: [&str; 2] = ["discord.com", "discordapp.com"];
/// Parts of addresses that are no secret, and that an error may well use as words.
const COMMON_PARTS: [&str; 8] =
    ["api", "hook", "hooks", "webhook", "webhooks", "services", "true", DISCORD_VERSION];

pub(super) fn parse(written: &str) -> Option<Uri> {
    let url: Uri = written.trim().parse().ok()?;
    let is_web = matches!(url.scheme_str(), Some("http" | "https"));
    if is_web && has_host_and_valid_port(&url) { Some(url) } else { None }
}

pub(super) fn is_at_discord(url: &Uri) -> bool {
    let host = format!(".{}", url.host().unwrap_or_default().to_ascii_lowercase());
    DISCORD_DOMAINS.iter().any(|domain| host.ends_with(&format!(".{domain}")))
}

/// Pins the API's version and adds `wait=true`, without which Discord reports success for a message that it has not
/// saved. The rest of the query, such as `thread_id`, is kept.
pub(super) fn for_discord(url: &Uri) -> Option<Uri> {
    let mut segments: Vec<&str> = url.path().split('/').collect();
    if let Some(api) = segments.iter().position(|&segment| segment == "api") {
        match segments[api + 1..] {
            ["webhooks", ..] => segments.insert(api + 1, DISCORD_VERSION),
            [version, "webhooks", ..] if version.starts_with('v') => segments[api + 1] = DISCORD_VERSION,
            _ => {}
        }
    }
    let mut query: Vec<&str> = url.query().unwrap_or_default().split('&').collect();
    query.retain(|pair| !pair.is_empty() && pair.split('=').next() != Some("wait"));
    query.push("wait=true");

    let mut parts = url.clone().into_parts();
    parts.path_and_query = Some(format!("{}?{}", segments.join("/"), query.join("&")).parse().ok()?);
    Uri::from_parts(parts).ok()
}

/// The credentials for HTTP Basic authentication (RFC 7617), if the address has `USER:PASSWORD@` or `USER@`.
///
/// ureq would send both as they are written, but an address holds them percent-encoded (RFC 3986, section 3.2.1).
pub(super) fn basic_credentials(url: &Uri) -> Option<String> {
    let (user, password) = user_and_password(url)?;
    let decoded: Vec<u8> = percent_decode_str(&format!("{user}:{password}")).collect();
    Some(BASE64_STANDARD.encode(decoded))
}

/// The user and the password as the address writes them. A missing password is empty.
fn user_and_password(url: &Uri) -> Option<(&str, &str)> {
    let (user_info, _) = url.authority()?.as_str().rsplit_once('@')?;
    Some(user_info.split_once(':').unwrap_or((user_info, "")))
}

/// Services keep their token in different places, so every part of the address counts as a secret.
pub(super) fn secrets(url: &Uri) -> Secrets {
    let mut parts: Vec<&str> = url.path().split('/').collect();
    for pair in url.query().unwrap_or_default().split('&') {
        parts.push(pair.split_once('=').map_or(pair, |(_, value)| value));
    }
    parts.extend(url.host());
    if let Some((user, password)) = user_and_password(url) {
        parts.extend([user, password]);
    }
    let mut secrets = Secrets::default();
    // A server may repeat the request's headers, and anyone can decode Base64.
    if let Some(credentials) = basic_credentials(url) {
        secrets.add(&credentials);
    }
    for part in parts {
        if !COMMON_PARTS.contains(&part) {
            secrets.add(part);
            secrets.add(&percent_decode_str(part).decode_utf8_lossy());
        }
    }
    secrets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_for_discord_gets_version_10_and_waits_and_keeps_its_query() {
        for (written, used) in [
            ("/api/webhooks/1/t", "/api/v10/webhooks/1/t?wait=true"),
            ("/api/v6/webhooks/1/t?", "/api/v10/webhooks/1/t?wait=true"),
            (
                "/api/v10/webhooks/1/t?wait=false&thread_id=7#top",
                "/api/v10/webhooks/1/t?thread_id=7&wait=true",
            ),
            ("/relay/api/webhooks/1/t/slack", "/relay/api/v10/webhooks/1/t/slack?wait=true"),
            ("/relay/api?waiter=1", "/relay/api?waiter=1&wait=true"),
            ("", "/?wait=true"),
        ] {
            let url = parse(&format!("https://hook.invalid{written}")).unwrap();
            assert_eq!(for_discord(&url).unwrap().to_string(), format!("https://hook.invalid{used}"));
        }
    }

    #[test]
    fn discord_is_known_by_its_domain() {
        assert!(is_at_discord(&Uri::from_static("https://canary.Discord.com/api")));
        assert!(!is_at_discord(&Uri::from_static("https://discord.com.invalid/api")));
    }

    #[test]
    fn a_port_that_is_out_of_range_is_not_taken_for_the_default() {
        assert!(parse("https://hook.invalid:99999/t").is_none());
    }

    #[test]
    fn credentials_are_percent_decoded_to_bytes() {
        let credentials = |user_info: &str| {
            let url = parse(&format!("https://{user_info}hook.invalid:8/a@b")).unwrap();
            basic_credentials(&url).map(|encoded| BASE64_STANDARD.decode(encoded).unwrap())
        };
        assert_eq!(credentials("ada%40home:p%40ss%2F%25+%FF@").unwrap(), b"ada@home:p@ss/%+\xff");
        assert_eq!(credentials("ada:a:b@").unwrap(), b"ada:a:b");
        assert_eq!(credentials("token@").unwrap(), b"token:");
        assert_eq!(credentials(""), None);
    }

    #[test]
    fn encoded_credentials_are_hidden() {
        let url = parse("https://ada:p%40ss@hook.invalid").unwrap();
        assert_eq!(secrets(&url).quote("bad header: Basic YWRhOnBAc3M="), "bad header: Basic [secret]");
    }

    #[test]
    fn every_part_of_an_address_is_hidden_as_written_and_as_decoded() {
        let url = parse("https://ada:pw@x7.invalid/webhook/a%2Bb?sig=k9").unwrap();
        assert_eq!(
            secrets(&url).quote("no webhook: pw x7.invalid a%2Bb a+b sig=k9"),
            "no webhook: [secret] [secret] [secret] [secret] sig=[secret]"
        );
    }
}
