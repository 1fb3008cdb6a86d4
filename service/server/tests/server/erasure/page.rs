//! Erasing from a case's page in the inbox, and what that page then says.

use serde_json::{Value, json};

use super::{erase, erase_soon, is_erased};
use crate::harness::{Answer, Mock, Server, Setup, WEBHOOK_SECRET, until};
use crate::inbox::Visitor;
use crate::ledger::finished;
use crate::review::pages::says;

const NOW: (&str, &str) = ("action", "now");
const LATER: (&str, &str) = ("action", "later");
const SURE: (&str, &str) = ("sure", "on");

impl Visitor {
    pub(super) fn erase(&self, id: &str, fields: &[(&str, &str)]) -> Answer {
        self.post(&format!("{}/erase", page_of(id)), &[], fields)
    }
}

pub fn page_of(id: &str) -> String {
    format!("/inbox/cases/{id}")
}

fn waiting(server: &Server, order: &str) -> String {
    let id = server.refund(order, 900, "broken");
    server.wait_for(&id, "awaiting_person");
    id
}

pub fn decide(server: &Server, id: &str, decision: &Value) {
    server.person("Ada", &["decide"]).post(&format!("/api/v1/cases/{id}/decision"), decision).expect(200);
}

pub fn an_override() -> Value {
    json!({"outputs": {"amount": 1}, "reason": "No wine"})
}

#[test]
fn an_admin_erases_a_case_now_or_sets_a_day_and_nobody_else_can() {
    let server = Server::start();
    let id = waiting(&server, "Okafor");
    let (ada, admin) = (Visitor::new(&server, "Ada", &["decide"]), Visitor::new(&server, "Root", &["admin"]));
    says(&admin.erase(&id, &[NOW, SURE]), 409, "only one that has ended can be erased");
    decide(&server, &id, &an_override());
    assert!(!ada.get(&page_of(&id)).text.contains("Erase"));
    says(&ada.erase(&id, &[NOW, SURE]), 403, "the role `admin`");

    admin.erase(&id, &[LATER, ("at", "2999-03-01")]).expect(303);
    says(&ada.get(&page_of(&id)), 200, "will be erased on 1 Mar 2999, 00:00 UTC, as Root set.");
    admin.erase(&id, &[("action", "keep")]).expect(303);
    assert!(!ada.get(&page_of(&id)).text.contains("erased"));

    admin.erase(&id, &[NOW, SURE, ("reason", " Request <12> ")]).expect(303);
    says(&ada.get(&page_of(&id)), 200, "as Root asked.Why: Request &lt;12&gt;");
    assert_eq!(server.case(&id)["erased"]["reason"], "Request <12>");
    for page in [ada.get(&page_of(&id)), admin.get(&page_of(&id)), admin.get("/inbox/cases")] {
        assert!(!["Okafor", "in pieces", "No wine"].iter().any(|text| page.text.contains(text)), "{}", page.text);
    }
    says(&admin.get("/inbox/cases?q=okafor"), 200, "No case matches.");
    says(&admin.erase(&id, &[LATER, ("at", "2999-03-01")]), 409, "Nothing was changed. The facts and answers of this");
}

#[test]
fn a_slip_is_told_beside_its_field_on_the_form_as_it_was_typed() {
    let server = Server::start();
    let (id, admin) = (finished(&server, "A", "broken"), Visitor::new(&server, "Root", &["admin"]));
    let long = "x".repeat(2001);
    for (fields, slips) in [
        (&[NOW, ("reason", "Request 12")], &[("sure", "Tick the box")][..]),
        (&[NOW, ("reason", &long)], &[("reason", "Give at most 2000 characters"), ("sure", "Tick the box")]),
        (&[LATER, ("at", "2001-01-01")], &[("at", "That time has passed")]),
        (&[LATER, ("at", "soon")], &[("at", "Write a day as")]),
    ] {
        let page = admin.erase(&id, fields);
        says(&page, 422, "Nothing was changed.");
        let beside = slips.iter().map(|(name, words)| format!(r#"id="{name}-note"><p class="slip">{words}"#));
        let kept = [format!(r#"value="{}""#, fields[1].1), format!(r#"href="{}">Back to the case"#, page_of(&id))];
        beside.chain(kept).for_each(|part| assert!(page.text.contains(&part), "{part} in {page:?}"));
    }
    says(&admin.erase(&id, &[SURE]), 422, "Press one of the buttons");
    // Signing in again leads to the address that the form was sent to.
    assert_eq!(admin.get(&format!("{}/erase", page_of(&id))).header("location"), page_of(&id));
    assert!(!is_erased(&server, &id));
}

#[test]
fn an_erased_case_says_who_decided_it_and_whether_they_overrode() {
    let server = Server::start();
    let reader = Visitor::new(&server, "Bo", &["read"]);
    let page_once_erased = |id: &str| {
        erase(&server.admin(), id, &json!({})).expect(200);
        reader.get(&page_of(id))
    };
    for (order, decision, what) in [("A", an_override(), "overrode"), ("B", json!({"accept": true}), "accepted")] {
        let id = waiting(&server, order);
        decide(&server, &id, &decision);
        says(&page_once_erased(&id), 200, &format!("Decided by Ada, who {what} the recommendation."));
    }
    assert!(!page_once_erased(&finished(&server, "C", "broken")).text.contains("Decided by"));
}

#[test]
fn a_case_that_is_due_says_that_it_waits_for_the_webhook() {
    let receiver = Mock::new(|_| Some((500, String::new())));
    let server =
        Setup::new().env("SPINE_WEBHOOK_URL", &receiver.url).env("SPINE_WEBHOOK_SECRET", WEBHOOK_SECRET).start();
    let (id, admin) = (finished(&server, "A", "broken"), Visitor::new(&server, "Root", &["admin"]));
    let refused = admin.erase(&id, &[NOW, SURE, ("reason", "Request 12")]);
    says(&refused, 409, "Nothing was changed. The webhook has not taken this case");
    assert!(refused.text.contains(r#"value="Request 12""#), "{refused:?}");

    erase_soon(&server.admin(), &id);
    until("it is overdue", || server.metric("spine_erasures_overdue") == 1);
    let page = admin.get(&page_of(&id));
    says(&page, 200, "were due to be erased on");
    says(&page, 200, "The webhook has not taken this case, and they are kept until it has.");
}
