//! `#[parallel_for]`: OpenMP's `target teams distribute parallel for simd`, and its `loop`.

use super::{N, counting};
use crate::data::either;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};

#[case]
fn each_iteration_runs_once() -> Vec<u32> {
    struct Factors {
        left: [u32; N],
    }
    let factors = Factors { left: std::array::from_fn(|i| i as u32) };
    let (mut sums, right) = (vec![1; N], counting(5));
    #[parallel_for(map(to: right), map(tofrom: sums))]
    for i in 0..N {
        sums[i] += factors.left[i] * right[i];
    }
    sums
}

#[target]
fn scale_and_add<T: omp::Num>(x: &mut [T], a: T, y: &[T]) {
    #[parallel_for(map(tofrom: x), map(to: y))]
    for i in 0..x.len() {
        x[i] = a * x[i] + y[i];
    }
}

#[scenario]
fn a_loop_may_be_generic() {
    let mut x = counting(0);
    scale_and_add(&mut x, 3, &counting(1));
    assert!((1..).step_by(4).take(N).eq(x));
}

/// The team and the thread of each iteration, and how many there are of both.
#[target]
fn shape(teams: usize, threads: usize) -> Vec<[usize; 4]> {
    let mut places = vec![[0; 4]; N];
    #[parallel_for(num_teams(teams), thread_limit(threads))]
    for place in places.iter_mut() {
        // An iteration that ran twice would count its teams twice.
        let teams = place[1] + omp::num_teams();
        *place = [omp::team_num(), teams, omp::thread_num(), omp::num_threads()];
    }
    assert!(places.iter().all(|&[team, teams, thread, threads]| team < teams && thread < threads));
    places
}

#[scenario]
fn teams_and_threads_share_the_iterations() {
    let places = shape(3, 8);
    assert!(places.iter().all(|place| place[1] == either(3, 1)));
    let workers = places.into_iter().map(|[team, _, thread, _]| (team, thread));
    let distinct = workers.collect::<std::collections::HashSet<_>>().len();
    assert!(either(24..=24, 1..=8).contains(&distinct), "{distinct} threads took part");
}

#[scenario]
fn num_teams_sets_the_number_of_teams() {
    for wanted in [1, 3, 10] {
        assert!(shape(wanted, 8).iter().all(|place| place[1] == either(wanted, 1)));
    }
    // More teams than iterations: `shape` checks that there is at least one.
    assert!(shape(10_000, 8).iter().all(|place| place[1] <= 10_000));
}

/// The innermost loop carries a dependence, so it must stay in order.
#[case]
fn collapse_fuses_only_the_outer_loops() -> (Vec<[usize; 6]>, Vec<[[usize; 6]; 7]>) {
    let (mut rows, mut planes) = (vec![[1; 6]; 9], vec![[[1; 6]; 7]; 9]);
    #[parallel_for(collapse(1))]
    for i in 0..9 {
        for k in 0..5 {
            rows[i][k + 1] = rows[i][k] + i;
        }
    }
    #[parallel_for(collapse(2))]
    for i in 0..9 {
        for j in 0..7 {
            for k in 0..5 {
                planes[i][j][k + 1] = planes[i][j][k] + i * 10 + j;
            }
        }
    }
    (rows, planes)
}

#[case]
fn collapsed_iterations_share_an_element_atomically() -> [u32; 9] {
    let (mut sums, terms) = ([0; 9], counting(1));
    #[parallel_for(collapse(2))]
    for i in 0..9 {
        for j in 0..N {
            #[atomic]
            sums[i] += terms[j];
        }
    }
    sums
}

#[case]
fn each_iteration_starts_from_the_captured_values() -> Vec<usize> {
    let (mut results, (first, table)) = (vec![0; N], std::hint::black_box((7, [1, 2, 3])));
    #[parallel_for]
    for i in 0..N {
        let mut own = first;
        own += i * table[i % 3];
        results[i] = own;
    }
    results
}

#[case]
fn atomic_updates_are_not_lost() -> u32 {
    let mut count = 0;
    #[parallel_for(num_teams(8), map(tofrom: count))]
    for _ in 0..N {
        #[atomic]
        count += 1;
    }
    count
}

#[case]
fn atomic_compare_keeps_the_largest() -> u32 {
    let (values, mut largest) = (counting(1), 0u32);
    #[parallel_for]
    for i in 0..N {
        #[atomic]
        largest = largest.max(values[i] * 7 % 101);
    }
    largest
}
