//! The cryptography and the trusted roots for HTTPS.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

use crate::error::Failure;

pub fn config() -> Result<TlsConfig, Failure> {
    let provider = provider().ok_or_else(|| {
        Failure::configuration(
            "HTTPS needs an x86-64 processor with AVX2, ADX and AES, or an ARM64 one with the cryptography \
             extensions: for this one, build spine-dmn-agents with its `aws-lc-rs` feature",
        )
    })?;
    Ok(TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(provider)).root_certs(roots()?).build())
}

/// Mozilla's roots, unless `SSL_CERT_FILE` names others, as it does behind a company's own authority.
fn roots() -> Result<RootCerts, Failure> {
    let Some(path) = std::env::var_os("SSL_CERT_FILE").filter(|path| !path.is_empty()) else {
        return Ok(RootCerts::WebPki);
    };
    let fault = |why: String| Failure::configuration(format!("SSL_CERT_FILE names {}, which {why}", path.display()));
    let pem = std::fs::read(&path).map_err(|error| fault(format!("cannot be read: {error}")))?;
    let certificate = |item| if let PemItem::Certificate(certificate) = item { Some(certificate) } else { None };
    let certificates: Vec<_> = parse_pem(&pem).map_while(Result::ok).filter_map(certificate).collect();
    if certificates.is_empty() {
        return Err(fault("holds no PEM certificate".to_owned()));
    }
    Ok(RootCerts::new_with_certs(&certificates))
}

fn provider() -> Option<CryptoProvider> {
    #[cfg(feature = "aws-lc-rs")]
    let chosen = Some(rustls::crypto::aws_lc_rs::default_provider());
    #[cfg(not(feature = "aws-lc-rs"))]
    let chosen = None;
    chosen.or_else(graviola)
}

// Graviola panics on a processor that lacks any of these.
#[cfg(target_arch = "x86_64")]
fn graviola() -> Option<CryptoProvider> {
    use std::arch::is_x86_feature_detected as has;
    let is_supported = has!("aes") && has!("pclmulqdq") && has!("bmi1") && has!("adx") && has!("avx") && has!("avx2");
    is_supported.then(rustls_graviola::default_provider)
}

#[cfg(target_arch = "aarch64")]
fn graviola() -> Option<CryptoProvider> {
    use std::arch::is_aarch64_feature_detected as has;
    (has!("neon") && has!("aes") && has!("pmull") && has!("sha2")).then(rustls_graviola::default_provider)
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn graviola() -> Option<CryptoProvider> {
    None
}
