//! The database. Callers write one SQL text, in what SQLite and PostgreSQL have in common.
//!
//! Parameters are `$1`, `$2`...; columns are `BIGINT` or `TEXT`. PostgreSQL runs at READ COMMITTED, so a
//! row that a transaction reads in order to change must be read `FOR UPDATE`. SQLite has one writer at a
//! time, and that clause is dropped for it.

mod list;
mod location;
mod migrate;
mod pool;
mod postgres;
mod sqlite;
mod values;

pub use list::list;
use std::path::Path;

use location::Location;
pub use migrate::Migration;
pub(crate) use migrate::migration;
use postgres::{ConnInfo, Postgres};
use sqlite::Sqlite;
pub use values::{Cell, FromCell, Param, Row, ToParam};
pub(crate) use values::{params, words};

use crate::StartError;
use crate::problem::{Problem, Result};

pub struct Store(Box<dyn Database>);

type Work<'a> = &'a mut dyn FnMut(&mut Tx<'_>) -> Result<()>;

trait Database: Send + Sync {
    fn dialect(&self) -> Dialect;
    fn file(&self) -> Option<&Path>;
    fn read(&self, work: Work<'_>) -> Result<()>;
    fn write(&self, work: Work<'_>) -> Result<()>;
    fn empty_log(&self) -> Result<()>;
    fn scrub(&self) -> Result<bool>;
    /// Removes what versions that did not overwrite deleted rows have left.
    fn scrub_once(&self) -> Result<()>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    Sqlite,
    Postgres,
}

trait Connection {
    /// The count of rows that were changed.
    fn execute(&mut self, sql: &str, params: &[Param<'_>]) -> Result<u64>;
    fn query(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Row>>;
    /// Several statements, which may take long.
    fn script(&mut self, sql: &str) -> Result<()>;
    fn erase(&mut self, table: &str) -> Result<()>;
}

impl Store {
    pub fn open(url: &str) -> Result<Self, StartError> {
        let database: Box<dyn Database> = match Location::parse(url).map_err(StartError::invalid)? {
            Location::SqliteFile(path) => Box::new(Sqlite::open(path)?),
            Location::PostgresUrl(url) => Box::new(Postgres::new(ConnInfo::from_url(url))?),
            Location::PostgresPairs(pairs) => Box::new(Postgres::new(ConnInfo::from_pairs(pairs))?),
        };
        Ok(Self(database))
    }

    /// SQLite's file, with links followed, so that every process finds the same path.
    pub fn file(&self) -> Option<&Path> {
        self.0.file()
    }

    /// Removes the earlier versions of rows from SQLite's write-ahead log. It fails while a long read needs them.
    pub fn empty_log(&self) -> Result<()> {
        self.0.empty_log()
    }

    /// Removes from SQLite's files what is left of values that were deleted. It is false if it must be called again.
    pub fn scrub(&self) -> Result<bool> {
        self.0.scrub()
    }

    /// Runs `work`, which must not write, outside any transaction: each statement sees what has been committed.
    pub fn read<T>(&self, mut work: impl FnMut(&mut Tx<'_>) -> Result<T>) -> Result<T> {
        let mut value = None;
        self.0.read(&mut |tx| work(tx).map(|done| value = Some(done)))?;
        value.ok_or_else(|| Problem::internal("a read did not run"))
    }

    /// Runs `work` in one transaction, which is on disk when this returns. An error undoes it.
    ///
    /// After a deadlock or a lost connection it is run again, so it must change nothing but the database.
    /// It must not call the store.
    pub fn write<T>(&self, mut work: impl FnMut(&mut Tx<'_>) -> Result<T>) -> Result<T> {
        let mut value = None;
        self.0.write(&mut |tx| work(tx).map(|done| value = Some(done)))?;
        value.ok_or_else(|| Problem::internal("a transaction did not run"))
    }
}

pub struct Tx<'a>(&'a mut dyn Connection);

impl Tx<'_> {
    /// The count of rows that were changed.
    pub fn execute(&mut self, sql: &str, params: &[Param<'_>]) -> Result<u64> {
        self.0.execute(sql, params)
    }

    pub fn query(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Row>> {
        self.0.query(sql, params)
    }

    pub fn optional(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Option<Row>> {
        Ok(self.query(sql, params)?.into_iter().next())
    }

    pub fn one(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Row> {
        self.optional(sql, params)?.ok_or_else(|| Problem::internal(format_args!("no row from: {sql}")))
    }

    /// Deletes every row of a table, and leaves none of their bytes in its pages. See also [`Store::empty_log`].
    pub fn erase(&mut self, table: &str) -> Result<()> {
        self.0.erase(table)
    }

    /// Runs a statement that ends in a column, for the rows in which that column is one of `keys`.
    pub fn execute_in(&mut self, sql: &str, params: &[Param<'_>], keys: &[i64]) -> Result<()> {
        if keys.is_empty() {
            return Ok(());
        }
        let mut params = params.to_vec();
        let keys = list(&mut params, keys);
        self.execute(&format!("{sql} IN {keys}"), &params).map(drop)
    }

    /// Inserts many rows in few statements. `into` is a table with its columns.
    pub fn insert<const N: usize>(&mut self, into: &str, rows: &[[Param<'_>; N]]) -> Result<()> {
        self.insert_or(into, rows, "")
    }

    /// The same, with a clause that says what to do `ON CONFLICT`.
    pub fn insert_or<const N: usize>(&mut self, into: &str, mut rows: &[[Param<'_>; N]], clause: &str) -> Result<()> {
        while !rows.is_empty() {
            // Powers of two keep the prepared statements few.
            let (chunk, rest) = rows.split_at(1 << rows.len().min(64).ilog2());
            let tuple = |row| (1..=N).map(|column| format!("${}", row * N + column)).collect::<Vec<_>>().join(", ");
            let tuples: Vec<_> = (0..chunk.len()).map(tuple).collect();
            let sql = format!("INSERT INTO {into} VALUES ({}) {clause}", tuples.join("), ("));
            self.execute(&sql, chunk.as_flattened())?;
            rows = rest;
        }
        Ok(())
    }
}

fn unavailable(cause: impl std::fmt::Display) -> Problem {
    Problem::new(503, "unavailable", "the database is not available: try again").caused_by(cause)
}
