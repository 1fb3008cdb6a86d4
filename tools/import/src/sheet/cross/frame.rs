//! The parts of a cross table, and the ways in which a sheet may name its inputs.

use std::ops::{Range, RangeInclusive};

use spine_project::notation::ROWS_SEARCHED;

use crate::sheet::bounds::Bounds;
use crate::sheet::grid::{Content, Grid, Place, Row};
use crate::sheet::header::{is_caption, is_label};
use crate::sheet::heading::Role;
use crate::sheet::units::Measured;
use crate::sheet::{Options, marks};

/// The most rows of headings that are looked for above a row of names.
const MOST_LEVELS: usize = 8;
pub const ARROWS: [char; 6] = ['↓', '→', '⇩', '⇨', '▼', '►'];

#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub place: Place,
}

/// How the sheet names the inputs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// `Zone` in a row of its own, over the headings. It may be merged across them.
    Banner { is_merged: bool },
    /// `Weight \ Zone`.
    Backslash,
    /// `Weight / Zone`.
    Slash,
    /// Each row of headings after its name, and then a row with the names of the side, as in a pivot table.
    Pivot,
    /// Nothing names what is along the top.
    Unnamed,
}

pub struct Frame<'a> {
    pub naming: Naming,
    pub above: Vec<&'a Row>,
    /// The rows of headings along the top. There is at least one.
    pub headers: Vec<&'a Row>,
    /// The columns of headings down the side. There is at least one.
    pub side: Range<u32>,
    /// The last column of values.
    pub right: u32,
    /// A column of remarks after it.
    pub notes: Option<u32>,
    /// There is at least one.
    pub body: Vec<&'a Row>,
    pub remarks: Vec<&'a Row>,
    pub down: Vec<Name>,
    pub across: Vec<Name>,
    pub output: Option<Name>,
}

/// What the top of the table says, before any option has.
struct Top {
    naming: Naming,
    /// How many rows stand before the headings, and how many the headings take.
    skipped: usize,
    levels: usize,
    /// The first column of values.
    first: u32,
    across: Vec<Name>,
    down: Vec<Name>,
}

impl<'a> Frame<'a> {
    /// The sheet as a cross table, whether or not it is meant as one.
    pub fn of(sheet: &'a Grid, top_row: Option<u32>, options: &Options) -> Option<Self> {
        let mut above: Vec<&Row> = sheet.rows.values().collect();
        let is_wide = |row: &&&Row| row.typed().count() > 1 && !is_caption(row);
        let left = above.iter().filter(is_wide).take(ROWS_SEARCHED).map(|row| row.first_column()).min()?;
        let start = match top_row {
            Some(number) => above.iter().position(|row| row.number == number)?,
            None => start(&above, left)?,
        };
        let rows = above.split_off(start);
        let mut top = banner(sheet, &rows, left)
            .or_else(|| corner(rows[0]))
            .or_else(|| pivot(&rows, left))
            .unwrap_or_else(|| {
                let first = (left + 1).max(rows[0].first_column());
                Top { naming: Naming::Unnamed, skipped: 0, levels: 1, first, across: Vec::new(), down: Vec::new() }
            });
        let given = |names: &[String]| -> Vec<Name> {
            names.iter().map(|name| Name { text: name.trim().to_owned(), place: (rows[0].number, left) }).collect()
        };
        if !options.across.is_empty() {
            top.levels = options.across.len();
            top.across = given(&options.across);
        }
        if top.naming == Naming::Unnamed && !options.down.is_empty() {
            top.first = left + u32::try_from(options.down.len()).ok()?;
        }

        let (head, rest) = rows.split_at_checked(top.skipped + top.levels)?;
        let headers = head[top.skipped..].to_vec();
        let has_values =
            |row: &&Row| row.cells.range(top.first..).next().is_some() && !is_title(row) && !is_caption(row);
        let has_corner = headers.iter().any(|row| row.first_column() < top.first);
        let may_name_side = top.naming == Naming::Pivot || !has_corner;
        let names_side = may_name_side && rest.first().is_some_and(|row| !has_values(row));
        let (names, rest) = rest.split_at(usize::from(names_side));
        // A last band with no values still ends the band before it.
        let is_band = |row: &&Row| row.cells.get(&(top.first - 1)).is_some_and(|cell| is_condition(&cell.content));
        let (body, remarks) = rest.split_at(rest.iter().rposition(|row| has_values(row) || is_band(row))? + 1);
        let last = headers.iter().filter_map(|row| row.cells.keys().next_back().copied()).max()?;
        let notes = Some(last).filter(|&last| last > top.first && headers.iter().any(|row| heads_notes(row, last)));
        let right = last - u32::from(notes.is_some());
        let mut frame = Self {
            naming: top.naming,
            above,
            headers,
            side: left..top.first,
            right,
            notes,
            body: body.to_vec(),
            remarks: remarks.to_vec(),
            down: top.down,
            across: top.across,
            output: None,
        };
        frame.name_side(sheet, &[head, names].concat());
        if !options.down.is_empty() {
            frame.down = given(&options.down);
        }
        (!frame.side.is_empty() && frame.side.end <= right).then_some(frame)
    }

