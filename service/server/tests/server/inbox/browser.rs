//! The inbox in Chromium, by keyboard alone. `SPINE_SCREENSHOTS=DIR` keeps pictures of the pages.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread;

use serde_json::{Value, json};

use super::chromium::{Chromium, ENTER};
use super::{HOSTILE, Visitor, claim, claims, entry, file};
use crate::harness::{Server, Setup};

fn sign_in(browser: &Chromium, server: &Server, name: &str, path: &str) {
    browser.open(&format!("{}{path}", server.url));
    browser.sees("Sign in to Spine");
    browser.screenshot("sign-in");
    browser.tab_to("Your token");
    browser.press(&(server.person(name, &["decide"]).token + ENTER));
    browser.sees("Sign out");
}

fn activate(browser: &Chromium, label: &str) {
    browser.tab_to(label);
    browser.press(ENTER);
}

/// Serves one page from another port of loopback, and gives its address.
fn serve_elsewhere(page: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            _ = write!(stream, "HTTP/1.0 200 OK\r\ncontent-type: text/html\r\n\r\n{page}");
        }
    });
    url
}

fn hardship(server: &Server) -> String {
    let file = |name| file("../../sample/loan-hardship", name);
    let edges = Value::from_iter(["hardship", "evidence", "vulnerability", "outcome"].map(|node| (node, file(node))));
    let id = server.submit("loan_hardship", &file("facts"), &edges);
    server.wait_for(&id, "awaiting_person");
    id
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_person_reads_a_case_accepts_it_and_loses_the_race_for_another() {
    let (server, browser) = (Setup::new().workflows("../../sample/loan-hardship").start(), Chromium::start());
    let [first, second] = [(); 2].map(|()| hardship(&server));
    sign_in(&browser, &server, "Duty officer", "/");
    browser.screenshot("waiting");
    activate(&browser, &first);
    for text in ["The warehouse has cut me", "hardship model-derived", "loan fact", "Your employer confirms", "920.5"] {
        browser.sees(text);
    }
    let matched = browser.evaluate("document.querySelector('tr.matched').innerText");
    assert!(matched.as_str().unwrap().contains("Reduce repayments to what the budget allows"), "{matched}");
    assert_ne!(
        browser.evaluate("getComputedStyle(document.querySelector('tr.matched')).backgroundColor"),
        "rgba(0, 0, 0, 0)"
    );
    browser.resize(1280, 1540);
    browser.screenshot("case");
    browser.resize(380, 1600);
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth"), 380);
    browser.screenshot("phone");
    browser.resize(1280, 900);

    activate(&browser, "Accept");
    browser.sees("Your decision on outcome is recorded");
    browser.screenshot("decided");
    let decision = &entry(&server, &first, "outcome")["decision"];
    assert_eq!((&decision["decided_by"], &decision["is_override"]), (&json!("Duty officer"), &json!(false)));

    activate(&browser, "Back to the waiting cases");
    browser.sees("Oldest first");
    activate(&browser, &second);
    browser.sees("Recommendation");
    Visitor::new(&server, "Colleague", &["decide"]).decide(&second, &[("action", "accept")]).expect(303);
    activate(&browser, "Accept");
    browser.sees("Your decision was not recorded: Colleague decided first");
    browser.screenshot("too-late");
    activate(&browser, "Sign out");
    browser.sees("Sign in to Spine");
    assert_eq!(browser.violations(), [] as [Value; 0]);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_person_overrides_a_case_of_hostile_text_that_another_site_could_not_decide() {
    let (server, browser) = (claims(), Chromium::start());
    let id = claim(&server, "delay", HOSTILE);
    let url = format!("{}/inbox/cases/{id}", server.url);
    sign_in(&browser, &server, "Handler 7", &format!("/inbox/cases/{id}"));
    browser.sees(r"<img src=x onerror=alert(1)>&amp;\u{202e}");
    assert_eq!(browser.evaluate("document.images.length"), 0);

    // Another port is the same site to a cookie, and this form even has the secret.
    let form = browser.evaluate("document.querySelector('main form').innerHTML");
    let form = format!(r#"<form method="post" action="{url}">{}</form>"#, form.as_str().unwrap());
    browser.open(&serve_elsewhere(form));
    browser.tab_to("I have checked");
    browser.press(" ");
    activate(&browser, "Accept");
    browser.sees("sent by another site");

    browser.open(&url);
    activate(&browser, "Accept");
    browser.sees("amount comes from a model");
    browser.tab_to("I have checked");
    browser.press(&format!(" {ENTER}"));
    activate(&browser, "Override it");
    browser.tab_to("amount");
    browser.press(&format!("{ENTER}1,200"));
    browser.tab_to("Your reason");
    browser.press("The wine is not covered");
    activate(&browser, "Record the override");
    browser.sees("Not recorded. amount: expected a number");
    browser.screenshot("slip");
    browser.tab_to("amount");
    browser.press("200");
    activate(&browser, "Record the override");
    browser.sees("Overridden by Handler 7: The wine is not covered");
    assert_eq!(entry(&server, &id, "outcome")["outputs"]["amount"], 200);
}
