//! The inbox, through its forms and in Chromium.

mod browser;
pub mod chromium;
mod deciding;
mod ended;
mod fields;
mod lists;
mod overriding;
mod signing_in;
mod unsent;

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Answer, Client, Server, Setup};

/// Markup, the end of each place that text can stand in, and a character that turns text around.
const HOSTILE: &str = "\"'></textarea></title><img src=x onerror=alert(1)>&amp;\u{202E}";

const ACCEPT: (&str, &str) = ("action", "accept");
const OVERRIDE: (&str, &str) = ("action", "override");
const REASON: (&str, &str) = ("reason", "No wine");

fn file(folder: &str, name: &str) -> Value {
    serde_json::from_str(&fs::read_to_string(format!("{folder}/case/{name}.json")).unwrap()).unwrap()
}

fn claims() -> Server {
    Setup::new().workflows("../../tests/claims").start()
}

/// It waits at `outcome`, where the model's 250.5 is recommended. A theft waits at `screening` first.
fn claim(server: &Server, cause: &str, prose: &str) -> String {
    let input = json!({"policy": {"travellers": 1, "plan": "basic", prose: prose}, "letter": prose});
    let receipt = json!({"total": 250.5, "lines": [{"kind": "meal"}, {"kind": "alcohol"}]});
    let edges = json!({"reading": {"cause": cause}, "receipt": receipt, "outcome": {"reasons": prose}});
    let id = server.submit("claims", &input, &edges);
    server.wait_for(&id, "awaiting_person");
    id
}

fn hardships() -> Server {
    Setup::new().workflows("../../sample/loan-hardship").start()
}

/// It waits at `outcome`, where six months of reduced repayments are recommended.
fn hardship(server: &Server, borrower: &str, reference: &str) -> String {
    let file = |name| file("../../sample/loan-hardship", name);
    let edges = Value::from_iter(["hardship", "evidence", "vulnerability", "outcome"].map(|node| (node, file(node))));
    let mut facts = file("facts");
    facts["loan"]["borrower"] = json!(borrower);
    facts["loan"]["reference"] = json!(reference);
    let id = server.submit("loan_hardship", &facts, &edges);
    server.wait_for(&id, "awaiting_person");
    id
}

fn entry(server: &Server, id: &str, node: &str) -> Value {
    server.record(id)["nodes"].as_array().unwrap().iter().find(|entry| entry["id"] == node).unwrap().clone()
}

fn encoded(fields: &[(&str, &str)]) -> Vec<u8> {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish().into_bytes()
}

#[track_caller]
fn shows(answer: &Answer, status: u16, text: &str) {
    assert!(answer.status == status && answer.text.contains(text), "expected {status} and {text:?} in {answer:?}");
}

fn unescaped(html: &str) -> String {
    html.replace("&quot;", "\"").replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

/// What a page says, with one space for each run of tags and spaces.
fn words(page: &Answer) -> String {
    let texts = page.text.split('<').filter_map(|part| Some(part.split_once('>')?.1));
    unescaped(&Vec::from_iter(texts.flat_map(str::split_whitespace)).join(" "))
}

#[track_caller]
fn says(page: &Answer, status: u16, texts: &[&str]) {
    let words = words(page);
    assert_eq!(page.status, status, "{words}");
    texts.iter().for_each(|text| assert!(words.contains(text), "expected {text:?} in {words}"));
}

/// The address of the form that has this button, and the fields that pressing it sends, if they are all hidden.
#[track_caller]
fn pressed(page: &Answer, button: &str) -> (String, Vec<(String, String)>) {
    let mut forms = page.text.split("<form").skip(1).map(|form| form.split("</form>").next().unwrap());
    let form = forms.find(|form| form.contains(&format!(">{button}"))).unwrap_or_else(|| panic!("{}", words(page)));
    let attribute = |tag: &str, name| Some(unescaped(tag.split_once(&format!(" {name}=\""))?.1.split('"').next()?));
    let fields = form.split('<').filter_map(|tag| attribute(tag, "name").zip(attribute(tag, "value")));
    (attribute(form, "action").unwrap(), fields.collect())
}

/// Someone who has signed in, without a browser.
pub struct Visitor {
    client: Client,
    cookie: String,
    form_token: String,
}

impl Visitor {
    pub fn new(server: &Server, name: &str, roles: &[&str]) -> Self {
        Self::with_token(server, &server.person(name, roles).token)
    }

    pub fn with_token(server: &Server, token: &str) -> Self {
        let client = server.client("");
        let answer = client.send("POST", "/inbox/sign-in", &[], &encoded(&[("token", token)]));
        answer.expect(303);
        let cookie = answer.header("set-cookie").split(';').next().unwrap().to_owned();
        let visitor = Self { client, cookie, form_token: String::new() };
        let home = visitor.get(answer.header("location")).text;
        Self { form_token: home.split_once(r#"name="form_token" value=""#).unwrap().1[..64].to_owned(), ..visitor }
    }

    pub fn get(&self, path: &str) -> Answer {
        self.client.send("GET", path, &[("cookie", &self.cookie)], b"")
    }

    pub fn post(&self, path: &str, headers: &[(&str, &str)], fields: &[(&str, &str)]) -> Answer {
        let body = encoded(&[fields, &[("form_token", &self.form_token)]].concat());
        self.client.send("POST", path, &[headers, &[("cookie", &self.cookie)]].concat(), &body)
    }

    #[track_caller]
    fn press(&self, page: &Answer, button: &str) -> Answer {
        let (path, fields) = pressed(page, button);
        self.post(&path, &[], &Vec::from_iter(fields.iter().map(|(name, value)| (&**name, &**value))))
    }

    /// Takes both steps of an override, and gives the page that follows.
    #[track_caller]
    fn overrides(&self, id: &str, fields: &[(&str, &str)]) -> Answer {
        let recorded = self.press(&self.decide(id, &[fields, &[OVERRIDE, REASON]].concat()), "Record the override");
        recorded.expect(303);
        self.get(recorded.header("location"))
    }

    fn case(&self, id: &str) -> Answer {
        self.get(&format!("/inbox/cases/{id}"))
    }

    fn decide(&self, id: &str, fields: &[(&str, &str)]) -> Answer {
        self.post(&format!("/inbox/cases/{id}"), &[], &[fields, &[("node", "outcome")]].concat())
    }
}