    pub fn columns(&self) -> RangeInclusive<u32> {
        self.side.end..=self.right
    }

    /// A cell of the corner that seems to head a row of values, as when too many levels are named.
    pub fn stray_heading(&self) -> Option<Place> {
        self.side.clone().filter(|_| self.naming != Naming::Pivot).find_map(|column| {
            let mut typed = self.headers.iter().filter(|row| row.typed().any(|(own, _)| own == column));
            let first = typed.next()?;
            let stray = if name_at(first, column).is_some() { typed.next()? } else { first };
            Some((stray.number, column))
        })
    }

    /// `head` is every row from the top of the table to its body.
    fn name_side(&mut self, sheet: &Grid, head: &[&Row]) {
        let (left, first) = (self.side.start, self.body[0].number);
        // DMN's notation gives the names a column of their own, beside the whole body.
        let has_names = self.side.len() > 1 && self.body[1..].iter().all(|row| row.typed().all(|(at, _)| at != left));
        let beside = sheet.typed_text((first, left)).map(|text| listed(text, (first, left))).unwrap_or_default();
        let above = |column| head.iter().rev().find_map(|row| name_at(row, column));
        if self.down.is_empty() && has_names && beside.len() + 1 == self.side.len() && above(left + 1).is_none() {
            self.side.start += 1;
            self.down = beside;
        } else {
            // A corner such as `Size \ Zone` names the last columns of the side.
            let named = u32::try_from(self.down.len()).unwrap_or(u32::MAX);
            let before = (left..self.side.end.saturating_sub(named)).filter_map(above);
            self.down = before.chain(std::mem::take(&mut self.down)).collect();
        }
        if matches!(self.naming, Naming::Banner { .. }) {
            let corner = name_at(head[0], left);
            self.output = corner.filter(|corner| self.down.iter().all(|name| name.place != corner.place));
        }
    }
}

/// The first row that reaches past the left edge. A title may do so too, but then stands apart.
fn start(rows: &[&Row], left: u32) -> Option<usize> {
    (0..rows.len().min(ROWS_SEARCHED)).find(|&at| {
        let row = rows[at];
        let next = rows.get(at + 1).filter(|next| next.number == row.number + 1);
        let is_joined = row.typed().count() > 1 || next.is_some_and(|next| next.typed().count() > 1);
        row.typed().any(|(column, _)| column > left) && !is_caption(row) && is_joined
    })
}

/// One cell at the left, which may be merged across the table.
pub fn is_title(row: &Row) -> bool {
    let mut typed = row.typed();
    let (Some((column, content)), None) = (typed.next(), typed.next()) else { return false };
    column == row.first_column() && row.cells.values().all(|cell| cell.content == *content)
}

