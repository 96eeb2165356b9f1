//! Kernels that call into another crate.

use super::each;
use omp_suite_library::{Interval, Measure, significant as without_zeros, sum_in_a_copy};
use omp_suite_macros::case;

each! {
    #[case]
    fn generic_methods_operators_and_traits(i in 50) -> (i32, f64) {
        let whole = Interval::between(20, i as i32) + Interval::between(1, 2);
        let real = Interval::between(0.5, i as f64);
        (whole.measure(), real.measure_with(&(real + real)))
    }

    #[case]
    fn a_function_by_path_and_renamed(i in 50) -> (usize, u8) {
        let digits = [i as u8 / 10, i as u8 % 10, 7];
        (without_zeros(&digits).len(), omp_suite_library::significant(&digits)[0])
    }

    #[case]
    fn an_older_editions_binding_modes(i in 3) -> (u32, (u32, u32)) {
        let mut pair = (i as u32, 10);
        (sum_in_a_copy(&mut pair), pair)
    }

    #[case(panics)]
    fn a_panic_names_the_other_crates_line(i in 50) -> usize {
        without_zeros(&[0, u8::from(i != 31)]).len()
    }
}
