//! `anyOf: [number, string]`, which Pydantic writes for `Decimal` and for `float | str` alike.

use super::shapes::with_json;
use super::{Id, JsonType, Schema, Usage};
use crate::language::Meaning;
use crate::number;

impl Schema {
    pub(super) fn find_decimals(&mut self) {
        for index in 0..self.subschemas.len() {
            let Some((number, text)) = self.decimal_branches(Id(index)) else { continue };
            let is_bounded = self[number].constrains_numbers() || self[Id(index)].constrains_numbers();
            let is_certain = self[text].pattern.is_some() || (is_bounded && self[text].length.is_any());
            self.subschemas[index].decimal = Some(number);
            self.subschemas[index].usage = (!is_certain).then(Usage::default);
        }
    }

    /// The number branch and the string branch. The union may also allow null.
    fn decimal_branches(&self, id: Id) -> Option<(Id, Id)> {
        let is = |id: Id, ty: JsonType| self[id].types.as_deref() == Some(&[ty]);
        let branches: Vec<Id> = self[id].any_of.iter().copied().filter(|&branch| !is(branch, JsonType::Null)).collect();
        let [number, text] = branches[..] else { return None };
        let is_plain = is(text, JsonType::String) && self[text].allowed.is_empty() && !self[text].has_format;
        let default =
            self[id].default.as_ref().and_then(|(json, _)| with_json(json, |it| it.as_str().map(String::from)));
        let is_words = default.is_some_and(|default| number::parse(&default).is_err())
            || self[text].pattern.as_ref().is_some_and(|pattern| !pattern.may_be_of_numbers());
        let is_ruled_out = is_words && self.language.has(Meaning::LibraryTypes);
        (is(number, JsonType::Number) && is_plain && !is_ruled_out).then_some((number, text))
    }
}
