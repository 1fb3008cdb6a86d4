#![allow(unreachable_code)]

mod policy {
    spine_runtime::include_tables!("tables/gap.dmn.yaml", allow(gap));
}

fn main() {
    _ = policy::schemas::Order(unimplemented!());
}
