//! Non-temporal stores, which bypass the caches. An ordinary store first reads its cache line.

use omp_backend::thresholds::{Crossing, Threshold};

/// The size of a cache line, which is the unit of these stores.
pub(super) const LINE: usize = 64;

/// Proof that this CPU has non-temporal vector stores.
#[derive(Clone, Copy, Debug)]
pub struct Bypass(());

impl Bypass {
    /// Gives `None` if the CPU has no such stores.
    pub fn new() -> Option<Self> {
        (crate::level::CpuLevel::best() > crate::level::CpuLevel::Baseline).then_some(Self(()))
    }

    /// Whether `threads` threads that write this many bytes would lose them from the caches anyway.
    #[inline]
    pub fn pays(bytes: u64, threads: usize) -> bool {
        /// No last-level cache is smaller than this, so most launches needn't look up its size.
        const LEAST: Threshold = Threshold { real: 2 << 20, lowered: 0 };
        let exceeds = |cache| bytes >= Threshold { real: cache, lowered: 0 }.get();
        bytes >= LEAST.get() && super::cache::bytes(threads).is_some_and(exceeds)
    }

    /// Copies bytes, which need not be initialized.
    ///
    /// # Safety
    ///
    /// `source` must be readable and `target` writable for `bytes`, and they must not overlap.
    /// Nothing may touch the target again before this thread has dropped a [`Fence`].
    #[inline]
    pub(super) unsafe fn copy(self, source: *const u8, target: *mut u8, bytes: usize) {
        let head = (target.addr().wrapping_neg() % LINE).min(bytes);
        let tail = head + (bytes - head) / LINE * LINE;
        Crossing::Streamed.note(head < tail);
        // SAFETY: the three parts lie within the caller's `bytes`. The second is whole aligned
        // lines, and `self` proves that the CPU has AVX.
        unsafe {
            if head > 0 {
                target.copy_from_nonoverlapping(source, head);
            }
            if head < tail {
                machine::copy_lines(source.add(head), target.add(head), tail - head);
            }
            if tail < bytes {
                target.add(tail).copy_from_nonoverlapping(source.add(tail), bytes - tail);
            }
        }
    }
}

/// Dropping it orders this thread's non-temporal stores before its later stores.
#[derive(Debug)]
pub(crate) struct Fence;

impl Drop for Fence {
    #[inline]
    fn drop(&mut self) {
        machine::fence();
    }
}

#[cfg(target_arch = "x86_64")]
mod machine {
    use std::arch::asm;
    use std::arch::x86_64::_mm_sfence;

    /// # Safety
    ///
    /// The CPU must have AVX. `source` and `target` must be valid for `bytes`, and the target must
    /// be one or more whole cache lines.
    #[inline]
    pub unsafe fn copy_lines(source: *const u8, target: *mut u8, bytes: usize) {
        // SAFETY: the loop touches only the `bytes` that our caller provides. It is assembly
        // because intrinsics would need the source to be initialized.
        unsafe {
            asm!(
                "2:",
                "vmovdqu ymm0, [rsi + rdx]",
                "vmovdqu ymm1, [rsi + rdx + 32]",
                "vmovntdq [rdi + rdx], ymm0",
                "vmovntdq [rdi + rdx + 32], ymm1",
                "add rdx, 64",
                "jnz 2b",
                "vzeroupper",
                in("rsi") source.add(bytes),
                in("rdi") target.add(bytes),
                inout("rdx") bytes.wrapping_neg() => _,
                clobber_abi("sysv64"),
                options(nostack),
            );
        }
    }

    #[inline]
    pub fn fence() {
        // SAFETY: every x86-64 CPU has the instruction.
        unsafe { _mm_sfence() }
    }
}

/// Other CPUs detect streams of stores by themselves.
#[cfg(not(target_arch = "x86_64"))]
mod machine {
    pub use std::ptr::copy_nonoverlapping as copy_lines;

    pub fn fence() {}
}

#[test]
fn exactly_the_bytes_asked_for_are_copied() {
    let Some(bypass) = Bypass::new() else { return };
    let source: Vec<u8> = (1..=255).collect();
    for (offset, bytes) in (0..LINE).flat_map(|offset| (0..200).map(move |bytes| (offset, bytes))) {
        let (mut target, mut expected) = ([0; 300], [0; 300]);
        // SAFETY: both have the bytes, and the fence follows.
        unsafe { bypass.copy(source.as_ptr(), target[offset..].as_mut_ptr(), bytes) };
        drop(Fence);
        expected[offset..][..bytes].copy_from_slice(&source[..bytes]);
        assert_eq!(target, expected);
    }
}
