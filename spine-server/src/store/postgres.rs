//! PostgreSQL: a pool of connections, each with its prepared statements.

use std::collections::HashMap;
use std::error::Error as _;
use std::time::Duration;

use postgres::config::SslMode;
use postgres::error::{Severity, SqlState};
use postgres::types::{ToSql, Type};
use postgres::{Client, Config, NoTls, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;
use ureq::tls::RootCerts;

use super::pool::Pool;
use super::{Cell, Connection, Database, Dialect, Param, Row, Tx, Work, unavailable};
use crate::StartError;
use crate::problem::{Problem, Result};

const CONNECTIONS: usize = 12;
const ATTEMPTS: usize = 4;
const PREPARED: usize = 512;

/// A process that freezes in a transaction must not keep its locks. And a statement that was planned while
/// a table was empty is still in use when it is large, so the planner is told to expect that.
const SESSION: &str = "SET idle_in_transaction_session_timeout = '10s'; SET lock_timeout = '15s';
    SET default_transaction_isolation = 'read committed'; SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off";

pub struct Postgres {
    config: Config,
    tls: Option<MakeRustlsConnect>,
    pool: Pool<Session>,
}

struct Session {
    client: Client,
    prepared: HashMap<String, Statement>,
    /// What the last failure means for the work in hand.
    setback: Option<Setback>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Setback {
    Deadlock,
    Disconnected,
}

impl Postgres {
    pub fn new(url: &str) -> Result<Self, StartError> {
        // The driver verifies whenever it uses TLS, but knows only one word for that.
        let url = url.replace("sslmode=verify-full", "sslmode=require");
        let malformed = |error| StartError::invalid(format_args!("`--database` is malformed: {}", describe(&error)));
        let mut config: Config = url.parse().map_err(malformed)?;
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(Duration::from_secs(5));
        }
        if config.get_application_name().is_none() {
            config.application_name("spine-server");
        }
        config.keepalives_idle(Duration::from_secs(15)).tcp_user_timeout(Duration::from_secs(30));
        let tls = (config.get_ssl_mode() == SslMode::Require).then(tls).transpose().map_err(StartError::invalid)?;
        Ok(Self { config, tls, pool: Pool::new(CONNECTIONS) })
    }

    fn connect(&self) -> Result<Session> {
        let client = match &self.tls {
            Some(tls) => self.config.connect(tls.clone()),
            None => self.config.connect(NoTls),
        };
        let client = client.map_err(|error| unavailable(describe(&error)))?;
        let mut session = Session { client, prepared: HashMap::new(), setback: None };
        session.script(SESSION).map(|()| session)
    }

    /// Tries `work` until it meets no setback. `finish` is tried once: if it is cut off, nobody knows how it went.
    fn run(&self, work: &mut dyn FnMut(&mut Session) -> Result<()>, finish: Option<&str>) -> Result<()> {
        self.pool.with(|slot| {
            let mut attempt = 1;
            loop {
                let mut session = slot.take().map_or_else(|| self.connect(), Ok)?;
                let result = work(&mut session);
                let may_retry = result.is_err() && session.setback.is_some() && attempt < ATTEMPTS;
                let result = result.and_then(|()| finish.map_or(Ok(()), |sql| session.script(sql)));
                match session.setback.take() {
                    // The others were cut off too.
                    Some(Setback::Disconnected) => self.pool.close_idle(),
                    _ => *slot = Some(session),
                }
                if !may_retry {
                    return result;
                }
                attempt += 1;
            }
        })
    }
}

/// The same cryptography and roots as for agents.
fn tls() -> Result<MakeRustlsConnect, String> {
    let shared = spine_agents::tls_config()?;
    let provider = shared.unversioned_rustls_crypto_provider().clone().ok_or("there is no provider of TLS")?;
    let mut roots = rustls::RootCertStore::empty();
    match shared.root_certs() {
        RootCerts::Specific(named) => _ = roots.add_parsable_certificates(named.iter().map(|root| root.der().into())),
        _ => roots.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned()),
    }
    let builder = rustls::ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let builder = builder.map_err(|error| error.to_string())?;
    Ok(MakeRustlsConnect::new(builder.with_root_certificates(roots).with_no_client_auth()))
}

impl Database for Postgres {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn read(&self, work: Work<'_>) -> Result<()> {
        self.run(&mut |session| work(&mut Tx(session)), None)
    }

    fn write(&self, work: Work<'_>) -> Result<()> {
        let mut begin_and_work = |session: &mut Session| {
            session.script("BEGIN")?;
            work(&mut Tx(session)).inspect_err(|_| _ = session.script("ROLLBACK"))
        };
        self.run(&mut begin_and_work, Some("COMMIT"))
    }
}

/// Without the server's `DETAIL`, which quotes the values in a row.
fn describe(error: &postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => format!("PostgreSQL: {}", refusal.message()),
        (None, Some(source)) => format!("{error}: {source}"),
        (None, None) => error.to_string(),
    }
}

impl Session {
    fn noted<T>(&mut self, result: Result<T, postgres::Error>) -> Result<T> {
        result.map_err(|error| {
            let ends_session = |refusal: &postgres::error::DbError| refusal.parsed_severity() != Some(Severity::Error);
            match error.code() {
                _ if error.as_db_error().is_none_or(ends_session) => self.setback = Some(Setback::Disconnected),
                Some(&SqlState::T_R_DEADLOCK_DETECTED) => self.setback = Some(Setback::Deadlock),
                Some(&SqlState::LOCK_NOT_AVAILABLE | &SqlState::DISK_FULL) => {}
                _ => return Problem::internal(describe(&error)),
            }
            unavailable(describe(&error))
        })
    }

    fn prepare(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Statement> {
        if let Some(statement) = self.prepared.get(sql) {
            return Ok(statement.clone());
        }
        let type_of = |param: &Param<'_>| if let Param::Integer(_) = param { Type::INT8 } else { Type::TEXT };
        let prepared = self.client.prepare_typed(sql, &params.iter().map(type_of).collect::<Vec<_>>());
        let statement = self.noted(prepared)?;
        if self.prepared.len() == PREPARED {
            self.prepared.clear();
        }
        self.prepared.insert(sql.to_owned(), statement.clone());
        Ok(statement)
    }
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

fn cell(row: &postgres::Row, column: usize) -> Result<Cell, postgres::Error> {
    let cell = match *row.columns()[column].type_() {
        Type::INT8 => row.try_get::<_, Option<i64>>(column)?.map(Cell::Integer),
        Type::INT4 => row.try_get::<_, Option<i32>>(column)?.map(|value| Cell::Integer(value.into())),
        Type::BOOL => row.try_get::<_, Option<bool>>(column)?.map(|value| Cell::Integer(value.into())),
        _ => row.try_get::<_, Option<String>>(column)?.map(Cell::Text),
    };
    Ok(cell.unwrap_or(Cell::Null))
}

impl Connection for Session {
    fn execute(&mut self, sql: &str, params: &[Param<'_>]) -> Result<u64> {
        let statement = self.prepare(sql, params)?;
        let changed = self.client.execute(&statement, &values(params));
        self.noted(changed)
    }

    fn query(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Row>> {
        let statement = self.prepare(sql, params)?;
        let rows = self.client.query(&statement, &values(params));
        let read =
            |row: &postgres::Row| (0..row.len()).map(|column| cell(row, column)).collect::<Result<_, _>>().map(Row);
        self.noted(rows)?
            .iter()
            .map(read)
            .collect::<Result<_, _>>()
            .map_err(|error| Problem::internal(describe(&error)))
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        let result = self.client.batch_execute(sql);
        self.noted(result)
    }
}
