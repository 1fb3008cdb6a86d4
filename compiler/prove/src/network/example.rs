//! From a region to a case that can be run, and running it.

use spine_core::domain::{Cut, Interval, Set};
use spine_core::error::Error;
use spine_core::feel::eval::Scope;
use spine_core::feel::expr::{Expr, Op};
use spine_core::feel::path::Path;
use spine_core::feel::survey::survey;
use spine_core::index::cover::Region;
use spine_core::invariant::Term;
use spine_core::policy::{Policy, Trial};
use spine_core::shape::{Field, Object, Shape};
use spine_core::table::Outcome;
use spine_core::value::Value;
use spine_core::{Decimal, json, read};

use super::bends::{Aim, bends};
use super::stage::Duty;
use super::{Ending, Need, Reading, Subject};
use crate::witness::{self, Draft};

/// Which values come from the top of their range rather than the bottom, in each try for facts.
pub const CORNERS: [u64; 6] =
    [0, !0, 0x5555_5555_5555_5555, 0xAAAA_AAAA_AAAA_AAAA, 0x3333_3333_3333_3333, 0xCCCC_CCCC_CCCC_CCCC];

/// Everything that a run is given, as JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    pub facts: String,
    /// The answer of each edge node, by its id.
    pub edges: Vec<(String, String)>,
    /// The outputs that a person decides on, by the node's id.
    pub overrides: Vec<(String, String)>,
}

/// What became of an example.
pub struct Run<'a> {
    subject: Subject<'a>,
    trial: Trial,
}

