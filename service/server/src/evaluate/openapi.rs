//! What the OpenAPI document says of one workflow: its own facts, gates and verdicts.
//!
//! Every object of an answer is closed, so the tests notice a key that is written and not described.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value, json};
use spine_core::json;
use spine_core::policy::{Decision, Node, Policy};
use spine_core::shape::{Form, Shape};
use spine_core::table::Table;
use spine_project::schema;

use super::embed;
use crate::http::openapi::Instance;

const IN_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
const IN_PATH: &AsciiSet = &IN_NAME.remove(b'.').remove(b'~');

type Properties = Map<String, Value>;

pub fn describe(policy: &Policy) -> Instance {
    let name = &policy.name;
    let mut schemas = Schemas { workflow: escaped(name), named: Vec::new() };
    let body = schemas.request(policy);
    let answer = schemas.answer(policy);
    let review = super::review(policy);
    let description = match review {
        Some(node) => format!("It is always refused, since `{}` is the result of a review: submit a case.", node.id),
        None if policy.edges().next().is_some() => "Needs the roles `submit` and `supply_edges`.".to_owned(),
        None => "Needs the role `submit`.".to_owned(),
    };
    // A client would read `.` and `..` as steps between folders.
    let set = if matches!(name.as_str(), "." | "..") { IN_NAME } else { IN_PATH };
    Instance {
        path: format!("/api/v1/workflows/{}/evaluate", utf8_percent_encode(name, set)),
        id: format!("evaluate_{}", schemas.workflow),
        summary: format!("Evaluate `{name}`, version {}. No agent is called, and nothing is stored", policy.version),
        description,
        body,
        answer: review.is_none().then_some(answer),
        schemas: schemas.named,
    }
}

/// In the characters that a component's name may have. A dot starts two hexadecimal digits in
/// upper case, which no kind of schema does, so no two names of components are the same.
fn escaped(name: &str) -> String {
    utf8_percent_encode(name, IN_NAME).to_string().replace('%', ".")
}

/// One workflow's components. Each method gives a reference to what it adds.
struct Schemas {
    workflow: String,
    named: Vec<(String, String)>,
}

impl Schemas {
    /// Adds `WORKFLOW.KIND` or `WORKFLOW.KIND.NAME`. `write` is told where that is.
    fn add(&mut self, kind: &str, name: Option<&str>, write: impl FnOnce(&str) -> String) -> Value {
        let key = match name {
            Some(name) => format!("{}.{kind}.{}", self.workflow, escaped(name)),
            None => format!("{}.{kind}", self.workflow),
        };
        let place = format!("#/components/schemas/{key}");
        self.named.push((key, write(&place)));
        json!({"$ref": place})
    }

    fn shape(&mut self, kind: &str, name: &str, shape: &Shape) -> Value {
        self.add(kind, Some(name), |place| match &shape.form {
            Form::Checked(file) => embed::file(file, place),
            _ => schema::of(shape),
        })
    }

    fn request(&mut self, policy: &Policy) -> Value {
        let mut facts = Properties::new();
        for fact in &policy.facts.fields {
            facts.insert(fact.name.clone(), self.shape("fact", &fact.name, &fact.shape));
        }
        // It is open, since a fact that the workflow does not declare is passed over.
        let required: Value = policy.facts.names().collect();
        let input = json!({"type": "object", "required": required, "properties": facts});
        let input = self.add("input", None, |_| input.to_string());

        let mut edges = closed(Properties::new());
        let mut required = Vec::new();
        for node in policy.nodes.iter().filter(|node| node.agent().is_some()) {
            edges["properties"][&node.id] = if node.decision().is_some() {
                json!({"description": "A draft for a person. It changes no verdict"})
            } else {
                if node.only_if().is_none() {
                    required.push(&node.id);
                }
                self.shape("edge", &node.id, &node.shape_if_run())
            };
        }
        edges["required"] = json!(required);

        let mut request = closed(properties([("input", input), ("edges", edges)]));
        if required.is_empty() {
            request["required"] = json!(["input"]);
        }
        self.add("request", None, |_| request.to_string())
    }

