//! Sets of classes, as sorted runs.

use std::ops::Range;

/// The runs are sorted, not empty and not adjacent, so equal sets are equal values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ClassSet(Vec<Range<u32>>);

impl FromIterator<Range<u32>> for ClassSet {
    fn from_iter<I: IntoIterator<Item = Range<u32>>>(runs: I) -> Self {
        let mut runs: Vec<_> = runs.into_iter().filter(|run| run.start < run.end).collect();
        if runs.len() > 1 {
            runs.sort_unstable_by_key(|run| run.start);
            runs.dedup_by(|next, kept| {
                let joins = next.start <= kept.end;
                if joins {
                    kept.end = kept.end.max(next.end);
                }
                joins
            });
        }
        Self(runs)
    }
}

impl ClassSet {
    pub fn of_run(run: Range<u32>) -> Self {
        std::iter::once(run).collect()
    }

    pub fn only(class: u32) -> Self {
        Self::of_run(class..class + 1)
    }

    pub fn runs(&self) -> &[Range<u32>] {
        &self.0
    }

    pub fn classes(&self) -> impl Iterator<Item = u32> + Clone {
        self.0.iter().cloned().flatten()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The least run that holds every class.
    pub fn hull(&self) -> Range<u32> {
        match &self.0[..] {
            [] => 0..0,
            [only] => only.start..only.end,
            [first, .., last] => first.start..last.end,
        }
    }

    pub fn contains(&self, class: u32) -> bool {
        self.0.iter().any(|run| run.start <= class && class < run.end)
    }

    /// The runs that both sets have.
    fn common<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Range<u32>> {
        let (mut ours, mut theirs) = (&self.0[..], &other.0[..]);
        std::iter::from_fn(move || {
            while let ([a, rest_of_ours @ ..], [b, rest_of_theirs @ ..]) = (ours, theirs) {
                if a.end <= b.end {
                    ours = rest_of_ours
                } else {
                    theirs = rest_of_theirs
                }
                if a.start < b.end && b.start < a.end {
                    return Some(a.start.max(b.start)..a.end.min(b.end));
                }
            }
            None
        })
    }

    // The analysis spends its time in the next two, often unoptimised, so one run has a short cut.
    pub fn intersects(&self, other: &Self) -> bool {
        match (self.0.as_slice(), other.0.as_slice()) {
            ([a], [b]) => a.start < b.end && b.start < a.end,
            _ => self.common(other).next().is_some(),
        }
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        match (self.0.as_slice(), other.0.as_slice()) {
            ([a], [b]) => b.start <= a.start && a.end <= b.end,
            _ => self.common(other).eq(self.0.iter().cloned()),
        }
    }

    pub fn intersection(&self, other: &Self) -> Self {
        Self(self.common(other).collect())
    }

    pub fn difference(&self, other: &Self) -> Self {
        let starts = std::iter::once(0).chain(other.0.iter().map(|run| run.end));
        let ends = other.0.iter().map(|run| run.start).chain([u32::MAX]);
        self.intersection(&starts.zip(ends).map(|(start, end)| start..end).collect())
    }

    pub fn union<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        sets.into_iter().flat_map(|set| set.0.iter().cloned()).collect()
    }
}
