//! What a table's evaluation is lent by a pass, and tells it: the budget, and the values of its columns.

#![allow(missing_docs)]

use spine_core::budget::Budget;

use crate::Error;

pub struct Trace<'a> {
    budget: &'a Budget,
    /// Set if a record is being written.
    columns: Option<&'a mut Columns>,
    /// The bytes of the strings in them so far.
    pub(super) text_bytes: usize,
    /// Shared columns count only once, with the first item.
    is_first: bool,
    /// The first of the table's own invariants that its verdict breaks.
    pub(super) broken: Option<Error>,
}

/// The columns of a table's entry, as JSON objects.
pub(super) struct Columns {
    pub own: String,
    /// Those that are the same for each item of a `for_each`. It is empty if there are none.
    pub shared: String,
    /// How many bytes the record still has room for.
    pub room: usize,
}

#[inline]
pub fn text_length<'a>(text: impl Into<Option<&'a str>>) -> usize {
    text.into().map_or(0, str::len)
}

impl<'a> Trace<'a> {
    #[inline]
    pub(super) fn new(budget: &'a Budget, columns: Option<&'a mut Columns>, is_first: bool) -> Self {
        Self { budget, columns, text_bytes: 0, is_first, broken: None }
    }

    /// Evaluates a node's table outside any pass.
    #[inline]
    pub fn alone<T>(budget: &'a Budget, run: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        let mut trace = Self::new(budget, None, false);
        let verdict = run(&mut trace);
        trace.broken.map_or(verdict, Err)
    }

    /// The table still gives its verdict, which only the workflow's invariants see.
    #[cold]
    pub fn break_invariant(&mut self, error: Error) {
        self.broken.get_or_insert(error);
    }

    #[inline]
    pub fn budget(&self) -> &'a Budget {
        self.budget
    }

    /// `lengths` are those of the strings among them.
    #[inline]
    pub fn columns(&mut self, lengths: &[usize], write: impl FnOnce(&mut String)) {
        if let Some(columns) = self.room_for(lengths) {
            columns.own.clear();
            write(&mut columns.own);
        }
    }

    #[inline]
    pub fn shared_columns(&mut self, lengths: &[usize], write: impl FnOnce(&mut String)) {
        if self.is_first
            && let Some(columns) = self.room_for(lengths)
        {
            write(&mut columns.shared);
        }
    }

    /// Strings that cannot fit are not written, since many columns may each hold the same large one.
    #[inline]
    fn room_for(&mut self, lengths: &[usize]) -> Option<&mut Columns> {
        self.text_bytes += lengths.iter().sum::<usize>();
        self.columns.as_deref_mut().filter(|columns| self.text_bytes <= columns.room)
    }
}
