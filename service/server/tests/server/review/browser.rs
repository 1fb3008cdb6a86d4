//! The review pages in Chromium, by keyboard alone. `SPINE_SCREENSHOTS=DIR` keeps pictures of them.

use serde_json::{Value, json};
use spine_random::Rng;

use super::reviewed::{self, LABELLED, complain, unit_of};
use super::{Project, start};
use crate::harness::Server;
use crate::inbox::chromium::{Chromium, ENTER};

pub fn sign_in(browser: &Chromium, server: &Server, token: &str) {
    browser.open(&format!("{}/inbox", server.url));
    browser.sees("Sign in to Spine");
    browser.tab_to("Your token");
    browser.press(&format!("{token}{ENTER}"));
    browser.sees("Sign out");
}

pub fn follow(browser: &Chromium, label: &str, expected: &str) {
    browser.tab_to(label);
    browser.press(ENTER);
    browser.sees(expected);
}

/// On a phone, neither the page nor a table on it scrolls sideways.
fn look(browser: &Chromium, name: &str) {
    browser.fits(name);
    browser.resize(390, 900);
    let too_wide = "[...document.querySelectorAll('.scroll')].some(it => it.scrollWidth > it.clientWidth)";
    assert_eq!(browser.evaluate(too_wide), false, "{name}");
    browser.resize(1280, 900);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_reviewer_answers_and_a_lead_finds_the_review_stuck() {
    let ((server, _folder), browser) = (reviewed::start(&[LABELLED], &[]), Chromium::start());
    let complaints = ["The lid was cracked", "It came a week late, and I no longer want it", "The handle fell off"];
    let units = complaints.map(|complaint| unit_of(&server, &complain(&server, complaint)));

    sign_in(&browser, &server, &server.person("Reviewer 1", &["review"]).token);
    browser.sees("3 reviews for you to answer");
    look(&browser, "reviews");
    follow(&browser, "Does the complaint", "What it was made from");
    look(&browser, "review");
    follow(&browser, "No", "Your answer, no, is recorded.\nThe lid was cracked");
    browser.sees("2 reviews for you to answer");
    look(&browser, "review-answered");
    let stored = Project::of_cases(server.admin()).get(&format!("work-units/{}", units[0])).expect(200);
    assert_eq!(json!([stored["reviews"], stored["links"][1]["answer"]]), json!([1, "no"]));
    follow(&browser, "Sign out", "Sign in to Spine");

    sign_in(&browser, &server, &server.person("Review lead", &["read"]).token);
    follow(&browser, "Stuck reviews", "Every reviewer has answered.");
    look(&browser, "reviews-stuck");
    follow(&browser, "All that are open: 3", "Reviewer 1 can answer.");
    look(&browser, "reviews-open");
    follow(&browser, "Does the complaint", "To answer one needs a reviewer's token.");
    assert_eq!(browser.evaluate("document.querySelectorAll('main form').length"), 0);
    look(&browser, "review-read");
    assert_eq!(browser.violations(), [] as [Value; 0]);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_long_label_breaks_no_word_in_another_column() {
    let ((server, _folder), browser) = (reviewed::start(&[LABELLED], &[]), Chromium::start());
    for complaint in ["The lid was cracked and it came late. ".repeat(6), "x".repeat(200)] {
        unit_of(&server, &complain(&server, &complaint));
    }
    sign_in(&browser, &server, &server.person("Reviewer 1", &["review", "read"]).token);
    follow(&browser, "Reviews", "2 reviews for you to answer");
    look(&browser, "reviews-long");
    let lines = "(range => (range.selectNodeContents(document.querySelector('[data-name=Skills]')), \
                 range.getClientRects().length))(new Range())";
    assert_eq!(browser.evaluate(lines), 1);
    browser.open(&format!("{}/inbox/stuck-reviews?show=all", server.url));
    look(&browser, "reviews-open-long");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_lead_finds_the_rubber_stamp_in_the_ranking_and_in_the_plots() {
    let ((server, project), browser) = (start(), Chromium::start());
    let person = |name: &str, role: &str| {
        server.issue(&json!({"name": name, "kind": "person", "roles": [role], "project": project.uuid})).token
    };
    let names = [1, 2, 3, 4, 5].map(|number| format!("Reviewer {number}"));
    for name in &names {
        person(name, "review");
        project.agent(name);
    }
    person("writer", "submit");
    let mut rng = Rng(1);
    for _ in 0..60 {
        let is_right = !rng.one_in(4);
        let mut judge = |errs_one_in| is_right != rng.one_in(errs_one_in);
        let answers = [judge(30), judge(10), true, judge(5), !judge(5)];
        let unit = project.open(5, 5, 0.9);
        for (name, is_yes) in names.iter().zip(answers) {
            project.answer(&unit, name, if is_yes { "yes" } else { "no" }).expect(200);
        }
    }

    sign_in(&browser, &server, &person("Review lead", "read"));
    browser.sees("No review is stuck.");
    follow(&browser, "Reviewers", "Reviewer 3 Always says yes");
    browser.sees("Reviewer 5 Mostly wrong");
    look(&browser, "reviewers");
    follow(&browser, "Competencies", "after 60 adjustments");
    assert_eq!(browser.evaluate("document.querySelectorAll('svg.plot').length"), 6);
    look(&browser, "competencies");
    assert_eq!(browser.violations(), [] as [Value; 0]);
}
