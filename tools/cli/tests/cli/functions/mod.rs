//! FEEL's functions. Here are those whose arguments are a small language of their own: patterns, and the order of `sort`.

mod contexts;
mod numbers;
mod ranges;

use crate::support::{Folder, Run};

/// The expression is on line 5, and may read the string `s`.
fn evaluated(expression: &str) -> Run {
    let table = format!(
        "id: t\nversion: 1\ninputs: [{{name: s, type: string}}]\n\
         outputs: [{{name: x}}]\nrules: [then: {{x: {{expression: '{expression}'}}}}]\n"
    );
    Folder::new().table(table).with("facts.json", r#"{"s": "ab\ncd"}"#).eval("facts.json")
}

fn assert_answers(cases: &[(&str, &str)]) {
    for (expression, answer) in cases {
        let run = evaluated(expression);
        assert!(run.stdout.contains(&format!(r#"{{"x":{answer}}}"#)), "{expression}: {run:#?}");
    }
}

/// Each has the text that the error points at, and part of its message.
fn assert_refusals(cases: &[(&str, &str, &str)]) {
    let start = "rules: [then: {x: {expression: '".len();
    for (expression, place, message) in cases {
        let run = evaluated(expression);
        run.assert_fails(2, message);
        let column = start + expression.find(place).unwrap() + 1;
        assert!(run.stderr.contains(&format!(":5:{column}\n")), "{expression}: {}", run.stderr);
    }
}

#[test]
fn patterns_and_orders_give_known_answers() {
    assert_answers(&[
        (
            r#"for c in ["A", "I", "O", "i", "5"] return matches(c, "^[A-Z-[IO-[O]]]$")"#,
            "[true,false,true,false,false]",
        ),
        (
            r#"[matches("i", "[A-Z-[I]]", "i"), matches("5", "[^a-z-[0-4]]"), matches("4", "[^a-z-[0-4]]")]"#,
            "[false,true,false]",
        ),
        (
            r#"[matches(s, "b.c"), matches(s, "b.c", "s"), matches(s, "b$"), matches(s, "B", "i")]"#,
            "[false,true,false,true]",
        ),
        (r#"[matches(s, "a b", "x"), matches("a b", "a[ ]b", "x"), matches("\u00a0", "\\s")]"#, "[true,true,false]"),
        (r##"[matches("~#", "^[~~]#$"), matches("(?", "\\(\\?"), matches("", "\\(?")]"##, "[true,true,true]"),
        (r#"replace("abcd", "(ab)|(a)", "[$1][$2][$10]")"#, r#""[ab][][ab0]cd""#),
        (r#"replace("aaa", "a+?", "\\\\")"#, r#""\\\\\\""#),
        (r#"[split("", ","), split(",", ",")]"#, r#"[[""],["",""]]"#),
        (
            r#"sort(["bb", "a", "aa", "b"], function(s, t) string length(s) > string length(t))"#,
            r#"["bb","aa","a","b"]"#,
        ),
        (r#"flatten(for i in 1..2 return if i = 1 then [i, 5] else null)"#, "[1,5,null]"),
        ("sort([2, 10, 1], function(a, b) b > a)", "[1,2,10]"),
        ("for i in -1..1 return sort([1, 2], function(a, b) a * i < b * i)", "[[2,1],[1,2],[1,2]]"),
    ]);
}

#[test]
fn what_could_mean_two_things_is_refused_where_it_stands() {
    assert_refusals(&[
        (r#"matches(s, "[a-z-[b]c]")"#, r#""["#, "must come last"),
        ("matches(s, s)", "s)", "takes only literal strings"),
        (r#"matches(s, "(")"#, r#""(""#, "this pattern cannot be used"),
        (r#"matches(s, "\\w")"#, r#""\"#, "engines disagree on `\\w`"),
        (r#"matches(s, "(a)\\1")"#, r#""("#, "it has `\\1`"),
        (r#"matches(s, "(?=a)")"#, r#""("#, "starts with `(?`"),
        (r#"matches(s, "a*+")"#, r#""a"#, "possessive"),
        (r#"matches(s, "[a-z[b]]")"#, r#""["#, "a class inside another"),
        (r#"matches(s, "(a{1000}){1000}")"#, r#""("#, "too large"),
        (r#"matches(s, "a", "m")"#, r#""a"#, "the flag `m`"),
        (r#"split(s, "a*")"#, r#""a"#, "it matches the empty string"),
        (r#"replace(s, "a", "$1")"#, r#""$"#, "there is no group 1"),
        ("sort([1], function(a, b) a + 1 < b)", "sort", "compares the same thing"),
        ("sort([1], function(a, b) a - b < b - a)", "sort", "compares the same thing"),
        ("sort([true], function(a, b) a < b)", "a <", "a value that has an order"),
        ("count(function(a) a)", "function", "cannot define a function"),
    ]);
}

#[test]
fn a_range_must_be_whole_and_not_too_long() {
    evaluated("for i in 1..string length(s) / 2 return i").assert_fails(3, "must be whole numbers");
    evaluated("{a: for i in 1..100000 return i, b: for j in a return a}.b").assert_fails(3, "more than four million");
    evaluated("for i in 0..100000 return i").assert_fails(3, "out of range");
}
