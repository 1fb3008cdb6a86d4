//! A table in a network: every way in which its evaluation can end.

use std::borrow::Cow;

use spine_core::domain::Set;
use spine_core::error::ErrorKind;
use spine_core::feel::cell::Cell;
use spine_core::feel::conditions::Requirement;
use spine_core::feel::eval::Scope;
use spine_core::feel::expr::{Expr, Op, Type};
use spine_core::feel::survey::survey;
use spine_core::feel::syntax::{Comparison, Test};
use spine_core::index::cover::{Area, Region, Steps};
use spine_core::index::{ClassSet, Classes};
use spine_core::library::Dated;
use spine_core::table::{Column, Formula, HitPolicy, Output, Then};
use spine_core::value::Value;

use super::requirement::{Ways, narrowed, unguarded};
use super::{Builder, Dimension, Part, everything, intersection};
use crate::neighbours::Neighbours;

pub struct Stage<'a> {
    pub part: Part<'a>,
    /// The dimension of each column that has one.
    pub columns: Vec<Option<usize>>,
    /// What must hold of the facts and the columns, in the order in which evaluation finds out.
    pub duties: Vec<Duty>,
    /// What each rule gives, and then the default.
    pub rows: Vec<Row>,
    /// What each rule accepts.
    pub areas: Vec<Region>,
    pub precedence: Vec<u32>,
    /// The dimension of each output that something tests.
    pub outputs: Vec<Option<usize>>,
    pub cases: Vec<Case>,
    /// Where its node runs, and where it is skipped. Without an `only_if`, it always runs.
    runs: Ways,
    /// That its `only_if` can be computed, if that is in doubt.
    condition: Option<Duty>,
    /// Whether each pair of rules that can clash has a case of its own.
    pub lists_every_clash: bool,
}

#[derive(PartialEq)]
pub struct Row {
    pub outputs: Vec<Expr>,
    pub duties: Vec<Duty>,
}

/// Something that makes evaluation fail unless it holds.
#[derive(Clone, PartialEq)]
pub struct Duty {
    pub expr: Expr,
    pub need: Need,
    pub error: ErrorKind,
}

#[derive(Clone, PartialEq)]
pub enum Need {
    Computable,
    Present,
    Within(Set),
    /// To an output's type and schema. Nothing can show that it always does.
    Conforms(String),
}

pub struct Case {
    pub area: Region,
    /// A place in `rows`. Whatever would win over that rule is excluded.
    pub row: Option<usize>,
    pub ending: Ending,
}

#[derive(Clone, PartialEq)]
pub enum Ending {
    Decided,
    /// A person changes the row's recommendation.
    Overridden,
    /// The search goes on to choose which rules match.
    Collected,
    /// The list of a `for_each` is empty.
    NoItems,
    /// The node's `only_if` is not true.
    Skipped,
    NoMatch,
    Clash(usize, usize),
    Fails(Duty),
}

impl Case {
    /// Whether the table gives this verdict with no person's help. Any verdict of a `for_each` is as good as none.
    pub fn is_verdict(&self, stage: &Stage<'_>) -> bool {
        match self.ending {
            Ending::Decided | Ending::Collected => stage.part.decision.is_none_or(|node| node.for_each.is_none()),
            _ => matches!(self.ending, Ending::NoItems | Ending::Skipped),
        }
    }
}

impl Duty {
    /// Whether its value, with these values of the world, is outside the set that it must be in.
    pub fn refuses(&self, values: &[Value]) -> bool {
        let Need::Within(set) = &self.need else { return false };
        Scope::of_facts(values).value(&self.expr).is_some_and(|value| !value.is_null() && !set.contains(&value))
    }
}

impl Ending {
    pub fn error(&self) -> Option<ErrorKind> {
        match self {
            Self::Decided | Self::Overridden | Self::Collected | Self::NoItems | Self::Skipped => None,
            Self::NoMatch => Some(ErrorKind::NoMatch),
            Self::Clash(..) => Some(ErrorKind::MultipleMatch),
            Self::Fails(duty) => Some(duty.error),
        }
    }
}

