mod policy {
    spine_runtime::include_tables!("tables/refunds.workflow.yaml");
}

fn wrap(reading: policy::schemas::Reading) -> policy::refunds::reading::Gated {
    policy::refunds::reading::Gated(reading)
}

fn main() {
    _ = wrap;
}
