//! Reaching the database, and what happens when it fails.

#[cfg(unix)]
mod failures;
mod strings;
#[cfg(unix)]
mod tls;
