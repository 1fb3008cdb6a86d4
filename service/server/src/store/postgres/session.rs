//! One connection, with its prepared statements. No wait on it is without an end.

use std::collections::HashMap;
use std::time::Duration;

use tokio::runtime::Runtime;
use tokio_postgres::error::{DbError, Severity, SqlState};
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Error, Statement};

use super::connect::Connector;
use super::describe;
use crate::clock;
use crate::problem::{Problem, Result};
use crate::store::{Cell, Connection, Param, Row, unavailable};

const PREPARED: usize = 512;

/// The driver's buffers never shrink, so a connection is not kept once it has carried a row of this size.
const LARGE_ROW: usize = 2 << 20;

/// How long after its `statement_timeout` a server that has not answered counts as frozen.
const GRACE: Duration = Duration::from_secs(5);

/// A migration may index a large table, or wait for another process that does.
const SCRIPT_PATIENCE: Duration = Duration::from_secs(3600);

/// A process that freezes in a transaction must not keep its locks. And a statement that was planned while
/// a table was empty is still in use when it is large, so the planner is told to expect that.
const SETTINGS: &str = "SET idle_in_transaction_session_timeout = '10s'; SET lock_timeout = '15s';
    SET default_transaction_isolation = 'read committed';
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;
    SELECT set_config('statement_timeout', '15s', false) WHERE current_setting('statement_timeout') = '0'";

const STATEMENT_TIMEOUT: &str =
    "SELECT (EXTRACT(EPOCH FROM current_setting('statement_timeout')::interval) * 1000)::bigint";

pub struct Session {
    client: Client,
    prepared: HashMap<String, Statement>,
    /// Drives the socket, but only while a caller waits.
    runtime: Runtime,
    patience: Duration,
    /// What the last failure means for the work in hand.
    pub setback: Option<Setback>,
    /// In bytes, sent or received.
    largest_row: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setback {
    Deadlock,
    /// A new connection may reach a server that works.
    Disconnected,
    /// The server did not answer in time, and the caller has waited long enough.
    Silence,
}

impl Session {
    pub fn open(connector: &Connector) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(unavailable)?;
        let client = match runtime.block_on(connector.connect()) {
            Ok(client) => client,
            Err(why) => {
                // Dropping it would wait for a lookup that has timed out.
                runtime.shutdown_background();
                return Err(unavailable(why));
            }
        };
        let patience = connector.patience();
        let mut session = Self { client, prepared: HashMap::new(), runtime, patience, setback: None, largest_row: 0 };
        session.command(SETTINGS)?;
        let timeout = session.ask(patience, async |client| client.query_one(STATEMENT_TIMEOUT, &[]).await)?;
        session.patience = clock::duration(timeout.get(0)) + GRACE;
        Ok(session)
    }

    pub fn has_large_buffers(&self) -> bool {
        self.largest_row >= LARGE_ROW
    }

    /// Runs statements that have no parameters.
    pub fn command(&mut self, sql: &str) -> Result<()> {
        self.ask(self.patience, async |client| client.batch_execute(sql).await)
    }

    fn ask<T>(&mut self, patience: Duration, request: impl AsyncFnOnce(&Client) -> Result<T, Error>) -> Result<T> {
        if self.setback == Some(Setback::Silence) {
            return Err(unavailable("PostgreSQL has stopped answering"));
        }
        match self.runtime.block_on(async { tokio::time::timeout(patience, request(&self.client)).await }) {
            Ok(answer) => answer.map_err(|error| self.note(&error)),
            Err(_) => {
                self.setback = Some(Setback::Silence);
                Err(unavailable(format_args!("PostgreSQL did not answer within {} seconds", patience.as_secs())))
            }
        }
    }

