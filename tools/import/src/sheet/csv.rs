//! A CSV file as a grid.

use spine_core::delimiter::{self, Cut};
use spine_core::text;

use super::grid::{Cell, Content, Grid, Row};
use crate::Error;

/// The delimiter is told from this many rows.
const ROWS_SAMPLED: usize = 200;
/// Put after the file, where it is a row of its own unless a quote was left open.
const END: &str = "\u{1}";

pub fn read(bytes: &[u8]) -> Result<Grid, Error> {
    let text = text::decode(bytes).map_err(|error| Error::in_file(error.to_string()))?;
    let text = format!("{}\n{END}", text.trim_end_matches('\u{1A}'));
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let delimiter = delimiter::sniff(text.as_bytes(), |delimiter| first_rows(&text, delimiter));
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

fn first_rows(text: &str, delimiter: u8) -> Vec<Cut> {
    let records = reader(text.as_bytes(), delimiter).into_byte_records().map_while(Result::ok);
    records.take(ROWS_SAMPLED).map(|record| Cut { cells: record.len(), header_score: 0 }).collect()
}
