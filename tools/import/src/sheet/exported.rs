//! A workbook that `spine export` wrote, perhaps edited since. Nothing in it has to be guessed.

use spine_core::text;
use spine_core::value::Value;

use super::grid::{Content, Grid, Row};
use super::layout::{self, feel_of};
use super::reading::is_dash;
use super::traced::{self, Trace};
use super::{Options, identifier, policy, refuse_options, words};
use crate::{Error, Folder, Imported, yaml};
use spine_project::notation::ROWS_SEARCHED;

pub fn is_exported(grid: &Grid) -> bool {
    mark(grid).is_some()
}

fn mark(grid: &Grid) -> Option<&Row> {
    grid.rows.values().take(ROWS_SEARCHED).find(|row| row.text(0).is_some_and(|text| text.starts_with(layout::MARK)))
}

/// On its own, the sheet would lose what its columns compute, and the order of their values.
pub fn refuse_if_parted(grid: &Grid) -> Result<(), Error> {
    mark(grid).map_or(Ok(()), |row| {
        let why = format!("these rules were exported with a sheet `{}`, which is missing", layout::DECLARATIONS_SHEET);
        let help = "import the whole workbook, or delete this row to read each heading as a fact";
        Err(grid.fault(row.number, 0, format!("{why}: {help}")))
    })
}

pub fn import(grid: &Grid, declarations: &Grid, options: &Options) -> Result<Imported, Vec<Error>> {
    refuse_options(options, "an exported workbook")?;
    let Declarations { id, is_calculation, mut table, mut folder } = Declarations::read(declarations)?;
    let sheet = Sheet::read(grid)?;
    let above = grid
        .rows
        .range(..sheet.header.number)
        .map(|(_, row)| row)
        .filter(|row| row.text(0) == Some(layout::HIT_POLICY));
    let missing = || grid.sheet_fault(format!("the row `{}` is missing: put it back", layout::HIT_POLICY));
    let hit_policy = policy::stated(grid, above)?.ok_or_else(missing)?;
    let (defaults, rules): (Vec<&Row>, Vec<&Row>) =
        grid.rows.range(sheet.header.number + 1..).map(|(_, row)| row).partition(|row| is_default(row));
    if let Some(second) = defaults.get(1) {
        return Err(grid.fault(second.number, 0, "this is a second default: keep one").into());
    }
    policy::refuse_if_shuffled(hit_policy, grid, &rules, 0)?;

    table += &format!("hit_policy: {}\n", hit_policy.name());
    table += match rules[..] {
        [] if is_calculation => "",
        [] => "rules: []\n",
        _ => "rules:\n",
    };
    let mut errors = Vec::new();
    let rows = rules.iter().map(|row| sheet.rule(row)).chain(defaults.iter().map(|row| sheet.default(row)));
    table.extend(rows.filter_map(|row| row.map_err(|error| errors.push(error)).ok()));
    if !errors.is_empty() {
        return Err(errors);
    }

    let Sheet { header, inputs, outputs, .. } = sheet;
    let (default, declarations) = (defaults.first().copied(), Some(declarations));
    let trace = Trace { grid, header: header.number, rules, default, inputs, outputs, declarations };
    let file = format!("{}.dmn.yaml", identifier(&id));
    folder.add(&file, table.clone());
    let findings = traced::check(&folder, &file, &[(file.clone(), &trace)], |_| None)?;
    let mut notes = Vec::new();
    if !findings.errors(0).is_empty() {
        notes.push("on its own, the table compiles only once these findings are mended or allowed".to_owned());
    }
    if table.lines().any(|line| {
        line.starts_with("provenance:") && !line.contains("reviewed_sha256") && line.contains("reviewed_by")
    }) {
        notes
            .push("the review is not bound to the rules, so it outlives any edit: run `spine review` again".to_owned());
    }
    Ok(Imported { folder, notes, findings: findings.rendered })
}

fn is_default(row: &Row) -> bool {
    row.text(0).is_some_and(|label| label.eq_ignore_ascii_case(layout::DEFAULT))
}

/// Every key of the table but its hit policy and rules, as YAML, and the files that they name.
#[derive(Default)]
struct Declarations {
    id: String,
    is_calculation: bool,
    table: String,
    folder: Folder,
}

impl Declarations {
    fn read(grid: &Grid) -> Result<Self, Error> {
        let mut rows = grid.rows.values();
        let version =
            rows.next().filter(|row| row.text(0) == Some(layout::VERSION_KEY)).and_then(|row| row.cells.get(&1));
        if version.is_none_or(|cell| cell.content.to_string() != layout::VERSION) {
            let expected = format!("`{}` and {}", layout::VERSION_KEY, layout::VERSION);
            return Err(grid.fault(1, 1, format!("expected {expected}: a newer Spine may have written this workbook")));
        }
        let (mut read, mut previous) = (Self::default(), "");
        for row in rows {
            let key = row.text(0).ok_or_else(|| grid.fault(row.number, 0, "expected a key of the table"))?;
            match key {
                layout::FILE => {
                    let path = row.text(1).filter(|path| layout::is_inside(path));
                    let refusal =
                        || grid.fault(row.number, 1, "expected a path within the folder, such as `schemas/order.json`");
                    read.folder.add(path.ok_or_else(refusal)?, joined(grid, row, 2)?);
                }
                layout::CALCULATION => read.is_calculation = true,
                "let" | "inputs" | "outputs" => {
                    read.table.extend((key != previous).then(|| format!("{key}:\n")));
                    read.table += &format!("  {}{}\n", if key == "let" { "" } else { "- " }, joined(grid, row, 1)?);
                }
                _ => read.table += &format!("{}: {}\n", yaml::text(key), joined(grid, row, 1)?),
            }
            if key == "id" {
                read.id = joined(grid, row, 1)?;
            }
            previous = key;
        }
        Ok(read)
    }
}

