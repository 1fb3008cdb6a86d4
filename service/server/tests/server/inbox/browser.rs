//! The inbox in Chromium, by keyboard alone. `SPINE_SCREENSHOTS=DIR` keeps pictures of the pages.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread;

use serde_json::{Value, json};

use super::chromium::{Chromium, ENTER};
use super::{HOSTILE, Visitor, claim, claims, entry, hardship, hardships};
use crate::harness::Server;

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

/// No page may read like JSON.
#[track_caller]
fn reads_well(browser: &Chromium, name: &str) {
    browser.fits(name);
    let text = browser.evaluate("document.body.innerText");
    assert!(!["null", "{", "[]", "\":"].iter().any(|raw| text.as_str().unwrap().contains(raw)), "{text}");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_person_reads_a_case_accepts_it_and_loses_the_race_for_another() {
    let (server, browser) = (hardships(), Chromium::start());
    let first = hardship(&server, "Maria Okafor", "HL-20417");
    let second = hardship(&server, "Tom Lindqvist", "HL-20418");
    sign_in(&browser, &server, "Duty officer", "/");
    browser.sees("2 cases are waiting.");
    reads_well(&browser, "waiting");
    activate(&browser, "Maria Okafor · HL-20417");
    for text in ["The warehouse has cut me", "hardship model-derived", "loan fact", "Your employer confirms", "920.50"]
    {
        browser.sees(text);
    }
    let matched = browser.evaluate("document.querySelector('tr.matched').closest('table').innerText");
    assert!(matched.as_str().unwrap().contains("Reduce repayments to what the budget allows"), "{matched}");
    assert_ne!(
        browser.evaluate("getComputedStyle(document.querySelector('tr.matched')).backgroundColor"),
        "rgba(0, 0, 0, 0)"
    );
    reads_well(&browser, "case");

    activate(&browser, "Accept");
    browser.sees("Your decision on outcome is recorded");
    let decision = &entry(&server, &first, "outcome")["decision"];
    assert_eq!((&decision["decided_by"], &decision["is_override"]), (&json!("Duty officer"), &json!(false)));

    activate(&browser, "Back to the waiting cases");
    browser.sees("1 case is waiting.");
    activate(&browser, "Tom Lindqvist");
    browser.sees("Recommendation");
    Visitor::new(&server, "Colleague", &["decide"]).decide(&second, &[("action", "accept")]).expect(303);
    activate(&browser, "Accept");
    browser.sees("Your decision was not recorded: Colleague decided first");
    reads_well(&browser, "too-late");
    activate(&browser, "Sign out");
    browser.sees("Sign in to Spine");
    assert_eq!(browser.violations(), [] as [Value; 0]);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_person_declines_across_an_expired_sign_in_and_a_supervisor_finds_the_override() {
    let (server, browser) = (hardships(), Chromium::start());
    let borrowers = ["Maria Okafor", "Tom Lindqvist", "Zoë Marchetti", "Priya Raman", "Daniel Okafor", "Wen Jiahui"];
    let ids: Vec<_> =
        (20417..).zip(borrowers).map(|(nth, name)| hardship(&server, name, &format!("HL-{nth}"))).collect();
    Visitor::new(&server, "Second officer", &["decide"]).decide(&ids[1], &[("action", "accept")]).expect(303);
    sign_in(&browser, &server, "Duty officer", "/");
    browser.tab_to("Search by");
    browser.press(&format!("zoe{ENTER}"));
    browser.sees("1 case.");
    activate(&browser, "Zoë Marchetti");
    browser.sees("Recommendation");
    activate(&browser, "Override it");
    browser.tab_to("action");
    browser.press("decline");
    browser.tab_to("Your reason");
    browser.press("The payslip is from last year");

    server.database.execute("DELETE FROM inbox_sessions");
    activate(&browser, "Review the override");
    browser.sees("You were signed out");
    reads_well(&browser, "signed-out");
    browser.tab_to("Your token");
    browser.press(&(server.person("Duty officer", &["decide"]).token + ENTER));
    browser.sees("Check what you typed");
    activate(&browser, "Review the override");
    browser.sees("months is still 6. The table gives 0.");
    reads_well(&browser, "preview");
    activate(&browser, "Use the table's values");
    browser.sees("months\t0 changed");
    activate(&browser, "Record the override");
    browser.sees("Overridden by Duty officer: The payslip is from last year");
    reads_well(&browser, "decided");
    assert_eq!(
        entry(&server, &ids[2], "outcome")["outputs"],
        json!({"action": "decline", "months": 0, "repayment": null})
    );

    activate(&browser, "Sign out");
    browser.sees("Sign in to Spine");
    browser.tab_to("Your token");
    browser.press(&(server.person("Supervisor", &["read"]).token + ENTER));
    browser.sees("4 cases are waiting.");
    activate(&browser, "All cases");
    browser.sees("6 cases.");
    reads_well(&browser, "all");
    activate(&browser, "More filters");
    browser.tab_to("Overrides");
    browser.press("Overridden");
    activate(&browser, "Apply the filters");
    browser.sees("1 case.");
    browser.sees("decided by Duty officer");
    reads_well(&browser, "filtered");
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
    browser.sees("amount: This comes from a model");
    browser.tab_to("I have checked");
    browser.press(&format!(" {ENTER}"));
    activate(&browser, "Override it");
    browser.tab_to("amount");
    browser.press(&format!("{ENTER}1,200"));
    browser.tab_to("Your reason");
    browser.press("The wine is not covered");
    activate(&browser, "Review the override");
    browser.sees("amount: Give a number from 0 up, with no commas.");
    browser.fits("slip");
    browser.tab_to("action");
    browser.tab_to("amount");
    browser.press("200");
    activate(&browser, "Review the override");
    browser.sees("If you accepted");
    browser.fits("leads-to");
    activate(&browser, "Record the override");
    browser.sees("Overridden by Handler 7: The wine is not covered");
    assert_eq!(entry(&server, &id, "outcome")["outputs"]["amount"], 200);
}
