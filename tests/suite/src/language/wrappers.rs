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

#[omp::target]
fn checksums(words: &[Wrapping<u32>], running: &mut [Wrapping<u32>]) -> [Wrapping<u32>; 5] {
    let [mut sum, mut product, mut mixed, mut common, mut so_far] = [Wrapping(!2); 5];
    #[parallel_for(reduction(+: sum), reduction(*: product), reduction(^: mixed), reduction(&: common))]
    for &word in words {
        sum += word;
        sum -= 7;
        product *= word | Wrapping(1);
        mixed ^= word;
        common &= word | Wrapping(0xff00);
    }
    #[parallel_for(scan(+: so_far))]
    for i in 0..words.len() {
        so_far += words[i];
        running[i] = so_far;
    }
    [sum, product, mixed, common, so_far]
}

#[scenario]
fn wrapping_totals() {
    let words: Vec<_> = (0..5000u32).map(|it| Wrapping(it) * Wrapping(0x9e37_79b9)).collect();
    let mut running = vec![Wrapping(0); words.len()];
    let mut expected = [Wrapping(!2); 5];
    let found = checksums(&words, &mut running);
    for (&word, &running) in words.iter().zip(&running) {
        let [sum, product, mixed, common, so_far] = expected;
        let (odd, masked) = (word | Wrapping(1), word | Wrapping(0xff00));
        expected =
            [sum + word - Wrapping(7), product * odd, mixed ^ word, common & masked, so_far + word];
        assert_eq!(running, expected[4]);
    }
    assert_eq!(found, expected);
}
