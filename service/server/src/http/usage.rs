//! What each token is holding of the server: requests in hand, and large answers that it has not yet read.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::Response;
use super::connections::CONNECTIONS;
use crate::auth::Caller;
use crate::problem::{Problem, Result};
use crate::signal::lock;

/// The other half is left for other tokens.
const REQUESTS: usize = CONNECTIONS / 2;
const UNREAD_BYTES: usize = 48 << 20;
/// An answer no larger than this is not counted.
const SMALL: usize = 256 << 10;
/// What a streamed answer counts as.
const STREAM_BYTES: usize = 4 << 20;

/// Only valid tokens get an entry.
#[derive(Default)]
pub struct Usages(Mutex<HashMap<String, Usage>>);

#[derive(Clone, Default)]
struct Usage {
    requests: Arc<AtomicUsize>,
    unread_bytes: Arc<AtomicUsize>,
}

/// An amount that is counted until this is dropped.
pub struct Charge(Arc<AtomicUsize>, usize);

impl Usages {
    /// Handles a request, unless the caller's token holds too much already. A safe request changes nothing.
    pub fn count(&self, caller: &Caller, is_safe: bool, handle: impl FnOnce() -> Result<Response>) -> Result<Response> {
        let usage = lock(&self.0).entry(caller.token_id.clone()).or_default().clone();
        let _under_way = usage.begin_request()?;
        let mut response = handle()?;
        if is_safe {
            usage.count_unread(&mut response)?;
        }
        Ok(response)
    }
}

impl Usage {
    fn begin_request(&self) -> Result<Charge> {
        let busy = || Problem::new(429, "rate-limited", format!("a token may have {REQUESTS} requests under way"));
        Charge::within(&self.requests, 1, REQUESTS).ok_or_else(busy)
    }

    /// For the answer to a request that changed nothing, so that it can still be refused.
    fn count_unread(&self, response: &mut Response) -> Result<()> {
        let bytes = if response.pieces.is_some() { STREAM_BYTES } else { response.http.body().len() };
        if bytes > SMALL {
            let why = format!("{} MiB of this token's answers have not been read yet", UNREAD_BYTES >> 20);
            let charge = Charge::within(&self.unread_bytes, bytes, UNREAD_BYTES);
            response.charge = Some(charge.ok_or_else(|| Problem::new(429, "rate-limited", why))?);
        }
        Ok(())
    }
}

impl Charge {
    /// It is `None` if the counter has reached `limit` already.
    fn within(counter: &Arc<AtomicUsize>, amount: usize, limit: usize) -> Option<Self> {
        let add = |count| (count < limit).then_some(count + amount);
        counter.fetch_update(Ordering::SeqCst, Ordering::SeqCst, add).ok()?;
        Some(Self(counter.clone(), amount))
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.0.fetch_sub(self.1, Ordering::SeqCst);
    }
}
