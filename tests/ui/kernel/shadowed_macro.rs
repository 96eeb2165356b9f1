use omp::prelude::*;

macro_rules! assert {
    ($condition:expr) => {
        let _ = $condition;
    };
}

#[declare_target]
fn lenient(x: u32) {
    assert!(x > 0);
}

fn main() {}
