//! Known answers, and what is refused.

use super::{assert_answer, evaluated};
use crate::support::Folder;

#[test]
fn a_duration_is_elapsed_time_and_months_keep_the_clock() {
    for (expression, answer) in [
        (r#"date and time(at, "Europe/Paris")"#, "2024-03-31T01:30:00@Europe/Paris"),
        (r#"date and time(at, "Europe/Paris") + @"PT1H""#, "2024-03-31T03:30:00@Europe/Paris"),
        (r#"date and time(at, "Europe/Paris") + @"P1D""#, "2024-04-01T02:30:00@Europe/Paris"),
        (r#"date and time(at, "Europe/Paris") + @"P1M""#, "2024-04-30T01:30:00@Europe/Paris"),
        (r#"date and time(date and time(at, "Europe/Paris") + @"P1M", "Z")"#, "2024-04-29T23:30:00Z"),
        (r#"@"2024-04-01T00:00:00@Europe/Paris" - @"2024-03-31T00:00:00@Europe/Paris""#, "PT23H"),
        (r#"date and time(date(at), @"02:30:00", "Europe/Paris")"#, "2024-03-31T03:30:00@Europe/Paris"),
        (r#"@"2024-10-27T02:30:00@Europe/Paris" + @"PT1H""#, "2024-10-27T02:30:00+01:00@Europe/Paris"),
        (r#"date and time(@"2024-10-27T02:30:00+01:00@Europe/Paris", "Z")"#, "2024-10-27T01:30:00Z"),
        // Samoa left out the 30th.
        (r#"@"2011-12-29T23:30:00@Pacific/Apia" + @"PT1H""#, "2011-12-31T00:30:00@Pacific/Apia"),
        (r#"time(date and time(at, "Asia/Kathmandu"))"#, "06:15:00@Asia/Kathmandu"),
        (r#"date and time(s + "T09:00:00@Asia/Tokyo")"#, "2024-06-01T09:00:00@Asia/Tokyo"),
        (r#"date and time(at, "America/St_Johns").time offset"#, "-PT2H30M"),
        (r#"date and time(at, "America/St_Johns").timezone"#, "America/St_Johns"),
    ] {
        assert_answer(expression, "2024-06-01", &format!("\"{answer}\""));
    }
}

#[test]
fn is_tells_apart_what_equality_does_not() {
    let paris = r#"date and time(at, "Europe/Paris")"#;
    assert_answer(&format!("[{paris} = at, is({paris}, at), is({paris}, {paris})]"), "", "[true,false,true]");
    assert_answer(r#"[is(at, date and time(at, "+01:00")), is(at, date and time(at, "Z"))]"#, "", "[false,true]");
    assert_answer(
        &format!("[is([at], [{paris}]), is({{a: [at]}}, {{a: [at]}}), is([at], [at, at])]"),
        "",
        "[false,true,false]",
    );
    assert_answer(
        r#"[is(s, 1), is(s, null), is(null, null), is(@"P0Y", @"P0D"), is(s, "")]"#,
        "",
        "[false,false,true,false,true]",
    );
}

#[test]
fn a_computed_duration_takes_its_kind_from_what_is_known() {
    assert_answer("date(at) + duration(s)", "P1M", r#""2024-04-30""#);
    assert_answer("date(at) - duration(s)", "P2W", r#""2024-03-17""#);
    assert_answer("at + duration(s)", "PT1M", r#""2024-03-31T00:31:00Z""#);
    assert_answer(r#"duration("P" + s + "Y").years"#, "12", "12");
    assert_answer(r#"duration("PT" + s + "M").hours"#, "150", "2");
    assert_answer("duration(s)", "PT36H", r#""P1DT12H""#);
    evaluated("duration(s)", "P1Y").assert_fails(3, "is given years and months where it reads days and time");
    evaluated("at + duration(s)", "P1Y2D").assert_fails(3, "error[arithmetic]");
}

#[test]
fn text_is_read_as_the_standard_has_it() {
    assert_answer("date and time(s)", "2027-06-01T01:00:00.000+0200", r#""2027-06-01T01:00:00+02:00""#);
    assert_answer("date and time(s)", "2027-12-31T24:00:00", r#""2028-01-01T00:00:00""#);
    assert_answer(r#"time(9, 30, 0, duration(s))"#, "-PT3H30M", r#""09:30:00-03:30""#);
    for text in ["23:59:60", "12:00:00+19:00", "24:00:01"] {
        evaluated("time(s)", text).assert_fails(3, "error[arithmetic]");
    }
    evaluated("time(9, 30, 0, duration(s))", "PT19H").assert_fails(3, "an offset must be whole minutes");
    evaluated("time(s)", "09:00:00@Europe/Paris").assert_fails(3, "a computed string names a time zone");
}

#[test]
fn a_zone_that_cannot_be_known_or_compared_is_refused_at_load() {
    let start = "rules: [then: {x: {expression: '".len();
    for (expression, place, message) in [
        (r#"@"09:00:00@Europe/Pariss""#, "\"", "there is no time zone `Europe/Pariss` (did you mean `Europe/Paris`?)"),
        (r#"@"09:00:00@../../etc/passwd""#, "\"", "there is no time zone"),
        (r#"@"2024-01-01T09:00:00+01:00@Europe/Paris""#, "\"", "is not a date-time"),
        ("date and time(at, s)", "date", "a policy must name each zone whose rules it uses"),
        (
            r#"@"09:00:00@Europe/Paris" - @"09:00:00Z""#,
            "@",
            "a time of day in a zone with one that is not in that zone",
        ),
    ] {
        let run = evaluated(expression, "");
        run.assert_fails(2, message);
        let column = start + expression.find(place).unwrap() + 1;
        assert!(run.stderr.contains(&format!(":5:{column}\n")), "{expression}: {}", run.stderr);
    }
}

#[test]
fn a_fact_is_told_what_is_wrong_with_its_offset() {
    let folder = Folder::empty().table(super::calculation(r#"date and time(at, "Europe/Paris")"#));
    for (at, hint) in [
        ("2027-06-01T01:00:00.000+0200", "its offset needs a colon"),
        ("2027-06-01T01:00:00@Europe/Paris", "only a policy can name a zone"),
    ] {
        folder.pipe("eval t.dmn.yaml --input -", &format!(r#"{{"s": "", "at": "{at}"}}"#)).assert_fails(2, hint);
    }
}

#[test]
fn a_library_may_take_a_zone_from_its_caller() {
    let library = "functions:\n  hour_in:\n    parameters: {at: date-time, zone: string}\n    \
                   expression: date and time(at, zone).hour\n";
    let table = super::calculation(r#"[hour_in(at, "Asia/Tokyo"), hour_in(at, "America/Lima")]"#);
    let folder = Folder::empty().with("z.lib.yaml", library).table(table + "uses: [z.lib.yaml]\n");
    let run = folder.pipe("eval t.dmn.yaml --input -", r#"{"s": "", "at": "2024-03-31T00:30:00Z"}"#);
    assert!(run.stdout.contains(r#"{"x":[9,19]}"#), "{run:#?}");
}
