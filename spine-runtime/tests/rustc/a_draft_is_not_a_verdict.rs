mod policy {
    spine_runtime::include_tables!("tables/refunds.workflow.yaml");
}

use policy::refunds::outcome::Verdict;

fn verdict(draft: &str) -> Verdict {
    Verdict { outputs: spine_runtime::from_json(draft).unwrap() }
}

fn main() {
    _ = verdict;
}
