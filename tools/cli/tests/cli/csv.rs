//! `spine eval` on CSV, as spreadsheets save it.

use crate::support::{Folder, Run, TABLE};

fn eval(csv: &str, options: &str) -> Run {
    Folder::new().with("rows.csv", csv).eval(&format!("rows.csv{options}"))
}

#[test]
fn every_layout_gives_the_same_verdicts() {
    let layouts = [
        "order.kg,order.zone\n1.5,home\n40.5,abroad\n",
        "zone,weight\nhome,1.5\nabroad,40.5",
        "Order KG , ZONE\n 1.5 , home \n40.5,abroad\n",
        "weight;zone\r\n1,5;home\r\n40,5;abroad\r\n",
        "sep=;\nweight;zone\n1,5;home\n40,5;abroad\n",
        "weight\tzone\r1.5\thome\r40.5\tabroad\r",
        "Parcels by weight,,\n\nweight,zone,\n1.5,home,\n,,\n\n40.5,abroad,\n,,\n",
        "weight,order.kg,zone\n99,1.5,home\n99,40.5,abroad\n",
        "id,weight,note,zone\n1,\"1.5\",\"a, \"\"b\"\"\nc\",home\n2,4.05E+01,,abroad\n",
    ];
    for csv in layouts {
        let run = eval(csv, "");
        assert_eq!((run.exit, run.fees()), (0, vec!["4.5".to_owned(), "32.4".to_owned()]), "{csv:?}: {run:?}");
    }
}

#[test]
fn a_possible_thousands_separator_is_never_guessed() {
    for (csv, point, comma) in [
        ("weight;zone\n1.000;home\n", "4.5", "800"),
        ("weight\tzone\n1.000\thome\n", "4.5", "800"),
        ("weight,zone\n\"1,000\",home\n", "800", "4.5"),
    ] {
        let run = eval(csv, "");
        assert!(
            run.exit == 2 && run.stdout.contains("line 2: /order/kg: `1") && run.stdout.contains("--decimal"),
            "{run:?}"
        );
        assert_eq!(eval(csv, " --decimal point").fees(), [point]);
        assert_eq!(eval(csv, " --decimal comma").fees(), [comma]);
    }
}

#[test]
fn one_decimal_comma_puts_every_point_in_doubt() {
    assert_eq!(eval("weight\tzone\n1.500\thome\n2.5\thome\n", "").fees(), ["4.5", "4.5"]);
    assert_eq!(eval("weight\tzone\n1.500\thome\n2,5\thome\n", "").fees(), ["invalid-facts", "4.5"]);
    let late = eval(&format!("weight\tzone\n{}2,5\thome\n", "1.500\thome\n".repeat(30_000)), "");
    assert!(late.exit == 2 && late.stdout.contains("line 30002: /order/kg: `2,5` has another decimal mark"));
}

#[test]
fn a_row_of_the_wrong_width_fails_alone() {
    let run = eval("weight,zone\n40,5,home\n1,home\n", "");
    assert_eq!(run.fees(), ["invalid-facts", "4.5"]);
    assert!(run.stdout.contains("line 2: the row has 3 cells, but the header has 2"), "{run:?}");
}

#[test]
fn an_empty_cell_is_null_only_where_that_is_allowed() {
    let folder = Folder::new().table(TABLE.replace("zone: home", "zone: home, coupon: null"));
    let run = folder.with("rows.csv", "weight,zone,coupon\n1,home,\n1,home,X\n,home,\n").eval("rows.csv");
    assert_eq!(run.fees(), ["4.5", "no-match", "invalid-facts"]);
}

#[test]
fn a_faulty_header_is_refused_before_any_row() {
    eval("weight,zone,cupon\n1,home,X\n", "")
        .assert_fails(2, "the header `cupon` is not a fact: did you mean `order.coupon`?");
    eval("weight\n1\n", "").assert_fails(2, "the header has no column for `order.zone`");
    eval("weight,Order KG,zone\n1,2,home\n", "").assert_fails(2, "`order.kg` twice, as `weight` and `Order KG`");
    eval("weight,zone,old.order.coupon\n1,home,X\n", "").assert_fails(2, "did you mean `order.coupon`?");
    eval("", "").assert_fails(2, "the file is empty");
    eval("PK\x03\x04", "").assert_fails(2, "save it as CSV");
}

/// Gives a fee of 1 for `KP`, and otherwise the optional count or 0.
fn by_country(csv: &str) -> Run {
    let table = "id: t\nversion: 1\ninputs: [{name: country, type: string}, {name: count, type: integer, optional: true}]\n\
        outputs: [{name: fee}]\nrules: [{when: {country: '\"KP\"'}, then: {fee: 1}}]\n\
        default: {fee: {expression: if count = null then 0 else count}}\n";
    Folder::new().table(table).with("rows.csv", csv).eval("rows.csv")
}

#[test]
fn a_header_of_one_fact_is_found_by_its_own_delimiter_and_below_a_title() {
    let layouts = ["country;;\nKP;;\n", "\tcountry\n0\tKP\n", "#;Country\n1;KP\n", "Country\n\nid,country\n1,KP\n"];
    for csv in layouts {
        assert_eq!(by_country(csv).fees(), ["1"], "{csv:?}");
    }
    by_country("Country:,all\n\nid,country\n1,KP\n").assert_fails(2, "line 1 or line 3 may be the header");
}

