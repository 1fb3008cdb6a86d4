//! Key files, and the signature of one record.

use std::fs;
use std::process::Command;

use spine_core::json;
use spine_ledger::{PublicKey, SigningKey, record};

use crate::support::{KEY, claim};

#[test]
fn a_pasted_key_loads() {
    let pasted = format!("\r\n  {}", KEY.public().to_pem().replace('\n', " \r\n  "));
    assert_eq!(PublicKey::from_pem(pasted.as_bytes()), Ok(KEY.public()));
    assert_eq!(SigningKey::from_pem(KEY.to_pem().as_bytes()).unwrap().public(), KEY.public());
}

#[test]
fn a_key_with_a_byte_order_mark_is_refused_with_the_fix() {
    let marked = format!("\u{FEFF}{}", KEY.public().to_pem());
    for bytes in [marked.encode_utf16().flat_map(u16::to_le_bytes).collect(), marked.into_bytes()] {
        let why = PublicKey::from_pem(&bytes).unwrap_err().to_string();
        assert!(why.contains("save it as UTF-8 with no byte order mark"), "{why}");
    }
}

#[test]
fn the_wrong_half_of_a_pair_is_named() {
    let public = SigningKey::from_pem(KEY.public().to_pem().as_bytes()).unwrap_err();
    assert!(public.to_string().starts_with("it is a public key"));
    assert!(PublicKey::from_pem(KEY.to_pem().as_bytes()).unwrap_err().to_string().starts_with("it is a private key"));
}

#[test]
fn a_signature_holds_for_one_record_and_one_key() {
    let (ours, theirs, keys) = (claim("A"), claim("B"), [KEY.public()]);
    let signature = record::sign(&ours, &KEY);
    let fault = |record, signature: &str, keys: &[PublicKey]| record::check(record, signature.as_bytes(), keys);
    assert_eq!(fault(&ours, &signature, &keys), Ok(()));
    assert!(fault(&theirs, &signature, &keys).unwrap_err().starts_with("this is not the record that was signed"));
    assert!(fault(&ours, &signature, &[]).unwrap_err().contains("a key that was not given"));
    let moved = signature.replace(ours.sha256(), theirs.sha256());
    assert!(fault(&theirs, &moved, &keys).unwrap_err().starts_with("the signature is false"));
}

/// Ed25519 is deterministic, so OpenSSL must make the same signature from the documented message.
#[test]
#[ignore = "needs OpenSSL 3"]
fn openssl_reads_our_keys_and_signs_as_we_do() {
    let folder = tempfile::tempdir().unwrap();
    let openssl = |arguments: &str| {
        let output = Command::new("openssl").args(arguments.split(' ')).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    let key = SigningKey::from_pem(&openssl("genpkey -algorithm ed25519")).unwrap();
    fs::write(folder.path().join("key"), key.to_pem()).unwrap();
    assert_eq!(PublicKey::from_pem(&openssl("pkey -in key -pubout")), Ok(key.public()));

    let signed = record::sign(&claim("A"), &key);
    let line = json::parse(&signed).unwrap();
    let message = format!("spine-ledger/1 record\n{}", line.root().get("record").unwrap().source());
    fs::write(folder.path().join("message"), message).unwrap();
    let theirs = openssl("pkeyutl -sign -inkey key -rawin -in message");
    let theirs: String = theirs.iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(line.root().get("signature").unwrap().string(), theirs);
}
