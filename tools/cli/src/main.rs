//! The `spine` command. Results go to stdout, and diagnostics to stderr.

#![forbid(unsafe_code)]

mod backtest;
mod budget;
mod check;
mod completions;
mod diff;
mod eval;
mod exit;
mod export;
mod import;
mod keys;
mod lsp;
mod new;
mod outcome;
mod overwrite;
mod progress;
mod replay;
mod report;
mod review;
mod rows;
mod run;
mod test;
mod verify;
mod whatif;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Check, compile and run decision tables and workflows.
#[derive(Parser)]
#[command(name = "spine", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Start a policy folder with a table, a test and hints for editors
    New(new::New),
    /// Check everything that the compiler checks, and prove that the tables decide every case
    Check(check::Check),
    /// Decide one case, or a file of them, with a table or a workflow
    Eval(eval::Eval),
    /// Find the nearest facts that would give a case another verdict
    Whatif(whatif::WhatIf),
    /// Show where two versions of a table or a workflow decide differently
    Diff(diff::Diff),
    /// Print the Rust that the tables compile to
    Generate(check::Generate),
    /// Run a workflow, and write its record
    Run(run::Run),
    /// Recompute a run from its record alone
    Replay(replay::Replay),
    /// Check a signed record or an export of a ledger against a public key, and replay it
    Verify(verify::Verify),
    /// Make a key pair for signing records and ledgers
    Keygen(keys::Keygen),
    /// Decide past cases again under a new policy, and report the verdicts that move
    Backtest(backtest::Backtest),
    /// Write one HTML page about a policy, a record, a change or a backtest
    Report(report::Report),
    /// Run policy tests, and list the rules that no case reached
    Test(test::Test),
    /// Turn a DMN model or a spreadsheet into Spine's files
    Import(import::Import),
    /// Write a table as a workbook or as DMN XML
    Export(export::Export),
    /// Record in a table that a named person has reviewed its logic
    Review(review::Review),
    /// Run the language server that editors talk to, on standard input and output
    Lsp(lsp::Lsp),
    /// Print a script that completes spine's commands in a shell
    Completions(completions::Completions),
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::New(new) => new.run(),
        Command::Check(check) => check.run(),
        Command::Eval(eval) => eval.run(),
        Command::Whatif(whatif) => whatif.run(),
        Command::Diff(diff) => diff.run(),
        Command::Generate(generate) => generate.run(),
        Command::Run(run) => run.run(),
        Command::Replay(replay) => replay.run(),
        Command::Verify(verify) => verify.run(),
        Command::Keygen(keygen) => keygen.run(),
        Command::Backtest(backtest) => backtest.run(),
        Command::Report(report) => report.run(),
        Command::Test(test) => test.run(),
        Command::Import(import) => import.run(),
        Command::Export(export) => export.run(),
        Command::Review(review) => review.run(),
        Command::Lsp(lsp) => lsp.run(),
        Command::Completions(completions) => completions.run(),
    };
    result.map_or_else(exit::Failure::report, |()| ExitCode::SUCCESS)
}
