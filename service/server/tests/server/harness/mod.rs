//! Starts servers, each test with a database of its own, and talks to them as a client would.

#![allow(dead_code, unused_imports, reason = "the tests and the benchmark each use a part")]

mod client;
#[cfg(unix)]
mod cluster;
mod database;
mod mock;
mod process;
pub mod ranks;
pub mod refund;

use std::time::{Duration, Instant};

pub use client::{Answer, Client};
#[cfg(unix)]
pub use cluster::{Cluster, output};
pub use database::Database;
pub use mock::{Mock, Received};
pub use process::{ADMIN_TOKEN, Server, Setup, workflows};

/// The bytes `a shared secret of the tests`.
pub const WEBHOOK_SECRET: &str = concat!("whsec_", "YSBzaGFyZWQgc2VjcmV0IG9mIHRoZSB0ZXN0cw==");

/// Statements that leave the cases as an upgrade finds them, with no index for search.
pub const UNINDEX: &str = "DELETE FROM case_terms; DELETE FROM case_labels;
    UPDATE cases_to_index SET done = 0, last_seq = (SELECT MAX(seq) FROM cases)";

/// Far longer than anything should take: it only turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// Tries until `attempt` succeeds. Its error says what there was instead.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let began = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(found) if began.elapsed() > PATIENCE => panic!("it never happened: {found}"),
            Err(_) => std::thread::sleep(Duration::from_millis(20)),
        }
    }
}

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(|| holds().then_some(()).ok_or_else(|| what.to_owned()));
}

/// Of 201 times, for the benchmarks.
pub fn median(request: impl Fn()) -> Duration {
    let time = |_| {
        let began = Instant::now();
        request();
        began.elapsed()
    };
    let mut times: Vec<_> = (0..201).map(time).collect();
    times.sort();
    times[100]
}
