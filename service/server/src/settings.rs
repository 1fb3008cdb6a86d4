//! The limits, and the file that changes them. Every time is in milliseconds.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::SignedDuration;
use spine_core::diagnostic::Diagnostics;
use spine_core::document::{Keys, Node};
use spine_project::{Loader, Style};

const SECOND: i64 = 1000;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
const LONGEST_BACKOFF: i64 = 5 * MINUTE;

pub const DEFAULT_TIER: &str = "standard";

/// The limits of one latency tier.
#[derive(Clone, Copy)]
pub struct Tier {
    /// From acceptance to the end, less any time spent waiting for people.
    pub case: i64,
    /// How long a worker may be silent before another takes its case.
    pub lease: i64,
    /// For one round of questions to agents, with all its retries.
    pub stage: i64,
    /// For one attempt to reach one agent.
    pub call: i64,
    pub attempts: i64,
    pub backoff: i64,
}

const STANDARD: Tier =
    Tier { case: HOUR, lease: 10 * SECOND, stage: 15 * MINUTE, call: 2 * MINUTE, attempts: 8, backoff: SECOND };
const EXCEPTION: Tier =
    Tier { case: 5 * MINUTE, lease: 5 * SECOND, stage: 2 * MINUTE, call: 30 * SECOND, attempts: 5, backoff: 250 };
const INVESTIGATIVE: Tier =
    Tier { case: 24 * HOUR, lease: MINUTE, stage: 4 * HOUR, call: 15 * MINUTE, attempts: 12, backoff: 5 * SECOND };

pub struct Settings {
    pub tiers: BTreeMap<String, Tier>,
    pub body_bytes: i64,
    /// For each token, in each process.
    pub requests_per_second: i64,
    /// Cases that are waiting for a worker or are with one.
    pub queue: i64,
    /// Cases that one process has with agents at once.
    pub agent_cases: i64,
    pub webhook_timeout: i64,
    pub webhook_backoff: i64,
    /// How long a shutdown waits for requests and agents.
    pub shutdown: i64,
}

impl Default for Settings {
    fn default() -> Self {
        let tiers = [(DEFAULT_TIER, STANDARD), ("exception", EXCEPTION), ("investigative", INVESTIGATIVE)];
        Self {
            tiers: tiers.into_iter().map(|(name, tier)| (name.to_owned(), tier)).collect(),
            body_bytes: 1 << 20,
            requests_per_second: 5000,
            queue: 100_000,
            agent_cases: 32,
            webhook_timeout: 10 * SECOND,
            webhook_backoff: SECOND,
            shutdown: 20 * SECOND,
        }
    }
}

impl Settings {
    /// The error is the rendered diagnostics.
    pub fn load(path: &Path) -> Result<Self, String> {
        // The loader refuses an empty file, but here that only means that every line is commented out.
        let says_nothing =
            |text: &str| text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#'));
        if std::fs::read(path).is_ok_and(|bytes| spine_core::text::decode(&bytes).is_ok_and(|text| says_nothing(&text)))
        {
            return Ok(Self::default());
        }
        Loader::default()
            .one(path, |_, document, report| Self::read(document, report))
            .map_err(|(sources, faults)| sources.render(&faults, Style::Plain))
    }

    fn read(document: &Node, report: &mut Diagnostics) -> Option<Self> {
        let mut settings = Self::default();
        let top = document.keys("the configuration", &["tiers", "limits", "webhook", "shutdown"], report)?;
        time(&top, "shutdown", &mut settings.shutdown, report);
        for entry in top.entries("tiers", report) {
            let known = ["case", "lease", "stage", "call", "attempts", "backoff"];
            let Some(keys) = entry.value.keys("a tier", &known, report) else { continue };
            let tier = settings.tiers.entry(entry.key.to_string()).or_insert(STANDARD);
            time(&keys, "case", &mut tier.case, report);
            time(&keys, "lease", &mut tier.lease, report);
            time(&keys, "stage", &mut tier.stage, report);
            time(&keys, "call", &mut tier.call, report);
            time(&keys, "backoff", &mut tier.backoff, report);
            count(&keys, "attempts", 10_000, &mut tier.attempts, report);
        }
        let known = ["body_bytes", "requests_per_second", "queue", "agent_cases"];
        if let Some(keys) = top.get("limits").and_then(|limits| limits.keys("`limits`", &known, report)) {
            count(&keys, "body_bytes", 32 << 20, &mut settings.body_bytes, report);
            count(&keys, "requests_per_second", 1_000_000, &mut settings.requests_per_second, report);
            count(&keys, "queue", 1_000_000_000, &mut settings.queue, report);
            count(&keys, "agent_cases", 1000, &mut settings.agent_cases, report);
        }
        if let Some(keys) = top.get("webhook").and_then(|hook| hook.keys("`webhook`", &["timeout", "backoff"], report))
        {
            time(&keys, "timeout", &mut settings.webhook_timeout, report);
            time(&keys, "backoff", &mut settings.webhook_backoff, report);
        }
        Some(settings)
    }

    /// A case whose tier has since left the configuration gets the standard limits.
    pub fn tier(&self, name: &str) -> Tier {
        *self.tiers.get(name).unwrap_or(&self.tiers[DEFAULT_TIER])
    }
}

fn time(keys: &Keys<'_>, key: &str, setting: &mut i64, report: &mut Diagnostics) {
    let Some(node) = keys.get(key) else { return };
    let duration = node.text().ok().and_then(|text| text.parse::<SignedDuration>().ok());
    match duration.and_then(|duration| i64::try_from(duration.as_millis()).ok()) {
        Some(time) if (1..=10_000 * HOUR).contains(&time) => *setting = time,
        _ => report
            .push(node.expected("a time from 1ms to 10000h", "write it with its unit: `500ms`, `30s`, `15m` or `2h`")),
    }
}

fn count(keys: &Keys<'_>, key: &str, most: i64, setting: &mut i64, report: &mut Diagnostics) {
    let Some(node) = keys.get(key) else { return };
    match node.text().ok().and_then(|text| text.parse().ok()) {
        Some(count) if (1..=most).contains(&count) => *setting = count,
        _ => report.push(node.expected(&format!("a whole number from 1 to {most}"), "write it in digits alone")),
    }
}

/// The wait after some failures. It doubles each time, and its later half is random, so that cases
/// which failed together do not return together.
pub fn backoff(first: i64, failures: i64) -> i64 {
    let longest = (first << (failures - 1).clamp(0, 20)).min(LONGEST_BACKOFF.max(first));
    longest - crate::random::below(longest / 2 + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backoff_doubles_up_to_five_minutes() {
        for (failures, longest) in [(1, 1000), (2, 2000), (4, 8000), (10, 300_000), (9999, 300_000)] {
            assert!((longest / 2..=longest).contains(&backoff(1000, failures)), "after {failures}");
        }
    }
}
