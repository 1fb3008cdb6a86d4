//! A language model behind a provider's API. Each provider writes a request and reads a response;
//! what a response is worth is judged once, for all of them.

mod anthropic;
mod completion;
mod key;
mod ollama;
mod openai;
mod settings;

use crate::file::Provider;
pub use completion::Completion;
pub use settings::Model;
use spine_core::json::{self, Json};
use spine_core::{limits, number};

use self::completion::Stop;
use self::key::Vendor;
use crate::agent::Limits;
use crate::error::{ErrorKind, Failure};
use crate::http::{Client, Reported, Retry};
use crate::prompt::{Prompt, object};
use crate::schema::{self, Adapted, Dialect};
use crate::secrets::Secrets;
use crate::trace::CallSpan;

impl Model {
    /// The answer, and the name of the model that gave it.
    pub fn ask(
        &self,
        prompt: &Prompt<'_>,
        limits: Limits,
        secrets: &Secrets,
        span: &CallSpan,
    ) -> Result<(String, String), Failure> {
        let schema = Adapted::new(prompt.schema(), self.dialect());
        let request = match self.provider {
            Provider::Anthropic => anthropic::request(self, prompt, &schema),
            Provider::OpenAi | Provider::Azure => openai::request(self, prompt, &schema),
            Provider::Ollama => ollama::request(self, prompt, &schema),
        };
        let more_room = if self.provider == Provider::Ollama { "`max_tokens` or `num_ctx`" } else { "`max_tokens`" };
        let mut last = None;
        let text = Client::new(&self.endpoint, &self.route, limits, secrets).post(&request, |body| {
            let completion = self.read(body, secrets)?;
            last.insert(completion).whole_text(more_room, secrets)
        });
        if let Some(completion) = &last {
            span.completed(completion, secrets);
        }
        let mut answer = schema.answer(text.map_err(|failure| self.with_help(failure))?);
        if self.provider == Provider::Anthropic {
            answer = schema::restore_letter_case(answer, prompt.schema());
        }
        let reported = last.and_then(|completion| completion.model).filter(|name| !name.trim().is_empty());
        let name = secrets.quote(reported.as_deref().unwrap_or(&self.name));
        Ok((answer, format!("{}/{name}", self.provider.name())))
    }

    fn dialect(&self) -> &'static Dialect {
        match self.provider {
            Provider::Anthropic => &Dialect::ANTHROPIC,
            Provider::OpenAi if self.name.starts_with("ft:") => &Dialect::OPENAI_FINE_TUNED,
            Provider::OpenAi => &Dialect::OPENAI,
            Provider::Azure => &Dialect::AZURE,
            Provider::Ollama => &Dialect::OLLAMA,
        }
    }

    /// A body in another form is a proxy's page or a dropped connection, and nothing that the model said.
    fn read(&self, body: &[u8], secrets: &Secrets) -> Result<Completion, (Failure, Retry)> {
        let malformed = |said: &str| {
            let message = format!("the reply is not in the form that `{}` gives", self.provider.name());
            (Failure::unreachable("malformed", message).saying(&secrets.quote(said)), Retry::Soon)
        };
        let body = str::from_utf8(body).map_err(|_| malformed("it is not UTF-8"))?;
        if body.trim().is_empty() {
            return Err((Failure::unreachable("empty", "the reply is empty"), Retry::Soon));
        }
        let tape = json::parse_to_depth(body, limits::DEPTH * 2).map_err(|_| malformed(body))?;
        let body = tape.root();
        // Gateways that have sent their 200 report a later failure in the body. OpenRouter may do so in the choice.
        let has_error = |part: &Json<'_>| part.get("error").is_some_and(|error| !error.is_null());
        if let Some(part) = [Some(body), openai::choice(body)].into_iter().flatten().find(has_error) {
            return Err(self.reported(&Reported::new(part, secrets)));
        }
        let completion = match self.provider {
            Provider::Anthropic => anthropic::completion(body),
            Provider::OpenAi | Provider::Azure => openai::completion(body),
            Provider::Ollama => ollama::completion(body),
        };
        let completion = completion.ok_or_else(|| malformed(&body.canonical()))?;
        ollama::check_uncut(self, body, &completion).map_err(|failure| (failure, Retry::Never))?;
        Ok(completion)
    }

    fn reported(&self, reported: &Reported) -> (Failure, Retry) {
        if let Some(failure) = reported.of_prompt() {
            return (failure, Retry::Never);
        }
        let failure = Failure::unreachable("server_error", format!("{} reported an error", self.endpoint.origin));
        let retry = if reported.is_out_of_quota() { Retry::Never } else { Retry::Soon };
        (failure.saying(&reported.said), retry)
    }

    fn with_help(&self, mut failure: Failure) -> Failure {
        if failure.kind == ErrorKind::OverBudget {
            let more_room = if self.provider == Provider::Ollama { "raise `num_ctx`" } else { "use a larger model" };
            failure.message += &format!(": {more_room}, or send fewer facts");
        }
        let had_no_key = self.key.is_none() && self.endpoint.basic_authorization.is_none();
        if let Some(vendor) = Vendor::of(self.provider).filter(|_| failure.is_unauthorized && had_no_key) {
            let why = format!("no key was sent, since {} goes only to its vendor", vendor.key);
            failure.message += &format!(" ({why}: give this endpoint its `api_key`)");
        }
        failure
    }
}

fn message(role: &str, content: &str) -> String {
    object(|message| {
        message.string("role", role);
        message.string("content", content);
    })
}

fn system_and_user(system: &str, prompt: &Prompt<'_>) -> String {
    format!("[{},{}]", message("system", system), message("user", prompt.facts))
}

/// The system prompt for a server that would not show the model the schema, and so its choices and descriptions.
fn instructions_with_schema(prompt: &Prompt<'_>, schema: &Adapted) -> String {
    let request = "Answer with one JSON value that satisfies this JSON Schema, with no code fence and no other text:";
    format!("{}\n\n{request}\n{}", prompt.instructions, schema.json)
}

fn string(object: Json<'_>, key: &str) -> Option<String> {
    object.get(key)?.as_str().map(Into::into)
}

fn count(object: Option<Json<'_>>, key: &str) -> Option<i64> {
    number::to_integer(object?.get(key)?.as_number()?)
}

/// The text blocks of a list, without the model's thinking.
fn text_blocks(blocks: Json<'_>) -> String {
    let is_text = |block: &Json<'_>| string(*block, "type").as_deref() == Some("text");
    blocks.items().filter(is_text).filter_map(|block| string(block, "text")).collect()
}
