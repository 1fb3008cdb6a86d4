//! A cell of an imported sheet is read as what it says, or refused. It never becomes a mere word.

use crate::sheets::{import, written};

fn field(cell: &str) -> String {
    format!("\"{}\"", cell.replace('"', "\"\""))
}

fn with_condition(heading: &str, cell: &str) -> String {
    format!("{heading},Due,Fee\n{},> 0,1\n", field(cell))
}

fn with_result(heading: &str, cell: &str) -> String {
    format!("Kind,Net,{heading}\nA,> 0,{}\n", field(cell))
}

#[track_caller]
fn assert_has(csv: &str, part: &str) {
    let table = written(&import("fees.csv", csv, ""));
    assert!(table.contains(part), "{part} is not in {table}");
}

#[track_caller]
fn assert_refused(csv: &str, cell: &str, why: &str) {
    let (folder, run) = import("fees.csv", csv, "");
    run.assert_fails(2, &format!("cell {cell}: "));
    run.assert_fails(2, why);
    assert!(!folder.path("out").exists());
}

/// The outputs for the facts, or the error.
#[track_caller]
fn verdict(csv: &str, facts: &str) -> String {
    let imported = import("fees.csv", csv, "");
    written(&imported);
    let run = imported.0.pipe("eval out/fees.dmn.yaml --input -", facts);
    if run.exit == 0 { run.lines()[0]["outputs"].to_string() } else { run.stdout + &run.stderr }
}

