//! `spine lsp`.

use clap::Args;

use crate::budget::Budget;
use crate::exit::{Exit, Outcome};

#[derive(Args)]
pub struct Lsp {
    #[command(flatten)]
    budget: Budget,
    /// Some editors pass this. There is no other way to connect.
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Lsp {
    pub fn run(self) -> Outcome {
        match spine_lsp::serve(self.budget.times)? {
            spine_lsp::Ended::AfterShutdown => Ok(()),
            spine_lsp::Ended::Abruptly => Err(Exit::Failed.reported()),
        }
    }
}
