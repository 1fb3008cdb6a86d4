//! The `spine` command. Results go to stdout, and diagnostics to stderr.

#![forbid(unsafe_code)]

mod check;
mod eval;
mod exit;
mod rows;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Check, evaluate and compile decision tables.
#[derive(Parser)]
#[command(name = "spine", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Check everything that the compiler checks, and prove that the tables decide every case
    Check(check::Check),
    /// Decide facts with one table
    Eval(eval::Eval),
    /// Print the Rust that the tables compile to
    Generate(check::Generate),
}

fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Command::Check(check) => check.run(),
        Command::Eval(eval) => eval.run(),
        Command::Generate(generate) => generate.run(),
    };
    result.map_or_else(exit::Failure::report, |()| ExitCode::SUCCESS)
}
