//! What a service pays for a verdict, in Spine and by hand. `policies.rs` times these calls, `instructions.py`
//! counts them, and `peers` sets zen-engine beside them.

#![allow(missing_docs)]

pub mod by_hand;
pub mod calls;
pub mod rows;