#[test]
fn conditions_are_read_in_other_notations() {
    let cases = [
        ("not(in(a,b))", r#"'not("a", "b")'"#),
        ("NOT IN (a, b)", r#"'not("a", "b")'"#),
        ("Tier in [a, b]", r#"'"a", "b"'"#),
        ("Tier=gold", r#"'"gold"'"#),
        ("＜＞gold、tin", r#"'not("gold", "tin")'"#),
        ("in [15..60]", r#""[15..60]""#),
        ("not(in(1,2))", r#""not(1, 2)""#),
        ("in (01,02)", r#"'"01", "02"'"#),
        ("tier < 16", r#""< 16""#),
        ("16 <= Tier < 65", r#""[16..65)""#),
        ("Tier >= 16 && Tier < 65", r#""[16..65)""#),
        ("≧１８", r#"">= 18""#),
        ("１０～２０", r#""[10..20]""#),
        ("IS NOT NULL", r#""not(null)""#),
        ("Due", r#""= Due""#),
        ("Tier ≤ Due × 0.8", r#""<= Due * 0.8""#),
        ("(0..Due]", r#""(0..Due]""#),
        ("9am to <5:30 pm", r#"'[time("09:00:00")..time("17:30:00"))'"#),
        (r#"starts with(?, "A")"#, r#"'starts with(?, "A")'"#),
    ];
    for (cell, feel) in cases {
        assert_has(&with_condition("Tier", cell), &format!("{{Tier: {feel}, Due"));
    }
}

#[test]
fn a_condition_that_is_not_understood_is_refused() {
    let cases = [
        ("x > 5", "holds `>`"),
        ("upper(gold)", "holds `(`"),
        ("gold（old）", "holds `(`"),
        ("∈ {a}", "holds `∈`"),
        ("!gold", "holds `!`"),
        ("like A%", "wildcard"),
        ("gold¹", "footnote"),
        ("< 50†", "footnote"),
        ("gold*", "holds `*`"),
        ("g̶o̶l̶d̶", "struck out"),
        ("in gold, tin", "`in` may be a word or an operator"),
        ("not in stock", "a value or a negation"),
        ("between A and C", "a condition in words"),
        ("EU except DE", "a condition in words"),
        ("ab 18", "a condition in words"),
        ("A1-A5", "a condition in words"),
        ("Other", "it is unclear what `Other` accepts"),
        ("same as Due", "names the column `Due`"),
        ("Tier is gold", "names the column `Tier`"),
        ("> Fee", "`Fee` is an output"),
        ("not(1,2)", "one number or a list"),
        ("in [1, 5]", "cannot be read as a number or a range"),
        ("01000-01999", "cannot be read as a number or a range"),
        ("Jan-27", "only a part of a date"),
        ("08.00-16.59", "cannot be read as times"),
        ("22:00-06:00", "passes midnight"),
    ];
    for (cell, why) in cases {
        assert_refused(&with_condition("Tier", cell), "A2", why);
    }
    assert_refused("Tier,Fee\nGold,1\ngold,2\n", "A3", "`gold` is `Gold` in a rule above");
    assert_refused("Start date,Fee\n46054,1\n", "A2", "may be a date that has lost its format");
}

#[test]
fn an_output_that_is_not_understood_is_refused() {
    let cases = [
        ("50¹", "footnote"),
        ("50 (a)", "holds `(`"),
        ("Base * 2", "holds `*`"),
        ("Base - 5", "may be a calculation"),
        ("Net + 10%", "holds `+`"),
        ("10% of Net", "names the column `Net`"),
        ("Net-1", "names the column `Net`"),
        ("Kind", "names the column `Kind`"),
        ("< 2", "looks like a condition"),
        ("under 2 years", "looks like a condition"),
    ];
    for (cell, why) in cases {
        assert_refused(&with_result("Gross", cell), "C2", why);
    }
    assert_refused("Age,Net (output),Gross (output)\n< 5,1,Net * 2\n", "C2", "`Net` is an output");
}

#[test]
fn labels_stay_labels() {
    let labels =
        ["N/A", "A+", "R&D", "e-mail", "Smith-Jones", "in stock", "under review", "Tier 1", "C++", "A／B", "m²"];
    for label in labels {
        let csv = format!("Tier,Band,Note\n{label},{label},Tier > 5 (see¹) * 2\n");
        assert_eq!(verdict(&csv, &format!(r#"{{"Tier": "{label}"}}"#)), format!(r#"{{"Band":"{label}"}}"#));
    }
    assert_has(&with_result("Reason", "Net too low"), "{Reason: Net too low}");
}

#[test]
fn quotes_or_a_declared_type_make_text_of_anything() {
    for text in ["< 18", "Tier < 16", "gold (old, rare)", "50¹", "Due", "A*", "Other"] {
        let expected = format!(r#"{{Tier: '"{text}"', Due"#);
        assert_has(&with_condition("Tier (text)", text), &expected);
        assert_has(&with_condition("Tier", &format!("\"{text}\"")), &expected);
    }
    assert_has(&with_result("Gross (text)", "Net * 2"), r#"{Gross: "Net * 2"}"#);
    assert_has(&with_result("Gross", "\"null\""), r#"{Gross: "null"}"#);
    assert_refused(&with_condition("Tier (text)", "= Due"), "A2", "may name a column or a word");
}

#[test]
fn cells_calculate_with_other_columns() {
    let paid = "Paid,Due,Match\n!= Due,,late\n= Due,,on time\n";
    assert_eq!(verdict(paid, r#"{"Paid": 5, "Due": 5}"#), r#"{"Match":"on time"}"#);
    assert_eq!(verdict(paid, r#"{"Paid": 4, "Due": 5}"#), r#"{"Match":"late"}"#);
    let gross = "Net (€);Gross\n< 0;NULL\n0 to 100;=Net * 1,2\n> 100;MAX(Net * 10%, 15) + 1\n";
    for (net, expected) in [(-1, "null"), (10, "12"), (110, "16"), (200, "21")] {
        assert_eq!(verdict(gross, &format!(r#"{{"Net (€)": {net}}}"#)), format!(r#"{{"Gross":{expected}}}"#));
    }
}

#[test]
fn times_of_day_decide() {
    let csv = "Start,Rate\n08:00 to <17:00,20\n\">= 17:00, < 08:00\",30\n";
    assert_eq!(verdict(csv, r#"{"Start": "16:59:30"}"#), r#"{"Rate":20}"#);
    assert_eq!(verdict(csv, r#"{"Start": "03:00:00"}"#), r#"{"Rate":30}"#);
}

#[test]
fn headings_keep_their_marks_and_no_condition_is_dropped() {
    let cases = [
        ("Age,Band （output）,out：Fee\n< 2,low,4\n", "then: {Band: low, Fee: 4}"),
        ("Age,Band (output) (EU),Fee (output)\n< 2,low,4\n", r#"then: {"Band (EU)": low, Fee: 4}"#),
        ("Age,Fee (output),Claims\n< 2,4,< 3\n", r#"when: {Age: "< 2", Claims: "< 3"}"#),
        ("Fee (output),Tier\n4,gold\n", r#"when: {Tier: '"gold"'}"#),
        ("# of claims,Band\nfew,low\nmany,high\n", r##"when: {"# of claims": '"few"'}"##),
        ("# Fees, by zone\nZone,Fee\nhome,4\n", r#"when: {Zone: '"home"'}"#),
        ("€,Age,Fee\n5,< 2,4\n", r#"when: {"€": "5""#),
        ("C+,Age,Fee\nbase,,1\nyoung,< 18,2\n", "COLLECT SUM\ninputs:\n  - {name: Age"),
        ("F,in,out\n,Age,Fee\nchild,< 18,0\nanyone,,1\n", "annotation: child"),
        ("Age,Fee,Notes (internal)\n< 2,4,new\n", "annotation: new"),
        ("A,B,C\nx,q,z\n", r#"when: {A: '"x"'"#),
    ];
    cases.iter().for_each(|(csv, part)| assert_has(csv, part));
    let refusals = [
        ("Age,Fee (output),Tier\n< 2,4,gold\n", "C1", "follows an output, but has no mark"),
        ("Age,Decision,Claims\n< 2,refer,< 3\n", "C2", "head the column `Claims (input)`"),
        ("Age¹,Fee\n< 2,4\n", "A1", "footnote"),
        ("Age,Fee*\n< 2,4\n", "B1", "footnote"),
        ("Age,Band (output,Fee\n< 2,low,4\n", "B1", "the mark in `Band (output` is unclear"),
        ("C,Age,Fee\nDE,< 2,4\n", "A1", "may be an input, or only label the rules"),
        ("# of claims, Band\nfew,low\nmany,high\n", "A1", "this row or row 2 may be the header"),
        ("Tier:,Band\ngold,low\ntin,high\n", "A1", "this row or row 2 may be the header"),
        ("Tier,Band\ngold,low\n# tin,high\nlead,top\n", "A3", "may be commented out"),
        ("Age,Fee,,Zone,Rate\n< 2,4,,home,5\n", "D1", "a second table may start at `Zone`"),
    ];
    refusals.iter().for_each(|(csv, cell, why)| assert_refused(csv, cell, why));
}

#[test]
fn a_calculation_without_spaces_is_no_label() {
    for heading in ["Pay", "Pay (output)", "Result"] {
        for cell in
            ["Net-Tax", "Net-VAT", "2Net", "0.5Net", "Netx2", "Net less Tax", "half of the net", "5 per unit of Net"]
        {
            assert_refused(&format!("Net,Tax,{heading}\n>0,>0,{cell}\n"), "C2", "names the column `Net`");
        }
    }
    assert_refused("Paid,Due,Fee,R\nDue-Fee,>0,>0,a\n", "A2", "names the column `Due`");
}

#[test]
fn conditions_do_not_become_an_assumed_output() {
    for cell in ["max 2", "not gold", "except DE", "EU except FR", "like D%", "1-5 kg", "DE, FR"] {
        let csv = format!("Age,Result,Claims\n<25,90,{}\n", field(cell));
        assert_refused(&csv, "C2", "head the column `Claims (input)`");
    }
    assert_refused("Fee,Weight\n90,1-5 kg\n60,6-10 kg\n", "B2", "looks like a condition");
    assert_refused("Age,Result,Response time\n<25,90,under 5\n", "C2", "looks like a condition");
    assert_has(&with_result("Cover", "Not eligible"), "{Cover: Not eligible}");
    assert_has(&with_result("Claims (output)", "max 2"), "{Claims: max 2}");
}

#[test]
fn a_condition_in_words_is_no_label() {
    let among_words = |cell| format!("Tier,Fee\n{},1\nGold,2\n<> silver,3\n", field(cell));
    let cases = [
        ("! gold", "holds `!`"),
        ("tin AND lead", "several values"),
        ("tin Or lead", "several values"),
        ("gold/silver", "several values"),
        ("tin/silver", "several values"),
        ("tin, any", "it is unclear what `any` accepts"),
        ("Other", "write `otherwise`"),
        ("Other", "put it in double quotes"),
    ];
    cases.iter().for_each(|(cell, why)| assert_refused(&among_words(cell), "A2", why));
    for cell in ["not-gold", "all tiers", "AAA to BBB", "XS-XL", "BBB and better", "before noon", "up to age 18"] {
        assert_refused(&among_words(cell), "A2", "a condition in words");
    }
    assert_refused(&among_words("any tier"), "A2", "a condition in words");
    assert_has(&among_words("Gold Or silver"), r#"{Tier: '"Gold", "silver"'}"#);
    for cell in ["<> dest", "= DEST", "not(dest)"] {
        assert_refused(&format!("Home,Dest,R\n{cell},DE,a\n"), "A2", "may name a column or a word");
    }
}

#[test]
fn a_comparison_in_a_heading_is_refused() {
    for heading in ["Age >=", "Age ≥", "Age <", "Age ≥ (years)", "Age (<=)"] {
        assert_refused(&format!("{heading},Fee\n18,5\n65,2\n"), "A2", "holds a comparison");
    }
    assert_refused("Tier <>,Fee\ngold,5\n", "A2", "holds a comparison");
    assert_refused("Age (min),Fee\n18,5\n65,2\n", "A2", "sounds like a limit");
    assert_has("Duration (min),Fee\n30,5\n60,2\n", r#""30"}"#);
    assert_has("Income > 5000?,Fee\nyes,5\nno,2\n", r#""true"}"#);
}

#[test]
fn prose_and_names_are_text() {
    let reasons = ["Under minimum age", "Proof of age required", "Income below threshold", "Age under 18", "Under 18"];
    for reason in reasons {
        let csv = format!("Age,Income,Decision,Reason\n< 18,> 0,Decision of manager,{reason}\n");
        assert_has(&csv, &format!("{{Decision: Decision of manager, Reason: {reason}}}"));
    }
    let labels =
        ["Plan Plus", "Logged in", "Opt in", "iPhone 15 Pro Max", "Back to school 2026", "ISO 9001:2015", "US-CA"];
    for label in labels {
        assert_has(&with_condition("Plan", label), &format!(r#"{{Plan: '"{label}"', Due"#));
    }
}
