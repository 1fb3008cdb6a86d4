//! Starting and stopping every thread.

use std::fmt;
use std::net::{SocketAddr, TcpListener};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use spine_core::text;
use tokio::sync::oneshot;

use crate::app::App;
use crate::problem::{Problem, Result};
use crate::signal::Signal;
use crate::{Options, delivery, http, log, modules, worker};

/// How soon work is noticed that this process was not told of.
const POLL: Duration = Duration::from_millis(100);

/// A running server. Dropping it shuts it down.
pub struct Server {
    app: Arc<App>,
    address: SocketAddr,
    close: Option<oneshot::Sender<()>>,
    threads: Vec<JoinHandle<()>>,
}

impl Server {
    /// Checks the workflows, migrates the database, and starts to listen and to work.
    ///
    /// This and [`shut_down`](Self::shut_down) block, so call neither from an asynchronous task.
    ///
    /// # Errors
    ///
    /// If a file or an option has a fault, or the database or the address cannot be used.
    pub fn start(options: Options) -> Result<Self, StartError> {
        let app = Arc::new(App::new(options)?);
        let listen = &app.options.listen;
        let unusable =
            |error| StartError::failed(format_args!("cannot listen on {listen}: {error}; set `--listen HOST:PORT`"));
        let listener = TcpListener::bind(listen).map_err(unusable)?;
        let address = listener.local_addr().map_err(unusable)?;
        let (close, closed) = oneshot::channel();
        let serve = http::prepare(app.clone(), listener, closed).map_err(unusable)?;

        let mut server = Self { app, address, close: Some(close), threads: vec![thread::spawn(serve)] };
        server.spawn(|app| repeat(app, "tables", &app.signals.tables, || worker::run_tables(app)));
        server.spawn(|app| {
            let calls = worker::Calls::default();
            // Leaving the scope waits for the cases that are with agents.
            thread::scope(|scope| repeat(app, "agents", &app.signals.agents, || calls.start(app, scope)));
        });
        if server.app.webhook.is_some() {
            server.spawn(|app| repeat(app, "delivery", &app.signals.outbox, || delivery::deliver(app)));
        }
        for job in modules::JOBS {
            server.spawn(move |app| {
                while !app.signals.stop.is_raised() {
                    attempt(job.name, || (job.run)(app));
                    app.signals.stop.wait(job.every);
                }
            });
        }
        Ok(server)
    }

    fn spawn(&mut self, work: impl FnOnce(&App) + Send + 'static) {
        let app = self.app.clone();
        self.threads.push(thread::spawn(move || work(&app)));
    }

    /// The address that it listens on.
    #[must_use]
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Takes no more requests or cases, finishes those in hand, and gives back any that take too long.
    pub fn shut_down(self) {}
}

impl Drop for Server {
    fn drop(&mut self) {
        self.app.signals.stop.raise();
        self.close.take();
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}

/// Does `work` until the server stops, and rests whenever it says that it found none.
fn repeat(app: &App, name: &str, wake: &Signal, mut work: impl FnMut() -> Result<bool>) {
    while !app.signals.stop.is_raised() {
        match attempt(name, &mut work) {
            Some(true) => {}
            Some(false) => wake.take(POLL),
            None => _ = app.signals.stop.wait(5 * POLL),
        }
    }
}

/// Neither an error nor a panic may end a thread that the server needs.
pub(crate) fn attempt<T>(name: &str, work: impl FnOnce() -> Result<T>) -> Option<T> {
    unpanicked(work).inspect_err(|why| log::warn(format_args!("{name}: {why}"))).ok()
}

pub(crate) fn unpanicked<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Problem::internal("a panic, which is a bug in Spine")))
}

/// Why the server did not start. It displays as the command prints it.
#[derive(Clone)]
pub struct StartError {
    message: String,
    is_invalid: bool,
}

impl StartError {
    pub(crate) fn diagnostics(rendered: String) -> Self {
        Self { message: rendered, is_invalid: true }
    }

    pub(crate) fn invalid(why: impl fmt::Display) -> Self {
        Self { is_invalid: true, ..Self::failed(why) }
    }

    pub(crate) fn failed(why: impl fmt::Display) -> Self {
        Self { message: format!("error: {}", text::printable(&why.to_string())), is_invalid: false }
    }

    /// Whether the fault is in a file or an option, so that trying again cannot help.
    #[must_use]
    pub fn is_invalid(&self) -> bool {
        self.is_invalid
    }
}

impl fmt::Display for StartError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message.trim_end())
    }
}

// `main` and `unwrap` print this form, so it is the message too.
impl fmt::Debug for StartError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for StartError {}