impl<'a> Stage<'a> {
    pub(super) fn new(part: Part<'a>, rewrite: &dyn Fn(Expr) -> Expr, builder: &mut Builder<'a>) -> Self {
        let (table, world) = (part.table, &builder.world);
        let lift = |expr: &Expr| rewrite(part.lift(expr, world));
        let exprs: Vec<Expr> = table.columns.iter().map(|column| lift(&column.formula.expr)).collect();
        let formulas = table.columns.iter().map(|column| &column.formula);
        let of_columns: Vec<Duty> = formulas
            .clone()
            .zip(&exprs)
            .flat_map(|(formula, expr)| duties_of(formula, expr, ErrorKind::InvalidFacts))
            .collect();
        let mut duties = Vec::new();
        // Beside another version, the world may hold facts that this one refuses.
        for path in
            formulas.chain(table.results().flatten().filter_map(Then::formula)).flat_map(|formula| formula.expr.paths())
        {
            let (own, wider) = (Expr::of_path(path.clone()), lift(&Expr::of_path(path.clone())));
            let Some(theirs) = wider.as_path().filter(|path| path.steps[0].slots[0] < Some(builder.inputs.1)) else {
                continue;
            };
            let set = path
                .set()
                .filter(|&set| own.ty.is_scalar() && theirs.set().is_some_and(|all| all != set && !all.is_subset(set)));
            let needs = set
                .cloned()
                .map(Need::Within)
                .into_iter()
                .chain((wider.nullable && !own.nullable).then_some(Need::Present));
            for duty in needs.map(|need| Duty { expr: wider.clone(), need, error: ErrorKind::InvalidFacts }) {
                duties.extend((!duties.contains(&duty)).then_some(duty));
            }
        }
        for duty in of_columns {
            duties.extend((!duties.contains(&duty)).then_some(duty));
        }
        let row = |then: &[Then]| {
            let mut row = Row { outputs: Vec::new(), duties: Vec::new() };
            for (then, output) in then.iter().zip(&table.outputs) {
                let expr = match then {
                    Then::Literal(value) => {
                        Expr::new(Type::of_shape(&output.shape), Op::Literal(Value::Null)).fixed_at(value.clone())
                    }
                    Then::Computed(formula) => lift(&formula.expr),
                };
                row.duties.extend(then.formula().into_iter().flat_map(|formula| output_duties(output, formula, &expr)));
                row.outputs.push(expr);
            }
            row
        };
        let rows = table.results().map(row).collect();

        let only_if = part.decision.and_then(|decision| decision.only_if.as_deref());
        let condition = only_if.map(|only_if| (only_if, lift(&only_if.formula.expr)));
        let present = only_if.iter().flat_map(|only_if| &only_if.present);
        let present: Vec<Expr> = present.map(|fact| rewrite(fact.rebased(world, &|_| None))).collect();

        let mut columns = Vec::new();
        for (column, expr) in table.columns.iter().zip(&exprs) {
            // With a class for each period, the value of every dated constant is known.
            let changes = table.dated.iter().filter(|_| column.is_date).flat_map(Dated::changes);
            let periods = changes.map(|day| Cow::Owned(Cell::of(vec![Test::Compare(Comparison::AtLeast, day.into())])));
            let cells = column.cells.iter().map(Cow::Borrowed).chain(periods);
            let expr = if only_if.is_some() { unguarded(expr.clone()) } else { expr.clone() };
            columns.push(has_dimension(column).then(|| builder.test(&expr, &column.name, cells)));
        }
        let mut runs = Ways { if_true: Vec::new(), if_not: Vec::new() };
        if let Some((_, condition)) = &condition {
            runs = builder.condition(condition, "only_if");
            let definite =
                table.columns.iter().zip(&exprs).filter(|(own, _)| has_dimension(own) && !own.formula.expr.nullable);
            let definite = definite.map(|(_, expr)| expr).chain(&present);
            runs.if_true.extend(definite.map(|expr| builder.require(Requirement::null(expr, false), "only_if")));
            if let Some(verdict) = Expr::at(&builder.world, [part.field.as_str()]) {
                let name = format!("{} = null", part.name);
                let [ran, skipped] = [false, true].map(|is| builder.require(Requirement::null(&verdict, is), &name));
                runs.if_true.push(ran);
                runs.if_not.iter_mut().for_each(|way| way.push(skipped.clone()));
            }
        }
        let condition =
            condition.and_then(|(only_if, expr)| duties_of(&only_if.formula, &expr, ErrorKind::Arithmetic).pop());
        for Duty { expr, need, .. } in
            duties.iter().filter(|duty| duty.need != Need::Computable && duty.expr.ty.is_scalar())
        {
            let cell = if let Need::Within(set) = need { Some(Cow::Owned(cutting_at(set))) } else { None };
            builder.test(expr, &expr.as_path().map(|path| path.text()).unwrap_or_default(), cell);
        }
        let (areas, outputs, cases) = Default::default();
        Self {
            precedence: table.precedence(),
            part,
            columns,
            duties,
            rows,
            areas,
            outputs,
            cases,
            runs,
            condition,
            lists_every_clash: true,
        }
    }

