//! Erasing a case in Chromium, by keyboard.

use serde_json::Value;

use super::page::{an_override, decide, page_of};
use crate::harness::{Setup, refund};
use crate::inbox::chromium::Chromium;
use crate::review::browser::{follow, sign_in};

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn an_admin_sets_a_day_and_then_erases_a_case() {
    let folder = refund::labelled(&[]);
    let (server, browser) = (Setup::new().workflows(&folder).start(), Chromium::start());
    let id = server.admin().submit(&refund::of_customer("refund", "k-1", "Maria Okafor", "A-7", 900, "broken"));
    server.wait_for(&id, "awaiting_person");
    decide(&server, &id, &an_override());
    sign_in(&browser, &server, &server.person("Records office", &["admin"]).token);
    browser.open(&format!("{}{}", server.url, page_of(&id)));
    follow(&browser, "Erase this case", "removed for good");
    browser.fits("erase");

    // The day and the month are alike, since the order of a date's parts is the locale's.
    browser.tab_to("Erase it on");
    browser.press("01012001");
    follow(&browser, "Set the day", "That time has passed");
    assert_eq!(browser.evaluate("document.getElementById('at').value"), "2001-01-01");
    browser.fits("erase-refused");
    browser.tab_to("Erase it on");
    browser.press("01012999");
    follow(&browser, "Set the day", "will be erased on 1 Jan 2999");

    follow(&browser, "Erase this case", "Take the day back");
    browser.tab_to("Your reason");
    browser.press("Request 12");
    browser.tab_to("I know that");
    browser.press(" ");
    follow(&browser, "Erase it now", "Why: Request 12");
    browser.sees("Decided by Ada, who overrode the recommendation.");
    assert_eq!(browser.evaluate("document.documentElement.outerHTML.includes('Okafor')"), false);
    browser.fits("erased");
    assert_eq!(browser.violations(), [] as [Value; 0]);
}
