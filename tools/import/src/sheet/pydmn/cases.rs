//! The sheet `Test` as policy tests. Each row of `DMNrulesTests` picks rows of the other tables as its
//! facts, and lists the values that it expects.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use spine_core::text;

use super::block::{self, Area};
use super::glossary::{Glossary, Variable};
use super::tokens::{self, inside, split_at_commas};
use super::types::{Evidence, Types};
use crate::sheet::constant::{Constant, Kind};
use crate::sheet::grid::{Content, Grid, Place};
use crate::sheet::notes::Notes;
use crate::sheet::words::unquoted;
use crate::sheet::workflow::Workflow;
use crate::{Error, yaml};

pub const TITLE: &str = "DMNrulesTests";

enum Datum {
    One(Constant),
    List(Vec<Constant>),
}

type Values = BTreeMap<Variable, (Datum, Place)>;

struct Case {
    name: String,
    input: Values,
    expected: Values,
}

pub struct Cases<'a> {
    sheet: &'a Grid,
    glossary: &'a Glossary,
    cases: Vec<Case>,
}

impl<'a> Cases<'a> {
    pub fn read(sheet: &'a Grid, glossary: &'a Glossary) -> Result<Self, Error> {
        let areas = block::areas(sheet, |place| Some((Area::below(sheet, place)?, ())));
        let areas: HashMap<&str, &Area<'_>> = areas.iter().map(|(area, ())| (area.title, area)).collect();
        let tests = areas.get(TITLE).ok_or_else(|| sheet.sheet_fault(format!("`{TITLE}` has no header below it")))?;
        let mut divides = tests.divides();
        let first_output = divides.next().unwrap_or(tests.width);
        let first_remark =
            divides.next().ok_or_else(|| tests.fault("draw a double line before the expected values"))?;
        let mut cases = Self { sheet, glossary, cases: Vec::new() };
        for row in 1..tests.height {
            let mut input = Values::new();
            for column in 0..first_output {
                let (title, place) = (tests.heading(column)?, tests.place(row, column));
                let missing =
                    || sheet.fault_at(tests.place(0, column), format!("no table of data is titled `{title}`"));
                let data = areas.get(title.as_str()).ok_or_else(missing)?;
                let picked = sheet.content_at(place)?.and_then(|content| content.to_string().parse().ok());
                let Some(picked) = picked.filter(|picked| (1..data.height).contains(picked)) else {
                    let message = format!("this must be a row of `{title}`, from 1 to {}", data.height - 1);
                    return Err(sheet.fault_at(place, message));
                };
                input.extend(cases.values(data, picked, 0..data.divides().next().unwrap_or(data.width))?);
            }
            let remarks = (first_remark..tests.width).filter_map(|column| sheet.text(tests.place(row, column)));
            let name =
                remarks.fold(format!("row {}", tests.place(row, 0).0), |name, remark| format!("{name}; {remark}"));
            let expected = cases.values(tests, row, first_output..first_remark)?;
            if expected.is_empty() {
                return Err(sheet.fault_at(tests.place(row, first_output), "this test expects nothing: fill it in"));
            }
            cases.cases.push(Case { name, input, expected });
        }
        Ok(cases)
    }

    fn values(&self, area: &Area<'_>, row: u32, columns: std::ops::Range<u32>) -> Result<Values, Error> {
        let mut values = Values::new();
        for column in columns {
            let variable = self.glossary.named(&area.heading(column)?);
            let variable = variable.map_err(|why| self.sheet.fault_at(area.place(0, column), why))?;
            let place = area.place(row, column);
            if let Some(content) = self.sheet.content_at(place)? {
                values.insert(variable, (datum(content).map_err(|why| self.sheet.fault_at(place, why))?, place));
            }
        }
        Ok(values)
    }

    pub fn expected(&self) -> BTreeSet<Variable> {
        self.cases.iter().flat_map(|case| case.expected.keys()).copied().collect()
    }

    pub fn add_types(&self, types: &mut Types<'_>) -> Result<(), Error> {
        for (&variable, (datum, place)) in self.cases.iter().flat_map(|case| case.input.iter().chain(&case.expected)) {
            if matches!(datum, Datum::List(_)) {
                types.see_list(variable);
            }
            for kind in datum.kinds() {
                types.see(variable, kind, Evidence::TestData).map_err(|why| self.sheet.fault_at(*place, why))?;
            }
        }
        Ok(())
    }

