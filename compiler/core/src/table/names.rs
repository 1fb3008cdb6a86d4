//! A name in a table means one thing: a fact, a column, a step, a constant or an output.
//!
//! Two declarations may share a name where one is just the other, as an output `total` of the step `total` is.

use super::declared::Declared;
use super::rules::Written;
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use crate::document::Node;
use crate::feel::check::Ambiguity;
use crate::feel::expr::Type;
use crate::feel::syntax::{Ast, Syntax};
use crate::language::Meaning;
use crate::library::{AsOf, Definitions};
use crate::shape::Object;

type Declaration = (&'static str, Span);

pub(super) struct Names<'a> {
    /// The facts that the table is given or declares, each with its place. `None` if they are inferred.
    pub facts: Option<&'a [(&'a str, Span)]>,
    pub columns: &'a [Declared<'a>],
    pub outputs: &'a [Declared<'a>],
    pub written: &'a Written<'a>,
    pub definitions: &'a Definitions,
}

impl Names<'_> {
    /// A step and a constant share their names with nothing, whether or not the name is read.
    pub fn check(&self, report: &mut Diagnostics) {
        for (place, step) in self.columns.iter().enumerate().filter(|(_, column)| column.is_step) {
            let name = step.name.as_str();
            let other = self.constant(name).or(self.fact(name)).or(self.input(name)).or(self.output(name));
            report.0.extend(other.map(|other| ambiguity(name, ("a `let`", step.span), other).declared()));
            report.keep(self.reads_only_earlier(place, step));
        }
        let facts = self.facts.into_iter().flatten().map(|(name, _)| *name);
        for name in facts.chain(self.columns.iter().chain(self.outputs).map(|declared| root(&declared.name))) {
            if let Some((own, constant)) =
                self.fact(name).or(self.input(name)).or(self.output(name)).zip(self.constant(name))
            {
                report.push(ambiguity(name, own, constant).declared());
            }
        }
        for (output, result) in self.written.literals() {
            report.keep(self.is_no_name(result, &self.outputs[output]));
        }
    }

    /// A result is a value and never FEEL, so the bare name of a step or a constant would quietly be a string.
    fn is_no_name(&self, result: &Node, output: &Declared<'_>) -> Result<(), Diagnostic> {
        let is_listed = output.domain().is_some_and(|domain| domain.values.is_some());
        let Some(word) = result.plain().filter(|_| !is_listed) else { return Ok(()) };
        let step = self.columns.iter().find(|column| column.is_step && column.name == root(word));
        let Some((what, span)) = step.map(|step| ("a `let`", step.span)).or(self.constant(root(word))) else {
            return Ok(());
        };
        let help = format!("write `{{expression: {word}}}` for its value, or put the word in quotes");
        let fault =
            Diagnostic::new(Code::Duplicate, result.span, format!("`{word}` could mean that word or {what}"), help);
        Err(fault.related(span, format!("{what} here")))
    }

    /// The date is shown as a column, so no other can have its name.
    pub fn check_date(&self, date: Span, report: &mut Diagnostics) {
        if let Some(column) = self.columns.iter().find(|column| column.name == AsOf::NAME) {
            report.push(ambiguity(AsOf::NAME, ("a column", column.span), ("the policy's date", date)).declared());
        }
    }

    fn constant(&self, name: &str) -> Option<Declaration> {
        Some(("a constant", self.definitions.constant(name)?.span))
    }

    fn fact(&self, name: &str) -> Option<Declaration> {
        self.facts?.iter().find(|(own, _)| *own == name).map(|(_, span)| ("a fact", *span))
    }

    /// Where facts are inferred, an input that is just its name declares one.
    fn input(&self, name: &str) -> Option<Declaration> {
        let is_other = |input: &&Declared<'_>| match input.expression.as_ref().map(|expression| &expression.ast.syntax)
        {
            Some(Syntax::Path(path)) if path.iter().map(|step| step.text.as_str()).eq(input.name.split('.')) => {
                self.facts.is_none() && input.own_expression().is_none() && self.constant(name).is_some()
            }
            _ => true,
        };
        let mut inputs = self.columns.iter().filter(|column| !column.is_step && root(&column.name) == name);
        inputs.find(is_other).map(|input| ("a column", input.span))
    }

    fn output(&self, name: &str) -> Option<Declaration> {
        let place = self.outputs.iter().position(|output| output.name == name)?;
        (!self.written.gives_only(place, name)).then(|| ("an output", self.outputs[place].span))
    }

    /// A name that is not yet in scope would otherwise be taken for a fact.
    fn reads_only_earlier(&self, place: usize, step: &Declared<'_>) -> Result<(), Diagnostic> {
        let Some(expression) = &step.expression else { return Ok(()) };
        let is_fact = |later: &Declared<'_>| match self.facts {
            Some(_) => self.fact(&later.name).is_some(),
            None => !later.is_step && later.expression.as_ref().is_some_and(|own| reads(&own.ast, &later.name)),
        };
        for name in expression.ast.names_outside_filters() {
            let Some(later) = self.columns[place..].iter().find(|later| later.name == name.text && !is_fact(later))
            else {
                continue;
            };
            let (message, help) = match later {
                _ if later.name == step.name => ("reads itself", "give the step another name than what it reads"),
                Declared { is_step: true, .. } => ("reads a step that comes after it", "move that step above this one"),
                _ => (
                    "reads an input, and steps come before inputs",
                    "move that input under `let`; rules can still test it",
                ),
            };
            let span = expression.node.span_of(name.at.clone());
            let fault = Diagnostic::new(Code::Cycle, span, format!("`{}` {message}", step.name), help);
            return Err(fault.related(later.span, "declared here"));
        }
        Ok(())
    }

    /// The columns that hide a single value among the facts. One that hides an object is told from it by its use.
    pub fn hiding_facts(&self, facts: &Object) -> Vec<Ambiguity> {
        let hiding = |input: &Declared<'_>| {
            let fact = &facts.fields[facts.position(&input.name)?];
            let expression = input.expression.as_ref().filter(|_| !input.is_just_its_name())?;
            let fact_at = self.fact(&input.name).unwrap_or(("a fact", expression.node.span));
            let is_single = Type::of_shape(&fact.shape).is_scalar();
            is_single.then(|| ambiguity(&input.name, ("a column", input.span), fact_at))
        };
        let has_rule = self.definitions.language.has(Meaning::DistinctNames);
        self.columns.iter().filter(|column| has_rule && !column.is_step).filter_map(hiding).collect()
    }

    /// The outputs with an `expression` of their own that have the name of a column or a fact, and another value.
    pub fn hidden_outputs(&self, facts: &Object) -> Vec<Ambiguity> {
        let hidden = |output: &Declared<'_>| {
            let own = output.own_expression().and(self.output(&output.name))?;
            let column = self.columns.iter().find(|column| column.name == output.name);
            let is_single = |place: usize| Type::of_shape(&facts.fields[place].shape).is_scalar();
            let fact = || facts.position(&output.name).filter(|place| is_single(*place)).and(self.fact(&output.name));
            Some(ambiguity(&output.name, column.map(|column| ("a column", column.span)).or_else(fact)?, own))
        };
        self.outputs.iter().filter_map(hidden).collect()
    }
}

fn ambiguity(name: &str, first: Declaration, second: Declaration) -> Ambiguity {
    Ambiguity { name: name.to_owned(), meanings: [first, second] }
}

fn root(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

fn reads(ast: &Ast, name: &str) -> bool {
    ast.free_names().iter().any(|read| read.text == name)
}
