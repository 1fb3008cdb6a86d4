//! The inbox: plain pages on which a named person finds a case, reads it and decides it. They use no script.
//!
//! To add a page, route it through [`signed_in`], draw it with [`Session::page`], put
//! [`Session::form_token`] in each form that posts, and give it a [`Section`].

mod case;
mod filters;
mod layout;
mod list;
mod session;
mod sign_in;
mod trouble;

pub use layout::{Section, ago, case_name, redirect};
pub use session::{Session, signed_in};
pub use trouble::problem_page;

use crate::http::Route;

pub fn has_path(path: &str) -> bool {
    path == "/inbox" || path.starts_with("/inbox/")
}

pub fn routes() -> Vec<Route> {
    let routes = [
        Route::get("/", |_, _| Ok(redirect("/inbox"))),
        Route::get(list::WAITING, |app, request| signed_in(app, request, list::show)),
        Route::get(list::ALL, |app, request| signed_in(app, request, list::show)),
        Route::get("/inbox/cases/{id}", |app, request| signed_in(app, request, case::show)),
        Route::post("/inbox/cases/{id}", |app, request| signed_in(app, request, case::decide)),
        Route::post("/inbox/cases/{id}/erase", |app, request| signed_in(app, request, case::erase::submit)),
        // Where someone who sent that form signed out arrives, once they have signed in.
        Route::get("/inbox/cases/{id}/erase", |_, request| {
            Ok(redirect(request.whole_path().trim_end_matches("/erase")))
        }),
        Route::get(sign_in::PATH, |_, request| Ok(sign_in::show(request))),
        Route::post(sign_in::PATH, sign_in::submit),
        Route::post("/inbox/sign-out", |app, request| signed_in(app, request, sign_in::sign_out)),
        Route::get(layout::STYLESHEET_PATH, |_, _| Ok(layout::stylesheet())),
    ];
    routes.map(Route::page).into()
}
