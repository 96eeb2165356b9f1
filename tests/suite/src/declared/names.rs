//! Names that could mean one thing on the host and another on a device.

use super::{assert_runs_on_the_host, each};
use omp_suite_macros::{case, scenario};

mod library {
    #[omp::declare_target]
    pub fn weight(x: usize) -> usize {
        x + 1
    }

    #[omp::declare_target]
    pub fn other(x: usize) -> usize {
        weight(x)
    }
}

use library::*;

fn weight(x: usize) -> usize {
    x * 10
}

#[scenario(uses_host)]
fn a_local_function_shadows_a_glob_import() {
    let mut weights = [0; 3];
    #[parallel_for]
    for i in 0..3 {
        weights[i] = other(i);
    }
    assert_eq!(weights, [1, 2, 3]);
    assert_runs_on_the_host(|| {
        #[parallel_for]
        for i in 0..3 {
            weights[i] = weight(i);
        }
    });
    assert_eq!(weights, [0, 10, 20]);
}

#[omp::declare_target]
fn scopes(x: u32) -> u32 {
    let offset = |x: u32| x + 1;
    let inner = {
        #[omp::declare_target]
        fn shifted(x: u32) -> u32 {
            x + 100
        }
        const LIMIT: u32 = 103;
        match shifted(x) {
            LIMIT => 0,
            x => x,
        }
    };
    let x = if let Some(x) = x.checked_sub(2) { x } else { x + 50 };
    offset(inner) * x
}

macro_rules! polynomial {
    ($name:ident($x:ident) = $value:expr) => {
        #[omp::declare_target]
        fn $name($x: i32) -> i32 {
            let value = 2 * $value;
            value + 1
        }
    };
}
polynomial!(odd(x) = x - 3);

macro_rules! with_operands {
    ($x:ident, $difference:expr, $negative:expr) => {
        #[derive(Clone, Copy, omp::DeviceCopy)]
        struct Doubler;

        #[omp::declare_target]
        impl Doubler {
            fn double(self, $x: i32) -> i32 {
                assert!(0 * $difference == 0);
                2 * $difference
            }
        }

        #[omp::target]
        fn with_operands($x: i32) -> [i32; 4] {
            let mut results = [3 * $difference, Doubler.double($x), 0, 0];
            #[parallel_for]
            for result in &mut results[2..] {
                *result = Doubler.double($x) - $difference + $negative.abs();
            }
            results
        }
    };
}
with_operands!(x, x - 3, -x);

#[scenario]
fn a_macros_expression_keeps_its_precedence_in_methods_and_around_loops() {
    assert_eq!(with_operands(10), [21, 14, 17, 17]);
}

each! {
    #[case]
    fn bindings_and_items_shadow_each_other(i in 10) -> u32 {
        scopes(i as u32)
    }

    #[case]
    fn a_macros_expression_keeps_its_precedence(i in 10) -> i32 {
        odd(i as i32)
    }
}
