//! The traits that the reduction operators need of a number. Their methods' names avoid those of
//! `std` and `num_traits`, which would make users' calls ambiguous.

use crate::Grouping;

/// How sums and products of a type overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    /// They never overflow, as with floats.
    Never,
    /// They overflow outside `least..=greatest`. An `i128` has room for any sum of such values.
    Outside {
        /// The type's `MIN`.
        least: i128,
        /// The type's `MAX`.
        greatest: i128,
    },
    /// They overflow, but an `i128` can't show when: for 128-bit integers and complex integers.
    Otherwise,
}

/// A number that `+` and `*` can reduce.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be reduced with `+` or `*`",
    label = "not a primitive integer or float",
    note = "`+` also sums a type that has `DeviceCopy`, and `#[declare_target]` on its `AddAssign`",
    note = "for another crate's type, turn on omp-offload's feature `glam`, `half` or `num-complex`",
    note = "for another type, implement `omp::Reduce` and write `reduction(combine: ..)`"
)]
pub trait Arithmetic: Copy + Send {
    /// Zero. For floats it is `-0.0`, which keeps the sign of every sum.
    const SUM_IDENTITY: Self;
    /// One.
    const PRODUCT_IDENTITY: Self;
    /// How sums and products may be regrouped.
    const ARITHMETIC_GROUPING: Grouping;
    /// How sums and products overflow.
    const OVERFLOW: Overflow;

    /// `self as i128`, for a type that overflows [`Outside`](Overflow::Outside) a range.
    fn to_wide(self) -> i128;
    /// The inverse of [`to_wide`](Self::to_wide).
    fn from_wide(wide: i128) -> Self;

    /// `self + other`, wrapping integers.
    fn modular_add(self, other: Self) -> Self;
    /// `self - other`, wrapping integers.
    fn modular_sub(self, other: Self) -> Self;
    /// `self * other`, wrapping integers.
    fn modular_mul(self, other: Self) -> Self;
    /// `self + other`, panicking if integers overflow.
    fn guarded_add(self, other: Self) -> Self;
    /// `self * other`, panicking if integers overflow.
    fn guarded_mul(self, other: Self) -> Self;
}

/// A number or a tuple of numbers, which `min` and `max` can reduce.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be reduced with `min` or `max`",
    label = "not a number or a tuple of numbers",
    note = "for another type, implement `omp::Reduce` and write `reduction(combine: ..)`"
)]
pub trait Ordered: Copy + Send {
    /// The greatest integer, or NaN.
    const MIN_IDENTITY: Self;
    /// The least integer, or NaN.
    const MAX_IDENTITY: Self;
    /// How minima and maxima may be regrouped.
    const ORDERED_GROUPING: Grouping;
    /// Whether it is a tuple with a float after its first number. A NaN there makes the least of
    /// several depend on how they are grouped.
    const HAS_LATE_FLOAT: bool = false;

    /// `self.min(other)`. Of two zeros it is `self`, whichever instructions are chosen.
    fn lesser_of(self, other: Self) -> Self;
    /// `self.max(other)`. Of two zeros it is `self`, whichever instructions are chosen.
    fn greater_of(self, other: Self) -> Self;
}

/// An integer or `bool`, which `&`, `|` and `^` can reduce.
#[diagnostic::on_unimplemented(
    message = "`{Self}` can't be reduced with `&`, `|` or `^`",
    label = "not a primitive integer or `bool`",
    note = "for another type, implement `omp::Reduce` and write `reduction(combine: ..)`"
)]
pub trait Bits: Copy + Send {
    /// Every bit clear.
    const NO_BITS: Self;
    /// Every bit set.
    const ALL_BITS: Self;

    /// `self & other`.
    fn bits_and(self, other: Self) -> Self;
    /// `self | other`.
    fn bits_or(self, other: Self) -> Self;
    /// `self ^ other`.
    fn bits_xor(self, other: Self) -> Self;
}

macro_rules! methods {
    ($($name:ident($left:ident, $right:ident) = $value:expr;)*) => {$(
        #[inline(always)]
        #[track_caller]
        fn $name(self, $right: Self) -> Self {
            let $left = self;
            $value
        }
    )*};
}

macro_rules! casts {
    () => {
        #[inline(always)]
        fn to_wide(self) -> i128 {
            self as i128
        }

        #[inline(always)]
        fn from_wide(wide: i128) -> Self {
            wide as Self
        }
    };
}

macro_rules! bits {
    ($ty:ty, $zero:expr) => {
        impl Bits for $ty {
            const NO_BITS: Self = $zero;
            const ALL_BITS: Self = !$zero;

            methods! {
                bits_and(a, b) = a & b;
                bits_or(a, b) = a | b;
                bits_xor(a, b) = a ^ b;
            }
        }
    };
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Arithmetic for $ty {
            const SUM_IDENTITY: Self = 0;
            const PRODUCT_IDENTITY: Self = 1;
            const ARITHMETIC_GROUPING: Grouping = Grouping::Free;
            const OVERFLOW: Overflow = match Self::BITS {
                ..=64 => Overflow::Outside { least: Self::MIN as i128, greatest: Self::MAX as i128 },
                _ => Overflow::Otherwise,
            };

            casts!();

            methods! {
                modular_add(a, b) = a.wrapping_add(b);
                modular_sub(a, b) = a.wrapping_sub(b);
                modular_mul(a, b) = a.wrapping_mul(b);
                guarded_add(a, b) = a.strict_add(b);
                guarded_mul(a, b) = a.strict_mul(b);
            }
        }

        impl Ordered for $ty {
            const MIN_IDENTITY: Self = Self::MAX;
            const MAX_IDENTITY: Self = Self::MIN;
            const ORDERED_GROUPING: Grouping = Grouping::Free;

            methods! {
                lesser_of(a, b) = a.min(b);
                greater_of(a, b) = a.max(b);
            }
        }

        bits!($ty, 0);
    )*};
}

macro_rules! floats {
    ($($ty:ty)*) => {$(
        impl Arithmetic for $ty {
            const SUM_IDENTITY: Self = -0.0;
            const PRODUCT_IDENTITY: Self = 1.0;
            const ARITHMETIC_GROUPING: Grouping = Grouping::Lanes;
            const OVERFLOW: Overflow = Overflow::Never;

            casts!();

            methods! {
                modular_add(a, b) = a + b;
                modular_sub(a, b) = a - b;
                modular_mul(a, b) = a * b;
                guarded_add(a, b) = a + b;
                guarded_mul(a, b) = a * b;
            }
        }

        impl Ordered for $ty {
            const MIN_IDENTITY: Self = Self::NAN;
            const MAX_IDENTITY: Self = Self::NAN;
            const ORDERED_GROUPING: Grouping = Grouping::Lanes;

            methods! {
                lesser_of(a, b) = if (b < a) | a.is_nan() { b } else { a };
                greater_of(a, b) = if (b > a) | a.is_nan() { b } else { a };
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
floats!(f32 f64);
bits!(bool, false);
