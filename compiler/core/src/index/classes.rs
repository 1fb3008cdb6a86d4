//! Cutting a domain into the classes that its cells can tell apart.

use std::collections::HashMap;
use std::sync::Arc;

use super::ClassSet;
use crate::domain::{Cut, Interval, Ordered, Set};
use crate::feel::cell::Cell;
use crate::feel::syntax::{Comparison, Test};
use crate::temporal::Clock;
use crate::value::Value;
use crate::{Decimal, text};

#[derive(Debug)]
pub struct Classes {
    pub layout: Layout,
    /// A member of each class. Null, if it can occur, is a class of its own and the last.
    pub samples: Vec<Value>,
}

#[derive(Debug)]
pub enum Layout {
    /// A value's class is the number of cuts below it. `places` are the samples as numbers.
    Ordered { set: Ordered, cuts: Vec<Cut>, places: Vec<Decimal> },
    /// One class for each value. If the set is open, one more holds every other string.
    Listed { classes: HashMap<Value, u32>, is_open: bool },
    /// For open strings that are tested with `<`: each class starts at its sample.
    Alphabetical,
}

impl Classes {
    pub fn new<'a>(set: &Set, nullable: bool, cells: impl Iterator<Item = &'a Cell> + Clone) -> Self {
        let ends = cells.clone().flat_map(|cell| &cell.tests).flat_map(Test::ends).filter(|(_, end)| !end.is_null());
        let mut classes = match set {
            Set::Ordered(set) => {
                Self::ordered(set, cells.flat_map(Cell::intervals).flat_map(|part| [part.low, part.high]).collect())
            }
            Set::Listed(values) => Self::listed(values.to_vec(), false),
            Set::Open => {
                let mut words: Vec<&str> = ends.clone().filter_map(|(_, end)| end.as_str()).collect();
                words.sort_unstable();
                words.dedup();
                if ends.clone().any(|(comparison, _)| comparison.is_ordering()) {
                    Self::alphabetical(&words)
                } else {
                    Self::listed(words.into_iter().map(Value::from).collect(), true)
                }
            }
        };
        classes.samples.extend(nullable.then_some(Value::Null));
        classes
    }

    fn ordered(set: &Ordered, mut candidates: Vec<Cut>) -> Self {
        candidates.push(Interval::ALL.high);
        candidates.sort_unstable();
        candidates.dedup();
        let (mut cuts, mut samples, mut low) = (Vec::new(), Vec::new(), Interval::ALL.low);
        for high in candidates {
            // A stretch with no member joins the class below it.
            if let Some(sample) = set.sample(Interval { low, high }) {
                cuts.extend((!samples.is_empty()).then_some(low));
                samples.push(sample);
            }
            low = high;
        }
        let places = samples.iter().filter_map(Value::ordinal).collect();
        Self { layout: Layout::Ordered { set: set.clone(), cuts, places }, samples }
    }

    fn listed(mut samples: Vec<Value>, is_open: bool) -> Self {
        let classes: HashMap<Value, u32> = samples.iter().cloned().zip(0..).collect();
        let others = std::iter::once("other".to_owned()).chain((2..).map(|number| format!("other {number}")));
        samples.extend(
            others
                .map(|word| Value::from(word.as_str()))
                .find(|other| !classes.contains_key(other))
                .filter(|_| is_open),
        );
        Self { layout: Layout::Listed { classes, is_open }, samples }
    }

    fn alphabetical(words: &[&str]) -> Self {
        // The least string above a word is that word and a NUL.
        let mut starts: Vec<Arc<str>> =
            words.iter().flat_map(|&word| [word.into(), format!("{word}\0").into()]).chain(["".into()]).collect();
        starts.sort_unstable();
        starts.dedup();
        Self { layout: Layout::Alphabetical, samples: starts.into_iter().map(Value::String).collect() }
    }

    pub fn count(&self) -> u32 {
        self.samples.len() as u32
    }

    pub fn all(&self) -> ClassSet {
        ClassSet::of_run(0..self.count())
    }

    pub fn null(&self) -> Option<u32> {
        self.samples.last()?.is_null().then(|| self.count() - 1)
    }

    /// The samples of the classes other than null.
    pub fn definite(&self) -> &[Value] {
        &self.samples[..self.null().unwrap_or(self.count()) as usize]
    }

    /// The plain way to find a value's class. Evaluation has a faster one.
    pub fn class_of(&self, value: &Value) -> u32 {
        match (&self.layout, value.ordinal()) {
            _ if value.is_null() => self.count() - 1,
            (Layout::Ordered { cuts, .. }, Some(place)) => super::keys::search_exactly(place, cuts) as u32,
            (Layout::Listed { classes, .. }, _) => classes.get(value).copied().unwrap_or(classes.len() as u32),
            _ => self.definite().partition_point(|start| start.as_str() <= value.as_str()).saturating_sub(1) as u32,
        }
    }

    pub fn accepted_by(&self, cell: &Cell) -> ClassSet {
        let only_lists = || cell.tests.iter().all(|test| matches!(test, Test::Compare(Comparison::Equal, _)));
        let null = self.null().filter(|_| cell.accepts(&Value::Null)).map(|class| class..class + 1);
        match &self.layout {
            Layout::Ordered { places, .. } => {
                let below = |cut: Cut| places.partition_point(|&place| !cut.is_below(place)) as u32;
                cell.intervals().into_iter().map(|part| below(part.low)..below(part.high)).chain(null).collect()
            }
            Layout::Listed { classes, .. } if only_lists() => {
                let listed = cell.tests.iter().flat_map(Test::ends).filter_map(|(_, end)| classes.get(end));
                let listed: ClassSet = listed.map(|&class| class..class + 1).collect();
                let accepted = if cell.negated {
                    ClassSet::of_run(0..self.definite().len() as u32).difference(&listed)
                } else {
                    listed
                };
                accepted.runs().iter().cloned().chain(null).collect()
            }
            _ => (0..)
                .zip(&self.samples)
                .filter(|(_, sample)| cell.accepts(sample))
                .map(|(class, _)| class..class + 1)
                .collect(),
        }
    }

    /// The class of a value that may be outside the domain.
    pub fn find(&self, value: &Value) -> Option<u32> {
        match &self.layout {
            _ if value.is_null() => self.null(),
            Layout::Ordered { set, .. } if !value.ordinal().is_some_and(|place| set.contains(place)) => None,
            Layout::Listed { classes, is_open: false } => classes.get(value).copied(),
            _ => Some(self.class_of(value)),
        }
    }

    /// The classes that may hold a member of the set, or null.
    pub fn touching(&self, set: &Set, or_null: bool) -> ClassSet {
        let (all, null) = (0..self.definite().len() as u32, self.null().filter(|_| or_null));
        let touched: Vec<u32> = match (&self.layout, set) {
            (Layout::Ordered { set: own, cuts, .. }, Set::Ordered(_)) => {
                let Set::Ordered(common) = Set::Ordered(own.clone()).intersect(set) else { return self.all() };
                all.filter(|&class| common.sample(stretch(cuts, &(class..class + 1))).is_some()).collect()
            }
            (Layout::Listed { .. } | Layout::Alphabetical, Set::Listed(values)) => {
                values.iter().filter_map(|value| self.find(value)).collect()
            }
            _ => all.collect(),
        };
        touched.into_iter().chain(null).map(|class| class..class + 1).collect()
    }

    /// The classes with a member of `domain` that may pass any cell or, if not `passes`, fail it.
    pub fn meeting(&self, domain: &Set, cell: &Cell, passes: bool) -> ClassSet {
        let wanted = Cell { negated: cell.negated == passes, ..cell.clone() };
        let listed = |test: &Test<Value>| match test {
            Test::Compare(Comparison::Equal, value) if !wanted.negated => Some(value.clone()),
            _ => None,
        };
        let members = match domain {
            Set::Ordered(domain) => Set::Ordered(domain.restrict(wanted.intervals())),
            Set::Listed(values) => Set::Listed(values.iter().filter(|value| wanted.accepts(value)).cloned().collect()),
            Set::Open => wanted.tests.iter().map(listed).collect::<Option<_>>().map_or(Set::Open, Set::Listed),
        };
        self.touching(&members, cell.accepts(&Value::Null) == passes)
    }

    /// The members, other than null, of some classes of an ordered domain.
    pub fn members(&self, classes: &ClassSet) -> Option<Ordered> {
        let Layout::Ordered { set, cuts, .. } = &self.layout else { return None };
        let definite = classes.intersection(&ClassSet::of_run(0..self.definite().len() as u32));
        Some(set.restrict(definite.runs().iter().map(|run| stretch(cuts, run))))
    }

    /// The stretch of an ordered domain that a run of classes covers.
    pub fn interval(&self, run: &std::ops::Range<u32>) -> Option<Interval> {
        let Layout::Ordered { set, cuts, .. } = &self.layout else { return None };
        let cut = |class: u32| cuts.get((class as usize).checked_sub(1)?).copied();
        let hull = set.restrict([stretch(cuts, run)]).hull()?;
        // Between two values of a computed column there may be holes that no person wrote.
        let low = if run.start == 0 && set.is_end(hull.low) { Interval::ALL.low } else { hull.low };
        let high = if cut(run.end).is_none() && set.is_end(hull.high) { Interval::ALL.high } else { hull.high };
        Some(Interval { low, high })
    }

    /// A FEEL cell that accepts just these classes.
    pub fn describe(&self, classes: &ClassSet) -> String {
        self.describe_on(None, classes)
    }

    /// The same with its times written on a clock, where the domain has none of its own.
    pub fn describe_on(&self, clock: Option<Clock>, classes: &ClassSet) -> String {
        let definite = ClassSet::of_run(0..self.definite().len() as u32);
        let samples =
            |set: ClassSet| set.classes().map(|class| self.samples[class as usize].to_string()).collect::<Vec<_>>();
        let runs = classes.intersection(&definite);
        let mut tests: Vec<String> = match &self.layout {
            _ if *classes == self.all() => return "-".to_owned(),
            _ if *classes == definite => return "not(null)".to_owned(),
            Layout::Listed { is_open: true, .. } if classes.contains(definite.hull().end - 1) => {
                return format!("not({})", text::list(samples(self.all().difference(classes))));
            }
            Layout::Listed { .. } => samples(runs),
            Layout::Ordered { set, .. } => {
                let set = Ordered { clock: set.clock.or(clock), ..set.clone() };
                runs.runs().iter().filter_map(|run| Some(set.describe(self.interval(run)?))).collect()
            }
            Layout::Alphabetical => runs.runs().iter().map(|run| self.describe_strings(run)).collect(),
        };
        tests.extend(self.null().filter(|&null| classes.contains(null)).map(|_| "null".to_owned()));
        text::list(tests)
    }

    fn describe_strings(&self, run: &std::ops::Range<u32>) -> String {
        let bound = |class: u32| {
            let start = self.definite().get(class as usize)?.as_str()?;
            Some(start.strip_suffix('\0').map_or((Value::from(start), false), |word| (word.into(), true)))
        };
        let (low, is_after) = bound(run.start).unwrap_or((Value::Null, false));
        match bound(run.end) {
            Some((high, includes)) => {
                format!("{}{low}..{high}{}", if is_after { '(' } else { '[' }, if includes { ']' } else { ')' })
            }
            None => format!("{} {low}", if is_after { ">" } else { ">=" }),
        }
    }
}

fn stretch(cuts: &[Cut], run: &std::ops::Range<u32>) -> Interval {
    let cut = |class: u32| cuts.get((class as usize).checked_sub(1)?).copied();
    Interval { low: cut(run.start).unwrap_or(Interval::ALL.low), high: cut(run.end).unwrap_or(Interval::ALL.high) }
}
