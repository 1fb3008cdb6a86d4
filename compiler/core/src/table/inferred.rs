//! The shape of the facts of a table that declares none.

use std::sync::Arc;

use super::declared::{Declared, Domain, Expression, Typing};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Span};
use crate::feel::expr::Type;
use crate::feel::infer::Fact;
use crate::feel::syntax::Syntax;
use crate::shape::{Field, Form, Object, Shape};

struct Leaf<'a> {
    names: Vec<&'a str>,
    span: Span,
    shape: Shape,
}

/// `expressions` are those that `Fact::first_use` counts.
pub(super) fn object(
    facts: &[Fact],
    expressions: &[&Expression<'_>],
    inputs: &[Declared<'_>],
    report: &mut Diagnostics,
) -> Object {
    let leaves = facts.iter().map(|fact| {
        let names: Vec<&str> = fact.names.iter().map(|name| name.text.as_str()).collect();
        let span = expressions[fact.first_use].node.span_of(fact.names[0].at.start..fact.names[names.len() - 1].at.end);
        let is_parent = facts
            .iter()
            .any(|other| other.names.len() > names.len() && other.names.iter().zip(&names).all(|(a, b)| a.text == *b));
        let shape = match (&fact.ty, is_parent) {
            (None, true) => Some(Shape { form: Form::Opaque, nullable: fact.is_tested_for_null }),
            _ => report.keep(leaf_shape(fact, &names, span, inputs)),
        };
        // A stand-in lets the other expressions be checked.
        Leaf { names, span, shape: shape.unwrap_or(Shape::new(Form::Opaque)) }
    });
    let leaves: Vec<Leaf<'_>> = leaves.collect();
    Object::new("input", fields(&leaves.iter().collect::<Vec<_>>(), 0, report))
}

fn leaf_shape(fact: &Fact, names: &[&str], span: Span, inputs: &[Declared<'_>]) -> Result<Shape, Diagnostic> {
    let is_just_the_fact = |input: &&Declared<'_>| matches!(input.expression.as_ref().map(|expression| &expression.ast.syntax), Some(Syntax::Path(path)) if path.iter().map(|name| &name.text).eq(names));
    let path = names.join(".");
    // A step that is just a fact declares it only if it says how.
    let declares = |input: &&Declared<'_>| !input.is_step || input.domain().is_some();
    let mut direct = inputs.iter().filter(is_just_the_fact).filter(declares);
    let Some(column) = direct.next() else {
        let form = fact.ty.as_ref().and_then(form).ok_or_else(|| {
            let help = format!("declare it: add a column such as `- {{name: {path}, type: number}}`, or give `{}` a schema under `input_data`", names[0]);
            Diagnostic::new(Code::AmbiguousType, span, format!("the type of `{path}` does not follow from how it is used"), help)
        })?;
        return Ok(Shape { form, nullable: fact.is_tested_for_null });
    };
    if let Some(other) = direct.find(|other| other.optional != column.optional) {
        let message = format!("`{path}` is optional in one column and required in another");
        let diagnostic =
            Diagnostic::new(Code::AmbiguousType, other.span, message, "write `optional: true` on both, or on neither");
        return Err(diagnostic.related(column.span, "the other column"));
    }
    let form = match &column.typing {
        Typing::Known(Domain { form: Form::Scalar(scalar, _), .. }) => Shape::scalar(scalar.clone()).form,
        Typing::Known(domain) => domain.form.clone(),
        Typing::Faulty => Form::Opaque,
        Typing::Inferred => fact.ty.as_ref().and_then(form).ok_or_else(|| {
            let help = "add `type:` (and `items:` for a list), or give the fact a schema under `input_data`";
            Diagnostic::new(Code::AmbiguousType, column.span, format!("the type of `{path}` is not declared"), help)
        })?,
    };
    Ok(Shape { form, nullable: column.optional })
}

fn form(ty: &Type) -> Option<Form> {
    (!matches!(ty, Type::Null | Type::Other)).then(|| ty.shape("").form)
}

/// The fields of the object that all `leaves` are in, `depth` steps from the top.
fn fields(leaves: &[&Leaf<'_>], depth: usize, report: &mut Diagnostics) -> Vec<Field> {
    let mut fields: Vec<Field> = Vec::new();
    for leaf in leaves {
        let name = leaf.names[depth];
        if fields.iter().any(|field| field.name == name) {
            continue;
        }
        let (own, inside): (Vec<_>, Vec<_>) = leaves
            .iter()
            .copied()
            .filter(|other| other.names[depth] == name)
            .partition(|other| other.names.len() == depth + 1);
        let Some(child) = inside.first() else {
            fields.push(Field::new(name, leaf.shape.clone()));
            continue;
        };
        if let Some(value) = own.iter().find(|own| !matches!(own.shape.form, Form::Opaque)) {
            let message = format!("`{}` is used both as a value and as an object", value.names.join("."));
            let diagnostic = Diagnostic::new(
                Code::AmbiguousType,
                value.span,
                message,
                "read one of its fields here, or declare it under `input_data`",
            );
            report.push(diagnostic.related(child.span, "used as an object here"));
        }
        let object = Object::new(leaf.names[..=depth].join(" "), self::fields(&inside, depth + 1, report));
        let nullable =
            own.iter().any(|own| own.shape.nullable) || object.fields.iter().all(|field| field.shape.nullable);
        fields.push(Field::new(name, Shape { form: Form::Object(Arc::new(object)), nullable }));
    }
    fields
}
