//! Reductions of a program's own types.

use crate::declare_target;

/// An operation for `reduction(combine: ..)` and `scan(combine: ..)`.
///
/// It must be associative, and have no effect but its result: it is also called on the results of
/// parts of the loop. It need not commute, since operands keep the order of their iterations, so an
/// operation that prefers `self` in a tie finds the first. For kernels, mark the `impl` with
/// `#[declare_target]`.
///
/// ```
/// use omp::prelude::*;
///
/// #[derive(Clone, Copy, DeviceCopy)]
/// struct Span(f32, f32);
///
/// #[declare_target]
/// impl Reduce for Span {
///     const IDENTITY: Self = Self(f32::INFINITY, f32::NEG_INFINITY);
///
///     fn combine(self, other: Self) -> Self {
///         Self(self.0.min(other.0), self.1.max(other.1))
///     }
/// }
///
/// #[target]
/// fn span(values: &[f32]) -> Span {
///     let mut span = Span::IDENTITY;
///     #[parallel_for(reduction(combine: span))]
///     for &value in values {
///         span = span.combine(Span(value, value));
///     }
///     span
/// }
///
/// assert_eq!(span(&[3.0, -1.0, 2.0]).0, -1.0);
/// ```
#[declare_target]
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be reduced with `combine`",
    note = "implement `omp::Reduce` for it"
)]
pub trait Reduce: Sized {
    /// The value that changes nothing when it is combined with another.
    const IDENTITY: Self;

    /// The result of two parts of the loop together.
    #[must_use]
    fn combine(self, other: Self) -> Self;
}

/// Adapts [`Reduce`] to the host back end's operator trait, for `reduction(combine: ..)`.
pub struct User;

impl<T: Reduce> omp_host::Operator<T> for User {
    const IDENTITY: T = T::IDENTITY;

    #[inline(always)]
    fn combine(earlier: T, later: T) -> T {
        earlier.combine(later)
    }
}
