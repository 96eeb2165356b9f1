//! Overloaded operators.

use super::each;
use omp::prelude::*;
use omp_suite_macros::case;
use std::cmp::Ordering;
use std::ops::{AddAssign, Index, IndexMut, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug, Default, DeviceCopy)]
struct Pair<T> {
    x: T,
    y: T,
}

#[declare_target]
impl<T: omp::Num> AddAssign for Pair<T> {
    fn add_assign(&mut self, other: Self) {
        self.x += other.x;
        self.y += other.y;
    }
}

#[declare_target]
impl Sub for &Pair<f32> {
    type Output = Pair<f32>;

    fn sub(self, other: Self) -> Self::Output {
        Self::Output { x: self.x - other.x, y: self.y - other.y }
    }
}

#[declare_target]
impl Mul<Pair<f32>> for f32 {
    type Output = Pair<f32>;

    fn mul(self, pair: Pair<f32>) -> Pair<f32> {
        Pair { x: self * pair.x, ..pair }
    }
}

#[declare_target]
impl Neg for Pair<f32> {
    type Output = Self;

    fn neg(self) -> Self {
        -1.0 * self
    }
}

#[declare_target]
impl<T> Index<bool> for Pair<T> {
    type Output = T;

    fn index(&self, second: bool) -> &T {
        if second { &self.y } else { &self.x }
    }
}

#[declare_target]
impl<T> IndexMut<bool> for Pair<T> {
    fn index_mut(&mut self, second: bool) -> &mut Self::Output {
        if second { &mut self.y } else { &mut self.x }
    }
}

#[declare_target]
impl<T: Copy> From<T> for Pair<T> {
    fn from(x: T) -> Self {
        Self { x, y: x }
    }
}

/// Compares `x` alone.
#[declare_target]
impl<T: omp::Num> PartialEq for Pair<T> {
    fn eq(&self, other: &Self) -> bool {
        self.x == other.x
    }
}

#[declare_target]
impl PartialOrd for Pair<i32> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match self.x - other.x {
            ..-3 => None,
            -3..0 => Some(Ordering::Less),
            0 => Some(Ordering::Equal),
            _ => Some(Ordering::Greater),
        }
    }
}

each! {
    #[case]
    fn arithmetic(i in 20) -> Pair<f32> {
        let mut pair = Pair::from(i as f32);
        pair += 0.3 * -pair;
        &pair - &Pair { x: 0.1, y: 0.2 }
    }

    #[case]
    fn subscripts(i in 20) -> Pair<usize> {
        let mut pair: Pair<usize> = i.into();
        pair[i % 3 == 0] += 5;
        pair[true] *= pair[false];
        pair
    }

    #[case]
    fn comparisons(i in 12) -> [bool; 6] {
        let (a, b) = (Pair { x: i as i32, y: 0 }, Pair { x: 7, y: 1 });
        [a == b, a != b, a < b, a <= b, a > b, a >= b]
    }
}
