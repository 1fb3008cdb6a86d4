//! The part of a URL that decides who receives a request.

use std::net::IpAddr;

use ureq::http::Uri;

pub struct Address {
    pub is_https: bool,
    /// In lower case, with no brackets and no final dot.
    pub host: String,
    pub port: u16,
}

impl Address {
    /// `None` unless the URL is `http` or `https`, with a host, and with a sound port if it has one.
    pub fn of(url: &Uri) -> Option<Self> {
        let (is_https, usual_port) = match url.scheme_str()? {
            "https" => (true, 443),
            "http" => (false, 80),
            _ => return None,
        };
        let authority = url.authority()?;
        let has_port = authority.as_str().rsplit('@').next() != Some(authority.host());
        let port = if has_port { authority.port_u16()? } else { usual_port };
        let host = authority.host().trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase();
        if host.is_empty() {
            return None;
        }
        Some(Self { is_https, host, port })
    }

    pub fn ip(&self) -> Option<IpAddr> {
        self.host.parse().ok()
    }

    pub fn is_loopback(&self) -> bool {
        self.host == "localhost" || self.ip().is_some_and(|ip| ip.to_canonical().is_loopback())
    }

    /// Whether the host is this domain or one under it. The domain is in lower case.
    pub fn is_within(&self, domain: &str) -> bool {
        self.host.strip_suffix(domain).is_some_and(|front| front.is_empty() || front.ends_with('.'))
    }
}
