//! Two cases that differ in one input: a second copy of each table that the input reaches.

use std::borrow::Cow;

use spine_core::diagnostic::{Code, Diagnostic};
use spine_core::domain::Set;
use spine_core::feel::eval::Scope;
use spine_core::feel::expr::{Expr, Op, Type};
use spine_core::feel::path::Path;
use spine_core::feel::survey::survey;
use spine_core::index::cover::Region;
use spine_core::index::{ClassSet, Layout};
use spine_core::invariant::{Monotonic, Term};
use spine_core::policy::Node;
use spine_core::shape::{Field, Form, Object, Shape};
use spine_core::table::{Aggregation, HitPolicy};
use spine_core::value::{self, Value};
use spine_core::{Decimal, json};

use super::Proof;
use super::slope::{Slope, slope};
use crate::network::{
    CORNERS, Choice, Example, Found, Network, Part, Question, Reading, Run, SECOND, Search, Stage, everything,
    intersects, may_round,
};
use crate::witness::Draft;

struct Pair<'a> {
    proof: Proof<'a>,
    claim: &'a Monotonic,
    network: &'a Network<'a>,
    /// In the first case, and in the second.
    inputs: [Expr; 2],
    outputs: [Expr; 2],
    shown: Option<Diagnostic>,
}

impl<'a> Proof<'a> {
    pub(super) fn monotonic(self, claim: &'a Monotonic) -> Result<Found, Diagnostic> {
        let (subject, mut builder) = (self.subject, self.subject.builder());
        let (input, output) = (subject.term(&claim.input.expr), subject.term(&claim.output.expr));
        if input.paths().iter().any(|path| path.steps[0].slots[0] >= Some(subject.inputs().1)) {
            let message = format!("`{}` comes from a table, so it cannot be raised on its own", claim.input.name);
            let help = "name a fact or an edge's field, or state this in the table that reads it";
            return Err(Diagnostic::new(Code::Unsupported, claim.input.span, message, help));
        }
        if let Some(items) = claim.items.as_ref().map(|items| subject.term(items))
            && let Some(broken) = items.as_path().and_then(|items| self.broken_by_an_item(claim, items))
        {
            return Err(broken);
        }
        let scalar = input.ty.shape("").as_scalar().map(|(scalar, _)| scalar.clone());
        let form = scalar.map_or(Form::Opaque, |scalar| Form::Scalar(scalar, survey(&input, &[]).set));
        builder.world.fields.push(Field::new(SECOND, Shape::new(form)));

        // A table that reads the input's facts in some other way is copied too, and held to the same columns.
        let (parts, mut copied) = (self.parts_for(self.invariant.terms()), Vec::<Part<'a>>::new());
        for part in &parts {
            let is_moved = |field: &String| {
                copied.iter().any(|copy| copy.field == *field)
                    || input.paths().iter().any(|path| path.steps[0].name == *field)
            };
            if part.roots.iter().any(|(_, field)| is_moved(field)) {
                let shape = builder.world.position(&part.field).map(|at| builder.world.fields[at].shape.clone());
                builder.world.fields.extend(shape.map(|shape| Field::new(format!("{}{SECOND}", part.field), shape)));
                copied.push(part.clone());
            }
        }
        let world = Object::new("input", builder.world.fields.clone());
        let Some(risen) = Expr::at(&world, [SECOND]) else { return Ok(Found::Doubt) };
        let renamed: Vec<String> = copied.iter().map(|part| format!("{}{SECOND}", part.field)).collect();
        let second = |expr: Expr| {
            let expr = expr.replaced(&mut |part| (part.op == input.op).then(|| risen.clone()));
            expr.rebased(&world, &|root| {
                copied.iter().position(|part| part.field == root).map(|at| renamed[at].as_str())
            })
        };
        parts.iter().for_each(|part| _ = builder.add(part, &|expr| expr));
        for (part, field) in copied.iter().zip(&renamed) {
            builder.add(&Part { field: field.clone(), ..part.clone() }, &second);
        }
        let mut given = Vec::new();
        for condition in &self.invariant.given {
            let first = subject.term(&condition.term.expr);
            for expr in [second(first.clone()), first] {
                given.push((
                    builder.test(&expr, &condition.term.name, [Cow::Borrowed(&condition.cell)]),
                    &condition.cell,
                ));
            }
        }
        let raised = [&input, &risen].map(|expr| builder.test(expr, &claim.input.name, []));
        builder.align(raised[0], raised[1]);
        let mut network = builder.finish();
        let ordered = out_of_order(&network, &claim.input, [&input, &risen], &second);
        network.impossible.extend(ordered);

        let mut search = Search::new(&network);
        ignore_shared_points(&mut search, &output);
        let mut state = search.start(|at, case| case.is_verdict(&network.stages[at]));
        for (at, cell) in given {
            state.region[at] = state.region[at].intersection(&network.dimensions[at].classes.accepted_by(cell));
        }
        for at in raised {
            state.region[at] = state.region[at]
                .intersection(&ClassSet::of_run(0..network.dimensions[at].classes.definite().len() as u32));
        }
        let outputs = [output.clone(), second(output)];
        let mut pair = Pair {
            proof: self,
            claim,
            network: &network,
            inputs: [input.clone(), risen.clone()],
            outputs,
            shown: None,
        };
        let found = search.find(state, &(0..network.stages.len()).collect::<Vec<_>>(), &mut pair);
        // The second case has the same answers as the first, which it would not if the input had an agent called.
        let moves =
            |path: &Path| input.paths().iter().any(|own| own.starts_with(&path.steps) || path.starts_with(&own.steps));
        let is_read = |node: &Node| {
            let mut roots = parts.iter().flat_map(|part| &part.roots).map(|(_, field)| field);
            let mut terms = self.invariant.terms().flat_map(|term| term.expr.paths()).map(|path| &path.steps[0].name);
            roots.any(|root| *root == node.id) || terms.any(|root| *root == node.id)
        };
        let mut edges = subject.conditional_edges().filter(|(node, _)| is_read(node));
        let is_tangled = pair.is_tangled() || edges.any(|(_, only_if)| only_if.in_scope.paths().into_iter().any(moves));
        pair.shown.map_or(Ok(if is_tangled { Found::Doubt } else { found }), Err)
    }
}

/// In a total that is only compared, the rules that the input does not reach add the same to both cases.
fn ignore_shared_points(search: &mut Search<'_>, output: &Expr) -> Option<()> {
    let (stages, field) = (&search.network.stages, &output.as_path()?.steps[0].name);
    let place = |field: &str| stages.iter().position(|stage| stage.part.field == field);
    let pair = [place(field)?, place(&format!("{field}{SECOND}"))?];
    let [first, second] = pair.map(|at| &stages[at]);
    let table = first.part.table;
    let is_read = stages.iter().flat_map(|stage| &stage.part.roots).any(|(_, read)| read == field);
    let is_total = matches!(table.hit_policy, HitPolicy::Aggregate(Aggregation::Sum | Aggregation::Count));
    (is_total && table.default.is_none() && first.outputs[0].is_none() && !is_read).then_some(())?;
    let is_shared = |rule| first.areas[rule] == second.areas[rule] && first.rows[rule] == second.rows[rule];
    let mut ignored: Vec<bool> = (0..first.areas.len()).map(is_shared).collect();
    // Rounding keeps two totals in order as more is added to both, but not as each adds its own terms to one start.
    if let Some(last) = ignored.iter().rposition(|is_shared| !is_shared)
        && may_round(table)
        && !adds_one_term(first, &ignored[..=last])
    {
        ignored[..last].fill(false);
    }
    for at in pair {
        search.ignored[at].clone_from(&ignored);
    }
    Some(())
}

/// Whether the rules from the first that is not shared to the end of `is_shared` give one term at most.
fn adds_one_term(stage: &Stage<'_>, is_shared: &[bool]) -> bool {
    let start = is_shared.iter().take_while(|is_shared| **is_shared).count();
    let areas = &stage.areas[start..is_shared.len()];
    let is_apart = |(at, area): (usize, &Region)| areas[..at].iter().all(|earlier| !intersects(earlier, area));
    !is_shared[start..].contains(&true) && areas.iter().enumerate().all(is_apart)
}

/// The areas in which the input has not risen, or in which a column has moved against its slope.
fn out_of_order(
    network: &Network<'_>,
    term: &Term,
    [input, risen]: [&Expr; 2],
    second: &dyn Fn(Expr) -> Expr,
) -> Vec<Region> {
    let mut areas = Vec::new();
    for (a, first) in network.dimensions.iter().enumerate().filter(|(_, one)| one.expr.contains(input)) {
        let other = second(first.expr.clone());
        let Some(b) = network.dimensions.iter().position(|one| one.expr.op == other.op) else { continue };
        let (classes, is_input) = (first.classes.definite(), other.op == risen.op);
        // A slope says nothing of a column that also reads a table which the input reaches.
        if other.replaced(&mut |part| (part.op == risen.op).then(|| input.clone())).op != first.expr.op {
            continue;
        }
        let is_ordered =
            is_input || first.expr.ty == Type::Boolean || matches!(first.classes.layout, Layout::Ordered { .. });
        let moves = slope(&first.expr, input, &|part| survey(part, &[]).set)
            .filter(|_| is_ordered && (is_input || term.words.is_none()));
        let Some(moves) = moves.filter(|_| classes == network.dimensions[b].classes.definite()) else { continue };
        let ranks: Vec<Option<Decimal>> = classes.iter().map(|sample| term.rank(sample)).collect();
        for (class, rank) in (0..).zip(&ranks) {
            let is_one_value = is_input
                && first
                    .classes
                    .members(&ClassSet::only(class))
                    .is_none_or(|all| Set::Ordered(all).members().is_some_and(|all| all.len() == 1));
            let is_against = |other: &Option<Decimal>| {
                // The class of all other strings has no rank, though some of its members may.
                let (Some(rank), Some(other)) = (rank, other) else { return false };
                if moves == Slope::NeverRises { other > rank } else { other < rank || is_one_value && other == rank }
            };
            let mut area = everything(&network.dimensions);
            area[a] = ClassSet::only(class);
            area[b] =
                (0..).zip(&ranks).filter(|(_, other)| is_against(other)).map(|(other, _)| other..other + 1).collect();
            areas.push(area);
        }
    }
    areas
}

impl Pair<'_> {
    /// Whether the input also reaches something by a route that the second copy does not follow.
    fn is_tangled(&self) -> bool {
        let [input, risen] = &self.inputs;
        let stages = &self.network.stages;
        // Only the columns of tables are held still. Whatever else reads the input's facts moves with them.
        let columns: Vec<&Expr> = stages
            .iter()
            .flat_map(|stage| stage.columns.iter().flatten())
            .map(|&at| &self.network.dimensions[at].expr)
            .collect();
        // An item is a fact, so nothing that reads it is held.
        let is_column = |expr: &Expr| self.claim.items.is_none() && columns.iter().any(|column| column.op == expr.op);
        let is_related = |expr: &Expr, is_held: bool| {
            let rest =
                expr.replaced(&mut |part| (part.op == input.op || !is_held && is_column(part)).then(|| risen.clone()));
            let touches = |path: &Path, own: &Path| match path.starts_with(&own.steps) {
                true => !is_held,
                false => own.starts_with(&path.steps) && reads_inside(&rest, path),
            };
            rest.paths().into_iter().any(|path| input.paths().into_iter().any(|own| touches(path, own)))
        };
        let results = stages.iter().flat_map(|stage| &stage.rows).flat_map(|row| &row.outputs);
        let mut outputs = results.chain(&self.outputs).filter(|expr| expr.ty.is_scalar());
        let without_input = |column: &&Expr| column.replaced(&mut |part| (part.op == input.op).then(|| risen.clone()));
        let others: Vec<Expr> = columns.iter().map(without_input).collect();
        // If other columns hold every fact of the input, it may be unable to rise, and a proof would be of no case.
        let is_held = |own: &Path| others.iter().flat_map(Expr::paths).any(|path| path.starts_with(&own.steps));
        input.paths().into_iter().all(is_held)
            || outputs.any(|expr| is_related(expr, false))
            || self.network.dimensions.iter().any(|one| is_related(&one.expr, is_column(&one.expr)))
    }
}

