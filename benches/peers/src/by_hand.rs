//! The small workload as a careful programmer would write it: exact, and with no branch on the data.

use spine_dmn::workloads::small::Input;
use spine_runtime::Decimal;

/// Twice the value in cents, plus one if it lies between two cents.
fn half_cents(value: Decimal) -> i64 {
    let parts = value.unpack();
    if let (0, Some(factor)) = (parts.hi | parts.mid, [200, 20, 2].get(parts.scale as usize)) {
        return i64::from(parts.lo) * factor * if parts.negative { -1 } else { 1 };
    }
    let cents = value.clamp(Decimal::ZERO, Decimal::ONE_THOUSAND) * Decimal::ONE_HUNDRED;
    2 * cents.floor().mantissa() as i64 + i64::from(!cents.is_integer())
}

pub fn small(input: &Input) -> i64 {
    const RULES: [[[i64; 2]; 3]; 3] = [[[1, 1], [2, 2], [2, 2]], [[3, 4], [5, 6], [5, 6]], [[7, 7], [7, 7], [8, 8]]];
    let (first, second) = (half_cents(input.c0), half_cents(input.c1));
    let row = usize::from(first >= 2 * 25_050) + usize::from(first >= 2 * 70_025);
    let column = usize::from(second >= 2 * 40_075) + usize::from(second > 2 * 65_050);
    RULES[row][column][usize::from(input.c2 as usize >= 4)]
}
