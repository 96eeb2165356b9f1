//! Changes the loops of a source function, so that its vector code has plainer accesses.

mod checks_first;
mod commits;
mod counted;
mod implied_checks;
mod inner_lanes;
mod jam;
mod ragged;
mod row_bounds;
mod tiles;
mod twins;
mod unroll;

use crate::analysis::{Analysis, Version};
use crate::import::Source;

/// The source function in its best shape, with its commits marked, and its two analyses.
pub fn reshape(mut source: Source) -> [Analysis; 2] {
    twins::run(&mut source.function);
    checks_first::run(&mut source.function);
    implied_checks::drop(&mut source.function);
    commits::mark(&mut source.function);
    let mut masked = Analysis::new(source, Version::Masked);
    for pass in [
        inner_lanes::move_inwards,
        ragged::one_row_at_a_time,
        tiles::across_rows,
        unroll::along_rows,
    ] {
        masked = pass(&masked).unwrap_or(masked);
    }
    let mut fast = masked.source.clone();
    fast.function = commits::with_restarts(fast.function);
    [Analysis::new(fast, Version::Fast), masked]
}