    /// `None` if there are no cases. A case whose facts do not fit their types must be refused.
    pub fn to_yaml(
        &self,
        workflow: &Workflow<'_>,
        facts: &BTreeSet<Variable>,
        types: &Types<'_>,
        notes: &mut Notes,
    ) -> Option<String> {
        let mut text = String::new();
        for Case { name, input, expected } in &self.cases {
            let value = |fact| input.get(fact).map_or_else(|| "null".to_owned(), |(datum, _)| datum.to_yaml());
            let given = yaml::map(facts.iter().map(|fact| (self.glossary.name(*fact), value(fact))));
            text += &format!("  - name: {}\n    input: {given}\n", yaml::text(name));
            let mut given = input.iter().filter(|(variable, _)| facts.contains(variable));
            if let Some((variable, (_, (row, column)))) =
                given.find(|(variable, (datum, _))| !datum.fits(**variable, types))
            {
                let rule =
                    "a test gives a fact a value of another type than the rules do, so it expects `invalid-facts`";
                notes.reading(
                    rule,
                    format!("`{}` in {}", self.glossary.name(*variable), self.sheet.cell_place(*row, *column)),
                );
                text += "    error: invalid-facts\n";
                continue;
            }
            let outputs = yaml::map(
                expected.iter().map(|(variable, (datum, _))| (self.glossary.name(*variable), datum.to_yaml())),
            );
            let expected =
                workflow.result.as_ref().map_or(outputs.clone(), |node| yaml::map([(node.as_str(), outputs)]));
            text += &format!("    expect: {expected}\n");
        }
        notes.add(format!("sheet `Test` became {}, which `spine test` runs", text::counted(self.cases.len(), "case")));
        Some(text).filter(|text| !text.is_empty())
    }
}

/// Text is a string as it stands, unless it is a list or one of FEEL's three words.
fn datum(content: &Content) -> Result<Datum, String> {
    let text = content.text().unwrap_or_default();
    Ok(Datum::One(match content {
        Content::Number(number) | Content::Percentage(number) => Constant::Number(*number),
        Content::Date(date) => Constant::Temporal(Kind::Date, date.to_string()),
        Content::Boolean(value) => Constant::Boolean(*value),
        _ if text == "null" => Constant::Null,
        _ if matches!(text, "true" | "false") => Constant::Boolean(text == "true"),
        _ if text.starts_with(['[', '{']) && text.ends_with([']', '}']) => {
            let refusal = || {
                format!("`{}` is not a list of single values, which is all that a variable can hold", text::clip(text))
            };
            let tokens = tokens::scan(text, &Glossary::default())?;
            let items = inside(&tokens, "[", "]").ok_or_else(refusal)?;
            let parts = split_at_commas(items).into_iter().filter(|_| !items.is_empty());
            let constants = parts.map(|part| if let [only] = part { only.constant() } else { None });
            return constants.collect::<Option<_>>().map(Datum::List).ok_or_else(refusal);
        }
        _ => Constant::Text(unquoted(text).map_or_else(|| text.to_owned(), |inner| inner.trim().to_owned())),
    }))
}

impl Datum {
    fn kinds(&self) -> impl Iterator<Item = Kind> {
        let values = match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::List(items) => items,
        };
        values.iter().filter_map(Constant::kind)
    }

    fn fits(&self, variable: Variable, types: &Types<'_>) -> bool {
        let has_shape =
            matches!(self, Self::One(Constant::Null)) || matches!(self, Self::List(_)) == types.is_list(variable);
        // In JSON a date or a time is text.
        let is_text = |kind| !matches!(kind, Kind::Boolean | Kind::Number);
        let wanted = types.kind(variable);
        has_shape && self.kinds().all(|kind| kind == wanted || (is_text(kind) && is_text(wanted)))
    }

    fn to_yaml(&self) -> String {
        let one = |value: &Constant| match value {
            Constant::Text(text) | Constant::Temporal(_, text) => yaml::quoted(text),
            value => value.to_feel(),
        };
        match self {
            Self::One(value) => one(value),
            Self::List(items) => yaml::list(items.iter().map(one)),
        }
    }
}
