//! How generated code decides whether the host may reduce or scan a loop in parts.

use super::PlacedLoop;
use crate::view::{Reducible, WrittenArray};

use omp_host::{Arithmetic, Overflow, Summand, Tally, Tallying};
use omp_plan::Checks;

impl<A, R> PlacedLoop<A, R> {
    /// Makes the host run the loop in order unless `condition` holds.
    #[inline(always)]
    pub fn splits_only_if(&mut self, condition: bool) {
        if let (Some(run), false) = (&mut self.host, condition) {
            run.run_in_order();
        }
    }

    /// Whether no planned subscript can be out of bounds.
    #[inline(always)]
    pub fn is_within_bounds(&self) -> bool {
        self.host.as_ref().is_none_or(|run| run.checks == Checks::None)
    }

    /// Whether the loop's IR shows that speculatively evaluated operands have no effect.
    pub fn is_vouched_for(&self) -> bool {
        self.host.as_ref().is_none_or(|run| run.instance.is_some_and(|it| it.vouches(run.checks)))
    }

    /// Adds an overflow tally before the accumulators, for a sum or a product of the type of
    /// `_total`.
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
pub fn can_tally<T: Summand>(_total: &T) -> bool {
    T::OVERFLOW != Overflow::Otherwise
}

/// Whether reducing an array in private copies overflows exactly when the serial loop does.
#[inline(always)]
pub fn overflows_alike<T: Reducible<Leaf: Arithmetic>>(
    _: &WrittenArray<'_, T>,
    only_adds: bool,
) -> bool {
    match <T::Leaf as Arithmetic>::OVERFLOW {
        Overflow::Never => true,
        Overflow::Outside { least, .. } => only_adds && least == 0,
        Overflow::Otherwise => false,
    }
}
