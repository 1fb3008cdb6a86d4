//! Tables, values and records as HTML, for `spine report` and the server's inbox.
//!
//! Markup is built only by [`maud::html`], which escapes whatever it is given. Users' text also goes
//! through [`Text`], so that it cannot reorder the words around it.
//!
//! This crate serves `spine` and `spine-server` and promises nothing to anyone else.

#![forbid(unsafe_code)]
#![allow(missing_docs)]

mod bars;
mod format;
mod graph;
mod grid;
mod page;
pub mod pages;
mod panel;
pub mod record;
mod text;
mod values;
mod words;
mod worksheet;

pub use bars::Bars;
pub use graph::{Graph, Rerun};
pub use grid::{Grid, Matched};
pub use page::{STYLESHEET, Style, page};
pub use panel::{mark, panel};
pub use text::Text;
pub use values::{moment, value, values, with_parsed};
pub use words::message;
