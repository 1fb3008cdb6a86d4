//! Exports, keys and signed records, whole and tampered with.

mod keys;
mod support;
mod tampering;
