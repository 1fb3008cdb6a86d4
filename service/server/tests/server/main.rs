//! The real `spine-server` binary, on SQLite, or on the PostgreSQL that `SPINE_TEST_POSTGRES` names.

mod agents;
mod bad_input;
mod cases;
#[cfg(unix)]
mod crashes;
mod database;
mod delivery;
mod erasure;
mod evaluate;
mod harness;
mod inbox;
mod ledger;
mod ledger_key;
mod load;
mod review;
mod roles;
mod search;
mod stored;
mod tokens;
mod webhooks;
