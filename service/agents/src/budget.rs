//! Fitting a prompt to an agent's `token_budget`. Only optional context is ever left out, and only whole.

use std::borrow::Cow;

use crate::file::Budget;
use spine_core::json::{self, Json};

use crate::error::Failure;
use crate::prompt::Prompt;

/// The facts to send, and the names of those that were left out.
pub fn fit<'a>(budget: Option<&Budget>, prompt: &Prompt<'a>) -> Result<(Cow<'a, str>, Vec<String>), Failure> {
    let (mut facts, mut omitted) = (Cow::Borrowed(prompt.facts), Vec::new());
    let Some(Budget { tokens: allowed, optional }) = budget else { return Ok((facts, omitted)) };
    let fixed = estimate(prompt.instructions) + estimate(prompt.schema().source());
    let mut spare = optional.iter().rev().filter(|name| prompt.parsed_facts().get(name).is_some());
    while fixed + estimate(&facts) > *allowed {
        let Some(name) = spare.next() else { return Err(Failure::over_budget(fixed + estimate(&facts), *allowed)) };
        omitted.push(name.clone());
        let members = prompt.parsed_facts().members().map(|(name, value)| (name.string().into_owned(), value));
        let kept = members.filter(|(name, _)| !omitted.contains(name));
        facts = Cow::Owned(json::written(|out| json::write_object(kept, out, Json::write_canonical)));
    }
    Ok((facts, omitted))
}

/// Each model has its own tokenizer, so this is a rule that anyone can repeat: three bytes to a token.
fn estimate(text: &str) -> usize {
    text.len().div_ceil(3)
}
