//! Calls that would inline to 2^40 copies of a function are refused, and the program goes on.

#![cfg(all(target_os = "linux", feature = "cuda"))]

use omp::prelude::*;
use omp_test_tools::{assert_mentions, cuda_stand_in, fails, in_child, passes, rerun};

/// Declares functions that each call the one before twice.
macro_rules! chain {
    ($last:ident) => {};
    ($callee:ident $caller:ident $($rest:ident)*) => {
        #[declare_target]
        fn $caller(x: u32) -> u32 {
            $callee($callee(x))
        }
        chain!($caller $($rest)*);
    };
}

macro_rules! test_with_innermost {
    ($name:ident: $x:ident => $innermost:expr) => {
        #[test]
        fn $name() {
            #[declare_target]
            fn a0($x: u32) -> u32 {
                $innermost
            }
            chain!(a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9
                c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 e0);

            #[target]
            fn run(numbers: &mut [u32]) {
                #[parallel_for]
                for x in numbers.iter_mut() {
                    *x = if *x == 0 { 1 } else { e0(*x) };
                }
            }
            is_refused(run);
        }
    };
}

test_with_innermost!(calls_that_compute: x => x.rotate_left(3) ^ x);
test_with_innermost!(calls_that_do_nothing: x => x);

fn is_refused(run: fn(&mut [u32])) {
    if in_child().is_some() {
        let mut numbers = [0; 3];
        run(&mut numbers);
        return assert_eq!(numbers, [1; 3]);
    }
    let advice = ["once its calls are inlined", "split the loop", "tests/inlining.rs:"];
    let mut child = rerun("");
    cuda_stand_in(&mut child).env("OMP_DEFAULT_DEVICE", "cuda");
    assert_mentions(passes(child.env("OMP_TARGET_OFFLOAD", "default")), &advice);
    assert_mentions(fails(child.env("OMP_TARGET_OFFLOAD", "mandatory")), &advice);
}
