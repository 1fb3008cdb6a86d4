//! One evaluation of a table: its columns, and then its hit policy as a fold over the rules in their order.

use std::collections::HashSet;

use spine_core::feel::expr::Type;
use spine_core::shape;
use spine_core::table::{Aggregation, Formula, HitPolicy, Output, Table, Then};

use super::expr::Scope;
use super::{Cause, Detail, Failure, Form, Item, Lowering, Symbol};
use crate::grid::Grid;
use crate::term::Lit;

/// A table of literals with more rules than this is sketched, or thinned for examples.
const LONG_TABLE: usize = 200;

/// A table, at a node.
#[derive(Clone, Copy)]
pub struct Setting<'s> {
    pub node: &'s str,
    pub grid: &'s Grid,
    /// Tells it from any other table that a node of this name has.
    pub version: usize,
    /// For each column, whether it reads only facts of record.
    pub is_of_facts: &'s [bool],
    /// The only rules that can matter, in order of precedence, if the question is about the rules.
    pub rules: Option<&'s [u32]>,
}

#[derive(Clone)]
pub struct Decided {
    pub facts: Vec<Symbol>,
    pub columns: Vec<Symbol>,
    /// Whether every column has a value, and it is in the column's domain.
    pub has_columns: Lit,
    /// In order of precedence, and then the default. What they say holds only if it `has_columns`.
    pub rows: Vec<Row>,
    pub matches_nothing: Lit,
    /// One for each output of the `verdict`.
    pub outputs: Vec<Symbol>,
}

#[derive(Clone)]
pub struct Row {
    /// Its place in the table's `results`.
    pub place: usize,
    pub matches: Lit,
    /// Whether it is the first that matches or, in a table that collects, any.
    pub wins: Lit,
    /// Whether its outputs fail, if they are computed.
    pub fails: Lit,
    pub outputs: Vec<Symbol>,
}

impl Decided {
    pub fn row(&self, place: usize) -> Option<&Row> {
        self.rows.iter().find(|row| row.place == place)
    }
}

