//! Verifying an export offline, in one pass. It goes on after a fault, so as to name them all.

mod erased;
mod roll;
mod seal;
mod terms;

use std::collections::{HashMap, HashSet};
use std::fmt;

use spine_core::digest::sha256;
use spine_core::json::Json;
use spine_core::text::clip;
use spine_runtime::workflow::view::RecordView;

use crate::line::{self, Signed, count, members, string};
use crate::{Entry, FORMAT, FORMAT_WITH_ERASURES, Head, PublicKey, erasure, export};
pub use erased::Erased;
use roll::{Held, Holding, Named, Roll};
use seal::Seal;
use terms::Terms;

/// One reason why an export is not verified.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// `altered`, `removed`, `reordered`, `added`, `unsigned`, `unsealed`, `forked`, `unreplayable` or `unreadable`.
    pub code: &'static str,
    pub message: String,
    pub line: Option<u64>,
    pub entry: Option<u64>,
    pub case: Option<String>,
}

/// What the seal of a faultless export says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verified {
    /// Those that were replayed, which the erased ones were not.
    pub records: u64,
    pub erased: Vec<Erased>,
    /// The end of the whole ledger when it was exported.
    pub head: Head,
    pub sealed_at: String,
    /// It is empty if the export is the whole ledger.
    pub filter: Vec<(String, String)>,
}

/// Give it each line, and then ask it to [`finish`](Self::finish).
#[derive(Default)]
pub struct Verifier {
    keys: Vec<PublicKey>,
    other_keys: HashSet<String>,
    /// A link that the chain must pass through, until it does.
    earlier_link: Option<String>,
    line: u64,
    has_begun: bool,
    may_hold_erasures: bool,
    /// By their hashes, with the line of each that no record has used yet.
    snapshots: HashMap<String, (String, Option<u64>)>,
    head: Head,
    checkpoints_sha256: String,
    /// When the latest checkpoint was signed.
    checkpoint_at: String,
    erased: Vec<Erased>,
    erased_sha256: String,
    roll: Roll,
    terms: Terms,
    seal: Option<Seal>,
    faults: Vec<Fault>,
}

/// Whether a file that starts with this line is meant as an export, and not as one record.
pub fn is_export(first_line: &str) -> bool {
    line::parse(first_line).is_ok_and(|tape| match tape.root().get("format").and_then(Json::as_str) {
        Some(format) => format.starts_with("spine-ledger/"),
        None => ["checkpoint", "entry", "seal", "snapshot"].iter().any(|key| tape.root().get(key).is_some()),
    })
}

impl Fault {
    fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), line: None, entry: None, case: None }
    }
}

impl Verifier {
    /// Any of the keys may have signed. `earlier_link` is the head of an export that was verified before.
    pub fn new(keys: &[PublicKey], earlier_link: Option<&str>) -> Self {
        let earlier_link = earlier_link.map(str::to_owned).filter(|link| *link != Head::default().link);
        Self { keys: keys.to_vec(), earlier_link, ..Self::default() }
    }

    pub fn line(&mut self, bytes: &[u8]) {
        self.line += 1;
        if bytes.trim_ascii().is_empty() {
            return;
        }
        let text = str::from_utf8(bytes).map_err(|_| "it is not UTF-8".to_owned());
        if let Err(why) = text.and_then(line::parse).and_then(|tape| self.read(tape.root())) {
            self.fault("unreadable", why);
        }
    }

    fn fault(&mut self, code: &'static str, message: impl Into<String>) {
        self.faults.push(Fault { line: Some(self.line), ..Fault::new(code, message) });
    }

    fn read(&mut self, line: Json<'_>) -> Result<(), String> {
        let has = |key| line.get(key).is_some();
        if !std::mem::replace(&mut self.has_begun, true) {
            if has("format") {
                return self.format(line, true);
            }
            self.fault("removed", "the line that gives the format should come first");
        }
        if self.seal.is_some() {
            self.fault("added", "it comes after the seal, which ends an export");
        }
        match () {
            () if has("format") => self.format(line, false),
            () if has("erased") => self.erased_entry(line),
            () if has("entry") => self.entry(line),
            () if has("checkpoint") => self.checkpoint(line),
            () if has("snapshot") => self.snapshot(line),
            () if has("seal") => self.seal(line),
            () => Err("it is not a checkpoint, a snapshot, an entry or a seal".to_owned()),
        }
    }

