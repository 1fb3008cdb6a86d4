//! Reading request bodies. Large ones take turns, so that together they hold little memory.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::http::request::Parts;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use crate::problem::{Problem, Result};
use crate::signal::lock;

const PATIENCE: Duration = Duration::from_secs(30);
/// A body no larger than this never waits.
const SMALL: usize = 64 << 10;
const BYTES_OF_ONE_TOKEN: usize = 4 << 20;
const BYTES_OF_ALL: usize = 32 << 20;
/// A client that is cut off while it sends never reads the refusal, so this much more is read and dropped.
const DRAINED_BYTES: usize = 64 << 20;

pub struct Uploads {
    limit: usize,
    /// By the token as it was sent, since it has not been looked up yet.
    by_token: Mutex<HashMap<String, Weak<Semaphore>>>,
    of_all: Arc<Semaphore>,
}

/// Keep it until the request has been handled.
pub struct Room {
    _permits: [Option<OwnedSemaphorePermit>; 2],
}

impl Uploads {
    pub fn new(limit: usize) -> Self {
        Self { limit, by_token: Mutex::default(), of_all: Arc::new(Semaphore::new(BYTES_OF_ALL)) }
    }

    /// Waits until a body may be held. `length` is what the request declares, if it does.
    pub async fn room(&self, head: &Parts, length: Option<u64>) -> Option<Room> {
        let length = length.map_or(self.limit, |length| length.min(self.limit as u64) as usize);
        if length <= SMALL {
            return None;
        }
        let own = self.of_token(head).acquire_many_owned(length.min(BYTES_OF_ONE_TOKEN) as u32).await;
        let shared = self.of_all.clone().acquire_many_owned(length.min(BYTES_OF_ALL / 2) as u32).await;
        Some(Room { _permits: [own.ok(), shared.ok()] })
    }

    fn of_token(&self, head: &Parts) -> Arc<Semaphore> {
        let header = head.headers.get("authorization").and_then(|value| value.to_str().ok());
        let token = header.and_then(|header| header.split_whitespace().next_back()).unwrap_or_default();
        let mut by_token = lock(&self.by_token);
        by_token.retain(|_, semaphore| semaphore.strong_count() > 0);
        by_token.get(token).and_then(Weak::upgrade).unwrap_or_else(|| {
            let semaphore = Arc::new(Semaphore::new(BYTES_OF_ONE_TOKEN));
            by_token.insert(token.to_owned(), Arc::downgrade(&semaphore));
            semaphore
        })
    }

    pub async fn read(&self, body: Incoming) -> Result<Vec<u8>> {
        let late = |_| Err(Problem::new(408, "timeout", "the body did not arrive within 30 seconds"));
        timeout(PATIENCE, read(body, self.limit)).await.unwrap_or_else(late)
    }
}

async fn read(mut body: Incoming, limit: usize) -> Result<Vec<u8>> {
    let (mut bytes, mut length) = (Vec::new(), 0);
    while length <= limit + DRAINED_BYTES
        && let Some(frame) = body.frame().await
    {
        let frame = frame.map_err(|why| Problem::new(400, "malformed", format!("the body cannot be read: {why}")))?;
        let data = frame.into_data().unwrap_or_default();
        length += data.len();
        if length <= limit {
            bytes.extend_from_slice(&data);
        }
    }
    if length > limit {
        return Err(Problem::new(413, "too-large", format!("the body is larger than {limit} bytes")).at(""));
    }
    Ok(bytes)
}
