//! What a page opens with, and what it folds.

use super::{ROOT, WORKFLOW, assert_shows, between, page, words};
use crate::support::{Folder, TABLE};

/// Each sample, and what its case is given beside its facts, as `NODE=FILE` in its folder `case`.
const SAMPLES: [(&str, &[&str], &[&str]); 6] = [
    ("action-gate", &[], &["approval=decision"]),
    ("food-benefit", &["reading=reading"], &["wages=wages"]),
    (
        "loan-hardship",
        &["hardship=hardship", "evidence=evidence", "vulnerability=vulnerability", "outcome=outcome"],
        &["outcome=decision"],
    ),
    ("monthly-points", &[], &[]),
    ("motor", &[], &[]),
    ("tcf-compliance", &["excuse=excuse"], &["delegate=decision"]),
];

/// It holds `r.json`.
fn run_of(sample: &str) -> Folder {
    let (_, edges, answers) = SAMPLES.into_iter().find(|(name, ..)| *name == sample).unwrap();
    let folder = Folder::empty();
    let mut run = folder.command("run workflow.yaml --input case/facts.json --record");
    run.arg(folder.path("r.json")).current_dir(format!("{ROOT}/sample/{sample}"));
    for (flag, given) in [("--edge", edges), ("--answer", answers)] {
        for one in given {
            run.arg(flag).arg(one.replace('=', "=case/") + ".json");
        }
    }
    let output = run.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    folder
}

fn policy_page(sample: &str) -> String {
    let mut report = Folder::empty().command("report workflow.yaml --out -");
    String::from_utf8(report.current_dir(format!("{ROOT}/sample/{sample}")).output().unwrap().stdout).unwrap()
}

/// The page without each closed `details` whose tag starts so.
fn without(html: &str, folded: &str) -> String {
    let mut kept = String::new();
    let mut depth = 0;
    for tag in html.split('<').skip(1) {
        let is_closed = tag.starts_with(folded) && !tag.split('>').next().unwrap().ends_with(" open");
        if is_closed || depth > 0 && tag.starts_with("details") {
            depth += 1;
        } else if depth == 0 {
            kept += &format!("<{tag}");
        } else if tag.starts_with("/details") {
            depth -= 1;
        }
    }
    kept
}

#[test]
fn a_record_opens_with_its_results_and_their_reasons_and_then_its_steps() {
    let html = without(&page(&run_of("loan-hardship"), "r.json"), "details");
    let opening = "Results outcome What to offer, as a recommendation to the officer Decided Recommended \
        action reduce reduce months 6 6 repayment 920.50 920.50 from capacity.affordable Accepted by Duty officer";
    assert!(words(&between(&html, "results", "steps")).starts_with(opening), "{}", words(&html));
    assert_shows(
        &between(&html, "results", "steps"),
        &["Rule 1 Reduce repayments to what the budget allows band is partial"],
    );
    let steps =
        ["cause reduced_hours", "affordable 920.50", "which is at least 0.25 and below 1", "The request qualifies"];
    assert_shows(&between(&html, "steps", "more"), &steps);
    assert!(words(&html).ends_with("The rest of the record") && !html.contains("Pause repayments"));
}

