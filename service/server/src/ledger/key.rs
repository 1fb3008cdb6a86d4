//! Which key signs the ledger. The private key is in a file, and the database has only the public ones.
//!
//! The first release could keep a private key in the database. That key is on disk in its file before the
//! transaction that erases it commits, so no crash can lose it.

use std::path::{Path, PathBuf};

use spine_ledger::SigningKey;

use super::key_file;
use crate::problem::Result;
use crate::store::{Store, Tx, params};
use crate::{StartError, clock, log};

/// In `private_pem`: the key has left the table, but may still be in the database's log.
const ERASED: &str = "";

const NEW_KEY: &str = "run `spine keygen ledger.key`, and start with `--ledger-key ledger.key`";

/// Where the key should be, and what was there before the database was migrated.
pub struct KeySource {
    path: PathBuf,
    /// Whether the user gave the path.
    is_named: bool,
    found: Option<SigningKey>,
}

/// What the database knows of keys.
struct Keys {
    rows: Vec<KeyRow>,
    /// The public key that a server last started with. The first release did not note it.
    current: Option<String>,
}

struct KeyRow {
    public_key: String,
    public_pem: String,
    private_pem: Option<String>,
    added_at: i64,
}

impl KeySource {
    pub fn find(named: Option<&Path>, store: &Store) -> Result<Self, StartError> {
        let path = match (named, store.file()) {
            (Some(path), _) => path.to_owned(),
            (None, Some(database)) => key_file::with_suffix(database, ".key"),
            (None, None) => {
                return Err(StartError::invalid(format_args!(
                    "with PostgreSQL the ledger needs a key file: {NEW_KEY}. To go on with a key that an earlier \
                     version kept in the database, leave out `spine keygen`, and that key is moved to the file"
                )));
            }
        };
        Ok(Self { found: key_file::read(&path)?, is_named: named.is_some(), path })
    }

    /// Makes this the ledger's key, and leaves no private key in the database.
    pub fn adopt(&self, store: &Store) -> Result<SigningKey, StartError> {
        let adopted = store.write(|tx| {
            let keys = Keys::lock(tx)?;
            let key = match self.choose(&keys) {
                Ok(key) => key,
                Err(refusal) => return Ok(Err(refusal)),
            };
            keys.erase_private(tx)?;
            remember(tx, &key)?;
            Ok(Ok((key, keys.rows.iter().any(|row| row.private_pem.is_some()))))
        });
        let (key, had_private) =
            adopted.map_err(|why| StartError::failed(format_args!("cannot use the database: {why}")))??;
        if had_private {
            finish_erasing(store).map_err(|why| {
                StartError::failed(format_args!(
                    "cannot finish erasing the ledger's private key from the database: {why}; stop whatever else has \
                     the database open, and start again"
                ))
            })?;
            log::warn(format_args!(
                "the ledger's private key has been erased from the database, but earlier backups still hold it. The \
                 key in {} signs from now on",
                self.path.display()
            ));
        }
        Ok(key)
    }

    fn choose(&self, keys: &Keys) -> Result<SigningKey, StartError> {
        let path = self.path.display();
        let found = match &self.found {
            Some(key) => Some(key.clone()),
            // Another process may have made it while this one waited for the lock.
            None => key_file::read(&self.path)?,
        };
        if let Some(key) = found {
            if self.is_named || keys.expect(&key) {
                return Ok(key);
            }
            return Err(StartError::invalid(format_args!(
                "{path} is not the key that this ledger is signed with: give that one with `--ledger-key FILE`, or \
                 to change to this one, start once with `--ledger-key {path}`"
            )));
        }
        let key = match &keys.rows[..] {
            [] if self.is_named => {
                return Err(StartError::invalid(format_args!(
                    "there is no key at {path}: correct `--ledger-key`, or run `spine keygen {path}`"
                )));
            }
            [] => SigningKey::generate().map_err(|why| StartError::failed(format_args!("cannot make a key: {why}")))?,
            [KeyRow { private_pem: Some(pem), .. }] if pem != ERASED => {
                SigningKey::from_pem(pem.as_bytes()).map_err(|_| {
                    StartError::invalid(format_args!("the ledger's key in the database is damaged: {NEW_KEY}"))
                })?
            }
            _ => {
                return Err(StartError::invalid(format_args!(
                    "this ledger is signed with a key file, and there is none at {path}: put it back, or give its \
                     path with `--ledger-key FILE`. If it is lost, {NEW_KEY}; earlier entries will still verify"
                )));
            }
        };
        key_file::create(&self.path, &key)?;
        Ok(key)
    }
}

impl Keys {
    /// Processes that start together take turns from here, so that they make one key between them.
    fn lock(tx: &mut Tx<'_>) -> Result<Self> {
        let current = tx.one("SELECT public_key FROM ledger_head FOR UPDATE", params![])?.get(0)?;
        let mut rows = Vec::new();
        for row in tx.query("SELECT public_key, public_pem, private_pem, added_at FROM ledger_keys", params![])? {
            rows.push(KeyRow {
                public_key: row.get(0)?,
                public_pem: row.get(1)?,
                private_pem: row.get(2)?,
                added_at: row.get(3)?,
            });
        }
        Ok(Self { rows, current })
    }

    /// Whether signing with this key would be no change. A file that was left lying about must not take over.
    fn expect(&self, key: &SigningKey) -> bool {
        let public_key = key.public().to_string();
        match &self.current {
            Some(current) => *current == public_key,
            None => self.rows.is_empty() || self.rows.iter().any(|row| row.public_key == public_key),
        }
    }

    /// Updating the row would leave its old bytes in the file, so the table is written anew.
    fn erase_private(&self, tx: &mut Tx<'_>) -> Result<()> {
        if self.rows.iter().all(|row| row.private_pem.as_deref().is_none_or(|pem| pem == ERASED)) {
            return Ok(());
        }
        tx.erase("ledger_keys")?;
        for row in &self.rows {
            let private_pem = row.private_pem.as_ref().map(|_| ERASED);
            tx.execute(
                "INSERT INTO ledger_keys (public_key, public_pem, private_pem, added_at) VALUES ($1, $2, $3, $4)",
                params![row.public_key, row.public_pem, private_pem, row.added_at],
            )?;
        }
        Ok(())
    }
}

fn remember(tx: &mut Tx<'_>, key: &SigningKey) -> Result<()> {
    let public_key = key.public().to_string();
    tx.execute(
        "INSERT INTO ledger_keys (public_key, public_pem, added_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        params![public_key, key.public().to_pem(), clock::now()],
    )?;
    tx.execute("UPDATE ledger_head SET public_key = $1", params![public_key])?;
    Ok(())
}

/// If this is cut short, `ERASED` is still there, and the next start does it again.
fn finish_erasing(store: &Store) -> Result<()> {
    store.empty_log()?;
    store
        .write(|tx| tx.execute("UPDATE ledger_keys SET private_pem = NULL WHERE private_pem = $1", params![ERASED]))?;
    Ok(())
}
