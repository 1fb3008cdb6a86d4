//! A problem as a page. Whatever was typed is kept on it.

use maud::html;

use super::session::{self, Session};
use super::{layout, list};
use crate::http::{Request, Response};
use crate::problem::Problem;

/// For a request that reached no handler.
pub fn problem_page(problem: &Problem) -> Response {
    page(None, problem, "", &[])
}

pub(super) fn of_request(session: Option<&Session>, problem: &Problem, request: &Request) -> Response {
    // Another site's form must not come back with our name on it.
    let is_ours = request.is_post() && session::check_origin(request).is_ok();
    page(session, problem, request.whole_path(), &if is_ours { request.form() } else { Vec::new() })
}

/// `form` was posted to `path`.
pub(super) fn page(session: Option<&Session>, problem: &Problem, path: &str, form: &[(String, String)]) -> Response {
    problem.log();
    let title = match problem.status {
        403 => "Not permitted",
        404 => "Not found",
        429 | 503 => "Not available just now",
        _ => "That did not work",
    };
    let may_pass = problem.status == 429 || problem.status >= 500;
    let content = html! {
        h1 { (title) }
        (layout::alert(&problem.sentence()))
        (layout::typed(form))
        @if may_pass && !form.is_empty() {
            form method="post" action=(path) {
                p { "What you sent is kept on this page. It is safe to send again: it can only count once." }
                (layout::hidden(form))
                p { button.primary { "Send it again" } }
            }
        }
        p { a href=(list::WAITING) { "Back to the inbox" } }
    };
    match session {
        Some(session) => session.page(problem.status, title, content),
        None => layout::document(problem.status, title, html! { main { (content) } }),
    }
}
