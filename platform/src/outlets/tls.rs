//! What the network outlets share of TLS: the system's own trusted certificates.

use std::sync::{Arc, LazyLock};

use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;

/// `SSL_CERT_FILE` and `SSL_CERT_DIR` replace them.
pub(super) fn roots() -> &'static [CertificateDer<'static>] {
    static ROOTS: LazyLock<Vec<CertificateDer>> =
        LazyLock::new(|| rustls_native_certs::load_native_certs().certs);
    &ROOTS
}

#[allow(deprecated, reason = "the other provider adds post-quantum key exchange, and minutes to every build")]
pub(super) fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}