impl Reading<'_> {
    /// Values of the world that may be in the region. `is_high` chooses an end for each value, by its number.
    pub fn draft(&self, region: &Region, is_high: &dyn Fn(usize, &Expr) -> bool) -> Vec<Value> {
        self.aimed(region, is_high, None)
    }

    fn outputs(&self) -> Vec<Expr> {
        self.chosen.iter().flatten().flat_map(|choice| &*choice.outputs).map(|expr| self.spelt_out(expr)).collect()
    }

    fn aimed(&self, region: &Region, is_high: &dyn Fn(usize, &Expr) -> bool, aim: Option<&Aim>) -> Vec<Value> {
        let bounds = self.bounds(region);
        let group_of = |path: &Path| self.groups.iter().find(|group| group.expr.as_path() == Some(path));
        let allows = |path: &Path, value: &Value| group_of(path).is_none_or(|group| self.allows(group, region, value));
        let failing: Vec<Expr> = self.duties_failed().map(|duty| self.spelt_out(&duty.expr)).collect();
        let outputs = self.outputs();
        let mut draft = Draft::new(&self.network.world, &allows);

        // What nothing tests would stay at zero, which hides differences and cannot be divided by.
        let untested = self.groups.iter().map(|group| &group.expr).chain(&outputs).flat_map(Expr::leaves);
        for (at, leaf) in untested.enumerate().filter(|(at, leaf)| leaf.ty.is_scalar() && is_high(*at, leaf)) {
            let Some(path) = leaf.as_path().filter(|path| group_of(path).is_none()) else { continue };
            let value = match path.set() {
                Some(Set::Ordered(set)) => set
                    .sample(Interval { low: Cut::before((at + 2).into()), ..Interval::ALL })
                    .or(set.sample_from_top()),
                other => other.and_then(Set::members).and_then(|mut members| members.pop()),
            };
            value.into_iter().for_each(|value| draft.preset(path, value));
        }
        let targets = self
            .groups
            .iter()
            .enumerate()
            .filter_map(|(at, group)| Some((group, self.pick(group, region, &bounds, is_high(at, &group.expr))?)));
        let (direct, mut computed): (Vec<_>, Vec<_>) = targets.partition(|(group, _)| group.expr.as_path().is_some());
        // What nothing tests must not take the facts that a tested value needs.
        computed.sort_by_key(|(group, _)| {
            group.dimensions.iter().all(|&at| self.network.dimensions[at].classes.count() == 1)
        });
        for (path, value) in direct.into_iter().filter_map(|(group, value)| Some((group.expr.as_path()?, value))) {
            draft.preset(path, value);
        }
        for (duty, expr) in self.duties_failed().zip(&failing) {
            _ = breaches(duty, expr, &bounds.reach(expr)).into_iter().any(|(part, value)| draft.solve(part, &value));
        }
        if let Some((part, value)) = aim {
            draft.solve(part, value);
        }
        for (group, value) in computed {
            let is_free = group.dimensions.iter().all(|&at| region[at] == self.network.dimensions[at].classes.all());
            let current = draft.value(&group.expr).filter(|value| self.allows(group, region, value));
            if !(is_free && (current.is_some() || !failing.is_empty())) && !draft.solve(&group.expr, &value) {
                _ = current.map(|current| draft.solve(&group.expr, &current));
            }
        }
        for (list, item) in self.network.stages.iter().filter_map(|stage| stage.part.each(&self.network.world)) {
            let is_unread = |path: &&Path| {
                self.groups.iter().all(|group| group.expr.paths().iter().all(|read| !read.starts_with(&path.steps)))
            };
            if let Some(path) = list.as_path().filter(is_unread) {
                draft.preset(path, Value::list(vec![draft.values[item].clone(); path.length().0.max(1)]));
            }
        }
        draft.values
    }

    /// One from each corner of the region, and then those around each bend in an output.
    pub fn examples(&self, region: &Region) -> impl Iterator<Item = Example> {
        let corners = CORNERS.into_iter().map(|corner| self.draft(region, &|at, _| corner >> (at % 64) & 1 == 1));
        let is_brief = self.network.is_brief && self.excess() > 0;
        let aims = std::iter::once_with(move || if is_brief { Vec::new() } else { bends(&self.outputs()) }).flatten();
        let bent = aims.map(|aim| self.aimed(region, &|_, _| true, Some(&aim)));
        corners.chain(bent).filter_map(|values| self.example(&values))
    }

    pub fn example(&self, values: &[Value]) -> Option<Example> {
        let (fields, (facts, inputs)) = (&self.network.world.fields, self.network.inputs);
        let edge = |at: usize| {
            // An edge node that is skipped takes no notice of its answer, and one that is not needs one.
            let answer = Field { shape: Shape { nullable: false, ..fields[at].shape.clone() }, ..fields[at].clone() };
            let is_lacking = values[at].is_null() && !answer.shape.may_be_null();
            let value = if is_lacking { witness::present(&answer.shape) } else { values[at].clone() };
            let whole = witness::valid_json(&Object::new("input", vec![answer]), vec![value])?;
            let answer = json::parse(&whole)
                .ok()?
                .root()
                .get(&fields[at].name)
                .map_or("null", |answer| answer.source())
                .to_owned();
            Some((fields[at].name.clone(), answer))
        };
        let overridden = self.network.stages.iter().zip(self.chosen).filter_map(|(stage, choice)| {
            let choice = choice.as_ref().filter(|choice| choice.case.ending == Ending::Overridden)?;
            let value = |name| {
                Scope::of_facts(values).value(&Expr::at(&self.network.world, [stage.part.field.as_str(), name])?)
            };
            let changed =
                stage.part.table.outputs.iter().zip(stage.may_override(choice.case.row?)?).filter(|(_, may)| **may);
            let changed = changed.filter_map(|(output, _)| Some((&output.name, value(&output.name)?)));
            Some((
                stage.part.name.to_owned(),
                json::written(|out| json::write_sorted(changed, out, |value, out| value.write_json(out))),
            ))
        });
        Some(Example {
            facts: witness::valid_json(&Object::new("input", fields[..facts].to_vec()), values[..facts].to_vec())?,
            edges: (facts..inputs).map(edge).collect::<Option<_>>()?,
            overrides: overridden.collect(),
        })
    }
}

