//! What a table's evaluation is lent by a pass, and tells it: the budget, and the values of its columns.

#![allow(missing_docs)]

use spine_core::budget::Budget;

pub struct Trace<'a> {
    budget: &'a Budget,
    /// Where the columns go, if a record is being written.
    columns: Option<&'a mut Columns>,
    /// The bytes of the strings in them so far.
    pub(super) text_bytes: usize,
    /// How many of those the record has room for.
    room: usize,
    /// Shared columns count only once, with the first item.
    is_first: bool,
}

/// Each is a JSON object.
#[derive(Default)]
pub(super) struct Columns {
    pub own: String,
    /// Those that are the same for each item of a `for_each`. It is empty if there are none.
    pub shared: String,
}

#[inline]
pub fn text_length<'a>(text: impl Into<Option<&'a str>>) -> usize {
    text.into().map_or(0, str::len)
}

impl<'a> Trace<'a> {
    #[inline]
    pub(super) fn new(budget: &'a Budget, columns: Option<&'a mut Columns>, room: usize, is_first: bool) -> Self {
        Self { budget, columns, text_bytes: 0, room, is_first }
    }

    /// For a node that is evaluated outside any run.
    #[inline]
    pub fn off(budget: &'a Budget) -> Self {
        Self::new(budget, None, 0, false)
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
        if self.text_bytes > self.room { None } else { self.columns.as_deref_mut() }
    }
}
