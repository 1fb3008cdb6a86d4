//! `spine eval` on more rows than one batch holds.

use std::io::{BufRead, BufReader, Write};

use spine_random::Rng;

use crate::support::{FACTS, Folder, VERDICT};

const ECHO: &str = "id: echo\nversion: 1\ninputs: [{name: text, type: string}, {name: n, type: integer}]
outputs: [{name: text, type: string}, {name: n, type: integer}]
rules: [{then: {text: {expression: text}, n: {expression: n}}}]\n";

#[test]
fn rows_keep_their_order_numbers_and_lines_on_any_number_of_threads() {
    let is_bad = |n: usize| n % 997 == 1;
    let rows = |row: fn(usize) -> String, bad: &str| -> String {
        (1..=20_000).map(|n| if is_bad(n) { format!("{bad}\r\n\r\n") } else { row(n) + "\r\n\r\n" }).collect()
    };
    let folder = Folder::new()
        .table(ECHO)
        .with("rows.jsonl", rows(|n| format!(r#"{{"text": "a", "n": {n}}}"#), "[1]"))
        .with("rows.csv", "text,n\r\n\r\n".to_owned() + &rows(|n| format!("a,{n}"), "\"a,1"));
    for (input, first_line) in [("rows.jsonl --jobs 1", 1), ("rows.jsonl --jobs 5", 1), ("rows.csv --jobs 3", 3)] {
        let run = folder.eval(input);
        let lines = run.lines();
        assert_eq!((run.exit, &*run.stderr, lines.len()), (2, "error: 21 of 20000 rows failed\n", 20_000), "{input}");
        for (n, line) in (1..).zip(lines) {
            if is_bad(n) {
                let message = line["error"]["message"].as_str().unwrap();
                assert!(
                    line["row"] == n && message.starts_with(&format!("line {}: ", first_line + 2 * (n - 1))),
                    "{line}"
                );
            } else {
                assert_eq!(line["outputs"]["n"], n);
            }
        }
    }
}

#[test]
fn whatever_a_csv_library_writes_is_read_back() {
    let mut rng = Rng(8);
    for (delimiter, terminator) in [(b',', csv::Terminator::CRLF), (b';', csv::Terminator::Any(b'\r'))] {
        let mut inner =
            || (0..rng.below(40)).map(|_| rng.pick(&["\"", ",", ";", "\n", " ", "é", "b"])).collect::<String>();
        let texts: Vec<String> = (0..12_000).map(|_| format!("a{}z", inner())).collect();
        let mut writer = csv::WriterBuilder::new().delimiter(delimiter).terminator(terminator).from_writer(Vec::new());
        writer.write_record(["n", "text"]).unwrap();
        texts.iter().for_each(|text| writer.write_record(["1", text]).unwrap());
        let run = Folder::new().table(ECHO).with("rows.csv", writer.into_inner().unwrap()).eval("rows.csv");
        assert_eq!((run.exit, &*run.stderr), (0, ""));
        assert!(run.lines().iter().map(|line| line["outputs"]["text"].as_str().unwrap()).eq(&texts));
    }
}

#[test]
fn a_stray_quote_fails_its_own_row_and_no_other() {
    let csv =
        "weight,zone,note\n1,home,\"two\nlines\"\n1,\"home,\n2,abroad,\n1,\"home\",6\" nail\n1,\"ho\"me,\n1,home,\"";
    let run = Folder::new().with("rows.csv", csv).eval("rows.csv");
    assert_eq!(run.fees(), ["4.5", "invalid-facts", "19", "4.5", "invalid-facts", "invalid-facts"]);
    for message in [
        "line 4: the quote that opens cell 2 is not closed",
        "line 7: cell 2 has text after its closing quote",
        "line 8: the quote that opens cell 3 is not closed",
    ] {
        assert!(run.stdout.contains(message), "{run:?}");
    }
}

#[test]
fn a_bad_first_row_does_not_hide_the_format() {
    let run = Folder::new().pipe("eval t.dmn.yaml --input -", &format!("{{\"order\"\n{FACTS}\n{FACTS}"));
    assert_eq!(run.fees(), ["invalid-facts", "4.5", "4.5"]);
}

#[test]
fn a_lone_carriage_return_ends_a_line_only_where_nothing_else_does() {
    for rows in [format!("{FACTS}\r{FACTS}\r"), format!("{}\n{FACTS}", FACTS.replace(' ', "\r"))] {
        assert_eq!(Folder::new().with("rows.jsonl", rows).eval("rows.jsonl").fees(), ["4.5", "4.5"]);
    }
}

#[test]
fn each_line_is_answered_before_the_next_is_whole() {
    let folder = Folder::new();
    let mut child = folder.command("eval t.dmn.yaml --input - --input-format jsonl").spawn().unwrap();
    let (mut stdin, mut answers) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for piece in [format!("{FACTS}\n{}", &FACTS[..5]), format!("{}\n", &FACTS[5..])] {
        stdin.write_all(piece.as_bytes()).unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), VERDICT.trim_end());
    }
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[cfg(unix)]
#[test]
fn a_terminal_is_shown_progress_and_the_answers_are_not_touched() {
    use std::io::Read;

    let folder = Folder::new().with("rows.jsonl", format!("{FACTS}\n").repeat(10_000));
    let (mut terminal, its_end) = pty_process::blocking::open().unwrap();
    terminal.resize(pty_process::Size::new(24, 80)).unwrap();
    let stderr = std::os::fd::AsFd::as_fd(&its_end).try_clone_to_owned().unwrap();
    let output = folder
        .command("eval t.dmn.yaml --input rows.jsonl")
        .env("TERM", "xterm")
        .env_remove("NO_COLOR")
        .stderr(stderr)
        .output();
    assert!(output.unwrap().stdout == VERDICT.repeat(10_000).as_bytes());
    drop(its_end);
    let mut screen = Vec::new();
    // A terminal whose other end has closed ends with an error.
    _ = terminal.read_to_end(&mut screen);
    let screen = String::from_utf8_lossy(&screen);
    assert!(screen.contains("%  0 rows"), "{screen}");
}
