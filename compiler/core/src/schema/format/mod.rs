//! The values of `format` that Spine enforces.

mod encoded;
pub(crate) mod moments;
mod network;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use network::Interface;

use crate::diagnostic::{Code, Diagnostic};
use crate::document::Node;
use crate::shape::Scalar;
use crate::temporal::{Clock, Unit};
use crate::{date, text};

const LONGEST_REGEX: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Date,
    /// RFC 3339, which demands an offset.
    WithOffset(Unit),
    /// With no offset, and perhaps no seconds.
    Local(Unit),
    /// Local, or with an offset. It has no name, and follows from zod's pattern.
    AnyDateTime,
    /// As FEEL has it.
    Feel(Unit),
    /// ISO 8601, where years and months have fixed lengths.
    Duration,
    /// ISO 8601, with no years or months. It follows from zod's pattern.
    ExactDuration,
    Email,
    NamedEmail,
    Uri,
    MultiHostUri,
    Hostname,
    Ip,
    Ipv4,
    Ipv6,
    IpInterface,
    Ipv4Interface,
    Ipv6Interface,
    IpNetwork,
    Ipv4Network,
    Ipv6Network,
    Uuid,
    UuidVersion(usize),
    Base64,
    Base64Url,
    Jwt,
    CardNumber,
    Iban,
    Fraction,
    Regex,
    ZoneName,
}

/// Each format's name, and an example.
const NAMED: &[(&str, Format, &str)] = &[
    ("date", Format::Date, "2027-03-31"),
    ("date-time", Format::WithOffset(Unit::DateTime), "2027-03-31T09:30:00Z"),
    ("time", Format::WithOffset(Unit::Time), "09:30:00Z"),
    ("email", Format::Email, "name@example.com"),
    ("uuid", Format::Uuid, "00000000-0000-4000-8000-000000000000"),
    ("uri", Format::Uri, "https://example.com/"),
    ("duration", Format::Duration, "P1DT2H"),
    ("date-time-local", Format::Local(Unit::DateTime), "2027-03-31T09:30:00"),
    ("time-local", Format::Local(Unit::Time), "09:30:00"),
    ("feel:date-time", Format::Feel(Unit::DateTime), "2027-03-31T09:30:00Z"),
    ("feel:time", Format::Feel(Unit::Time), "09:30:00Z"),
    ("feel:days-time-duration", Format::Feel(Unit::Duration), "P1DT2H"),
    ("feel:years-months-duration", Format::Feel(Unit::Months), "P1Y2M"),
    ("name-email", Format::NamedEmail, "Name <name@example.com>"),
    ("multi-host-uri", Format::MultiHostUri, "postgres://a.example,b.example/db"),
    ("hostname", Format::Hostname, "example.com"),
    ("ipv4", Format::Ipv4, "192.0.2.1"),
    ("ipv6", Format::Ipv6, "2001:db8::1"),
    ("ipvanyaddress", Format::Ip, "192.0.2.1"),
    ("ipv4interface", Format::Ipv4Interface, "192.0.2.1/24"),
    ("ipv6interface", Format::Ipv6Interface, "2001:db8::1/32"),
    ("ipvanyinterface", Format::IpInterface, "192.0.2.1/24"),
    ("ipv4network", Format::Ipv4Network, "192.0.2.0/24"),
    ("ipv6network", Format::Ipv6Network, "2001:db8::/32"),
    ("ipvanynetwork", Format::IpNetwork, "192.0.2.0/24"),
    ("uuid1", Format::UuidVersion(1), "00000000-0000-1000-8000-000000000000"),
    ("uuid3", Format::UuidVersion(3), "00000000-0000-3000-8000-000000000000"),
    ("uuid4", Format::UuidVersion(4), "00000000-0000-4000-8000-000000000000"),
    ("uuid5", Format::UuidVersion(5), "00000000-0000-5000-8000-000000000000"),
    ("uuid6", Format::UuidVersion(6), "00000000-0000-6000-8000-000000000000"),
    ("uuid7", Format::UuidVersion(7), "00000000-0000-7000-8000-000000000000"),
    ("uuid8", Format::UuidVersion(8), "00000000-0000-8000-8000-000000000000"),
    ("base64", Format::Base64, "YQ=="),
    ("base64url", Format::Base64Url, "YWJj"),
    ("jwt", Format::Jwt, "eyJhbGciOiJIUzI1NiJ9.e30.c2ln"),
    ("credit_card", Format::CardNumber, "4242424242424242"),
    ("iban", Format::Iban, "GB82WEST12345698765432"),
    ("fraction", Format::Fraction, "3/4"),
    ("regex", Format::Regex, "^a+$"),
    ("zoneinfo", Format::ZoneName, "Europe/Paris"),
];

/// They say what a string is for, and any string will do.
const ANY_STRING: [&str; 5] = ["password", "binary", "path", "file-path", "directory-path"];

/// zod's names for a check that it also writes out as a pattern.
const SPELT_OUT: &str = "cidrv4 cidrv6 cuid cuid2 currency_code e164 emoji ends_with hex includes ksuid lowercase mac \
    nanoid starts_with ulid uppercase xid";

fn is_spelt_out(name: &str) -> bool {
    let is_hash = name.split_once('_').is_some_and(|(hash, encoding)| {
        ["md5", "sha1", "sha256", "sha384", "sha512"].contains(&hash)
            && ["hex", "base64", "base64url"].contains(&encoding)
    });
    is_hash || SPELT_OUT.split(' ').any(|known| known == name)
}

