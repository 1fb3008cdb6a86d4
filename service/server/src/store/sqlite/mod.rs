//! SQLite: many readers, and one writer whose transactions share a commit.
//!
//! Waiting for the disk is most of a write. So each caller's work is a savepoint, and the last caller in
//! line commits for all of them. Nobody returns before that commit has.

mod scrub;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use rusqlite::types::{Assign, ValueRef};
use rusqlite::{ErrorCode, OpenFlags, ToSql, params_from_iter};

use super::pool::Pool;
use super::{Cell, Connection, Database, Dialect, Param, Row, Tx, Work, unavailable};
use crate::StartError;
use crate::problem::{Problem, Result};
use crate::server::unpanicked;
use crate::signal::lock;

const READERS: u32 = 4;
const LARGEST_GROUP: usize = 64;

/// How long to wait for a lock that another process holds.
const PATIENCE: Duration = Duration::from_secs(15);

const UNDONE: &str = "SQLite has undone the transaction, as it does when the disk is full";

pub struct Sqlite {
    path: PathBuf,
    readers: Pool<rusqlite::Connection>,
    writer: Mutex<Writer>,
    in_line: AtomicUsize,
}

struct Writer {
    connection: rusqlite::Connection,
    /// Where the open transaction's callers will find how its commit went.
    commit: Arc<OnceLock<Result<()>>>,
    members: usize,
    /// The file is not rewritten again before this.
    next_rewrite: Instant,
}

impl Sqlite {
    pub fn open(path: &str) -> Result<Self, StartError> {
        if path.is_empty() || path == ":memory:" {
            return Err(StartError::invalid("cases must outlive the process: give `--database` the path of a file"));
        }
        let unusable = |why: &dyn std::fmt::Display| StartError::failed(format_args!("cannot open {path}: {why}"));
        let path = std::path::absolute(path).map_err(|why| unusable(&why))?;
        create_private(&path).map_err(|why| unusable(&why))?;
        let path = path.canonicalize().map_err(|why| unusable(&why))?;
        #[cfg(unix)]
        close_to_others(&path);
        let mut connection = connect(&path).map_err(|why| unusable(&why))?;
        use_write_ahead_log(&mut connection).map_err(|why| unusable(&why))?;
        let writer =
            Mutex::new(Writer { connection, commit: Arc::default(), members: 0, next_rewrite: Instant::now() });
        Ok(Self { path, readers: Pool::new(READERS), writer, in_line: AtomicUsize::new(0) })
    }
}

/// Cases hold personal data. SQLite gives its other files the permissions of this one.
fn create_private(path: &Path) -> std::io::Result<()> {
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// A file that was made by hand, or restored from a backup, is open to everyone. One that is open only to a
/// group was made so on purpose.
#[cfg(unix)]
fn close_to_others(database: &Path) {
    use std::os::unix::fs::PermissionsExt;
    for suffix in ["", "-wal", "-shm"] {
        let mut path = database.as_os_str().to_owned();
        path.push(suffix);
        let Ok(file) = std::fs::metadata(&path) else { continue };
        let mode = file.permissions().mode();
        if !file.is_file() || mode & 0o007 == 0 {
            continue;
        }
        if let Err(why) = std::fs::set_permissions(&path, std::fs::Permissions::from_mode(mode & 0o700)) {
            crate::log::warn(format_args!("every user can read {}, so run `chmod 600` on it: {why}", path.display()));
        }
    }
}

/// SQLite does not wait for the lock that this needs, so two processes that start on a new file can collide.
fn use_write_ahead_log(connection: &mut rusqlite::Connection) -> Result<()> {
    let mut attempts = 0..100;
    loop {
        match connection.script("PRAGMA journal_mode = WAL") {
            Err(why) if why.is_passing() && attempts.next().is_some() => std::thread::sleep(Duration::from_millis(20)),
            result => return result,
        }
    }
}

fn connect(path: &Path) -> Result<rusqlite::Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = rusqlite::Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(256);
    // `secure_delete` is always on, since the rows that a case had on its way hold its facts too.
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;
         PRAGMA cache_size = -8000; PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 67108864;
         PRAGMA secure_delete = ON",
    )?;
    Ok(connection)
}

impl Database for Sqlite {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn file(&self) -> Option<&Path> {
        Some(&self.path)
    }

    fn read(&self, work: Work<'_>) -> Result<()> {
        self.readers.with(|slot| {
            let connection = slot.take().map_or_else(|| connect(&self.path), Ok)?;
            work(&mut Tx(slot.insert(connection)))
        })
    }

    fn write(&self, work: Work<'_>) -> Result<()> {
        let arrived = Instant::now();
        self.in_line.fetch_add(1, Ordering::SeqCst);
        let mut writer = lock(&self.writer);
        self.in_line.fetch_sub(1, Ordering::SeqCst);
        if writer.members == 0 {
            // Time in line counts, or the tenth caller would wait ten times as long.
            writer.connection.busy_timeout(PATIENCE.saturating_sub(arrived.elapsed()))?;
            writer.connection.execute_batch("BEGIN IMMEDIATE")?;
        }
        writer.members += 1;
        let (commit, result) = (writer.commit.clone(), writer.run(work));
        // Whoever is in line takes the lock next, and with it the duty to commit.
        let is_last = self.in_line.load(Ordering::SeqCst) == 0 || writer.members == LARGEST_GROUP;
        match &result {
            Err(spoilt) => writer.end(Err(spoilt.clone())),
            Ok(_) if is_last => writer.commit_group(),
            Ok(_) => {}
        }
        drop(writer);
        commit.wait().clone().and(result?)
    }

