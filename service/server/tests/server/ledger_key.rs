//! The ledger's key: where it is kept, and how one that the first release stored leaves the database.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use spine_ledger::SigningKey;

use crate::harness::{Database, Server, Setup};
use crate::ledger::{finished, verify};
use crate::stored::released;

/// A first-release database that made a key of its own. With `alone`, it has never had a key file.
fn holding_a_key(database: Database, alone: bool) -> (Arc<Database>, SigningKey) {
    let database = released(database);
    if alone {
        database.execute("DELETE FROM ledger_keys");
    }
    let key = SigningKey::generate().unwrap();
    let public = key.public();
    let values = format!("'{public}', '{}', '{}', 1", public.to_pem(), key.to_pem());
    database.execute(&format!("INSERT INTO ledger_keys VALUES ({values})"));
    (Arc::new(database), key)
}

fn file(database: &Database, name: &str) -> String {
    fs::read_to_string(database.folder().join(name)).unwrap()
}

fn public_keys(server: &Server) -> Vec<String> {
    let keys = server.admin().all("/api/v1/ledger/keys");
    keys.iter().map(|key| key["pem"].as_str().unwrap().to_owned()).collect()
}

fn any_holds(files: impl IntoIterator<Item = PathBuf>, key: &SigningKey) -> bool {
    let pem = key.to_pem();
    // The start of the line is the same for every key.
    let secret = &pem.lines().nth(1).unwrap().as_bytes()[24..];
    let mut contents = files.into_iter().filter_map(|path| fs::read(path).ok());
    contents.any(|bytes| bytes.windows(secret.len()).any(|window| window == secret))
}

fn sqlite_holds(database: &Database, key: &SigningKey) -> bool {
    any_holds(["spine.db", "spine.db-wal"].map(|name| database.folder().join(name)), key)
}

#[track_caller]
fn assert_gone(database: &Database, key: &SigningKey) {
    assert!(!sqlite_holds(database, key));
    assert_eq!(database.number("SELECT COUNT(private_pem) FROM ledger_keys"), 0);
}

#[track_caller]
fn assert_refused(setup: Setup, says: &str) {
    let (code, error) = setup.refused();
    assert!(code == 2 && error.contains(says), "{code}: {error}");
}

#[cfg(unix)]
fn mode(database: &Database, name: &str) -> u32 {
    std::os::unix::fs::MetadataExt::mode(&database.folder().join(name).metadata().unwrap()) & 0o777
}

#[test]
fn processes_that_start_together_on_sqlite_make_one_key_beside_it() {
    let setup = Setup::new().database(Database::sqlite());
    let servers = std::thread::scope(|scope| {
        let starting = [(); 4].map(|()| scope.spawn(|| setup.clone().start()));
        starting.map(|thread| thread.join().unwrap())
    });
    let database = &servers[0].database;
    let key = SigningKey::from_pem(file(database, "spine.db.key").as_bytes()).unwrap();
    assert_eq!(file(database, "spine.db.key.pub"), key.public().to_pem());
    finished(&servers[0], "A", "broken");
    for server in &servers {
        assert_eq!(public_keys(server), [key.public().to_pem()]);
        assert_eq!(verify(server, "").unwrap().records, 1);
    }
    assert_gone(database, &key);
    #[cfg(unix)]
    assert_eq!(mode(database, "spine.db.key"), 0o600);
}

#[test]
fn postgres_needs_a_key_file_before_any_connection_is_made() {
    let setup = Setup::new().database(Database::sqlite()).env("SPINE_DATABASE_URL", "host=/absent user=spine");
    assert_refused(setup, "with PostgreSQL the ledger needs a key file: run `spine keygen ledger.key`");
}

#[test]
fn a_mistyped_path_starts_no_new_key() {
    let database = Arc::new(Database::fresh());
    let setup = Setup::new().database(database.clone());
    assert_refused(setup.clone().arg("--ledger-key=typo"), "there is no key at typo: correct `--ledger-key`");
    setup.clone().start();
    assert_refused(setup.arg("--ledger-key=typo"), "signed with a key file, and there is none at typo");
    assert!(!database.folder().join("typo").exists());
    assert_eq!(database.number("SELECT COUNT(*) FROM ledger_keys"), 1);
}

#[test]
fn a_database_without_its_key_file_waits_for_that_key_or_a_named_one() {
    let mut first = Setup::new().database(Database::sqlite()).start();
    finished(&first, "A", "broken");
    first.kill();
    fs::remove_file(first.database.folder().join("spine.db.key")).unwrap();
    assert_refused(first.setup.clone(), "spine.db.key: put it back");

    first.database.new_key("spine.db.key");
    assert_refused(first.setup.clone(), "spine.db.key is not the key that this ledger is signed with");
    first.setup.clone().arg("--ledger-key=spine.db.key").start();
    let server = first.setup.clone().start();
    finished(&server, "B", "broken");
    assert_eq!(public_keys(&server).len(), 2);
    assert_eq!(verify(&server, "").unwrap().records, 2);
}

