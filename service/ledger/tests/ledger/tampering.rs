//! Every change to an export fails, and the fault names the record.

use spine_ledger::{Export, Head, SigningKey, Verifier, record};
use spine_runtime::Timestamp;

use crate::support::{KEY, LEDGER, Ledger, claim, faults, place, read, verify};

const FILTER: &[(&str, &str)] = &[("outcome", "emit")];

fn changed(change: impl FnOnce(&mut Vec<String>)) -> Vec<String> {
    let mut lines = LEDGER.whole();
    change(&mut lines);
    faults(&lines)
}

fn replaced(number: u64, old: &str, new: &str) -> Vec<String> {
    changed(|lines| {
        let place = place(lines, number);
        assert!(lines[place].contains(old));
        lines[place] = lines[place].replace(old, new);
    })
}

#[test]
fn whole_filtered_and_empty_exports_verify() {
    let lines = LEDGER.whole();
    let whole = verify(&lines).unwrap();
    assert_eq!((whole.records, &whole.head, whole.filter.len()), (7, &LEDGER.checkpoints[2].head, 0));
    assert_eq!(lines.iter().filter(|line| line.contains(r#""snapshot":"#)).count(), 1);
    let filtered = verify(&LEDGER.export(FILTER, &[2, 6, 7])).unwrap();
    assert_eq!((filtered.records, filtered.filter), (3, vec![("outcome".to_owned(), "emit".to_owned())]));
    assert_eq!(verify(&LEDGER.export(FILTER, &[])).unwrap().records, 0);
    let empty = Export::default().seal(&[], &Head::default(), Timestamp::UNIX_EPOCH, &KEY);
    assert_eq!(verify(&empty.lines().map(str::to_owned).collect::<Vec<_>>()).unwrap().records, 0);
}

#[test]
fn an_altered_verdict_is_named_with_its_node() {
    let [fault] = &replaced(2, r#""outputs":{"paid":"#, r#""outputs":{"paid":9"#)[..] else { panic!() };
    assert!(fault.starts_with("altered: line 5: entry 2 (case c2) was altered, and does not replay"), "{fault}");
    assert!(fault.contains("payment"), "{fault}");
}

#[test]
fn a_forgery_that_replays_or_another_outcome_is_named() {
    let body = |name| record::split(claim(name).as_json()).unwrap().0;
    let expected =
        "altered: line 5: entry 2 (case c2) was altered: it replays, but it is not what its checkpoint signed";
    assert_eq!(replaced(2, &body("Handler 2"), &body("Somebody else")), [expected]);
    assert_eq!(replaced(2, r#""outcome":"emit""#, r#""outcome":"withhold""#), [expected]);
    assert_eq!(replaced(2, r#""c2""#, r#""c9""#), ["altered: line 5: entry 2 (case c2) was replaced by case c9"]);
}

#[test]
fn an_altered_snapshot_is_blamed_and_not_its_records() {
    let faults = changed(|lines| lines[2] = lines[2].replace("500 /", "900 /"));
    assert!(faults[0].starts_with("altered: line 3: the snapshot does not match its hash"), "{faults:?}");
    assert!(faults.len() == 8 && faults[1..].iter().all(|fault| fault.starts_with("unreplayable: ")), "{faults:?}");
}

#[test]
fn a_removed_record_is_named_even_in_a_filtered_export() {
    assert_eq!(changed(|lines| _ = lines.remove(place(lines, 7))), ["removed: entry 7 (case c7) was removed"]);
    let checkpoint_too = changed(|lines| _ = lines.drain(place(lines, 5) - 1..=place(lines, 7)));
    assert_eq!(checkpoint_too, ["removed: entries 5 to 7 were removed, checkpoint and all"]);
    let mut filtered = LEDGER.export(FILTER, &[2, 6, 7]);
    filtered.remove(place(&filtered, 6));
    assert_eq!(faults(&filtered), ["removed: entry 6 (case c6) was removed"]);
}

#[test]
fn a_record_that_the_store_lost_is_not_sealed_over() {
    assert_eq!(faults(&LEDGER.export(&[], &[1, 3, 4, 5, 6, 7])), ["removed: entry 2 (case c2) was removed"]);
}

#[test]
fn reordered_records_are_named() {
    assert_eq!(
        changed(|lines| lines.swap(3, 4)),
        ["reordered: line 5: entry 1 (case c1) is out of order: it comes after entry 2 (case c2)"]
    );
}

#[test]
fn a_true_record_cannot_be_added_to_a_filtered_export() {
    let (whole, mut filtered) = (LEDGER.whole(), LEDGER.export(FILTER, &[2, 6]));
    filtered.insert(place(&filtered, 2) + 1, whole[place(&whole, 3)].clone());
    assert_eq!(faults(&filtered), ["added: entry 3 was not in the export when it was sealed"]);
}

#[test]
fn no_line_can_be_dropped_repeated_or_moved_and_no_tail_cut() {
    let lines = LEDGER.export(FILTER, &[2, 4]);
    for place in 0..lines.len() {
        let [mut dropped, mut repeated, mut moved] = [lines.clone(), lines.clone(), lines.clone()];
        dropped.remove(place);
        repeated.insert(place, lines[place].clone());
        moved.swap(place, (place + 2) % lines.len());
        assert!([dropped, repeated, moved].iter().all(|lines| verify(lines).is_err()), "line {}", place + 1);
        assert!(faults(&lines[..place]).last().unwrap().starts_with("unsealed: "));
    }
}

#[test]
fn no_byte_can_be_changed() {
    let text = LEDGER.export(FILTER, &[4]).join("\n");
    for at in (0..text.len()).step_by(23) {
        let mut bytes = text.clone().into_bytes();
        bytes[at] ^= 1;
        let mut verifier = Verifier::new(&[KEY.public()], None);
        bytes.split(|&byte| byte == b'\n').for_each(|line| verifier.line(line));
        assert!(verifier.finish().is_err(), "byte {at}");
    }
}

#[test]
fn unsigned_text_cannot_ride_along() {
    let faults = replaced(4, r#""case""#, r#""note":"approved","case""#);
    assert_eq!(faults[0], "unreadable: line 8: `note` does not belong in it");
}

#[test]
fn each_entry_must_fit_the_filter() {
    let by_the_second = |entries| LEDGER.export(&[("person", "Handler 2")], entries);
    assert_eq!(verify(&by_the_second(&[2])).unwrap().records, 1);
    for (entries, stray) in [(&[1, 2][..], 1), (&[2, 6, 7], 6)] {
        let expected =
            format!("added: entry {stray} (case c{stray}) does not fit the export's filter, person = Handler 2");
        assert_eq!(faults(&by_the_second(entries)), [expected]);
    }
}

#[test]
fn a_checkpoint_from_another_history_does_not_fit() {
    let other = Ledger::decided_by("Other");
    let spliced = changed(|lines| lines[6..8].clone_from_slice(&other.whole()[6..8]));
    assert_eq!(spliced[0], "forked: line 7: the checkpoint of entry 4 does not continue the chain before it");
    let mut filtered = LEDGER.export(FILTER, &[4]);
    filtered[1..4].clone_from_slice(&other.export(FILTER, &[4])[1..4]);
    assert_eq!(faults(&filtered), ["forked: the checkpoints are not those that the seal was made with"]);
}

#[test]
fn a_history_that_the_keys_holder_rewrote_does_not_extend_an_earlier_export() {
    let extending = || Verifier::new(&[KEY.public()], Some(&LEDGER.checkpoints[1].head.link));
    assert!(read(extending(), &LEDGER.whole()).is_ok());
    let faults = read(extending(), &Ledger::decided_by("Other").whole()).unwrap_err();
    assert!(faults[0].message.starts_with("the chain does not pass through"), "{faults:?}");
}

#[test]
fn another_key_is_one_fault() {
    let other = SigningKey::generate().unwrap().public();
    let faults = read(Verifier::new(&[other], None), &LEDGER.whole()).unwrap_err();
    assert_eq!((faults.len(), faults[0].code), (1, "unsigned"));
    assert!(read(Verifier::new(&[other, KEY.public()], None), &LEDGER.whole()).is_ok());
}
