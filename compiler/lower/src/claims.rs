//! Claims, with which a loop checks as it runs that no iteration touches what another one writes.
//!
//! An array's claims are 32-bit cells: a *base*, one claim for each element, and then a spare cell
//! for each. A claim holds a state, and above it an *owner*: the base plus one plus the number of
//! an iteration. One whose owner isn't above the base is free, so raising the base frees all.
//!
//! An access takes its claim first, so the loser of a conflict touches nothing. The second reader
//! of an element moves the first one's claim to the spare cell, so that a conflict can name two
//! iterations even if the second reader goes on to write.
//!
//! The host first *scouts* a loop whose subscripts it can compute without running the body. If no
//! two iterations have the same one, no claim is taken.
//!
//! `language::touch` takes claims in a kernel, and the runtime does in the host's closure.

/// The bits below a claim's owner.
pub const STATE_BITS: u32 = 2;
/// Only the owner has touched the element, and has only read it.
pub const READ: u32 = 1;
/// The owner and others have read it.
pub const SHARED: u32 = 2;
/// The owner writes it.
pub const WRITTEN: u32 = 3;
/// The greatest owner, and so the most iterations in a loop with claims.
pub const MAX_OWNER: u32 = u32::MAX >> STATE_BITS;
/// The base of an array that needs no claims, and has no other cell.
pub const SCOUTED: u32 = u32::MAX;

/// The number of cells for an array of `len` elements.
pub fn cells(len: usize) -> usize {
    1 + 2 * len
}

/// The text of the panic for a conflict.
pub fn conflict(array: &str, element: u64, [a, b]: [u64; 2]) -> String {
    format!(
        "omp: iterations {} and {} of this loop, counted from 0, both touch `{array}[{element}]`, \
         and one of them writes it, which is a race",
        a.min(b),
        a.max(b)
    )
}
