//! HTTP, with a token.

use std::fmt::Display;

use serde_json::Value;
use ureq::http::{self, HeaderMap};

#[derive(Clone)]
pub struct Client {
    pub url: String,
    /// None is sent if it is empty.
    pub token: String,
    agent: ureq::Agent,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// Null if the text is not JSON.
    pub json: Value,
}

impl Client {
    pub fn new(url: &str, token: &str) -> Self {
        let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        let agent = config.timeout_global(Some(super::PATIENCE)).build().new_agent();
        Self { url: url.to_owned(), token: token.to_owned(), agent }
    }

    pub fn try_send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &[u8],
    ) -> Result<Answer, ureq::Error> {
        let mut request = http::Request::builder().method(method).uri(format!("{}{path}", self.url));
        if !self.token.is_empty() {
            request = request.header("authorization", format!("Bearer {}", self.token));
        }
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let (head, mut body) = self.agent.run(request.body(body)?)?.into_parts();
        let text = body.with_config().limit(u64::MAX).read_to_string()?;
        let json = serde_json::from_str(&text).unwrap_or_default();
        Ok(Answer { status: head.status.as_u16(), headers: head.headers, text, json })
    }

    #[track_caller]
    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &[u8]) -> Answer {
        self.try_send(method, path, headers, body).unwrap()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Answer {
        self.send("GET", path, &[], b"")
    }

    /// The body is a `Value`, or JSON as text.
    #[track_caller]
    pub fn post(&self, path: &str, body: &(impl Display + ?Sized)) -> Answer {
        self.send("POST", path, &[("content-type", "application/json")], body.to_string().as_bytes())
    }

    #[track_caller]
    pub fn put(&self, path: &str, body: &(impl Display + ?Sized)) -> Answer {
        self.send("PUT", path, &[("content-type", "application/json")], body.to_string().as_bytes())
    }

    /// Signs in to the inbox, and gives the cookie.
    #[track_caller]
    pub fn sign_in(&self) -> String {
        let answer = self.send("POST", "/inbox/sign-in", &[], format!("token={}", self.token).as_bytes());
        answer.header("set-cookie").split(';').next().unwrap().to_owned()
    }

    #[track_caller]
    pub fn delete(&self, path: &str) -> Answer {
        self.send("DELETE", path, &[], b"")
    }

    /// Gets an answer that may be very large, and does nothing with it.
    pub fn drain(&self, path: &str) {
        let request = self.agent.get(format!("{}{path}", self.url));
        let answer = request.header("authorization", format!("Bearer {}", self.token)).call().unwrap();
        std::io::copy(&mut answer.into_body().into_reader(), &mut std::io::sink()).unwrap();
    }

    /// Submits a case, and gives its id.
    #[track_caller]
    pub fn submit(&self, case: &Value) -> String {
        self.post("/api/v1/cases", case).expect(201)["id"].as_str().unwrap().to_owned()
    }

    /// The items of every page.
    #[track_caller]
    pub fn all(&self, path: &str) -> Vec<Value> {
        let (mut items, mut page) = (Vec::new(), self.get(path).expect(200));
        loop {
            items.append(page["items"].as_array_mut().unwrap());
            let Some(next) = page["next"].as_i64() else { return items };
            page = self.get(&format!("{path}{}after={next}", if path.contains('?') { '&' } else { '?' })).expect(200);
        }
    }
}

impl Answer {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    #[track_caller]
    pub fn expect(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        self.json.clone()
    }

    /// Asserts a problem that names this field, or none if `field` is empty. Gives its `detail`.
    #[track_caller]
    pub fn problem(&self, status: u16, field: &str) -> String {
        let problem = self.expect(status);
        assert_eq!(self.header("content-type"), "application/problem+json");
        assert_eq!(problem["field"].as_str().unwrap_or(""), field, "{problem}");
        problem["detail"].as_str().unwrap().to_owned()
    }
}
