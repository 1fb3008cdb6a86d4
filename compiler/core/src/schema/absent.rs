//! The room that a property takes when an object leaves it out, counted in values.

use super::shapes::with_json;
use super::{Id, Schema, Subschema};
use crate::budget::VALUE;
use crate::json::Json;
use crate::limits;
use crate::read::Faults;

impl Schema {
    /// One figure for each of the object's properties.
    pub(super) fn room_if_absent<'a>(&self, object: &'a Subschema) -> &'a [usize] {
        let room = || object.properties.iter().map(|&(_, property)| self.room_of(property)).collect();
        object.room_if_absent.get_or_init(room)
    }

    /// A null is one value. A default is all of its own, and those that the objects in it leave out.
    fn room_of(&self, property: Id) -> usize {
        let Some((default, _)) = self.default_of(&[property]) else { return 1 };
        let measure = |json: Json<'_>| {
            let own = json.tokens() + json.text_bytes() / VALUE as usize;
            Some(own + self.absent_in(property, json, &mut Faults::quiet()))
        };
        // Defaults inside defaults multiply, and any figure past the limit has the same effect.
        with_json(default, measure).unwrap_or(1).min(2 * limits::ABSENT)
    }
}
