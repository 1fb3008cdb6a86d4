//! One line of output for each row, so that the output lines up with the input whatever fails.

use std::fmt::Write as _;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use spine_core::error::Error;
use spine_core::json;

use super::{Batch, Facts, Rows, Scratch};
use crate::exit::{Exit, Outcome, counted};

#[derive(Default)]
struct Failures {
    count: u64,
    first: Option<Exit>,
}

impl Rows {
    /// Prints what `answer` writes for each row's facts. The exit code is that of the first failure.
    pub fn answer(self, facts: &Facts, answer: impl Fn(&[u8], &mut String) -> Result<(), Error> + Sync) -> Outcome {
        let (converter, last_length) = (self.converter(facts)?, AtomicUsize::new(0));
        let work = |batch: Batch| {
            let mut out = String::with_capacity(last_length.load(Ordering::Relaxed) * 9 / 8);
            let (mut scratch, mut failures) = (Scratch::default(), Failures::default());
            for row in batch.rows() {
                if let Err(error) = converter.facts(&row, &mut scratch).and_then(|facts| answer(facts, &mut out)) {
                    let (code, message) = (error.code(), json::quoted(&format!("line {}: {error}", row.line)));
                    drop_unfinished_line(&mut out);
                    _ = write!(out, r#"{{"row":{},"error":{{"code":"{code}","message":{message}}}}}"#, row.number);
                    failures.add(&Failures { count: 1, first: Some(Exit::of(&error)) });
                }
                out.push('\n');
            }
            last_length.store(out.len(), Ordering::Relaxed);
            (out, failures)
        };
        // On one terminal, the bar and the answers would overwrite each other.
        if !io::stdout().is_terminal() {
            self.progress.show();
        }
        let mut all = Failures::default();
        let rows = self.process(work, |(out, failures)| {
            all.add(&failures);
            io::stdout().write_all(out.as_bytes())
        })?;
        let failed =
            |exit: Exit| exit.because(format_args!("{} of {} failed", all.count, counted(rows as usize, "row")));
        all.first.map(failed).map_or(Ok(()), Err)
    }
}

/// What is left of an answer that failed. An explanation's lines are whole, and stay.
pub fn drop_unfinished_line(out: &mut String) {
    out.truncate(out.rfind('\n').map_or(0, |end| end + 1));
}

impl Failures {
    fn add(&mut self, later: &Self) {
        self.count += later.count;
        self.first = self.first.or(later.first);
    }
}
