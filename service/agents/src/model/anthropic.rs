//! Anthropic's Messages API.

use crate::file::Setting;
use spine_core::json::Json;

use super::{Completion, Model, Stop, count, instructions_with_schema, message, string, text_blocks};
use crate::http::Request;
use crate::prompt::{Prompt, object};
use crate::schema::Adapted;

const VERSION: &str = "2026-10-21";
/// The last version that takes these settings.
const VERSION_WITH_SAMPLING: &str = "2023-06-01";
const SAMPLING: [Setting; 3] = [Setting::Temperature, Setting::TopP, Setting::TopK];
/// The API has no default of its own. Thinking counts against it.
const MAX_TOKENS: &str = "8192";

pub fn request(model: &Model, prompt: &Prompt<'_>, schema: &Adapted) -> Request {
    let effort = model.setting(Setting::ReasoningEffort);
    let output_config = object(|config| {
        if schema.is_strict {
            config.raw("format", &format!(r#"{{"type":"json_schema","schema":{}}}"#, schema.json));
        }
        if let Some(effort) = effort {
            config.raw("effort", effort);
        }
    });
    let body = object(|body| {
        body.string("model", &model.name);
        body.raw("messages", &format!("[{}]", message("user", prompt.facts)));
        if schema.is_strict {
            body.string("system", prompt.instructions);
        } else {
            // There is no lenient mode, and newer models refuse to be forced to call a tool.
            body.string("system", &instructions_with_schema(prompt, schema));
        }
        if schema.is_strict || effort.is_some() {
            body.raw("output_config", &output_config);
        }
        for (setting, value) in model.settings.iter().filter(|(setting, _)| *setting != Setting::ReasoningEffort) {
            body.raw(setting.key(), value);
        }
        if model.setting(Setting::MaxTokens).is_none() {
            body.raw("max_tokens", MAX_TOKENS);
        }
    });
    let samples = SAMPLING.into_iter().any(|setting| model.setting(setting).is_some());
    let version = model.api_version.as_deref().unwrap_or(if samples { VERSION_WITH_SAMPLING } else { VERSION });
    let mut headers = vec![("anthropic-version", version.to_owned())];
    headers.extend(model.key.clone().map(|key| ("x-api-key", key)));
    Request { url: model.endpoint.url(&model.endpoint.path_to("/v1/messages"), None), headers, body }
}

pub fn completion(body: Json<'_>) -> Option<Completion> {
    let text = text_blocks(body.get("content")?);
    let finish_reason = string(body, "stop_reason");
    let stop = match finish_reason.as_deref() {
        Some("refusal") => {
            let explanation = body.get("stop_details").and_then(|details| string(details, "explanation"));
            Stop::Refused(explanation.unwrap_or_else(|| text.clone()))
        }
        other => Stop::named(other),
    };
    let usage = body.get("usage");
    // OpenTelemetry counts cached tokens as input, and Anthropic does not.
    let inputs = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
    Some(Completion {
        text,
        stop,
        id: string(body, "id"),
        model: string(body, "model"),
        finish_reason,
        input_tokens: inputs.into_iter().filter_map(|key| count(usage, key)).reduce(i64::saturating_add),
        output_tokens: count(usage, "output_tokens"),
    })
}
