//! Local arrays that are too large for a thread's private memory.

use omp_suite_macros::case;
use std::hint::black_box;

#[case]
fn each_iteration_has_its_own() -> Vec<f64> {
    let (mut out, step) = (vec![0.0; 300], black_box(37));
    #[parallel_for]
    for i in 0..out.len() {
        let (mut wide, mut narrow, mut small) = ([0.5f64; 1100], [i as u32; 2101], [1u8; 40]);
        for j in 0..8 {
            wide[(i + j * step) % 1100] += (i * j) as f64;
            narrow[(i * 3 + j * step) % 2101] += j as u32;
            small[(i + j * step) % 40] += 1;
        }
        out[i] = wide[(i + step) % 1100]
            + narrow[(i * 3 + 2 * step) % 2101] as f64
            + small[i % 40] as f64;
    }
    out
}

#[case]
fn of_the_greatest_size_in_a_reduction() -> u64 {
    let (mut total, step) = (0u64, black_box(4099));
    #[parallel_for(reduction(+: total))]
    for i in 0..5usize {
        let mut counts = [0u32; 16_384];
        for j in 0..20 {
            counts[(i + j * step) % 16_384] += j as u32;
        }
        total += counts[(i + 7 * step) % 16_384] as u64;
    }
    total
}
