use omp::prelude::*;

#[declare_target]
struct Point;

#[declare_target]
const LIMIT: u32 = 1;

#[declare_target(inline)]
fn with_an_argument() {}

#[declare_target]
unsafe fn unchecked() {}

#[declare_target]
fn evens(n: u32) -> impl Iterator<Item = u32> {
    (0..n).step_by(2)
}

#[declare_target]
impl Clone for Point {
    fn clone(&self) -> Self {
        Self
    }
}

fn main() {}
