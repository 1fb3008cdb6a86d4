//! `spine import` of CSV files, as analysts keep them.

use std::fs;

use crate::support::{Folder, Run};

const CLEAN: &str = "Weight,Country,Since,Rate\n\
    < 2.5,\"DE, FR\",>= 2026-01-31,0.125\n\
    [2.5..1000],US,-,1\n";

pub fn import(name: &str, bytes: impl AsRef<[u8]>, options: &str) -> (Folder, Run) {
    let folder = Folder::new().with(name, bytes);
    let run = folder.run(format!("import {name} --out out {options}").trim_end());
    (folder, run)
}

/// The table from its `hit_policy` on.
#[track_caller]
pub fn written((folder, run): &(Folder, Run)) -> String {
    assert_eq!(run.exit, 0, "{}", run.stderr);
    let table = fs::read_to_string(folder.path("out/fees.dmn.yaml")).unwrap();
    table[table.find("hit_policy").unwrap()..].to_owned()
}

#[track_caller]
fn table(csv: impl AsRef<[u8]>, options: &str) -> String {
    written(&import("fees.csv", csv, options))
}

#[test]
fn a_sheet_compiles_decides_and_shows_its_gaps() {
    let (folder, run) = import("fees.csv", CLEAN, "");
    assert!(run.stderr.contains("[gap]") && run.stderr.contains(r#"`DE, FR` in B2 is "DE", "FR""#), "{}", run.stderr);
    assert_eq!(folder.run("check out").exit, 0);
    let folder =
        folder.with("f.csv", "Weight,Country,Since\n2.4,FR,2026-01-31\n2.5,US,2020-01-01\n2.4,FR,2026-01-30\n");
    let rows = folder.run("eval out/fees.dmn.yaml --input f.csv").lines();
    assert_eq!([&rows[0], &rows[1]].map(|row| row["outputs"]["Rate"].to_string()), ["0.125", "1"]);
    assert_eq!(rows[2]["error"]["code"], "no-match");
}

#[test]
fn the_way_a_sheet_is_saved_does_not_change_its_table() {
    let utf16: Vec<u8> = format!("\u{FEFF}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{FEFF}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        format!("Fees for 2026,,,\n,,,\n{}", CLEAN.replace('\n', "\n\n")),
        "sep=;\nWeight;Country;Since;Rate\n<2,5;DE, FR;≥ 31.01.2026;12,5 %\n2,5 – 1.000;US;;100%\n".to_owned(),
        "Weight\tCountry\tSince\tRate\nunder 2.5\tDE or FR\tfrom 1/31/2026\t12.5%\n2.5 to 1,000\tUS\tany\t100%"
            .to_owned(),
    ];
    let expected = table(CLEAN, "");
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(table(&bytes, ""), expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn what_could_mean_two_things_is_refused_with_its_cell() {
    let cases = [
        ("Sum;Fee\n< 1.234;5\n", "cell A2: `1.234` may have a thousands separator"),
        ("Day,Fee\n> 01/02/2026,5\n", "cell A2: `01/02/2026` may have the day or the month first"),
        ("Day,Fee\n> 31/01/26,5\n", "cell A2: `31/01/26` leaves out the century"),
        ("Class;Fee\n1,2;5\n", "cell A2: this may be one number or a list"),
        ("Age,Fee\n< 18,5\n>= 18,1O\n", "cell B3: `1O` cannot be read in a column of numbers"),
        ("Age,Rate\n< 18,5%\n>= 18,10\n", "cell B3: 10 stands among percentages"),
        ("Age,Fee\n\">= 10, < 20\",5\n", "cell A2: as alternatives these accept everything"),
        ("Min age,Fee\n18,5\n", "cell A2: `Min age` sounds like a limit"),
        ("Land,Fee\nDE/FR,5\n", "cell A2: `DE/FR` may be several values"),
        ("Day,Fee\nMon-Fri,5\n", "cell A2: `Mon-Fri` may be a range of words"),
        ("Grade,Fee\nA to C,5\n", "cell A2: `A to C` may be a range of words"),
        ("Land,Fee\n(blank),5\n", "cell A2: it is unclear what `(blank)` accepts"),
        ("Age;Fee\n< 18;($1,200.00)\n", "cell B2: `($1,200.00)` may be an amount"),
        ("Age;Fee\n< 18;5,- €\n", "cell B2: `5,- €` may be an amount"),
        ("Age,Fee\n< 18,#N/A\n", "cell B2: the cell holds the error `#N/A`"),
        ("Age,Fee\n< 18,4,50\n", "cell C2: the row has 3 cells, but the header has 2"),
        ("Age,Fee\n< 18,\"5\n>= 18,6\n", "cell B2: this quote is never closed"),
        ("Age,Fee\n< 18,FEEL: Age *\n", "cell B2: expected a value"),
        ("Hit policy:,FIRST,\nRule,Age,Fee\n2,-,6\n1,< 18,5\n", "cell A4: the rules are not in the order"),
        ("Hit policy: PRIORITY\nAge,Band\n< 18,low\n", "PRIORITY needs an order"),
        ("Age,Fee\n-,-\n< 18,5\n", "cell A2: this row tests nothing and gives nothing"),
        ("Sum,Fee\n\n\n< 1.500,5\n", "cell A4: `1.500` may have a thousands separator"),
        ("Sum,Fee\n< 1.234,\"4,50\"\n", "cell A2: `1.234` may have a thousands separator"),
        ("Age,Fee\n", "there are no rules"),
        ("", "found no header row"),
    ];
    for (csv, message) in cases {
        let (folder, run) = import("fees.csv", csv, "");
        run.assert_fails(2, message);
        assert!(!folder.path("out").exists());
    }
    import("fees.csv", b"Zone,Fee\nK\xF6ln,5\n", "").1.assert_fails(2, "the text is not UTF-8 at line 2, column 2");
}

#[test]
fn a_likely_reading_is_named_in_a_note() {
    let imported = import("fees.csv", "Land,Rate\nCôte\u{A0}d’Ivoire,1.125\n", "");
    assert!(written(&imported).contains("'\"Côte d’Ivoire\"'}\n    then: {Rate: 1.125}"));
    for note in ["points in `Rate` were read as decimal marks", "the very same characters"] {
        assert!(imported.1.stderr.contains(note), "{}", imported.1.stderr);
    }
}

#[test]
fn roles_and_types_follow_from_the_layout() {
    let cases = [
        ("F,in,out,out\n,Age,Band,Fee\n1,> 60,old,5\n2,-,young,6\n", "then: {Band: old, Fee: 5}"),
        ("Age,Decision,Fee\n> 60,refer,5\n", "then: {Decision: refer, Fee: 5}"),
        ("Age,Plan\n> 60,2E3\n", "{name: Plan, type: string"),
        ("Land,Fee\nNO,5\n", "{name: Land, type: string}"),
        ("Age,Fee\nnull,5\n> 60,6\n", "{name: Age, type: number, optional: true}"),
    ];
    cases.iter().for_each(|(csv, part)| assert!(table(csv, "").contains(part), "{csv}"));
}

#[test]
fn a_column_of_feel_takes_its_type_from_its_cells() {
    let cases = [
        (r#""A", "B""#, "string}"),
        ("string length(?) > 3", "string}"),
        (r#"> date("2027-01-31")"#, "date}"),
        ("not(true)", "boolean}"),
        (r#"< duration("P1Y")"#, "months}"),
        ("list contains(?, 7)", "list, items: number}"),
        ("> 2 * 3", "number}"),
    ];
    for (feel, ty) in cases {
        let found = table(format!("Code\tNote\tLate\nFEEL: {feel}\t\tFEEL: 1 > 2\n"), "");
        assert!(found.contains(&format!("{{name: Code, type: {ty}")) && found.contains("{name: Late}"), "{found}");
    }
}

#[test]
fn a_row_that_may_head_a_second_table_of_words_is_refused() {
    let csv = |below: &str| format!("Country,Zone\nDE,near\nUS,far\n\n{below}");
    let (_, run) = import("fees.csv", csv("Product,Class\nbook,light\n"), "");
    run.assert_fails(2, "cell A5: this row may head a second table");
    assert!(table(csv("FR,near\nJP,far\n"), "").contains(r#"{Country: '"JP"'}"#));
}

#[test]
fn options_settle_what_a_sheet_leaves_open() {
    let csv = "Sum;Day;Band;Fee\n< 1.234;> 01/02/2026;low;5\n;;high;6\n";
    let found =
        table(csv, "--decimal comma --date-order dmy --outputs Band,Fee --hit-policy priority --priority high,low");
    for part in
        ["PRIORITY", "values: [high, low]", r#"{Sum: "< 1234", Day: '> date("2026-02-01")'}"#, "{Band: low, Fee: 5}"]
    {
        assert!(found.contains(part), "{part} is not in {found}");
    }
}

#[test]
fn codes_quoted_text_notes_and_the_default_are_kept() {
    let csv = "Postcode,Country,Fee,Note\n01067,\"\"\"Korea, Republic of\"\"\",4.50,See: part #3\n10115,<> DE,5,\notherwise,,9,\n";
    let found = table(csv, "");
    let first = r#"{Postcode: '"01067"', Country: '"Korea, Republic of"'}"#;
    for part in [first, "{Fee: 4.50}", r#"annotation: "See: part #3""#, r#"'not("DE")'"#, "default: {Fee: 9}"] {
        assert!(found.contains(part), "{part} is not in {found}");
    }
}

#[test]
fn an_import_overwrites_only_when_forced() {
    let (folder, _) = import("fees.csv", CLEAN, "");
    let folder = folder.with("out/fees.dmn.yaml", "mine");
    folder.run("import fees.csv --out out").assert_fails(2, "add --force");
    assert_eq!(fs::read_to_string(folder.path("out/fees.dmn.yaml")).unwrap(), "mine");
    let run = folder.run("import fees.csv --out out --force");
    assert_eq!(written(&(folder, run)), table(CLEAN, ""));
}
