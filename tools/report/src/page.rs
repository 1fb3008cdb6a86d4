//! The document around every page.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::Text;

pub const STYLESHEET: &str = include_str!("style.css");
/// Only `spine report` draws diffs and backtests.
const STYLES_OF_CHANGES: &str = include_str!("changes.css");

#[derive(Clone, Copy, Debug)]
pub enum Style<'a> {
    /// In the page, which then needs nothing else.
    Inline,
    /// At this address, so that a content security policy can forbid inline styles.
    Linked(&'a str),
}

pub fn page(title: &str, style: Style<'_>, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                // By this, `spine report` knows a file that it may write over.
                @if let Style::Inline = style { meta name="generator" content="spine report"; }
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (Text(title)) }
                // Without this a browser asks for /favicon.ico.
                link rel="icon" href="data:,";
                @match style {
                    Style::Inline => {
                        meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:";
                        style { (PreEscaped(STYLESHEET)) (PreEscaped(STYLES_OF_CHANGES)) }
                    }
                    Style::Linked(address) => { link rel="stylesheet" href=(address); }
                }
            }
            body { (body) }
        }
    }
}