/// Whether an expression does more with an object than ask if it is null.
fn reads_inside(expr: &Expr, object: &Path) -> bool {
    match &expr.op {
        Op::IsNull(value) if value.as_path().is_some() => false,
        _ => expr.as_path() == Some(object) || expr.children().into_iter().any(|child| reads_inside(child, object)),
    }
}

impl Question for Pair<'_> {
    fn is_open(&self, chosen: &[Option<Choice<'_>>]) -> bool {
        let literal = |output: &Expr| {
            let [root, name] = &output.as_path()?.steps[..] else { return None };
            let place = self.network.stages.iter().position(|stage| stage.part.field == root.name)?;
            let output =
                self.network.stages[place].part.table.verdict.iter().position(|known| known.name == name.name)?;
            chosen[place].as_ref()?.outputs.get(output)?.as_literal()
        };
        literal(&self.outputs[0])
            .zip(literal(&self.outputs[1]))
            .is_none_or(|(first, second)| self.claim.is_broken_by(first, second))
    }

    fn settles(&self, reading: &Reading<'_>, region: &Region) -> Option<Vec<Expr>> {
        let ([input, risen], bounds) = (&self.inputs, reading.bounds(region));
        let [first, second] = self.outputs.each_ref().map(|output| reading.spelt_out(output));
        let extent = |expr: &Expr| -> Option<(Decimal, Decimal)> {
            let ranks: Vec<Decimal> = match bounds.reach(expr) {
                Set::Ordered(set) => set.hull().into_iter().flat_map(|hull| [hull.low.at, hull.high.at]).collect(),
                other => other.members()?.iter().filter_map(|value| self.claim.output.rank(value)).collect(),
            };
            Some((
                ranks.iter().copied().min().unwrap_or(Decimal::MAX),
                ranks.iter().copied().max().unwrap_or(Decimal::MIN),
            ))
        };
        let is_apart =
            |low: &Expr, high: &Expr| extent(low).zip(extent(high)).is_some_and(|(low, high)| low.1 <= high.0);
        let is_same_formula = second.replaced(&mut |part| (part.op == risen.op).then(|| input.clone())).is_same(&first);
        let reach = |part: &Expr| {
            bounds
                .reach(part)
                .union(&bounds.reach(&part.replaced(&mut |one| (one.op == input.op).then(|| risen.clone()))))
        };
        let is_in_order = self.claim.input.words == self.claim.output.words || first.op != input.op;
        let moves = slope(&first, input, &reach).filter(|moves| {
            is_same_formula
                && (*moves == Slope::Flat || is_in_order && (first.op == input.op || first.ty != Type::String))
        });
        let is_null = |expr: &Expr| bounds.simplified(expr).as_literal() == Some(&Value::Null);
        let holds = is_null(&first)
            || is_null(&second)
            || match self.claim.never_falls {
                true => is_apart(&first, &second) || matches!(moves, Some(Slope::Flat | Slope::NeverFalls)),
                false => is_apart(&second, &first) || matches!(moves, Some(Slope::Flat | Slope::NeverRises)),
            };
        let is_stuck = || {
            let [from, to] = self.inputs.each_ref().map(|input| bounds.simplified(input));
            from.as_literal().is_some() && from.op == to.op
        };
        if holds { Some(self.outputs.to_vec()) } else { is_stuck().then(|| self.inputs.to_vec()) }
    }

    fn confirm(&mut self, reading: &Reading<'_>, _: &Region, part: &Region) -> bool {
        // Two lists with these sums may differ in more than one item.
        if self.claim.items.is_some() {
            return false;
        }
        let [input, risen] = &self.inputs;
        // The input at the bottom and the top of its classes, then where they meet, and then at either end.
        let sides = [(false, true), (true, false), (false, false), (true, true)];
        let tries = CORNERS[..2].iter().flat_map(|corner| sides.map(|side| (*corner, side)));
        self.shown = tries.into_iter().find_map(|(corner, (first, second))| {
            let is_high = |_, expr: &Expr| {
                if expr.contains(risen) {
                    second
                } else if expr.contains(input) {
                    first
                } else {
                    corner != 0
                }
            };
            self.compare(reading, reading.draft(part, &is_high))
        });
        self.shown.is_some()
    }
}

