//! The operators of the `reduction` clause, as marker types.

use crate::{Arithmetic, Bits, Grouping, Ordered, Summand};

/// An associative operation on `T`.
#[diagnostic::on_unimplemented(
    message = "this reduction operator doesn't apply to `{T}`",
    label = "not for this type",
    note = "`&&` and `||` reduce a `bool`; `+`, `*`, `min` and `max` reduce numbers"
)]
pub trait Operator<T> {
    /// How far the order of operands may change.
    const GROUPING: Grouping = Grouping::Blocks;

    /// The value that changes nothing when combined with another.
    const IDENTITY: T;

    /// Combines the results of earlier and later iterations.
    fn combine(earlier: T, later: T) -> T;

    /// Whether [`IDENTITY`](Self::IDENTITY) is one for a total that starts at `_original`.
    #[inline(always)]
    fn splits(_original: T) -> bool {
        true
    }
}

/// `+`. Integer overflow panics if `CHECKED`, and wraps if not.
pub struct Sum<const CHECKED: bool>;
/// `*`. Integer overflow panics if `CHECKED`, and wraps if not.
pub struct Product<const CHECKED: bool>;
/// `min`, which ignores NaN unless every operand is one.
pub struct Min;
/// `max`, which ignores NaN unless every operand is one.
pub struct Max;
/// `&`.
pub struct BitAnd;
/// `|`.
pub struct BitOr;
/// `^`.
pub struct BitXor;
/// `&&`.
pub struct All;
/// `||`.
pub struct Any;

impl<T: Summand, const CHECKED: bool> Operator<T> for Sum<CHECKED> {
    const GROUPING: Grouping = T::GROUPING;
    const IDENTITY: T = T::ZERO;

    #[inline(always)]
    fn combine(earlier: T, later: T) -> T {
        earlier.plus(later, CHECKED)
    }

    #[inline(always)]
    fn splits(original: T) -> bool {
        // Lowering looks at a kernel's updates itself.
        original.adds_in_parts(true)
    }
}

macro_rules! operators {
    ($([$($generics:tt)*] $name:ty, $ty:ty: $identity:expr, $grouping:expr,
        |$a:ident, $b:ident| $combine:expr;)*) => {$(
        impl<$($generics)*> Operator<$ty> for $name {
            const GROUPING: Grouping = $grouping;
            const IDENTITY: $ty = $identity;

            #[inline(always)]
            fn combine($a: $ty, $b: $ty) -> $ty {
                $combine
            }
        }
    )*};
}

operators! {
    [T: Arithmetic, const CHECKED: bool] Product<CHECKED>, T:
        T::PRODUCT_IDENTITY, T::ARITHMETIC_GROUPING,
        |a, b| if CHECKED { a.guarded_mul(b) } else { a.modular_mul(b) };
    [T: Ordered] Min, T: T::MIN_IDENTITY, T::ORDERED_GROUPING, |a, b| a.lesser_of(b);
    [T: Ordered] Max, T: T::MAX_IDENTITY, T::ORDERED_GROUPING, |a, b| a.greater_of(b);
    [T: Bits] BitAnd, T: T::ALL_BITS, Grouping::Free, |a, b| a.bits_and(b);
    [T: Bits] BitOr, T: T::NO_BITS, Grouping::Free, |a, b| a.bits_or(b);
    [T: Bits] BitXor, T: T::NO_BITS, Grouping::Free, |a, b| a.bits_xor(b);
    [] All, bool: true, Grouping::Free, |a, b| a & b;
    [] Any, bool: false, Grouping::Free, |a, b| a | b;
}
