//! Dates on which a constant has no value yet.

use spine_core::diagnostic::{Code, Diagnostic};
use spine_core::domain::Set;
use spine_core::error::ErrorKind;
use spine_core::library::{AsOf, Constant, Dated};
use spine_core::table::Formula;
use spine_core::value::Value;
use spine_core::{Date, date};

use super::{Lint, unproven};
use crate::example::{Draft, Scanned};
use crate::lower::{Cause, Lowering, Use};
use crate::search::{Answer, Doubt, Goal, Question, Search};

/// A date whose bounds let it be before the first value of a constant.
struct Early<'a> {
    date: &'a Formula,
    constant: &'a Constant,
    first: Date,
}

impl<'a> Early<'a> {
    fn of(dated: Option<&'a Dated>) -> Option<Self> {
        let date = dated?.day.formula()?;
        let Set::Ordered(days) = &date.set else { return None };
        let (constant, _) = dated?.last_day_without_a_value(days)?;
        Some(Self { date, constant, first: constant.first_day()? })
    }

    fn message(&self) -> String {
        format!("`{}` has no value before {}", self.constant.name, self.first)
    }

    fn gap(&self, day: Value) -> Diagnostic {
        let help = format!(
            "give it an earlier value, or refuse such dates:\n  as_of: {{expression: {}, range: '>= date(\"{}\")'}}",
            self.date.text, self.first
        );
        let mut finding = Diagnostic::new(Code::Gap, self.date.span, self.message(), help)
            .label("this date may be earlier")
            .related(self.constant.span, "its values are here");
        finding.example.push((AsOf::NAME.to_owned(), day));
        finding
    }

    fn doubt(&self, doubt: &Doubt) -> Diagnostic {
        unproven(self.date.span, self.message(), doubt).label("this date may be earlier")
    }
}

impl Lint<'_, '_> {
    pub(super) fn may_be_undated(&self) -> bool {
        Early::of(self.table.dated.as_ref()).is_some()
    }

    pub(super) fn undated(&mut self, found: &mut Vec<Diagnostic>) {
        let Some(early) = Early::of(self.table.dated.as_ref()) else { return };
        let holds = |lowering: &mut Lowering<'_>, one: &Use| {
            one.failure.by(&mut lowering.terms, |cause| cause == Cause::Undated)
        };
        let shows = |scanned: &Scanned| {
            let is_gap = scanned.matching.as_ref().is_some_and(Vec::is_empty) && self.table.default.is_none();
            !is_gap && scanned.outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::NoMatch)
        };
        match self.find(&holds, &shows) {
            Answer::Never => {}
            Answer::Found(drafts, shown) => {
                let (example, mut scanned) = self.polished(drafts, shown, &shows);
                let mut finding = early.gap(scanned.columns.pop().flatten().into());
                finding.more = example.more();
                finding.facts = Some(example.facts);
                found.push(finding);
            }
            Answer::Open(doubt) => found.push(early.doubt(&doubt)),
        }
    }
}

/// For what the workflow's own conditions and invariants read.
pub fn of_workflow(search: &mut Search<'_>) -> Option<Diagnostic> {
    let (world, dated) = (search.world, search.world.policy().dated.as_ref()?);
    let early = Early::of(Some(dated))?;
    let goal = |lowering: &mut Lowering<'_>| {
        let case = lowering.case(0, false);
        let (day, failure) = lowering.over_inputs(case, &early.date.expr);
        let (number, is_inside) = (lowering.number(&day), lowering.is_in(&day, &early.date.set));
        let is_early = lowering.terms.below(number, &date::to_days(early.first).into(), true);
        let all = [!failure.any(&mut lowering.terms), is_inside, is_early];
        Goal { condition: lowering.terms.all(all), cases: vec![case] }
    };
    let confirm = |drafts: &[Draft]| dated.day_of(&drafts[0].values).filter(|day| *day < early.first);
    match search.ask(&Question { goal: &goal, confirm: &confirm }, &mut search.effort.share(1)) {
        Answer::Never => None,
        Answer::Found(drafts, day) => {
            let mut finding = early.gap(day.into());
            finding.facts = Some(world.example(&drafts[0]).facts);
            Some(finding)
        }
        Answer::Open(doubt) => Some(early.doubt(&doubt)),
    }
}
