//! `println!` in a kernel. `tests/constructs.rs` checks what these print.

use crate::case::panic_of;
use omp_suite_macros::scenario;

#[scenario]
fn in_the_order_of_the_iterations() {
    let weights = [0.5f32, -1.25, 3.0];
    #[parallel_for]
    for i in 0..2000usize {
        if i % 900 == 0 {
            print!("> {i:>4}:");
            println!(" {:.1} {:?}", weights[i / 900], (i as u8).checked_sub(9));
        }
    }
}

#[scenario]
fn up_to_a_panic() {
    let message = panic_of(|| {
        #[parallel_for]
        for i in -2..600 {
            println!("> before {i}");
            assert!(r#i != 0);
        }
    });
    assert_eq!(message, "assertion failed: i != 0");
}
