//! What the parser leaves to whoever knows the names in scope.
//!
//! Spine's FEEL needs no scope, because a name such as `Pre-bureau risk` is in backticks. The
//! standard's can be read only by knowing which names there are. Each default here is Spine's.

use super::Problem;
use super::scan::Scanner;
use super::syntax::{Name, Syntax};

/// What a name is, other than a variable or a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Field,
    Key,
    /// A loop's variable.
    Item,
    Parameter,
    /// What follows `instance of`.
    Type,
}

/// What comes into scope.
pub enum Bound<'a> {
    Key(&'a Name),
    Variable(&'a Name),
    /// The fields of a filter's item.
    Fields,
}

pub trait Dialect {
    /// Reads a literal or a name that starts a value, or leaves what is next to the parser.
    fn leaf(&mut self, scan: &mut Scanner<'_>) -> Result<Option<Syntax>, Problem> {
        Ok(scan.literal()?.map(Syntax::Literal))
    }

    fn name(&mut self, scan: &mut Scanner<'_>, role: Role) -> Result<Name, Problem> {
        let start = scan.next_at();
        if role == Role::Key && scan.rest().starts_with('"') {
            return Ok(Name { text: scan.string()?, at: start..scan.at });
        }
        scan.name()
    }

    /// Reads the `name:` before an argument, if there is one.
    fn label(&mut self, scan: &mut Scanner<'_>) -> Option<Name> {
        let mut ahead = *scan;
        let name = ahead.name().ok().filter(|_| ahead.eat(":"))?;
        *scan = ahead;
        Some(name)
    }

    fn enter(&mut self, _bound: Bound<'_>) {}

    /// Ends the scope of the last so many things that were entered.
    fn leave(&mut self, _count: usize) {}
}

pub(super) struct Spine;

impl Dialect for Spine {}
