//! A bounded set of connections.
//!
//! r2d2 lends slots, and the borrower connects if its slot is empty. Left to r2d2, a connection is
//! retried in the background, so a request would wait out its patience to learn of a refusal.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use scheduled_thread_pool::ScheduledThreadPool;

use crate::problem::Result;

const PATIENCE: Duration = Duration::from_secs(10);

pub struct Pool<C: Send + 'static>(r2d2::Pool<Slots<C>>);

struct Slots<C>(PhantomData<fn() -> C>);

impl<C: Send + 'static> Pool<C> {
    pub fn new(size: u32) -> Self {
        let pool = r2d2::Pool::builder()
            .max_size(size)
            .connection_timeout(PATIENCE)
            .idle_timeout(None)
            .max_lifetime(None)
            .thread_pool(Arc::new(ScheduledThreadPool::new(1)));
        Self(pool.build_unchecked(Slots(PhantomData)))
    }

    /// Lends a connection. It is kept for another use only if `work` leaves it in its place.
    pub fn with<T>(&self, work: impl FnOnce(&mut Option<C>) -> Result<T>) -> Result<T> {
        let mut slot = self.0.get().map_err(|_| super::unavailable("every connection is busy"))?;
        // It is out of its slot meanwhile, so that a panic closes it.
        let mut connection = slot.take();
        let result = work(&mut connection);
        *slot = connection;
        result
    }

    pub fn close_idle(&self) {
        let idle: Vec<_> = std::iter::from_fn(|| self.0.try_get()).collect();
        for mut slot in idle {
            *slot = None;
        }
    }
}

impl<C: Send + 'static> r2d2::ManageConnection for Slots<C> {
    type Connection = Option<C>;
    type Error = Infallible;

    fn connect(&self) -> Result<Option<C>, Infallible> {
        Ok(None)
    }

    fn is_valid(&self, _: &mut Option<C>) -> Result<(), Infallible> {
        Ok(())
    }

    fn has_broken(&self, _: &mut Option<C>) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What the slot held. It is left holding `next`.
    fn swap(pool: &Pool<u8>, next: Option<u8>) -> Option<u8> {
        pool.with(|slot| Ok(std::mem::replace(slot, next))).unwrap()
    }

    #[test]
    fn a_connection_is_used_again_until_it_is_given_up_or_closed() {
        let pool = Pool::new(1);
        assert_eq!(swap(&pool, Some(1)), None);
        assert_eq!(swap(&pool, None), Some(1));
        assert_eq!(swap(&pool, Some(2)), None);
        pool.close_idle();
        assert_eq!(swap(&pool, None), None);
    }

    #[test]
    fn a_panic_closes_the_connection_and_frees_its_slot() {
        let pool = Pool::new(1);
        swap(&pool, Some(1));
        let lent = || pool.with::<()>(|_| panic!("in a transaction"));
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(lent)).is_err());
        assert_eq!(swap(&pool, None), None);
    }
}
