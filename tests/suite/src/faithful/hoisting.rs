//! An access that an inner loop repeats may leave the loop only if nothing can tell.

use omp_suite_macros::case;
use std::hint::black_box;

#[case]
#[expect(clippy::manual_checked_ops, reason = "the guard is what is tested")]
fn a_guarded_division_stays_behind_its_guard() -> [u32; 4] {
    let (table, divisors, mut out) = (vec![1u32; 8], vec![1u32, 0, 2, 0], [0; 4]);
    let trips = black_box(3);
    #[parallel_for]
    for i in 0..4 {
        let (divisor, mut sum) = (divisors[i], 0);
        for j in 0..trips {
            if divisor == 0 {
                sum += 100;
            } else {
                sum += table[(i as u32 / divisor) as usize] * table[j];
            }
        }
        out[i] = sum;
    }
    out
}

#[case]
fn products_that_wrap_may_name_one_element() -> u32 {
    let (mut bytes, mut sum) = (vec![0u8; 8], 0);
    let (x, y, trips) = black_box((1usize, usize::MAX / 3 + 1, 4));
    #[serial]
    {
        for _ in 0..trips {
            sum += bytes[x.wrapping_mul(3)] as u32;
            bytes[y.wrapping_mul(3) + 1] += 1;
        }
    }
    sum
}
