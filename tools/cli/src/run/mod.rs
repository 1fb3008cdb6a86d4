//! `spine run`: the terminal's driver of the step function.

mod agents;
mod driver;
mod prepared;
mod signals;
mod telemetry;

use std::path::{Path, PathBuf};

use clap::Args;
use spine_core::text::printable;
use spine_ledger::SigningKey;
use spine_runtime::telemetry::PersonalValues;
use spine_runtime::{Error, Record, Timestamp, files, workflow};

use crate::check::Format;
use crate::exit::{self, Exit, Failure, Outcome};
use crate::{keys, outcome};
use driver::Driver;
use prepared::Prepared;
use signals::Signals;
use telemetry::Telemetry;

const RECORDS: &str = ".spine/runs";

#[derive(Args)]
pub struct Run {
    /// The workflow, or the folder that holds its `workflow.yaml`
    workflow: PathBuf,
    /// The facts, as one JSON object; `-` is standard input
    #[arg(long, short, value_name = "FILE")]
    input: Option<PathBuf>,
    /// A stored answer for an edge node, or a draft for a human node, in place of its agent's; or a review's result
    #[arg(long, value_name = "NODE=FILE", value_parser = node_and_file)]
    edge: Vec<(String, PathBuf)>,
    /// A person's decision, in place of the prompt
    #[arg(long, value_name = "NODE=FILE", value_parser = node_and_file)]
    answer: Vec<(String, PathBuf)>,
    /// Where to write the record [default: a new file in .spine/runs]
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Sign the record with this private key, in a file beside it whose name ends in .sig
    #[arg(long, value_name = "KEY")]
    sign: Option<PathBuf>,
    /// With `json`, the result is one object
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Put facts, answers, outputs, names and reasons in the trace
    #[arg(long)]
    trace_values: bool,
    /// Leave them out, as is the default, even with --trace-values
    #[arg(long)]
    no_trace_values: bool,
}

fn node_and_file(argument: &str) -> Result<(String, PathBuf), String> {
    let (node, file) = argument.split_once('=').ok_or("write the node and the file as NODE=FILE")?;
    Ok((node.to_owned(), file.into()))
}

impl Run {
    pub fn run(self) -> Outcome {
        let (prepared, facts) = Prepared::new(&self)?;
        let key = self.sign.as_deref().map(|path| keys::read(path, SigningKey::from_pem)).transpose()?;
        self.check_record_folder()?;
        let signals = Signals::catch()?;
        let mut telemetry = Telemetry::start(prepared.workflow.name(), self.personal_values());
        let mut driver = Driver { prepared: &prepared, signals: &signals, telemetry: &mut telemetry };
        let started = Timestamp::now();
        let ended = prepared.workflow.start(facts, started).and_then(|step| driver.drive(step));
        let record = ended.as_ref().map_or_else(Error::record, Some);
        let printed = record.map(|record| self.finish(record, key.as_ref(), started, &signals)).transpose();
        if let Some(record) = record {
            telemetry.finish(record);
        }
        match (ended, printed) {
            (Err(error), Err(failure)) if failure.exit != Exit::Quietly => {
                Failure::from(error).report();
                Err(failure)
            }
            (Err(error), _) => Err(error.into()),
            (Ok(_), printed) => printed.map(|_| ()),
        }
    }

    /// No variable has a say: one that was set for another program must not send a person's facts away.
    fn personal_values(&self) -> PersonalValues {
        if self.trace_values && !self.no_trace_values { PersonalValues::Included } else { PersonalValues::Omitted }
    }

    /// An agent costs money and a person's time more, so a record that has nowhere to go stops the run first.
    fn check_record_folder(&self) -> Outcome {
        if self.record.as_deref() == Some(Path::new("-")) {
            return Err(Exit::Invalid.because("a record must be safely on disk: give `--record` a file, not `-`"));
        }
        let path = self.record.clone().unwrap_or_else(|| Path::new(RECORDS).join("record.json"));
        let folder = files::folder_of(&path);
        let probe = || match path.metadata() {
            Ok(existing) if !existing.is_file() => Err(std::io::Error::other("it is not a plain file")),
            _ => files::make_folder(folder).and_then(|()| tempfile::tempfile_in(folder)).map(drop),
        };
        probe().map_err(|error| unwritable(self.record.as_deref().unwrap_or(folder), &error))
    }

    /// Nothing is printed as a verdict until its record replays and is on disk.
    fn finish(&self, record: &Record, key: Option<&SigningKey>, started: Timestamp, signals: &Signals) -> Outcome {
        let name = format!("{}-{}.json", started.strftime("%Y%m%dT%H%M%SZ"), &record.sha256()[..12]);
        let path = self.record.clone().unwrap_or_else(|| Path::new(RECORDS).join(name));
        let saved = workflow::save(record, &path);
        let signed = key.filter(|_| saved.is_ok()).map(|key| save_signature(record, key, &path)).transpose();
        signals.release();
        saved.map_err(|error| unwritable(&path, &error))?;
        exit::tell(&format!("record: {}\n", printable(&path.display().to_string())));
        if let Some(signature) = signed? {
            exit::tell(&format!("signature: {}\n", printable(&signature.display().to_string())));
        }
        exit::print(&outcome::render(&spine_runtime::replay(record)?, &path, self.format))
    }
}

fn save_signature(record: &Record, key: &SigningKey, record_path: &Path) -> Outcome<PathBuf> {
    let path = keys::with_suffix(record_path, ".sig");
    let signature = spine_ledger::record::sign(record, key);
    match files::write_private(&path, signature.as_bytes()) {
        Ok(()) => Ok(path),
        Err(error) => Err(Exit::Failed.because(format_args!("cannot write {}: {error}", path.display()))),
    }
}

fn unwritable(path: &Path, error: &std::io::Error) -> Failure {
    Exit::Failed.because(format_args!("cannot write the record to {}: {error}", path.display()))
}
