//! Whether two versions of a node differ on some case: as a formula, and by running it.

use spine_core::error::{Error, ErrorKind};
use spine_core::feel::expr::Type;
use spine_core::index::cover::Region;
use spine_core::json;
use spine_core::table::Table;

use super::boxes::Part;
use super::piece::{Ending, Piece, Scans};
use super::space::Space;
use crate::example::{Draft, Example, Run, Scanned};
use crate::grid::intersects;
use crate::lower::{CaseId, Cause, Failure, Item, Lowering, Meeting, Symbol, Use, nodes_read};
use crate::search::Goal;
use crate::term::Lit;
use crate::world::{World, other_type};

const ERRORS: [ErrorKind; 5] = [
    ErrorKind::InvalidFacts,
    ErrorKind::NoMatch,
    ErrorKind::MultipleMatch,
    ErrorKind::Arithmetic,
    ErrorKind::InvalidOutput,
];

/// What the two versions of the node are given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Among {
    /// The nodes below agree, so that a difference is listed at the node where it starts.
    SameInputs,
    /// Both get what the old nodes below give. That is no real run, so it serves only for proofs.
    OldInputs,
    AnyInputs,
    /// As with the same inputs, and times on two clocks are not set aside.
    MixedClocks,
}

/// Which cases are asked about.
#[derive(Clone, Copy)]
pub struct Asked<'a> {
    pub space: &'a Space<'a>,
    pub part: &'a Part,
    pub among: Among,
    /// Whether both versions must have their columns, or one must lack them.
    pub has_columns: bool,
    /// Whether the versions must differ, or must both have a verdict and agree on the outputs that both have.
    pub differs: bool,
    /// Cases in these are left out.
    pub listed: &'a [Piece],
    /// If it is given, so are those outside it.
    pub piece: Option<&'a Piece>,
}

/// An example, and what each version made of it.
pub struct Shown<'a> {
    pub example: Example,
    pub runs: [Result<Run<'a>, Error>; 2],
    pub scans: Scans,
}

/// A version's table, on a case or on one item.
pub struct Side<'u> {
    pub one: &'u Use,
    /// With what stops the case before any node.
    failure: Failure,
    has_verdict: Lit,
}

pub type Test<'t> = &'t dyn Fn(&mut Lowering<'_>, &[Side<'_>; 2]) -> Lit;

