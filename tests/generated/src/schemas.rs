//! Seeded random schemas, and the ways into their generated types.

use decisions::__private::{Faults, Json};
use decisions::{Error, FromJson, from_json, to_json};

mod compiled {
    decisions::include_tables!(name = "schemas");
}

/// The JSON of a value that was accepted, and then that of its fields alone.
pub type Accepted = Result<[String; 2], Error>;

/// One compiled schema.
pub struct Sealed {
    /// The name of its files.
    pub name: &'static str,
    /// Reads the fact `v`.
    pub read: fn(&str) -> Accepted,
    /// Takes fields of the right types, as a caller builds them. It gives their JSON, and what `new` makes of them.
    pub build: fn(Json<'_>, &mut Faults) -> Option<(String, Accepted)>,
}

macro_rules! sealed {
    ($($name:literal $table:ident $sealed:ident $fields:ident)*) => {
        &[$(Sealed {
            name: $name,
            read: |facts| from_json(facts).map(|compiled::$table::Input { v }| [to_json(&v), to_json(&*v)]),
            build: |json, faults| {
                let fields = compiled::schemas::$fields::read(json, faults)?;
                let written = to_json(&fields);
                Some((written, compiled::schemas::$sealed::new(fields).map(|v| [to_json(&v), to_json(&*v)])))
            },
        }),*]
    };
}

/// In the order of their seeds.
pub const SEALED: &[Sealed] = include!(concat!(env!("OUT_DIR"), "/schemas_sealed.rs"));
