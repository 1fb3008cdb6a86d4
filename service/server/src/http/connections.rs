//! A bounded set of connections, in which a client that does nothing cannot keep its place.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::{Arc, Mutex, Weak};
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout};

use crate::signal::lock;

pub const CONNECTIONS: usize = 512;
/// A connection that has kept the server waiting for this long is closed.
const LONGEST_STALL: Duration = Duration::from_secs(40);
/// So is the one that has stalled longest, when its place is wanted, after only this.
const STALL_WHEN_FULL: Duration = Duration::from_secs(1);

pub struct Connections {
    places: Arc<Semaphore>,
    open: Vec<Weak<Activity>>,
}

pub struct Activity {
    /// Since when the client has been the one to act: to send, or to read. `None` while its request is being handled.
    stalled_since: Mutex<Option<Instant>>,
    is_evicted: Notify,
}

impl Connections {
    pub fn new() -> Self {
        Self { places: Arc::new(Semaphore::new(CONNECTIONS)), open: Vec::new() }
    }

    /// Waits for a place for a new connection.
    pub async fn admit(&mut self, stream: TcpStream) -> Watched {
        let place = loop {
            if self.places.available_permits() == 0 {
                self.evict();
            }
            if let Ok(Ok(place)) = timeout(STALL_WHEN_FULL / 10, self.places.clone().acquire_owned()).await {
                break place;
            }
        };
        let activity =
            Arc::new(Activity { stalled_since: Mutex::new(Some(Instant::now())), is_evicted: Notify::new() });
        self.open.retain(|open| open.strong_count() > 0);
        self.open.push(Arc::downgrade(&activity));
        Watched { stream, activity, _place: place }
    }

    fn evict(&self) {
        let longest = self.open.iter().filter_map(Weak::upgrade).max_by_key(|activity| activity.stall());
        if let Some(activity) = longest.filter(|activity| activity.stall() >= STALL_WHEN_FULL) {
            activity.is_evicted.notify_one();
        }
    }
}

impl Activity {
    fn stall(&self) -> Duration {
        lock(&self.stalled_since).map_or(Duration::ZERO, |since| since.elapsed())
    }

    pub fn await_client(&self) {
        *lock(&self.stalled_since) = Some(Instant::now());
    }

    pub fn await_server(&self) {
        *lock(&self.stalled_since) = None;
    }

    /// Returns when the connection is to be closed.
    pub async fn expired(&self) {
        while let Some(left) = LONGEST_STALL.checked_sub(self.stall()) {
            if timeout(left, self.is_evicted.notified()).await.is_ok() {
                return;
            }
        }
    }
}

/// A socket that notes whenever its client takes some of an answer.
pub struct Watched {
    stream: TcpStream,
    pub activity: Arc<Activity>,
    _place: OwnedSemaphorePermit,
}

impl Watched {
    fn noted(&self, written: Poll<io::Result<usize>>) -> Poll<io::Result<usize>> {
        if written.is_ready()
            && let Some(since) = &mut *lock(&self.activity.stalled_since)
        {
            *since = Instant::now();
        }
        written
    }
}

impl AsyncRead for Watched {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(cx, buffer)
    }
}

impl AsyncWrite for Watched {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write(cx, bytes);
        self.noted(written)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write_vectored(cx, slices);
        self.noted(written)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