impl Pair<'_> {
    fn compare(&self, reading: &Reading<'_>, values: Vec<Value>) -> Option<Diagnostic> {
        let ([input, risen], Pair { proof, claim, .. }) = (&self.inputs, self);
        let is_input =
            |expr: &Expr| expr.paths().iter().all(|path| path.steps[0].slots[0] < Some(self.network.inputs.1));
        let held =
            self.network.dimensions.iter().map(|one| &one.expr).filter(|expr| is_input(expr) && !expr.contains(input));
        let held: Vec<&Expr> = held.filter(|_| input.as_path().is_none()).collect();
        let mut second = Draft::new(&self.network.world, &|_, _| true);
        second.values.clone_from(&values);
        let before = |expr| Scope::of_facts(&values).value(expr);
        for expr in held.iter().filter(|expr| expr.as_path().is_some()) {
            second.solve(expr, &before(expr)?);
        }
        let is_raised =
            second.solve(input, &before(risen)?) && held.iter().all(|expr| second.value(expr) == before(expr));
        let examples = [reading.example(&values)?, reading.example(&second.values).filter(|_| is_raised)?];
        let runs = [proof.subject.run(&examples[0]).ok()?, proof.subject.run(&examples[1]).ok()?];
        let (from, to) = (runs[0].value(&claim.input)?, runs[1].value(&claim.input)?);
        let cause = format!("{} rises to {to}", value::describe([(claim.input.name.as_str(), &from)]));
        proof.broken_by_pair(claim, &cause, [(&examples[0], &runs[0]), (&examples[1], &runs[1])])
    }
}

