//! A bar chart that is also a table, so that it prints and can be read aloud.

use maud::{Markup, Render, html};

pub struct Bars<'a> {
    pub caption: Markup,
    /// What is counted, such as "Cases".
    pub unit: &'a str,
    pub rows: Vec<(Markup, u64)>,
}

impl Render for Bars<'_> {
    fn render(&self) -> Markup {
        let most = self.rows.iter().map(|(_, count)| *count).max().unwrap_or(0).max(1);
        // One case in a million still gets a sliver.
        let width = |count: u64| (u128::from(count) * 200).div_ceil(most.into());
        html! {
            div.scroll {
                table.bars {
                    caption { (self.caption) }
                    thead { tr { td {} th scope="col" { (self.unit) } td {} } }
                    tbody {
                        @for (label, count) in &self.rows {
                            tr {
                                th scope="row" { (label) }
                                td { (count) }
                                td {
                                    svg viewBox="0 0 200 1" preserveAspectRatio="none" aria-hidden="true" {
                                        rect width=(width(*count)) height="1" {}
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
