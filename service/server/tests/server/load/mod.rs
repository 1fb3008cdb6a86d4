//! Cases, callers and clients that ask too much, and what the others then get.

mod clients;
mod costly;
#[cfg(unix)]
mod crashing;
mod health;
