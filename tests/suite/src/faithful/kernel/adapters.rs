//! Lazy adapters run their closures when std does, and as often.

use super::each;
use omp::prelude::*;
use omp_suite_macros::case;

const DATA: [u32; 6] = [3, 1, 4, 1, 5, 9];

/// Adds `item` to a hash of all that a closure has seen.
#[declare_target]
fn note(log: &mut u32, item: u32) -> u32 {
    *log = log.wrapping_mul(31).wrapping_add(item + 1);
    item
}

/// Cases that give what `$mapped` has seen and what `$items` yields, in a loop and in two folds.
macro_rules! logged {
    ($($name:ident: |$mapped:ident, $a:ident, $b:ident| $items:expr;)*) => {$(
        const _: () = {
            #[declare_target]
            fn items(log: &mut u32, $a: usize, $b: usize) -> impl Iterator<Item = u32> {
                let $mapped = DATA[..$a].iter().map(move |&item| note(log, item));
                $items
            }

            each! {
                #[case]
                fn $name(i in 49) -> [u32; 4] {
                    let (a, b, mut logs) = (i / 7, i % 7, [0; 4]);
                    let mut seen = 0;
                    for item in items(&mut logs[0], a, b) {
                        note(&mut seen, item);
                    }
                    seen ^= items(&mut logs[1], a, b).sum::<u32>();
                    logs[3] = seen ^ items(&mut logs[2], a, b).max().unwrap_or(7);
                    logs
                }
            }
        };
    )*};
}

logged! {
    zip_with_a_skip: |mapped, a, b| DATA[1..].iter().zip(mapped.skip(b)).map(|(x, y)| x * y);
    zip_with_steps: |mapped, a, b| (0..b as u32).zip(mapped.step_by(2)).map(|(x, y)| x * y);
    zip_of_trusted_lengths: |mapped, a, b| mapped.zip((0..b as u32).rev()).map(|(x, y)| x * y).skip(2);
    zip_with_an_array: |mapped, a, b| mapped.skip(b).zip([2, 3]).map(|(x, y)| x * y);
    zip_with_a_filter: |mapped, a, b| mapped.zip((0..b as u32).filter(|x| x % 2 == 0)).map(|(x, y)| x * y);
    zip_of_flattened_arrays: |mapped, a, b| mapped.flat_map(|x| [x, 2]).zip(0..b as u32).map(|(x, y)| x * y);
    zip_with_flattened_arrays: |mapped, a, b| mapped.zip([[1, 2]; 3][..b / 2].iter().flatten()).map(|(x, y)| x * y);
    zip_with_flattened_slices: |mapped, a, b| mapped.zip([[1u32, 2]; 3][..b / 2].iter().flat_map(|row| row as &[u32])).map(|(x, y)| x * y);
    take_of_nothing: |mapped, a, b| mapped.skip(b).take(2);
    reversed_steps_and_take: |mapped, a, b| mapped.step_by(2).enumerate().take(b).rev().map(|(k, x)| k as u32 + x);
    reversed_zip: |mapped, a, b| mapped.skip(1).zip(0..b as u32).rev().map(|(x, y)| x * y);
}

#[omp_suite_macros::scenario]
fn skipping_through_an_open_range_overflows_it() {
    let mut counts = [0];
    let mut count = |taken: usize| {
        #[parallel_for]
        for count in &mut counts {
            for _ in (0u8..).take(taken).step_by(100) {
                *count += 1;
            }
        }
    };
    count(255);
    if cfg!(debug_assertions) {
        crate::case::assert_panics(&["attempt to add with overflow"], || count(256));
    }
}

each! {
    #[case]
    fn an_iterator_keeps_its_own_large_array(i in 2) -> u32 {
        let mut kept = [0u32; 300].into_iter();
        for round in 0..3 {
            let items = [round + i as u32; 300].into_iter();
            if round == 1 {
                kept = items;
            }
        }
        kept.sum()
    }

    #[case]
    fn a_full_range_has_one_item_more_than_the_greatest_count(i in 3) -> [u64; 4] {
        let all = 0..=u64::MAX;
        [
            all.clone().last().unwrap() - all.clone().min().unwrap(),
            all.clone().skip(usize::MAX - i).count() as u64,
            all.clone().step_by(usize::MAX / (i + 1)).last().unwrap(),
            all.rev().skip(usize::MAX - i).sum(),
        ]
    }

    #[case]
    fn an_iterator_of_an_array_keeps_its_own_copy(i in 3) -> usize {
        let (mut earlier, mut total) = ([i, i].into_iter(), 0);
        for k in 1..4 {
            let later = [k, 10 * k].into_iter();
            total = 2 * total + earlier.sum::<usize>();
            earlier = later;
        }
        total
    }
}
