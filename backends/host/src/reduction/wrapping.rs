//! Reductions of std's `Wrapping`, which never overflow and so may be grouped in any way.

use crate::{Arithmetic, Bits, Grouping, Overflow};
use std::num::Wrapping;

macro_rules! methods {
    ($($name:ident $operator:tt)*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            self $operator other
        }
    )*};
}

macro_rules! wrapping {
    ($($ty:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Arithmetic for Wrapping<$ty> {
            const SUM_IDENTITY: Self = Self(0);
            const PRODUCT_IDENTITY: Self = Self(1);
            const ARITHMETIC_GROUPING: Grouping = Grouping::Free;
            const OVERFLOW: Overflow = Overflow::Never;

            fn to_wide(self) -> i128 {
                self.0.to_wide()
            }

            fn from_wide(wide: i128) -> Self {
                Self(<$ty>::from_wide(wide))
            }

            methods!(modular_add + modular_sub - modular_mul * guarded_add + guarded_mul *);
        }

        #[diagnostic::do_not_recommend]
        impl Bits for Wrapping<$ty> {
            const NO_BITS: Self = Self(0);
            const ALL_BITS: Self = Self(!0);

            methods!(bits_and & bits_or | bits_xor ^);
        }
    )*};
}

// Lowering combines a total part by part, which would lose the carry of a 128-bit integer.
wrapping!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);
