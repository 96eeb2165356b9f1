//! Finds the range of each integer from those of a launch's numbers, and uses them to drop checks
//! and to compute in 32 bits.

mod evaluate;
mod narrow;
mod walk;

pub use narrow::narrow_integers;

use super::rewrite::replace_operations;
use crate::*;

/// What holds for every launch that a kernel will get.
#[derive(Clone, Copy, Debug)]
pub struct LaunchRanges<'a> {
    /// One for each argument.
    pub arguments: &'a [Range],
    /// The most teams.
    pub teams: u32,
}

/// The range of a value where it is defined, and those of its first two operands there.
#[derive(Clone, Copy)]
struct Finding {
    result: Range,
    operands: [Range; 2],
}

/// Makes a constant of each condition that has one outcome in all such launches. The branches are
/// left for [`optimize`](super::optimize()) to remove.
pub fn fold_conditions(kernel: &mut Kernel, launch: LaunchRanges<'_>) {
    let Some(findings) = walk::findings(kernel, launch) else { return };
    replace_operations(kernel, |b, op| {
        let is_condition = matches!(op, Op::Compare(..));
        let truth = findings[b.current().index()].result.exact().filter(|_| is_condition)?;
        Some(b.bool(truth != 0))
    });
}
