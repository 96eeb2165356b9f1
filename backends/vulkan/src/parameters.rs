//! Where a launch puts its 64-bit words: the buffers' addresses, then the arguments.
//!
//! They are push constants as far as they fit. If they don't, the last push constant is the address
//! of the rest. The split is the same on every device, so images are portable.

/// The 128 bytes of push constants that every device has.
pub const PUSH_WORDS: usize = 16;

/// How many of `count` parameters are push constants.
pub fn pushed(count: usize) -> usize {
    if count <= PUSH_WORDS { count } else { PUSH_WORDS - 1 }
}
