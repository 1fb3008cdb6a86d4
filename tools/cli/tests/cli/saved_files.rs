//! Every kind of file, in the encodings and line endings that editors save.

use crate::support::{FACTS, Folder, SCHEMA, TABLE, VERDICT};

/// Each file's name and text, and the facts to evaluate with it.
const FILES: [(&str, &str, &str); 6] = [
    ("t.dmn.yaml", TABLE, "facts.json"),
    ("order.json", SCHEMA, "facts.json"),
    ("facts.json", FACTS, "facts.json"),
    ("ROWS.JSONL", FACTS, "ROWS.JSONL"),
    ("Rows.CSV", "weight,zone\n1.5,home\n", "Rows.CSV"),
    ("export.txt", "weight\tzone\n1.5\thome\n", "export.txt"),
];

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn saved(text: &str) -> Vec<Vec<u8>> {
    let crlf = text.replace('\n', "\r\n");
    let marked = format!("\u{FEFF}{crlf}");
    vec![
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        format!("\n\n{text}\n\n").into(),
        crlf.into(),
        marked.into(),
    ]
}

#[test]
fn each_gives_the_verdict_of_the_clean_file() {
    for (name, text, input) in FILES {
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

#[test]
fn utf16_with_no_mark_is_refused_with_its_place_and_the_fix() {
    for (name, text, input) in FILES {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let run = Folder::new().with(name, utf16(text, order)).eval(input);
            let said = format!("{}{}", run.stdout, run.stderr);
            assert!(run.exit == 2 && !run.stdout.contains("outputs"), "{name}: {run:?}");
            assert!(said.contains("the text is not UTF-8") && said.contains("save the file as UTF-8"), "{said}");
            assert!(said.contains("line 1") || said.contains(&format!("{name}:1:")), "{said}");
        }
    }
}
