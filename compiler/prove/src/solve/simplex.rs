//! Whether some bounds on variables, and on sums of them, can all hold. It is the simplex method, on exact fractions.
//!
//! Only a plain variable ever has a row. A sum that is not held at a bound is worked out from its parts
//! when it is needed, so the many comparisons that a case meets with room to spare cost no pivots.

use std::collections::BTreeSet;

use crate::term::{Lit, Rational};

/// After this many pivots in one check, they follow Bland's rule, which is slower but always ends.
const FREE_PIVOTS: usize = 60;

/// A number, plus so many of a positive amount that is as small as need be. So `x < 1` is `x <= 1 - tiny`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    pub at: Rational,
    pub tiny: Rational,
}

impl Point {
    pub const ZERO: Self = Self::exactly(Rational::ZERO);

    pub const fn exactly(at: Rational) -> Self {
        Self { at, tiny: Rational::ZERO }
    }

    pub fn add_times(&mut self, other: &Self, factor: &Rational) {
        self.at = &self.at + &(&other.at * factor);
        if !other.tiny.is_zero() {
            self.tiny = &self.tiny + &(&other.tiny * factor);
        }
    }
}

#[derive(Clone)]
pub struct Limit {
    pub point: Point,
    /// `None` for an end of the number's range.
    pub reason: Option<Lit>,
}

/// One of the limits that cannot all hold, and what to multiply it by to see that.
pub struct Culprit {
    pub variable: usize,
    pub is_upper: bool,
    pub reason: Option<Lit>,
    pub multiplier: Rational,
}

/// Sorted by variable.
pub type Row = Vec<(usize, Rational)>;

pub struct Variable {
    value: Point,
    /// The lower, and the upper.
    pub limits: [Option<Limit>; 2],
    /// Empty for a plain variable.
    pub parts: Row,
    /// The sums that it is a part of.
    pub sums: Vec<usize>,
    /// Whether its value follows from the others'. A plain variable then has a row.
    is_basic: bool,
    /// Whether it is a sum whose parts have moved since its value was worked out.
    is_stale: bool,
}

#[derive(Default)]
pub struct Simplex {
    pub variables: Vec<Variable>,
    /// Each gives a basic variable in terms of those that are not.
    rows: Vec<(usize, Row)>,
    /// Those that may be outside their limits.
    suspects: BTreeSet<usize>,
    /// The limits that were replaced, in order.
    replaced: Vec<(usize, bool, Option<Limit>)>,
    /// Steps that have not been paid for yet.
    pub work: usize,
}

impl Simplex {
    /// The parts of a sum must be plain variables.
    pub fn add(&mut self, parts: Row, start: Rational) -> usize {
        let added = self.variables.len();
        parts.iter().for_each(|(part, _)| self.variables[*part].sums.push(added));
        let (value, is_sum) = (Point::exactly(start), !parts.is_empty());
        let limits = [None, None];
        self.variables.push(Variable { value, limits, parts, sums: Vec::new(), is_basic: is_sum, is_stale: is_sum });
        added
    }

    pub fn value(&mut self, variable: usize) -> &Point {
        if self.variables[variable].is_stale {
            let mut value = Point::ZERO;
            for (part, factor) in &self.variables[variable].parts {
                value.add_times(&self.variables[*part].value, factor);
                self.work += 2;
            }
            self.variables[variable].value = value;
            self.variables[variable].is_stale = false;
        }
        &self.variables[variable].value
    }

    pub fn mark(&self) -> usize {
        self.replaced.len()
    }

    pub fn go_back(&mut self, mark: usize) {
        for (variable, is_upper, limit) in self.replaced.drain(mark..).rev() {
            self.variables[variable].limits[usize::from(is_upper)] = limit;
        }
    }

    /// It gives whether the limit is tighter than the last.
    pub fn limit(&mut self, variable: usize, is_upper: bool, limit: &Limit) -> Result<bool, Vec<Culprit>> {
        let is_past = |a: &Point, b: &Point| if is_upper { a < b } else { a > b };
        let limits = &mut self.variables[variable].limits;
        if limits[usize::from(is_upper)].as_ref().is_some_and(|last| !is_past(&limit.point, &last.point)) {
            return Ok(false);
        }
        if let Some(opposite) = limits[usize::from(!is_upper)].as_ref().filter(|end| is_past(&limit.point, &end.point))
        {
            let culprit = |is_upper, reason| Culprit { variable, is_upper, reason, multiplier: Rational::ONE };
            return Err(vec![culprit(is_upper, limit.reason), culprit(!is_upper, opposite.reason)]);
        }
        self.replaced.push((variable, is_upper, limits[usize::from(is_upper)].replace(limit.clone())));
        self.suspects.insert(variable);
        self.work += 4;
        Ok(true)
    }

    /// Moves every variable within its limits. It stops early, and gives false, once it has done `most_work`.
    pub fn check(&mut self, most_work: usize) -> Result<bool, Vec<Culprit>> {
        let mut pivots = 0;
        loop {
            self.move_free_suspects();
            let Some((variable, is_upper, target)) = self.first_stray() else { return Ok(true) };
            self.work += Rational::take_unpaid_steps();
            if self.work > most_work {
                return Ok(false);
            }
            let row = self.row_of(variable);
            let is_blocked_above = |factor: &Rational| factor.is_negative() == is_upper;
            let mut movable = row.iter().filter(|(other, factor)| !self.is_at_limit(*other, is_blocked_above(factor)));
            // A late variable is computed from the early ones, which should keep their plain values.
            let entering = match pivots < FREE_PIVOTS {
                true => movable.max_by_key(|(other, _)| (self.variables[*other].parts.is_empty(), *other)),
                false => movable.next(),
            };
            let Some((entering, factor)) = entering.cloned() else {
                let blocked = row.iter().map(|(other, factor)| self.culprit(*other, is_blocked_above(factor), factor));
                return Err(blocked.chain([self.culprit(variable, is_upper, &Rational::ONE)]).collect());
            };
            let mut shortfall = target.clone();
            shortfall.add_times(&self.variables[variable].value, &(-1).into());
            let mut change = Point::ZERO;
            change.add_times(&shortfall, &(&Rational::ONE / &factor));
            self.shift(entering, &change);
            self.pivot(variable, entering, row, &factor);
            (self.variables[variable].value, self.variables[variable].is_stale) = (target, false);
            pivots += 1;
        }
    }

