//! A database that takes no writes.

use crate::harness::{Database, Server, Setup, until};

/// Every write that the server makes waits until `action` returns. Reads do not.
fn while_stuck(database: &Database, action: impl FnOnce()) {
    if !database.is_postgres() {
        return database.while_locked(action);
    }
    let mut client = postgres::Client::connect(&database.url, postgres::NoTls).unwrap();
    client.batch_execute("BEGIN; LOCK health, cases, ledger_head IN EXCLUSIVE MODE").unwrap();
    action();
}

#[test]
fn health_fails_while_the_database_is_stuck_and_passes_afterwards() {
    let server = Server::start();
    let health = || server.client("").get("/health");
    health().expect(200);
    while_stuck(&server.database, || {
        for _ in 0..2 {
            assert!(health().problem(503, "").contains("within 3 seconds"));
        }
    });
    until("it passes again", || health().status == 200);
}

#[cfg(unix)]
#[test]
fn a_shutdown_does_not_wait_for_a_database_that_is_stuck() {
    let mut server = Setup::new().config("shutdown: 200ms").start();
    while_stuck(&server.database.clone(), || {
        server.client("").get("/health").expect(503);
        server.signal(rustix::process::Signal::TERM);
        assert!(server.wait().success());
    });
    assert!(server.log().contains("did not end within `shutdown`"));
}
