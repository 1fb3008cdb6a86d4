//! A test file with cases at the bounds of every rule that can win.

use spine_core::json::{self, ObjectWriter};
use spine_core::policy::Policy;
use spine_core::text;
use spine_prove::boundaries::{self, Boundary};

pub struct Generated {
    pub yaml: String,
    pub cases: usize,
    /// The rules that no facts were found to reach.
    pub unreached: Vec<String>,
}

/// `path` is how the test file will name the policy.
pub fn generate(policy: &Policy, path: &str) -> Generated {
    let found = boundaries::of(policy);
    let is_workflow = policy.lone_table().is_none();
    let mut yaml = "# Generated from the rules as they are. Check each expectation against the policy.\n".to_owned();
    yaml += &format!("{}: {}\ncases:\n", if is_workflow { "workflow" } else { "table" }, json::quoted(path));
    yaml.extend(found.cases.iter().map(|case| as_yaml(case, is_workflow)));
    Generated { yaml, cases: found.cases.len(), unreached: found.unreached }
}

/// JSON is YAML, once the characters that YAML cannot hold are escaped.
fn as_yaml(case: &Boundary, is_workflow: bool) -> String {
    let mut members = vec![("name", json::quoted(&case.name)), ("input", case.example.facts.clone())];
    members.extend(case.example.more().into_iter().filter(|(key, _)| *key == "edges"));
    if !case.asked.is_empty() {
        let answers = case.asked.iter().map(|asked| (&asked.0, asked));
        members.push((
            "answers",
            json::written(|out| json::write_object(answers, out, |asked, out| write_answer(case, asked, out))),
        ));
    }
    let keyed = || format!("{{{}:{}}}", json::quoted(&case.part), case.outputs);
    members.push(("expect", if is_workflow { keyed() } else { case.outputs.clone() }));
    members.extend(case.rule.map(|rule| ("rule", rule.to_string())));
    let escaped = |c: char| {
        if text::is_control(c) || c == '\u{FFFE}' || c == '\u{FFFF}' {
            format!("\\u{:04X}", c as u32)
        } else {
            c.to_string()
        }
    };
    let line = |(at, (key, json)): (usize, (&str, String))| {
        format!("  {} {key}: {}\n", if at == 0 { '-' } else { ' ' }, json.chars().map(escaped).collect::<String>())
    };
    members.into_iter().enumerate().map(line).collect()
}

fn write_answer(case: &Boundary, (node, confirmed): &(String, Vec<String>), out: &mut String) {
    let mut answer = ObjectWriter::new(out);
    answer.string("decided_by", "Generated case");
    match case.example.overrides.iter().find(|(id, outputs)| id == node && outputs != "{}") {
        Some((_, outputs)) => {
            answer.raw("outputs", outputs);
            answer.string("reason", "Only an override reaches this rule");
        }
        None => answer.raw("accept", "true"),
    }
    if !confirmed.is_empty() {
        json::write_array(confirmed, answer.key("confirm"), |name, out| json::write_string(name, out));
    }
    answer.end();
}
