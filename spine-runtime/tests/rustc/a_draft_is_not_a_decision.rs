mod policy {
    spine_runtime::include_tables!("tables/refunds.workflow.yaml");
}

use spine_runtime::{Step, Timestamp};

fn decide(step: policy::refunds::Step, draft: &str) {
    if let Step::Person(ask) = step {
        _ = ask.decide(draft, Timestamp::UNIX_EPOCH);
    }
}

fn main() {
    _ = decide;
}
