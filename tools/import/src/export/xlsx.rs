//! A table as a workbook that people can edit, and `spine import` reads back.
//!
//! Text goes only into string cells, which are marked so that editing one does not make a formula of it.

use rust_xlsxwriter::{Color, DocProperties, ExcelDateTime, Format, FormatBorder, Workbook, Worksheet, XlsxError};
use spine_core::document::Node;
use spine_core::table::{Column, Table, Then};
use spine_core::value::Value;
use spine_core::{Decimal, json};

use super::declarations::Declarations;
use super::{Exported, Source};
use crate::Error;
use crate::sheet::layout;

const BAND: u32 = 4;
const HEADER: u32 = 5;
/// Characters that certainly fit in one cell, which holds 32,767 UTF-16 units.
const PIECE: usize = 16_000;
/// Digits that a spreadsheet's numbers keep.
const DIGITS: u32 = 15;
const GUIDE: &str =
    "Conditions are FEEL, and an empty one accepts anything. A computed output starts with FEEL and a colon.";
const GUIDE_TO_A_CALCULATION: &str = "This is a calculation: its steps and outputs are on the next sheet.";

pub fn write(source: &Source) -> Result<Exported, Error> {
    let failed = |error: XlsxError| Error::in_file(format!("cannot make the workbook: {error}"));
    let declarations = source.declarations.as_ref().map_err(Error::clone)?;
    let mut workbook = Workbook::new();
    // With a fixed date, the same table always gives the same bytes.
    let created = ExcelDateTime::from_ymd(2000, 1, 1).map_err(failed)?;
    workbook.set_properties(&DocProperties::new().set_creation_datetime(&created));

    let mut sheet = Sheet::new(workbook.add_worksheet(), layout::RULES_SHEET).map_err(failed)?;
    let table = &*source.table;
    sheet.header(table).map_err(failed)?;
    let rows = if table.is_calculation { 0 } else { table.results().count() };
    for (row, index) in (HEADER + 1..).zip(0..rows) {
        let place = if index < table.rules.len() { format!("rule {}", index + 1) } else { "the default".to_owned() };
        sheet.rule(row, source, index).map_err(|error| Error::new(place, error.to_string()))?;
    }
    Sheet::new(workbook.add_worksheet(), layout::DECLARATIONS_SHEET)
        .and_then(|mut sheet| sheet.declarations(declarations))
        .map_err(failed)?;
    Ok(Exported { bytes: workbook.save_to_buffer().map_err(failed)?, notes: declarations.notes.clone() })
}

/// The columns that rules can be seen to test, with their places.
fn inputs(table: &Table) -> impl Iterator<Item = (usize, &Column)> {
    table.columns.iter().enumerate().filter(|(_, column)| column.is_in_grid())
}

/// Whether a word starts with the name of a step or a constant, and so must keep its quotes.
fn is_named(table: &Table, word: &str) -> bool {
    let steps = table.columns.iter().filter(|column| column.is_step).map(|step| &step.name);
    let constants = table.libraries.iter().flat_map(|library| &library.constants).map(|constant| &constant.name);
    steps.chain(constants).any(|name| word.split('.').next() == Some(name))
}

type Written = Result<(), XlsxError>;

struct Sheet<'a> {
    cells: &'a mut Worksheet,
    guarded: Format,
}

impl<'a> Sheet<'a> {
    fn new(cells: &'a mut Worksheet, name: &str) -> Result<Self, XlsxError> {
        cells.set_name(name)?;
        Ok(Self { cells, guarded: Format::new().set_quote_prefix() })
    }

    fn text(&mut self, row: u32, column: u16, text: &str) -> Written {
        if text.starts_with(char::is_alphabetic) {
            self.cells.write_string(row, column, text)?;
        } else {
            self.cells.write_string_with_format(row, column, text, &self.guarded)?;
        }
        Ok(())
    }

    fn header(&mut self, table: &Table) -> Written {
        let bold = self.guarded.clone().set_bold();
        let title = layout::spelt(table.name.as_ref().unwrap_or(&table.id));
        self.cells.write_string_with_format(0, 0, title, &bold.clone().set_font_size(14))?;
        self.text(1, 0, layout::HIT_POLICY)?;
        self.text(1, 1, table.hit_policy.name())?;
        let guide = if table.is_calculation { GUIDE_TO_A_CALCULATION } else { GUIDE };
        self.text(2, 0, &format!("{} {guide}", layout::MARK))?;

        let inputs = inputs(table).map(|(_, column)| (layout::INPUT, &*column.name, 0xDDEBF7));
        let outputs = table.outputs.iter().map(|output| (layout::OUTPUT, &*output.name, 0xE2EFDA));
        let columns = [("", layout::RULE, 0xEDEDED)].into_iter().chain(inputs).chain(outputs);
        for (column, (role, name, colour)) in (0..).zip(columns.chain([(layout::ANNOTATION, "Note", 0xEDEDED)])) {
            let filled = self.guarded.clone().set_background_color(Color::RGB(colour));
            self.cells.write_string_with_format(BAND, column, role, &filled)?;
            let heading = filled.set_bold().set_border_bottom(FormatBorder::Thin);
            self.cells.write_string_with_format(HEADER, column, layout::spelt(name), &heading)?;
            let width = if role == layout::ANNOTATION { 60 } else { name.chars().count().clamp(16, 40) as u8 + 2 };
            self.cells.set_column_width(column, if column == 0 { 11 } else { width })?;
        }
        self.cells.set_freeze_panes(HEADER + 1, 1).map(drop)
    }

