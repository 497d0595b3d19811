//! Tunes glibc's allocator for a daemon, so that its memory stays near the size of the cache. With any other
//! allocator, these functions do nothing. The settings are described in `mallopt(3)`.

/// Makes all threads share one arena. With one arena each, every arena grows to hold most of the cache at
/// some time.
///
/// Call this before any thread is started.
pub fn share_one_arena() {
    #[cfg(target_env = "gnu")]
    glibc::set(nix::libc::M_ARENA_MAX, 1);
}

/// Gives back the memory that opening the sources needed, and from now on gives back what the cache evicts.
pub fn release_unused() {
    #[cfg(target_env = "gnu")]
    glibc::release_unused();
}

#[cfg(target_env = "gnu")]
#[allow(unsafe_code)]
mod glibc {
    use nix::libc::{self, M_MMAP_THRESHOLD, M_TRIM_THRESHOLD, c_int};

    const MIB: c_int = 1 << 20;

    pub fn set(option: c_int, value: c_int) {
        // SAFETY: `mallopt` takes two integers, and no other thread is allocating.
        unsafe { libc::mallopt(option, value) };
    }

    pub fn release_unused() {
        // Larger blocks get a mapping of their own, because in the heap they would leave holes when they are
        // evicted.
        set(M_MMAP_THRESHOLD, MIB);
        set(M_TRIM_THRESHOLD, 2 * MIB);
        // SAFETY: `malloc_trim` only releases pages that hold no allocation.
        unsafe { libc::malloc_trim(0) };
    }
}
