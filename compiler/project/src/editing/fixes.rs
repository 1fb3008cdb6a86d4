//! A diagnostic's fix, as a change to the text of its file.

use spine_core::diagnostic::{Diagnostic, Fix, Span};
use spine_core::document::{Content, Node, as_key};

use super::Draft;

pub struct Edit {
    pub title: String,
    pub span: Span,
    pub text: String,
}

impl Draft {
    pub fn edit_for(&self, diagnostic: &Diagnostic) -> Option<Edit> {
        match diagnostic.fix.as_ref()? {
            Fix::Quote(span, text) => {
                Some(Edit { title: format!("Put it in quotes: {text}"), span: *span, text: text.clone() })
            }
            Fix::AddRule(when) => self.new_rule(diagnostic.span, when),
        }
    }

    /// It goes last, where it can take no case from another rule. Its outputs are left for its author to fill in.
    fn new_rule(&self, at: Span, when: &str) -> Option<Edit> {
        let (document, text) = (self.loader.document_around(at)?, &self.loader.sources.file(at).text);
        let table = self.policies.iter().flat_map(|policy| policy.tables()).find(|table| table.rules_span == at)?;
        let written_out = table.written_out(document);
        let outputs = written_out.get("outputs")?.items().ok()?.iter().zip(&table.outputs);
        let blanks = outputs.filter(|(declared, _)| declared.get("expression").is_none_or(Node::is_null));
        let blanks: Vec<String> = blanks.map(|(_, output)| format!("{}: ", as_key(&output.name))).collect();
        let rule = format!("{{when: {when}, then: {{{}}}}}", blanks.join(", "));

        let rules = document.get("rules")?;
        let start = rules.span.start as usize;
        let (place, inserted) = if text[start..].starts_with('[') {
            match rules.items().ok()?.last() {
                Some(last) => (end_of(last, text), format!(", {rule}")),
                None => (start + 1, rule),
            }
        } else {
            let end = end_of(rules, text);
            let line_end = text[end..].find(['\r', '\n']).map_or(text.len(), |length| end + length);
            let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
            (line_end, format!("{line_break}{}- {rule}", indent_at(start, text)))
        };
        Some(Edit { title: format!("Add a rule for {when}"), span: Span::new(at.file, place, place), text: inserted })
    }
}

/// Where a node's last value ends. The span of a block also holds the comments and blank lines after it.
fn end_of(node: &Node, text: &str) -> usize {
    let (start, end) = (node.span.start as usize, node.span.end as usize);
    let last = match &node.content {
        _ if text[start..].starts_with(['[', '{']) => None,
        Content::List(items) => items.last(),
        Content::Map(entries) => entries.last().map(|entry| &entry.value),
        Content::Scalar { .. } => None,
    };
    match last {
        // An alias has the place of its anchor, which is not the last.
        Some(last) if is_written_last(last, node, text) => end_of(last, text),
        _ => text[..end].trim_end().len(),
    }
}

/// Whether nothing but comments follows it in its parent.
fn is_written_last(child: &Node, parent: &Node, text: &str) -> bool {
    let after = text.get(child.span.end as usize..parent.span.end as usize).unwrap_or_default();
    after.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#'))
}

/// That of the line which holds an offset.
fn indent_at(offset: usize, text: &str) -> &str {
    let line = &text[text[..offset].rfind('\n').map_or(0, |end| end + 1)..];
    &line[..line.len() - line.trim_start_matches(' ').len()]
}
