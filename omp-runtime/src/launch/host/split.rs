//! What generated code asks, and says, about whether the host may run a loop in parts.

use super::PlacedLoop;
use crate::view::{Reducible, WrittenArray};
use omp_front::Describe;
use omp_host::{Arithmetic, Overflow, RunMode, Tally, Tallying};
use omp_plan::Checks;

impl<A, R> PlacedLoop<A, R> {
    /// Otherwise the host runs it in order.
    #[inline(always)]
    pub fn splits_only_if(&mut self, condition: bool) {
        if let (Some(run), false) = (&mut self.host, condition) {
            run.mode = RunMode::Serial;
        }
    }

    /// Whether no planned subscript can be out of bounds.
    #[inline(always)]
    pub fn is_within_bounds(&self) -> bool {
        self.host.as_ref().is_none_or(|run| run.checks == Checks::None)
    }

    /// Whether the loop has a kernel, in which nothing that runs ahead of time could be noticed.
    pub fn is_vouched_for(&self, describe: Describe) -> bool {
        self.host.as_ref().is_none_or(|run| run.site.memory.instances.vouch(describe, run.checks))
    }

    /// Puts a tally for a sum or a product like `_total` before the accumulators.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn tallied<const CHECKS: usize, const IS_PRODUCT: bool, T>(
        self,
        _total: &T,
    ) -> PlacedLoop<(Tally<CHECKS>, A), (Tallying<IS_PRODUCT, T>, R)> {
        PlacedLoop::new((Tally::unused(IS_PRODUCT), self.values), self.host)
    }
}

/// Whether a tally can tell if a total of this type overflows.
#[inline(always)]
pub fn can_tally<T: Arithmetic>(_total: &T) -> bool {
    T::OVERFLOW != Overflow::Otherwise
}

/// Whether the elements of a reduced array overflow in parts exactly if they do in order.
#[inline(always)]
pub fn overflows_alike<T: Reducible<Leaf: Arithmetic>>(
    _: &WrittenArray<'_, T>,
    only_adds: bool,
) -> bool {
    match T::Leaf::OVERFLOW {
        Overflow::Never => true,
        Overflow::Outside { least, .. } => only_adds && least == 0,
        Overflow::Otherwise => false,
    }
}