    fn empty_log(&self) -> Result<()> {
        let connection = connect(&self.path)?;
        let began = Instant::now();
        // SQLite waits for readers and writers, but not for another process's checkpoint.
        while connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>("busy"))? {
            if began.elapsed() > PATIENCE {
                return Err(unavailable("another program is using its write-ahead log"));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }

    fn scrub(&self) -> Result<bool> {
        lock(&self.writer).scrub()
    }

    fn scrub_once(&self) -> Result<()> {
        lock(&self.writer).scrub_once()
    }
}

impl Writer {
    /// The outer error means that the whole transaction is lost, as it is when the disk fills.
    fn run(&mut self, work: Work<'_>) -> Result<Result<()>> {
        self.connection.script("SAVEPOINT caller")?;
        let result = unpanicked(|| work(&mut Tx(self)));
        if self.connection.is_autocommit() {
            return Err(result.err().map_or_else(|| unavailable(UNDONE), unavailable));
        }
        if let Err(why) = &result {
            self.connection.script("ROLLBACK TO caller").map_err(|_| unavailable(why))?;
        }
        self.connection.script("RELEASE caller").map(|()| result)
    }

    /// Once SQLite has undone the transaction, a further statement would be committed on its own.
    fn in_transaction(&mut self) -> Result<&mut dyn Connection> {
        if self.connection.is_autocommit() { Err(unavailable(UNDONE)) } else { Ok(&mut self.connection) }
    }

    fn commit_group(&mut self) {
        if self.members > 0 {
            let committed = self.connection.script("COMMIT");
            self.end(committed);
        }
    }

    fn end(&mut self, result: Result<()>) {
        if !self.connection.is_autocommit() {
            _ = self.connection.script("ROLLBACK");
        }
        self.members = 0;
        _ = std::mem::take(&mut self.commit).set(result);
    }
}

impl Connection for Writer {
    fn execute(&mut self, sql: &str, params: &[Param<'_>]) -> Result<u64> {
        self.in_transaction()?.execute(sql, params)
    }

    fn query(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Row>> {
        self.in_transaction()?.query(sql, params)
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        self.in_transaction()?.script(sql)
    }

    fn erase(&mut self, table: &str) -> Result<()> {
        self.in_transaction()?.erase(table)
    }
}

fn translated(sql: &str) -> String {
    // To SQLite `$2` is a name, which is numbered by where it first appears.
    sql.replace('$', "?").replace(" SKIP LOCKED", "").replace(" FOR UPDATE", "")
}

impl Connection for rusqlite::Connection {
    fn execute(&mut self, sql: &str, params: &[Param<'_>]) -> Result<u64> {
        let mut statement = self.prepare_cached(&translated(sql))?;
        let mut rows = statement.query(params_from_iter(params))?;
        while rows.next()?.is_some() {}
        Ok(self.changes())
    }

    fn query(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Row>> {
        let mut statement = self.prepare_cached(&translated(sql))?;
        let columns = statement.column_count();
        let cell = |row: &rusqlite::Row<'_>, column: usize| match row.get_ref(column)? {
            ValueRef::Null => Ok(Cell::Null),
            ValueRef::Integer(value) => Ok(Cell::Integer(value)),
            // Damage is left for the hashes to find, since they can say where it is.
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
                Ok(Cell::Text(String::from_utf8_lossy(bytes).into_owned()))
            }
            ValueRef::Real(value) => Ok::<_, rusqlite::Error>(Cell::Text(value.to_string())),
        };
        let read =
            |row: &rusqlite::Row<'_>| (0..columns).map(|column| cell(row, column)).collect::<Result<_, _>>().map(Row);
        Ok(statement.query_map(params_from_iter(params), read)?.collect::<Result<_, _>>()?)
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        Ok(self.execute_batch(sql)?)
    }

    fn erase(&mut self, table: &str) -> Result<()> {
        self.script(&format!("DELETE FROM {table}"))
    }
}

impl ToSql for Param<'_> {
    fn to_sql(&self, target: Assign<'_>) -> rusqlite::Result<()> {
        match self {
            Self::Integer(value) => value.to_sql(target),
            Self::Text(text) => text.to_sql(target),
        }
    }
}

impl From<rusqlite::Error> for Problem {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(
                ErrorCode::CannotOpen
                | ErrorCode::DatabaseBusy
                | ErrorCode::DiskFull
                | ErrorCode::FileLockingProtocolFailed
                | ErrorCode::ReadOnly
                | ErrorCode::SystemIoFailure,
            ) => unavailable(error),
            _ => Self::internal(error),
        }
    }
}

#[cfg(test)]
mod tests;
