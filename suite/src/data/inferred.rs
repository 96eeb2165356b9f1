//! Mapping that follows use.

use super::assert_copies;
use crate::case::panic_of;
use omp_suite_macros::scenario;

#[scenario]
fn inputs_go_up_and_overwritten_outputs_come_back() {
    let (input, mut output) = (vec![1u32; 100], vec![0u64; 100]);
    assert_copies(400, 800, || {
        #[parallel_for]
        for i in 0..100 {
            output[i] = input[i].into();
        }
    });
    assert_copies(400, 800, || {
        #[parallel_for]
        for (to, from) in output.iter_mut().zip(&input) {
            *to = u64::from(*from) + 1;
        }
    });
    assert_eq!(output, [2; 100]);
}

#[scenario]
fn a_fault_leaves_the_device_usable() {
    let mut values = vec![0u8; 10];
    let mut fill = |n: usize| {
        #[parallel_for]
        for i in 0..n {
            values[i] = 3;
        }
    };
    assert_eq!(panic_of(|| fill(5000)), "index out of bounds: the len is 10 but the index is 10");
    fill(10);
    assert_eq!(values, [3; 10]);
}
