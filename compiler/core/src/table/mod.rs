//! The checked model of a decision table, and its meaning.

mod cells;
mod check;
mod columns;
mod computation;
mod cost;
mod declared;
mod evaluate;
mod evaluator;
mod facts;
mod fixed;
mod hit_policy;
mod inferred;
mod logic;
mod names;
mod outputs;
mod reasons;
mod rules;
mod shorthand;
mod steps;
mod written;

use std::sync::Arc;

pub(crate) use check::{Setting, check_in, fact_places};
pub use check::{check, input_data};
pub use cost::Cost;
pub(crate) use declared::{Expression, scalar};
pub use evaluate::{Hit, Outcome};
pub use evaluator::{Evaluator, FlatColumn, Listing};
pub use hit_policy::{Aggregation, HitPolicy, Total};
pub use reasons::{Reasons, Standing};
pub(crate) use rules::refuse_split_number;
pub use rules::{cell_text, literal};

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::document::Node;
use crate::domain::Set;
use crate::error::Site;
use crate::feel::cell::Cell;
use crate::feel::expr::{Expr, Type};
use crate::feel::ops::Failure;
use crate::language::Language;
use crate::library::{Constant, Dated, Function, Library};
use crate::provenance::Provenance;
use crate::schema::SchemaFile;
use crate::shape::{Field, Object, Shape};
use crate::value::Value;
use crate::zone::Zones;

/// The keys of each map in a table file. A test holds the published JSON Schema to them.
pub mod keys {
    pub const TABLE: &[&str] = &[
        "id",
        "name",
        "version",
        "hit_policy",
        "source",
        "uses",
        "input_data",
        "as_of",
        "let",
        "inputs",
        "outputs",
        "rules",
        "default",
        "allow",
        "total",
        "on_null",
        "invariants",
        "provenance",
    ];
    pub const STEP: &[&str] = &["expression", "type", "items", "range", "decimals", "values"];
    pub const INPUT: &[&str] = &["name", "expression", "type", "items", "range", "decimals", "values", "optional"];
    pub const OUTPUT: &[&str] =
        &["name", "expression", "type", "items", "schema", "range", "decimals", "values", "optional", "from_model"];
    pub const RULE: &[&str] = &["when", "then", "annotation"];
    pub const TYPES: &[&str] = &[
        "number",
        "integer",
        "string",
        "boolean",
        "date",
        "days",
        "time",
        "date-time",
        "duration",
        "months",
        "list",
        "context",
    ];
}

#[derive(Debug)]
pub struct Table {
    pub id: String,
    pub name: Option<String>,
    pub version: String,
    pub source: Option<String>,
    pub language: Language,
    pub hit_policy: HitPolicy,
    /// The facts that the table reads.
    pub facts: Arc<Object>,
    pub columns: Vec<Column>,
    /// What each rule gives.
    pub outputs: Vec<Output>,
    /// What a verdict holds: the same, unless the table collects.
    pub verdict: Vec<Output>,
    pub rules: Vec<Rule>,
    pub default: Option<Vec<Then>>,
    pub invariants: Vec<crate::invariant::Invariant>,
    pub allow: Vec<Code>,
    /// Where the table says `total: true`, if it does.
    pub total: Option<Span>,
    pub provenance: Provenance,
    /// The libraries that it uses, and those that they use.
    pub libraries: Vec<Arc<Library>>,
    /// What it reads of those, with the values that its workflow gives them.
    pub constants: Vec<Arc<Constant>>,
    pub functions: Vec<Arc<Function>>,
    /// If some of the constants are dated.
    pub dated: Option<Dated>,
    /// The time zones that its values can be in: its own, and those that its workflow named before it.
    pub zones: Zones,
    /// Whether it has no rules as it is written. Its outputs are then those of one rule that always matches.
    pub is_calculation: bool,
    /// Whether its node's `only_if` shows that some optional fact is not null here.
    pub is_guarded: bool,
    pub id_span: Span,
    pub rules_span: Span,
    /// Whether faults were reported and the rules left out. Such a table has only its types.
    pub is_skeleton: bool,
    pub cost: Cost,
    written: std::sync::OnceLock<written::Written>,
}

/// An expression whose result must be in a declared domain.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub text: String,
    pub span: Span,
    /// In a column, it reads only facts: the steps that it names are spelt out.
    pub expr: Expr,
    /// In a column that names steps, the expression that reads them as columns.
    pub stepwise: Option<Expr>,
    /// The values, other than null, that it can give without an error.
    pub set: Set,
    /// The declared domain, unless the result is certain to be in it.
    pub check: Option<Set>,
    /// A way in which the expression may fail.
    pub failure: Option<Failure>,
    /// How it is evaluated, unless that is just as it is written.
    pub plan: Option<Expr>,
}

#[derive(Debug)]
pub struct Column {
    pub name: String,
    /// Where its name is.
    pub span: Span,
    pub ty: Type,
    pub formula: Formula,
    /// Its `values`, in the order in which they are written.
    pub values: Option<Vec<Value>>,
    /// The distinct cells of the column.
    pub cells: Vec<Cell>,
    /// Whether it only serves cells that read other values. Such columns come after those that are written.
    pub is_hidden: bool,
    /// Whether it is declared under `let`. Such columns come first, and later ones can read them.
    pub is_step: bool,
    /// Whether it is the date that picks the values of constants. That is the last column.
    pub is_date: bool,
    /// Whether a record holds it once for all the items of a `for_each`.
    pub is_shared: bool,
}

