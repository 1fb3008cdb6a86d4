//! Named time zones, and the rest of FEEL's times.

mod answers;
mod changes;
mod manual;
mod outputs;

use crate::support::{Folder, Run};

/// The expression is on line 5.
fn calculation(expression: &str) -> String {
    format!(
        "id: t\nversion: 1\ninputs: [{{name: s, type: string}}, {{name: at, type: date-time}}]\n\
         outputs: [{{name: x}}]\nrules: [then: {{x: {{expression: '{expression}'}}}}]\n"
    )
}

/// `at` is half an hour before the clocks of Paris went forward in 2024.
fn evaluated(expression: &str, s: &str) -> Run {
    let facts = format!(r#"{{"s": "{s}", "at": "2024-03-31T00:30:00Z"}}"#);
    Folder::empty().table(calculation(expression)).pipe("eval t.dmn.yaml --input -", &facts)
}

#[track_caller]
fn assert_answer(expression: &str, s: &str, answer: &str) {
    let run = evaluated(expression, s);
    assert!(run.stdout.contains(&format!(r#"{{"x":{answer}}}"#)), "{expression} of {s:?}: {run:#?}");
}
