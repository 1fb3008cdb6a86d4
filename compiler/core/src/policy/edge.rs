//! The keys of an edge node: its agent, what that is sent, and its gate.

use super::declared::{Declared, agent_path};
use super::{Edge, keys};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use crate::document::Node;
use crate::files::Files;
use crate::language::Meaning;
use crate::shape::Object;
use crate::{json, text};

pub(super) fn read(
    node: &Declared<'_>,
    facts: &Object,
    schemas: &mut dyn Files,
    report: &mut Diagnostics,
) -> Option<Edge> {
    let gate = node.keys.require("gate", report);
    let schema = gate.and_then(|gate| gate.keys("`gate`", &["schema"], report)?.require("schema", report));
    let gate = schema.and_then(|path| schemas.schema(report.keep(path.text())?, path, report));
    let edge = node.keys.require("edge", report)?.keys("`edge`", keys::EDGE, report)?;
    let sees = match edge.get("sees") {
        Some(names) => names.one_or_many().iter().filter_map(|name| report.keep(fact(name, facts))).collect(),
        None => {
            if facts.fields.len() > 1 && schemas.language().has(Meaning::StatedSees) {
                report.push(unstated(&node.id, node.keys.span("edge"), facts));
            }
            facts.names().map(str::to_owned).collect()
        }
    };
    Some(Edge { agent: agent_path(&edge, report)?, sees, gate: gate?, work_unit: None, only_if: None })
}

fn fact(node: &Node, facts: &Object) -> Result<String, Diagnostic> {
    let name = node.text()?;
    if facts.position(name).is_none() {
        let help = text::suggest(name, facts.names());
        return Err(Diagnostic::new(Code::UnknownName, node.span, format!("there is no fact `{name}`"), help));
    }
    Ok(name.to_owned())
}

fn unstated(id: &str, span: Span, facts: &Object) -> Diagnostic {
    let names: Vec<String> = facts.names().map(as_yaml).collect();
    let message = format!("`{id}` does not say which facts its agent is sent");
    let help = format!(
        "add this to `edge`, and take out each fact that the agent does not need:\n  sees: [{}]",
        names.join(", ")
    );
    Diagnostic::new(Code::MissingKey, span, message, help)
}

fn as_yaml(name: &str) -> String {
    let is_word = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    if is_word && !name.eq_ignore_ascii_case("null") { name.to_owned() } else { json::quoted(name) }
}
