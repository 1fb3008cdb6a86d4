mod policy {
    spine_runtime::include_tables!("tables/gap.dmn.yaml", allow(unreviewed));
}

fn main() {}
