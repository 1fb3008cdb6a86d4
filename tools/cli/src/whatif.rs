//! `spine whatif`.

use std::path::PathBuf;

use clap::Args;
use spine_core::policy::Indexed;
use spine_core::text::printable;
use spine_project::Case;
use spine_project::evaluate::{Answerer, Mode};
use spine_project::rows::{self, Input};
use spine_project::whatif::{self, Wish};

use crate::budget::Budget;
use crate::check::Format;
use crate::exit::{self, Exit, Outcome};
use crate::rows::{Rows, refuse_stdin_twice};

#[derive(Args)]
pub struct WhatIf {
    /// The table or workflow; `-` is standard input
    policy: PathBuf,
    /// The facts, as one JSON object; `-` is standard input
    #[arg(long, short, value_name = "FILE")]
    input: PathBuf,
    #[command(flatten)]
    rows: Rows,
    /// The verdict that is wanted, such as `offer.answer=accept` or `offer.limit=>= 500`; repeat it to want several
    #[arg(long, required = true, value_name = "NODE.OUTPUT=CELL")]
    want: Vec<String>,
    /// The facts that may change; a path through a list means every item
    #[arg(long, required = true, value_name = "PATH", value_delimiter = ',')]
    vary: Vec<String>,
    #[command(flatten)]
    budget: Budget,
    /// With `json`, each alternative is one object on a line of stdout
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

impl WhatIf {
    pub fn run(self) -> Outcome {
        refuse_stdin_twice(&self.policy, &self.input)?;
        let policy = spine_project::open_reviewed(&self.policy, None)?;
        let facts = Answerer::new(policy.clone(), Mode::Verdict, self.rows.given())?.facts();
        let Input::One(json) = rows::open(&self.input, self.rows.options(), &facts)? else {
            return Err(Exit::Invalid.because("`spine whatif` takes one case: give it one JSON object"));
        };
        let case = Case::read(&policy, &json, self.rows.given())?;
        let wish = Wish { wanted: &self.want, varied: &self.vary };
        let alternatives = self.budget.spend(|effort| wish.of_case(&Indexed::new(policy.clone()), case, effort))?;

        let mut out = String::new();
        for alternative in &alternatives.found {
            match self.format {
                Format::Text => out += &printable(&whatif::sentence(alternative)),
                Format::Json => whatif::write(&policy, alternative, &mut out)?,
            }
            out.push('\n');
        }
        exit::print(&out)?;
        match (alternatives.found.is_empty(), alternatives.doubt) {
            (true, None) => {
                Err(Exit::Failed.because("it is proved that no values of those facts give that: let others vary too"))
            }
            (true, Some(doubt)) => {
                Err(Exit::Failed.because(format_args!("none was found, and none is ruled out: {doubt}")))
            }
            (false, doubt) => {
                if let Some(doubt) = doubt {
                    exit::tell(&format!("unproven: there may be others, or nearer ones: {}\n", printable(&doubt)));
                }
                Ok(())
            }
        }
    }
}
