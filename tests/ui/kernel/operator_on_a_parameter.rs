use omp::prelude::*;
use std::ops::Add;

#[derive(Clone, Copy, DeviceCopy)]
struct Length(f32);

impl Add for Length {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

#[declare_target]
fn twice<T: Copy + Add<Output = T>>(x: T) -> T {
    x + x
}

#[declare_target]
fn doubled(length: Length) -> Length {
    twice(length)
}

fn main() {}
