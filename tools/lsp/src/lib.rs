//! The language server behind `spine lsp`.
//!
//! One thread owns all the state and does all the writing. It checks types at each change, which is quick. Proofs,
//! and the search of the editor's folders, have threads of their own and come back as events.

#![forbid(unsafe_code)]

mod board;
mod cursor;
mod findings;
mod names;
mod places;
mod proving;
mod server;
mod workspace;

use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Sender};
use std::thread;

use lsp_server::Message;

use server::Server;

/// As much as the main thread has, since policies nest as deeply on any.
const STACK_BYTES: usize = 8 << 20;

/// How the editor left.
pub enum Ended {
    /// It asked the server to shut down first.
    AfterShutdown,
    /// It did not.
    Abruptly,
}

enum Event {
    Message(Message),
    Closed,
    Proved(proving::Proved),
    Found(Vec<(std::path::PathBuf, workspace::Unit)>),
}

/// Serves one editor on standard input and output. `budget` is how many times as long to search for a proof.
///
/// # Errors
///
/// If the editor cannot be written to.
pub fn serve(budget: u32) -> io::Result<Ended> {
    let (sender, events) = mpsc::channel();
    let mut server = Server::new(sender.clone(), budget);
    thread::spawn(move || read_messages(&sender));
    loop {
        // Keystrokes that have piled up are checked once, together.
        let event = events.try_recv().or_else(|_| {
            surviving(|| server.refresh());
            send(server.take_messages()).map(|()| events.recv().unwrap_or(Event::Closed))
        })?;
        let ended = surviving(|| server.handle(event)).flatten();
        send(server.take_messages())?;
        if let Some(ended) = ended {
            return Ok(ended);
        }
    }
}

fn send(messages: Vec<Message>) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    messages.iter().try_for_each(|message| message.write(&mut stdout))?;
    stdout.flush()
}

fn read_messages(events: &Sender<Event>) {
    let mut stdin = io::stdin().lock();
    loop {
        match Message::read(&mut stdin) {
            Ok(Some(message)) => _ = events.send(Event::Message(message)),
            // A buffer may hold bytes that are no text. The next change brings all of it again.
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                eprintln!("a message is not JSON in UTF-8, and is passed over");
            }
            Ok(None) | Err(_) => break,
        }
    }
    _ = events.send(Event::Closed);
}

/// A bug that one half-typed file brings out costs one answer, and not the session. The panic is logged as usual.
fn surviving<T>(work: impl FnOnce() -> T) -> Option<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}

fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> thread::JoinHandle<T> {
    thread::Builder::new().stack_size(STACK_BYTES).spawn(work).expect("a thread can be started")
}
