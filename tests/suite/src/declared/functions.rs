//! Free functions.

use super::each;
use omp::prelude::*;
use omp_suite_macros::case;

#[declare_target]
fn horner<T: omp::Float, const N: usize>(coefficients: [T; N], x: T) -> T {
    coefficients.iter().rev().fold(T::zero(), |sum, &c| sum * x + c)
}

#[declare_target]
const fn bit<const POSITION: u32>(word: usize) -> bool {
    word >> POSITION & 1 == 1
}

#[declare_target]
fn mean<T: omp::Num>(values: &[T]) -> T {
    values.iter().copied().sum::<T>() / T::from(values.len()).unwrap()
}

#[declare_target]
fn mix<T: omp::Int>(mut a: T, b: T) -> T {
    a ^= b.rotate_left(3);
    (a.wrapping_mul(&b) >> 1).max(T::from(a.count_ones()).unwrap())
}

#[declare_target]
fn quarter_turn<T: omp::Float>(radius: T) -> T {
    T::FRAC_PI_2() * radius.sqrt().min(T::max_value())
}

#[declare_target]
fn second<T: Copy>(values: &[T]) -> Option<T> {
    Some(*values.get(1)?)
}

#[declare_target]
fn largest(values: &mut [u32]) -> &mut u32 {
    let mut best = 0;
    for k in 1..values.len() {
        if values[k] > values[best] {
            best = k;
        }
    }
    &mut values[best]
}

#[declare_target]
fn iterate<F: Fn(u32) -> u32>(
    step: F,
    stop: &impl Fn(u32) -> bool,
    (mut x, limit): (u32, u32),
) -> u32 {
    for count in 0..limit {
        if stop(x) {
            return count;
        }
        x = step(x);
    }
    limit
}

#[declare_target]
fn square(x: f32) -> f32 {
    x * x
}

mod smooth {
    #[omp::declare_target(module)]
    pub fn smooth(x: f32) -> f32 {
        super::square(x) * (3.0 - 2.0 * x)
    }
}
use smooth::smooth;

each! {
    #[case]
    fn generics_are_inferred_or_given(i in 40) -> (f32, f64, bool) {
        (horner([1.0, 2.0], i as f32), horner::<f64, 3>([0.1, 0.2, 0.3], 0.7), bit::<2>(i))
    }

    #[case]
    fn the_number_bounds(i in 40) -> (u16, f64, i8, u64, f32) {
        let (whole, real) = (mean(&[i as u16, 9, 4]), mean(&[i as f64, 0.1]));
        (whole, real, mix(i as i8, -77), mix(i as u64, u64::MAX - 5), quarter_turn(i as f32))
    }

    #[case]
    fn a_question_mark_leaves_its_function(i in 4) -> u8 {
        second(&[4, 5, 6][..i]).unwrap_or(99)
    }

    #[case(panics)]
    fn expect_panics_with_its_message(i in 4) -> u8 {
        second(&[4, 5, 6][i..])
            .expect("two {elements} are left")
    }

    #[case]
    fn a_returned_reference_is_assigned(i in 40) -> [u32; 3] {
        let mut values = [20, i as u32, 10];
        *largest(&mut values) = 0;
        values
    }

    #[case]
    fn closures_are_arguments(i in 40) -> u32 {
        let goal = i as u32 % 2 + 1;
        iterate(|x| if x % 2 == 0 { x / 2 } else { 3 * x + 1 }, &|x| x == goal, (i as u32, 100))
    }

    #[case]
    fn functions_stand_for_closures(i in 40) -> f32 {
        [1.5, i as f32, -30.0].into_iter().map(square).map(f32::sqrt).fold(0.0, f32::max)
    }

    #[case]
    fn a_function_has_the_name_of_its_module(i in 40) -> f32 {
        smooth(i as f32 / 40.0)
    }

    #[case]
    fn literals_take_their_type_from_a_cast(i in 2) -> (u8, u64, u64, i8) {
        #[allow(clippy::unnecessary_cast)]
        let casts = (200 as u8, !1 as u64, { 3_000_000_000 } as u64);
        (casts.0, casts.1, casts.2, -128 + i as i8)
    }

    #[case]
    fn assignments_destructure(i in 40) -> (u64, u64) {
        let (mut a, mut b) = (0, 1);
        for _ in 0..i {
            (a, [b, _]) = (b, [a + b, 0]);
        }
        (a, b)
    }
}
