//! Examples: cases that can be run, and what became of them. Nothing here is trusted, since the scan decides.

mod draft;
mod hints;
mod polish;
mod run;
pub mod usual;

use std::sync::Arc;

use spine_core::error::Error;
use spine_core::policy::{Policy, Trial};
use spine_core::schema::SchemaFile;
use spine_core::shape::{Form, Shape};
use spine_core::value::Value;
use spine_core::{json, read};

pub use draft::{Draft, Leaf};
pub use hints::Hints;
pub use polish::polish;
pub use run::{Run, Scanned};

/// Everything that a run is given, as JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    pub facts: String,
    /// The answer of each edge node, by its id.
    pub edges: Vec<(String, String)>,
    /// The outputs that a person decides on, by the node's id.
    pub overrides: Vec<(String, String)>,
}

/// Where a value is, for the sake of the schema that it must meet.
#[derive(Clone, Default)]
pub struct Spot {
    /// The last name on the way to it.
    name: String,
    file: Option<Arc<SchemaFile>>,
    /// From the root of the file.
    names: Vec<String>,
}

impl Spot {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn at(&self, name: &str) -> Self {
        Self { name: name.to_owned(), file: self.file.clone(), names: [&self.names[..], &[name.to_owned()]].concat() }
    }

    pub fn entering(&self, shape: &Shape) -> Self {
        match &shape.form {
            Form::Checked(file) => Self { name: self.name.clone(), file: Some(file.clone()), names: Vec::new() },
            _ => self.clone(),
        }
    }

    /// Strings that the schema accepts here, some of which have these starts. `None` if it accepts any.
    fn spellings(&self, starts: &[&str]) -> Option<Vec<String>> {
        self.file.as_ref()?.spellings(&self.names.iter().map(String::as_str).collect::<Vec<_>>(), starts)
    }
}

impl Example {
    /// The facts, and then the edges' answers. It fails if any is refused.
    pub fn values(&self, policy: &Policy) -> Result<Vec<Value>, Error> {
        let facts = read::from_bytes(self.facts.as_bytes(), |json, faults| policy.facts.read(json, faults))?;
        policy.with_answers(facts, |_, node| {
            let answer = self.edges.iter().find(|(id, _)| *id == node.id).map_or("null", |(_, answer)| answer);
            read::from_bytes(answer.as_bytes(), |json, faults| node.read_answer(json, faults))
        })
    }

    /// By the row scan.
    pub fn trial(&self, policy: &Policy) -> Result<Trial, Error> {
        let values = self.values(policy)?;
        let mut decided: Vec<Option<Vec<Value>>> = vec![None; policy.nodes.len()];
        loop {
            let trial = policy.trial(values.clone(), |node| decided[node].as_deref());
            let mut undecided = policy.decisions().filter(|(place, ..)| decided[*place].is_none());
            let next = undecided.find_map(|(place, node, decision)| {
                let changes = &self.overrides.iter().find(|(id, _)| *id == node.id)?.1;
                Some((
                    place,
                    decision,
                    changes,
                    trial.verdicts[place].as_ref()?.as_ref().ok()?.first()?.outputs.clone(),
                ))
            });
            let Some((place, decision, changes, mut outputs)) = next else { return Ok(trial) };
            read::from_bytes(changes.as_bytes(), |json, faults| {
                for (output, value) in decision.table.outputs.iter().zip(&mut outputs) {
                    if let Some(changed) = json.get(&output.name) {
                        *value = output.field().read_output(changed, faults)?;
                    }
                }
                Some(())
            })?;
            decided[place] = Some(outputs);
        }
    }

    /// What goes with the facts, as JSON by its key.
    pub fn more(&self) -> Vec<(&'static str, String)> {
        let object = |members: &[(String, String)], write: fn(&String, &mut String)| {
            (!members.is_empty()).then(|| {
                json::written(|out| json::write_sorted(members.iter().map(|(id, json)| (id, json)), out, write))
            })
        };
        let answer = |outputs: &String, out: &mut String| {
            out.extend([r#"{"decided_by":"Example","outputs":"#, outputs, r#","reason":"Example"}"#])
        };
        let parts = [
            ("edges", object(&self.edges, |json, out| out.push_str(json))),
            ("answers", object(&self.overrides, answer)),
        ];
        parts.into_iter().filter_map(|(key, json)| Some((key, json?))).collect()
    }
}
