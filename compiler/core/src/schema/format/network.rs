//! The formats of addresses: of mail, of hosts and of resources.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::number;

const LONGEST_HOSTNAME: usize = 253;

/// An address with a mask, as in `10.0.0.1/8`. With none, it is a network of one.
pub struct Interface {
    pub address: IpAddr,
    host_bits: u32,
}

impl Interface {
    pub fn parse(text: &str) -> Option<Self> {
        let (address, mask) = text.split_once('/').map_or((text, None), |(address, mask)| (address, Some(mask)));
        let address: IpAddr = address.parse().ok()?;
        let width: u32 = if address.is_ipv4() { 32 } else { 128 };
        let host_bits = match mask {
            None => 0,
            Some(length) if number::is_digits(length) => width.checked_sub(length.parse().ok()?)?,
            Some(dotted) => {
                let mask = dotted.parse::<Ipv4Addr>().ok()?.to_bits();
                let is_whole = mask.leading_ones() + mask.trailing_zeros() == width;
                is_whole.then_some(mask.trailing_zeros())?
            }
        };
        Some(Self { address, host_bits })
    }

    /// Whether the address is the first of its network.
    pub fn is_network(&self) -> bool {
        let zeros = match self.address {
            IpAddr::V4(address) => address.to_bits().trailing_zeros(),
            IpAddr::V6(address) => address.to_bits().trailing_zeros(),
        };
        zeros >= self.host_bits
    }
}

/// RFC 1123, section 2.1.
pub fn is_hostname(text: &str) -> bool {
    let name = text.strip_suffix('.').unwrap_or(text);
    name.len() <= LONGEST_HOSTNAME && name.split('.').all(is_label)
}

fn is_label(label: &str) -> bool {
    (1..=63).contains(&label.len())
        && label.trim_matches('-') == label
        && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

pub fn is_email(text: &str) -> bool {
    text.rsplit_once('@').is_some_and(|(local, domain)| is_local_part(local) && is_mail_domain(domain))
}

/// An address alone, or in angle brackets after a name.
pub fn is_named_email(text: &str) -> bool {
    match text.strip_suffix('>').and_then(|rest| rest.rsplit_once('<')) {
        Some((name, address)) => !name.contains(char::is_control) && is_email(address),
        None => is_email(text),
    }
}

/// A URI whose authority is a list, as in `postgres://a:5432,b:5432/db`.
pub fn is_multi_host_uri(text: &str) -> bool {
    let Some((scheme, rest)) = text.split_once("://") else { return false };
    let (hosts, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    uri(&format!("{scheme}://{path}")).is_some() && hosts.split(',').all(|host| uri(&format!("s://{host}")).is_some())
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
    match domain.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(address) => {
            address.parse::<Ipv4Addr>().is_ok()
                || address.strip_prefix("IPv6:").is_some_and(|v6| v6.parse::<Ipv6Addr>().is_ok())
        }
        None => domain.split('.').all(is_label),
    }
}

/// RFC 3986, section 3.
pub fn uri(text: &str) -> Option<()> {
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
