use super::matching;
use crate::diagnostic::Diagnostics;
use crate::document::Node;
use crate::json;
use crate::schema::SchemaFile;

fn spellings(schema: &str, names: &[&str], starts: &[&str]) -> Option<Vec<String>> {
    let document = Node::from_json(json::parse(schema).unwrap().root(), 0);
    SchemaFile::check("s", &document, &mut Diagnostics::default()).unwrap().spellings(names, starts)
}

fn of_string(keywords: &str, starts: &[&str]) -> Vec<String> {
    spellings(&format!(r#"{{"type": "string", {keywords}}}"#), &[], starts).unwrap()
}

#[test]
fn a_start_is_completed_with_each_kind_of_character() {
    let postcode = r#""pattern": "^[A-Z]{1,2}[0-9][A-Z0-9]? [0-9][A-Z]{2}$""#;
    assert_eq!(of_string(postcode, &["E", "EC", "e", "N1 9GU"]), ["A1 1AA", "E1 1AA", "EA1 1AA", "EC1 1AA", "N1 9GU"]);
    assert_eq!(of_string(r#""pattern": "-\\d$""#, &["x"]), ["-1", "a-1", "x-1", "xa-1"]);
}

#[test]
fn lengths_are_kept() {
    assert_eq!(of_string(r#""minLength": 3, "maxLength": 3"#, &["x", "long"]), ["aaa", "Aaa", "xaa", "xAa"]);
    assert_eq!(of_string(r#""minLength": 5, "pattern": "^(ab)+$""#, &[]), ["ababab"]);
    assert_eq!(of_string(r#""maxLength": 0"#, &["x"]), [""]);
}

#[test]
fn formats_follow_their_examples() {
    assert_eq!(of_string(r#""format": "email""#, &["bob@"])[..2], ["name@example.com", "bob@example.com"]);
    assert_eq!(of_string(r#""format": "uri""#, &["ftp://"])[1..3], ["ftp://", "ftp://example.com/"]);
    assert_eq!(of_string(r#""format": "uuid""#, &["ab"])[1], "ab000000-0000-4000-8000-000000000000");
}

#[test]
fn look_arounds_are_met() {
    assert_eq!(of_string(r#""pattern": "^(?!a)[a-zA-Z]{2}$""#, &[]), ["Aa"]);
    assert_eq!(of_string(r#""pattern": "^(?=.*[A-Z])(?=.*\\d).{8,}$""#, &[])[0], "aA1aA1aA");
}

#[test]
fn names_pass_through_lists_references_and_unions() {
    let schema = r##"{
        "$defs": {"code": {"type": "string", "pattern": "^C\\d$"}},
        "type": "object",
        "properties": {
            "note": {"type": "string"},
            "parts": {"type": "array", "items": {"oneOf": [
                {"type": "object", "properties": {"kind": {"const": "a"}}},
                {"type": "object", "properties": {
                    "kind": {"const": "b"},
                    "code": {"anyOf": [{"allOf": [{"$ref": "#/$defs/code"}]}, {"type": "null"}]}
                }}
            ]}}
        }
    }"##;
    assert_eq!(spellings(schema, &["parts", "code"], &["C7"]).unwrap(), ["C1", "C7"]);
    assert_eq!(spellings(schema, &["note"], &["x"]), None);
    assert_eq!(spellings(schema, &["absent"], &[]), None);
}

#[test]
fn what_is_too_large_or_impossible_has_no_examples() {
    assert!(of_string(r#""minLength": 1000000000"#, &["x"]).is_empty());
    assert!(of_string(r#""pattern": "^a{3}$", "maxLength": 2"#, &["a"]).is_empty());
    assert!(matching("((a{1000}){1000}){1000}").is_empty());
}

#[test]
fn matches_cover_alternatives_and_the_first_class() {
    assert_eq!(matching("^[BM][0-9]"), ["B1", "M1"]);
    assert_eq!(matching("^(cat|dog)s?$"), ["cat", "dog"]);
    assert_eq!(matching("ab|cd|ef|gh|ij"), ["ab", "cd", "ef", "gh"]);
    assert_eq!(matching(r"^\d{3}$"), ["111", "911", "011"]);
    assert!(matching("(").is_empty());
    assert!(matching(r"a\bb").is_empty());
}