    pub(super) fn with_cases(mut self, dimensions: &[Dimension]) -> Self {
        let (table, all) = (self.part.table, everything(dimensions));
        let find = |is: &dyn Fn(&Expr) -> bool| dimensions.iter().position(|dimension| is(&dimension.expr));
        let is_output =
            |expr: &Expr, name| expr.as_path().is_some_and(|path| path.names().eq([self.part.field.as_str(), name]));
        self.outputs = table.verdict.iter().map(|output| find(&|expr| is_output(expr, output.name.as_str()))).collect();
        self.areas = vec![all.clone(); table.rules.len()];
        for (column, dimension) in self.columns.iter().enumerate().filter_map(|(column, at)| Some((column, (*at)?))) {
            let accepted: Vec<_> = table.columns[column]
                .cells
                .iter()
                .map(|cell| dimensions[dimension].classes.accepted_by(cell))
                .collect();
            for (area, cell) in
                self.areas.iter_mut().zip(&table.rules).filter_map(|(area, rule)| Some((area, rule.cells[column]?)))
            {
                area[dimension] = area[dimension].intersection(&accepted[cell as usize]);
            }
        }

        let runs = narrowed(all.clone(), &self.runs.if_true, dimensions);
        let fails = |duty: &Duty| Case { area: all.clone(), row: None, ending: Ending::Fails(duty.clone()) };
        let (mut valid, mut failures) = (runs.clone(), Vec::from_iter(self.condition.as_ref().map(fails)));
        for duty in &self.duties {
            let mut area = valid.clone();
            if let Some(at) = find(&|expr| expr.op == duty.expr.op).filter(|_| duty.need != Need::Computable) {
                let (may_pass, may_fail) = sides(&dimensions[at].classes, &duty.need);
                (valid[at], area[at]) = (valid[at].intersection(&may_pass), valid[at].intersection(&may_fail));
            }
            failures.push(Case { area, row: None, ending: Ending::Fails(duty.clone()) });
        }
        let each = self.part.decision.and_then(|decision| decision.for_each.as_ref());
        let mut cases = Vec::from_iter(each.map(|_| Case { area: runs, row: None, ending: Ending::NoItems }));
        for row in self.precedence.iter().map(|&rule| rule as usize).chain(table.rules.len()..self.rows.len()) {
            let area = intersection(self.areas.get(row).unwrap_or(&all), &valid);
            let case = |area, ending| Case { area, row: Some(row), ending };
            failures.extend(self.rows[row].duties.iter().map(|duty| case(area.clone(), Ending::Fails(duty.clone()))));
            if !table.hit_policy.is_collecting() {
                cases.push(case(self.giving(&self.rows[row].outputs, &area, dimensions, |_| true), Ending::Decided));
            }
            if let Some(may_override) = self.may_override(row) {
                let area = self.giving(&self.rows[row].outputs, &area, dimensions, |output| !may_override[output]);
                failures.push(case(area, Ending::Overridden));
            }
        }
        let ending = if table.hit_policy.is_collecting() {
            Some(Ending::Collected)
        } else {
            table.default.is_none().then_some(Ending::NoMatch)
        };
        cases.extend(ending.map(|ending| Case { area: valid.clone(), row: None, ending }));
        for way in &self.runs.if_not {
            cases.push(Case { area: narrowed(all.clone(), way, dimensions), row: None, ending: Ending::Skipped });
        }
        let clashes = self.clashes(&valid, dimensions);
        self.lists_every_clash = clashes.len() <= MOST_CLASHES;
        cases.extend(clashes);
        self.cases =
            cases.into_iter().chain(failures).filter(|case| !case.area.iter().any(ClassSet::is_empty)).collect();
        self
    }

