//! What the dimensions mean once cases are chosen. An output is then an expression, so two
//! dimensions may be one value, and a computed one may be out of reach.

use spine_core::domain::{Cut, Interval, Ordered, Set};
use spine_core::feel::expr::{Expr, Op, Type};
use spine_core::feel::functions::Operation;
use spine_core::feel::path::Path;
use spine_core::feel::survey::{Survey, survey_given};
use spine_core::index::Layout;
use spine_core::index::cover::Region;
use spine_core::value::Value;

use super::stage::Duty;
use super::{Choice, Ending, Need, Network, Stage, everything};

/// Outputs are followed down through at most this many parts of expressions. The rest stay unknown.
const MOST_PARTS: usize = 2_000;
const SMALL: usize = 200;

pub struct Reading<'a> {
    pub network: &'a Network<'a>,
    pub chosen: &'a [Option<Choice<'a>>],
    pub(super) groups: Vec<Group>,
}

/// The dimensions that are one value.
pub(super) struct Group {
    pub expr: Expr,
    pub dimensions: Vec<usize>,
}

/// What a region says of some expressions.
pub struct Bounds<'a> {
    exact: Vec<(&'a Expr, Value)>,
    ranges: Vec<(&'a Expr, Ordered)>,
}

impl<'a> Reading<'a> {
    pub fn new(network: &'a Network<'a>, chosen: &'a [Option<Choice<'a>>]) -> Self {
        let mut reading = Self { network, chosen, groups: Vec::new() };
        for (place, dimension) in network.dimensions.iter().enumerate() {
            let expr = reading.spelt_out(&dimension.expr);
            match reading.groups.iter_mut().find(|group| group.expr.op == expr.op) {
                Some(group) => group.dimensions.push(place),
                None => reading.groups.push(Group { expr, dimensions: vec![place] }),
            }
        }
        reading
    }

    /// How many more operators and values its dimensions have than a small reading's do.
    pub fn excess(&self) -> usize {
        self.groups.iter().map(|group| group.expr.size()).sum::<usize>().saturating_sub(SMALL)
    }

    /// An expression with each output that it reads replaced by what that is.
    pub fn spelt_out(&self, expr: &Expr) -> Expr {
        self.spell(expr, &mut { MOST_PARTS }).folded()
    }

    fn spell(&self, expr: &Expr, room: &mut usize) -> Expr {
        expr.replaced(&mut |part| {
            let meaning = self.meaning(part.as_path()?)?;
            *room = room.checked_sub(meaning.leaves().len() + 20)?;
            Some(self.spell(meaning, room))
        })
    }

    fn meaning(&self, path: &Path) -> Option<&'a Expr> {
        let [root, output] = &path.steps[..] else { return None };
        let place =
            self.network.stages.iter().position(|stage| stage.part.field == root.name).filter(|_| !output.in_list)?;
        let (stage, choice) = (&self.network.stages[place], self.chosen[place].as_ref()?);
        let output = stage.part.table.verdict.iter().position(|known| known.name == output.name)?;
        let is_changed = choice.case.ending == Ending::Overridden && stage.may_override(choice.case.row?)?[output];
        choice.outputs.get(output).filter(|expr| !is_changed && expr.ty.is_scalar() && path.ty.is_scalar())
    }

    /// What must hold for the chosen stages to give their verdicts, or to get as far as their failures.
    pub(super) fn duties_met(&self) -> impl Iterator<Item = &'a Duty> {
        let chosen =
            self.network.stages.iter().zip(self.chosen).filter_map(|(stage, choice)| Some((stage, choice.as_ref()?)));
        let is_evaluated = |(stage, choice): &(&Stage<'_>, &Choice<'_>)| {
            choice.case.ending != Ending::NoItems && !stage.ends_at_its_condition(&choice.case.ending)
        };
        chosen.filter(is_evaluated).flat_map(|(stage, choice)| {
            let failed = if let Ending::Fails(duty) = &choice.case.ending { Some(duty) } else { None };
            let rows = choice.rules.iter().copied().chain(choice.case.row);
            let of_rows = rows.flat_map(|row| &stage.rows[row].duties).take_while(move |duty| Some(*duty) != failed);
            let failed = failed.filter(|_| choice.case.row.is_none());
            stage.duties.iter().take_while(move |duty| Some(*duty) != failed).chain(of_rows)
        })
    }

    pub(super) fn duties_failed(&self) -> impl Iterator<Item = &'a Duty> {
        self.chosen
            .iter()
            .flatten()
            .filter_map(|choice| if let Ending::Fails(duty) = &choice.case.ending { Some(duty) } else { None })
    }

    /// If no facts can be in the region: the expressions whose values show that.
    pub fn conflict(&self, region: &Region) -> Option<Vec<Expr>> {
        let is_plain = |group: &&Group| group.dimensions.len() == 1 && group.expr.as_path().is_some();
        let mut linked = self.groups.iter().filter(|group| !is_plain(group)).peekable();
        linked.peek().map(|_| ()).or(self.duties_failed().next().map(|_| ()))?;
        let bounds = self.bounds(region);
        if let Some(group) =
            linked.find(|group| self.pick(group, region, &bounds, false).is_none() && !bounds.always_fails(&group.expr))
        {
            return Some(group.dimensions.iter().map(|&at| self.network.dimensions[at].expr.clone()).collect());
        }
        let is_met = |duty: &&Duty| {
            let expr = self.spelt_out(&duty.expr);
            self.duties_met().any(|met| met.need == duty.need && met.expr.is_same(&duty.expr))
                || match &duty.need {
                    Need::Computable => bounds.survey(&expr).fault.is_none(),
                    Need::Within(set) => bounds.reach(&expr).is_subset(set),
                    Need::Present | Need::Conforms(_) => false,
                }
        };
        self.duties_failed().find(is_met).map(|duty| vec![duty.expr.clone()])
    }

    /// Every region that is the same as this one wherever it bears on the expressions.
    pub fn all_like(&self, region: &Region, causes: &[Expr]) -> Region {
        let spelt: Vec<Expr> = causes.iter().map(|cause| self.spelt_out(cause)).collect();
        let mut area = everything(&self.network.dimensions);
        let paths: Vec<&Path> = spelt.iter().flat_map(Expr::paths).collect();
        let bears = |expr: &Expr| {
            expr.paths().iter().any(|path| paths.contains(path)) || spelt.iter().any(|cause| cause.op == expr.op)
        };
        for group in self.groups.iter().filter(|group| bears(&group.expr)) {
            group.dimensions.iter().for_each(|&at| area[at] = region[at].clone());
        }
        area
    }

    pub fn bounds(&self, region: &Region) -> Bounds<'_> {
        let mut bounds = Bounds { exact: Vec::new(), ranges: Vec::new() };
        for group in self.groups.iter().filter(|group| group.expr.as_literal().is_none() && self.has_value(group)) {
            let range = self.range(group, region);
            let only = |&at: &usize| {
                let classes = &self.network.dimensions[at].classes;
                let class = Some(region[at].hull()).filter(|hull| hull.len() == 1)?.start;
                let sample = &classes.samples[class as usize];
                let is_alone =
                    matches!(&classes.layout, Layout::Listed { classes, .. } if classes.contains_key(sample));
                (is_alone || sample.is_null()).then(|| sample.clone())
            };
            let range = range.filter(|_| !self.allows(group, region, &Value::Null));
            let exact = group.dimensions.iter().find_map(only).or_else(|| only_member(range.as_ref()?));
            bounds.exact.extend(exact.map(|value| (&group.expr, value)));
            bounds.ranges.extend(range.map(|range| (&group.expr, range)));
        }
        bounds
    }

    /// The class of something that may have failed says nothing, not even that what reads it can be computed.
    fn has_value(&self, group: &Group) -> bool {
        group.dimensions.iter().map(|&at| &self.network.dimensions[at]).any(|dimension| {
            !dimension.may_fail
                || self.duties_met().any(|met| met.need == Need::Computable && met.expr.op == dimension.expr.op)
        })
    }

    /// The values of an ordered group, other than null.
    fn range(&self, group: &Group, region: &Region) -> Option<Ordered> {
        let sets = group.dimensions.iter().filter_map(|&at| self.network.dimensions[at].classes.members(&region[at]));
        match sets.map(Set::Ordered).reduce(|all, set| all.intersect(&set))? {
            Set::Ordered(range) => Some(range),
            _ => None,
        }
    }

    pub(super) fn allows(&self, group: &Group, region: &Region, value: &Value) -> bool {
        let holds = |&at: &usize| {
            self.network.dimensions[at].classes.find(value).is_some_and(|class| region[at].contains(class))
        };
        group.dimensions.iter().all(holds)
    }

    /// A value that the group may have in the region. It is `None` only if there is certainly none.
    pub(super) fn pick(&self, group: &Group, region: &Region, bounds: &Bounds<'_>, from_top: bool) -> Option<Value> {
        let rest = bounds.applied(&group.expr);
        if let Some(value) = rest.as_literal() {
            return self.allows(group, region, value).then(|| value.clone());
        }
        let reached = survey_given(&rest, &bounds.ranges).set;
        let definite = match self.range(group, region).map(|range| Set::Ordered(range).intersect(&reached)) {
            Some(Set::Ordered(range)) => {
                // A class may hold values that a column refuses, such as fractions among integers.
                let needs = self.duties_met().filter(|duty| duty.expr.op == group.expr.op);
                let sets = needs.filter_map(|duty| if let Need::Within(set) = &duty.need { Some(set) } else { None });
                let Set::Ordered(valid) = sets.fold(Set::Ordered(range), |all, set| all.intersect(set)) else {
                    return None;
                };
                if from_top { valid.sample_from_top() } else { valid.sample(Interval::ALL) }
            }
            _ => {
                let samples = group.dimensions.iter().flat_map(|&at| self.network.dimensions[at].classes.definite());
                let mut values = reached.members().unwrap_or_else(|| {
                    // One of these is in whatever open classes have in common.
                    let after = samples.clone().filter_map(Value::as_str).map(|word| format!("{word}\0").into());
                    samples.cloned().chain(after).collect()
                });
                values.retain(|value| self.allows(group, region, value));
                values.sort_by_key(|value| value.as_str().is_some_and(|word| word.ends_with('\0')));
                let plain = values.iter().rposition(|value| !value.as_str().is_some_and(|word| word.ends_with('\0')));
                values.get(plain.filter(|_| from_top).unwrap_or(0)).cloned()
            }
        };
        definite.or_else(|| (rest.nullable && self.allows(group, region, &Value::Null)).then_some(Value::Null))
    }
}