    fn note(&mut self, error: &Error) -> Problem {
        let ends_session = |refusal: &DbError| refusal.parsed_severity() != Some(Severity::Error);
        match error.code() {
            _ if error.as_db_error().is_none_or(ends_session) => self.setback = Some(Setback::Disconnected),
            // After a failover the primary is elsewhere, and only a new connection can find it.
            Some(&SqlState::READ_ONLY_SQL_TRANSACTION) => self.setback = Some(Setback::Disconnected),
            Some(&SqlState::T_R_DEADLOCK_DETECTED) => self.setback = Some(Setback::Deadlock),
            Some(code) if is_passing(code) => {}
            _ => return Problem::internal(describe(error)),
        }
        unavailable(describe(error))
    }

    fn prepare(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Statement> {
        let bytes = |param: &Param<'_>| if let Param::Text(Some(text)) = param { text.len() } else { 0 };
        self.largest_row = self.largest_row.max(params.iter().map(bytes).sum());
        if let Some(statement) = self.prepared.get(sql) {
            return Ok(statement.clone());
        }
        let type_of = |param: &Param<'_>| if let Param::Integer(_) = param { Type::INT8 } else { Type::TEXT };
        let types: Vec<Type> = params.iter().map(type_of).collect();
        let statement = self.ask(self.patience, async |client| client.prepare_typed(sql, &types).await)?;
        if self.prepared.len() == PREPARED {
            self.prepared.clear();
        }
        self.prepared.insert(sql.to_owned(), statement.clone());
        Ok(statement)
    }
}

/// The classes are: connections, conflicts, resources such as the disk, timeouts and shutdowns, and failures of I/O.
fn is_passing(code: &SqlState) -> bool {
    let is_of = |class| code.code().starts_with(class);
    *code == SqlState::LOCK_NOT_AVAILABLE || ["08", "40", "53", "57", "58"].into_iter().any(is_of)
}

fn values<'a>(params: &'a [Param<'_>]) -> Vec<&'a (dyn ToSql + Sync)> {
    let value = |param: &'a Param<'_>| -> &'a (dyn ToSql + Sync) {
        match param {
            Param::Integer(value) => value,
            Param::Text(text) => text,
        }
    };
    params.iter().map(value).collect()
}

fn cell(row: &tokio_postgres::Row, column: usize) -> Result<Cell, Error> {
    let cell = match *row.columns()[column].type_() {
        Type::INT8 => row.try_get::<_, Option<i64>>(column)?.map(Cell::Integer),
        Type::INT4 => row.try_get::<_, Option<i32>>(column)?.map(|value| Cell::Integer(value.into())),
        Type::BOOL => row.try_get::<_, Option<bool>>(column)?.map(|value| Cell::Integer(value.into())),
        _ => row.try_get::<_, Option<String>>(column)?.map(Cell::Text),
    };
    Ok(cell.unwrap_or(Cell::Null))
}

fn cells(row: tokio_postgres::Row) -> Result<Row> {
    let cells = (0..row.len()).map(|column| cell(&row, column)).collect::<Result<_, _>>();
    cells.map(Row).map_err(|error| Problem::internal(describe(&error)))
}

impl Connection for Session {
    fn execute(&mut self, sql: &str, params: &[Param<'_>]) -> Result<u64> {
        let statement = self.prepare(sql, params)?;
        self.ask(self.patience, async |client| client.execute(&statement, &values(params)).await)
    }

    fn query(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Row>> {
        let statement = self.prepare(sql, params)?;
        let rows = self.ask(self.patience, async |client| client.query(&statement, &values(params)).await)?;
        self.largest_row = rows.iter().map(tokio_postgres::Row::raw_size_bytes).fold(self.largest_row, usize::max);
        rows.into_iter().map(cells).collect()
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        self.ask(SCRIPT_PATIENCE, async |client| client.batch_execute(sql).await)
    }

    /// A deleted row stays in the table's file. This gives the table a new file.
    fn erase(&mut self, table: &str) -> Result<()> {
        self.command(&format!("TRUNCATE {table}"))
    }
}
