//! Cross tables, as rate cards are kept: inputs down the side and along the top, and values between.
//!
//! Each value becomes a rule, whose cells are then read as those of any sheet are.

mod frame;
mod signs;

use std::collections::HashSet;

use spine_core::text;

use frame::{Frame, Name};

use super::body::Body;
use super::grid::{Grid, Place, Row};
use super::heading::{Heading, Role};
use super::notes::Notes;
use super::table::{self, Rules};
use super::{Options, policy};
use crate::Error;

/// What the values are called if nothing names them.
const OUTPUT: &str = "Value";
/// The rearranged grid has the value first, since a rule is known by that cell.
const VALUE_COLUMN: u32 = 0;
const HEADER_ROW: u32 = 1;

pub struct Cross<'a> {
    sheet: &'a Grid,
    frame: Frame<'a>,
    /// A row for each value.
    rules: Grid,
    /// The first cell of the body that is empty, and the first heading that was carried on.
    empty: Option<Place>,
    carried: Option<Place>,
}

/// `None` if the sheet has another layout, and an error if it may have this one.
pub fn find<'a>(sheet: &'a Grid, options: &Options) -> Result<Option<Cross<'a>>, Error> {
    let Some(frame) = signs::frame(sheet, options)? else { return Ok(None) };
    let mut cross = Cross { sheet, frame, rules: sheet.rearranged(), empty: None, carried: None };
    cross.rearrange()?;
    Ok(Some(cross))
}

impl Cross<'_> {
    fn rearrange(&mut self) -> Result<(), Error> {
        let (sheet, frame) = (self.sheet, &self.frame);
        if let Some(place) = frame.stray_heading() {
            let help = "name one input for each row of headings, and pass `--header-row` for the first";
            return Err(sheet.fault_at(place, format!("this row may hold values, and no headings: {help}")));
        }
        let levels = |column| frame.headers.iter().map(|row| (row.number, column)).collect();
        let columns = headings(sheet, frame.columns().map(levels), &mut self.carried)?;
        let levels = |row: &&Row| frame.side.clone().map(|column| (row.number, column)).collect();
        let rows = headings(sheet, frame.body.iter().map(levels), &mut self.carried)?;
        for row in &frame.body {
            if let Some((column, content)) = row.typed().find(|(column, _)| *column > frame.right) {
                let message = format!("`{}` has no heading above it", text::clip(&content.to_string()));
                return Err(sheet.fault(row.number, column, message + ": delete it, or move it below the table"));
            }
            if row.fields.zip(frame.headers[0].fields).is_some_and(|(own, header)| own > header) {
                let message = "the row has more cells than the header: look for a delimiter in an unquoted value";
                return Err(sheet.fault(row.number, frame.right, message));
            }
        }

        let corner = (frame.headers[0].number, frame.side.start);
        self.rules.put((HEADER_ROW, VALUE_COLUMN), None, corner)?;
        for (column, name) in (VALUE_COLUMN + 1..).zip(frame.down.iter().chain(&frame.across)) {
            self.rules.put((HEADER_ROW, column), None, name.place)?;
        }
        let mut rule = HEADER_ROW;
        for (row, down) in frame.body.iter().zip(&rows) {
            for (column, across) in frame.columns().zip(&columns) {
                let value = (row.number, column);
                if sheet.cell(value).is_none() {
                    self.empty.get_or_insert(value);
                    continue;
                }
                rule += 1;
                for (column, &origin) in (VALUE_COLUMN..).zip([value].iter().chain(down).chain(across)) {
                    self.rules.copy((rule, column), sheet, origin)?;
                }
            }
        }
        Ok(())
    }

    pub fn rules(&self, options: &Options, notes: &mut Notes) -> Result<Rules<'_>, Error> {
        let (sheet, frame) = (self.sheet, &self.frame);
        let heading = |column, name: &Name, role| {
            let heading = Heading::read(column, &name.text).map_err(|why| sheet.fault_at(name.place, why))?;
            Ok::<_, Error>(Heading { role: Some(role), ..heading })
        };
        let mut headings = Vec::new();
        for (column, name) in (VALUE_COLUMN + 1..).zip(frame.down.iter().chain(&frame.across)) {
            headings.push(heading(column, name, Role::Input)?);
        }
        let title = table::title(&frame.above);
        headings.push(heading(VALUE_COLUMN, &self.output(title.as_deref(), options, notes)?, Role::Output)?);
        let mut seen = HashSet::new();
        if let Some(twice) = headings.iter().find(|heading| !seen.insert(&heading.name)) {
            let help = "name each with `--down`, `--across` and `--outputs`";
            let message = format!("two parts of the cross table are called `{}`: {help}", twice.name);
            return Err(self.rules.fault(HEADER_ROW, twice.column, message));
        }
        self.describe(notes);
        let stated = policy::stated(sheet, frame.above.iter().chain(&frame.remarks).copied())?;
        // Each value has a place of its own, so no note is needed to say that they should not overlap.
        let policy = options.hit_policy.or(stated).unwrap_or(spine_core::table::HitPolicy::Unique);
        let rules = self.rules.rows.range(HEADER_ROW + 1..).map(|(_, row)| row).collect();
        let body = Body { rules, ..Body::default() };
        Ok(Rules { grid: &self.rules, title, header: HEADER_ROW, headings, body, policy })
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
        if let Some((row, column)) = self.carried {
            let cell = sheet.address(row, column);
            notes.add(format!("an empty outer heading repeats the one before it, as if merged: {cell} is the first"));
        }
        if let Some((row, column)) = self.empty {
            notes.add(format!("an empty cell is no rule, and so a gap: {} is the first", sheet.address(row, column)));
        }
        frame.remarks.iter().for_each(|row| notes.remark(sheet, row));
    }
}

/// The cells that head each line of values, outermost first. CSV keeps only the first cell of a merged
/// area, so an outer heading that is empty carries on from the line before.
fn headings(
    sheet: &Grid,
    lines: impl Iterator<Item = Vec<Place>>,
    carried: &mut Option<Place>,
) -> Result<Vec<Vec<Place>>, Error> {
    let mut found: Vec<Vec<Place>> = Vec::new();
    let mut seen = HashSet::new();
    for mut line in lines {
        let innermost = line[line.len() - 1];
        let empty = line.iter().take_while(|place| sheet.cell(**place).is_none()).count();
        if let Some(before) = found.last().filter(|_| 0 < empty && empty < line.len()) {
            carried.get_or_insert(line[0]);
            line[..empty].copy_from_slice(&before[..empty]);
        }
        let shown = |&place: &Place| {
            let missing = || sheet.fault_at(place, "this heading is empty: fill it in, or write `-` for anything");
            sheet.cell(place).map(|cell| cell.content.to_string()).ok_or_else(missing)
        };
        if !seen.insert(line.iter().map(shown).collect::<Result<Vec<_>, _>>()?) {
            let help = "if the headings have more levels, name each with `--down` and `--across`";
            return Err(sheet.fault_at(innermost, format!("the cross table has this heading twice: {help}")));
        }
        found.push(line);
    }
    Ok(found)
}
