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
        assert!(imported.1.stderr.contains("an empty cell is no rule"), "{}", imported.1.stderr);
    }
    assert_refused(import(&[("Rates", merged)], ""), "pass `--across` and a name for each row of its headings");
}

#[test]
fn a_sheet_in_doubt_is_refused_with_the_option_that_settles_it() {
    let cases = [
        ("Weight,Zone 1,Zone 2\n< 1,5,6\n>= 1,7,8\n", "cell A1: this may be a cross table: if so, pass `--across`"),
        ("Weight,North,South\n< 1,5,6\n1 to 2,7,8\n> 2,9,9\n", "cell A1: this may be a cross table"),
        ("Age,low,high\n< 25,refer,decline\n>= 25,accept,refer\n", "cell A1: this may be a cross table"),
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
        ("< 1,5,n/a\n", "cell C2: `n/a` cannot be read in a column of numbers"),
        ("< 1,5,6\n< 1,7,8\n", "cell A3: the cross table has this heading twice"),
        ("< 1,5,6\n,7,8\n", "cell A3: this heading is empty"),
        ("< 1,5,6,7\n", "cell D2: `7` has no heading above it"),
        ("< 1,5,6\n>= 1,7,FEEL: Weight *\n", "cell C3: expected a value"),
    ];
    for (body, message) in cases {
        assert_refused(of_csv(&format!("Weight \\ Zone,A,B\n{body}"), ""), message);
    }
    let (_, run) = of_csv("Weight \\ Zone,A,B\n<= 1,5,6\n<= 2,7,8\n", "");
    assert!(run.stderr.contains("rule 2 is cell C2, rule 4 is cell C3"), "{}", run.stderr);
}
