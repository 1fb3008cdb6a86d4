//! Compiling an imported table, and tracing what the compiler says back to the sheet.

use std::path::Path;

use spine_core::diagnostic::{Code, Diagnostic, Diagnostics};
use spine_core::document::{Content, Node};
use spine_core::text;
use spine_project::{Checked, Style, check};

use super::grid::{Grid, Row};
use crate::{Error, Folder};

const FINDINGS_SHOWN: usize = 10;

/// Where each part of a table came from.
pub struct Trace<'a> {
    pub grid: &'a Grid,
    pub header: u32,
    pub rules: &'a [&'a Row],
    pub default: Option<&'a Row>,
    /// The name of each column, and its place.
    pub inputs: Vec<(String, u32)>,
    pub outputs: Vec<(String, u32)>,
    /// The sheet that holds the other keys, if there is one.
    pub declarations: Option<&'a Grid>,
}

pub struct Findings {
    pub rendered: String,
    /// The lints that must be allowed for the table to compile.
    pub errors: Vec<Code>,
}

impl Trace<'_> {
    /// Checks `yaml` as the table `file`, beside the schemas that it names.
    pub fn check(&self, schemas: &Folder, file: &str, yaml: &str) -> Result<Findings, Vec<Error>> {
        let mut folder = schemas.clone();
        folder.add(file, yaml.to_owned());
        let Checked { mut loader, diagnostics, .. } = check(folder.loader(), &[file.into()], &[]);
        let document = loader.document(Path::new(file), None, &mut Diagnostics::default());

        let is_finding = |found: &Diagnostic| Code::LINTS.contains(&found.code) || found.code == Code::Unreviewed;
        let (mut findings, faults): (Vec<_>, Vec<_>) = diagnostics.into_iter().partition(is_finding);
        if !faults.is_empty() {
            let error = |fault: &Diagnostic| {
                let table = document.as_ref().filter(|document| document.span.file == fault.span.file);
                let place = table.map(|table| self.place(&path_to(table, fault.span.start)));
                let place = place.unwrap_or_else(|| loader.sources.file(fault.span).name.clone());
                Error::new(place, format!("{}: {}", fault.message, fault.help))
            };
            return Err(faults.iter().map(error).collect());
        }

        let is_found = |lint: &Code| findings.iter().any(|finding| finding.code == *lint);
        let errors = Code::LINTS.into_iter().filter(|lint| lint.is_error() && is_found(lint)).collect();
        let more = findings.split_off(findings.len().min(FINDINGS_SHOWN)).len();
        for finding in findings.iter_mut().filter(|finding| !finding.rules.is_empty()) {
            let row = |&rule: &u32| Some(format!("rule {rule} is row {}", self.rules.get(rule as usize - 1)?.number));
            let rows = text::list(finding.rules.iter().filter_map(row));
            finding.notes.push(format!("in the sheet, {rows}"));
        }
        let mut rendered = loader.sources.render(&findings, Style::Plain);
        rendered.extend((more > 0).then(|| format!("and {more} more findings\n")));
        Ok(Findings { rendered, errors })
    }

    fn place(&self, path: &[String]) -> String {
        let path: Vec<&str> = path.iter().map(String::as_str).collect();
        let within = |row: u32, columns: &[(String, u32)], name: Option<&&str>| match columns
            .iter()
            .find(|(own, _)| Some(&own.as_str()) == name)
        {
            Some((_, column)) => self.grid.cell_place(row, *column),
            None => self.grid.place(format_args!("row {row}")),
        };
        let rule = |index: &str| self.rules.get(index.parse::<usize>().ok()?).map(|row| row.number);
        match (&path[..], self.declarations) {
            (["rules", index, rest @ ..], _) => {
                let columns = if rest.first() == Some(&"when") { &self.inputs } else { &self.outputs };
                within(rule(index).unwrap_or(self.header), columns, rest.get(1))
            }
            (["default", rest @ ..], _) => {
                within(self.default.map_or(self.header, |row| row.number), &self.outputs, rest.first())
            }
            ([key, ..], Some(sheet)) => {
                let rows: Vec<&Row> = sheet.rows.values().filter(|row| row.text(0) == Some(*key)).collect();
                let item = path.get(1).and_then(|index| rows.get(index.parse::<usize>().ok()?));
                item.or(rows.first())
                    .map_or_else(|| within(self.header, &[], None), |row| sheet.cell_place(row.number, 1))
            }
            _ => within(self.header, &[], None),
        }
    }
}

/// The keys and indices that lead to an offset in a document.
fn path_to(mut node: &Node, offset: u32) -> Vec<String> {
    let mut path = Vec::new();
    loop {
        let step = match &node.content {
            Content::Map(entries) => {
                let entry = entries.iter().rfind(|entry| entry.key_span.start <= offset);
                entry.map(|entry| (entry.key.to_string(), &entry.value))
            }
            Content::List(items) => {
                let index = items.partition_point(|item| item.span.start <= offset).checked_sub(1);
                index.map(|index| (index.to_string(), &items[index]))
            }
            Content::Scalar { .. } => None,
        };
        let Some((name, inner)) = step else { return path };
        path.push(name);
        node = inner;
    }
}
