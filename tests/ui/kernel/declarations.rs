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
fn doubler() -> impl Fn(u32) -> u32 {
    |x| 2 * x
}

#[declare_target]
fn evens<const N: usize>() -> impl Iterator<Item = usize> {
    (0..N).step_by(2)
}

#[declare_target]
impl Drop for Point {
    fn drop(&mut self) {}
}

#[declare_target]
fn configured(#[cfg(unix)] x: u32) {
    assert!(match x {
        #[cfg(windows)]
        0 => false,
        _ => true,
    });
}

#[declare_target]
#[test]
fn rewritten() {}

trait Unmarked {
    #[declare_target]
    fn provided(&self) {}
}

struct Timed;

#[declare_target]
impl Timed {
    #[global_allocator]
    fn rewritten() {}
}

fn main() {}
