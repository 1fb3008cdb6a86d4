//! Ctrl-C and SIGTERM end a run through its step function, so that it still leaves a record.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

#[derive(Default)]
pub struct Signals {
    received: Arc<AtomicBool>,
    is_released: Arc<AtomicBool>,
}

impl Signals {
    pub fn catch() -> io::Result<Self> {
        #[cfg(unix)]
        let hangup = Some(signal_hook::consts::SIGHUP);
        #[cfg(not(unix))]
        let hangup = None;
        // Under `nohup`, stdin is no terminal, and a hangup must stay ignored.
        let hangup = hangup.filter(|_| io::stdin().is_terminal());
        let signals = Self::default();
        for signal in [SIGINT, SIGTERM].into_iter().chain(hangup) {
            flag::register_conditional_default(signal, Arc::clone(&signals.is_released))?;
            flag::register(signal, Arc::clone(&signals.received))?;
        }
        Ok(signals)
    }

    pub fn flag(&self) -> &AtomicBool {
        &self.received
    }

    pub fn is_interrupted(&self) -> bool {
        self.received.load(Ordering::SeqCst)
    }

    /// From here on, a signal ends the process as it usually does.
    pub fn release(&self) {
        self.is_released.store(true, Ordering::SeqCst);
    }
}
