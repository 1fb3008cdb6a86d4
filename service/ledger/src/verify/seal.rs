//! The seal, and whether the export that it ends is what it says.

use spine_core::json::Json;
use spine_core::text::clip;

use super::{Fault, Verified, Verifier};
use crate::Head;
use crate::line::{self, count, members, string};

pub struct Seal {
    says: Verified,
    holds: Vec<[u64; 2]>,
    checkpoints_sha256: String,
    erased_sha256: String,
}

impl Verifier {
    pub(super) fn seal(&mut self, line: Json<'_>) -> Result<(), String> {
        let (statement, signed) = line::open("seal", line, &self.keys)?;
        let mut erased_sha256 = String::new();
        let [at, checkpoints_sha256, filter, head, holds, link] = if self.may_hold_erasures {
            let keys = ["erased_sha256", "at", "checkpoints_sha256", "filter", "head", "holds", "link"];
            let [erased, rest @ ..] = members(statement, keys)?;
            erased_sha256 = string(erased)?;
            rest
        } else {
            members(statement, ["at", "checkpoints_sha256", "filter", "head", "holds", "link"])?
        };
        self.judge(signed, "the seal");
        let run = |run: Json<'_>| {
            let ends = run.items().map(count).collect::<Result<Vec<_>, _>>()?;
            <[u64; 2]>::try_from(ends).map_err(|_| "each run in `holds` has a first and a last entry".to_owned())
        };
        let filter = filter.members().map(|(name, value)| Ok((string(name)?, string(value)?)));
        let says = Verified {
            records: 0,
            erased: Vec::new(),
            head: Head { entry: count(head)?, link: string(link)? },
            sealed_at: string(at)?,
            filter: filter.collect::<Result<_, String>>()?,
        };
        let holds = holds.items().map(run).collect::<Result<_, _>>()?;
        self.seal = Some(Seal { says, holds, checkpoints_sha256: string(checkpoints_sha256)?, erased_sha256 });
        Ok(())
    }

    /// Only an export with a true seal and no fault at all is verified.
    pub fn finish(self) -> Result<Verified, Vec<Fault>> {
        let Self { roll, seal, erased, mut faults, .. } = self;
        let entries = roll.call(seal.as_ref().map(|seal| &seal.holds[..]), &mut faults);
        let Some(Seal { says, checkpoints_sha256, erased_sha256, .. }) = seal else {
            faults.push(Fault::new("unsealed", "the export has no seal: it was cut short, so records may be missing"));
            return Err(faults);
        };
        // Any fault so far would explain these, and says more.
        if faults.is_empty() {
            if checkpoints_sha256 != self.checkpoints_sha256 || (says.filter.is_empty() && says.head != self.head) {
                faults.push(Fault::new("forked", "the checkpoints are not those that the seal was made with"));
            }
            if erased_sha256 != self.erased_sha256 {
                faults.push(Fault::new("altered", "the erased entries are not those that the seal was made with"));
            }
            for (name, value) in &says.filter {
                faults.extend(self.terms.misfit(name, value).map(|named| {
                    let message = format!("{named} does not fit the export's filter, {name} = {}", clip(value));
                    Fault { entry: Some(named.number), case: Some(named.case.clone()), ..Fault::new("added", message) }
                }));
            }
            let unused = self.snapshots.values().filter_map(|(_, line)| *line).min();
            faults.extend(unused.map(|_| Fault { line: unused, ..Fault::new("added", "no record has this snapshot") }));
        }
        if let Some(link) = self.earlier_link {
            let cause = match says.filter.is_empty() {
                true => "entries were rewritten or dropped, or this export is the older one",
                false => "a filtered export leaves parts of the chain out, so check a whole one",
            };
            faults.push(Fault::new("forked", format!("the chain does not pass through {}: {cause}", clip(&link))));
        }
        if !faults.is_empty() {
            return Err(faults);
        }
        Ok(Verified { records: entries - erased.len() as u64, erased, ..says })
    }
}
