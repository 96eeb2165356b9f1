//! Minima and maxima of tuples, which compare member by member.

use crate::{Grouping, Ordered};

const fn has_float<T: Ordered>() -> bool {
    !matches!(T::ORDERED_GROUPING, Grouping::Free)
}

macro_rules! tuples {
    ($(($first:ident $($rest:ident)*))*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$first: Ordered + PartialOrd $(, $rest: Ordered + PartialOrd)*> Ordered
            for ($first, $($rest,)*)
        {
            const MIN_IDENTITY: Self = ($first::MIN_IDENTITY, $($rest::MIN_IDENTITY,)*);
            const MAX_IDENTITY: Self = ($first::MAX_IDENTITY, $($rest::MAX_IDENTITY,)*);
            const ORDERED_GROUPING: Grouping =
                if Self::HAS_LATE_FLOAT { Grouping::Blocks } else { $first::ORDERED_GROUPING };
            const HAS_LATE_FLOAT: bool = $first::HAS_LATE_FLOAT $(|| has_float::<$rest>())*;

            #[inline(always)]
            fn lesser_of(self, other: Self) -> Self {
                if other < self { other } else { self }
            }

            #[inline(always)]
            fn greater_of(self, other: Self) -> Self {
                if other > self { other } else { self }
            }
        }
    )*};
}

tuples!((A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F));
