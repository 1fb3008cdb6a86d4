mod policy {
    spine_runtime::include_tables!("tables/refunds.workflow.yaml");
}

use policy::{refunds, schemas};

fn main() {
    let reading = schemas::ReadingFields { fault: schemas::ReadingFault::Ours };
    _ = refunds::eligibility::Input { reading };
}
