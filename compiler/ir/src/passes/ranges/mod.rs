//! Finds the range of each integer from those of a launch's numbers, and uses them to drop checks
//! and to compute in 32 bits.

mod evaluate;
mod narrow;
mod walk;

pub use narrow::narrow_integers;

use super::rewrite::replace_operations;
use crate::*;
use rustc_hash::FxHashSet;

/// What holds for every launch that a kernel will get.
#[derive(Clone, Copy, Debug)]
pub struct LaunchRanges<'a> {
    /// One for each argument.
    pub arguments: &'a [Range],
    /// The most teams.
    pub teams: u32,
    /// Whether the driver may [end a loop early](Capabilities::loop_budget), so that the code after
    /// it can't rely on its exit tests.
    pub cuts_loops: bool,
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

/// The `I64` products that never wrap in such launches.
pub(super) fn exact_products(kernel: &Kernel, launch: LaunchRanges<'_>) -> FxHashSet<Value> {
    let mut products = FxHashSet::default();
    visit(&kernel.body, &mut |statement| {
        if let Statement::Let(value, Op::Binary(Binary::Mul, ..)) = *statement
            && kernel.type_of(value) == Type::I64
        {
            products.insert(value);
        }
    });
    let findings = (!products.is_empty()).then(|| walk::findings(kernel, launch)).flatten();
    products.retain(|it| findings.as_ref().is_some_and(|all| all[it.index()].result != Range::ANY));
    products
}