impl Format {
    fn entry(self) -> (&'static str, &'static str) {
        let named = if self == Self::ExactDuration { Self::Duration } else { self };
        let entry = NAMED.iter().find(|(_, format, _)| *format == named);
        entry.map_or(("date-time", "2027-03-31T09:30:00"), |&(name, _, example)| (name, example))
    }

    pub fn name(self) -> &'static str {
        self.entry().0
    }

    pub fn example(self) -> &'static str {
        self.entry().1
    }

    /// The type of its values, unless they are just strings.
    pub fn scalar(self) -> Option<Scalar> {
        match self {
            Self::Date => Some(Scalar::Date),
            Self::WithOffset(unit) | Self::Local(unit) | Self::Feel(unit) => Some(Scalar::Temporal(unit)),
            Self::AnyDateTime => Some(Scalar::Temporal(Unit::DateTime)),
            Self::Duration | Self::ExactDuration => Some(Scalar::Temporal(Unit::Duration)),
            _ => None,
        }
    }

    /// The clock that all its values are on.
    pub(super) fn clock(self) -> Option<Clock> {
        match self {
            Self::WithOffset(_) => Some(Clock::Offset),
            Self::Local(_) => Some(Clock::Local),
            _ => None,
        }
    }

    /// `None` for a name that asks no more than the keywords beside it do.
    pub(super) fn check(node: &Node, has_pattern: bool) -> Result<Option<Self>, Diagnostic> {
        let name = node.text()?;
        if let Some(&(_, format, _)) = NAMED.iter().find(|(known, ..)| *known == name) {
            return Ok(Some(format));
        }
        if ANY_STRING.contains(&name) || (has_pattern && is_spelt_out(name)) {
            return Ok(None);
        }
        let help = match text::nearest(name, NAMED.iter().map(|(known, ..)| *known)) {
            _ if is_spelt_out(name) => "add the `pattern` that zod writes beside it".to_owned(),
            Some(near) => format!("did you mean \"{near}\"? Any other needs a `pattern` in its place"),
            None => "remove it, and say what it allows with a `pattern`".to_owned(),
        };
        let message = format!("Spine does not enforce the `format` \"{name}\"");
        Err(Diagnostic::new(Code::UnsupportedKeyword, node.span, message, help))
    }

    /// What to do about a string that it refuses, if the example does not show it.
    pub(super) fn advice(self, text: &str) -> String {
        match self {
            Self::WithOffset(unit) if unit.parse(text).is_some() => {
                format!(": give it an offset, or make the `format` \"{}\"", Self::Local(unit).name())
            }
            Self::ExactDuration if moments::has_months(text) => {
                ": years and months have no fixed length, so send it in days or weeks".to_owned()
            }
            _ => String::new(),
        }
    }

    pub fn accepts(self, text: &str) -> bool {
        let interface = || Interface::parse(text);
        let network = || interface().filter(Interface::is_network);
        match self {
            Self::Date => date::parse(text).is_some(),
            // Only FEEL's own formats may name a zone.
            Self::WithOffset(_) | Self::Local(_) | Self::AnyDateTime if text.contains('@') => false,
            Self::WithOffset(unit) => unit.parse(text).is_some_and(|value| value.offset.is_some()),
            Self::Local(unit) => moments::parse(unit, text).is_some_and(|value| value.offset.is_none()),
            Self::AnyDateTime => moments::parse(Unit::DateTime, text).is_some(),
            Self::Feel(unit) => unit.parse(text).is_some(),
            Self::Duration => moments::parse(Unit::Duration, text).is_some(),
            Self::ExactDuration => !moments::has_months(text) && Self::Duration.accepts(text),
            Self::Email => network::is_email(text),
            Self::NamedEmail => network::is_named_email(text),
            Self::Uri => network::uri(text).is_some(),
            Self::MultiHostUri => network::is_multi_host_uri(text),
            Self::Hostname => network::is_hostname(text),
            Self::Ip => text.parse::<IpAddr>().is_ok(),
            Self::Ipv4 => text.parse::<Ipv4Addr>().is_ok(),
            Self::Ipv6 => text.parse::<Ipv6Addr>().is_ok(),
            Self::IpInterface => interface().is_some(),
            Self::Ipv4Interface => interface().is_some_and(|it| it.address.is_ipv4()),
            Self::Ipv6Interface => interface().is_some_and(|it| it.address.is_ipv6()),
            Self::IpNetwork => network().is_some(),
            Self::Ipv4Network => network().is_some_and(|it| it.address.is_ipv4()),
            Self::Ipv6Network => network().is_some_and(|it| it.address.is_ipv6()),
            Self::Uuid => encoded::uuid_version(text).is_some(),
            Self::UuidVersion(version) => encoded::uuid_version(text) == Some(version),
            Self::Base64 => encoded::is_base64(text),
            Self::Base64Url => encoded::is_base64_url(text),
            Self::Jwt => encoded::jwt(text).is_some(),
            Self::CardNumber => encoded::is_card_number(text),
            Self::Iban => encoded::is_iban(text),
            Self::Fraction => encoded::is_fraction(text),
            Self::Regex => text.len() <= LONGEST_REGEX && fancy_regex::Expr::parse_tree(text).is_ok(),
            Self::ZoneName => encoded::is_zone_name(text),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_format_takes_its_own_example() {
        for (name, format, example) in super::NAMED {
            assert!(format.accepts(example), "{name}");
        }
    }
}
