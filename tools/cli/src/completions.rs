//! `spine completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::exit::{self, Outcome};

#[derive(Args)]
pub struct Completions {
    /// The shell to write the script for
    #[arg(value_enum)]
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Outcome {
        // Straight to stdout, the generator would panic at a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Arguments::command(), "spine", &mut script);
        exit::print(&String::from_utf8_lossy(&script))
    }
}
