//! The parser reads the standard's FEEL for imports. None of that may leak into Spine's own.

use spine_core::diagnostic::Code;
use spine_core::feel::parse;

#[test]
fn what_only_the_standard_has_is_refused() {
    let cases = [
        ("1 // one", Code::FeelSyntax, "//"),
        ("function(a: number) a", Code::FeelSyntax, ":"),
        ("{a-b: 1}", Code::FeelSyntax, "-"),
        ("7[1]", Code::FeelSyntax, "["),
        (r#""\d""#, Code::FeelSyntax, r#""\d""#),
        ("for a in x, b in y return a", Code::Unsupported, ","),
        ("? > 1", Code::Unsupported, "?"),
    ];
    for (text, code, place) in cases {
        let problem = parse::expression(text).unwrap_err();
        assert_eq!((problem.code, &text[problem.at]), (code, place), "{text}");
    }
}

/// A thread that Rust starts has 2 MiB.
#[test]
fn the_deepest_expression_is_refused_within_a_threads_stack() {
    for opening in ["(", "[", "[1, ", "abs(", "{a: ", "-", "a[", "if ", "1 in abs(", "(< ", "for a in ", "1 + 1 * ("] {
        let parse = move || parse::expression(&opening.repeat(1_000)).unwrap_err().code;
        let code = std::thread::Builder::new().stack_size(2 << 20).spawn(parse).unwrap().join().unwrap();
        assert_eq!(code, Code::Limit, "{opening}");
    }
}
