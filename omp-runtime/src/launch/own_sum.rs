//! Sums of a program's own types, whose parts start from all zeros.

use omp_front::DeviceCopy;
pub use omp_host::Summand;
use std::cell::Cell;

thread_local! {
    /// Kept, because each inner loop of a team asks.
    static WORDS: Cell<Vec<u64>> = const { Cell::new(Vec::new()) };
}

/// Whether the host may compute a sum that starts at `total` in parts.
#[inline(always)]
pub fn adds_in_parts<T: Summand>(total: &T, checks_overflow: bool) -> bool {
    total.adds_in_parts(checks_overflow)
}

/// [`Summand::adds_in_parts`] for a type of the program's. Adding zero must leave `total` as it is,
/// which it doesn't if a field counts the terms, or is a minimum that starts high.
pub fn may_split<T: Summand + DeviceCopy + Default>(total: T, checks_overflow: bool) -> bool {
    if checks_overflow && omp_lower::has_integers(&T::device_type()) {
        return false;
    }
    let mut words = WORDS.try_with(Cell::take).unwrap_or_default();
    let mut are_same = |pair: [T; 2]| {
        words.clear();
        pair.to_words(&mut words);
        let (first, second) = words.split_at(words.len() / 2);
        first == second
    };
    let splits = are_same([T::default(), T::ZERO]) && are_same([total, total.plus(T::ZERO, false)]);
    _ = WORDS.try_with(|kept| kept.set(words));
    splits
}
