//! Combinations of columns that no facts can produce, because of what is null together.

use crate::feel::expr::Expr;
use crate::feel::path::{Path, Step};
use crate::index::{ClassSet, Classes, Index};
use crate::shape::{Form, Union};
use crate::table::Table;
use crate::value::Value;

use super::cover::Region;

pub fn of_table(table: &Table, index: &Index) -> Vec<Region> {
    let columns = index.dimensions.iter().map(|dimension| (&table.columns[dimension.columns[0]], dimension));
    regions(&columns.map(|(column, dimension)| (&column.formula.expr, &dimension.classes)).collect::<Vec<_>>())
}

pub fn regions(dimensions: &[(&Expr, &Classes)]) -> Vec<Region> {
    let direct: Vec<_> = dimensions
        .iter()
        .enumerate()
        .filter_map(|(at, (expr, classes))| Some((at, *classes, expr.as_path()?)))
        .collect();
    let mut regions = Vec::new();
    for &(a, a_classes, a_path) in &direct {
        let Some((a_null, prefix)) = a_classes.null().map(ClassSet::only).zip(a_path.nullable_prefix()) else {
            continue;
        };
        for &(b, b_classes, b_path) in direct.iter().filter(|other| other.0 != a) {
            let mut rule_out = |in_a: ClassSet, in_b: ClassSet| {
                let mut region: Region = dimensions.iter().map(|(_, classes)| classes.all()).collect();
                (region[a], region[b]) = (in_a, in_b);
                regions.push(region);
            };
            if b_path.starts_with(prefix) {
                // Whatever makes `a` null is on the way to `b` too.
                rule_out(a_null.clone(), ClassSet::of_run(0..b_classes.definite().len() as u32));
            }
            let Some((union, rest)) = tagged_by(a_path, b_path) else { continue };
            for (variant, word) in union.variants.iter().zip(&union.tags.words) {
                let tag = Value::String(word.clone());
                let Some(tag) = b_classes
                    .samples
                    .iter()
                    .position(|sample| *sample == tag)
                    .map(|class| ClassSet::only(class as u32))
                else {
                    continue;
                };
                match variant.position(&rest[0].name).map(|field| &variant.fields[field]) {
                    None => rule_out(a_classes.all().difference(&a_null), tag),
                    Some(field) if !field.shape.nullable && !rest[1..].iter().any(|step| step.shape.nullable) => {
                        rule_out(a_null.clone(), tag)
                    }
                    Some(_) => {}
                }
            }
        }
    }
    regions
}

/// If `tag` is the tag of a union that `path` leads through: the union, and the steps past it.
fn tagged_by<'a>(path: &'a Path, tag: &'a Path) -> Option<(&'a Union, &'a [Step])> {
    let (last, before) = tag.steps.split_last()?;
    match before.last()?.shape.inner() {
        Form::Union(union) if union.tag == last.name && path.starts_with(before) && path.steps.len() > before.len() => {
            Some((union, &path.steps[before.len()..]))
        }
        _ => None,
    }
}
