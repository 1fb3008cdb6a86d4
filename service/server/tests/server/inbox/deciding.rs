//! Reading and deciding cases.

use serde_json::json;

use super::{HOSTILE, Visitor, claim, claims, entry, shows};
use crate::harness::{Server, Setup, refund};

const ACCEPT: (&str, &str) = ("action", "accept");
const OVERRIDE: (&str, &str) = ("action", "override");
const CONFIRM: (&str, &str) = ("confirm-1", "on");
const REASON: (&str, &str) = ("reason", "No wine");

#[test]
fn a_slip_stores_nothing_and_keeps_what_was_typed() {
    let server = claims();
    let (id, ada) = (claim(&server, "delay", "Late"), Visitor::new(&server, "Ada", &["decide"]));
    let slips: [(&[(&str, &str)], &str); 10] = [
        (&[CONFIRM], "Choose whether"),
        (&[ACCEPT], "amount comes from a model"),
        // Sending a model's figure back in its field is not confirming it.
        (&[ACCEPT, ("output-1", "250.50")], "amount comes from a model"),
        (&[OVERRIDE, REASON, ("output-0", "\"decline\""), ("output-1", "250.5")], "amount comes from a model"),
        (&[ACCEPT, CONFIRM, ("output-1", "200")], "You changed amount"),
        (&[OVERRIDE, CONFIRM, REASON, ("output-1", " 250.50 ")], "Nothing was changed"),
        (&[OVERRIDE, ("output-1", "200"), ("reason", " ")], "needs a reason"),
        (&[OVERRIDE, REASON, ("output-1", "1,200")], r#"value="1,200""#),
        (&[OVERRIDE, REASON, ("output-1", "-1")], "No wine</textarea>"),
        (&[OVERRIDE, CONFIRM, REASON, ("output-2", "other")], "basis is not in may_override"),
    ];
    for (fields, message) in slips {
        shows(&ada.decide(&id, fields), 422, message);
    }
    assert_eq!(server.case(&id)["state"], "awaiting_person");

    ada.decide(&id, &[OVERRIDE, REASON, ("output-0", "\"pay\""), ("output-1", "200"), ("decided_by", "Bo")])
        .expect(303);
    server.wait_for(&id, "terminal");
    let decided = entry(&server, &id, "outcome");
    assert_eq!(decided["outputs"], json!({"action": "pay", "amount": 200, "basis": "receipt"}));
    assert_eq!([&decided["decision"]["decided_by"], &decided["decision"]["reason"]], ["Ada", "No wine"]);
}

#[test]
fn of_people_who_decide_at_once_one_wins_and_the_rest_are_told() {
    let server = Server::start();
    let (id, other) = (server.refund("A", 900, "broken"), server.setup.clone().start());
    server.wait_for(&id, "awaiting_person");
    let names = ["Ada", "Bo", "Cy", "Di"];
    let people = names.map(|name| Visitor::new(if name < "C" { &server } else { &other }, name, &["decide"]));
    let answers = std::thread::scope(|scope| {
        people.each_ref().map(|person| scope.spawn(|| person.decide(&id, &[ACCEPT]))).map(|one| one.join().unwrap())
    });
    let winner = entry(&server, &id, "outcome")["decision"]["decided_by"].as_str().unwrap().to_owned();
    for ((name, person), answer) in names.iter().zip(&people).zip(&answers) {
        if *name == winner {
            shows(&person.get(answer.header("location")), 200, "Your decision on outcome is recorded");
            shows(&person.decide(&id, &[ACCEPT]), 409, "You had already decided");
        } else {
            shows(answer, 409, &format!("not recorded: {winner} decided first"));
        }
    }
}

#[test]
fn a_late_answer_to_one_question_does_not_decide_the_next() {
    let server = claims();
    let (id, [ada, bo]) =
        (claim(&server, "theft", "Stolen"), ["Ada", "Bo"].map(|name| Visitor::new(&server, name, &["decide"])));
    let screening = [ACCEPT, CONFIRM, ("node", "screening")];
    ada.decide(&id, &screening).expect(303);
    let late = bo.decide(&id, &screening);
    shows(&late, 409, "Ada decided first");
    assert!(late.text.contains(r#"name="node" value="outcome""#) && !late.text.contains(" checked>"));
    assert_eq!(server.case(&id)["node"], "outcome");
}

#[test]
fn text_that_a_field_cannot_hold_is_not_changed_by_accepting() {
    let note = "\n  - {name: note, type: string, optional: true}\nrules:";
    for (yaml, shown) in
        [(r#"" two\nlines""#, r#"" two\nlines""#), ("'null'", r#""null""#), ("null", ""), ("plain", "plain")]
    {
        let edits = [("\nrules:", note), ("amount: 500}", &format!("amount: 500, note: {yaml}}}"))];
        let folder = refund::edited(&edits.map(|(old, new)| ("outcome.dmn.yaml", old, new)));
        let server = Setup::new().workflows(&folder).start();
        let (id, ada) = (server.refund("A", 900, "broken"), Visitor::new(&server, "Ada", &["decide"]));
        server.wait_for(&id, "awaiting_person");
        let field = format!(r#"name="output-2" value="{}""#, shown.replace('"', "&quot;"));
        shows(&ada.get(&format!("/inbox/cases/{id}")), 200, &field);
        ada.decide(&id, &[ACCEPT, ("output-2", shown)]).expect(303);
    }
}

#[test]
fn all_text_is_escaped() {
    let server = claims();
    let (id, name) = (claim(&server, "delay", HOSTILE), HOSTILE.replace('\u{202E}', ""));
    let person = Visitor::new(&server, &name, &["decide"]);
    let waiting = person.get(&format!("/inbox/cases/{id}"));
    let refused = person.decide(&id, &[OVERRIDE, ("output-1", &name), ("reason", &name)]);
    let decided = person.decide(&id, &[OVERRIDE, ("output-1", "1"), ("reason", HOSTILE)]);
    for (page, status) in [(waiting, 200), (refused, 422), (person.get(decided.header("location")), 200)] {
        shows(&page, status, "&lt;img src=x onerror=alert(1)&gt;&amp;amp;");
        assert!(!page.text.contains("<img") && !page.text.contains('\u{202E}'), "{}", page.text);
        assert!(page.header("content-security-policy").starts_with("default-src 'none'"));
    }
}

#[test]
fn the_list_pages_through_waiting_cases_alone() {
    let server = Server::start();
    let ids = [900, 40, 900, 900].map(|total| server.refund("A", total, "broken"));
    for (id, state) in ids.iter().zip(["awaiting_person", "terminal", "awaiting_person", "awaiting_person"]) {
        server.wait_for(id, state);
    }
    let ada = Visitor::new(&server, "Ada", &["read"]);
    let first = ada.get("/inbox?limit=2").text;
    let next = first.split_once(r#"rel="next" href=""#).unwrap().1.split('"').next().unwrap().replace("&amp;", "&");
    let second = ada.get(&next).text;
    assert_eq!(ids.each_ref().map(|id| first.contains(id)), [true, false, true, false]);
    assert_eq!(ids.each_ref().map(|id| second.contains(id)), [false, false, false, true]);
    assert!(!second.contains("Later cases"));
    shows(&ada.get("/inbox/cases/unknown"), 404, "no such case");
}
