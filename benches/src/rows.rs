//! The cases that are timed. They are the same in every run.

use std::process::Command;

use spine_dmn::policy::schemas::{ApplicationEmployment, ApplicationFields, OrderFields, OrderZone};
use spine_random::Rng;
use spine_runtime::Decimal;

pub const COUNT: usize = 1_000;
pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn printed_by(script: &str, options: &[&str]) -> Vec<String> {
    let mut python = Command::new("python3");
    python.current_dir(ROOT).args(["-B", script]).args(options).arg(COUNT.to_string());
    let output = python.output().expect("python3 runs");
    assert!(output.status.success(), "{script} failed");
    String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).collect()
}

pub fn quotes() -> Vec<String> {
    printed_by("sample/motor/quotes.py", &[])
}

pub fn households() -> Vec<String> {
    printed_by("sample/food-benefit/oracle.py", &["--facts"])
}

pub fn orders() -> Vec<OrderFields> {
    let mut rng = Rng(1);
    let order = |_| OrderFields { grams: 1 + rng.below(45_000) as i64, zone: OrderZone::ALL[rng.below(2)] };
    (0..COUNT).map(order).collect()
}

pub fn applications() -> Vec<ApplicationFields> {
    let mut rng = Rng(2);
    let application = |_| ApplicationFields {
        net_income: Decimal::new(rng.below(600_000) as i64, 2),
        existing_repayments: Decimal::new(rng.below(80_000) as i64, 2),
        new_repayment: Decimal::new(rng.below(100_000) as i64, 2),
        employment: ApplicationEmployment::ALL[rng.below(4)],
        credit_score: (rng.below(10) > 0).then(|| 500 + rng.below(351) as i64),
    };
    (0..COUNT).map(application).collect()
}
