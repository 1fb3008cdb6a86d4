//! Who is asking, and whether a post came from one of our own pages.

use maud::{Markup, html};
use spine_core::digest::sha256;

use super::{case, sign_in, trouble};
use crate::app::App;
use crate::auth::{self, Caller};
use crate::cases::switch::{self, Engaged};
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
    pub(super) kill_switch: Option<Engaged>,
    secret: String,
}

/// Runs a page's handler for a person who has signed in, and shows its problem as a page.
pub fn signed_in(
    app: &App,
    request: &Request,
    handler: fn(&App, &Request, &Session) -> Result<Response>,
) -> Result<Response> {
    let session = match Session::find(app, request) {
        Ok(Some(session)) => session,
        Ok(None) => return Ok(sign_in::ask(request)),
        Err(problem) => return Ok(trouble::of_request(None, &problem, request)),
    };
    let handle = || {
        if !request.is_post() {
            return handler(app, request, &session);
        }
        check_origin(request)?;
        match case::id_in(request.whole_path()) {
            _ if session.has_made(request) => handler(app, request, &session),
            // They have signed in again since, in another tab.
            Some(id) => case::restore(app, &session, id, request.form()),
            None => {
                Err(Problem::forbidden("nothing was saved, since the form is not from this sign-in: open it again"))
            }
        }
    };
    let handled = app.router.usages.count(&session.caller, !request.is_post(), handle);
    Ok(handled.unwrap_or_else(|problem| trouble::of_request(Some(&session), &problem, request)))
}

impl Session {
    /// A new session, and its `Set-Cookie` header.
    pub(super) fn start(app: &App, request: &Request, caller: Caller) -> Result<(Self, String)> {
        let (secret, now) = (random::secret(), clock::now());
        app.store.write(|tx| {
            tx.execute("DELETE FROM inbox_sessions WHERE expires_at <= $1", params![now])?;
            let sql = "INSERT INTO inbox_sessions (sha256, token_id, expires_at) VALUES ($1, $2, $3)";
            tx.execute(sql, params![sha256(&secret), caller.token_id, now + LIFETIME_MS])
        })?;
        let cookie = cookie(request, &secret);
        Ok((Self::new(app, request, caller, secret)?, cookie))
    }

    fn new(app: &App, request: &Request, caller: Caller, secret: String) -> Result<Self> {
        let kill_switch = app.store.read(switch::engaged)?;
        Ok(Self { caller, path: request.whole_path().to_owned(), kill_switch, secret })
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
        caller.map(|caller| Self::new(app, request, caller, secret.to_owned())).transpose()
    }

    fn expected_form_token(&self) -> String {
        sha256(format!("{FORM_TOKEN} {}", self.secret))
    }

    /// The hidden field that every form which posts must have.
    pub fn form_token(&self) -> Markup {
        html! { input type="hidden" name=(FORM_TOKEN) value=(self.expected_form_token()); }
    }

    /// Whether the posted form came from a page of this sign-in.
    fn has_made(&self, request: &Request) -> bool {
        // Comparing hashes keeps the time taken from telling how much of a guess was right.
        sha256(field(&request.form(), FORM_TOKEN).unwrap_or_default()) == sha256(self.expected_form_token())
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
