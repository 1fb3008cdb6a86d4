//! Reading lines in a way that can be interrupted, without taking the terminal out of its line mode.

use std::io::{ErrorKind, IsTerminal, Read};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use spine_core::text;

use super::screen;

const POLL: Duration = Duration::from_millis(20);
// These two end an input that never would, such as that of `yes`.
const MOST_BYTES_IN_A_LINE: usize = 64 << 10;
const MOST_PIPED_LINES: usize = 500;

pub struct Keyboard<'a> {
    wanted: Sender<()>,
    lines: Receiver<Option<Vec<u8>>>,
    lines_read: usize,
    is_terminal: bool,
    interrupted: &'a AtomicBool,
}

impl<'a> Keyboard<'a> {
    pub fn new(mut input: impl Read + IsTerminal + Send + 'static, interrupted: &'a AtomicBool) -> Option<Self> {
        let is_terminal = input.is_terminal();
        let ((wanted, requests), (sender, lines)) = (mpsc::channel(), mpsc::channel());
        // Nothing is read ahead, since the next line may be for the next human node.
        let read = move || requests.iter().try_for_each(|()| sender.send(read_line(&mut input, is_terminal)));
        thread::Builder::new().spawn(read).ok()?;
        Some(Self { wanted, lines, lines_read: 0, is_terminal, interrupted })
    }

    /// Asks until something is typed. `None` if the input ends or is interrupted.
    pub fn answer(&mut self, question: &str) -> Option<String> {
        loop {
            screen::question(question);
            let Some(line) = self.line() else {
                screen::say("");
                return None;
            };
            let line = text::decode(&line).unwrap_or_else(|error| (error.valid + "\u{FFFD}").into());
            let line = line.trim();
            if !self.is_terminal {
                screen::say(line);
            }
            if line.is_empty() {
                screen::say("Enter alone chooses nothing. Type an answer, or press Ctrl-C to make no determination.");
            } else if line.chars().any(|c| c == char::REPLACEMENT_CHARACTER || (c != '\t' && text::is_control(c))) {
                screen::say("That holds a control character, perhaps from an arrow key, or is not UTF-8. Try again.");
            } else {
                return Some(line.to_owned());
            }
        }
    }

    fn line(&mut self) -> Option<Vec<u8>> {
        self.lines_read += 1;
        if !self.is_terminal && self.lines_read > MOST_PIPED_LINES {
            return None;
        }
        self.wanted.send(()).ok()?;
        loop {
            match self.lines.recv_timeout(POLL) {
                _ if self.interrupted.load(Ordering::SeqCst) => return None,
                Err(RecvTimeoutError::Timeout) => {}
                line => return line.ok().flatten(),
            }
        }
    }
}

fn read_line(input: &mut impl Read, is_terminal: bool) -> Option<Vec<u8>> {
    let (mut line, mut byte) = (Vec::new(), [0]);
    while line.len() < MOST_BYTES_IN_A_LINE {
        match input.read(&mut byte) {
            // A file's last line may lack its newline, but Ctrl-D after some typing is still Ctrl-D.
            Ok(0) => return (!is_terminal && !line.is_empty()).then_some(line),
            Ok(_) if byte == *b"\n" => return Some(line),
            Ok(_) => line.push(byte[0]),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(_) => return None,
        }
    }
    None
}
