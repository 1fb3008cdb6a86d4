//! Every test talks to a mock on loopback, or runs a script that it wrote. None calls a vendor.

#[cfg(unix)]
mod command;
mod failures;
mod file;
mod https;
mod letter_case;
mod live;
mod mock;
mod outages;
mod providers;
mod proxies;
mod readiness;
mod schemas;
mod secrets;
mod settings;
mod support;
mod traces;
