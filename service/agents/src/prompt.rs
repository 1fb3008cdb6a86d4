//! What an agent is asked, before any provider's wrapping.

use spine_core::json::{self, Json, ObjectWriter, Tape};
use spine_core::{digest, limits};

use crate::error::Failure;

pub struct Prompt<'a> {
    pub instructions: &'a str,
    pub facts: &'a str,
    parsed_facts: Tape<'a>,
    schema: Tape<'a>,
}

impl<'a> Prompt<'a> {
    pub fn new(instructions: &'a str, facts: &'a str, schema: &'a str) -> Result<Self, Failure> {
        // Each fact may be as deep as the limit, inside the object that names it.
        let parse = |what: &str, text| {
            json::parse_to_depth(text, limits::DEPTH * 2)
                .map_err(|error| Failure::configuration(format!("{what} cannot be read as JSON: {}", error.message)))
        };
        Ok(Self { instructions, facts, parsed_facts: parse("the facts", facts)?, schema: parse("the schema", schema)? })
    }

    pub fn parsed_facts(&self) -> Json<'_> {
        self.parsed_facts.root()
    }

    pub fn schema(&self) -> Json<'_> {
        self.schema.root()
    }

    /// What a command reads.
    pub fn to_json(&self) -> String {
        self.object(self.facts, self.schema().source())
    }

    /// Canonical, so that it can be computed again from a record.
    pub fn sha256(&self) -> String {
        digest::sha256(self.object(&self.parsed_facts.root().canonical(), &self.schema().canonical()))
    }

    fn object(&self, facts: &str, schema: &str) -> String {
        object(|prompt| {
            prompt.raw("facts", facts);
            prompt.string("instructions", self.instructions);
            prompt.raw("schema", schema);
        })
    }
}

/// A JSON object, as text.
pub fn object(write_members: impl FnOnce(&mut ObjectWriter<'_>)) -> String {
    json::written(|out| {
        let mut object = ObjectWriter::new(out);
        write_members(&mut object);
        object.end();
    })
}
