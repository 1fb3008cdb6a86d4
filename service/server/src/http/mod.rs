//! Routes, requests and responses. A handler is a plain function that may block.

mod connections;
mod fields;
mod listen;
pub mod openapi;
mod rate;
mod request;
mod response;
mod route;
mod router;
mod uploads;
mod usage;

pub use fields::{Fields, LONGEST_PROSE, check_name};
pub use listen::prepare;
pub use request::{Page, Request};
pub use response::Response;
pub use route::Route;
pub use router::Router;
