use omp::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
struct Level(i32);

#[declare_target]
impl Level {
    fn abs(&self) -> i32 {
        self.0.abs()
    }
}

/// Its method comes first, since it takes `self` by value.
trait Unmarked: Sized {
    fn abs(self) -> i32 {
        0
    }
}

impl Unmarked for Level {}

#[declare_target]
fn size(level: Level) -> i32 {
    level.abs()
}

fn main() {}
