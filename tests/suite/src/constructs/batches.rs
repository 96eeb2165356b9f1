//! Short bodies, of which a thread runs several at once, at lengths around the ends of batches.

use omp_suite_macros::case;

const LENGTHS: [usize; 10] = [1, 256, 767, 768, 769, 1023, 1024, 1025, 2900, 40_000];

#[case]
fn every_element_is_written_once() -> Vec<Vec<f32>> {
    let run = |len: usize| {
        let (input, mut output) = (Vec::from_iter((0..len).map(|i| i as f32)), vec![0.5; len + 2]);
        #[parallel_for]
        for (to, from) in output.iter_mut().zip(&input) {
            *to += from;
        }
        #[parallel_for]
        for i in (1..len).rev().step_by(2) {
            output[i] -= 0.25;
        }
        output
    };
    LENGTHS.map(run).into()
}

#[case]
fn every_element_is_reduced_once() -> Vec<f64> {
    let run = |len: usize| {
        let (values, mut sum) = (Vec::from_iter((1..=len).map(|i| i as f64)), 0.0);
        #[parallel_for(reduction(+: sum))]
        for i in 0..len {
            sum += values[i];
        }
        sum
    };
    LENGTHS.map(run).into()
}

#[case]
fn collapsed_loops_are_batched_as_one() -> Vec<[f32; 37]> {
    let mut table = vec![[1.0; 37]; 60];
    #[parallel_for(collapse(2))]
    for row in 0..60 {
        for column in 0..37 {
            table[row][column] += row as f32;
        }
    }
    table
}
