//! Signed records, the hash chain over them, and offline verification.
//!
//! Entries are appended in batches, and a checkpoint signs each batch as it is appended. So no entry
//! is ever unsigned, and no later signature vouches for an earlier entry that was tampered with.
//!
//! This crate serves `spine` and `spine-server` and promises nothing to anyone else. The formats
//! that it writes are kept for good: `docs/ledger.md` specifies them.

#![forbid(unsafe_code)]
#![allow(missing_docs)]

mod chain;
mod erasure;
mod export;
mod key;
mod line;
pub mod record;
mod verify;

pub use chain::{Checkpoint, Entry, Head};
pub use erasure::{Erasure, Grounds, sign_schedule};
pub use export::Export;
pub use key::{KeyError, PublicKey, SigningKey};
pub use verify::{Erased, Fault, Verified, Verifier, is_export};

const FORMAT: &str = "spine-ledger/1";
/// Only an export that may hold an erased entry says this, so that earlier versions still read the others.
const FORMAT_WITH_ERASURES: &str = "spine-ledger/2";