    /// The area, with each output that `is_fixed` narrowed to what it can be.
    pub(super) fn giving(
        &self,
        outputs: &[Expr],
        area: &Region,
        dimensions: &[Dimension],
        is_fixed: impl Fn(usize) -> bool,
    ) -> Region {
        let mut area = area.clone();
        for (output, expr) in
            outputs.iter().enumerate().filter(|(output, expr)| is_fixed(*output) && expr.ty.is_scalar())
        {
            let Some(at) = self.outputs[output] else { continue };
            let classes = &dimensions[at].classes;
            let reached = match expr.as_literal().and_then(|value| classes.find(value)) {
                Some(class) => ClassSet::only(class),
                None => classes.touching(&survey(expr, &[]).set, expr.nullable),
            };
            area[at] = area[at].intersection(&reached);
        }
        area
    }

    /// The dimension of the date that picks its constants. It has a class for each period.
    pub fn date(&self) -> Option<usize> {
        self.columns[self.part.table.columns.iter().position(|column| column.is_date)?]
    }

    /// Whether the node has got no further than its `only_if`, where it ends in this way.
    pub(super) fn ends_at_its_condition(&self, ending: &Ending) -> bool {
        match ending {
            Ending::Fails(duty) => self.condition.as_ref() == Some(duty),
            other => *other == Ending::Skipped,
        }
    }

    /// What a person may change, if one may be asked about this row.
    pub fn may_override(&self, row: usize) -> Option<&'a [bool]> {
        let human = self.part.decision?.human.as_ref()?;
        let may_stop = |(output, cell): &(usize, Cell)| {
            self.rows[row].outputs[*output].as_literal().is_none_or(|value| cell.accepts(value))
        };
        human.when.iter().all(may_stop).then_some(&human.may_override)
    }

    fn clashes(&self, valid: &Region, dimensions: &[Dimension]) -> Vec<Case> {
        let (policy, mut clashes) = (self.part.table.hit_policy, Vec::new());
        if !policy.may_clash() {
            return clashes;
        }
        let areas: Vec<Area<'_>> = self.areas.iter().map(|area| area.iter().collect()).collect();
        let neighbours = Neighbours::new(&areas, &self.precedence, dimensions.iter().map(|one| one.classes.count()));
        for rule in 0..areas.len() {
            let mut earlier = neighbours.earlier(rule, &mut Steps(usize::MAX)).unwrap_or_default();
            earlier.retain(|&other| policy == HitPolicy::Unique || self.rows[rule].outputs != self.rows[other].outputs);
            for other in earlier {
                // Past this, one case stands for every clash that the rule is the later part of.
                let is_lumped = clashes.len() >= MOST_CLASHES;
                let both = intersection(&self.areas[rule], if is_lumped { valid } else { &self.areas[other] });
                clashes.push(Case { area: intersection(&both, valid), row: None, ending: Ending::Clash(other, rule) });
                if is_lumped {
                    break;
                }
            }
        }
        clashes
    }

    /// Whether evaluation computes the outputs of each rule that matches, and not only the winner's.
    pub fn computes_every_match(&self) -> bool {
        !self.part.table.is_decided_by_one_row()
    }

    /// The rules that must not match, for a case to be how evaluation ends.
    pub(super) fn rivals(&self, case: &Case) -> impl Iterator<Item = usize> {
        let policy = self.part.table.hit_policy;
        let is_last_resort = case.ending == Ending::NoMatch || case.row == Some(self.areas.len());
        // Where each rule that matches is computed, one can fail whichever others match.
        let fails_among_others = self.computes_every_match() && matches!(case.ending, Ending::Fails(_));
        let own = case.row.filter(|_| !fails_among_others);
        let differs = move |own: usize, rule: usize| {
            let mut pairs = self.rows[own].outputs.iter().zip(&self.rows[rule].outputs);
            pairs.any(|(a, b)| a.as_literal().zip(b.as_literal()).is_some_and(|(a, b)| a != b))
        };
        let mut is_earlier = true;
        self.precedence.iter().map(|&rule| rule as usize).filter(move |&rule| {
            is_earlier &= Some(rule) != own;
            is_last_resort
                || own.is_some_and(|own| {
                    own != rule
                        && (is_earlier || policy == HitPolicy::Unique || policy == HitPolicy::Any && differs(own, rule))
                })
        })
    }
}