impl Lowering<'_> {
    pub(super) fn table(&mut self, setting: Setting<'_>, facts: Vec<Symbol>) -> Decided {
        let table = &*setting.grid.table;
        let (columns, failure) = self.apart(|lowering| lowering.columns(setting, &facts));
        self.fail_if(Lit::TRUE, &failure);
        let has_columns = !failure.any(&mut self.terms);
        let (rows, outputs) = (Vec::new(), Vec::new());
        let mut decided = Decided { facts, columns, has_columns, rows, matches_nothing: Lit::TRUE, outputs };

        let is_long = table.rules.len() > LONG_TABLE && setting.rules.is_none() && self.detail != Detail::Whole;
        let is_long = is_long && !decided.columns.iter().all(|column| self.is_constant(column));
        let distinct = is_long.then(|| one_rule_for_each_row(setting.grid)).flatten();
        self.is_sketchy |= distinct.is_some();
        match distinct {
            Some(rules) if self.detail == Detail::Sketch => {
                decided.outputs = self.sketch(setting, &rules, &decided.columns)
            }
            _ => {
                let rules = setting.rules.or(distinct.as_deref()).unwrap_or(&setting.grid.index.precedence);
                let failures = self.rows(setting, rules, &mut decided);
                self.terms.origin = None;
                self.check_hits(setting.grid, &decided, &failures);
                self.enter(setting.node, table.hit_policy.name(), table.rules_span);
                decided.outputs = self.combined(table, &decided);
            }
        }
        decided
    }

    fn is_constant(&self, single: &Symbol) -> bool {
        matches!(single.form, Form::Number(number) if self.terms.as_constant(number).is_some())
    }

    fn columns(&mut self, setting: Setting<'_>, facts: &[Symbol]) -> Vec<Symbol> {
        let mut columns = Vec::new();
        for (column, is_of_facts) in setting.grid.table.columns.iter().zip(setting.is_of_facts) {
            let cause = if *is_of_facts { Cause::Refused } else { Cause::Outside };
            let value = self.formula(setting.node, &column.formula, &mut Scope::new(facts, &columns), cause);
            columns.push(value);
        }
        columns
    }

    /// It fails with `cause` outside its domain.
    pub(super) fn formula(&mut self, node: &str, formula: &Formula, scope: &mut Scope<'_>, cause: Cause) -> Symbol {
        self.enter(node, &formula.text, formula.span);
        let value = self.expr(formula.stepwise.as_ref().unwrap_or(&formula.expr), scope);
        if let Some(domain) = &formula.check {
            let is_inside = self.is_in(&value, domain);
            self.fail(!is_inside, cause);
        }
        value
    }

    /// It gives how each row's outputs fail.
    fn rows(&mut self, setting: Setting<'_>, rules: &[u32], decided: &mut Decided) -> Vec<Failure> {
        let table = &*setting.grid.table;
        self.place_words(table, rules);
        let mut accepted: Vec<Vec<Option<Lit>>> =
            table.columns.iter().map(|column| vec![None; column.cells.len()]).collect();
        let mut failures = Vec::new();
        for place in rules.iter().map(|&rule| rule as usize).chain(table.default.as_ref().map(|_| table.rules.len())) {
            let (matches, then) = match table.rules.get(place) {
                Some(rule) => {
                    let mut cells = Vec::new();
                    for (column, cell) in
                        rule.cells.iter().enumerate().filter_map(|(at, cell)| Some((at, (*cell)? as usize)))
                    {
                        let accepts = || self.accepts(&table.columns[column].cells[cell], &decided.columns[column]);
                        cells.push(*accepted[column][cell].get_or_insert_with(accepts));
                    }
                    (self.terms.all(cells), &rule.then[..])
                }
                None => (decided.matches_nothing, table.default.as_deref().unwrap_or_default()),
            };
            if matches == Lit::FALSE || !self.visit(1) {
                continue;
            }
            let is_first = self.terms.and(matches, decided.matches_nothing);
            let wins = if table.hit_policy.is_collecting() { matches } else { is_first };
            if place < table.rules.len() {
                decided.matches_nothing = self.terms.and(decided.matches_nothing, !matches);
            }
            let scope = &mut Scope::new(&decided.facts, &decided.columns);
            let (outputs, failure) = self.apart(|lowering| {
                let pairs = table.outputs.iter().zip(then);
                pairs.map(|(output, then)| lowering.output(setting.node, output, then, scope)).collect()
            });
            decided.rows.push(Row { place, matches, wins, fails: failure.any(&mut self.terms), outputs });
            failures.push(failure);
        }
        failures
    }

    fn place_words(&mut self, table: &Table, rules: &[u32]) {
        let rules = rules.iter().map(|&rule| &table.rules[rule as usize]);
        let cells = rules.flat_map(|rule| (0..table.columns.len()).filter_map(|column| table.cell(rule, column)));
        let ends = cells.flat_map(|cell| &cell.tests).flat_map(|test| test.ends());
        let mut words: Vec<&str> = ends.filter_map(|(_, end)| end.as_str()).collect();
        words.sort_unstable();
        self.terms.words.place_all(&words);
    }

    fn output(&mut self, node: &str, output: &Output, then: &Then, scope: &mut Scope<'_>) -> Symbol {
        let formula = match then {
            Then::Literal(value) => return self.literal(&output.shape.named(value)),
            Then::Computed(formula) => formula,
        };
        let value = self.formula(node, formula, scope, Cause::InvalidOutput);
        if !output.is_conformed() {
            return value;
        }
        let fits = self.fits(&value, &output.shape);
        let Some((file, pointer)) = &output.schema else {
            self.fail(!fits, Cause::InvalidOutput);
            return self.conformed(&value, &output.shape);
        };
        // A schema can ask more than its shape does, and can give a field a default.
        let name = format!("{pointer} of {}", file.text);
        let mut is_valid = self.unknown_truth(&format!("meets {name}"), vec![value.clone()]);
        let is_single = output.shape.as_scalar().is_some();
        if is_single {
            is_valid = self.terms.and(is_valid, fits);
        }
        self.fail(!is_valid, Cause::InvalidOutput);
        if is_single { value } else { self.stand_in(name, vec![value], &output.shape) }
    }

    /// With just the fields that the shape has.
    fn conformed(&mut self, value: &Symbol, shape: &shape::Shape) -> Symbol {
        let form = match (shape.inner(), &value.form) {
            (_, Form::Null) | (shape::Form::Scalar(..), _) => return value.clone(),
            (shape::Form::List(list), Form::List(items)) => {
                Symbol::list(
                    items.iter().map(|item| Item { value: self.conformed(&item.value, &list.item), ..item.clone() }),
                )
                .form
            }
            (shape::Form::Object(object), _) => {
                let present = Symbol::of(value.form.clone());
                let fields = object.fields.iter().map(|field| {
                    let own = self.field(&present, &field.name);
                    (field.name.as_str(), self.conformed(&own, &field.shape))
                });
                Symbol::object(fields).form
            }
            _ => self.stand_in("as JSON".to_owned(), vec![value.clone()], shape).form,
        };
        Symbol { is_null: value.is_null, form }
    }

    /// The ways in which the rules leave a case with no verdict, in the order in which evaluation meets them.
    fn check_hits(&mut self, grid: &Grid, decided: &Decided, failures: &[Failure]) {
        let table = &*grid.table;
        if table.default.is_none() && !table.hit_policy.is_collecting() && !grid.is_complete() {
            self.fail(decided.matches_nothing, Cause::Gap);
        }
        let may_clash = table.hit_policy.may_clash() && !grid.is_disjoint();
        let is_any = table.hit_policy == HitPolicy::Any;
        for row in decided.rows.iter().filter(|_| may_clash && !is_any) {
            let is_second = self.terms.and(row.matches, !row.wins);
            self.fail(is_second, Cause::Clash);
        }
        let first = if may_clash && is_any { self.combined(table, decided) } else { Vec::new() };
        for (row, failure) in decided.rows.iter().zip(failures) {
            self.fail_if(if is_any { row.matches } else { row.wins }, failure);
            if may_clash && is_any {
                let agrees = self.agree(&first, &row.outputs);
                let disagrees = self.terms.all([row.matches, !row.wins, !agrees]);
                self.fail(disagrees, Cause::Clash);
            }
        }
    }

    /// As two rules of an ANY table must. Times agree only on one clock.
    pub fn agree(&mut self, ours: &[Symbol], theirs: &[Symbol]) -> Lit {
        let mut all = Vec::new();
        for (a, b) in ours.iter().zip(theirs) {
            let is_nested = !matches!(a.form, Form::Null | Form::Truth(_) | Form::Number(_) | Form::Time(..));
            if is_nested {
                // Equal times in them may have other offsets, which may or may not be on one clock.
                let (is_same, may_agree) =
                    (self.are_identical(a, b), self.unknown_truth("agree", vec![a.clone(), b.clone()]));
                all.push(self.terms.or(is_same, may_agree));
            } else {
                let (_, mixed) = self.apart(|lowering| lowering.check_clocks(&[a, b]));
                all.extend([self.are_equal(a, b), !mixed.any(&mut self.terms)]);
            }
        }
        self.terms.all(all)
    }

    fn combined(&mut self, table: &Table, decided: &Decided) -> Vec<Symbol> {
        let hits = |output: usize| decided.rows.iter().map(move |row| (row.wins, row.outputs[output].clone()));
        let mut outputs = Vec::new();
        for output in 0..table.outputs.len() {
            let items = || hits(output).map(|(wins, value)| Item::single(wins, value));
            outputs.push(match table.hit_policy.aggregation() {
                Some(by) => self.aggregated(by, items().collect()),
                None if table.hit_policy.is_listing() => Symbol::list(items()),
                None => {
                    // With no match there is no verdict, so the outputs may as well be those of the last rule.
                    let mut arms: Vec<(Lit, Symbol)> = hits(output).collect();
                    if let Some((last, _)) = arms.last_mut().filter(|_| table.default.is_none()) {
                        *last = self.terms.or(*last, decided.matches_nothing);
                    }
                    self.choose(arms)
                }
            });
        }
        outputs
    }

    fn aggregated(&mut self, by: Aggregation, mut items: Vec<Item>) -> Symbol {
        for item in &mut items {
            item.is_there = self.terms.and(item.is_there, !item.value.is_null);
        }
        if HitPolicy::Aggregate(by).compares_outputs() {
            self.check_clocks(&[&Symbol::list(items.clone())]);
        }
        match by {
            Aggregation::Sum => Symbol::number(self.total(&items)),
            Aggregation::Min | Aggregation::Max => self.extreme(&items, by == Aggregation::Max, false),
            Aggregation::Count => Symbol::number(self.count(&items)),
            Aggregation::CountDistinct => {
                let distinct = self.distinct(&items);
                let distinct =
                    distinct.unwrap_or_else(|| self.thinned("union", vec![Symbol::list(items.clone())], &items));
                let distinct = self.items(&distinct);
                Symbol::number(self.count(&distinct))
            }
        }
    }

    /// Any of the rows, and any failure that the table may have.
    fn sketch(&mut self, setting: Setting<'_>, rules: &[u32], columns: &[Symbol]) -> Vec<Symbol> {
        let (grid, table) = (setting.grid, &*setting.grid.table);
        let name = format!("{} of version {}", setting.node, setting.version);
        let may_have_gap = table.default.is_none() && !grid.is_complete();
        let may_clash = table.hit_policy.may_clash() && !grid.is_disjoint();
        for (_, cause) in [(may_have_gap, Cause::Gap), (may_clash, Cause::Clash)].into_iter().filter(|way| way.0) {
            let fails = self.unknown_truth(&format!("{cause:?} in {name}"), columns.to_vec());
            self.fail(fails, cause);
        }
        let rows: Vec<&[Then]> =
            rules.iter().map(|&rule| &table.rules[rule as usize].then[..]).chain(table.default.as_deref()).collect();
        let outputs = self.unknown(name, columns.to_vec(), |lowering, marks| {
            let ways = lowering.one_of(rows.len(), marks, false);
            let mut outputs = Vec::new();
            for (place, output) in table.outputs.iter().enumerate() {
                let value =
                    |row: &&[Then]| lowering.output(setting.node, output, &row[place], &mut Scope::new(&[], &[]));
                let arms = ways.iter().copied().zip(rows.iter().map(value)).collect();
                outputs.push((output.name.as_str(), lowering.choose(arms)));
            }
            Symbol::object(outputs)
        });
        table.outputs.iter().map(|output| self.field(&outputs, &output.name)).collect()
    }
}

/// `None` unless one row of literals is the verdict.
fn one_rule_for_each_row(grid: &Grid) -> Option<Vec<u32>> {
    let table = &*grid.table;
    let holds_times = table.outputs.iter().any(|output| Type::of_shape(&output.shape).holds_times());
    if table.hit_policy.is_collecting()
        || holds_times
        || table.default.iter().flatten().any(|then| then.formula().is_some())
    {
        return None;
    }
    let (mut seen, mut rules) = (HashSet::new(), Vec::new());
    for &rule in &grid.index.precedence {
        if seen.insert(Then::literals(&table.rules[rule as usize].then)?) {
            rules.push(rule);
        }
    }
    Some(rules)
}
