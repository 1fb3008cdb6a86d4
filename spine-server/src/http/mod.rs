//! Routes, requests and responses. A handler is a plain function that may block.

mod fields;
mod listen;
mod openapi;
mod rate;
mod request;
mod response;
mod route;
mod router;

pub use fields::Fields;
pub use listen::prepare;
pub use request::{Page, Request};
pub use response::Response;
pub use route::Route;
pub use router::Router;
