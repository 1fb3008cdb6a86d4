//! The advanced layout of Camunda's dmn-xlsx converter. Its simple layout is an ordinary sheet.
//!
//! Five rows head each column: `Input` or `Output`, a label, a language, an expression and a type.
//! The hit policy stands before the types, and annotations after the last output.

use spine_core::feel::parse;
use spine_core::text::{self, fold};

use super::body::Body;
use super::grid::{Grid, Row};
use super::heading::{Heading, Kind, Role};
use super::notes::Notes;
use super::table::{self, Drafted, Rules};
use super::{Options, policy};
use crate::Error;

/// The converter's own example has `Expression` where there is no script.
const PLAIN_LANGUAGES: [&str; 4] = ["", "expression", "feel", "juel"];

struct Head<'a> {
    roles: &'a Row,
    labels: &'a Row,
    languages: Option<&'a Row>,
    expressions: &'a Row,
    types: &'a Row,
}

impl<'a> Head<'a> {
    fn of(grid: &'a Grid) -> Option<Self> {
        let (&top, roles) = grid.rows.iter().next()?;
        let row = |below: u32| grid.rows.get(&(top + below));
        let head = Self { roles, labels: row(1)?, languages: row(2), expressions: row(3)?, types: row(4)? };
        let is_headed = |&column: &u32| head.role(column).is_some() && head.kind(column).is_some();
        (roles.cells.len() > 1 && roles.cells.keys().all(is_headed)).then_some(head)
    }

    fn role(&self, column: u32) -> Option<Role> {
        match &*fold(self.roles.text(column)?) {
            "input" => Some(Role::Input),
            "output" => Some(Role::Output),
            _ => None,
        }
    }

    fn kind(&self, column: u32) -> Option<Kind> {
        match &*fold(self.types.text(column)?) {
            "long" => Some(Kind::Integer),
            "double" => Some(Kind::Number),
            name => Kind::named(name),
        }
    }

    /// With the expression of an input that is more than a fact.
    fn heading(&self, grid: &Grid, column: u32) -> Result<(Heading, Option<String>), Error> {
        let cell = |row: &Row| Ok::<_, Error>(grid.content(row, column)?.map(ToString::to_string).unwrap_or_default());
        let fault = |message: String| grid.fault(self.expressions.number, column, message);
        let (role, written) = (self.role(column), cell(self.expressions)?);
        let language = self.languages.map(cell).transpose()?.unwrap_or_default();
        if role == Some(Role::Input) && !PLAIN_LANGUAGES.contains(&&*fold(&language)) {
            let help = "write it in FEEL, or compute the value beforehand and name it here";
            return Err(fault(format!(
                "the input is a script in `{}`, which Spine cannot run: {help}",
                text::clip(&language)
            )));
        }
        if written.is_empty() {
            return Err(fault("the column has no expression: write the name of its variable".to_owned()));
        }
        let inner = written.strip_prefix(['$', '#']).and_then(|rest| rest.strip_prefix('{')?.strip_suffix('}'));
        let feel = inner.unwrap_or(&written).trim();
        let is_name = feel.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '.'));
        let heading = |name: String| Heading { name, role, kind: self.kind(column), ..Heading::unnamed(column) };
        if is_name || role == Some(Role::Output) {
            return Ok((heading(feel.to_owned()), None));
        }
        if inner.is_some() || fold(&language) == "juel" || parse::expression(feel).is_err() {
            return Err(fault(format!("`{}` is neither a variable nor FEEL: write it in FEEL", text::clip(&written))));
        }
        Ok((heading(cell(self.labels)?), Some(feel.to_owned())))
    }
}

pub fn is_meant(grid: &Grid) -> bool {
    Head::of(grid).is_some()
}

pub fn draft<'a>(grid: &'a Grid, id: &str, options: &Options, notes: &mut Notes) -> Result<Drafted<'a>, Vec<Error>> {
    let head = Head::of(grid).ok_or_else(|| grid.sheet_fault("the sheet lacks Camunda's five rows of headings"))?;
    if options.header_row.is_some() || !options.outputs.is_empty() || !options.across.is_empty() {
        return Err(grid.sheet_fault("the sheet marks its header and outputs as Camunda does: pass neither").into());
    }
    let (mut headings, mut expressions) = (Vec::new(), Vec::new());
    for &column in head.roles.cells.keys() {
        let (heading, expression) = head.heading(grid, column)?;
        expressions.extend(expression.map(|expression| (heading.name.clone(), expression)));
        headings.push(heading);
    }
    let first = head.roles.first_column();
    let last = headings.last().map_or(first, |heading| heading.column);
    headings.push(Heading { role: Some(Role::Annotation), ..Heading::unnamed(last + 1) });

    let rules: Vec<&Row> = grid.rows.range(head.types.number + 1..).map(|(_, row)| row).collect();
    for row in &rules {
        // A line through its number withdraws a rule.
        row.cells.range(..first).try_for_each(|(&column, _)| grid.content(row, column).map(drop))?;
        if row.cells.range(first..=last).next().is_none() {
            let message = "this row tests nothing and gives nothing: delete it";
            return Err(grid.fault(row.number, row.first_column(), message).into());
        }
    }
    if rules.is_empty() {
        return Err(grid.fault(head.types.number, first, "there are no rules below this header").into());
    }
    let corner = head.types.cells.range(..first).next().map(|(&column, cell)| {
        policy::named(&cell.content.to_string()).map_err(|why| grid.fault(head.types.number, column, why))
    });
    let policy = policy::or_unique(options.hit_policy.or(corner.transpose()?), notes);
    let body = Body { rules, ..Body::default() };
    let rules = Rules { grid, title: None, header: head.expressions.number, headings, body, policy };
    let mut drafted = table::draft(rules, id, options, notes)?;
    for (name, expression) in expressions {
        if let Some(input) = drafted.table.inputs.iter_mut().find(|input| input.name == name) {
            input.expression = Some(expression);
        }
    }
    Ok(drafted)
}
