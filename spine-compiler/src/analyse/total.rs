//! What `total: true` demands: that evaluation cannot fail, whatever its `Input` holds.

use spine_core::diagnostic::{Code, Diagnostic, Diagnostics};
use spine_core::table::Table;

pub fn check(table: &Table, is_complete: bool, is_unambiguous: bool, report: &mut Diagnostics) {
    let Some(claim) = table.total else { return };
    let fault = |span, why: &str, help: &str| {
        Diagnostic::new(Code::NotTotal, span, format!("`{}` is marked total, but {why}", table.id), help)
    };
    if !is_complete {
        report.push(fault(claim, "it is not proved to decide every input", "close its gaps, or add a `default:`"));
    }
    if !is_unambiguous {
        report.push(fault(
            claim,
            "its rules are not proved to be apart",
            "remove its overlaps, or use `hit_policy: FIRST`",
        ));
    }
    let columns = table.columns.iter().map(|column| (&column.name, &column.formula));
    let outputs = table
        .results()
        .flat_map(|then| table.outputs.iter().zip(then))
        .filter_map(|(output, then)| Some((&output.name, then.formula()?)));
    for (name, formula) in columns.chain(outputs) {
        let help = "give the facts bounds or an `enum` in a schema, or remove `total` and call `evaluate`";
        let failure = formula.failure.map(|failure| {
            fault(formula.span, &format!("computing `{name}` can fail"), help).label(failure.to_string())
        });
        let check = formula.check.as_ref().map(|set| {
            fault(formula.span, &format!("the types of its facts do not ensure that `{name}` is {set}"), help)
        });
        report.0.extend(failure.or(check).map(|fault| fault.related(claim, "marked here")));
    }
}
