//! An LRU cache that is bounded in bytes and makes each item once, however many threads ask.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashSet;
use lru::LruCache;
use parking_lot::{Condvar, Mutex};

/// Items larger than the whole cache are held beside it, so that reading one from start to end makes it
/// only once. This many are held at most, each until it has not been used for [`OVERSIZE_IDLE`].
const MAX_OVERSIZE_ITEMS: usize = 4;
const OVERSIZE_IDLE: Duration = Duration::from_secs(30);

/// What an item costs beyond its own bytes: its `Arc`, its node in the list and its slot in the table.
const ITEM_OVERHEAD: usize = 192;

/// Names an item: a constant that says what sort it is, then which of that sort.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CacheKey(pub &'static str, pub u64);

/// An item that knows how much memory it holds.
pub trait Weigh: Any + Send + Sync {
    fn weight(&self) -> usize;
}

impl Weigh for Vec<u8> {
    fn weight(&self) -> usize {
        self.capacity()
    }
}

/// The cache's counters, as `status.json` shows them.
#[derive(Clone, Copy, Default, serde::Serialize)]
pub struct Counters {
    pub capacity: usize,
    pub bytes: usize,
    pub items: usize,
    pub oversize_bytes: usize,
    pub hits: u64,
    pub misses: u64,
    pub evictions: u64,
}

pub struct Cache {
    state: Mutex<State>,
    /// Signalled whenever a key leaves [`State::making`].
    made: Condvar,
}

struct State {
    items: LruCache<CacheKey, Arc<dyn Weigh>>,
    /// The items that are larger than the cache, each with the time of its last use. The oldest is first.
    oversize: VecDeque<(CacheKey, Arc<dyn Weigh>, Instant)>,
    /// The keys of the items that some thread is making now.
    making: HashSet<CacheKey>,
    counters: Counters,
}

impl Cache {
    pub fn new(capacity: usize) -> Self {
        let state = State {
            items: LruCache::unbounded(),
            oversize: VecDeque::new(),
            making: HashSet::default(),
            counters: Counters { capacity, ..Counters::default() },
        };
        Self { state: Mutex::new(state), made: Condvar::new() }
    }

    /// The item under `key`, from `make` if it is not here. No lock is held while `make` runs, and other
    /// threads that want the same item wait for it. A failure is not kept.
    pub fn get_or_make<T: Weigh, E>(
        &self,
        key: CacheKey,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        let mut state = self.state.lock();
        loop {
            if let Some(item) = state.get(key) {
                return Ok(Arc::downcast(item).expect("items of one sort have one type"));
            }
            if state.making.insert(key) {
                break;
            }
            self.made.wait(&mut state);
        }
        state.counters.misses += 1;
        drop(state);

        let _guard = MakingGuard { cache: self, key };
        let item = Arc::new(make()?);
        let evicted = self.state.lock().put(key, item.clone());
        // Freeing large items takes time, so it happens here, after the lock is released.
        drop(evicted);
        Ok(item)
    }

    /// Drops an item that will not be needed again.
    pub fn remove(&self, key: CacheKey) {
        let mut state = self.state.lock();
        state.oversize.retain(|(held, ..)| *held != key);
        if let Some(item) = state.items.pop(&key) {
            state.counters.bytes -= item.weight() + ITEM_OVERHEAD;
        }
    }

    pub fn counters(&self) -> Counters {
        let state = self.state.lock();
        let oversize_bytes = state.oversize.iter().map(|(_, item, _)| item.weight()).sum();
        Counters { items: state.items.len(), oversize_bytes, ..state.counters }
    }
}

impl State {
    fn get(&mut self, key: CacheKey) -> Option<Arc<dyn Weigh>> {
        let item = self.get_oversize(key).or_else(|| self.items.get(&key).cloned())?;
        self.counters.hits += 1;
        Some(item)
    }

