//! One line on standard error for each thing that an operator should know. No fact or secret goes here.

use std::fmt::Display;
use std::io::Write;

use log::LevelFilter;
use spine_core::text;

use crate::clock;

/// A program that has set its own logger keeps it.
pub fn start() {
    // Only this crate is heard, whatever `RUST_LOG` says: PostgreSQL's driver logs parameters.
    _ = env_logger::Builder::new()
        .filter_module(env!("CARGO_CRATE_NAME"), LevelFilter::Warn)
        .format(|out, line| writeln!(out, "{} warning: {}", clock::text(clock::now()), line.args()))
        .try_init();
}

/// Control characters are escaped here, so that no logger is given one.
pub fn warn(message: impl Display) {
    log::warn!("{}", text::printable(&message.to_string()));
}
