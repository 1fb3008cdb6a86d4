//! A real TLS handshake, with a certificate that is trusted only when `SSL_CERT_FILE` names it.

#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]

use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use spine_agents::ErrorKind::{Configuration, Unreachable};

use crate::mock::Mock;
use crate::support::*;

const PEM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/agents/loopback.pem");

fn server() -> Mock {
    let config = ServerConfig::builder_with_provider(Arc::new(rustls_graviola::default_provider()))
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![CertificateDer::from_pem_file(PEM).unwrap()], PrivateKeyDer::from_pem_file(PEM).unwrap())
        .map(Arc::new)
        .unwrap();
    let wrap = move |stream| StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream);
    Mock::through("https", [answer("openai", ANSWER)], wrap)
}

#[test]
fn a_trusted_server_answers() {
    with_variables(&[("SSL_CERT_FILE", PEM)], || {
        assert_eq!(agent("openai", &server()).ask(FACTS, SCHEMA).unwrap().text, ANSWER);
    });
}

#[test]
fn an_untrusted_server_is_sent_nothing() {
    with_variables(&[], || {
        let mock = server();
        let error = assert_fails(agent("openai", &mock).ask(FACTS, SCHEMA), Unreachable, "invalid peer certificate");
        assert!(!error.to_string().contains("attempts"), "{error}");
        assert!(mock.requests().is_empty());
    });
}

#[test]
fn a_file_with_no_certificate_is_found_before_the_call() {
    with_variables(&[("SSL_CERT_FILE", concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"))], || {
        assert_fails(agent("openai", &server()).ready(), Configuration, "holds no PEM certificate");
    });
}
