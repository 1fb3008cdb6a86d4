//! An output that a formula computes, held to its type and its domain.

use std::sync::Arc;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use spine_core::budget::Charge;
use spine_core::feel::expr::{Expr, Op, Type};
use spine_core::feel::plan::Mark;
use spine_core::schema::{Check, MOST_STEPS};
use spine_core::shape::{Form, Scalar, Shape};
use spine_core::table::{Formula, Output};

use super::expression::{Emitter, Item, at_site, bare};
use super::types::{Named, Strings};
use super::{checks, columns};

pub fn optional(value: TokenStream, is_optional: bool) -> TokenStream {
    if is_optional { quote!(Some(#value)) } else { value }
}

/// From an operand, which is in its domain, to the type of a scalar output. It may fail as a formula does.
pub fn converted(scalar: Option<&Scalar>, is_option: bool, operand: TokenStream) -> TokenStream {
    match scalar {
        Some(Scalar::Boolean | Scalar::Date) => operand,
        Some(Scalar::Number | Scalar::NumberOrString | Scalar::Days) if is_option => {
            quote!(#operand.map(rt::Number::trimmed))
        }
        Some(Scalar::Number | Scalar::NumberOrString | Scalar::Days) => quote!(#operand.trimmed()),
        _ => {
            let operand = bare(operand);
            quote!(rt::output(#operand)?)
        }
    }
}

/// One formula that gives an output.
pub struct Computed<'a> {
    pub output: &'a Output,
    pub formula: &'a Formula,
    pub plan: &'a Expr,
    pub site: &'a Ident,
    pub emitter: &'a Emitter<'a>,
}

impl Computed<'_> {
    pub fn code(&self) -> TokenStream {
        if self.output.is_conformed() { self.conformed() } else { self.scalar() }
    }

    /// The plan within its charge as an output, if it has one.
    fn charged(&self) -> Option<&Expr> {
        if let Op::Marked(Mark::Charge(Charge::Output), inner) = &self.plan.op { Some(inner) } else { None }
    }

    fn scalar(&self) -> TokenStream {
        let Self { output, formula, plan, site, emitter } = *self;
        let scalar = output.shape.as_scalar().map(|(scalar, _)| scalar);
        let code = match columns::check(formula, &quote!(computed), site, &quote!(InvalidOutput)) {
            Some(check) => {
                let value = at_site(site, emitter.value(plan));
                let converted = at_site(site, converted(scalar, plan.nullable, quote!(computed)));
                quote!({ let computed = #value; #check #converted })
            }
            None if matches!(scalar, Some(Scalar::String)) && !plan.nullable => {
                let text = bare(emitter.owned_text(plan));
                at_site(site, quote!(rt::Cow::Owned(#text)))
            }
            None => {
                let copied = self.copied(scalar).or_else(|| self.copied_number(scalar));
                at_site(site, copied.unwrap_or_else(|| converted(scalar, plan.nullable, emitter.value(plan))))
            }
        };
        optional(code, output.shape.nullable && !plan.nullable)
    }

    /// A fact of the output's own enum, which need not be looked up by its word.
    fn copied(&self, scalar: Option<&Scalar>) -> Option<TokenStream> {
        let fact = self.charged()?;
        let is_same = self.emitter.shape_of(fact)?.as_scalar()?.0.is_same(scalar?);
        let value = self.emitter.place(fact).filter(|_| is_same && matches!(scalar, Some(Scalar::Enum(_))))?.0.copied();
        Some(quote!(rt::paid(budget, rt::Charge::Output, #value)?))
    }

    /// A fact that is a decimal already.
    fn copied_number(&self, scalar: Option<&Scalar>) -> Option<TokenStream> {
        let is_decimal = |scalar: Option<&Scalar>| matches!(scalar, Some(Scalar::Number | Scalar::NumberOrString));
        let shape = self.emitter.shape_of(self.plan)?;
        let is_plain = matches!(shape.form, Form::Scalar(..)) && !self.plan.nullable;
        if !is_plain || !is_decimal(scalar) || !is_decimal(shape.as_scalar().map(|(scalar, _)| scalar)) {
            return None;
        }
        let value = bare(self.emitter.place(self.plan)?.0.copied());
        Some(quote!(rt::trimmed(#value)))
    }

    /// A list of facts of the output's own enum, as a slice that has been paid for.
    fn copied_list(&self) -> Option<TokenStream> {
        let (Form::List(list), (path, payment)) = (&self.output.shape.form, self.emitter.paid_fact(self.plan)?) else {
            return None;
        };
        let (ours, theirs) = (list.item.as_scalar()?.0, path.item_shape()?.as_scalar()?.0);
        let is_same = matches!(ours, Scalar::Enum(_)) && ours.is_same(theirs) && !list.item.nullable;
        let items = self.emitter.access(path, false).receiver().clone();
        is_same.then(|| quote!({ #payment &#items[..] }))
    }

    /// A list, a context, or a value with a schema. Where it is not certain to fit, its JSON decides.
    fn conformed(&self) -> TokenStream {
        let Self { output, formula, plan, site, emitter } = *self;
        if let Some(fields) = self.charged().and_then(|context| self.fields(context)) {
            return at_site(site, quote!(rt::paid(budget, rt::Charge::Output, #fields)?));
        }
        let reader = emitter.types.field_reader(&output.field(), true);
        let reader = if output.shape.nullable { quote!(rt::nullable(#reader)) } else { reader };
        let by_json = |value: TokenStream| quote!(rt::conformed(&#value, #site, budget, #reader)?);
        if let Some((convert, is_valid)) = self.as_list() {
            let (items, converted) = match self.copied_list() {
                Some(items) => (items, quote!(Some(items.to_vec()))),
                None => (emitter.collected(plan), quote!(rt::converted(&items, #convert))),
            };
            let (items, list) = (at_site(site, items), optional(quote!(list), output.shape.nullable));
            let by_json = by_json(quote!(rt::ToValue::to_value(&items[..])));
            let ty = emitter.types.rust_type(&Shape::new(output.shape.form.clone()), Strings::Owned);
            return quote!({
                let items = #items;
                match #converted.filter(|list: &#ty| #is_valid) {
                    Some(list) => #list,
                    None => #by_json,
                }
            });
        }
        let value = at_site(site, emitter.value(plan));
        let check = columns::check(formula, &quote!(computed), site, &quote!(InvalidOutput));
        let by_json = by_json(if plan.ty.is_scalar() { quote!(rt::Value::from(computed)) } else { quote!(computed) });
        quote!({ let computed = #value; #check #by_json })
    }

    /// The struct itself, for a context of scalars whose types are those of the output.
    fn fields(&self, context: &Expr) -> Option<TokenStream> {
        if let Op::Let(number, value, body) = &context.op {
            let mut fields = None;
            let bound = self.emitter.bound(*number, value, || {
                fields = self.fields(body);
                fields.clone().unwrap_or_default()
            });
            return fields.map(|_| bound);
        }
        let (Op::Context(entries), Form::Object(object)) = (&context.op, &self.output.shape.form) else { return None };
        if self.output.schema.is_some() || self.output.shape.nullable || entries.len() != object.fields.len() {
            return None;
        }
        let Named { path, members } = self.emitter.types.get(object);
        let field = |(name, value): &(Arc<str>, Expr)| {
            let place = object.position(name)?;
            let (field, member) = (&object.fields[place], &members[place]);
            let (scalar, _) = field.shape.as_scalar()?;
            let is_plain = matches!(scalar, Scalar::Boolean | Scalar::Number | Scalar::Days | Scalar::String);
            let is_alike = Type::of_scalar(scalar) == value.ty && field.shape.nullable == value.nullable;
            (is_plain && is_alike && field.required).then(|| {
                let value = converted(Some(scalar), value.nullable, self.emitter.value(value));
                quote!(#member: #value)
            })
        };
        let fields = entries.iter().map(field).collect::<Option<Vec<_>>>()?;
        Some(quote!(#path { #(#fields),* }))
    }

    /// For a list of scalars: what converts an item, and the condition under which `list` then fits the output.
    fn as_list(&self) -> Option<(TokenStream, TokenStream)> {
        let shape = Shape::new(self.output.shape.form.clone());
        let (Form::List(list), Item::Operand(slot)) = (&shape.form, self.emitter.item_of(self.plan)?) else {
            return None;
        };
        let Form::Scalar(scalar, _) = &list.item.form else { return None };
        let is_alike = Type::of_scalar(scalar) == *slot.split().0;
        if !is_alike || matches!(scalar, Scalar::Temporal(_) | Scalar::Date) || self.formula.check.is_some() {
            return None;
        }
        let (check, most_steps) = match &self.output.schema {
            Some((file, pointer)) => (file.compiled(pointer, &shape), file.most_steps()),
            None => (Check::ALWAYS, MOST_STEPS),
        };
        let convert = match (slot.split().1, list.item.nullable) {
            (true, false) => quote!(|item| rt::output(rt::present(item)?)),
            (false, true) => quote!(|item| rt::output(Some(item))),
            _ => quote!(rt::output),
        };
        Some((convert, checks::is_valid(&check, &quote!((*list)), &shape, most_steps, self.emitter.types)))
    }
}
