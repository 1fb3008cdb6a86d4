//! Dates on which a constant has no value yet.

use spine_core::diagnostic::{Code, Diagnostic};
use spine_core::domain::Set;
use spine_core::error::ErrorKind;
use spine_core::feel::expr::Expr;
use spine_core::library::{AsOf, Dated};
use spine_core::policy::Policy;
use spine_core::shape::Object;
use spine_core::table::Table;

use crate::witness::{self, Draft};

/// `only_if` is the condition of the table's node.
pub fn of_table(table: &Table, only_if: Option<&Expr>) -> Option<Diagnostic> {
    let meets_it = |facts: &String| {
        let outcome = table.read_facts(facts.as_bytes()).and_then(|facts| table.scan(&facts));
        outcome.is_err_and(|error| error.kind() == ErrorKind::NoMatch)
    };
    let (mut gap, facts) = gap(table.dated.as_ref()?, &table.facts, only_if)?;
    gap.facts = facts.filter(meets_it);
    Some(gap)
}

/// For what the workflow's own conditions and invariants read.
pub fn of_workflow(workflow: &Policy) -> Option<Diagnostic> {
    Some(gap(workflow.dated.as_ref()?, &workflow.facts, None)?.0)
}

/// The finding, if a case may have such a date, and facts that may give that date.
fn gap(dated: &Dated, facts: &Object, only_if: Option<&Expr>) -> Option<(Diagnostic, Option<String>)> {
    let date = dated.day.formula()?;
    let Set::Ordered(mut days) = date.set.clone() else { return None };
    for part in only_if.into_iter().flat_map(Expr::conjuncts) {
        if let [way] = &part.ways(true)[..] {
            for required in way.iter().filter(|required| required.expr.op == date.expr.op) {
                let mut cell = required.cell.clone();
                cell.negated = !required.passes;
                days = days.restrict(cell.intervals());
            }
        }
    }
    let (constant, day) = dated.last_day_without_a_value(&days)?;
    let first = constant.first_day()?;
    let message = format!("`{}` has no value before {first}", constant.name);
    let help = format!(
        "give it an earlier value, or refuse such dates:\n  as_of: {{expression: {}, range: '>= date(\"{first}\")'}}",
        date.text
    );
    // The bounds of a computed date may hold days that it never is.
    let mut draft = Draft::new(facts, &|_, _| true);
    let is_reached = draft.solve(&date.expr, &day) || date.expr.as_path().is_some();
    let code = if is_reached { Code::Gap } else { Code::Unproven };
    let finding = Diagnostic::new(code, date.span, message, help).label("this date may be earlier");
    let mut finding = finding.related(constant.span, "its values are here");
    if is_reached {
        finding.example.push((AsOf::NAME.to_owned(), day));
    }
    Some((finding, witness::valid_json(facts, draft.values)))
}
