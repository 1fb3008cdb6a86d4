//! The pages of `spine report`. Each is one HTML file that needs nothing else.

mod changes;
mod claims;
mod coverage;
mod definitions;
mod findings;
mod policy;
mod record;
mod table;

pub use changes::{of_backtest, of_diff};
use maud::{Markup, html};
pub use policy::of_policies;
pub use record::of_record;

use crate::{Style, Text};

/// What every page starts with.
pub const START: &str = maud::DOCTYPE.0;

pub struct Page {
    title: String,
    /// Stands under the title.
    summary: Markup,
    body: Markup,
}

impl Page {
    pub fn into_html(self) -> String {
        let Self { title, summary, body } = self;
        let main = html! { main.report { h1 { bdi { (Text(&title)) } } p.quiet { (summary) } (body) } };
        crate::page(&title, Style::Inline, main).into_string()
    }
}

/// A section that a list of contents can point to.
fn section(id: &str, heading: &str, content: Markup) -> Markup {
    html! { section id=(id) { h2 { bdi { (Text(heading)) } } (content) } }
}

/// Labels and what they stand for, without those that have nothing.
fn details<'a>(rows: impl IntoIterator<Item = (&'a str, Option<&'a str>)>) -> Markup {
    let rows: Vec<_> = rows.into_iter().filter_map(|(label, text)| Some((label, text?))).collect();
    html! {
        @if !rows.is_empty() {
            dl.values { @for (label, text) in rows { dt { (Text(label)) } dd { bdi.string { (Text(text)) } } } }
        }
    }
}
