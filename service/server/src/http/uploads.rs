//! Reading request bodies. Large ones take turns, so that together they hold little memory.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::connections::Activity;
use crate::problem::{Problem, Result};
use crate::signal::lock;

const PATIENCE: Duration = Duration::from_secs(30);
/// A body no larger than this never waits.
const SMALL: usize = 64 << 10;
const BYTES_OF_ONE_CALLER: usize = 4 << 20;
const BYTES_OF_ALL: usize = 32 << 20;
/// A client that is cut off while it sends never reads the refusal, so this much more is read and dropped.
const DRAINED_BYTES: usize = 64 << 20;

pub struct Uploads {
    limit: usize,
    /// Requests with no valid token share the entry for `None`.
    by_caller: Mutex<HashMap<Option<String>, Arc<Semaphore>>>,
    of_all: Arc<Semaphore>,
}

/// Keep it until the request has been handled.
#[derive(Default)]
pub struct Room {
    permits: Vec<OwnedSemaphorePermit>,
}

impl Uploads {
    pub fn new(limit: usize) -> Self {
        Self { limit, by_caller: Mutex::default(), of_all: Arc::new(Semaphore::new(BYTES_OF_ALL)) }
    }

    /// `caller` is awaited only for a large body, which then takes up `room`.
    pub async fn read(
        &self,
        body: Incoming,
        caller: impl Future<Output = Option<String>>,
        activity: &Activity,
        room: &mut Room,
    ) -> Result<Vec<u8>> {
        let length = body.size_hint().exact().map_or(self.limit, |length| length.min(self.limit as u64) as usize);
        let mut upload = Upload { body, bytes: Vec::new(), length: 0 };
        upload.read(SMALL, self.limit).await?;
        if upload.length > SMALL {
            activity.await_client();
            let waited = timeout(PATIENCE, async { self.room(caller.await, length).await }).await;
            activity.await_client();
            let Ok(granted) = waited else {
                upload.read(self.limit, 0).await?;
                let why = "bodies over 64 KiB take turns, and this one waited 30 seconds: send fewer at once";
                return Err(Problem::new(429, "rate-limited", why));
            };
            *room = granted;
            upload.read(self.limit + DRAINED_BYTES, self.limit).await?;
        }
        if upload.length > self.limit {
            let why = format!("the body is larger than {} bytes", self.limit);
            return Err(Problem::new(413, "too-large", why).at(""));
        }
        Ok(upload.bytes)
    }

    async fn room(&self, caller: Option<String>, length: usize) -> Room {
        let new = || Arc::new(Semaphore::new(BYTES_OF_ONE_CALLER));
        let own = lock(&self.by_caller).entry(caller).or_insert_with(new).clone();
        let mut room = Room::default();
        room.permits.extend(own.acquire_many_owned(length.min(BYTES_OF_ONE_CALLER) as u32).await);
        room.permits.extend(self.of_all.clone().acquire_many_owned(length.min(BYTES_OF_ALL / 2) as u32).await);
        room
    }
}

struct Upload {
    body: Incoming,
    bytes: Vec<u8>,
    /// Of all that has been read, kept or not.
    length: usize,
}

impl Upload {
    /// Reads until the body ends or is longer than `enough`, and keeps no more than `most_kept` bytes of it.
    async fn read(&mut self, enough: usize, most_kept: usize) -> Result<()> {
        let reading = async {
            while self.length <= enough
                && let Some(frame) = self.body.frame().await
            {
                let unreadable = |why| Problem::new(400, "malformed", format!("the body cannot be read: {why}"));
                let data = frame.map_err(unreadable)?.into_data().unwrap_or_default();
                self.length += data.len();
                if self.length <= most_kept {
                    self.bytes.extend_from_slice(&data);
                }
            }
            Ok(())
        };
        let late = |_| Err(Problem::new(408, "timeout", "the body did not arrive within 30 seconds"));
        timeout(PATIENCE, reading).await.unwrap_or_else(late)
    }
}
