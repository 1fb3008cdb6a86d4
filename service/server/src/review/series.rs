//! A competency over time.

use std::collections::BTreeMap;

use crate::problem::Result;
use crate::store::{Row, Store, params, words};

/// The most links that one statement sums up, so that a long history does not hold a connection.
const PAGE: i64 = 5000;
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

/// Where an adjustment left its agent, in millionths.
#[derive(Clone, Copy)]
pub struct Level {
    pub score: i64,
    pub passes_right: Option<i64>,
    pub stops_wrong: Option<i64>,
}

impl Level {
    /// From the columns `score`, `passes_right` and `stops_wrong`, of which the first is at `column`.
    pub fn read(row: &Row, column: usize) -> Result<Self> {
        Ok(Self { score: row.get(column)?, passes_right: row.get(column + 1)?, stops_wrong: row.get(column + 2)? })
    }
}

/// The adjustments in one bucket. Scores are in millionths.
pub struct Point {
    pub start: i64,
    pub adjustments: i64,
    pub lowest: i64,
    pub highest: i64,
    pub last: Level,
}

/// From `from` up to but not including `to`. A bucket with no adjustment has no point.
pub fn points(store: &Store, competency_seq: i64, bucket: Bucket, from: i64, to: i64) -> Result<Vec<Point>> {
    let origin = bucket.start(from);
    let width = bucket.milliseconds();
    let next = "SELECT MIN(sequence) FROM adjustments WHERE competency_seq = $1 AND sequence >= $2";
    let page = "SELECT b.bucket, b.adjustments, b.lowest, b.highest, a.score, a.passes_right, a.stops_wrong FROM (
                    SELECT (at - $2) / $3 AS bucket, COUNT(*) AS adjustments, MIN(score) AS lowest,
                           MAX(score) AS highest, MAX(sequence) AS sequence
                    FROM adjustments
                    WHERE competency_seq = $1 AND at >= $4 AND at < $5 AND sequence >= $6 AND sequence < $7 GROUP BY 1
                ) b JOIN adjustments a ON a.competency_seq = $1 AND a.sequence = b.sequence";
    let mut points = BTreeMap::<i64, Point>::new();
    let mut end = 0_i64;
    while let Some(first) = store.read(|tx| tx.one(next, params![competency_seq, end]))?.get::<Option<i64>>(0)? {
        end = first + PAGE;
        for row in store.read(|tx| tx.query(page, params![competency_seq, origin, width, from, to, first, end]))? {
            let mut point = Point {
                start: origin + row.get::<i64>(0)? * width,
                adjustments: row.get(1)?,
                lowest: row.get(2)?,
                highest: row.get(3)?,
                last: Level::read(&row, 4)?,
            };
            if let Some(earlier) = points.get(&point.start) {
                point.adjustments += earlier.adjustments;
                point.lowest = point.lowest.min(earlier.lowest);
                point.highest = point.highest.max(earlier.highest);
            }
            points.insert(point.start, point);
        }
    }
    Ok(points.into_values().collect())
}
