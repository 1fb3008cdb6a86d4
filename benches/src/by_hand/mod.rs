//! Policies as a careful programmer would write them: with the checks of their schemas, and exact.

mod benefit;

pub use benefit::{Determination, benefit};
use spine_dmn::policy::affordability::Decision;
use spine_dmn::policy::schemas::{ApplicationEmployment, ApplicationFields, OrderFields, OrderZone};
use spine_runtime::Decimal;

pub type Checked<T> = Result<T, &'static str>;

/// The rule and the fee.
#[inline]
pub fn shipping(order: &OrderFields) -> Checked<(u32, Decimal)> {
    if !(1..=1_000_000).contains(&order.grams) {
        return Err("grams");
    }
    Ok(match (order.grams < 30_000, order.zone) {
        (true, OrderZone::Home) => (1, Decimal::new(450, 2)),
        (true, OrderZone::Abroad) => (2, Decimal::new(19, 0)),
        (false, _) => (3, Decimal::new(order.grams * 8, 4).normalize()),
    })
}

/// Whether it is a whole number of cents, from nothing to `most`.
#[inline]
fn is_money(amount: Decimal, most: i64) -> bool {
    amount >= Decimal::ZERO && amount <= Decimal::from(most) && (amount.scale() <= 2 || amount.normalize().scale() <= 2)
}

#[inline]
pub fn affordability(application: &ApplicationFields) -> Checked<(Decision, &'static str)> {
    let ApplicationFields { net_income, existing_repayments, new_repayment, employment, credit_score } = *application;
    if ![net_income, existing_repayments, new_repayment].into_iter().all(|amount| is_money(amount, 10_000_000)) {
        return Err("an amount");
    }
    if credit_score.is_some_and(|score| !(300..=850).contains(&score)) {
        return Err("credit_score");
    }
    let share = (existing_repayments + new_repayment).checked_div(net_income).unwrap_or(Decimal::ONE);
    Ok(match credit_score {
        _ if share > Decimal::new(45, 2) => (Decision::Decline, "unaffordable"),
        Some(..580) => (Decision::Decline, "poor credit history"),
        _ if share > Decimal::new(35, 2) => (Decision::Refer, "stretched"),
        None | Some(..660) => (Decision::Refer, "weak or thin credit file"),
        _ if matches!(employment, ApplicationEmployment::SelfEmployed | ApplicationEmployment::None) => {
            (Decision::Refer, "income needs evidence")
        }
        _ => (Decision::Approve, "affordable"),
    })
}
