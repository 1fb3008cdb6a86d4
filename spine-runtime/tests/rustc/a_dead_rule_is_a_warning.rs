#![deny(warnings)]

mod policy {
    spine_runtime::include_tables!("tables/dead.dmn.yaml");
}

fn main() {}
