//! A built-in or a marked method runs only where Rust would pick it.

use super::{each, refused};
use omp::prelude::*;
use omp_suite_macros::case;
use std::iter::Sum;
use std::ops::{Index, Range};

#[derive(Clone, Copy, DeviceCopy)]
struct Pair(u32, u32);

#[declare_target]
impl Pair {
    fn size(pair: &Self) -> u32 {
        pair.0
    }

    fn position(&self, time: u32) -> u32 {
        self.0 + self.1 * time
    }
}

#[declare_target]
trait Size {
    fn size(&self) -> u32;
}

#[declare_target]
impl Size for Pair {
    fn size(&self) -> u32 {
        Pair::size(self) + self.1
    }
}

each! {
    #[case]
    fn a_function_without_self_takes_no_method_call(i in 2) -> u32 {
        Pair(3, i as u32 + 9).size()
    }
}

#[case]
fn a_method_with_an_iterators_name_takes_a_captured_number() -> Vec<u32> {
    let (time, mut positions) = (5, vec![0; 2]);
    #[parallel_for]
    for i in 0..2 {
        positions[i] = Pair(1, i as u32).position(time);
    }
    positions
}

pub(super) mod unmarked {
    use super::*;

    pub trait Magnitude {
        fn abs(self) -> Self;
    }

    impl Magnitude for i32 {
        fn abs(self) -> i32 {
            self * self
        }
    }

    #[declare_target]
    pub fn magnitude<T: omp::Num + Magnitude>(x: T) -> T {
        x.abs()
    }

    pub trait Scalar: omp::Num + Magnitude {}

    impl Scalar for i32 {}

    #[declare_target]
    pub fn through_a_supertrait<T: Scalar>(x: T) -> T {
        x.abs()
    }

    #[declare_target]
    pub fn anonymous(x: impl omp::Num + Magnitude) -> u32 {
        x.abs().to_u32().unwrap()
    }

    impl Price for i32 {
        fn cost(&self) -> u32 {
            self.unsigned_abs()
        }
    }

    #[declare_target]
    pub fn beside_a_float<T: Scalar, U: omp::Float + Send>(x: T, _: U) -> T {
        x.abs()
    }

    #[declare_target]
    pub trait Gift {
        fn worth(&self) -> u32 {
            0
        }
    }

    #[declare_target]
    impl<T: DeviceCopy> Gift for T {}

    pub trait Worth {
        fn worth(&self) -> u32 {
            7
        }
    }

    impl Worth for u32 {}

    #[declare_target]
    pub fn worth<T: Worth + DeviceCopy, U: Gift + DeviceCopy>(x: T, _: U) -> u32 {
        x.worth()
    }

    pub trait Price {
        fn cost(&self) -> u32;
    }

    impl Price for u32 {
        fn cost(&self) -> u32 {
            *self
        }
    }

    #[declare_target]
    pub trait Free {
        fn cost(&self) -> u32;
    }

    #[declare_target]
    impl<T: DeviceCopy> Free for T {
        fn cost(&self) -> u32 {
            0
        }
    }

    #[declare_target]
    pub fn cost<T: Price + DeviceCopy>(x: T) -> u32 {
        x.cost()
    }
}

trait Distance {
    fn len(&self) -> u32;
}

impl Distance for Range<i64> {
    fn len(&self) -> u32 {
        self.end.abs_diff(self.start) as u32
    }
}

trait End {
    fn max(self) -> Option<f32>;
}

impl End for Range<f32> {
    fn max(self) -> Option<f32> {
        Some(self.end)
    }
}

#[derive(Clone, Copy, DeviceCopy)]
enum Side {
    Left,
    Right,
}

impl Sum<Side> for u32 {
    fn sum<I: Iterator<Item = Side>>(sides: I) -> u32 {
        sides.count() as u32
    }
}

#[declare_target]
impl Index<usize> for Pair {
    type Output = u32;

    fn index(&self, _: usize) -> &u32 {
        &self.0
    }
}

impl Index<usize> for &Pair {
    type Output = u32;

    fn index(&self, _: usize) -> &u32 {
        &self.1
    }
}

refused! {
    a_bound_with_the_name_of_a_built_in: unmarked::magnitude(-3) as u32 => 9;
    a_supertraits_bound: unmarked::through_a_supertrait(-3) as u32 => 9;
    an_anonymous_parameters_bound: unmarked::anonymous(-3) => 9;
    another_parameters_bound: unmarked::beside_a_float(-3, 1f32) as u32 => 9;
    a_bound_beside_a_provided_method: unmarked::worth(1u32, 1u32) => 7;
    a_bound_beside_a_blanket_impl: unmarked::cost(7) => 7;
    a_length_that_std_lacks: { let start = 9i64; (start..3).len() } => 6;
    a_range_that_is_no_iterator: (0.0..3.0f32).max().unwrap() as u32 => 3;
    a_sum_through_a_borrowed_iterator: (&mut [Side::Left, Side::Right, Side::Left].into_iter()).sum() => 3;
    an_index_of_the_reference: { let pair = &Pair(3, 9); pair[0] } => 9;
}

trait Whole: omp::Num + Ord + num_traits::Signed + num_traits::Euclid {}

impl Whole for i32 {}

#[declare_target]
fn wrapped<T: Whole>(x: T, period: T) -> T {
    x.rem_euclid(&period).max(x.abs())
}

each! {
    #[case]
    fn standard_traits_behind_an_alias(i in 4) -> i32 {
        wrapped(i as i32 - 3, 5)
    }
}
