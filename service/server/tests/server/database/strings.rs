//! Connection strings that are refused. None of them may connect, make a file, or show its password.

use std::sync::Arc;

use crate::harness::{Database, Setup};

#[track_caller]
fn assert_refused(setup: Setup, string: &str, says: &str) {
    let database = Arc::new(Database::sqlite());
    let (code, error) = setup.database(database.clone()).env("SPINE_DATABASE_URL", string).refused();
    assert!(code == 2 && error.contains(says) && !error.contains("hunter"), "{string}: {code}: {error}");
    let files: Vec<_> = database.folder().read_dir().unwrap().map(|file| file.unwrap().file_name()).collect();
    assert_eq!(files, ["log"], "{string}");
}

#[test]
fn a_near_miss_is_not_taken_for_a_file() {
    for string in [
        "postgres:/spine:hunter@localhost/spine",
        "postgres:hunter",
        "POSTGRES://spine:hunter@localhost",
        "jdbc:postgresql://localhost/spine?password=hunter",
        "\"postgres://spine:hunter@localhost\"",
        " 'host=localhost password=hunter'",
        "spine:hunter@localhost",
        "Host=localhost;Password=hunter",
        "DATABASE_URL=postgres://spine:hunter@localhost",
        "localhost password = hunter",
        "sqlite:host=localhost password=hunter",
    ] {
        assert_refused(Setup::new(), string, "this is none of those");
    }
}

#[test]
fn a_fault_is_named_without_any_part_of_the_password() {
    for (string, says) in [
        ("  postgres://spine:hunter@localhost\n", "needs a key file"),
        (" host=localhost password=hunter", "needs a key file"),
        ("postgres://spine:a@hunter@localhost", "more than one `@`"),
        ("postgres://spine:hunter", "`port` must be a number"),
        ("postgres://localhost?password=a&hunter", "`%26` for a `&`"),
        ("postgres://localhost?password=a&hunter=b", "one of its settings is not known"),
        ("postgres://localhost/spine&password=hunter", "`dbname` has a URL or a password in it"),
        ("postgres://spine:hunter@localhost?ssl_mode=require", "`ssl_mode` is not known: did you mean `sslmode`"),
        ("postgres://spine:hunter@/spine", "it names no host"),
        ("host=localhost password=a hunter", "single quotes around a value"),
        ("host=localhost password=a hunter=b", "one of its settings is not known"),
        ("host=localhost password='hunter", "a single quote is not closed"),
        ("host=localhost user= password=hunter", "`user` has a URL or a password in it"),
        ("host=localhost sslmode=hunter", "is one of disable, allow, prefer"),
        ("host=localhost connect_timeout=hunter", "`connect_timeout`"),
        ("host=localhost keepalives_count=hunter", "`keepalives_count`"),
        ("host=localhost port=1,2", "give one `port`, or one for each host"),
        ("host=localhost sslmode=require sslrootcert=system", "needs `sslmode=verify-full`"),
        ("host=localhost sslrootcert=log", "holds no PEM certificate"),
        ("host=localhost sslnegotiation=direct", "needs `sslmode=require`"),
        ("hostaddr=127.0.0.1 sslrootcert=system", "needs a name to verify"),
    ] {
        assert_refused(Setup::new(), string, says);
    }
}

#[test]
fn protection_that_cannot_be_given_is_refused_by_name() {
    for setting in ["sslcert=a", "sslpassword=hunter", "sslcrl=a", "gssencmode=require", "requiressl=1"] {
        let name = setting.split('=').next().unwrap();
        assert_refused(Setup::new(), &format!("host=localhost {setting}"), &format!("`{name}` is not supported"));
    }
    let setup = Setup::new().env("PGSSLMINPROTOCOLVERSION", "TLSv1.3");
    assert_refused(setup.clone(), "host=localhost", "run `unset PGSSLMINPROTOCOLVERSION`");
    assert_refused(setup, "host=localhost ssl_min_protocol_version=TLSv1.2 gssencmode=disable", "needs a key file");
}
