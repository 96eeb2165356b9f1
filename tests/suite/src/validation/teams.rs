//! `#[teams_distribute]`, and the loops inside it.

use super::kernels::add_in_teams;
use super::{N, counting};
use crate::data::either;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};

#[scenario]
fn each_iteration_runs_once() {
    let mut values = counting(0);
    add_in_teams(&mut values, 1);
    assert_eq!(values, counting(1));
}

/// For each inner iteration: its team, the number of teams, its thread, and the number of threads.
#[target]
fn shape(teams: usize, threads: usize) -> Vec<[[usize; 4]; 20]> {
    let mut places = vec![[[0; 4]; 20]; 12];
    #[teams_distribute(num_teams(teams), thread_limit(threads))]
    for row in places.iter_mut() {
        #[parallel_for]
        for place in row.iter_mut() {
            *place = [omp::team_num(), omp::num_teams(), omp::thread_num(), omp::num_threads()];
        }
    }
    places
}

#[scenario]
fn num_teams_sets_the_number_of_teams() {
    for wanted in [1, 3, 10] {
        let (places, teams) = (shape(wanted, 8), either(wanted, 1));
        assert!(places.as_flattened().iter().all(|place| place[1] == teams));
        assert_eq!(places.iter().map(|row| row[0][0]).max(), Some(teams - 1));
    }
}

#[scenario]
fn thread_limit_bounds_a_team() {
    for limit in [1, 8] {
        let places = shape(3, limit);
        assert!(places.as_flattened().iter().all(|place| place[2] < place[3] && place[3] <= limit));
    }
}

#[scenario]
fn an_inner_loop_binds_to_the_threads_of_one_team() {
    for row in shape(3, 8) {
        assert!(row.iter().all(|place| place[0] == row[0][0]));
        assert_eq!(row.iter().any(|place| place[2] != row[0][2]), either(true, false));
    }
}

#[case]
fn loops_nest_at_three_levels() -> Vec<[[usize; 3]; 40]> {
    let mut cells = vec![[[1; 3]; 40]; 5];
    #[teams_distribute]
    for i in 0..5 {
        #[parallel_for]
        for j in 0..40 {
            for k in 0..3 {
                cells[i][j][k] += i * 1000 + j * 10 + k;
            }
        }
    }
    cells
}

#[case]
fn collapse_fuses_loops() -> Vec<[usize; 7]> {
    let mut cells = vec![[1; 7]; 9];
    #[teams_distribute(collapse(2))]
    for i in 0..9 {
        for j in 0..7 {
            cells[i][j] += i * 10 + j;
        }
    }
    cells
}

#[case]
fn lastprivate_keeps_the_last_value() -> usize {
    let mut last = 0;
    #[teams_distribute(lastprivate(last))]
    for i in 0..N {
        last = i * 3;
    }
    last
}

#[case]
fn each_team_starts_from_the_captured_values() -> (Vec<usize>, [usize; 3]) {
    let (mut results, first) = (vec![0; N], std::hint::black_box([7, 8, 9]));
    #[teams_distribute]
    for i in 0..N {
        let mut own = first;
        own[i % 3] += i;
        results[i] = own[0] + own[1] + own[2];
    }
    (results, first)
}

#[case]
fn scalars_are_shared_and_come_back() -> (u8, i64, f32) {
    let (mut byte, mut whole, mut real) = (1u8, -2i64, 0.5f32);
    #[teams_distribute]
    for i in 0..100u8 {
        #[atomic]
        byte += 1;
        #[atomic]
        whole -= i64::from(i);
        #[atomic]
        real += 1.0;
    }
    (byte, whole, real)
}
