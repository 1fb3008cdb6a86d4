//! Which character parts the cells of a CSV file.

use std::collections::HashMap;

/// The last of equals wins, since commas turn up inside cells more often than the others do.
const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];

/// A row, as one delimiter cuts it.
#[derive(Clone, Copy)]
pub struct Cut {
    pub cells: usize,
    /// How much it looks like the header. Zero if the reader does not know what to look for.
    pub header_score: usize,
}

/// The delimiter that Excel's `sep=` line names, or else the one that gives the best header, or
/// else the one that cuts the most rows to one width. A file of one column has commas.
///
/// `first_rows` cuts with the caller's own reader, so that both treat quotes alike.
pub fn sniff(text: &[u8], first_rows: impl Fn(u8) -> Vec<Cut>) -> u8 {
    if let [b's', b'e', b'p', b'=', named @ (b'\t' | b' '..=b'~'), b'\r' | b'\n', ..] = text {
        return *named;
    }
    let candidates = DELIMITERS.map(|delimiter| (best_row(&first_rows(delimiter)), delimiter));
    match candidates.into_iter().max_by_key(|(evidence, _)| *evidence) {
        Some((Some(evidence), delimiter)) if evidence.is_cut => delimiter,
        _ => b',',
    }
}

/// What a row says for a delimiter, with the weightiest field first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Evidence {
    header_score: usize,
    is_cut: bool,
    rows_as_wide: usize,
}

fn best_row(rows: &[Cut]) -> Option<Evidence> {
    let mut rows_by_width = HashMap::new();
    for row in rows {
        *rows_by_width.entry(row.cells).or_insert(0) += 1;
    }
    let evidence = |row: &Cut| Evidence {
        header_score: row.header_score,
        is_cut: row.cells > 1,
        rows_as_wide: rows_by_width[&row.cells],
    };
    rows.iter().map(evidence).max()
}

#[cfg(test)]
mod tests {
    use super::{Cut, sniff};

    #[test]
    fn a_known_header_outweighs_the_widths_of_rows() {
        for (text, expected) in [
            ("a;b\n1,5;2\n", ';'),
            ("a,5;b\n1,5;2\n", ';'),
            ("a,b\nx|y,2\n", ','),
            ("sep=:\na,b:c\n", ':'),
            ("A, B\nC, D\nweight;zone\n1,5;home\n", ';'),
            ("weight\n1;2\n3;4\n", ','),
            ("", ','),
        ] {
            let rows = |delimiter| {
                let cut = |line: &str| {
                    let cells: Vec<_> = line.split(char::from(delimiter)).collect();
                    Cut { cells: cells.len(), header_score: usize::from(cells.contains(&"weight")) }
                };
                text.lines().map(cut).collect()
            };
            assert_eq!(char::from(sniff(text.as_bytes(), rows)), expected, "{text}");
        }
    }
}
