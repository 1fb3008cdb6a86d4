//! How often one token may call.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::signal::lock;

const BURST: Duration = Duration::from_secs(1);

/// For each token, when its requests so far would have ended if they had come at just the allowed rate.
/// Only valid tokens get an entry.
#[derive(Default)]
pub struct Rates(Mutex<HashMap<String, Instant>>);

impl Rates {
    pub fn admits(&self, token_id: &str, per_second: i64) -> bool {
        let (now, mut paid_until) = (Instant::now(), lock(&self.0));
        let paid_until = paid_until.entry(token_id.to_owned()).or_insert(now);
        let with_this = now.max(*paid_until) + BURST / per_second as u32;
        let is_allowed = with_this <= now + BURST;
        if is_allowed {
            *paid_until = with_this;
        }
        is_allowed
    }
}
