//! What becomes of a case at each step of its run. Nothing here touches the database.

use serde_json::{Value, json};
use spine_project::hosting;
use spine_runtime::workflow::{AskAgent, AskPerson, Reply};
use spine_runtime::{Error, Step, Timestamp};

use super::{Case, Ending, Outcome};
use crate::clock;
use crate::policies::PolicyVersion;

pub enum Next {
    Call(AskAgent),
    Retry {
        ask: AskAgent,
        at: i64,
        why: String,
    },
    /// Every request that is open is for a review.
    Review(AskAgent),
    Person(AskPerson),
    Finish(Box<Ending>),
}

/// What an agent said, before the gate.
pub struct Answer {
    pub node: String,
    pub is_draft: bool,
    pub text: String,
    pub model: String,
    pub prompt_sha256: String,
    pub at: i64,
}

impl Answer {
    pub fn to_json(&self) -> String {
        let Self { node, is_draft, text, model, prompt_sha256, at } = self;
        json!({"node": node, "is_draft": is_draft, "text": text, "model": model, "prompt_sha256": prompt_sha256, "at": at})
            .to_string()
    }

    pub fn from_json(stored: &str) -> Option<Self> {
        let stored: Value = serde_json::from_str(stored).ok()?;
        let text = |key: &str| stored[key].as_str().map(str::to_owned);
        Some(Self {
            node: text("node")?,
            is_draft: stored["is_draft"].as_bool()?,
            text: text("text")?,
            model: text("model")?,
            prompt_sha256: text("prompt_sha256")?,
            at: stored["at"].as_i64()?,
        })
    }
}

impl Next {
    /// Gives the run every supplied answer that it is waiting for, and sees where that leaves it.
    pub fn of(policy: &PolicyVersion, case: &Case, step: Result<Step, Error>) -> Self {
        match step.and_then(|step| hosting::supply(step, &case.edges, Timestamp::now())) {
            Ok(Step::Agent(ask)) if ask.request().work_unit.is_some() => Self::Review(ask),
            Ok(Step::Agent(ask)) => Self::Call(ask),
            Ok(Step::Person(ask)) => Self::Person(ask),
            Ok(Step::Done(done)) => {
                let record = done.into_record();
                Self::Finish(Box::new(Ending::completed(policy, case, &record).unwrap_or_else(Ending::damaged)))
            }
            Err(error) if error.record().is_none() => Self::Finish(Box::new(Ending::damaged(error))),
            Err(error) => Self::ended(Outcome::Withhold, error.code(), &error),
        }
    }

    /// Takes an agent's answer through its gate.
    pub fn answered(policy: &PolicyVersion, case: &Case, ask: AskAgent, answer: &Answer) -> Self {
        let reply = Reply::from_model(&answer.text, &answer.model, &answer.prompt_sha256);
        Self::of(policy, case, hosting::answer(ask, &answer.node, answer.is_draft, reply, clock::timestamp(answer.at)))
    }

    /// For a run that `error` ended with no final verdict.
    pub fn ended(outcome: Outcome, reason: &str, error: &Error) -> Self {
        Self::Finish(Box::new(Ending::new(outcome, reason, &error.to_string(), error.record())))
    }
}
