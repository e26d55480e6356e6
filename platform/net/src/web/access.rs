//! Who may see and do what.

use std::net::{IpAddr, SocketAddr};

use actix_web::HttpRequest;
use actix_web::http::header;
use greenroom_world::Problem;

/// What a request is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Right {
    /// The pages' own files, and the stories.
    Public,
    Play,
    /// The all-seeing views, and control of the clock.
    Watch,
}

/// Needed on any address but the loopback. There are two, so that a player need not be trusted with the truth.
#[derive(Clone)]
pub struct Tokens {
    pub watch: String,
    pub play: String,
}

impl Tokens {
    pub(super) fn for_address(address: SocketAddr) -> Result<Option<Self>, Problem> {
        let token = || {
            let mut bytes = [0; 16];
            getrandom::fill(&mut bytes)
                .map_err(|error| Problem::new(format!("cannot make a token: {error}")))?;
            Ok::<_, Problem>(format!("{:032x}", u128::from_le_bytes(bytes)))
        };
        (!address.ip().is_loopback()).then(|| Ok(Self { watch: token()?, play: token()? })).transpose()
    }
}

/// Why the request is refused, if it is.
pub(super) fn refusal(request: &HttpRequest, right: Right, tokens: Option<&Tokens>) -> Option<&'static str> {
    let text = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let host = text(header::HOST).unwrap_or_default();
    // Browsers let any site open a WebSocket to any other, and say only where it came from.
    if text(header::ORIGIN).is_some_and(|origin| {
        origin.split_once("://").is_none_or(|(_, site)| !site.eq_ignore_ascii_case(host))
    }) {
        return Some("This request came from another site.");
    }
    // Another site can have its own name resolve to the loopback address, but it cannot change the Host.
    let Some(tokens) = tokens else {
        return (!is_loopback(host)).then_some("Open this as localhost or 127.0.0.1.");
    };
    let given =
        request.query_string().split('&').find_map(|pair| pair.strip_prefix("token=")).unwrap_or_default();
    let is_allowed = right == Right::Public
        || is_same(given, &tokens.watch)
        || right == Right::Play && is_same(given, &tokens.play);
    (!is_allowed).then_some("This needs the link with a token that Greenroom printed as it started.")
}

fn is_loopback(host: &str) -> bool {
    let name =
        host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    name.eq_ignore_ascii_case("localhost")
        || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// It takes as long wherever the first difference is.
fn is_same(given: &str, token: &str) -> bool {
    given.len() == token.len()
        && given.bytes().zip(token.bytes()).fold(0, |differences, (one, other)| differences | (one ^ other))
            == 0
}

#[cfg(test)]
mod tests {
    use actix_web::test::TestRequest;

    use super::*;

    #[test]
    fn off_the_loopback_address_each_right_takes_its_token() {
        let tokens = Tokens::for_address("192.0.2.1:80".parse().unwrap()).unwrap().unwrap();
        let allowed = |token: &str| {
            let request = TestRequest::with_uri(&format!("/?token={token}"))
                .insert_header(("Host", "game.test"))
                .to_http_request();
            [Right::Public, Right::Play, Right::Watch]
                .map(|right| refusal(&request, right, Some(&tokens)).is_none())
        };
        assert_eq!(
            [allowed(""), allowed(&tokens.watch[1..]), allowed(&"0".repeat(32))],
            [[true, false, false]; 3]
        );
        assert_eq!([allowed(&tokens.play), allowed(&tokens.watch)], [[true, true, false], [true; 3]]);
        assert!(Tokens::for_address("0.0.0.0:80".parse().unwrap()).unwrap().is_some());
    }
}
