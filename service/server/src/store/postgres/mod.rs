//! PostgreSQL: a pool of connections, and when to try again on another.

mod certificate;
mod connect;
mod conninfo;
mod hosts;
mod session;
mod tls;

use std::error::Error as _;
use std::path::Path;

use connect::Connector;
pub use conninfo::ConnInfo;
use session::{Session, Setback};

use super::pool::Pool;
use super::{Database, Dialect, Tx, Work};
use crate::StartError;
use crate::problem::Result;

const CONNECTIONS: u32 = 12;
const ATTEMPTS: usize = 4;

/// With `synchronous_commit` off, a crash loses commits that were acknowledged. Every other value waits for the
/// disk, and is kept. It is looked at for each commit, because a reload can change it under an open connection.
///
/// The `SELECT` also fails in a transaction that has been aborted, where a bare `COMMIT` would report success.
const COMMIT: &str =
    "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'; COMMIT";

pub struct Postgres {
    connector: Connector,
    pool: Pool<Session>,
}

impl Postgres {
    /// This makes no connection.
    pub fn new(info: Result<ConnInfo, String>) -> Result<Self, StartError> {
        let unusable = |why| StartError::invalid(format_args!("cannot use `--database` for PostgreSQL: {why}"));
        let connector = info.and_then(Connector::new).map_err(unusable)?;
        Ok(Self { connector, pool: Pool::new(CONNECTIONS) })
    }

    /// Tries `work` until it meets no setback. `finish` is tried once: if it is cut off, nobody knows how it went.
    fn run(&self, work: &mut dyn FnMut(&mut Session) -> Result<()>, finish: Option<&str>) -> Result<()> {
        self.pool.with(|slot| {
            let mut attempt = 1;
            loop {
                let mut session = slot.take().map_or_else(|| Session::open(&self.connector), Ok)?;
                let mut result = work(&mut session);
                let is_worth_retrying = matches!(session.setback, Some(Setback::Deadlock | Setback::Disconnected));
                let may_retry = result.is_err() && is_worth_retrying && attempt < ATTEMPTS;
                if let Some(finish) = finish {
                    result = result.and_then(|()| session.command(finish));
                    if result.is_err() {
                        _ = session.command("ROLLBACK");
                    }
                }
                match session.setback.take() {
                    // The others lead to the same server.
                    Some(Setback::Disconnected | Setback::Silence) => self.pool.close_idle(),
                    _ if session.has_large_buffers() => {}
                    Some(Setback::Deadlock) | None => *slot = Some(session),
                }
                if !may_retry {
                    return result;
                }
                attempt += 1;
            }
        })
    }
}

impl Database for Postgres {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn file(&self) -> Option<&Path> {
        None
    }

    fn read(&self, work: Work<'_>) -> Result<()> {
        self.run(&mut |session| work(&mut Tx(session)), None)
    }

    fn write(&self, work: Work<'_>) -> Result<()> {
        let mut begin_and_work = |session: &mut Session| {
            session.command("BEGIN")?;
            work(&mut Tx(session))
        };
        self.run(&mut begin_and_work, Some(COMMIT))
    }

    /// Its log belongs to the whole cluster, which reuses it in its own time.
    fn empty_log(&self) -> Result<()> {
        Ok(())
    }

    /// Old rows stay until the cluster vacuums them, and only `VACUUM FULL`, which locks the table, is sure to.
    fn scrub(&self) -> Result<bool> {
        Ok(true)
    }

    fn scrub_once(&self) -> Result<()> {
        Ok(())
    }
}

/// Without the server's `DETAIL`, which quotes the values in a row.
fn describe(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => format!("PostgreSQL: {}", refusal.message()),
        (None, Some(source)) => format!("{error}: {source}"),
        (None, None) => error.to_string(),
    }
}