#[test]
fn three_noughts_in_an_integer_are_not_taken_for_decimals() {
    assert!(by_country("country;count\nDE;2,000\n").stdout.contains("`2,000` may have a thousands separator"));
}

#[test]
fn a_value_that_is_cut_in_two_is_seen_though_the_last_cell_is_empty() {
    let run = eval("zone,weight,note\nhome,1,500,\nhome,1,\n", "");
    assert_eq!(run.fees(), ["invalid-facts", "4.5"]);
    assert!(run.stdout.contains("line 2: the row has 4 cells, but the header has 3"), "{run:?}");
}

#[test]
fn two_stray_quotes_do_not_swallow_the_rows_between() {
    let run = eval("note,weight,zone,size\n\"urgent,1,home,\n,1,home,\n,1,home,12\"\n,1,home,\n", "");
    assert_eq!(run.fees(), ["invalid-facts", "4.5", "4.5", "4.5"]);
}

/// What a fact of this type is read as in each row, or the error's message.
fn seen(ty: &str, cells: &[&str], options: &str) -> Vec<String> {
    let table =
        format!("id: t\nversion: 1\ninputs: [{{name: x, type: {ty}}}]\noutputs: [{{name: seen, expression: x}}]\n");
    let csv = format!("x\tref\n{}", cells.iter().map(|cell| format!("{cell}\ta\n")).collect::<String>());
    let rows = Folder::new().table(table).with("rows.csv", csv).eval(&format!("rows.csv{options}")).lines();
    let value = |row: &serde_json::Value| row["outputs"]["seen"].to_string().replace('"', "");
    rows.iter().map(|row| row["error"]["message"].as_str().map_or_else(|| value(row), str::to_owned)).collect()
}

#[test]
fn facts_and_sheets_read_the_same_numbers_and_dates() {
    let cases: [(&str, [&str; 2], &str, [&str; 2]); 10] = [
        ("number", ["1,300.75", "1,500"], "", ["1300.75", "1500"]),
        ("number", ["1.300,75", "1.500"], "", ["1300.75", "1500"]),
        ("number", ["1 300,75", "−1\u{202F}000"], "", ["1300.75", "-1000"]),
        ("number", ["1'300.75", "$５"], "", ["1300.75", "5"]),
        ("number", ["12,5 %", "100%"], "", ["0.125", "1"]),
        ("number", ["1.500 €", "2"], " --decimal comma", ["1500", "2"]),
        ("date", ["25.01.2027", "1 Feb 2027"], "", ["2027-01-25", "2027-02-01"]),
        ("date", ["2/1/2027", "1/25/2027"], "", ["2027-02-01", "2027-01-25"]),
        ("date", ["2/1/2027", "2027-01-25 00:00:00"], " --date-order dmy", ["2027-01-02", "2027-01-25"]),
        ("time", ["8:30", "5:30 pm"], "", ["08:30:00", "17:30:00"]),
    ];
    for (ty, cells, options, values) in cases {
        assert_eq!(seen(ty, &cells, options), values);
        let sheet = format!("Key\tx ({ty})\na\t{}\nb\t{}\n", cells[0], cells[1]);
        let table = crate::sheets::written(&crate::sheets::import("fees.csv", sheet, options.trim())).replace('"', "");
        assert!(values.iter().all(|value| table.contains(&format!("{{x: {value}}}"))), "{table}");
    }
    assert_eq!(seen("date-time", &["25.01.2027 14:30"], ""), ["2027-01-25T14:30:00"]);
}

#[test]
fn a_fact_that_could_be_two_values_fails_its_row() {
    let cases = [
        ("date", ["2027-01-01", "01/02/2027"], "may have the day or the month first: pass `--date-order dmy`"),
        ("date", ["2027-01-01", "25.01.27"], "leaves out the century"),
        ("date-time", ["2027-01-01T00:00:00", "01/02/2027 9:00"], "may have the day or the month first"),
        ("number", ["5 €", "$5"], "the column mixes € and $"),
        ("number", ["5%", "10"], "10 stands among percentages"),
        ("number", ["5", "1 30"], "is not a plain number"),
    ];
    for (ty, cells, message) in cases {
        let rows = seen(ty, &cells, "");
        assert!(
            !rows[0].starts_with("line") && rows[1].starts_with("line 3: /x: ") && rows[1].contains(message),
            "{rows:?}"
        );
    }
    assert!(seen("date", &["25/01/2027", "01/25/2027", "01/02/2027"], "")[2].contains("--date-order"));
}

#[test]
fn a_cell_past_the_first_rows_settles_nothing_on_any_number_of_threads() {
    let mut cells = vec!["01/02/2027"; 30_000];
    cells[25_000] = "25/01/2027";
    let rows = seen("date", &cells, " --jobs 1");
    assert_eq!(rows.iter().filter(|row| !row.contains("--date-order")).collect::<Vec<_>>(), ["2027-01-25"]);
    assert_eq!(seen("date", &cells, " --jobs 3"), rows);
}
