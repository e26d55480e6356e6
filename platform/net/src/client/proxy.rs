//! Choosing a proxy from the environment's variables.
//!
//! ureq can read them too, but it skips a value that it cannot parse and then connects directly. The choice is
//! therefore made here, for every client alike.

use std::net::IpAddr;

use greenroom_world::Problem;
use ureq::http::Uri;

use super::network::has_host_and_valid_port;

const HTTP: [&str; 2] = ["http_proxy", "HTTP_PROXY"];
const HTTPS: [&str; 2] = ["https_proxy", "HTTPS_PROXY"];
const ALL: [&str; 2] = ["all_proxy", "ALL_PROXY"];
const EXCEPTIONS: [&str; 2] = ["no_proxy", "NO_PROXY"];

/// What a client speaks, which decides the variable that is looked at first.
#[derive(Clone, Copy)]
pub(crate) enum Protocol {
    Http,
    Https,
    Irc,
}

#[derive(Clone)]
pub(crate) struct Proxy {
    /// Messages name the proxy by its variable, because its address may hold a password.
    pub(crate) variable: &'static str,
    pub(crate) settings: ureq::Proxy,
}

impl Proxy {
    /// The proxy through which to reach a server, or `None` for a direct connection.
    pub(crate) fn from_environment(protocol: Protocol, server: &Uri) -> Result<Option<Self>, Problem> {
        Self::choose(protocol, server, |name| Some(std::env::var_os(name)?.to_string_lossy().into_owned()))
    }

    fn choose(
        protocol: Protocol,
        server: &Uri,
        read: impl Fn(&str) -> Option<String>,
    ) -> Result<Option<Self>, Problem> {
        let first_set = |names: &[&'static str]| {
            names.iter().find_map(|&name| {
                let value = read(name)?.trim().to_owned();
                if value.is_empty() { None } else { Some((name, value)) }
            })
        };
        let host = bare_host(server.host().unwrap_or_default());
        if is_this_machine(&host) {
            return Ok(None);
        }
        if let Some((_, exceptions)) = first_set(&EXCEPTIONS) {
            let default_port = if server.scheme_str() == Some("https") { 443 } else { 80 };
            let port = server.port_u16().unwrap_or(default_port);
            if exceptions.split([',', ' ']).any(|exception| covers(exception, &host, port)) {
                return Ok(None);
            }
        }
        // A proxy that was named for another protocol is the last choice, but still safer than none.
        let order = match protocol {
            Protocol::Http => [HTTP, ALL, HTTPS],
            Protocol::Https => [HTTPS, ALL, HTTP],
            Protocol::Irc => [ALL, HTTPS, HTTP],
        };
        let Some((variable, address)) = first_set(order.as_flattened()) else { return Ok(None) };
        match parse(&address) {
            Some(settings) => Ok(Some(Self { variable, settings })),
            None => Err(Problem::new(format!(
                "the variable `{variable}` does not hold the address of a proxy"
            ))
            .help(
                "write it as SCHEME://HOST:PORT or SCHEME://USER:PASSWORD@HOST:PORT, with the scheme http, \
                     https, socks4, socks4a, socks5 or socks5h and the password percent-encoded; or unset it",
            )),
        }
    }
}

fn parse(address: &str) -> Option<ureq::Proxy> {
    let proxy = ureq::Proxy::new(address).ok()?;
    // A `/`, `?` or `#` in a password ends the host early, and the user's name would be taken for the host.
    let ends_at_port = proxy.uri().path() == "/" && !address.contains(['?', '#']);
    if ends_at_port && has_host_and_valid_port(proxy.uri()) { Some(proxy) } else { None }
}

fn bare_host(host: &str) -> String {
    host.trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase()
}

