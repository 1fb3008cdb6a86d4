//! A server's address, with its credentials kept apart from what may be shown.

use crate::file::names_a_key;
use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use ureq::http::Uri;

use super::Address;
use crate::error::Failure;
use crate::secrets::Secrets;
use crate::variables::Filled;

pub struct Endpoint {
    pub address: Address,
    /// With no slash at its end.
    pub path: String,
    /// The scheme, host and port, which is all that a message shows.
    pub origin: String,
    pub query: Option<String>,
    /// The `Authorization` header for a URL's `user:password@`.
    pub basic_authorization: Option<String>,
}

impl Endpoint {
    pub fn parse(url: &Filled, secrets: &mut Secrets) -> Result<Self, Failure> {
        // The URL is not quoted: where it is malformed, its credentials cannot be told from the rest.
        let malformed = || {
            let help = "write one such as `https://host/v1`, with any punctuation in a password percent-encoded";
            Failure::configuration(format!("`endpoint` is not an http or https URL: {help}"))
        };
        let text = url.text.trim();
        let uri: Uri = text.parse().map_err(|_| malformed())?;
        let (Some(scheme @ ("http" | "https")), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
            return Err(malformed());
        };
        // A `/`, `?` or `#` in a password would end the authority early, and make a host of what came before.
        if text.matches('@').count() != authority.as_str().matches('@').count() {
            return Err(malformed());
        }
        let (credentials, host_and_port) = match authority.as_str().rsplit_once('@') {
            Some((credentials, rest)) => (Some(credentials), rest),
            None => (None, authority.as_str()),
        };
        note_secrets(url, uri.query().unwrap_or(""), secrets);
        Ok(Self {
            address: Address::of(&uri).ok_or_else(malformed)?,
            path: uri.path().trim_end_matches('/').to_owned(),
            origin: format!("{scheme}://{host_and_port}"),
            query: uri.query().filter(|query| !query.is_empty()).map(str::to_owned),
            basic_authorization: credentials.map(|credentials| basic_authorization(credentials, secrets)),
        })
    }

    /// The path with `route` after it. People paste any part of a route, so what is there is not repeated.
    pub fn path_to(&self, route: &str) -> String {
        let mut splits = route.match_indices('/').map(|(at, _)| at).chain([route.len()]).rev();
        let present = splits.find(|&at| self.path.ends_with(&route[..at])).unwrap_or(0);
        format!("{}{}", self.path, &route[present..])
    }

    pub fn url(&self, path: &str, parameter: Option<&str>) -> String {
        let query: Vec<_> = self.query.as_deref().into_iter().chain(parameter).collect();
        let mark = if query.is_empty() { "" } else { "?" };
        format!("{}{path}{mark}{}", self.origin, query.join("&"))
    }
}

fn note_secrets(url: &Filled, query: &str, secrets: &mut Secrets) {
    for (name, value) in query.split('&').filter_map(|pair| pair.split_once('=')) {
        if names_a_key(name) || matches!(name, "code" | "sig") {
            secrets.add(value);
        }
    }
    let credentials_end = url.text.rfind('@').unwrap_or(0);
    let query_start = url.text.find('?').unwrap_or(url.text.len());
    for place in &url.places {
        if place.end <= credentials_end {
            secrets.add(&url.text[place.clone()]);
        } else if place.start > query_start {
            secrets.add_doubtful(&url.text[place.clone()]);
        }
    }
}

fn basic_authorization(credentials: &str, secrets: &mut Secrets) -> String {
    let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
    let encoded = BASE64_STANDARD.encode(percent_decode_str(&format!("{user}:{password}")).collect::<Vec<_>>());
    // With no password, the user is the token.
    secrets.add(if password.is_empty() { user } else { password });
    secrets.add_doubtful(user);
    secrets.add(&encoded);
    format!("Basic {encoded}")
}
