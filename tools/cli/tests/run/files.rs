//! The files of a run: all are checked before any agent is called, and read as people save them.

use crate::case::{ANSWER, Case, DRAFT, EDGES, RUN, assert_has};

/// Both edge agents leave a mark if they are called.
fn watched() -> Case {
    let case = Case::new();
    case.script("reading", "touch ../../called; cat ../case/reading.json");
    case.script("receipt", "touch ../../called; cat ../case/receipt.json");
    case
}

#[track_caller]
fn assert_refused(case: &Case, arguments: &[&str], code: i32, saying: &str) {
    assert_eq!(case.spine(arguments).exited(code, saying).stdout, "");
    assert!(!case.path("called").exists(), "an agent was called");
    assert!(!case.path("record.json").exists());
}

#[test]
fn good_files_reach_the_agents() {
    let case = watched();
    case.spine(&[RUN, DRAFT, ANSWER]).succeeded();
    assert!(case.path("called").exists());
}

#[test]
fn a_fault_in_any_file_stops_the_run_before_any_call() {
    for (file, old, new, saying) in [
        ("case/facts.json", r#""basic""#, r#""gold""#, "/policy/plan"),
        ("case/facts.json", r#""letter""#, r#""other""#, "letter"),
        ("tables/payment.dmn.yaml", "cap.limit", "cap.limt", "payment.dmn.yaml:8:"),
        ("tables/cover.dmn.yaml", ", reviewed_by: Policy owner", "", "error[unreviewed]"),
        ("schemas/receipt.json", r#""maxItems": 5"#, r#""maxItems": "five""#, "receipt.json:7:"),
        ("workflow.yaml", "[screening, receipt]", "[screning, receipt]", "workflow.yaml:13:"),
        ("agents/echo.yaml", "[cat]", "[./absent]", "node `outcome`: agent `echo`: `./absent` is not a program"),
        ("case/override.json", "200", "-1", "node `outcome`: `amount`"),
        ("case/override.json", "Handler 7", " ", "node `outcome`: `decided_by` must name the person"),
        ("case/override.json", r#""reason""#, r#""raeson""#, "the answer for node `outcome`"),
    ] {
        let case = watched();
        case.edit(&format!("policy/{file}"), old, new);
        assert_refused(&case, &[RUN, ANSWER], 2, saying);
    }
}

#[test]
fn a_fault_in_the_arguments_stops_the_run_before_any_call() {
    let case = watched();
    assert_refused(&case, &[RUN, "--answer outcom=policy/case/override.json"], 2, "did you mean `outcome`?");
    assert_refused(&case, &[RUN, "--answer outcome=absent.json"], 2, "cannot read absent.json");
    assert_refused(&case, &[RUN, "--edge cover=policy/case/draft.json"], 2, "`--edge` names `cover`");
    assert_refused(&case, &["run policy"], 2, "pass the facts with `--input FILE`");
    assert_refused(&case, &["run policy -i - --answer outcome=-"], 2, "only one file can come from standard input");
}

#[test]
fn a_missing_key_stops_the_run_before_any_call() {
    let (case, model) = (watched(), crate::mock::Mock::model("{}"));
    case.model("outcome", &model.url);
    assert_refused(&case, &[RUN, ANSWER], 2, "MODEL_KEY");
}

#[test]
fn a_record_with_nowhere_to_go_stops_the_run_before_any_call() {
    let (case, run) = (watched(), "run policy -i policy/case/facts.json");
    case.write("file", "");
    assert_refused(&case, &[run, "--record file/record.json"], 1, "cannot write the record to file/record.json");
    assert_refused(&case, &[run, "--record policy/case/facts.json"], 2, "the record would replace");
    assert_refused(&case, &[run, "--record policy/workflow.yaml"], 2, "the record would replace");
}

#[test]
fn an_undeclared_fact_is_dropped_with_a_warning_and_no_agent_sees_it() {
    let case = Case::new();
    case.edit("policy/case/facts.json", r#""letter""#, r#""passport": "X1234567", "letter""#);
    case.script("reading", "cat ../case/reading.json");
    case.script("receipt", "cat > ../../seen; cat ../case/receipt.json");
    case.spine(&[RUN, DRAFT, ANSWER]).exited(0, "warning: the workflow does not declare the fact `passport`");
    assert_has(&case.read("seen"), "My flight");
    assert!(!case.read("seen").contains("X1234567") && !case.read("record.json").contains("X1234567"));
}

#[test]
fn files_may_have_a_bom_crlf_or_utf16() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{FEFF}{text}").into_bytes(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let case = Case::new();
        case.edit("policy/case/override.json", "The wine", "The rosé");
        for file in ["facts", "reading", "receipt", "draft", "override"].map(|name| format!("policy/case/{name}.json"))
        {
            case.write(&file, encode(&case.read(&file).replace(", ", ",\r\n  ")));
        }
        case.spine(&[RUN, EDGES, DRAFT, ANSWER]).succeeded();
        assert_eq!(case.entry("outcome")["decision"]["reason"], "The rosé is not covered");
        assert_has(&case.read("record.json"), r#""total":250.49999999999999999"#);
        case.write("record.json", encode(&case.read("record.json")));
        case.spine(&["replay record.json"]).succeeded();
    }
}
