//! A progress bar, drawn only where stderr is a terminal, and cleared when it is dropped.

use std::io::Read;

use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

pub struct Progress(ProgressBar);

impl Progress {
    /// Counts the bytes that are read through it, out of `total` if that is known.
    pub fn of_bytes(total: Option<u64>) -> Self {
        Self::new(total, if total.is_some() { "{wide_bar} {percent}%  {msg}  {eta} left" } else { "{spinner} {msg}" })
    }

    pub fn of_files(total: usize) -> Self {
        Self::new(Some(total as u64), "{wide_bar} {human_pos} of {human_len} files  {eta} left")
    }

    fn new(total: Option<u64>, template: &str) -> Self {
        let style = ProgressStyle::with_template(template).expect("the templates are constants");
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden());
        Self(bar.with_style(style).with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self) {
        self.0.set_draw_target(ProgressDrawTarget::stderr());
    }

    pub fn counting<R: Read>(&self, reader: R) -> impl Read + use<R> {
        self.0.wrap_read(reader)
    }

    pub fn rows(&self, count: u64) {
        if !self.0.is_hidden() {
            self.0.set_message(format!("{} rows", HumanCount(count)));
        }
    }

    pub fn files(&self, more: usize) {
        self.0.inc(more as u64);
    }
}
