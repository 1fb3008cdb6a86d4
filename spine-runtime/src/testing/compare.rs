//! Expected against actual. The verdict's JSON gives the type that an expected value is read by.

use spine_core::document::{Content, Entry, Node};
use spine_core::json::{self, Json, Kind};
use spine_core::{Decimal, number};

use super::expectation::{Aspect, Expectation};
use crate::workflow::view::{EntryKind, VerdictView};

impl Expectation {
    pub fn difference(&self, node: &EntryKind<'_>, tolerance: Option<Decimal>) -> Option<String> {
        if let EntryKind::Skipped { only_if, .. } = node {
            // The nodes above read each of its outputs as null.
            let is_met = self.expected.is_null();
            let expected = self.expected.to_json();
            return (!is_met)
                .then(|| format!("{}: expected {expected}, but `only_if: {only_if}` skipped it", self.label()));
        }
        let actual = json::written(|out| match node.verdict() {
            Some(verdict) => self.aspect.write(verdict, out),
            None => json::write_array(node.verdicts(), out, |item, out| self.aspect.write(item, out)),
        });
        let tape = json::parse(&actual);
        let is_met = tape.as_ref().is_ok_and(|tape| match self.aspect {
            Aspect::Output(_) => equal(&self.expected, tape.root(), tolerance),
            Aspect::Items => pairwise(&self.expected, tape.root(), |item, actual| {
                item.entries().is_ok_and(|entries| includes(entries, actual, tolerance))
            }),
            // Where several rules can match, a number alone is a list of one.
            Aspect::Rule if tape.root().kind() == Kind::Array && self.expected.items().is_err() => {
                matches!(tape.root().items().collect::<Vec<_>>()[..], [only] if equal(&self.expected, only, None))
            }
            Aspect::Rule => equal(&self.expected, tape.root(), None),
            Aspect::Skipped => false,
        });
        (!is_met).then(|| format!("{}: expected {}, got {actual}", self.label(), self.spelt(&actual)))
    }

    fn label(&self) -> String {
        match (&self.node, &self.aspect) {
            (None, Aspect::Output(name)) => name.clone(),
            (None, _) => "rule".to_owned(),
            (Some(node), Aspect::Output(name)) => format!("{node}.{name}"),
            (Some(node), Aspect::Items | Aspect::Skipped) => node.clone(),
            (Some(node), Aspect::Rule) => format!("rule of {node}"),
        }
    }

    fn spelt(&self, actual: &str) -> String {
        match (self.expected.text(), &self.aspect) {
            (Ok(text), Aspect::Output(_)) if actual.starts_with('"') => json::quoted(text),
            _ => self.expected.to_json(),
        }
    }
}

impl Aspect {
    fn write(&self, verdict: VerdictView<'_>, out: &mut String) {
        let value = match self {
            Self::Output(name) => verdict.outputs().and_then(|outputs| outputs.get(name)),
            Self::Items | Self::Skipped => verdict.outputs(),
            Self::Rule if verdict.is_default() => return json::write_string("default", out),
            Self::Rule => match (verdict.collected(), verdict.rule()) {
                (None, Some(rule)) => return number::write_integer(rule.into(), out),
                (collected, _) => collected,
            },
        };
        out.push_str(value.map_or("null", Json::source));
    }
}

fn equal(expected: &Node, actual: Json<'_>, tolerance: Option<Decimal>) -> bool {
    match (&expected.content, actual.kind()) {
        (_, Kind::Null) => expected.is_null(),
        (Content::Scalar { .. }, Kind::Boolean) => expected.boolean().ok() == actual.as_bool(),
        (Content::Scalar { .. }, Kind::String) => expected.text().is_ok_and(|text| text == actual.string()),
        (Content::Scalar { text, .. }, Kind::Number) => is_near(text, actual, tolerance) == Some(true),
        (Content::List(_), Kind::Array) => pairwise(expected, actual, |item, actual| equal(item, actual, tolerance)),
        (Content::Map(entries), Kind::Object) => {
            includes(entries, actual, tolerance)
                && actual.members().all(|(key, value)| value.is_null() || expected.get(&key.string()).is_some())
        }
        _ => false,
    }
}

fn pairwise(expected: &Node, actual: Json<'_>, test: impl Fn(&Node, Json<'_>) -> bool) -> bool {
    expected.items().is_ok_and(|items| {
        items.len() == actual.items().count()
            && items.iter().zip(actual.items()).all(|(item, actual)| test(item, actual))
    })
}

/// A member that is absent counts as null.
fn includes(entries: &[Entry], actual: Json<'_>, tolerance: Option<Decimal>) -> bool {
    entries.iter().all(|Entry { key, value, .. }| {
        actual.get(key).map_or(value.is_null(), |member| equal(value, member, tolerance))
    })
}

fn is_near(expected: &str, actual: Json<'_>, tolerance: Option<Decimal>) -> Option<bool> {
    let (exact, actual) = (number::parse(expected).ok(), actual.as_number()?);
    let Some(tolerance) = tolerance else { return Some(exact? == actual) };
    // A figure from another engine may have more digits than a `Decimal` holds.
    let expected = exact.or_else(|| expected.parse().ok().filter(|_| number::is_json(expected)))?;
    Some(expected.checked_sub(actual)?.abs() <= tolerance)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn difference(aspect: Aspect, expected: &str, verdict: &str) -> Option<String> {
        let expected = Node::from_json(json::parse(expected).unwrap().root(), 0);
        let tape = json::parse(verdict).unwrap();
        let verdict = EntryKind::Policy(VerdictView::new(tape.root()));
        Expectation { node: None, aspect, expected }.difference(&verdict, None)
    }

    #[test]
    fn lists_and_objects_are_compared_whole() {
        let verdict = r#"{"outputs": {"parts": [{"fee": 4.5, "code": "1.10", "note": null}]}}"#;
        let differs = |expected| difference(Aspect::Output("parts".to_owned()), expected, verdict).is_some();
        assert!(!differs(r#"[{"code": 1.10, "fee": 4.50}]"#));
        for wrong in
            [r#"[{"code": 1.1, "fee": 4.5}]"#, r#"[{"fee": 4.5}]"#, r#"[{"code": 1.10, "fee": 4.5, "x": 1}]"#, "[]"]
        {
            assert!(differs(wrong), "{wrong}");
        }
    }

    #[test]
    fn collected_rules_are_compared_as_a_list() {
        let verdict = r#"{"matched_rule_index":1,"matched_rules":[1,3]}"#;
        assert_eq!(difference(Aspect::Rule, "[1, 3]", verdict), None);
        assert_eq!(difference(Aspect::Rule, "1", verdict).unwrap(), "rule: expected 1, got [1,3]");
        assert_eq!(difference(Aspect::Rule, "2", r#"{"matched_rules":[2]}"#), None);
    }
}
