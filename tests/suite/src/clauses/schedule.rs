//! The clauses that shape the host's work.

use crate::case::panic_of;
use omp_suite_macros::scenario;

#[scenario(parallel)]
fn a_static_schedule_deals_in_turn() {
    let (mut parts, mut chunks) = ([0; 10], [0; 10]);
    #[parallel_for(num_threads(3), schedule(static))]
    for part in &mut parts {
        *part = omp::thread_num();
    }
    #[parallel_for(num_threads(3), schedule(static, 2))]
    for chunk in &mut chunks {
        *chunk = omp::thread_num() + 10 * omp::num_threads();
    }
    assert_eq!(parts, [0, 0, 0, 0, 1, 1, 1, 2, 2, 2]);
    assert_eq!(chunks, [30, 30, 31, 31, 32, 32, 30, 30, 31, 31]);
}

#[scenario(parallel)]
fn no_schedule_changes_a_sum_or_splits_a_chunk() {
    macro_rules! sum {
        ($($clauses:tt)*) => {{
            #[omp::parallel]
            fn run(threads: u8) -> (u32, Vec<usize>) {
                let (mut sum, mut owners) = (0.0f32, vec![usize::MAX; 9001]);
                #[parallel_for(reduction(+: sum), num_threads(threads), $($clauses)*)]
                for i in 0..9001 {
                    sum += 1.0 / (i + 1) as f32;
                }
                #[parallel_for(num_threads(threads), $($clauses)*)]
                for owner in &mut owners {
                    *owner = omp::thread_num();
                }
                assert!(owners.iter().all(|&owner| owner < threads.into()));
                (sum.to_bits(), owners)
            }
            run
        }};
    }
    let (expected, _) = sum!()(1);
    let (dynamic, guided) = (sum!(schedule(dynamic, 100)), sum!(schedule(guided, 7)));
    for threads in [1, 2, 5] {
        let runs = [dynamic(threads), guided(threads), sum!(schedule(static, u64::MAX))(threads)];
        assert!(runs.iter().all(|(sum, _)| *sum == expected));
        assert!(runs[0].1.chunks(100).all(|chunk| chunk.iter().all(|&owner| owner == chunk[0])));
    }
    assert_eq!(panic_of(|| dynamic(0)), "omp: `num_threads` is given 0, but needs at least 1");
}
