//! Whether to encrypt, and whom to trust: libpq's `sslmode` and `sslrootcert`.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::certificate::{Roots, Trust, Verifier};
use super::conninfo::{ConnInfo, variable};

/// From the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    Plain,
    Tls,
}

pub struct Tls {
    /// None if the user gave none.
    pub mode: Option<Mode>,
    /// Or why there is none. That matters only to a connection that tries TLS.
    pub connector: Result<MakeRustlsConnect, String>,
}

impl Mode {
    fn parse(word: &str) -> Result<Self, &'static str> {
        match word {
            "disable" => Ok(Self::Disable),
            "allow" => Ok(Self::Allow),
            "prefer" => Ok(Self::Prefer),
            "require" => Ok(Self::Require),
            "verify-ca" => Ok(Self::VerifyCa),
            "verify-full" => Ok(Self::VerifyFull),
            _ => Err("`sslmode`, or PGSSLMODE, is one of disable, allow, prefer, require, verify-ca and verify-full"),
        }
    }
}

/// What to try, in order. The address decides and not the name, since any name can lead anywhere.
pub fn transports(mode: Option<Mode>, address: IpAddr) -> &'static [Transport] {
    let default = if address.to_canonical().is_loopback() { Mode::Prefer } else { Mode::Require };
    match mode.unwrap_or(default) {
        Mode::Disable => &[Transport::Plain],
        Mode::Allow => &[Transport::Plain, Transport::Tls],
        Mode::Prefer => &[Transport::Tls, Transport::Plain],
        Mode::Require | Mode::VerifyCa | Mode::VerifyFull => &[Transport::Tls],
    }
}

impl Tls {
    /// Takes its settings out of `info`. No certificate is read if every host is a Unix socket.
    pub fn new(info: &mut ConnInfo, uses_tcp: bool) -> Result<Self, String> {
        let mut mode = info.take("sslmode").as_deref().map(Mode::parse).transpose()?;
        let root = info.take("sslrootcert").filter(|root| !root.is_empty());
        let is_system = root.as_deref() == Some("system");
        if is_system && *mode.get_or_insert(Mode::VerifyFull) != Mode::VerifyFull {
            return Err("`sslrootcert=system` needs `sslmode=verify-full`: anyone can get a public certificate".into());
        }
        let is_required = mode >= Some(Mode::Require);
        if info.get("sslnegotiation") == Some("direct") && !is_required {
            return Err("`sslnegotiation=direct` needs `sslmode=require`, or a stronger mode".to_owned());
        }
        if !uses_tcp || mode == Some(Mode::Disable) {
            return Ok(Self { mode, connector: Err("TLS is off".to_owned()) });
        }
        let trust = if is_system { Trust::Host(system_roots()?) } else { trust(mode, root.map(PathBuf::from))? };
        let connector = connector(trust);
        match &connector {
            Err(why) if is_required => return Err(why.clone()),
            Err(why) => crate::log::warn(format_args!("TLS to PostgreSQL cannot be used: {why}")),
            Ok(_) => {}
        }
        Ok(Self { mode, connector })
    }
}

/// As in libpq, a file of roots is used in every mode if it is there.
fn trust(mode: Option<Mode>, named: Option<PathBuf>) -> Result<Trust, String> {
    let Some(path) = named.or_else(|| libpq_file("root.crt")) else {
        return match mode {
            Some(Mode::VerifyCa | Mode::VerifyFull) => Err("there is no ~/.postgresql/root.crt to verify the server \
                with: add `sslrootcert=FILE`, or `sslrootcert=system` with `sslmode=verify-full` for a public authority"
                .to_owned()),
            // Whoever has both demanded TLS and named roots expects them to be used.
            Some(Mode::Require) if variable("SSL_CERT_FILE").is_some() => Ok(Trust::Host(system_roots()?)),
            _ => Ok(Trust::Anyone),
        };
    };
    if let Some(list) = libpq_file("root.crl") {
        return Err(format!("revocation lists are not supported, and {} is one: move it away", list.display()));
    }
    let roots = read_roots("`sslrootcert`", &path)?;
    Ok(if mode == Some(Mode::VerifyFull) { Trust::Host(roots) } else { Trust::Chain(roots) })
}

/// A file in libpq's own folder, if it is there.
fn libpq_file(name: &str) -> Option<PathBuf> {
    let folder = match cfg!(windows) {
        true => Path::new(&variable("APPDATA")?).join("postgresql"),
        false => std::env::home_dir()?.join(".postgresql"),
    };
    Some(folder.join(name)).filter(|path| path.exists())
}

fn system_roots() -> Result<Roots, String> {
    match variable("SSL_CERT_FILE") {
        Some(path) => read_roots("SSL_CERT_FILE", Path::new(&path)),
        None => Ok(Roots::mozilla()),
    }
}

fn read_roots(setting: &str, path: &Path) -> Result<Roots, String> {
    let unusable = |why: &str| format!("cannot use {}, the file for {setting}: {why}", path.display());
    let pem = std::fs::read(path).map_err(|error| unusable(&error.to_string()))?;
    let certificates = CertificateDer::pem_slice_iter(&pem).filter_map(Result::ok).collect();
    Roots::named(certificates).ok_or_else(|| unusable("it holds no PEM certificate"))
}

/// With the same cryptography as for agents.
fn connector(trust: Trust) -> Result<MakeRustlsConnect, String> {
    let shared = spine_agents::tls_config()?;
    let provider = shared.unversioned_rustls_crypto_provider().clone().ok_or("there is no provider of TLS")?;
    let verifier = Verifier { trust, algorithms: provider.signature_verification_algorithms };
    let mut config = rustls::ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|error| error.to_string())?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth();
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    Ok(MakeRustlsConnect::new(config))
}

#[cfg(test)]
mod tests {
    use super::Transport::{Plain, Tls};
    use super::*;

    #[test]
    fn another_host_gets_plain_text_only_when_a_mode_allows_it() {
        for own in ["127.0.0.1", "127.8.9.1", "::1", "::ffff:127.0.0.1"] {
            assert_eq!(transports(None, own.parse().unwrap()), [Tls, Plain], "{own}");
        }
        for other in ["10.0.0.5", "192.0.2.1", "2001:db8::1", "::ffff:10.0.0.5", "0.0.0.0"] {
            let other = other.parse().unwrap();
            assert_eq!(transports(None, other), [Tls], "{other}");
            assert_eq!(transports(Some(Mode::Prefer), other), [Tls, Plain], "{other}");
            assert_eq!(transports(Some(Mode::Disable), other), [Plain], "{other}");
        }
    }
}
