//! Listing the pieces in which two versions of one table give different results.

use spine_core::feel::expr::Type;
use spine_core::feel::survey;
use spine_core::index::ClassSet;
use spine_core::index::cover::{OutOfSteps, Steps};
use spine_core::value::Value;

use super::boxes::{Boxes, Part};
use super::piece::{Ending, Piece};
use super::question::{Among, Asked, Shown, Side};
use super::space::Space;
use super::{Change, Diff, MOST_CHANGES, clocks, plain, tell};
use crate::example::Draft;
use crate::lower::Lowering;
use crate::search::{Answer, Doubt, Question, Search};

/// A pair of rules that wins in more pieces than this is described by its cells alone.
const MOST_PIECES: usize = 8;
/// After this many pieces that are neither shown nor ruled out, the search gives up.
const MOST_DOUBTS: usize = 6;
/// The first so many changes of a table get closer words and a better example, which take searches of their own.
const MOST_REFINED: usize = 12;
const STEPS_FOR_A_RULE: usize = 20_000;

struct Comparison<'s, 'a> {
    search: &'s mut Search<'a>,
    space: &'s Space<'s>,
    among: Among,
    /// Whether its classes can show that a part has no more changes.
    has_plain_rows: bool,
    steps: Steps,
    /// One for each change.
    pieces: Vec<Piece>,
    changes: Vec<Change>,
}

/// Why a list of changes stops short.
enum Stop {
    TooMany,
    Doubt(Doubt),
}

pub fn compare(search: &mut Search<'_>, space: &Space<'_>, diff: &mut Diff) {
    let name = &search.world.versions[1].policy.nodes[space.places[1]].id;
    (search.effort.watch)(&format!("the changes to `{name}`"));
    let mut steps = search.effort.share(1);
    steps.0 += STEPS_FOR_A_RULE * space.areas[1].len();
    let has_plain_rows = plain::applies(space);
    let mut comparison = Comparison {
        search,
        space,
        among: Among::SameInputs,
        has_plain_rows,
        steps,
        pieces: Vec::new(),
        changes: Vec::new(),
    };
    match comparison.list().and_then(|()| comparison.list_hidden(diff)) {
        Ok(()) => comparison.show_other_outputs(),
        Err(Stop::TooMany) => diff.unproven.push(format!("`{name}` has more changes than these {MOST_CHANGES}")),
        Err(Stop::Doubt(doubt)) => {
            diff.unproven.push(format!(
                "`{name}` may have other changes: {}. To find out, {}",
                doubt.cause(),
                doubt.help()
            ));
        }
    }
    diff.changes.extend(tell::merged(space, comparison.pieces.into_iter().zip(comparison.changes)));
}

