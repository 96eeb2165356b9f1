//! Expressions that are spelled like std's, and mean something else.

use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::fmt::Debug;
use std::ops::Div;

#[derive(Clone, Copy, DeviceCopy)]
struct Extent(usize);

#[declare_target]
impl Div<usize> for Extent {
    type Output = usize;

    fn div(self, parts: usize) -> usize {
        self.0.checked_div(parts).unwrap_or(0)
    }
}

#[case]
fn a_types_own_division_by_zero_need_not_panic() -> impl Debug {
    let (extent, parts, input, mut output) = (Extent(4), 0usize, [5, 6, 7u32], [0; 3]);
    #[parallel_for]
    for i in 0..3 {
        output[i] = input[i + extent / parts];
    }
    output
}

#[declare_target]
impl Extent {
    fn grow(&mut self) {
        self.0 += 1;
    }
}

#[case]
fn a_serial_block_changes_a_struct_through_its_method() -> impl Debug {
    let (mut owned, borrowed) = (Extent(1), &mut Extent(5));
    #[serial]
    {
        owned.grow();
        borrowed.grow();
    }
    (owned.0, borrowed.0)
}

#[case(parallel)]
#[allow(clippy::borrow_deref_ref, reason = "the star is what is tested")]
fn a_star_applies_to_a_reference_that_a_serial_block_assigns() -> impl Debug {
    let (mut chosen, other, mut size) = (&1u8, &2u8, 0);
    #[serial]
    {
        chosen = other;
        size += size_of_val(&*chosen);
    }
    (chosen, size)
}

mod tail {
    use super::*;

    trait Tail {
        fn iter(&self) -> std::slice::Iter<'_, i32>;
    }

    impl Tail for [i32; 3] {
        fn iter(&self) -> std::slice::Iter<'_, i32> {
            self[1..].iter()
        }
    }

    #[case]
    fn an_array_by_value_is_not_asked_for_its_iter() -> impl Debug {
        let (values, mut sum) = ([1, 2, 4], 0);
        #[parallel_for(reduction(+: sum))]
        for value in values {
            sum += value;
        }
        (sum, values.iter().len())
    }
}

macro_rules! with_sum {
    ($sum:expr) => {
        #[scenario]
        fn a_fragment_stays_whole_in_a_guard() {
            let mut found = [false; 4];
            #[parallel_for]
            for i in 0..4 {
                found[i] = matches!(2 * $sum, twice if twice == i * $sum);
            }
            assert_eq!(found, [false, false, true, false]);
        }

        #[scenario(parallel)]
        fn a_fragment_stays_whole_in_a_repeated_element() {
            let (scale, mut rows) = (2, [Vec::new()]);
            #[parallel_for]
            for row in rows.iter_mut() {
                *row = vec![scale * $sum; 2];
            }
            assert_eq!(rows, [[6, 6]]);
        }
    };
}

with_sum!(1 + 2);
