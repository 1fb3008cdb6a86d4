//! A language model behind a provider's API. Each provider writes a request and reads a response;
//! what a response is worth is judged here, once.

mod anthropic;
mod ollama;
mod openai;
mod settings;

pub use settings::{Model, Provider};
use spine_core::json::{self, Json};
use spine_core::{limits, number};

use crate::agent::Limits;
use crate::error::Failure;
use crate::http::{self, Client};
use crate::prompt::{Prompt, object};
use crate::schema::{Adapted, Dialect};
use crate::secrets::Secrets;
use crate::trace::CallSpan;

/// A response, in no provider's terms.
pub struct Completion {
    text: String,
    stop: Stop,
    pub id: Option<String>,
    pub model: Option<String>,
    pub finish_reason: Option<String>,
    pub input_tokens: Option<i64>,
    pub output_tokens: Option<i64>,
}

enum Stop {
    Finished,
    Truncated,
    Refused(String),
    /// For a reason that does not promise a whole answer.
    Other,
}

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
        let (request, read): (_, fn(Json<'_>) -> Option<Completion>) = match self.provider {
            Provider::Anthropic => (anthropic::request(self, prompt, &schema), anthropic::completion),
            Provider::OpenAi | Provider::Azure => (openai::request(self, prompt, &schema), openai::completion),
            Provider::Ollama => (ollama::request(self, prompt, &schema), ollama::completion),
        };
        let body = Client::new(&self.endpoint, self.tls.as_ref(), limits, secrets).post(&request)?;
        let completion = self.read(&body, read, secrets)?;
        span.completed(&completion, secrets);
        let reported = completion.model.as_deref().filter(|name| !name.trim().is_empty()).unwrap_or(&self.name);
        let label = format!("{}/{}", self.provider.name(), secrets.quote(reported));
        Ok((schema.answer(completion.whole_text(secrets)?), label))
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
    fn read(
        &self,
        body: &[u8],
        read: fn(Json<'_>) -> Option<Completion>,
        secrets: &Secrets,
    ) -> Result<Completion, Failure> {
        let malformed = |said: &str| {
            let message = format!("the reply is not in the form that `{}` gives", self.provider.name());
            Failure::unreachable("malformed", message).saying(&secrets.quote(said))
        };
        let body = str::from_utf8(body).map_err(|_| malformed("it is not UTF-8"))?;
        if body.trim().is_empty() {
            return Err(Failure::unreachable("empty", "the reply is empty"));
        }
        let tape = json::parse_to_depth(body, limits::DEPTH * 2).map_err(|_| malformed(body))?;
        // Gateways that have sent their 200 report a later failure in the body.
        if tape.root().get("error").is_some_and(|error| !error.is_null()) {
            let failure = Failure::unreachable("server_error", format!("{} reported an error", self.endpoint.origin));
            return Err(failure.saying(&secrets.quote(&http::error_message(tape.root()))));
        }
        read(tape.root()).ok_or_else(|| malformed(&tape.root().canonical()))
    }
}

impl Completion {
    /// A truncated answer is refused even if it parses: `12` is the start of `125`.
    fn whole_text(self, secrets: &Secrets) -> Result<String, Failure> {
        let reason = secrets.quote(self.finish_reason.as_deref().unwrap_or("no reason given"));
        match self.stop {
            Stop::Finished => Ok(self.text),
            Stop::Refused(why) => Err(http::refusal(&secrets.quote(&why))),
            Stop::Truncated => {
                let help = "raise `max_tokens`, or send fewer facts";
                Err(Failure::unusable("truncated", format!("the answer was truncated ({reason}): {help}")))
            }
            Stop::Other => Err(Failure::unusable("unfinished", format!("the model did not finish ({reason})"))),
        }
    }
}

fn message(role: &str, content: &str) -> String {
    object(|message| {
        message.string("role", role);
        message.string("content", content);
    })
}

fn system_and_user(prompt: &Prompt<'_>) -> String {
    format!("[{},{}]", message("system", prompt.instructions), message("user", prompt.facts))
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
