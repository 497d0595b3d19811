//! An allocator that knows how much memory each thread holds.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};
use std::sync::LazyLock;

use crate::probe;

/// What reading one small file may hold at once.
const BUDGET: isize = 8 << 20;

thread_local! {
    /// The bytes that are live, and the most that have been.
    static HELD: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
    static ALLOCATED: Cell<Allocations> = const { Cell::new(Allocations { count: 0, bytes: 0 }) };
}

/// What a thread has allocated, whether or not it has freed it again.
#[derive(Clone, Copy, Debug, Default)]
pub struct Allocations {
    pub count: usize,
    pub bytes: usize,
}

pub fn allocations_during(work: impl FnOnce()) -> Allocations {
    ALLOCATED.take();
    work();
    ALLOCATED.get()
}

fn count(change: isize) {
    let (live, peak) = HELD.get();
    HELD.set((live + change, peak.max(live + change)));
    if let Ok(bytes @ 1..) = usize::try_from(change) {
        let before = ALLOCATED.get();
        ALLOCATED.set(Allocations { count: before.count + 1, bytes: before.bytes + bytes });
    }
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each call goes to the system's allocator unchanged, and counting allocates nothing.
#[allow(unsafe_code, unsafe_op_in_unsafe_fn)]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size().cast_signed());
        System.alloc(layout)
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size.cast_signed() - layout.size().cast_signed());
        System.realloc(block, layout, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-layout.size().cast_signed());
        System.dealloc(block, layout);
    }
}

/// Runs cases within the budget.
#[derive(Default)]
pub struct Meter {
    cases: usize,
    peak: isize,
}

impl Meter {
    /// Runs `test` on a pool of one thread, so that what rayon allocates is counted too.
    pub fn run(test: impl FnOnce(&mut Self) + Send) {
        LazyLock::force(&probe::ROOTS);
        // The class database is loaded once for the whole process, like the catalog.
        #[cfg(feature = "unity")]
        probe::source(&crate::unity::classes::player_file().bytes()).unwrap();
        let mut meter = Self::default();
        rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| test(&mut meter));
        let name = std::thread::current().name().unwrap_or_default().to_owned();
        println!("{name}: {} cases, at most {} bytes live", meter.cases, meter.peak);
    }

    /// Fails, and names the case, if `read` panics or passes the budget.
    pub fn case<T>(&mut self, name: impl Display, read: impl FnOnce() -> T) -> T {
        HELD.set((0, 0));
        let outcome =
            panic::catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| panic!("{name}: a panic"));
        let (_, peak) = HELD.get();
        assert!(peak <= BUDGET, "{name}: {peak} bytes were live");
        (self.cases, self.peak) = (self.cases + 1, self.peak.max(peak));
        outcome
    }
}

#[test]
#[should_panic = "bytes were live"]
fn memory_counts_although_it_is_freed_again() {
    Meter::run(|meter| meter.case("greedy", || drop(std::hint::black_box(vec![0_u8; 9 << 20]))));
}
