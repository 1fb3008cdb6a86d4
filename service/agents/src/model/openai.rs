//! Chat Completions, as OpenAI, compatible servers and Azure serve it.

use crate::file::{Provider, Setting};
use spine_core::json::Json;

use super::{Completion, Model, Stop, count, instructions_with_schema, string, system_and_user, text_blocks};
use crate::http::Request;
use crate::prompt::{Prompt, object};
use crate::schema::Adapted;
use crate::secrets::url_encoded;

pub fn request(model: &Model, prompt: &Prompt<'_>, schema: &Adapted) -> Request {
    let format = object(|format| {
        format.string("name", "answer");
        format.raw("strict", if schema.is_strict { "true" } else { "false" });
        format.raw("schema", &schema.json);
    });
    // Reasoning models refuse `max_tokens`, and Azure's older versions know nothing else.
    let is_old = model.provider == Provider::Azure && dated_version(model).is_some_and(|version| version < "2024-09");
    // llama.cpp and vLLM only make a grammar of the schema, which the model does not read.
    let system = match model.provider == Provider::Azure || model.is_at_vendor() {
        true => prompt.instructions.to_owned(),
        false => instructions_with_schema(prompt, schema),
    };
    let body = object(|body| {
        body.string("model", &model.name);
        body.raw("messages", &system_and_user(&system, prompt));
        body.raw("response_format", &format!(r#"{{"type":"json_schema","json_schema":{format}}}"#));
        for (setting, value) in &model.settings {
            match setting {
                Setting::MaxTokens if !is_old => body.raw("max_completion_tokens", value),
                _ => body.raw(setting.key(), value),
            }
        }
    });
    let (url, key) = match model.provider {
        Provider::Azure => (azure_url(model), model.key.clone().map(|key| ("api-key", key))),
        _ => {
            let route = if model.endpoint.path.is_empty() { "/v1/chat/completions" } else { "/chat/completions" };
            (model.endpoint.url(&model.endpoint.path_to(route), None), model.bearer())
        }
    };
    Request { url, headers: key.into_iter().collect(), body }
}

fn dated_version(model: &Model) -> Option<&str> {
    model.api_version.as_deref().filter(|version| version.starts_with(|c: char| c.is_ascii_digit()))
}

/// A dated version has the deployment in its path. The `v1` API has it in the body, as `model`.
fn azure_url(model: &Model) -> String {
    let endpoint = &model.endpoint;
    let route = match dated_version(model) {
        _ if endpoint.path.contains("/deployments/") || endpoint.path.contains("/openai/v1") => {
            "/chat/completions".to_owned()
        }
        Some(_) => format!("/openai/deployments/{}/chat/completions", url_encoded(&model.name)),
        None => "/openai/v1/chat/completions".to_owned(),
    };
    let path = endpoint.path_to(&route);
    let has_version = endpoint.query.as_ref().is_some_and(|query| query.contains("api-version="));
    let version = dated_version(model).filter(|_| !has_version && !path.contains("/openai/v1"));
    endpoint.url(&path, version.map(|version| format!("api-version={}", url_encoded(version))).as_deref())
}

pub fn choice(body: Json<'_>) -> Option<Json<'_>> {
    body.get("choices")?.items().next()
}

pub fn completion(body: Json<'_>) -> Option<Completion> {
    let choice = choice(body)?;
    let message = choice.get("message");
    let finish_reason = string(choice, "finish_reason");
    let refusal = message.and_then(|message| string(message, "refusal")).filter(|refusal| !refusal.is_empty());
    let stop = match refusal {
        Some(refusal) if finish_reason.as_deref() != Some("error") => Stop::Refused(refusal),
        _ => Stop::named(finish_reason.as_deref()),
    };
    let content = message.and_then(|message| message.get("content"));
    Some(Completion {
        text: content.map(|text| text.as_str().map_or_else(|| text_blocks(text), Into::into)).unwrap_or_default(),
        stop,
        id: string(body, "id"),
        model: string(body, "model"),
        finish_reason,
        input_tokens: count(body.get("usage"), "prompt_tokens"),
        output_tokens: count(body.get("usage"), "completion_tokens"),
    })
}
