//! The proxy that the environment names for an address, by curl's rules.
//!
//! A proxy that cannot be used is an error, since going around it would send facts by a way that nobody chose.

use std::net::IpAddr;

use ureq::Proxy;
use ureq::http::Uri;

use super::Address;

/// What curl assumes of an `http://` proxy.
const USUAL_PORT: u16 = 1080;

pub struct NamedProxy {
    pub variable: &'static str,
    pub proxy: Proxy,
}

/// An error names the variable and never quotes it, since it may hold a password.
pub fn choose(to: &Address, environment: impl Fn(&str) -> Option<String>) -> Result<Option<NamedProxy>, String> {
    let set = |name: &'static str| {
        let value = environment(name).filter(|value| !value.trim().is_empty())?;
        Some((name, value))
    };
    let exceptions = ["no_proxy", "NO_PROXY"].into_iter().find_map(set);
    if to.is_loopback() || exceptions.is_some_and(|(_, list)| is_listed(to, &list)) {
        return Ok(None);
    }
    // Under CGI, a request's `Proxy` header sets HTTP_PROXY.
    let is_cgi = environment("REQUEST_METHOD").is_some();
    let variables: &[&str] = match to.is_https {
        true => &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
        false if is_cgi => &["http_proxy", "all_proxy", "ALL_PROXY"],
        false => &["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"],
    };
    let Some((variable, url)) = variables.iter().copied().find_map(set) else { return Ok(None) };
    let url = url.trim();
    let help = "name an http:// or https:// proxy, or add the host to NO_PROXY";
    let (scheme, rest) = url.split_once("://").unwrap_or(("http", url));
    if scheme.to_ascii_lowercase().starts_with("socks") {
        return Err(format!("{variable} names a SOCKS proxy, which is not supported: {help}"));
    }
    match parse(scheme, rest) {
        Some(proxy) => Ok(Some(NamedProxy { variable, proxy })),
        None => Err(format!("{variable} is not the URL of a proxy: {help}")),
    }
}

fn parse(scheme: &str, rest: &str) -> Option<Proxy> {
    let url: Uri = format!("{scheme}://{rest}").parse().ok()?;
    let address = Address::of(&url)?;
    let authority = url.authority()?;
    // A `/` in a password would make a host of the user's name.
    if rest.matches('@').count() != authority.as_str().matches('@').count() {
        return None;
    }
    if address.is_https || authority.port().is_some() {
        return Proxy::new(&url.to_string()).ok();
    }
    Proxy::new(&format!("http://{authority}:{USUAL_PORT}")).ok()
}

fn is_listed(address: &Address, list: &str) -> bool {
    let list = list.to_ascii_lowercase();
    list.split(|c: char| c == ',' || c.is_whitespace()).any(|entry| covers(entry, address))
}

fn covers(entry: &str, address: &Address) -> bool {
    if entry == "*" {
        return true;
    }
    let is_bare_ipv6 = entry.matches(':').count() > 1 && !entry.starts_with('[');
    let with_port = entry.strip_suffix(&format!(":{}", address.port)).filter(|_| !is_bare_ipv6);
    let entry = with_port.unwrap_or(entry);
    if let Some(ip) = address.ip() {
        return is_in_network(ip, entry).unwrap_or(false);
    }
    let domain = entry.strip_prefix("*.").unwrap_or(entry).trim_matches('.');
    !domain.is_empty() && address.is_within(domain)
}

