//! Which of the columns that a sheet leaves unmarked label the rules, and which are outputs.

use std::collections::HashSet;

use spine_core::text::{self, fold};

use super::bounds::{Bounds, signed};
use super::grid::{Content, Grid, Row};
use super::header::Header;
use super::heading::{Heading, Role};
use super::notes::Notes;
use super::reading::{self, means_anything};
use super::{policy, words};
use crate::Error;

const RESULT_WORDS: &[&str] = &["decision", "outcome", "output", "result", "verdict"];
const RULE_WORDS: &[&str] = &["rule", "ruleno", "rulenr", "rulenumber", "ruleid", "rulename", "regel"];
/// These head rule numbers only if the cells count up.
const COUNTER_WORDS: &[&str] = &["no", "nr", "id", "row", "index"];
/// These may do so, or be a fact that happens to count up.
const COUNT_WORDS: &[&str] = &["n", "line", "number"];

pub struct Roles<'a> {
    pub grid: &'a Grid,
    pub header: &'a Header<'a>,
    pub headings: Vec<Heading>,
}

impl Roles<'_> {
    /// `outputs` are the names that the user gave.
    pub fn settle(mut self, outputs: &[String], notes: &mut Notes) -> Result<Vec<Heading>, Error> {
        self.mark_rule_numbers(outputs, notes)?;
        if outputs.is_empty() {
            self.assume_outputs(notes)?;
        } else {
            self.choose_outputs(outputs)?;
        }
        if !self.headings.iter().any(Heading::is_input) || !self.headings.iter().any(Heading::is_output) {
            let message = "a table needs an input and an output: name the outputs with `--outputs`";
            return Err(self.fault(self.header.row.first_column(), message));
        }
        Ok(self.headings)
    }

    fn fault(&self, column: u32, message: impl Into<String>) -> Error {
        self.grid.fault(self.header.row.number, column, message)
    }

    /// The cells of a column, without remarks and repeats of the header.
    fn cells(&self, column: u32) -> impl Iterator<Item = &Content> {
        let is_rule = |row: &&&Row| row.typed().count() > 1 && !row.typed().eq(self.header.row.typed());
        self.header.below.iter().filter(is_rule).filter_map(move |row| Some(&row.cells.get(&column)?.content))
    }

    fn counts_up(&self, column: u32) -> bool {
        let numbers: Vec<usize> = self.cells(column).filter_map(|cell| cell.to_string().parse().ok()).collect();
        numbers.len() * 2 > self.header.below.len()
            && (numbers.iter().copied().eq(1..=numbers.len()) || numbers.iter().copied().eq(0..numbers.len()))
    }

    /// Whether a cell has a sign of comparison, or is a range or a negation.
    fn holds_tests(&self, heading: &Heading) -> bool {
        self.cells(heading.column).any(|cell| {
            let text = reading::plain(cell, heading);
            Bounds::parse(&text).is_some_and(|bounds| bounds.lone_value().is_none())
                || (!text.starts_with(char::is_alphabetic) && signed(&text).is_some_and(|(sign, _)| sign != "="))
                || text.starts_with("not(")
        })
    }

    fn mark_rule_numbers(&mut self, outputs: &[String], notes: &mut Notes) -> Result<(), Error> {
        let Some(first) = self.headings.first() else { return Ok(()) };
        let is_below_corner = |column| self.header.corner().is_some() && self.header.band_starts_at(column);
        if let Some(column) = first.column.checked_sub(1).filter(|&at| self.counts_up(at) || is_below_corner(at)) {
            self.headings.insert(0, Heading { role: Some(Role::RuleNumber), ..Heading::unnamed(column) });
            return Ok(());
        }
        if first.role.is_some() || first.kind.is_some() || outputs.contains(&first.name) {
            return Ok(());
        }
        let name = &first.name;
        match self.labels_rules(first) {
            Some(true) => {
                notes.add(format!("`{name}` was taken to label the rules; head it `in: {name}` if it is an input"));
                self.headings[0].role = Some(Role::RuleNumber);
                Ok(())
            }
            Some(false) => Ok(()),
            None => {
                let help = format!("head it `in: {name}`, or else `Rule`, with any `Hit policy:` in a row above");
                Err(self.fault(first.column, format!("`{name}` may be an input, or only label the rules: {help}")))
            }
        }
    }

    /// `None` if it is in doubt.
    fn labels_rules(&self, first: &Heading) -> Option<bool> {
        let word = fold(&first.name);
        if RULE_WORDS.contains(&&*word) || matches!(&*first.name, "#" | "＃" | "№") {
            let compares = self.cells(first.column).filter_map(Content::text).any(|text| text.starts_with(['<', '>']));
            return (!compares).then_some(true);
        }
        let counts_up = self.counts_up(first.column);
        if COUNTER_WORDS.contains(&&*word) {
            return Some(counts_up);
        }
        if COUNT_WORDS.contains(&&*word) && counts_up {
            return if self.headings.len() > 2 { None } else { Some(false) };
        }
        if policy::in_corner(&first.name.to_uppercase()).is_none() {
            return Some(false);
        }
        let is_certain = policy::in_corner(&first.name).is_some();
        if counts_up && is_certain {
            return Some(true);
        }
        // Among `B` and `C`, `A` is a name like them.
        let is_letter = |heading: &Heading| heading.name.chars().count() == 1;
        let is_boolean = |cell: &Content| words::boolean(&cell.to_string()).is_some();
        if (is_letter(first) && self.headings.get(1).is_some_and(is_letter))
            || self.holds_tests(first)
            || self.cells(first.column).any(is_boolean)
        {
            return Some(false);
        }
        (is_certain && self.headings.len() > 2 && self.holds_names(first.column)).then_some(true)
    }

    /// Whether each cell holds words of its own, which do not look like a value.
    fn holds_names(&self, column: u32) -> bool {
        let mut seen = HashSet::new();
        self.cells(column).all(|cell| {
            cell.text().is_some_and(|text| {
                let is_value = means_anything(text) || words::is_code(text) || text.starts_with('"');
                text.contains(char::is_alphabetic) && !is_value && seen.insert(text)
            })
        })
    }

    fn choose_outputs(&mut self, outputs: &[String]) -> Result<(), Error> {
        let headings = &mut self.headings;
        for heading in headings.iter_mut().filter(|heading| heading.role.is_none() || heading.is_output()) {
            heading.role = Some(Role::Input);
        }
        for name in outputs {
            let exact = headings.iter().position(|heading| heading.name == name.trim());
            let Some(place) = exact.or_else(|| headings.iter().position(|heading| fold(&heading.name) == fold(name)))
            else {
                let help = text::suggest(name, headings.iter().map(|heading| heading.name.as_str()));
                let row = self.grid.place(format_args!("row {}", self.header.row.number));
                return Err(Error::new(row, format!("no column is headed `{name}`: {help}")));
            };
            headings[place].role = Some(Role::Output);
        }
        Ok(())
    }

    fn assume_outputs(&mut self, notes: &mut Notes) -> Result<(), Error> {
        if let Some(first_output) = self.headings.iter().position(Heading::is_output) {
            return self.settle_beside_outputs(first_output);
        }
        self.refuse_second_table()?;
        let first_output = self.first_unmarked_output().unwrap_or(usize::MAX);
        self.refuse_other_divide(first_output)?;
        let mut assumed = Vec::new();
        for (place, heading) in self.headings.iter_mut().enumerate().filter(|(_, heading)| heading.role.is_none()) {
            heading.is_assumed = true;
            heading.role = Some(if place < first_output { Role::Input } else { Role::Output });
            if heading.is_output() {
                assumed.push(format!("`{}`", heading.name));
            }
        }
        if !assumed.is_empty() {
            let assumed = text::list(assumed);
            notes.add(format!("{assumed} was assumed to be output; name the outputs with `--outputs` if not"));
        }
        Ok(())
    }

    /// Outputs start at a heading such as `Result`, or after the marked inputs, or else only the last is one.
    fn first_unmarked_output(&self) -> Option<usize> {
        let headings = &self.headings;
        let is_unsettled = |heading: &Heading| heading.role.is_none();
        let names_a_result = |heading: &Heading| is_unsettled(heading) && RESULT_WORDS.contains(&&*fold(&heading.name));
        let may_be_input = |heading: &Heading| is_unsettled(heading) || heading.is_input();
        let named = headings.iter().position(names_a_result);
        if let Some(place) = named.filter(|&place| headings[..place].iter().any(may_be_input)) {
            return Some(place);
        }
        let last = headings.iter().rposition(is_unsettled)?;
        let are_inputs_marked = headings.iter().filter(|heading| heading.is_input()).count() > 1;
        let after_inputs = headings.iter().rposition(Heading::is_input).filter(|_| are_inputs_marked);
        Some(after_inputs.map_or(last, |input| last.min(input + 1)))
    }

    /// An unmarked column is an input. After an output, it may as well be another, unless something tells.
    fn settle_beside_outputs(&mut self, first_output: usize) -> Result<(), Error> {
        let may_be_input = |heading: &Heading| heading.role.is_none() || heading.is_input();
        let do_outputs_lead = !self.headings[..first_output].iter().any(may_be_input);
        for heading in self.headings[first_output..].iter().filter(|heading| heading.role.is_none()) {
            if !do_outputs_lead && !self.holds_tests(heading) {
                let name = &heading.name;
                let help = format!("head it `{name} (input)` or `{name} (output)`, or pass `--outputs`");
                return Err(self.fault(heading.column, format!("`{name}` follows an output, but has no mark: {help}")));
            }
        }
        for heading in &mut self.headings {
            heading.role.get_or_insert(Role::Input);
        }
        Ok(())
    }

    /// DMN's notation draws a double line before the first output.
    fn refuse_other_divide(&self, first_output: usize) -> Result<(), Error> {
        let (drawing, row) = (&self.grid.drawing, self.header.row.number);
        let is_divided = |pair: &[Heading]| {
            drawing.has_double_line_after((row, pair[0].column))
                || drawing.has_double_line_after((row, pair[1].column - 1))
        };
        let mut divides = (1..).zip(self.headings.windows(2)).filter(|(_, pair)| is_divided(pair));
        // One after the rules' labels may only set those apart.
        let first = divides.find(|(_, pair)| pair[0].role != Some(Role::RuleNumber) && pair[1].role.is_none());
        let Some((_, [_, heading])) = first.filter(|(place, _)| *place != first_output) else { return Ok(()) };
        let help = "mark each as in `Fee (output)`, or name them with `--outputs`";
        Err(self
            .fault(heading.column, format!("by the double line, the outputs may start at `{}`: {help}", heading.name)))
    }

    /// Side by side, the outputs of the first table would be read as conditions.
    fn refuse_second_table(&self) -> Result<(), Error> {
        let unmarked: Vec<&Heading> = self.headings.iter().filter(|heading| heading.role.is_none()).collect();
        for group in unmarked.windows(4) {
            let [_, last, next, _] = group else { continue };
            let is_apart = !self.header.row.cells.contains_key(&(next.column - 1));
            if is_apart && !self.holds_tests(last) {
                let help = "give it a sheet of its own, or delete the empty column";
                return Err(self.fault(next.column, format!("a second table may start at `{}`: {help}", next.name)));
            }
        }
        Ok(())
    }
}