/// A text that may be too long for one cell.
fn joined(grid: &Grid, row: &Row, first: u32) -> Result<String, Error> {
    let piece = |(&column, _)| {
        Ok(match grid.content(row, column)? {
            Some(Content::Text(text)) => text.to_string(),
            other => other.map(Content::to_string).unwrap_or_default(),
        })
    };
    row.cells.range(first..).map(piece).collect()
}

struct Sheet<'a> {
    grid: &'a Grid,
    header: &'a Row,
    inputs: Vec<(String, u32)>,
    outputs: Vec<(String, u32)>,
    annotations: Vec<(String, u32)>,
}

impl<'a> Sheet<'a> {
    fn read(grid: &'a Grid) -> Result<Self, Error> {
        let mut below_mark = grid.rows.range(mark(grid).map_or(0, |mark| mark.number)..).map(|(_, row)| row);
        let header = below_mark.find(|row| row.text(0) == Some(layout::RULE));
        let header = header
            .ok_or_else(|| grid.sheet_fault(format!("no row starts with `{}`: put the header back", layout::RULE)))?;
        let mut sheet = Self { grid, header, inputs: Vec::new(), outputs: Vec::new(), annotations: Vec::new() };
        for &column in header.cells.keys().skip(1) {
            let columns = match grid.rows.get(&(header.number - 1)).and_then(|band| band.text(column)) {
                Some(layout::INPUT) => &mut sheet.inputs,
                Some(layout::OUTPUT) => &mut sheet.outputs,
                Some(layout::ANNOTATION) => &mut sheet.annotations,
                _ => {
                    return Err(grid.fault(
                        header.number,
                        column,
                        "write `Input`, `Output` or `Annotation` above this heading",
                    ));
                }
            };
            let name =
                header.text(column).ok_or_else(|| grid.fault(header.number, column, "expected a column's name"))?;
            columns.push((words::unquoted(name).unwrap_or_else(|| name.to_owned()), column));
        }
        Ok(sheet)
    }

    fn rule(&self, row: &Row) -> Result<String, Error> {
        if row.cells.len() == 1 && row.text(0).is_some() {
            return Err(self.grid.fault(row.number, 0, "this row is no rule: move the remark above the header"));
        }
        self.grid.content(row, 0)?;
        self.inputs.iter().try_for_each(|(_, column)| self.grid.condition(row, *column).map(drop))?;
        let (when, then) = (self.map(row, &self.inputs, condition)?, self.then(row)?);
        let remarks = self.annotations.iter().filter_map(|(_, column)| row.cells.get(column));
        let remarks = remarks.map(|cell| cell.content.to_string()).map(|text| words::unquoted(&text).unwrap_or(text));
        let annotation = remarks.reduce(|all, next| format!("{all}; {next}"));
        let annotation = annotation.map(|text| format!("    annotation: {}\n", yaml::text(&text))).unwrap_or_default();
        Ok(format!("  - when: {when}\n    then: {then}\n{annotation}"))
    }

    fn default(&self, row: &Row) -> Result<String, Error> {
        self.grid.content(row, 0)?;
        match self
            .inputs
            .iter()
            .find(|(_, column)| row.cells.contains_key(column) && !row.text(*column).is_some_and(is_dash))
        {
            Some((_, column)) => {
                Err(self.grid.fault(row.number, *column, "the default has no conditions: make it a rule"))
            }
            None => Ok(format!("default: {}\n", self.then(row)?)),
        }
    }

    fn then(&self, row: &Row) -> Result<String, Error> {
        if let Some(column) = row.cells.keys().find(|column| !self.header.cells.contains_key(column)) {
            return Err(self.grid.fault(
                row.number,
                *column,
                "this cell has no heading above it: give it one, or delete it",
            ));
        }
        self.map(row, &self.outputs, |content| Ok(result(content)))
    }

    fn map(
        &self,
        row: &Row,
        columns: &[(String, u32)],
        read: fn(&Content) -> Result<String, String>,
    ) -> Result<String, Error> {
        let mut entries = Vec::new();
        for (name, column) in columns.iter().map(|(name, column)| (name.as_str(), *column)) {
            if let Some(content) =
                self.grid.content(row, column)?.filter(|content| !content.text().is_some_and(is_dash))
            {
                entries.push((name, read(content).map_err(|why| self.grid.fault(row.number, column, why))?));
            }
        }
        Ok(yaml::map(entries))
    }
}

fn condition(content: &Content) -> Result<String, String> {
    let feel = if let Content::Date(day) = content { Value::Date(*day).to_string() } else { content.to_string() };
    if layout::is_tight_pair(&feel) {
        let help = "write a decimal point, or a space after the comma";
        return Err(format!("`{}` may be one number or two: {help}", text::clip(&feel)));
    }
    Ok(yaml::quoted(feel_of(&feel).unwrap_or(&feel)))
}

fn result(content: &Content) -> String {
    let text = content.to_string();
    match (feel_of(&text), words::unquoted(&text)) {
        (Some(feel), _) => yaml::map([("expression", yaml::text(feel))]),
        (_, Some(string)) => yaml::quoted(&string),
        _ if layout::is_typed(&text) => text,
        _ => yaml::text(&text),
    }
}
