//! `spine verify`.

use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use clap::Args;
use spine_core::json::{self, ObjectWriter};
use spine_core::text::{counted, printable};
use spine_ledger::{Erased, Fault, PublicKey, Verified, Verifier};
use spine_project::files;

use crate::check::Format;
use crate::exit::{self, Exit, Failure, Outcome};
use crate::keys;

#[derive(Args)]
pub struct Verify {
    /// An export of a ledger, or a record that `spine run --sign` wrote; `-` is standard input
    file: PathBuf,
    /// The public key. Give it again for each other key that may have signed
    #[arg(long, value_name = "FILE", required = true)]
    key: Vec<PathBuf>,
    /// A record's signature [default: the record's name with .sig added]
    #[arg(long, value_name = "FILE")]
    signature: Option<PathBuf>,
    /// The link that an earlier export ended at. This one's chain must pass through it
    #[arg(long, value_name = "LINK", value_parser = link, conflicts_with = "signature")]
    extends: Option<String>,
    /// With `json`, the result is one object
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

enum Sound {
    Export(Verified),
    Record { sha256: String },
}

type Checked = Result<Sound, Vec<Fault>>;

fn link(argument: &str) -> Result<String, &'static str> {
    let is_link = argument.len() == 64 && argument.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_link.then(|| argument.to_ascii_lowercase()).ok_or("a link is 64 hex digits, as `spine verify` prints it")
}

impl Verify {
    pub fn run(self) -> Outcome {
        let keys = self.key.iter().map(|path| keys::read(path, PublicKey::from_pem)).collect::<Outcome<Vec<_>>>()?;
        let checked = self.check(&keys)?;
        let printed = match (&checked, self.format) {
            (_, Format::Json) => exit::print(&(json::written(|out| write_json(&checked, out)) + "\n")),
            (Ok(sound), Format::Text) => exit::print(&describe(sound)),
            (Err(faults), Format::Text) => {
                for fault in faults {
                    exit::tell(&format!("error[{}]: {}\n", fault.code, printable(&fault.to_string())));
                }
                exit::tell(&format!("not verified: {}\n", counted(faults.len(), "fault")));
                Ok(())
            }
        };
        // A closed pipe must not turn a failure into success.
        checked.map_or_else(|_| Err(Exit::Damaged.reported()), |_| printed)
    }

    fn check(&self, keys: &[PublicKey]) -> Outcome<Checked> {
        let unreadable = |error: io::Error| Failure::unreadable(&self.file, &error);
        let mut source = files::decoded(files::open(&self.file).map_err(unreadable)?);
        let mut read_line = |line: &mut Vec<u8>| (&mut source).take(files::MOST_RECORD_BYTES).read_until(b'\n', line);
        let mut text = Vec::new();
        while read_line(&mut text).map_err(unreadable)? > 0 && text.trim_ascii().is_empty() {}
        if !str::from_utf8(&text).is_ok_and(spine_ledger::is_export) {
            source.take(files::MOST_RECORD_BYTES).read_to_end(&mut text).map_err(unreadable)?;
            return self.check_record(&text, keys);
        }
        if self.signature.is_some() {
            return Err(Exit::Invalid.because("an export holds its own signatures: leave out --signature"));
        }
        let mut verifier = Verifier::new(keys, self.extends.as_deref());
        while !text.is_empty() {
            text.split_inclusive(|&byte| byte == b'\n').for_each(|line| verifier.line(line));
            text.clear();
            read_line(&mut text).map_err(unreadable)?;
        }
        Ok(verifier.finish().map(Sound::Export))
    }

    fn check_record(&self, record: &[u8], keys: &[PublicKey]) -> Outcome<Checked> {
        let fault = |code, message| vec![Fault { code, message, line: None, entry: None, case: None }];
        let replayed = match spine_runtime::replay(record) {
            Ok(replayed) => replayed,
            Err(why) if why.node().is_some() => {
                return Ok(Err(fault("altered", format!("the record does not replay: {why}"))));
            }
            Err(why) => {
                return Ok(Err(fault("unreadable", format!("it is neither an export nor a sound record: {why}"))));
            }
        };
        if self.extends.is_some() {
            return Err(Exit::Invalid.because("one record has no chain: leave out --extends"));
        }
        if self.signature.is_none() && self.file == Path::new("-") {
            return Err(Exit::Invalid.because("a record on standard input needs --signature FILE"));
        }
        let path = self.signature.clone().unwrap_or_else(|| keys::with_suffix(&self.file, ".sig"));
        let checked = match keys::read_small(&path) {
            Ok(signature) => spine_ledger::record::check(replayed.record(), &signature, keys),
            Err(error) if error.kind() == io::ErrorKind::NotFound && self.signature.is_none() => {
                Err(format!("the record replays, but {} is missing: `spine run --sign` writes it", path.display()))
            }
            Err(error) => return Err(Failure::unreadable(&path, &error)),
        };
        let sha256 = replayed.record().sha256().to_owned();
        Ok(checked.map(|()| Sound::Record { sha256 }).map_err(|why| fault("unsigned", why)))
    }
}

