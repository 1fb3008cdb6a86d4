//! The way to a server. Agents, webhooks and traces all take it.

use std::env;

use ureq::ProxyProtocol;
use ureq::config::ConfigBuilder;
use ureq::tls::TlsConfig;
use ureq::typestate::AgentScope;

use super::proxy::{self, NamedProxy};
use super::{Address, tls};
use crate::error::Failure;

pub struct Route {
    proxy: Option<NamedProxy>,
    tls: TlsConfig,
}

impl Route {
    pub fn to(address: &Address) -> Result<Self, Failure> {
        let environment = |name: &str| Some(env::var_os(name)?.to_string_lossy().into_owned());
        let proxy = proxy::choose(address, environment).map_err(Failure::configuration)?;
        let is_proxy_https = proxy.as_ref().is_some_and(|named| named.proxy.protocol() == ProxyProtocol::Https);
        let tls = if address.is_https || is_proxy_https { tls::config()? } else { TlsConfig::default() };
        Ok(Self { proxy, tls })
    }

    /// The variable that names the proxy, if there is one on the way.
    pub fn proxy_variable(&self) -> Option<&'static str> {
        self.proxy.as_ref().map(|named| named.variable)
    }

    pub fn config(&self) -> ConfigBuilder<AgentScope> {
        ureq::Agent::config_builder()
            .http_status_as_error(false)
            // A redirect would carry keys and facts to an address that nobody named.
            .max_redirects(0)
            .proxy(self.proxy.as_ref().map(|named| named.proxy.clone()))
            .tls_config(self.tls.clone())
    }
}
