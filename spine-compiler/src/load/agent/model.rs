//! The `model` of an agent.

use spine_core::diagnostic::{Code, Diagnostics};
use spine_core::document::Node;
use spine_core::{Decimal, number, text};

use super::{next_variable, open_keys};

const MODEL_KEYS: [&str; 8] =
    ["provider", "name", "endpoint", "api_key", "api_version", "temperature", "top_p", "max_tokens"];

/// Each value as it was typed.
#[derive(Clone)]
pub struct ModelSettings {
    pub provider: String,
    pub name: String,
    pub endpoint: Option<String>,
    pub api_key: Option<String>,
    pub api_version: Option<String>,
    pub temperature: Option<String>,
    pub top_p: Option<String>,
    pub max_tokens: Option<String>,
}

pub(super) fn check(node: &Node, report: &mut Diagnostics) -> Option<ModelSettings> {
    let keys = open_keys(node, "`model`", &MODEL_KEYS, report)?;
    let (provider, name) = (keys.required_text("provider", report), keys.required_text("name", report));
    for key in MODEL_KEYS {
        let Some((node, Ok(value))) = keys.get(key).map(|node| (node, node.text())) else { continue };
        if !value.trim().is_empty()
            && next_variable(value).is_none()
            && let Err(help) = model_value(key, value)
        {
            let code = if key == "provider" { Code::UnknownValue } else { Code::InvalidValue };
            report.add(code, node.span, format!("`{key}` cannot be `{}`", text::clip(value)), help);
        }
    }
    let [endpoint, api_key, api_version, temperature, top_p, max_tokens] =
        ["endpoint", "api_key", "api_version", "temperature", "top_p", "max_tokens"].map(|key| keys.text(key, report));
    let (provider, name) = (provider?, name?);
    Some(ModelSettings { provider, name, endpoint, api_key, api_version, temperature, top_p, max_tokens })
}

/// A value under `model` in its plain form, or what to write instead. One that holds a variable is checked at the call.
pub fn model_value(key: &str, value: &str) -> Result<String, String> {
    const PROVIDERS: [&str; 4] = ["anthropic", "openai", "azure_openai", "ollama"];
    let value = value.trim();
    let within = |low: i64, high: i64| {
        number::parse(value).ok().filter(|number| (Decimal::from(low)..=Decimal::from(high)).contains(number))
    };
    let (number, help) = match key {
        "provider" => {
            let known = PROVIDERS.into_iter().find(|known| text::fold(known) == text::fold(value));
            return known.map(str::to_owned).ok_or_else(|| text::suggest(value, PROVIDERS));
        }
        "temperature" => (within(0, 2), "write a number from 0 to 2"),
        "top_p" => (within(0, 1), "write a number from 0 to 1"),
        "max_tokens" => (within(1, i32::MAX.into()).filter(Decimal::is_integer), "write a whole number above 0"),
        _ => return Ok(value.to_owned()),
    };
    number.map(|number| number.normalize().to_string()).ok_or_else(|| help.to_owned())
}
