//! One line on standard error for each thing that an operator should know. No fact or secret goes here.

use std::fmt::Display;
use std::io::Write;

use spine_core::text;

use crate::clock;

pub fn warn(message: impl Display) {
    let line = format!("{} warning: {}\n", clock::text(clock::now()), text::printable(&message.to_string()));
    _ = std::io::stderr().write_all(line.as_bytes());
}
