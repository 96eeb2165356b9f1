//! Wrong results.

use omp_suite_macros::case;

#[case]
fn a_widened_number_keeps_its_sign_in_a_comparison() -> [(bool, bool, u64, i64); 4] {
    let (numbers, mut found) = ([-128i32, -1, 3, i32::MIN], [(false, false, 0, 0); 4]);
    #[parallel_for]
    for i in 0..4 {
        let (wide, byte) = (i64::from(numbers[i]), i64::from(numbers[i] as i8));
        found[i] = (wide < 0, wide >= -5, byte.unsigned_abs(), byte.saturating_neg());
    }
    found
}

#[case]
fn a_range_of_floats_is_empty_unless_its_ends_are_in_order() -> [[bool; 2]; 5] {
    let ends = [[f32::INFINITY; 2], [0.0, -0.0], [f32::NAN, 1.0], [1.0, 1.5], [2.0, 1.0]];
    let mut empty = [[false; 2]; 5];
    #[parallel_for]
    for i in 0..5 {
        let [start, end] = ends[i];
        empty[i] = [(start..end).is_empty(), (start..=end).is_empty()];
    }
    empty
}