    /// A case waits at one of the human nodes, with the verdicts of the nodes before it, or is completed.
    fn answer(&mut self, policy: &Policy) -> Value {
        let mut endings = Vec::new();
        let mut verdicts = Properties::new();
        for (_, node, decision) in policy.decisions() {
            let outputs = self.add("outputs", Some(&node.id), |_| outputs(&decision.table, schema::write));
            if decision.human.is_some() {
                endings.push(waiting(node, &verdicts, &outputs));
            }
            let verdict = self.verdict(&node.id, decision, outputs);
            verdicts.insert(node.id.clone(), verdict);
        }
        let completed = closed(properties([("status", json!({"const": "completed"})), ("verdicts", closed(verdicts))]));
        endings.insert(0, completed);
        let answer = if endings.len() == 1 { endings.remove(0) } else { json!({"oneOf": endings}) };
        self.add("answer", None, |_| answer.to_string())
    }

    fn verdict(&mut self, id: &str, decision: &Decision, of_one: Value) -> Value {
        let table = &decision.table;
        let mut verdict = outcome(table, &of_one);
        if decision.for_each.is_some() {
            let lists = self.add("lists", Some(id), |_| outputs(table, write_list));
            verdict = properties([("outputs", lists), ("items", json!({"type": "array", "items": closed(verdict)}))]);
        }
        if decision.human.is_some() {
            let nobody = json!({"type": "null", "description": "A person decides only a stored case"});
            verdict.extend(properties([("recommendation", of_one), ("decision", nobody)]));
        }
        let text = json!({"type": "string"});
        verdict.extend(properties([("table_id", text.clone()), ("table_version", text)]));
        let mut verdict = closed(verdict);
        if decision.only_if.is_some() {
            let skipped = properties([("outputs", json!({"type": "null"})), ("skipped", json!({"const": true}))]);
            verdict = json!({"oneOf": [verdict, closed(skipped)]});
        }
        self.add("verdict", Some(id), |_| verdict.to_string())
    }
}

/// Every output is written, even if it is null.
fn outputs(table: &Table, write: fn(&Shape, &mut String)) -> String {
    let names = json::written(|out| {
        json::write_array(table.verdict.iter().map(|output| &*output.name), out, json::write_string);
    });
    let shapes = table.verdict.iter().map(|output| (&output.name, &output.shape));
    let shapes = json::written(|out| json::write_object(shapes, out, write));
    format!(r#"{{"type":"object","additionalProperties":false,"required":{names},"properties":{shapes}}}"#)
}

fn write_list(item: &Shape, out: &mut String) {
    out.push_str(r#"{"type":"array","items":"#);
    schema::write(item, out);
    out.push('}');
}

/// What a table gives for one set of facts.
fn outcome(table: &Table, outputs: &Value) -> Properties {
    let mut outcome = matched_rule();
    outcome.extend(properties([("outputs", outputs.clone()), ("is_default", json!({"type": "boolean"}))]));
    if table.hit_policy.is_collecting() {
        outcome.insert("matched_rules".to_owned(), json!({"type": "array", "items": {"type": "integer"}}));
    }
    outcome
}

fn waiting(node: &Node, verdicts: &Properties, outputs: &Value) -> Value {
    let mut waiting = matched_rule();
    waiting.extend(properties([
        ("status", json!({"const": "waiting"})),
        ("verdicts", closed(verdicts.clone())),
        ("node", json!({"const": node.id})),
        ("role", json!({"type": ["string", "null"]})),
        ("recommendation", outputs.clone()),
    ]));
    closed(waiting)
}

fn matched_rule() -> Properties {
    properties([
        ("matched_rule_index", json!({"type": ["integer", "null"]})),
        ("matched_rule_annotation", json!({"type": ["string", "null"]})),
    ])
}

fn properties<const N: usize>(members: [(&str, Value); N]) -> Properties {
    members.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect()
}

/// An object with all of these properties and no others.
fn closed(properties: Properties) -> Value {
    let required: Vec<_> = properties.keys().collect();
    json!({"type": "object", "additionalProperties": false, "required": required, "properties": properties})
}
