//! A bounded set of connections.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::problem::Result;
use crate::signal::lock;

const PATIENCE: Duration = Duration::from_secs(10);

pub struct Pool<C> {
    state: Mutex<State<C>>,
    returned: Condvar,
}

struct State<C> {
    idle: Vec<C>,
    /// How many more may be lent.
    spare: usize,
}

/// The right to one connection, given back even after a panic.
struct Loan<'a, C>(&'a Pool<C>);

impl<C> Pool<C> {
    pub fn new(size: usize) -> Self {
        Self { state: Mutex::new(State { idle: Vec::new(), spare: size }), returned: Condvar::new() }
    }

    /// Lends a connection. It is kept for another use only if `work` leaves it in its place.
    pub fn with<T>(&self, work: impl FnOnce(&mut Option<C>) -> Result<T>) -> Result<T> {
        let waited = self.returned.wait_timeout_while(lock(&self.state), PATIENCE, |state| state.spare == 0);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        state.spare = state.spare.checked_sub(1).ok_or_else(|| super::unavailable("every connection is busy"))?;
        let (mut connection, _loan) = (state.idle.pop(), Loan(self));
        drop(state);
        let result = work(&mut connection);
        lock(&self.state).idle.extend(connection);
        result
    }

    pub fn close_idle(&self) {
        let idle = std::mem::take(&mut lock(&self.state).idle);
        drop(idle);
    }
}

impl<C> Drop for Loan<'_, C> {
    fn drop(&mut self) {
        lock(&self.0.state).spare += 1;
        self.0.returned.notify_one();
    }
}
