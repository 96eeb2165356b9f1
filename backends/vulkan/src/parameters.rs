//! The layout of a launch's 64-bit parameters: the buffers' addresses, then the arguments.
//!
//! Parameters are push constants as far as they fit. If some don't, the last push constant holds
//! the address of a spill buffer with the rest. The split is the same on every device, so images
//! are portable.

/// The words in the 128 bytes of push constants that every device guarantees.
pub const PUSH_WORDS: usize = 16;

/// How many of `count` parameters are push constants.
pub fn pushed(count: usize) -> usize {
    if count <= PUSH_WORDS { count } else { PUSH_WORDS - 1 }
}
