//! A database for one test: a SQLite file, or a schema of its own in PostgreSQL.

use std::path::{Path, PathBuf};

use postgres::{NoTls, SimpleQueryMessage};
use rusqlite::types::Value;
use spine_ledger::SigningKey;
use tempfile::TempDir;

pub struct Database {
    pub url: String,
    folder: TempDir,
    schema: Option<String>,
}

impl Database {
    /// PostgreSQL needs a key file, so each database there comes with this one.
    pub const POSTGRES_KEY: &str = "postgres.key";

    pub fn fresh() -> Self {
        Self::postgres_url().map_or_else(Self::sqlite, |url| Self::postgres(&url))
    }

    pub fn postgres_url() -> Option<String> {
        std::env::var("SPINE_TEST_POSTGRES").ok().filter(|url| !url.is_empty())
    }

    pub fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        Self { url: format!("sqlite:{}", folder.path().join("spine.db").display()), folder, schema: None }
    }

    pub fn postgres(url: &str) -> Self {
        let schema = format!("test_{:016x}", getrandom::u64().unwrap());
        let url = format!("{url}{}options=-csearch_path%3D{schema}", if url.contains('?') { '&' } else { '?' });
        let database = Self { url, folder: TempDir::new().unwrap(), schema: Some(schema.clone()) };
        database.execute(&format!("CREATE SCHEMA {schema}"));
        database.new_key(Self::POSTGRES_KEY);
        database
    }

    /// Writes a key for the ledger in the folder.
    pub fn new_key(&self, name: &str) -> SigningKey {
        let key = SigningKey::generate().unwrap();
        spine_runtime::files::write_private(&self.folder().join(name), key.to_pem().as_bytes()).unwrap();
        key
    }

    pub fn is_postgres(&self) -> bool {
        self.schema.is_some()
    }

    /// A folder that lasts as long as the database. Servers run in it.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn file(&self) -> PathBuf {
        self.folder().join("spine.db")
    }

    fn open_sqlite(&self) -> rusqlite::Result<rusqlite::Connection> {
        let connection = rusqlite::Connection::open(self.file())?;
        connection.busy_timeout(super::PATIENCE).map(|()| connection)
    }

    /// For SQLite: does something while no server can be writing.
    pub fn while_locked(&self, action: impl FnOnce()) {
        let connection = self.open_sqlite().unwrap();
        connection.execute_batch("BEGIN IMMEDIATE").unwrap();
        action();
    }

    fn ask_postgres(&self, sql: &str) -> Result<Vec<SimpleQueryMessage>, String> {
        let messages = postgres::Client::connect(&self.url, NoTls).and_then(|mut client| client.simple_query(sql));
        messages.map_err(|error| error.as_db_error().map_or_else(|| error.to_string(), ToString::to_string))
    }

    /// Runs one or more statements.
    pub fn try_execute(&self, sql: &str) -> Result<(), String> {
        if self.is_postgres() {
            return self.ask_postgres(sql).map(drop);
        }
        self.open_sqlite().and_then(|connection| connection.execute_batch(sql)).map_err(|error| error.to_string())
    }

    #[track_caller]
    pub fn execute(&self, sql: &str) {
        self.try_execute(sql).unwrap();
    }

    /// The first column of each row, as text. Null is empty.
    #[track_caller]
    pub fn texts(&self, sql: &str) -> Vec<String> {
        if self.is_postgres() {
            let first = |message| match message {
                SimpleQueryMessage::Row(row) => Some(row.get(0).unwrap_or("").to_owned()),
                _ => None,
            };
            return self.ask_postgres(sql).unwrap().into_iter().filter_map(first).collect();
        }
        let first = |row: &rusqlite::Row<'_>| match row.get(0)? {
            Value::Integer(number) => Ok(number.to_string()),
            Value::Null => Ok(String::new()),
            _ => row.get(0),
        };
        let connection = self.open_sqlite().unwrap();
        connection.prepare(sql).unwrap().query_map([], first).unwrap().map(Result::unwrap).collect()
    }

    #[track_caller]
    pub fn number(&self, sql: &str) -> i64 {
        self.texts(sql)[0].parse().unwrap()
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Some(schema) = &self.schema {
            _ = self.try_execute(&format!("DROP SCHEMA {schema} CASCADE"));
        }
    }
}
