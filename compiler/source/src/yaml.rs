//! From YAML events to a document. Scalars keep their text; nothing is typed here.

use std::collections::HashMap;
use std::ops::Range;

use granit_parser::{Event, Marker, Parser, ScalarStyle, ScanError, Tag};
use spine_core::diagnostic::{Code, Diagnostic, Diagnostics, Fix, Span};
use spine_core::document::{Content, Entry, Node, quoted, report_duplicates};
use spine_core::limits;

use super::hints;

pub fn parse(text: &str, file: u32, report: &mut Diagnostics) -> Option<Node> {
    let mut builder = Builder {
        text,
        file,
        open: Vec::new(),
        anchors: HashMap::new(),
        aliased: 0,
        root: None,
        is_misread: false,
        report,
    };
    for event in Parser::new_from_str(text) {
        let handled =
            event.map_err(|error| builder.syntax(&error)).and_then(|(event, span)| builder.event(event, span));
        builder.report.keep(handled)?;
    }
    if builder.root.is_none() {
        builder.report.add(
            Code::Syntax,
            Span::new(file, 0, 0),
            "the file is empty",
            "write its keys, starting with `id:` for a table, or `constants:` for a library",
        );
    }
    builder.root.filter(|_| !builder.is_misread)
}

/// A node, with its size and height when every alias in it is spelt out.
#[derive(Clone)]
struct Measured {
    node: Node,
    size: usize,
    height: usize,
}

struct Open {
    start: Span,
    is_map: bool,
    anchor: usize,
    /// In a map, keys and values take turns.
    children: Vec<Node>,
    size: usize,
    height: usize,
}

struct Builder<'a> {
    text: &'a str,
    file: u32,
    open: Vec<Open>,
    anchors: HashMap<usize, Measured>,
    aliased: usize,
    root: Option<Node>,
    /// Whether a fault has been reported that leaves a wrong value in the tree.
    is_misread: bool,
    report: &'a mut Diagnostics,
}

