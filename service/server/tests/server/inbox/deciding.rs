//! Reading and deciding cases.

use serde_json::json;

use super::{ACCEPT, HOSTILE, OVERRIDE, REASON, Visitor, claim, claims, entry, says, shows};
use crate::harness::Server;

const CONFIRM: (&str, &str) = ("confirm-1", "on");

#[test]
fn a_slip_stores_nothing_and_keeps_what_was_typed() {
    let server = claims();
    let (id, ada) = (claim(&server, "delay", "Late"), Visitor::new(&server, "Ada", &["decide"]));
    let slips: [(&[(&str, &str)], &str); 12] = [
        (&[CONFIRM], "Choose whether"),
        (&[ACCEPT], "This comes from a model"),
        // Sending a model's figure back in its field is not confirming it.
        (&[ACCEPT, ("output-1", "250.50")], "This comes from a model"),
        (&[OVERRIDE, REASON, ("output-0", "\"decline\""), ("output-1", "250.5")], "This comes from a model"),
        (&[ACCEPT, CONFIRM, ("output-1", "200")], "You changed this"),
        (&[ACCEPT, CONFIRM, REASON], "You gave a reason to override, and then chose to accept"),
        (&[OVERRIDE, ("output-1", "200"), ("reason", &"é".repeat(2001))], "at most 2000 characters. This has 2001"),
        (&[OVERRIDE, CONFIRM, REASON, ("output-1", " 250.50 ")], "Nothing was changed"),
        (&[OVERRIDE, ("output-1", "200"), ("reason", " \u{200B}")], "needs a reason"),
        (&[OVERRIDE, REASON, ("output-1", "1,200")], r#"value="1,200""#),
        (&[OVERRIDE, REASON, ("output-1", "-1")], "No wine</textarea>"),
        (&[OVERRIDE, CONFIRM, REASON, ("output-2", "other")], "lets nobody change basis"),
    ];
    for (fields, message) in slips {
        shows(&ada.decide(&id, fields), 422, message);
    }
    assert_eq!(server.case(&id)["state"], "awaiting_person");

    ada.overrides(&id, &[("output-0", "\"pay\""), ("output-1", "200"), ("decided_by", "Bo")]);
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
            let another = person.decide(&id, &[OVERRIDE, REASON, ("output-1", "1")]);
            says(&another, 409, &["You had already decided", "The reason that you typed No wine"]);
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
fn every_slip_is_told_at_once_beside_its_field() {
    let server = super::hardships();
    let (id, ada) = (super::hardship(&server, "A", "1"), Visitor::new(&server, "Ada", &["decide"]));
    let page = ada.decide(&id, &[OVERRIDE, ("output-1", "7"), ("output-2", "$1,200.005")]);
    for (field, slip) in [
        ("output-1", "Give a whole number from 0 up to 6, in digits."),
        ("output-2", "Give a number from 0 up, with no commas and at most 2 decimal places."),
        ("reason", "An override needs a reason."),
    ] {
        shows(&page, 422, &format!(r#"<div id="{field}-note"><p class="slip">{slip}</p>"#));
        shows(&page, 422, &format!(r##"<a href="#{field}">"##));
    }
}

#[test]
fn a_double_click_is_one_decision_and_says_so() {
    let server = Server::start();
    let ada = Visitor::new(&server, "Ada", &["decide"]);
    for is_override in [false, true] {
        let id = server.refund(&format!("{is_override}"), 900, "broken");
        server.wait_for(&id, "awaiting_person");
        // The longest reason, whose line breaks a browser sends as two characters each.
        let preview = ada.decide(&id, &[OVERRIDE, ("output-1", "20.50"), ("reason", &("x\r\n".repeat(999) + "yz"))]);
        let click =
            || if is_override { ada.press(&preview, "Record the override") } else { ada.decide(&id, &[ACCEPT]) };
        let answers =
            std::thread::scope(|scope| [scope.spawn(click), scope.spawn(click)].map(|one| one.join().unwrap()));
        let pages = answers.map(|answer| ada.get(answer.header("location")));
        pages.iter().for_each(|page| says(page, 200, &["Your decision on outcome is recorded."]));
        assert_eq!(pages.iter().filter(|page| page.text.contains("It was sent twice, and counts once.")).count(), 1);
        assert_eq!(server.states(&id).iter().filter(|state| *state == "terminal").count(), 1);
    }
}

#[test]
fn all_text_is_escaped() {
    let server = claims();
    let (id, name) = (claim(&server, "delay", HOSTILE), HOSTILE.replace('\u{202E}', ""));
    let person = Visitor::new(&server, &name, &["decide"]);
    let waiting = person.get(&format!("/inbox/cases/{id}"));
    let refused = person.decide(&id, &[OVERRIDE, ("output-1", &name), ("reason", &name)]);
    let preview = person.decide(&id, &[OVERRIDE, ("output-1", "1"), ("reason", &name)]);
    let decided = person.overrides(&id, &[("output-1", "1"), ("reason", HOSTILE)]);
    for (page, status) in
        [(waiting, 200), (refused, 422), (preview, 200), (decided, 200), (person.get("/inbox/cases"), 200)]
    {
        shows(&page, status, "&lt;img src=x onerror=alert(1)&gt;&amp;amp;");
        assert!(!page.text.contains("<img") && !page.text.contains('\u{202E}'), "{}", page.text);
        assert!(page.header("content-security-policy").starts_with("default-src 'none'"));
    }
}