/// To a proxy, the loopback address would mean the proxy's own machine.
fn is_this_machine(host: &str) -> bool {
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// Whether an entry of `NO_PROXY` covers a server.
fn covers(exception: &str, host: &str, port: u16) -> bool {
    if exception == "*" {
        return true;
    }
    let is_bare_address = exception.parse::<IpAddr>().is_ok();
    let name = match exception.strip_suffix(&format!(":{port}")) {
        Some(name) if !is_bare_address => bare_host(name),
        _ => bare_host(exception),
    };
    if let Ok(address) = host.parse::<IpAddr>() {
        return is_in_network(address, &name);
    }
    let domain = name.trim_start_matches(['*', '.']);
    !domain.is_empty() && (host == domain || host.ends_with(&format!(".{domain}")))
}

/// A network is written as one address, as `10.0.0.0/8`, or as `10.*`.
fn is_in_network(address: IpAddr, network: &str) -> bool {
    if let Some(start) = network.strip_suffix(".*") {
        return address.to_string().starts_with(&format!("{start}."));
    }
    let Some((base, prefix)) = network.split_once('/') else { return network.parse() == Ok(address) };
    let shared_bits = match (address, base.parse()) {
        (IpAddr::V4(address), Ok(IpAddr::V4(base))) => (address.to_bits() ^ base.to_bits()).leading_zeros(),
        (IpAddr::V6(address), Ok(IpAddr::V6(base))) => (address.to_bits() ^ base.to_bits()).leading_zeros(),
        _ => return false,
    };
    prefix.parse::<u32>().is_ok_and(|prefix| shared_bits >= prefix)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The variable that is chosen. Nothing here opens a connection or looks a name up.
    fn chosen(protocol: Protocol, server: &str, variables: &[(&str, &str)]) -> Option<&'static str> {
        let read = |name: &str| Some(variables.iter().find(|(own, _)| *own == name)?.1.to_owned());
        Proxy::choose(protocol, &server.parse().unwrap(), read).unwrap().map(|proxy| proxy.variable)
    }

    #[test]
    fn a_protocols_own_variable_comes_first_and_any_other_is_better_than_none() {
        let server = "https://hook.invalid";
        let all = [
            ("HTTP_PROXY", "a.invalid"),
            ("HTTPS_PROXY", "b.invalid:1"),
            ("ALL_PROXY", "socks5://c.invalid"),
        ];
        assert_eq!(chosen(Protocol::Http, server, &all), Some("HTTP_PROXY"));
        assert_eq!(chosen(Protocol::Https, server, &all), Some("HTTPS_PROXY"));
        assert_eq!(chosen(Protocol::Irc, server, &all), Some("ALL_PROXY"));
        assert_eq!(chosen(Protocol::Https, server, &all[..1]), Some("HTTP_PROXY"));
        assert_eq!(chosen(Protocol::Https, server, &[("https_proxy", " "), all[2]]), Some("ALL_PROXY"));
        assert_eq!(chosen(Protocol::Https, server, &[]), None);
    }

    #[test]
    fn only_this_machine_and_the_exceptions_are_reached_directly() {
        for (server, exceptions, is_direct) in [
            ("https://LocalHost", "", true),
            ("https://[::1]:8", "", true),
            ("https://localhost.invalid", "", false),
            ("https://a.hook.invalid", "*", true),
            ("https://a.hook.invalid", "other.invalid, Hook.invalid", true),
            ("https://a.hook.invalid", ".hook.invalid", true),
            ("https://a.hook.invalid", "*.hook.invalid", true),
            ("https://a.hook.invalid", "hook.invalid:443", true),
            ("https://a.hook.invalid", "hook.invalid:80", false),
            ("https://webhook.invalid", "hook.invalid,,.", false),
            ("https://192.0.2.7", "192.0.2.0/24", true),
            ("https://192.0.2.7", "192.0.2.*", true),
            ("https://192.0.2.7", "192.0.2.7:443", true),
            ("https://192.0.2.7", "192.0.2.128/25,2.7,192.0.2.70,::/0", false),
            ("https://[2001:db8::7]", "2001:db8::/32", true),
            ("https://[2001:db8::7]", "[2001:db8::7]:443", true),
            ("https://[2001:db8::7]", "2001:db8::7:443", false),
        ] {
            let variables = [("ALL_PROXY", "socks5h://proxy.invalid"), ("no_proxy", exceptions)];
            assert_eq!(
                chosen(Protocol::Https, server, &variables).is_none(),
                is_direct,
                "{server} {exceptions}"
            );
        }
    }

    #[test]
    fn an_address_that_would_be_misread_is_not_a_proxy() {
        for address in [
            "socks6://proxy.invalid",
            "socks5://",
            "socks5://:1080",
            "socks5://proxy.invalid:99999",
            "socks5://proxy.invalid:port",
            "socks5:/proxy.invalid",
            "http://ada:12/34@proxy.invalid",
            "http://ada:12#34@proxy.invalid",
            "two words",
        ] {
            assert!(parse(address).is_none(), "{address}");
        }
        for address in ["proxy.invalid:8", "SOCKS5H://ada:p%40ss@[::1]:1080/", "https://proxy.invalid"] {
            assert!(parse(address).is_some(), "{address}");
        }
    }
}
