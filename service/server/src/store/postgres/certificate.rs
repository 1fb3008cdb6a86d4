//! Judging the server's certificate. rustls does the cryptography.
//!
//! Its own verifier is for the web: it always checks the host, and it refuses the self-signed certificate with
//! only a common name that PostgreSQL's manual says to make.

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::SubjectAltName;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::{Certificate, TbsCertificate};

#[derive(Debug)]
pub enum Trust {
    /// The connection is encrypted, but the server is not identified.
    Anyone,
    /// A certificate from one of these roots, for any host.
    Chain(Roots),
    /// A certificate from one of these roots, for the host that was asked for.
    Host(Roots),
}

#[derive(Debug)]
pub struct Roots {
    store: RootCertStore,
    /// The certificates in the user's file. Mozilla's roots have none.
    named: Vec<CertificateDer<'static>>,
}

impl Roots {
    pub fn mozilla() -> Self {
        Self { store: webpki_roots::TLS_SERVER_ROOTS.iter().cloned().collect(), named: Vec::new() }
    }

    pub fn named(named: Vec<CertificateDer<'static>>) -> Option<Self> {
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(named.iter().cloned());
        if store.is_empty() { None } else { Some(Self { store, named }) }
    }
}

#[derive(Debug)]
pub struct Verifier {
    pub trust: Trust,
    pub algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let (Trust::Chain(roots) | Trust::Host(roots)) = &self.trust else {
            return Ok(ServerCertVerified::assertion());
        };
        let parsed = ParsedCertificate::try_from(certificate)?;
        if roots.named.contains(certificate) {
            check_dates(&decode(certificate)?, now)?;
        } else {
            verify_server_cert_signed_by_trust_anchor(&parsed, &roots.store, intermediates, now, self.algorithms.all)?;
        }
        if let Trust::Host(_) = self.trust
            && let Err(mismatch) = verify_server_name(&parsed, host)
            && (roots.named.is_empty() || !common_name_fits(&decode(certificate)?, host))
        {
            return Err(mismatch);
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        // Given only the key, rustls can encrypt to a server whose certificate is X.509 version 1.
        let key = decode(certificate)?.subject_public_key_info.to_der().map_err(|_| CertificateError::BadEncoding)?;
        verify_tls13_signature_with_raw_key(message, &key.into(), signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn decode(certificate: &CertificateDer<'_>) -> Result<TbsCertificate, CertificateError> {
    Certificate::from_der(certificate).map(|whole| whole.tbs_certificate).map_err(|_| CertificateError::BadEncoding)
}

fn check_dates(certificate: &TbsCertificate, now: UnixTime) -> Result<(), CertificateError> {
    if now.as_secs() < certificate.validity.not_before.to_unix_duration().as_secs() {
        return Err(CertificateError::NotValidYet);
    }
    if now.as_secs() > certificate.validity.not_after.to_unix_duration().as_secs() {
        return Err(CertificateError::Expired);
    }
    Ok(())
}

/// libpq's rule: the common name counts only if no alternative name is of the host's kind.
fn common_name_fits(certificate: &TbsCertificate, host: &ServerName<'_>) -> bool {
    let Ok(extension) = certificate.get::<SubjectAltName>() else { return false };
    let alternatives = extension.map(|(_, names)| names.0).unwrap_or_default();
    let is_of_its_kind = |name: &GeneralName| match host {
        ServerName::IpAddress(_) => matches!(name, GeneralName::IpAddress(_)),
        _ => matches!(name, GeneralName::DnsName(_)),
    };
    if alternatives.iter().any(is_of_its_kind) {
        return false;
    }
    let mut attributes = certificate.subject.0.iter().flat_map(|part| part.0.iter());
    let Some(common_name) = attributes.find(|attribute| attribute.oid == COMMON_NAME) else { return false };
    common_name.value.value().eq_ignore_ascii_case(host.to_str().as_bytes())
}
