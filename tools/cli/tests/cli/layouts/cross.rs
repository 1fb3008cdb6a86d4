//! Cross tables.

use super::*;
use crate::sheets::written;

fn of_csv(csv: &str, options: &str) -> (Folder, Run) {
    crate::sheets::import("fees.csv", csv, options)
}

#[test]
fn every_way_of_naming_the_inputs_gives_the_table_of_the_same_rules() {
    let rules = "Weight,Zone,Fee\n< 1,A,5\n< 1,B,6\n< 1,C,7\n>= 1,A,7.5\n>= 1,B,8\n>= 1,C,9\n";
    let expected = written(&of_csv(rules, ""));
    let body = "< 1,5,6,7\n>= 1,7.5,8,9\n";
    let tops = [
        ("Weight \\ Zone,A,B,C\n", "--outputs Fee"),
        ("Fee\n\nWeight ↓ / Zone →,A,B,C\n", ""),
        ("Fee (output),,,\n,Zone,,\nWeight,A,B,C\n", ""),
        ("Owner,Ada\nWeight \\ Zone,A,B,C\n", "--outputs Fee"),
        ("Zone,A,B,C\nWeight,,,\n", "--outputs Fee"),
        ("Weight,A,B,C\n", "--across Zone --outputs Fee"),
        ("Rates for 2027\n,A,B,C\n", "--down Weight --across Zone --outputs Fee"),
    ];
    for (top, options) in tops {
        assert_eq!(written(&of_csv(&format!("{top}{body}Prices include tax\n"), options)), expected, "{top}");
    }
    let pictures = [
        "Fee\n\nWeight|Zone|<|<\n^|A|B|C\n< 1|5|6|7\n>= 1|7.5|8|9",
        "Fee|<|Zone|<|<\n^|^|A|B|C\nWeight|< 1|5|6|7\n^|>= 1|7.5|8|9",
    ];
    for picture in pictures {
        assert_eq!(written(&import(&[("Rates", picture)], "")), expected, "{picture}");
    }
}

#[test]
fn headings_may_have_levels_that_are_merged_or_were() {
    let facts = [
        r#"{"Size": "S", "Weight": 2, "Zone": "B", "Service": "fast"}"#,
        r#"{"Size": "L", "Weight": 0, "Zone": "A", "Service": "fast"}"#,
        r#"{"Size": "L", "Weight": 0, "Zone": "B", "Service": "fast"}"#,
    ];
    let body = "S,< 1,1,2,3,4\n,>= 1,5,6,7,8\nL,-,9,10,11,\n";
    let merged = "||A|<|B|<\nSize|Weight|slow|fast|slow|fast\nS|< 1|1|2|3|4\n^|>= 1|5|6|7|8\nL|-|9|10|11";
    let imports = [
        of_csv(&format!(",Zone,A,,B,\n,Service,slow,fast,slow,fast\nSize,Weight,,,,\n{body}"), ""),
        of_csv(&format!(",,A,,B,\nSize,Weight,slow,fast,slow,fast\n{body}"), "--across Zone,Service"),
        import(&[("Rates", merged)], "--across Zone,Service"),
        import(&[("Rates", &format!("||Zone, Service|<|<|<\n{merged}"))], ""),
    ];
    for imported in imports {
        assert_eq!(answers(&imported, &facts), ["Value=8", "Value=10", "no-match"]);
        assert!(imported.1.stderr.contains("is empty or `n/a` is no rule"), "{}", imported.1.stderr);
    }
    assert_refused(import(&[("Rates", merged)], ""), "pass `--across` and a name for each row of its headings");
}

#[test]
fn a_sheet_in_doubt_is_refused_with_the_option_that_settles_it() {
    let cases = [
        ("Weight,Zone 1,Zone 2\n< 1,5,6\n>= 1,7,8\n", "cell A1: this may be a cross table: if so, pass `--across`"),
        ("Weight,North,South\n< 1,5,6\n1 to 2,7,8\n> 2,9,9\n", "cell A1: this may be a cross table"),
        ("Age,low,high\n< 25,refer,decline\n>= 25,accept,refer\n", "cell A1: this may be a cross table"),
        ("Weight,Zone 1,Zone 2,Notes\n< 1,5,n/a,Letters\n>= 1,7,8,\n", "cell A1: this may be a cross table"),
        ("Country / Region,Fee,Tax,Duty\nDE,5,6,7\nFR,7,8,9\n", "cell A1: this may be a cross table"),
        ("Zone,up to 1 kg,over 1 kg\nA,5,6\nB,7,8\n", "does not name what is along its top: pass `--across`"),
        ("Zone,< 1,>= 1\nA,5,6\nB,7,8\n", "does not name what is along its top: pass `--across`"),
        (",A,B\n< 1,5,6\n>= 1,7,8\n", "does not name its inputs: pass `--down` and `--across`"),
    ];
    for (csv, message) in cases {
        assert_refused(of_csv(csv, ""), message);
    }
    assert_refused(of_csv(cases[1].0, "--across Zone,Service"), "cell A2: this row may hold values");
    assert!(written(&of_csv(cases[0].0, "--outputs Zone1,Zone2")).contains("then: {Zone 1: 5, Zone 2: 6}"));
}

