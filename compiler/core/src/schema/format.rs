//! The values of `format` that Spine enforces.

use std::net::{Ipv4Addr, Ipv6Addr};

use crate::diagnostic::{Code, Diagnostic};
use crate::document::Node;
use crate::shape::Scalar;
use crate::temporal::Unit;
use crate::{date, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Date,
    /// RFC 3339, which demands an offset.
    WithOffset(Unit),
    /// As FEEL has it.
    Feel(Unit),
    Email,
    Uuid,
    Uri,
}

impl Format {
    pub const ALL: [Self; 10] = [
        Self::Date,
        Self::WithOffset(Unit::DateTime),
        Self::WithOffset(Unit::Time),
        Self::Email,
        Self::Uuid,
        Self::Uri,
        Self::Feel(Unit::DateTime),
        Self::Feel(Unit::Time),
        Self::Feel(Unit::Duration),
        Self::Feel(Unit::Months),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Date => "date",
            Self::WithOffset(unit) => unit.name(),
            Self::Feel(unit) => {
                ["feel:time", "feel:date-time", "feel:days-time-duration", "feel:years-months-duration"][unit as usize]
            }
            Self::Email => "email",
            Self::Uuid => "uuid",
            Self::Uri => "uri",
        }
    }

    pub fn example(self) -> &'static str {
        match self {
            Self::Date => "2027-03-31",
            Self::WithOffset(unit) | Self::Feel(unit) => unit.example(),
            Self::Email => "name@example.com",
            Self::Uuid => "00000000-0000-4000-8000-000000000000",
            Self::Uri => "https://example.com/",
        }
    }

    /// The type of its values, unless they are just strings.
    pub(super) fn scalar(self) -> Option<Scalar> {
        match self {
            Self::Date => Some(Scalar::Date),
            Self::WithOffset(unit) | Self::Feel(unit) => Some(Scalar::Temporal(unit)),
            _ => None,
        }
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
            Self::WithOffset(unit) => unit.parse(text).is_some_and(|value| value.offset.is_some()),
            Self::Feel(unit) => unit.parse(text).is_some(),
            Self::Email => {
                text.rsplit_once('@').is_some_and(|(local, domain)| is_local_part(local) && is_mail_domain(domain))
            }
            Self::Uuid => text.len() == uuid::fmt::Hyphenated::LENGTH && uuid::Uuid::try_parse(text).is_ok(),
            Self::Uri => uri(text).is_some(),
        }
    }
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