#[test]
fn a_key_that_was_replaced_does_not_come_back_by_default() {
    let database = Arc::new(Database::sqlite());
    let setup = Setup::new().database(database.clone());
    setup.clone().start();
    let key = database.new_key("new.key");
    fs::write(database.folder().join("new.key.pub"), key.public().to_pem()).unwrap();
    assert_refused(setup.clone().arg("--ledger-key=new.key.pub"), "it is a public key");
    setup.clone().arg("--ledger-key=new.key").start();
    assert_refused(setup, "spine.db.key is not the key that this ledger is signed with");
}

#[test]
fn a_stored_key_moves_beside_sqlite_and_leaves_no_bytes_behind() {
    let (database, key) = holding_a_key(Database::sqlite(), true);
    assert!(sqlite_holds(&database, &key));
    let server = Setup::new().database(database.clone()).start();
    assert_eq!(file(&database, "spine.db.key"), key.to_pem());
    assert_eq!(public_keys(&server), [file(&database, "spine.db.key.pub")]);
    assert_gone(&database, &key);
    assert!(server.log().contains("earlier backups still hold it"));
}

#[test]
fn a_stored_key_moves_to_a_named_path_and_stays_put_until_it_can() {
    let (database, key) = holding_a_key(Database::fresh(), true);
    let setup = Setup::new().database(database.clone());
    assert_refused(setup.clone().arg("--ledger-key=absent/moved"), "cannot write the key absent/moved");
    fs::write(database.folder().join("other.pub"), SigningKey::generate().unwrap().public().to_pem()).unwrap();
    assert_refused(setup.clone().arg("--ledger-key=other"), "there is no key at other, but other.pub is there");
    assert_eq!(database.texts("SELECT private_pem FROM ledger_keys"), [key.to_pem()]);

    let server = setup.arg("--ledger-key=moved").start();
    assert_eq!(file(&database, "moved"), key.to_pem());
    assert_eq!(public_keys(&server), [key.public().to_pem()]);
    assert_gone(&database, &key);
}

#[test]
fn a_stored_key_that_a_file_had_replaced_is_erased_and_not_revived() {
    let (database, stored) = holding_a_key(Database::fresh(), false);
    let setup = Setup::new().database(database.clone()).arg("--ledger-key=key");
    assert_refused(setup.clone(), "signed with a key file, and there is none at key");
    let key = database.new_key("key");
    let server = setup.start();
    assert_eq!(file(&database, "key"), key.to_pem());
    assert_gone(&database, &stored);
    assert!(public_keys(&server).contains(&stored.public().to_pem()));
    assert_eq!(verify(&server, "").unwrap().records, 2);
}

#[test]
fn a_move_that_is_cut_short_at_either_step_is_finished_by_the_next_start() {
    for step in ["INSERT", "UPDATE"] {
        let (database, key) = holding_a_key(Database::sqlite(), true);
        // While this is open the log outlasts each server, as it does after a crash.
        let other = rusqlite::Connection::open(database.file()).unwrap();
        other.execute_batch("PRAGMA journal_mode = WAL; UPDATE ledger_keys SET added_at = 2").unwrap();
        let cut = format!("CREATE TRIGGER cut BEFORE {step} ON ledger_keys BEGIN SELECT RAISE(ABORT, 'cut'); END");
        other.execute_batch(&cut).unwrap();
        let setup = Setup::new().database(database.clone());
        let (code, error) = setup.clone().refused();
        assert!(code == 1 && error.contains(": cut"), "{code}: {error}");
        assert_eq!(file(&database, "spine.db.key"), key.to_pem());

        other.execute_batch("DROP TRIGGER cut").unwrap();
        let server = setup.start();
        assert_eq!(public_keys(&server), [key.public().to_pem()]);
        assert_gone(&database, &key);
    }
}

#[cfg(unix)]
#[test]
fn a_stored_key_leaves_the_files_of_postgres_tables() {
    let Some(cluster) = crate::harness::Cluster::if_testing_postgres() else { return };
    let (database, key) = holding_a_key(Database::postgres(&cluster.url), true);
    let folder = database.texts("SELECT 'base/' || oid FROM pg_database WHERE datname = current_database()").remove(0);
    let is_in_a_table = || {
        database.execute("CHECKPOINT");
        any_holds(fs::read_dir(cluster.data().join(&folder)).unwrap().map(|file| file.unwrap().path()), &key)
    };
    assert!(is_in_a_table());
    Setup::new().database(database.clone()).start();
    assert!(!is_in_a_table());
}

#[cfg(unix)]
#[test]
fn a_key_file_that_is_open_to_everyone_is_closed() {
    use std::os::unix::fs::PermissionsExt;
    let database = Arc::new(Database::fresh());
    database.new_key("key");
    for (before, after) in [(0o640, 0o640), (0o644, 0o600)] {
        fs::set_permissions(database.folder().join("key"), fs::Permissions::from_mode(before)).unwrap();
        let server = Setup::new().database(database.clone()).arg("--ledger-key=key").start();
        assert_eq!(mode(&database, "key"), after);
        assert_eq!(server.log().contains("key was open to every user"), before != after);
    }
}
