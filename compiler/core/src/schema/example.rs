//! A valid value for a property whose type does not say what is valid: a mixed tuple, a map or a plain union.
//!
//! Invariant: every example has passed the validator.

use super::shapes::with_json;
use super::{Format, Id, Schema, SchemaFile, Subschema};
use crate::{Decimal, json};

/// An example is a filler, so a long one is not worth making.
const MOST_BYTES: usize = 4096;

impl SchemaFile {
    /// As JSON, for the property that `names` lead to. Lists and unions on the way have no name.
    pub fn example(&self, names: &[&str]) -> Option<String> {
        let id = names.iter().try_fold(Id(0), |id, name| self.schema.property_within(id, name))?;
        self.schema.example(id)
    }
}

impl Schema {
    fn property_within(&self, id: Id, name: &str) -> Option<Id> {
        let inside = |part: Id| {
            let branches = Some(self.branches(part)).filter(|branches| branches.len() > 1).unwrap_or_default();
            let mut inner = branches.into_iter().chain(self[part].items);
            inner.find_map(|inner| self.property_within(inner, name))
        };
        self.property(id, name).or_else(|| self.parts(id).into_iter().find_map(inside))
    }

    fn example(&self, id: Id) -> Option<String> {
        let is_valid = |text: &String| with_json(text, |json| Some(self.accepts(id, json))) == Some(true);
        let of_parts = self.parts(id).into_iter().flat_map(|part| self.candidates(part));
        let plain = ["{}", "0", "\"text\"", "\"\"", "true"].map(str::to_owned);
        plain.into_iter().chain(of_parts).find(is_valid)
    }

    fn candidates(&self, id: Id) -> Vec<String> {
        let own = &self[id];
        let mut found: Vec<String> = own.allowed.iter().filter_map(|allowed| allowed.values.first().cloned()).collect();
        for bound in own.low.iter().chain(&own.high) {
            let near = [Decimal::ZERO, Decimal::ONE, Decimal::NEGATIVE_ONE].map(|step| bound.at.checked_add(step));
            found.extend(near.iter().flatten().map(Decimal::to_string));
        }
        found.extend(own.format.map(Format::example).map(json::quoted));
        if let Some(pattern) = &own.pattern {
            found.extend(super::matching(&pattern.loosened()).iter().map(|text| json::quoted(text)));
        }
        let branches = self.branches(id);
        if branches.len() > 1 {
            found.extend(branches.into_iter().find_map(|branch| self.example(branch)));
        }
        found.extend(self.shortest_list(own));
        found.extend(self.smallest_object(own));
        found
    }

    fn shortest_list(&self, own: &Subschema) -> Option<String> {
        let places = own.prefix.iter().take(own.item_count.min);
        let mut items: Vec<String> = places.map(|&place| self.example(place)).collect::<Option<_>>()?;
        let more = own.item_count.min - items.len();
        if more > 0 {
            let item = own.items.map_or(Some("{}".to_owned()), |rest| self.example(rest))?;
            if more.saturating_mul(item.len()) > MOST_BYTES {
                return None;
            }
            items.extend(std::iter::repeat_n(item, more));
        }
        Some(format!("[{}]", items.join(",")))
    }

    fn smallest_object(&self, own: &Subschema) -> Option<String> {
        let mut members = Vec::new();
        for name in &own.required {
            let (_, property) = own.properties.iter().find(|(declared, _)| declared == name)?;
            members.push(format!("{}:{}", json::quoted(name), self.example(*property)?));
        }
        if members.len() < own.property_count.min {
            let key = own.keys.map_or(Some(json::quoted("key")), |keys| self.example(keys))?;
            members.push(format!("{key}:{}", self.example(own.additional?)?));
        }
        Some(format!("{{{}}}", members.join(",")))
    }
}
