//! A PostgreSQL that crashes, freezes, fills up or stands by. Each test has a cluster of its own.

use std::sync::Arc;

use serde_json::json;

use crate::harness::{Answer, Cluster, Database, Server, Setup, refund, until};

fn server_on(cluster: &Cluster) -> Server {
    Setup::new().database(Database::postgres(&cluster.url)).start()
}

fn submit(server: &Server, order: &str) -> Answer {
    let input = refund::input(order, 40);
    let case =
        json!({"workflow": "refund", "input": input, "edges": refund::edges("broken"), "idempotency_key": order});
    server.admin().post("/api/v1/cases", &case)
}

/// Runs PL/pgSQL as each transaction that adds a case commits.
fn on_commit(database: &Database, statement: &str) {
    database.execute(&format!(
        "CREATE FUNCTION on_commit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {statement}; RETURN NULL; END $$;
         CREATE CONSTRAINT TRIGGER on_commit AFTER INSERT ON cases INITIALLY DEFERRED
         FOR EACH ROW EXECUTE FUNCTION on_commit()"
    ));
}

#[test]
fn an_accepted_case_outlasts_a_crash_though_the_cluster_commits_lazily() {
    let Some(cluster) = Cluster::if_testing_postgres() else { return };
    let mut server = server_on(&cluster);
    cluster.restart_with("synchronous_commit = off\nwal_writer_delay = 10s");
    for order in ["A", "B", "C"] {
        submit(&server, order).expect(201);
    }
    server.kill();
    cluster.crash_and_restart();
    assert_eq!(server.database.number("SELECT COUNT(*) FROM cases"), 3);
}

#[test]
fn commits_follow_a_reload_unless_it_turns_them_off() {
    let Some(cluster) = Cluster::if_testing_postgres() else { return };
    let server = server_on(&cluster);
    server.database.execute("CREATE TABLE seen (id SERIAL, setting TEXT)");
    on_commit(&server.database, "INSERT INTO seen (setting) VALUES (current_setting('synchronous_commit'))");
    for (configured, used) in [("remote_apply", "remote_apply"), ("off", "on"), ("local", "local")] {
        server.database.execute(&format!("ALTER SYSTEM SET synchronous_commit = {configured}"));
        server.database.execute("SELECT pg_reload_conf()");
        until("the reload", || server.database.texts("SHOW synchronous_commit") == [configured]);
        submit(&server, configured).expect(201);
        assert_eq!(server.database.texts("SELECT setting FROM seen ORDER BY id DESC")[0], used);
    }
}

#[test]
fn a_frozen_cluster_is_unavailable_until_it_thaws() {
    let Some(cluster) = Cluster::if_testing_postgres() else { return };
    let database = Arc::new(Database::postgres(&cluster.url));
    database.execute("ALTER ROLE spine SET statement_timeout = '2s'");
    let server = Setup::new().database(database).start();
    submit(&server, "A").expect(201);

    let frozen = cluster.freeze();
    std::thread::scope(|scope| {
        let starting = scope.spawn(|| server.setup.clone().try_start().err().unwrap());
        server.client("").get("/health").expect(503);
        assert_eq!(submit(&server, "B").expect(503)["code"], "unavailable");
        let (code, log) = starting.join().unwrap();
        assert!(code == Some(1) && log.contains("database: no connection to PostgreSQL was made within 5"), "{log}");
    });
    until("a statement is given up", || server.log().contains("PostgreSQL did not answer within 7 seconds"));
    drop(frozen);
    assert_eq!(server.ending(submit(&server, "B").expect(201)["id"].as_str().unwrap()), "emit");
}

#[test]
fn a_standby_is_unavailable_until_it_is_promoted() {
    let Some(cluster) = Cluster::if_testing_postgres() else { return };
    let server = server_on(&cluster);
    cluster.put("standby.signal", "");
    cluster.restart_with("");
    assert_eq!(submit(&server, "A").expect(503)["code"], "unavailable");
    assert!(server.log().contains("in a read-only transaction"), "{}", server.log());
    cluster.promote();
    submit(&server, "A").expect(201);
}

#[test]
fn a_failure_of_the_disk_at_commit_is_unavailable_and_stores_nothing() {
    let Some(url) = Database::postgres_url() else { return };
    let server = Setup::new().database(Database::postgres(&url)).start();
    for condition in ["disk_full", "io_error", "out_of_memory"] {
        on_commit(&server.database, &format!("RAISE {condition}"));
        assert_eq!(submit(&server, "A").expect(503)["code"], "unavailable", "{condition}");
        assert!(server.client("").get("/health").problem(503, "").contains("failed to store a case"));
        server.database.execute("DROP FUNCTION on_commit CASCADE");
    }
    submit(&server, "A").expect(201);
    server.client("").get("/health").expect(200);
}

#[test]
fn a_connection_that_has_carried_a_large_row_is_not_kept() {
    let Some(cluster) = Cluster::if_testing_postgres() else { return };
    let server =
        Setup::new().database(Database::postgres(&cluster.url)).config("limits: {body_bytes: 4000000}").start();
    server.database.execute("CREATE TABLE seen (backend INTEGER)");
    on_commit(&server.database, "INSERT INTO seen VALUES (pg_backend_pid())");
    let still_open = || server.database.number("SELECT COUNT(*) FROM seen JOIN pg_stat_activity ON pid = backend");

    let mut input = refund::input("A", 40);
    input["history"] = json!("x".repeat(3_000_000));
    let case = json!({"workflow": "refund", "input": input, "edges": refund::edges("broken"), "idempotency_key": "A"});
    assert_eq!(server.ending(&server.admin().submit(&case)), "emit");
    until("its connection is closed", || still_open() == 0);
    submit(&server, "B").expect(201);
    assert_eq!(still_open(), 1);
}
