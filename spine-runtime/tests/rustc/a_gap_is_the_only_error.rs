mod policy {
    spine_runtime::include_tables!("tables/gap.dmn.yaml");
}

fn fee(input: &policy::shipping::Input) -> spine_runtime::Decimal {
    policy::shipping::evaluate(input).unwrap().outputs.fee
}

fn main() {
    _ = fee;
}
