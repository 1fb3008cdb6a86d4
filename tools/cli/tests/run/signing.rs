//! `spine keygen`, `spine run --sign` and `spine verify`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::case::{ANSWER, Case, DRAFT, EDGES, RUN, assert_has};

const VERIFY: &str = "verify record.json --key key.pub";

fn signed() -> Case {
    let case = Case::new();
    case.spine(&["keygen key"]).exited(0, "public key: key.pub");
    case.spine(&[RUN, EDGES, DRAFT, ANSWER, "--sign key"]).exited(0, "signature: record.json.sig");
    case
}

#[test]
fn a_signed_record_verifies_and_still_replays() {
    let case = signed();
    assert_has(&case.spine(&[VERIFY]).succeeded().stdout, case.record()["sha256"].as_str().unwrap());
    case.spine(&["replay record.json"]).succeeded();
    let indented = case.read("record.json").replace(r#"},{""#, "},\r\n  {\"");
    case.piped(&["verify - --key key.pub --signature record.json.sig"], &indented).succeeded();
}

#[test]
fn a_record_that_is_altered_replaced_or_unsigned_is_not_verified() {
    let case = signed();
    case.spine(&["keygen other"]).succeeded();
    case.spine(&["verify record.json --key other.pub"]).exited(7, "a key that was not given");
    case.edit("record.json", r#""paid":166"#, r#""paid":966"#);
    case.spine(&[VERIFY]).exited(7, "payment");
    case.spine(&[RUN, EDGES, DRAFT, ANSWER]).succeeded();
    case.spine(&[VERIFY]).exited(7, "this is not the record that was signed");
    fs::remove_file(case.path("record.json.sig")).unwrap();
    case.spine(&[VERIFY]).exited(7, "record.json.sig is missing");
}

#[test]
fn a_private_key_is_private_and_never_overwritten() {
    let case = signed();
    let key = case.read("key");
    assert_eq!(fs::metadata(case.path("key")).unwrap().permissions().mode() & 0o077, 0);
    case.spine(&["keygen key"]).exited(2, "never overwritten");
    assert_eq!(case.read("key"), key);
    case.spine(&["verify record.json --key key"]).exited(2, "it is a private key");
}

#[test]
fn a_bad_key_stops_a_run_before_it_starts() {
    let case = Case::new();
    case.write("key", "secret");
    case.spine(&[RUN, EDGES, DRAFT, ANSWER, "--sign key"]).exited(2, "not an Ed25519 private key");
    assert!(!case.path("record.json").exists());
}

fn stored() -> Case {
    let case = Case::new();
    for file in fs::read_dir("../../tests/stored/ledger").unwrap().map(Result::unwrap) {
        case.write(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap());
    }
    case
}

/// A server and `spine run` wrote these files. Never make them again.
#[test]
fn stored_exports_and_signatures_go_on_verifying() {
    let case = stored();
    let verify = |file| case.spine(&["verify --key ledger.key.pub --format json", file]).succeeded().json();
    let (whole, filtered) = (verify("whole.jsonl"), verify("filtered.jsonl"));
    assert_eq!((&whole["records"], &filtered["records"]), (&4.into(), &1.into()));
    assert_eq!((&filtered["link"], &filtered["filter"]["person"]), (&whole["link"], &"Handler 7".into()));
    assert_eq!(verify("record.json")["sha256"], case.record()["sha256"]);
    case.spine(&["verify whole.jsonl --key ledger.key.pub --extends", whole["link"].as_str().unwrap()]).succeeded();
    case.spine(&["verify whole.jsonl --key ledger.key.pub --extends", &"a".repeat(64)]).exited(7, "error[forked]");
}

#[test]
fn an_export_verifies_as_windows_saves_it_and_not_once_it_is_edited() {
    let (case, verify) = (stored(), "verify copy --key ledger.key.pub");
    let text = format!("\u{feff}\n{}\n", case.read("whole.jsonl")).replace('\n', "\r\n");
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        case.write("copy", bytes);
        assert_has(&case.spine(&[verify]).succeeded().stdout, "verified: 4 records");
    }
    case.write("copy", text.replace("Half was usable", "All was usable"));
    case.spine(&[verify]).exited(7, "error[altered]: line 9: entry 3 (case ");
    let result = case.spine(&[verify, "--format json"]).exited(7, "").json();
    assert_eq!((&result["verified"], &result["faults"][0]["entry"]), (&false.into(), &3.into()));
}

/// A server wrote this file, and its key had been changed. Never make it again.
#[test]
fn a_stored_export_with_erasures_verifies_and_names_each() {
    let (case, verify) = (stored(), "verify erased.jsonl --key erased.key.pub --key erased.earlier.key.pub");
    let text = case.spine(&[verify]).succeeded().stdout;
    for part in [
        "verified: 1 record, signed and replayed, and 4 signed erasures\n",
        "erased: entry 2 (case 01a2aeb4-8a93-7c50-a6c1-796bf8fa6b60) at 2027-01-01T05:40:06.031Z, by a retention of 5 \
         days: its record, with the facts [complaint] and the nodes [outcome, reading, reading_review]\n",
        "; reason: Request 12\n",
        ", by Records office, who set it for 2027-01-01T05:40:09.000Z: ",
    ] {
        assert_has(&text, part);
    }
    let result = case.spine(&[verify, "--format json"]).succeeded().json();
    let asked_for = json!({
        "entry": 3, "case": "01a2cfc3-3325-746c-90fd-85a706aeb7e5", "at": "2027-01-01T05:40:07.066Z",
        "by": "Records office", "reason": "Request 12", "due": null, "retention_days": null,
        "facts": ["history", "letter", "order"], "nodes": ["outcome", "reading", "tone"],
    });
    assert_eq!((&result["erased"][2], &result["erased"][0]["retention_days"]), (&asked_for, &json!(5)));
    case.spine(&[verify, "--extends", result["link"].as_str().unwrap()]).succeeded();

    case.edit("erased.jsonl", "Request 12", "Request 13");
    case.spine(&[verify]).exited(7, "was removed, not erased: the signature of its erasure is false");
}
