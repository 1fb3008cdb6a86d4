//! Dates on which a constant has no value yet.

use spine_core::diagnostic::{Code, Diagnostic};
use spine_core::domain::Set;
use spine_core::error::ErrorKind;
use spine_core::feel::expr::Expr;
use spine_core::library::{AsOf, Dated};
use spine_core::shape::Object;
use spine_core::table::Table;

use crate::witness::{self, Draft};

/// The gap, if a case can have such a date. `only_if` is the condition of the node that reads them.
pub fn gap(dated: &Dated, only_if: Option<&Expr>) -> Option<Diagnostic> {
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
    let finding = Diagnostic::new(Code::Gap, date.span, message, help).label("this date may be earlier");
    let mut finding = finding.related(constant.span, "its values are here");
    finding.example.push((AsOf::NAME.to_owned(), day));
    Some(finding)
}

/// Adds facts on which the scan meets the gap, if the plainest that have its date do.
pub fn with_facts(mut gap: Diagnostic, table: &Table) -> Diagnostic {
    let facts = |facts: &Object| {
        let date = table.dated.as_ref()?.day.formula()?;
        let mut draft = Draft::new(facts, &|_, _| true);
        draft.solve(&date.expr, &gap.example.first()?.1);
        witness::valid_json(facts, draft.values)
    };
    let meets_it = |facts: &String| {
        let outcome = table.read_facts(facts.as_bytes()).and_then(|facts| table.scan(&facts));
        outcome.is_err_and(|error| error.kind() == ErrorKind::NoMatch)
    };
    gap.facts = facts(&table.facts).filter(meets_it);
    gap
}
