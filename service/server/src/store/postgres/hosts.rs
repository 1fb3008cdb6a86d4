//! The servers that a connection string lists.

use std::net::IpAddr;

use super::conninfo::ConnInfo;

const DEFAULT_PORT: u16 = 5432;

pub struct Host {
    /// A name, an address, or the folder of a Unix socket. It may be empty if there is an `address`.
    pub name: String,
    /// From `hostaddr`. The name is then only for the certificate.
    pub address: Option<IpAddr>,
    pub port: u16,
}

impl Host {
    pub fn is_socket(&self) -> bool {
        cfg!(unix) && self.address.is_none() && self.name.starts_with('/')
    }
}

/// Takes `host`, `hostaddr` and `port` out of `info`. Each is a list.
pub fn take(info: &mut ConnInfo) -> Result<Vec<Host>, &'static str> {
    let names = take_list(info, "host");
    let addresses = take_list(info, "hostaddr");
    let ports = take_list(info, "port");
    let count = names.len().max(addresses.len()).max(1);
    if !names.is_empty() && !addresses.is_empty() && names.len() != addresses.len() {
        return Err("give as many in `hostaddr` as in `host`");
    }
    if ports.len() > 1 && ports.len() != count {
        return Err("give one `port`, or one for each host");
    }
    let mut hosts = Vec::new();
    for place in 0..count {
        let name = names.get(place).cloned().unwrap_or_default();
        let address = match addresses.get(place).map(String::as_str) {
            None | Some("") => None,
            Some(address) => Some(address.parse().map_err(|_| "`hostaddr` must be an IP address")?),
        };
        let port = match ports.get(place).or(ports.first()).map(String::as_str) {
            None | Some("") => DEFAULT_PORT,
            Some(port) => port.parse().map_err(|_| "`port` must be a number, up to 65535")?,
        };
        if name.is_empty() && address.is_none() {
            return Err("it names no host: add one, or for a Unix socket, its folder, as `host=/var/run/postgresql`");
        }
        hosts.push(Host { name, address, port });
    }
    Ok(hosts)
}

fn take_list(info: &mut ConnInfo, name: &str) -> Vec<String> {
    let list = info.take(name).filter(|list| !list.is_empty());
    list.iter().flat_map(|list| list.split(',')).map(str::to_owned).collect()
}
