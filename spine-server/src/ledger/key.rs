//! Which key signs the ledger.

use std::path::Path;

use spine_ledger::SigningKey;

use crate::problem::{Problem, Result};
use crate::store::{Store, Tx, params};
use crate::{StartError, clock, log};

pub fn read_key(path: &Path) -> Result<SigningKey, StartError> {
    let unusable = |why: String| StartError::invalid(format_args!("cannot use the key {}: {why}", path.display()));
    let pem = std::fs::read(path).map_err(|error| unusable(error.to_string()))?;
    SigningKey::from_pem(&pem).map_err(|why| unusable(why.to_string()))
}

/// The key that was given, or else one that all processes share through the database.
pub fn signing_key(store: &Store, given: Option<SigningKey>) -> Result<SigningKey, StartError> {
    let failed = |why| StartError::failed(format_args!("cannot use the database: {why}"));
    if let Some(key) = given {
        return store.write(|tx| remember(tx, &key, None)).map(|()| key).map_err(failed);
    }
    let forgotten = || StartError::invalid("this database's ledger is signed with a key file: give `--ledger-key`");
    let key = store.write(stored_key).map_err(failed)?.ok_or_else(forgotten)?;
    log::warn("the ledger's key is in the database, so whoever can write there can sign: give `--ledger-key`");
    Ok(key)
}

/// There is none once a key file has been used.
fn stored_key(tx: &mut Tx<'_>) -> Result<Option<SigningKey>> {
    // Processes that start together must make one key between them.
    tx.one("SELECT entry FROM ledger_head FOR UPDATE", params![])?;
    let rows = tx.query("SELECT private_pem FROM ledger_keys", params![])?;
    let pems = rows.iter().map(|row| row.get::<Option<String>>(0)).collect::<Result<Vec<_>>>()?;
    match &pems[..] {
        [] => {
            let key = SigningKey::generate().map_err(Problem::internal)?;
            remember(tx, &key, Some(key.to_pem())).map(|()| Some(key))
        }
        [Some(pem)] => SigningKey::from_pem(pem.as_bytes()).map(Some).map_err(Problem::internal),
        _ => Ok(None),
    }
}

fn remember(tx: &mut Tx<'_>, key: &SigningKey, private_pem: Option<String>) -> Result<()> {
    tx.execute(
        "INSERT INTO ledger_keys (public_key, public_pem, private_pem, added_at) VALUES ($1, $2, $3, $4)
         ON CONFLICT DO NOTHING",
        params![key.public().to_string(), key.public().to_pem(), private_pem, clock::now()],
    )?;
    Ok(())
}
