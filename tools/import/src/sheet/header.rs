//! Finding the header row among titles, and the rows that go with it.

use spine_core::text::fold;

use super::bounds::{Bounds, starts_like_a_test};
use super::grid::{Content, Grid, Row};
use super::heading::{Kind, Role};
use super::reading::is_dash;
use super::{marks, policy};
use crate::Error;
use spine_project::notation::ROWS_SEARCHED;

pub struct Header<'a> {
    pub above: Vec<&'a Row>,
    /// Says which columns are inputs and which are outputs.
    band: Option<&'a Row>,
    pub row: &'a Row,
    /// Names the type of each column.
    pub types: Option<&'a Row>,
    pub below: Vec<&'a Row>,
}

impl<'a> Header<'a> {
    /// `chosen` is the number of the row, if the user gave one.
    pub fn find(grid: &'a Grid, chosen: Option<u32>) -> Result<Self, Error> {
        let mut above: Vec<&Row> = grid.rows.values().collect();
        let place = locate(&above, chosen).ok_or_else(|| {
            grid.sheet_fault(match chosen {
                Some(number) => format!("row {number} is empty, so it cannot be the header"),
                None => {
                    "found no header row that names two or more columns: add one, or pass `--header-row`".to_owned()
                }
            })
        })?;
        let mut below = above.split_off(place);
        let row = below.remove(0);
        let mut take_next = |is: fn(&Row) -> bool| below.first().is_some_and(|next| is(next)).then(|| below.remove(0));
        let band = above.pop_if(|last| is_band(last)).or_else(|| take_next(is_marker_row));
        let types = take_next(is_type_row);
        let header = Self { above, band, row, types, below };
        if chosen.is_none() {
            header.refuse_rules_above(grid)?;
        }
        Ok(header)
    }

    pub fn exists(grid: &Grid, chosen: Option<u32>) -> bool {
        let rows: Vec<&Row> = grid.rows.values().collect();
        locate(&rows, chosen).is_some_and(|place| place + 1 < rows.len())
    }

    /// The header, with the rows that give roles and types.
    pub fn rows(&self) -> impl Iterator<Item = &'a Row> {
        [Some(self.row), self.band, self.types].into_iter().flatten()
    }

    pub fn band_starts_at(&self, column: u32) -> bool {
        self.band.is_some_and(|band| band.first_column() == column)
    }

    /// A word of the band holds up to the next one, or as far as its cell is merged.
    pub fn role_of(&self, column: u32) -> Option<Role> {
        let (&start, cell) = self.band?.cells.range(..=column).next_back()?;
        Role::named(cell.content.text()?).filter(|_| start == column || !cell.is_copy)
    }

    pub fn names_role_of(&self, column: u32) -> bool {
        self.band.and_then(|band| band.text(column)).and_then(Role::named).is_some()
    }

    /// Where DMN's notation has the letter of the hit policy.
    pub fn corner(&self) -> Option<&'a str> {
        self.band.and_then(|band| band.text(band.first_column())).filter(|text| policy::in_corner(text).is_some())
    }

    /// Such a row would mean that the true header was missed, and rules with it.
    fn refuse_rules_above(&self, grid: &Grid) -> Result<(), Error> {
        let width = self.row.cells.len();
        let is_setting = |row: &Row| width == 2 && row.typed().next().is_some_and(|(_, first)| is_label(first));
        // Where every rule is all words, nothing tells the header from the first of them.
        let is_like_a_rule = self.band.is_none()
            && self.types.is_none()
            && self.below.iter().all(|row| row.cells.values().all(|cell| is_label(&cell.content)));
        let may_head_it = |row: &Row| {
            let is_policy = row.text(row.first_column()).is_some_and(|text| fold(text).starts_with("hitpolicy"));
            is_like_a_rule && row.number + 1 == self.row.number && !is_policy
        };
        let mut suspects = self.above.iter().filter(|row| row.typed().count() >= width);
        suspects.find(|row| may_head_it(row) || !(is_setting(row) || is_caption(row))).map_or(Ok(()), |row| {
            let message = format!("this row or row {} may be the header: pass `--header-row`", self.row.number);
            Err(grid.fault(row.number, row.first_column(), message))
        })
    }
}

fn locate(rows: &[&Row], chosen: Option<u32>) -> Option<usize> {
    match chosen {
        Some(number) => rows.iter().position(|row| row.number == number),
        None => (0..rows.len().min(ROWS_SEARCHED)).find(|&place| is_header(&rows[place..])),
    }
}

