//! Runs workflows as durable cases: they outlive crashes and deploys, wait for people, and end once.
//!
//! ```no_run
//! use spine_server::{Options, Server};
//!
//! let mut options = Options::new("policy");
//! options.database = "postgres://spine@localhost/spine".to_owned();
//! options.ledger_key = Some("ledger.key".into());
//! let server = Server::start(options)?;
//! println!("listening on {}", server.address());
//! server.shut_down();
//! # Ok::<(), spine_server::StartError>(())
//! ```
//!
//! The store and every handler block, on threads. Only the sockets are asynchronous.
//!
//! Warnings go to the `log` crate. If no logger is set when the server starts, it sets one that
//! writes them to standard error.

#![forbid(unsafe_code)]

mod app;
mod auth;
mod calling;
mod cases;
mod clock;
mod delivery;
mod erasure;
mod evaluate;
mod health;
mod http;
mod inbox;
mod ledger;
mod log;
mod metrics;
mod modules;
mod operations;
mod options;
mod policies;
mod problem;
mod random;
mod review;
mod server;
mod settings;
mod signal;
mod snapshots;
mod store;
mod turns;
mod worker;

pub use options::Options;
pub use server::{Server, StartError};
