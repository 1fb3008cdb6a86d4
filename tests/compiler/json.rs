//! The JSON parser, against serde_json.

use serde_json::Value;
use spine_core::json::{self, Json, Kind};
use spine_random::Rng;

use crate::mutation::mutated;

const SAMPLES: [&str; 4] = [
    r#"{"a": [1, -0.5, 2e3, 1E-2, true, false, null], "b": {"": "x\n\"\\\/\u00e9\ud83d\ude00"}, "é": []}"#,
    r#" [[], {}, [{"key": 0, "kez": -0}], "a string that is longer than sixteen bytes"] "#,
    "\t\r\n12.50",
    r#""\b\f\r\t""#,
];
const PIECES: [&str; 22] = [
    "\"", "\\", "\\u", "d800", ",", ":", "[", "]", "{", "}", "0", "-", "+", ".", "e", " ", "\n", "\u{1}", "\u{7F}",
    "\u{A0}", "null", "\"a\":1,",
];

fn as_value(json: Json<'_>) -> Value {
    match json.kind() {
        Kind::Null => Value::Null,
        Kind::Boolean => json.as_bool().into(),
        Kind::Number => Value::Number(json.source().parse().unwrap()),
        Kind::String => json.string().into(),
        Kind::Array => json.items().map(as_value).collect(),
        Kind::Object => json.members().map(|(key, value)| (key.string(), as_value(value))).collect(),
    }
}

#[test]
fn both_parsers_accept_the_same_texts_with_the_same_values() {
    let (rng, mut accepted) = (&mut Rng(5), 0);
    for turn in 0..40_000 {
        let text = mutated(rng, SAMPLES[turn % SAMPLES.len()], &PIECES);
        let theirs = serde_json::from_str::<Value>(&text);
        // serde_json refuses what no float can hold, though it is JSON.
        if !theirs.as_ref().is_err_and(|error| error.to_string().starts_with("number out of range")) {
            accepted += usize::from(theirs.is_ok());
            assert_eq!(json::parse(&text).ok().map(|tape| as_value(tape.root())), theirs.ok(), "{text:?}");
        }
    }
    assert!(accepted > 4000);
}

#[test]
fn a_repeated_key_is_found_however_it_is_spelt() {
    let many: String = (0..40).map(|at| format!(r#""key{at}":0,"#)).collect();
    for before in ["", r#""b":0,"#, &many] {
        for (first, second) in [("a", "a"), ("a", r"\u0061"), (r"\u0061", "a"), ("", "")] {
            let text = format!(r#"[{{"{first}":1,{before}"{second}":2}}]"#);
            assert_eq!(json::parse(&text).unwrap().duplicates(), [text.len() - second.len() - 6], "{text}");
        }
    }
}

#[test]
fn strings_are_escaped_as_serde_json_escapes_them() {
    let text: String = ('\0'..='\u{FF}').chain(['\u{2028}', '😀']).collect();
    assert_eq!(json::quoted(&text), Value::from(text).to_string());
}
