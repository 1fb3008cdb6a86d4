//! Who is asking, and whether a post came from one of our own pages.

use maud::{Markup, html};
use spine_core::digest::sha256;

use super::{layout, sign_in};
use crate::app::App;
use crate::auth::{self, Caller};
use crate::http::{Request, Response};
use crate::problem::{Problem, Result};
use crate::store::params;
use crate::{clock, random};

const COOKIE: &str = "spine_session";
const FORM_TOKEN: &str = "form_token";
const LIFETIME_MS: i64 = 12 * 3_600_000;

/// A person who has signed in, on one request.
pub struct Session {
    pub caller: Caller,
    pub(super) path: String,
    secret: String,
}

/// Runs a page's handler for a person who has signed in, and shows its problem as a page.
pub fn signed_in(
    app: &App,
    request: &Request,
    handler: fn(&App, &Request, &Session) -> Result<Response>,
) -> Result<Response> {
    let Some(session) = Session::find(app, request)? else { return Ok(sign_in::ask(request)) };
    let checked = if request.is_post() { session.check_form(request) } else { Ok(()) };
    let handle = || checked.and_then(|()| handler(app, request, &session));
    app.router.usages.count(&session.caller, !request.is_post(), handle).or_else(|problem| {
        let title = match problem.status {
            403 => "Not permitted",
            404 => "Not found",
            500.. => return Err(problem),
            _ => "That did not work",
        };
        Ok(session.page(problem.status, title, html! { h1 { (title) } (layout::alert(&problem.detail)) }))
    })
}

impl Session {
    /// The `Set-Cookie` header of a new session.
    pub(super) fn start(app: &App, request: &Request, caller: &Caller) -> Result<String> {
        let (secret, now) = (random::secret(), clock::now());
        app.store.write(|tx| {
            tx.execute("DELETE FROM inbox_sessions WHERE expires_at <= $1", params![now])?;
            let sql = "INSERT INTO inbox_sessions (sha256, token_id, expires_at) VALUES ($1, $2, $3)";
            tx.execute(sql, params![sha256(&secret), caller.token_id, now + LIFETIME_MS])
        })?;
        Ok(cookie(request, &secret))
    }

    /// The `Set-Cookie` header that forgets it.
    pub(super) fn end(&self, app: &App, request: &Request) -> Result<String> {
        let sql = "DELETE FROM inbox_sessions WHERE sha256 = $1";
        app.store.write(|tx| tx.execute(sql, params![sha256(&self.secret)]))?;
        Ok(cookie(request, "") + "; Max-Age=0")
    }

    /// The token is looked up each time, so revoking it ends its sessions.
    fn find(app: &App, request: &Request) -> Result<Option<Self>> {
        let mut cookies = request.header("cookie").unwrap_or_default().split(';');
        let Some(secret) = cookies.find_map(|cookie| cookie.trim().strip_prefix(COOKIE)?.strip_prefix('=')) else {
            return Ok(None);
        };
        let sql = "SELECT token_id FROM inbox_sessions WHERE sha256 = $1 AND expires_at > $2";
        let Some(row) = app.store.read(|tx| tx.optional(sql, params![sha256(secret), clock::now()]))? else {
            return Ok(None);
        };
        let caller = auth::by_id(app, &row.get::<String>(0)?)?;
        Ok(caller.map(|caller| Self { caller, path: request.whole_path().to_owned(), secret: secret.to_owned() }))
    }

    fn expected_form_token(&self) -> String {
        sha256(format!("{FORM_TOKEN} {}", self.secret))
    }

    /// The hidden field that every form which posts must have.
    pub fn form_token(&self) -> Markup {
        html! { input type="hidden" name=(FORM_TOKEN) value=(self.expected_form_token()); }
    }

    fn check_form(&self, request: &Request) -> Result<()> {
        check_origin(request)?;
        // Comparing hashes keeps the time taken from telling how much of a guess was right.
        match sha256(field(&request.form(), FORM_TOKEN).unwrap_or_default()) == sha256(self.expected_form_token()) {
            true => Ok(()),
            false => {
                Err(Problem::forbidden("nothing was saved, since the form is not from this sign-in: open it again"))
            }
        }
    }
}

pub(super) fn field<'a>(form: &'a [(String, String)], name: &str) -> Option<&'a str> {
    form.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
}

/// Browsers send `Sec-Fetch-Site` over HTTPS and to loopback, and `Origin` with every post.
pub(super) fn check_origin(request: &Request) -> Result<()> {
    let is_ours = match (request.header("sec-fetch-site"), request.header("origin")) {
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        (None, Some(origin)) => origin.split_once("://").is_some_and(|(_, host)| Some(host) == request.header("host")),
        (None, None) => true,
    };
    if is_ours { Ok(()) } else { Err(Problem::forbidden("nothing was saved, since the form was sent by another site")) }
}

/// `Lax` lets a link in an email open a case. Behind a proxy, only the browser knows whether it used HTTPS.
fn cookie(request: &Request, secret: &str) -> String {
    let is_secure = request.header("origin").is_some_and(|origin| origin.starts_with("https://"));
    format!("{COOKIE}={secret}; Path=/inbox; HttpOnly; SameSite=Lax{}", if is_secure { "; Secure" } else { "" })
}
