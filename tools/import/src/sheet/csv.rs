//! A CSV file as a grid.

use std::collections::HashMap;

use spine_core::text::{self, EncodingError};

use super::grid::{Cell, Content, Grid, Row};
use crate::Error;
use crate::notation::DELIMITERS;

/// The delimiter is told from this many rows.
const ROWS_SAMPLED: usize = 200;
/// Put after the file, where it is a row of its own unless a quote was left open.
const END: &str = "\u{1}";

pub fn read(bytes: &[u8]) -> Result<Grid, Error> {
    let text = text::decode(bytes).map_err(|EncodingError { valid }| {
        let (line, _) = text::position(&valid, valid.len());
        Error::new(format_args!("line {line}"), format!("{}: {}", EncodingError::MESSAGE, EncodingError::HELP))
    })?;
    let text = format!("{}\n{END}", text.trim_end_matches('\u{1A}'));
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let delimiter = delimiter(&text);
    let mut reader = reader(text.as_bytes(), delimiter);
    let (mut grid, mut record) = (Grid::default(), csv::ByteRecord::new());
    let mut row = 0;
    while reader.read_byte_record(&mut record).map_err(|error| Error::in_file(error.to_string()))? {
        // A spreadsheet shows a record as one row however many lines it takes, and an empty line as one too.
        let start = record.position().map_or(0, |position| position.byte() as usize);
        row += 1 + text.as_bytes()[start..].iter().take_while(|&&byte| byte == b'\n').count() as u32;
        if record.as_slice() == END.as_bytes() {
            continue;
        }
        for (column, field) in (0..).zip(&record) {
            let field = String::from_utf8_lossy(field);
            if field.trim_end().ends_with(END) {
                return Err(grid.fault(row, column, "this quote is never closed, and would swallow the rows below it"));
            }
            if let Some(content) = Content::of_text(field.into()) {
                grid.set(row, column, Cell::new(content))?;
            }
        }
        grid.rows.entry(row).and_modify(|row| row.fields = Some(record.len() as u32));
    }
    grid.favours_points =
        delimiter == b',' && !grid.rows.values().flat_map(Row::typed).any(|(_, cell)| has_digit_comma(cell));
    Ok(grid)
}

fn has_digit_comma(content: &Content) -> bool {
    let text = content.text().unwrap_or_default().as_bytes();
    text.windows(3).any(|part| matches!(part, [b'0'..=b'9', b',', b'0'..=b'9']))
}

fn reader(text: &[u8], delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
}

/// The one that Excel's `sep=` line names, or else that cuts the most rows to one width.
fn delimiter(text: &str) -> u8 {
    if let [b's', b'e', b'p', b'=', named, b'\r' | b'\n', ..] = text.as_bytes() {
        return *named;
    }
    let agreement = |&delimiter: &u8| {
        let mut rows_by_width = HashMap::new();
        let records = reader(text.as_bytes(), delimiter).into_byte_records().map_while(Result::ok);
        for record in records.take(ROWS_SAMPLED).filter(|record| record.len() > 1) {
            *rows_by_width.entry(record.len()).or_insert(0) += 1;
        }
        rows_by_width.into_values().max()
    };
    // The last of equals wins, and commas turn up inside cells more often than the others do.
    DELIMITERS.into_iter().max_by_key(agreement).unwrap_or(b',')
}