impl Proof<'_> {
    /// The finding, if these two cases break the claim. `cause` says how the input differs.
    pub(super) fn broken_by_pair(
        self,
        claim: &Monotonic,
        cause: &str,
        cases: [(&Example, &Run<'_>); 2],
    ) -> Option<Diagnostic> {
        let [(example, first), (then, second)] = cases;
        let both = |term| Some([first.value(term)?, second.value(term)?]);
        let ([from, to], [was, is]) = (both(&claim.input)?, both(&claim.output)?);
        let has_risen = claim.input.rank(&from)? < claim.input.rank(&to)?;
        if !(has_risen && claim.is_broken_by(&was, &is) && self.is_given(first) && self.is_given(second)) {
            return None;
        }
        let verb = if claim.never_falls { "falls" } else { "rises" };
        let label = format!("`{}` {verb} from {was} to {is} as {cause}", claim.output.name);
        let mut diagnostic = self.broken(claim.output.span, label, example, first);
        diagnostic.more.push(("then", as_json(then)));
        Some(diagnostic.note(format!("then {}", self.path(second))))
    }
}

fn as_json(example: &Example) -> String {
    let members = std::iter::once(("facts", example.facts.clone())).chain(example.more());
    json::written(|out| json::write_object(members, out, |json, out| out.push_str(&json)))
}