impl<'s, 'a> Comparison<'s, 'a> {
    /// About the cases of a part in which both versions have their columns, and differ.
    fn asked<'p>(&self, part: &'p Part) -> Asked<'p>
    where
        's: 'p,
    {
        Asked { space: self.space, part, among: self.among, has_columns: true, differs: true, listed: &[], piece: None }
    }

    /// Where none was found, a change may be hidden by one below it, or may need times on two clocks.
    fn list_hidden(&mut self, so_far: &Diff) -> Result<(), Stop> {
        if !self.changes.is_empty() {
            return Ok(());
        }
        if !so_far.changes.is_empty() && !self.agree_on_the_old_inputs() {
            self.among = Among::AnyInputs;
            self.list()?;
        } else if so_far.is_equivalent() && self.space.tables.into_iter().any(clocks::may_be_mixed) {
            self.among = Among::MixedClocks;
            self.list()?;
        }
        Ok(())
    }

    fn agree_on_the_old_inputs(&mut self) -> bool {
        let whole = self.whole();
        [true, false].into_iter().all(|has_columns| {
            let asked = Asked { among: Among::OldInputs, has_columns, ..self.asked(&whole) };
            self.search.rules_out(&|lowering| asked.goal(lowering), &mut self.search.effort.share(4))
        })
    }

    fn list(&mut self) -> Result<(), Stop> {
        // A table on its own may take other facts, though it reads them alike.
        if !self.space.has_same_columns || self.search.world.policy().lone_table().is_some() {
            let (region, rules) = (self.space.everything(), self.space.precedence.clone());
            if !self.stop_alike() {
                self.list_in(&Part { region, rules }, false)?;
            }
        }
        let mut boxes = Boxes::new(self.space);
        while let Some(part) = boxes.next(&mut self.steps).map_err(|OutOfSteps| Stop::Doubt(Doubt::OUT_OF_STEPS))? {
            self.list_in(&part, true)?;
        }
        Ok(())
    }

    /// Whether it is quickly seen that where one version has no columns, the other fails in the same way.
    fn stop_alike(&mut self) -> bool {
        let part = Part { region: self.space.everything(), rules: Default::default() };
        let asked = Asked { has_columns: false, ..self.asked(&part) };
        // With no rules, a version that has its columns ends in a gap or its default, which proves nothing.
        let one_has_columns = |lowering: &mut Lowering<'_>| asked.where_one_has_columns(lowering);
        self.search.rules_out(&one_has_columns, &mut self.steps)
            && self.search.rules_out(&|lowering| asked.goal(lowering), &mut self.steps)
    }

    fn list_in(&mut self, part: &Part, has_columns: bool) -> Result<(), Stop> {
        let (world, space) = (self.search.world, self.space);
        while self.changes.len() < MOST_CHANGES {
            if has_columns && self.has_plain_rows && plain::is_all_listed(space, part, &self.pieces, &mut self.steps) {
                return Ok(());
            }
            let listed = self.pieces.clone();
            let asked = Asked { has_columns, listed: &listed, ..self.asked(part) };
            let question = Question {
                goal: &|lowering| asked.goal(lowering),
                confirm: &|drafts| asked.confirm(world, &drafts[0]),
            };
            match self.ask(&question) {
                Answer::Never => return Ok(()),
                Answer::Found(drafts, shown) => {
                    let piece = space.piece(&shown.scans, &listed);
                    let change = self.change(Asked { piece: Some(&piece), ..asked }, drafts, shown);
                    self.add(piece, change);
                }
                Answer::Open(doubt) => {
                    let doubts = self.changes.iter().filter(|change| change.example.is_none()).count();
                    let guess = doubt.guess.as_ref().and_then(|drafts| asked.run(world, &drafts[0], &|_| true));
                    let Some(guess) = guess.filter(|_| doubts < MOST_DOUBTS && self.steps.0 > 0) else {
                        return Err(Stop::Doubt(doubt));
                    };
                    self.add(space.piece(&guess.scans, &listed), tell::doubtful(space, &guess, &doubt));
                }
            }
        }
        Err(Stop::TooMany)
    }

    /// A table's first example matters most to a reader, so the search for it goes on where steps run out.
    fn ask(&mut self, question: &Question<'_, Shown<'a>>) -> Answer<Shown<'a>> {
        let mut share = Steps(self.steps.0.min(self.search.effort.share(2).0));
        self.steps.0 -= share.0;
        let answer = self.search.ask(question, &mut share);
        self.steps.0 += share.0;
        if matches!(answer, Answer::Open(_)) && share.0 == 0 && self.changes.is_empty() {
            let steps = &mut Steps(self.search.effort.share(1).0.saturating_mul(2));
            if let Some((drafts, shown)) = self.search.example(question, steps) {
                return Answer::Found(drafts, shown);
            }
        }
        answer
    }

    fn add(&mut self, mut piece: Piece, mut change: Change) {
        let is_alike = |other: &Piece| (other.endings, &other.within) == (piece.endings, &piece.within);
        let alike = self.pieces.iter().filter(|other| is_alike(other)).count();
        let has_rows = piece.endings.iter().all(|ending| matches!(ending, Ending::Row(_)));
        let may_count = alike == 0 && self.has_plain_rows && has_rows;
        let steps = &mut self.search.effort.share(50);
        if alike >= MOST_PIECES || may_count && plain::is_one_of_many(self.space, &piece, MOST_PIECES, steps) {
            let mut kept = self.pieces.iter().map(|other| !is_alike(other)).collect::<Vec<_>>().into_iter();
            self.changes.retain(|_| kept.next().unwrap_or(true));
            self.pieces.retain(|other| !is_alike(other));
            (change.is_partial, change.region) = (true, Vec::new());
            piece.region = piece.within.clone();
        }
        self.pieces.push(piece);
        self.changes.push(change);
    }

    /// `asked` is about the example's own piece.
    fn change(&mut self, asked: Asked<'_>, drafts: Vec<Draft>, shown: Shown<'a>) -> Change {
        let is_refined = self.changes.len() < MOST_REFINED;
        let is_alone = self.search.world.policy().lone_table().is_some();
        let shown = if is_refined && !(is_alone && self.space.is_plain) {
            self.best_example(asked, drafts, shown)
        } else {
            shown
        };
        let mut change = tell::change(self.space, &shown);
        if is_refined && !self.space.is_plain {
            change.region = self.narrowed(asked, &shown);
        }
        if self.space.is_plain && self.space.endings(&shown.scans).contains(&Ending::Collected) {
            // Rules that both versions have may outweigh the edit, as in a greatest value.
            let (whole, same) = (self.whole(), Asked { differs: false, ..asked });
            let same = Asked { part: &whole, ..same };
            change.is_partial = !self.search.rules_out(&|lowering| same.goal(lowering), &mut self.steps);
        }
        change
    }

    fn whole(&self) -> Part {
        Part { region: self.space.everything(), rules: self.space.precedence.clone() }
    }

    /// A plain one, in which the workflow's results differ if they can.
    fn best_example(&mut self, asked: Asked<'_>, drafts: Vec<Draft>, shown: Shown<'a>) -> Shown<'a> {
        let world = self.search.world;
        let any = |drafts: &[Draft]| asked.confirm(world, &drafts[0]);
        let telling = |drafts: &[Draft]| any(drafts).filter(tell::has_other_results);
        let goal = |lowering: &mut Lowering<'_>| asked.with_other_results(lowering);
        let better = match tell::has_other_results(&shown) {
            true => telling(&drafts).map(|shown| (drafts.clone(), shown)),
            false if world.policy().lone_table().is_some() => None,
            false => {
                self.search.example(&Question { goal: &goal, confirm: &telling }, &mut self.search.effort.share(12))
            }
        };
        match better {
            Some((drafts, shown)) => self.search.polished(drafts, shown, &telling).1,
            None => self.search.polished(drafts, shown, &any).1,
        }
    }

    /// A cell for each column that has the example's value wherever the versions differ in the piece.
    fn narrowed(&mut self, asked: Asked<'_>, shown: &Shown<'_>) -> Vec<(String, String)> {
        let (mut cells, whole) = (Vec::new(), self.whole());
        let asked = Asked { part: &whole, listed: &[], ..asked };
        for (at, dimension) in self.space.dimensions.iter().enumerate() {
            let ([Some(_), Some(column)], Some(value)) = (dimension.columns, self.space.value(&shown.scans, at)) else {
                continue;
            };
            let column = &self.space.tables[1].columns[column];
            let is_a_count = column.ty == Type::Number && survey::is_whole(&column.formula.set);
            let is_whole_range = asked.piece.is_some_and(|piece| piece.region[at] == dimension.classes.all());
            let has_choice = column.formula.set.members().is_none_or(|all| all.len() > 1);
            if column.is_hidden
                || !is_whole_range
                || !has_choice
                || !(is_a_count || matches!(value, Value::Boolean(_) | Value::String(_)))
            {
                continue;
            }
            let is_other = |lowering: &mut Lowering<'_>, sides: &[Side<'_>; 2]| {
                !lowering.is_literal(asked.column(sides, at), value)
            };
            if self
                .search
                .rules_out(&|lowering| asked.goal_with(lowering, &is_other), &mut self.search.effort.share(200))
            {
                cells.push((dimension.name.clone(), value.to_string()));
            }
        }
        cells
    }

    /// Where the outputs are not the same ones, every verdict differs. One example shows that.
    fn show_other_outputs(&mut self) {
        let [old, new] = self
            .space
            .tables
            .map(|table| table.verdict.iter().map(|output| &output.name).collect::<std::collections::BTreeSet<_>>());
        if old == new || !self.changes.is_empty() {
            return;
        }
        let (world, part) = (self.search.world, self.whole());
        let asked = Asked { differs: false, ..self.asked(&part) };
        let question =
            Question { goal: &|lowering| asked.goal(lowering), confirm: &|drafts| asked.confirm(world, &drafts[0]) };
        if let Answer::Found(_, shown) = self.search.ask(&question, &mut self.steps) {
            let everything: Vec<ClassSet> = self.space.everything();
            let piece =
                Piece { endings: self.space.endings(&shown.scans), region: everything.clone(), within: everything };
            self.add(piece, tell::change(self.space, &shown));
        }
    }
}
