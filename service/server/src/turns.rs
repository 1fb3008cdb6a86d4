//! Turns at running tables, so that no caller's work takes every core or all the memory.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use crate::signal::lock;

/// So many callers can each use a whole share before another has to wait.
pub const SHARES: usize = 4;

/// How many evaluations one caller may have at once. With two, a slow one does not hold up the next.
pub fn share() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get).max(2)
}

pub struct Turns {
    share: usize,
    by_caller: Mutex<HashMap<String, Arc<Places>>>,
    of_all: Arc<Places>,
}

/// It ends when it is dropped.
#[must_use]
pub struct Turn {
    _places: [Place; 2],
}

impl Turns {
    pub fn new(share: usize) -> Self {
        Self { share, by_caller: Mutex::default(), of_all: Places::new(SHARES * share) }
    }

    /// Waits for a turn. The thread must hold no other turn, and nothing of the store's.
    pub fn take(&self, caller: &str) -> Turn {
        let own = lock(&self.by_caller).entry(caller.to_owned()).or_insert_with(|| Places::new(self.share)).clone();
        Turn { _places: [Place::take(own), Place::take(self.of_all.clone())] }
    }
}

struct Places {
    free: Mutex<usize>,
    freed: Condvar,
}

impl Places {
    fn new(count: usize) -> Arc<Self> {
        Arc::new(Self { free: Mutex::new(count), freed: Condvar::new() })
    }
}

struct Place(Arc<Places>);

impl Place {
    fn take(places: Arc<Places>) -> Self {
        *places.freed.wait_while(lock(&places.free), |free| *free == 0).unwrap_or_else(PoisonError::into_inner) -= 1;
        Self(places)
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        *lock(&self.0.free) += 1;
        self.0.freed.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::thread;
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_caller_who_has_a_whole_share_waits_and_another_does_not() {
        let turns = Turns::new(2);
        let (first, _second) = (turns.take("busy"), turns.take("busy"));
        let (sender, served) = mpsc::channel();
        thread::scope(|scope| {
            for caller in ["busy", "other"] {
                let (turns, sender) = (&turns, sender.clone());
                scope.spawn(move || {
                    let _turn = turns.take(caller);
                    sender.send(caller).unwrap();
                });
            }
            assert_eq!(served.recv(), Ok("other"));
            assert!(served.recv_timeout(Duration::from_millis(50)).is_err());
            drop(first);
            assert_eq!(served.recv(), Ok("busy"));
        });
    }
}
