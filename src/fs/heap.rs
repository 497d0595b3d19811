//! Tunes glibc's allocator. With any other allocator, these functions do nothing. The settings are described
//! in `mallopt(3)`.

/// Makes the allocator keep the memory that is freed, and use it again. By default it gives each large block
/// back to the kernel, and the next one then costs a page fault for every 4 KiB.
///
/// Call this before any thread is started.
pub fn reuse_freed_memory() {
    #[cfg(target_env = "gnu")]
    glibc::reuse_freed_memory();
}

/// Makes all threads share one arena. With one arena each, every arena grows to hold most of the cache at
/// some time.
///
/// Call this before any thread is started.
pub fn share_one_arena() {
    #[cfg(target_env = "gnu")]
    glibc::set(nix::libc::M_ARENA_MAX, 1);
}

/// Keeps the memory of a daemon near the size of its cache. It gives back the memory that opening the sources
/// needed, and from now on gives back what the cache evicts.
pub fn release_unused() {
    #[cfg(target_env = "gnu")]
    glibc::release_unused();
}

/// Gives the kernel the free pages in the midst of the heap, which the allocator would keep.
pub fn trim() {
    #[cfg(target_env = "gnu")]
    glibc::trim();
}

#[cfg(target_env = "gnu")]
#[allow(unsafe_code)]
mod glibc {
    use nix::libc::{self, M_MMAP_THRESHOLD, M_TRIM_THRESHOLD, c_int};

    const MIB: c_int = 1 << 20;

    pub fn set(option: c_int, value: c_int) {
        // SAFETY: `mallopt` takes two integers, and holds the allocator's lock while it sets the option.
        unsafe { libc::mallopt(option, value) };
    }

    pub fn reuse_freed_memory() {
        set(M_MMAP_THRESHOLD, 5 * MIB);
        set(M_TRIM_THRESHOLD, 32 * MIB);
    }

    pub fn release_unused() {
        // Larger blocks get a mapping of their own, because in the heap they would leave holes when they are
        // evicted.
        set(M_MMAP_THRESHOLD, MIB);
        set(M_TRIM_THRESHOLD, 2 * MIB);
        trim();
    }

    pub fn trim() {
        // SAFETY: `malloc_trim` only releases pages that hold no allocation.
        unsafe { libc::malloc_trim(0) };
    }
}
