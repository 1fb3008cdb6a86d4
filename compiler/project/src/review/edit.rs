//! Sets keys of `provenance` by splicing the text, so that every other byte stays as it was.
//!
//! Anchors can defeat this, so the caller loads the result before it trusts it.

use std::ops::Range;

use spine_core::document::{Entry, Node};
use spine_core::text::is_control;

const LINE_ENDS: [char; 2] = ['\r', '\n'];

type Splice = (Range<usize>, String);

pub(super) fn set_provenance(text: &str, document: &Node, values: &[(&str, &str)]) -> Option<String> {
    let root = Map::new(text, document)?;
    let mut splices = Vec::new();
    match root.entry("provenance") {
        None => {
            let version = root.entry("version");
            let mut lines = vec![format!("{}:", root.key("provenance"))];
            match root.is_flow {
                true => lines[0] += &format!(" {}", root.flow_map(values)),
                false => lines.extend(values.iter().map(|value| format!("  {}", root.pair(value)))),
            }
            splices.push(match version {
                Some(version) => root.insert_after(version, &lines)?,
                None => root.insert_first(&lines)?,
            });
        }
        Some(entry) if entry.value.entries().is_ok_and(|entries| !entries.is_empty()) => {
            let (block, mut added) = (Map::new(text, &entry.value)?, Vec::new());
            for value in values {
                match block.entry(value.0) {
                    Some(entry) => splices.push(block.replace(entry, &quoted(value.1))?),
                    None => added.push(block.pair(value)),
                }
            }
            splices.push(block.insert_after(block.entries.last()?, &added)?);
        }
        Some(empty) => splices.push(root.replace(empty, &root.flow_map(values))?),
    }
    splices.sort_by_key(|(range, _)| range.start);
    let (mut edited, mut copied) = (String::new(), 0);
    for (range, new) in splices {
        edited.extend([text.get(copied..range.start)?, &new]);
        copied = range.end;
    }
    Some(edited + text.get(copied..)?)
}

/// A map, in the text that it was read from.
struct Map<'a> {
    text: &'a str,
    entries: &'a [Entry],
    is_flow: bool,
}

impl<'a> Map<'a> {
    fn new(text: &'a str, node: &'a Node) -> Option<Self> {
        let is_flow = text.get(node.span.start as usize..)?.starts_with('{');
        Some(Self { text, entries: node.entries().ok()?, is_flow })
    }

    fn entry(&self, key: &str) -> Option<&'a Entry> {
        self.entries.iter().find(|entry| &*entry.key == key)
    }

    /// In quotes if its neighbours are, so that JSON stays JSON.
    fn key(&self, key: &str) -> String {
        let is_quoted = |entry: &Entry| self.text.as_bytes().get(entry.key_span.start as usize) == Some(&b'"');
        if self.entries.iter().all(is_quoted) { quoted(key) } else { key.to_owned() }
    }

    fn pair(&self, (key, value): &(&str, &str)) -> String {
        format!("{}: {}", self.key(key), quoted(value))
    }

    fn flow_map(&self, values: &[(&str, &str)]) -> String {
        format!("{{{}}}", values.iter().map(|value| self.pair(value)).collect::<Vec<_>>().join(", "))
    }

    /// Where an entry's value is written. If it has none, this is the place just after the colon.
    fn value_range(&self, Entry { key_span, value, .. }: &Entry) -> Option<Range<usize>> {
        let after_colon = self.text.get(key_span.end as usize..)?.trim_start().strip_prefix(':')?;
        let offset = |rest: &str| self.text.len() - rest.len();
        let (written, span) = (after_colon.trim_start(), value.span.start as usize..value.span.end as usize);
        Some(match written.chars().next() {
            // The span of an alias is that of its anchor.
            Some('*') => {
                offset(written)..offset(written.trim_start_matches(|c: char| !c.is_whitespace() && !",}".contains(c)))
            }
            _ if value.plain() == Some("") => offset(after_colon)..offset(after_colon),
            Some('|' | '>') => offset(written)..self.text.get(..span.end)?.trim_end().len(),
            _ => span,
        })
    }

    fn replace(&self, entry: &Entry, value: &str) -> Option<Splice> {
        let range = self.value_range(entry)?;
        let space = if range.is_empty() { " " } else { "" };
        Some((range, format!("{space}{value}")))
    }

    fn insert_after(&self, entry: &Entry, lines: &[String]) -> Option<Splice> {
        let before_key = self.text.get(..entry.key_span.start as usize)?.rsplit(LINE_ENDS).next()?;
        let (new_line, mut at) = (format!("{}{before_key}", self.line_ending()), self.value_range(entry)?.end);
        let separator = match (self.is_flow, before_key.trim().is_empty()) {
            (true, true) => format!(",{new_line}"),
            (true, false) => ", ".to_owned(),
            (false, _) => {
                // A comment stays on the line that it was written for.
                at = self.text.get(at..)?.find(LINE_ENDS).map_or(self.text.len(), |length| at + length);
                new_line
            }
        };
        Some((at..at, lines.iter().flat_map(|line| [&separator, line]).map(String::as_str).collect()))
    }

    /// In a library, which has no `version` to follow.
    fn insert_first(&self, lines: &[String]) -> Option<Splice> {
        let at = self.entries.first()?.key_span.start as usize;
        let indent = self.text.get(..at)?.rsplit(LINE_ENDS).next()?;
        let separator = if self.is_flow { ", ".to_owned() } else { format!("{}{indent}", self.line_ending()) };
        Some((at..at, lines.iter().flat_map(|line| [line, &separator]).map(String::as_str).collect()))
    }

    fn line_ending(&self) -> &'static str {
        ["\r\n", "\n", "\r"].into_iter().find(|ending| self.text.contains(ending)).unwrap_or("\n")
    }
}

/// A string that YAML and JSON both read as this text.
fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if is_control(c) || matches!(c, '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}') => format!("\\u{:04X}", c as u32),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
