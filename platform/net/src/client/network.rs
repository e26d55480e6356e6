//! How clients connect: through the user's proxy, and trusting the system's certificates.

use std::io::ErrorKind;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use greenroom_engine::outlets::Setback;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use ureq::config::ConfigBuilder;
use ureq::http::Uri;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::unversioned::resolver::{DefaultResolver, Resolver};
use ureq::unversioned::transport::time::Instant;
use ureq::unversioned::transport::{
    ConnectionDetails, Connector, DefaultConnector, NextTimeout, Transport, TransportAdapter,
};

use super::proxy::Proxy;
use super::secrets::Secrets;

/// The client's words for a proxy's refusals that a retry cannot change. It has no error type for them.
const FINAL_PROXY_REFUSALS: [&str; 11] = [
    "responded 401",
    "responded 403",
    "responded 405",
    "responded 407",
    "auth method",
    "authentication failed",
    "invalid username",
    "invalid password",
    "invalid response",
    "not allowed by ruleset",
    "does not support",
];

/// The client's settings, which name `proxy` in place of whatever the client would find in the environment.
pub(crate) fn client(proxy: Option<&Proxy>) -> ConfigBuilder<AgentScope> {
    // `SSL_CERT_FILE` and `SSL_CERT_DIR` replace the system's certificates.
    static ROOTS: LazyLock<Vec<CertificateDer>> =
        LazyLock::new(|| rustls_native_certs::load_native_certs().certs);
    let roots = ROOTS.iter().map(|root| Certificate::from_der(root));
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::from(roots))
        .unversioned_rustls_crypto_provider(provider());
    ureq::Agent::config_builder()
        .tls_config(tls.build())
        .proxy(proxy.map(|proxy| proxy.settings.clone()))
        .user_agent(concat!("greenroom/", env!("CARGO_PKG_VERSION")))
}

#[allow(deprecated, reason = "the other provider adds post-quantum key exchange, and minutes to every build")]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// Opens a connection for a protocol other than HTTP. It is encrypted if the scheme of `server` is `https`.
pub(crate) fn connect(
    server: &Uri,
    proxy: Option<&Proxy>,
    timeout: Duration,
) -> Result<TransportAdapter, ureq::Error> {
    let config = client(proxy).build();
    let resolver = DefaultResolver::default();
    let timeout = NextTimeout { after: timeout.into(), ..NextTimeout::default() };
    // Where the proxy looks the name up, a look-up from here would give away where we are going.
    let is_resolved_here = proxy.is_none_or(|proxy| proxy.settings.resolve_target());
    let addrs = if is_resolved_here { resolver.resolve(server, &config, timeout)? } else { resolver.empty() };
    let transport = run_connector(&ConnectionDetails {
        uri: server,
        addrs,
        config: &config,
        request_level: false,
        resolver: &resolver,
        now: Instant::now(),
        timeout,
        current_time: Arc::new(Instant::now),
        run_connector: Arc::new(run_connector),
        register_shutdown: Arc::new(|_| Ok(())),
    })?;
    Ok(TransportAdapter::new(transport, Arc::new(Instant::now)))
}

fn run_connector(details: &ConnectionDetails) -> Result<Box<dyn Transport>, ureq::Error> {
    DefaultConnector::new().connect(details, None)?.ok_or(ureq::Error::ConnectionFailed)
}

/// The client would take a port that is not a number, or is too large, for the scheme's default port.
pub(crate) fn has_host_and_valid_port(address: &Uri) -> bool {
    let Some(authority) = address.authority() else { return false };
    let names_no_port = authority.as_str().ends_with(authority.host());
    !authority.host().is_empty() && (names_no_port || authority.port_u16().is_some())
}

/// Describes the failures to reach a server.
pub(crate) struct Destination<'a> {
    /// Such as "the webhook".
    pub(crate) name: &'a str,
    pub(crate) proxy: Option<&'a Proxy>,
    pub(crate) secrets: &'a Secrets,
    /// What to check if the secure connection fails.
    pub(crate) tls_help: &'a str,
    /// What to check if the server is silent.
    pub(crate) timeout_help: &'a str,
}

impl Destination<'_> {
    /// Some of the client's own messages quote the whole address, so only those of known kinds are passed on.
    pub(crate) fn setback(&self, error: &ureq::Error) -> Setback {
        let mut name = self.name.to_owned();
        if let Some(proxy) = self.proxy {
            name += &format!(", through the proxy in `{}`,", proxy.variable);
        }
        if let Some(cause) = tls_failure(error) {
            let cause = self.secrets.quote(&cause);
            return Setback::Hopeless(format!("{name} has no secure connection: {cause}; {}", self.tls_help));
        }
        let cause = match error {
            ureq::Error::Timeout(_) => {
                return Setback::Down(format!("{name} did not answer in time; {}", self.timeout_help));
            }
            ureq::Error::Io(cause) => cause.to_string(),
            ureq::Error::ConnectProxyFailed(cause) => cause.clone(),
            ureq::Error::HostNotFound => "the host was not found".to_owned(),
            _ => "the request failed".to_owned(),
        };
        let message = format!("{name} cannot be reached: {}", self.secrets.quote(&cause));
        if self.proxy.is_some() && FINAL_PROXY_REFUSALS.iter().any(|refusal| cause.contains(refusal)) {
            return Setback::Hopeless(format!(
                "{message}; check the proxy's scheme, user and password, or list the host in `NO_PROXY`"
            ));
        }
        Setback::Down(message)
    }
}

fn tls_failure(error: &ureq::Error) -> Option<String> {
    match error {
        ureq::Error::Tls(cause) => Some((*cause).to_owned()),
        ureq::Error::Rustls(cause) => Some(cause.to_string()),
        ureq::Error::Io(cause) if cause.kind() == ErrorKind::InvalidData => {
            Some(cause.get_ref()?.downcast_ref::<rustls::Error>()?.to_string())
        }
        _ => None,
    }
}
