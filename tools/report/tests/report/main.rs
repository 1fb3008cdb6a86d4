//! What the pages are made of.

mod pieces;
mod record;
