//! A bar chart that is also a table, so that it prints and can be read aloud.

use maud::{Markup, Render, html};
use spine_project::backtest::Exact;

pub struct Bars<'a> {
    pub caption: Markup,
    /// What is counted, such as "Cases".
    pub unit: &'a str,
    pub rows: Vec<Bar>,
}

pub struct Bar {
    pub label: Markup,
    /// The size, as it is to be read.
    pub figure: Markup,
    pub size: Exact,
    /// A class that gives it its colour.
    pub class: &'static str,
}

/// How much of 200 units a part fills. One case in a million still gets a sliver.
pub fn length(part: &Exact, whole: &Exact) -> Exact {
    if part.is_zero() { Exact::ZERO } else { (part * &Exact::whole(200)).divided(whole, 1).max(Exact::ONE) }
}

impl Render for Bars<'_> {
    fn render(&self) -> Markup {
        let most = self.rows.iter().map(|bar| bar.size.clone()).max().unwrap_or_default();
        html! {
            div.scroll {
                table.bars {
                    caption { (self.caption) }
                    thead { tr { td {} th scope="col" { (self.unit) } td {} } }
                    tbody {
                        @for bar in &self.rows {
                            tr {
                                th scope="row" { (bar.label) }
                                td { (bar.figure) }
                                td {
                                    svg viewBox="0 0 200 1" preserveAspectRatio="none" aria-hidden="true" {
                                        rect width=(length(&bar.size, &most)) height="1" class=(bar.class) {}
                                    }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}
