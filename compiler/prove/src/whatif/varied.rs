//! The facts that may vary, and how far a change to one counts.

use spine_core::domain::{Ordered, Set};
use spine_core::shape::{Field, Form, Scalar, Shape};
use spine_core::temporal::DAY;
use spine_core::value::Value;
use spine_core::{Decimal, text};

use crate::example::{Draft, Leaf};
use crate::lower::{Lowering, Symbol};
use crate::term::{Num, Rational};

const MOST_VARIED: usize = 40;

/// A fact that may vary.
pub struct Varied<'a> {
    pub leaf: Leaf<'a>,
    /// With the step that a number moves by.
    pub shape: Shape,
    /// What a change of 1 counts for. It is one over the size of the fact, so that changes are relative.
    pub weight: Rational,
}

/// The single values of a case that some paths name. An error says which path is wrong, and what to write.
pub fn named<'w>(paths: &[String], facts: &'w [Field], start: &Draft) -> Result<Vec<Varied<'w>>, String> {
    let leaves = start.leaves(facts);
    let names: Vec<String> = leaves.iter().map(|leaf| without_positions(&leaf.name)).collect();
    let mut varied: Vec<Leaf<'w>> = Vec::new();
    for path in paths.iter().map(|path| path.trim()) {
        let meant = leaves.iter().zip(&names).filter(|(leaf, name)| leaf.name == path || *name == path);
        let (singles, others): (Vec<_>, Vec<_>) =
            meant.map(|(leaf, _)| leaf).partition(|leaf| leaf.shape.as_scalar().is_some());
        if singles.is_empty() {
            let known = leaves.iter().zip(&names).filter(|(leaf, _)| leaf.shape.as_scalar().is_some());
            let help = text::suggest(path, known.map(|(_, name)| name.as_str()));
            let what = if others.is_empty() { "is no fact of this case" } else { "is not a single value" };
            return Err(format!("`{}` {what}: {help}", text::clip(path)));
        }
        for leaf in singles {
            if is_tag(leaf, &leaves) {
                return Err(format!("`{path}` says which other facts there are: ask again with a case of each kind"));
            }
            if varied.iter().all(|known| known.address != leaf.address) {
                varied.push(leaf.clone());
            }
        }
    }
    if varied.len() > MOST_VARIED {
        return Err(format!(
            "{} facts would vary, and the most is {MOST_VARIED}: name fewer, or single items",
            varied.len()
        ));
    }
    Ok(varied.into_iter().map(|leaf| Varied::new(leaf, start)).collect())
}

fn is_tag(leaf: &Leaf<'_>, all: &[Leaf<'_>]) -> bool {
    let parent = all.iter().find(|other| other.address == leaf.address[..leaf.address.len() - 1]);
    parent.is_some_and(|parent| {
        matches!(parent.shape.inner(), Form::Union(union) if leaf.name == format!("{}.{}", parent.name, union.tag))
    })
}

fn without_positions(name: &str) -> String {
    let mut parts = name.split('[');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |plain, part| plain + part.split_once(']').map_or(part, |(_, rest)| rest))
}

/// Hundredths, or enough for three digits of a small number.
fn places_to_move_by(number: Decimal) -> u32 {
    let has_three_digits = |&places: &u32| number.abs() >= Decimal::new(100, places);
    (2..=Decimal::MAX_SCALE).find(has_three_digits).unwrap_or(2)
}

impl<'a> Varied<'a> {
    fn new(leaf: Leaf<'a>, start: &Draft) -> Self {
        let now = start.get(&leaf.address).and_then(Value::ordinal).unwrap_or_default();
        let size = match leaf.shape.as_scalar() {
            Some((Scalar::Date, Set::Ordered(_))) => 365.into(),
            Some((Scalar::Temporal(unit), Set::Ordered(_))) if unit.has_clock() => DAY.into(),
            Some((_, Set::Ordered(_))) => Rational::from(now.abs().ceil()).max(Rational::ONE),
            _ => Rational::ONE,
        };
        let mut varied = Self { shape: leaf.shape.clone(), leaf, weight: &Rational::ONE / &size };
        varied.step_through(&[start]);
        varied
    }

    /// With no step, nothing would be nearest to a strict bound. This one is fine enough for its value in each draft.
    pub fn step_through(&mut self, drafts: &[&Draft]) {
        let Some((scalar, Set::Ordered(set))) = self.leaf.shape.as_scalar() else { return };
        let values = drafts.iter().filter_map(|draft| draft.get(&self.leaf.address)?.ordinal());
        let places = |value: Decimal| match set.unit {
            Some(_) => value.normalize().scale(),
            None => value.normalize().scale().max(places_to_move_by(value)),
        };
        let places = values.chain([Decimal::ZERO]).map(places).max().unwrap_or_default();
        let step = set.step.or(Some(Decimal::new(1, places)));
        let form = Form::Scalar(scalar.clone(), Set::Ordered(Ordered { step, ..set.clone() }));
        self.shape = Shape { form, nullable: self.leaf.shape.may_be_null() };
    }

    /// Lets it take the values between its steps too. It gives whether there are any.
    pub fn drop_its_step(&mut self) -> bool {
        self.shape = self.leaf.shape.clone();
        matches!(self.shape.as_scalar(), Some((_, Set::Ordered(set))) if set.step.is_none())
    }

    pub fn step(&self) -> Option<Rational> {
        if let Some((_, Set::Ordered(set))) = self.shape.as_scalar() { set.step.map(Rational::from) } else { None }
    }

    /// How far it has moved, as a term.
    pub fn distance(&self, lowering: &mut Lowering<'_>, from: &Value, to: &Symbol) -> Num {
        let is_same = lowering.is_literal(to, from);
        let Some(from) = from.ordinal() else { return lowering.terms.pick(is_same, Num::ZERO, Num::ONE) };
        let number = lowering.number(to);
        let change = lowering.terms.shifted(number, -&Rational::from(from));
        let size = lowering.terms.size(change);
        let weighed = lowering.terms.scaled(size, &self.weight);
        lowering.terms.pick(to.is_null, Num::ONE, weighed)
    }
}
