//! Ids and secrets, from the operating system's generator.

fn bits() -> u128 {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the operating system gives random bytes");
    u128::from_le_bytes(bytes)
}

/// A version 7 UUID. It starts with the time, so that an index of them grows at one end.
pub fn uuid() -> String {
    const VERSION_AND_VARIANT: u128 = 0x7 << 76 | 0b10 << 62;
    const RANDOM: u128 = 0xFFF << 64 | ((1 << 62) - 1);
    let hex = format!("{:032x}", (crate::clock::now() as u128) << 80 | VERSION_AND_VARIANT | bits() & RANDOM);
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}

/// 256 bits, in hex.
pub fn secret() -> String {
    format!("{:032x}{:032x}", bits(), bits())
}

pub fn below(bound: i64) -> i64 {
    (bits() as i64).rem_euclid(bound)
}