impl Asked<'_> {
    pub fn goal(&self, lowering: &mut Lowering<'_>) -> Goal {
        self.goal_with(lowering, &|_, _| Lit::TRUE)
    }

    pub fn goal_with(&self, lowering: &mut Lowering<'_>, also: Test<'_>) -> Goal {
        self.in_some_use(lowering, &|lowering, sides| {
            let both = [self.holds(lowering, sides), also(lowering, sides)];
            lowering.terms.all(both)
        })
    }

    fn in_some_use(&self, lowering: &mut Lowering<'_>, test: Test<'_>) -> Goal {
        let mut cases = [0, 1].map(|side| lowering.case(side, true));
        if self.among == Among::OldInputs {
            let shared = self.shared_inputs(lowering, cases);
            cases[1] = lowering.with_nodes_of(cases[1], cases[0], &shared);
        }
        let [old, new] =
            [0, 1].map(|side| lowering.node_with(cases[side], self.space.places[side], &self.part.rules[side]));
        let [our_items, their_items] = [&old, &new].map(|node| {
            let item = |one: &Use| Item { is_there: one.is_there, value: Symbol::NULL, probe: one.probe };
            node.uses.iter().map(item).collect::<Vec<_>>()
        });
        // Equal lists may hold their items in other slots. Where that is not followed, only an example can tell.
        let meetings = lowering.meetings(&our_items, &their_items);
        let mut ways = vec![Lit::of(meetings.is_none())];
        for Meeting { slots, when } in meetings.unwrap_or_default() {
            let uses = [&old.uses[slots[0]], &new.uses[slots[1]]];
            let sides = [0, 1].map(|side| Side::new(lowering, cases[side], uses[side]));
            let all = [when, uses[0].happens, uses[1].happens, test(lowering, &sides)];
            let is_found = lowering.terms.all(all);
            ways.push(lowering.exists(uses[0].probe, is_found));
        }
        let mut all = vec![lowering.terms.any(ways)];
        if matches!(self.among, Among::SameInputs | Among::MixedClocks) {
            all.push(self.has_same_inputs(lowering, cases));
        }
        Goal { condition: lowering.terms.all(all), cases: vec![cases[1]] }
    }

    /// Those in which just one version has its columns.
    pub fn where_one_has_columns(&self, lowering: &mut Lowering<'_>) -> Goal {
        let one_has_them = |lowering: &mut Lowering<'_>, sides: &[Side<'_>; 2]| {
            let [old, new] = sides.each_ref().map(|side| side.has_columns(lowering));
            !lowering.terms.agree(old, new)
        };
        self.in_some_use(lowering, &one_has_them)
    }

    /// Those of the question's cases that both versions decide, with other results.
    pub fn with_other_results(&self, lowering: &mut Lowering<'_>) -> Goal {
        let goal = self.goal(lowering);
        let cases = [0, 1].map(|side| lowering.case(side, true));
        let [old, new] = cases.map(|case| lowering.policy(case));
        let mut ways = Vec::new();
        for result in new.results() {
            let (id, output) = new.names_of(result);
            let Some(before) = old.position(id).filter(|&place| old.nodes[place].decision().is_some()) else {
                continue;
            };
            let [ours, theirs] = [(cases[0], before), (cases[1], result.node)].map(|(case, place)| {
                let verdict = lowering.node(case, place).value.clone();
                lowering.field(&verdict, output)
            });
            ways.push(!lowering.are_identical(&ours, &theirs));
        }
        let all =
            [goal.condition, lowering.terms.any(ways), lowering.completes(cases[0]), lowering.completes(cases[1])];
        Goal { condition: lowering.terms.all(all), ..goal }
    }

    /// The places, in both versions, of the nodes that the old node reads.
    fn shared_inputs(&self, lowering: &Lowering<'_>, cases: [CaseId; 2]) -> Vec<[usize; 2]> {
        let [old, new] = cases.map(|case| lowering.policy(case));
        let read = old.nodes[self.space.places[0]].decision().into_iter().flat_map(nodes_read);
        let mut shared: Vec<_> = read.filter_map(|ours| Some([ours, new.position(&old.nodes[ours].id)?])).collect();
        // Where its outputs are not the same ones, that is a difference of its own.
        shared.retain(|&[ours, theirs]| {
            Type::of_shape(&old.nodes[ours].shape()) == Type::of_shape(&new.nodes[theirs].shape())
        });
        shared
    }

    fn has_same_inputs(&self, lowering: &mut Lowering<'_>, cases: [CaseId; 2]) -> Lit {
        let mut all = Vec::new();
        for places in self.shared_inputs(lowering, cases) {
            let [old, new] = [0, 1].map(|side| lowering.node(cases[side], places[side]));
            // The new version may have put it above this node, where it need not have a verdict.
            let is_same = lowering.are_identical(&old.value, &new.value);
            all.push(lowering.terms.implies(new.has_verdict, is_same));
        }
        lowering.terms.all(all)
    }

    fn holds(&self, lowering: &mut Lowering<'_>, sides: &[Side<'_>; 2]) -> Lit {
        let has_columns = sides.each_ref().map(|side| side.has_columns(lowering));
        let mut all =
            vec![lowering.terms.all(has_columns).is(self.has_columns), self.is_in(lowering, sides, &self.part.region)];
        let is_set_aside =
            |cause: Cause| cause.is_set_aside() && (cause, self.among) != (Cause::Clocks, Among::MixedClocks);
        all.extend(sides.iter().map(|side| !side.failure.by(&mut lowering.terms, is_set_aside)));
        for piece in self.listed.iter().filter(|piece| intersects(&piece.region, &self.part.region)) {
            all.push(!self.is_in_piece(lowering, sides, piece));
        }
        all.extend(self.piece.map(|piece| self.is_in_piece(lowering, sides, piece)));

        let (has_verdicts, agree) =
            (lowering.terms.and(sides[0].has_verdict, sides[1].has_verdict), self.agree(lowering, sides));
        let mut ways = vec![lowering.terms.and(has_verdicts, agree.is(!self.differs))];
        for kind in ERRORS.into_iter().filter(|_| self.differs) {
            let [old, new] = sides.each_ref().map(|side| side.ends(lowering, Ending::Error(kind)));
            ways.push(!lowering.terms.agree(old, new));
        }
        all.push(lowering.terms.any(ways));
        lowering.terms.all(all)
    }

    fn agree(&self, lowering: &mut Lowering<'_>, sides: &[Side<'_>; 2]) -> Lit {
        let [old, new] = self.space.tables.map(|table| &table.verdict);
        let mut all = Vec::new();
        for (output, ours) in old.iter().zip(&sides[0].one.decided.outputs) {
            let Some(place) = new.iter().position(|other| other.name == output.name) else { continue };
            let theirs: &Symbol = &sides[1].one.decided.outputs[place];
            let types = [output, &new[place]].map(|output| Type::of_shape(&output.shape));
            if other_type("", &types[0], &types[1]).is_some() {
                all.extend([ours.is_null, theirs.is_null]);
            } else {
                all.extend([lowering.are_identical(ours, theirs), !has_other_keys(lowering, ours, types.each_ref())]);
            }
        }
        lowering.terms.all(all)
    }

    fn is_in_piece(&self, lowering: &mut Lowering<'_>, sides: &[Side<'_>; 2], piece: &Piece) -> Lit {
        let [old, new] = [0, 1].map(|side| sides[side].ends(lowering, piece.endings[side]));
        let is_inside = if old == Lit::FALSE || new == Lit::FALSE {
            Lit::FALSE
        } else {
            self.is_in(lowering, sides, &piece.region)
        };
        lowering.terms.all([old, new, is_inside])
    }

    fn is_in(&self, lowering: &mut Lowering<'_>, sides: &[Side<'_>; 2], region: &Region) -> Lit {
        let mut all = Vec::new();
        for (at, classes) in region.iter().enumerate() {
            all.push(lowering.is_in_classes(self.column(sides, at), &self.space.dimensions[at].classes, classes));
        }
        lowering.terms.all(all)
    }

    pub fn column<'s>(&self, sides: &'s [Side<'_>; 2], dimension: usize) -> &'s Symbol {
        let of_side =
            |side: usize| Some(&sides[side].one.decided.columns[self.space.dimensions[dimension].columns[side]?]);
        of_side(1).or_else(|| of_side(0)).expect("a dimension is a column of some version")
    }

    /// Runs both versions. It gives the first evaluation of the table that is as the question asks.
    pub fn confirm<'w>(&self, world: &World<'w>, draft: &Draft) -> Option<Shown<'w>> {
        self.run(world, draft, &|scans| {
            let [old, new] = [0, 1].map(|side| self.result(scans, side));
            if self.differs { old != new } else { old == new && old.is_ok() }
        })
    }

    /// The same, whether or not the versions differ on it.
    pub fn run<'w>(&self, world: &World<'w>, draft: &Draft, shows: &dyn Fn(&Scans) -> bool) -> Option<Shown<'w>> {
        let example = world.example(draft);
        let runs = [0, 1].map(|side| Run::new(world.versions[side].policy, &example));
        if !example.overrides.is_empty() && !runs.iter().flatten().any(Run::keeps_invariants) {
            return None;
        }
        let [old, new] = [0, 1].map(|side| match &runs[side] {
            Ok(run) => run.scans(self.space.places[side]).into_iter().map(Ok).collect(),
            Err(refusal) => vec![Err(refusal.kind())],
        });
        let is_asked = |scans: &Scans| {
            let (endings, point) = (self.space.endings(scans), self.space.point(scans));
            let is_in = |piece: &Piece| {
                piece.endings == endings && point.iter().zip(&piece.region).all(|(own, all)| own.is_subset(all))
            };
            !self.listed.iter().any(is_in) && self.piece.is_none_or(is_in) && shows(scans)
        };
        let scans = old.into_iter().zip(new).map(Scans::from).find(is_asked)?;
        Some(Shown { example, runs, scans })
    }

    /// A version's outputs that the other has too, as JSON by name, or else the kind of its error.
    fn result(&self, scans: &Scans, side: usize) -> Result<Vec<(String, String)>, ErrorKind> {
        let mut outputs = written(self.space.tables[side], scans[side].as_ref().map_err(|kind| *kind)?)?;
        outputs.retain(|(name, _)| self.space.tables[1 - side].verdict.iter().any(|other| other.name == *name));
        outputs.sort();
        Ok(outputs)
    }
}