/// `None` if the entry is no address or CIDR range of the same family.
fn is_in_network(ip: IpAddr, entry: &str) -> Option<bool> {
    let (network, prefix) = match entry.split_once('/') {
        Some((network, prefix)) => (network, Some(prefix.parse::<u32>().ok()?)),
        None => (entry, None),
    };
    let (width, shared_bits) = match (ip, network.trim_matches(['[', ']']).parse().ok()?) {
        (IpAddr::V4(ip), IpAddr::V4(network)) => (32, (ip.to_bits() ^ network.to_bits()).leading_zeros()),
        (IpAddr::V6(ip), IpAddr::V6(network)) => (128, (ip.to_bits() ^ network.to_bits()).leading_zeros()),
        _ => return None,
    };
    Some(shared_bits >= prefix.unwrap_or(width))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The proxy's host and port, `direct`, or the error.
    fn way(url: &str, variables: &[(&str, &str)]) -> String {
        let to = Address::of(&url.parse().unwrap()).unwrap();
        let environment = |name: &str| variables.iter().find(|set| set.0 == name).map(|set| set.1.to_owned());
        match choose(&to, environment) {
            Ok(Some(NamedProxy { proxy, .. })) => format!("{}:{}", proxy.host(), proxy.port()),
            Ok(None) => "direct".to_owned(),
            Err(why) => why,
        }
    }

    #[test]
    fn the_schemes_own_variable_wins_and_lower_case_first() {
        let https = [("https_proxy", "a:1"), ("HTTPS_PROXY", "b:1"), ("all_proxy", "c:1"), ("ALL_PROXY", "d:1")];
        let http = [("http_proxy", "a:1"), ("HTTP_PROXY", "b:1"), ("all_proxy", "c:1"), ("ALL_PROXY", "d:1")];
        for first in 0..4 {
            assert_eq!(way("https://model.test", &https[first..]), https[first].1);
            assert_eq!(way("http://model.test", &http[first..]), http[first].1);
        }
        assert_eq!(way("http://model.test", &https[..2]), "direct");
        assert_eq!(way("https://model.test", &http[..2]), "direct");
        assert_eq!(way("https://model.test", &[("https_proxy", ""), ("ALL_PROXY", "d:1")]), "d:1");
        assert_eq!(way("http://model.test", &[("HTTP_PROXY", "b:1"), ("REQUEST_METHOD", "GET")]), "direct");
    }

    #[test]
    fn a_proxy_needs_no_scheme_or_port() {
        for (typed, meant) in [
            ("proxy.test", "proxy.test:1080"),
            (" HTTP://me:p%40ss@proxy.test/ ", "proxy.test:1080"),
            ("https://proxy.test", "proxy.test:443"),
            ("me:secret@[fd00::1]:3128", "[fd00::1]:3128"),
        ] {
            assert_eq!(way("https://model.test", &[("https_proxy", typed)]), meant);
        }
    }

    #[test]
    fn a_proxy_that_cannot_be_used_is_refused_by_name_where_it_applies() {
        for (typed, why) in [
            ("socks5://me:secret@proxy.test", "names a SOCKS proxy"),
            ("SOCKS4a://proxy.test", "names a SOCKS proxy"),
            ("ftp://me:secret@proxy.test", "is not the URL"),
            ("http://proxy.test:99999", "is not the URL"),
            ("http://me:12/secret@proxy.test", "is not the URL"),
            ("a proxy", "is not the URL"),
        ] {
            let said = way("https://model.test", &[("HTTPS_PROXY", typed), ("ALL_PROXY", "d:1")]);
            assert!(said.starts_with(&format!("HTTPS_PROXY {why}")) && !said.contains("secret"), "{said}");
            assert_eq!(way("https://model.test", &[("ALL_PROXY", typed), ("NO_PROXY", "test")]), "direct");
        }
    }

    #[test]
    fn no_proxy_holds_domains_addresses_and_ranges() {
        for (list, host, is_direct) in [
            ("*", "model.test", true),
            ("a.test, model.test", "model.test", true),
            (" a.test\tMODEL.test ,", "Model.Test.", true),
            ("model.test", "eu.model.test", true),
            (".model.test.", "model.test", true),
            ("*.model.test", "eu.model.test", true),
            ("model.test", "mymodel.test", false),
            ("model", "model.test", false),
            (", .", "model.test", false),
            ("model.test:8080", "model.test:8080", true),
            ("model.test:8080", "model.test", false),
            ("192.0.2.7", "192.0.2.7", true),
            ("2.7", "192.0.2.7", false),
            ("a.test, 192.0.2.0/25", "192.0.2.127", true),
            ("192.0.2.0/25", "192.0.2.128", false),
            ("192.0.2.7/33", "192.0.2.7", false),
            ("192.0.2.0/24", "192.0.2.7.test", false),
            ("2001:DB8:0::1", "[2001:db8::1]", true),
            ("[2001:db8::1]:80", "[2001:db8::1]", true),
            ("2001:db8::1:80", "[2001:db8::1]", false),
            ("2001:db8::/33", "[2001:db8:7fff::1]", true),
            ("2001:db8::/33", "[2001:db8:8000::1]", false),
            ("::/0", "192.0.2.7", false),
            ("", "LOCALHOST", true),
            ("", "[::1]", true),
            ("", "localhost.test", false),
        ] {
            let way = way(&format!("http://{host}"), &[("ALL_PROXY", "d:1"), ("NO_PROXY", list)]);
            assert_eq!(way, if is_direct { "direct" } else { "d:1" }, "{host} in {list}");
        }
        let both = [("ALL_PROXY", "d:1"), ("no_proxy", "a.test"), ("NO_PROXY", "*")];
        assert_eq!(way("http://model.test", &both), "d:1");
    }
}
