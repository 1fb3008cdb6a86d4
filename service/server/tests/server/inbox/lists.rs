//! Lists of cases. What a search finds is tested through the API, in `search.rs`.

use super::{ACCEPT, HOSTILE, Visitor, encoded, hardship, hardships, says, shows, unescaped};
use crate::harness::{Answer, Server};

fn next_page(page: &Answer) -> Option<String> {
    Some(unescaped(page.text.split_once(r#"rel="next" href=""#)?.1.split('"').next()?))
}

#[test]
fn pages_keep_their_search_and_the_first_is_of_the_waiting_cases() {
    let server = Server::start();
    let ids = [900, 40, 900, 900].map(|total| server.refund("A", total, "broken"));
    for (id, state) in ids.iter().zip(["awaiting_person", "terminal", "awaiting_person", "awaiting_person"]) {
        server.wait_for(id, state);
    }
    let ada = Visitor::new(&server, "Ada", &["read"]);
    for (path, count, expected) in [
        ("/inbox?limit=2", "3 cases are waiting. Oldest first.", [[0, 2].as_slice(), &[3]]),
        ("/inbox?q=&state=&limit=2", "4 cases. Newest first.", [&[2, 3], &[0, 1]]),
        ("/inbox/cases?q=a&order=oldest&limit=3", "4 cases. Oldest first.", [&[0, 1, 2], &[3]]),
    ] {
        let first = ada.get(path);
        let second = ada.get(&next_page(&first).unwrap());
        for (page, expected) in [&first, &second].into_iter().zip(expected) {
            says(page, 200, &[count]);
            assert_eq!(Vec::from_iter((0..4).filter(|place| page.text.contains(&ids[*place]))), expected, "{path}");
        }
        assert_eq!(next_page(&second), None);
    }
}

#[test]
fn a_decided_case_is_found_again_by_its_label_and_only_by_those_who_may_see_it() {
    let server = hardships();
    let [ada, bo] = ["Ada", "Bo"].map(|name| Visitor::new(&server, name, &["decide"]));
    ada.decide(&hardship(&server, "Maria Okafor", "HL-1"), &[ACCEPT]).expect(303);
    says(&ada.get("/inbox?q=OKAFOR"), 200, &["1 case.", "Maria Okafor · HL-1 loan_hardship Issued · decided by Ada"]);
    let among_waiting = "/inbox?q=okafor&state=awaiting_person";
    says(&ada.get(among_waiting), 200, &["No case matches. This search also finds 1 case outside this list."]);
    for path in ["/inbox?q=okafor", among_waiting, "/inbox/cases?person=Ada"] {
        let page = bo.get(path);
        says(&page, 200, &["No case matches."]);
        assert!(!page.text.contains("Maria") && !page.text.contains("also finds"));
    }
}

#[test]
fn labels_and_searches_stay_text() {
    let server = hardships();
    let (id, ada) = (hardship(&server, HOSTILE, "1"), Visitor::new(&server, "Ada", &["read"]));
    let query = |fields: &[(&str, &str)]| format!("/inbox?{}", String::from_utf8(encoded(fields)).unwrap());
    let typed = HOSTILE.replace('\u{202E}', "");
    for page in
        [ada.get("/inbox"), ada.case(&id), ada.get(&query(&[("q", &typed)])), ada.get(&query(&[("role", &typed)]))]
    {
        shows(&page, 200, "&lt;img src=x onerror=alert(1)&gt;&amp;amp;");
        assert!(!page.text.contains("<img") && !page.text.contains('\u{202E}'), "{}", page.text);
    }
    shows(&ada.get(&query(&[("q", &typed)])), 200, &id);
}

#[test]
fn an_unknown_filter_lists_nothing_and_keeps_the_form() {
    let server = hardships();
    let (id, ada) = (hardship(&server, "Maria", "1"), Visitor::new(&server, "Ada", &["read"]));
    for (query, why) in [
        ("persn=Ada", "persn: unknown parameter: did you mean `person`?"),
        ("outcome=paid", "outcome: `paid` is not known"),
        ("from=31/12/2026", "from: write a day as 2026-03-31"),
        ("q=okafor", "q: it is given twice"),
    ] {
        let page = ada.get(&format!("/inbox?q=maria&{query}"));
        says(&page, 422, &["Nothing was searched.", why]);
        assert!(page.text.contains(r#"value="maria""#) && !page.text.contains(&id));
    }
}
