//! A competency over time.

use crate::problem::Result;
use crate::store::{Row, Tx, params, words};

const HOUR: i64 = 3_600_000;
/// Weeks begin on Monday, and 1970 began on a Thursday.
const TO_MONDAY: i64 = 3 * 24 * HOUR;

words! {
    pub enum Bucket {
        Hourly = "hourly",
        Daily = "daily",
        Weekly = "weekly",
    }
}

impl Bucket {
    pub fn milliseconds(self) -> i64 {
        [HOUR, 24 * HOUR, 7 * 24 * HOUR][self as usize]
    }

    /// The start of the bucket that holds a time, in UTC.
    pub fn start(self, time: i64) -> i64 {
        time - (time + TO_MONDAY).rem_euclid(self.milliseconds())
    }
}

/// The adjustments in one bucket. Scores are in millionths.
pub struct Point {
    pub start: i64,
    pub adjustments: i64,
    pub lowest: i64,
    pub highest: i64,
    pub last: i64,
}

/// From `from` up to but not including `to`. A bucket with no adjustment has no point.
pub fn points(tx: &mut Tx<'_>, competency_seq: i64, bucket: Bucket, from: i64, to: i64) -> Result<Vec<Point>> {
    let (origin, width) = (bucket.start(from), bucket.milliseconds());
    let sql = "SELECT b.bucket, b.adjustments, b.lowest, b.highest, a.score FROM (
                   SELECT (at - $2) / $3 AS bucket, COUNT(*) AS adjustments, MIN(score) AS lowest,
                          MAX(score) AS highest, MAX(sequence) AS sequence
                   FROM adjustments WHERE competency_seq = $1 AND at >= $4 AND at < $5 GROUP BY 1
               ) b JOIN adjustments a ON a.competency_seq = $1 AND a.sequence = b.sequence ORDER BY b.bucket";
    let point = |row: &Row| {
        let start = origin + row.get::<i64>(0)? * width;
        Ok(Point { start, adjustments: row.get(1)?, lowest: row.get(2)?, highest: row.get(3)?, last: row.get(4)? })
    };
    tx.query(sql, params![competency_seq, origin, width, from, to])?.iter().map(point).collect()
}
