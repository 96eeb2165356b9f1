//! `#[teams_distribute]`, and the loops inside it.

use super::{N, counting};
use crate::data::either;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::array::from_fn;

/// Checks a loop with no `num_teams` clause, and gives the number of teams that it got.
#[target]
fn default_number_of_teams() -> usize {
    let (mut sums, terms, mut teams) = (vec![1; N], counting(0), vec![0; N]);
    #[teams_distribute(map(tofrom: sums, teams), map(to: terms))]
    for i in 0..N {
        sums[i] += terms[i];
        teams[i] = omp::num_teams();
    }
    assert_eq!((sums, &teams), (counting(1), &vec![teams[0]; N]));
    teams[0]
}

#[scenario]
fn each_iteration_runs_once() {
    assert!(either(2..=N, 1..=1).contains(&default_number_of_teams()));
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
    let half = default_number_of_teams().div_ceil(2);
    assert!(shape(half, 8).as_flattened().iter().all(|place| (1..=half).contains(&place[1])));
}

#[scenario]
fn thread_limit_bounds_a_team() {
    for limit in [1, 8] {
        let places = shape(3, limit);
        assert!(places.as_flattened().iter().all(|place| place[2] < place[3] && place[3] <= limit));
    }
}

#[scenario]
fn loops_bind_to_teams_to_threads_or_to_one_thread() {
    let places = shape(3, 8);
    assert_eq!(places.iter().any(|row| row[0][0] != 0), either(true, false));
    for row in places {
        assert!(row.iter().all(|place| place[0] == row[0][0]));
        assert_eq!(row.iter().any(|place| place[2] != row[0][2]), either(true, false));
    }

    // A plain `for` is not shared: each team and each thread runs all of it, on its own array.
    let mut sums = [[0; 20]; 5];
    #[teams_distribute]
    for i in 0..5 {
        let mut of_team = [1; 4];
        for k in 0..4 {
            of_team[k] += i * k;
        }
        #[parallel_for]
        for j in 0..20 {
            let mut of_thread = of_team;
            for k in 0..4 {
                of_thread[k] += j * k;
            }
            sums[i][j] = of_thread.iter().sum::<usize>();
        }
    }
    assert_eq!(sums, from_fn(|i| from_fn(|j| 4 + 6 * (i + j))));
}

#[case]
fn an_inner_loop_ends_in_a_barrier() -> (Vec<u32>, Vec<u32>) {
    let (mut values, mut mirrored) = (counting(0), vec![0; N]);
    #[teams_distribute]
    for (values, mirrored) in values.chunks_mut(N).zip(mirrored.chunks_mut(N)) {
        #[parallel_for]
        for i in 0..N {
            values[i] += 1000;
        }
        #[parallel_for]
        for i in 0..N {
            mirrored[i] = values[N - 1 - i];
        }
    }
    (values, mirrored)
}

#[case]
fn loops_nest_at_three_levels() -> Vec<[[usize; 6]; 40]> {
    let mut cells = vec![[[1; 6]; 40]; 5];
    #[teams_distribute]
    for i in 0..5 {
        #[parallel_for]
        for j in 0..40 {
            for k in i..6 {
                cells[i][j][k] += i * 1000 + j * 10 + k;
            }
        }
    }
    cells
}

/// The innermost loop carries a dependence, so it must stay in order.
#[case]
fn collapse_fuses_only_the_outer_loops() -> (Vec<[usize; 6]>, Vec<[[usize; 6]; 7]>) {
    let (mut rows, mut planes) = (vec![[1; 6]; 9], vec![[[1; 6]; 7]; 9]);
    #[teams_distribute(collapse(1), num_teams(8))]
    for i in 0..9 {
        for k in 0..5 {
            rows[i][k + 1] = rows[i][k] + i;
        }
    }
    #[teams_distribute(collapse(2), num_teams(8))]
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
fn lastprivate_keeps_the_last_values() -> (Vec<usize>, usize, [usize; 2]) {
    let (mut results, mut last, mut pair) = (vec![0; N], 0, [0; 2]);
    #[teams_distribute(lastprivate(last, pair))]
    for i in 0..N {
        last = i * 3;
        pair = [i, i + 5];
        results[i] = last + pair[1];
    }
    (results, last, pair)
}

#[case]
fn each_team_starts_from_the_captured_values() -> Vec<usize> {
    let (mut results, (scalar, array)) = (vec![0; N], std::hint::black_box((5, [7, 8, 9])));
    #[teams_distribute(num_teams(8))]
    for i in 0..N {
        let (mut scalar, mut array) = (scalar, array);
        scalar += i;
        array[i % 3] += i;
        results[i] = scalar * array[0] + array[1] + array[2];
    }
    results
}

#[case]
fn teams_share_scalars() -> (u32, u32) {
    let (step, mut sum, mut flag) = (std::hint::black_box(5), 1u32, 0u32);
    #[teams_distribute(num_teams(8))]
    for i in 0..N as u32 {
        #[atomic]
        sum += i * step;
        #[atomic]
        flag = step;
    }
    (sum, flag)
}
