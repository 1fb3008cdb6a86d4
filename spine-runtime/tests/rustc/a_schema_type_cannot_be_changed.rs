#![allow(unused)]

mod policy {
    spine_runtime::include_tables!("tables/gap.dmn.yaml", allow(gap));
}

fn main() {
    let mut order = policy::schemas::Order::new(policy::schemas::OrderFields { grams: 1 }).unwrap();
    order.grams = -1;
}
