//! Whether the order of a table's rules can show in its outputs.

use spine_core::Decimal;
use spine_core::domain::Set;
use spine_core::feel::expr::Type;
use spine_core::table::{Aggregation, HitPolicy, Table, Then};

/// Whether a case that has a verdict has the same outputs with the rules in any order.
pub fn is_order_free(table: &Table) -> bool {
    match table.hit_policy {
        HitPolicy::Unique | HitPolicy::Aggregate(Aggregation::Count | Aggregation::CountDistinct) => true,
        HitPolicy::Aggregate(Aggregation::Sum) => !may_round(table),
        // Of equal instants, the first rule's is given, with its own offset.
        HitPolicy::Any | HitPolicy::Aggregate(Aggregation::Min | Aggregation::Max) => {
            !table.outputs.iter().any(|output| Type::of_shape(&output.shape).holds_times())
        }
        _ => false,
    }
}

/// Whether it is a sum that may round on the way, so that its terms cannot be moved or set apart.
pub fn may_round(table: &Table) -> bool {
    // Two terms are added once, and that gives the same either way round.
    table.hit_policy == HitPolicy::Aggregate(Aggregation::Sum) && table.rules.len() > 2 && widest_sum(table).is_none()
}

/// A bound on every partial sum, with all the places that one can have, if a decimal can hold that.
fn widest_sum(table: &Table) -> Option<Decimal> {
    let mut size: i128 = 0;
    let mut places = 0;
    for rule in &table.rules {
        for value in extremes(&rule.then[0])? {
            places = places.max(value.normalize().scale());
            size = size.checked_add(value.abs().ceil().normalize().mantissa())?;
        }
    }
    Decimal::try_from_i128_with_scale(size.checked_mul(10i128.pow(places))?, places).ok()
}

/// Numbers that between them are as large, and have as many places, as any value of the term.
fn extremes(term: &Then) -> Option<Vec<Decimal>> {
    let set = match term {
        Then::Literal(value) => return Some(value.ordinal().into_iter().collect()),
        Then::Computed(formula) => &formula.set,
    };
    if let Some(members) = set.members() {
        return members.iter().map(|member| member.ordinal()).collect();
    }
    let Set::Ordered(set) = set else { return None };
    let hull = set.hull()?;
    Some(vec![hull.low.at.floor(), hull.high.at.ceil(), set.step?])
}
