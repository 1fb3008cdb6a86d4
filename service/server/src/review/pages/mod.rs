//! The inbox's pages for reviewing work, and for seeing each competency over time.

mod competencies;
mod plot;
mod reviewing;

use super::projects::{CASES, Project};
use crate::auth::{Caller, Role};
use crate::http::Route;
use crate::inbox::{Section, signed_in};
use crate::problem::Result;
use crate::store::Tx;

pub const REVIEWS: &str = "/inbox/reviews";
pub const COMPETENCIES: &str = "/inbox/competencies";

pub const SECTIONS: &[Section] = &[
    Section { path: REVIEWS, name: "Reviews", is_for: may_review },
    Section { path: COMPETENCIES, name: "Competencies", is_for: may_review },
];

pub fn routes() -> [Route; 4] {
    [
        Route::get(REVIEWS, |app, request| signed_in(app, request, reviewing::list)),
        Route::get("/inbox/reviews/{sha}", |app, request| signed_in(app, request, reviewing::show)),
        Route::post("/inbox/reviews/{sha}", |app, request| signed_in(app, request, reviewing::answer)),
        Route::get(COMPETENCIES, |app, request| signed_in(app, request, competencies::show)),
    ]
    .map(Route::page)
}

pub fn may_review(caller: &Caller) -> bool {
    caller.has(Role::Review)
}

/// A person sees their token's project, or else the project of cases.
fn project(tx: &mut Tx<'_>, caller: &Caller) -> Result<Project> {
    caller.require(Role::Review)?;
    Project::for_caller(tx, caller, caller.project.as_deref().unwrap_or(CASES))
}