/// Parts of an expression, each with a value that may make it fail its duty.
fn breaches<'a>(duty: &Duty, expr: &'a Expr, reach: &Set) -> Vec<(&'a Expr, Value)> {
    fn faults<'a>(expr: &'a Expr, found: &mut Vec<(&'a Expr, Value)>) {
        match &expr.op {
            Op::Required(value) => found.push((value, Value::Null)),
            Op::Call(_, arguments) if survey(expr, &[]).fault.is_some() => {
                let odd = [0.into(), Value::list(Vec::new()), (-1).into(), Decimal::new(5, 1).into()];
                found.extend(
                    arguments.last().into_iter().flat_map(|last| odd.clone().map(|value| (last, value))).filter(
                        |(last, value)| {
                            last.ty.is_scalar() == value.ordinal().is_some()
                                && last.ty.unit().is_none()
                                && last.as_literal().is_none()
                        },
                    ),
                );
            }
            _ => {}
        }
        expr.children().into_iter().for_each(|child| faults(child, found));
    }
    let values: Vec<Value> = match (&duty.need, reach) {
        (Need::Within(Set::Ordered(set)), Set::Ordered(reach)) => {
            let ends = set.intervals.iter().flat_map(|part| [part.low, part.high]);
            let ends: Vec<Cut> = [Interval::ALL.low].into_iter().chain(ends).chain([Interval::ALL.high]).collect();
            let holes = ends.chunks(2).filter_map(|pair| reach.sample(Interval { low: pair[0], high: pair[1] }));
            let between = reach.sample(Interval::ALL).and_then(|at| at.ordinal()?.checked_add(Decimal::new(5, 1)));
            holes
                .filter(|value| value.ordinal().is_some_and(|at| at.abs() < Decimal::from(1u64 << 49)))
                .chain(between.map(|at| reach.value(at)))
                .collect()
        }
        (Need::Within(set), reach) => reach
            .members()
            .unwrap_or_else(|| vec!["other".into()])
            .into_iter()
            .filter(|value| !set.contains(value))
            .collect(),
        (Need::Present, _) => vec![Value::Null],
        (Need::Conforms(_), _) => Vec::new(),
        (Need::Computable, _) => {
            let mut found = Vec::new();
            faults(expr, &mut found);
            return found;
        }
    };
    values.into_iter().map(|value| (expr, value)).collect()
}

impl<'a> Subject<'a> {
    pub fn run(self, example: &Example) -> Result<Run<'a>, Error> {
        Ok(Run { subject: self, trial: example.trial(self.0)? })
    }
}

impl Example {
    /// By the row scan. It fails if the facts or an edge's answer are refused.
    pub fn trial(&self, policy: &Policy) -> Result<Trial, Error> {
        let facts = read::from_bytes(self.facts.as_bytes(), |json, faults| policy.facts.read(json, faults))?;
        let values = policy.with_answers(facts, |_, node| {
            let answer = self.edges.iter().find(|(id, _)| *id == node.id).map_or("null", |(_, answer)| answer);
            read::from_bytes(answer.as_bytes(), |json, faults| node.read_answer(json, faults))
        })?;
        let mut decided: Vec<Option<Vec<Value>>> = vec![None; policy.nodes.len()];
        loop {
            let trial = policy.trial(values.clone(), |node| decided[node].as_deref());
            let mut undecided = policy.decisions().filter(|(place, ..)| decided[*place].is_none());
            let next = undecided.find_map(|(place, node, decision)| {
                let changes = &self.overrides.iter().find(|(id, _)| *id == node.id)?.1;
                Some((
                    place,
                    decision,
                    changes,
                    trial.verdicts[place].as_ref()?.as_ref().ok()?.first()?.outputs.clone(),
                ))
            });
            let Some((place, decision, changes, mut outputs)) = next else { return Ok(trial) };
            read::from_bytes(changes.as_bytes(), |json, faults| {
                for (output, value) in decision.table.outputs.iter().zip(&mut outputs) {
                    if let Some(changed) = json.get(&output.name) {
                        *value = output.field().read_output(changed, faults)?;
                    }
                }
                Some(())
            })?;
            decided[place] = Some(outputs);
        }
    }
}

