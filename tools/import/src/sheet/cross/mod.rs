//! Cross tables, as rate cards are kept: inputs down the side and along the top, and values between.
//!
//! Each value becomes a rule, whose cells are then read as those of any sheet are.

mod axis;
mod frame;
mod signs;
mod strays;

use std::collections::HashSet;

use spine_core::table::HitPolicy;
use spine_core::text;

use axis::Axis;
use frame::{Frame, Name};

use super::body::Body;
use super::grid::{Grid, Place, Row};
use super::heading::{Heading, Role};
use super::names::Names;
use super::notes::Notes;
use super::table::{self, Drafted, Rules};
use super::{Options, policy};
use crate::Error;

/// What the values are called if nothing names them.
const OUTPUT: &str = "Value";
/// The rearranged grid has the value first, since a rule is known by that cell.
const VALUE_COLUMN: u32 = 0;
const NOTE_COLUMN: u32 = 1;
const FIRST_INPUT: u32 = 2;
const HEADER_ROW: u32 = 1;

pub struct Cross<'a> {
    sheet: &'a Grid,
    frame: Frame<'a>,
    side: Axis,
    top: Axis,
    /// A row for each value.
    rules: Grid,
    /// For each of those, its line of the side and of the top.
    lines: Vec<(usize, usize)>,
    /// The first cell of the body that holds no value.
    empty: Option<Place>,
}

/// `None` if the sheet has another layout, and an error if it may have this one.
pub fn find<'a>(sheet: &'a Grid, options: &Options) -> Result<Option<Cross<'a>>, Error> {
    let Some(frame) = signs::frame(sheet, options)? else { return Ok(None) };
    strays::refuse(sheet, &frame)?;
    let above = |column| frame.headers.iter().map(|row| (row.number, column)).collect();
    let top = Axis::read(sheet, frame.columns().map(above), FIRST_INPUT + frame.side.len() as u32)?;
    let beside = |row: &&Row| frame.side.clone().map(|column| (row.number, column)).collect();
    let side = Axis::read(sheet, frame.body.iter().map(beside), FIRST_INPUT)?;
    let mut cross = Cross { sheet, frame, side, top, rules: sheet.rearranged(), lines: Vec::new(), empty: None };
    cross.rearrange()?;
    Ok(Some(cross))
}

