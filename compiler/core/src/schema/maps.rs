//! Maps whose keys are a closed set. Each key becomes a property, so that a table can read it.

use std::sync::OnceLock;

use super::{Id, Schema};

impl Schema {
    /// What is valid does not change. If that makes the schema too large, its maps are left with no type.
    pub(super) fn declare_keys(&mut self) {
        let ids = (0..self.subschemas.len()).map(Id);
        let mut room = crate::limits::SUBSCHEMAS;
        let mut added = Vec::new();
        for id in ids {
            let keys = self.undeclared_keys(id).unwrap_or_default();
            let Some(left) = room.checked_sub(keys.len()) else { return };
            room = left;
            if !keys.is_empty() {
                added.push((id, self[id].properties.len(), keys));
            }
        }
        if added.is_empty() {
            return;
        }
        for (id, _, keys) in &mut added {
            self.subschemas[id.0].properties.append(keys);
            self.subschemas[id.0].room_if_absent = OnceLock::new();
        }
        if self.measure().is_err() {
            for (id, declared, _) in added {
                self.subschemas[id.0].properties.truncate(declared);
            }
        }
    }

    fn undeclared_keys(&self, id: Id) -> Option<Vec<(String, Id)>> {
        let own = &self[id];
        let values = own.additional.filter(|&values| !self[values].rejects_all)?;
        // A property would take the default, which an entry of a map does not.
        if !own.patterned.is_empty() || self.default_of(&[values]).is_some() {
            return None;
        }
        let is_new = |key: &str| own.properties.iter().all(|(declared, _)| declared != key);
        let keys = self.words(own.keys?)?;
        Some(keys.iter().filter(|key| is_new(key)).map(|key| (key.to_string(), values)).collect())
    }
}
