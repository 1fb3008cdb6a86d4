//! `spine report`: one HTML page that needs nothing else.

mod changes;
mod claims;
mod coverage;
mod findings;
mod policy;
mod record;
mod table;

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use maud::{Markup, html};
use spine_core::text::printable;
use spine_project::diff::Diff;
use spine_report::{Style, Text};
use spine_runtime::files;

use crate::exit::{self, Exit, Outcome};
use crate::{backtest, diff};

#[derive(Args)]
#[command(group(ArgGroup::new("past").args(["records", "against"])))]
pub struct Report {
    /// A table, a workflow, a folder of them, or a record (.json; `-` is standard input)
    path: PathBuf,
    /// The page to write; `-` is standard output
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Where to find the policy's tests [default: its folder]
    #[arg(long, value_name = "PATH", conflicts_with = "past")]
    tests: Option<PathBuf>,
    /// Show what has changed since this version or, with --input, whom that affects
    #[arg(long, value_name = "OLD")]
    against: Option<PathBuf>,
    /// With --against: backtest on these rows, as JSON Lines or CSV
    #[arg(long, short, value_name = "ROWS", requires = "against", conflicts_with = "records")]
    input: Option<PathBuf>,
    /// Backtest on the records in this folder
    #[arg(long, value_name = "DIR")]
    records: Option<PathBuf>,
    #[command(flatten)]
    backtest: backtest::Options,
}

struct Page {
    title: String,
    /// Stands under the title.
    summary: Markup,
    body: Markup,
}

impl Report {
    pub fn run(self) -> Outcome {
        let (out, is_piped) = (self.out.display(), self.out == Path::new("-"));
        if !is_piped && !may_replace(&self.out) {
            return Err(
                Exit::Invalid.because(format_args!("{out} is there already and is not a report: name another file"))
            );
        }
        let Page { title, summary, body } = self.page()?;
        let main = html! { main.report { h1 { bdi { (Text(&title)) } } p.quiet { (summary) } (body) } };
        let page = spine_report::page(&title, Style::Inline, main).into_string();
        if is_piped {
            return exit::print(&page);
        }
        let write = if self.holds_facts() { files::write_private } else { files::write };
        write(&self.out, page.as_bytes())
            .map_err(|error| Exit::Failed.because(format_args!("cannot write {out}: {error}")))?;
        exit::tell(&format!("wrote {}\n", printable(&out.to_string())));
        Ok(())
    }

    fn is_of_record(&self) -> bool {
        let is_json = self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
        is_json || self.path == Path::new("-")
    }

    /// The page of a policy, or of a change to one, is made to be shared.
    fn holds_facts(&self) -> bool {
        self.is_of_record() || self.records.is_some() || self.input.is_some()
    }

    fn page(&self) -> Outcome<Page> {
        let past = match (&self.records, &self.against, &self.input) {
            (Some(records), ..) => backtest::Past::Records(records),
            (_, Some(old), Some(rows)) => backtest::Past::Rows { old, rows },
            (_, Some(old), None) => {
                let [before, after] = diff::load(old, &self.path)?;
                return Ok(changes::of_diff(&Diff::new(&before, &after), [&before, &after]));
            }
            _ if self.is_of_record() => return record::page(&self.path),
            _ => return policy::page(&self.path, self.tests.as_deref()),
        };
        Ok(changes::of_backtest(&self.backtest.decide_again(&self.path, past)?))
    }
}

/// A page is written again and again, but a slip of the hand must not cost a policy or a record.
fn may_replace(path: &Path) -> bool {
    const START: &[u8] = maud::DOCTYPE.0.as_bytes();
    let Ok(existing) = path.metadata() else { return true };
    let mut start = Vec::new();
    let mut read = || std::fs::File::open(path)?.take(START.len() as u64).read_to_end(&mut start);
    existing.is_file() && read().is_ok() && START.starts_with(&start)
}

/// A section that a list of contents can point to.
fn section(id: &str, heading: &str, content: Markup) -> Markup {
    html! { section id=(id) { h2 { bdi { (Text(heading)) } } (content) } }
}

/// Labels and what they stand for, without those that have nothing.
fn details<'a>(rows: impl IntoIterator<Item = (&'a str, Option<&'a str>)>) -> Markup {
    let rows: Vec<_> = rows.into_iter().filter_map(|(label, text)| Some((label, text?))).collect();
    html! {
        @if !rows.is_empty() {
            dl.values { @for (label, text) in rows { dt { (Text(label)) } dd { bdi.string { (Text(text)) } } } }
        }
    }
}
