//! Access control for the web server.
//!
//! On the loopback address anybody may do anything, but other web sites are kept out. On any other address,
//! watching and playing each need a token.

use std::net::{IpAddr, SocketAddr};

use actix_web::HttpRequest;
use actix_web::http::header::{self, HeaderName};
use greenroom_world::Problem;

const TOKEN_BYTES: usize = 16;

/// What a request needs to be allowed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Permission {
    /// For the pages' own files, and the stories.
    Public,
    /// For joining the match.
    Play,
    /// For seeing everything, and for controlling the clock.
    Watch,
}

/// The secrets in the links to a server that is not on the loopback address.
///
/// There are two, so that a player need not be trusted with the truth.
#[derive(Clone)]
pub struct Tokens {
    /// Allows watching, and playing too.
    pub watch: String,
    /// Allows only playing.
    pub play: String,
}

impl Tokens {
    /// New tokens, or `None` for the loopback address.
    pub(super) fn for_address(address: SocketAddr) -> Result<Option<Self>, Problem> {
        if address.ip().is_loopback() {
            return Ok(None);
        }
        Ok(Some(Self { watch: random_token()?, play: random_token()? }))
    }
}

pub(super) fn random_token() -> Result<String, Problem> {
    let mut bytes = [0; TOKEN_BYTES];
    getrandom::fill(&mut bytes).map_err(|error| Problem::new(format!("cannot make a token: {error}")))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// Checks that a request has the permission that it needs. The error is the text to show its sender.
pub(super) fn check(
    request: &HttpRequest,
    needed: Permission,
    tokens: Option<&Tokens>,
) -> Result<(), &'static str> {
    let host = header_text(request, header::HOST).unwrap_or_default();
    // Browsers let any site open a WebSocket to any other, and only report its origin.
    if let Some(origin) = header_text(request, header::ORIGIN)
        && !is_same_origin(origin, host)
    {
        return Err("This request came from another site.");
    }
    let Some(tokens) = tokens else {
        // In DNS rebinding another site has its own name resolve to the loopback address, but that name is then
        // in the Host header.
        return if is_loopback(host) { Ok(()) } else { Err("Open this as localhost or 127.0.0.1.") };
    };
    let given =
        request.query_string().split('&').find_map(|pair| pair.strip_prefix("token=")).unwrap_or_default();
    let is_allowed = match needed {
        Permission::Public => true,
        Permission::Play => constant_time_eq(given, &tokens.watch) || constant_time_eq(given, &tokens.play),
        Permission::Watch => constant_time_eq(given, &tokens.watch),
    };
    if is_allowed {
        Ok(())
    } else {
        Err("This needs the link with a token that Greenroom printed as it started.")
    }
}

/// A header that is not ASCII reads as empty.
fn header_text(request: &HttpRequest, name: HeaderName) -> Option<&str> {
    Some(request.headers().get(name)?.to_str().unwrap_or_default())
}

fn is_same_origin(origin: &str, host: &str) -> bool {
    origin.split_once("://").is_some_and(|(_, site)| site.eq_ignore_ascii_case(host))
}

/// Whether a Host header, with or without a port, names the loopback address.
fn is_loopback(host: &str) -> bool {
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    name.eq_ignore_ascii_case("localhost")
        || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// Takes as long wherever the first difference is, so that timing does not reveal a token.
pub(super) fn constant_time_eq(given: &str, token: &str) -> bool {
    let mut differences = 0;
    for (given_byte, token_byte) in given.bytes().zip(token.bytes()) {
        differences |= given_byte ^ token_byte;
    }
    given.len() == token.len() && differences == 0
}

#[cfg(test)]
mod tests {
    use actix_web::test::TestRequest;

    use super::*;

    #[test]
    fn off_the_loopback_address_each_permission_takes_its_token() {
        let tokens = Tokens::for_address("192.0.2.1:80".parse().unwrap()).unwrap().unwrap();
        let allowed = |token: &str| {
            let request = TestRequest::with_uri(&format!("/?token={token}"))
                .insert_header(("Host", "game.test"))
                .to_http_request();
            [Permission::Public, Permission::Play, Permission::Watch]
                .map(|needed| check(&request, needed, Some(&tokens)).is_ok())
        };
        for wrong in ["", &tokens.watch[1..], &"0".repeat(32)] {
            assert_eq!(allowed(wrong), [true, false, false]);
        }
        assert_eq!(allowed(&tokens.play), [true, true, false]);
        assert_eq!(allowed(&tokens.watch), [true, true, true]);
        assert!(Tokens::for_address("0.0.0.0:80".parse().unwrap()).unwrap().is_some());
    }
}
