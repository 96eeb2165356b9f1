//! std's `Wrapping` and `Saturating`.

use super::compare::pairs;
use omp_suite_macros::scenario;
use std::num::{Saturating, Wrapping};

macro_rules! operators {
    ($($name:ident: $wrapper:ident<$ty:ty>, |$a:ident, $b:ident| [$($own:expr),*];)*) => {$(
        #[scenario]
        fn $name() {
            let all = [0, 1, 7, 100, !0, <$ty>::MIN, <$ty>::MAX].map($wrapper::<$ty>);
            type Number = $wrapper<$ty>;
            each_agrees!(pairs(&all, &all), |($a, $b): (Number, Number)| -> Number {
                [
                    $a + $b, $a - &$b, $a * $b, $a / $b, $a % $b, $a & !$b | $a ^ $b, $a.max($b),
                    { let mut c = [$a; 2]; c[1] += $b; c[1] *= 3; c[1].0 ^= 1; c[1] },
                    $wrapper(<$ty>::from($a < $b) + 2 * <$ty>::from($a == $b)),
                    $($own),*
                ]
            });
        }
    )*};
}

operators! {
    wrapping_narrow: Wrapping<i8>, |a, b| [-a, a << b.0 as usize, a >> 9, [a, b].iter().sum()];
    wrapping_word: Wrapping<u32>, |a, b| [-a, a >> b.0 as usize, [a, b].into_iter().product()];
    wrapping_wide: Wrapping<i128>, |a, b| [-a, a << b.0 as usize, [a, b].iter().product()];
    saturating_signed: Saturating<i16>, |a, b| [-a];
    saturating_unsigned: Saturating<u64>, |a, b| [[a, b].iter().sum()];
}