impl Cross<'_> {
    fn rearrange(&mut self) -> Result<(), Error> {
        let (sheet, frame) = (self.sheet, &self.frame);
        let corner = (frame.headers[0].number, frame.side.start);
        self.rules.put((HEADER_ROW, VALUE_COLUMN), None, corner)?;
        for (column, name) in (FIRST_INPUT..).zip(frame.down.iter().chain(&frame.across)) {
            self.rules.put((HEADER_ROW, column), None, name.place)?;
        }
        // Among words, `n/a` may be one more.
        let mut cells = frame.body.iter().flat_map(|row| row.cells.range(frame.columns()));
        let has_numbers = cells.any(|(_, cell)| signs::is_number(&cell.content));
        let mut rule = HEADER_ROW;
        for (down, row) in frame.body.iter().enumerate() {
            for (across, column) in frame.columns().enumerate() {
                let value = (row.number, column);
                if sheet.cell(value).is_none() || (has_numbers && sheet.text(value).is_some_and(signs::is_not_offered))
                {
                    self.empty.get_or_insert(value);
                    continue;
                }
                rule += 1;
                self.lines.push((down, across));
                self.rules.copy((rule, VALUE_COLUMN), sheet, value)?;
                self.side.copy(down, sheet, &mut self.rules, rule)?;
                self.top.copy(across, sheet, &mut self.rules, rule)?;
                if let Some(notes) = frame.notes {
                    self.rules.copy((rule, NOTE_COLUMN), sheet, (row.number, notes))?;
                }
            }
        }
        if self.lines.is_empty() {
            return Err(sheet.fault_at(corner, "there are no values in this cross table"));
        }
        Ok(())
    }

    pub fn draft(&self, id: &str, options: &Options, notes: &mut Notes) -> Result<Drafted<'_>, Vec<Error>> {
        let (sheet, frame) = (self.sheet, &self.frame);
        let title = table::title(&frame.above);
        let headings = self.headings(&self.output(title.as_deref(), options, notes)?)?;
        self.describe(notes);
        let stated = policy::stated(sheet, frame.above.iter().chain(&frame.remarks).copied())?;
        let stated = options.hit_policy.or(stated);
        let rules: Vec<&Row> = self.rules.rows.range(HEADER_ROW + 1..).map(|(_, row)| row).collect();

        let names = Names::of(&headings, &rules);
        let mut side = self.side.conditions(&headings, &names, options)?;
        let mut top = self.top.conditions(&headings, &names, options)?;
        for conditions in [&mut side, &mut top] {
            conditions.close_leftovers()?;
            // A hit policy says for itself what becomes of headings that overlap.
            if stated.is_none() {
                conditions.narrow_ladders(notes);
            }
        }

        // Each value has a place of its own, so no note is needed to say that they should not overlap.
        let policy = stated.unwrap_or(HitPolicy::Unique);
        let body = Body { rules, ..Body::default() };
        let rules = Rules { grid: &self.rules, title, header: HEADER_ROW, headings, body, policy };
        let mut drafted = table::draft(rules, id, options, notes)?;
        for (rule, &(down, across)) in drafted.table.rules.iter_mut().zip(&self.lines) {
            for (cell, (_, column)) in rule.cells.iter_mut().zip(&drafted.trace.inputs) {
                if let Some(feel) = side.of(down, *column).or_else(|| top.of(across, *column)) {
                    *cell = Some(feel.to_owned());
                }
            }
        }
        Ok(drafted)
    }

    fn headings(&self, output: &Name) -> Result<Vec<Heading>, Error> {
        let heading = |column, name: &Name, role| {
            let heading = Heading::read(column, &name.text).map_err(|why| self.sheet.fault_at(name.place, why))?;
            Ok::<_, Error>(Heading { role: Some(role), ..heading })
        };
        let mut headings = Vec::new();
        for (column, name) in (FIRST_INPUT..).zip(self.frame.down.iter().chain(&self.frame.across)) {
            headings.push(heading(column, name, Role::Input)?);
        }
        headings.push(heading(VALUE_COLUMN, output, Role::Output)?);
        let mut seen = HashSet::new();
        if let Some(twice) = headings.iter().find(|heading| !seen.insert(&heading.name)) {
            let help = "name each with `--down`, `--across` and `--outputs`";
            let message = format!("two parts of the cross table are called `{}`: {help}", twice.name);
            return Err(self.rules.fault(HEADER_ROW, twice.column, message));
        }
        headings.push(Heading { role: Some(Role::Annotation), ..Heading::unnamed(NOTE_COLUMN) });
        Ok(headings)
    }

    fn output(&self, title: Option<&str>, options: &Options, notes: &mut Notes) -> Result<Name, Error> {
        let place = (self.frame.headers[0].number, self.frame.side.start);
        let is_a_name = |title: &&str| {
            title.chars().all(char::is_alphabetic) || Heading::read(0, title).is_ok_and(|heading| heading.is_output())
        };
        let text = match (&options.outputs[..], &self.frame.output, title.filter(is_a_name)) {
            ([_, _, ..], ..) => return Err(self.sheet.fault_at(place, "a cross table has one output: name only that")),
            ([given], ..) => given.trim(),
            ([], Some(name), _) => &name.text,
            ([], None, Some(title)) => title,
            ([], None, None) => {
                notes.add(format!("nothing names the values, so they are `{OUTPUT}`; name them with `--outputs`"));
                OUTPUT
            }
        };
        Ok(Name { text: text.to_owned(), place })
    }

    fn describe(&self, notes: &mut Notes) {
        let (sheet, frame) = (self.sheet, &self.frame);
        let names = |names: &[Name]| text::list(names.iter().map(|name| format!("`{}`", name.text)));
        let (down, across) = (names(&frame.down), names(&frame.across));
        notes.add(format!("this is a cross table, with {down} down the side and {across} along the top"));
        if let Some((row, column)) = self.top.carried.or(self.side.carried) {
            let cell = sheet.address(row, column);
            notes.add(format!("an empty outer heading repeats the one before it, as if merged: {cell} is the first"));
        }
        if let Some((row, column)) = self.empty {
            let cell = sheet.address(row, column);
            notes.add(format!("a cell that is empty or `n/a` is no rule: {cell} is the first"));
        }
        frame.remarks.iter().for_each(|row| notes.remark(sheet, row));
    }
}
