//! Tunes glibc's allocator. With any other, these functions do nothing. Call the first two before any thread is
//! started.

/// Lets the start of the heap use huge pages. Opening the game's package touches about 8 MB once, and in small
/// pages the faults take a fifth of its time.
pub fn use_huge_pages() {
    #[cfg(target_env = "gnu")]
    glibc::use_huge_pages();
}

/// Makes all threads share one arena. With one each, every arena grows to hold most of the cache at some time.
pub fn share_one_arena() {
    #[cfg(target_env = "gnu")]
    glibc::set(nix::libc::M_ARENA_MAX, 1);
}

/// Gives back what opening the sources needed, and from now on keeps the heap near the size of the cache.
pub fn settle() {
    #[cfg(target_env = "gnu")]
    glibc::settle();
}

#[cfg(target_env = "gnu")]
#[allow(unsafe_code)]
mod glibc {
    use std::hint::black_box;

    use nix::libc::{self, M_MMAP_THRESHOLD, M_TOP_PAD, M_TRIM_THRESHOLD, c_int};

    const MIB: usize = 1 << 20;
    const HUGE_PAGE: usize = 2 * MIB;
    const HUGE_PART: usize = 10 * MIB;

    pub fn set(option: c_int, value: usize) {
        // SAFETY: `mallopt` takes two integers, and no other thread is allocating.
        unsafe { libc::mallopt(option, value as c_int) };
    }

    pub fn use_huge_pages() {
        set(M_MMAP_THRESHOLD, HUGE_PART + 2 * HUGE_PAGE);
        set(M_TRIM_THRESHOLD, 32 * MIB);
        set(M_TOP_PAD, 0);
        let mut block = black_box(Vec::<u8>::with_capacity(HUGE_PART + HUGE_PAGE));
        let padding = block.as_ptr().align_offset(HUGE_PAGE);
        // SAFETY: the range lies inside `block`, and this advice changes no byte of it.
        unsafe { libc::madvise(block.as_mut_ptr().add(padding).cast(), HUGE_PART, libc::MADV_HUGEPAGE) };
        // The padding stays allocated, so that what comes next starts on a huge page.
        block.shrink_to(padding.max(1));
        std::mem::forget(black_box(block));
        set(M_TOP_PAD, MIB / 8);
        set(M_MMAP_THRESHOLD, 5 * MIB);
    }

    pub fn settle() {
        // Larger blocks are mapped, because in the heap they would leave holes when they are evicted.
        set(M_MMAP_THRESHOLD, MIB);
        set(M_TRIM_THRESHOLD, 2 * MIB);
        // SAFETY: `malloc_trim` only releases pages that hold no allocation.
        unsafe { libc::malloc_trim(0) };
    }
}
