mod policy {
    spine_runtime::include_tables!("tables/gap.dmn.yaml", allow(gap));
}

fn fee(input: &policy::shipping::Input) -> spine_runtime::Decimal {
    policy::shipping::decide(input).outputs.fee
}

fn main() {
    _ = fee;
}
