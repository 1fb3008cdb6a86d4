//! What an import must know of FEEL's functions: their names, their parameters and their types.
//! Which of them Spine has is for the compiler to say.

use crate::dmn::types::{Scalar, Type};

/// `name(parameter: type, ...) result`. A type is left out where it varies.
const SIGNATURES: &[&str] = &[
    "not(negand: boolean) boolean",
    "date(from) date",
    "date(year: number, month: number, day: number) date",
    "time(from) time",
    "time(hour: number, minute: number, second: number) time",
    "date and time(from) date-time",
    "date and time(date: date, time: time) date-time",
    "duration(from: string)",
    "years and months duration(from: date, to: date) yearMonthDuration",
    "day of week(date: date) string",
    "day of year(date: date) number",
    "month of year(date: date) string",
    "week of year(date: date) number",
    "abs(n)",
    "floor(n: number) number",
    "floor(n: number, scale: number) number",
    "ceiling(n: number) number",
    "ceiling(n: number, scale: number) number",
    "decimal(n: number, scale: number) number",
    "round up(n: number, scale: number) number",
    "round down(n: number, scale: number) number",
    "round half up(n: number, scale: number) number",
    "round half down(n: number, scale: number) number",
    "modulo(dividend: number, divisor: number) number",
    "sqrt(number: number) number",
    "odd(number: number) boolean",
    "even(number: number) boolean",
    "number(from: string) number",
    "number(from: string, grouping separator: string, decimal separator: string) number",
    "string(from) string",
    "string length(string: string) number",
    "substring(string: string, start position: number) string",
    "substring(string: string, start position: number, length: number) string",
    "substring before(string: string, match: string) string",
    "substring after(string: string, match: string) string",
    "upper case(string: string) string",
    "lower case(string: string) string",
    "contains(string: string, match: string) boolean",
    "starts with(string: string, match: string) boolean",
    "ends with(string: string, match: string) boolean",
    "matches(input: string, pattern: string) boolean",
    "matches(input: string, pattern: string, flags: string) boolean",
    "replace(input: string, pattern: string, replacement: string) string",
    "replace(input: string, pattern: string, replacement: string, flags: string) string",
    "split(string: string, delimiter: string) [string]",
    "string join(list: [string]) string",
    "string join(list: [string], delimiter: string) string",
    "count(list: []) number",
    "sum(list: [number]) number",
    "mean(list: [number]) number",
    "median(list: [number]) number",
    "product(list: [number]) number",
    "min(list: [])",
    "max(list: [])",
    "all(list: [boolean]) boolean",
    "any(list: [boolean]) boolean",
    "list contains(list: [], element) boolean",
    "flatten(list) []",
    "distinct values(list: []) []",
    "reverse(list: []) []",
    "sublist(list: [], start position: number) []",
    "sublist(list: [], start position: number, length: number) []",
    "index of(list: [], match) [number]",
    "insert before(list: [], position: number, newItem) []",
    "remove(list: [], position: number) []",
];

pub struct Signature {
    pub name: &'static str,
    parameters: &'static str,
    result: &'static str,
}

pub fn all() -> impl Iterator<Item = Signature> {
    SIGNATURES.iter().filter_map(|text| {
        let (name, rest) = text.split_once('(')?;
        let (parameters, result) = rest.split_once(')')?;
        Some(Signature { name, parameters, result })
    })
}

pub fn find(name: &str, arguments: usize) -> Option<Signature> {
    all().find(|signature| signature.name == name && signature.parameters().count() == arguments)
}

impl Signature {
    pub fn parameters(&self) -> impl Iterator<Item = (&'static str, Type)> + use<> {
        let split = |text: &'static str| text.split_once(": ").unwrap_or((text, ""));
        self.parameters.split(", ").map(split).map(|(name, ty)| (name, named(ty)))
    }

    pub fn result(&self) -> Type {
        named(self.result.trim())
    }
}

fn named(ty: &str) -> Type {
    let scalar = Scalar::named(ty).map(Type::from).unwrap_or_default();
    if ty.starts_with('[') { Type::list_of(scalar) } else { scalar }
}
