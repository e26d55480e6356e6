//! A model's `url`. It is written to the run's records, so it may hold no secret.

use greenroom_world::Problem;
use ureq::http::Uri;

use crate::client::network::has_host_and_valid_port;

const ROUTE: &str = "/chat/completions";
/// Where every server that we know of has its routes.
const USUAL_BASE: &str = "/v1";
/// A parameter of a query whose name holds one of these is taken for a secret.
const SECRET_WORDS: [&str; 4] = ["key", "password", "secret", "token"];

/// The address of the route for chat completions, from a base address, a bare host or that address itself.
pub(super) fn parse(written: &str) -> Result<Uri, Problem> {
    let not_an_address = || {
        Problem::new("this is not a web address").help("write it in full, as in \"http://127.0.0.1:8080/v1\"")
    };
    let url: Uri = written.trim().parse().map_err(|_| not_an_address())?;
    let (Some(scheme @ ("http" | "https")), Some(authority)) = (url.scheme_str(), url.authority()) else {
        return Err(not_an_address());
    };
    if !has_host_and_valid_port(&url) {
        return Err(not_an_address());
    }
    let is_secret = |pair: &str| {
        let name = pair.split('=').next().unwrap_or_default().to_ascii_lowercase();
        SECRET_WORDS.iter().any(|word| name.contains(word))
    };
    if authority.as_str().contains('@') || url.query().is_some_and(|query| query.split('&').any(is_secret)) {
        let help = "put the key in an environment variable, and name that in `key_env`";
        return Err(
            Problem::new("this address holds a secret, which would reach the run's records").help(help)
        );
    }
    let base = match url.path().trim_end_matches('/') {
        "" => USUAL_BASE,
        path => path.trim_end_matches(ROUTE),
    };
    let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
    format!("{scheme}://{authority}{base}{ROUTE}{query}").parse().map_err(|_| not_an_address())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_usual_form_gives_the_route() {
        for path in ["", "/", "/v1", "/v1/", "/v1/chat/completions"] {
            assert_eq!(
                parse(&format!("http://a.invalid:8{path}")).unwrap(),
                "http://a.invalid:8/v1/chat/completions"
            );
        }
        let with_version = parse("https://a.invalid/openai?api-version=1").unwrap();
        assert_eq!(with_version, "https://a.invalid/openai/chat/completions?api-version=1");
    }

    #[test]
    fn a_secret_or_half_an_address_is_refused() {
        for url in
            ["https://ada:pw@a.invalid", "https://a.invalid/v1?api_key=1", "a.invalid:8", "ftp://a.invalid"]
        {
            assert!(parse(url).is_err(), "{url}");
        }
    }
}
