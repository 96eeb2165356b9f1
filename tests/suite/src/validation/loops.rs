//! `#[parallel_for]`: OpenMP's `target teams distribute parallel for simd`, and its `loop`.

use super::kernels::add;
use super::{N, counting};
use crate::data::either;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};

#[scenario]
fn each_iteration_runs_once() {
    let mut values = counting(0);
    add(&mut values, 1);
    assert_eq!(values, counting(1));
}

/// The team and the thread of each iteration, and how many there are of both.
#[target]
fn shape(teams: usize, threads: usize) -> Vec<[usize; 4]> {
    let mut places = vec![[0; 4]; N];
    #[parallel_for(num_teams(teams), thread_limit(threads))]
    for place in places.iter_mut() {
        *place = [omp::team_num(), omp::num_teams(), omp::thread_num(), omp::num_threads()];
    }
    assert!(places.iter().all(|&[team, teams, thread, threads]| team < teams && thread < threads));
    places
}

#[scenario]
fn teams_and_threads_share_the_iterations() {
    let workers = shape(3, 8).into_iter().map(|[team, _, thread, _]| (team, thread));
    let distinct = workers.collect::<std::collections::HashSet<_>>().len();
    assert!(either(24..=24, 1..=8).contains(&distinct), "{distinct} threads took part");
}

#[scenario]
fn num_teams_sets_the_number_of_teams() {
    for wanted in [1, 3, 10] {
        assert!(shape(wanted, 8).iter().all(|place| place[1] == either(wanted, 1)));
    }
}

#[scenario]
fn thread_limit_bounds_a_team() {
    for limit in [1, 8] {
        assert!(shape(3, limit).iter().all(|place| place[3] <= limit));
    }
}

#[case]
fn collapse_fuses_loops() -> Vec<[[usize; 5]; 7]> {
    let mut cells = vec![[[1; 5]; 7]; 9];
    #[parallel_for(collapse(3))]
    for i in 0..9 {
        for j in 0..7 {
            for k in 0..5 {
                cells[i][j][k] += i * 100 + j * 10 + k;
            }
        }
    }
    cells
}

#[case]
fn lastprivate_keeps_the_last_value() -> usize {
    let mut last = 0;
    #[parallel_for(lastprivate(last))]
    for i in 0..N {
        last = i * 3;
    }
    last
}

#[case]
fn each_iteration_starts_from_the_captured_value() -> (Vec<usize>, usize) {
    let (mut results, first) = (vec![0; N], std::hint::black_box(7));
    #[parallel_for]
    for i in 0..N {
        let mut own = first;
        own += i;
        results[i] = own;
    }
    (results, first)
}

#[case]
fn a_block_starts_from_the_captured_value() -> (Vec<u32>, u32) {
    let (mut results, mut first) = (vec![0; 2], 7);
    for round in 0..2 {
        first += 10;
        #[serial]
        {
            let mut own = first;
            own *= 2;
            results[round] = own;
        }
    }
    (results, first)
}

#[case]
fn scalars_of_each_kind_come_back() -> (u8, i64, f32) {
    let (mut byte, mut whole, mut real) = (1u8, -2i64, 0.5f32);
    #[parallel_for]
    for i in 0..N {
        if i == 100 {
            #[atomic]
            byte += 1;
            #[atomic]
            whole *= 3;
            #[atomic]
            real += 1.0;
        }
    }
    (byte, whole, real)
}

#[case]
fn atomic_updates_are_not_lost() -> [u32; 3] {
    let mut counts = [0; 3];
    #[parallel_for]
    for i in 0..N {
        #[atomic]
        counts[i * i % 3] += 1;
    }
    counts
}

#[case]
fn atomic_compare_has_one_winner() -> (u32, u32) {
    let (mut owner, mut winners, mut largest) = (0u32, 0u32, 0u32);
    #[parallel_for(reduction(+: winners))]
    for i in 1..=N as u32 {
        #[atomic]
        let won = if owner == 0 {
            owner = i;
            true
        } else {
            false
        };
        winners += u32::from(won);
        #[atomic]
        largest = largest.max(i * 7 % 101);
    }
    assert!(owner > 0);
    (winners, largest)
}
