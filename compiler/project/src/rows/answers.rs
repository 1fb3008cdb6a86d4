//! One line of output for each row, so that the output lines up with the input whatever fails.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};

use spine_core::error::{Error, ErrorKind};
use spine_core::json::ObjectWriter;

use super::{Batch, Progress, Row, Rows, Scratch};
use crate::Refusal;
use crate::evaluate::Answerer;

#[derive(Default)]
pub struct Summary {
    pub rows: u64,
    pub failed: u64,
    pub first_failure: Option<ErrorKind>,
}

impl Rows {
    /// Writes the answer to each row, in order.
    pub fn answer(
        self,
        answerer: &Answerer,
        mut sink: impl Write + Send,
        progress: impl FnMut(Progress),
    ) -> Result<Summary, Refusal> {
        let converter = self.converter(&answerer.facts())?;
        let last_length = AtomicUsize::new(0);
        let work = |batch: Batch| {
            let mut out = String::with_capacity(last_length.load(Ordering::Relaxed) * 9 / 8);
            let (mut scratch, mut failures) = (Scratch::default(), Vec::new());
            for row in batch.rows() {
                if let Err(error) = converter.facts(&row, &mut scratch).and_then(|json| answerer.write(json, &mut out))
                {
                    write_failure(&row, &error, &mut out);
                    failures.push(error.kind());
                }
                out.push('\n');
            }
            last_length.store(out.len(), Ordering::Relaxed);
            (out, failures)
        };
        let mut summary = Summary::default();
        let collect = |(out, failures): (String, Vec<ErrorKind>)| {
            summary.failed += failures.len() as u64;
            summary.first_failure = summary.first_failure.or(failures.first().copied());
            sink.write_all(out.as_bytes())
        };
        let rows = self.process(work, collect, progress)?;
        Ok(Summary { rows, ..summary })
    }
}

fn write_failure(row: &Row<'_>, error: &Error, out: &mut String) {
    let mut line = ObjectWriter::new(out);
    line.raw("row", &row.number.to_string());
    let mut failure = ObjectWriter::new(line.key("error"));
    failure.string("code", error.code());
    failure.string("message", &format!("line {}: {error}", row.line));
    if let Some(node) = error.node() {
        failure.string("node", node);
    }
    failure.end();
    line.end();
}
