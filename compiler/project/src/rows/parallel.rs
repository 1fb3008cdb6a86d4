//! Work on every core, with the results in order.
//!
//! Tasks are dealt to the workers in turn and their results collected in the same turn, so none
//! waits to be sorted. Each queue holds one item, which is what bounds memory.

use std::num::NonZero;
use std::sync::mpsc::sync_channel;
use std::{io, panic, thread};

const MOST_WORKERS: usize = 256;

/// Stops at the first error from `tasks` or `collect`. What was read before it is still collected.
pub fn in_order<T: Send, U: Send>(
    jobs: Option<NonZero<usize>>,
    tasks: impl Iterator<Item = io::Result<T>>,
    work: impl Fn(T) -> U + Sync,
    collect: impl FnMut(U) -> io::Result<()> + Send,
) -> io::Result<()> {
    let workers = jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get).min(MOST_WORKERS);
    thread::scope(|scope| {
        let (mut inboxes, mut outboxes, work) = (Vec::new(), Vec::new(), &work);
        for _ in 0..workers {
            let ((inbox, received), (sent, outbox)) = (sync_channel(1), sync_channel(1));
            let run = move || received.into_iter().all(|task| sent.send(work(task)).is_ok());
            thread::Builder::new().spawn_scoped(scope, run)?;
            inboxes.push(inbox);
            outboxes.push(outbox);
        }
        let collect_all = move || outboxes.iter().cycle().map_while(|outbox| outbox.recv().ok()).try_for_each(collect);
        let collector = thread::Builder::new().spawn_scoped(scope, collect_all)?;
        let dealt = tasks.zip(inboxes.iter().cycle()).map(|(task, inbox)| Ok(inbox.send(task?).is_ok()));
        let stop: Option<io::Result<bool>> = dealt.into_iter().find(|is_taken| !matches!(is_taken, Ok(true)));
        drop(inboxes);
        collector.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?;
        stop.transpose().map(drop)
    })
}
