//! Every test talks to a mock on loopback, or runs a script that it wrote. None calls a vendor.

#[cfg(unix)]
mod command;
mod failures;
mod file;
mod https;
mod live;
mod mock;
mod providers;
mod readiness;
mod schemas;
mod secrets;
mod support;
mod traces;