fn describe(sound: &Sound) -> String {
    match sound {
        Sound::Record { sha256 } => format!("verified: the record is signed, and replays\nsha256: {sha256}\n"),
        Sound::Export(Verified { records, erased, head, sealed_at, filter }) => {
            let terms: Vec<String> = filter.iter().map(|(name, value)| format!("{name} = {value}")).collect();
            let scope = match terms.is_empty() {
                true => "the whole ledger".to_owned(),
                false => format!("part of a ledger of {}, where {}", head.entry, terms.join(", ")),
            };
            let mut verified = format!("verified: {}, signed and replayed", counted(*records as usize, "record"));
            if !erased.is_empty() {
                verified += &format!(", and {}", counted(erased.len(), "signed erasure"));
            }
            let ending = [format!("holds: {scope}"), format!("sealed at: {sealed_at}"), format!("link: {}", head.link)];
            let lines = [verified].into_iter().chain(erased.iter().map(describe_erased)).chain(ending);
            lines.map(|line| printable(&line).into_owned() + "\n").collect()
        }
    }
}

fn describe_erased(Erased { entry, case, at, by, reason, due, retention_days, facts, nodes }: &Erased) -> String {
    let mut line = format!("erased: entry {entry} (case {case}) at {at}");
    line.extend(by.as_ref().map(|by| format!(", by {by}")));
    line.extend(due.as_ref().map(|due| format!(", who set it for {due}")));
    line.extend(retention_days.map(|days| format!(", by a retention of {}", counted(days as usize, "day"))));
    line += ": its record";
    let mut joint = ", with";
    for (what, names) in [("facts", facts), ("nodes", nodes)] {
        if !names.is_empty() {
            line += &format!("{joint} the {what} [{}]", names.join(", "));
            joint = " and";
        }
    }
    line.extend(reason.as_ref().map(|reason| format!("; reason: {reason}")));
    line
}

fn write_json(checked: &Checked, out: &mut String) {
    let mut result = ObjectWriter::new(out);
    result.raw("verified", &checked.is_ok().to_string());
    match checked {
        Ok(Sound::Record { sha256 }) => result.string("sha256", sha256),
        Ok(Sound::Export(Verified { records, erased, head, sealed_at, filter })) => {
            result.raw("records", &records.to_string());
            json::write_array(erased, result.key("erased"), write_erased);
            let filter = filter.iter().map(|(name, value)| (name, value.as_str()));
            json::write_object(filter, result.key("filter"), json::write_string);
            result.raw("head", &head.entry.to_string());
            result.string("link", &head.link);
            result.string("sealed_at", sealed_at);
        }
        Err(faults) => json::write_array(faults, result.key("faults"), write_fault),
    }
    result.end();
}

fn write_erased(Erased { entry, case, at, by, reason, due, retention_days, facts, nodes }: &Erased, out: &mut String) {
    let mut erased = ObjectWriter::new(out);
    erased.raw("entry", &entry.to_string());
    erased.string("case", case);
    erased.string("at", at);
    for (key, text) in [("by", by), ("reason", reason), ("due", due)] {
        erased.raw(key, &or_null(text.as_deref().map(json::quoted)));
    }
    erased.raw("retention_days", &or_null(*retention_days));
    for (key, names) in [("facts", facts), ("nodes", nodes)] {
        json::write_array(names.iter().map(String::as_str), erased.key(key), json::write_string);
    }
    erased.end();
}

fn or_null(json: Option<impl ToString>) -> String {
    json.map_or_else(|| "null".to_owned(), |json| json.to_string())
}

fn write_fault(Fault { code, message, line, entry, case }: &Fault, out: &mut String) {
    let mut fault = ObjectWriter::new(out);
    fault.string("code", code);
    fault.string("message", message);
    for (key, number) in [("line", line), ("entry", entry)] {
        fault.raw(key, &or_null(*number));
    }
    fault.raw("case", &or_null(case.as_deref().map(json::quoted)));
    fault.end();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_erasure_is_told_without_an_empty_list() {
        let names = |names: &str| names.split_whitespace().map(str::to_owned).collect();
        for (facts, nodes, ending) in [
            ("", "", ""),
            ("a b", "", ", with the facts [a, b]"),
            ("", "c", ", with the nodes [c]"),
            ("a", "c", ", with the facts [a] and the nodes [c]"),
        ] {
            let erased = Erased {
                entry: 1,
                case: "A".to_owned(),
                at: "noon".to_owned(),
                by: None,
                reason: None,
                due: None,
                retention_days: None,
                facts: names(facts),
                nodes: names(nodes),
            };
            assert_eq!(describe_erased(&erased), format!("erased: entry 1 (case A) at noon: its record{ending}"));
        }
    }
}
