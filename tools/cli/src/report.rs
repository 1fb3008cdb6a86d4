//! `spine report`: one HTML page that needs nothing else.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use spine_core::text::printable;
use spine_project::Loader;
use spine_project::backtest::Past;
use spine_project::whatif::Wish;
use spine_report::pages::{self, Page};
use spine_runtime::files;

use crate::budget::Budget;
use crate::exit::{self, Exit, Failure, Outcome};
use crate::{backtest, diff, overwrite, replay};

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
    /// With --against or --as-of: backtest on these rows, as JSON Lines or CSV
    #[arg(long, short, value_name = "ROWS", conflicts_with = "records")]
    input: Option<PathBuf>,
    /// Backtest on the records in this folder
    #[arg(long, value_name = "DIR")]
    records: Option<PathBuf>,
    #[command(flatten)]
    backtest: backtest::Options,
    /// For a record: show the nearest facts that would give this verdict, as `spine whatif` does
    #[arg(long, value_name = "NODE.OUTPUT=CELL", requires = "vary", conflicts_with = "past")]
    want: Vec<String>,
    /// With --want: the facts that may change
    #[arg(long, value_name = "PATH", value_delimiter = ',', requires = "want")]
    vary: Vec<String>,
    #[command(flatten)]
    budget: Budget,
}

impl Report {
    pub fn run(self) -> Outcome {
        let (out, is_piped) = (self.out.display(), self.out == Path::new("-"));
        if !is_piped {
            if self.out.exists() && !self.out.is_file() {
                return Err(
                    Exit::Invalid.because(format_args!("{out} is there already and is not a report: name a file"))
                );
            }
            overwrite::check(&self.out, overwrite::is_page)?;
        }
        let page = self.page()?.into_html();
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
            (Some(records), ..) => Past::Records(records),
            (_, old, Some(rows)) => self.backtest.past_rows(old.as_deref(), &self.path, rows)?,
            _ if self.backtest.flag().is_some() => {
                let flag = self.backtest.flag().unwrap_or_default();
                return Err(
                    Exit::Invalid.because(format_args!("`{flag}` is for a backtest: add `--input` or `--records`"))
                );
            }
            (_, Some(old), None) => {
                let versions = diff::open(old, &self.path)?;
                return Ok(pages::of_diff(&self.budget.spend(|effort| versions.diff(effort)), &versions));
            }
            _ if self.is_of_record() => return self.page_of_record(),
            _ if !self.want.is_empty() => {
                return Err(
                    Exit::Invalid.because("`--want` is for the report of a record: name one, or use `spine whatif`")
                );
            }
            _ => return self.page_of_policies(),
        };
        let result = self.backtest.decide_again(&self.path, past)?;
        result.require_cases()?;
        Ok(pages::of_backtest(&result))
    }

    fn page_of_record(&self) -> Outcome<Page> {
        let replayed = replay::replayed(&self.path)?;
        let wish = (!self.want.is_empty()).then(|| Wish { wanted: &self.want, varied: &self.vary });
        Ok(self.budget.spend(|effort| pages::of_record(&replayed, wish.as_ref(), effort))?)
    }

    fn page_of_policies(&self) -> Outcome<Page> {
        let (path, tests) = (&*self.path, self.tests.as_deref());
        if let Some((tests, Err(error))) = tests.map(|tests| (tests, tests.metadata())) {
            return Err(Failure::unreadable(tests, &error));
        }
        let paths = [path.to_owned()];
        let mut checked = self.budget.spend(|effort| spine_project::check_with(Loader::default(), &paths, &[], effort));
        checked.read_more(spine_agents::file::of_policy);
        // Half a policy would make a page that looks whole.
        if checked.diagnostics.iter().any(|diagnostic| !diagnostic.code.is_finding()) {
            return Err((checked.loader.sources, checked.diagnostics).into());
        }
        let folder = if path.is_dir() { Some(path) } else { path.parent().filter(|folder| folder.is_dir()) };
        let tests = spine_project::test::run(&[tests.or(folder).unwrap_or(Path::new(".")).to_owned()]);
        Ok(pages::of_policies(&path.display().to_string(), &checked, tests))
    }
}