const MOST_CLASHES: usize = 20_000;

/// A step that no rule tests is spelt out in whatever reads it, so a dimension would only add work.
fn has_dimension(column: &Column) -> bool {
    column.ty.is_scalar() && (!column.is_step || column.is_in_grid())
}

fn duties_of(formula: &Formula, expr: &Expr, outside: ErrorKind) -> Vec<Duty> {
    let computable = survey(expr, &[]).fault.map(|fault| (Need::Computable, fault.kind()));
    let within = formula.check.clone().map(|set| (Need::Within(set), outside));
    computable.into_iter().chain(within).map(|(need, error)| Duty { expr: expr.clone(), need, error }).collect()
}

fn output_duties(output: &Output, formula: &Formula, expr: &Expr) -> Vec<Duty> {
    let mut duties = duties_of(formula, expr, ErrorKind::InvalidOutput);
    let is_plain =
        |shape| matches!(Type::of_shape(shape).item(), Some(Type::Number | Type::String | Type::Boolean | Type::Date));
    // A list that is declared as just its expression's type has nothing more to fit.
    let is_certain = output.schema.is_none()
        && is_plain(&output.shape)
        && formula.expr.ty == Type::of_shape(&output.shape)
        && !has_integers(output);
    if output.is_conformed() && !is_certain {
        let schema = output.schema.as_ref().map(|(file, pointer)| format!("{}#{pointer}", file.text));
        let need = Need::Conforms(
            schema.unwrap_or_else(|| format!("{:?} {}", Type::of_shape(&output.shape), has_integers(output))),
        );
        duties.push(Duty { expr: expr.clone(), need, error: ErrorKind::InvalidOutput });
    }
    duties
}

fn has_integers(output: &Output) -> bool {
    use spine_core::shape::{Form, Scalar};
    matches!(&output.shape.form, Form::List(list) if matches!(list.item.form, Form::Scalar(Scalar::Integer, _)))
}

/// A cell that cuts a dimension where a set ends, and accepts what lies between its members too.
pub(super) fn cutting_at(set: &Set) -> Cell {
    let tests = match set {
        Set::Ordered(set) => {
            let cuts = set.intervals.iter().flat_map(|part| [part.low, part.high]);
            let side = |low: spine_core::domain::Cut| if low.after { Comparison::Greater } else { Comparison::AtLeast };
            let top = |high: spine_core::domain::Cut| if high.after { Comparison::AtMost } else { Comparison::Less };
            let end = |at| if set.is_date { set.value(at) } else { Value::Number(at) };
            let cuts: Vec<_> = cuts.collect();
            cuts.chunks(2)
                .map(|pair| Test::Range([(side(pair[0]), end(pair[0].at)), (top(pair[1]), end(pair[1].at))]))
                .collect()
        }
        other => other.members().into_iter().flatten().map(|value| Test::Compare(Comparison::Equal, value)).collect(),
    };
    Cell::of(tests)
}

/// The classes that may meet a need, and those that may not. One can be in both.
fn sides(classes: &Classes, need: &Need) -> (ClassSet, ClassSet) {
    let definite = ClassSet::of_run(0..classes.definite().len() as u32);
    let Need::Within(set) = need else { return (definite.clone(), classes.all().difference(&definite)) };
    let is_inside = |&class: &u32| match classes.members(&ClassSet::only(class)) {
        Some(members) => Set::Ordered(members).is_subset(set),
        None => {
            set.contains(&classes.samples[class as usize])
                && !matches!(classes.layout, spine_core::index::Layout::Alphabetical)
        }
    };
    (
        classes.touching(set, true),
        definite.classes().filter(|class| !is_inside(class)).map(|class| class..class + 1).collect(),
    )
}
