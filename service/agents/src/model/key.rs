//! Which key a call carries. A vendor's variable goes unasked only to that vendor, over TLS.

use crate::file::Provider;

use crate::error::Failure;
use crate::http::{Address, Endpoint};
use crate::secrets::Secrets;
use crate::variables::fill_setting;

pub struct Vendor {
    /// The variable that its own tools read, as a template.
    pub key: &'static str,
    /// Only those that the vendor itself serves: anyone can run a server under `azure.com` or `azure-api.net`.
    domains: &'static [&'static str],
}

const ANTHROPIC: Vendor = Vendor { key: "${ANTHROPIC_API_KEY}", domains: &["api.anthropic.com"] };
const OPENAI: Vendor = Vendor { key: "${OPENAI_API_KEY}", domains: &["api.openai.com"] };
const AZURE: Vendor = Vendor {
    key: "${AZURE_OPENAI_API_KEY}",
    domains: &[
        "openai.azure.com",
        "cognitiveservices.azure.com",
        "services.ai.azure.com",
        "api.cognitive.microsoft.com",
        "openai.azure.us",
        "cognitiveservices.azure.us",
        "openai.azure.cn",
        "cognitiveservices.azure.cn",
    ],
};

impl Vendor {
    pub fn of(provider: Provider) -> Option<Self> {
        match provider {
            Provider::Anthropic => Some(ANTHROPIC),
            Provider::OpenAi => Some(OPENAI),
            Provider::Azure => Some(AZURE),
            Provider::Ollama => None,
        }
    }

    fn owns(&self, address: &Address) -> bool {
        self.domains.iter().any(|domain| address.is_within(domain))
    }

    pub fn is_at(&self, address: &Address) -> bool {
        self.owns(address) && address.is_https && address.port == 443
    }
}

pub fn resolve(
    api_key: Option<&str>,
    provider: Provider,
    endpoint: &Endpoint,
    secrets: &mut Secrets,
) -> Result<Option<String>, Failure> {
    if endpoint.basic_authorization.is_some() && api_key.is_some() {
        return Err(Failure::configuration("both `api_key` and `endpoint` hold credentials: remove one of them"));
    }
    let template = template(api_key, provider, &endpoint.address).map_err(Failure::configuration)?;
    let Some(template) = template.filter(|_| endpoint.basic_authorization.is_none()) else { return Ok(None) };
    let filled = fill_setting("api_key", template)?;
    // A key read from a file often ends in a newline.
    let key = filled.text.trim();
    fit_for_header("api_key", key)?;
    filled.values().chain([key]).for_each(|secret| secrets.add(secret));
    Ok(Some(key.to_owned()))
}

fn template<'a>(api_key: Option<&'a str>, provider: Provider, to: &Address) -> Result<Option<&'a str>, String> {
    if !to.is_https && !to.is_loopback() {
        for vendor in Provider::ALL.into_iter().filter_map(Vendor::of) {
            if vendor.owns(to) {
                return Err(format!("{} is only called over TLS: start `endpoint` with https://", to.host));
            }
            if api_key.is_some_and(|template| template.contains(vendor.key)) {
                return Err(format!("{} is only sent over TLS: start `endpoint` with https://", vendor.key));
            }
        }
    }
    let own_vendor = Vendor::of(provider).filter(|vendor| vendor.is_at(to));
    Ok(api_key.or(own_vendor.map(|vendor| vendor.key)))
}

pub fn fit_for_header(key: &str, value: &str) -> Result<(), Failure> {
    match value.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        true => Ok(()),
        false => Err(Failure::configuration(format!("`{key}` holds a character that is not printable ASCII"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sent(api_key: Option<&'static str>, provider: Provider, url: &str) -> Result<Option<&'static str>, String> {
        template(api_key, provider, &Address::of(&url.parse().unwrap()).unwrap())
    }

    #[test]
    fn a_vendors_variable_goes_to_that_vendor_alone() {
        for (owner, host, key) in [
            (Provider::Anthropic, "api.anthropic.com", ANTHROPIC.key),
            (Provider::OpenAi, "api.openai.com", OPENAI.key),
            (Provider::OpenAi, "eu.api.openai.com", OPENAI.key),
            (Provider::Azure, "claims.openai.azure.com", AZURE.key),
            (Provider::Azure, "claims.cognitiveservices.azure.us", AZURE.key),
        ] {
            for provider in Provider::ALL {
                let expected = Ok((provider == owner).then_some(key));
                assert_eq!(sent(None, provider, &format!("https://{host}/v1")), expected);
                assert_eq!(sent(None, provider, &format!("HTTPS://{}.:443", host.to_uppercase())), expected);
            }
            for url in ["https://HOST:8443", "https://HOST.test", "https://a.test/HOST", "https://HOST@a.test"] {
                assert_eq!(sent(None, owner, &url.replace("HOST", host)), Ok(None), "{url}");
            }
            let refusal = format!("{host} is only called over TLS: start `endpoint` with https://");
            assert_eq!(sent(None, owner, &format!("http://{host}:443")), Err(refusal));
        }
    }

    #[test]
    fn a_lookalike_gets_no_key() {
        for host in ["myapi.anthropic.com", "myapi.openai.com", "myopenai.azure.com", "a.cloudapp.azure.com"] {
            for provider in Provider::ALL {
                assert_eq!(sent(None, provider, &format!("https://{host}")), Ok(None));
            }
        }
    }

    #[test]
    fn a_vendors_variable_that_the_file_names_never_crosses_a_network_in_the_clear() {
        let named = Some(ANTHROPIC.key);
        assert_eq!(sent(named, Provider::Anthropic, "https://gateway.test"), Ok(named));
        assert_eq!(sent(named, Provider::Anthropic, "http://localhost:4000"), Ok(named));
        let refusal = sent(named, Provider::OpenAi, "http://gateway.test").unwrap_err();
        assert!(refusal.starts_with("${ANTHROPIC_API_KEY} is only sent over TLS"), "{refusal}");
        assert_eq!(sent(Some("${OURS}"), Provider::OpenAi, "http://vllm.test"), Ok(Some("${OURS}")));
    }
}