    /// A later line can only raise the format, for the sake of an erasure that was made during the export.
    fn format(&mut self, line: Json<'_>, is_first: bool) -> Result<(), String> {
        match line.get("format").map(string).transpose()?.unwrap_or_default().as_str() {
            FORMAT if is_first => {}
            FORMAT_WITH_ERASURES if !self.may_hold_erasures => self.may_hold_erasures = true,
            FORMAT | FORMAT_WITH_ERASURES => self.fault("added", "the format has been given already"),
            other => {
                return Err(format!(
                    "the format is `{}`, and this Spine reads only `{FORMAT}` and `{FORMAT_WITH_ERASURES}`",
                    clip(other)
                ));
            }
        }
        members(line, ["format"]).map(drop)
    }

    /// A wrong key is reported once, and not for each line that it signed.
    fn judge(&mut self, signed: Signed, what: &str) {
        match signed {
            Signed::Falsely => self.fault("altered", format!("the signature of {what} is false")),
            Signed::ByAnother(key) if self.other_keys.insert(key.clone()) => {
                self.fault("unsigned", format!("{what} is signed by a key that was not given: {key}"));
            }
            Signed::Truly | Signed::ByAnother(_) => {}
        }
    }

    fn checkpoint(&mut self, line: Json<'_>) -> Result<(), String> {
        let (statement, signed) = line::open("checkpoint", line, &self.keys)?;
        let [at, entries, first, link, previous] = members(statement, ["at", "entries", "first", "link", "previous"])?;
        let start =
            Head { entry: count(first)?.checked_sub(1).ok_or("entries count from 1")?, link: string(previous)? };
        let mut head = start.clone();
        for listed in entries.items() {
            let [case, sha256] = members(listed, ["case", "sha256"])?.map(string);
            let (case, sha256) = (case?, sha256?);
            head.push(&sha256);
            self.roll.list(Named { number: head.entry, case }, sha256);
        }
        let what = format!("the checkpoint of {}", roll::span(start.entry + 1, head.entry));
        if signed != Signed::Falsely && head.link != string(link)? {
            self.fault("altered", format!("{what} has a link that its entries do not give"));
        } else if start.entry < self.head.entry {
            self.fault("reordered", format!("{what} comes after that of entry {}", self.head.entry));
        } else if start.entry == self.head.entry && start.link != self.head.link {
            self.fault("forked", format!("{what} does not continue the chain before it"));
        }
        self.judge(signed, &what);
        export::fold(&mut self.checkpoints_sha256, &head.link);
        self.earlier_link.take_if(|earlier| *earlier == head.link || *earlier == start.link);
        self.head = head;
        self.checkpoint_at = string(at)?;
        Ok(())
    }

    fn snapshot(&mut self, line: Json<'_>) -> Result<(), String> {
        let [stated, snapshot] = members(line, ["sha256", "snapshot"])?;
        let (stated, snapshot) = (string(stated)?, snapshot.canonical());
        if sha256(&snapshot) != stated {
            self.fault("altered", format!("the snapshot does not match its hash, {}", clip(&stated)));
        } else if self.snapshots.insert(stated, (snapshot, Some(self.line))).is_some() {
            self.fault("added", "this snapshot appears twice");
        }
        Ok(())
    }

    fn entry(&mut self, line: Json<'_>) -> Result<(), String> {
        let [case, number, outcome, body] = members(line, ["case", "entry", "outcome", "record"])?;
        let (named, outcome) = (Named { number: count(number)?, case: string(case)? }, string(outcome)?);
        let body = RecordView::new(body);
        let (record_sha256, failure) = match self.replay(body) {
            Ok(sha256) => (sha256, None),
            Err(why) => (body.computed_sha256(), Some(why)),
        };
        let sha256 = Entry { case: &named.case, outcome: &outcome, record_sha256: &record_sha256 }.sha256(named.number);
        let (workflow, version) = (body.workflow_name().map(Into::into), body.workflow_version().map(Into::into));
        self.terms.see(&named, terms::of(&outcome, workflow, version, erasure::people(body)));
        self.roll.hold(Held { named, sha256, holding: Holding::Record { failure }, line: self.line }, &mut self.faults);
        Ok(())
    }

    /// The record's hash, as its replay computes it.
    fn replay(&mut self, body: RecordView<'_>) -> Result<String, String> {
        let wanted = body.snapshot_sha256().map_err(|_| "it has no `snapshot_sha256`")?;
        let (snapshot, unused) = self.snapshots.get_mut(&*wanted).ok_or("its snapshot is missing or altered")?;
        *unused = None;
        let replayed = spine_runtime::replay(body.with_snapshot(snapshot)).map_err(|error| error.to_string())?;
        Ok(replayed.record().sha256().to_owned())
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}
