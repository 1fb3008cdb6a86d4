//! The one renderer of diagnostics, for rustc, build scripts and the command line.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use spine_core::diagnostic::{Diagnostic, Span};
use spine_core::json::{self, ObjectWriter};
use spine_core::text::{self, printable};
use spine_core::value;

use crate::Sources;

/// A longer line, as in minified JSON, is quoted in part.
const LONG_LINE: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Coloured,
    /// One object a line.
    Json,
}

impl Sources {
    pub fn render(&self, diagnostics: &[Diagnostic], style: Style) -> String {
        let one = |diagnostic| match style {
            Style::Plain => self.excerpt(diagnostic, &Renderer::plain()) + "\n\n",
            Style::Coloured => self.excerpt(diagnostic, &Renderer::styled()) + "\n\n",
            Style::Json => self.json(diagnostic) + "\n",
        };
        diagnostics.iter().map(one).collect()
    }

    fn excerpt(&self, diagnostic: &Diagnostic, renderer: &Renderer) -> String {
        let level = if diagnostic.code.is_error() { Level::ERROR } else { Level::WARNING };
        let mut group =
            Group::with_title(level.primary_title(printable(&diagnostic.message)).id(diagnostic.code.name()));
        let related = diagnostic.related.iter().map(|(span, label)| (*span, AnnotationKind::Context, label));
        let marks: Vec<_> =
            std::iter::once((diagnostic.span, AnnotationKind::Primary, &diagnostic.label)).chain(related).collect();
        for in_one_file in marks.chunk_by(|a, b| a.0.file == b.0.file && a.0.start.abs_diff(b.0.start) < 1 << 16) {
            group = self.marked(group, in_one_file);
        }
        if !diagnostic.example.is_empty() {
            let example = value::describe(diagnostic.example.iter().map(|(name, value)| (name.as_str(), value)));
            group = group.element(Level::NOTE.with_name("example").message(printable(&example).into_owned()));
        }
        let facts = diagnostic.facts.iter().map(|facts| ("facts", facts));
        let facts = facts.chain(diagnostic.more.iter().map(|(key, json)| (*key, json)));
        let facts = facts.map(|(key, json)| Level::NOTE.with_name(key).message(printable(json)));
        let notes = diagnostic.notes.iter().map(|note| Level::NOTE.message(printable(note)));
        let help = diagnostic.help.split("\n  ").map(printable).collect::<Vec<_>>().join("\n  ");
        renderer.render(&[group.elements(facts).elements(notes).element(Level::HELP.message(help))])
    }

    fn marked<'a>(&'a self, group: Group<'a>, marks: &[(Span, AnnotationKind, &'a String)]) -> Group<'a> {
        let first = marks[0].0;
        let file = self.file(first);
        let (line, column) = file.position(first.start);
        let lines: Vec<_> = marks.iter().map(|(span, ..)| file.line_around(span.start)).collect();
        let path = printable(&file.name);
        if file.text.is_empty() || lines.iter().any(|line| line.len() > LONG_LINE) {
            let quoted = file.text.get(first.start as usize..).filter(|rest| !rest.is_empty());
            let quoted =
                quoted.map(|rest| Level::NOTE.with_name("at").message(printable(&text::clip(rest)).into_owned()));
            return group.element(Origin::path(path).line(line).char_column(column)).elements(quoted);
        }
        let (start, end) =
            lines.iter().fold((usize::MAX, 0), |(start, end), line| (start.min(line.start), end.max(line.end)));
        let annotations = marks.iter().zip(&lines).map(|((span, kind, label), line)| {
            // Only the first line of a span is underlined.
            let within = |offset: u32| file.boundary((offset as usize).clamp(line.start, line.end)) - start;
            kind.span(within(span.start)..within(span.end)).label((!label.is_empty()).then(|| printable(label)))
        });
        let source = Snippet::source(&file.text[start..end]).line_start(file.position(start as u32).0).path(path);
        group.element(source.annotations(annotations.collect::<Vec<_>>()))
    }

    fn json(&self, diagnostic: &Diagnostic) -> String {
        let file = self.file(diagnostic.span);
        let (line, column) = file.position(diagnostic.span.start);
        json::written(|out| {
            let mut object = ObjectWriter::new(out);
            object.string("code", diagnostic.code.name());
            object.string("severity", if diagnostic.code.is_error() { "error" } else { "warning" });
            object.string("message", &diagnostic.headline());
            object.string("file", &file.name);
            object.raw("line", &line.to_string());
            object.raw("column", &column.to_string());
            object.string("help", &diagnostic.help);
            if !diagnostic.notes.is_empty() {
                json::write_array(&diagnostic.notes, object.key("notes"), |note, out| json::write_string(note, out));
            }
            if !diagnostic.rules.is_empty() {
                json::write_array(&diagnostic.rules, object.key("rules"), |rule, out| out.push_str(&rule.to_string()));
            }
            if !diagnostic.example.is_empty() || diagnostic.facts.is_some() {
                let example = diagnostic.example.iter().map(|(name, value)| (name, value));
                json::write_object(example, object.key("example"), |value, out| value.write_json(out));
            }
            if let Some(facts) = &diagnostic.facts {
                object.raw("facts", facts);
            }
            diagnostic.more.iter().for_each(|(key, json)| object.raw(key, json));
            object.end();
        })
    }
}
