//! Signing in with a person's token, and out again.

use maud::html;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::layout::{self, redirect};
use super::session::{self, Session, field};
use super::{case, list, trouble};
use crate::app::App;
use crate::auth::{self, Kind};
use crate::http::{Request, Response};
use crate::problem::{Problem, Result};

pub const PATH: &str = "/inbox/sign-in";
const IN_QUERY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-');

/// Only the inbox's own pages, so that a link cannot send someone elsewhere once they have signed in.
fn own_page(address: &str) -> Option<&str> {
    let (path, query) = address.split_once('?').unwrap_or((address, ""));
    let is_plain = path.chars().all(|c| c.is_ascii_alphanumeric() || "/-_".contains(c));
    let is_ours = super::has_path(path) && !path.starts_with("/inbox/sign-");
    (is_ours && is_plain && query.chars().all(|c| c.is_ascii_graphic())).then_some(address)
}

/// Where someone was going.
#[derive(Clone, Copy, Default)]
struct Errand<'a> {
    next: Option<&'a str>,
    /// The form that they had sent there, encoded. It travels with the sign-in form, and is stored nowhere.
    unsent: Option<&'a str>,
}

/// For a request that has no session.
pub fn ask(request: &Request) -> Response {
    // The first page is not every person's, so signing in chooses it.
    let address = if request.is_post() { request.whole_path() } else { request.address() };
    let Some(next) = own_page(address).filter(|next| *next != list::WAITING) else { return redirect(PATH) };
    if !request.is_post() {
        return redirect(&format!("{PATH}?next={}", utf8_percent_encode(next, IN_QUERY)));
    }
    // A post from another site comes without the cookie, and must not fill in a form of ours.
    let unsent = str::from_utf8(request.body()).ok().filter(|_| session::check_origin(request).is_ok());
    let comes_back = unsent.is_some() && case::id_in(next).is_some();
    let then = if comes_back { "your form comes back as you left it" } else { "send it again" };
    page(
        403,
        Errand { next: Some(next), unsent },
        Some(&format!("You were signed out, so nothing was saved. Sign in, and {then}.")),
    )
}

pub fn show(request: &Request) -> Response {
    page(200, Errand { next: request.query("next").and_then(own_page), unsent: None }, None)
}

pub fn submit(app: &App, request: &Request) -> Result<Response> {
    if session::check_origin(request).is_err() {
        return Ok(page(403, Errand::default(), Some("Another site sent that form. Sign in here.")));
    }
    let form = request.form();
    let errand = Errand { next: field(&form, "next").and_then(own_page), unsent: field(&form, "unsent") };
    Ok(admit(app, request, field(&form, "token").unwrap_or_default(), errand).unwrap_or_else(|problem| {
        problem.log();
        page(problem.status, errand, Some(&problem.sentence()))
    }))
}

fn admit(app: &App, request: &Request, token: &str, errand: Errand<'_>) -> Result<Response> {
    let refuse = |why: &str| Err(Problem::forbidden(why));
    let Some(caller) = auth::by_secret(app, token)? else {
        return refuse("That token is not known, or has been revoked.");
    };
    if caller.kind != Kind::Person {
        return refuse("That token belongs to a service. The inbox needs one that was issued to a named person.");
    }
    let Some(home) = layout::sections(&caller).next() else {
        return refuse("That token has no role that opens the inbox. Ask for one with `decide`, `read` or `review`.");
    };
    let (session, cookie) = Session::start(app, request, caller)?;
    let next = errand.next.unwrap_or(home.path);
    let response = match case::id_in(next).zip(errand.unsent) {
        Some((id, unsent)) => case::restore(app, &session, id, decoded(unsent))
            .unwrap_or_else(|problem| trouble::page(Some(&session), &problem, next, &decoded(unsent))),
        None => redirect(next),
    };
    Ok(response.header("set-cookie", &cookie))
}

fn decoded(form: &str) -> Vec<(String, String)> {
    form_urlencoded::parse(form.as_bytes()).into_owned().collect()
}

pub fn sign_out(app: &App, request: &Request, session: &Session) -> Result<Response> {
    Ok(redirect(PATH).header("set-cookie", &session.end(app, request)?))
}

fn page(status: u16, errand: Errand<'_>, refusal: Option<&str>) -> Response {
    let body = html! {
        main.narrow {
            h1 { "Sign in to Spine" }
            p.quiet { "Each decision is recorded under the name that your token was issued to." }
            @if let Some(refusal) = refusal { (layout::alert(refusal)) }
            form.panel method="post" action=(PATH) {
                @if let Some(next) = errand.next { input type="hidden" name="next" value=(next); }
                @if let Some(unsent) = errand.unsent { input type="hidden" name="unsent" value=(unsent); }
                div.field {
                    label for="token" { "Your token" }
                    input id="token" name="token" type="password" autocomplete="current-password" required autofocus;
                }
                p { button.primary { "Sign in" } }
            }
            @if let Some(unsent) = errand.unsent { (layout::typed(&decoded(unsent))) }
        }
    };
    layout::document(status, "Sign in", body)
}
