//! The rows below the header: rules, a default, and remarks. No row is passed over in silence.

use std::collections::HashMap;

use spine_core::text::{self, fold};

use super::bounds::{Bounds, starts_like_a_test};
use super::grid::{Grid, Row};
use super::header::{Header, is_caption, names_columns};
use super::heading::{Heading, Role};
use super::marks;
use super::reading::{is_dash, means_anything};
use crate::Error;

const REMARK_STARTS: &[&str] = &["*", "^", "#", "note", "source", "nb ", "n.b.", "see ", "last updated"];

#[derive(Default)]
pub struct Body<'a> {
    pub rules: Vec<&'a Row>,
    pub default: Option<&'a Row>,
    pub remarks: Vec<&'a Row>,
}

struct Sorter<'a> {
    grid: &'a Grid,
    header: &'a Header<'a>,
    headings: &'a [Heading],
}

impl<'a> Body<'a> {
    pub fn read(grid: &'a Grid, header: &Header<'a>, headings: &[Heading]) -> Result<Self, Vec<Error>> {
        let sorter = Sorter { grid, header, headings };
        let last_rule = header.below.iter().rfind(|row| sorter.gives_outputs(row)).map_or(0, |row| row.number);
        let (mut body, mut errors) = (Self::default(), Vec::new());
        for &row in &header.below {
            let fault = |message: &str| grid.fault(row.number, row.first_column(), message);
            if sorter.repeats_header(row) || sorter.is_remark(row, row.number > last_rule) {
                body.remarks.push(row);
            } else if let Err(error) = sorter.check_rule(row, row.number == last_rule) {
                errors.push(error);
            } else if !sorter.is_default(row) {
                body.rules.push(row);
            } else if body.default.replace(row).is_some() {
                errors.push(fault("this is a second default: keep one"));
            }
        }
        if let Some(row) = sorter.like_a_header(&body.rules) {
            let message = "this row may head a second table: give that its own sheet, or delete the empty row above";
            errors.push(grid.fault(row.number, row.first_column(), message));
        }
        if errors.is_empty() && body.rules.is_empty() {
            errors.push(grid.fault(
                header.row.number,
                header.row.first_column(),
                "there are no rules below this header",
            ));
        }
        if errors.is_empty() { Ok(body) } else { Err(errors) }
    }
}

