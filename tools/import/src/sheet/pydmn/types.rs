//! The type of each variable, which a workbook never states.
//!
//! The values that a variable is compared with or given decide it. Failing those its test data do,
//! and then the way that expressions use it.

use super::block::ALLOWED_VALUES;
use super::book::{Action, Step, Table};
use super::cells::{COMPARISONS, Test};
use super::glossary::{Glossary, Variable};
use super::node::collects;
use super::tokens::{Token, inside};
use crate::Error;
use crate::draft;
use crate::sheet::constant::Kind;
use crate::sheet::grid::{Grid, Place};

const OF_TEXT: [&str; 11] = [
    "contains(",
    "starts with(",
    "ends with(",
    "matches(",
    "string length(",
    "upper case(",
    "lower case(",
    "substring(",
    "substring before(",
    "substring after(",
    "replace(",
];
const OF_A_NUMBER: [&str; 8] = ["odd(", "even(", "abs(", "floor(", "ceiling(", "decimal(", "sqrt(", "modulo("];
const OF_NUMBERS: [&str; 6] = ["sum(", "mean(", "median(", "product(", "min(", "max("];

/// Later ones prevail.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    Operator,
    Function,
    TestData,
    Value,
}

pub struct Types<'a> {
    glossary: &'a Glossary,
    /// Variables that are compared with each other have one type, which is kept at the root of their tree.
    parents: Vec<usize>,
    /// For a list, that of its items.
    kinds: Vec<Option<(Evidence, Kind)>>,
    lists: Vec<bool>,
}

impl<'a> Types<'a> {
    pub fn of(glossary: &'a Glossary, tables: &[Table<'_>], steps: &[Step<'_>]) -> Result<Self, Error> {
        let count = glossary.names().len();
        let mut types =
            Self { glossary, parents: (0..count).collect(), kinds: vec![None; count], lists: vec![false; count] };
        for step in steps {
            step.tests
                .iter()
                .try_for_each(|(variable, test, place)| types.see_test(*variable, test, step.sheet, *place))?;
        }
        tables.iter().try_for_each(|table| types.see_table(table))?;
        Ok(types)
    }

    fn see_table(&mut self, table: &Table<'_>) -> Result<(), Error> {
        let (block, grid) = (table.block, &table.block.grid);
        for (column, input) in block.inputs.clone().zip(&table.inputs) {
            if let Some(allowed) = &input.allowed {
                self.see_test(input.variable, allowed, grid, (ALLOWED_VALUES, column))?;
            }
        }
        for rule in &table.rules {
            for ((column, input), test) in block.inputs.clone().zip(&table.inputs).zip(&rule.tests) {
                test.iter()
                    .try_for_each(|test| self.see_test(input.variable, test, grid, (rule.row.number, column)))?;
            }
            for ((column, output), action) in block.outputs.clone().zip(&table.outputs).zip(&rule.actions) {
                let (Some(output), Action::Assign(tokens)) = (output, action) else { continue };
                let items = inside(tokens, "[", "]");
                self.lists[output.variable.0] |= items.is_some() || collects(block.policy);
                let seen = self.see_values(output.variable, items.unwrap_or(tokens));
                seen.and_then(|()| self.see_uses(output.variable, tokens))
                    .map_err(|why| grid.fault(rule.row.number, column, why))?;
            }
        }
        Ok(())
    }

    fn see_test(&mut self, subject: Variable, test: &Test, grid: &Grid, place: Place) -> Result<(), Error> {
        let see = |tokens: &Vec<Token>| {
            if matches!(test, Test::Alternatives { .. }) {
                self.see_values(subject, tokens)?;
            }
            self.see_uses(subject, tokens)
        };
        test.parts().iter().try_for_each(see).map_err(|why| grid.fault_at(place, why))
    }

    /// The variable has the type of each of the tokens' values, or of what they calculate.
    fn see_values(&mut self, variable: Variable, tokens: &[Token]) -> Result<(), String> {
        let is_plain =
            |sign: &str| matches!(sign, "" | "[" | "]" | "(" | ")" | ".." | ",") || COMPARISONS.contains(&sign);
        let compares_two = tokens.iter().skip(1).any(|token| COMPARISONS.contains(&token.as_feel()));
        if tokens.first().is_some_and(|sign| sign.as_feel().starts_with(['<', '>'])) {
            self.see(variable, Kind::Number, Evidence::Operator)?;
        }
        if compares_two || !tokens.iter().map(Token::as_feel).all(is_plain) {
            return result_of(tokens, compares_two).map_or(Ok(()), |kind| self.see(variable, kind, Evidence::Function));
        }
        tokens.iter().try_for_each(|token| self.see_equal(variable, token))
    }

    fn see_equal(&mut self, variable: Variable, other: &Token) -> Result<(), String> {
        if let Token::Variable(other) = other {
            let (own, other) = (self.root(variable), self.root(*other));
            if own != other {
                self.parents[other] = own;
                return self.kinds[other].map_or(Ok(()), |(evidence, kind)| self.see(variable, kind, evidence));
            }
        }
        other.constant().and_then(|value| value.kind()).map_or(Ok(()), |kind| self.see(variable, kind, Evidence::Value))
    }

