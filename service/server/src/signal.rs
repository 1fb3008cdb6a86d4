//! How threads wake each other.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// A panic in one request must not take the lock from all the others.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A flag that threads can wait for.
#[derive(Default)]
pub struct Signal {
    is_raised: Mutex<bool>,
    changed: Condvar,
}

impl Signal {
    pub fn raise(&self) {
        *lock(&self.is_raised) = true;
        self.changed.notify_all();
    }

    pub fn is_raised(&self) -> bool {
        *lock(&self.is_raised)
    }

    /// Whether it was raised in time. It stays raised.
    pub fn wait(&self, longest: Duration) -> bool {
        *self.waited(longest)
    }

    /// Whether it was raised in time. It is lowered again.
    pub fn take(&self, longest: Duration) -> bool {
        std::mem::take(&mut self.waited(longest))
    }

    fn waited(&self, longest: Duration) -> MutexGuard<'_, bool> {
        let waited = self.changed.wait_timeout_while(lock(&self.is_raised), longest, |is_raised| !*is_raised);
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
}
