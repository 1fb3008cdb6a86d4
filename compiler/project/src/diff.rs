//! Where two versions of a policy differ.

use spine_core::json::{self, ObjectWriter};
pub use spine_prove::diff::*;

/// An object on a line for each change.
pub fn json(diff: &Diff) -> String {
    let one = |change: &Change, out: &mut String| {
        let mut object = ObjectWriter::new(out);
        change.node.iter().for_each(|node| object.string("node", node));
        json::write_object(
            change.region.iter().map(|(name, cell)| (name, cell.as_str())),
            object.key("region"),
            json::write_string,
        );
        object.raw("is_partial", &change.is_partial.to_string());
        json::write_object(
            change.columns.iter().map(|(name, value)| (name, value)),
            object.key("example"),
            |value, out| value.write_json(out),
        );
        match &change.example {
            Some(example) => {
                object.raw("facts", &example.facts);
                example.more().iter().for_each(|(key, json)| object.raw(key, json));
            }
            None => object.raw("unproven", "true"),
        }
        change.doubt.iter().for_each(|doubt| object.string("why", doubt));
        if !change.edits.is_empty() {
            json::write_array(change.edits.iter().map(String::as_str), object.key("edits"), json::write_string);
        }
        object.raw("old", &change.old.json);
        object.raw("new", &change.new.json);
        object.end();
    };
    diff.changes.iter().map(|change| json::written(|out| one(change, out)) + "\n").collect()
}