#[test]
fn the_paper_has_the_case_and_not_the_rules_that_did_not_decide_it() {
    let html = page(&run_of("motor"), "r.json");
    let paper = without(&html, r#"details class="extra""#);
    assert_shows(
        &paper,
        &[
            "price.total 480.93",
            "Rule 2 Ford; Ceed",
            "postcode EX4 4QJ",
            "ipt_rate 0.12",
            "min_premium",
            "snapshot sha256",
        ],
    );
    assert!(html.matches("<tr").count() > 3000 && paper.matches("<tr").count() < 50);
    assert!(html.contains("details.extra:not([open]) { display: none; }"));
}

#[test]
fn a_node_that_no_result_rests_on_is_folded() {
    let workflow = WORKFLOW.replace("}]\n", "}, {id: aside, decision: t.dmn.yaml, inputs: [order]}]\nresults: [price]");
    let folder = Folder::new().with("workflow.yaml", workflow);
    assert_eq!(folder.run("run workflow.yaml --input facts.json --record r.json").exit, 0);
    let html = page(&folder, "r.json");
    assert_shows(&html, &["1 node that no result rests on aside Gives fee 4.5"]);
    assert!(!words(&without(&html, "details")).contains("aside"));
}

#[test]
fn what_if_gives_the_changes_and_the_results_with_their_cents() {
    let folder = run_of("loan-hardship");
    let html = page(&folder, "r.json --want outcome.action=pause --vary budget.income");
    // A quarter of the repayment of 1850 is 462.50, and the spending is 2479.50.
    let shown = "If budget.income were 2941.99 , not 3400.00 , the results would be: outcome.action pause \
        outcome.months 3 outcome.repayment 0.00";
    assert_shows(&between(&html, "what-if", "steps"), &["Wanted: outcome.action is pause", shown]);
    let html = page(&folder, "r.json --want outcome.action=ask_for_evidence --vary budget.income");
    assert_shows(&html, &["No values of those facts give that."]);
    let html = page(&folder, "r.json --want outcome.action=reduce --vary budget.income");
    assert_shows(&html, &["The case gives that as it is."]);
}

#[test]
fn a_policy_opens_with_how_its_results_are_worked_out_and_one_list_of_invariants() {
    let html = policy_page("motor");
    let open = without(&html, "details");
    let how = [
        "ipt round half up(premium * ipt_rate, 2)",
        "A person ( Underwriter ) then accepts or overrides it, if outcome is refer",
        "It runs only if base has a value and area.factor has a value",
        "They rest on these steps, in this order profile Calculates",
    ];
    assert!(words(&open).contains("passed How the results are worked out The results are price.rated_drivers"));
    assert_shows(&between(&open, "workflow-0-results", "workflow-0-invariants"), &how);
    let invariants = ["No premium is below the minimum", "A claim never lowers the factor at risk factor never falls"];
    assert_shows(&between(&open, "workflow-0-invariants", "workflow-0-workflow"), &invariants);
    assert_eq!(html.matches(r#"<table class="invariants">"#).count(), 1);
    assert_shows(&html, &["3 invariants: 3 proved", "Its 3000 rules"]);
    assert!(html.contains("Ford; Ceed") && !open.contains("Ford; Ceed"));
}

#[test]
fn a_table_of_more_than_twenty_rules_starts_folded() {
    for (count, is_open) in [(20, true), (21, false)] {
        let rules: String =
            (0..count).map(|kg| format!("  - {{when: {{weight: {kg}}}, then: {{fee: 77}}}}\n")).collect();
        let table = format!("{}rules:\n{rules}default: {{fee: 0}}\n", TABLE.split("rules:").next().unwrap());
        let html = page(&Folder::new().table(table), "t.dmn.yaml");
        assert_eq!(html.matches(">77<").count(), count);
        assert_eq!(without(&html, "details").contains(">77<"), is_open);
    }
}

#[test]
fn no_page_of_a_sample_has_json_or_a_link_that_leads_nowhere() {
    for (sample, ..) in SAMPLES {
        for html in [page(&run_of(sample), "r.json"), policy_page(sample)] {
            let words = words(&html);
            assert!(words.len() > 1000, "{sample}: {words}");
            for json in ["null", "{\"", "{}", "[]"] {
                assert_eq!(
                    words.split_once(json).map(|(before, _)| before.rsplit(". ").next()),
                    None,
                    "{sample}: {json}"
                );
            }
            for link in html.split(" href=\"#").skip(1) {
                let id = link.split('"').next().unwrap();
                assert_eq!(html.matches(&format!(r#" id="{id}""#)).count(), 1, "{sample}: {id}");
            }
        }
    }
}