#[derive(Clone, Debug)]
pub struct Output {
    pub name: String,
    pub span: Span,
    pub shape: Shape,
    /// The schema that declares it, and the JSON pointer into that.
    pub schema: Option<(Arc<SchemaFile>, String)>,
    /// The declared `values`, highest priority first.
    pub values: Option<Vec<Value>>,
    /// Whether a model's figure may be recommended here, for a person to confirm.
    pub from_model: bool,
    /// The zones that its times may be in.
    pub zones: Zones,
}

#[derive(Debug)]
pub struct Rule {
    pub span: Span,
    /// For each column, a place in its `cells`, or `None` to accept anything.
    pub cells: Vec<Option<u32>>,
    pub then: Vec<Then>,
    pub annotation: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Then {
    Literal(Value),
    Computed(Arc<Formula>),
}

impl Formula {
    #[inline]
    pub fn planned(&self) -> &Expr {
        self.plan.as_ref().unwrap_or(&self.expr)
    }

    fn set_plan(&mut self, plan: Expr) {
        self.plan = Some(plan).filter(|plan| plan.has_marks() || self.stepwise.is_some());
    }

    /// Whether its cost depends on the facts.
    pub fn spends(&self) -> bool {
        self.plan.as_ref().is_some_and(Expr::has_marks)
    }
}

impl Column {
    /// It has no cells yet, and is an input as the table declares it.
    fn new(name: String, ty: Type, formula: Formula) -> Self {
        let (is_hidden, is_step, is_date, is_shared) = Default::default();
        let span = formula.span;
        Self { name, span, ty, formula, values: None, cells: Vec::new(), is_hidden, is_step, is_date, is_shared }
    }

    /// Whether a grid of the rules has it. A step that no rule tests is shown above the grid, and so is the date.
    pub fn is_in_grid(&self) -> bool {
        !self.is_hidden && !self.is_date && (!self.is_step || !self.cells.is_empty())
    }

    /// Whether it is a list or an object among the facts. Cells read that where it is, so it is never computed.
    #[inline]
    pub fn is_read_in_place(&self) -> bool {
        !self.ty.is_scalar() && self.formula.expr.as_path().is_some()
    }

    /// Whether errors and records show its value.
    pub fn is_shown(&self) -> bool {
        !self.is_hidden && self.ty.is_scalar()
    }
}

impl Then {
    /// The values of a row that computes nothing.
    pub fn literals(row: &[Self]) -> Option<Vec<Value>> {
        row.iter().map(|then| if let Self::Literal(value) = then { Some(value.clone()) } else { None }).collect()
    }

    pub fn formula(&self) -> Option<&Formula> {
        match self {
            Self::Literal(_) => None,
            Self::Computed(formula) => Some(formula),
        }
    }
}

impl Output {
    pub fn field(&self) -> Field {
        let plain = Field::new(&self.name, self.shape.clone());
        Field { required: true, schema: self.schema.clone(), zones: self.zones.clone(), ..plain }
    }

    /// Whether a computed value is held to the output through its JSON.
    pub fn is_conformed(&self) -> bool {
        self.schema.is_some() || self.shape.as_scalar().is_none()
    }
}

impl Table {
    pub fn cell(&self, rule: &Rule, column: usize) -> Option<&Cell> {
        rule.cells[column].map(|cell| &self.columns[column].cells[cell as usize])
    }

    /// The document that it was checked from, with its shorthand written out.
    pub fn written_out(&self, document: &Node) -> Node {
        shorthand::written_out(document, &|name| self.facts.position(name).is_some())
    }

    /// What each rule gives, and then the default.
    pub fn results(&self) -> impl Iterator<Item = &[Then]> + Clone {
        self.rules.iter().map(|rule| &rule.then[..]).chain(self.default.as_deref())
    }

    /// Whether the row that wins is the verdict, with nothing left to combine or compare.
    pub fn is_decided_by_one_row(&self) -> bool {
        !(self.hit_policy.is_collecting() || self.hit_policy == HitPolicy::Any)
    }

    /// The rules in the order in which they win.
    pub fn precedence(&self) -> Vec<u32> {
        let mut order: Vec<u32> = (0..self.rules.len() as u32).collect();
        order.sort_by_cached_key(|&rule| self.rank(&self.rules[rule as usize]));
        order
    }

    /// Of the rules that match, the earliest with the least rank wins.
    fn rank(&self, rule: &Rule) -> Vec<usize> {
        let place = |(output, then): (&Output, &Then)| match (&output.values, then) {
            (Some(values), Then::Literal(value)) => {
                Some(values.iter().position(|known| known == value).unwrap_or(values.len()))
            }
            _ => None,
        };
        self.outputs.iter().zip(&rule.then).filter(|_| self.hit_policy.is_ranked()).filter_map(place).collect()
    }

    /// Why it must not decide anything yet, for itself and for each library that it uses.
    pub fn unreviewed(&self) -> impl Iterator<Item = Diagnostic> {
        let own = self.provenance.unreviewed(&self.id, "table").map(|mut finding| {
            if !self.libraries.is_empty() && self.provenance.has_reviewer() {
                finding.notes.push("its review covers the libraries that it uses too".to_owned());
            }
            finding
        });
        own.into_iter().chain(self.libraries.iter().filter_map(|library| library.unreviewed()))
    }

    pub fn site<'a>(&'a self, name: &'a str, formula: &'a Formula) -> Site<'a> {
        Site { table: &self.id, name, expression: &formula.text }
    }
}
