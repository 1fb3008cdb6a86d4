//! Ollama's own chat API.

use spine_core::json::Json;

use super::{Completion, Model, Stop, count, string, system_and_user};
use crate::http::Request;
use crate::prompt::{Prompt, object};
use crate::schema::Adapted;

pub fn request(model: &Model, prompt: &Prompt<'_>, schema: &Adapted) -> Request {
    let body = object(|body| {
        body.string("model", &model.name);
        body.raw("messages", &system_and_user(prompt));
        body.raw("stream", "false");
        body.raw("format", &schema.json);
        body.raw("options", &object(|options| model.write_sampling("num_predict", options)));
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
    let stop = match finish_reason.as_deref() {
        Some("length") => Stop::Truncated,
        None | Some("stop") if body.get("done").and_then(Json::as_bool) != Some(false) => Stop::Finished,
        _ => Stop::Other,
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
