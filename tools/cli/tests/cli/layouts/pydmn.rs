//! Workbooks for pyDMNrules.

use super::*;

const GLOSSARY: (&str, &str) = (
    "Glossary",
    "Glossary
    Variable|Business Concept|Attribute
    Weight (kg)|Parcel|kg
    Zone|^|zone
    Labels|^|labels
    Fee|Quote|fee
    Gross|^|gross",
);
const ROWS: &str = "Postage
    U|Weight (kg)|Zone‖Fee‖Remark
    ==
    1|< 2|home‖4‖Small
    2|^|not(home)‖9
    3|>= 2|-‖Parcel.kg * 3";

fn lone(table: &str) -> (Folder, Run) {
    import(&[GLOSSARY, ("Rules", table)], "")
}

#[test]
fn rules_as_rows_as_columns_and_as_a_cross_table_agree() {
    let columns = "Postage
        Weight (kg)|>= 0‖< 2|<|>= 2
        Zone|home, far‖home|far|-
        ==
        Fee|‖4|9|Weight (kg) * 3
        U|‖1|2|3";
    let cross = "Postage
        Fee|<|Zone|<
        ^|^|home|far
        Weight (kg)|< 2|4|9
        ^|>= 2|Weight (kg) * 3|<";
    let facts =
        [(1, "home"), (1, "far"), (5, "far")].map(|(kg, zone)| format!(r#"{{"Weight (kg)": {kg}, "Zone": "{zone}"}}"#));
    for table in [ROWS, columns, cross] {
        assert_eq!(
            answers(&lone(table), &facts.each_ref().map(String::as_str)),
            ["Fee=4", "Fee=9", "Fee=15"],
            "{table}"
        );
    }
    assert_eq!(answers(&lone(columns), &[r#"{"Weight (kg)": 5, "Zone": "moon"}"#]), ["invalid-facts"]);
}

#[test]
fn the_short_forms_of_tests_keep_their_meaning() {
    let cases = [
        ("Labels", "fragile in", [r#"["x", "fragile"]"#, r#"["x"]"#, "null"], [1, 0, 0]),
        ("Labels", "fragile not in", [r#"["fragile"]"#, r#"["x"]"#, "null"], [0, 1, 0]),
        ("Zone", "starts with(ho)", [r#""home""#, r#""far""#, "null"], [1, 0, 0]),
        ("Zone", "in [home, \"far off\"]", [r#""far off""#, r#""far""#, "null"], [1, 0, 0]),
        ("Zone", "not home", [r#""home""#, r#""far""#, "null"], [0, 1, 1]),
        ("Weight (kg)", "not([1..2])", ["2", "3", "null"], [0, 1, 1]),
        ("Weight (kg)", "in (< -1, ]5..6])", ["-2", "5", "6"], [1, 0, 1]),
        ("Weight (kg)", "odd()", ["3", "2", "null"], [1, 0, 0]),
        ("Weight (kg)", "Weight (kg) > 1 and Weight (kg) < 3", ["2", "3", "null"], [1, 0, 0]),
        ("Zone", "> 2027-01-31", [r#""2027-02-01""#, r#""2027-01-31""#, "null"], [1, 0, 0]),
    ];
    for (name, test, values, fees) in cases {
        let imported = lone(&format!("Postage\nU|{name}‖Fee\n==\n1|{test}‖1\n2|-‖0"));
        let facts = values.map(|value| format!(r#"{{"{name}": {value}}}"#));
        assert_eq!(
            answers(&imported, &facts.each_ref().map(String::as_str)),
            fees.map(|fee| format!("Fee={fee}")),
            "{test}"
        );
        assert!(imported.1.stderr.contains("is FIRST, as in pyDMNrules"), "{}", imported.1.stderr);
    }
}

#[test]
fn later_tables_and_outputs_see_what_earlier_ones_gave() {
    let decision = "Decision
        Zone|Fee|Decisions|Execute Decision Tables
        -|-|Base|Postage
        far|> 10|Cap it|Cap";
    let cap = "Cap\nU‖Fee|Gross\n==\n1‖Fee - 2|Fee * 2";
    let test = "DMNrulesTests|||Parcel
        Parcel‖Gross||Weight (kg)|Zone
        1‖26||5|far
        2‖null||1|far";
    let imported =
        import(&[GLOSSARY, ("Decision", decision), ("Rules", &format!("{ROWS}\n\n{cap}")), ("Test", test)], "");
    let facts = [r#"{"Weight (kg)": 5, "Zone": "far"}"#, r#"{"Weight (kg)": 5, "Zone": "home"}"#];
    assert_eq!(answers(&imported, &facts), ["Fee=13 Gross=26", "Fee=15 Gross=null"]);
    assert!(imported.0.run("test out").stdout.contains("2 cases: 2 passed"));

    let (folder, _) = import(
        &[GLOSSARY, ("Decision", decision), ("Rules", ROWS), ("Cap", cap), ("Test", &test.replace("26", "27"))],
        "",
    );
    assert!(folder.run("test out").stdout.contains("1 passed, 1 failed"));
}

#[test]
fn execute_runs_a_table_between_two_outputs_with_no_glossary_or_order_given() {
    let total = "Total\nU|Gross‖Due\n==\n1|> 10‖10\n2|<= 10‖Gross";
    let quote = "Quote\nU|Zone‖Fee|Execute|Gross\n==\n1|far‖4|Double|Fee + 1\n2|home‖3||Fee\n3|moon‖9|Double|Fee";
    let imported = import(&[("A", total), ("B", quote), ("C", "Double\nU‖Fee\n==\n1‖Fee * 2")], "");
    let facts = [r#"{"Zone": "far"}"#, r#"{"Zone": "home"}"#, r#"{"Zone": "moon"}"#];
    assert_eq!(answers(&imported, &facts), ["Due=9 Fee=8 Gross=9", "Due=3 Fee=3 Gross=3", "Due=10 Fee=18 Gross=18"]);
}

#[test]
fn several_hits_are_ranked_listed_or_summed() {
    for (letter, expected) in [("P", "Fee=9"), ("O", "Fee=[9,4]"), ("R", "Fee=[4,9]"), ("C+", "Fee=13")] {
        let table = format!("Postage\n{letter}|Weight (kg)‖Fee\n|‖9, 4\n==\n1|> 1‖4\n2|> 2‖9");
        assert_eq!(answers(&lone(&table), &[r#"{"Weight (kg)": 3}"#]), [expected]);
    }
}

#[test]
fn what_cannot_keep_its_meaning_is_refused_with_its_cell() {
    let executing = |title: &str| format!("Postage\nU|Zone‖Execute\n==\n1|home‖{title}");
    let cases = [
        (executing("Postage"), "cell C3: `Postage` runs itself"),
        (executing("Other"), "cell C3: no table is titled `Other`"),
        (executing("Zone"), "cell C3: `Zone` is a variable"),
        (ROWS.replace("|Zone", "|Zoen"), "cell C2: `Zoen` is not a variable of the workbook: did you mean `Zone`?"),
        (ROWS.replace("‖9", "‖free"), "cell D4: `Fee` is a string here, and a number elsewhere"),
        (ROWS.replace("‖9", "‖"), "cell D4: this output is empty"),
        (ROWS.replace(">= 2", "2-5"), "cell B5: pyDMNrules does not read `2-5` as a condition"),
        (ROWS.replace(">= 2", "≥ 2"), "cell B5: `≥ 2` cannot be read"),
        (ROWS.replace("* 3", "* rate"), "cell D5: "),
        (ROWS.replace("    ==\n", ""), "cell A3: this may be the first rule, or list the allowed values"),
        (
            format!("{ROWS}\n\n{}", ROWS.replace("Postage", "Old")),
            "cell A7: this table and `Postage` give the same output",
        ),
    ];
    for (table, message) in cases {
        assert_refused(lone(&table), &format!("sheet `Rules`, {message}"));
    }
}
