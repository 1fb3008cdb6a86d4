//! The prompt's questions, answered through a pipe.

use serde_json::json;

use crate::case::{Case, DRAFT, EDGES, RUN, Ran, assert_has};

fn answering(case: &Case, lines: &str) -> Ran {
    case.piped(&[RUN, EDGES, DRAFT], &lines.replace(" / ", "\n"))
}

#[test]
fn the_case_is_shown_with_the_origin_of_each_value() {
    let case = Case::new();
    case.edit("policy/tables/outcome.dmn.yaml", "basis: receipt}", "basis: receipt}, annotation: Low risk is paid");
    let shown = answering(&case, "").exited(6, "").stderr;
    for part in [
        "`outcome` needs a decision from: Claims handler\n",
        "policy [fact]\n    note = 1.5\n    plan = \"basic\"\n",
        "reading [model-derived]\n  | cause = \"delay\"\n",
        "  | lines[3].kind = \"alcohol\"\n",
        "cover [verdict]\n",
        "screening [verdict, from model-derived inputs]\n    risk = \"low\"\n",
        "Draft [advisory: a model wrote it, and it decides nothing]\n  | reasons: A delay is covered.\n\n",
        "Recommendation, by rule 1: Low risk is paid\n    action = \"pay\"\n",
        "    amount = 250.49999999999999999 [model-derived]\n    basis = \"receipt\" [cannot be overridden]\n",
    ] {
        assert_has(&shown, part);
    }
}

#[test]
fn a_name_can_be_corrected() {
    let case = Case::new();
    answering(&case, "?? / Hnadler / no / Handler 7\r / YES / a / y").exited(0, "A name needs a letter or a digit.");
    assert_eq!(case.entry("outcome")["decision"]["decided_by"], "Handler 7");
}

#[test]
fn a_figure_that_is_not_confirmed_is_not_accepted() {
    let case = Case::new();
    answering(&case, "Handler 7 / yes / accept / no").exited(6, "comes from a model. Confirm it?");
    case.assert_ended("no-determination", "outcome");
}

#[test]
fn a_figure_that_an_override_keeps_is_confirmed_on_its_own() {
    let case = Case::new();
    answering(&case, "Handler 7 / yes / override / Decline / keep / yes / Too late / yes").exited(0, "Confirm it?");
    assert_eq!(case.entry("outcome")["outputs"]["action"], "decline");
}

#[test]
fn a_slip_is_explained_and_asked_again() {
    let case = Case::new();
    let ran = answering(&case, "Handler 7 / yes / ok / override / refund / keep / lots / -5 / 99.50 / Wine / yes");
    assert_has(&ran.stderr, "Type accept or override.");
    assert_eq!(ran.stderr.matches("node `outcome`: `action`").count(), 1, "{}", ran.stderr);
    assert_eq!(ran.stderr.matches("node `outcome`: `amount`").count(), 2, "{}", ran.stderr);
    assert_eq!(ran.succeeded().json()["verdicts"]["payment"]["outputs"], json!({"paid": 99.5}));
}

#[test]
fn an_override_that_changes_nothing_or_is_withdrawn_is_not_recorded() {
    let case = Case::new();
    let lines = "Handler 7 / yes / override / pay / keep / override / decline / 0 / Oops / no / accept / yes";
    answering(&case, lines).exited(0, "Nothing was changed");
    let decision = &case.entry("outcome")["decision"];
    assert_eq!((&decision["is_override"], &decision["reason"]), (&json!(false), &json!(null)));
}

#[test]
fn each_human_node_gets_its_own_lines() {
    let case = Case::new();
    case.write("policy/case/reading.json", r#"{"cause": "theft"}"#);
    answering(&case, "Screener 2 / yes / accept / Handler 7 / yes / accept / yes").succeeded();
    assert_eq!(case.entry("screening")["decision"]["decided_by"], "Screener 2");
    assert_eq!(case.entry("outcome")["decision"]["decided_by"], "Handler 7");
}

#[test]
fn a_stream_of_yes_decides_nothing() {
    answering(&Case::new(), &"y\n".repeat(1000)).exited(6, "node `outcome`");
}

#[test]
#[cfg(target_os = "linux")]
fn facts_on_standard_input_and_no_terminal_is_no_determination() {
    let case = Case::new();
    let mut detached = case.command("setsid", &["--wait"]);
    let arguments = format!("run policy -i - --record record.json {EDGES} {DRAFT}");
    let child = detached.arg(crate::case::SPINE).args(arguments.split(' ')).spawn().unwrap();
    Ran::of(child, &case.read("policy/case/facts.json"))
        .exited(6, "no terminal to ask at: to decide without the prompt, pass `--answer outcome=FILE`");
    case.assert_ended("no-determination", "outcome");
}
