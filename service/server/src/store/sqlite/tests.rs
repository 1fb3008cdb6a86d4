use super::*;
use crate::store::Store;

#[cfg(unix)]
#[test]
fn no_file_of_a_database_is_left_open_to_everyone() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let files = ["spine.db", "spine.db-wal", "spine.db-shm"].map(|name| folder.path().join(name));
    let open = || Sqlite::open(files[0].to_str().unwrap()).unwrap();
    let modes = || files.each_ref().map(|file| file.metadata().unwrap().permissions().mode() & 0o777);
    let first = open();
    lock(&first.writer).connection.execute_batch("CREATE TABLE facts (name)").unwrap();
    assert_eq!(modes(), [0o600; 3]);
    for (before, after) in [(0o644, 0o600), (0o660, 0o660)] {
        files.iter().for_each(|file| fs::set_permissions(file, Permissions::from_mode(before)).unwrap());
        open();
        assert_eq!(modes(), [after; 3]);
    }
}

#[test]
fn sqlite_has_the_fix_for_resetting_its_log() {
    assert!(rusqlite::version_number() >= 3_051_003, "{}", rusqlite::version());
}

const SMALL: &str = "INSERT INTO facts VALUES ('small')";
const LARGE: &str = "INSERT INTO facts VALUES (zeroblob(1000000))";

fn store_with(pragma: &str) -> (Store, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let sqlite = Sqlite::open(folder.path().join("spine.db").to_str().unwrap()).unwrap();
    lock(&sqlite.writer).connection.execute_batch(&format!("CREATE TABLE facts (name); PRAGMA {pragma}")).unwrap();
    (Store(Box::new(sqlite)), folder)
}

fn count(store: &Store) -> i64 {
    store.read(|tx| tx.one("SELECT COUNT(*) FROM facts", &[])?.get(0)).unwrap()
}

#[test]
fn a_full_disk_is_unavailable_and_keeps_no_part_of_the_transaction() {
    let (store, _folder) = store_with("max_page_count = 20");
    let failure = store.write(|tx| tx.execute(SMALL, &[]).and_then(|_| tx.execute(LARGE, &[]))).unwrap_err();
    assert_eq!((failure.status, failure.code), (503, "unavailable"));
    assert_eq!(failure.to_string(), "database or disk is full");

    let carries_on = store.write(|tx| {
        _ = tx.execute(LARGE, &[]);
        tx.execute(SMALL, &[])
    });
    assert_eq!(carries_on.unwrap_err().to_string(), UNDONE);
    assert_eq!(count(&store), 0);

    store.write(|tx| tx.execute(SMALL, &[])).unwrap();
    assert_eq!(count(&store), 1);
}

#[test]
fn a_database_that_cannot_be_written_is_unavailable() {
    let (store, _folder) = store_with("query_only = ON");
    let failure = store.write(|tx| tx.execute(SMALL, &[])).unwrap_err();
    assert_eq!((failure.status, failure.code), (503, "unavailable"));
    assert_eq!(failure.to_string(), "attempt to write a readonly database");
}
