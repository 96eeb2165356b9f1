use omp::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
struct Square(f32);

#[declare_target]
impl Square {
    fn side(&self) -> f32 {
        self.0
    }
}

#[declare_target]
trait Shape {
    fn area(&self) -> f32 {
        1.0
    }
}

#[declare_target]
impl Shape for Square {}

/// Its methods come first, since they take `self` by value.
trait Unmarked: Sized {
    fn side(self) -> f32 {
        0.0
    }

    fn area(self) -> f32 {
        0.0
    }

    fn any(self, _: impl Fn(u32) -> bool) -> bool {
        true
    }
}

impl Unmarked for Square {}
impl Unmarked for std::ops::Range<u32> {}

#[declare_target]
fn measure(square: Square) -> (f32, f32, bool) {
    (square.side(), square.area(), (0..4u32).any(|_| false))
}

#[declare_target]
trait Total {
    fn total<const SCALE: u32>(&self) -> u32 {
        SCALE
    }

    fn capacity(&self) -> usize {
        0
    }
}

#[declare_target]
impl Total for Square {}

trait Generic: Sized {
    fn total<const SCALE: u32>(self) -> u32 {
        0
    }
}

impl Generic for Square {}

impl Square {
    fn capacity(self) -> usize {
        1
    }
}

#[declare_target]
fn count(square: Square) -> (u32, usize) {
    (square.total::<2>(), square.capacity())
}

fn main() {}
