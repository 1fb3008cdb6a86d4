//! Who can read the files that hold facts.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::case::{ANSWER, Case, DRAFT, EDGES, Ran, SPINE};

const RUN: &str = "run policy -i policy/case/facts.json --format json";

/// Under a mask that would let everyone in.
#[track_caller]
fn spine(case: &Case, arguments: &[&str]) -> Ran {
    case.write("open.sh", format!("umask 000; exec '{SPINE}' \"$@\""));
    Ran::of(case.command("sh", &[&["open.sh"], arguments].concat()).spawn().unwrap(), "").succeeded()
}

fn mode(case: &Case, name: &str) -> u32 {
    fs::metadata(case.path(name)).unwrap().permissions().mode() & 0o777
}

#[test]
fn a_file_with_facts_is_its_owners_alone_even_if_it_replaces_an_open_one() {
    let case = Case::new();
    spine(&case, &["keygen key"]);
    case.write("rows.jsonl", r#"{"policy": {"plan": "basic", "travellers": 3}}"#);
    spine(&case, &["test --generate policy/tables/cover.dmn.yaml --out cover.test.yaml"]);
    let cover = "policy/tables/cover.dmn.yaml";
    for (file, arguments) in [
        ("out/a.json", &[RUN, EDGES, DRAFT, ANSWER, "--record out/a.json"][..]),
        ("out/b.json.sig", &[RUN, EDGES, DRAFT, ANSWER, "--record out/b.json --sign key"]),
        ("record.html", &["report out/a.json --out record.html"]),
        ("records.html", &["report policy --records out --out records.html"]),
        ("rows.html", &["report", cover, "--against", cover, "--input rows.jsonl --out rows.html"]),
        ("junit.xml", &["test cover.test.yaml --junit junit.xml"]),
    ] {
        spine(&case, arguments);
        assert_eq!(mode(&case, file), 0o600, "{file}");
        fs::set_permissions(case.path(file), Permissions::from_mode(0o666)).unwrap();
        spine(&case, arguments);
        assert_eq!(mode(&case, file), 0o600, "{file}, again");
    }
    spine(&case, &["report policy --out policy.html"]);
    assert_eq!(mode(&case, "policy.html"), 0o666);
}

#[test]
fn spines_folder_is_private_and_ignored_wherever_it_is_made() {
    let case = Case::new();
    fs::create_dir_all(case.path("old/.spine")).unwrap();
    for (folder, arguments) in [
        (".spine", &[RUN, EDGES, DRAFT, ANSWER][..]),
        ("new/.spine", &[RUN, EDGES, DRAFT, ANSWER, "--record new/.spine/a/b.json"]),
        ("old/.spine", &[RUN, EDGES, DRAFT, ANSWER, "--record old/.spine/b.json"]),
        ("pages/.spine", &["report policy --out pages/.spine/policy.html"]),
    ] {
        spine(&case, arguments);
        assert_eq!(mode(&case, folder), 0o700, "{folder}");
        assert_eq!(case.read(&format!("{folder}/.gitignore")).lines().last(), Some("*"));
    }
    assert_eq!(mode(&case, "new"), 0o777);

    case.write(".spine/.gitignore", "runs/\n");
    spine(&case, &[RUN, EDGES, DRAFT, ANSWER]);
    assert_eq!(case.read(".spine/.gitignore"), "runs/\n");
}
