//! An erased entry verifies, and only the key can make one.

use spine_ledger::{Erasure, Export, Grounds, SigningKey, Verifier, sign_schedule};
use spine_runtime::Timestamp;

use crate::support::{KEY, LEDGER, faults, place, read, verify};

const ALL: &[u64] = &[1, 2, 3, 4, 5, 6, 7];
const ASKED: Grounds<'_> = Grounds::Request { by: "Ada", reason: Some("Request 12") };

/// The ledger's checkpoints were signed as day 0 began.
fn day(number: i64) -> Timestamp {
    Timestamp::from_second(number * 86_400).unwrap()
}

fn erasure(entry: u64, at: Timestamp, grounds: Grounds<'_>, key: &SigningKey) -> String {
    let record = LEDGER.records[entry as usize - 1].as_json();
    Erasure { entry, case: &format!("c{entry}"), record, supplied: "{}", at, grounds }.sign(key)
}

/// The whole ledger, with this in the place of the second record.
fn with_second(erasure: String) -> Vec<String> {
    LEDGER.export_to(Export::with_erasures(), &[], ALL, &[(2, erasure)])
}

#[test]
fn an_erasure_names_its_entry_and_holds_none_of_its_values() {
    let lines = with_second(erasure(2, day(3), ASKED, &KEY));
    let extending = Verifier::new(&[KEY.public()], Some(&LEDGER.checkpoints[0].head.link));
    let verified = read(extending, &lines).unwrap();
    assert_eq!((verified.records, &verified.head), (6, &LEDGER.checkpoints[2].head));
    let [erased] = &verified.erased[..] else { panic!() };
    assert_eq!((erased.entry, &*erased.case, &*erased.at), (2, "c2", "1970-01-04T00:00:00.000Z"));
    assert_eq!((erased.by.as_deref(), erased.reason.as_deref()), (Some("Ada"), Some("Request 12")));
    assert_eq!(erased.facts, ["letter", "policy"]);
    assert!(lines[place(&lines, 2)].len() < 800, "{}", lines[place(&lines, 2)]);
}

#[test]
fn the_first_erasure_may_come_during_an_export() {
    let lines = LEDGER.export_to(Export::default(), &[], ALL, &[(2, erasure(2, day(3), ASKED, &KEY))]);
    assert_eq!([&lines[0], &lines[4]], [r#"{"format":"spine-ledger/1"}"#, r#"{"format":"spine-ledger/2"}"#]);
    assert_eq!(verify(&lines).unwrap().erased.len(), 1);
}

#[test]
fn the_first_format_has_no_erasures() {
    let mut lines = with_second(erasure(2, day(3), ASKED, &KEY));
    lines[0] = lines[0].replace("/2", "/1");
    assert_eq!(faults(&lines)[0], "unreadable: line 5: only `spine-ledger/2` can hold an erased entry");
}

#[test]
fn an_erasure_that_the_key_does_not_stand_behind_is_a_removal() {
    let stranger = SigningKey::generate().unwrap();
    let scheduled = |line: &str| erasure(2, day(3), Grounds::Schedule { by: "Ada", line }, &KEY);
    let forgeries = [
        (erasure(2, day(3), ASKED, &stranger), "its erasure is signed by a key that was not given"),
        (erasure(2, day(3), ASKED, &KEY).replace("Ada", "Bo"), "the signature of its erasure is false"),
        (erasure(3, day(3), ASKED, &KEY), "the erasure is that of entry 3 (case c3)"),
        (erasure(2, day(3), Grounds::Retention { days: 4 }, &KEY), "it was to be kept for 4 days from 1970-01-01"),
        (scheduled("null"), "the time for its erasure was set without the key"),
        (scheduled(&sign_schedule("c2", "Ada", day(1), &stranger)), "the time for its erasure is signed by a key that"),
        (scheduled(&sign_schedule("c3", "Ada", day(1), &KEY)), "the time for its erasure was set for another case"),
        (scheduled(&sign_schedule("c2", "Bo", day(1), &KEY)), "the time for its erasure was set for another case, or"),
        (scheduled(&sign_schedule("c2", "Ada", day(4), &KEY)), "it was not to be erased until 1970-01-05"),
    ];
    for (forgery, why) in forgeries {
        let [fault] = &faults(&with_second(forgery))[..] else { panic!("{why}") };
        let expected = format!("removed: line 5: entry 2 (case c2) was removed, not erased: {why}");
        assert!(fault.starts_with(&expected), "{fault}");
    }
    let on_time = [
        scheduled(&sign_schedule("c2", "Ada", day(3), &KEY)),
        erasure(2, day(3), Grounds::Retention { days: 3 }, &KEY),
    ];
    for erasure in on_time {
        assert_eq!(verify(&with_second(erasure)).unwrap().erased.len(), 1);
    }
}

#[test]
fn a_record_and_its_true_erasure_cannot_be_swapped_in_a_sealed_export() {
    let (erased, whole) = (with_second(erasure(2, day(3), ASKED, &KEY)), LEDGER.whole());
    let unerased = LEDGER.export_to(Export::with_erasures(), &[], ALL, &[]);
    for (mut lines, other) in [(erased.clone(), &whole), (unerased, &erased)] {
        lines[4].clone_from(&other[4]);
        assert_eq!(faults(&lines), ["altered: the erased entries are not those that the seal was made with"]);
    }
}

#[test]
fn no_byte_of_an_erased_entry_can_be_changed() {
    let line = sign_schedule("c4", "Ada", day(1), &KEY);
    let erased = [(4, erasure(4, day(3), Grounds::Schedule { by: "Ada", line: &line }, &KEY))];
    let lines = LEDGER.export_to(Export::with_erasures(), &[("person", "Handler 4")], &[4], &erased);
    assert_eq!(verify(&lines).unwrap().erased.len(), 1);
    for at in (0..lines[2].len()).step_by(7) {
        let mut changed = lines.clone();
        let mut bytes = changed[2].clone().into_bytes();
        bytes[at] ^= 1;
        changed[2] = String::from_utf8(bytes).unwrap();
        assert!(verify(&changed).is_err(), "byte {at}");
    }
}