    fn see_uses(&mut self, subject: Variable, tokens: &[Token]) -> Result<(), String> {
        for (at, token) in tokens.iter().enumerate() {
            let variable = match token {
                Token::Variable(variable) => *variable,
                Token::Subject => subject,
                _ => continue,
            };
            let near = |offset: isize| at.checked_add_signed(offset).and_then(|at| tokens.get(at));
            let sign = |offset: isize| near(offset).map_or("", Token::as_feel);
            let is_operator = |offset| matches!(sign(offset), "+" | "-" | "*" | "/" | "**");
            let property = isize::from(sign(-1) == "(" && sign(1) == ")") + 1;
            let is_whole = !is_operator(-1) && !is_operator(3) && !sign(-1).ends_with('(');
            match (sign(-1), sign(1)) {
                _ if sign(property) == "." => match sign(property + 1) {
                    "year" | "month" | "day" | "weekday" => self.see(variable, Kind::Date, Evidence::Operator)?,
                    "hour" | "minute" | "second" => self.see(variable, Kind::DateTime, Evidence::Function)?,
                    _ => {}
                },
                ("list contains(", ",") => {
                    self.lists[variable.0] = true;
                    near(2).filter(|_| sign(3) == ")").map_or(Ok(()), |item| self.see_equal(variable, item))?;
                }
                (function @ ("count(" | "all(" | "any("), ")") => {
                    self.lists[variable.0] = true;
                    if function != "count(" {
                        self.see(variable, Kind::Boolean, Evidence::Function)?;
                    }
                }
                (function, after) if OF_NUMBERS.contains(&function) => {
                    self.lists[variable.0] |= after == ")";
                    self.see(variable, Kind::Number, Evidence::Operator)?;
                }
                (function, "," | ")") if OF_TEXT.contains(&function) => {
                    self.see(variable, Kind::Text, Evidence::Function)?
                }
                (function, "," | ")") if OF_A_NUMBER.contains(&function) => {
                    self.see(variable, Kind::Number, Evidence::Function)?
                }
                ("years and months duration(", _) => self.see(variable, Kind::Date, Evidence::Function)?,
                ("not(", ")") | ("if", "then") => self.see(variable, Kind::Boolean, Evidence::Function)?,
                (_, after) if COMPARISONS.contains(&after) && is_whole && sign(3) != "." => {
                    near(2).map_or(Ok(()), |other| self.see_equal(variable, other))?;
                }
                _ if is_operator(-1) || is_operator(1) => {
                    let beside = [near(-2).filter(|_| sign(-1) == "+"), near(2).filter(|_| is_operator(1))];
                    match beside.into_iter().flatten().find_map(|other| other.constant()?.kind()) {
                        Some(Kind::Text) => self.see(variable, Kind::Text, Evidence::Function)?,
                        Some(Kind::Date | Kind::Months | Kind::Duration) => {
                            self.see(variable, Kind::Date, Evidence::Function)?
                        }
                        _ => self.see(variable, Kind::Number, Evidence::Operator)?,
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn see(&mut self, variable: Variable, kind: Kind, evidence: Evidence) -> Result<(), String> {
        let root = self.root(variable);
        match self.kinds[root] {
            Some((Evidence::Value, known)) if evidence == Evidence::Value && known != kind => {
                let (name, known, own) = (self.glossary.name(variable), known.name(), kind.name());
                Err(format!("`{name}` is a {own} here, and a {known} elsewhere: give it values of one type"))
            }
            Some((known, _)) if known >= evidence => Ok(()),
            _ => {
                self.kinds[root] = Some((evidence, kind));
                Ok(())
            }
        }
    }

    pub fn see_list(&mut self, variable: Variable) {
        self.lists[variable.0] = true;
    }

    fn root(&self, variable: Variable) -> usize {
        let mut at = variable.0;
        while self.parents[at] != at {
            at = self.parents[at];
        }
        at
    }

    pub fn is_list(&self, variable: Variable) -> bool {
        self.lists[variable.0]
    }

    /// Whether a value shows it.
    pub fn is_sure(&self, variable: Variable) -> bool {
        self.kinds[self.root(variable)].is_some_and(|(evidence, _)| evidence >= Evidence::TestData)
    }

    pub fn kind(&self, variable: Variable) -> Kind {
        self.kinds[self.root(variable)].map_or(Kind::Text, |(_, kind)| kind)
    }

    /// With its name and type. To pyDMNrules any variable may be null.
    pub fn column(&self, variable: Variable) -> draft::Column {
        let kind = Some(self.kind(variable).name().to_owned());
        let (ty, items) = if self.is_list(variable) { (Some("list".to_owned()), kind) } else { (kind, None) };
        draft::Column {
            name: self.glossary.name(variable).to_owned(),
            ty,
            items,
            optional: true,
            ..draft::Column::default()
        }
    }
}

/// What a calculation seems to give. If that is wrong, the table does not compile.
fn result_of(tokens: &[Token], compares_two: bool) -> Option<Kind> {
    let has = |signs: &[&str]| tokens.iter().any(|token| signs.contains(&token.as_feel()));
    let kinds = || tokens.iter().filter_map(|token| token.constant()?.kind());
    if let Some(then) = tokens.iter().position(|token| token.as_feel() == "then") {
        return tokens.get(then + 1)?.constant()?.kind();
    }
    if compares_two || has(&["not(", "and", "or", "in"]) {
        Some(Kind::Boolean)
    } else if has(&["*", "/", "**", ".", "count(", "string length("]) || has(&OF_A_NUMBER) {
        Some(Kind::Number)
    } else if kinds().any(|kind| matches!(kind, Kind::Months | Kind::Duration)) {
        Some(Kind::Date)
    } else {
        kinds().next().filter(|kind| *kind != Kind::Date)
    }
}
