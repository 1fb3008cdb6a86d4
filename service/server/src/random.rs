//! Ids and secrets, from the operating system's generator.

fn bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system gives random bytes");
    bytes
}

/// A version 7 UUID. It starts with the time, so that an index of them grows at one end.
pub fn uuid() -> String {
    let now = crate::clock::now() as u64;
    uuid::Builder::from_unix_timestamp_millis(now, &bytes()).into_uuid().to_string()
}

/// 256 bits, in hex.
pub fn secret() -> String {
    base16ct::lower::encode_string(&bytes::<32>())
}

pub fn below(bound: i64) -> i64 {
    i64::from_le_bytes(bytes()).rem_euclid(bound)
}
