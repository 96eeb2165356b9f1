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

macro_rules! println {
    ($($ignored:tt)*) => {};
}

#[target]
fn quiet(values: &[u32]) {
    #[parallel_for]
    for value in values {
        println!("{value}");
    }
}

fn main() {}
