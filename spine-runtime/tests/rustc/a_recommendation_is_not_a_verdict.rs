mod policy {
    spine_runtime::include_tables!("tables/refunds.workflow.yaml");
}

use policy::refunds::{Waiting, outcome::Action};

fn action(waiting: Waiting) -> Action {
    let Waiting::Outcome { outcome, .. } = waiting;
    outcome.outputs.action
}

fn main() {
    _ = action;
}
