//! A report is written again and again, but a slip of the hand must not cost anyone another file.

use std::io::Read;
use std::path::Path;

use crate::exit::{Exit, Outcome};

/// Enough for a page's head, with its stylesheet.
const LOOKED_AT: u64 = 1 << 18;

/// Refuses to go on if `path` is a file that holds something, and `is_own` does not know how it starts.
pub fn check(path: &Path, is_own: fn(&str) -> bool) -> Outcome {
    if path.is_symlink() && !path.exists() {
        return Err(Exit::Invalid.because(format_args!(
            "{} is a link to a file that is not there: name that file, or delete the link first",
            path.display()
        )));
    }
    if !path.is_file() {
        return Ok(());
    }
    let mut start = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(LOOKED_AT).read_to_end(&mut start));
    if read.is_ok() && (start.is_empty() || is_own(&String::from_utf8_lossy(&start))) {
        return Ok(());
    }
    Err(Exit::Invalid.because(format_args!(
        "{} is there already and is not a report that Spine wrote: name another file, or delete it first",
        path.display()
    )))
}

pub fn is_page(start: &str) -> bool {
    const OPENING: &str = r#"<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">"#;
    const MARK: &str = r#"<meta name="generator" content="spine report">"#;
    // Pages from before there was a mark are known by what only Spine writes around its stylesheet.
    const BEFORE_STYLES: &str =
        "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\"><style>:root {";
    const AFTER_STYLES: &str = r#"</style></head><body><main class="report"><h1><bdi>"#;
    start
        .strip_prefix(OPENING)
        .is_some_and(|rest| rest.starts_with(MARK) || rest.contains(BEFORE_STYLES) && rest.contains(AFTER_STYLES))
}

pub fn is_junit(start: &str) -> bool {
    start.starts_with("<?xml")
        && start.lines().nth(1).is_some_and(|root| root.starts_with(r#"<testsuites name="spine" "#))
}