/// Whether a value holds an object that is written with other keys in these two types, though their values be null.
fn has_other_keys(lowering: &mut Lowering<'_>, value: &Symbol, types: [&Type; 2]) -> Lit {
    match types.map(|ty| ty.split().0) {
        [ours, theirs] if ours == theirs => Lit::FALSE,
        [Type::Context(ours), theirs @ Type::Context(their_fields)] => {
            let mut ways = vec![Lit::of(ours.len() != their_fields.len())];
            for (name, ty) in ours.iter() {
                let field = lowering.field(value, name);
                ways.push(theirs.field(name).map_or(Lit::TRUE, |other| has_other_keys(lowering, &field, [ty, other])));
            }
            let any = lowering.terms.any(ways);
            lowering.terms.and(!value.is_null, any)
        }
        [Type::List(ours), Type::List(theirs)] => {
            let items = lowering.items(value);
            let any = lowering.some(&items, |lowering, item| has_other_keys(lowering, item, [ours, theirs]));
            lowering.terms.and(!value.is_null, any)
        }
        _ => Lit::FALSE,
    }
}

pub fn written(table: &Table, scanned: &Scanned) -> Result<Vec<(String, String)>, ErrorKind> {
    let named = table.verdict.iter().zip(&scanned.outcome.as_ref().map_err(Error::kind)?.outputs);
    Ok(named
        .map(|(output, value)| (output.name.clone(), json::written(|out| output.shape.write(value, out))))
        .collect())
}

impl<'u> Side<'u> {
    fn new(lowering: &mut Lowering<'_>, case: CaseId, one: &'u Use) -> Self {
        let mut failure = lowering.start_failure(case);
        let starts = !failure.any(&mut lowering.terms);
        failure.0.extend(one.failure.0.iter().map(|&(when, cause)| (lowering.terms.and(starts, when), cause)));
        Self { one, has_verdict: !failure.any(&mut lowering.terms), failure }
    }

    fn has_columns(&self, lowering: &mut Lowering<'_>) -> Lit {
        let at_the_start = &self.failure.0[..self.failure.0.len() - self.one.failure.0.len()];
        lowering.terms.all(at_the_start.iter().map(|(when, _)| !*when).chain([self.one.decided.has_columns]))
    }

    fn ends(&self, lowering: &mut Lowering<'_>, ending: Ending) -> Lit {
        match ending {
            Ending::Row(place) => {
                lowering.terms.and(self.has_verdict, self.one.decided.row(place).map_or(Lit::FALSE, |row| row.wins))
            }
            Ending::Collected => self.has_verdict,
            Ending::Error(kind) => self.failure.by(&mut lowering.terms, |cause| cause.kind() == kind),
        }
    }
}
