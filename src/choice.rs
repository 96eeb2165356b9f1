//! The accumulator of a `min` or `max` reduction that the body writes as `if x < best { best = x }`.
//!
//! The macro turns such an `if` into a `combine` of [`Choice`]s. Operands of `combine` keep their
//! order, so ties, NaN and signed zeros come out as in the serial loop.

use crate::{DeviceCopy, Reduce, declare_target};
use omp_front::intrinsic::in_order_if;
use omp_host::Ordered;

/// What the `if` compares.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be compared in a `min` or `max` reduction",
    label = "not a number or a tuple of numbers",
    note = "compare one of its fields, as in `if hit.distance < best.distance {{ best = hit }}`"
)]
pub trait Key: Ordered + PartialOrd {}

#[diagnostic::do_not_recommend]
impl<K: Ordered + PartialOrd> Key for K {}

/// What a run of iterations has chosen: a key, and the values that the `if` assigns with it.
///
/// `GREATEST` and `TIES` say which of `<`, `<=`, `>` and `>=` it tests. With `UNLESS`, the body
/// takes a candidate unless the opposite holds, and so also takes NaN.
#[derive(Clone, Copy, DeviceCopy)]
pub struct Choice<K, V, const GREATEST: bool, const TIES: bool, const UNLESS: bool> {
    best: Option<(K, V)>,
    /// Whether it replaces any earlier choice.
    overrides: bool,
}

#[declare_target]
impl<K: Copy + PartialOrd, V: Copy, const GREATEST: bool, const TIES: bool, const UNLESS: bool>
    Choice<K, V, GREATEST, TIES, UNLESS>
{
    /// Inherent, so that the user's loop needs no trait in scope.
    #[inline(always)]
    #[must_use]
    pub fn combine(self, later: Self) -> Self {
        let replaces = match later.best {
            Some((key, _)) => later.overrides | self.yields_to(key),
            None => false,
        };
        let overrides = self.overrides | later.overrides;
        Self { best: if replaces { later.best } else { self.best }, overrides }
    }

    #[inline(always)]
    fn yields_to(self, key: K) -> bool {
        let Some((best, _)) = self.best else { return true };
        let (low, high) = if GREATEST { (best, key) } else { (key, best) };
        let (is_better, is_worse) =
            if TIES { (low <= high, high < low) } else { (low < high, high <= low) };
        if UNLESS { !is_worse } else { is_better }
    }
}

impl<K: Copy + PartialOrd, V: Copy, const GREATEST: bool, const TIES: bool, const UNLESS: bool>
    Reduce for Choice<K, V, GREATEST, TIES, UNLESS>
{
    const IDENTITY: Self = Self { best: None, overrides: false };

    #[inline(always)]
    fn combine(self, later: Self) -> Self {
        Self::combine(self, later)
    }
}

/// Whether no key compares with `key`. A NaN after a tuple's first member still allows some to.
#[declare_target]
#[inline(always)]
#[allow(clippy::eq_op, reason = "it finds NaN in any type")]
fn is_unordered<K: Key>(key: K) -> bool {
    in_order_if(K::HAS_LATE_FLOAT);
    !K::HAS_LATE_FLOAT && key != key
}

/// The variables before the loop.
#[declare_target]
#[inline(always)]
pub fn start<const GREATEST: bool, const TIES: bool, const UNLESS: bool, K, V>(
    key: K,
    values: V,
) -> Choice<K, V, GREATEST, TIES, UNLESS> {
    Choice { best: Some((key, values)), overrides: false }
}

/// An iteration's candidate.
#[declare_target]
#[inline(always)]
pub fn offer<const GREATEST: bool, const TIES: bool, const UNLESS: bool, K: Key, V: Copy>(
    key: K,
    values: V,
) -> Choice<K, V, GREATEST, TIES, UNLESS> {
    let is_nan = is_unordered(key);
    let best = if is_nan && !UNLESS { None } else { Some((key, values)) };
    Choice { best, overrides: is_nan && UNLESS }
}

/// Whether a candidate beats a thread's choice. It does whenever it beats the serial loop's.
#[declare_target]
#[inline(always)]
pub fn admits<const GREATEST: bool, const TIES: bool, const UNLESS: bool, K: Key, V: Copy>(
    choice: Choice<K, V, GREATEST, TIES, UNLESS>,
    key: K,
) -> bool {
    if is_unordered(key) { UNLESS } else { choice.yields_to(key) }
}

/// Whether a pair with this `first` member beats a thread's choice, whatever its second.
#[declare_target]
#[inline(always)]
pub fn leads<
    const GREATEST: bool,
    const TIES: bool,
    const UNLESS: bool,
    A: Key,
    B: Copy,
    V: Copy,
>(
    choice: Choice<(A, B), V, GREATEST, TIES, UNLESS>,
    first: A,
) -> bool {
    let Some(((best, _), _)) = choice.best else { return true };
    if GREATEST { best < first } else { first < best }
}

/// A candidate that `admits` has passed as `tested`. Its `key` differs from that only if
/// computing it has an effect. The loop then runs in order, and the test stands.
#[declare_target]
#[inline(always)]
pub fn accept<const GREATEST: bool, const TIES: bool, const UNLESS: bool, K: Key, V: Copy>(
    tested: K,
    key: K,
    values: V,
) -> Choice<K, V, GREATEST, TIES, UNLESS> {
    Choice { best: Some((key, values)), overrides: key != tested }
}

/// The variables' current values.
#[declare_target]
#[inline(always)]
pub fn chosen<const GREATEST: bool, const TIES: bool, const UNLESS: bool, K: Copy, V: Copy>(
    choice: Choice<K, V, GREATEST, TIES, UNLESS>,
) -> V {
    choice.best.expect("a total includes the values from before the loop").1
}

/// Whether the choices of a loop's parts always combine to the serial loop's.
#[inline(always)]
pub fn splits<const GREATEST: bool, const TIES: bool, const UNLESS: bool, K: Key, V>(
    _: &Choice<K, V, GREATEST, TIES, UNLESS>,
) -> bool {
    !K::HAS_LATE_FLOAT
}
