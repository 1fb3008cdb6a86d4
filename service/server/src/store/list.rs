//! Lists of values in a statement.

use super::{Param, ToParam};

/// Adds `items` to a statement's parameters, and gives their places, such as `($3, $4)`. There must be at least one.
///
/// Items are repeated up to a power of two, which keeps the prepared statements few.
pub fn list<'a, T: ToParam>(params: &mut Vec<Param<'a>>, items: &'a [T]) -> String {
    let first = params.len() + 1;
    params.extend(items.iter().cycle().take(items.len().next_power_of_two()).map(ToParam::to_param));
    let places: Vec<_> = (first..=params.len()).map(|place| format!("${place}")).collect();
    format!("({})", places.join(", "))
}
