//! Questions about whole policies: checks, diffs and backtests. Each answer is the command's JSON.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pyo3::prelude::*;
use spine_core::error::Error;
use spine_core::policy::Policy;
use spine_core::{json, number};
use spine_project::backtest::{self, Backtest, RowSource};
use spine_project::{Given, Refusal, Style, Versions};
use spine_report::pages;

use crate::failure::{Failure, Outcome, guarded};
use crate::frame;
use crate::from_python::json_of_keys;
use crate::source::{self, Source};

pub fn given(is_cases: bool) -> Given {
    if is_cases { Given::Cases } else { Given::Facts }
}

/// The findings as text, and as JSON Lines.
#[pyfunction]
pub fn check(py: Python<'_>, paths: Vec<PathBuf>, allow: Vec<String>, budget: i64) -> PyResult<(String, String)> {
    let check = || {
        let (allow, effort) = (source::lints(&allow)?, source::effort(budget)?);
        let (mut checked, _) = spine_project::check_paths(&paths, &allow, effort);
        checked.read_more(spine_agents::file::of_policy);
        Ok((checked.render(Style::Plain), checked.render(Style::Json)))
    };
    guarded(py, || py.detach(check))
}

#[derive(IntoPyObject)]
pub struct Compared {
    is_equivalent: bool,
    summary: String,
    changes: String,
    remarks: Vec<String>,
    html: String,
}

#[pyfunction]
pub fn diff(py: Python<'_>, old: Source, new: Source, budget: i64) -> PyResult<Compared> {
    let compare = || {
        let versions = Versions::of([old.open()?, new.open()?], [&old.path, &new.path])?;
        let diff = versions.diff(source::effort(budget)?);
        Ok(Compared {
            is_equivalent: diff.is_equivalent(),
            summary: diff.summary(),
            changes: spine_project::diff::json(&diff),
            remarks: diff.remarks().map(|(kind, remark)| format!("{kind}: {remark}")).collect(),
            html: pages::of_diff(&diff, &versions).into_html(),
        })
    };
    guarded(py, || py.detach(compare))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct BacktestOptions {
    by: Option<String>,
    bands: Vec<String>,
    weight: Option<String>,
    examples: usize,
    listed: usize,
    threads: Option<NonZero<usize>>,
}

impl BacktestOptions {
    /// Gives the result as JSON, and as a page.
    fn run(
        &self,
        new: &Source,
        run: impl FnOnce(&backtest::Options<'_>) -> Outcome<Backtest>,
    ) -> Outcome<(String, String)> {
        let band = |text: &String| number::parse(text).map_err(|_| Failure::usage("`bands` takes numbers"));
        let result = run(&backtest::Options {
            rows: spine_project::rows::Options { jobs: self.threads, ..Default::default() },
            as_of: new.as_of()?,
            by: self.by.as_deref(),
            bands: &self.bands.iter().map(band).collect::<Outcome<Vec<_>>>()?,
            weight: self.weight.as_deref(),
            examples: self.examples,
            listed: self.listed,
        })?;
        result.require_cases()?;
        Ok((result.json(), pages::of_backtest(&result).into_html()))
    }
}

#[pyfunction]
pub fn backtest_records(
    py: Python<'_>,
    new: Source,
    folder: PathBuf,
    options: BacktestOptions,
) -> PyResult<(String, String)> {
    let run = |options: &backtest::Options<'_>| Ok(backtest::on_records(new.open()?, &folder, options, |_| {})?);
    guarded(py, || py.detach(|| options.run(&new, run)))
}

/// `rows` is a path, a frame's stream, or an iterator of rows.
#[pyfunction]
pub fn backtest_rows(
    old: Source,
    new: Source,
    rows: &Bound<'_, PyAny>,
    is_cases: bool,
    options: BacktestOptions,
) -> PyResult<(String, String)> {
    let py = rows.py();
    guarded(py, || {
        let versions = py.detach(|| Outcome::Ok([old.open()?, new.open()?]))?;
        let given = given(is_cases);
        let path = rows.extract::<PathBuf>();
        let source = match &path {
            Ok(path) => RowSource::File(path),
            Err(_) => {
                RowSource::Lines { name: Path::new("`rows`"), text: json_lines(rows, &versions, given, &options)? }
            }
        };
        let run = |options: &backtest::Options<'_>| {
            Ok(backtest::on_rows(versions, [&old.path, &new.path], source, given, options, |_| {})?)
        };
        py.detach(|| options.run(&new, run))
    })
}

fn json_lines(
    rows: &Bound<'_, PyAny>,
    versions: &[Arc<Policy>; 2],
    given: Given,
    options: &BacktestOptions,
) -> Outcome<String> {
    let [old, new] = versions.each_ref().map(|policy| frame::row_shape(policy, given));
    let named = options.by.iter().chain(&options.weight);
    let more: Vec<&str> = named.flat_map(|name| [name, name.split('.').next().unwrap_or(name)]).collect();
    let mut text = String::new();
    // A row that has no JSON is set apart like any bad one, and its line says why.
    let mut add =
        |row: Result<String, Error>| text.extend([&row.unwrap_or_else(|why| json::quoted(&why.to_string())), "\n"]);
    if frame::is_stream(rows) {
        let batches = frame::import(rows)?;
        rows.py().detach(|| frame::for_each_line(batches, [&new, &old], given, &more, add))?;
        return Ok(text);
    }
    let is_read = |key: &str| more.contains(&key) || old.position(key).or(new.position(key)).is_some();
    for row in rows.try_iter()? {
        match json_of_keys(&row?, is_read) {
            Ok(line) => add(Ok(line)),
            Err(Failure::Refused(Refusal::Case(why))) => add(Err(why)),
            Err(other) => return Err(other),
        }
    }
    Ok(text)
}