/// Such as `18-25` or `up to 5 kg`.
pub fn is_condition(content: &Content) -> bool {
    let Some(plain) = content.text().map(marks::plain) else { return false };
    let bounds = Bounds::parse(&plain).or_else(|| Some(Measured::parse(&plain)?.bounds));
    bounds.is_some_and(|bounds| bounds.lone_value().is_none())
}

fn heads_notes(row: &Row, column: u32) -> bool {
    row.text(column).and_then(Role::named) == Some(Role::Annotation)
}

fn name_at(row: &Row, column: u32) -> Option<Name> {
    let cell = row.cells.get(&column).filter(|cell| !cell.is_copy && is_label(&cell.content))?;
    Some(Name { text: cell.content.to_string(), place: (row.number, column) })
}

fn listed(text: &str, place: Place) -> Vec<Name> {
    let name = |name: &str| name.trim_matches(|c: char| c.is_whitespace() || ARROWS.contains(&c)).to_owned();
    text.split(',').map(name).filter(|text| !text.is_empty()).map(|text| Name { text, place }).collect()
}

fn banner(sheet: &Grid, rows: &[&Row], left: u32) -> Option<Top> {
    let [row, next, ..] = rows else { return None };
    let (last, _) = row.typed().filter(|(column, _)| !heads_notes(row, *column)).last()?;
    let name = name_at(row, last).filter(|name| Role::named(&name.text).is_none())?;
    let first = name.place.1;
    let right = *next.cells.keys().rfind(|column| !heads_notes(next, **column))?;
    let width = sheet.drawing.size(name.place).1;
    let is_merged = width > 1;
    let has_corner = |row: &Row| row.typed().any(|(column, _)| column < first);
    // `Owner`, `Ann` may stand right above any header.
    let is_setting = !is_merged && has_corner(row) && has_corner(next);
    // Any other label with headings below it makes this a row of groups.
    let is_a_group = |column: u32| {
        let is_wide = sheet.drawing.size((row.number, column)).1 > 1;
        column < first && (column > left || is_wide) && next.typed().any(|(below, _)| below == column)
    };
    let has_backslash = corner(next).is_some_and(|top| top.naming == Naming::Backslash);
    if has_backslash || row.typed().any(|(column, _)| is_a_group(column)) {
        return None;
    }
    let spans = first < right && (!is_merged || first + width > right);
    let across = listed(&name.text, name.place);
    (left < first && spans && !is_setting && !across.is_empty() && next.number == row.number + 1).then(|| Top {
        naming: Naming::Banner { is_merged },
        skipped: 1,
        levels: across.len(),
        first,
        across,
        down: Vec::new(),
    })
}

fn corner(row: &Row) -> Option<Top> {
    let names = row.typed().take(MOST_LEVELS).map_while(|(column, _)| name_at(row, column));
    let split = |name: Name, sign: char, naming| {
        let (down, across) = name.text.split_once(sign)?;
        let (down, across) = (listed(down, name.place), listed(across, name.place));
        let (first, _) = row.typed().find(|(column, _)| *column > name.place.1)?;
        let is_named = !down.is_empty() && !across.is_empty();
        is_named.then_some(Top { naming, skipped: 0, levels: across.len(), first, across, down })
    };
    let with_backslash = names.clone().find_map(|name| split(name, '\\', Naming::Backslash));
    with_backslash.or_else(|| split(names.clone().next()?, '/', Naming::Slash))
}

fn pivot(rows: &[&Row], left: u32) -> Option<Top> {
    let last = rows[0].first_column();
    let names_side = |row: &&Row| row.typed().map(|(column, _)| column).eq(left..=last);
    let levels = rows.iter().take(MOST_LEVELS).position(names_side).filter(|&levels| levels > 0)?;
    let across = rows[..levels].iter().map(|row| name_at(row, last)).collect::<Option<_>>()?;
    name_at(rows[levels], last)?;
    Some(Top { naming: Naming::Pivot, skipped: 0, levels, first: last + 1, across, down: Vec::new() })
}
