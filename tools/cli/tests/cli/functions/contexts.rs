//! The functions of contexts, arguments by name, and `instance of`.

use super::{assert_answers, assert_refusals};
use crate::support::Folder;

#[test]
fn contexts_are_read_and_built() {
    assert_answers(&[
        (
            r#"for k in ["a", "b", "c", "d", "bb", ""] return get value({d: 4, b: 2, a: 1, c: null}, k)"#,
            "[1,2,null,4,null,null]",
        ),
        (r#"get value({a: 1, b: "x"}, "b")"#, r#""x""#),
        ("get entries({b: null, a: 1})", r#"[{"key":"a","value":1},{"key":"b","value":null}]"#),
        ("count(get entries({}))", "0"),
        (r#"{a: {b: 1}, c: context put(a, "b", "x")}"#, r#"{"a":{"b":1},"c":{"b":"x"}}"#),
        (
            r#"context put({x: {y: {z: 1}, w: 2}}, ["x", "y", "v"], {p: 3, q: p}.q)"#,
            r#"{"x":{"w":2,"y":{"v":3,"z":1}}}"#,
        ),
        ("context merge({a: 1, b: a}, {a: 2}, {c: {d: 3, e: d}.e})", r#"{"a":2,"b":1,"c":3}"#),
        (r#"context([{key: "b", value: "x"}, {key: "a" + "a", value: 1}])"#, r#"{"aa":1,"b":"x"}"#),
        (
            "[list replace([1, 2, 3], -1, null), list replace([1, 2], function(old, new) old = 1, null)]",
            "[[1,2,null],[null,2]]",
        ),
    ]);
}

#[test]
fn a_key_that_would_decide_a_type_is_refused() {
    assert_refusals(&[
        ("context put({}, s, 1)", "s, 1", "a key decides a type"),
        (r#"context put({a: 1}, ["b", "c"], 1)"#, r#""b""#, "there is no field `b`"),
        (r#"context put({a: 1}, ["a", "c"], 1)"#, r#""a""#, "expected a context"),
        (r#"get value({a: 1, b: "x"}, s)"#, "{a", "`b` is a string, and an entry before it is a number"),
        (r#"get value({a: 1}, "b")"#, r#""b""#, "there is no field `b`"),
        ("context(get entries({a: 1}))", "get", "its entries must be written out"),
        (r#"context([{key: "a", value: 1}, {key:  "a" , value: 2}])"#, r#""a" ,"#, "appears twice"),
        ("{c: {a: [1][2]}, d: context merge({a: 1}, c)}", "c)", "cannot tell an entry that is absent"),
        ("{c: {a: [1][2]}, d: get entries(c)}", "c)", "cannot tell an entry that is absent"),
    ]);
}

#[test]
fn arguments_may_be_named_in_any_order() {
    assert_answers(&[
        ("modulo(divisor: 5, dividend: 12)", "2"),
        (r#"number(from: "1,5", decimal separator: ",")"#, "1.5"),
        ("[before(point: 1, range: [2..3]), before(range: [2..3], point: 1)]", "[true,false]"),
        ("list replace(newItem: 0, match: function(a, b) a > 1, list: [1, 2])", "[1,0]"),
    ]);
    assert_refusals(&[
        ("modulo(12, divisor: 5)", "12", "both with and without names"),
        ("modulo(dividend: 12, divsor: 5)", "divsor", "did you mean `divisor`"),
        ("abs(n: 1,  n: 2)", "n: 2", "given twice"),
        (r#"date(from: "2027-01-01", day: 1)"#, "date", "does not take these arguments together"),
    ]);
}

#[test]
fn a_librarys_function_takes_names_and_hides_an_everyday_one() {
    let library = "functions: {before: {parameters: {a: number, b: number}, expression: a - b}}";
    let table = "{id: t, version: 1, uses: [f.lib.yaml], outputs: [{name: x, expression: 'before(b: n, a: 10)'}]}";
    let folder = Folder::new().with("f.lib.yaml", library).table(table).with("facts.json", r#"{"n": 3}"#);
    assert_eq!(folder.eval("facts.json").lines()[0]["outputs"]["x"], 7);
}

#[test]
fn an_instance_is_a_value_of_the_type_that_is_not_null() {
    assert_answers(&[
        ("[s instance of string, s instance of number, s instance of list<string>]", "[true,false,false]"),
        ("for i in 1..2 return [5][i] instance of number", "[true,false]"),
        ("{n: [5][1], m: if n instance of number then n + 1 else 0}.m", "6"),
        ("for i in 1..2 return [1][item = i] instance of list<string>", "[false,true]"),
        ("for i in 1..2 return {a: [1][i]} instance of context<a: string>", "[false,true]"),
        ("[{a: 1} instance of context<b: Any>, {a: 1, b: 2} instance of context<a: number>]", "[false,true]"),
        ("(2027-01-02 - 2027-01-01) instance of days and time duration and true", "true"),
        ("[[1..2] instance of range<number>, [1..2] instance of range<date>]", "[true,false]"),
        ("1 instance of function<number, string> -> Any", "false"),
    ]);
    assert_refusals(&[("s instance of list<numbr>", "numbr", "did you mean `number`")]);
}
