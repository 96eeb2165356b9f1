//! Sums and products of integers in a build that checks for overflow.
//!
//! A thread's partial total may leave the type's range while the serial loop's total doesn't, and
//! the reverse. So the terms go to a tally, which is an `i128` and records its highest and lowest
//! running values. Joined in order, the tallies tell whether the serial loop overflows.

use std::marker::PhantomData;

use crate::{Arithmetic, Grouping, Operator, Overflow, Summand};

/// An extra accumulator beside a sum or a product. `CHECKS` is 1 with overflow checks, and else 0,
/// which makes it empty.
#[derive(Clone, Copy)]
pub struct Tally<const CHECKS: usize>([PartialTotal; CHECKS]);

/// The operator of the tally beside a total of type `T`.
pub struct Tallying<const IS_PRODUCT: bool, T>(PhantomData<T>);

/// What a run of iterations adds to the total, or multiplies it by, with the extremes on the way.
/// The arithmetic saturates.
#[derive(Clone, Copy)]
struct PartialTotal {
    /// Whether terms go here. If not, the loop runs in order on the real total, which checks
    /// itself.
    takes_terms: bool,
    end: i128,
    highest: Extreme,
    lowest: Extreme,
}

#[derive(Clone, Copy)]
struct Extreme {
    at: i128,
    raise: Raise,
}

/// Panics with the message and location of the update that reached an extreme.
#[derive(Clone, Copy)]
enum Raise {
    Closure(fn()),
    Vector(RaiseOverflow),
}

/// Panics as one update in a loop's vector code does if it overflows.
pub type RaiseOverflow = &'static (dyn Fn() + Sync);

fn apply(is_product: bool, a: i128, b: i128) -> i128 {
    if is_product { a.saturating_mul(b) } else { a.saturating_add(b) }
}

impl PartialTotal {
    /// The effect of one update.
    const fn step(by: i128, raise: fn()) -> Self {
        let end = Extreme { at: by, raise: Raise::Closure(raise) };
        Self { takes_terms: true, end: by, highest: end, lowest: end }
    }

    /// The effect of no update.
    const fn still(is_product: bool) -> Self {
        Self::step(is_product as i128, || unreachable!("the original value is in range"))
    }

    /// The effect of these iterations followed by `later` ones.
    #[inline]
    fn then(mut self, later: &Self, is_product: bool) -> Self {
        for Extreme { at, raise } in [later.highest, later.lowest] {
            let at = apply(is_product, self.end, at);
            if at > self.highest.at {
                self.highest = Extreme { at, raise };
            } else if at < self.lowest.at {
                self.lowest = Extreme { at, raise };
            }
        }
        let end = apply(is_product, self.end, later.end);
        Self { takes_terms: self.takes_terms || later.takes_terms, end, ..self }
    }
}

/// Each update returns the term to apply to the real total: the identity if the tally took the
/// term.
impl<const CHECKS: usize> Tally<CHECKS> {
    /// A tally that takes no terms, to go beside the total's value before the loop.
    #[inline(always)]
    pub fn unused(is_product: bool) -> Self {
        Self([PartialTotal { takes_terms: false, ..PartialTotal::still(is_product) }; CHECKS])
    }

    /// For `total += term`.
    #[inline(always)]
    pub fn add<T: Summand>(term: T, tally: &mut Self, raise: fn()) -> T {
        if tally.take::<T>(term.widened(), false, raise) { T::ZERO } else { term }
    }

    /// For `total -= term`.
    #[inline(always)]
    pub fn subtract<T: Summand>(term: T, tally: &mut Self, raise: fn()) -> T {
        let by = term.widened().map(i128::wrapping_neg);
        if tally.take::<T>(by, false, raise) { T::ZERO } else { term }
    }

    /// For `total *= term`.
    #[inline(always)]
    pub fn multiply<T: Arithmetic>(term: T, tally: &mut Self, raise: fn()) -> T {
        if tally.take::<T>(term.widened(), true, raise) { T::PRODUCT_IDENTITY } else { term }
    }

    #[inline(always)]
    fn take<T: Summand>(&mut self, by: Option<i128>, is_product: bool, raise: fn()) -> bool {
        match (self.0.first_mut(), T::OVERFLOW, by) {
            (Some(partial), Overflow::Outside { .. }, Some(by)) if partial.takes_terms => {
                *partial = partial.then(&PartialTotal::step(by, raise), is_product);
                true
            }
            _ => false,
        }
    }

    /// The total after the loop. It panics if the serial loop does.
    #[inline(always)]
    pub fn settle<T: Summand>(self, is_product: bool, total: T) -> T {
        let (Some(partial), Overflow::Outside { least, greatest }, Some(wide)) =
            (self.0.first(), T::OVERFLOW, total.widened())
        else {
            return total;
        };
        for Extreme { at, raise } in [partial.highest, partial.lowest] {
            if !(least..=greatest).contains(&apply(is_product, wide, at)) {
                match raise {
                    Raise::Closure(raise) => raise(),
                    Raise::Vector(raise) => raise(),
                }
            }
        }
        T::narrowed(apply(is_product, wide, partial.end)).unwrap_or(total)
    }
}

impl Tally<1> {
    /// Adds a run of terms that vector code has totalled, with the total's extremes on the way.
    pub fn add_run(&mut self, is_product: bool, end: i128, extremes: [(i128, RaiseOverflow); 2]) {
        let [highest, lowest] = extremes.map(|(at, it)| Extreme { at, raise: Raise::Vector(it) });
        self.0[0] =
            self.0[0].then(&PartialTotal { takes_terms: true, end, highest, lowest }, is_product);
    }
}

impl<const CHECKS: usize, const IS_PRODUCT: bool, T: Summand> Operator<Tally<CHECKS>>
    for Tallying<IS_PRODUCT, T>
{
    const GROUPING: Grouping = match T::OVERFLOW {
        Overflow::Outside { .. } if CHECKS > 0 => Grouping::Blocks,
        _ => Grouping::Free,
    };
    // A total that never overflows may still have integers as terms, which it must get itself.
    const IDENTITY: Tally<CHECKS> = Tally(
        [PartialTotal {
            takes_terms: matches!(T::OVERFLOW, Overflow::Outside { .. }),
            ..PartialTotal::still(IS_PRODUCT)
        }; CHECKS],
    );

    #[inline(always)]
    fn combine(mut earlier: Tally<CHECKS>, later: Tally<CHECKS>) -> Tally<CHECKS> {
        if let (Some(partial), Some(later)) = (earlier.0.first_mut(), later.0.first()) {
            *partial = partial.then(later, IS_PRODUCT);
        }
        earlier
    }
}