impl Sorter<'_> {
    fn columns(&self, role: Role) -> impl Iterator<Item = u32> {
        self.headings.iter().filter(move |heading| heading.role == Some(role)).map(|heading| heading.column)
    }

    fn fills(&self, row: &Row, role: Role) -> bool {
        self.columns(role).any(|column| row.cells.contains_key(&column))
    }

    fn gives_outputs(&self, row: &Row) -> bool {
        self.fills(row, Role::Output) && !self.is_banner(row) && !self.is_caption(row)
    }

    /// Right below a rule and as full as one, `Rule 3:` or `# 3` starts another.
    fn is_caption(&self, row: &Row) -> bool {
        let is_full = row.typed().count() > 2 && self.fills(row, Role::Output);
        is_caption(row) && (!is_full || self.follows_a_gap(row))
    }

    /// One text, merged from the left across the outputs.
    fn is_banner(&self, row: &Row) -> bool {
        let first = row.typed().next().filter(|_| row.typed().count() == 1);
        first.is_some_and(|(start, content)| {
            let is_covered =
                |column| column > start && row.cells.get(&column).is_some_and(|cell| cell.content == *content);
            content.text().is_some() && self.columns(Role::Output).next().is_some_and(is_covered)
        })
    }

    fn repeats_header(&self, row: &Row) -> bool {
        row.typed().eq(self.header.row.typed())
    }

    fn follows_a_gap(&self, row: &Row) -> bool {
        !self.grid.rows.contains_key(&(row.number - 1))
    }

    /// It stands apart from the rules above, has one below, and holds words that no other rule does.
    fn like_a_header<'r>(&self, rules: &[&'r Row]) -> Option<&'r Row> {
        let mut counts = HashMap::new();
        for (column, content) in rules.iter().flat_map(|rule| rule.typed()) {
            *counts.entry((column, content.text())).or_insert(0) += 1;
        }
        rules.windows(3).find_map(|rows| {
            let [above, row, below] = [rows[0], rows[1], rows[2]];
            let is_alone = row.typed().all(|(column, content)| counts[&(column, content.text())] == 1);
            let starts_a_block = above.number + 1 < row.number && row.number + 1 == below.number;
            (starts_a_block && is_alone && names_columns(row)).then_some(row)
        })
    }

    fn is_remark(&self, row: &Row, is_below_the_rules: bool) -> bool {
        if self.fills(row, Role::Output) {
            return self.is_banner(row) || (is_below_the_rules && self.is_caption(row));
        }
        let first = row.typed().next().and_then(|(_, content)| content.text()).unwrap_or_default().to_lowercase();
        let is_condition = Bounds::parse(&first).is_some() || first.is_empty();
        let is_marked = is_caption(row)
            || REMARK_STARTS.iter().any(|start| first.starts_with(start) && first != "*")
            || marks::footnote(&first).is_some_and(|mark| first.starts_with(mark));
        let is_sentence = first.split_whitespace().count() > 3 && !starts_like_a_test(&first);
        let is_apart = self.follows_a_gap(row)
            || self.grid.rows.get(&(row.number - 1)).is_some_and(|above| !self.gives_outputs(above));
        !self.fills(row, Role::Input)
            || (!is_condition && (is_marked || (is_below_the_rules && (is_apart || is_sentence))))
    }

    fn check_rule(&self, row: &Row, is_last: bool) -> Result<(), Error> {
        let fault = |column, message: String| Err(self.grid.fault(row.number, column, message));
        let last_output = self.columns(Role::Output).last().unwrap_or_default();
        if let Some((own, header)) = row.fields.zip(self.header.row.fields)
            && (own > header || own <= last_output)
        {
            let help = "look for a missing value, a stray quote, or a delimiter in an unquoted value";
            return fault(own - 1, format!("the row has {own} cells, but the header has {header}: {help}"));
        }
        let has_heading = |column: &u32| self.headings.iter().any(|heading| heading.column == *column);
        if let Some((column, content)) = row.typed().find(|(column, _)| !has_heading(column)) {
            let help = "give its column a heading, which is `Note` for remarks";
            return fault(column, format!("`{}` has no heading above it: {help}", text::clip(&content.to_string())));
        }
        // A line through its label withdraws a rule, and so does one through `otherwise`.
        for column in self.columns(Role::RuleNumber).chain(self.columns(Role::Input)) {
            if row.cells.get(&column).is_some_and(|cell| cell.doubt.is_some()) {
                self.grid.content(row, column)?;
            }
        }
        if !self.fills(row, Role::Output) {
            return fault(last_output, "this rule gives no output: fill it in, or write `-` for none".to_owned());
        }
        if is_commented_out(row) {
            return fault(row.first_column(), "this rule may be commented out: delete it, or the mark".to_owned());
        }
        if !is_last && row.cells.values().all(|cell| cell.content.text().is_some_and(is_dash)) {
            return fault(row.first_column(), "this row tests nothing and gives nothing: delete it".to_owned());
        }
        let shares_a_heading = row.typed().any(|(_, own)| self.header.row.typed().any(|(_, heading)| own == heading));
        if self.follows_a_gap(row) && shares_a_heading && names_columns(row) {
            return fault(row.first_column(), "a second table starts here: give it a sheet of its own".to_owned());
        }
        if is_last
            && row.text(row.first_column()).is_some_and(|first| matches!(&*first.to_lowercase(), "total" | "sum"))
        {
            let message = "this may be a total, and no rule: delete the row, or put the word in double quotes";
            return fault(row.first_column(), message.to_owned());
        }
        Ok(())
    }

    /// `otherwise` or `default`, with no other condition. Among words, `default` could be one of them.
    fn is_default(&self, row: &Row) -> bool {
        let is_open =
            |column: &u32| row.cells.get(column).is_none_or(|cell| cell.content.text().is_some_and(means_anything));
        let says_so = |column: u32| {
            let holds_words = || {
                let others = self.header.below.iter().filter(|other| other.number != row.number);
                let mut texts = others.filter(|other| self.gives_outputs(other)).filter_map(|other| other.text(column));
                texts.any(|text| !means_anything(text) && Bounds::parse(text).is_none())
            };
            match row.text(column).filter(|text| text.len() < 12 && !text.starts_with('"')).map(fold).as_deref() {
                Some("otherwise" | "else") => true,
                Some("default") => self.columns(Role::RuleNumber).any(|own| own == column) || !holds_words(),
                _ => false,
            }
        };
        self.columns(Role::Input).all(|column| is_open(&column) || says_so(column))
            && self.columns(Role::RuleNumber).chain(self.columns(Role::Input)).any(says_so)
    }
}

/// `# 3` may be the number of a rule.
fn is_commented_out(row: &Row) -> bool {
    row.text(row.first_column()).is_some_and(|first| {
        first.starts_with("//") || first.strip_prefix("# ").is_some_and(|rest| !spine_core::number::is_digits(rest))
    })
}
