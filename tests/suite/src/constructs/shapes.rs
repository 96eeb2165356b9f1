//! `num_teams`, `thread_limit`, `#[serial]` and the functions that ask about them.

use super::noise;
use omp_suite_macros::{case, scenario};

#[scenario]
fn the_queries_stay_within_the_limits() {
    for (teams, threads) in [(1, 1), (3, 7), (50, 32), (2, 100), (4, 5000)] {
        let (mut seen, mut sum) = (vec![[0; 4]; 1000], 0);
        #[parallel_for(num_teams(teams), thread_limit(threads), reduction(+: sum))]
        for i in 0..1000 {
            seen[i] = [omp::team_num(), omp::num_teams(), omp::thread_num(), omp::num_threads()];
            sum += i;
        }
        assert_eq!(sum, 499_500);
        for [team, of_teams, thread, of_threads] in seen {
            assert!(team < of_teams && of_teams <= teams, "{team} of {of_teams}");
            assert!(thread < of_threads && of_threads <= threads, "{thread} of {of_threads}");
            if !omp::default_device().is_host() {
                assert_eq!((of_teams, of_threads), (teams, threads.min(256)));
            }
        }
    }
}

#[scenario]
fn a_team_is_one_thread_until_an_inner_loop() {
    let (mut outer, mut inner) = (vec![[0; 3]; 6], vec![[0; 2]; 6 * 20]);
    #[teams_distribute(num_teams(3), thread_limit(7))]
    for team in 0..6 {
        outer[team] = [omp::team_num(), omp::thread_num(), omp::num_threads()];
        #[parallel_for]
        for i in 0..20 {
            inner[team * 20 + i] = [omp::thread_num(), omp::num_threads()];
        }
    }
    assert!(outer.iter().all(|&[team, thread, threads]| team < 3 && thread < threads));
    assert!(inner.iter().all(|&[thread, threads]| thread < threads && threads <= 7));
    if !omp::default_device().is_host() {
        assert_eq!(outer, [[0, 0, 1], [1, 0, 1], [2, 0, 1]].repeat(2));
        assert!((0..7).all(|thread| inner.contains(&[thread, 7])));
    }
}

#[case]
fn a_serial_block_uses_any_index_and_assigns_scalars() -> (Vec<u32>, usize, f32) {
    let (mut values, mut at, mut steps) = (noise(100), 3, 0.5);
    #[serial]
    {
        for _ in 0..200 {
            let next = values[at] as usize % 100;
            values[at] = values[next] / 2 + 1;
            at = next;
            steps += 1.0;
        }
    }
    (values, at, steps)
}
