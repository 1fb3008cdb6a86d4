//! Ollama's own chat API.

use crate::file::Setting;
use spine_core::json::Json;

use super::{Completion, Model, Stop, count, instructions_with_schema, string, system_and_user};
use crate::error::Failure;
use crate::http::Request;
use crate::prompt::{Prompt, object};
use crate::schema::Adapted;

pub fn request(model: &Model, prompt: &Prompt<'_>, schema: &Adapted) -> Request {
    let options = object(|options| {
        for (setting, value) in &model.settings {
            match setting {
                Setting::Think => {}
                Setting::MaxTokens => options.raw("num_predict", value),
                _ => options.raw(setting.key(), value),
            }
        }
    });
    let body = object(|body| {
        body.string("model", &model.name);
        // `format` only becomes a grammar, which the model does not read.
        body.raw("messages", &system_and_user(&instructions_with_schema(prompt, schema), prompt));
        body.raw("stream", "false");
        // Otherwise Ollama drops part of a long prompt, before or during the answer, and does not say so.
        body.raw("truncate", "false");
        body.raw("shift", "false");
        body.raw("format", &schema.json);
        body.raw("options", &options);
        if let Some(think) = model.setting(Setting::Think) {
            body.raw("think", think);
        }
    });
    // Files written for OpenAI's clients name Ollama's `/v1`.
    let path = match model.endpoint.path.strip_suffix("/v1") {
        Some(root) => format!("{root}/api/chat"),
        None => model.endpoint.path_to("/api/chat"),
    };
    Request { url: model.endpoint.url(&path, None), headers: model.bearer().into_iter().collect(), body }
}

pub fn completion(body: Json<'_>) -> Option<Completion> {
    let finish_reason = string(body, "done_reason");
    let stop = match body.get("done").and_then(Json::as_bool) {
        Some(false) => Stop::Outage,
        _ => Stop::named(finish_reason.as_deref()),
    };
    Some(Completion {
        text: string(body.get("message")?, "content").unwrap_or_default(),
        stop,
        id: None,
        model: string(body, "model"),
        finish_reason,
        input_tokens: count(Some(body), "prompt_eval_count"),
        output_tokens: count(Some(body), "eval_count"),
    })
}

/// Refuses an answer from an Ollama that was free to cut the prompt. The body may be in any provider's form.
pub fn check_uncut(model: &Model, body: Json<'_>, completion: &Completion) -> Result<(), Failure> {
    if string(body, "system_fingerprint").as_deref() == Some("fp_ollama") {
        let why = "this server is Ollama, whose OpenAI route cuts a long prompt in silence";
        return Err(Failure::configuration(format!("{why}: write `provider: ollama`")));
    }
    // Versions from before `truncate` and `shift` ignore both, but their counts give them away.
    let Some(context) = model.setting(Setting::NumCtx).and_then(|tokens| tokens.parse::<i64>().ok()) else {
        return Ok(());
    };
    let read = completion.input_tokens.unwrap_or(0);
    let in_all = read.saturating_add(completion.output_tokens.unwrap_or(0));
    // The last token of an answer is never read back, so it needs no room.
    if read >= context || in_all > context + 1 {
        return Err(Failure::too_long(&format!("Ollama cut it to {context} tokens")));
    }
    Ok(())
}
