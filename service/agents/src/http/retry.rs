//! When to send a request again. Both the count and each wait are bounded.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use jiff::Timestamp;
use ureq::http::HeaderMap;

use crate::error::Failure;

const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub enum Retry {
    Never,
    Soon,
    After(Duration),
}

pub fn with_attempts<T>(attempts: u32, mut send: impl FnMut() -> Result<T, (Failure, Retry)>) -> Result<T, Failure> {
    let mut attempt = 1;
    loop {
        let (mut failure, retry) = match send() {
            Ok(response) => return Ok(response),
            Err(failed) => failed,
        };
        failure.retry_after = if let Retry::After(wait) = retry { Some(wait) } else { None };
        let wait = match retry {
            // Asking again sooner than the server allows would only be refused again.
            Retry::After(wait) if wait > LONGEST_WAIT => {
                failure.message += &format!(" (it asks for a wait of {}s, which is too long)", wait.as_secs());
                None
            }
            Retry::After(wait) => Some(wait),
            Retry::Soon => Some(backoff(attempt)),
            Retry::Never => None,
        };
        match wait.filter(|_| attempt < attempts) {
            Some(wait) => std::thread::sleep(wait),
            None if attempt == 1 => return Err(failure),
            None => {
                failure.message += &format!(" (after {attempt} attempts)");
                return Err(failure);
            }
        }
        attempt += 1;
    }
}

/// Doubles from half a second to eight, less up to a quarter so that parallel calls spread out.
fn backoff(attempt: u32) -> Duration {
    let full = 250 << attempt.min(5);
    Duration::from_millis(full - RandomState::new().hash_one(attempt) % (full / 4))
}

pub fn after_status(status: u16, headers: &HeaderMap) -> Retry {
    if !matches!(status, 408 | 409 | 429 | 500..) || header(headers, "x-should-retry") == Some("false") {
        return Retry::Never;
    }
    retry_after(headers).map_or(Retry::Soon, Retry::After)
}

/// The wait that an answer asks for, as seconds or as a date. Webhooks use it too.
#[must_use]
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| header(headers, name)?.parse::<f64>().ok().filter(|number| *number >= 0.0);
    let until_date = || {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header(headers, "retry-after")?).ok()?;
        Some(date.duration_since(Timestamp::now()).as_secs_f64()).filter(|seconds| *seconds > 0.0)
    };
    let seconds =
        number("retry-after-ms").map(|ms| ms / 1000.0).or_else(|| number("retry-after")).or_else(until_date)?;
    Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().ok()?.trim())
}
