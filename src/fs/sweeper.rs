//! Gives memory back when readers leave. The kernel does not say when a file is closed, so it goes by time.

use std::sync::{Arc, Weak};
use std::time::Duration;
use std::{io, thread};

use super::heap;
use crate::base::cache::Cache;

const INTERVAL: Duration = Duration::from_secs(1);

/// Starts a thread that lives as long as `cache`.
pub fn start(cache: &Arc<Cache>) -> io::Result<()> {
    let cache = Arc::downgrade(cache);
    thread::Builder::new().name("sweeper".into()).spawn(move || sweep(&cache)).map(drop)
}

fn sweep(cache: &Weak<Cache>) {
    let (mut earlier_uses, mut was_busy) = (0, false);
    loop {
        thread::sleep(INTERVAL);
        let Some(cache) = cache.upgrade() else { return };
        let has_evicted = cache.evict_idle();
        let counters = cache.counters();
        let uses = counters.hits + counters.misses;
        let is_busy = uses != earlier_uses;
        // Pages that are given back must be faulted in again, so a busy daemon keeps what it merely reuses.
        if has_evicted || (was_busy && !is_busy) {
            heap::trim();
        }
        (earlier_uses, was_busy) = (uses, is_busy);
    }
}
