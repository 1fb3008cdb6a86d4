//! The format of what a policy computes and does not declare.
//!
//! It follows amounts through formulas: an amount less another, or times a rate, is an amount, and one over another is
//! a ratio. The survey's scales would not do, since they are those of exact products. A wrong guess only adds zeros.

use spine_core::feel::expr::{Each, Expr, Op, Type};
use spine_core::feel::functions::Builtin;
use spine_core::feel::path::Path;
use spine_core::policy::{Decision, Policy, Role, Source};
use spine_core::table::{Aggregation, Formula, Table, Then};
use spine_core::value::Value;

use super::Format;

/// The formats of a policy's facts and nodes.
pub struct PolicyFormat<'a> {
    policy: &'a Policy,
    /// One for each node. That of an edge node is empty.
    tables: Vec<TableFormat<'a>>,
}

/// The formats of a table's columns and outputs at one node. The default knows none.
#[derive(Clone, Debug, Default)]
pub struct TableFormat<'a> {
    columns: Vec<Format<'a>>,
    /// Of what its rules give, by name.
    pub outputs: Format<'a>,
    /// The same, unless the table counts.
    pub verdict: Format<'a>,
    /// Of the item of a `for_each`.
    pub item: Format<'a>,
}

impl<'a> PolicyFormat<'a> {
    pub fn of(policy: &'a Policy) -> Self {
        let mut format = Self { policy, tables: Vec::new() };
        for node in &policy.nodes {
            let table = node.decision().map(|decision| format.of_decision(decision));
            format.tables.push(table.unwrap_or_default());
        }
        format
    }

    /// Of a fact, an edge node's answer or a node's outputs.
    pub fn named(&self, name: &str) -> Format<'a> {
        self.policy.source_named(name).map(|source| self.of_source(source)).unwrap_or_default()
    }

    pub fn table(&self, place: usize) -> &TableFormat<'a> {
        &self.tables[place]
    }

    fn of_source(&self, source: Source) -> Format<'a> {
        match source {
            Source::Fact(place) => Format::of_shape(&self.policy.facts.fields[place].shape),
            Source::Node(place) => match &self.policy.nodes[place].role {
                Role::Edge(edge) => Format::of_shape(&edge.gate.root),
                Role::Table(_) => self.tables[place].verdict.clone(),
            },
        }
    }

    fn of_decision(&self, decision: &'a Decision) -> TableFormat<'a> {
        let input = |name: &str| decision.source(name).map(|source| self.of_source(source));
        let item = decision.for_each.as_ref().map(|each| along(&each.path, |name| input(name).unwrap_or_default()));
        let item = item.unwrap_or_default();
        let table = TableFormat::reading(&decision.table, &|name| input(name).unwrap_or_else(|| item.clone()));
        TableFormat { item, ..table }
    }
}

impl<'a> TableFormat<'a> {
    /// Of a table that no workflow feeds.
    pub fn alone(table: &'a Table) -> Self {
        Self::reading(table, &|name| Format::Object(&table.facts).field(name))
    }

    pub fn column(&self, place: usize) -> Format<'a> {
        self.columns.get(place).cloned().unwrap_or_default()
    }

    fn reading(table: &'a Table, fact: &dyn Fn(&str) -> Format<'a>) -> Self {
        let mut scope = Scope { fact, amounts: amounts(table), columns: Vec::new(), locals: Vec::new() };
        for column in &table.columns {
            let declared = column.formula.check.as_ref().filter(|_| column.ty == Type::Number);
            let format = match declared.map(Format::of_set).unwrap_or_default() {
                _ if column.ty == Type::Days => Format::Days,
                Format::Plain => scope.formula(&column.formula),
                declared => declared,
            };
            scope.columns.push(format);
        }
        let outputs = table.outputs.iter().enumerate().map(|(place, output)| {
            let of_rule = |row: &'a [Then]| match &row[place] {
                Then::Literal(value) => of_literal(value),
                Then::Computed(formula) => scope.formula(formula),
            };
            let format = match Format::of_shape(&output.shape) {
                Format::Object(_) if output.schema.is_none() => joined(table.results().map(of_rule)),
                Format::Plain => joined(table.results().map(of_rule)),
                declared => declared,
            };
            (output.name.as_str(), format)
        });
        let outputs = Format::Fields(outputs.collect());
        let counts = matches!(table.hit_policy.aggregation(), Some(Aggregation::Count | Aggregation::CountDistinct));
        let verdict = if counts { Format::Plain } else { outputs.clone() };
        Self { columns: scope.columns, outputs, verdict, item: Format::Plain }
    }
}

