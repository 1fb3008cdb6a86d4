//! Asking a person for their decision at the terminal.
//!
//! ```no_run
//! # use std::sync::atomic::AtomicBool;
//! # use spine_runtime::{Error, Step, Timestamp, prompt, workflow::AskPerson};
//! # fn at_the_terminal(ask: AskPerson, interrupted: &AtomicBool) -> Result<Step, Error> {
//! match prompt::ask(&ask, std::io::stdin(), interrupted) {
//!     Some(decision) => ask.decide(&decision, Timestamp::now()),
//!     None => Err(ask.abandon("no decision was given", Timestamp::now())),
//! }
//! # }
//! ```

mod dialogue;
mod keyboard;
mod screen;

use std::io::{IsTerminal, Read};
use std::sync::atomic::AtomicBool;

use crate::Decision;
use crate::workflow::{AskPerson, Graph};

/// Shows the case on stderr, and reads a decision that the node permits from `input`, a line at a time.
///
/// `None` is no determination: the input ended, or `interrupted` was set. No signal handler is
/// installed here, so set that flag from your own. After an interruption, a thread goes on waiting
/// for one more line of `input`, and discards it.
#[must_use]
pub fn ask<G: Graph>(
    ask: &AskPerson<G>,
    input: impl Read + IsTerminal + Send + 'static,
    interrupted: &AtomicBool,
) -> Option<Decision> {
    let keyboard = keyboard::Keyboard::new(input, interrupted)?;
    screen::show_case(ask);
    dialogue::Dialogue::new(ask, keyboard).decision()
}