impl Builder<'_> {
    fn offset(&self, marker: &Marker) -> usize {
        marker.byte_offset().unwrap_or(0).min(self.text.len())
    }

    fn event(&mut self, event: Event<'_>, at: granit_parser::Span) -> Result<(), Diagnostic> {
        let span = Span::new(self.file, self.offset(&at.start), self.offset(&at.end));
        if let Some(tag) = event.tag().filter(|tag| !tag.is_yaml_core_schema_tag("str")) {
            self.refuse_tag(tag, at.tag_start().map_or(span.start as usize, |marker| self.offset(&marker)));
        }
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                // YAML reads an unquoted `>5` as the start of a block of text that turns out empty.
                if value.trim().is_empty() && matches!(style, ScalarStyle::Folded { .. }) {
                    let header = self.text.get(..span.start as usize).unwrap_or_default().trim_end();
                    self.unquoted_cell(header.len()).map_or(Ok(()), Err)?;
                }
                let quoted = !matches!(style, ScalarStyle::Plain { .. }) || tag.is_some();
                let start = span.start as usize
                    + usize::from(matches!(style, ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. }));
                let is_verbatim = self.text.as_bytes().get(start..start + value.len()) == Some(value.as_bytes());
                // The parser spells a missing value as `~`.
                let text = if matches!(style, ScalarStyle::Plain { implicit: true, .. }) { "" } else { &*value };
                let content =
                    Content::Scalar { text: text.into(), quoted, verbatim_at: is_verbatim.then_some(start as u32) };
                self.finish(Measured { node: Node { span, content }, size: 1 + value.len() / 64, height: 0 }, anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } => self.begin(span, false, anchor_id),
            Event::MappingStart { anchor_id, .. } => self.begin(span, true, anchor_id),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.end(span),
            Event::Alias { anchor_id, .. } => self.alias(span, anchor_id),
            _ => Ok(()),
        }
    }

    fn begin(&mut self, start: Span, is_map: bool, anchor: usize) -> Result<(), Diagnostic> {
        self.open.push(Open { start, is_map, anchor, children: Vec::new(), size: 1, height: 1 });
        if self.open.len() > limits::DEPTH { Err(too_deep(start)) } else { Ok(()) }
    }

    fn end(&mut self, end: Span) -> Result<(), Diagnostic> {
        let Some(Open { start, is_map, anchor, children, size, height }) = self.open.pop() else { return Ok(()) };
        let content = if is_map { Content::Map(self.entries(children).into()) } else { Content::List(children.into()) };
        self.finish(
            Measured { node: Node { span: Span { end: end.end.max(start.start), ..start }, content }, size, height },
            anchor,
        )
    }

    fn alias(&mut self, span: Span, anchor: usize) -> Result<(), Diagnostic> {
        let circular =
            || Diagnostic::new(Code::Syntax, span, "this alias is inside its own anchor", "write the value out");
        let target = self.anchors.get(&anchor).ok_or_else(circular)?.clone();
        self.aliased += target.size;
        if self.aliased > limits::ALIASED_VALUES {
            let message = format!("aliases expand to more than {} values", limits::ALIASED_VALUES);
            return Err(Diagnostic::new(Code::Limit, span, message, "use fewer aliases, or smaller anchors"));
        }
        if self.open.len() + target.height > limits::DEPTH { Err(too_deep(span)) } else { self.finish(target, 0) }
    }

    fn finish(&mut self, child: Measured, anchor: usize) -> Result<(), Diagnostic> {
        if anchor != 0 {
            self.anchors.insert(anchor, child.clone());
        }
        let span = child.node.span;
        let Some(parent) = self.open.last_mut() else {
            let second = || {
                Diagnostic::new(
                    Code::Syntax,
                    span,
                    "the file holds a second YAML document",
                    "give each document a file of its own",
                )
            };
            return match child.node.plain() {
                Some("") => Ok(()),
                _ => self.root.replace(child.node).map_or(Ok(()), |_| Err(second())),
            };
        };
        parent.size += child.size;
        parent.height = parent.height.max(child.height + 1);
        parent.children.push(child.node);
        if parent.children.len() > limits::ITEMS << usize::from(parent.is_map) {
            return Err(Diagnostic::new(
                Code::Limit,
                span,
                format!("a list or map has at most {} items", limits::ITEMS),
                "split the table in two",
            ));
        }
        Ok(())
    }

    fn entries(&mut self, children: Vec<Node>) -> Vec<Entry> {
        let (mut entries, mut merged) = (Vec::with_capacity(children.len() / 2), Vec::new());
        let mut children = children.into_iter();
        while let Some((key, value)) = children.next().zip(children.next()) {
            match key.content {
                Content::Scalar { text, quoted: false, .. } if &*text == "<<" => {
                    merged.extend(
                        value.one_or_many().iter().filter_map(|map| self.report.keep(map.entries())).flatten().cloned(),
                    );
                }
                Content::Scalar { quoted: false, .. } if value.plain() == Some("") && self.ends_a_number(key.span) => {
                    let help = "write a number as 1500 or 4.50, and put other text in quotes";
                    self.report.add(
                        Code::Syntax,
                        key.span,
                        "between `{` and `}`, YAML ends a value at its comma",
                        help,
                    );
                    self.is_misread = true;
                }
                Content::Scalar { quoted: false, .. } if value.plain() == Some("") && ends_in_brackets(&entries) => {
                    let start = entries.last().map_or(key.span, |entry| entry.value.span).start as usize;
                    let call = start..start + hints::bracketed(self.text, start).len();
                    let message = "between `{` and `}`, YAML ends a value at its comma";
                    self.report.push(self.needs_quotes(call, message, "put the expression in quotes:"));
                    self.is_misread = true;
                    return entries;
                }
                Content::Scalar { text, .. } => entries.push(Entry { key: text, key_span: key.span, value }),
                _ => self.report.push(key.expected("a key", "put a value that starts with `{` or `[` in quotes")),
            }
        }
        let repeats = |(at, entry): (usize, &Entry)| entries[..at].iter().any(|earlier| earlier.key == entry.key);
        if entries.len() > 16 || entries.iter().enumerate().any(repeats) {
            report_duplicates("key", entries.iter().map(|entry| (&*entry.key, entry.key_span)), self.report);
        }
        if !merged.is_empty() {
            let mut taken: std::collections::HashSet<_> = entries.iter().map(|entry| entry.key.clone()).collect();
            entries.extend(merged.into_iter().filter(|entry| taken.insert(entry.key.clone())));
        }
        entries
    }

    /// Whether a key is the `500` of `{kg: 1,500}`.
    fn ends_a_number(&self, key: Span) -> bool {
        let around = (key.start as usize).checked_sub(2).and_then(|start| self.text.as_bytes().get(start..start + 3));
        matches!(around, Some([b'0'..=b'9', b',', b'0'..=b'9']))
    }

    /// YAML reads the `!=` of an unquoted `!= 5` as a tag, which would leave the cell `5`.
    fn refuse_tag(&mut self, tag: &Tag, start: usize) {
        let cell = start..start + hints::cell_at(self.text, start).len();
        let message = format!("YAML reads `{}` as a tag, not as part of the value", tag.original());
        self.report.push(self.needs_quotes(cell, &message, "put it in quotes:"));
        self.is_misread = true;
    }

    fn unquoted_cell(&self, at: usize) -> Option<Diagnostic> {
        let cell = hints::unquoted_cell(self.text, at)?;
        Some(self.needs_quotes(cell, "YAML cannot read this cell without quotes", "write"))
    }

    fn needs_quotes(&self, place: Range<usize>, message: &str, advice: &str) -> Diagnostic {
        let span = Span::new(self.file, place.start, place.end);
        let quoted = quoted(&self.text[place]);
        Diagnostic::new(Code::Syntax, span, message, format!("{advice} {quoted}")).fix(Fix::Quote(span, quoted))
    }

    fn syntax(&self, error: &ScanError) -> Diagnostic {
        let (at, info) = (self.offset(error.marker()), error.info());
        if let Some(diagnostic) = self.unquoted_cell(at) {
            return diagnostic;
        }
        let span = Span::new(self.file, at, at + 1);
        if info.contains("recursion limit") {
            return too_deep(span);
        }
        let help = "indent with spaces, and put a value in quotes if it holds punctuation";
        let diagnostic = Diagnostic::new(Code::Syntax, span, format!("invalid YAML: {info}"), help);
        match hints::no_break_space(self.text) {
            Some(space) => {
                diagnostic.related(Span::new(self.file, space.start, space.end), "a no-break space: type a plain one")
            }
            None => diagnostic,
        }
    }
}

/// Whether the last value is the `max(x` of `{expression: max(x, 0)}`.
fn ends_in_brackets(entries: &[Entry]) -> bool {
    let last = entries.last().and_then(|entry| entry.value.plain());
    last.is_some_and(|text| text.matches('(').count() > text.matches(')').count() && !text.contains(".."))
}

fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(
        Code::Limit,
        span,
        format!("the YAML is nested more than {} levels deep", limits::DEPTH),
        "flatten it",
    )
}
