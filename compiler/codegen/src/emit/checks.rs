//! A compiled schema as a condition on a value of its generated type.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use spine_core::schema::{Check, Format};
use spine_core::shape::{Form, Scalar, Shape};
use spine_core::temporal::Clock;
use spine_core::value::Value;

use super::literals::{self, Subject, integer};
use super::types::{Named, Types};

/// `place` holds a value of the shape. `most_steps` are those of its schema file.
pub fn is_valid(check: &Check, place: &TokenStream, shape: &Shape, most_steps: u64, types: &Types) -> TokenStream {
    let condition = condition(check, place, &shape.form, types);
    if is_small(&shape.form) || *check == Check::Unknown {
        return condition;
    }
    let most_steps = integer(most_steps);
    quote!(rt::is_within_limits(&#place, #most_steps) && #condition)
}

/// Whether no value of it can come near a limit on size.
fn is_small(form: &Form) -> bool {
    match form {
        Form::Scalar(scalar, _) => !matches!(scalar, Scalar::String),
        Form::Object(object) => {
            object.fields.iter().all(|field| field.default.is_none() && is_small(&field.shape.form))
        }
        _ => false,
    }
}

/// It binds no more loosely than `&&`.
fn condition(check: &Check, place: &TokenStream, form: &Form, types: &Types) -> TokenStream {
    let each = |checks: &[Check]| checks.iter().map(|check| condition(check, place, form, types)).collect::<Vec<_>>();
    let is_one_item = matches!(check, Check::Item(..));
    match (check, form) {
        (Check::All(checks), _) if checks.is_empty() => quote!(true),
        (Check::All(checks), Form::Scalar(scalar @ (Scalar::Number | Scalar::NumberOrString), _))
            if checks.iter().all(|check| matches!(check, Check::Above(_) | Check::Below(_) | Check::Multiple(_))) =>
        {
            let conditions = checks.iter().map(|check| of_scalar(check, place, &quote!(number), scalar));
            quote!(({ let number = rt::operand(&#place); #(#conditions)&&* }))
        }
        (Check::All(checks), _) => {
            let conditions = each(checks);
            quote!(#(#conditions)&&*)
        }
        (Check::Any(checks), _) => {
            let conditions = each(checks);
            quote!((false #(|| #conditions)*))
        }
        (Check::Optional(is_none_valid, check), _) => {
            let inner = condition(check, &quote!((*value)), form, types);
            let method = if *is_none_valid { quote!(is_none_or) } else { quote!(is_some_and) };
            quote!(#place.as_ref().#method(|value| #inner))
        }
        (Check::Field(slot, check), Form::Object(object)) => {
            let name = &types.get(object).members[*slot];
            condition(check, &quote!(#place.#name), &object.fields[*slot].shape.form, types)
        }
        (Check::Variants(checks), Form::Union(union)) => {
            let Named { path, members } = types.get(union);
            let variants = members.iter();
            let conditions = checks.iter().zip(&union.variants);
            let conditions = conditions
                .map(|(check, object)| condition(check, &quote!(value), &Form::Object(object.clone()), types));
            quote!((match &#place { #(#path::#variants(value) => #conditions),* }))
        }
        (Check::Each(start, check) | Check::Item(start, check), Form::List(list)) => {
            let is_object = matches!(list.item.form, Form::Object(_)) && !list.item.nullable;
            let item = if is_object { quote!(item) } else { quote!((*item)) };
            let inner = condition(check, &item, &list.item.form, types);
            let skipped = integer(*start);
            match (start, is_one_item) {
                (0, true) => quote!(#place.first().is_none_or(|item| #inner)),
                (_, true) => quote!(#place.get(#skipped).is_none_or(|item| #inner)),
                (0, false) => quote!(#place.iter().all(|item| #inner)),
                (_, false) => quote!(#place.iter().skip(#skipped).all(|item| #inner)),
            }
        }
        (Check::Items(min, max), _) => counted(&quote!(#place.len()), *min, *max),
        (Check::Distinct, _) => quote!(rt::are_distinct(&#place)),
        (_, Form::Scalar(scalar, _)) => of_scalar(check, place, &quote!(rt::operand(&#place)), scalar),
        _ => quote!(false),
    }
}

fn counted(count: &TokenStream, min: usize, max: Option<usize>) -> TokenStream {
    // A bound that a smaller machine cannot count to holds of any value there.
    let [min, max] = [Some(min), max].map(|bound| bound.map(|bound| integer(bound.min(u32::MAX as usize))));
    if max.is_some() { quote!((#min..=#max).contains(&#count)) } else { quote!(#count >= #min) }
}

fn of_scalar(check: &Check, place: &TokenStream, operand: &TokenStream, scalar: &Scalar) -> TokenStream {
    let compared = |compare: &dyn Fn(Subject, &TokenStream) -> Option<TokenStream>| {
        let plain = matches!(scalar, Scalar::Integer).then(|| compare(Subject::Integer, place)).flatten();
        plain.or_else(|| compare(Subject::Number, operand)).unwrap_or_else(|| quote!(false))
    };
    match check {
        Check::Above(cut) => compared(&|subject, value| subject.is_above(value, *cut)),
        Check::Below(cut) => compared(&|subject, value| subject.is_below(value, *cut)),
        Check::Multiple(step) => {
            let step = literals::number(*step);
            quote!(#operand.is_multiple_of(#step))
        }
        Check::OneOf(values) if !values.is_empty() => {
            let values = values.iter().map(|value: &Value| literals::operand(value));
            quote!([#(#values),*].contains(&#operand))
        }
        Check::Characters(1, None) => quote!(!#place.is_empty()),
        Check::Characters(min, max) => counted(&quote!(#place.chars().count()), *min, *max),
        Check::Pattern(source) => {
            quote!(({ static PATTERN: rt::SchemaPattern = rt::SchemaPattern::new(#source); PATTERN.matches(&#place) }))
        }
        Check::Format(Format::UuidVersion(version)) => {
            let version = integer(*version);
            quote!(rt::Format::UuidVersion(#version).accepts(&#place))
        }
        Check::Format(format) if format.scalar().is_none() => {
            let format = format_ident!("{format:?}");
            quote!(rt::Format::#format.accepts(&#place))
        }
        Check::Readable if matches!(scalar, Scalar::Date) => quote!(#place.year() >= 0),
        Check::Readable => quote!(#operand.is_readable()),
        Check::OnClock(Clock::Offset) => quote!(#operand.offset.is_some()),
        Check::OnClock(Clock::Local) => quote!(#operand.offset.is_none()),
        _ => quote!(false),
    }
}
