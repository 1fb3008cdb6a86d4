//! Signing in with a person's token, and out again.

use maud::html;

use super::layout::{self, redirect};
use super::session::{self, Session, field};
use crate::app::App;
use crate::auth::{self, Kind};
use crate::http::{Request, Response};
use crate::problem::Result;

pub const PATH: &str = "/inbox/sign-in";

/// Only the inbox's own pages, so that a link cannot send someone elsewhere once they have signed in.
fn own_page(path: &str) -> Option<&str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/-_".contains(c);
    (path.starts_with("/inbox/") && !path.starts_with("/inbox/sign-") && path.chars().all(is_plain)).then_some(path)
}

/// For a request that has no session.
pub fn ask(request: &Request) -> Response {
    match own_page(request.whole_path()) {
        Some(next) if request.is_post() => {
            page(403, Some(next), Some("You were signed out, so nothing was saved. Sign in, and send it again."))
        }
        Some(next) => redirect(&format!("{PATH}?next={next}")),
        None => redirect(PATH),
    }
}

pub fn show(request: &Request) -> Response {
    page(200, request.query("next").and_then(own_page), None)
}

pub fn submit(app: &App, request: &Request) -> Result<Response> {
    let form = request.form();
    let next = field(&form, "next").and_then(own_page);
    let refuse = |why: &str| Ok(page(403, next, Some(why)));
    if session::check_origin(request).is_err() {
        return refuse("Another site sent that form. Sign in here.");
    }
    let Some(caller) = auth::by_secret(app, field(&form, "token").unwrap_or_default().trim())? else {
        return refuse("That token is not known, or has been revoked.");
    };
    if caller.kind != Kind::Person {
        return refuse("That token belongs to a service. The inbox needs one that was issued to a named person.");
    }
    let Some(home) = layout::sections(&caller).next() else {
        return refuse("That token has no role that opens the inbox. Ask for one with `decide`, `read` or `review`.");
    };
    Ok(redirect(next.unwrap_or(home.path)).header("set-cookie", &Session::start(app, request, &caller)?))
}

pub fn sign_out(app: &App, request: &Request, session: &Session) -> Result<Response> {
    Ok(redirect(PATH).header("set-cookie", &session.end(app, request)?))
}

fn page(status: u16, next: Option<&str>, refusal: Option<&str>) -> Response {
    let body = html! {
        main.narrow {
            h1 { "Sign in to Spine" }
            p.quiet { "Each decision is recorded under the name that your token was issued to." }
            @if let Some(refusal) = refusal { (layout::alert(refusal)) }
            form.panel method="post" action=(PATH) {
                @if let Some(next) = next { input type="hidden" name="next" value=(next); }
                div.field {
                    label for="token" { "Your token" }
                    input id="token" name="token" type="password" autocomplete="current-password" required autofocus;
                }
                p { button.primary { "Sign in" } }
            }
        }
    };
    layout::document(status, "Sign in", body)
}
