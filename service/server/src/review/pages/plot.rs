//! Scores over time, as SVG. Every plot has the same scale, from 0 to 1, so that they can be compared.

use maud::{Markup, html};

use crate::clock;
use crate::review::series::Level;

const LEFT: f64 = 30.0;
const RIGHT: f64 = 334.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = 118.0;

pub fn score(millionths: i64) -> String {
    format!("{:.3}", millionths as f64 / 1e6)
}

fn height(share: f64) -> f64 {
    BOTTOM - share * (BOTTOM - TOP)
}

fn when(time: i64) -> String {
    clock::timestamp(time).strftime("%-d %b %Y %H:%M").to_string()
}

/// Each point has a time. Where it has only one score, that stands for both.
pub fn lines(points: &[(i64, Level)]) -> Markup {
    let (Some(&(start, first)), Some(&(end, last))) = (points.first(), points.last()) else {
        return html! { p.quiet { "No adjustment in this period." } };
    };
    let place = |time: i64, millionths: i64| {
        let along = if end > start { (time as f64 - start as f64) / (end as f64 - start as f64) } else { 1.0 };
        (format!("{:.1}", LEFT + along * (RIGHT - LEFT)), format!("{:.1}", height(millionths as f64 / 1e6)))
    };
    let line = |of: fn(&Level) -> Option<i64>| {
        let places = points.iter().map(|(time, level)| place(*time, of(level).unwrap_or(level.score)));
        places.map(|(x, y)| format!("{x},{y}")).collect::<Vec<_>>().join(" ")
    };
    let (x, y) = place(end, last.passes_right.unwrap_or(last.score));
    let label =
        format!("From {} on {} to {} on {}, UTC", score(first.score), when(start), score(last.score), when(end));
    html! {
        svg.plot viewBox="0 0 340 140" role="img" aria-label=(label) {
            @for share in [0.0, 0.5, 1.0] {
                line.even[share == 0.5] x1=(LEFT) x2=(RIGHT) y1=(height(share)) y2=(height(share)) {}
                text x=(LEFT - 6.0) y=(height(share) + 4.0) text-anchor="end" { (share.to_string()) }
            }
            polyline points=(line(|level| level.passes_right)) {}
            circle cx=(x) cy=(y) r="3" {}
            @if let Some(stops) = last.stops_wrong {
                @let (x, y) = place(end, stops);
                g fill="none" stroke="currentColor" stroke-width="1.25" {
                    path d={ "M" (line(|level| level.stops_wrong)) } stroke-dasharray="1.5 2" {}
                    ellipse cx=(x) cy=(y) rx="3" ry="3" {}
                }
            }
            @if end > start { text x=(LEFT) y="136" { (when(start)) } }
            text x=(RIGHT) y="136" text-anchor="end" { (when(end)) " UTC" }
        }
    }
}