impl Bounds<'_> {
    /// An expression with the parts that can have only one value put in.
    pub fn applied(&self, expr: &Expr) -> Expr {
        let value =
            |part: &Expr| self.exact.iter().find(|(known, _)| known.op == part.op).map(|(_, value)| value.clone());
        expr.replaced(&mut |part| value(part).filter(|_| !std::ptr::eq(part, expr)).map(|value| part.fixed_at(value)))
            .folded()
    }

    /// The same, and the expression itself too.
    pub fn simplified(&self, expr: &Expr) -> Expr {
        let expr = self.without_choices(&self.applied(expr));
        self.exact
            .iter()
            .find(|(known, _)| known.op == expr.op)
            .map_or_else(|| expr.clone(), |(_, value)| expr.fixed_at(value.clone()))
    }

    /// Takes the branch of each `if`, `min` and `max` that the bounds leave no doubt of.
    fn without_choices(&self, expr: &Expr) -> Expr {
        let certain = |part: &Expr| {
            let Survey { set, fault, .. } = self.survey(part);
            let own = self.ranges.iter().filter(|(known, _)| known.op == part.op);
            let set = own.fold(set, |set, (_, range)| set.intersect(&Set::Ordered(range.clone())));
            (fault.is_none() && !part.nullable).then_some(set)
        };
        let hull = |part: &Expr| if let Set::Ordered(set) = certain(part)? { set.hull() } else { None };
        expr.replaced(&mut |part| {
            let taken = match &part.op {
                Op::If(condition, then, otherwise) => match certain(condition)?.members()?[..] {
                    [Value::Boolean(is)] => &**if is { then } else { otherwise },
                    _ => return None,
                },
                Op::Call(function, list)
                    if matches!(function.operation, Operation::Min | Operation::Max) && part.ty == Type::Number =>
                {
                    let Op::List(items) = &list[0].op else { return None };
                    let [a, b] = &items[..] else { return None };
                    let (ours, theirs) = (hull(a)?, hull(b)?);
                    let is_lower = ours.high.at <= theirs.low.at;
                    (is_lower || theirs.high.at <= ours.low.at).then_some(())?;
                    if is_lower == (function.operation == Operation::Min) { a } else { b }
                }
                _ => return None,
            };
            Some(Expr { ty: part.ty.clone(), ..self.without_choices(taken) })
        })
        .folded()
    }

    fn survey(&self, expr: &Expr) -> Survey {
        survey_given(&self.applied(expr), &self.ranges)
    }

    fn always_fails(&self, expr: &Expr) -> bool {
        let Survey { set, fault, .. } = self.survey(expr);
        fault.is_some() && set.is_empty()
    }

    /// The values, other than null, that an expression may have.
    pub fn reach(&self, expr: &Expr) -> Set {
        let own = self.ranges.iter().filter(|(known, _)| known.op == expr.op);
        own.fold(self.survey(&self.simplified(expr)).set, |set, (_, range)| set.intersect(&Set::Ordered(range.clone())))
    }
}

fn only_member(range: &Ordered) -> Option<Value> {
    let member = range.sample(Interval::ALL)?;
    let at = member.ordinal()?;
    let around =
        [Interval { high: Cut::before(at), ..Interval::ALL }, Interval { low: Cut::after(at), ..Interval::ALL }];
    // Equal instants can still differ in their offsets.
    (range.unit.is_none() && around.into_iter().all(|side| range.sample(side).is_none())).then_some(member)
}
