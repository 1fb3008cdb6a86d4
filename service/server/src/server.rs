//! Starting and stopping every thread.

use std::fmt;
use std::net::{SocketAddr, TcpListener};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use spine_core::text;
use tokio::sync::oneshot;

use crate::app::App;
use crate::problem::{Problem, Result};
use crate::signal::Signal;
use crate::{Options, cases, clock, http, log, modules, worker};

/// How soon work is noticed that this process was not told of.
const POLL: Duration = Duration::from_millis(100);
/// The end of a shutdown, which is kept for putting unfinished cases back in the queue.
const GIVING_BACK: Duration = Duration::from_secs(1);

/// A running server. Dropping it shuts it down.
pub struct Server {
    address: SocketAddr,
    running: Option<Running>,
}

struct Running {
    app: Arc<App>,
    close: oneshot::Sender<()>,
    threads: Vec<JoinHandle<()>>,
    /// Renews the leases of the others, so it ends last.
    keeper: JoinHandle<()>,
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
        log::start();
        let app = Arc::new(App::new(options)?);
        let listen = &app.options.listen;
        let unusable =
            |error| StartError::failed(format_args!("cannot listen on {listen}: {error}; set `--listen HOST:PORT`"));
        let listener = TcpListener::bind(listen).map_err(unusable)?;
        let address = listener.local_addr().map_err(unusable)?;
        let (close, closed) = oneshot::channel();
        let serve = http::prepare(app.clone(), listener, closed).map_err(unusable)?;

        attempt("roles", || cases::warn_of_unheld(&app));

        let keeper = spawn(&app, worker::keep_leases);
        let mut threads = vec![thread::spawn(serve)];
        for work in modules::WORKERS {
            threads.push(spawn(&app, work));
        }
        for job in modules::JOBS {
            threads.push(spawn(&app, move |app| {
                while !app.signals.stop.is_raised() {
                    attempt(job.name, || (job.run)(app));
                    app.signals.stop.wait(job.every);
                }
            }));
        }
        Ok(Self { address, running: Some(Running { app, close, threads, keeper }) })
    }

    /// The address that it listens on.
    #[must_use]
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Takes no more requests or cases, finishes those in hand, and gives back any that take too long.
    ///
    /// It returns within the `shutdown` time. A thread that is stuck on the database is left behind.
    pub fn shut_down(self) {}
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some(running) = self.running.take() {
            running.stop();
        }
    }
}

impl Running {
    fn stop(self) {
        let Self { app, close, threads, keeper } = self;
        let shutdown = clock::duration(app.settings.shutdown);
        let deadline = Instant::now() + shutdown;
        app.signals.stop.raise();
        drop(close);
        wait_for(&threads, deadline - GIVING_BACK.min(shutdown / 2));

        app.signals.give_back.raise();
        // Even to close a connection can wait on the database.
        let last = thread::spawn(move || {
            threads.into_iter().chain([keeper]).for_each(|thread| _ = thread.join());
            drop(app);
        });
        if !wait_for(&[last], deadline) {
            log::warn("some work did not end within `shutdown`; it goes on when its leases run out");
        }
    }
}

/// Whether they all ended in time.
fn wait_for(threads: &[JoinHandle<()>], deadline: Instant) -> bool {
    while !threads.iter().all(JoinHandle::is_finished) {
        if Instant::now() >= deadline {
            return false;
        }
        thread::sleep(Duration::from_millis(5));
    }
    true
}

fn spawn(app: &Arc<App>, work: impl FnOnce(&App) + Send + 'static) -> JoinHandle<()> {
    let app = app.clone();
    thread::spawn(move || work(&app))
}

/// Does `work` until the server stops, and rests whenever it says that it found none.
pub(crate) fn repeat(app: &App, name: &str, wake: &Signal, mut work: impl FnMut() -> Result<bool>) {
    while !app.signals.stop.is_raised() {
        match attempt(name, &mut work) {
            Some(true) => {}
            Some(false) => _ = wake.take(POLL),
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
