//! A ledger of seven claims in three checkpoints: entries 1 to 3, 4, and 5 to 7.

use std::fs;
use std::sync::LazyLock;

use spine_ledger::{Checkpoint, Entry, Export, Fault, Head, SigningKey, Verified, Verifier, record};
use spine_runtime::workflow::Workflow;
use spine_runtime::{Decision, Record, Step, Timestamp};

pub static KEY: LazyLock<SigningKey> = LazyLock::new(|| SigningKey::generate().unwrap());
pub static LEDGER: LazyLock<Ledger> = LazyLock::new(|| Ledger::decided_by("Handler"));

pub struct Ledger {
    pub records: Vec<Record>,
    pub checkpoints: Vec<Checkpoint>,
}

pub fn claim(decided_by: &str) -> Record {
    static CLAIMS: LazyLock<Workflow> = LazyLock::new(|| Workflow::load("../../tests/claims/workflow.yaml").unwrap());
    let read = |name: &str| fs::read_to_string(format!("../../tests/claims/case/{name}.json")).unwrap();
    let now = Timestamp::UNIX_EPOCH;
    let mut step = CLAIMS.start(CLAIMS.read_facts(read("facts")).unwrap(), now).unwrap();
    loop {
        step = match step {
            Step::Agent(ask) => {
                let answer = read(if ask.node() == "outcome" { "draft" } else { ask.node() });
                ask.answer(&answer, now).unwrap()
            }
            Step::Person(ask) => ask.decide(&Decision::by(decided_by).confirm("amount"), now).unwrap(),
            Step::Done(done) => return done.record(),
        };
    }
}

impl Ledger {
    pub fn decided_by(name: &str) -> Self {
        let records: Vec<Record> = (1..=7).map(|number| claim(&format!("{name} {number}"))).collect();
        let cases: Vec<String> = (1..=7).map(|number| format!("c{number}")).collect();
        let entries = records.iter().zip(&cases);
        let entries: Vec<Entry<'_>> =
            entries.map(|(record, case)| Entry { case, outcome: "emit", record_sha256: record.sha256() }).collect();
        let mut head = Head::default();
        let checkpoints = [0..3, 3..4, 4..7].map(|batch| {
            let checkpoint = Checkpoint::sign(&head, &entries[batch], Timestamp::UNIX_EPOCH, &KEY);
            head = checkpoint.head.clone();
            checkpoint
        });
        Self { checkpoints: checkpoints.into(), records }
    }

    pub fn whole(&self) -> Vec<String> {
        self.export(&[], &[1, 2, 3, 4, 5, 6, 7])
    }

    pub fn export(&self, filter: &[(&str, &str)], wanted: &[u64]) -> Vec<String> {
        self.export_to(Export::default(), filter, wanted, &[])
    }

    /// `erased` has what stands in the place of some entries' records.
    pub fn export_to(
        &self,
        mut export: Export,
        filter: &[(&str, &str)],
        wanted: &[u64],
        erased: &[(u64, String)],
    ) -> Vec<String> {
        let mut written = None;
        for &number in wanted {
            let checkpoint = self.checkpoints.iter().find(|checkpoint| checkpoint.head.entry >= number).unwrap();
            if written.replace(checkpoint.head.entry) != Some(checkpoint.head.entry) {
                export.checkpoint(checkpoint);
            }
            if let Some((_, erasure)) = erased.iter().find(|(entry, _)| *entry == number) {
                export.erased_entry(number, &format!("c{number}"), "emit", erasure);
                continue;
            }
            let (body, snapshot) = record::split(self.records[number as usize - 1].as_json()).unwrap();
            export.snapshot(&spine_core::digest::sha256(&snapshot), &snapshot);
            export.entry(number, &format!("c{number}"), "emit", &body);
        }
        let text = export.seal(filter, &self.checkpoints[2].head, Timestamp::UNIX_EPOCH, &KEY);
        text.lines().map(str::to_owned).collect()
    }
}

pub fn read(mut verifier: Verifier, lines: &[String]) -> Result<Verified, Vec<Fault>> {
    lines.iter().for_each(|line| verifier.line(line.as_bytes()));
    verifier.finish()
}

pub fn verify(lines: &[String]) -> Result<Verified, Vec<Fault>> {
    read(Verifier::new(&[KEY.public()], None), lines)
}

#[track_caller]
pub fn faults(lines: &[String]) -> Vec<String> {
    verify(lines).unwrap_err().iter().map(|fault| format!("{}: {fault}", fault.code)).collect()
}

/// The place of an entry's line.
pub fn place(lines: &[String], number: u64) -> usize {
    lines.iter().position(|line| line.contains(&format!(r#""entry":{number},"#))).unwrap()
}
