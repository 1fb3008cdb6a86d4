//! Which keys an agent's file may hold. None that bears on the answer is passed over.
//!
//! Other tools share the file, so its top level may hold their keys too. `model` and `instructions` may not.

use spine_core::diagnostic::{Code, Diagnostics};
use spine_core::document::{Entry, Keys, Node};
use spine_core::text;

use super::settings::Setting;

const AGENT_KEYS: [&str; 7] =
    ["name", "instructions", "model", "command", "response_format", "token_budget", "optional_context"];
const CONNECTION_KEYS: [&str; 5] = ["provider", "name", "endpoint", "api_key", "api_version"];
/// Keys of other tools for how a model is called, which cannot change its answer.
const OF_THE_CALL: [&str; 5] = ["keep_alive", "timeout", "max_retries", "stream", "auth_provider"];
/// A key of other tools that is one slip from a key of Spine's.
const LOOKALIKE: &str = "mode";

/// What other tools and providers call the things that bear on an answer, and what to do instead.
const FOREIGN: [(&[&str], &str); 10] = [
    (
        &["stop", "stop_sequences", "stop_words"],
        "remove it: a stop sequence could cut `125` to `1`, and the provider would call that a whole answer",
    ),
    (
        &["num_predict", "max_completion_tokens", "max_output_tokens", "max_new_tokens"],
        "write `max_tokens` under `model`",
    ),
    (&["context_length", "context_window", "context_size", "n_ctx"], "for Ollama, write `num_ctx` under `model`"),
    (
        &["thinking", "reasoning", "effort", "extended_thinking"],
        "write `reasoning_effort` under `model`, or for Ollama `think`",
    ),
    (&["base_url", "api_base"], "write `endpoint` under `model`"),
    (
        &[
            "options",
            "parameters",
            "params",
            "settings",
            "sampling",
            "model_settings",
            "model_kwargs",
            "model_config",
            "model_options",
            "model_params",
            "llm",
            "generation_config",
            "extra_body",
            "claude",
            "anthropic",
            "openai",
            "ollama",
        ],
        "write each of its settings directly under `model`",
    ),
    (
        &["system", "system_prompt", "system_message", "prompt", "template", "messages", "examples"],
        "put what the model should read in `instructions`",
    ),
    (&["format", "output_schema", "output_config"], "write the schema as the agent's `response_format`"),
    (
        &["tools", "tool_choice", "functions", "mcp_servers"],
        "remove it: a model is given no tools, so make an agent that needs them a `command`",
    ),
    (
        &["logit_bias", "verbosity", "typical_p", "mirostat", "repeat_last_n", "repetition_penalty"],
        "remove it, or make an agent that needs it a `command`",
    ),
];

pub(super) fn of_agent<'a>(node: &'a Node, report: &mut Diagnostics) -> Option<Keys<'a>> {
    let what = "the agent";
    for entry in unknown(node, &AGENT_KEYS, report)? {
        let absent = AGENT_KEYS.into_iter().filter(|key| node.get(key).is_none());
        let slip = text::nearest(&entry.key, absent).filter(|_| &*entry.key != LOOKALIKE);
        if let Some(meant) = slip {
            refuse(entry, what, format!("did you mean `{meant}`?"), report);
            continue;
        }
        if is_empty(&entry.value) {
            continue;
        }
        if let Some(key) = misplaced(entry) {
            refuse(entry, what, format!("write `{key}` under `model`"), report);
        } else if let Some(help) = foreign(entry) {
            refuse(entry, what, help.to_owned(), report);
        }
    }
    node.keys(what, &AGENT_KEYS, &mut Diagnostics::default())
}

pub(super) fn of_model<'a>(node: &'a Node, report: &mut Diagnostics) -> Option<Keys<'a>> {
    let settings = text::list(Setting::ALL.map(|setting| format!("`{}`", setting.key())));
    closed(node, "`model`", &model_keys(), &format!("remove it: the settings are {settings}"), report)
}

pub(super) fn of_instructions<'a>(node: &'a Node, report: &mut Diagnostics) -> Option<Keys<'a>> {
    closed(node, "`instructions`", &["inline", "file"], "remove it: only `inline` or `file` is read", report)
}

fn closed<'a>(
    node: &'a Node,
    what: &'a str,
    known: &[&str],
    otherwise: &str,
    report: &mut Diagnostics,
) -> Option<Keys<'a>> {
    for entry in unknown(node, known, report)? {
        if let Some(meant) = text::nearest(&entry.key, known.iter().copied()) {
            refuse(entry, what, format!("did you mean `{meant}`?"), report);
        } else if !is_empty(&entry.value) && !OF_THE_CALL.contains(&&*entry.key) {
            refuse(entry, what, foreign(entry).unwrap_or(otherwise).to_owned(), report);
        }
    }
    node.keys(what, known, &mut Diagnostics::default())
}

fn model_keys() -> Vec<&'static str> {
    CONNECTION_KEYS.into_iter().chain(Setting::ALL.map(Setting::key)).collect()
}

/// The key of `model` that this is, or the setting that it misspells or holds.
fn misplaced(entry: &Entry) -> Option<&'static str> {
    let settings = Setting::ALL.map(Setting::key);
    let held = || settings.into_iter().find(|key| entry.value.get(key).is_some());
    // Short names are one slip from other words, as `seed` is from `feed`.
    let misspelt = || text::nearest(&entry.key, settings.into_iter().filter(|key| key.len() > 6));
    model_keys().into_iter().find(|key| is_spelling(entry, key)).or_else(misspelt).or_else(held)
}

/// A `description`, or a key that starts with `x-`, is a note for people.
fn unknown<'a>(node: &'a Node, known: &[&str], report: &mut Diagnostics) -> Option<Vec<&'a Entry>> {
    let is_note = |key: &str| key == "description" || key.starts_with("x-");
    let entries = report.keep(node.entries())?;
    Some(entries.iter().filter(|entry| !known.contains(&&*entry.key) && !is_note(&entry.key)).collect())
}

fn foreign(entry: &Entry) -> Option<&'static str> {
    let (_, help) = FOREIGN.iter().find(|(keys, _)| keys.iter().any(|key| is_spelling(entry, key)))?;
    Some(help)
}

fn is_spelling(entry: &Entry, key: &str) -> bool {
    text::fold(&entry.key) == text::fold(key)
}

/// `tools: []` asks for nothing.
fn is_empty(value: &Node) -> bool {
    value.is_null() || value.items().is_ok_and(<[_]>::is_empty) || value.entries().is_ok_and(<[_]>::is_empty)
}

fn refuse(entry: &Entry, what: &str, help: String, report: &mut Diagnostics) {
    let message = format!("unknown key `{}` in {what}", text::clip(&entry.key));
    report.add(Code::UnknownKey, entry.key_span, message, help);
}
