//! Every kind of file, in the encodings and line endings that editors save.

use crate::support::{FACTS, Folder, SCHEMA, TABLE, VERDICT};

fn saved(text: &str) -> Vec<Vec<u8>> {
    let crlf = text.replace('\n', "\r\n");
    let marked = format!("\u{FEFF}{crlf}");
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    vec![
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
        format!("\n\n{text}\n\n").into(),
        crlf.into(),
        marked.into(),
    ]
}

#[test]
fn each_gives_the_verdict_of_the_clean_file() {
    let files = [
        ("t.dmn.yaml", TABLE, "facts.json"),
        ("order.json", SCHEMA, "facts.json"),
        ("facts.json", FACTS, "facts.json"),
        ("ROWS.JSONL", FACTS, "ROWS.JSONL"),
        ("Rows.CSV", "weight,zone\n1.5,home\n", "Rows.CSV"),
        ("export.txt", "weight\tzone\n1.5\thome\n", "export.txt"),
    ];
    for (name, text, input) in files {
        for (form, bytes) in saved(text).into_iter().enumerate() {
            let run = Folder::new().with(name, bytes).eval(input);
            assert_eq!((&*run.stdout, &*run.stderr), (VERDICT, ""), "{name} in form {form}");
        }
    }
}

#[test]
fn positions_do_not_depend_on_how_a_table_is_saved() {
    for bytes in saved(&TABLE.replace("zone: abroad", "zone: abraod")).into_iter().filter(|bytes| bytes[0] != b'\n') {
        assert_eq!(Folder::new().table(bytes).findings(), ["unknown-value 13:35"]);
    }
}

#[test]
fn a_legacy_encoding_is_named_and_never_guessed() {
    let latin1 = |text: &str| text.chars().map(|c| c as u8).collect::<Vec<_>>();
    assert_eq!(Folder::new().table(latin1(TABLE)).findings(), ["encoding 12:76"]);
    let facts = latin1(&FACTS.replace("\"kg\"", "\"coupon\": \"é\", \"kg\""));
    Folder::new().with("facts.json", facts).eval("facts.json").assert_fails(2, "save the file as UTF-8");
    let run = Folder::new().with("rows.csv", latin1("weight,zone,coupon\n1,home,é\n")).eval("rows.csv");
    assert!(run.exit == 2 && run.stdout.contains("/order/coupon: the text is not UTF-8"), "{run:?}");
}
