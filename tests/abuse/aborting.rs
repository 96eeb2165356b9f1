//! A program whose panics abort. `endings.rs` builds it.

use omp::prelude::*;

#[target]
fn check(values: &mut [u32], forbidden: u32) {
    #[parallel_for(nowait, schedule(static))]
    for value in values.iter_mut() {
        assert!(*value != forbidden, "the kernel met {}", *value);
        *value += 100;
    }
}

pub fn main() {
    let mut values = Mapped::to((0..64).collect());
    check(values.device_mut(), 64);
    eprintln!("the last is {}, on {}", values.host()[63], omp::default_device());
    match std::env::args().nth(1).as_deref() {
        Some("absent") => check(&mut [1, 2, 163], 163),
        _ => check(values.device_mut(), 163),
    }
    taskwait();
}
