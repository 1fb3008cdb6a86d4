//! The `model` of an agent.

use spine_core::diagnostic::{Code, Diagnostics};
use spine_core::document::{Keys, Node};
use spine_core::text;

use super::settings::{Provider, Setting};
use super::{keys, next_variable};

/// Each value as it was typed. One that holds a variable is checked at the call.
#[derive(Clone)]
pub struct ModelSettings {
    pub provider: String,
    pub name: String,
    pub endpoint: Option<String>,
    pub api_key: Option<String>,
    pub api_version: Option<String>,
    pub settings: Vec<(Setting, String)>,
}

pub(super) fn check(node: &Node, report: &mut Diagnostics) -> Option<ModelSettings> {
    let keys = keys::of_model(node, report)?;
    let provider = keys.required_text("provider", report);
    let name = keys.required_text("name", report);
    let known_provider = check_value(&keys, "provider", Code::UnknownValue, Provider::parse, report);
    let mut settings = Vec::new();
    for setting in Setting::ALL {
        let key = setting.key();
        let Some(typed) = keys.text(key, report) else { continue };
        match known_provider.and_then(|provider| setting.refusal(provider)) {
            Some((message, help)) => report.add(Code::Unsupported, keys.span(key), message, help),
            None => _ = check_value(&keys, key, Code::InvalidValue, |typed| setting.value(typed), report),
        }
        settings.push((setting, typed));
    }
    let endpoint = keys.text("endpoint", report);
    let api_key = keys.text("api_key", report);
    let api_version = keys.text("api_version", report);
    Some(ModelSettings { provider: provider?, name: name?, endpoint, api_key, api_version, settings })
}

/// The value of a key, if it is sound and can be known before the call.
fn check_value<T>(
    keys: &Keys<'_>,
    key: &str,
    code: Code,
    parse: impl FnOnce(&str) -> Result<T, String>,
    report: &mut Diagnostics,
) -> Option<T> {
    let node = keys.get(key)?;
    let typed = node.text().ok()?;
    if typed.trim().is_empty() || next_variable(typed).is_some() {
        return None;
    }
    let message = || format!("`{key}` cannot be `{}`", text::clip(typed));
    parse(typed).map_err(|help| report.add(code, node.span, message(), help)).ok()
}
