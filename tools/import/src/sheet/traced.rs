//! Compiling an imported table, and tracing what the compiler says back to the sheet.

use std::path::Path;

use spine_core::diagnostic::{Code, Diagnostic, Diagnostics};
use spine_core::document::{Content, Node};
use spine_core::text;
use spine_project::{Checked, Style};

use super::grid::{Grid, Row};
use crate::{Error, Folder};

const FINDINGS_SHOWN: usize = 10;

/// Where each part of a table came from.
pub struct Trace<'a> {
    pub grid: &'a Grid,
    pub header: u32,
    pub rules: Vec<&'a Row>,
    pub default: Option<&'a Row>,
    /// The name of each column, and its place.
    pub inputs: Vec<(String, u32)>,
    pub outputs: Vec<(String, u32)>,
    /// The sheet that holds the other keys, if there is one.
    pub declarations: Option<&'a Grid>,
}

pub struct Findings {
    pub rendered: String,
    /// Each finding, with the place of its table among those that were checked.
    found: Vec<(usize, Diagnostic)>,
}

impl Findings {
    pub fn of(&self, table: usize) -> impl Iterator<Item = &Diagnostic> {
        self.found.iter().filter(move |(own, _)| *own == table).map(|(_, finding)| finding)
    }

    /// The lints that must be allowed for a table to compile.
    pub fn errors(&self, table: usize) -> Vec<Code> {
        let is_found = |lint: &Code| self.of(table).any(|finding| finding.code == *lint);
        Code::LINTS.into_iter().filter(|lint| lint.is_error() && is_found(lint)).collect()
    }
}

/// Checks the file `entry`. `tables` are the files that came from sheets, and `place_of_node` says
/// where a workflow's node did.
pub fn check(
    folder: &Folder,
    entry: &str,
    tables: &[(String, &Trace<'_>)],
    place_of_node: impl Fn(usize) -> Option<String>,
) -> Result<Findings, Vec<Error>> {
    let Checked { mut loader, diagnostics, .. } = spine_project::check(folder.loader(), &[entry.into()], &[]);
    let mut document = |file: &str| loader.document(Path::new(file), None, &mut Diagnostics::default());
    let documents: Vec<_> = tables.iter().map(|(file, _)| document(file)).collect();
    let workflow = document(entry);
    let table_of = |found: &Diagnostic| {
        documents.iter().position(|document| document.as_ref().is_some_and(|own| own.span.file == found.span.file))
    };

    let is_finding = |found: &Diagnostic| Code::LINTS.contains(&found.code) || found.code == Code::Unreviewed;
    let (mut findings, faults): (Vec<_>, Vec<_>) = diagnostics.into_iter().partition(is_finding);
    let place = |fault: &Diagnostic| {
        if let Some(table) = table_of(fault) {
            return Some(tables[table].1.place(&path_to(documents[table].as_ref()?, fault.span.start)));
        }
        let workflow = workflow.as_ref().filter(|workflow| workflow.span.file == fault.span.file)?;
        match &path_to(workflow, fault.span.start)[..] {
            [key, index, ..] if key == "nodes" => place_of_node(index.parse().ok()?),
            _ => None,
        }
    };
    if !faults.is_empty() {
        let error = |fault: &Diagnostic| {
            let place = place(fault).unwrap_or_else(|| loader.sources.file(fault.span).name.clone());
            Error::new(place, format!("{}: {}", fault.message, fault.help))
        };
        return Err(faults.iter().map(error).collect());
    }

    let found = findings.iter().filter_map(|finding| Some((table_of(finding)?, finding.clone()))).collect();
    let more = findings.split_off(findings.len().min(FINDINGS_SHOWN)).len();
    for finding in findings.iter_mut().filter(|finding| !finding.rules.is_empty()) {
        let Some((_, trace)) = table_of(finding).map(|table| &tables[table]) else { continue };
        let row = |&rule: &u32| Some(format!("rule {rule} is {}", trace.rule_name(rule)?));
        let rows = text::list(finding.rules.iter().filter_map(row));
        finding.notes.push(format!("in the sheet, {rows}"));
    }
    let mut rendered = loader.sources.render(&findings, Style::Plain);
    if more > 0 {
        rendered += &format!("and {more} more findings\n");
    }
    Ok(Findings { rendered, found })
}

impl Trace<'_> {
    /// Where the sheet has a rule, which counts from 1.
    pub fn rule_name(&self, rule: u32) -> Option<String> {
        Some(self.grid.row_name(self.rules.get(rule as usize - 1)?.number))
    }

    fn place(&self, path: &[String]) -> String {
        let path: Vec<&str> = path.iter().map(String::as_str).collect();
        let within = |row: u32, columns: &[(String, u32)], name: Option<&&str>| match columns
            .iter()
            .find(|(own, _)| Some(&own.as_str()) == name)
        {
            Some((_, column)) => self.grid.cell_place(row, *column),
            None => self.grid.place(self.grid.row_name(row)),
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
            ([key @ ("inputs" | "outputs"), index, ..], None) => {
                let columns = if *key == "inputs" { &self.inputs } else { &self.outputs };
                let column = index.parse().ok().and_then(|index: usize| columns.get(index));
                within(self.header, columns, column.map(|(name, _)| name.as_str()).as_ref())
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
