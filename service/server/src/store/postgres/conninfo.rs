//! libpq's two ways to write a connection string, read into names and values.
//!
//! The driver has a parser, but it refuses `sslrootcert` and half the modes, and its errors can quote a password.
//! No error here quotes a value: a mistake in quoting can put part of a password in any of them.

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::str::Chars;

use percent_encoding::percent_decode_str;
use spine_core::text;

use crate::store::location::may_hold_password;

const SUPPORTED: &[&str] = &[
    "application_name",
    "channel_binding",
    "connect_timeout",
    "dbname",
    "host",
    "hostaddr",
    "keepalives",
    "keepalives_count",
    "keepalives_idle",
    "keepalives_interval",
    "keepalives_retries",
    "load_balance_hosts",
    "options",
    "password",
    "port",
    "sslmode",
    "sslnegotiation",
    "sslrootcert",
    "target_session_attrs",
    "tcp_user_timeout",
    "user",
];

/// The supported settings that a variable gives, if the string does not.
const VARIABLES: &[(&str, &str)] = &[
    ("channel_binding", "PGCHANNELBINDING"),
    ("sslmode", "PGSSLMODE"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslrootcert", "PGSSLROOTCERT"),
];

/// Settings that would protect a connection if libpq made it, so that they must not be ignored. Each has its
/// variable, and the values that ask for no more than Spine does anyway.
const UNSUPPORTED: &[(&str, Option<&str>, &[&str])] = &[
    ("gssencmode", Some("PGGSSENCMODE"), &["disable", "prefer"]),
    ("require_auth", Some("PGREQUIREAUTH"), &[]),
    ("requirepeer", Some("PGREQUIREPEER"), &[]),
    ("requiressl", Some("PGREQUIRESSL"), &["0"]),
    ("service", Some("PGSERVICE"), &[]),
    ("ssl_max_protocol_version", Some("PGSSLMAXPROTOCOLVERSION"), &["TLSv1.3"]),
    ("ssl_min_protocol_version", Some("PGSSLMINPROTOCOLVERSION"), &["TLSv1", "TLSv1.1", "TLSv1.2"]),
    ("sslcert", Some("PGSSLCERT"), &[]),
    ("sslcertmode", Some("PGSSLCERTMODE"), &["disable", "allow"]),
    ("sslcompression", Some("PGSSLCOMPRESSION"), &["0"]),
    ("sslcrl", Some("PGSSLCRL"), &[]),
    ("sslcrldir", Some("PGSSLCRLDIR"), &[]),
    ("sslkey", Some("PGSSLKEY"), &[]),
    ("sslpassword", None, &[]),
    ("sslsni", Some("PGSSLSNI"), &["1"]),
];

/// A variable's value, unless it is unset or empty.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
    Some(value.to_string_lossy().into_owned())
}

/// Of two values for one name, the later stands.
#[derive(Default)]
pub struct ConnInfo {
    values: BTreeMap<String, String>,
    /// From here on, what looks like a name may be the rest of a password that was not quoted.
    is_past_password: bool,
}

impl ConnInfo {
    /// `url` has no scheme.
    pub fn from_url(url: &str) -> Result<Self, String> {
        let mut info = Self::default();
        let (address, query) = split_off_query(url);
        let (credentials, address) = address.split_once('@').unwrap_or(("", address));
        if address.contains('@') {
            return Err("it has more than one `@`: in a name or a password, write `%40`".to_owned());
        }
        let (user, password) = credentials.split_once(':').unwrap_or((credentials, ""));
        let (servers, dbname) = address.split_once('/').unwrap_or((address, ""));
        let servers = servers.split(',').map(split_off_port).collect::<Result<Vec<_>, _>>()?;
        let (hosts, ports): (Vec<&str>, Vec<&str>) = servers.into_iter().unzip();
        let parts = [
            ("user", user),
            ("password", password),
            ("host", &hosts.join(",")),
            ("port", &ports.join(",")),
            ("dbname", dbname),
        ];
        for (name, value) in parts {
            if !value.is_empty() {
                info.set(name, decode(value)?)?;
            }
        }
        // The `@` has shown where that password ends.
        info.is_past_password = false;
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (name, value) = pair
                .split_once('=')
                .ok_or("after `?`, write `name=value&name=value`, and `%26` for a `&` in a value")?;
            info.set(&decode(name)?, decode(value)?)?;
        }
        Ok(info)
    }

    pub fn from_pairs(text: &str) -> Result<Self, String> {
        let mut info = Self::default();
        let mut chars = text.chars().peekable();
        loop {
            skip_spaces(&mut chars);
            if chars.peek().is_none() {
                return Ok(info);
            }
            let name: String = std::iter::from_fn(|| chars.next_if(|&c| c != '=' && !c.is_whitespace())).collect();
            skip_spaces(&mut chars);
            if chars.next() != Some('=') {
                return Err("write `name=value name=value`, with single quotes around a value that has spaces".into());
            }
            skip_spaces(&mut chars);
            info.set(&name, read_value(&mut chars)?)?;
        }
    }

    fn set(&mut self, name: &str, value: String) -> Result<(), String> {
        if !is_known(name) {
            let is_word = name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
            if self.is_past_password || !is_word {
                return Err("one of its settings is not known. It is not shown, since it may be part of a password: \
                    check the names, and quote or percent-encode the password"
                    .to_owned());
            }
            let suggestion = text::suggest(name, SUPPORTED.iter().copied());
            return Err(format!("the setting `{}` is not known: {suggestion}", text::clip(name)));
        }
        if name.ends_with("password") {
            self.is_past_password = true;
        } else if may_hold_password(&value) {
            // PostgreSQL would repeat it in its refusal.
            return Err(format!("`{name}` has a URL or a password in it: check the separators"));
        }
        self.values.insert(name.to_owned(), value);
        Ok(())
    }

    /// Adds what the variables say, and leaves only settings that are supported.
    pub fn with_variables(mut self) -> Result<Self, String> {
        for &(name, source) in VARIABLES {
            if let Some(value) = variable(source) {
                self.values.entry(name.to_owned()).or_insert(value);
            }
        }
        for &(name, source, harmless) in UNSUPPORTED {
            let asks_more = |value: &str| !value.is_empty() && !harmless.contains(&value);
            match (self.take(name), source) {
                (Some(value), _) if asks_more(&value) => return Err(format!("`{name}` is not supported: remove it")),
                (None, Some(source)) if variable(source).is_some_and(|value| asks_more(&value)) => {
                    return Err(format!("{source} sets `{name}`, which is not supported: run `unset {source}`"));
                }
                _ => {}
            }
        }
        Ok(self)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    pub fn take(&mut self, name: &str) -> Option<String> {
        self.values.remove(name)
    }

    /// Whatever has not been taken, for the driver to read.
    pub fn rest(self) -> String {
        let given = self.values.into_iter().filter(|(_, value)| !value.is_empty());
        let escaped = |value: String| value.replace('\\', "\\\\").replace('\'', "\\'");
        given.map(|(name, value)| format!("{name}='{}'", escaped(value))).collect::<Vec<_>>().join(" ")
    }
}