impl Run<'_> {
    /// The facts, the edges' answers and what each table gave.
    pub fn values(&self) -> &[Value] {
        &self.trial.values
    }

    /// The value of an invariant's term, if it has one.
    pub fn value(&self, term: &Term) -> Option<Value> {
        match self.subject.0.lone_table() {
            None => self.subject.0.value_in(&self.trial, term),
            Some(table) => {
                let is_output = |path: &&Path| path.steps[0].slots[0] == Some(table.facts.fields.len());
                if term.expr.paths().iter().any(is_output) && !matches!(self.trial.verdicts[0], Some(Ok(_))) {
                    return None;
                }
                term.or_failed(Scope::of_facts(&self.trial.values).value(&table.without_columns(&term.expr)))
            }
        }
    }

    /// Whether no invariant would stop a real run.
    pub fn keeps_invariants(&self) -> bool {
        match self.subject.0.lone_table() {
            Some(table) => {
                table.invariants.is_empty() || table.scan(&self.trial.values[..table.facts.fields.len()]).is_ok()
            }
            None => self.subject.0.check_override(&self.trial).is_ok(),
        }
    }

    /// The values of a part's columns, where they can be computed.
    pub fn columns(&self, name: &str) -> Vec<(String, Value)> {
        let (world, parts) = (self.subject.world(), self.subject.parts());
        let Some(part) = parts.iter().find(|part| part.name == name && !self.is_skipped(name)) else {
            return Vec::new();
        };
        let mut values = self.trial.values.clone();
        values.resize(world.fields.len(), Value::Null);
        if let Some((list, item)) = part.each(&world)
            && let Some(Value::List(items)) = list.as_path().map(|path| path.get(&self.trial.values)).as_deref()
        {
            values[item] = items.first().cloned().unwrap_or(Value::Null);
        }
        let shown = part.table.columns.iter().filter(|column| column.is_shown());
        shown
            .filter_map(|column| {
                Some((column.name.clone(), Scope::of_facts(&values).value(&part.lift(&column.formula.expr, &world))?))
            })
            .collect()
    }

    /// What a part gave: a verdict, or one for each item. `None` if something below it failed.
    pub fn verdict(&self, name: &str) -> Option<&Result<Vec<Outcome>, Error>> {
        self.trial.verdicts[self.subject.0.position(name)?].as_ref()
    }

    pub fn is_skipped(&self, name: &str) -> bool {
        self.subject.0.position(name).is_some_and(|place| self.trial.is_skipped(place))
    }

    /// What happened at a part, in a few words.
    pub fn tell(&self, name: &str) -> Option<String> {
        let fired = |outcome: &Outcome| match (outcome.rule, outcome.matched.as_deref()) {
            _ if outcome.is_default => "the default".to_owned(),
            (Some(rule), _) | (_, Some(&[rule])) => format!("rule {rule}"),
            (_, None | Some([])) => "no rule".to_owned(),
            (_, Some(rules)) => format!("rules {}", spine_core::text::list(rules)),
        };
        Some(match self.verdict(name)? {
            Ok(_) if self.is_skipped(name) => "being skipped".to_owned(),
            Ok(outcomes) if outcomes.is_empty() => "no items".to_owned(),
            Ok(outcomes) => outcomes.iter().map(fired).collect::<Vec<_>>().join(", then "),
            Err(error) => format!("the error `{}`", error.code()),
        })
    }
}

impl Example {
    /// What goes with the facts, as JSON by its key.
    pub fn more(&self) -> Vec<(&'static str, String)> {
        let object = |members: &[(String, String)], write: fn(&String, &mut String)| {
            (!members.is_empty()).then(|| {
                json::written(|out| json::write_sorted(members.iter().map(|(id, json)| (id, json)), out, write))
            })
        };
        let answer = |outputs: &String, out: &mut String| {
            out.extend([r#"{"decided_by":"Example","outputs":"#, outputs, r#","reason":"Example"}"#])
        };
        let parts = [
            ("edges", object(&self.edges, |json, out| out.push_str(json))),
            ("answers", object(&self.overrides, answer)),
        ];
        parts.into_iter().filter_map(|(key, json)| Some((key, json?))).collect()
    }
}
