//! A rule as it is known across versions: by its conditions, since its number changes when another is inserted.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use spine_core::feel::parse;
use spine_core::table::{self, HitPolicy, Table, Then};

use crate::wording::{Condition, Phrase, without_spacing};

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rule {
    /// From 1.
    pub number: u32,
    /// As in `weight is below 30 and zone is home`.
    pub conditions: Phrase,
    pub note: Option<String>,
    /// The same for the same conditions, however they are typed.
    pub(super) key: String,
    /// A hash of how its outputs are worked out.
    outputs: u64,
}

/// It is hashed for each case that changes, and its number is enough to spread them.
impl Hash for Rule {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.number.hash(hasher);
    }
}

impl Rule {
    pub fn of(table: &Table, number: u32) -> Self {
        let rule = &table.rules[number as usize - 1];
        let columns = table.columns.iter().enumerate().filter(|(_, column)| column.is_in_grid());
        let conditions: Vec<(&str, Condition)> = columns
            .filter_map(|(place, column)| Some((&*column.name, Condition::of(table, column, table.cell(rule, place)?))))
            .collect();
        let keys: BTreeSet<_> = conditions.iter().map(|(name, condition)| (name, condition.key())).collect();
        let in_words = |(name, condition): &(&str, Condition)| {
            let words = Phrase::of(name).words(" ").then(condition.words());
            words.bracketed_if(conditions.len() > 1 && condition.has_alternatives())
        };
        let conditions = match conditions[..] {
            [] if table.is_calculation => Phrase::of("the calculation"),
            [] if table.hit_policy == HitPolicy::First && number > 1 => Phrase::of("any other case"),
            [] => Phrase::of("every case"),
            _ => Phrase::joined(conditions.iter().map(in_words), " and "),
        };
        let note = rule.annotation.as_ref().map(|note| note.trim().to_owned());
        Self { number, conditions, note, key: format!("{keys:?}"), outputs: hash_of_outputs(table, rule) }
    }

    /// Its conditions, and then its note.
    pub fn words(&self) -> Phrase {
        let note = self.note.as_ref().map(|note| Phrase::of(&format!(" ({note})")));
        self.conditions.clone().then(note.unwrap_or_default())
    }
}

/// It covers the steps, constants and functions that the outputs' formulas read.
fn hash_of_outputs(table: &Table, rule: &table::Rule) -> u64 {
    let mut hasher = DefaultHasher::new();
    let mut outputs: Vec<_> = table.outputs.iter().map(|output| &output.name).zip(&rule.then).collect();
    outputs.sort_unstable_by_key(|(name, _)| *name);
    let mut formulas = Vec::new();
    for (_, then) in outputs {
        match then {
            Then::Literal(value) => value.hash(&mut hasher),
            Then::Computed(formula) => formulas.push(formula.text.as_str()),
        }
    }
    let mut seen = BTreeSet::new();
    while let Some(text) = formulas.pop() {
        without_spacing(text).hash(&mut hasher);
        let Ok(ast) = parse::expression(text) else { continue };
        for name in ast.free_names().into_iter().chain(ast.calls()).filter(|name| seen.insert(name.text.clone())) {
            let name = &name.text;
            formulas.extend(table.columns.iter().filter(|it| it.name == *name).map(|it| it.formula.text.as_str()));
            formulas.extend(table.functions.iter().filter(|it| it.name == *name).map(|it| it.text.as_str()));
            for period in table.constants.iter().filter(|it| it.name == *name).flat_map(|it| &it.periods) {
                (period.from, &period.value).hash(&mut hasher);
            }
        }
    }
    hasher.finish()
}

/// How the rules that match in one version differ from those in the next. Each rule stands for at most one other.
pub struct Differences<'a> {
    pub lost: Vec<&'a Rule>,
    pub gained: Vec<&'a Rule>,
    /// Those that match in both versions, and whose outputs are worked out otherwise.
    pub edited: Vec<&'a Rule>,
}

impl<'a> Differences<'a> {
    pub fn between(old: &'a [Arc<Rule>], new: &'a [Arc<Rule>]) -> Self {
        let all = |rules: &'a [Arc<Rule>]| rules.iter().map(|rule| &**rule).collect();
        let mut differences = Self { lost: all(old), gained: all(new), edited: Vec::new() };
        // Of several with the same conditions, those that have more in common pair off first.
        differences.pair_off(|rule| Some((&rule.note, rule.outputs)));
        differences.pair_off(|rule| rule.note.as_ref());
        differences.pair_off(|rule| Some(rule.outputs));
        differences.pair_off(|_| Some(()));
        differences
    }

    fn pair_off<K: Hash + Eq>(&mut self, in_common: impl Fn(&'a Rule) -> Option<K>) {
        let key = |rule: &'a Rule| Some((&rule.key, in_common(rule)?));
        let mut waiting: HashMap<_, VecDeque<&Rule>> = HashMap::new();
        for (key, rule) in self.lost.iter().filter_map(|rule| Some((key(rule)?, *rule))) {
            waiting.entry(key).or_default().push_back(rule);
        }
        let mut paired = BTreeSet::new();
        self.gained.retain(|new| {
            let Some(old) = key(new).and_then(|key| waiting.get_mut(&key)?.pop_front()) else { return true };
            paired.insert(old.number);
            if old.outputs != new.outputs {
                self.edited.push(new);
            }
            false
        });
        self.lost.retain(|old| !paired.contains(&old.number));
    }
}
