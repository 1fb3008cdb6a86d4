//! Compiles the tables in `tables/` and decides a case with two of them.

mod policy {
    spine_runtime::include_tables!("../../tables");
}

fn main() -> Result<(), spine_runtime::Error> {
    let input = spine_runtime::from_json(r#"{"order": {"grams": 42500, "zone": "home"}}"#)?;
    let verdict = policy::shipping::evaluate(&input)?; // nanoseconds, and no allocation
    let fee: spine_runtime::Decimal = verdict.outputs.fee;
    println!("fee {fee}, by rule {:?}", verdict.matched_rule_index());

    // This table is proved total, so `decide` has no error to return.
    let input = spine_runtime::from_json(
        r#"{"application": {"net_income": 3200, "existing_repayments": 450.50,
            "new_repayment": 780, "employment": "permanent", "credit_score": 710}}"#,
    )?;
    println!("{}", spine_runtime::to_json(&policy::affordability::decide(&input)));

    // Facts that break their schema never reach a table.
    let invalid = r#"{"order": {"grams": -5, "zone": "hom"}}"#;
    if let Err(error) = spine_runtime::from_json::<policy::shipping::Input>(invalid) {
        println!("rejected: {error}");
    }
    Ok(())
}