#[test]
fn faults_and_findings_name_the_cells_of_the_sheet() {
    let cases = [
        ("< 1,5,POA\n", "cell C2: `POA` cannot be read in a column of numbers"),
        ("up to 500 g,,\nup to 2 kg,5,6\n", "cell A3: the cells of `Weight` mix g and kg"),
        ("light,5,6\nheavy,7,8\nTotal,12,14\n", "cell A4: this may head totals"),
        ("light,5,6\nheavy,7,8\n\nMinimum charge,4\n", "cell A5: this row may be a remark"),
        ("light,5,6\n\nExpress\nheavy,7,8\n", "cell A4: this may be a title inside the table"),
        ("light,5,6\n\nWeight \\ Zone,1,2\nheavy,7,8\n", "cell A4: a second table may start here"),
        ("not(light),5,6\notherwise,7,8\n", "cell A3: `otherwise` stands beside a negation"),
        ("< 1,5,6\n< 1,7,8\n", "cell A3: the cross table has this heading twice"),
        ("< 1,5,6\n,7,8\n", "cell A3: this heading is empty"),
        ("< 1,5,6,7\n", "cell D2: `7` has no heading above it"),
        ("< 1,5,6\n>= 1,7,FEEL: Weight *\n", "cell C3: expected a value"),
    ];
    for (body, message) in cases {
        assert_refused(of_csv(&format!("Weight \\ Zone,A,B\n{body}"), ""), message);
    }
    let (_, run) = of_csv("Weight \\ Zone,A,B\n0-1,5,6\n1-2,7,8\n", "");
    assert!(run.stderr.contains("rule 2 is cell C2, rule 4 is cell C3"), "{}", run.stderr);
}

/// The answers of a card from `Weight` and `Zone`.
#[track_caller]
fn fees(imported: &(Folder, Run), parcels: &[(f64, &str)]) -> Vec<String> {
    let facts: Vec<_> = parcels.iter().map(|(kg, zone)| format!(r#"{{"Weight": {kg}, "Zone": "{zone}"}}"#)).collect();
    answers(imported, &facts.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn a_series_of_limits_is_a_series_of_bands_even_where_one_has_no_value() {
    let parcels = [(1.0, "A"), (1.5, "A"), (5.0, "B"), (7.0, "A"), (10.0, "A"), (11.0, "A")];
    let rising = "Weight \\ Zone,A,B\nup to 1 kg,1,2\nup to 5kg,3,n/a\nunder 7 kg,,\nup to 10 kg,7,8\nover 10 kg,9,9\n";
    let expected = ["Value=1", "Value=3", "no-match", "Value=7", "Value=7", "Value=9"];
    assert_eq!(fees(&of_csv(rising, ""), &parcels), expected);
    assert_eq!(fees(&of_csv(rising, ""), &[(6.0, "A")]), ["no-match"]);
    assert_eq!(fees(&of_csv(rising, "--hit-policy first"), &[(6.0, "A")]), ["Value=7"]);

    let expected = ["Value=1", "Value=3", "Value=4", "Value=3", "no-match", "no-match"];
    let side = "Weight \\ Zone,A,B\n0+,1,2\nover 1,3,4\nfrom 10,,\n";
    let top = "Zone \\ Weight,10+,> 1,0+\nA,,3,1\nB,,4,2\n";
    for card in [side, top] {
        assert_eq!(fees(&of_csv(card, ""), &parcels), expected, "{card}");
    }
    let (_, run) = of_csv("Weight \\ Zone,A,B\n< 5,1,2\n< 1,3,4\n< 9,5,6\n", "");
    assert!(run.stderr.contains("[overlap]"), "{}", run.stderr);
}

#[test]
fn otherwise_merged_values_and_a_column_of_notes_keep_their_meaning() {
    let card = "Weight \\ Zone|A|B|otherwise|Notes\n0-1 kg|1||3|Letters\n2 to 5 kg|4|5|6\notherwise|^|^|^";
    let imported = import(&[("Rates", card)], "");
    let parcels = [(1.0, "B"), (1.0, "C"), (1.0, "Notes"), (1.5, "A"), (9.0, "C")];
    assert_eq!(fees(&imported, &parcels), ["no-match", "Value=3", "Value=3", "Value=4", "Value=6"]);
    assert!(written(&imported).contains("annotation: Letters"));
}

#[test]
fn a_typed_unit_is_read_only_if_the_whole_column_agrees() {
    let column =
        |heading: &str, cells: [&str; 2]| of_csv(&format!("{heading},Fee\n{},1\n{},2\n", cells[0], cells[1]), "");
    let plain = written(&column("Age", ["1-25", "26+"]));
    for cells in [["1-25 years", "26+ yrs"], ["1 year to 25 years", "26 years or older"]] {
        assert_eq!(written(&column("Age", cells)), plain);
    }
    assert_refused(column("Age", ["under 6 months", "1 year+"]), "cell A3: the cells of `Age` mix month and year");
    assert_refused(column("Price", ["< 50 cents", "> $1"]), "cell A2: the cells of `Price` mix cent and $");
    assert_refused(column("Weight (g)", ["< 1 kg", "1 kg+"]), "cell A2: the unit is kg here, and g in the heading");
    for cell in ["under 5 k", "2 m", "5G", "3 thousands", "1 kg 200"] {
        assert_refused(column("Size", [cell, cell]), "cannot be read as a number or a range");
    }
}