    fn get_oversize(&mut self, key: CacheKey) -> Option<Arc<dyn Weigh>> {
        self.oversize.retain(|(held, _, used)| *held == key || used.elapsed() < OVERSIZE_IDLE);
        let position = self.oversize.iter().position(|(held, ..)| *held == key)?;
        let (_, item, _) = self.oversize.remove(position)?;
        self.oversize.push_back((key, item.clone(), Instant::now()));
        Some(item)
    }

    /// Adds an item and returns those that made room for it.
    fn put(&mut self, key: CacheKey, item: Arc<dyn Weigh>) -> Vec<Arc<dyn Weigh>> {
        let mut evicted = Vec::new();
        let weight = item.weight() + ITEM_OVERHEAD;
        if weight > self.counters.capacity {
            if self.oversize.len() == MAX_OVERSIZE_ITEMS {
                evicted.extend(self.oversize.pop_front().map(|(_, old, _)| old));
            }
            self.oversize.push_back((key, item, Instant::now()));
        } else {
            self.items.put(key, item);
            self.counters.bytes += weight;
            while self.counters.bytes > self.counters.capacity
                && let Some((_, old)) = self.items.pop_lru()
            {
                self.counters.bytes -= old.weight() + ITEM_OVERHEAD;
                evicted.push(old);
            }
        }
        self.counters.evictions += evicted.len() as u64;
        evicted
    }
}

/// Exists while a thread makes one item. Dropping it wakes the threads that wait for the item, also when
/// making it failed or panicked.
struct MakingGuard<'a> {
    cache: &'a Cache,
    key: CacheKey,
}

impl Drop for MakingGuard<'_> {
    fn drop(&mut self) {
        self.cache.state.lock().making.remove(&self.key);
        self.cache.made.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::thread;

    use super::*;

    fn fetch(cache: &Cache, id: u64, len: usize) -> Arc<Vec<u8>> {
        cache.get_or_make(CacheKey("test", id), || Ok::<_, ()>(vec![id as u8; len])).unwrap()
    }

    #[test]
    fn the_least_recently_used_item_goes_first() {
        let cache = Cache::new(2 * (100 + ITEM_OVERHEAD));
        for id in [1, 2, 1, 3, 1] {
            assert_eq!(fetch(&cache, id, 100)[0], id as u8);
        }
        let counters = cache.counters();
        assert_eq!((counters.hits, counters.misses, counters.evictions), (2, 3, 1));
        assert_eq!(counters.bytes, counters.capacity);
    }

    #[test]
    fn an_oversize_item_is_made_once_and_evicts_nothing() {
        let cache = Cache::new(1000);
        for (id, len) in [(1, 10), (2, 5000), (1, 10), (2, 5000)] {
            fetch(&cache, id, len);
        }
        let counters = cache.counters();
        assert_eq!((counters.misses, counters.evictions, counters.oversize_bytes), (2, 0, 5000));
    }

    #[test]
    fn a_slow_item_is_made_once_and_holds_up_no_other() {
        let (cache, started, may_end) = (Cache::new(10_000), Barrier::new(2), Barrier::new(2));
        thread::scope(|scope| {
            scope.spawn(|| {
                cache.get_or_make(CacheKey("test", 1), || {
                    started.wait();
                    may_end.wait();
                    Ok::<_, ()>(vec![7])
                })
            });
            started.wait();
            let second = scope.spawn(|| fetch(&cache, 1, 1));
            assert_eq!(*fetch(&cache, 2, 1), [2]);
            may_end.wait();
            assert_eq!(*second.join().unwrap(), [7]);
        });
    }

    #[test]
    fn a_panic_frees_the_key() {
        let cache = Cache::new(1000);
        let panics = || cache.get_or_make::<Vec<u8>, ()>(CacheKey("test", 1), || panic!("on purpose"));
        assert!(thread::scope(|scope| scope.spawn(panics).join()).is_err());
        assert_eq!(*fetch(&cache, 1, 1), [1]);
    }
}
