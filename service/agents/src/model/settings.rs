//! The `model` of an agent's file, with its variables filled in and its defaults applied.

use crate::file::{ModelSettings, Provider, Setting};

use super::key::{self, Vendor};
use crate::error::Failure;
use crate::http::{Endpoint, Route};
use crate::secrets::Secrets;
use crate::variables::fill_setting;

pub struct Model {
    pub provider: Provider,
    pub name: String,
    pub endpoint: Endpoint,
    /// Each with its value as JSON. Only what the file sets is sent, since some models refuse each of them.
    pub(super) settings: Vec<(Setting, String)>,
    pub(super) api_version: Option<String>,
    pub(super) key: Option<String>,
    pub(super) route: Route,
}

impl Model {
    pub fn resolve(file: &ModelSettings, secrets: &mut Secrets) -> Result<Self, Failure> {
        let provider = value("provider", &file.provider, Provider::parse)?;
        let url = fill_setting("endpoint", file.endpoint.as_deref().unwrap_or(default_endpoint(provider)))?;
        let endpoint = Endpoint::parse(&url, secrets)?;
        let key = key::resolve(file.api_key.as_deref(), provider, &endpoint, secrets)?;
        let api_version = file.api_version.as_deref().map(|version| text("api_version", version)).transpose()?;
        key::fit_for_header("api_version", api_version.as_deref().unwrap_or(""))?;
        let mut settings = Vec::new();
        for &(setting, ref template) in &file.settings {
            if let Some((message, help)) = setting.refusal(provider) {
                return Err(Failure::configuration(format!("{message}: {help}")));
            }
            settings.push((setting, value(setting.key(), template, |typed| setting.value(typed))?));
        }
        let name = text("name", &file.name)?;
        let route = Route::to(&endpoint.address)?;
        Ok(Self { provider, name, endpoint, settings, api_version, key, route })
    }

    pub fn setting(&self, wanted: Setting) -> Option<&str> {
        let (_, value) = self.settings.iter().find(|(setting, _)| *setting == wanted)?;
        Some(value)
    }

    pub(super) fn is_at_vendor(&self) -> bool {
        Vendor::of(self.provider).is_some_and(|vendor| vendor.is_at(&self.endpoint.address))
    }

    pub(super) fn bearer(&self) -> Option<(&'static str, String)> {
        self.key.as_ref().map(|key| ("authorization", format!("Bearer {key}")))
    }
}

fn default_endpoint(provider: Provider) -> &'static str {
    match provider {
        Provider::Anthropic => "https://api.anthropic.com",
        Provider::OpenAi => "https://api.openai.com/v1",
        Provider::Azure => "${AZURE_OPENAI_ENDPOINT}",
        Provider::Ollama => "http://localhost:11434",
    }
}

fn text(key: &str, template: &str) -> Result<String, Failure> {
    Ok(fill_setting(key, template)?.text.trim().to_owned())
}

/// The message shows the template and not the value, which may be a key in the wrong variable.
fn value<T>(key: &str, template: &str, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T, Failure> {
    parse(&text(key, template)?)
        .map_err(|help| Failure::configuration(format!("`{key}` cannot be the value of {template}: {help}")))
}
