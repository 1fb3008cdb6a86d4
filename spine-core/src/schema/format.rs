//! The values of `format` that Spine enforces.

use std::net::{Ipv4Addr, Ipv6Addr};

use crate::diagnostic::{Code, Diagnostic};
use crate::document::Node;
use crate::{date, number, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Date,
    DateTime,
    Email,
    Uuid,
    Uri,
}

impl Format {
    const ALL: [Self; 5] = [Self::Date, Self::DateTime, Self::Email, Self::Uuid, Self::Uri];

    pub fn name(self) -> &'static str {
        ["date", "date-time", "email", "uuid", "uri"][self as usize]
    }

    pub fn example(self) -> &'static str {
        [
            "2027-03-31",
            "2027-03-31T09:30:00Z",
            "name@example.com",
            "00000000-0000-4000-8000-000000000000",
            "https://example.com/",
        ][self as usize]
    }

    pub(super) fn check(node: &Node) -> Result<Self, Diagnostic> {
        let name = node.text()?;
        Self::ALL.into_iter().find(|format| format.name() == name).ok_or_else(|| {
            let help =
                format!("{}; any other needs a `pattern` in its place", text::suggest(name, Self::ALL.map(Self::name)));
            Diagnostic::new(
                Code::UnsupportedKeyword,
                node.span,
                format!("Spine does not enforce the `format` \"{name}\""),
                help,
            )
        })
    }

    pub fn accepts(self, text: &str) -> bool {
        match self {
            Self::Date => date::parse(text).is_some(),
            Self::DateTime => date_time(text).is_some(),
            Self::Email => {
                text.rsplit_once('@').is_some_and(|(local, domain)| is_local_part(local) && is_mail_domain(domain))
            }
            Self::Uuid => {
                text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
                    && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
            }
            Self::Uri => uri(text).is_some(),
        }
    }
}

/// RFC 3339, section 5.6.
fn date_time(text: &str) -> Option<()> {
    let two_digits = |digits: &str, most: i32| {
        digits.parse::<i32>().ok().filter(|&value| digits.len() == 2 && number::is_digits(digits) && value <= most)
    };
    let minutes = |clock: &str| {
        clock.split_once(':').and_then(|(hour, minute)| Some(two_digits(hour, 23)? * 60 + two_digits(minute, 59)?))
    };
    let (day, time) = text.split_once(['T', 't'])?;
    let (clock, zone) = time.split_at(time.find(['Z', 'z', '+', '-'])?);
    let offset = match zone.split_at(1) {
        ("Z" | "z", "") => 0,
        ("+", east) => minutes(east)?,
        ("-", west) => -minutes(west)?,
        _ => return None,
    };
    let (clock, fraction) = clock.split_once('.').unwrap_or((clock, "0"));
    let (clock, second) = clock.rsplit_once(':')?;
    let is_last_minute = (minutes(clock)? - offset).rem_euclid(24 * 60) == 24 * 60 - 1;
    two_digits(second, if is_last_minute { 60 } else { 59 })?;
    (date::parse(day).is_some() && number::is_digits(fraction)).then_some(())
}

/// RFC 5321, section 4.1.2.
fn is_local_part(local: &str) -> bool {
    let is_atom = |atom: &str| {
        !atom.is_empty()
            && atom.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-/=?^_`{|}~".contains(&byte))
    };
    match local.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(quoted) => {
            let unescaped = quoted.replace("\\\\", "").replace("\\\"", "");
            unescaped.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'"') && !unescaped.ends_with('\\')
        }
        None => local.split('.').all(is_atom),
    }
}

fn is_mail_domain(domain: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.trim_matches('-') == label
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    match domain.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(address) => {
            address.parse::<Ipv4Addr>().is_ok()
                || address.strip_prefix("IPv6:").is_some_and(|v6| v6.parse::<Ipv6Addr>().is_ok())
        }
        None => domain.split('.').all(is_label),
    }
}

/// RFC 3986, section 3.
fn uri(text: &str) -> Option<()> {
    let is_plain = |part: &str, extra: &[u8]| {
        let escapes_are_whole =
            part.split('%').skip(1).all(|after| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2);
        escapes_are_whole
            && part.bytes().all(|byte| {
                byte.is_ascii_alphanumeric() || b"-._~!$&'()*+,;=%".contains(&byte) || extra.contains(&byte)
            })
    };
    let (scheme, rest) = text.split_once(':')?;
    let is_scheme = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
    let (rest, fragment) = rest.split_once('#').unwrap_or((rest, ""));
    let (authority, path) =
        rest.strip_prefix("//").map_or(("", rest), |rest| rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len())));
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    let (host, port) = host.rsplit_once(':').filter(|(_, port)| !port.contains(']')).unwrap_or((host, ""));
    let is_host = match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(address) => address.parse::<Ipv6Addr>().is_ok(),
        None => is_plain(host, b""),
    };
    let is_port = port.bytes().all(|byte| byte.is_ascii_digit());
    (is_scheme && is_plain(user, b":") && is_host && is_port && is_plain(path, b":@/?") && is_plain(fragment, b":@/?"))
        .then_some(())
}
