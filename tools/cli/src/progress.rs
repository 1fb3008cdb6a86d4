//! A progress bar, drawn only where stderr is a terminal, and cleared when it is dropped.

use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use spine_core::text::printable;
use spine_project::rows::Progress;

/// The bar appears when it is first told of some progress.
pub fn bar() -> impl FnMut(Progress) {
    let mut bar: Option<ProgressBar> = None;
    move |progress| match progress {
        Progress::Rows { rows, bytes, size } => {
            let template = if size.is_some() { "{wide_bar} {percent}%  {msg}  {eta} left" } else { "{spinner} {msg}" };
            let bar = bar.get_or_insert_with(|| new(size, template));
            if !bar.is_hidden() {
                bar.set_position(bytes);
                bar.set_message(format!("{} rows", HumanCount(rows)));
            }
        }
        Progress::Files { done, total } => {
            let template = "{wide_bar} {human_pos} of {human_len} files  {eta} left";
            bar.get_or_insert_with(|| new(Some(total), template)).set_position(done);
        }
    }
}

/// Says what is being searched.
pub fn spinner() -> impl Fn(&str) {
    let bar = new(None, "{spinner} searching {wide_msg} {elapsed}");
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    move |subject| bar.set_message(printable(subject).into_owned())
}

fn new(total: Option<u64>, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are constants");
    let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::stderr());
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}
