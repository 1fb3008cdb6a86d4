//! An agent interviews someone for their will. It chooses what to ask, and the guard what is saved.
//!
//! The agent's turns are scripted, so that this runs with no model: `cargo run --example will_interview`.

use std::error::Error;

use serde_json::{Value, json};
use spine_runtime::guard::{Applicable, Change, Store, WriteGuard};
use spine_runtime::to_json;

const MODULES: [(&str, Option<&str>); 4] = [
    ("data_pool", None),
    ("guardianship", Some("data_pool.data.has_minor_children = TRUE()")),
    ("spouse", Some(r#"data_pool.data.marital_status in ("married", "civil_union")"#)),
    ("executor", None),
];

/// What the agent tries to save, turn by turn.
const TURNS: [(&str, Change<'static>); 7] = [
    // Too early: nobody has asked about children.
    ("guardianship", Change::Data(r#"{"guardian": "A sister"}"#)),
    ("data_pool", Change::Data(r#"{"has_minor_children": true, "marital_status": "single"}"#)),
    ("guardianship", Change::Data(r#"{"guardian": "A sister"}"#)),
    // There is no spouse, so this module can only be skipped.
    ("spouse", Change::Data(r#"{"share": 0.5}"#)),
    ("spouse", Change::Skip),
    ("executors", Change::Data(r#"{"name": "A solicitor"}"#)),
    ("executor", Change::Data(r#"{"name": "A solicitor"}"#)),
];

/// Stands in for a database transaction.
struct Will(Value);

impl Store for Will {
    type Error = serde_json::Error;

    fn envelope(&mut self) -> Result<String, Self::Error> {
        serde_json::to_string(&self.0)
    }

    fn save(&mut self, module: &str, change: Change<'_>) -> Result<(), Self::Error> {
        self.0[module] = match change {
            Change::Data(data) => json!({"data": serde_json::from_str::<Value>(data)?, "interviewStatus": "complete"}),
            Change::Skip => json!({"data": {}, "interviewStatus": "skipped"}),
        };
        Ok(())
    }
}

/// What the agent is told before a turn. It is advice: the write is checked again.
fn context(guard: &WriteGuard, will: &mut Will, selected: &str) -> Result<String, serde_json::Error> {
    let envelope = will.envelope()?;
    let is_open = |module: &&str| {
        will.0[*module]["interviewStatus"] == "not_started"
            && guard.applicability(module, &envelope).applicable == Applicable::Yes
    };
    let next = MODULES.into_iter().map(|(module, _)| module).find(is_open);
    let condition = MODULES.into_iter().find(|(module, _)| *module == selected).and_then(|(_, condition)| condition);
    Ok(format!(
        r#"{{"activeModule":{},"condition":{},"flow":{},"nextActionableModule":{}}}"#,
        to_json(selected),
        to_json(&condition),
        to_json(&guard.applicability(selected, &envelope)),
        to_json(&next),
    ))
}

fn interview() -> Result<Will, Box<dyn Error>> {
    let guard = WriteGuard::new(MODULES)?;
    let blank = |(module, _)| (module, json!({"data": {}, "interviewStatus": "not_started"}));
    let mut will = Will(MODULES.into_iter().map(blank).collect());
    for (module, change) in TURNS {
        println!("context {}", context(&guard, &mut will, module)?);
        println!("result  {}\n", to_json(&guard.write(&mut will, module, change)?));
    }
    Ok(will)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("{:#}", interview()?.0);
    Ok(())
}

#[test]
fn only_what_applies_is_saved() {
    let Will(will) = interview().unwrap();
    assert_eq!(will["guardianship"]["data"]["guardian"], "A sister");
    assert_eq!(will["spouse"], json!({"data": {}, "interviewStatus": "skipped"}));
    assert_eq!(will.get("executors"), None);
}