    pub fn culprit(&self, variable: usize, is_upper: bool, factor: &Rational) -> Culprit {
        let reason = self.variables[variable].limits[usize::from(is_upper)].as_ref().and_then(|limit| limit.reason);
        Culprit { variable, is_upper, reason, multiplier: factor.abs() }
    }

    fn is_at_limit(&self, variable: usize, is_upper: bool) -> bool {
        let Variable { value, limits, .. } = &self.variables[variable];
        limits[usize::from(is_upper)].as_ref().is_some_and(|limit| limit.point == *value)
    }

    /// Which limit it is past, if any.
    fn breach(&mut self, variable: usize) -> Option<(bool, Point)> {
        self.value(variable);
        let Variable { value, limits, .. } = &self.variables[variable];
        match limits {
            [Some(low), _] if *value < low.point => Some((false, low.point.clone())),
            [_, Some(high)] if *value > high.point => Some((true, high.point.clone())),
            _ => None,
        }
    }

    fn move_free_suspects(&mut self) {
        self.work += self.suspects.len();
        let free: Vec<usize> = self.suspects.iter().copied().filter(|&one| !self.variables[one].is_basic).collect();
        for variable in free {
            self.suspects.remove(&variable);
            if let Some((_, mut change)) = self.breach(variable) {
                change.add_times(&self.variables[variable].value, &(-1).into());
                self.shift(variable, &change);
            }
        }
    }

    fn first_stray(&mut self) -> Option<(usize, bool, Point)> {
        while let Some(&variable) = self.suspects.first() {
            self.work += 3;
            if let Some((is_upper, target)) = self.breach(variable) {
                return Some((variable, is_upper, target));
            }
            self.suspects.pop_first();
        }
        None
    }

    /// Of a basic variable.
    fn row_of(&mut self, variable: usize) -> Row {
        let own = [(variable, Rational::ONE)];
        let parts = &self.variables[variable].parts;
        let mut row = Row::new();
        for (part, factor) in if parts.is_empty() { &own[..] } else { parts } {
            let free = [(*part, Rational::ONE)];
            let found = self.rows.iter().find(|(basic, _)| basic == part);
            row = combined(&row, found.map_or(&free[..], |(_, row)| row), factor, &mut self.work);
            self.work += self.rows.len() / 8;
        }
        row
    }

    /// Moves a variable that is not basic, and those that follow from it.
    fn shift(&mut self, variable: usize, change: &Point) {
        let mut moved = vec![variable];
        self.variables[variable].value.add_times(change, &Rational::ONE);
        self.work += self.rows.len() / 2;
        for (basic, row) in &self.rows {
            if let Ok(place) = row.binary_search_by_key(&variable, |(other, _)| *other) {
                self.variables[*basic].value.add_times(change, &row[place].1);
                self.work += 2;
                self.suspects.insert(*basic);
                moved.push(*basic);
            }
        }
        for part in moved {
            for place in 0..self.variables[part].sums.len() {
                let sum = self.variables[part].sums[place];
                let Variable { limits, is_basic, is_stale, .. } = &mut self.variables[sum];
                self.work += 1;
                if *is_basic {
                    *is_stale = true;
                    if limits[0].is_some() || limits[1].is_some() {
                        self.suspects.insert(sum);
                    }
                }
            }
        }
    }

    /// `row` gives the `leaving` variable, and has the `entering` one with this factor.
    fn pivot(&mut self, leaving: usize, entering: usize, mut row: Row, factor: &Rational) {
        self.rows.retain(|(basic, _)| *basic != leaving);
        row.retain(|(other, _)| *other != entering);
        let inverse = &Rational::ONE / factor;
        let solved = combined(&[(leaving, inverse.clone())], &row, &-&inverse, &mut self.work);
        self.work += self.rows.len() / 2;
        for (_, row) in &mut self.rows {
            if let Ok(place) = row.binary_search_by_key(&entering, |(other, _)| *other) {
                let (_, factor) = row.remove(place);
                *row = combined(row, &solved, &factor, &mut self.work);
            }
        }
        if self.variables[entering].parts.is_empty() {
            self.rows.push((entering, solved));
        }
        self.variables[leaving].is_basic = false;
        self.variables[entering].is_basic = true;
        self.suspects.insert(entering);
    }
}

/// `a + factor * b`.
fn combined(a: &[(usize, Rational)], b: &[(usize, Rational)], factor: &Rational, work: &mut usize) -> Row {
    let (mut row, mut at) = (Row::with_capacity(a.len() + b.len()), 0);
    for (variable, own) in b {
        while at < a.len() && a[at].0 < *variable {
            row.push(a[at].clone());
            at += 1;
        }
        let mut sum = own * factor;
        if at < a.len() && a[at].0 == *variable {
            sum = &sum + &a[at].1;
            at += 1;
        }
        *work += 2;
        if !sum.is_zero() {
            row.push((*variable, sum));
        }
    }
    row.extend_from_slice(&a[at..]);
    *work += a.len() / 2;
    row
}
