//! Putting a question to a person, and seeing where their decision leads.

use spine_core::json::{self, ObjectWriter};
use spine_core::policy::Trial;
use spine_runtime::workflow::{AskPerson, Choice, Origin, Shown};
use spine_runtime::{Decision, Error, ErrorKind, Step, Timestamp};

/// What the person is asked, as JSON.
pub fn question(ask: &AskPerson) -> String {
    let input = |shown: Shown, out: &mut String| {
        let origin = match shown.origin {
            Origin::Fact => "fact",
            Origin::Model => "model",
            Origin::Review => "review",
            Origin::Verdict => "verdict",
            _ => "verdict_from_model",
        };
        out.push_str(&format!(
            r#"{{"name":{},"origin":"{origin}","value":{}}}"#,
            json::quoted(&shown.name),
            shown.json
        ));
    };
    let output = |choice: Choice, out: &mut String| {
        let mut output = ObjectWriter::new(out);
        output.string("name", &choice.name);
        output.raw("recommended", &choice.recommended);
        output.string("domain", &choice.domain);
        output.raw("may_override", &choice.may_override.to_string());
        output.raw("from_model", &choice.from_model.to_string());
        output.end();
    };
    json::written(|out| {
        let mut question = ObjectWriter::new(out);
        question.string("node", ask.node());
        json::write_optional(ask.role(), question.key("role"));
        json::write_array(ask.inputs(), question.key("inputs"), input);
        json::write_array(ask.outputs(), question.key("outputs"), output);
        question
            .raw("matched_rule_index", &ask.matched_rule_index().map_or("null".to_owned(), |rule| rule.to_string()));
        json::write_optional(ask.matched_rule_annotation(), question.key("matched_rule_annotation"));
        question.raw("draft", ask.draft().unwrap_or("null"));
        question.end();
    })
}

/// A decision that its node permits, and what came of it.
pub struct Decided {
    pub is_override: bool,
    pub step: Result<Step, Error>,
}

/// Why a decision is not taken. The case goes on waiting.
pub enum Objection {
    NotPermitted(Error),
    /// The table's own message is left out. It is for the policy's author, and may quote facts that this person is not shown.
    LaterFailure {
        node: String,
        why: String,
    },
}

/// An override that makes a later table fail is refused, since the person can still choose another.
pub fn decide(ask: AskPerson, decision: &Decision, now: Timestamp) -> Result<Decided, Objection> {
    ask.check(decision).map_err(Objection::NotPermitted)?;
    // Only an override needs a reason.
    let is_override = ask.check(&decision.clone().reason("")).is_err();
    if is_override {
        require_no_failure_ahead(&ask, decision)?;
    }
    match ask.decide(decision, now) {
        Err(error) if is_override => Err(later_failure(error.node().unwrap_or_default(), error.kind())),
        step => Ok(Decided { is_override, step }),
    }
}

/// What every node gives after that decision, and after accepting, if everyone who is asked later accepts.
pub fn look_ahead(ask: &AskPerson, decision: &Decision) -> Result<[Trial; 2], Error> {
    let accepting = ask.outputs().iter().fold(Decision::by("anyone"), |all, output| all.confirm(&output.name));
    Ok([ask.look_ahead(decision)?, ask.look_ahead(&accepting)?])
}

/// The run may stop for another person before it comes to the table that fails. One that fails anyway is theirs to mend.
fn require_no_failure_ahead(ask: &AskPerson, decision: &Decision) -> Result<(), Objection> {
    let [overridden, accepted] = look_ahead(ask, decision).map_err(Objection::NotPermitted)?;
    for (place, node) in ask.policy().nodes.iter().enumerate() {
        if let (Some(Err(error)), Some(Ok(_))) = (&overridden.verdicts[place], &accepted.verdicts[place]) {
            return Err(later_failure(&node.id, error.kind()));
        }
    }
    Ok(())
}

fn later_failure(node: &str, kind: ErrorKind) -> Objection {
    let how = match kind {
        ErrorKind::NoMatch => "has no rule that applies",
        ErrorKind::MultipleMatch => "has rules that disagree",
        ErrorKind::Arithmetic => "cannot be calculated, as happens with a division by zero",
        ErrorKind::InvalidOutput => "gives a value that the policy does not allow",
        _ => "fails",
    };
    let why = format!("with these values the later table `{node}` {how}: choose others");
    Objection::LaterFailure { node: node.to_owned(), why }
}
