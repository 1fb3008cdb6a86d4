//! The `model` of an agent's file, with its variables filled in and its defaults applied.

use spine_compiler::internal::agent::{ModelSettings, model_value};
use spine_core::json::ObjectWriter;
use ureq::tls::TlsConfig;

use crate::error::Failure;
use crate::http::{Endpoint, tls};
use crate::secrets::Secrets;
use crate::variables::fill_setting;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Provider {
    Anthropic,
    OpenAi,
    Azure,
    Ollama,
}

impl Provider {
    const ALL: [Self; 4] = [Self::Anthropic, Self::OpenAi, Self::Azure, Self::Ollama];

    pub fn name(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::OpenAi => "openai",
            Self::Azure => "azure_openai",
            Self::Ollama => "ollama",
        }
    }

    /// OpenTelemetry's `gen_ai.provider.name`.
    pub fn conventional_name(self) -> &'static str {
        if self == Self::Azure { "azure.ai.openai" } else { self.name() }
    }

    fn default_endpoint(self) -> &'static str {
        match self {
            Self::Anthropic => "https://api.anthropic.com",
            Self::OpenAi => "https://api.openai.com/v1",
            Self::Azure => "${AZURE_OPENAI_ENDPOINT}",
            Self::Ollama => "http://localhost:11434",
        }
    }

    /// Where a key comes from if the file gives none, and whether there must be one.
    fn default_key(self, endpoint: &Endpoint) -> Option<(&'static str, bool)> {
        match self {
            Self::Anthropic => Some(("${ANTHROPIC_API_KEY}", endpoint.host == "api.anthropic.com")),
            // A compatible server is someone else's, and must not be sent OpenAI's key.
            Self::OpenAi => (endpoint.host == "api.openai.com").then_some(("${OPENAI_API_KEY}", true)),
            Self::Azure => Some(("${AZURE_OPENAI_API_KEY}", true)),
            Self::Ollama => None,
        }
    }
}

/// Numbers are JSON text.
pub struct Model {
    pub provider: Provider,
    pub name: String,
    pub endpoint: Endpoint,
    pub temperature: Option<String>,
    pub top_p: Option<String>,
    pub max_tokens: Option<String>,
    pub(super) api_version: Option<String>,
    pub(super) key: Option<String>,
    pub(super) tls: Option<TlsConfig>,
}

impl Model {
    pub fn resolve(settings: &ModelSettings, secrets: &mut Secrets) -> Result<Self, Failure> {
        let optional = |key, template: &Option<String>| template.as_deref().map(|text| value(key, text)).transpose();
        let provider = value("provider", &settings.provider)?;
        let provider = Provider::ALL.into_iter().find(|known| known.name() == provider);
        let provider = provider.ok_or_else(|| Failure::configuration("`provider` is not one that this crate calls"))?;
        let url = fill_setting("endpoint", settings.endpoint.as_deref().unwrap_or(provider.default_endpoint()))?;
        let endpoint = Endpoint::parse(&url, secrets)?;
        let key = key(settings, provider, &endpoint, secrets)?;
        let api_version = optional("api_version", &settings.api_version)?;
        fit_for_header("api_version", api_version.as_deref().unwrap_or(""))?;
        Ok(Self {
            provider,
            name: value("name", &settings.name)?,
            temperature: optional("temperature", &settings.temperature)?,
            top_p: optional("top_p", &settings.top_p)?,
            max_tokens: optional("max_tokens", &settings.max_tokens)?,
            tls: endpoint.is_https.then(tls::config).transpose()?,
            endpoint,
            api_version,
            key,
        })
    }

    pub(super) fn bearer(&self) -> Option<(&'static str, String)> {
        self.key.as_ref().map(|key| ("authorization", format!("Bearer {key}")))
    }

    /// Only what the file sets is sent, since some models refuse each of these.
    pub(super) fn write_sampling(&self, max_tokens_key: &str, object: &mut ObjectWriter<'_>) {
        let settings = [("temperature", &self.temperature), ("top_p", &self.top_p), (max_tokens_key, &self.max_tokens)];
        for (key, number) in settings {
            if let Some(number) = number {
                object.raw(key, number);
            }
        }
    }
}

/// The message shows the template and not the value, which may be a key in the wrong variable.
fn value(key: &str, template: &str) -> Result<String, Failure> {
    model_value(key, &fill_setting(key, template)?.text)
        .map_err(|help| Failure::configuration(format!("`{key}` cannot be the value of {template}: {help}")))
}

fn key(
    settings: &ModelSettings,
    provider: Provider,
    endpoint: &Endpoint,
    secrets: &mut Secrets,
) -> Result<Option<String>, Failure> {
    let has_credentials = endpoint.basic_authorization.is_some();
    let filled = match (&settings.api_key, provider.default_key(endpoint)) {
        (Some(_), _) if has_credentials => {
            return Err(Failure::configuration("both `api_key` and `endpoint` hold credentials: remove one of them"));
        }
        (Some(template), _) => Some(fill_setting("api_key", template)?),
        (None, _) if has_credentials => None,
        (None, Some((template, true))) => Some(fill_setting("api_key", template)?),
        (None, Some((template, false))) => fill_setting("api_key", template).ok(),
        (None, None) => None,
    };
    let Some(filled) = filled else { return Ok(None) };
    // A key read from a file often ends in a newline.
    let key = filled.text.trim();
    fit_for_header("api_key", key)?;
    filled.values().chain([key]).for_each(|secret| secrets.add(secret));
    Ok(Some(key.to_owned()))
}

fn fit_for_header(key: &str, value: &str) -> Result<(), Failure> {
    match value.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        true => Ok(()),
        false => Err(Failure::configuration(format!("`{key}` holds a character that is not printable ASCII"))),
    }
}
