//! What a kernel may contain, and Rust's semantics on every device.

#![expect(
    clippy::manual_contains,
    clippy::needless_borrow,
    clippy::needless_late_init,
    clippy::redundant_slicing,
    clippy::unnecessary_cast,
    reason = "the roundabout ways to write things must work too"
)]

#[macro_use]
mod compare;

mod buffers;
mod control;
mod cycles_and_peeks;
mod fallible;
mod floats;
mod integers;
mod iterators;
mod large_locals;
mod methods;
mod nested;
mod printing;
mod program;
mod ranges;
mod records;
mod recursion;
mod references;
mod simulations;
mod stepping;
mod tail_calls;
mod text;
mod variants;
mod wide;
mod wrappers;
