//! Making a connection: each host in turn, each of its addresses, and each transport that its mode allows.

use std::net::IpAddr;
use std::time::Duration;

use tokio::time::timeout;
use tokio_postgres::config::{LoadBalanceHosts, SslMode, SslNegotiation, TargetSessionAttrs};
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::{Client, Config, NoTls, Socket};

use super::conninfo::ConnInfo;
use super::describe;
use super::hosts::{self, Host};
use super::tls::{self, Mode, Tls, Transport};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// The driver's errors have no kind, so this one is known by its words.
const NOT_OFFERED: &str = "server does not support TLS";

pub struct Connector {
    hosts: Vec<Host>,
    tls: Tls,
    /// All that is the same for every host.
    config: Config,
}

impl Connector {
    pub fn new(info: ConnInfo) -> Result<Self, String> {
        let mut info = info.with_variables()?;
        let hosts = hosts::take(&mut info)?;
        let tls = Tls::new(&mut info, !hosts.iter().all(Host::is_socket))?;
        if tls.mode == Some(Mode::VerifyFull) && hosts.iter().any(|host| host.name.is_empty()) {
            return Err("`sslmode=verify-full` needs a name to verify: give `host` as well as `hostaddr`".to_owned());
        }
        let is_given = |name| info.get(name).is_some();
        let wants_primary = hosts.len() > 1 && !is_given("target_session_attrs");
        let has_keepalive = is_given("keepalives_idle");
        // The driver has a name of its own for this one.
        let probes = info.take("keepalives_count").map(|count| count.parse());
        let mut config: Config = info.rest().parse().map_err(|error| describe(&error))?;
        if let Some(probes) = probes {
            config.keepalives_retries(probes.map_err(|_| "`keepalives_count` is a whole number")?);
        }
        if wants_primary {
            config.target_session_attrs(TargetSessionAttrs::ReadWrite);
        }
        if !has_keepalive {
            config.keepalives_idle(Duration::from_secs(15));
        }
        if config.get_tcp_user_timeout().is_none() {
            config.tcp_user_timeout(Duration::from_secs(30));
        }
        if config.get_application_name().is_none() {
            config.application_name("spine-server");
        }
        Ok(Self { hosts, tls, config })
    }

    /// For one address. The driver's own limit is only on opening the socket, which a frozen server still allows.
    pub fn patience(&self) -> Duration {
        self.config.get_connect_timeout().copied().unwrap_or(CONNECT_TIMEOUT)
    }

    /// The error has each failure. Hosts go by number in it, in case part of a password was taken for one.
    pub async fn connect(&self) -> Result<Client, String> {
        let mut hosts: Vec<(usize, &Host)> = (1..).zip(&self.hosts).collect();
        self.balance(&mut hosts);
        let mut failures = Vec::new();
        for (number, host) in hosts {
            match self.connect_to_host(host).await {
                Ok(client) => return Ok(client),
                Err(why) if self.hosts.len() == 1 => return Err(why),
                Err(why) => failures.push(format!("host {number}: {why}")),
            }
        }
        Err(failures.join("; "))
    }

    fn balance<T>(&self, choices: &mut [T]) {
        if self.config.get_load_balance_hosts() == LoadBalanceHosts::Random {
            choices.sort_by_cached_key(|_| getrandom::u64().unwrap_or_default());
        }
    }

    async fn connect_to_host(&self, host: &Host) -> Result<Client, String> {
        if host.is_socket() {
            let mut config = self.config.clone();
            config.host(&host.name).port(host.port).ssl_mode(SslMode::Disable);
            config.ssl_negotiation(SslNegotiation::Postgres);
            return self.in_time(open(&config, NoTls)).await;
        }
        let mut addresses = self.in_time(resolve(host)).await?;
        self.balance(&mut addresses);
        let mut failures = Vec::new();
        for address in addresses {
            match self.in_time(self.connect_to_address(host, address)).await {
                Ok(client) => return Ok(client),
                Err(why) => failures.push(why),
            }
        }
        failures.dedup();
        Err(failures.join("; "))
    }

    async fn connect_to_address(&self, host: &Host, address: IpAddr) -> Result<Client, String> {
        let name = if host.name.is_empty() { address.to_string() } else { host.name.clone() };
        let mut config = self.config.clone();
        config.host(name).hostaddr(address).port(host.port);
        let mut failures = Vec::new();
        for transport in tls::transports(self.tls.mode, address) {
            let opened = match (transport, &self.tls.connector) {
                (Transport::Plain, _) => open(config.ssl_mode(SslMode::Disable), NoTls).await,
                (Transport::Tls, Ok(connector)) => open(config.ssl_mode(SslMode::Require), connector.clone()).await,
                (Transport::Tls, Err(why)) => Err(why.clone()),
            };
            match opened {
                Ok(client) => return Ok(client),
                Err(why) => failures.push(why),
            }
        }
        failures.retain(|why| !why.ends_with(NOT_OFFERED));
        if failures.is_empty() {
            return Err(
                "PostgreSQL does not offer TLS: turn on its `ssl`, or for plain text, give `sslmode=disable`".into()
            );
        }
        failures.dedup();
        Err(failures.join(", and then: "))
    }

    async fn in_time<T>(&self, step: impl Future<Output = Result<T, String>>) -> Result<T, String> {
        let patience = self.patience();
        let late = |_| format!("no connection to PostgreSQL was made within {} seconds", patience.as_secs());
        timeout(patience, step).await.map_err(late)?
    }
}

async fn resolve(host: &Host) -> Result<Vec<IpAddr>, String> {
    if let Some(address) = host.address {
        return Ok(vec![address]);
    }
    let found = tokio::net::lookup_host((host.name.as_str(), host.port)).await;
    let found = found.map_err(|why| format!("cannot find PostgreSQL's host: {why}"))?;
    Ok(found.map(|socket| socket.ip()).collect())
}

async fn open<T>(config: &Config, tls: T) -> Result<Client, String>
where
    T: MakeTlsConnect<Socket, Stream: Send + 'static>,
{
    let (client, connection) = config.connect(tls).await.map_err(|error| describe(&error))?;
    tokio::spawn(connection);
    Ok(client)
}
