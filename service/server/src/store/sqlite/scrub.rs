//! Getting the bytes of deleted values out of SQLite's files.
//!
//! `secure_delete` overwrites a value where it stands. It misses two things: the write-ahead log, and the copy that
//! is now and then left behind when a row moves to another page. Only rewriting the file removes those copies.

use std::sync::Once;
use std::time::{Duration, Instant};

use super::{Connection, PATIENCE, Writer};
use crate::log;
use crate::problem::Result;

/// Nothing else can be written during a rewrite, so a running server leaves a larger file alone.
const LARGEST_TO_REWRITE: i64 = 64 << 20;
/// How much longer than a rewrite took it is until the next.
const REST: u32 = 20;
/// How long to hold up other writes for the sake of a reader, such as a backup.
const BRIEFLY: Duration = Duration::from_millis(250);

impl Writer {
    /// It is false if something is left for a later call.
    pub(super) fn scrub(&mut self) -> Result<bool> {
        self.commit_group();
        self.connection.busy_timeout(BRIEFLY)?;
        // While a reader keeps the log, each rewrite would only add a copy of the file to it.
        if !self.try_to_empty_log()? {
            return Ok(false);
        }
        let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        if self.connection.query_row(size, [], |row| row.get::<_, i64>(0))? > LARGEST_TO_REWRITE {
            static WARNED: Once = Once::new();
            WARNED.call_once(|| {
                log::warn(
                    "the database is too large to rewrite while it is in use, so stray copies of erased values can \
                     stay in its file: to remove them, stop the server and run `sqlite3 FILE VACUUM`",
                );
            });
            return Ok(true);
        }
        let began = Instant::now();
        if began < self.next_rewrite {
            return Ok(false);
        }
        let is_empty = self.connection.script("VACUUM").and_then(|()| self.try_to_empty_log());
        self.next_rewrite = Instant::now() + began.elapsed() * REST;
        is_empty
    }

    /// Earlier versions overwrote nothing, so the file is full of old rows. `user_version` says that they are gone.
    pub(super) fn scrub_once(&mut self) -> Result<()> {
        self.commit_group();
        self.connection.busy_timeout(PATIENCE)?;
        if self.connection.query_row("PRAGMA user_version", [], |row| row.get::<_, i64>(0))? > 0 {
            return Ok(());
        }
        // The copy may be larger than memory.
        let rewritten = self.connection.script("PRAGMA temp_store = FILE; VACUUM; PRAGMA user_version = 1");
        self.connection.script("PRAGMA temp_store = MEMORY")?;
        self.connection.busy_timeout(BRIEFLY)?;
        rewritten.and(self.try_to_empty_log().map(drop))
    }

    fn try_to_empty_log(&self) -> Result<bool> {
        Ok(!self.connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>("busy"))?)
    }
}
