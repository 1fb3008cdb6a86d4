//! One object that both versions can read.

use std::sync::Arc;

use spine_core::domain::Set;
use spine_core::feel::expr::Type;
use spine_core::shape::{Field, Form, List, Object, Scalar, Shape};

use super::outline;
use crate::network::{Builder, Part, SECOND, Subject};

pub struct World<'a> {
    pub old: Subject<'a>,
    pub new: Subject<'a>,
    fields: Vec<Field>,
    inputs: (usize, usize),
}

impl<'a> World<'a> {
    pub fn new(old: Subject<'a>, new: Subject<'a>) -> Result<Self, String> {
        let (ours, theirs) = (old.world().fields, new.world().fields);
        let section = |fields: &[Field], (facts, inputs): (usize, usize), which: usize| {
            let ends = [0, facts, inputs, fields.len()];
            fields[ends[which]..ends[which + 1]].to_vec()
        };
        let merged = |which| merge_fields(&section(&ours, old.inputs(), which), &section(&theirs, new.inputs(), which));
        let [facts, edges, verdicts] = [0, 1, 2].map(merged);
        let inputs = (facts.len(), facts.len() + edges.len());
        let world = Self { old, new, fields: [facts, edges, verdicts].concat(), inputs };
        let object = world.builder().world;
        for part in old.parts().iter().chain(&new.parts()) {
            let formulas = part.table.columns.iter().map(|column| &column.formula);
            let formulas = formulas.chain(part.table.results().flatten().filter_map(|then| then.formula()));
            let only_if = part.decision.and_then(|decision| decision.only_if.as_ref());
            let formulas = formulas.chain(only_if.map(|only_if| &only_if.formula));
            for path in formulas.flat_map(|formula| formula.expr.paths()) {
                let names = part.root(&path.steps[0].name).into_iter().chain(path.names().skip(1));
                if spine_core::feel::expr::Expr::at(&object, names)
                    .is_none_or(|read| read.ty.join(&path.ty).is_none() && read.ty != path.ty)
                {
                    return Err(format!("`{}` is no longer {}", path.text(), path.ty));
                }
            }
        }
        Ok(world)
    }

    pub fn builder(&self) -> Builder<'a> {
        let mut builder = Builder::new(Object::new("input", self.fields.clone()), self.inputs);
        // Where the old review gave other results, that is a change of its own.
        self.new.reviews().for_each(|(node, unit)| builder.review(node, unit));
        builder
    }

    /// The old and the new use of each table. Nothing reads what the two give.
    pub fn pairs(&self) -> Vec<[Part<'a>; 2]> {
        let old = self.old.parts();
        let pair = |new: Part<'a>| {
            let old = old.iter().find(|old| old.field == new.field)?.clone();
            Some([Part { field: format!("{SECOND}old"), ..old }, Part { field: format!("{SECOND}new"), ..new }])
        };
        self.new.parts().into_iter().filter_map(pair).collect()
    }

    /// What the pair reads from: the new version of each node, or else the old one.
    pub fn parts_below(&self, pair: &[Part<'a>; 2]) -> Vec<Part<'a>> {
        let read = || pair.iter().flat_map(|part| &part.roots).map(|(_, field)| field.as_str());
        let mut parts = self.new.parts_below(read());
        parts.retain(|part| part.name != pair[1].name);
        let mut removed = self.old.parts_below(read());
        removed.retain(|old| old.name != pair[0].name && parts.iter().all(|new| new.field != old.field));
        parts.extend(removed);
        parts
    }
}

fn merge_fields(old: &[Field], new: &[Field]) -> Vec<Field> {
    let merged = new.iter().map(|field| match old.iter().find(|old| old.name == field.name) {
        Some(old) => {
            Field { shape: merge(&old.shape, &field.shape), required: old.required || field.required, ..field.clone() }
        }
        None => field.clone(),
    });
    merged.chain(old.iter().filter(|old| new.iter().all(|new| new.name != old.name)).cloned()).collect()
}

/// A shape with the values of both. Where their kinds differ, it is the new one.
fn merge(old: &Shape, new: &Shape) -> Shape {
    let form = match (old.inner(), new.inner()) {
        _ if outline::is_same_schema(old, new) => new.form.clone(),
        (Form::Scalar(ours, old), Form::Scalar(theirs, new))
            if Type::of_scalar(ours).join(&Type::of_scalar(theirs)).is_some() =>
        {
            let scalar = match (ours, theirs) {
                (_, Scalar::Enum(_)) if !old.is_subset(new) => Scalar::String,
                (_, Scalar::Integer) => ours.clone(),
                _ => theirs.clone(),
            };
            Form::Scalar(scalar, if old.is_subset(new) { new.clone() } else { Set::union(old, new) })
        }
        (Form::Object(old), Form::Object(new)) => Form::Object(Arc::new(Object {
            naming: new.naming.clone(),
            ..Object::new("", merge_fields(&old.fields, &new.fields))
        })),
        (Form::List(old), Form::List(new)) => Form::List(Arc::new(List {
            item: merge(&old.item, &new.item),
            min: old.min.min(new.min),
            max: old.max.zip(new.max).map(|(old, new)| old.max(new)),
        })),
        (_, form) => form.clone(),
    };
    let is_checked = matches!(form, Form::Checked(_));
    Shape { form, nullable: old.nullable || new.nullable || !is_checked && (old.may_be_null() || new.may_be_null()) }
}