/// Whether the first of the rows is the header of the others.
fn is_header(rows: &[&Row]) -> bool {
    let [row, rest @ ..] = rows else { return false };
    if !names_columns(row) || (is_caption(row) && !only_starts_like_a_comment(row, rest)) {
        return false;
    }
    if is_band(row) && rest.first().is_some_and(|next| names_columns(next) && !is_band_itself_a_header(row, next)) {
        return false;
    }
    // A title of several cells is narrower than what follows it.
    let sample = &rest[..rest.len().min(ROWS_SEARCHED)];
    let sticks_out = |other: &&&Row| other.typed().any(|(column, _)| !row.cells.contains_key(&column));
    let has_wider = sample.iter().any(|other| names_columns(other) && other.cells.len() > row.cells.len());
    !(has_wider && sample.iter().filter(sticks_out).count() * 2 > sample.len())
}

/// `# of claims` heads a column. A comment that commas cut up is seldom as wide as the table, and has
/// a space after each comma.
fn only_starts_like_a_comment(row: &Row, below: &[&Row]) -> bool {
    let is_spaced = |row: &Row| {
        row.typed().skip(1).any(|(_, content)| matches!(content, Content::Text(text) if text.starts_with(' ')))
    };
    let Some(next) = below.iter().find(|next| next.typed().count() > 1) else { return false };
    let covers_next = next.typed().all(|(column, _)| row.cells.contains_key(&column));
    let is_next_a_header = names_columns(next) && (is_comment(next) || (is_spaced(row) && !is_spaced(next)));
    is_comment(row) && covers_next && !is_next_a_header
}

fn is_comment(row: &Row) -> bool {
    row.text(row.first_column()).is_some_and(|first| first.starts_with("# ") || first.starts_with("//"))
}

pub fn names_columns(row: &Row) -> bool {
    let first = row.cells.values().next().map(|cell| &cell.content);
    row.cells.values().all(|cell| is_label(&cell.content))
        && row.cells.values().any(|cell| Some(&cell.content) != first)
}

pub fn is_label(content: &Content) -> bool {
    content.text().map(marks::plain).is_some_and(|text| {
        let is_comparison = !text.starts_with(char::is_alphanumeric) && starts_like_a_test(&text);
        !is_dash(&text) && !is_comparison && Bounds::parse(&text).is_none()
    })
}

/// Such as `Owner:` with a name beside it, or a comment.
pub fn is_caption(row: &Row) -> bool {
    let texts = || row.typed().map(|(_, content)| content.text().unwrap_or_default());
    let first = texts().next().unwrap_or_default();
    is_comment(row)
        || (first.ends_with(':') && !texts().all(|text| text.ends_with(':')))
        || fold(first) == "hitpolicy"
        || (first.ends_with(':') && texts().count() == 1)
}

fn roles(row: &Row) -> impl Iterator<Item = Option<Role>> + Clone {
    row.cells.values().map(|cell| cell.content.text().and_then(Role::named))
}

/// Its first cell may hold something else, such as the hit policy.
fn is_band(row: &Row) -> bool {
    let has = |role| roles(row).any(|own| own == Some(role));
    let rest_are_roles = roles(row).skip(1).all(|role| role.is_some());
    has(Role::Output) && rest_are_roles && (has(Role::Input) || roles(row).all(|role| role.is_some()))
}

/// `Condition` and `Action` may be the names of two columns.
fn is_band_itself_a_header(band: &Row, next: &Row) -> bool {
    let words: Vec<String> = band.cells.values().map(|cell| fold(&cell.content.to_string())).collect();
    let repeats = words.windows(2).any(|pair| pair[0] == pair[1]);
    !repeats && words.len() >= next.cells.len() && words.iter().any(|word| word == "condition")
}

/// A band below the header, where a rule could stand, must leave no doubt.
fn is_marker_row(row: &Row) -> bool {
    let is_marker = |text: &str| matches!(fold(text).trim_end_matches('s'), "input" | "output" | "annotation");
    is_band(row) && row.cells.values().all(|cell| cell.content.text().is_some_and(is_marker))
}

fn is_type_row(row: &Row) -> bool {
    row.cells.len() > 1 && row.cells.values().all(|cell| cell.content.text().and_then(Kind::named).is_some())
}
