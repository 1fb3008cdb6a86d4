//! What DMN cannot carry, and where another engine will answer otherwise.

use spine_core::domain::Set;
use spine_core::shape::Form;
use spine_core::table::Aggregation;
use spine_core::{Decimal, text};

use super::feel::Printer;
use crate::export::Source;

/// Any other key is named as left out, so a key that tables gain later is never dropped in silence.
const CARRIED: &[&str] = &[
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
];

pub fn of(source: &Source, printer: &Printer<'_>) -> Vec<String> {
    let (table, policy) = (&source.table, source.table.hit_policy);
    let entries = source.document.entries().unwrap_or_default().iter().filter(|entry| !entry.value.is_null());
    let keys = entries.map(|entry| &*entry.key).filter(|key| !CARRIED.contains(key));
    let keys = keys.chain(table.outputs.iter().any(|output| output.from_model).then_some("from_model"));
    let keys = keys.chain(table.outputs.iter().any(|output| output.schema.is_some()).then_some("schema"));
    let left_out = text::list(keys.map(|key| format!("`{key}`")));
    let renamed = printer.names.changes().collect::<Vec<_>>().join(", ");
    let later = text::list(printer.later_functions.iter().map(|name| format!("`{name}`")));
    let has_schemas = table.facts.fields.iter().any(|fact| matches!(fact.shape.form, Form::Checked(_)));
    let is_count = matches!(policy.aggregation(), Some(Aggregation::Count | Aggregation::CountDistinct));
    let has_ranges = table.outputs.iter().any(|output| {
        output.values.is_none() && output.shape.as_scalar().is_some_and(|(_, set)| super::domain(set).is_some())
    });
    let columns = table.columns.iter().filter(|column| !column.is_hidden).map(|column| &column.formula.set);
    let sets = columns.chain(table.outputs.iter().filter_map(|output| Some(output.shape.as_scalar()?.1)));
    let step = |set: &Set| match set {
        Set::Ordered(all) if !all.is_date && all.unit.is_none() => all.step,
        _ => None,
    };
    let (whole, fractions): (Vec<_>, Vec<_>) = sets.filter_map(step).partition(Decimal::is_integer);
    let takes_integers = table.functions.iter().flat_map(|function| &function.parameters).any(|it| it.is_integer);
    let has_integers = takes_integers || !whole.is_empty();
    let notes = [
        (!left_out.is_empty(), format!("DMN has no place for {left_out}: left out")),
        (!renamed.is_empty(), format!("some names are not FEEL names, so {renamed}")),
        (!later.is_empty(), format!("an engine for DMN 1.3 may lack {later}")),
        (has_integers, "DMN has no integers, so another engine lets fractions through".to_owned()),
        (!fractions.is_empty(), "DMN has no `decimals`, so another engine lets more places through".to_owned()),
        (printer.has_format_number, "`format number` is Spine's own, so another engine will lack it".to_owned()),
        (
            !table.libraries.is_empty(),
            "constants and functions are written out where they are used, without their sources".to_owned(),
        ),
        (has_schemas, "of the schemas, only types, closed sets and bounds are kept".to_owned()),
        (
            super::defaults::any_is_lost(&table.facts),
            "DMN has no place for some of the schemas' defaults, so give another engine every property".to_owned(),
        ),
        (
            has_ranges && policy.is_ranked(),
            "the ranges of outputs are left out, since they would rank the rules".to_owned(),
        ),
        (
            is_count,
            format!("engines differ on whether COUNT counts equal outputs once; this table is {}", policy.name()),
        ),
        (
            policy.is_collecting() && table.default.is_none() && !super::has_implied_zero(table),
            "with no hit, another engine may give null for an empty list or a total of 0".to_owned(),
        ),
        (
            policy.is_listing() && table.outputs.len() > 1,
            "DMN gives a list of rows, where Spine gives a list for each output".to_owned(),
        ),
        (true, "where Spine stops with an error, as for a missing fact or no match, DMN gives null".to_owned()),
    ];
    notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect()
}
