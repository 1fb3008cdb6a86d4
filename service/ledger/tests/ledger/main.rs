//! Exports, keys and signed records, whole and tampered with.

mod erasure;
mod keys;
mod support;
mod tampering;
