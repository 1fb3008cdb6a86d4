//! The hit policy of a sheet.

use spine_core::table::{Aggregation, HitPolicy};
use spine_core::text::{self, fold};

use super::grid::{Grid, Row};
use super::marks;
use super::notes::Notes;
use crate::Error;

/// As DMN's notation abbreviates them.
const LETTERS: [&str; 11] = ["U", "F", "P", "A", "R", "O", "C", "C+", "C<", "C>", "C#"];

pub fn of_letter(text: &str) -> Option<HitPolicy> {
    use Aggregation::{Count, Max, Min, Sum};
    use HitPolicy::{Aggregate, Any, Collect, First, OutputOrder, Priority, RuleOrder, Unique};
    let plain = [Unique, First, Priority, Any, RuleOrder, OutputOrder, Collect].into_iter();
    let mut all = plain.chain([Sum, Min, Max, Count].map(Aggregate));
    all.nth(LETTERS.iter().position(|letter| *letter == text)?)
}

/// A heading that may be the hit policy. `Priority` is more often the name of a fact.
pub fn in_corner(text: &str) -> Option<HitPolicy> {
    let spelt_out = HitPolicy::ALL.into_iter().find(|policy| policy.name() == text && *policy != HitPolicy::Priority);
    spelt_out.or_else(|| of_letter(&marks::plain(text).replace(' ', "")))
}

/// From any spelling of it.
pub fn named(text: &str) -> Result<HitPolicy, String> {
    // `COLLECT +` would fold to `COLLECT`.
    let has_aggregate_sign = text.contains(['+', '<', '>', '#']);
    let spelt_out = HitPolicy::named(fold(text).trim_end_matches("match").trim_end_matches("hit"));
    of_letter(text.trim()).or(spelt_out.filter(|_| !has_aggregate_sign)).ok_or_else(|| {
        format!(
            "`{}` is not a hit policy: {}",
            text::clip(text),
            text::suggest("", HitPolicy::ALL.map(HitPolicy::name))
        )
    })
}

/// From `Hit policy: FIRST`, in one cell or two.
pub fn stated<'a>(grid: &Grid, rows: impl Iterator<Item = &'a Row>) -> Result<Option<HitPolicy>, Error> {
    for row in rows {
        let mut cells = row.typed();
        while let Some((column, content)) = cells.next() {
            let text = marks::plain(content.text().unwrap_or_default());
            let lower = text.to_ascii_lowercase();
            let mut keys = ["hit policy", "hit_policy", "hit-policy", "hitpolicy"].iter();
            let Some(end) = keys.find_map(|key| Some(lower.find(key)? + key.len())) else { continue };
            let (column, name) = match text[end..].trim_matches([' ', ':', '=', '(', ')', '.']) {
                "" => cells.next().map_or((column, String::new()), |(column, next)| (column, next.to_string())),
                name => (column, name.to_owned()),
            };
            grid.content(row, column)?;
            return named(&name).map(Some).map_err(|why| grid.fault(row.number, column, why));
        }
    }
    Ok(None)
}

pub fn or_unique(stated: Option<HitPolicy>, notes: &mut Notes) -> HitPolicy {
    stated.unwrap_or_else(|| {
        let help = "pass `--hit-policy first` if earlier rows should win";
        notes.add(format!("the sheet names no hit policy, so it is UNIQUE; {help}"));
        HitPolicy::Unique
    })
}

/// A sheet that was sorted by another column would quietly change which rule comes first.
pub fn refuse_if_shuffled(policy: HitPolicy, grid: &Grid, rules: &[&Row], numbers: u32) -> Result<(), Error> {
    let number = |row: &&Row| Some((row.number, row.cells.get(&numbers)?.content.to_string().parse::<u64>().ok()?));
    let numbered: Vec<_> = rules.iter().filter_map(number).collect();
    let order_matters = policy.is_ranked() || matches!(policy, HitPolicy::First | HitPolicy::RuleOrder);
    numbered.windows(2).find(|pair| order_matters && pair[1].1 < pair[0].1).map_or(Ok(()), |pair| {
        let why = format!("the rules are not in the order of their numbers, which matters to {}", policy.name());
        Err(grid.fault(pair[1].0, numbers, why + ": sort or renumber them"))
    })
}