fn is_known(name: &str) -> bool {
    SUPPORTED.contains(&name) || UNSUPPORTED.iter().any(|(known, ..)| *known == name)
}

/// A `?` before an `@` is part of a password, unless a setting follows it.
fn split_off_query(url: &str) -> (&str, &str) {
    for (place, _) in url.match_indices('?') {
        let query = &url[place + 1..];
        if !query.contains('@') || query.split_once('=').is_some_and(|(name, _)| is_known(name)) {
            return (&url[..place], query);
        }
    }
    (url, "")
}

fn split_off_port(server: &str) -> Result<(&str, &str), &'static str> {
    let Some(bracketed) = server.strip_prefix('[') else {
        return Ok(server.split_once(':').unwrap_or((server, "")));
    };
    let parts = bracketed.split_once("]:").or_else(|| Some((bracketed.strip_suffix(']')?, "")));
    parts.ok_or("write an IPv6 address as `[::1]` or `[::1]:5432`")
}

fn decode(text: &str) -> Result<String, String> {
    let decoded = percent_decode_str(text).decode_utf8();
    decoded.map(String::from).map_err(|_| "a `%` in it does not encode UTF-8: for `%` itself, write `%25`".to_owned())
}

fn skip_spaces(chars: &mut Peekable<Chars<'_>>) {
    while chars.next_if(char::is_ascii_whitespace).is_some() {}
}

fn read_value(chars: &mut Peekable<Chars<'_>>) -> Result<String, &'static str> {
    let is_quoted = chars.next_if_eq(&'\'').is_some();
    let mut value = String::new();
    loop {
        match chars.next() {
            None if is_quoted => return Err("a single quote is not closed: inside a value, write `\\'`"),
            None => return Ok(value),
            Some('\'') if is_quoted => return Ok(value),
            Some(space) if space.is_ascii_whitespace() && !is_quoted => return Ok(value),
            Some('\\') => value.extend(chars.next()),
            Some(other) => value.push(other),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_read_into_its_settings() {
        for (url, settings) in [
            ("a%20b:p%40%27@db:6/x%2Fy", r"dbname='x/y' host='db' password='p@\'' port='6' user='a b'"),
            ("a:p/q?r@db", "host='db' password='p/q?r' user='a'"),
            ("[::1]:6,db,[::2]/x", "dbname='x' host='::1,db,::2' port='6,,'"),
            ("%2Frun%2Fpg/x", "dbname='x' host='/run/pg'"),
            ("db/x?host=/run/pg&user=a@b&dbname=y&", "dbname='y' host='/run/pg' user='a@b'"),
            ("db?password=p@q&ssl%6Dode=require", "host='db' password='p@q' sslmode='require'"),
        ] {
            assert_eq!(ConnInfo::from_url(url).unwrap().rest(), settings);
        }
    }

    #[test]
    fn pairs_may_be_spaced_quoted_escaped_and_repeated() {
        let pairs = r" host = a  password='p \'q\\' user=a\ b dbname='' host=b ";
        assert_eq!(ConnInfo::from_pairs(pairs).unwrap().rest(), r"host='b' password='p \'q\\' user='a b'");
    }
}
