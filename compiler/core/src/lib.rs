//! Values, FEEL, the checked model, the rule index and evaluation. No I/O and no YAML.
//!
//! This crate is shared by Spine's other crates and promises nothing to anyone else: depend on
//! `spine-dmn-runtime`.

#![forbid(unsafe_code)]
#![allow(missing_docs)]

pub mod automaton;
pub mod budget;
pub mod date;
pub mod delimiter;
pub mod diagnostic;
pub mod digest;
pub mod document;
pub mod domain;
pub mod error;
pub mod feel;
pub mod files;
pub mod index;
pub mod invariant;
pub mod json;
pub mod language;
pub mod library;
pub mod limits;
pub mod number;
pub mod partial;
pub mod policy;
pub mod provenance;
pub mod read;
pub mod record;
pub mod scaled;
pub mod schema;
pub mod shape;
pub mod short;
pub mod table;
pub mod temporal;
pub mod test_keys;
pub mod text;
pub mod value;
pub mod verdict;
pub mod zone;

pub use jiff::civil::Date;
pub use rust_decimal::Decimal;
