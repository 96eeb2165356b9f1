//! Reading the padding of values, which is uninitialized.

use std::mem::MaybeUninit;

/// Gives each uninitialized byte some value, and leaves the others as they are.
pub fn freeze(bytes: &mut [MaybeUninit<u8>]) -> &mut [u8] {
    // SAFETY: the code is empty. The compiler must assume that it has written the bytes, so they
    // count as initialized afterwards.
    unsafe {
        std::arch::asm!("/* {} */", in(reg) bytes.as_mut_ptr(), options(nostack, preserves_flags));
        bytes.assume_init_mut()
    }
}