    /// The index past the last rule is the default.
    fn rule(&mut self, row: u32, source: &Source, index: usize) -> Written {
        let table = &*source.table;
        let rule = table.rules.get(index);
        match rule {
            Some(_) => self.number(row, 0, (index + 1).into())?,
            None => self.text(row, 0, layout::DEFAULT)?,
        }
        for (column, cell) in (1..).zip(inputs(table).map(|(input, _)| table.cell(rule?, input))) {
            match cell.map(|cell| cell.text.as_str()) {
                Some(feel) if layout::is_tight_pair(feel) => self.text(row, column, &feel.replace(',', ", "))?,
                Some(feel) if layout::needs_marking(feel) => {
                    self.text(row, column, &format!("{} {feel}", layout::FEEL))?
                }
                Some(feel) => self.text(row, column, feel)?,
                None => {}
            }
        }
        let results = rule.map(|rule| &rule.then).or(table.default.as_ref()).into_iter().flatten();
        let first = inputs(table).count() as u16 + 1;
        let outputs = source.document.get("outputs").map(Node::one_or_many).unwrap_or_default();
        for (column, (then, output)) in (first..).zip(results.zip(outputs)) {
            // An empty cell stands for the output's own expression, so that an edit of that holds for them all.
            match (output.get("expression"), then) {
                (Some(own), Then::Computed(formula)) if own.span == formula.span => {}
                (Some(_), Then::Literal(Value::Null)) => self.text(row, column, &format!("{} null", layout::FEEL))?,
                (_, Then::Literal(Value::String(word))) if is_named(table, word) => {
                    self.text(row, column, &json::quoted(word))?
                }
                _ => self.result(row, column, then)?,
            }
        }
        let annotation = rule.and_then(|rule| rule.annotation.as_ref());
        annotation.map_or(Ok(()), |text| self.text(row, first + table.outputs.len() as u16, &layout::spelt(text)))
    }

    fn result(&mut self, row: u32, column: u16, then: &Then) -> Written {
        match then {
            Then::Computed(formula) => self.text(row, column, &format!("{} {}", layout::FEEL, formula.text)),
            Then::Literal(Value::Number(number)) => self.number(row, column, *number),
            Then::Literal(Value::Boolean(value)) => self.cells.write_boolean(row, column, *value).map(drop),
            Then::Literal(Value::String(text)) if layout::is_typed(text) => self.text(row, column, &json::quoted(text)),
            Then::Literal(Value::String(text)) => self.text(row, column, &layout::spelt(text)),
            Then::Literal(Value::Date(day)) if day.year() > 1900 => {
                let day = ExcelDateTime::from_ymd(day.year() as u16, day.month() as u8, day.day() as u8)?;
                self.cells
                    .write_datetime_with_format(row, column, day, &Format::new().set_num_format("yyyy-mm-dd"))
                    .map(drop)
            }
            Then::Literal(Value::Date(day)) => self.text(row, column, &day.to_string()),
            Then::Literal(Value::Temporal(temporal)) => self.text(row, column, &layout::spelt(&temporal.to_string())),
            Then::Literal(_) => Ok(()),
        }
    }

    /// A number that a spreadsheet would round is written as text.
    fn number(&mut self, row: u32, column: u16, value: Decimal) -> Written {
        let (digits, places) = (value.to_string(), value.scale());
        let is_exact = value.mantissa().unsigned_abs() < 10u128.pow(DIGITS) && places <= DIGITS;
        match digits.parse::<f64>().ok().filter(|_| is_exact) {
            None => self.text(row, column, &digits),
            Some(float) if places == value.normalize().scale() => self.cells.write_number(row, column, float).map(drop),
            Some(float) => {
                let format = Format::new().set_num_format(format!("0.{}", "0".repeat(places as usize)));
                self.cells.write_number_with_format(row, column, float, &format).map(drop)
            }
        }
    }

    fn declarations(&mut self, declarations: &Declarations) -> Written {
        self.cells.set_column_width(0, 24)?.set_column_width(1, 80)?;
        let keys = declarations.keys.iter().map(|(key, line)| (vec![key.as_str()], line.as_str()));
        let files = declarations.files.iter().map(|file| (vec![layout::FILE, &file.path], file.text.as_str()));
        let version = [(vec![layout::VERSION_KEY], layout::VERSION)].into_iter();
        for (row, (labels, text)) in (0..).zip(version.chain(keys).chain(files)) {
            let letters: Vec<char> = text.chars().collect();
            let cells = labels.into_iter().map(str::to_owned).chain(letters.chunks(PIECE).map(String::from_iter));
            (0..).zip(cells).try_for_each(|(column, cell)| self.text(row, column, &cell))?;
        }
        Ok(())
    }
}
