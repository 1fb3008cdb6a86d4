//! How long a command may search, and what it shows meanwhile.

use clap::Args;
use spine_project::Effort;

use crate::progress;

#[derive(Args, Clone, Copy)]
pub struct Budget {
    /// Search this many times as long before calling anything unproven
    #[arg(long = "budget", env = Effort::VARIABLE, default_value = "1", value_parser = Effort::parse_budget)]
    pub times: u32,
}

impl Budget {
    pub fn spend<T>(self, search: impl FnOnce(Effort<'_>) -> T) -> T {
        search(Effort { is_brief: false, budget: self.times, watch: &progress::spinner() })
    }
}