struct Scope<'s, 'a> {
    fact: &'s dyn Fn(&str) -> Format<'a>,
    amounts: Vec<&'a Value>,
    columns: Vec<Format<'a>>,
    locals: Vec<(usize, Format<'a>)>,
}

impl<'a> Scope<'_, 'a> {
    fn formula(&mut self, formula: &'a Formula) -> Format<'a> {
        let expr = formula.stepwise.as_ref().unwrap_or(&formula.expr);
        match self.expr(expr) {
            _ if expr.ty == Type::Days => Format::Days,
            // Only the type says whether what is computed from days is still days.
            Format::Days => Format::Plain,
            format => format,
        }
    }

    fn expr(&mut self, expr: &'a Expr) -> Format<'a> {
        match &expr.op {
            Op::Literal(value) if self.amounts.contains(&value) => Format::Places(2),
            Op::Literal(value) => of_literal(value),
            Op::Fact(path) => along(path, self.fact),
            Op::Column(place) => self.columns.get(*place).cloned().unwrap_or_default(),
            Op::Local(number) => {
                let bound = self.locals.iter().rfind(|(own, _)| own == number);
                bound.map(|(_, format)| format.clone()).unwrap_or_default()
            }
            Op::Let(number, value, body) | Op::Each(Each::For, number, value, body) => {
                let value = self.expr(value);
                self.locals.push((*number, value));
                let body = self.expr(body);
                self.locals.pop();
                body
            }
            Op::Each(Each::Filter | Each::Sort { .. }, _, same, _) | Op::Required(same) | Op::Marked(_, same) => {
                self.expr(same)
            }
            Op::List(items) => self.any_of(items),
            Op::Context(entries) => {
                Format::Fields(entries.iter().map(|(name, value)| (&**name, self.expr(value))).collect())
            }
            Op::Field(object, name) => self.expr(object).field(name),
            Op::If(_, then, otherwise) => self.expr(then).join(self.expr(otherwise)),
            Op::Count(_) => Format::Places(0),
            Op::Call(..) if expr.ty != Type::Number => Format::Plain,
            Op::Call(function, arguments) => self.call(function.builtin, arguments),
            Op::ListCall(function, arguments) => self.call(function.builtin, arguments),
            Op::Each(..) | Op::And(..) | Op::Or(..) | Op::IsNull(_) | Op::Passes(..) | Op::Holds(..) => Format::Plain,
        }
    }

    fn any_of(&mut self, parts: &'a [Expr]) -> Format<'a> {
        joined(parts.iter().map(|part| self.expr(part)))
    }

    fn call(&mut self, builtin: Builtin, arguments: &'a [Expr]) -> Format<'a> {
        use Builtin as B;
        match (builtin, arguments) {
            (B::Plus | B::Minus | B::Times | B::TimesOfLanguage1 | B::Abs | B::Modulo | B::ModuloOfLanguage1, _)
            | (B::Sum | B::Min | B::Max | B::GetOrElse | B::Append | B::Concatenate | B::Union, _) => {
                self.any_of(arguments)
            }
            (B::Mean | B::Median, _) => self.any_of(arguments).join(Format::Plain),
            (B::ItemAt | B::Sublist | B::Remove | B::InsertBefore, [list, ..])
            | (B::Reverse | B::DistinctValues | B::Flatten | B::Sort, [list, ..]) => self.expr(list),
            // An amount that is shared out is still one.
            (B::DividedBy | B::DividedByOfLanguage1, [amount, parts]) => match self.expr(parts) {
                Format::Places(0) => self.expr(amount).join(Format::Plain),
                _ => Format::Plain,
            },
            (B::Decimal | B::Floor | B::Ceiling | B::RoundUp | B::RoundDown, [_, places])
            | (B::RoundHalfUp | B::RoundHalfDown, [_, places]) => {
                let places = places.as_literal().and_then(Value::ordinal);
                places.and_then(|places| u32::try_from(places).ok()).map_or(Format::Plain, Format::places)
            }
            (B::Floor | B::Ceiling | B::Count | B::Integer, _) => Format::Places(0),
            _ if builtin.is_property() => Format::Places(0),
            _ => Format::Plain,
        }
    }
}

/// The values with cents that a table's constants have. In a checked formula each is a literal, and has lost its name.
fn amounts(table: &Table) -> Vec<&Value> {
    let of_money = table.constants.iter().filter(|constant| matches!(Format::of_constant(constant), Format::Places(2)));
    let values = of_money.flat_map(|constant| &constant.periods).map(|period| &period.value);
    values.filter(|value| matches!(value, Value::Number(number) if !number.is_integer())).collect()
}

/// A fraction says nothing, since 0.05 may as well be a rate.
fn of_literal<'a>(value: &Value) -> Format<'a> {
    match value {
        Value::Number(number) if number.is_integer() => Format::Places(0),
        _ => Format::Plain,
    }
}

fn joined<'a>(formats: impl Iterator<Item = Format<'a>>) -> Format<'a> {
    formats.reduce(Format::join).unwrap_or_default()
}

fn along<'a>(path: &Path, root: impl Fn(&str) -> Format<'a>) -> Format<'a> {
    path.names().skip(1).fold(root(&path.steps[0].name), |format, name| format.field(name))
}
