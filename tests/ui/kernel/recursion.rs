use omp::prelude::*;

#[declare_target]
fn factorial(n: u32) -> u32 {
    if n == 0 { 1 } else { n * factorial(n - 1) }
}

#[derive(Clone, Copy, DeviceCopy)]
struct Count(u32);

#[declare_target]
impl Count {
    fn down(self, n: u32) -> u32 {
        if n == 0 { self.0 } else { self.down(n - 1) }
    }
}

fn main() {}
