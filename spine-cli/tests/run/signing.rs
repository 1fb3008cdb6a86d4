//! `spine keygen`, `spine run --sign` and `spine verify`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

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
