//! The review engine: its routes, its chains, and cases that wait for it.

mod answering;
pub mod browser;
mod cases;
mod chains;
mod contention;
pub mod pages;
mod project;
mod ranking;
mod reviewed;
mod routes;
mod stuck;
mod two_scores;

use project::{Project, text};

use crate::harness::Server;

fn start() -> (Server, Project) {
    let server = Server::start();
    let project = Project::new(&server, "press");
    (server, project)
}
