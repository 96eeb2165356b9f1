//! The size of the CPU's caches.

use omp_backend::fork::get_or_init;
use std::sync::OnceLock;

/// The total size of the last-level caches that this many threads use.
pub(crate) fn bytes(threads: usize) -> Option<u64> {
    static LAST: OnceLock<Option<(u64, usize)>> = OnceLock::new();
    get_or_init(&LAST, last_cache)
        .map(|(bytes, sharers)| bytes.saturating_mul(threads.div_ceil(sharers) as u64))
}

/// The size of the largest cache, and how many threads share it. Intel and AMD describe their
/// caches in the same way, under different leaves.
#[cfg(target_arch = "x86_64")]
fn last_cache() -> Option<(u64, usize)> {
    use std::arch::x86_64::{__cpuid, __cpuid_count};
    let leaves = [4, 0x8000_001d].into_iter().filter(|leaf| __cpuid(leaf & 1 << 31).eax >= *leaf);
    let caches = leaves.flat_map(|leaf| {
        (0..8).map(move |index| __cpuid_count(leaf, index)).take_while(|it| it.eax & 31 != 0)
    });
    let described = caches.map(|it| {
        let factors = [it.ebx >> 22, it.ebx >> 12 & 0x3ff, it.ebx & 0xfff, it.ecx];
        let bytes = factors.into_iter().map(|factor| u64::from(factor) + 1).product();
        (bytes, (it.eax >> 14 & 0xfff) as usize + 1)
    });
    described.max()
}

#[cfg(not(target_arch = "x86_64"))]
fn last_cache() -> Option<(u64, usize)> {
    None
}
